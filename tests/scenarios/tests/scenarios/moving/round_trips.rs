//! Clusters of every API move there and back.

use capaso_scenarios::{
    ASO_CLUSTER, ASO_CONTROL_PLANE, AsoOptions, CONTROL_PLANE, Estate, IDENTITY, Manifest, Options,
    World, condition, inline, start_bed_beside,
};
use serde_json::json;

use super::{
    MOVE, NAMESPACE_CREDENTIAL, POLICY, assert_moved, delete, label_for_move, round_trip,
    seed_network, until_warned,
};
use crate::cluster_class::topology::{Api, Topology};

/// A fleet, and its group.
fn seed_fleet(world: &World) -> [String; 2] {
    let group = world.group_id("fleets");
    let fleet = format!("{group}/providers/Microsoft.ContainerService/fleets/fleet");
    [group, fleet].map(|id| {
        world.azure().seed(&id, json!({"location": "westus2"}));
        id
    })
}

/// Has the user's own ASO object keep the group `aks`.
async fn apply_users_group(world: &World) {
    let group = "
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: mine}
spec: {azureName: aks, location: westus2}";
    world.apply(NAMESPACE_CREDENTIAL).await;
    world.patch("Secret", "aso-credential", json!({"metadata": {"labels": null}})).await;
    world.apply(group).await;
}

/// Races 4, 8 and 12.
#[tokio::test]
async fn a_classic_cluster_moves_with_all_that_it_has() {
    let world = World::start().await;
    let ((network, brought), fleet) = (seed_network(&world), seed_fleet(&world));
    apply_users_group(&world).await;
    world.azure().register_client(&world.variable("AZURE_CLIENT_ID"), "hunter2");
    let password = "{apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {clientSecret: hunter2}}";
    world.apply(password).await;
    let identity = json!({"type": "ServicePrincipal", "clientSecret": {"name": "password"}});
    Manifest::new(&world)
        .edit(IDENTITY, json!({"metadata": {"labels": null}, "spec": identity}))
        .pool("apps", json!({}))
        .spec(json!({
            "sshPublicKey": "",
            "virtualNetwork": network,
            "fleetsMember": {"managerName": "fleet", "managerResourceGroup": "fleets"},
            "extensions": [{"name": "flux", "extensionType": "microsoft.flux"}],
        }))
        .provision(&world)
        .await;
    world.get("Secret", "aks-ssh-key").await;
    // An object that has been edited has another generation after a move.
    let settings = json!({"a": "b"});
    let edited = json!({"name": "flux", "extensionType": "microsoft.flux", "configurationSettings": settings});
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"extensions": [edited]}})).await;
    world.until_ready(CONTROL_PLANE, "aks").await;
    for (kind, policy) in [("Extension", "skip"), ("ManagedClustersAgentPool", "detach-on-delete")]
    {
        let last = world.list(kind).await.pop().unwrap();
        world.annotate(kind, super::name(&last), POLICY, policy).await;
    }

    let left = [
        (IDENTITY, "identity"),
        ("Secret", "password"),
        ("ResourceGroup", "mine"),
        ("Secret", "aso-credential"),
    ];
    let findings = left.map(|(kind, name)| {
        format!("{kind} {}/{name} needs the label {MOVE}=true", world.namespace())
    });
    let warning = until_warned(&world, CONTROL_PLANE, &findings.each_ref().map(|it| &**it)).await;
    assert_eq!(warning.message.matches("needs").count(), left.len(), "{warning}");
    assert!(condition(&world.get(CONTROL_PLANE, "aks").await, "Ready").is_true());
    for (kind, name) in left {
        label_for_move(&world, kind, name).await;
    }
    world.until_condition(CONTROL_PLANE, "aks", "Movable", |it| it.is_true()).await;

    round_trip(&world, &[&brought[..], &fleet, &[world.group_id("aks")]].concat()).await;
    assert!(brought.iter().all(|id| world.changes_to(id).is_empty()));
}

