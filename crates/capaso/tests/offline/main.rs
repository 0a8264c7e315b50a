//! From manifest to ASO object, and the commands, with no server.
//!
//! After a deliberate change of the output, run with `INSTA_UPDATE=always` and review the diff.

mod catalogue;
mod collect;
mod command;
mod fields;
mod fixture;
mod generated;
mod identity;
mod movable;
mod mutation;
mod network;
mod plan;
mod reasons;
mod released;
mod rendering;
mod templates;
mod topology;
mod view;
