//! Deleting a frozen ASO object would leave its resource in Azure, so only capaso may.

use capaso_scenarios::{AZURE_CLUSTER, Manifest, World};
use serde_json::{Value, json};

const FROZEN: &str = "LoadBalancer";

/// A cluster whose node load balancer is frozen. Its group is the user's, and so sweeps up nothing.
async fn provision(world: &World, name: &str) {
    world.azure().seed(&world.group_id(name), json!({"location": "westus2"}));
    let spec = json!({"spec": {"networkSpec": {"nodeOutboundLB": {}}}});
    Manifest::self_managed(world, name).edit(AZURE_CLUSTER, spec).apply(world).await;
    world.until_ready(AZURE_CLUSTER, name).await;
    world.until(FROZEN, name, |it| has_mark(it, "capaso/frozen")).await;
}

fn has_mark(object: &Value, annotation: &str) -> bool {
    object["metadata"]["annotations"].get(annotation).is_some()
}

async fn try_delete(world: &World, name: &str) -> Result<(), String> {
    let kind = "loadbalancers.network.azure.com";
    let output = world.try_kubectl(&["delete", kind, name, "--dry-run=server"]).await;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[tokio::test]
async fn a_frozen_object_is_kept_from_the_administrator_and_goes_with_its_owner_or_namespace() {
    let world = World::start().await;
    tokio::join!(provision(&world, "first"), provision(&world, "second"));
    let refusal = try_delete(&world, "first").await.unwrap_err();
    assert!(refusal.contains("would leave its resource in Azure"), "{refusal}");
    assert_eq!(try_delete(&world, "first-public-lb").await, Ok(()));

    let paused = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy";
    for pause in [true, false] {
        world.set_paused("first", pause).await;
        world.until(FROZEN, "first", |it| has_mark(it, paused) == pause).await;
        assert_eq!(try_delete(&world, "first").await.is_ok(), pause);
    }

    // capaso would take the mark for the remains of a move, and replace the object.
    world.controller().kill();
    for value in [json!(""), Value::Null] {
        let marks = json!({"clusterctl.cluster.x-k8s.io/delete-for-move": value});
        world.patch(FROZEN, "first", json!({"metadata": {"annotations": marks}})).await;
        assert_eq!(try_delete(&world, "first").await.is_ok(), !value.is_null());
    }
    world.restart_controller().await;

    // The garbage collector and the namespace's controller are refused, and try again.
    world.kubectl(&["delete", "cluster/first", "--cascade=foreground", "--wait=false"]).await;
    world.until_gone("Cluster", "first").await;

    let objects = world.objects();
    objects.delete("Namespace", "", world.namespace()).await.unwrap();
    let gone = objects.until("Namespace", "", |all| {
        all.iter().all(|it| it["metadata"]["name"] != world.namespace()).then_some(())
    });
    world.within("the namespace to go", gone).await.unwrap();
    let groups = ["first", "second"].map(|name| world.group_id(name));
    assert_eq!(Vec::from_iter(world.resources().into_keys()), groups);
}
