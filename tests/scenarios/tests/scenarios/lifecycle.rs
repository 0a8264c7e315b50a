//! A cluster's ordinary life.

use capaso_scenarios::{CONTROL_PLANE, Manifest, POOL, World, condition, text, upstream};
use serde_json::json;

const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
const BLOCK_MOVE: &str = "clusterctl.cluster.x-k8s.io/block-move";

#[tokio::test]
async fn capzs_aks_flavor_runs_unchanged_and_goes_with_its_file() {
    let Some(template) = upstream("upstream/capz-templates/cluster-template-aks.yaml") else {
        return;
    };
    let template = std::fs::read_to_string(template).unwrap();
    let world = World::start().await;
    world.apply(&template).await;
    world.until_running("aks").await;
    let control_plane = world.until_ready(CONTROL_PLANE, "aks").await;
    assert_eq!(control_plane["status"]["version"], "v1.33.5");

    let kubeconfig = world.clusterctl(&["get", "kubeconfig", "aks"]).await;
    assert_eq!(world.nodes(&kubeconfig).await.unwrap().len(), 4);
    assert!(world.secret("aks-ca", "tls.crt").await.contains("BEGIN CERTIFICATE"));
    for object in world.aso_objects().await {
        assert_eq!(object["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"], "aks");
        let owners = object["metadata"]["ownerReferences"].as_array().unwrap();
        assert!(owners.iter().any(|it| it["controller"] == true && text(&it["kind"]).starts_with("AzureManaged")));
    }
    for pool in ["aks-pool0", "aks-pool1"] {
        world.until_ready(POOL, pool).await;
    }
    assert_eq!(world.refusals(), [""; 0]);

    // The file leaves the ssh key empty, and applying it again must not make another.
    world.assert_silent().await;
    let writes = world.writes().len();
    world.apply(&template).await;
    world.settle().await;
    assert_eq!(world.writes().split_off(writes), []);
    assert_eq!(world.writes_after_restart().await, []);

    world.delete_all(&template).await;
    world.until_nothing_is_left(&[]).await;
}

#[tokio::test]
async fn pools_are_scaled_added_and_removed_and_the_cluster_is_deleted() {
    let world = World::start().await;
    let manifest = Manifest::new(&world);
    manifest.provision(&world).await;

    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 3}})).await;
    world.until_value(&world.pool_id("system"), "/properties/count", 3).await;
    world.until_running("aks").await;

    let two_more = Manifest::without_pools(&world, "aks").pool("apps", json!({}));
    two_more.provision(&world).await;
    assert_eq!(world.properties(&world.pool_id("apps"))["mode"], "User");

    world.delete("MachinePool", "aks-apps").await;
    world.until_gone(POOL, "aks-apps").await;
    assert_eq!(world.azure().get(&world.pool_id("apps")), None);
    world.assert_silent().await;

    world.delete("Cluster", "aks").await;
    world.until_nothing_is_left(&["AzureClusterIdentity/identity"]).await;
    assert!(
        world.get("AzureClusterIdentity", "identity").await["metadata"]["finalizers"].is_null()
    );
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn an_edit_while_paused_reaches_azure_only_on_resuming() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    world.annotate("VirtualNetwork", "aks", POLICY, "detach-on-delete").await;
    assert_eq!(
        world.get(CONTROL_PLANE, "aks").await["metadata"]["annotations"][BLOCK_MOVE],
        "true"
    );

    world.set_paused("aks", true).await;
    for (kind, name) in [(CONTROL_PLANE, "aks"), (POOL, "aks-system")] {
        world.until_condition(kind, name, "Paused", |it| it.is_true()).await;
        assert!(world.get(kind, name).await["metadata"]["annotations"][BLOCK_MOVE].is_null());
    }
    for object in world.aso_objects().await {
        assert_eq!(object["metadata"]["annotations"][POLICY], "skip", "{}", object["kind"]);
    }
    let changes = world.changes().len();
    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 2}})).await;
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"additionalTags": {"team": "a"}}})).await;
    world.assert_silent().await;
    assert_eq!(world.changes().len(), changes);

    world.set_paused("aks", false).await;
    world.until_value(&world.pool_id("system"), "/properties/count", 2).await;
    world.until_value(&world.aks_id("aks", "aks"), "/tags/team", "a").await;
    let vnet = world.get("VirtualNetwork", "aks").await;
    assert_eq!(vnet["metadata"]["annotations"][POLICY], "detach-on-delete");
}

#[tokio::test]
async fn an_unreachable_api_server_holds_up_only_the_provider_ids() {
    let world = World::start().await;
    world.set_workload_reachable(false);
    Manifest::new(&world).apply(&world).await;

    world.until("Cluster", "aks", |it| it["status"]["phase"] == "Provisioned").await;
    world
        .until_condition(POOL, "aks-system", "WorkloadClusterReachable", |it| {
            it.reason == "Unreachable"
        })
        .await;
    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 2}})).await;
    world.until_value(&world.pool_id("system"), "/properties/count", 2).await;
    let pool = world.until_ready(POOL, "aks-system").await;
    assert!(pool["spec"]["providerIDList"].is_null());

    world.set_workload_reachable(true);
    let pool =
        world.until(POOL, "aks-system", |it| it["spec"]["providerIDList"][1].is_string()).await;
    assert_eq!(pool["spec"]["providerIDList"].as_array().unwrap().len(), 2);

    // Cluster API would delete the Nodes that left the list.
    world.set_workload_reachable(false);
    world.restart_controller().await;
    let lost = |it: &_| condition(it, "WorkloadClusterReachable").reason == "Unreachable";
    assert_eq!(world.until(POOL, "aks-system", lost).await["spec"], pool["spec"]);
}

#[tokio::test]
async fn helms_nulls_are_unset_fields_and_a_bootstrap_secret_is_never_read() {
    let world = World::start().await;
    let bootstrap =
        json!({"spec": {"template": {"spec": {"bootstrap": {"dataSecretName": "nothing"}}}}});
    let mut manifest = Manifest::new(&world).edit("MachinePool", bootstrap);
    for object in &mut manifest.objects {
        let fields: &[&str] = match text(&object["kind"]) {
            CONTROL_PLANE => &["additionalTags", "virtualNetwork", "extensions", "sshPublicKey"],
            POOL => &["nodeLabels", "taints", "scaling", "availabilityZones"],
            _ => &[],
        };
        fields.iter().for_each(|field| object["spec"][field] = json!(null));
    }
    manifest.provision(&world).await;
    assert!(world.requests().iter().all(|request| request.name != "nothing"));
}
