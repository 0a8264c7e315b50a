//! Clusters in one virtual network.

use capaso_scenarios::{AZURE_CLUSTER, Method, Setup, World};
use serde_json::{Value, json};

use super::{delete, inventory, manifest, provision, rule, subnet};

fn in_makers_vnet(subnets: &[Value]) -> Value {
    json!({"vnet": {"resourceGroup": "maker", "name": "net"}, "subnets": subnets})
}

#[tokio::test]
async fn each_cluster_deletes_its_own_subnet_unless_another_is_in_it() {
    let world = World::start().await;
    let mut lent = subnet("lent", "node", "10.3.0.0/16");
    lent["securityGroup"] = json!({"name": "maker-node-nsg", "securityRules": [rule("web", 300)]});
    let makers = [subnet("maker", "cluster", "10.1.0.0/16"), lent];
    provision(&world, "maker", in_makers_vnet(&makers)).await;
    let guests =
        [subnet("guest", "cluster", "10.2.0.0/16"), json!({"name": "lent", "role": "node"})];
    provision(&world, "guest", in_makers_vnet(&guests)).await;
    world.settle().await;
    let of = |word: &str| {
        inventory(&world).into_iter().filter(|it| it.contains(word)).collect::<Vec<_>>()
    };
    let before = of("guest");
    assert!(before.contains(&"maker/virtualNetworks/net/subnets/guest".to_owned()), "{before:#?}");

    delete(&world, "maker").await;
    world.settle().await;
    world.until_ready(AZURE_CLUSTER, "guest").await;
    assert_eq!(of("guest"), before);
    let lent = world.changes_to(&format!("{}/subnets/lent", world.vnet_id("maker", "net")));
    assert!(lent.iter().all(|call| call.method != Method::DELETE), "{lent:#?}");

    delete(&world, "guest").await;
    let stays = [
        "maker",
        "maker/natGateways/maker-node-natgw-1",
        "maker/networkSecurityGroups/maker-node-nsg",
        "maker/networkSecurityGroups/maker-node-nsg/securityRules/web",
        "maker/publicIPAddresses/pip-maker-node-natgw-1",
        "maker/routeTables/maker-node-routetable",
        "maker/virtualNetworks/net",
        "maker/virtualNetworks/net/subnets/lent",
    ];
    assert_eq!(inventory(&world), stays);
}

#[tokio::test]
async fn a_namesake_in_another_namespace_does_not_get_the_api_load_balancer() {
    let world = World::with(Setup { extra_namespaces: 1, ..Setup::default() }).await;
    provision(&world, "shop", json!({})).await;
    world.settle().await;
    let (before, other) = (world.changes().len(), world.namespace_at(1));

    manifest(other, "shop", json!({})).apply(other).await;
    let is_refused = |it: &capaso_scenarios::Condition| it.message.contains("is another cluster's");
    other.until_condition(AZURE_CLUSTER, "shop", "Ready", is_refused).await;
    world.settle().await;
    assert_eq!(other.get(AZURE_CLUSTER, "shop").await["status"]["ready"], false);
    other.delete("Cluster", "shop").await;
    other.until_gone("Cluster", "shop").await;
    let since = world.changes().split_off(before);
    assert!(since.is_empty(), "{since:#?}");
}
