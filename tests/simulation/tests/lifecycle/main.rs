//! The lifecycle rules alone, for a toy provider whose plans can be anything that a real one's could.
//!
//! Each property holds for random stories in which the user, ASO and the garbage collector act
//! between any two of capaso's writes, and capaso may stop after any of them.

mod aso;
mod azure;
mod progress;
mod safety;
mod story;
mod toy;
mod world;
