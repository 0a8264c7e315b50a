//! Templates, applied as they are published.

use std::fs;

use capaso_bed::repository;
use capaso_scenarios::{ASO_POOL, Method, SSH_KEY, World, condition, text, upstream};
use serde_json::{Value, json};

use super::topology::{Api, Topology, flavor, prepare, until_at_rest};

on_both_apis!(capzs_class_and_topology_run_and_upgrade_unchanged);
async fn capzs_class_and_topology_run_and_upgrade_unchanged(api: Api) {
    let Some(folder) = upstream("upstream/capz-templates") else { return };
    let world = World::start().await;
    prepare(&world).await;
    world.set("CLUSTER_CLASS_NAME", "capz");
    for part in ["clusterclass", "topology"] {
        let file = folder.join(format!("cluster-template-{}-{part}.yaml", api.name()));
        world.apply(&fs::read_to_string(file).unwrap()).await;
    }
    until_at_rest(&world, "aks").await;

    world.patch("Cluster", "aks", json!({"spec": {"topology": {"version": "v1.34.1"}}})).await;
    let versions = || {
        let all = world.resources().into_values();
        let pools = all.map(|mut it| it["properties"]["currentOrchestratorVersion"].take());
        pools.filter(|it| !it.is_null()).collect::<Vec<_>>()
    };
    world.until_azure(|_| versions() == ["1.34.1"; 2]).await;
    until_at_rest(&world, "aks").await;

    world.delete("Cluster", "aks").await;
    world.until_gone("Cluster", "aks").await;
    assert_eq!(world.resources().len(), 0);
}

on_both_apis!(a_first_cluster_comes_from_clusterctl_and_its_mistakes_can_be_mended);
async fn a_first_cluster_comes_from_clusterctl_and_its_mistakes_can_be_mended(api: Api) {
    let world = World::start().await;
    prepare(&world).await;
    let mut objects = world.parse(&generate(&world, &format!("{}-topology", api.name())).await);
    assert!(objects.iter().any(|it| it["kind"] == "ClusterClass"));
    let mut apply_with = async |name: &str, class: &str| {
        let cluster = objects.iter_mut().find(|it| it["kind"] == "Cluster").unwrap();
        let pools = json!([{"name": name, "class": class, "replicas": 1}]);
        cluster["spec"]["topology"]["workers"]["machinePools"] = pools;
        world.apply_all(&objects).await;
    };

    apply_with("my-pool", "default-worker").await;
    world
        .until_condition("Cluster", "aks", "TopologyReconciled", |it| {
            it.message.contains("rename the pool my-pool")
        })
        .await;
    assert!(world.list(api.control_plane()).await.is_empty());

    apply_with("mine", "default-worker").await;
    world
        .until_condition(api.control_plane(), "aks", "Ready", |it| it.reason == "SystemPoolMissing")
        .await;

    apply_with("mine", "default-system").await;
    until_at_rest(&world, "aks").await;
    assert_eq!(world.properties(&world.pool_id("mine"))["mode"], "System");
    world.until_condition("Cluster", "aks", "Available", |it| it.is_true()).await;
    let bootstrap = world.list("KubeadmConfig").await.remove(0);
    assert!(condition(&bootstrap, "Paused").is_true());
    assert_eq!(bootstrap["status"]["dataSecretName"], json!(null), "no join token is issued");
}

