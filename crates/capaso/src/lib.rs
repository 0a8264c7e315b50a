//! The parts of the `capaso` command. The controller itself is `command::run`, and needs few of them.
//!
//! | Job | Modules |
//! |---|---|
//! | Flags and exit codes | `command` |
//! | Files, without a cluster | `input` reads them, `admission` judges them, `offline` translates them |
//! | Reading a management cluster | `management`, into a snapshot, for `tree`, `doctor` and `archive` |
//! | Foreseeing a change | `rehearsal` runs the controller on a snapshot, and `preview` tells the result |
//! | Changing a management cluster | `capz`, `adoption` and `conversion` each work out a `procedure` |

pub mod admission;
mod adoption;
mod archive;
mod capz;
mod cluster_api;
pub mod command;
mod conversion;
mod diff;
mod doctor;
mod entra;
mod gates;
pub mod input;
mod installation;
mod kubernetes;
mod management;
mod manifest;
mod mask;
mod native;
pub mod offline;
mod output;
mod preview;
mod procedure;
mod rehearsal;
mod startup;
mod terminal;
mod tree;
