//! A pool under Ignition on an ASO-native control plane, in an overlay network that AKS made.

use capaso_scenarios::{ASO_CONTROL_PLANE, MACHINE_POOL, Manifest, POOL_MACHINE, World};
use serde_json::{Value, json};

use super::{
    Boot, NODE_GROUP, addresses, assert_no_admin_credential, expire, labels, name,
    seed_load_balancer,
};

const POOL: &str = "own";
const BOOTSTRAP: &str = "bootstrap.cluster.x-k8s.io";

/// Waits until the pool runs with this many machines, and returns their names.
async fn until_size(world: &World, size: usize) -> Vec<String> {
    let machines = world.until_machines(size).await;
    world.until_running("aks").await;
    let names: Vec<String> = machines.iter().map(|it| name(it).to_owned()).collect();
    assert_eq!(world.names_in("virtualMachines"), names);
    names
}

#[tokio::test]
async fn a_pool_joins_an_aso_native_cluster_once_its_subnet_is_known() {
    let world = World::start().await;
    let mut cluster = Manifest::aso_native(&world);
    cluster.provision(&world).await;
    let way_out = seed_load_balancer(&world);
    let vnet = world.vnet_id(NODE_GROUP, "aks-vnet-12345678");
    let subnet = format!("{vnet}/subnets/aks-subnet");
    let space = json!({"addressSpace": {"addressPrefixes": ["10.224.0.0/12"]}});
    world.azure().seed(&vnet, json!({"location": "westus2", "properties": space}));
    world.azure().seed(&subnet, json!({"properties": {"addressPrefix": "10.224.0.0/16"}}));
    let status = world.get(ASO_CONTROL_PLANE, "aks").await["status"].take();
    assert_eq!(status["externalManagedControlPlane"], true);

    cluster.objects = vec![json!({
        "apiVersion": format!("{BOOTSTRAP}/v1beta2"),
        "kind": "KubeadmConfig",
        "metadata": {"name": POOL},
        "spec": {"format": "ignition"},
    })];
    let config = json!({"apiGroup": BOOTSTRAP, "kind": "KubeadmConfig", "name": POOL});
    let machine = json!({"spec": {"bootstrap": {"dataSecretName": null, "configRef": config}}});
    let pool = cluster.vm_pool(POOL, 2, json!({}));
    pool.edit("MachinePool", json!({"spec": {"template": machine}})).apply(&world).await;

    let command = format!("az network vnet list -g {NODE_GROUP}");
    let ready = world
        .until_condition(MACHINE_POOL, POOL, "Ready", |it| it.message.contains(&command))
        .await;
    assert!(ready.message.contains("spec.template.networkInterfaces[0].subnetID"), "{ready}");
    assert_eq!(world.names_in("networkInterfaces"), [""; 0]);

    let template = json!({"networkInterfaces": [{"subnetID": subnet}]});
    world.patch(MACHINE_POOL, POOL, json!({"spec": {"template": template}})).await;
    let first = until_size(&world, 2).await;
    world.until_ready(MACHINE_POOL, POOL).await;
    assert_eq!(world.names_in("virtualMachineScaleSets"), [""; 0]);
    let vm = world.properties(&world.vm_id(NODE_GROUP, &first[0]));
    assert_eq!([&vm["virtualMachineScaleSet"], &vm["availabilitySet"]], [&Value::Null; 2]);
    let [address] = &addresses(&world, &first[0])[..] else { panic!("an overlay needs one") };
    assert_eq!(address["subnet"]["id"], subnet);
    assert_eq!(address["loadBalancerBackendAddressPools"][0]["id"], way_out);
    let boot = Boot::of(&world, &first[0]);
    let overlay =
        ["azure-cni-overlay=true", "podnetwork-type=overlay", "network-subnet=aks-subnet"];
    let expected = json!({"cloud-provider": "external", "node-labels": labels(&overlay)});
    assert_eq!(boot.kubelet_arguments(), expected);
    let config = world.secret(&format!("{POOL}-azure-json"), "azure.json").await;
    assert_eq!(serde_json::from_str::<Value>(&config).unwrap()["resourceGroup"], NODE_GROUP);

    // Cluster API replaces a pool's token. Later machines get the new one, and nothing rolls.
    let (workload, old) = (world.bed().workload.server().objects().unwrap(), boot.token());
    let data = world.get("Secret", POOL).await["data"].take();
    expire(&world, &workload, &old, POOL).await;
    world.until("Secret", POOL, |it| it["data"] != data).await;
    world.patch("MachinePool", POOL, json!({"spec": {"replicas": 3}})).await;
    let later = until_size(&world, 3).await;
    assert_eq!(later[..2], first);
    let given = Boot::from(&world.secret(POOL, "value").await, "").join_configuration();
    let new = Boot::of(&world, &later[2]).token();
    assert!(new != old && given["discovery"]["bootstrapToken"]["token"] == new);
    assert!(assert_no_admin_credential(&world).await >= 3);
    world.until_ready(POOL_MACHINE, &later[2]).await;
    assert_eq!(world.refusals(), [""; 0]);
    world.assert_silent().await;

    world.delete("Cluster", "aks").await;
    world.until_nothing_is_left(&["Secret/credential"]).await;
}
