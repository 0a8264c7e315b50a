//! What goes wrong shows on the object that the user applied, and mends without a restart.

use capaso_scenarios::{
    AsoOptions, CONTROL_PLANE, IDENTITY, Manifest, Method, Options, POOL, World, condition,
};
use serde_json::json;

const QUOTA: &str = "Insufficient regional vcpu quota left for location westus2";

#[tokio::test]
async fn a_quota_error_stays_on_the_pool_until_a_retry_succeeds() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    let id = world.pool_id("system");
    let quota = world.azure().fail(Method::PUT, &id, 400, "ErrCode_InsufficientVCPUQuota", QUOTA);
    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 3}})).await;
    let ready =
        world.until_condition(POOL, "aks-system", "Ready", |it| it.message.contains(QUOTA)).await;
    assert!(
        ready.message.contains("ManagedClustersAgentPool aks-system")
            && ready.message.contains("capaso/retry")
    );
    world.until_event(POOL, "aks-system", "Failed").await;

    // ASO erases its error while an attempt is running.
    drop(quota);
    let (running, sent) = (world.azure().hold(&id), world.changes_to(&id).len());
    world.annotate(POOL, "aks-system", "capaso/retry", "1").await;
    world.until_azure(|_| world.changes_to(&id).len() > sent).await;
    world.settle().await;
    assert!(condition(&world.get(POOL, "aks-system").await, "Ready").message.contains(QUOTA));

    drop(running);
    world.until_ready(POOL, "aks-system").await;
    assert_eq!(world.properties(&id)["count"], 3);
}

#[tokio::test]
async fn an_error_in_the_first_put_shows_on_its_pools_and_is_retried_from_there() {
    let world = World::start().await;
    let quota =
        world.azure().fail(Method::PUT, &world.aks_id("aks", "aks"), 400, "QuotaExceeded", QUOTA);
    let manifest = Manifest::new(&world);
    manifest.apply(&world).await;
    for (kind, name) in [(CONTROL_PLANE, "aks"), (POOL, "aks-system")] {
        world.until_condition(kind, name, "Ready", |it| it.message.contains(QUOTA)).await;
    }
    drop(quota);
    world.annotate(POOL, "aks-system", "capaso/retry", "now").await;
    manifest.until_ready(&world).await;
}

#[tokio::test]
async fn each_missing_thing_is_named_and_awaited() {
    let aso =
        AsoOptions { without: vec!["ManagedClustersAgentPool".into()], ..AsoOptions::default() };
    let world = World::own_bed(Options { aso: Some(aso), ..Options::default() }).await;
    let secret =
        json!({"spec": {"type": "ServicePrincipal", "clientSecret": {"name": "password"}}});
    let manifest = Manifest::without_pools(&world, "aks").edit(IDENTITY, secret);
    let says = |kind, name, words: &'static str| {
        world.until_condition(kind, name, "Ready", move |it| {
            it.is_false() && it.message.contains(words)
        })
    };

    manifest.clone().without(IDENTITY).apply(&world).await;
    says(CONTROL_PLANE, "aks", "/identity does not exist").await;
    manifest.apply(&world).await;
    says(CONTROL_PLANE, "aks", "/password does not exist").await;
    world.apply("{apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {clientSecret: s}}").await;
    world
        .until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "SystemPoolMissing")
        .await;
    assert_eq!(world.changes_to(&world.aks_id("aks", "aks")).len(), 0);

    let manifest = manifest.pool("system", json!({"mode": "System"}));
    manifest.apply(&world).await;
    says(
        POOL,
        "aks-system",
        "add containerservice.azure.com/ManagedClustersAgentPool to ASO's --crd-pattern",
    )
    .await;
    world.bed().management.add_aso_kind("ManagedClustersAgentPool").await.unwrap();
    manifest.until_ready(&world).await;
}

#[tokio::test]
async fn a_malformed_object_holds_up_no_other() {
    let world = World::start().await;
    let patches = json!({"asoManagedClusterPatches": ["{hunter2"]});
    Manifest::named(&world, "broken").spec(patches).apply(&world).await;
    let bad_pool = json!({"asoManagedClustersAgentPoolPatches": ["[1]"]});
    Manifest::new(&world).pool("bad", bad_pool).apply(&world).await;

    let ready = world
        .until_condition(CONTROL_PLANE, "broken", "Ready", |it| it.reason == "InvalidSpec")
        .await;
    assert!(
        ready.message.starts_with("spec.asoManagedClusterPatches[0]: ")
            && !ready.message.contains("hunter2")
    );
    world.until_condition(POOL, "aks-bad", "Ready", |it| it.reason == "InvalidSpec").await;
    world.until("MachinePool", "aks-system", |it| it["status"]["phase"] == "Running").await;
    assert_eq!(world.azure().get(&world.group_id("broken")), None);
}

#[tokio::test]
async fn an_edit_reaches_a_group_that_policy_refused() {
    let world = World::start().await;
    let _policy = world.azure().require_tag(world.subscription(), "owner");
    let manifest = Manifest::new(&world);
    manifest.apply(&world).await;
    let refused =
        |it: &capaso_scenarios::Condition| it.message.contains("RequestDisallowedByPolicy");
    world.until_condition(CONTROL_PLANE, "aks", "ResourceGroupReady", refused).await;

    manifest.spec(json!({"additionalTags": {"owner": "platform"}})).provision(&world).await;
}

#[tokio::test]
async fn a_stopped_or_failed_cluster_shows_on_the_control_plane() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    let states = [
        (json!({"powerState": {"code": "Stopped"}}), "Stopped"),
        (json!({"powerState": {"code": "Running"}, "provisioningState": "Failed"}), "Degraded"),
    ];
    // Under `skip`, each new spec makes ASO read the cluster, as its hourly sync would.
    world
        .annotate("ManagedCluster", "aks", "serviceoperator.azure.com/reconcile-policy", "skip")
        .await;
    for (properties, reason) in states {
        world.settle().await;
        world.azure().edit(&world.aks_id("aks", "aks"), json!({"properties": properties}));
        world
            .patch(CONTROL_PLANE, "aks", json!({"spec": {"additionalTags": {"look": reason}}}))
            .await;
        world
            .until_condition(CONTROL_PLANE, "aks", "AzureResourceAvailable", |it| {
                it.reason == reason
            })
            .await;
        let control_plane = world.get(CONTROL_PLANE, "aks").await;
        assert!(condition(&control_plane, "Ready").is_false());
        assert_eq!(control_plane["status"]["initialization"]["controlPlaneInitialized"], true);
    }
}
