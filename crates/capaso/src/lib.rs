//! The parts of the `capaso` command.

pub mod admission;
pub mod input;
