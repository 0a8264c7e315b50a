//! A machine takes all that was made for it along, and nothing else.

use capaso_scenarios::{AZURE_CLUSTER, Manifest, World, text};
use serde_json::json;

use super::{USERS_OWN, add, cluster, name};

#[tokio::test]
async fn a_machine_leaves_nothing_and_the_network_waits_for_it() {
    let world = World::start().await;
    cluster(&world).provision(&world).await;
    let before: Vec<String> = world.resources().into_keys().collect();

    let extension = json!({"name": "CustomScript", "publisher": "Microsoft.Azure.Extensions",
        "version": "2.1", "protectedSettings": {"commandToExecute": "true"}});
    let rich = json!({
        "identity": "SystemAssigned",
        "allocatePublicIP": true,
        "dataDisks": [{"nameSuffix": "data", "diskSizeGB": 8}],
        "networkInterfaces": [{"privateIPConfigs": 3}, {}],
        "vmExtensions": [extension],
        "disableVMBootstrapExtension": false,
    });
    add(&world, |it| {
        it.machine("rich", rich)
            .control_plane_machine("cp2", json!({}))
            .control_plane_machine("cp3", json!({}))
    })
    .await;
    for machine in ["rich", "cp2", "cp3"] {
        world.until_joined(machine).await;
    }
    let rules = world.list("LoadBalancersInboundNatRule").await;
    let mut ports: Vec<_> =
        rules.iter().filter_map(|it| it["spec"]["frontendPort"].as_i64()).collect();
    ports.sort_unstable();
    assert_eq!(ports, [22, 2201, 2202]);
    assert_eq!(
        (world.names_in("roleAssignments").len(), world.names_in("extensions").len()),
        (1, 2)
    );

    world.azure().set_running(&world.vm_id("shop", "rich"), false);
    world.delete("Machine", "rich").await;
    world.delete("Machine", "cp2").await;
    world.kubectl(&["delete", "machine", "cp3", "--cascade=foreground", "--wait=false"]).await;
    world.until_machines(1).await;
    assert_eq!(Vec::from_iter(world.resources().into_keys()), before);

    world.delete(AZURE_CLUSTER, "shop").await;
    let blocked = world
        .until_condition(AZURE_CLUSTER, "shop", "Ready", |it| it.reason == "MachinesRemain")
        .await;
    assert!(blocked.message.contains("/cp still runs here"), "{blocked}");
    assert_eq!(Vec::from_iter(world.resources().into_keys()), before);
    world.delete("Cluster", "shop").await;
    world.until_nothing_is_left(&USERS_OWN).await;
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn an_availability_set_goes_with_the_last_of_its_machines() {
    let world = World::start().await;
    let manifest = cluster(&world).edit(AZURE_CLUSTER, json!({"spec": {"location": "westus"}}));
    manifest.deployment("md", 2, json!({})).provision(&world).await;
    assert_eq!(world.names_in("availabilitySets"), ["shop_control-plane-as", "shop_md-as"]);
    let set = world.compute_id("shop", "availabilitySets/shop_md-as");

    let object = world.get("AvailabilitySet", "shop-md-as").await;
    let owner = text(&object["metadata"]["ownerReferences"][0]["name"]);
    world.annotate("Machine", owner, "cluster.x-k8s.io/delete-machine", "yes").await;
    world.patch("MachineDeployment", "md", json!({"spec": {"replicas": 1}})).await;
    let left = world.until_machines(2).await;
    let heir = left.iter().map(name).find(|it| *it != "cp").unwrap();
    let object = world.get("AvailabilitySet", "shop-md-as").await;
    assert_eq!(object["metadata"]["ownerReferences"][0]["name"], heir);
    assert!(world.azure().get(&set).is_some());

    world.patch("MachineDeployment", "md", json!({"spec": {"replicas": 3}})).await;
    world.until_machines(4).await;
    world.delete("MachineDeployment", "md").await;
    world.until_machines(1).await;
    assert_eq!(world.names_in("availabilitySets"), ["shop_control-plane-as"]);
    assert_eq!(world.refusals(), [""; 0]);

    // Here everything is deleted at once, the frozen objects and the credential too.
    world.objects().delete("Namespace", "", world.namespace()).await.unwrap();
    world.until_nothing_is_left(&[]).await;
}

#[tokio::test]
async fn machines_of_an_externally_managed_cluster_bring_their_own_credential() {
    let world = World::start().await;
    let vnet = world.vnet_id("shop", "shop-vnet");
    let space = json!({"addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}});
    world.azure().seed(&world.group_id("shop"), json!({"location": "westus2"}));
    world.azure().seed(&vnet, json!({"location": "westus2", "properties": space}));
    let subnet = json!({"properties": {"addressPrefix": "10.1.0.0/16"}});
    world.azure().seed(&format!("{vnet}/subnets/shop-node-subnet"), subnet);
    let before = Vec::from_iter(world.resources().into_keys());

    let external = json!({"metadata": {"annotations": {"cluster.x-k8s.io/managed-by": "others"}}});
    Manifest::self_managed(&world, "shop")
        .edit(AZURE_CLUSTER, external)
        .machine("node", json!({}))
        .apply(&world)
        .await;
    let ready = r#"{"status": {"ready": true, "initialization": {"provisioned": true}}}"#;
    world
        .kubectl(&[
            "patch",
            "azurecluster",
            "shop",
            "--subresource=status",
            "--type=merge",
            "-p",
            ready,
        ])
        .await;
    world.until_ready("AzureMachine", "node").await;
    assert_eq!(world.names_in("virtualMachines"), ["node"]);

    world.delete("Cluster", "shop").await;
    world.until_empty(&USERS_OWN).await;
    assert_eq!(Vec::from_iter(world.resources().into_keys()), before);
}

/// By the steps of the manual, for the spare side of a move.
#[tokio::test]
async fn removing_a_paused_copy_leaves_its_vms_running() {
    let world = World::start().await;
    cluster(&world).vm_pool("p", 1, json!({})).provision(&world).await;
    world.set_paused("shop", true).await;
    let owners = [
        (AZURE_CLUSTER, "shop"),
        ("AzureMachine", "cp"),
        ("AzureMachinePool", "p"),
        ("AzureMachinePoolMachine", "p-00000"),
    ];
    for (kind, name) in owners {
        world.until_condition(kind, name, "Paused", |it| it.is_true()).await;
    }
    let before = Vec::from_iter(world.resources().into_keys());

    world.kubectl(&["delete", "clusters,machinepools,machines", "--all", "--wait=false"]).await;
    for kind in ["Cluster", "MachinePool", "Machine"] {
        for object in world.list(kind).await {
            world.patch(kind, name(&object), json!({"metadata": {"finalizers": null}})).await;
        }
    }
    world.until_empty(&USERS_OWN).await;
    assert_eq!(Vec::from_iter(world.resources().into_keys()), before);
}
