//! A network that changes, by its spec and by the cloud provider.

use capaso_scenarios::{AZURE_CLUSTER, Method, World, condition};
use serde_json::{Value, json};

use super::{LOCATION, delete, inventory, manifest, provision, rule, seed_vnet, subnet};

async fn change(world: &World, spec: Value) -> Value {
    world.patch(AZURE_CLUSTER, "shop", json!({"spec": spec})).await;
    world.until_ready(AZURE_CLUSTER, "shop").await
}

#[tokio::test]
async fn what_leaves_the_spec_leaves_azure_and_makes_room_for_what_replaces_it() {
    let world = World::start().await;
    let hub = seed_vnet(&world, "hub", "172.16.0.0/16");
    let store =
        format!("{}/providers/Microsoft.Storage/storageAccounts/store", world.group_id("hub"));
    world.azure().seed(&store, json!({"location": LOCATION}));
    let web = |rules: &[Value], endpoints: Value| {
        let guard = json!({"name": "web", "securityRules": rules});
        json!({"name": "web", "role": "node", "securityGroup": guard, "privateEndpoints": endpoints})
    };
    let connection = json!({"name": "store", "privateLinkServiceID": store, "groupIDs": ["blob"]});
    let endpoints = json!([{"name": "store", "privateLinkServiceConnections": [connection]}]);
    let rules = [rule("first", 300), rule("second", 310), rule("old", 320), rule("gone", 330)];
    let network = |peerings: Value, subnets: Value| json!({"vnet": {"name": "net", "peerings": peerings}, "subnets": subnets});
    let peerings = json!([{"resourceGroup": "hub", "remoteVnetName": "hub"}]);
    let subnets = json!([
        {"name": "batch", "role": "node"},
        web(&rules, endpoints),
        subnet("typo", "node", "10.9.0.0/24"),
    ]);
    provision(&world, "shop", network(peerings, subnets)).await;
    let peering = world.properties(&format!("{hub}/virtualNetworkPeerings/hub-To-net"));
    assert_eq!(peering["peeringState"], "Connected");
    let before = inventory(&world);

    let rules = [rule("first", 310), rule("second", 300), rule("new", 320)];
    let subnets = json!([web(&rules, json!([])), subnet("mended", "node", "10.9.0.0/24")]);
    change(&world, json!({"networkSpec": network(json!([]), subnets)})).await;

    let after = inventory(&world);
    let only = |these: &[String], not: &[String]| -> Vec<String> {
        these.iter().filter(|it| !not.contains(it)).cloned().collect()
    };
    let gone = [
        "hub/virtualNetworks/hub/virtualNetworkPeerings/hub-To-net",
        "shop/natGateways/shop-node-natgw-1",
        "shop/networkSecurityGroups/web/securityRules/gone",
        "shop/networkSecurityGroups/web/securityRules/old",
        "shop/privateEndpoints/store",
        "shop/publicIPAddresses/pip-shop-node-natgw-1",
        "shop/virtualNetworks/net/subnets/batch",
        "shop/virtualNetworks/net/subnets/typo",
        "shop/virtualNetworks/net/virtualNetworkPeerings/net-To-hub",
    ];
    assert_eq!(only(&before, &after), gone);
    let new = [
        "shop/networkSecurityGroups/web/securityRules/new",
        "shop/virtualNetworks/net/subnets/mended",
    ];
    assert_eq!(only(&after, &before), new);
    for (name, priority) in [("first", 310), ("second", 300), ("new", 320)] {
        let id =
            world.network_id("shop", &format!("networkSecurityGroups/web/securityRules/{name}"));
        assert_eq!(world.properties(&id)["priority"], priority, "{name}");
    }
    // It has moved up in the list, and kept the range of its first position.
    let web = world.properties(&format!("{}/subnets/web", world.vnet_id("shop", "net")));
    assert_eq!(web["addressPrefix"], "10.2.0.0/16");
    let invalid: Vec<_> = world.changes().into_iter().filter(|it| it.status == 400).collect();
    assert!(invalid.is_empty(), "{invalid:#?}");
    world.assert_silent().await;
}

