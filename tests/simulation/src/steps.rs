//! What each step of a history does.

use std::sync::Arc;

use capaso_plan::{Key, Kind};
use jiff::SignedDuration;
use serde_json::{Value, json};
use simulated_azure::Method;

use crate::aso::{self, RESOURCE_ID};
use crate::history::{Step, pick};
use crate::kubernetes::{PRE_PAUSE, annotation, cluster_api, is_aso, is_deleting};
use crate::safety::Verdict;
use crate::world::World;

/// The kinds whose resources nothing else lives in or refers to.
const LEAVES: [&str; 7] = [
    "Extension",
    "FleetsMember",
    "NetworkSecurityGroupsSecurityRule",
    "PrivateEndpoint",
    "PrivateDnsZonesARecord",
    "RoleAssignment",
    "VirtualMachine",
];

impl World {
    pub fn take(&mut self, step: Step) -> Verdict {
        self.note(|| format!("{step:?}"));
        self.tally.steps += 1;
        match step {
            Step::Rounds(count) => self.rounds(count)?,
            Step::Work(owner, writes) => {
                if let Some(owner) = pick(owner, self.controller.busy(self.server.now)) {
                    self.work(&owner, writes.into())?;
                }
            }
            Step::Aso(child) => {
                self.let_aso_work(self.child(child, |_, _| true).map(|(key, _)| key))?
            }
            Step::ClusterApi => cluster_api::step(&mut self.server),
            Step::CollectGarbage => self.server.collect_garbage(),
            Step::Hour => {
                // A pool replaces a machine that is overdue.
                self.users.iter_mut().for_each(|user| user.release_pool_machines());
                self.server.now += SignedDuration::from_hours(1);
                self.resync()?;
            }
            Step::Toggle(user, option) => {
                let at = self.user(user);
                let user = &mut self.users[at];
                if let Some(option) = pick(option, user.blueprint.options().cloned()) {
                    user.toggle(&option, &mut self.server);
                }
            }
            Step::Pause(user, on) => self.set_paused(self.user(user), on),
            Step::Move(pace) => self.move_everything(pace)?,
            Step::Delete(user, manifest) => {
                if let Some(at) = self.leaver(user)
                    && let Some(key) = pick(manifest, self.users[at].manifests().cloned())
                {
                    self.delete(at, &key);
                }
            }
            Step::Cascade(user) => {
                if let Some(at) = self.leaver(user).filter(|at| self.is_at_ease(*at)) {
                    let cluster = self.users[at].cluster();
                    self.server.delete_dependents_first(&cluster);
                    self.delete(at, &cluster);
                }
            }
            Step::DeleteNamespace(user) => self.delete_namespace(user),
            Step::DeleteChild(child) => self.delete_child(child),
            Step::EditChild(child) => {
                if let Some((key, _)) = self.child(child, |_, it| is_tagged_and_sent(it)) {
                    self.server.merge(&key, json!({"spec": {"tags": {"by": "hand"}}}));
                }
            }
            Step::Crash(writes) => self.fuse = Some(writes),
            Step::Lag(object) => {
                let kind = pick(object, self.server.keys()).map(|key| key.kind.clone());
                self.controller.lagging.extend(kind);
            }
            Step::CatchUp => self.controller.lagging.clear(),
            Step::Impatience => self.controller.unconfirmed.clear(),
            Step::Relist => self.controller.relist(&self.server),
            Step::Fail(child, how) => self.fail(child, how),
            Step::Heal => self.faults.clear(),
            Step::Vanish(child) => {
                if let Some(id) = self.resource(child, is_leaf_of_ours) {
                    self.azure.remove(&id);
                    self.users.iter_mut().for_each(|user| user.release_pool_machines());
                    self.look_at_nodes();
                }
            }
            Step::Drift(child) => {
                if let Some(id) = self.resource(child, |_, it| is_tagged_and_sent(it)) {
                    self.azure.edit(&id, json!({"tags": {"by": "hand"}}));
                }
            }
        }
        self.spread();
        Ok(())
    }

