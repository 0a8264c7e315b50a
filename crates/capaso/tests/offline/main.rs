//! The classic AKS API from manifest to ASO object, with no server.
//!
//! After a deliberate change of the output, run with `INSTA_UPDATE=always` and review the diff.

mod catalogue;
mod command;
mod fields;
mod fixture;
mod identity;
mod movable;
mod mutation;
mod network;
mod rendering;
mod templates;
mod topology;
mod view;
