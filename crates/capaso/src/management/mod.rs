//! Reading a management cluster from outside. Nothing here writes: the only method is GET.
//!
//! ```text
//!  Connection ──> Api ──> Reader ──lists, watches──> Snapshot (a View)
//!                           ^                           │
//!                           └── what lookups missed ────┘
//! ```

mod api;
mod connection;
pub mod installed;
mod reader;
mod served;
mod snapshot;
mod watch;

pub use self::api::{Answer, Api};
pub use self::connection::Connection;
pub(crate) use self::connection::client;
pub use self::reader::{Reach, Reader};
pub use self::served::{Served, is_name};
pub use self::snapshot::{Snapshot, Want};
