//! `capaso adopt`, on clusters that were in Azure before.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use capaso_bed::manifest;
use capaso_scenarios::{
    ASO_CONTROL_PLANE, CONTROL_PLANE, Estate, IDENTITY, Manifest, Method, World, text, upstream,
};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{assert_says, name, path};

const KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICxdJfspbepmq3aTvvKdXD9fvQF5RrlUfisIDEoxrS6d";

/// A world with an identity, and the group `aks`.
async fn start() -> World {
    let world = World::start().await;
    let mut objects = Manifest::new(&world).objects;
    objects.retain(|it| it["kind"] == IDENTITY);
    world.apply_all(&objects).await;
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    world
}

/// Makes the cluster `aks` with a pool `system`, as the portal would. Returns its ID.
fn seed(world: &World, patch: Value, pools: &[Value]) -> String {
    let pool = |patch: &Value| {
        let mut pool = json!({
            "name": "system", "mode": "System", "count": 1, "vmSize": "Standard_D2s_v3",
            "type": "VirtualMachineScaleSets", "enableAutoScaling": false,
        });
        json_patch::merge(&mut pool, patch);
        pool
    };
    let mut body = json!({
        "location": "westus2",
        "identity": {"type": "SystemAssigned"},
        "tags": {"team": "shop"},
        "properties": {
            "dnsPrefix": "shop-dns",
            "kubernetesVersion": "1.32.7",
            "agentPoolProfiles": pools.iter().map(pool).collect::<Value>(),
        },
    });
    json_patch::merge(&mut body, &patch);
    let id = world.aks_id("aks", "aks");
    world.azure().update(&id, |it| *it = body).unwrap();
    id
}

/// Adopts, sees that Azure is as it was, and returns the manifests.
async fn adopt(world: &World, id: &str, flags: &[&str], is_interrupted: bool) -> Vec<Value> {
    let before = Estate::of_azure(world).await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cluster.yaml");
    let command =
        [&["adopt", id, "--identity=identity", "--yes", "-o", path(&file)], flags].concat();
    if is_interrupted {
        assert!(world.interrupt(&command).await > 1);
    } else {
        world.capaso(&command).await.exits_with(0);
    }
    Estate::of(world).await;
    before.assert_azure_unchanged(world);
    assert!(!world.changes_to(id).is_empty(), "ASO does not manage the cluster");

    // What is in Git is what runs.
    world.capaso(&["plan", "-f", path(&file)]).await.exits_with(0);
    manifest::read(&file).unwrap()
}

fn spec<'a>(manifests: &'a [Value], kind: &str, called: &str) -> &'a Value {
    &manifests.iter().find(|it| it["kind"] == kind && name(it) == called).unwrap()["spec"]
}