/// What `clusterctl generate cluster` prints, from a repository that holds the flavors.
async fn generate(world: &World, flavor: &str) -> String {
    world.set("ASO_CREDENTIAL_SECRET_NAME", "credential");
    world.set("AZURE_CONTROL_PLANE_MACHINE_TYPE", "Standard_D2s_v3");
    let folder = tempfile::tempdir().unwrap();
    let release = folder.path().join("infrastructure-capaso/v0.1.0");
    fs::create_dir_all(&release).unwrap();
    let manifests = repository().join("manifests");
    let flavors = fs::read_dir(manifests.join("flavors")).unwrap().map(|it| it.unwrap().path());
    for file in flavors.chain([manifests.join("clusterctl/metadata.yaml")]) {
        fs::copy(&file, release.join(file.file_name().unwrap())).unwrap();
    }
    let url = release.join("infrastructure-components.yaml");
    let provider = json!({"name": "capaso", "type": "InfrastructureProvider", "url": url});
    let mut config = json!({"providers": [provider]});
    for name in [
        "ASO_CREDENTIAL_SECRET_NAME",
        "AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY",
        "AZURE_CONTROL_PLANE_MACHINE_TYPE",
        "AZURE_LOCATION",
        "AZURE_NODE_MACHINE_TYPE",
        "AZURE_SUBSCRIPTION_ID",
        "AZURE_TENANT_ID",
        "CLUSTER_IDENTITY_NAME",
        "KUBERNETES_VERSION",
    ] {
        config[name] = world.variable(name).into();
    }
    let file = folder.path().join("clusterctl.yaml");
    fs::write(&file, config.to_string()).unwrap();

    let mut clusterctl = world.bed().management.clusterctl().unwrap();
    clusterctl.args([
        "generate",
        "cluster",
        "aks",
        "--infrastructure=capaso:v0.1.0",
        "--flavor",
        flavor,
    ]);
    clusterctl.args(["--target-namespace", world.namespace(), "--config"]).arg(file);
    let output = tokio::process::Command::from(clusterctl).kill_on_drop(true).output();
    let output = world.within("clusterctl", output).await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn on_the_aso_native_class_a_size_that_azure_refuses_can_be_corrected() {
    let world = World::start().await;
    let id = world.aks_id("aks", "aks");
    let refusing = world.azure().fail(Method::PUT, &id, 400, "VMSizeNotSupported", "no such size");
    world.apply_all(&Api::AsoNative.class()).await;
    let mut topology = Topology::new(&world, Api::AsoNative, "aks").await;
    topology.set("vmSize", "Standard_Typo").apply().await;
    let kind = Api::AsoNative.control_plane();
    world.until_condition(kind, "aks", "Ready", |it| it.message.contains("no such size")).await;

    // The pools change one after the other, and Azure would refuse a cluster with either left.
    world.controller().kill();
    topology.set("vmSize", "Standard_D4s_v3").apply().await;
    world.until_list(ASO_POOL, |all| !json!(all).to_string().contains("Standard_Typo")).await;
    drop(refusing);
    world.restart_controller().await;
    world.until_running("aks").await;
    assert_eq!(world.properties(&world.pool_id("pool1"))["vmSize"], "Standard_D4s_v3");
}

/// The classic API has no field for a network's subscription, and would make one of that name.
#[tokio::test]
async fn the_classic_class_refuses_a_subnet_in_another_subscription() {
    let world = World::start().await;
    world.apply_all(&Api::Classic.class()).await;
    let subnet = format!("{}/subnets/nodes", world.vnet_id("net", "hub")).replacen('0', "f", 1);
    Topology::new(&world, Api::Classic, "aks").await.set("subnetID", subnet).apply().await;
    world
        .until_condition("Cluster", "aks", "TopologyReconciled", |it| {
            it.message.contains("subnetID must be in the subscription")
        })
        .await;
    assert!(world.list(Api::Classic.control_plane()).await.is_empty());
}

#[tokio::test]
async fn the_aks_aso_flavor_runs() {
    let world = World::start().await;
    prepare(&world).await;
    world.apply(&flavor("cluster-template-aks-aso")).await;
    world.until_running("aks").await;
    for (pool, mode) in [("pool0", "System"), ("pool1", "User")] {
        world.until_ready(ASO_POOL, &format!("aks-{pool}")).await;
        assert_eq!(world.properties(&world.pool_id(pool))["mode"], mode);
    }
    world.assert_silent().await;
    assert_eq!(world.refusals(), [""; 0]);
}

/// Sets the variables of the self-managed flavors, and makes the identity that they expect.
fn prepare_self_managed(world: &World) {
    world.set("WORKER_MACHINE_COUNT", "1");
    world.set("AZURE_CONTROL_PLANE_MACHINE_TYPE", "Standard_D2s_v3");
    world.set("AZURE_SSH_PUBLIC_KEY_B64", SSH_KEY);
    let group = world.group_id("capz-ci");
    let identities = "providers/Microsoft.ManagedIdentity/userAssignedIdentities";
    for id in [group.clone(), format!("{group}/{identities}/cloud-provider-user-identity")] {
        world.azure().seed(&id, json!({"location": "westus2"}));
    }
}

/// Waits for this many Machines, all running and none of them among `gone`. Returns their names.
async fn until_running(world: &World, count: usize, gone: &[&String]) -> Vec<String> {
    let name = |machine: &Value| text(&machine["metadata"]["name"]).to_owned();
    let runs = |it: &Value| it["status"]["phase"] == "Running" && !gone.contains(&&name(it));
    let machines = world.until_list("Machine", |all| all.len() == count && all.iter().all(runs));
    machines.await.iter().map(name).collect()
}

#[tokio::test]
async fn the_self_managed_class_runs_and_a_new_size_replaces_its_workers() {
    let world = World::start().await;
    prepare_self_managed(&world);
    let mut objects = world.parse(&generate(&world, "topology").await);
    let cluster = objects.iter().position(|it| it["kind"] == "Cluster").unwrap();
    objects[cluster]["spec"]["topology"]["workers"]["machineDeployments"][0]["replicas"] = 1.into();
    world.apply_all(&objects).await;
    let machines = until_running(&world, 2, &[]).await;
    for name in &machines {
        let data = world.azure().bootstrap_data(&world.vm_id("aks", name)).unwrap();
        assert!(data.contains("aks-node-nsg"), "{name} has no azure.json");
    }

    // Cluster API tries the change on the immutable template in a dry run, and then makes another.
    let variables = objects[cluster]["spec"]["topology"]["variables"].as_array_mut().unwrap();
    variables.iter_mut().find(|it| it["name"] == "vmSize").unwrap()["value"] =
        "Standard_D4s_v3".into();
    world.apply_all(&objects[cluster..=cluster]).await;
    let is_worker = |name: &&String| name.contains("md-0");
    let replaced =
        until_running(&world, 2, &Vec::from_iter(machines.iter().filter(is_worker))).await;
    let worker = world.properties(&world.vm_id("aks", replaced.iter().find(is_worker).unwrap()));
    assert_eq!(worker["hardwareProfile"]["vmSize"], "Standard_D4s_v3");
    assert!(machines.iter().all(|name| is_worker(&name) || replaced.contains(name)));
    world.assert_silent().await;
}

#[tokio::test]
async fn the_machinepool_flavor_runs() {
    let world = World::start().await;
    prepare_self_managed(&world);
    world.apply(&flavor("cluster-template-machinepool")).await;
    until_running(&world, 2, &[]).await;
    world.until("MachinePool", "aks-mp-0", |it| it["status"]["phase"] == "Running").await;
    assert_eq!(world.refusals(), [""; 0]);
}

/// The others are run. Cluster API's own validation is what nothing offline can stand in for.
#[tokio::test]
async fn the_server_takes_every_object_of_the_remaining_flavors() {
    let world = World::start().await;
    prepare_self_managed(&world);
    let file = tempfile::NamedTempFile::new().unwrap();
    for name in ["", "-private", "-aks-byo-nodes"] {
        fs::write(&file, world.fill(&flavor(&format!("cluster-template{name}")))).unwrap();
        let path = file.path().to_str().unwrap();
        let said = world.kubectl(&["create", "--dry-run=server", "-f", path]).await;
        assert!(said.contains("machinedeployment.cluster.x-k8s.io/aks-md-0 created"), "{said}");
    }
}
