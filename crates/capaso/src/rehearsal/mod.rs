//! The controller's own passes, run on a copy of a snapshot until they have nothing more to write.
//!
//! ```text
//!  manifests ──apply──> Server <──writes── capaso_plan::reconcile
//!                        ^  ^
//!              cluster_api  aso ──> what Azure is sent
//! ```
//!
//! No rule of capaso's is repeated here. What is modelled is the others' part between two passes:
//! an API server, Cluster API, and an ASO whose every call succeeds.

mod apply;
mod aso;
mod azure;
mod cluster_api;
#[cfg(test)]
pub mod example;
mod machines;
mod server;
mod topology;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{Action, Event, Key, Kind, Provider, View, Write, keys, reconcile};
use capaso_translate::kinds::IDENTITY;
use jiff::Timestamp;
use serde_json::{Value, json};

pub use self::aso::Aso;
pub use self::azure::as_observed;
use self::server::Server;
use crate::management::installed::Configuration;
use crate::management::{Snapshot, Want};
use crate::manifest::{cluster_of, is_aso, items, key_of, references, text, version_of};
use crate::{admission, offline};

/// Stands for a value that only Azure, or the controller's pod, can tell.
pub const UNKNOWN: &str = "(known after apply)";

/// Enough to replace the machines of the largest pool one at a time.
const MOST_ROUNDS: usize = 20_000;
/// Replacing machines aside, a cluster settles in a few dozen rounds.
const MOST_ROUNDS_WITHOUT_NEW_OBJECTS: usize = 500;

