//! The real binary under faults, on the clusters of the simulation's blueprints.

mod crashes;
mod model;
mod outages;
mod subject;
