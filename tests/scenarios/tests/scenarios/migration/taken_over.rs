//! Working with clusters that CAPZ made, once capaso has taken over.

use capaso_scenarios::{
    AZURE_CLUSTER, CONTROL_PLANE, Condition, Estate, MACHINE_POOL, Namespace, Recording, World,
    condition, text,
};
use serde_json::{Value, json};

use super::{is_owner, name};

const KEPT: &str = "SpecSentInFull";

/// The recordings that must have been taken over, and one that arrives later.
pub const CASES: [&str; 6] = [
    "aks-patches",
    "aks-paused",
    "aks-fleet-extensions",
    "aks-aso",
    "self-default",
    "self-machinepool",
];
pub const MOVED: &str = "self-windows";

pub async fn work_with(world: &World) {
    a_pin_outlasts_an_edit_of_another_field(world).await;
    a_pin_ends_with_an_edit_of_its_field(world).await;
    an_edit_reaches_what_capz_made_without_aso(world).await;
    a_field_of_capzs_manager_can_be_removed(world).await;
    a_deleted_machine_leaves_no_disk(world).await;
    a_uniform_scale_set_is_left_as_it_is_until_it_is_deleted(world).await;
    a_cluster_that_is_moved_in_gets_nothing_new(world).await;
}

pub async fn until_aso_rests(namespace: &Namespace) {
    for object in namespace.aso_objects().await {
        namespace.until_ready(text(&object["kind"]), name(&object)).await;
    }
}

pub async fn until_taken(namespace: &Namespace) {
    for owner in namespace.everything().await.iter().filter(|it| is_owner(it)) {
        namespace.until_ready(text(&owner["kind"]), name(owner)).await;
    }
    until_aso_rests(namespace).await;
}

async fn a_pin_outlasts_an_edit_of_another_field(world: &World) {
    let (case, namespace) = ("aks-fleet-extensions", world.namespace_named("aks-fleet-extensions"));
    let edit = json!([{"op": "add", "path": "/spec/extensions/1/configurationSettings", "value": {"edited": "yes"}}]);
    namespace.patch(CONTROL_PLANE, case, edit).await;
    let extensions = "providers/Microsoft.KubernetesConfiguration/extensions";
    let id = format!("{}/{extensions}/Pinned_App", world.aks_id(case, case));
    world.until_value(&id, "/properties/configurationSettings/edited", "yes").await;
    assert_eq!(world.azure().get(&id).unwrap()["plan"]["promotionCode"], Value::Null);
    let kept = condition(&namespace.until_ready(CONTROL_PLANE, case).await, KEPT);
    assert!(kept.is_false() && kept.message.contains("plan.promotionCode"), "{kept:?}");
}

