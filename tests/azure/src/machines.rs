//! A test's controls over VMs, and over what other parties do to a cluster's resources.

use std::sync::Arc;

use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use serde_json::Value;

use crate::id::Id;
use crate::rule::Rule;
use crate::{Azure, Backend, Failure, Guard, Response, kinds};

/// A client's connection through the proxy, before TLS.
pub type Connection = TokioIo<Upgraded>;

pub(crate) type BackendServer = dyn Fn(Backend, Connection) + Send + Sync;

/// Virtual machines. Nothing here is journalled.
impl Azure {
    /// VMs that are created in the scope meanwhile never bring a Node, and their bootstrap
    /// extension fails.
    pub fn keep_from_joining(&self, scope: &str) -> Guard {
        self.impose(scope, Rule::KeepFromJoining)
    }

    /// Evicts a Spot VM: by its policy, it is [deallocated](Self::set_running) or
    /// [removed](Self::remove).
    ///
    /// # Panics
    /// If there is no such Spot VM.
    #[track_caller]
    pub fn evict(&self, vm: &str) {
        let properties = &self.get(vm).unwrap_or_default()["properties"];
        assert!(properties["priority"] == "Spot", "{vm} is no Spot VM, so it cannot be evicted");
        match properties["evictionPolicy"] == "Delete" {
            true => self.remove(vm),
            false => self.set_running(vm, false),
        }
    }

    /// Deallocates a VM or starts it again. A GET does not show which; its Node does.
    ///
    /// # Panics
    /// If there is no such VM.
    #[track_caller]
    pub fn set_running(&self, vm: &str, running: bool) {
        let found = self.change(|state| {
            state.arm.store.get_mut(&Id::new(vm))?.guest.as_mut()?.running = running;
            Some(())
        });
        assert!(found.is_some(), "there is no VM {vm}");
    }

    /// The `customData` that a VM was created with, decoded.
    pub fn bootstrap_data(&self, vm: &str) -> Option<String> {
        Some(self.state().arm.store.get(&Id::new(vm))?.guest.as_ref()?.bootstrap_data())
    }

    /// Reads a resource, changes it and puts it back, as the cloud provider and the disk driver
    /// do. Azure's rules apply, and the operation ends at once. An absent resource reads as `Null`.
    pub fn update(&self, id: &str, change: impl FnOnce(&mut Value)) -> Result<(), Failure> {
        let mut body = self.get(id).unwrap_or_default();
        change(&mut body);
        let id = Id::new(id);
        let refusal = self.change(|state| {
            state.arm.check_and_write(&id, Some(body))?;
            kinds::succeed(&mut state.arm.store, &id);
            Ok(())
        });
        refusal
            .err()
            .and_then(|error: crate::Error| Response::from(error).failure())
            .map_or(Ok(()), Err)
    }

    /// Sets what takes the proxy's connections to the public name of a load balancer. A connection
    /// gets through only if a rule for its port has a running control plane VM in its pool.
    pub fn set_backend_server(&self, server: impl Fn(Backend, Connection) + Send + Sync + 'static) {
        self.change(|state| state.backend_server = Some(Arc::new(server)));
    }
}
