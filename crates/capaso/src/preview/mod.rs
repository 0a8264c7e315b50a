//! What a rehearsal changed, in terms of Azure's resources.

mod disturbance;
mod impact;
mod notes;
pub mod print;
mod resources;

use capaso_plan::{Key, Kind};
use serde::Serialize;
use serde_json::Value;

pub use self::disturbance::disturbances;
pub use self::impact::Impact;
pub use self::notes::{Level, Note};
use crate::diff::Field;
use crate::manifest::{cluster_of, is_aso};
use crate::rehearsal::{Rehearsal, UNKNOWN};

/// Its JSON is what `capaso plan -o json` prints.
#[derive(Debug, Default, Serialize)]
pub struct Preview {
    pub resources: Vec<Resource>,
    /// The Kubernetes objects, apart from ASO's, that the controller makes, fills or deletes.
    pub objects: Vec<Other>,
    pub notes: Vec<Note>,
    /// Each request of the controller's, in order, the first time that it is made.
    pub writes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Create,
    /// It has no ASO object yet, so nobody has looked for it.
    CreateUnlessItExists,
    Update,
    /// Its deletion is under way, and it is then made again.
    Replace,
    Delete,
    /// Its ASO object goes, and it stays in Azure.
    Leave,
    /// It gets an ASO object that only reads it.
    Read,
    Unchanged,
}

#[derive(Debug, Serialize)]
pub struct Resource {
    /// `namespace/name`; empty for an ASO object that stands alone.
    pub cluster: String,
    pub action: Action,
    /// Of its ASO object.
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// The ARM ID, where that is known.
    pub id: Option<String>,
    pub fields: Vec<Field>,
    pub impacts: Vec<Impact>,
    pub remark: Option<String>,
    /// What its ASO object holds in the end, with secrets masked.
    pub spec: Value,
}

#[derive(Debug, Serialize)]
pub struct Other {
    pub cluster: String,
    pub action: Action,
    pub kind: String,
    pub name: String,
}

impl Preview {
    pub fn of(rehearsal: &Rehearsal) -> Self {
        Self {
            resources: resources::of(rehearsal),
            objects: others(rehearsal),
            notes: notes::of(rehearsal),
            writes: rehearsal.writes.iter().map(|(verb, key)| format!("{verb} {key}")).collect(),
        }
    }

    pub fn has_changes(&self) -> bool {
        self.resources.iter().any(|it| it.action != Action::Unchanged) || !self.objects.is_empty()
    }

    /// How many things admission, capaso or Azure would refuse.
    pub fn refusals(&self) -> usize {
        let impacts = self.resources.iter().flat_map(|it| &it.impacts);
        impacts.filter(|it| matches!(it, Impact::Refused(_))).count()
            + self.notes.iter().filter(|it| it.level == Level::Refused).count()
    }
}

fn cluster_name(cluster: Option<Key>) -> String {
    cluster.map(|it| format!("{}/{}", it.namespace, it.name)).unwrap_or_default()
}

fn others(rehearsal: &Rehearsal) -> Vec<Other> {
    let mut keys: Vec<&Key> = rehearsal
        .writes
        .iter()
        .filter(|(verb, key)| {
            !is_aso(key) && (key.kind == Kind::SECRET || ["create", "delete"].contains(verb))
        })
        .map(|(_, key)| key)
        .collect();
    keys.sort();
    keys.dedup();
    let other = |key: &Key| {
        let (before, after) = (rehearsal.before.stored(key), rehearsal.after().stored(key));
        let is_hidden = rehearsal.before.forbidden.contains(&key.kind);
        let is_users = rehearsal.given.contains(key) || rehearsal.assumed.contains(key);
        let action = match (before, after) {
            (None, Some(_)) if !is_hidden && !is_users => Action::Create,
            (Some(_), None) if key.kind != Kind::SECRET => Action::Delete,
            (Some(before), Some(after))
                if before["data"] != after["data"] && !is_users && !has_unknown(rehearsal, key) =>
            {
                Action::Update
            }
            _ => return None,
        };
        let cluster = cluster_name(cluster_of(after.or(before)?));
        Some(Other { cluster, action, kind: key.kind.name.to_string(), name: key.name.to_string() })
    };
    keys.into_iter().filter_map(other).collect()
}

/// Whether a Secret holds a stand-in, such as for a token, and so only seems to have changed.
fn has_unknown(rehearsal: &Rehearsal, secret: &Key) -> bool {
    let data = capaso_plan::View::secret(rehearsal.after(), secret).unwrap_or_default();
    data.values().any(|value| String::from_utf8_lossy(value).contains(UNKNOWN))
}
