//! Replacing a pool's machines after a change, within its bounds and whatever interrupts that.

use std::collections::BTreeSet;

use capaso_scenarios::{MACHINE_POOL, Method, POOL_MACHINE, WORKER_DATA, World, condition};
use serde_json::{Value, json};

use super::{cluster, delete_cluster, name, until_pool_has};

/// The most VMs that the pool had in Azure at any time, from the journal.
fn most_vms(world: &World) -> usize {
    let (prefix, mut present) = (world.vm_id("shop", "p-"), BTreeSet::new());
    let calls = world.changes().into_iter().filter(|call| call.id.starts_with(&prefix));
    let counts = calls.map(|call| {
        if call.method == Method::PUT {
            present.insert(call.id)
        } else {
            present.remove(&call.id)
        };
        present.len()
    });
    counts.max().unwrap_or_default()
}

/// Follows every change of the pool's machines until `last` is ready, and holds each to the bounds.
async fn follow(world: &World, most: usize, fewest_ready: usize, last: &str) {
    let is_serving = |it: &&Value| {
        it["status"]["ready"] == true && it["metadata"]["deletionTimestamp"].is_null()
    };
    let is_done = |all: &[Value]| {
        let serving: Vec<&str> = all.iter().filter(is_serving).map(name).collect();
        assert!(all.len() <= most && serving.len() >= fewest_ready, "{serving:?} of {}", all.len());
        serving.contains(&last)
    };
    world.until_list(POOL_MACHINE, is_done).await;
}

#[tokio::test]
async fn a_rollout_keeps_its_bounds_and_a_broken_model_costs_no_machine() {
    let world = World::start().await;
    let bounds =
        json!({"strategy": {"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "50%"}}});
    cluster(&world).vm_pool("p", 3, bounds).provision(&world).await;

    world
        .patch(
            "Secret",
            WORKER_DATA,
            json!({"stringData": {"value": "#cloud-config\n# new token"}}),
        )
        .await;
    world.patch(MACHINE_POOL, "p", json!({"spec": {"additionalTags": {"team": "blue"}}})).await;
    until_pool_has(&world, "p", &[0, 1, 2]).await;
    world.assert_silent().await;
    assert_eq!(world.list(POOL_MACHINE).await.len(), 3);

    let silent = world.azure().keep_from_joining(&world.vm_id("shop", "p-00003"));
    let image =
        json!({"computeGallery": {"gallery": "ours", "name": "broken", "version": "1.0.0"}});
    world.patch(MACHINE_POOL, "p", json!({"spec": {"template": {"image": image}}})).await;
    world.until_condition(POOL_MACHINE, "p-00003", "NodeHealthy", |it| it.is_false()).await;
    assert_eq!(world.writes_after_restart().await, []);
    let machines = world.list("Machine").await;
    assert!(
        machines.len() == 5
            && machines.iter().all(|it| it["metadata"]["deletionTimestamp"].is_null())
    );
    assert_eq!(
        condition(&world.get(MACHINE_POOL, "p").await, "ScaleSetModelUpdated").reason,
        "ScaleSetModelOutOfDate"
    );
    assert_eq!(world.get(POOL_MACHINE, "p-00000").await["status"]["latestModelApplied"], false);

    // Going back needs no new machine.
    drop(silent);
    world.patch(MACHINE_POOL, "p", json!({"spec": {"template": {"image": null}}})).await;
    until_pool_has(&world, "p", &[0, 1, 2]).await;

    let upgrade = async {
        world
            .patch(
                "MachinePool",
                "p",
                json!({"spec": {"template": {"spec": {"version": "v1.33.6"}}}}),
            )
            .await;
    };
    tokio::join!(follow(&world, 4, 2, "p-00006"), upgrade);
    until_pool_has(&world, "p", &[4, 5, 6]).await;
    assert_eq!(most_vms(&world), 4);
    let vm = world.vm_id("shop", "p-00006");
    assert!(world.azure().bootstrap_data(&vm).unwrap().contains("new token"));
    assert_eq!(world.azure().get(&vm).unwrap()["tags"]["team"], "blue");
}

#[tokio::test]
async fn a_restart_a_pause_and_a_move_in_a_rollout_neither_double_nor_lose_a_machine() {
    let world = World::start().await;
    let away = world.twin().await;
    let spot = json!({"spotVMOptions": {"evictionPolicy": "Delete"}});
    cluster(&world).machine("spot", spot).vm_pool("p", 2, json!({})).provision(&world).await;

    let held = world.azure().hold(&world.vm_id("shop", "p-00002"));
    world
        .patch(MACHINE_POOL, "p", json!({"spec": {"template": {"vmSize": "Standard_D4s_v3"}}}))
        .await;
    world.until_azure(|azure| azure.get(&world.vm_id("shop", "p-00002")).is_some()).await;
    world.restart_controller().await;
    world.set_paused("shop", true).await;
    world.until_condition(POOL_MACHINE, "p-00002", "Paused", |it| it.is_true()).await;
    drop(held);

    // clusterctl moves only Machines that have Nodes. So the rollout is stopped where all do: the
    // pool alone stays paused, while its first new machine joins.
    world.annotate(MACHINE_POOL, "p", "cluster.x-k8s.io/paused", "").await;
    world.set_paused("shop", false).await;
    world.until_ready(POOL_MACHINE, "p-00002").await;
    world.until_machines(5).await;
    world.azure().remove(&world.vm_id("shop", "spot"));
    let earlier = world.changes().len();
    world.start_move(&away).finish().await;
    world.until_empty(&[]).await;
    away.until_joined("cp").await;
    away.patch(
        MACHINE_POOL,
        "p",
        json!({"metadata": {"annotations": {"cluster.x-k8s.io/paused": null}}}),
    )
    .await;

    until_pool_has(&away, "p", &[2, 3]).await;
    away.until("AzureMachine", "spot", |it| it["status"]["vmState"] == "Deleted").await;
    assert_eq!(most_vms(&world), 3);
    let calls = world.changes().split_off(earlier);
    let sent =
        calls.iter().filter(|it| it.method == Method::PUT && it.id.contains("/virtualMachines/"));
    assert_eq!(Vec::from_iter(sent.map(|it| &it.id)), [&world.vm_id("shop", "p-00003")]);
    delete_cluster(&away).await;
}
