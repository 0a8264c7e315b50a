//! The parts of the `capaso` command.

pub mod admission;
mod adoption;
mod archive;
mod capz;
pub mod command;
mod conversion;
mod diff;
mod doctor;
mod entra;
mod gates;
pub mod input;
mod management;
mod mask;
mod native;
pub mod offline;
mod preview;
mod procedure;
mod rehearsal;
mod startup;
mod terminal;
mod tree;
