//! The parts of the `capaso` command.

pub mod admission;
mod archive;
pub mod command;
mod diff;
mod doctor;
mod entra;
mod gates;
pub mod input;
mod management;
mod mask;
pub mod offline;
mod preview;
mod rehearsal;
mod startup;
mod terminal;
mod tree;
