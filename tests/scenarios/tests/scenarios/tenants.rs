//! What a user with rights in one namespace cannot get capaso to do. `identity` has the Secrets and
//! identities of other namespaces, and `aso_native::resources` the kinds that cannot be declared.

use capaso_scenarios::{CONTROL_PLANE, IDENTITY, Manifest, POOL, Setup, World, condition};
use serde_json::json;
use tokio::net::TcpListener;

async fn two_tenants(flags: &[&str]) -> World {
    let flags = flags.iter().map(|it| it.to_string()).collect();
    World::with(Setup { extra_namespaces: 1, flags, ..Setup::default() }).await
}

#[tokio::test]
async fn a_version_in_a_spec_leads_to_no_other_namespace() {
    let world = two_tenants(&[]).await;
    let (own, other) = (world.namespace_at(0), world.namespace_at(1));
    let cluster = |name: &str, spec| {
        json!({
            "apiVersion": "containerservice.azure.com/v20260501storage",
            "kind": "ManagedCluster",
            "metadata": {"name": name, "annotations": {"serviceoperator.azure.com/reconcile-policy": "skip"}},
            "spec": spec,
        })
    };
    let owner = json!({"armId": world.group_id("any")});
    other
        .apply_all(&[cluster("theirs", json!({"owner": owner, "dnsPrefix": "confidential"}))])
        .await;

    // Adoption copies an object into new ones, as it reads at the version that it was written in.
    let version =
        format!("v20260501storage/namespaces/{}/managedclusters/theirs?", other.namespace());
    own.apply_all(&[cluster("mine", json!({"owner": owner, "originalVersion": version}))]).await;
    own.annotate("ManagedCluster", "mine", "sigs.k8s.io/cluster-api-provider-azure-adopt", "true")
        .await;
    let has_tried = async {
        while !world.controller().log_tail(20).contains("mine") {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    world.within("capaso to take it up", has_tried).await;

    assert!(world.requests().iter().all(|it| it.name != "theirs"), "{:#?}", world.requests());
    assert!(own.everything().await.iter().all(|it| !it.to_string().contains("confidential")));
}

#[tokio::test]
async fn no_file_of_the_pod_is_read_for_a_certificate_path() {
    let world = World::start().await;
    let path = world.controller().kubeconfig().display().to_string();
    let identity = json!({"spec": {"type": "ServicePrincipalCertificate", "certPath": path}});
    Manifest::new(&world).edit(IDENTITY, identity).apply(&world).await;
    world
        .until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "CertificateNotFound")
        .await;
    assert_eq!(world.find("Secret", "aks-aso-secret").await, None);
}

#[tokio::test]
async fn a_workload_api_server_that_hangs_costs_no_node_and_holds_up_nobody() {
    // With one pass at a time, any that waited would stop all.
    let world = two_tenants(&["--concurrency=1"]).await;
    Manifest::new(&world).provision(&world).await;
    let nodes = world.get(POOL, "aks-system").await["spec"]["providerIDList"].take();

    // It takes connections, and never says a word.
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = json!({"server": format!("https://{}", mute.local_addr().unwrap()), "insecure-skip-tls-verify": true});
    let kubeconfig = json!({
        "clusters": [{"name": "c", "cluster": server}],
        "users": [{"name": "u", "user": {"token": "t"}}],
        "contexts": [{"name": "x", "context": {"cluster": "c", "user": "u"}}],
        "current-context": "x",
    });
    let metadata = json!({"ownerReferences": null, "annotations": {"capaso/controller": null}});
    world
        .patch(
            "Secret",
            "aks-kubeconfig",
            json!({"metadata": metadata, "stringData": {"value": kubeconfig.to_string()}}),
        )
        .await;

    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 2}})).await;
    let neighbour = world.namespace_at(1);
    Manifest::named(neighbour, "next-door").provision(neighbour).await;
    world.until_value(&world.pool_id("system"), "/properties/count", 2).await;
    let pool = world
        .until(POOL, "aks-system", |it| {
            condition(it, "WorkloadClusterReachable").reason == "Unreachable"
        })
        .await;
    assert_eq!(pool["spec"]["providerIDList"], nodes);
    assert!(
        condition(&pool, "WorkloadClusterReachable").message.contains("does not answer"),
        "{pool}"
    );
}
