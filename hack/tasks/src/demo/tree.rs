//! Clusters as trees: Cluster API's objects, then capaso's, then ASO's, then what is in Azure.

use std::collections::BTreeMap;

use anyhow::Result;
use capaso_bed::Objects;
use futures::future::try_join_all;
use serde_json::Value;
use simulated_azure::Azure;

use crate::aso;

const KINDS: [&str; 5] = [
    "Cluster",
    "AzureManagedCluster",
    "AzureManagedControlPlane",
    "MachinePool",
    "AzureManagedMachinePool",
];

/// The objects and the Azure resources at one moment.
pub struct Tree {
    objects: Vec<Value>,
    /// By ARM ID in lower case.
    azure: BTreeMap<String, Value>,
}

impl Tree {
    pub async fn read(objects: &Objects, azure: &Azure) -> Result<Self> {
        let kinds = KINDS.into_iter().chain(aso::KINDS.iter().map(|kind| kind.name));
        Ok(Self {
            objects: try_join_all(kinds.map(|kind| objects.list(kind, ""))).await?.concat(),
            azure: azure
                .resources("")
                .into_iter()
                .map(|(id, resource)| (id.to_lowercase(), resource))
                .collect(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.azure.is_empty()
    }

    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.objects.iter()
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.objects().filter(move |object| object["kind"] == kind)
    }

    pub fn children(&self, parent: &Value) -> impl Iterator<Item = &Value> {
        self.objects()
            .filter(move |object| self.parent(object).is_some_and(|own| uid(own) == uid(parent)))
    }

    /// The properties in Azure of the first ASO object of this kind below `object`.
    pub fn in_azure(&self, object: &Value, kind: &str) -> Option<&Value> {
        self.children(object).find_map(|child| match child["kind"] == kind {
            true => self.resource(child)?.get("properties"),
            false => self.in_azure(child, kind),
        })
    }

    pub fn agent_pool(&self, machine_pool: &Value) -> Option<&Value> {
        self.in_azure(machine_pool, "ManagedClustersAgentPool")
    }

    /// A few words on each object, by its label.
    pub fn states(&self) -> BTreeMap<String, String> {
        self.objects().map(|object| (label(object), state(object))).collect()
    }

    pub fn print(&self) {
        let mut rows = vec![["OBJECT".into(), "STATE".into(), "IN AZURE".into()]];
        for root in self.objects().filter(|object| self.parent(object).is_none()) {
            self.add_rows(root, "", "", &mut rows);
        }
        let width = |column: usize| {
            rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default()
        };
        let (first, second) = (width(0), width(1));
        println!();
        for [object, state, azure] in &rows {
            println!("{}", format!("       {object:first$}  {state:second$}  {azure}").trim_end());
        }
        println!();
    }

    /// Prints why objects are not ready, and the Azure resources for which no object stands.
    pub fn print_obstacles(&self) {
        for object in self.objects() {
            if let Some(ready) =
                ready(object).filter(|ready| ready["status"] != "True" && ready["message"] != "")
            {
                println!("{}: {}", label(object), text(&ready["message"]));
            }
        }
        for id in
            self.azure.keys().filter(|id| !self.objects().any(|object| arm_id(object) == **id))
        {
            println!("In Azure, with no object: {id}");
        }
    }

    fn add_rows(&self, object: &Value, branch: &str, trunk: &str, rows: &mut Vec<[String; 3]>) {
        rows.push([format!("{branch}{}", label(object)), state(object), self.azure_state(object)]);
        let mut children = self.children(object).peekable();
        while let Some(child) = children.next() {
            let (fork, below) =
                if children.peek().is_some() { ("├─ ", "│  ") } else { ("└─ ", "   ") };
            self.add_rows(child, &format!("{trunk}{fork}"), &format!("{trunk}{below}"), rows);
        }
    }

    fn azure_state(&self, object: &Value) -> String {
        let Some(resource) = self.resource(object) else {
            return if is_aso(object) { "absent" } else { "" }.into();
        };
        let properties = &resource["properties"];
        let mut words =
            format!("{}: {}", text(&resource["name"]), text(&properties["provisioningState"]));
        if let Some(count) = properties["count"].as_u64() {
            words += &format!(", {count} × {}", text(&properties["vmSize"]));
        }
        if let Some(version) = properties["currentKubernetesVersion"].as_str() {
            words += &format!(", Kubernetes {version}");
        }
        words
    }

    fn resource(&self, object: &Value) -> Option<&Value> {
        self.azure.get(&arm_id(object))
    }

    /// The controlling owner, or else any.
    fn parent(&self, object: &Value) -> Option<&Value> {
        let references = object["metadata"]["ownerReferences"].as_array()?;
        let reference = references
            .iter()
            .find(|reference| reference["controller"] == true)
            .or(references.first())?;
        self.objects().find(|owner| *uid(owner) == reference["uid"])
    }
}

fn state(object: &Value) -> String {
    let status = &object["status"];
    let mut words = match (status["phase"].as_str(), ready(object)) {
        (Some(phase), _) => phase,
        _ if object["metadata"]["deletionTimestamp"].is_string() => "Deleting",
        (None, Some(ready)) if ready["status"] != "True" => text(&ready["reason"]),
        (None, ready) if ready.is_some() || status["ready"] == true => "Ready",
        _ => "",
    }
    .to_owned();
    if let Some(wanted) = object["spec"]["replicas"].as_u64().filter(|_| !words.is_empty()) {
        words +=
            &format!(", {}/{wanted} nodes", status["readyReplicas"].as_u64().unwrap_or_default());
    }
    if object["spec"]["paused"] == true {
        words += ", paused";
    }
    if !words.is_empty() && !matches!(policy(object), "" | "manage") {
        words += &format!(" ({})", policy(object));
    }
    words
}

fn ready(object: &Value) -> Option<&Value> {
    object["status"]["conditions"].as_array()?.iter().find(|condition| condition["type"] == "Ready")
}

fn label(object: &Value) -> String {
    match namespace(object) {
        "default" => format!("{}/{}", text(&object["kind"]), name(object)),
        other => format!("{}/{other}/{}", text(&object["kind"]), name(object)),
    }
}

fn arm_id(object: &Value) -> String {
    text(&object["metadata"]["annotations"]["serviceoperator.azure.com/resource-id"]).to_lowercase()
}

pub fn policy(object: &Value) -> &str {
    text(&object["metadata"]["annotations"]["serviceoperator.azure.com/reconcile-policy"])
}

pub fn is_aso(object: &Value) -> bool {
    text(&object["apiVersion"]).contains(".azure.com/")
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

fn uid(object: &Value) -> &Value {
    &object["metadata"]["uid"]
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
