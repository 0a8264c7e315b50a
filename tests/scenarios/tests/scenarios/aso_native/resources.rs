//! `spec.resources`: applying, refusing, pruning and pausing.

use capaso_scenarios::{
    ASO_CLUSTER, ASO_CONTROL_PLANE, ASO_POOL, AsoOptions, Manifest, Method, Options, World, inline,
};
use serde_json::{Value, json};

use super::{AKS, POLICY};

const NETWORK: &str = "network.azure.com/v1api20201101";

fn vnet(name: &str) -> Value {
    let spec = json!({"owner": {"name": "aks"}, "location": "westus2", "addressSpace": {"addressPrefixes": ["10.0.0.0/8"]}});
    inline(NETWORK, "VirtualNetwork", name, spec)
}

fn maintenance() -> Value {
    let spec = json!({"azureName": "default", "owner": {"name": "aks"}, "timeInWeek": [{"day": "Sunday", "hourSlots": [1]}]});
    inline(AKS, "MaintenanceConfiguration", "weekly", spec)
}

#[tokio::test]
async fn resources_are_applied_as_written_listed_in_status_and_pruned() {
    let world = World::start().await;
    let exports = json!({"spec": {"operatorSpec": {"secrets": {"userCredentials": {"name": "mine", "key": "config"}}}}});
    let ranges =
        json!({"spec": {"clusterNetwork": {"services": {"cidrBlocks": ["192.168.0.0/16"]}}}});
    let manifest =
        Manifest::aso_native(&world).edit_first(ASO_CONTROL_PLANE, exports).edit("Cluster", ranges);
    let id = world.vnet_id("aks", "extra");
    let refusal =
        world.azure().fail(Method::PUT, &id, 400, "TooManyNetworks", "the limit is reached");
    let more = manifest
        .clone()
        .declare(ASO_CLUSTER, vnet("extra"))
        .declare(ASO_CONTROL_PLANE, maintenance());
    more.apply(&world).await;

    let shows_error = |it: &Value| {
        it["status"]["resources"][1]["message"].to_string().contains("the limit is reached")
    };
    let listed = world.until(ASO_CLUSTER, "aks", shows_error).await["status"]["resources"].take();
    assert_eq!((&listed[0]["ready"], &listed[1]["ready"]), (&json!(true), &json!(false)));
    assert_eq!(listed[1]["resource"]["kind"], "VirtualNetwork");
    drop(refusal);
    world.annotate(ASO_CLUSTER, "aks", "capaso/retry", "1").await;
    more.until_ready(&world).await;
    let cluster = world.aks_id("aks", "aks");
    assert_eq!(world.properties(&cluster)["networkProfile"]["serviceCidr"], "192.168.0.0/16");
    assert!(world.secret("mine", "config").await.contains("clusters"));
    assert_eq!(
        world.nodes(&world.clusterctl(&["get", "kubeconfig", "aks"]).await).await.unwrap().len(),
        1
    );
    assert_eq!(world.writes_after_restart().await, []);

    // The kinds that left the spec meanwhile are still found.
    world.controller().kill();
    manifest.apply(&world).await;
    world.restart_controller().await;
    let window = format!("{cluster}/maintenanceConfigurations/default");
    world.until_azure(|azure| azure.get(&id).is_none() && azure.get(&window).is_none()).await;
    manifest.until_ready(&world).await;
    world.assert_silent().await;

    manifest.delete(&world).await;
    world.until_nothing_is_left(&[]).await;
}

#[tokio::test]
async fn what_must_not_be_applied_is_refused_with_its_path() {
    let world = World::start().await;
    let manifest = Manifest::aso_native(&world);
    manifest.provision(&world).await;
    let before = world.resources();
    let mut elsewhere = vnet("elsewhere");
    elsewhere["metadata"]["namespace"] = "default".into();
    let binding = inline("rbac.authorization.k8s.io/v1", "RoleBinding", "admin", Value::Null);
    let karpenter = inline("karpenter.azure.com/v1beta1", "AKSNodeClass", "nodes", json!({}));
    let renamed = json!({"metadata": {"name": "other"}});
    let contradiction = json!({"spec": {"kubernetesVersion": "1.34.1"}});

    let cases = [
        (
            ASO_CLUSTER,
            manifest.clone().declare(ASO_CLUSTER, binding),
            "spec.resources[1].apiVersion: RoleBinding",
        ),
        (
            ASO_CLUSTER,
            manifest.clone().declare(ASO_CLUSTER, karpenter),
            "spec.resources[1].apiVersion: AKSNodeClass",
        ),
        (
            ASO_CLUSTER,
            manifest.clone().declare(ASO_CLUSTER, elsewhere),
            "spec.resources[1].metadata.namespace",
        ),
        (
            ASO_CLUSTER,
            manifest.clone().edit_first(ASO_CLUSTER, renamed.clone()),
            "cannot be moved or renamed",
        ),
        (
            ASO_CONTROL_PLANE,
            manifest.clone().edit_first(ASO_CONTROL_PLANE, renamed),
            "cannot be moved or renamed",
        ),
        (
            ASO_CONTROL_PLANE,
            manifest.clone().edit_first(ASO_CONTROL_PLANE, contradiction),
            r#"spec.resources[0].spec.kubernetesVersion: is "1.34.1", but spec.version gives "1.33.5""#,
        ),
        (
            ASO_POOL,
            manifest.clone().edit_first(ASO_POOL, json!({"spec": {"count": 7}})),
            "spec.replicas of the MachinePool",
        ),
        (
            ASO_POOL,
            manifest.clone().edit_first(ASO_POOL, json!({"spec": {"maxPod": 30}})),
            r#"unknown field "spec.maxPod""#,
        ),
    ];
    for (kind, wrong, words) in cases {
        wrong.apply(&world).await;
        let name = if kind == ASO_POOL { "aks-system" } else { "aks" };
        world
            .until_condition(kind, name, "Ready", |it| it.is_current && it.message.contains(words))
            .await;
    }
    manifest.provision(&world).await;
    assert!(world.resources().keys().eq(before.keys()));
    assert!(
        world.requests().iter().all(|it| !it.uri.contains("rbac") && !it.uri.contains("/default/"))
    );
}

