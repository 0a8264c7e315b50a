//! The parts of the `capaso` command.

pub mod admission;
pub mod command;
mod entra;
mod gates;
pub mod input;
pub mod offline;
mod startup;
