//! capaso's scenarios. They are one program so that they can share one bed.

mod admission;
mod bed;
mod install;
