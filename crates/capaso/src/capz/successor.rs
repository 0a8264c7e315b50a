//! capaso's installation, set up to do what the CAPZ before it did.

use std::collections::BTreeSet;

use anyhow::Result;
use capaso_plan::{Key, Kind, View};
use capaso_translate::kinds;
use serde_json::{Value, json};

use super::components::INVENTORY;
use super::{CAPASO, LISTED, PROVIDER};
use crate::installation;
use crate::management::Snapshot;
use crate::management::installed::manager;
use crate::manifest::{items, text};
use crate::procedure::{Procedure, mark};

/// CAPZ's flags that mean the same to capaso.
const CARRIED_OVER: [&str; 3] = ["--feature-gates", "--namespace", "--watch-filter"];

/// What the user chose.
pub struct Wish {
    pub image: String,
    pub namespace: String,
    /// More flags for `capaso run`.
    pub flags: Vec<String>,
}

/// The objects to apply, labelled as clusterctl would.
pub(super) fn objects(
    wish: &Wish,
    capz: &Value,
    snapshot: &Snapshot,
    procedure: &mut Procedure,
) -> Result<Vec<Value>> {
    let mut objects = installation::objects(&wish.image, &wish.namespace)?;
    let flags = flags(wish, capz, snapshot, procedure);
    for object in &mut objects {
        mark(object, "labels", LISTED, Some(""));
        mark(object, "labels", PROVIDER, Some(CAPASO));
        if let Some(Value::Array(words)) =
            object.pointer_mut("/spec/template/spec/containers/0/args")
        {
            words.extend(flags.iter().map(|flag| json!(flag)));
        }
    }
    Ok(objects)
}

pub(super) fn inventory_entry(namespace: &str) -> Value {
    let labels =
        json!({LISTED: "", PROVIDER: CAPASO, "clusterctl.cluster.x-k8s.io/core": "inventory"});
    json!({
        "apiVersion": format!("{}/v1alpha3", INVENTORY.group),
        "kind": INVENTORY.name,
        "metadata": {"namespace": namespace, "name": CAPASO, "labels": labels},
        "providerName": "capaso",
        "type": "InfrastructureProvider",
        "version": concat!("v", env!("CARGO_PKG_VERSION")),
    })
}

fn flags(wish: &Wish, capz: &Value, snapshot: &Snapshot, procedure: &mut Procedure) -> Vec<String> {
    let words: Vec<&str> = items(&manager(capz)["args"]).iter().map(text).collect();
    let mut flags = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let next = words.get(index + 1).copied().unwrap_or_default();
        let (name, value) = word.split_once('=').unwrap_or((word, next));
        flags.extend(CARRIED_OVER.contains(&name).then(|| format!("{name}={value}")));
    }

    let mut namespaces = BTreeSet::new();
    for (key, identity) in snapshot.of_kind(&kinds::IDENTITY) {
        let (spec, secret) =
            (&identity["spec"], text(&identity["spec"]["clientSecret"]["namespace"]));
        namespaces.extend(Some(secret).filter(|it| !it.is_empty() && **it != *key.namespace));
        if !text(&spec["certPath"]).is_empty() {
            procedure.notes.push(format!(
                "{key} reads a file of CAPZ's pod; its clusters wait until you mount that into capaso's, within --certificate-folder"
            ));
        }
    }
    if !namespaces.is_empty() {
        flags
            .push(format!("--identity-secret-namespaces={}", Vec::from_iter(namespaces).join(",")));
    }
    let mut clusters = snapshot.of_kind(&Kind::aso(capaso_aso::kind::MANAGED_CLUSTER));
    if clusters.any(|(_, it)| it["status"]["disableLocalAccounts"] == true) {
        flags.push("--entra-tokens".to_owned());
        procedure.notes.push(format!(
            "some clusters need Entra tokens; with workload identity, first federate system:serviceaccount:{}:capaso",
            wish.namespace
        ));
    }
    flags.extend(subscription(capz, snapshot).map(|id| format!("--default-subscription={id}")));

    let name = |flag: &str| flag.split('=').next().map(str::to_owned);
    flags.retain(|ours| !wish.flags.iter().any(|theirs| name(theirs) == name(ours)));
    flags.extend(wish.flags.iter().cloned());
    if !flags.is_empty() {
        procedure
            .notes
            .push(format!("capaso runs with {}; keep that in upgrades", flags.join(" ")));
    }
    flags
}

/// The subscription that CAPZ gives the clusters that name none.
fn subscription(capz: &Value, snapshot: &Snapshot) -> Option<String> {
    let variable =
        items(&manager(capz)["env"]).iter().find(|it| it["name"] == "AZURE_SUBSCRIPTION_ID")?;
    let source = &variable["valueFrom"]["secretKeyRef"];
    let secret: Key = Kind::SECRET.key(text(&capz["metadata"]["namespace"]), text(&source["name"]));
    let stored =
        || String::from_utf8(snapshot.secret(&secret)?.get(text(&source["key"]))?.clone()).ok();
    let id = variable["value"].as_str().map(str::to_owned).or_else(stored)?;
    Some(id.trim().to_owned()).filter(|id| !id.is_empty())
}
