//! Once Azure has a VM, nothing is sent for it again.

use capaso_scenarios::{AZURE_CLUSTER, AZURE_MACHINE, World, condition};
use serde_json::json;

use super::{cluster, puts};

#[tokio::test]
async fn what_others_add_to_a_vm_stays_and_one_that_has_gone_never_returns() {
    let world = World::start().await;
    let spot = json!({"spotVMOptions": {"evictionPolicy": "Delete"}});
    cluster(&world).machine("node", json!({})).machine("spot", spot).provision(&world).await;
    let (node, spot) = (world.vm_id("shop", "node"), world.vm_id("shop", "spot"));
    let edits = world.edit_as_cloud_provider("shop", &node);
    world.azure().evict(&spot);

    world.patch(AZURE_CLUSTER, "shop", json!({"spec": {"additionalTags": {"team": "blue"}}})).await;
    let frozen = world
        .until_condition(AZURE_MACHINE, "node", "FrozenResourcesMatch", |it| it.is_false())
        .await;
    assert!(frozen.message.contains("NetworkInterface node-nic, VirtualMachine node"), "{frozen}");
    assert!(condition(&world.get(AZURE_MACHINE, "node").await, "Ready").is_true());

    // Resuming has ASO send again whatever it may, as its resync does.
    for paused in [true, false] {
        world.set_paused("shop", paused).await;
        for machine in ["node", "spot"] {
            world
                .until_condition(AZURE_MACHINE, machine, "Paused", |it| it.is_true() == paused)
                .await;
        }
        world.restart_controller().await;
    }
    // Any change of the spec has ASO look now.
    world.patch("VirtualMachine", "spot", json!({"spec": {"licenseType": "None"}})).await;
    let gone = world.until(AZURE_MACHINE, "spot", |it| it["status"]["vmState"] == "Deleted").await;
    assert_eq!(condition(&gone, "Ready").reason, "VMDeleted");

    // Not even if its object is lost, as by a restore from an incomplete backup.
    world.set_paused("shop", true).await;
    world.until_condition(AZURE_MACHINE, "spot", "Paused", |it| it.is_true()).await;
    world.delete("VirtualMachine", "spot").await;
    world.until_gone("VirtualMachine", "spot").await;
    world.set_paused("shop", false).await;
    world
        .until("VirtualMachine", "spot", |it| {
            it["metadata"]["annotations"]["capaso/frozen"] == "true"
        })
        .await;
    world.until_ready(AZURE_CLUSTER, "shop").await;
    assert_eq!(world.writes_after_restart().await, []);

    edits.assert_intact(&world);
    let nic = world.network_id("shop", "networkInterfaces/node-nic");
    assert_eq!([&node, &spot, &nic].map(|id| puts(&world, id)), [1, 1, 1]);

    for machine in ["node", "spot"] {
        world.delete("Machine", machine).await;
        world.until_gone("Machine", machine).await;
    }
    assert_eq!(puts(&world, &spot), 1);
    assert_eq!(world.names_in("disks"), ["cp_OSDisk", "persistent-volume"]);
}
