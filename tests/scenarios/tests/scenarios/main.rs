//! capaso's scenarios. They are one program so that they can share one bed.

mod admission;
mod aks_nodes;
mod aso_native;
mod bed;
mod cluster_class;
mod commands;
mod controller;
mod deletion;
mod existing;
mod failures;
mod files;
mod fleet;
mod identity;
mod install;
mod kubeadm;
mod lifecycle;
mod machines;
mod migration;
mod moving;
mod network;
mod recordings;
mod scaling;
mod sharing;
mod updates;
mod upgrades;
