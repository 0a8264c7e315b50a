//! MachineDeployments on a classic control plane, whose pods take their addresses from the subnet.

use capaso_scenarios::{AZURE_MACHINE, CONTROL_PLANE, World};
use serde_json::{Value, json};

use super::{
    Boot, NODE_GROUP, WORKERS, addresses, assert_no_admin_credential, drain_and_delete, flavor,
    labels, machine_of, seed_load_balancer, variant,
};

fn kubelet(name: &str, value: &str) -> Value {
    let arguments = json!([{"name": name, "value": value}]);
    json!({"joinConfiguration": {"nodeRegistration": {"kubeletExtraArgs": arguments}}})
}

#[tokio::test]
async fn machines_join_a_classic_cluster_or_say_why_not_and_go_with_it() {
    let world = World::start().await;
    let (cluster, workers) = flavor(&world);
    let subnet = json!({"name": "nodes", "cidrBlock": "10.1.0.0/25"});
    let vnet = json!({"name": "net", "cidrBlock": "10.1.0.0/16", "subnet": subnet});
    cluster.spec(json!({"networkPlugin": "azure", "virtualNetwork": vnet})).provision(&world).await;
    let way_out = seed_load_balancer(&world);
    let status = world.get(CONTROL_PLANE, "aks").await["status"].take();
    assert_eq!(status["externalManagedControlPlane"], true);

    let held = world.azure().hold(&world.vm_id(NODE_GROUP, &format!("{WORKERS}-*")));
    let from = json!({"secret": {"name": "aks-kubeconfig", "key": "value"}});
    let admin = json!({"files": [{"path": "/etc/kubernetes/admin.conf", "contentFrom": from}]});
    let five = json!({"networkInterfaces": [{"privateIPConfigs": 5}]});
    for deployment in [
        variant(&workers, "admin", admin, json!({})),
        variant(&workers, "greedy", kubelet("max-pods", "110"), json!({})),
        variant(&workers, "small", kubelet("node-labels", "team=blue"), five),
        workers,
    ] {
        deployment.apply(&world).await;
    }

    for (deployment, reason, words) in [
        ("admin", "BootstrapDataRefused", "admin credential. Remove the kubeconfig file"),
        ("greedy", "SubnetTooSmall", "123 addresses, AKS's nodes take 31, and this one needs 110"),
    ] {
        let machine = machine_of(&world, deployment).await;
        let ready =
            world.until_condition(AZURE_MACHINE, &machine, "Ready", |it| it.reason == reason).await;
        assert!(ready.message.contains(words), "{ready}");
    }
    let (machine, small) = (machine_of(&world, WORKERS).await, machine_of(&world, "small").await);
    world.until_joined(&small).await;
    // ASO's object has the data only while the VM is being created.
    world.until_azure(|azure| azure.get(&world.vm_id(NODE_GROUP, &machine)).is_some()).await;
    assert!(assert_no_admin_credential(&world).await >= 3);
    drop(held);
    let joined = world.until_joined(&machine).await;
    assert_eq!(world.names_in("virtualMachines"), [&*machine, &small]);
    assert_eq!(world.names_in("networkInterfaces").len(), 2, "refused machines get nothing");
    assert_eq!(world.nodes_of(&world.aks_id("aks", "aks")).await.len(), 3);

    let subnet = format!("{}/subnets/nodes", world.vnet_id("aks", "net"));
    let all = addresses(&world, &machine);
    assert_eq!((all.len(), addresses(&world, &small).len()), (30, 5));
    assert!(all.iter().all(|it| it["subnet"]["id"] == subnet));
    let pools = all.iter().filter_map(|it| it["loadBalancerBackendAddressPools"].get(0));
    assert_eq!(Vec::from_iter(pools), [&json!({"id": way_out})]);
    let own = json!([
        {"type": "InternalDNS", "address": machine},
        {"type": "InternalIP", "address": all[0]["privateIPAddress"]},
    ]);
    assert_eq!(joined["status"]["addresses"], own, "the pods' addresses are not the machine's");

    for (vm, pods, more) in [(&machine, "30", ""), (&small, "5", ",team=blue")] {
        let labels = labels(&[]) + more;
        let expected =
            json!({"cloud-provider": "external", "max-pods": pods, "node-labels": labels});
        assert_eq!(Boot::of(&world, vm).kubelet_arguments(), expected);
    }
    let config = world.secret(&format!("{WORKERS}-azure-json"), "worker-node-azure.json").await;
    let config: Value = serde_json::from_str(&config).unwrap();
    let found = ["resourceGroup", "vnetResourceGroup", "vnetName", "subnetName", "location"];
    assert_eq!(found.map(|it| &config[it]), [NODE_GROUP, "aks", "net", "nodes", "westus2"]);
    assert_eq!([&config["aadClientId"], &config["aadClientSecret"]], [&Value::Null; 2]);
    assert_eq!(world.refusals(), [""; 0]);
    assert_eq!(world.writes_after_restart().await, []);

    let workload = world.bed().workload.server().objects().unwrap();
    drain_and_delete(&world, &workload, &small).await;

    world.delete("Cluster", "aks").await;
    world.until_nothing_is_left(&["AzureClusterIdentity/identity"]).await;
}
