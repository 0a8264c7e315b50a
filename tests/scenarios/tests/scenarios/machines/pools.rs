//! A pool's size, and the machines that it replaces by itself.

use capaso_scenarios::{MACHINE_POOL, POOL_MACHINE, World, text};
use serde_json::json;

use super::{cluster, delete_cluster, puts, scale, until_pool_has};

const DRAIN_HOOK: &str = "pre-drain.delete.hook.machine.cluster.x-k8s.io/test";

async fn set_policy(world: &World, policy: &str) {
    let strategy = json!({"rollingUpdate": {"deletePolicy": policy}});
    world.patch(MACHINE_POOL, "p", json!({"spec": {"strategy": strategy}})).await;
    world.until_ready(MACHINE_POOL, "p").await;
}

#[tokio::test]
async fn a_pool_fills_its_zones_evenly_and_loses_exactly_the_chosen_machine() {
    let world = World::start().await;
    let zones = json!({"spec": {"failureDomains": ["1", "2", "3"]}});
    cluster(&world).vm_pool("p", 5, json!({})).edit("MachinePool", zones).provision(&world).await;
    until_pool_has(&world, "p", &[0, 1, 2, 3, 4]).await;
    let vm = |number: u32| world.vm_id("shop", &format!("p-{number:05}"));
    let zones = [0, 1, 2, 3, 4].map(|it| world.azure().get(&vm(it)).unwrap()["zones"][0].take());
    assert_eq!(zones, ["1", "2", "3", "1", "2"]);
    let scale_set = world.compute_id("shop", "virtualMachineScaleSets/p");
    assert_eq!(world.properties(&vm(0))["virtualMachineScaleSet"]["id"], scale_set);

    // The VM stays, and stays listed, for as long as Cluster API drains its Node.
    world.annotate("Machine", "p-00000", DRAIN_HOOK, "").await;
    scale(&world, "p", 4).await;
    world.until("Machine", "p-00000", |it| it["metadata"]["deletionTimestamp"].is_string()).await;
    world.settle().await;
    assert_eq!(world.changes_to(&vm(0)).len(), 1);
    assert_eq!(world.get(MACHINE_POOL, "p").await["status"]["replicas"], 5);
    world
        .patch("Machine", "p-00000", json!({"metadata": {"annotations": {DRAIN_HOOK: null}}}))
        .await;
    until_pool_has(&world, "p", &[1, 2, 3, 4]).await;

    set_policy(&world, "Newest").await;
    scale(&world, "p", 3).await;
    until_pool_has(&world, "p", &[1, 2, 3]).await;

    // A replica manager lowers the number first, and chooses when it is ready to.
    world.annotate("MachinePool", "p", "cluster.x-k8s.io/replicas-managed-by", "autoscaler").await;
    scale(&world, "p", 2).await;
    world
        .until_condition(MACHINE_POOL, "p", "Ready", |it| it.message.contains("replica manager"))
        .await;
    world.annotate("Machine", "p-00002", "cluster.x-k8s.io/delete-machine", "yes").await;
    until_pool_has(&world, "p", &[1, 3]).await;
    assert_eq!(world.get("MachinePool", "p").await["spec"]["replicas"], 2);
    world.annotate("MachinePool", "p", "cluster.x-k8s.io/replicas-managed-by", "false").await;

    set_policy(&world, "Random").await;
    scale(&world, "p", 1001).await;
    world
        .until_condition(MACHINE_POOL, "p", "Ready", |it| it.message.contains("allows 1000"))
        .await;
    scale(&world, "p", 0).await;
    until_pool_has(&world, "p", &[]).await;
    let capacity = &world.get(MACHINE_POOL, "p").await["status"]["capacity"];
    assert_eq!(*capacity, json!({"cpu": "2", "memory": "8Gi"}));
    assert_eq!(world.nodes_of(&world.workload_id("shop")).await.len(), 1);
    scale(&world, "p", 1).await;
    until_pool_has(&world, "p", &[5]).await;
    assert_eq!(world.writes_after_restart().await, []);
    delete_cluster(&world).await;
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn a_pool_replaces_evicted_vms_and_those_that_never_join() {
    let world = World::start().await;
    let spot = |policy: &str| json!({"template": {"spotVMOptions": {"evictionPolicy": policy}}});
    let manifest =
        cluster(&world).vm_pool("kept", 1, spot("Deallocate")).vm_pool("gone", 1, spot("Delete"));
    manifest.provision(&world).await;

    for pool in ["kept", "gone"] {
        let vm = world.vm_id("shop", &format!("{pool}-00000"));
        world.azure().evict(&vm);
        until_pool_has(&world, pool, &[1]).await;
        assert_eq!(puts(&world, &vm), 1);
    }

    // The deadline goes with each machine, so the one after this has time enough.
    let _silent = world.azure().keep_from_joining(&world.vm_id("shop", "kept-00002"));
    let held = world.azure().hold(&world.vm_id("shop", "kept-00002"));
    world.annotate(MACHINE_POOL, "kept", "capaso/join-deadline", "2s").await;
    scale(&world, "kept", 2).await;
    world.until(POOL_MACHINE, "kept-00002", |it| it["spec"].is_object()).await;
    world.annotate(MACHINE_POOL, "kept", "capaso/join-deadline", "20m").await;
    world.settle().await;
    drop(held);
    until_pool_has(&world, "kept", &[1, 3]).await;
    let events = world.events(POOL_MACHINE, "kept-00002").await;
    assert!(events.iter().any(|it| it.message.contains("capaso/join-deadline")), "{events:?}");

    // One that a user deletes takes its Machine along.
    world.delete(POOL_MACHINE, "gone-00001").await;
    until_pool_has(&world, "gone", &[2]).await;
    let machines = world.until_machines(4).await;
    assert!(machines.iter().all(|it| text(&it["metadata"]["name"]) != "gone-00001"));
    assert_eq!(world.names_in("disks").len(), 4);
}
