//! Desired state, and every lifecycle rule that leads to it.
//!
//! ```text
//!            View ──> Observed ──> Provider::translate ──> Plan
//!  (cache or files)   (one owner                            │
//!                      and its children)                    v
//!                          └─────> pause | converge | remove ──> writes
//! ```
//!
//! [`reconcile`] is the whole flow for one owner. It is a function of its arguments: there is no
//! client, clock or randomness here, so the rules that can delete a cluster are tested without a
//! server.

mod census;
mod child;
mod converge;
mod declared;
mod edit;
pub mod from_capz;
mod hold;
mod index;
pub mod keys;
mod object;
mod observed;
mod ownership;
mod pairs;
mod pause;
mod plan;
mod policy;
mod problem;
mod reconcile;
mod remove;
mod secret;
mod status;
mod store;
mod term;
mod view;
mod workload;
mod write;

pub use census::Standing;
pub use child::Child;
pub use converge::manifest;
pub use index::Index;
pub use object::{Body, Key, Kind, Meta, Object, OwnerRef};
pub use observed::Observed;
pub use ownership::Verdict;
pub use pairs::Pairs;
pub use plan::{Claim, Entry, Intent, Plan, Provider, Teardown};
pub use problem::{Problem, Severity};
pub use reconcile::{Pass, reconcile};
pub use secret::{Content, Secret};
pub use store::Store;
pub use term::{Term, digest};
pub use view::{SecretData, Token, TokenRequest, View};
pub use workload::{Delivery, Node, Nodes};
pub use write::{Action, Event, Write};