/// Race 7: ASO makes the user's group an owner of the inline objects in it.
#[tokio::test]
async fn inline_objects_move_with_their_cluster() {
    let world = World::start().await;
    let (cluster, fleet) = (world.aks_id("aks", "aks"), seed_fleet(&world));
    apply_users_group(&world).await;
    let member =
        json!({"owner": {"armId": fleet[1]}, "clusterResourceReference": {"armId": cluster}});
    let space = json!({"addressPrefixes": ["10.0.0.0/16"]});
    let vnet = json!({"owner": {"name": "mine"}, "location": "westus2", "addressSpace": space});
    let vnet = inline("network.azure.com/v1api20201101", "VirtualNetwork", "spare", vnet);
    let member = inline("containerservice.azure.com/v1api20250301", "FleetsMember", "aks", member);
    Manifest::aso_native(&world)
        .edit("Secret", json!({"metadata": {"labels": null}}))
        .edit(ASO_CLUSTER, json!({"spec": {"resources": [vnet]}}))
        .edit_first(ASO_CONTROL_PLANE, json!({"spec": {"owner": {"name": "mine"}}}))
        .declare(ASO_CONTROL_PLANE, member)
        .provision(&world)
        .await;

    let left = [("Secret", "credential"), ("ResourceGroup", "mine"), ("Secret", "aso-credential")];
    for (kind, name) in left {
        let finding = format!("{kind} {}/{name} needs the label", world.namespace());
        until_warned(&world, ASO_CONTROL_PLANE, &[&finding]).await;
        label_for_move(&world, kind, name).await;
    }
    world.until_condition(ASO_CONTROL_PLANE, "aks", "Movable", |it| it.is_true()).await;

    round_trip(&world, &[&fleet[..], &[world.group_id("aks")]].concat()).await;
}

async fn round_trip_in_a_class(api: Api) {
    let world = World::start().await;
    world.apply_all(&api.class()).await;
    let mut topology = Topology::new(&world, api, "aks").await;
    topology.pools().truncate(1);
    topology.converge().await;
    assert!(condition(&world.list(api.control_plane()).await[0], "Movable").is_true());
    round_trip(&world, &[]).await;
}

#[tokio::test]
async fn a_classic_cluster_moves_with_its_class() {
    round_trip_in_a_class(Api::Classic).await;
}

#[tokio::test]
async fn an_aso_native_cluster_moves_with_its_class() {
    round_trip_in_a_class(Api::AsoNative).await;
}

/// Races 6 and 9.
#[tokio::test]
async fn aso_objects_that_stay_behind_are_taken_up_again() {
    let (classic, native) = tokio::join!(World::start(), World::start());
    let without = ["Fleet", "FleetsMember", "Extension", "MaintenanceConfiguration"];
    let aso = AsoOptions { without: without.map(String::from).into(), ..AsoOptions::default() };
    let bed = start_bed_beside(Options { aso: Some(aso), ..Options::default() }).await.unwrap();
    let sources = tokio::join!(classic.twin_on(bed.clone()), native.twin_on(bed));

    let (network, brought) = seed_network(&classic);
    let spec = json!({"sshPublicKey": "", "virtualNetwork": network});
    let manifests = (Manifest::new(&classic).spec(spec), Manifest::aso_native(&native));
    tokio::join!(manifests.0.provision(&sources.0), manifests.1.provision(&sources.1));
    sources.0.until_condition(CONTROL_PLANE, "aks", "Movable", |it| it.is_true()).await;
    let selector = "--selector=app.kubernetes.io/name=azure-service-operator";
    sources.0.kubectl(&["label", "crd", selector, "clusterctl.cluster.x-k8s.io-"]).await;

    let relocate = async |source: &World, target: &World, kind: &str, staying: &[String]| {
        let crds = ["managedclusters.containerservice.azure.com", "resourcegroups.resources."];
        until_warned(source, kind, &["kubectl label crd", crds[0], crds[1]]).await;
        let estate = Estate::of(source).await;
        source.start_move(target).finish().await;
        assert_moved(&estate, source, target).await;
        delete(target, staying).await;
    };
    tokio::join!(
        relocate(&sources.0, &classic, CONTROL_PLANE, &brought),
        relocate(&sources.1, &native, ASO_CONTROL_PLANE, &[]),
    );
}
