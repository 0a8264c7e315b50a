//! Edits to a running cluster, by its user and by Azure.

use capaso_scenarios::{AsoOptions, CONTROL_PLANE, Manifest, Options, POOL, World};
use serde_json::json;

const MANAGED_CLUSTER: &str = "managedclusters.v1api20250801.containerservice.azure.com";

#[tokio::test]
async fn what_leaves_the_spec_is_turned_off_or_else_announced() {
    let world = World::start().await;
    let spec = json!({
        "additionalTags": {"old": "tag"},
        "apiServerAccessProfile": {"authorizedIPRanges": ["203.0.113.0/24"]},
        "asoManagedClusterPatches": [r#"{"metadata": {"labels": {"a": "b"}}, "spec": {"supportPlan": "AKSLongTermSupport"}}"#],
    });
    let pool = json!({"nodeLabels": {"a": "b"}, "taints": [{"key": "k", "value": "v", "effect": "NoSchedule"}]});
    Manifest::new(&world).pool("apps", pool).spec(spec).provision(&world).await;
    let id = world.aks_id("aks", "aks");

    let removed = json!({"additionalTags": null, "apiServerAccessProfile": null, "asoManagedClusterPatches": null});
    world.patch(CONTROL_PLANE, "aks", json!({"spec": removed})).await;
    world
        .until_value(
            &id,
            "/properties/apiServerAccessProfile/authorizedIPRanges",
            json!(["0.0.0.0/0"]),
        )
        .await;
    let event = world.until_event(CONTROL_PLANE, "aks", "NotReset").await;
    assert!(event.message.contains("no longer sets supportPlan, but"), "{}", event.message);
    world.until_ready(CONTROL_PLANE, "aks").await;
    let stored = world
        .kubectl(&["get", MANAGED_CLUSTER, "aks", "-o", "jsonpath={.spec}{.metadata.labels}"])
        .await;
    assert!(!stored.contains("supportPlan") && !stored.contains(r#""a":"b""#), "{stored}");
    for id in [id, world.group_id("aks"), world.vnet_id("aks", "aks")] {
        assert!(world.azure().get(&id).unwrap()["tags"]["old"].is_null(), "{id}");
    }

    world.patch(POOL, "aks-apps", json!({"spec": {"nodeLabels": null, "taints": null}})).await;
    world.until_ready(POOL, "aks-apps").await;
    let pool = world.properties(&world.pool_id("apps"));
    assert!(pool["nodeLabels"]["a"].is_null() && pool["nodeTaints"][0].is_null(), "{pool}");
    assert!(world.events(POOL, "aks-apps").await.iter().all(|event| event.type_ == "Normal"));
    world.assert_silent().await;
}

#[tokio::test]
async fn what_aks_and_policy_add_causes_no_write_and_a_default_spelt_out_is_no_change() {
    let world = World::start().await;
    let _policy = world.azure().append_tag(world.subscription(), "costCenter", "7");
    let manifest = Manifest::new(&world).pool("spot", json!({"scaleSetPriority": "Spot"}));
    manifest.provision(&world).await;
    assert!(
        world.properties(&world.pool_id("spot"))["nodeTaints"][0]
            .to_string()
            .contains("scalesetpriority")
    );
    assert_eq!(world.azure().get(&world.group_id("aks")).unwrap()["tags"]["costCenter"], "7");
    world.assert_silent().await;
    let (changes, writes) = (world.changes().len(), world.writes().len());

    let defaults = json!({
        "resourceGroupName": "aks",
        "nodeResourceGroupName": "MC_aks_aks_westus2",
        "dnsPrefix": "aks",
        "sku": {"tier": "Free"},
        "identity": {"type": "SystemAssigned"},
        "oidcIssuerProfile": {"enabled": false},
        "virtualNetwork": {"name": "aks", "resourceGroup": "aks", "subnet": {"name": "aks"}},
    });
    let manifest = manifest
        .spec(defaults)
        .edit(POOL, json!({"spec": {"subnetName": "aks", "osDiskSizeGB": 0}}));
    manifest.provision(&world).await;
    world.settle().await;
    assert_eq!(world.changes().len(), changes);
    assert!(world.writes()[writes..].iter().all(|write| write.resource.ends_with("/status")));

    world.patch("MachinePool", "aks-spot", json!({"spec": {"replicas": 2}})).await;
    world.until_value(&world.pool_id("spot"), "/properties/count", 2).await;
    assert_eq!(world.refusals(), [""; 0]);
}

#[tokio::test]
async fn an_edit_to_an_aso_object_is_undone_and_a_misspelt_patch_is_announced() {
    let world = World::start().await;
    let spec = json!({
        "oidcIssuerProfile": {"enabled": true},
        "asoManagedClusterPatches": ["spec: {suportPlan: KubernetesOfficial}"],
    });
    Manifest::new(&world).spec(spec).provision(&world).await;
    assert!(
        world
            .until_event(CONTROL_PLANE, "aks", "UnknownField")
            .await
            .message
            .contains("spec.suportPlan")
    );
    let issuer = &world.properties(&world.aks_id("aks", "aks"))["oidcIssuerProfile"]["issuerURL"];
    assert!(issuer.is_string());
    assert_eq!(
        world.get(CONTROL_PLANE, "aks").await["status"]["oidcIssuerProfile"]["issuerURL"],
        *issuer
    );

    world.patch("ResourceGroup", "aks", json!({"spec": {"tags": {"stray": "tag"}}})).await;
    world.until("ResourceGroup", "aks", |it| it["spec"]["tags"]["stray"].is_null()).await;
    world.until_ready("ResourceGroup", "aks").await;
    world.until_ready(CONTROL_PLANE, "aks").await;
    world.assert_silent().await;
}

#[tokio::test]
async fn asos_resync_causes_no_write() {
    let aso = AsoOptions {
        env: vec![("AZURE_SYNC_PERIOD".into(), "10s".into())],
        ..AsoOptions::default()
    };
    let world = World::own_bed(Options { aso: Some(aso), ..Options::default() }).await;
    Manifest::new(&world).provision(&world).await;
    world.settle().await;
    let writes = world.writes().len();

    for id in [world.group_id("aks"), world.aks_id("aks", "aks"), world.pool_id("system")] {
        let puts = world.changes_to(&id).len();
        world.until_azure(|_| world.changes_to(&id).len() > puts).await;
    }
    world.settle().await;
    assert_eq!(world.writes().split_off(writes), []);
}
