//! Edits of a topology.

use capaso_scenarios::{Method, World, text};
use serde_json::{Value, json};

use super::topology::{Api, Topology, assert_no_fight, until_at_rest};

on_both_apis!(pools_variables_and_the_class_itself_can_change);
async fn pools_variables_and_the_class_itself_can_change(api: Api) {
    let world = World::start().await;
    world.apply_all(&api.class()).await;
    let mut topology = Topology::new(&world, api, "aks").await;
    topology.set("location", "northeurope").set("vmSize", "Standard_D4s_v3").converge().await;
    let id = world.aks_id("aks", "aks");
    assert_eq!(world.azure().get(&id).unwrap()["location"], "northeurope");
    for (name, mode) in [("pool0", "System"), ("pool1", "User")] {
        let pool = world.properties(&world.pool_id(name));
        assert_eq!((text(&pool["mode"]), text(&pool["vmSize"])), (mode, "Standard_D4s_v3"));
    }
    let size = (api == Api::Classic).then_some(("vmSize", "Standard_D2s_v3"));
    for (name, value) in
        [("location", "westus2"), ("resourceGroup", "other")].into_iter().chain(size)
    {
        let refusal = topology.refusal(name, value).await;
        assert!(refusal.contains(name) && refusal.contains("cannot be changed"), "{refusal}");
    }

    replace_and_autoscale_a_pool(&world, &mut topology).await;
    join_and_leave_a_fleet(&world, api, &mut topology).await;
    rebase(&world, api, &mut topology).await;
    assert_eq!(world.writes_after_restart().await, []);
}

async fn replace_and_autoscale_a_pool(world: &World, topology: &mut Topology<'_>) {
    let id = world.pool_id("batch");
    let size = json!({"name": "vmSize", "value": "Standard_D8s_v3"});
    let pool = |replicas: Value, bounds: Option<[u8; 2]>| {
        let bounds = bounds.map(
            |[min, max]| json!({"name": "autoscaling", "value": {"minSize": min, "maxSize": max}}),
        );
        let overrides: Value = [size.clone()].into_iter().chain(bounds).collect();
        let mut pool = json!({"name": "batch", "class": "default-worker"});
        json_patch::merge(
            &mut pool,
            &json!({"replicas": replicas, "variables": {"overrides": overrides}}),
        );
        pool
    };
    let scaling = || {
        let pool = world.properties(&id);
        json!([pool["enableAutoScaling"], pool["minCount"], pool["maxCount"], pool["count"]])
    };

    let refusal = topology.refusal("autoscaling", json!({"minSize": 3, "maxSize": 2})).await;
    assert!(refusal.contains("minSize must not be above maxSize"), "{refusal}");

    topology.pools()[1] = pool(Value::Null, Some([2, 5]));
    topology.apply().await;
    world.until_gone("MachinePool", "aks-pool1").await;
    world.until("MachinePool", "aks-batch", |it| it["spec"]["replicas"] == 2).await;
    world.azure().edit(&id, json!({"properties": {"count": 4}}));
    world.until("MachinePool", "aks-batch", |it| it["spec"]["replicas"] == 4).await;
    until_at_rest(world, "aks").await;
    assert_eq!(world.azure().get(&world.pool_id("pool1")), None);
    assert_eq!(world.properties(&id)["vmSize"], "Standard_D8s_v3");
    assert_eq!(scaling(), json!([true, 2, 5, 4]));

    // Here the topology and the autoscaler disagree, and neither gives way.
    topology.pools()[1] = pool(3.into(), Some([2, 6]));
    topology.apply().await;
    world.until_value(&id, "/properties/maxCount", 6).await;
    assert_no_fight(world, "aks").await;
    assert_eq!(world.get("MachinePool", "aks-batch").await["spec"]["replicas"], 3);
    assert_eq!(scaling(), json!([true, 2, 6, 4]));

    topology.pools()[1] = pool(3.into(), None);
    topology.converge().await;
    assert_eq!(scaling(), json!([false, null, null, 3]));

    // Cluster API puts its default of 1 in place of the replicas that the topology gives up.
    topology.pools()[1] = pool(Value::Null, Some([1, 5]));
    topology.converge().await;
    assert_eq!(scaling(), json!([true, 1, 5, 3]));
    assert_eq!(world.get("MachinePool", "aks-batch").await["spec"]["replicas"], 3);
}

async fn join_and_leave_a_fleet(world: &World, api: Api, topology: &mut Topology<'_>) {
    let group = world.group_id("fleets");
    let fleet = format!("{group}/providers/Microsoft.ContainerService/fleets/all");
    let member = format!("{fleet}/members/aks");
    for id in [&group, &fleet] {
        world.azure().seed(id, json!({"location": "westus2"}));
    }
    let refusal = topology.refusal("fleet", json!({"id": "all"})).await;
    assert!(refusal.contains("fleet") && refusal.contains("must be an ARM ID"), "{refusal}");

    topology.set("fleet", json!({"id": fleet})).apply().await;
    world.until_value(&member, "/properties/group", "default").await;
    topology.set("fleet", json!({"id": fleet, "group": "canary"})).converge().await;
    assert_eq!(world.properties(&member)["group"], "canary");
    assert_eq!(world.properties(&member)["clusterResourceId"], world.aks_id("aks", "aks"));
    if api == Api::AsoNative {
        let refusal = topology.refusal("fleet", json!({"id": format!("{fleet}2")})).await;
        assert!(refusal.contains("remove fleet to leave"), "{refusal}");
    }

    topology.set("fleet", Value::Null).apply().await;
    world.until_azure(|azure| azure.get(&member).is_none()).await;
}

/// The other class's templates have other names, from which the classic API takes defaults.
async fn rebase(world: &World, api: Api, topology: &mut Topology<'_>) {
    let path = match api {
        Api::Classic => "/spec/template/spec/additionalTags",
        Api::AsoNative => "/spec/template/spec/resources/0/spec/tags",
    };
    let selector = json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1",
        "kind": format!("{}Template", api.control_plane()),
        "matchResources": {"controlPlane": true},
    });
    let add = json!({"op": "add", "path": path, "value": {"class": "tagged"}});
    let patch =
        json!({"name": "tags", "definitions": [{"selector": selector, "jsonPatches": [add]}]});
    let mut class = api.class_of_placeholders("tagged");
    class[0]["spec"]["patches"].as_array_mut().unwrap().push(patch);
    world.apply_all(&class).await;
    world.until_condition("ClusterClass", "tagged", "VariablesReady", |it| it.is_true()).await;
    let (resources, earlier) = (world.resources(), world.changes().len());

    topology.spec()["classRef"]["name"] = json!("tagged");
    topology.converge().await;
    assert_eq!(world.azure().get(&world.aks_id("aks", "aks")).unwrap()["tags"]["class"], "tagged");
    assert!(world.resources().keys().eq(resources.keys()));
    assert!(world.changes()[earlier..].iter().all(|call| call.method == Method::PUT));
}
