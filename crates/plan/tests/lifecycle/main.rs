//! The lifecycle rules, run against a model of the API server, ASO and Azure.
//!
//! Each property holds for random stories in which the user, ASO and the garbage collector act
//! between any two of capaso's writes, and capaso may stop after any of them.

mod aso;
mod azure;
mod progress;
mod safety;
mod server;
mod story;
mod toy;
mod world;
