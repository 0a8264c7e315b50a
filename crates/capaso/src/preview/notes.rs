//! What the owners would report at the end, and what the rehearsal had to suppose.

use capaso_plan::{Key, Kind, Problem};
use serde::Serialize;
use serde_json::Value;

use super::cluster_name;
use crate::manifest::{cluster_of, condition, is_deleting, items, text};
use crate::mask::Masker;
use crate::rehearsal::Rehearsal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    /// The change would not go through.
    Refused,
    Warning,
    Info,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub level: Level,
    pub cluster: String,
    /// `Kind name`; empty for a note on the plan itself.
    pub object: String,
    /// The reason of the condition or event, if there is one.
    pub reason: String,
    pub message: String,
}

impl Note {
    pub fn general(level: Level, message: impl Into<String>) -> Self {
        Self {
            level,
            cluster: String::new(),
            object: String::new(),
            reason: String::new(),
            message: message.into(),
        }
    }

    fn about(key: &Key, owner: &Value, level: Level, reason: &str, message: &str) -> Self {
        let object = format!("{} {}", key.kind.name, key.name);
        let cluster = cluster_name(cluster_of(owner));
        Self { level, cluster, object, reason: reason.to_owned(), message: message.to_owned() }
    }
}

pub(super) fn of(rehearsal: &Rehearsal) -> Vec<Note> {
    let after = rehearsal.after();
    let (mut notes, mut masker) = (Vec::new(), Masker::default());
    for key in rehearsal.participants() {
        let Some(object) = after.stored(&key) else { continue };
        // A message may quote a field.
        masker.fields(&mut object["spec"].clone());
        if key.kind.group == capaso_api::GROUP {
            let before = rehearsal.before.stored(&key).map_or(&Value::Null, |it| it);
            notes.extend(of_owner(&key, before, object));
        }
        if key.kind == Kind::CLUSTER && object["spec"]["paused"] == true {
            let message = "nothing reaches Azure until it is resumed; plan it with spec.paused false to see what then would";
            notes.push(Note::about(&key, object, Level::Warning, "Paused", message));
        }
        let is_made_up = rehearsal.before.stored(&key).is_none() && !rehearsal.given.contains(&key);
        if key.kind.name == "Machine" && is_made_up && object["spec"]["version"].is_string() {
            notes.push(Note::general(
                Level::Info,
                "Cluster API will draw other names for new machines, and may pick others to remove",
            ));
        }
    }
    for (key, event) in rehearsal.events.iter().filter(|(key, it)| it.warning && it.cause != *key) {
        let owner = after.stored(key).map_or(&Value::Null, |it| it);
        notes.push(Note::about(key, owner, Level::Warning, event.reason, &event.message));
    }
    for (key, why) in &rehearsal.obstacles {
        notes.push(Note::about(
            key,
            after.stored(key).map_or(&Value::Null, |it| it),
            Level::Refused,
            "",
            why,
        ));
    }
    for key in &rehearsal.assumed {
        notes.push(Note::general(
            Level::Info,
            format!("{key} cannot be seen, and is taken to exist"),
        ));
    }
    if !rehearsal.has_settled {
        notes.push(Note::general(
            Level::Refused,
            "the controller would not come to rest, so this plan is incomplete",
        ));
    }
    let mut seen = std::collections::BTreeSet::new();
    notes.retain(|it| seen.insert((it.cluster.clone(), it.message.clone())));
    notes.iter_mut().for_each(|note| note.message = masker.text(&note.message));
    notes.sort_by_key(|note| note.level);
    notes
}

fn of_owner(key: &Key, before: &Value, after: &Value) -> Vec<Note> {
    let mut notes = Vec::new();
    if condition(after, "Paused")["status"] == "True"
        && !after["metadata"]["annotations"][capaso_plan::keys::PAUSED].is_null()
    {
        notes.push(Note::about(
            key,
            after,
            Level::Warning,
            "Paused",
            "nothing of it reaches Azure until it is resumed",
        ));
    }
    for now in items(&after["status"]["conditions"]).iter().filter(|it| it["status"] == "False") {
        let (r#type, reason, message) =
            (text(&now["type"]), text(&now["reason"]), text(&now["message"]));
        let is_old = condition(before, r#type)["message"] == message
            && is_deleting(before) == is_deleting(after);
        let level = match text(&now["severity"]) {
            _ if message.is_empty() || (is_old && r#type != "Ready") => continue,
            "Error" if !is_old || reason == Problem::INVALID => Level::Refused,
            "Info" if r#type != "Ready" => Level::Info,
            _ => Level::Warning,
        };
        notes.push(Note::about(key, after, level, reason, message));
    }
    notes
}