async fn lives_like_any_other(api: &str, control_plane: &str) {
    let world = start().await;
    let (vnet, azure) = (world.vnet_id("aks", "hub"), world.azure());
    let space = json!({"addressSpace": {"addressPrefixes": ["172.16.0.0/12"]}});
    azure.seed(&vnet, json!({"location": "westus2", "properties": space}));
    let subnet = format!("{vnet}/subnets/nodes");
    azure.seed(&subnet, json!({"properties": {"addressPrefix": "172.16.0.0/16"}}));
    let brought = world.resources();

    let keys = json!([{"keyData": format!("{KEY} one")}, {"keyData": format!("{KEY} two")}]);
    let properties = json!({
        "linuxProfile": {"adminUsername": "operator", "ssh": {"publicKeys": keys}},
        "networkProfile": {"networkPlugin": "azure"},
        "workloadAutoScalerProfile": {"keda": {"enabled": true}},
    });
    let pools = [
        json!({"vnetSubnetID": subnet, "nodeTaints": ["CriticalAddonsOnly=true:NoSchedule"]}),
        json!({"vnetSubnetID": subnet, "name": "win", "mode": "User", "osType": "Windows"}),
        json!({
            "vnetSubnetID": subnet, "name": "auto", "mode": "User", "nodeLabels": {"work": "batch"},
            "enableAutoScaling": true, "minCount": 1, "maxCount": 5, "count": 3,
        }),
    ];
    let id = seed(&world, json!({"properties": properties}), &pools);
    let manifests = adopt(&world, &id, &["--api", api], true).await;

    let written = json!(manifests).to_string();
    for default in
        ["enableRBAC", "MC_aks", "osDiskSizeGB", "storageProfile", "status", "originalVersion"]
    {
        assert!(!written.contains(default), "{default} is in {written}");
    }
    assert_eq!(spec(&manifests, "MachinePool", "aks-auto")["replicas"], Value::Null);
    assert_eq!(world.get("MachinePool", "aks-auto").await["spec"]["replicas"], 3);
    if api == "classic" {
        let spec = spec(&manifests, CONTROL_PLANE, "aks");
        assert_eq!(
            (&spec["dnsPrefix"], &spec["networkPlugin"]),
            (&json!("shop-dns"), &json!("azure"))
        );
        let patch: Value =
            serde_json::from_str(text(&spec["asoManagedClusterPatches"][0])).unwrap();
        assert_eq!(patch["spec"]["linuxProfile"]["ssh"]["publicKeys"], keys);
        assert_eq!(patch["spec"]["workloadAutoScalerProfile"]["keda"]["enabled"], true);
    }

    world.patch("MachinePool", "aks-win", json!({"spec": {"replicas": 2}})).await;
    world.until_value(&world.pool_id("win"), "/properties/count", 2).await;
    world.patch(control_plane, "aks", json!({"spec": {"version": "v1.33.5"}})).await;
    let upgrade = json!({"spec": {"template": {"spec": {"version": "v1.33.5"}}}});
    world.patch("MachinePool", "aks-system", upgrade).await;
    world.until_value(&id, "/properties/currentKubernetesVersion", "1.33.5").await;
    let pool = world.pool_id("system");
    world.until_value(&pool, "/properties/currentOrchestratorVersion", "1.33.5").await;

    world.delete("Cluster", "aks").await;
    world.until_empty(&["AzureClusterIdentity/identity", "Secret/aks-aso-secret"]).await;
    assert_eq!(world.resources(), brought);
    assert!(brought.keys().all(|id| world.changes_to(id).is_empty()));
}

#[tokio::test]
async fn on_the_classic_api_a_cluster_scales_upgrades_and_goes_without_what_was_brought() {
    lives_like_any_other("classic", CONTROL_PLANE).await;
}

#[tokio::test]
async fn on_the_aso_native_api_a_cluster_scales_upgrades_and_goes_without_what_was_brought() {
    lives_like_any_other("aso", ASO_CONTROL_PLANE).await;
}

#[tokio::test]
async fn a_cluster_without_key_or_network_is_adopted_and_released_on_either_api() {
    let world = start().await;
    let id = seed(&world, json!({}), &[json!({}), json!({"name": "work", "mode": "User"})]);
    let before = Estate::of_azure(&world).await;
    for api in ["classic", "aso"] {
        let manifests = adopt(&world, &id, &["--api", api, "--detach-on-delete"], false).await;
        assert!(!json!(manifests).to_string().contains("publicKeys"));
        world.delete("Cluster", "aks").await;
        world.until_empty(&["AzureClusterIdentity/identity", "Secret/aks-aso-secret"]).await;
        before.assert_azure_unchanged(&world);
    }
}

#[tokio::test]
async fn what_is_declined_or_refused_leaves_nothing_behind() {
    let world = start().await;
    let id = seed(&world, json!({}), &[json!({})]);
    let attempt = async |id: &str, code: i32, words: &str| {
        assert_says(
            &world.capaso(&["adopt", id, "--identity=identity"]).await.exits_with(code),
            words,
        );
        assert_eq!(world.everything().await.len(), 1);
    };
    attempt(&id, 1, "Declined").await;
    attempt(&world.aks_id("aks", "absent"), 2, "Azure has no").await;
    attempt(&world.group_id("aks"), 2, "managedClusters").await;
    world.azure().edit(&id, json!({"properties": {"powerState": {"code": "Stopped"}}}));
    attempt(&id, 1, "is stopped; start it first").await;
    let _denied = world.azure().fail(Method::GET, &id, 403, "AuthorizationFailed", "no role");
    attempt(&id, 2, "AuthorizationFailed").await;
    assert_eq!(world.changes(), []);
}

