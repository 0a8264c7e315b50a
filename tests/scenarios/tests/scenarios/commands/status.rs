//! `capaso status` and `capaso doctor`.

use std::process::Stdio;

use capaso_scenarios::{CONTROL_PLANE, Manifest, Method, POOL, World, text};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::assert_has;

const QUOTA: &str = "Insufficient regional vcpu quota left for location westus2";

fn line_of<'a>(tree: &'a str, object: &str) -> Vec<&'a str> {
    let line = tree.lines().find_map(|line| line.split_once(&format!(" {object}  ")));
    line.unwrap_or_else(|| panic!("{object} is not in:\n{tree}")).1.split_whitespace().collect()
}

#[tokio::test]
async fn status_follows_a_cluster_through_a_failure_to_its_end() {
    let world = World::start().await;
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    let creating = world.azure().hold(&world.aks_id("aks", "aks"));
    Manifest::new(&world).apply(&world).await;
    let mut watch = tokio::process::Command::from(world.capaso_command());
    watch
        .args(["status", "--watch", "-n", world.namespace()])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut watch = watch.kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(watch.stdout.take().unwrap()).lines();
    let seen = async {
        while !lines
            .next_line()
            .await
            .unwrap()
            .unwrap()
            .contains("ManagedCluster aks: Azure is creating it")
        {}
    };
    world.within("--watch to show the creation", seen).await;
    let early = world.capaso(&["status", "aks", "--wait", "--timeout", "1s"]).await.exits_with(3);
    assert_eq!(
        line_of(&early.stdout, "ManagedClustersAgentPool aks-system"),
        ["Waiting", "planned"]
    );

    drop((lines, creating));
    let ready = world.capaso(&["status", "aks", "--wait"]).await.exits_with(0).stdout;
    assert_eq!(line_of(&ready, "ResourceGroup aks"), ["Ready", "brought"]);
    assert_eq!(line_of(&ready, "ManagedCluster aks"), ["Ready", "ours"]);
    assert_eq!(world.get("MachinePool", "aks-system").await["status"]["readyReplicas"], 1);
    let closed =
        world.within("--watch to notice its closed pipe", watch.wait_with_output()).await.unwrap();
    assert_eq!((closed.status.code(), closed.stderr), (Some(0), Vec::new()));

    let quota = world.azure().fail(
        Method::PUT,
        &world.pool_id("system"),
        400,
        "ErrCode_InsufficientVCPUQuota",
        QUOTA,
    );
    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 3}})).await;
    let failed = world.capaso(&["status", "aks", "--wait"]).await.exits_with(1).stdout;
    assert_eq!(failed.matches(QUOTA).count(), 1, "{failed}");
    let all = world.capaso(&["status", "-A"]).await.exits_with(0).stdout;
    let own =
        all.lines().find(|line| line.starts_with(&format!("{} ", world.namespace()))).unwrap();
    assert_has(own, &[" Failed ", " 4/5 ", "ErrCode_InsufficientVCPUQuota"]);

    // The next step, as it is printed.
    drop(quota);
    let step = failed
        .lines()
        .find_map(|line| line.split_once("raise the quota or ask for less, then: kubectl "))
        .unwrap()
        .1;
    world.kubectl(&step.split(' ').collect::<Vec<_>>()).await;
    world.until_ready(POOL, "aks-system").await;
    let json = world.capaso(&["status", "--wait", "-o", "json"]).await.exits_with(0).json();
    assert_eq!(json["clusters"][0]["children"][2]["detail"], "3/3 ready");

    let deleting = world.azure().hold(&world.aks_id("aks", "aks"));
    world.delete("Cluster", "aks").await;
    let release = async {
        world.capaso(&["status", "aks", "--wait", "--timeout", "3s"]).await.exits_with(3);
        drop(deleting);
    };
    let (gone, ()) = tokio::join!(world.capaso(&["status", "aks", "--wait"]), release);
    assert_eq!(gone.exits_with(0).stdout, "Cluster aks has gone\n");
}

#[tokio::test]
async fn status_draws_machines_and_pools() {
    let world = World::start().await;
    let manifest = Manifest::self_managed(&world, "shop").control_plane_machine("first", json!({}));
    manifest.deployment("md", 1, json!({})).vm_pool("pool", 1, json!({})).provision(&world).await;
    let tree = world.capaso(&["status", "shop", "--wait"]).await.exits_with(0).stdout;
    assert_eq!(line_of(&tree, "VirtualMachine first"), ["Ready", "frozen"]);
    assert_eq!(line_of(&tree, "VirtualMachineScaleSet pool"), ["Ready", "ours"]);
    assert_eq!(line_of(&tree, "MachineDeployment md"), ["Ready", "1/1", "ready"]);
    for object in world.aso_objects().await {
        assert_eq!(
            line_of(
                &tree,
                &format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"]))
            )[0],
            "Ready"
        );
    }
}

#[tokio::test]
async fn doctor_passes_the_shipped_installation_and_finds_faults_while_capaso_is_down() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    let findings = async |code| {
        let report = world.capaso(&["doctor", "-o", "json"]).await.exits_with(code).json();
        let checks = report["checks"].as_array().unwrap().iter();
        let name = |check: &Value| {
            check["findings"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{} {}", text(&check["name"]), text(&it["severity"])))
                .collect::<Vec<_>>()
        };
        checks.flat_map(name).collect::<Vec<_>>()
    };
    // The bed runs its controllers as processes.
    assert_eq!(findings(0).await, ["controllers warning", "controllers warning", "cloud unknown"]);

    world.controller().kill();
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"identityRef": {"name": "other"}}})).await;
    assert!(findings(1).await.contains(&"identities error".to_owned()));
    assert_has(
        &world.capaso(&["doctor"]).await.exits_with(1).stdout,
        &["/other does not exist", "→ create it", "1 error, 2 warnings"],
    );
}
