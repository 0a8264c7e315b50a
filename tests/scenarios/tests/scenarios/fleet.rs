//! What is attached to a cluster: fleet membership, extensions and private endpoints.

use capaso_scenarios::{CONTROL_PLANE, Manifest, Method, World};
use serde_json::json;

fn seed_fleet(world: &World, subscription: &str, name: &str) -> String {
    let group = format!("{subscription}/resourceGroups/fleets");
    let id = format!("{group}/providers/Microsoft.ContainerService/fleets/{name}");
    if world.azure().get(&group).is_none() {
        world.azure().seed(&group, json!({"location": "westus2"}));
    }
    world.azure().seed(&id, json!({"location": "westus2"}));
    id
}

#[tokio::test]
async fn a_cluster_joins_changes_and_leaves_fleets() {
    let world = World::start().await;
    let elsewhere = world.variable("AZURE_SUBSCRIPTION_ID").replacen('0', "f", 1);
    let near = seed_fleet(&world, world.subscription(), "near");
    let far = seed_fleet(&world, &format!("/subscriptions/{elsewhere}"), "far");
    let (in_near, in_far) = (format!("{near}/members/aks"), format!("{far}/members/aks"));
    let member =
        json!({"managerName": "near", "managerResourceGroup": "fleets", "group": "canary"});
    Manifest::new(&world).spec(json!({"fleetsMember": member})).provision(&world).await;
    assert_eq!(world.properties(&in_near)["group"], "canary");
    assert_eq!(world.properties(&in_near)["clusterResourceId"], world.aks_id("aks", "aks"));

    let leaving = world.azure().hold(&in_near);
    let member = json!({"managerName": "far", "managerSubscriptionID": elsewhere});
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"fleetsMember": member}})).await;
    world
        .until_azure(|_| world.changes_to(&in_near).iter().any(|it| it.method == Method::DELETE))
        .await;
    world.settle().await;
    assert_eq!(world.azure().get(&in_far), None);
    drop(leaving);
    world.until_value(&in_far, "/properties/group", "canary").await;
    assert_eq!(world.azure().get(&in_near), None);

    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"fleetsMember": null}})).await;
    world.until_azure(|azure| azure.get(&in_far).is_none()).await;
    world
        .until_list("Secret", |all| {
            all.iter().all(|it| !it["metadata"]["name"].to_string().contains("aso-secret-"))
        })
        .await;
    world.assert_silent().await;
    assert!([&near, &far].iter().all(|fleet| {
        world.azure().journal(fleet).iter().all(|it| it.id != **fleet || it.method == Method::GET)
    }));
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn a_cluster_leaves_its_fleet_first_even_while_the_member_is_updating() {
    let world = World::start().await;
    let member = format!("{}/members/aks", seed_fleet(&world, world.subscription(), "fleet"));
    let spec = json!({"fleetsMember": {"managerName": "fleet", "managerResourceGroup": "fleets"}});
    Manifest::new(&world).spec(spec).provision(&world).await;
    let updating = world.azure().hold(&member);
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"fleetsMember": {"group": "late"}}})).await;
    world.until_azure(|_| world.properties(&member)["provisioningState"] == "Updating").await;

    world.delete("Cluster", "aks").await;
    world.until("FleetsMember", "aks", |it| it["metadata"]["deletionTimestamp"].is_string()).await;
    drop(updating);
    world.until_gone("Cluster", "aks").await;
    let deleted =
        world.changes().into_iter().filter(|it| it.method == Method::DELETE && it.status < 400);
    assert_eq!(
        deleted.map(|it| it.id).take(2).collect::<Vec<_>>(),
        [member, world.aks_id("aks", "aks")]
    );
    assert_eq!(world.resources().len(), 2, "the fleet and its group");
}

#[tokio::test]
async fn extensions_and_private_endpoints_go_when_they_leave_the_spec() {
    let world = World::start().await;
    let vault = format!("{}/providers/Microsoft.KeyVault/vaults/keys", world.group_id("shared"));
    let endpoint = |name: &str| json!({"name": name, "privateLinkServiceConnections": [{"name": "vault", "privateLinkServiceID": vault, "groupIDs": ["vault"]}]});
    let spec = |names: &[&str]| {
        let extensions: Vec<_> = names
            .iter()
            .map(|name| json!({"name": name, "extensionType": format!("type.{name}")}))
            .collect();
        let endpoints: Vec<_> = names.iter().map(|name| endpoint(name)).collect();
        json!({"extensions": extensions, "virtualNetwork": {"subnet": {"privateEndpoints": endpoints}}})
    };
    let named = |name: &str| {
        world.resources().keys().filter(|id| id.ends_with(&format!("/{name}"))).count()
    };
    let manifest = Manifest::new(&world).spec(spec(&["stays", "goes"]));
    manifest.provision(&world).await;
    assert_eq!([named("stays"), named("goes")], [2, 2]);

    world.patch(CONTROL_PLANE, "aks", json!({"spec": spec(&["stays"])})).await;
    world.until_ready(CONTROL_PLANE, "aks").await;
    assert_eq!([named("stays"), named("goes")], [2, 0]);

    manifest.delete(&world).await;
    world.until_nothing_is_left(&[]).await;
    assert_eq!(world.refusals(), [""; 0]);
}