pub struct Rehearsal {
    pub before: Snapshot,
    pub aso: Aso,
    /// The clusters that take part.
    pub clusters: BTreeSet<Key>,
    /// The objects that the user applied or deleted.
    pub given: BTreeSet<Key>,
    /// The controller's writes, in order, each once.
    pub writes: Vec<(&'static str, Key)>,
    /// The manifests with which the controller created ASO objects.
    pub created: Vec<Value>,
    /// The controller's events, each with its owner.
    pub events: Vec<(Key, Event)>,
    /// Identities and Secrets that could not be seen, and were taken to exist.
    pub assumed: Vec<Key>,
    /// Why a Cluster's topology gives no objects, or some that admission refuses.
    pub obstacles: Vec<(Key, String)>,
    /// False if the passes were still writing when the rounds ran out.
    pub has_settled: bool,
    written: BTreeSet<(&'static str, Key)>,
    server: Server,
    providers: Vec<Box<dyn Provider>>,
    watch_filter: Option<String>,
    now: Timestamp,
}

impl Rehearsal {
    pub fn new(snapshot: &Snapshot, configuration: &Configuration, now: Timestamp) -> Self {
        Self {
            before: snapshot.clone(),
            aso: Aso::new(snapshot),
            clusters: BTreeSet::new(),
            given: BTreeSet::new(),
            writes: Vec::new(),
            created: Vec::new(),
            events: Vec::new(),
            assumed: Vec::new(),
            obstacles: Vec::new(),
            has_settled: false,
            written: BTreeSet::new(),
            server: Server::new(snapshot.clone(), now),
            providers: configuration.gates.providers(&configuration.settings),
            watch_filter: configuration.watch_filter.clone(),
            now,
        }
    }

    /// The objects as they stand.
    pub fn after(&self) -> &Snapshot {
        &self.server.objects
    }

    /// Does what `kubectl apply` would, or tells why admission would refuse that.
    pub fn apply(&mut self, manifest: &Value) -> Result<(), Vec<String>> {
        let key = key_of(manifest);
        let objects = self.after();
        // The lookups have the object fetched: whole, and at the manifest's version.
        let exists = objects.get(&key).is_some()
            && (key.kind != Kind::SECRET || objects.secret(&key).is_some());
        let live = objects
            .manifest(&key, version_of(manifest))
            .or_else(|| objects.stored(&key).cloned())
            .filter(|_| exists);
        let mut applied = admission::with_defaults(&apply::merge(live.as_deref(), manifest));
        let mut findings = admission::check(&applied, live.as_deref());
        if findings.is_empty() {
            findings = offline::check(&applied);
        }
        if !objects.serves(&key.kind, version_of(manifest)) {
            return Err(vec![
                "apiVersion: the cluster does not serve this kind at this version; install its CRD"
                    .to_owned(),
            ]);
        }
        if !findings.is_empty() {
            return Err(findings.iter().map(ToString::to_string).collect());
        }
        server::convert(&key, &mut applied, version_of(manifest));
        self.server.save(applied).map_err(|error| vec![format!("metadata: {error}")])?;
        self.given.insert(key);
        Ok(())
    }

    /// Does what `kubectl delete` would.
    pub fn delete(&mut self, key: &Key) {
        self.clusters.extend(self.after().stored(key).and_then(|it| cluster_of(it)));
        self.given.insert(key.clone());
        cluster_api::delete(&mut self.server, key);
    }

    /// Lets everybody work until nothing changes. The clusters that take part are those whose
    /// owners read what was applied or deleted.
    pub fn run(&mut self) {
        self.expand_topologies();
        self.find_clusters();
        let (mut census, mut since) = (0, 0);
        for round in 0..MOST_ROUNDS {
            let revision = self.server.revision;
            for cluster in self.clusters.clone() {
                cluster_api::step(&mut self.server, &self.before, &cluster);
            }
            self.participants().iter().for_each(|key| self.pass(key));
            for key in self.participants() {
                if is_aso(&key) {
                    self.aso.step(&mut self.server, &key);
                }
                self.server.collect_garbage(&key);
            }
            if revision == self.server.revision && !self.assume() {
                self.has_settled = true;
                return;
            }
            if census != self.written.len() {
                (census, since) = (self.written.len(), round);
            } else if round - since > MOST_ROUNDS_WITHOUT_NEW_OBJECTS {
                return;
            }
        }
    }

    /// The objects of the clusters that take part, and those that were given and belong to none.
    pub fn participants(&self) -> BTreeSet<Key> {
        let members = self.clusters.iter().flat_map(|cluster| self.after().members(cluster));
        let given = self.given.iter().filter(|key| self.after().stored(key).is_some());
        members.map(|(key, _)| key).chain(given).cloned().collect()
    }

    fn find_clusters(&mut self) {
        let objects = &self.server.objects;
        let mut found: BTreeSet<Key> =
            self.given.iter().filter_map(|key| cluster_of(objects.stored(key)?)).collect();
        let referring = [Kind::CLUSTER, Kind::MACHINE_POOL, Kind::MACHINE]
            .into_iter()
            .flat_map(|kind| objects.of_kind(&kind));
        let referring =
            referring.filter(|(_, it)| references(it).iter().any(|key| self.given.contains(key)));
        found.extend(referring.filter_map(|(_, it)| cluster_of(it)));
        found.extend(machines::users_of_templates(objects, &self.given));

        // What belongs to no cluster, such as an identity, concerns those whose passes read it.
        let is_common = |key: &&Key| {
            let version =
                |it: &Snapshot| it.stored(key).map(|it| it["metadata"]["resourceVersion"].clone());
            (key.kind == IDENTITY || key.kind.group.is_empty() || is_aso(key))
                && version(objects) != version(&self.before)
        };
        let common: BTreeSet<Want> =
            self.given.iter().filter(is_common).cloned().map(Want::Object).collect();
        let owners = self
            .providers
            .iter()
            .filter(|_| !common.is_empty())
            .flat_map(|it| objects.of_kind(&it.kind()));
        for (key, cluster) in owners.filter_map(|(key, it)| Some((key, cluster_of(it)?))) {
            if let Some(provider) = self.provider(key).filter(|_| !found.contains(&cluster)) {
                let lookups =
                    objects.lookups_of(|| drop(reconcile(provider, objects, key, self.now, None)));
                found.extend((!lookups.is_disjoint(&common)).then_some(cluster));
            }
        }
        self.clusters.extend(found);
    }

    /// The provider that would reconcile an object.
    fn provider(&self, key: &Key) -> Option<&dyn Provider> {
        let provider = self.providers.iter().find(|it| it.kind() == key.kind)?;
        let object = self.after().get(key)?;
        let filter = self.watch_filter.as_deref();
        let is_watched =
            filter.is_none_or(|it| object.meta.labels.get(keys::WATCH_FILTER) == Some(it));
        (is_watched && provider.concerns(&object)).then_some(&**provider)
    }

    fn pass(&mut self, key: &Key) {
        let Some(provider) = self.provider(key) else { return };
        let pass = reconcile(provider, self.after(), key, self.now, None);
        pass.writes.iter().for_each(|write| self.carry_out(write));
        self.events.extend(pass.events.into_iter().map(|event| (key.clone(), event)));
    }

    fn carry_out(&mut self, write: &Write) {
        match &write.action {
            Action::Delete { .. } => cluster_api::delete(&mut self.server, &write.key),
            _ => self.server.write(write),
        }
        if let Action::Create(manifest) = &write.action
            && is_aso(&write.key)
        {
            self.created.push(manifest.clone());
        }
        // Adoption makes a Cluster.
        if write.key.kind == Kind::CLUSTER {
            self.clusters.insert(write.key.clone());
        }
        let record = (write.action.verb(), write.key.clone());
        if self.written.insert(record.clone()) {
            self.writes.push(record);
        }
    }

    /// Once nothing moves, supposes what cannot be known and is being waited for. Tells whether
    /// there was any such thing.
    fn assume(&mut self) -> bool {
        let (objects, participants) = (self.after(), self.participants());
        let is_hidden = |kind: &Kind| objects.served.is_none() || objects.forbidden.contains(kind);
        let mut missing = BTreeSet::new();
        for key in &participants {
            let (Some(provider), Some(owner)) = (self.provider(key), objects.stored(key)) else {
                continue;
            };
            for condition in items(&owner["status"]["conditions"]) {
                let kind = match text(&condition["reason"]) {
                    "IdentityNotFound" if is_hidden(&IDENTITY) => IDENTITY,
                    "SecretNotFound" if is_hidden(&Kind::SECRET) => Kind::SECRET,
                    _ => continue,
                };
                let is_named = |key: &Key| {
                    text(&condition["message"])
                        .split([' ', '/', ';', ','])
                        .any(|word| *word == *key.name)
                };
                let lookups =
                    objects.lookups_of(|| drop(reconcile(provider, objects, key, self.now, None)));
                missing.extend(lookups.into_iter().filter_map(|want| match want {
                    Want::Object(key)
                        if key.kind == kind && is_named(&key) && objects.stored(&key).is_none() =>
                    {
                        Some(key)
                    }
                    _ => None,
                }));
            }
        }
        let revision = self.server.revision;
        for key in missing {
            self.server.create(stand_in(&key));
            self.assumed.push(key);
        }
        participants
            .iter()
            .filter(|key| is_aso(key))
            .for_each(|key| self.aso.assume_brought(&mut self.server, key));
        revision != self.server.revision
    }
}

fn stand_in(key: &Key) -> Value {
    let metadata =
        json!({"namespace": key.namespace, "name": key.name, "labels": {keys::MOVE: "true"}});
    if key.kind == Kind::SECRET {
        let data = json!({"clientSecret": BASE64_STANDARD.encode(UNKNOWN)});
        return json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data});
    }
    let spec = json!({"type": "WorkloadIdentity", "tenantID": UNKNOWN, "clientID": UNKNOWN, "allowedNamespaces": {}});
    json!({"apiVersion": capaso_api::API_VERSION, "kind": key.kind.name, "metadata": metadata, "spec": spec})
}
