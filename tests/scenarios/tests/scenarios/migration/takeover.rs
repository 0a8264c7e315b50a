//! `capaso takeover` and `handback`, on what CAPZ left in its recordings. No CAPZ runs here.

use std::collections::BTreeMap;

use capaso_scenarios::{
    AZURE_CLUSTER, CONTROL_PLANE, Capz, Condition, Estate, Installed, MACHINE_POOL, Manifest,
    Namespace, Recording, Setup, World, condition, text, upstream,
};
use serde_json::{Value, json};

use super::{assert_says, is_owner, name, path};

const CRD: &str = "CustomResourceDefinition";
const ASO: &str = "azureserviceoperator-controller-manager";
const KEPT: &str = "SpecSentInFull";
const PROVIDER: &str = "cluster.x-k8s.io/provider";

/// The cases that are looked at more closely, and how many others are drawn.
const CLOSELY: [&str; 6] = [
    "aks-patches",
    "aks-paused",
    "aks-fleet-extensions",
    "aks-aso",
    "self-default",
    "self-machinepool",
];
const SAMPLE: usize = 2;
/// capaso cannot run it, and `--force` would only leave it as it is.
const REFUSED: &str = "self-nvme-disk";

fn cases() -> Vec<Recording> {
    let is_taken = |case: &Recording| case.is_provisioned() && case.name != REFUSED;
    if let Some(picked) = Recording::picked() {
        return picked.into_iter().filter(is_taken).collect();
    }
    let all = Recording::all().into_iter().filter(is_taken);
    let (closely, others): (Vec<_>, Vec<_>) = all.partition(|it| CLOSELY.contains(&&*it.name));
    closely.into_iter().chain(others.into_iter().take(SAMPLE)).collect()
}

#[tokio::test]
async fn recordings_are_taken_over_and_handed_back_with_azure_unchanged() {
    // This gate changes every cluster, so the cases that had it need a CAPZ of their own.
    let has_gate = |case: &Recording| case.read("case.json").contains("APIServerILB");
    let (with, without): (Vec<_>, Vec<_>) = cases().into_iter().partition(has_gate);
    play(&without, "EdgeZone=true").await;
    play(&with, "APIServerILB=true").await;
}

async fn play(cases: &[Recording], gates: &str) {
    let Some(crds) = upstream("upstream/capz-crds").filter(|_| !cases.is_empty()) else { return };
    let world = World::with(Setup {
        subscription: Some(Recording::SUBSCRIPTION.to_owned()),
        installed: Some(Installed::Capz(Capz::stand_in(crds, gates).unwrap())),
        ..Setup::default()
    })
    .await;
    let system = world.namespace_named("capz-system");
    system.until("Deployment", ASO, |it| it["status"]["readyReplicas"] == 1).await;
    let _approval = world.azure().approve_connections(world.subscription());
    for case in cases {
        case.load(&world, &crate::recordings::certificate(&case.name)).await;
    }
    let namespaces: Vec<Namespace> =
        cases.iter().map(|it| world.namespace_named(&it.name)).collect();
    for namespace in &namespaces {
        until_aso_rests(namespace).await;
    }
    let (before, installed) = (Estate::of_azure(&world).await, components(&world).await);

    let folder = tempfile::tempdir().unwrap();
    let takeover = ["takeover", "--backup", path(folder.path())];
    assert_says(&world.capaso(&takeover).await.exits_with(1), "Declined");
    assert_eq!(components(&world).await, installed);

    assert!(world.interrupt(&[&takeover[..], &["--yes"]].concat()).await > 5);
    let report = world.capaso(&[&takeover[..], &["--yes"]].concat()).await.exits_with(0);
    for namespace in &namespaces {
        for paused in
            namespace.list("Cluster").await.iter().filter(|it| it["spec"]["paused"] == true)
        {
            namespace.set_paused(name(paused), false).await;
        }
        until_taken(namespace).await;
    }
    world.assert_silent().await;
    before.assert_azure_unchanged(&world);
    assert_capaso_is_installed(&world).await;

    if CLOSELY.iter().all(|name| cases.iter().any(|case| case.name == *name)) {
        assert_says(&report, "plan.promotionCode");
        a_pin_outlasts_an_edit_of_another_field(&world).await;
        a_pin_ends_with_an_edit_of_its_field(&world).await;
        an_edit_reaches_what_capz_made_without_aso(&world).await;
        a_field_of_capzs_manager_can_be_removed(&world).await;
        a_deleted_machine_leaves_no_disk(&world).await;
        a_uniform_scale_set_is_left_as_it_is_until_it_is_deleted(&world).await;
        a_pool_of_capasos_stops_a_handback(&world, path(folder.path())).await;
    }

    let before = Estate::of_azure(&world).await;
    assert!(world.interrupt(&["handback", "--from", path(folder.path()), "--yes"]).await > 5);
    assert_eq!(components(&world).await, installed);
    // The paused ones have been resumed.
    for (case, namespace) in
        cases.iter().zip(&namespaces).filter(|(it, _)| !it.name.ends_with("paused"))
    {
        assert_is_as_capz_had_it(case, namespace).await;
    }
    Estate::of_azure(&world).await;
    before.assert_azure_unchanged(&world);
}