async fn a_pin_ends_with_an_edit_of_its_field(world: &World) {
    let namespace = world.namespace_named("aks-patches");
    let owner = namespace.get(CONTROL_PLANE, "aks-patches").await;
    assert!(condition(&owner, KEPT).message.contains("noSuchField"));
    let patches = owner["spec"]["asoManagedClusterPatches"].as_array().unwrap().iter();
    let mut patches: Vec<&str> = patches.map(text).collect();
    patches.push(r#"{"spec": {"noSuchField": null}}"#);
    namespace
        .patch(CONTROL_PLANE, "aks-patches", json!({"spec": {"asoManagedClusterPatches": patches}}))
        .await;
    let is_gone = |it: &Condition| !it.message.contains("noSuchField");
    let kept = namespace.until_condition(CONTROL_PLANE, "aks-patches", KEPT, is_gone).await;
    assert!(kept.message.contains("enableNamespaceResources"), "{kept:?}");
    until_taken(&namespace).await;
}

/// They are sent in full then, which must change nothing else.
async fn an_edit_reaches_what_capz_made_without_aso(world: &World) {
    let namespace = world.namespace_named("self-default");
    let balancer = world.network_id("self-default", "loadBalancers/self-default-public-lb");
    let before = Estate::of_azure(world).await;
    let tag = |value: Value| {
        namespace.patch(
            AZURE_CLUSTER,
            "self-default",
            json!({"spec": {"additionalTags": {"edited": value}}}),
        )
    };
    tag("yes".into()).await;
    world.until_value(&balancer, "/tags/edited", "yes").await;
    until_taken(&namespace).await;
    tag(Value::Null).await;
    world
        .until_azure(|_| world.resources().values().all(|it| it["tags"]["edited"].is_null()))
        .await;
    until_taken(&namespace).await;
    Estate::of_azure(world).await;
    before.assert_azure_unchanged(world);
}

async fn a_field_of_capzs_manager_can_be_removed(world: &World) {
    let namespace = world.namespace_named("aks-aso");
    let removal =
        json!([{"op": "remove", "path": "/spec/resources/0/spec/servicePrincipalProfile"}]);
    namespace.patch("AzureASOManagedControlPlane", "aks-aso", removal).await;
    namespace
        .until("ManagedCluster", "aks-aso", |it| it["spec"]["servicePrincipalProfile"].is_null())
        .await;
    until_taken(&namespace).await;

    // A list's item would stay for as long as CAPZ's manager had a field in it.
    let cluster = world.namespace_named("self-default").get(AZURE_CLUSTER, "self-default").await;
    let managers = cluster["metadata"]["managedFields"].as_array().unwrap();
    let mut of_spec = managers.iter().filter(|it| it["fieldsV1"]["f:spec"].is_object());
    assert!(
        of_spec.all(|it| it["manager"] != "cluster-api-provider-azure-manager"),
        "{managers:?}"
    );
}

async fn a_deleted_machine_leaves_no_disk(world: &World) {
    let namespace = world.namespace_named("self-default");
    let machine = "self-default-control-plane-00002";
    let before = world.resources();
    namespace.delete("Machine", machine).await;
    namespace.until_gone("Machine", machine).await;
    let after = world.resources();
    let gone = before.keys().filter(|id| !after.contains_key(*id));
    let gone: Vec<String> =
        gone.map(|id| id.rsplit('/').next().unwrap().replace(machine, "*")).collect();
    assert_eq!(gone, ["*_OSDisk", "*_etcddisk", "*", "*", "*-nic"]);
}

async fn a_uniform_scale_set_is_left_as_it_is_until_it_is_deleted(world: &World) {
    let namespace = world.namespace_named("self-machinepool");
    namespace.until_running("self-machinepool").await;
    let set = world.compute_id("self-machinepool", "virtualMachineScaleSets/self-machinepool-mp-0");
    let scale = |replicas: u32| {
        namespace.patch(
            "MachinePool",
            "self-machinepool-mp-0",
            json!({"spec": {"replicas": replicas}}),
        )
    };
    scale(3).await;
    let refusal = namespace
        .until_condition(MACHINE_POOL, "self-machinepool-mp-0", "Ready", |it| it.is_false())
        .await;
    assert_eq!(refusal.reason, "ScaleSetFrozen");
    scale(2).await;
    namespace.until_ready(MACHINE_POOL, "self-machinepool-mp-0").await;
    assert_eq!(world.changes_to(&set), []);

    namespace.delete("MachinePool", "self-machinepool-mp-0").await;
    namespace.until_gone("MachinePool", "self-machinepool-mp-0").await;
    assert_eq!(world.azure().get(&set), None);
}

/// Its machines may be looked at before its AzureCluster has zones again.
async fn a_cluster_that_is_moved_in_gets_nothing_new(world: &World) {
    let case = Recording::all().into_iter().find(|it| it.name == MOVED).unwrap();
    case.seed(world);
    let before = Vec::from_iter(world.resources().into_keys());
    case.move_in(world).await;
    let namespace = world.namespace_named(MOVED);
    until_taken(&namespace).await;
    world.settle().await;
    assert_eq!(Vec::from_iter(world.resources().into_keys()), before);
    assert_eq!(
        namespace.list("Disk").await.len(),
        world
            .azure()
            .resources(&world.group_id(MOVED))
            .keys()
            .filter(|it| it.contains("/disks/"))
            .count()
    );
}
