//! The garbage collector, and the controller that empties a namespace.

use std::collections::BTreeMap;

use capaso_plan::{Key, Kind};
use serde_json::{Value, json};

use super::{Server, finalizers, is_deleting, owners, set_finalizer, text};

const FOREGROUND: &str = "foregroundDeletion";

enum Action {
    Delete,
    DeleteDependentsFirst,
    KeepOwners(Vec<Value>),
    Release,
}

impl Server {
    /// Deletes an object as `--cascade=foreground` does.
    pub fn delete_dependents_first(&mut self, key: &Key) {
        if self.object(key).is_some_and(|object| !is_deleting(object)) {
            self.update(key, |object| set_finalizer(object, FOREGROUND, true));
            self.delete(key);
        }
    }

    /// One look at every object.
    pub fn collect_garbage(&mut self) {
        for (key, action) in self.garbage() {
            match action {
                Action::Delete | Action::DeleteDependentsFirst if !self.is_deletable(&key) => {}
                Action::Delete => self.delete(&key),
                Action::DeleteDependentsFirst => self.delete_dependents_first(&key),
                Action::KeepOwners(links) => {
                    self.merge(&key, json!({"metadata": {"ownerReferences": links}}));
                }
                Action::Release => {
                    self.update(&key, |object| set_finalizer(object, FOREGROUND, false));
                }
            }
        }
    }

    fn garbage(&self) -> Vec<(Key, Action)> {
        let uid = |object: &'_ Value| text(&object["metadata"]["uid"]).to_owned();
        let waits: BTreeMap<String, bool> =
            self.iter().map(|(_, it)| (uid(it), finalizers(it).contains(&FOREGROUND))).collect();
        let links_to = |object: &Value| {
            let uid = uid(object);
            self.iter().flat_map(|(_, it)| owners(it)).filter(move |link| link["uid"] == uid)
        };
        let action = |key: &Key, object: &Value| {
            if waits[&uid(object)] {
                let is_blocked = links_to(object).any(|link| link["blockOwnerDeletion"] == true);
                return (!is_blocked).then_some(Action::Release);
            }
            if is_deleting(object) {
                return None;
            }
            if self.object(&Kind::NAMESPACE.key("", &key.namespace)).is_some_and(is_deleting) {
                return Some(Action::Delete);
            }
            let owner = |link: &Value| waits.get(text(&link["uid"])).copied();
            let (solid, lost): (Vec<_>, Vec<_>) =
                owners(object).iter().partition(|link| owner(link) == Some(false));
            let is_awaited = lost.iter().any(|link| owner(link).is_some());
            Some(match () {
                () if lost.is_empty() => return None,
                // An object that has another owner is not deleted, but unlinked.
                () if !solid.is_empty() => Action::KeepOwners(solid.into_iter().cloned().collect()),
                () if is_awaited && links_to(object).next().is_some() => {
                    Action::DeleteDependentsFirst
                }
                () => Action::Delete,
            })
        };
        self.iter().filter_map(|(key, it)| Some((key.clone(), action(key, it)?))).collect()
    }
}
