//! What must never happen, checked after every write and every call to Azure.
//!
//! What may be deleted comes from what the users did, never from capaso's own records.

use std::collections::{BTreeMap, BTreeSet};

use capaso_plan::{Action, Key, Write};
use simulated_azure::Method;

use crate::aso::{self, Call, RESOURCE_ID};
use crate::kubernetes::{Change, DELETE_FOR_MOVE, Denial, Server, annotation, owners};
use crate::user::{User, runs_workloads};

/// Who made the resources that were there before.
const NOBODY: &str = "nobody";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// What a cluster did not make gets no PUT and no DELETE from it.
    Brought,
    /// Nothing is deleted that a spec still wants.
    Wanted,
    /// A VM that was frozen is not made again for the same machine.
    Frozen,
    /// Once a pause is complete, nothing is written or sent to Azure.
    Paused,
    /// capaso asks for nothing that the API server must refuse, and never panics.
    Sound,
    /// Once the faults end, all comes to rest and is ready.
    Converges,
    /// Azure is then as after a run without faults.
    Equal,
    /// A restart and a resync then cause no write, and change nothing in Azure.
    Silent,
    /// Deletion finishes, and leaves in Azure only what was there before.
    Leak,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    pub detail: String,
}

pub type Verdict = Result<(), Violation>;

pub fn ensure(holds: bool, rule: Rule, detail: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(Violation { rule, detail: detail() }) }
}

#[derive(Default)]
pub struct Safety {
    /// The cluster that made each resource, by lower-case ID.
    makers: BTreeMap<String, String>,
    /// The machine of each VM that has been frozen, by lower-case ID.
    pub frozen: BTreeMap<String, (Box<str>, String)>,
    /// The clusters whose pause is complete.
    pub paused: BTreeSet<&'static str>,
    /// Whether the guest has come to depend on its host's network, and has not gone since.
    pub is_shared: bool,
}

impl Safety {
    pub fn new<'a>(existing: impl Iterator<Item = &'a String>) -> Self {
        let makers = existing.map(|id| (id.to_lowercase(), NOBODY.to_owned())).collect();
        Self { makers, ..Self::default() }
    }

    pub fn watch(&mut self, Change { key, new, .. }: &Change) {
        if new.is_null() && key.kind.name.starts_with("AzureMachine") {
            self.frozen.retain(|_, (namespace, name)| {
                (&*namespace, &**name) != (&key.namespace, &*key.name)
            });
        } else if key.kind.name == "VirtualMachine" && annotation(new, "capaso/frozen").is_some() {
            let machine = owners(new).iter().find(|it| it["controller"] == true);
            let machine =
                machine.and_then(|it| it["name"].as_str()).zip(annotation(new, RESOURCE_ID));
            self.frozen.extend(
                machine.map(|(name, id)| {
                    (id.to_lowercase(), (key.namespace.clone(), name.to_owned()))
                }),
            );
        }
    }

    pub fn check_write(
        &self,
        owner: &Key,
        write: &Write,
        result: &Result<(), Denial>,
        server: &Server,
    ) -> Verdict {
        ensure(!matches!(result, Err(Denial::Invalid(_))), Rule::Sound, || {
            format!("{write:?}: {result:?}")
        })?;
        let is_paused = self.paused.iter().any(|cluster| owner.name.starts_with(cluster));
        // An edit during the pause gets a status that says so.
        let is_status = matches!(write.action, Action::Status(_));
        // clusterctl erases `skip` just before it deletes an object.
        let restores_skip = server.object(&write.key).is_some_and(|it| {
            annotation(it, DELETE_FOR_MOVE).is_some() && aso::policy(it) == "skip"
        });
        // The source of a move lets go of the credentials that a moved owner held.
        let has_moved = server.object(owner).is_none();
        ensure(!is_paused || is_status || restores_skip || has_moved, Rule::Paused, || {
            format!("{owner} asked to {write:?}")
        })
    }

    pub fn check_call(&mut self, call: &Call, users: &[User]) -> Verdict {
        let (id, cluster) = (call.id.to_lowercase(), &*call.cluster);
        let words = || format!("{} {} for {cluster}", call.method, call.id);
        let maker = self.makers.get(&id);
        ensure(maker.is_none_or(|it| it == cluster), Rule::Brought, words)?;
        ensure(!self.paused.contains(cluster), Rule::Paused, words)?;
        if call.method == Method::PUT {
            if call.is_accepted {
                self.makers.insert(id.clone(), cluster.to_owned());
            }
            return ensure(!self.frozen.contains_key(&id), Rule::Frozen, words);
        }
        let user = users.iter().find(|it| it.blueprint.name == cluster);
        let is_released = |id: &str| user.is_some_and(|it| it.has_released(id));
        ensure(is_released(&id), Rule::Wanted, words)?;
        let is_needed = cluster == "home" && self.is_shared && is_guests_ground(&id);
        ensure(!is_needed, Rule::Wanted, || words() + ", and the guest is in it")?;
        for doomed in call.doomed.iter().filter(|_| call.is_accepted) {
            let maker = self.makers.get(&doomed.to_lowercase());
            ensure(maker.is_none_or(|it| it != NOBODY), Rule::Brought, || {
                words() + " takes " + doomed
            })?;
            let is_wanted = runs_workloads(doomed) && !is_released(doomed);
            ensure(!is_wanted, Rule::Wanted, || words() + " takes " + doomed)?;
        }
        Ok(())
    }
}

/// Whether a resource is the host's group or network.
fn is_guests_ground(id: &str) -> bool {
    id.ends_with("/resourcegroups/home") || id.ends_with("/virtualnetworks/home")
}
