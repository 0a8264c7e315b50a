//! The bed by itself. When these fail, the fault is not capaso's.

use std::collections::BTreeMap;

use capaso_scenarios::{AsoOptions, Credential, Options, Setup, Workload, World, condition};
use serde_json::{Value, json};

const BY_HAND: &str = include_str!("../../manifests/aso-by-hand.yaml");

async fn world_without_capaso() -> World {
    World::with(Setup { stopped: true, ..Setup::default() }).await
}

/// Waits until the workload API server has this many Nodes of a cluster.
async fn until_nodes(world: &World, cluster_id: &str, count: usize) {
    let (label, cluster) = Workload::node_label(cluster_id);
    let objects = world.bed().workload.server().objects().unwrap();
    let registered = objects.until("Node", "", |nodes| {
        let ours = nodes.iter().filter(|node| node["metadata"]["labels"][label] == cluster);
        (ours.count() == count).then_some(())
    });
    world.within(&format!("{count} Nodes"), registered).await.unwrap();
}

/// Makes a cluster exist in Azure, and returns its ARM ID once its Nodes have registered.
async fn seed_cluster(world: &World, name: &str, nodes: usize) -> String {
    let id = world.aks_id(name, name);
    let pool =
        json!({"name": "pool", "mode": "System", "count": nodes, "vmSize": "Standard_D2s_v3"});
    let properties = json!({"dnsPrefix": name, "agentPoolProfiles": [pool]});
    world.azure().seed(&world.group_id(name), json!({"location": "westus2"}));
    world.azure().seed(&id, json!({"location": "westus2", "properties": properties}));
    until_nodes(world, &id, nodes).await;
    id
}

#[tokio::test]
async fn aso_objects_written_by_hand_make_a_cluster_and_take_it_away() {
    let world = world_without_capaso().await;
    let objects = world.parse(BY_HAND);
    for object in &objects {
        world.apply_all(std::slice::from_ref(object)).await;
        if object["kind"] != "Secret" {
            let name = object["metadata"]["name"].as_str().unwrap();
            world.until_ready(object["kind"].as_str().unwrap(), name).await;
        }
    }

    let id = world.aks_id("group", "aks");
    until_nodes(&world, &id, 3).await;
    let nodes = world.nodes(&world.secret("kubeconfig", "admin").await).await.unwrap();
    assert_eq!(nodes.len(), 3);
    for node in &nodes {
        assert!(condition(node, "Ready").is_true(), "{node}");
        assert!(node["spec"]["providerID"].as_str().unwrap().contains(world.subscription()));
    }
    assert!(world.secret("kubeconfig", "user").await.contains("kubelogin"));

    // ASO deletes only the group in Azure. The garbage collector removes the other objects.
    world.delete("ResourceGroup", "group").await;
    world.until_empty(&["Secret/aso-credential"]).await;
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), [""; 0]);
    until_nodes(&world, &id, 0).await;
    assert_eq!(world.azure().refused_hosts(), [""; 0]);
}

#[tokio::test]
async fn workload_clusters_share_neither_nodes_nor_tokens_nor_outages() {
    let world = world_without_capaso().await;
    let workload = &world.bed().workload;
    let (one, two) = (seed_cluster(&world, "one", 1).await, seed_cluster(&world, "two", 2).await);
    let [first, second] =
        [&one, &two].map(|id| workload.kubeconfig(id, Credential::Admin).unwrap());
    assert_eq!(world.nodes(&first).await.unwrap().len(), 1);
    assert_eq!(world.nodes(&second).await.unwrap().len(), 2);

    let mut mixed: Value = world.parse(&first).remove(0);
    mixed["users"][0]["user"] = world.parse(&second)[0]["users"][0]["user"].clone();
    assert!(world.nodes(&mixed.to_string()).await.unwrap_err().contains("Unauthorized"));

    workload.set_reachable(&one, false);
    assert!(world.nodes(&first).await.is_err());
    assert_eq!(world.nodes(&second).await.unwrap().len(), 2);
    workload.set_reachable(&one, true);
    assert_eq!(world.nodes(&first).await.unwrap().len(), 1);
}