#[tokio::test]
async fn a_removed_subnet_waits_for_its_last_machine() {
    let world = World::start().await;
    let [all, spare] =
        [subnet("all", "cluster", "10.0.0.0/16"), subnet("spare", "node", "10.1.0.0/16")];
    let placed = json!({"networkInterfaces": [{"subnetName": "spare"}]});
    let cluster = manifest(&world, "shop", json!({"subnets": [all, spare]}));
    cluster.machine("node", placed).apply(&world).await;
    world.until("Machine", "node", |it| it["spec"]["providerID"].is_string()).await;

    world.patch(AZURE_CLUSTER, "shop", json!({"spec": {"networkSpec": {"subnets": [all]}}})).await;
    world.until_condition(AZURE_CLUSTER, "shop", "Ready", |it| it.reason == "SubnetInUse").await;
    world.settle().await;
    assert!(world.changes().iter().all(|call| call.method != Method::DELETE));

    world.delete("Machine", "node").await;
    world.until_ready(AZURE_CLUSTER, "shop").await;
    assert_eq!(world.names_in("subnets"), ["all"]);
    assert_eq!(world.names_in("natGateways"), ["shop-natgw"]);
}

#[tokio::test]
async fn what_the_cloud_provider_adds_survives_every_put_and_does_not_hold_up_the_deletion() {
    let world = World::start().await;
    provision(&world, "shop", json!({"nodeOutboundLB": {}})).await;
    world.settle().await;
    let id = |path: &str| world.network_id("shop", path);
    let service = json!({
        "priority": 500, "direction": "Inbound", "access": "Allow", "protocol": "Tcp",
        "sourceAddressPrefix": "Internet", "sourcePortRange": "*",
        "destinationAddressPrefix": "*", "destinationPortRange": "80",
    });
    let route = json!({"addressPrefix": "192.168.0.0/24", "nextHopType": "VnetLocal"});
    let added = [
        (id("loadBalancers/shop"), "backendAddressPools", json!({})),
        (id("networkSecurityGroups/shop-node-nsg"), "securityRules", service),
        (id("routeTables/shop-node-routetable"), "routes", route),
    ];
    for (id, list, properties) in &added {
        let edited = world.azure().update(id, |body| {
            let had = body["properties"][list].as_array().into_iter().flatten().cloned();
            let part = json!({"name": "foreign", "properties": properties});
            body["properties"][list] = had.chain([part]).collect();
        });
        assert_eq!(edited, Ok(()));
    }
    let subnet = json!({"id": id("virtualNetworks/shop-vnet/subnets/shop-node-subnet")});
    let frontends = json!([{"name": "service", "properties": {"subnet": subnet}}]);
    let properties = json!({"frontendIPConfigurations": frontends});
    let internal =
        json!({"location": LOCATION, "sku": {"name": "Standard"}, "properties": properties});
    world.azure().seed(&id("loadBalancers/shop-internal"), internal);

    // Resuming has ASO send every spec again, as its resync does.
    let puts = |id: &str| world.changes_to(id).iter().filter(|it| it.method == Method::PUT).count();
    let before = added.each_ref().map(|(id, ..)| puts(id));
    world.set_paused("shop", true).await;
    world.until_condition(AZURE_CLUSTER, "shop", "Paused", |it| it.is_true()).await;
    world.set_paused("shop", false).await;
    world.until_azure(|_| puts(&added[1].0) > before[1] && puts(&added[2].0) > before[2]).await;
    world.restart_controller().await;
    let outbound = json!({"nodeOutboundLB": {"frontendIPsCount": 2}});
    let cluster =
        change(&world, json!({"additionalTags": {"a": "b"}, "networkSpec": outbound})).await;

    for (id, list, _) in &added {
        let parts = world.properties(id)[list].take();
        assert!(
            parts.as_array().unwrap().iter().any(|it| it["name"] == "foreign"),
            "{id}: {parts}"
        );
    }
    assert_eq!(world.azure().get(&added[1].0).unwrap()["tags"]["a"], "b");
    assert_eq!(puts(&added[0].0), before[0], "the node load balancer is sent only once");
    let kept = condition(&cluster, "CreateOnlyFieldsMatch").message;
    assert!(kept.contains("nodeOutboundLB.frontendIPsCount stays 1"), "{kept}");
    assert_eq!(world.names_in("publicIPAddresses").len(), 3);

    delete(&world, "shop").await;
    assert_eq!(inventory(&world), [""; 0]);
}
