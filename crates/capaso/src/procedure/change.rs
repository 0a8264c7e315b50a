//! One request, or one wait.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use capaso_plan::{Key, Kind};
use serde_json::Value;

use crate::management::Snapshot;
use crate::manifest::{condition, key_of, text};

type Edit = Rc<dyn Fn(&mut Value)>;
type EditWith = Rc<dyn Fn(&mut Value, &Value)>;
type Test = Box<dyn Fn(&Snapshot) -> Option<String>>;

/// Each can be repeated without harm.
pub enum Change {
    /// Unless it exists.
    Create(Value),
    /// On the server, by force.
    Apply(Value),
    /// Of the object as it is by then, if it still exists.
    Edit(Key, Edit),
    /// The same for its status.
    Status(Key, Edit),
    /// An edit that needs a second object, which an earlier change may create.
    Link(Key, Key, EditWith),
    Delete(Key),
    Save(PathBuf, String),
    Await(Wait),
}

pub struct Wait {
    /// It completes "wait until".
    pub what: String,
    pub kinds: Vec<Kind>,
    /// Where to list them; everywhere if empty.
    pub namespaces: Vec<String>,
    /// What is still missing.
    pub test: Test,
}

impl Change {
    /// An edit, unless it would leave the object as it is.
    pub fn edit(object: &Value, edit: impl Fn(&mut Value) + 'static) -> Option<Self> {
        let mut edited = object.clone();
        edit(&mut edited);
        (edited != *object).then(|| Self::Edit(key_of(object), Rc::new(edit)))
    }

    /// The same for its status.
    pub fn status(object: &Value, edit: impl Fn(&mut Value) + 'static) -> Option<Self> {
        match Self::edit(object, edit)? {
            Self::Edit(key, edit) => Some(Self::Status(key, edit)),
            _ => None,
        }
    }

    pub(super) fn subject(&self) -> Option<(&'static str, Key)> {
        match self {
            Self::Create(object) => Some(("create", key_of(object))),
            Self::Apply(object) => Some(("apply", key_of(object))),
            Self::Edit(key, _) | Self::Link(key, ..) => Some(("edit", key.clone())),
            Self::Status(key, _) => Some(("edit the status of", key.clone())),
            Self::Delete(key) => Some(("delete", key.clone())),
            Self::Save(..) | Self::Await(_) => None,
        }
    }

    pub(super) fn sort(&self) -> Option<(&'static str, String)> {
        self.subject().map(|(verb, key)| (verb, key.kind.name.into_owned()))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self, self.subject()) {
            (_, Some((verb, key))) => {
                write!(formatter, "{verb} {}", key.to_string().replace(" /", " "))
            }
            (Self::Save(path, _), _) => write!(formatter, "write {}", path.display()),
            (Self::Await(wait), _) => write!(formatter, "wait until {}", wait.what),
            _ => Ok(()),
        }
    }
}

impl Wait {
    /// Until each of these objects passes a test, which tells what one lacks.
    pub fn each(
        what: &str,
        keys: Vec<Key>,
        test: impl Fn(&Value) -> Option<String> + 'static,
    ) -> Self {
        let kinds: BTreeSet<Kind> = keys.iter().map(|key| key.kind.clone()).collect();
        let namespaces: BTreeSet<String> =
            keys.iter().map(|key| key.namespace.to_string()).collect();
        let test = move |all: &Snapshot| {
            keys.iter().find_map(|key| Some(format!("{key}: {}", test(all.stored(key)?)?)))
        };
        Self {
            what: what.to_owned(),
            kinds: kinds.into_iter().collect(),
            namespaces: if namespaces.len() == 1 {
                namespaces.into_iter().collect()
            } else {
                Vec::new()
            },
            test: Box::new(test),
        }
    }

    /// Until capaso calls each of these objects ready.
    pub fn ready(keys: Vec<Key>) -> Self {
        Self::each("its objects are ready", keys, |object| lacks(object, "Ready"))
    }
}

/// Why a condition does not hold for an object's present spec.
pub fn lacks(object: &Value, r#type: &str) -> Option<String> {
    let condition = condition(object, r#type);
    let is_current = condition["observedGeneration"] == object["metadata"]["generation"];
    match (is_current, condition["status"] == "True") {
        (true, true) => None,
        (true, false) => Some(format!("it is not {type}: {}", text(&condition["message"]))),
        (false, _) => Some("capaso has not looked at it; see `capaso doctor`".to_owned()),
    }
}