async fn until_aso_rests(namespace: &Namespace) {
    for object in namespace.aso_objects().await {
        namespace.until_ready(text(&object["kind"]), name(&object)).await;
    }
}

async fn until_taken(namespace: &Namespace) {
    for owner in namespace.everything().await.iter().filter(|it| is_owner(it)) {
        namespace.until_ready(text(&owner["kind"]), name(owner)).await;
    }
    until_aso_rests(namespace).await;
}

/// What clusterctl counts as CAPZ's, but for ASO's Deployment's arguments, which stay wider.
async fn components(world: &World) -> BTreeMap<String, Value> {
    let kinds = [
        CRD,
        "Deployment",
        "MutatingWebhookConfiguration",
        "ValidatingWebhookConfiguration",
        "Provider",
        "ServiceAccount",
        "Namespace",
        "ClusterRole",
        "ValidatingAdmissionPolicy",
    ];
    let mut found = BTreeMap::new();
    for kind in kinds {
        for object in world.objects().list(kind, "").await.unwrap() {
            let (labels, spec) = (&object["metadata"]["labels"], &object["spec"]);
            // capaso's namespace stays, since the user may have put something there.
            if text(&labels[PROVIDER]).starts_with("infrastructure-")
                && name(&object) != "capaso-system"
            {
                let essence =
                    json!([labels, spec["versions"], spec["replicas"], object["webhooks"]]);
                found.insert(format!("{kind} {}", name(&object)), essence);
            }
        }
    }
    found
}

async fn assert_capaso_is_installed(world: &World) {
    let components = components(world).await;
    let of_capz = components.iter().filter(|(_, it)| it[0][PROVIDER] == "infrastructure-azure");
    let of_capz: Vec<&String> = of_capz.map(|(name, _)| name).collect();
    assert_eq!(of_capz, ["Deployment capz-controller-manager", "ServiceAccount capz-manager"]);
    assert!(components.contains_key("Provider infrastructure-capaso"));
    // One case is in another cloud than the bed's ASO.
    let doctor = world.capaso(&["doctor", "-A"]).await.stdout;
    let mut errors =
        doctor.lines().filter(|it| it.starts_with("error") && !it.contains(" cloud: "));
    assert!(doctor.contains("ok      capz") && errors.next().is_none(), "{doctor}");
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

async fn a_pool_of_capasos_stops_a_handback(world: &World, backup: &str) {
    let manifest = Manifest::self_managed(world, "new").vm_pool("made-by-capaso", 0, json!({}));
    manifest.provision(world).await;
    let refused = world.capaso(&["handback", "--from", backup, "--yes"]).await.exits_with(1);
    assert_says(&refused, "made-by-capaso");
    world.delete("MachinePool", "made-by-capaso").await;
    world.until_gone(MACHINE_POOL, "made-by-capaso").await;
    world.until_ready(AZURE_CLUSTER, "new").await;
    until_aso_rests(world).await;
}

/// The same objects, with the same policies and nothing of capaso's.
async fn assert_is_as_capz_had_it(case: &Recording, namespace: &Namespace) {
    let essence = |objects: Vec<Value>| -> BTreeMap<String, Value> {
        let theirs = objects
            .into_iter()
            .filter(|it| is_owner(it) || text(&it["apiVersion"]).contains(".azure.com/"));
        theirs
            .map(|object| {
                let metadata = &object["metadata"];
                let annotations = metadata["annotations"].as_object().into_iter().flatten();
                let marks: Vec<&String> = annotations
                    .map(|(key, _)| key)
                    .filter(|it| it.starts_with("capaso/"))
                    .collect();
                let policy = &metadata["annotations"]["serviceoperator.azure.com/reconcile-policy"];
                (
                    format!("{} {}", text(&object["kind"]), name(&object)),
                    json!([marks, policy, metadata["finalizers"]]),
                )
            })
            .collect()
    };
    let (mut recorded, now) = (essence(case.objects()), essence(namespace.everything().await));
    // A machine and a pool have been deleted.
    recorded.retain(|key, _| !key.starts_with("AzureMachine") || now.contains_key(key));
    namespace
        .within("what CAPZ does not know to go", async {
            while essence(namespace.everything().await).len() > recorded.len() {
                tokio::time::sleep(std::time::Duration::from_millis(500)).await;
            }
        })
        .await;
    let changed = json_patch::diff(&json!(recorded), &json!(essence(namespace.everything().await)));
    assert!(changed.is_empty(), "{}: {changed}", case.name);
}
