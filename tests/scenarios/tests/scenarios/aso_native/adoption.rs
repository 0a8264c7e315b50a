//! CAPZ's adopt annotation on ASO objects.

use capaso_scenarios::{ASO_CONTROL_PLANE, ASO_POOL, World, inline};
use serde_json::{Value, json};

const ADOPT: &str = "sigs.k8s.io/cluster-api-provider-azure-adopt";
const PREVIEW: &str = "containerservice.azure.com/v20251002preview";

fn without_etags(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|name, _| !name.eq_ignore_ascii_case("etag"));
        fields.values_mut().for_each(|field| *field = without_etags(field.take()));
    }
    value.as_array_mut().into_iter().flatten().for_each(|item| *item = without_etags(item.take()));
    value
}

#[tokio::test]
async fn annotated_objects_get_a_cluster_around_them_and_azure_is_unchanged() {
    let world = World::start().await;
    let mut objects = capaso_scenarios::Manifest::aso_native(&world).objects;
    objects.truncate(1);
    let system = json!({"mode": "System", "count": 2, "vmSize": "Standard_D2s_v3", "type": "VirtualMachineScaleSets"});
    let with = |patch: Value| {
        let mut spec = system.clone();
        json_patch::merge(&mut spec, &patch);
        spec
    };
    let cluster = json!({
        "owner": {"name": "aks"}, "location": "westus2", "dnsPrefix": "aks", "identity": {"type": "SystemAssigned"},
        "enableNamespaceResources": true, "agentPoolProfiles": [with(json!({"name": "system"}))],
    });
    let scaled = json!({"owner": {"name": "aks"}, "mode": "User", "count": 3, "enableAutoScaling": true, "minCount": 1, "maxCount": 5});
    objects.extend([
        inline(
            "resources.azure.com/v1api20200601",
            "ResourceGroup",
            "aks",
            json!({"location": "westus2"}),
        ),
        inline(PREVIEW, "ManagedCluster", "aks", cluster),
        inline(
            PREVIEW,
            "ManagedClustersAgentPool",
            "system",
            with(json!({"owner": {"name": "aks"}})),
        ),
        inline(super::AKS, "ManagedClustersAgentPool", "apps", with(scaled)),
    ]);
    world.apply_all(&objects).await;
    let annotated = [
        ("ManagedClustersAgentPool", "system"),
        ("ManagedClustersAgentPool", "apps"),
        ("ManagedCluster", "aks"),
    ];
    for (kind, name) in annotated {
        world.until_ready(kind, name).await;
    }
    let before = without_etags(json!(world.resources()));

    for (kind, name) in annotated {
        world.annotate(kind, name, ADOPT, "true").await;
    }
    world.until_list("MachinePool", |all| all.len() == 2).await;
    world.until_running("aks").await;
    for name in ["system", "apps"] {
        world.until_ready(ASO_POOL, name).await;
    }
    let embedded = world.until_ready(ASO_CONTROL_PLANE, "aks").await["spec"]["resources"][0].take();
    assert_eq!(
        (&embedded["apiVersion"], &embedded["spec"]["enableNamespaceResources"]),
        (&json!(PREVIEW), &json!(true))
    );
    assert_eq!(world.get("MachinePool", "apps").await["spec"]["replicas"], 3);
    assert_eq!(world.writes_after_restart().await, []);
    assert_eq!(without_etags(json!(world.resources())), before);

    world.patch("MachinePool", "system", json!({"spec": {"replicas": 1}})).await;
    world.until_value(&world.pool_id("system"), "/properties/count", 1).await;
    world.delete("Cluster", "aks").await;
    world.until_nothing_is_left(&["Secret/credential"]).await;
}
