//! A cluster among resources that were there before it.

use capaso_scenarios::{AZURE_CLUSTER, World, condition};
use serde_json::json;

use super::{LOCATION, delete, inventory, provision, rule, seed_vnet, subnet};

#[tokio::test]
async fn only_what_is_used_is_made_in_a_brought_group_and_vnet_and_only_that_is_deleted() {
    let world = World::start().await;
    let vnet = seed_vnet(&world, "net", "10.30.0.0/16");
    seed_vnet(&world, "hub", "10.99.0.0/16");
    world.azure().seed(&world.group_id("shop"), json!({"location": LOCATION}));
    for (name, cidr) in [("masters", "10.30.0.0/24"), ("old", "10.30.1.0/24")] {
        let id = format!("{vnet}/subnets/{name}");
        world.azure().seed(&id, json!({"properties": {"addressPrefix": cidr}}));
    }
    let gateway = json!({"location": LOCATION, "sku": {"name": "Standard"}});
    world.azure().seed(&world.network_id("shop", "natGateways/theirs"), gateway);
    let (brought, listed) = (world.resources(), inventory(&world));

    let mut new = subnet("new", "node", "10.30.2.0/24");
    new["natGateway"] = json!({"name": "theirs"});
    let guard = json!({"name": "unused", "securityRules": [rule("web", 300)]});
    let cluster = provision(&world, "shop", json!({
        "vnet": {"resourceGroup": "net", "name": "net", "peerings": [{"resourceGroup": "hub", "remoteVnetName": "hub"}]},
        "subnets": [
            {"name": "masters", "role": "control-plane", "securityGroup": guard},
            {"name": "old", "role": "node"},
            new,
        ],
        "apiServerLB": {"type": "Internal", "frontendIPs": [{"name": "in", "privateIP": "10.30.0.100"}]},
        "nodeOutboundLB": {},
    }))
    .await;

    let made: Vec<_> = inventory(&world).into_iter().filter(|it| !listed.contains(it)).collect();
    let expected = [
        "hub/virtualNetworks/hub/virtualNetworkPeerings/hub-To-net",
        "net/networkSecurityGroups/shop-node-nsg",
        "net/routeTables/shop-node-routetable",
        "net/virtualNetworks/net/subnets/new",
        "net/virtualNetworks/net/virtualNetworkPeerings/net-To-hub",
        "shop/loadBalancers/shop",
        "shop/loadBalancers/shop-internal-lb",
        "shop/privateDnsZones/shop.capz.io",
        "shop/privateDnsZones/shop.capz.io/A/apiserver",
        "shop/privateDnsZones/shop.capz.io/virtualNetworkLinks/hub-link",
        "shop/privateDnsZones/shop.capz.io/virtualNetworkLinks/net-link",
        "shop/publicIPAddresses/pip-shop-node-outbound",
    ];
    assert_eq!(made, expected);
    let endpoint = json!({"host": "apiserver.shop.capz.io", "port": 6443});
    assert_eq!(cluster["spec"]["controlPlaneEndpoint"], endpoint);
    assert_eq!(cluster["status"]["subnets"][1]["cidrBlocks"], json!(["10.30.1.0/24"]));
    let unapplied = condition(&cluster, "SpecApplied").message;
    assert!(unapplied.ends_with("subnets[0].securityGroup.securityRules[0]"), "{unapplied}");
    assert_eq!(world.writes_after_restart().await, []);

    delete(&world, "shop").await;
    assert_eq!(inventory(&world), listed);
    for id in brought.keys() {
        assert!(world.changes_to(id).is_empty(), "{id} was written to");
    }
    let deletions = world.refusals().into_iter().filter(|it| it.starts_with("DELETE"));
    assert_eq!(deletions.collect::<Vec<_>>(), [""; 0]);
}

#[tokio::test]
async fn a_brought_public_ip_gives_the_endpoint_its_name_and_stays() {
    let world = World::start().await;
    world.azure().seed(&world.group_id("shop"), json!({"location": LOCATION}));
    let names = json!({"domainNameLabel": "famous", "fqdn": "famous.westus2.cloudapp.azure.com"});
    let ip = json!({"location": LOCATION, "sku": {"name": "Standard"}, "properties": {"dnsSettings": names}});
    world.azure().seed(&world.network_id("shop", "publicIPAddresses/famous"), ip);

    let frontend = json!({"name": "door", "publicIP": {"name": "famous"}});
    provision(&world, "shop", json!({"apiServerLB": {"frontendIPs": [frontend]}})).await;
    let cluster = world.get(AZURE_CLUSTER, "shop").await;
    assert_eq!(cluster["spec"]["controlPlaneEndpoint"]["host"], names["fqdn"]);

    delete(&world, "shop").await;
    assert_eq!(inventory(&world), ["shop", "shop/publicIPAddresses/famous"]);
}
