//! The process: start-up, leadership, probes and crashes.

use std::process::Command;

use capaso_bed::{Controller, ControllerOptions, capaso_binary};
use capaso_scenarios::{AsoOptions, CONTROL_PLANE, Manifest, Options, Setup, World, start_bed};
use serde_json::json;

const LEASE: &str = "controller-leader-election-capz";

#[tokio::test]
async fn only_the_leader_writes_and_it_hands_over_when_it_stops() {
    let flags: Vec<String> =
        ["--leader-elect", "--leader-election-namespace=capaso-system"].map(Into::into).into();
    let world = World::with(Setup { flags: flags.clone(), ..Setup::default() }).await;
    let held = world.objects().until("Lease", "capaso-system", |all| {
        all.iter().any(|it| it["metadata"]["name"] == LEASE).then_some(())
    });
    world.within("the lease", held).await.unwrap();
    let options = ControllerOptions {
        namespaces: vec![world.namespace().into()],
        flags,
        ..ControllerOptions::default()
    };
    let standby =
        Controller::start(&world.bed().management, &world.bed().cloud, options).await.unwrap();

    Manifest::new(&world).provision(&world).await;
    assert!(standby.requests().unwrap().iter().all(|request| !request.is_write()));
    assert_eq!(standby.probe("/healthz").await.unwrap(), 200);
    assert!(
        world
            .controller()
            .metrics()
            .await
            .unwrap()
            .lines()
            .all(|it| it.starts_with("# ") || it.starts_with("capaso_"))
    );

    assert!(world.controller().stop().await.unwrap().success());
    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 2}})).await;
    world.until_value(&world.pool_id("system"), "/properties/count", 2).await;
}

#[tokio::test]
async fn a_controller_that_is_killed_again_and_again_gets_there_all_the_same() {
    let world = World::start().await;
    let manifest = Manifest::new(&world).pool("apps", json!({}));
    let crash_at_each_change = async || {
        loop {
            let changes = world.changes().len();
            world.until_azure(|_| world.changes().len() > changes).await;
            world.restart_controller().await;
        }
    };
    tokio::select! { () = manifest.provision(&world) => {}, () = crash_at_each_change() => {} }
    world.restart_controller().await;
    assert_eq!(world.writes_after_restart().await, []);
    manifest.delete(&world).await;
    tokio::select! { () = world.until_nothing_is_left(&[]) => {}, () = crash_at_each_change() => {} }
}

#[tokio::test]
async fn no_metric_of_a_release_disappears() {
    let world = World::start().await;
    Manifest::new(&world).apply(&world).await;
    world.until_ready("ResourceGroup", "aks").await;
    let metrics = world.controller().metrics().await.unwrap();
    for release in std::fs::read_dir(capaso_bed::repository().join("tests/released")).unwrap() {
        let released =
            std::fs::read_to_string(release.unwrap().path().join("metrics.txt")).unwrap();
        for line in released.lines() {
            let (name, labels) = line.split_once(' ').unwrap_or((line, ""));
            let is_sample = |it: &str| {
                it.split(['{', ' ']).next() == Some(name)
                    && labels.split_whitespace().all(|label| it.contains(&format!("{label}=")))
            };
            assert!(metrics.lines().any(is_sample), "{line} is not in\n{metrics}");
        }
    }
}

#[tokio::test]
async fn a_watch_filter_leaves_other_objects_alone() {
    let world =
        World::with(Setup { flags: vec!["--watch-filter=ours".into()], ..Setup::default() }).await;
    let label = json!({"metadata": {"labels": {"cluster.x-k8s.io/watch-filter": "ours"}}});
    Manifest::named(&world, "other").apply(&world).await;
    Manifest::new(&world).edit(CONTROL_PLANE, label).apply(&world).await;
    world.until_azure(|azure| azure.get(&world.group_id("aks")).is_some()).await;
    world.settle().await;
    assert!(world.writes().iter().all(|write| !write.name.starts_with("other")));
}

#[tokio::test]
async fn what_keeps_it_from_starting_is_one_line() {
    let bed =
        start_bed(Options { aso: None::<AsoOptions>, install_capaso: false, ..Options::default() })
            .await
            .unwrap();
    let server = bed.management.server();
    let refusal = |kubeconfig: &std::path::Path| {
        let mut command = Command::new(capaso_binary().unwrap());
        command.env_clear().args([
            "run",
            "--health-addr=0",
            "--diagnostics-address=0",
            "--kubeconfig",
        ]);
        let output = command.arg(kubeconfig).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), said.lines().count()), (Some(2), 1), "{said}");
        said
    };
    assert!(refusal(&server.kubeconfig()).contains("install capaso's CRDs"));

    let crd = "machinepools.cluster.x-k8s.io";
    let objects = server.objects().unwrap();
    objects.delete("CustomResourceDefinition", "", crd).await.unwrap();
    let gone = |all: &[serde_json::Value]| {
        all.iter().all(|it| it["metadata"]["name"] != crd).then_some(())
    };
    objects.until("CustomResourceDefinition", "", gone).await.unwrap();
    assert!(refusal(&server.kubeconfig()).contains("needs Cluster API 1.11 or later"));

    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        server.kubeconfig_for("token").replace(server.url(), &format!("https://{closed}")),
    )
    .unwrap();
    assert!(refusal(file.path()).contains("cannot reach the API server"));
    std::fs::write(&file, "users: hunter2").unwrap();
    assert!(!refusal(file.path()).contains("hunter2"));
}
