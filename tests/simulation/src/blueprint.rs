//! The clusters that histories are about, from the files in `blueprints/`.
//!
//! A file has a cluster's objects, and overlays that the user can turn on and off. An option's name
//! is part of the ID of each resource that it alone brings, which is how the checks tell what may go.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::kubernetes::{INFRASTRUCTURE, text};

/// The option that cannot be turned off again.
pub const UPGRADE: &str = "upgrade";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Classic,
    AsoNative,
    SelfManaged,
}

impl Family {
    pub const ALL: [Self; 3] = [Self::Classic, Self::AsoNative, Self::SelfManaged];
}

/// Where a cluster stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    /// It makes its own group and network.
    Own,
    /// Those were there before.
    Brought,
    /// It is called `guest`, and is in the network of the cluster `home`.
    Guest,
}

/// The IDs that the manifests name.
#[derive(Clone, Debug)]
pub struct Account {
    pub subscription: String,
    pub tenant: String,
    pub client: String,
}

impl Default for Account {
    fn default() -> Self {
        let guid = |number: u8| format!("0000000{number}-0000-4000-8000-000000000000");
        Self { subscription: guid(1), tenant: guid(2), client: guid(3) }
    }
}

pub type Options = BTreeSet<String>;

#[derive(Clone, Debug)]
pub struct Blueprint {
    pub name: &'static str,
    objects: Vec<Value>,
    options: BTreeMap<String, Vec<Value>>,
    /// What has to be in Azure beforehand, parents first.
    pub resources: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    objects: Vec<Value>,
    azure: BTreeMap<String, Value>,
    options: BTreeMap<String, Vec<Value>>,
    brought: Option<Box<File>>,
    guest: Vec<Value>,
}

impl Blueprint {
    pub fn new(family: Family, ground: Ground, account: &Account) -> Self {
        let yaml = match family {
            Family::Classic => include_str!("../blueprints/classic.yaml"),
            Family::AsoNative => include_str!("../blueprints/aso-native.yaml"),
            Family::SelfManaged => include_str!("../blueprints/self-managed.yaml"),
        };
        let (name, block) = if ground == Ground::Guest { ("guest", "3") } else { ("home", "2") };
        let variables = [
            ("$NAME", name),
            ("$BLOCK", block),
            ("$GROUP", INFRASTRUCTURE),
            ("$SUBSCRIPTION", &account.subscription),
            ("$TENANT", &account.tenant),
            ("$CLIENT", &account.client),
        ];
        let yaml =
            variables.iter().fold(yaml.to_owned(), |text, (from, to)| text.replace(from, to));
        let mut file: File = serde_saphyr::from_str(&yaml).expect("the blueprint is well formed");
        let brought = file.brought.unwrap_or_default();
        match ground {
            Ground::Own => {}
            Ground::Brought => {
                overlay(&mut file.objects, &brought.objects);
                file.azure.extend(brought.azure);
            }
            Ground::Guest => {
                overlay(&mut file.objects, &file.guest);
                // A network has one peering with the hub, and that is its host's.
                file.options.remove("hub");
            }
        }
        let id = |path: String| format!("/subscriptions/{}/{path}", account.subscription);
        let resources = file.azure.into_iter().map(|(path, body)| (id(path), body)).collect();
        Self { name, objects: file.objects, options: file.options, resources }
    }

    pub fn options(&self) -> impl Iterator<Item = &String> {
        self.options.keys()
    }

    /// The manifests with these options on, in the order in which they are applied.
    pub fn manifests(&self, namespace: &str, options: &Options) -> Vec<Value> {
        let mut objects = self.objects.clone();
        for (_, parts) in self.options.iter().filter(|(name, _)| options.contains(*name)) {
            overlay(&mut objects, parts);
        }
        // An overlay for a pool that is turned off.
        objects.retain(|it| it["kind"] != "MachinePool" || it["spec"]["clusterName"].is_string());
        objects.iter_mut().for_each(|object| complete(object, namespace));
        objects
    }
}

/// Merges each item into its namesake, or else adds it.
fn overlay(list: &mut Vec<Value>, items: &[Value]) {
    let name = |it: &Value| json!([it["kind"], it["metadata"]["name"], it["name"]]);
    for item in items {
        match list.iter_mut().find(|it| name(it) == name(item)) {
            Some(namesake) => merge(namesake, item),
            None => list.push(item.clone()),
        }
    }
}

fn merge(value: &mut Value, new: &Value) {
    match (value, new) {
        (Value::Array(list), Value::Array(items)) if items.iter().all(Value::is_object) => {
            overlay(list, items);
        }
        (Value::Object(fields), Value::Object(new)) => {
            for (name, new) in new {
                merge(fields.entry(name).or_insert(Value::Null), new);
            }
        }
        (value, new) => value.clone_from(new),
    }
}

fn complete(object: &mut Value, namespace: &str) {
    if object["apiVersion"].is_null() {
        object["apiVersion"] = match text(&object["kind"]).starts_with("Azure") {
            true => format!("{INFRASTRUCTURE}/v1beta1").into(),
            false => "cluster.x-k8s.io/v1beta2".into(),
        };
    }
    object["metadata"]["namespace"] = namespace.into();
    if let Some(Value::Object(plain)) =
        object.as_object_mut().and_then(|it| it.remove("stringData"))
    {
        let encoded = plain.iter().map(|(key, it)| (key, BASE64_STANDARD.encode(text(it))));
        object["data"] = encoded.collect();
    }
}
