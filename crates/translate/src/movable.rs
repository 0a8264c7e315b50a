//! What `clusterctl move` would leave behind, told before anybody runs it.
//!
//! clusterctl lists one namespace: its Secrets, and the kinds whose CRDs carry its label. Of those
//! it takes what is labelled for a move or descends from a Cluster, and only after all its owners.

use std::collections::BTreeSet;

use capaso_aso::kind::{AGENT_POOL, ALL, is_aso_group};
use capaso_aso::{NAMESPACE_CREDENTIAL, annotation, unblock_credential};
use capaso_plan::{Entry, Key, Kind, Object, Observed, OwnerRef, Plan, Problem, keys};
use serde_json::Value;

use crate::aks::kubeconfig;
use crate::kinds;

/// Not part of `Ready`: a cluster that is never moved loses nothing by it.
const CONDITION: &str = "Movable";

/// Owner references can form a cycle. Azure nests no resource this deep.
const DEEPEST: usize = 8;

/// Reports on a control plane whose cluster has the plan's entries and its `siblings`', and signs
/// in by way of `credentials`.
pub(crate) fn report(seen: &Observed, plan: &mut Plan, siblings: &[Entry], credentials: &[Key]) {
    let mut survey = Survey { seen, kinds: BTreeSet::new(), findings: BTreeSet::new() };
    survey.kinds.extend([seen.owner.key.kind.clone(), Kind::aso(AGENT_POOL)]);
    credentials.iter().for_each(|key| survey.need(key));
    survey.need_secret(&kubeconfig::name(seen));
    plan.entries.iter().chain(siblings).for_each(|entry| survey.need_entry(entry));
    plan.side_conditions.push((CONDITION, survey.finish()));
}

struct Survey<'a> {
    seen: &'a Observed<'a>,
    /// The kinds that clusterctl has to list.
    kinds: BTreeSet<Kind>,
    /// Sorted, so that the message does not change while the facts do not.
    findings: BTreeSet<String>,
}

impl Survey<'_> {
    fn need_entry(&mut self, entry: &Entry) {
        self.kinds.insert(entry.kind.clone());
        self.need_credential(Some(&entry.credential));
        secrets_named_in(&entry.spec).into_iter().for_each(|name| self.need_secret(name));
        if let Some(child) = self.seen.object_for(entry) {
            self.visit(&child.object, 0);
        }
    }

    fn need_credential(&mut self, name: Option<&str>) {
        self.need_secret(name.filter(|it| !it.is_empty()).unwrap_or(NAMESPACE_CREDENTIAL));
    }

    fn need_secret(&mut self, name: &str) {
        self.need(&Kind::SECRET.key(self.seen.namespace(), name));
    }

    /// What does not exist cannot be left behind, and has another condition if it should exist.
    fn need(&mut self, key: &Key) {
        if *key.namespace != *self.seen.namespace() {
            self.findings.insert(format!("{key} is in another namespace: create it on the target"));
        } else if let Some(object) = self.seen.view.get(key) {
            self.visit(&object, 0);
        }
    }

    /// Notes what keeps an object back, and tells whether it would take its dependents along.
    fn visit(&mut self, object: &Object, depth: usize) -> bool {
        let (key, meta) = (&object.key, &object.meta);
        if key.kind != Kind::SECRET {
            self.kinds.insert(key.kind.clone());
        }
        if is_aso_group(&key.kind.group) {
            self.need_credential_of(object, depth);
        }
        let mut leads = meta.labels.has(keys::MOVE_HIERARCHY) || self.is_clusters_by_name(object);
        for owner in &meta.owner_references {
            leads |= self.visit_owner(object, owner, depth);
        }
        if !leads && !meta.labels.has(keys::MOVE) {
            self.findings.insert(format!("{key} needs the label {}=true", keys::MOVE));
        }
        leads
    }

    fn need_credential_of(&mut self, object: &Object, depth: usize) {
        let name = object.annotation(annotation::CREDENTIAL).map(unblock_credential);
        let name = name.filter(|it| !it.is_empty()).unwrap_or(NAMESPACE_CREDENTIAL);
        if let Some(secret) = self.seen.get(&Kind::SECRET, name).filter(|_| depth < DEEPEST) {
            self.visit(&secret, depth + 1);
        }
    }

    fn visit_owner(&mut self, object: &Object, owner: &OwnerRef, depth: usize) -> bool {
        let kind = Kind::parse(&owner.api_version, &owner.kind);
        if kind.group.ends_with("cluster.x-k8s.io") && kind != kinds::IDENTITY {
            return true;
        }
        // A lookup waits for a list, which never comes for a kind that capaso's role leaves out.
        let readable = [Kind::SECRET, kinds::IDENTITY].contains(&kind)
            || kind.group == object.key.kind.group
            || ALL.iter().any(|it| it.group == kind.group);
        if !readable {
            let finding =
                format!("{} moves only if its owner {} {} does", object.key, kind.name, owner.name);
            self.findings.insert(finding);
            return true;
        }
        let owner = self.seen.get(&kind, &owner.name).filter(|_| depth < DEEPEST);
        owner.is_some_and(|owner| self.visit(&owner, depth + 1))
    }

    /// clusterctl counts a kubeconfig that has no owner as its Cluster's.
    fn is_clusters_by_name(&self, object: &Object) -> bool {
        object.key.kind == Kind::SECRET
            && object.meta.owner_references.is_empty()
            && *object.key.name == kubeconfig::name(self.seen)
    }

    fn finish(self) -> Result<(), Problem> {
        let crds = self.kinds.iter().filter_map(|kind| self.seen.view.unlabelled_crd(kind));
        let crds = crds.collect::<Vec<_>>().join(" ");
        let crds = (!crds.is_empty()).then(|| {
            format!("it does not see every kind: run `kubectl label crd {crds} {}=`", keys::LISTED)
        });
        let findings: Vec<String> = self.findings.into_iter().chain(crds).collect();
        if findings.is_empty() {
            return Ok(());
        }
        let message =
            format!("clusterctl move would leave objects behind: {}", findings.join("; "));
        Err(Problem::missing("LeftBehind", message))
    }
}

/// The names in ASO's references to Secrets, which are all `{name, key}`. Exports are written anew.
fn secrets_named_in(spec: &Value) -> Vec<&str> {
    match spec {
        Value::Object(fields) if fields.len() == 2 && spec["key"].is_string() => {
            spec["name"].as_str().into_iter().collect()
        }
        Value::Object(fields) => {
            let inputs = fields.iter().filter(|(name, _)| *name != "operatorSpec");
            inputs.flat_map(|(_, value)| secrets_named_in(value)).collect()
        }
        Value::Array(items) => items.iter().flat_map(secrets_named_in).collect(),
        _ => Vec::new(),
    }
}
