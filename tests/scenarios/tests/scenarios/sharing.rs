//! Clusters whose names or resources meet.

use capaso_scenarios::{CONTROL_PLANE, Manifest, Setup, World};
use serde_json::json;

#[tokio::test]
async fn equal_names_in_different_groups_do_not_collide() {
    let world = World::start().await;
    let spec = json!({
        "virtualNetwork": {"name": "vnet", "subnet": {"name": "nodes"}},
        "extensions": [{"name": "flux", "extensionType": "microsoft.flux"}],
    });
    let [one, two] = ["one", "two"].map(|name| Manifest::named(&world, name).spec(spec.clone()));
    tokio::join!(one.provision(&world), two.provision(&world));
    let of_two =
        || world.resources().into_keys().filter(|id| id.contains("/two")).collect::<Vec<_>>();
    let before = of_two();
    for ending in ["/subnets/nodes", "/agentPools/system", "/extensions/flux"] {
        assert_eq!(
            world.resources().keys().filter(|id| id.ends_with(ending)).count(),
            2,
            "{ending}"
        );
    }

    world.delete("Cluster", "one").await;
    world.until_gone("Cluster", "one").await;
    assert_eq!(world.azure().get(&world.group_id("one")), None);
    assert_eq!(of_two(), before);
    world.assert_silent().await;
}

/// The cluster `maker` creates a vnet in its group, and `guest` adds a subnet to it.
async fn share_a_vnet(order: [&str; 2], cascade: &str) -> World {
    let world = World::start().await;
    let network = |subnet: &str, cidr: &str| json!({"virtualNetwork": {"resourceGroup": "maker", "name": "hub", "subnet": {"name": subnet, "cidrBlock": cidr}}});
    Manifest::named(&world, "maker").spec(network("maker", "10.1.0.0/16")).provision(&world).await;
    Manifest::named(&world, "guest").spec(network("guest", "10.2.0.0/16")).provision(&world).await;
    world.settle().await;

    let [first, second] = order;
    world
        .kubectl(&["delete", "cluster", first, "--wait=false", &format!("--cascade={cascade}")])
        .await;
    world.until_gone("Cluster", first).await;
    assert_eq!(world.azure().get(&world.aks_id(first, first)), None);
    world.settle().await;
    world.until_ready(CONTROL_PLANE, second).await;
    let subnet = format!("{}/subnets/{second}", world.vnet_id("maker", "hub"));
    assert!(
        world.azure().get(&subnet).is_some()
            && world.azure().get(&world.aks_id(second, second)).is_some()
    );

    world
        .kubectl(&["delete", "cluster", second, "--wait=false", &format!("--cascade={cascade}")])
        .await;
    world.until_empty(&["AzureClusterIdentity/identity"]).await;
    world
}

fn assert_only_the_shared_network_stays(world: &World) {
    let left: Vec<_> = world.resources().into_keys().collect();
    assert_eq!(left, [world.group_id("maker"), world.vnet_id("maker", "hub")]);
}

#[tokio::test]
async fn a_shared_vnet_outlives_its_maker() {
    let world = share_a_vnet(["maker", "guest"], "background").await;
    assert_only_the_shared_network_stays(&world);
    assert!(
        world
            .events(CONTROL_PLANE, "maker")
            .await
            .iter()
            .any(|event| event.reason == "ResourceKept")
    );
}

#[tokio::test]
async fn a_shared_vnet_outlives_its_maker_in_a_foreground_cascade() {
    assert_only_the_shared_network_stays(&share_a_vnet(["maker", "guest"], "foreground").await);
}

#[tokio::test]
async fn a_vnet_that_is_no_longer_shared_goes_with_its_maker() {
    share_a_vnet(["guest", "maker"], "foreground")
        .await
        .until_nothing_is_left(&["AzureClusterIdentity/identity"])
        .await;
}

#[tokio::test]
async fn a_namesake_in_another_namespace_takes_nothing() {
    let world = World::with(Setup { extra_namespaces: 1, ..Setup::default() }).await;
    Manifest::new(&world).provision(&world).await;
    world.settle().await;
    let (before, other) = (world.resources(), world.namespace_at(1));

    let adopt = json!({"metadata": {"annotations": {"sigs.k8s.io/cluster-api-provider-azure-adopt": "true"}}});
    let namesake = Manifest::new(other)
        .edit(CONTROL_PLANE, adopt)
        .spec(json!({"additionalTags": {"second": "yes"}}));
    namesake.apply(other).await;
    other.until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "OwnedElsewhere").await;
    assert!(other.find("Secret", "aks-aso-kubeconfig").await.is_none());
    namesake.delete(other).await;
    other.until_empty(&[]).await;
    assert_eq!(world.resources(), before);
}
