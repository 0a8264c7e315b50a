//! Each object as CAPZ needs it, or why CAPZ could not run it.

use capaso_plan::{Observed, View};
use capaso_translate::capz;
use jiff::Timestamp;
use serde_json::Value;

use super::owners;
use super::takeover::is_paused;
use crate::admission;
use crate::management::Snapshot;
use crate::management::installed::Configuration;
use crate::manifest::{is_deleting, items};
use crate::procedure::Change;

/// The edits that give each object CAPZ's defaults. What CAPZ cannot run goes into `obstacles`.
pub(super) fn complete(
    snapshot: &Snapshot,
    configuration: &Configuration,
    components: &[Value],
    obstacles: &mut Vec<String>,
) -> Vec<Change> {
    let providers = configuration.gates.providers(&configuration.settings);
    let mut changes = Vec::new();
    for (key, object) in owners::all(snapshot) {
        let mut completed = object.clone();
        let provider = providers.iter().find(|it| it.kind() == key.kind);
        let mut refusals = Vec::new();
        if let Some((provider, owner)) =
            provider.zip(snapshot.get(key)).filter(|(it, owner)| it.concerns(owner))
        {
            let seen = Observed::new(&**provider, snapshot, owner, Timestamp::now());
            refusals.extend(capz::obstacles(&seen));
            let settings = configuration.gates.settings(&configuration.settings);
            refusals.extend(
                capz::write_defaults(&seen, &settings, &mut completed).err().map(|it| it.message),
            );
        }
        if is_deleting(object) {
            refusals.push("it is being deleted; let capaso finish that".to_owned());
        } else if owners::has_resources(key, object) && is_paused(snapshot, object) {
            refusals.push("it is paused, and CAPZ could not resume it; resume it first".to_owned());
        }
        let crd = components.iter().find(|it| it["spec"]["names"]["kind"] == *key.kind.name);
        let versions = crd.map_or(&[][..], |it| items(&it["spec"]["versions"]));
        match versions.iter().find(|it| it["storage"] == true) {
            Some(version) if completed["spec"].is_object() => {
                let schema = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
                let findings =
                    admission::apply_schema(schema, &mut completed["spec"].clone(), "spec");
                refusals.extend(findings.iter().map(|it| format!("CAPZ's CRD says: {it}")));
            }
            Some(_) => {}
            None => refusals.push("this CAPZ has no such kind".to_owned()),
        }
        obstacles.extend(refusals.into_iter().map(|why| format!("{key}: {why}")));

        // Only what differs, since a controller may write to the rest until it has stopped.
        let differences = json_patch::diff(object, &completed);
        changes.extend(Change::edit(object, move |it| drop(json_patch::patch(it, &differences))));
    }
    changes
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use capaso_plan::Key;
    use capaso_translate::kinds;

    use super::*;
    use crate::manifest::key_of;
    use crate::procedure::Procedure;
    use crate::rehearsal::Rehearsal;

    /// Whether CAPZ's controllers write a field, and not its webhooks; or it is random, or respelt.
    fn is_no_default(key: &Key, path: &str) -> bool {
        let endings =
            ["/id", "/dnsName", "/securityRules", "/securityRules/2", "/sshPublicKey", "Price"];
        let is_read_back = key.namespace.contains("-vnet") && path.contains("/cidrBlocks");
        is_read_back
            || endings.iter().any(|it| path.ends_with(it))
            || ["/controlPlaneEndpoint", "/providerID", "/networkSpec/vnet/tags", "/subnetName"]
                .iter()
                .any(|it| path.starts_with(it))
    }

    fn read(file: &Path) -> Vec<Value> {
        let options = serde_saphyr::options! { budget: None };
        let text = std::fs::read_to_string(file).unwrap();
        serde_saphyr::from_multiple_with_options(&text, options).unwrap()
    }

    /// The values in CAPZ's specs that capaso's lack after a handback, or have differently.
    fn differences(case: &Path) -> Vec<String> {
        let configuration = Configuration::assumed();
        let mut rehearsal = Rehearsal::new(&Snapshot::default(), &configuration, Timestamp::now());
        for object in read(&case.join("input.yaml")) {
            rehearsal.apply(&crate::offline::as_stored(&object)).unwrap();
        }
        rehearsal.run();
        let mut procedure = Procedure::default();
        procedure.step("", complete(rehearsal.after(), &configuration, &[], &mut Vec::new()));
        let after = procedure.foresee(rehearsal.after()).unwrap();

        let defaulted =
            [kinds::CONTROL_PLANE, kinds::MACHINE_POOL, kinds::AZURE_CLUSTER, kinds::AZURE_MACHINE];
        let mut found = Vec::new();
        for theirs in read(&case.join("objects.yaml")) {
            let key = key_of(&theirs);
            let Some(ours) = after.stored(&key).filter(|_| defaulted.contains(&key.kind)) else {
                continue;
            };
            let [ours, theirs] = [&**ours, &theirs].map(|it| without_empty(&it["spec"]));
            for change in json_patch::diff(&ours, &theirs).0 {
                if !is_no_default(&key, change.path().as_str()) {
                    found.push(format!("{key}: {change}"));
                }
            }
        }
        found
    }

    fn without_empty(value: &Value) -> Value {
        capaso_aso::without_empty_values(match value {
            Value::Object(fields) => {
                fields.iter().map(|(name, it)| (name, without_empty(it))).collect()
            }
            Value::Array(items) => items.iter().map(without_empty).collect(),
            _ if *value == "" => Value::Null,
            _ => value.clone(),
        })
    }

    #[test]
    fn the_defaults_are_those_that_capz_wrote_in_its_recordings() {
        let Some(folder) = std::env::var_os("CAPASO_UPSTREAM") else {
            return eprintln!("skipped: CAPASO_UPSTREAM is not set");
        };
        let cases = std::fs::read_dir(Path::new(&folder).join("recordings")).unwrap();
        let cases = cases.map(|entry| entry.unwrap().path()).filter(|case| {
            let notes = std::fs::read_to_string(case.join("case.json")).unwrap_or_default();
            notes.contains(r#""outcome": "provisioned""#)
                && !notes.contains("gates")
                && !case.ends_with("self-nvme-disk")
        });
        let found: Vec<Vec<String>> = cases.map(|case| differences(&case)).collect();
        assert!(found.len() > 50 && found.concat().is_empty(), "{}", found.concat().join("\n"));
    }
}