#[tokio::test]
async fn ctrl_c_at_the_question_ends_the_command() {
    let world = start().await;
    let id = seed(&world, json!({}), &[json!({})]);
    let mut command = tokio::process::Command::from(world.capaso_command());
    command.args(["adopt", &id, "--identity=identity", "-n", world.namespace()]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn().unwrap();
    let (_unanswered, said) = (child.stdin.take(), child.stderr.take().unwrap());
    let mut lines = BufReader::new(said).lines();
    while !world.within("the question", lines.next_line()).await.unwrap().unwrap().contains("y/N") {
    }

    kill(Pid::from_raw(child.id().unwrap().cast_signed()), Signal::SIGINT).unwrap();
    let status = world.within("the command's end", child.wait()).await.unwrap();
    assert_eq!(status.signal(), Some(Signal::SIGINT as i32));
    assert_eq!(world.everything().await.len(), 1);
}

#[tokio::test]
async fn a_cluster_that_is_managed_already_is_refused_and_can_be_released() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    let id = world.aks_id("aks", "aks");
    let command = ["adopt", &id, "--identity=identity", "--name=again", "--yes"];
    assert_says(&world.capaso(&command).await.exits_with(2), "stands for this cluster already");

    // As docs/adopting.md has it.
    let before = Estate::of(&world).await;
    let kinds = "azuremanagedcontrolplanes,azuremanagedmachinepools,azureasomanagedclusters,\
        azureasomanagedcontrolplanes,azureasomanagedmachinepools";
    let policy = "serviceoperator.azure.com/reconcile-policy=detach-on-delete";
    world.kubectl(&["annotate", "-l", "cluster.x-k8s.io/cluster-name=aks", kinds, policy]).await;
    let plan = world.capaso(&["plan", "--delete", "aks"]).await.stdout;
    assert!(plan.contains("ManagedCluster aks") && !plan.contains(": delete"), "{plan}");
    world.delete("Cluster", "aks").await;
    world.until_empty(&["AzureClusterIdentity/identity"]).await;
    before.assert_azure_unchanged(&world);
}

/// Adopts what real Azure last answered in a file of recorded traffic.
async fn as_real_azure_shows_it(file: &str, api: &str) {
    let Some(file) = upstream(&format!("upstream/azure-traffic/{file}")) else { return };
    let world = start().await;
    let traffic = fs::read_to_string(file).unwrap();
    let recorded = traffic.split("/subscriptions/").nth(1).unwrap().split('/').next().unwrap();
    let traffic = traffic.replace(recorded, &world.variable("AZURE_SUBSCRIPTION_ID"));
    let calls = traffic.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let shown: Vec<Value> = calls
        .filter(|it| {
            it["method"] == "GET"
                && it["response"]["properties"]["provisioningState"] == "Succeeded"
        })
        .map(|mut it| it["response"].take())
        .collect();
    let last = |r#type: &str| {
        shown.iter().rfind(|it| text(&it["type"]).to_lowercase().ends_with(r#type)).unwrap()
    };
    let (cluster, pool) = (last("/managedclusters"), last("/agentpools"));
    let id = text(&cluster["id"]);
    world
        .azure()
        .seed(id.split("/providers/").next().unwrap(), json!({"location": cluster["location"]}));
    world.azure().seed(id, cluster.clone());
    world.azure().seed(text(&pool["id"]), pool.clone());
    adopt(&world, id, &["--api", api], false).await;
}

#[tokio::test]
async fn the_recorded_clusters_of_real_azure_are_adopted() {
    tokio::join!(
        as_real_azure_shows_it("aks.jsonl", "classic"),
        as_real_azure_shows_it("aks.jsonl", "aso"),
        as_real_azure_shows_it("aks-preview.jsonl", "classic"),
        as_real_azure_shows_it("aks-preview.jsonl", "aso"),
    );
}

#[tokio::test]
async fn an_update_stops_a_first_run_and_is_waited_out_by_a_second() {
    let world = start().await;
    let id = seed(&world, json!({}), &[json!({})]);
    let command = ["adopt", &id, "--identity=identity", "--yes"];
    let set = |state: &str| {
        world.azure().edit(&id, json!({"properties": {"provisioningState": state}}));
    };
    set("Updating");
    assert_says(&world.capaso(&command).await.exits_with(1), "wait for Succeeded");
    set("Succeeded");
    adopt(&world, &id, &[], false).await;

    set("Updating");
    let (again, ()) = tokio::join!(world.capaso(&command), async {
        tokio::time::sleep(std::time::Duration::from_secs(15)).await;
        set("Succeeded");
    });
    again.exits_with(0);
}
