//! `capaso convert`, on files and on a running cluster.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use capaso_bed::{capaso_binary, manifest};
use capaso_scenarios::{
    ASO_CONTROL_PLANE, ASO_POOL, CONTROL_PLANE, Estate, Manifest, POOL, Recording, World, text,
};
use serde_json::{Value, json};

use super::{assert_says, name, path};

fn offline(arguments: &[&str]) -> String {
    let output =
        Command::new(capaso_binary().unwrap()).env_clear().args(arguments).output().unwrap();
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What the manifests ask of Azure, by kind and name.
fn rendered(file: &Path) -> BTreeMap<String, Value> {
    let mut objects = manifest::parse(&offline(&["render", "-f", path(file)])).unwrap();
    objects.retain(|it| text(&it["apiVersion"]).contains(".azure.com/"));
    let essence = |mut object: Value| {
        let called = object["metadata"]["name"].clone();
        let spec = &mut object["spec"];
        // What ASO exports, and the pools that a cluster is created with, which have objects too.
        json_patch::merge(spec, &json!({"operatorSpec": null, "agentPoolProfiles": null}));
        if spec["azureName"].is_null() {
            spec["azureName"] = called;
        }
        (
            format!("{} {} {}", object["apiVersion"], object["kind"], name(&object)),
            object["spec"].take(),
        )
    };
    objects.into_iter().map(essence).collect()
}

#[test]
fn every_classic_recording_renders_the_same_resources_in_both_forms() {
    let folder = tempfile::tempdir().unwrap();
    let mut faults = Vec::new();
    for case in Recording::all() {
        let input = case.read("input.yaml");
        if !input.contains("kind: AzureManagedControlPlane") {
            continue;
        }
        let converted = folder.path().join(format!("{}.yaml", case.name));
        offline(&["convert", "-f", path(&case.path("input.yaml")), "-o", path(&converted)]);
        let (mut classic, native) = (rendered(&case.path("input.yaml")), rendered(&converted));
        assert!(classic.len() >= 3, "{}", case.name);
        let kinds = manifest::read(&converted).unwrap().into_iter().map(|mut it| it["kind"].take());
        let kinds: Vec<Value> = kinds.collect();
        assert!(
            kinds.contains(&json!(ASO_CONTROL_PLANE)) && !kinds.contains(&json!(CONTROL_PLANE))
        );

        // Only the classic API generates a key, and `convert` warns of that.
        if input.contains("sshPublicKey: \"\"") || input.contains("sshPublicKey: ''") {
            classic
                .values_mut()
                .for_each(|it| json_patch::merge(it, &json!({"linuxProfile": null})));
        }
        let changed = json_patch::diff(&json!(classic), &json!(native));
        faults.extend((!changed.is_empty()).then(|| format!("{}: {changed}", case.name)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

async fn uids(world: &World) -> BTreeMap<String, Value> {
    let mut kept = world.aso_objects().await;
    kept.push(world.get("Secret", "aks-kubeconfig").await);
    kept.extend(world.nodes_of(&world.aks_id("aks", "aks")).await);
    let uid = |it: &Value| (format!("{} {}", it["kind"], name(it)), it["metadata"]["uid"].clone());
    kept.iter().map(uid).collect()
}

#[tokio::test]
async fn a_running_cluster_keeps_its_aso_objects_kubeconfig_and_nodes() {
    let world = World::start().await;
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    let brought = world.resources();
    let scaling = json!({"scaling": {"minSize": 1, "maxSize": 3}});
    let manifest = Manifest::new(&world).pool("work", json!({})).pool("auto", scaling);
    manifest.spec(json!({"sshPublicKey": ""})).provision(&world).await;
    let (before, objects) = (Estate::of(&world).await, uids(&world).await);
    let kubeconfig = world.secret("aks-kubeconfig", "value").await;

    assert_says(&world.capaso(&["convert", "aks"]).await.exits_with(1), "Declined");
    before.assert_intact(&world).await;

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("native.yaml");
    assert!(world.interrupt(&["convert", "aks", "--yes", "-o", path(&file)]).await > 3);
    Estate::of(&world).await;
    before.assert_azure_unchanged(&world);
    assert_eq!(uids(&world).await, objects);
    assert_eq!(world.secret("aks-kubeconfig", "value").await, kubeconfig);
    assert_eq!((world.list(POOL).await.len(), world.list(ASO_POOL).await.len()), (0, 3));
    world.capaso(&["plan", "-f", path(&file)]).await.exits_with(0);

    world.patch("MachinePool", "aks-work", json!({"spec": {"replicas": 2}})).await;
    world.until_value(&world.pool_id("work"), "/properties/count", 2).await;
    world.until_running("aks").await;
    world.delete("Cluster", "aks").await;
    world.until_empty(&["AzureClusterIdentity/identity", "Secret/aks-aso-secret"]).await;
    assert_eq!(world.resources(), brought);
}
