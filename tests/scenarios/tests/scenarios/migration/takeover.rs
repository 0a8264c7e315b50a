//! `capaso takeover` and `handback`, on what CAPZ left in its recordings. No CAPZ runs here.

use std::collections::BTreeMap;

use capaso_scenarios::{
    AZURE_CLUSTER, Capz, Estate, Installed, MACHINE_POOL, Manifest, Namespace, Recording, Setup,
    World, text, upstream,
};
use serde_json::{Value, json};

use super::taken_over::{self, MOVED, until_aso_rests, until_taken};
use super::{assert_says, is_owner, name, path};

const CRD: &str = "CustomResourceDefinition";
const ASO: &str = "azureserviceoperator-controller-manager";
const PROVIDER: &str = "cluster.x-k8s.io/provider";

/// How many cases are drawn, beside those that are worked with afterwards.
const SAMPLE: usize = 2;
/// capaso cannot run it, and `--force` would only leave it as it is.
const REFUSED: &str = "self-nvme-disk";

fn cases() -> Vec<Recording> {
    let is_taken =
        |case: &Recording| case.is_provisioned() && ![REFUSED, MOVED].contains(&&*case.name);
    if let Some(picked) = Recording::picked() {
        return picked.into_iter().filter(is_taken).collect();
    }
    let all = Recording::all().into_iter().filter(is_taken);
    let (closely, others): (Vec<_>, Vec<_>) =
        all.partition(|it| taken_over::CASES.contains(&&*it.name));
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

    if taken_over::CASES.iter().all(|name| cases.iter().any(|case| case.name == *name)) {
        assert_says(&report, "plan.promotionCode");
        taken_over::work_with(&world).await;
        a_pool_of_capasos_stops_a_handback(&world, path(folder.path())).await;
    }

    // As docs/migrating.md has it. The way back must still be open.
    let kinds = "deployments,services,serviceaccounts,secrets,roles,rolebindings,clusterroles,\
        clusterrolebindings,certificates,issuers";
    let label = format!("{PROVIDER}=infrastructure-azure");
    let deleted = world.kubectl(&["delete", "-n", "capz-system", "-l", &label, kinds]).await;
    assert_eq!(deleted.lines().count(), 2, "{deleted}");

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
    assert!(
        components
            .keys()
            .all(|it| !it.contains("azureserviceoperator") && !it.ends_with(".azure.com"))
    );
    // One case is in another cloud than the bed's ASO.
    let doctor = world.capaso(&["doctor", "-A"]).await.stdout;
    let mut errors =
        doctor.lines().filter(|it| it.starts_with("error") && !it.contains(" cloud: "));
    assert!(doctor.contains("ok      capz") && errors.next().is_none(), "{doctor}");
}

async fn a_pool_of_capasos_stops_a_handback(world: &World, backup: &str) {
    let manifest = Manifest::self_managed(world, "new").vm_pool("made-by-capaso", 0, json!({}));
    manifest.provision(world).await;
    let refused = world.capaso(&["handback", "--from", backup, "--yes"]).await.exits_with(1);
    assert_says(&refused, "made-by-capaso");
    // A user who stops capaso first has not thereby begun the handback.
    let system = world.namespace_named("capaso-system");
    system.patch("Deployment", "capaso", json!({"spec": {"replicas": 0}})).await;
    let refused = world.capaso(&["handback", "--from", backup, "--yes"]).await.exits_with(1);
    assert_says(&refused, "made-by-capaso");
    system.patch("Deployment", "capaso", json!({"spec": {"replicas": 1}})).await;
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