#[tokio::test]
async fn a_kind_starts_working_when_its_crd_appears() {
    let aso =
        AsoOptions { without: vec!["MaintenanceConfiguration".into()], ..AsoOptions::default() };
    let world = World::own_bed(Options { aso: Some(aso), ..Options::default() }).await;
    let manifest = Manifest::aso_native(&world).declare(ASO_CONTROL_PLANE, maintenance());
    manifest.apply(&world).await;
    let pattern = "add containerservice.azure.com/MaintenanceConfiguration to ASO's --crd-pattern";
    world
        .until_condition(ASO_CONTROL_PLANE, "aks", "Ready", |it| it.message.contains(pattern))
        .await;
    world.bed().management.add_aso_kind("MaintenanceConfiguration").await.unwrap();
    manifest.until_ready(&world).await;
}

#[tokio::test]
async fn a_pause_strips_nothing_and_creates_nothing() {
    let world = World::start().await;
    let manifest = Manifest::aso_native(&world);
    manifest.provision(&world).await;
    world.settle().await;
    let parts = async || {
        let objects = world.aso_objects().await.into_iter();
        objects
            .map(|it| (it["spec"].clone(), it["metadata"]["ownerReferences"].clone()))
            .collect::<Vec<_>>()
    };
    let before = parts().await;

    let paused = manifest.edit("Cluster", json!({"spec": {"paused": true}}));
    paused.apply(&world).await;
    for (kind, name) in [(ASO_CLUSTER, "aks"), (ASO_CONTROL_PLANE, "aks"), (ASO_POOL, "aks-system")]
    {
        world.until_condition(kind, name, "Paused", |it| it.is_true()).await;
    }
    paused.declare(ASO_CLUSTER, vnet("later")).apply(&world).await;
    world.assert_silent().await;
    assert_eq!(parts().await, before);
    assert!(
        world.aso_objects().await.iter().all(|it| it["metadata"]["annotations"][POLICY] == "skip")
    );

    world.set_paused("aks", false).await;
    world.until_azure(|azure| azure.get(&world.vnet_id("aks", "later")).is_some()).await;
}

#[tokio::test]
async fn a_group_declared_with_skip_is_only_read_and_a_subnet_beside_the_cluster_is_ordered() {
    let world = World::start().await;
    world.azure().seed(&world.group_id("aks"), json!({"location": "eastus"}));
    let subnet = inline(
        NETWORK,
        "VirtualNetworksSubnet",
        "nodes",
        json!({"owner": {"name": "net"}, "addressPrefix": "10.1.0.0/16"}),
    );
    let in_subnet = json!({"armId": format!("{}/subnets/nodes", world.vnet_id("aks", "net"))});
    let manifest = Manifest::aso_native(&world)
        .edit_first(ASO_CLUSTER, json!({"metadata": {"annotations": {POLICY: "skip"}}}))
        .edit_first(ASO_POOL, json!({"spec": {"vnetSubnetReference": in_subnet}}))
        .declare(ASO_CONTROL_PLANE, vnet("net"))
        .declare(ASO_CONTROL_PLANE, subnet);
    manifest.provision(&world).await;

    manifest.delete(&world).await;
    world.until_empty(&[]).await;
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), [world.group_id("aks")]);
    assert_eq!((world.changes_to(&world.group_id("aks")).len(), world.refusals()), (0, vec![]));
}

#[tokio::test]
async fn a_fleet_member_and_an_extension_come_last_and_go_first() {
    let world = World::start().await;
    let (cluster, fleet) = (world.aks_id("aks", "aks"), world.group_id("fleets"));
    world.azure().seed(&fleet, json!({"location": "westus2"}));
    let fleet = format!("{fleet}/providers/Microsoft.ContainerService/fleets/fleet");
    world.azure().seed(&fleet, json!({"location": "westus2"}));
    let member = json!({"owner": {"armId": fleet}, "clusterResourceReference": {"armId": cluster}});
    let extension = json!({"owner": {"armId": cluster}, "extensionType": "microsoft.flux"});
    let manifest = Manifest::aso_native(&world)
        .declare(
            ASO_CLUSTER,
            inline("containerservice.azure.com/v1api20250301", "FleetsMember", "member", member),
        )
        .declare(
            ASO_CONTROL_PLANE,
            inline(
                "kubernetesconfiguration.azure.com/v1api20230501",
                "Extension",
                "flux",
                extension,
            ),
        );
    manifest.provision(&world).await;

    world.delete("Cluster", "aks").await;
    world.until_empty(&["Secret/credential"]).await;
    let deleted = world.changes().into_iter().filter(|it| it.method == Method::DELETE);
    let names: Vec<String> =
        deleted.map(|it| it.id.rsplit('/').take(2).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        names,
        ["member members", "flux extensions", "aks managedClusters", "aks resourceGroups"]
    );
    assert_eq!(world.refusals(), [""; 0]);
}