    fn rounds(&mut self, count: u8) -> Verdict {
        for _ in 0..count {
            if !self.round()? && self.controller.is_current() && self.describe().is_empty() {
                // All that was let go has gone, so what is left is wanted.
                let staying = self.users.iter_mut().filter(|it| !it.is_leaving);
                let is_paused = self.server.iter().any(|(_, it)| it["spec"]["paused"] == true);
                staying
                    .filter(|_| !is_paused && self.tally.faults == 0)
                    .for_each(|it| it.released.clear());
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn delete(&mut self, at: usize, key: &Key) {
        self.users[at].delete(key, &mut self.server);
        self.safety.is_shared &= at == 0;
    }

    fn user(&self, number: u8) -> usize {
        usize::from(number) % self.users.len()
    }

    /// A user who may begin to delete. Nothing can protect a network while a guest is only arriving.
    fn leaver(&self, number: u8) -> Option<usize> {
        let at = self.user(number);
        let is_arriving =
            at == 0 && self.users.get(1).is_some_and(|it| it.has_begun) && !self.safety.is_shared;
        (self.users[at].has_begun && !is_arriving).then_some(at)
    }

    /// Whether a cluster is neither paused nor still resuming. A deletion that does not ask capaso
    /// takes each child's policy as it is, and so leaves a paused cluster in Azure.
    fn is_at_ease(&self, at: usize) -> bool {
        let user = &self.users[at];
        // After a move, what is ours stays at `skip` until ASO has read it.
        let is_unread = |it: &Value| {
            annotation(it, "capaso/verdict") == Some("owned")
                && annotation(it, "capaso/frozen").is_none()
                && aso::policy(it) == "skip"
                && it["status"]["id"].is_null()
        };
        let is_marked = |it: &Value| annotation(it, PRE_PAUSE).is_some() || is_unread(it);
        !self.is_paused(user)
            && self.controller.is_current()
            && self.controller.busy(self.server.now).is_empty()
            && !self.server.iter().any(|(key, it)| user.has(key) && is_marked(it))
    }

    pub(crate) fn set_paused(&mut self, at: usize, on: bool) {
        let user = &self.users[at];
        let is_unasked =
            self.server.object(&user.cluster()).is_some_and(|it| {
                crate::kubernetes::finalizers(it).contains(&"foregroundDeletion")
            }) || self
                .server
                .object(&Kind::NAMESPACE.key("", user.namespace))
                .is_some_and(is_deleting);
        if on && is_unasked {
            return;
        }
        self.server.merge(&user.cluster(), json!({"spec": {"paused": on}}));
        if !on {
            self.safety.paused.remove(user.blueprint.name);
        }
    }

    fn delete_namespace(&mut self, number: u8) {
        let Some(namespace) = self.leaver(number).map(|at| self.users[at].namespace) else {
            return;
        };
        let mut residents =
            (0..self.users.len()).filter(|at| self.users[*at].namespace == namespace);
        if residents.all(|at| self.is_at_ease(at)) {
            for user in self.users.iter_mut().filter(|it| it.namespace == namespace) {
                user.is_leaving = true;
                user.release(&user.cluster());
            }
            self.safety.is_shared &= self.users.last().is_some_and(|it| !it.is_leaving);
            self.server.delete(&Kind::NAMESPACE.key("", namespace));
        }
    }

    /// The user has thereby asked for the resource to go, once.
    fn delete_child(&mut self, number: u8) {
        let is_fit = |key: &Key, it: &Value| {
            is_leaf_of_ours(key, it)
                && annotation(it, RESOURCE_ID).is_some()
                && aso::policy(it) == "manage"
                && key.kind.name != "VirtualMachine"
        };
        let Some((key, object)) = self.child(number, is_fit) else { return };
        let id = annotation(&object, RESOURCE_ID).unwrap_or_default();
        self.users.iter_mut().for_each(|user| user.release_resource(id));
        self.server.delete(&key);
    }

    fn fail(&mut self, child: u8, how: u8) {
        let Some((_, object)) = self.child(child, |_, it| annotation(it, RESOURCE_ID).is_some())
        else {
            return;
        };
        let (azure, id) = (&self.azure, annotation(&object, RESOURCE_ID).unwrap_or_default());
        self.faults.push(match how % 7 {
            0 => azure.fail(Method::PUT, id, 429, "TooManyRequests", "Slow down."),
            1 => azure.fail(Method::PUT, id, 400, "QuotaExceeded", "No cores are left."),
            2 => azure.fail(Method::GET, id, 403, "AuthorizationFailed", "No role allows it."),
            3 => azure.fail(Method::DELETE, id, 409, "ScopeLocked", "It is locked."),
            4 => azure.fail_operation(Method::PUT, id, "InternalOperationError", "It broke."),
            5 => azure.fail_operation(Method::DELETE, id, "InternalOperationError", "It broke."),
            _ => azure.hold(id),
        });
        self.tally.faults += 1;
    }

    fn child(
        &self,
        number: u8,
        is_fit: impl Fn(&Key, &Value) -> bool,
    ) -> Option<(Key, Arc<Value>)> {
        let fit = self.server.iter().filter(|(key, it)| is_aso(key) && is_fit(key, it));
        pick(number, fit).map(|(key, it)| (key.clone(), it.clone()))
    }

    /// The ID of a resource that exists, for an outside change.
    fn resource(&mut self, number: u8, is_fit: impl Fn(&Key, &Value) -> bool) -> Option<String> {
        let (_, object) = self.child(number, is_fit)?;
        let id = annotation(&object, RESOURCE_ID).filter(|id| self.azure.get(id).is_some())?;
        self.tally.faults += 1;
        Some(id.to_owned())
    }
}

fn is_leaf_of_ours(key: &Key, object: &Value) -> bool {
    LEAVES.contains(&&*key.kind.name) && annotation(object, "capaso/verdict") == Some("owned")
}

/// Whether ASO keeps sending a resource's tags, and so undoes a change to them.
fn is_tagged_and_sent(object: &Value) -> bool {
    object["spec"]["tags"].is_object()
        && aso::policy(object) == "manage"
        && annotation(object, "capaso/once").is_none()
}
