//! The recordings of self-managed clusters. They keep their subscription, which their DNS names
//! depend on, so a case's calls are told apart by its client ID.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use capaso_scenarios::{AZURE_CLUSTER, AZURE_MACHINE, IDENTITY, MACHINE_POOL, MACHINE_TEMPLATE};
use tokio::task::JoinSet;

use super::expected::{self, Resources};
use super::*;

/// How many cases are played unless `CAPASO_CASE` picks them, and what chooses those.
const SAMPLE: usize = 4;
const SEED: u64 = 1;
const AT_ONCE: usize = 4;

/// Where capaso differs on purpose, as case and part of a path. Each is in `docs/differences.md`.
const DELIBERATE: &[(&str, &str)] = &[
    ("self-ci-custom-vnet", "-node-natgw-1"),
    ("self-pool-options", ".securityProfile"),
    ("self-pool-options", ".dataDisks.caching"),
    ("self-pool-options", ".dataDisks.lun"),
    ("self-pool-options", "-ephemeral-00000.properties.evictionPolicy"),
    ("self-vm-options", ".dataDisks.managedDisk.securityProfile"),
];

#[tokio::test]
async fn cases_give_the_recorded_resources() {
    let Some(folder) = upstream("recordings") else { return };
    let mut cases = cases(&folder, "self-");
    assert!(cases.len() > SAMPLE);
    match std::env::var("CAPASO_CASE") {
        Ok(only) => cases.retain(|case| only.split(',').any(|part| case.contains(part))),
        Err(_) => {
            cases.sort_by_key(|case| {
                let mut hasher = DefaultHasher::new();
                (SEED, case).hash(&mut hasher);
                hasher.finish()
            });
            cases.truncate(SAMPLE);
        }
    }
    let (mut playing, mut faults) = (JoinSet::new(), Vec::new());
    let mut cases = cases.into_iter();
    loop {
        for case in cases.by_ref().take(AT_ONCE - playing.len()) {
            let played = tokio::spawn(play(case.clone(), folder.join(&case)));
            playing.spawn(async { (case, played.await) });
        }
        let Some(ended) = playing.join_next().await else { break };
        let (case, differences) = ended.unwrap();
        let differences = differences.unwrap_or_else(|panic| vec![panic.to_string()]);
        eprintln!("{case}: {} differences", differences.len());
        faults.extend(differences.into_iter().map(|it| format!("{case}: {it}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

async fn play(case: String, folder: PathBuf) -> Vec<String> {
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let resources = |name: &str| serde_json::from_str::<Resources>(&read(name)).unwrap();
    let notes: Value = serde_json::from_str(&read("case.json")).unwrap();
    let gates = notes["gates"].as_array().into_iter().flatten();
    let world = World::with(Setup {
        namespace: Some(case.clone()),
        subscription: Some(RECORDED_SUBSCRIPTION.to_owned()),
        flags: gates.map(|gate| format!("--feature-gates={}=true", text(gate))).collect(),
        ..Setup::default()
    })
    .await;
    let client = world.variable("AZURE_CLIENT_ID");
    let input = read("input.yaml");
    let mut objects = capaso_bed::manifest::parse(&input).unwrap();
    for identity in objects.iter_mut().filter(|it| it["kind"] == IDENTITY) {
        identity["spec"]["clientID"] = client.as_str().into();
    }

    resources("existing.json").into_iter().for_each(|(id, body)| world.azure().seed(&id, body));
    // CAPZ's simulator let a machine name a scale set that did not exist.
    for set in objects.iter().filter_map(|it| it["spec"]["virtualMachineScaleSetID"].as_str()) {
        let flexible = json!({"properties": {"orchestrationMode": "Flexible"}});
        world.azure().seed(set.trim_start_matches("azure://"), flexible);
    }
    let _approval = world.azure().approve_connections(world.subscription());

    if case == "self-nvme-disk" {
        world.apply_all(&objects).await;
        for (kind, name) in [(AZURE_MACHINE, "cp-0"), (MACHINE_POOL, "nvme-disk-pool")] {
            let words = "osDisk.diffDiskSettings.placement: ASO cannot express NvmeDisk";
            world.until_condition(kind, name, "Ready", |it| it.message.contains(words)).await;
        }
        return Vec::new();
    }
    provision(&world, &objects).await;

    let mut calls = world.changes();
    calls.retain(|call| call.client_id.as_ref() == Some(&client));
    // Contention is routine, and ASO soon tries again.
    let mut faults = calls.iter().filter(|it| it.method != Method::PUT || it.status == 400);
    assert_eq!(faults.next().map(|it| (&it.method, &it.id, &it.error_code)), None);
    let sent: Resources =
        calls.into_iter().map(|call| (call.id.to_lowercase(), call.body)).collect();

    assert!(!sent.is_empty(), "no call is known as this case's");

    // Only the PUT has the protected settings of a scale set's extensions.
    let mut recorded = resources("state.json");
    for (id, put) in resources("azure.json") {
        let path = "/properties/virtualMachineProfile/extensionProfile";
        let stored = recorded.get_mut(&id).and_then(|it| it.pointer_mut(path));
        if let Some((stored, whole)) = stored.zip(put["body"].pointer(path)) {
            stored.clone_from(whole);
        }
    }
    let mut found = Vec::new();
    let expected = expected::of(world.azure(), recorded, &sent, &input, &mut found);
    for (id, resource) in &expected {
        let Some(mut ours) = world.azure().get(id) else {
            found.push((id.clone(), "was recorded, but is missing".to_owned()));
            continue;
        };
        within(resource, &with_secrets(&mut ours, sent.get(id)), id, "recorded", &mut found);
    }
    // Where CAPZ stopped early, capaso makes more.
    for (id, body) in sent.iter().filter(|_| notes["outcome"] == "provisioned") {
        match expected.get(id) {
            Some(resource) => {
                within(body, &expected::with_defaults(resource), id, "sent", &mut found)
            }
            None => found.push((id.clone(), "was made, but not recorded".to_owned())),
        }
    }

    let has_key = |it: &Value| {
        let mut vms = [&it["spec"], &it["spec"]["template"]].into_iter();
        vms.any(|vm| !text(&vm["sshPublicKey"]).is_empty())
    };
    let mut vms =
        objects.iter().filter(|it| it["kind"] == AZURE_MACHINE || it["kind"] == MACHINE_POOL);
    let random = [(!vms.all(has_key)).then_some(".keyData"), Some(".adminPassword")];
    let deliberate = DELIBERATE.iter().filter(|(name, _)| case == *name).map(|(_, part)| part);
    for part in deliberate {
        let before = found.len();
        found.retain(|(path, _)| !path.contains(part));
        if found.len() == before {
            found.push((part.to_string(), "is listed as deliberate, but is the same".to_owned()));
        }
    }
    found.retain(|(path, _)| {
        let is_own_wording =
            path.contains(".bootstrapping.") && path.ends_with(".commandToExecute");
        !is_own_wording && !random.iter().flatten().any(|ending| path.ends_with(ending))
    });
    found.sort();
    found.dedup();
    let short = |path: &str| path.rsplit("/providers/").next().unwrap_or_default().to_owned();
    found.into_iter().map(|(path, what)| format!("{}: {what}", short(&path))).collect()
}

/// Adds what was sent and no GET shows.
fn with_secrets(resource: &mut Value, sent: Option<&Value>) -> Value {
    let sent = &sent.unwrap_or(&Value::Null)["properties"];
    let os = json!({"customData": sent["osProfile"]["customData"]});
    let secrets = json!({"protectedSettings": sent["protectedSettings"], "osProfile": os});
    json_patch::merge(resource, &json!({"properties": secrets}));
    resource.take()
}

async fn provision(world: &World, objects: &[Value]) {
    let of_kind = |kind: &'static str| objects.iter().filter(move |it| it["kind"] == kind);
    let name = |object: &Value| text(&object["metadata"]["name"]).to_owned();
    let is_control_plane = |it: &Value| {
        it["kind"] == "Machine"
            && it["metadata"]["labels"].get("cluster.x-k8s.io/control-plane").is_some()
    };
    let (control_plane, rest): (Vec<_>, Vec<_>) =
        objects.iter().cloned().partition(is_control_plane);
    let cluster = name(of_kind("Cluster").next().unwrap());
    world.apply_all(&[world.kubeconfig_secret(&cluster)]).await;
    world.apply_all(&rest).await;

    let uid = world.get("Cluster", &cluster).await["metadata"]["uid"].take();
    let owner = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": cluster, "uid": uid});
    for template in of_kind(MACHINE_TEMPLATE) {
        let owned = json!({"metadata": {"ownerReferences": [owner]}});
        world.patch(MACHINE_TEMPLATE, &name(template), owned).await;
    }
    // One at a time, as a control plane makes them, which decides their SSH ports.
    for machine in control_plane {
        world.apply_all(std::slice::from_ref(&machine)).await;
        world.until_joined(&name(&machine)).await;
    }
    for machine in of_kind("Machine") {
        world.until_joined(&name(machine)).await;
    }
    world.until_running(&cluster).await;
    for kind in [AZURE_CLUSTER, AZURE_MACHINE, MACHINE_POOL] {
        for object in of_kind(kind) {
            world.until_ready(kind, &name(object)).await;
        }
    }
    world.assert_silent().await;
}