#[tokio::test]
async fn cluster_api_finds_the_nodes_of_a_provider_played_by_hand() {
    let world = world_without_capaso().await;
    let id = seed_cluster(&world, "aks", 1).await;
    let kubeconfig = world.bed().workload.kubeconfig(&id, Credential::Admin).unwrap();
    let node = world.nodes(&kubeconfig).await.unwrap().remove(0);
    world.set("PROVIDER_ID", node["spec"]["providerID"].as_str().unwrap());
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "aks-kubeconfig", "labels": {"cluster.x-k8s.io/cluster-name": "aks"}},
        "stringData": {"value": kubeconfig},
    });
    world.apply_all(&[secret]).await;
    world.apply(include_str!("../../manifests/cluster-api-by-hand.yaml")).await;

    let provisioned = json!({"provisioned": true});
    for (kind, name, status) in [
        ("AzureManagedCluster", "aks", json!({"initialization": provisioned})),
        (
            "AzureManagedControlPlane",
            "aks",
            json!({"initialization": {"controlPlaneInitialized": true}}),
        ),
        (
            "AzureManagedMachinePool",
            "pool",
            json!({"initialization": provisioned, "ready": true, "replicas": 1}),
        ),
    ] {
        world.patch(kind, &format!("{name}/status"), json!({"status": status})).await;
    }
    world.until_running("aks").await;
    let pool = world.get("MachinePool", "pool").await;
    assert_eq!(pool["status"]["nodeRefs"][0]["name"], node["metadata"]["name"]);
    let fetched = world.clusterctl(&["get", "kubeconfig", "aks"]).await;
    assert_eq!(world.nodes(&fetched).await.unwrap().len(), 1);
}

#[tokio::test]
async fn nodes_follow_their_pool() {
    let world = world_without_capaso().await;
    let id = seed_cluster(&world, "aks", 1).await;
    let (label, cluster) = Workload::node_label(&id);
    let changed = json!({"currentOrchestratorVersion": "1.32.1", "nodeLabels": {"team": "red"}});
    world.azure().edit(&format!("{id}/agentPools/pool"), json!({"properties": changed}));

    let objects = world.bed().workload.server().objects().unwrap();
    let followed = objects.until("Node", "", |nodes| {
        let node = nodes.iter().find(|node| node["metadata"]["labels"][label] == cluster)?;
        (node["status"]["nodeInfo"]["kubeletVersion"] == "v1.32.1").then(|| node.clone())
    });
    let node = world.within("the new version", followed).await.unwrap();
    assert_eq!(node["metadata"]["labels"]["team"], "red");
}

#[tokio::test]
async fn a_controller_is_no_administrator_and_only_its_own_requests_count() {
    let (world, other) = (world_without_capaso().await, world_without_capaso().await);
    let kubeconfig = world.controller().kubeconfig().to_str().unwrap();
    let delete = ["--kubeconfig", kubeconfig, "delete", "--raw", "/api/v1/namespaces/nowhere"];
    assert!(!world.try_kubectl(&delete).await.status.success());

    // The API server logs a request just after it has answered.
    let logged = async {
        while world.writes().is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    world.within("the audit log", logged).await;
    assert_eq!(format!("{:?}", world.writes()), "[delete /api/v1/namespaces/nowhere -> 403]");
    assert_eq!(other.requests(), []);
}

#[tokio::test]
async fn an_aso_kind_that_was_left_out_can_be_added() {
    let aso = AsoOptions { without: vec!["VirtualNetwork".into()], ..AsoOptions::default() };
    let own_bed = Some(Options { aso: Some(aso), ..Options::default() });
    let world = World::with(Setup { own_bed, stopped: true, ..Setup::default() }).await;
    let refusal = world.try_apply(BY_HAND).await.unwrap_err();
    assert!(refusal.ends_with("does not serve network.azure.com/v1api20201101/VirtualNetwork"));

    world.bed().management.add_aso_kind("VirtualNetwork").await.unwrap();
    world.apply_all(&world.parse(BY_HAND)[..3]).await;
    world.until_ready("VirtualNetwork", "vnet").await;
}

/// A token from the simulated managed identity endpoint.
async fn entra_token(world: &World, resource: &str) -> String {
    let env: BTreeMap<_, _> = world.bed().cloud.env().into_iter().collect();
    let client = world.variable("AZURE_CLIENT_ID");
    let endpoint = &env["IDENTITY_ENDPOINT"];
    let mut curl = tokio::process::Command::new("curl");
    curl.args(["--silent", "--noproxy", "*", "--header", "X-Identity-Header: test"]);
    curl.arg(format!("{endpoint}?client_id={client}&resource={resource}"));
    let answer: Value = serde_json::from_slice(&curl.output().await.unwrap().stdout).unwrap();
    answer["access_token"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_workload_cluster_takes_entra_tokens_that_are_meant_for_aks() {
    let world = world_without_capaso().await;
    let id = seed_cluster(&world, "entra", 1).await;
    let kubeconfig = world.bed().workload.kubeconfig(&id, Credential::User).unwrap();
    let with = |token: String| {
        let mut kubeconfig = world.parse(&kubeconfig).remove(0);
        kubeconfig["users"][0]["user"] = json!({"token": token});
        kubeconfig.to_string()
    };

    let for_aks = entra_token(&world, "6dae42f8-4368-4678-94ff-3960e28e3630").await;
    assert_eq!(world.nodes(&with(for_aks)).await.unwrap().len(), 1);
    let for_arm = entra_token(&world, "https://management.azure.com").await;
    assert!(world.nodes(&with(for_arm)).await.unwrap_err().contains("Unauthorized"));
}
