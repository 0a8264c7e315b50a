//! What was in Azure before.

use capaso_scenarios::{CONTROL_PLANE, Manifest, Method, POOL, World, text, upstream};
use serde_json::{Value, json};

const IDENTITY: &str = "AzureClusterIdentity/identity";
const ADOPT: &str = "sigs.k8s.io/cluster-api-provider-azure-adopt";

fn seed_network(world: &World, group: &str, vnet: &str, subnet: &str) {
    let (azure, vnet) = (world.azure(), world.vnet_id(group, vnet));
    azure.seed(&world.group_id(group), json!({"location": "eastus", "tags": {"owner": "network"}}));
    let space = json!({"addressSpace": {"addressPrefixes": ["172.16.0.0/12"]}});
    azure.seed(&vnet, json!({"location": "westus2", "properties": space}));
    azure.seed(
        &format!("{vnet}/subnets/{subnet}"),
        json!({"properties": {"addressPrefix": "172.16.0.0/16"}}),
    );
}

#[tokio::test]
async fn a_group_vnet_and_subnet_that_were_there_get_no_put_and_survive() {
    let world = World::start().await;
    seed_network(&world, "Net_RG.(1)", "Hub.VNet", "AKS_nodes");
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    let before = world.resources();
    // Azure ignores case.
    let network =
        json!({"resourceGroup": "net_rg.(1)", "name": "Hub.VNet", "subnet": {"name": "AKS_nodes"}});
    let manifest = Manifest::new(&world).spec(json!({"virtualNetwork": network}));
    manifest.provision(&world).await;
    world.assert_silent().await;

    manifest.delete(&world).await;
    world.until_empty(&[]).await;
    assert_eq!(world.resources(), before);
    assert!(before.keys().all(|id| world.changes_to(id).is_empty()));
}

#[tokio::test]
async fn an_aso_object_of_the_users_is_only_read() {
    let world = World::start().await;
    world
        .apply(
            "
apiVersion: v1
kind: Secret
metadata: {name: aso-credential}
stringData:
  AZURE_SUBSCRIPTION_ID: ${AZURE_SUBSCRIPTION_ID}
  AZURE_TENANT_ID: ${AZURE_TENANT_ID}
  AZURE_CLIENT_ID: ${AZURE_CLIENT_ID}
---
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata: {name: mine}
spec: {azureName: aks, location: westus2}",
        )
        .await;
    let manifest = Manifest::new(&world);
    manifest.provision(&world).await;
    assert_eq!(world.list("ResourceGroup").await.len(), 1);

    manifest.delete(&world).await;
    world.until_empty(&["Secret/aso-credential", "ResourceGroup/mine"]).await;
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), [world.group_id("aks")]);
    assert!(world.writes().iter().all(|write| write.resource != "resourcegroups"));
}

#[tokio::test]
async fn aks_can_be_left_to_manage_the_network() {
    let world = World::start().await;
    Manifest::new(&world)
        .spec(json!({"virtualNetwork": {"managedByAKS": true}}))
        .provision(&world)
        .await;
    assert!(world.resources().keys().all(|id| !id.contains("virtualNetworks")));
    assert!(world.properties(&world.pool_id("system"))["vnetSubnetID"].is_null());
}

/// Describes the cluster in the group `aks` loosely, adopts it, and checks that it lost nothing.
async fn adopt(world: &World, name: &str, pool: &str) {
    let id = world.aks_id("aks", name);
    let pool_id = format!("{id}/agentPools/{pool}");
    let (cluster, pool_before) =
        (world.azure().get(&id).unwrap(), world.azure().get(&pool_id).unwrap());
    let before = world.resources();
    let manifest = Manifest::without_pools(world, name)
        .pool(pool, json!({"mode": "System", "sku": "Standard_B2s"}))
        .edit("MachinePool", json!({"spec": {"replicas": pool_before["properties"]["count"]}}))
        .spec(json!({"resourceGroupName": "aks", "sshPublicKey": "", "additionalTags": {"new": "tag"}}));
    manifest.apply(world).await;
    let ready =
        world.until_condition(CONTROL_PLANE, name, "Ready", |it| it.reason == "NotAdopted").await;
    assert!(
        ready.message.contains(ADOPT) && ready.message.contains(r#"tags.new from unset to "tag""#),
        "{ready}"
    );
    world.assert_silent().await;
    assert_eq!(world.changes().len(), 0);
    assert!(world.find("Secret", &format!("{name}-aso-kubeconfig")).await.is_none());

    world.annotate(CONTROL_PLANE, name, ADOPT, "true").await;
    manifest.until_ready(world).await;
    assert_eq!(world.refusals(), [""; 0]);
    assert!(
        world.resources().keys().eq(before.keys()),
        "no network is made beside the cluster's own"
    );
    assert_eq!(world.azure().get(&id).unwrap()["tags"]["new"], "tag");
    for (id, before) in [(&id, &cluster), (&pool_id, &pool_before)] {
        assert!(!world.changes_to(id).is_empty());
        assert_eq!(lost(before, &world.azure().get(id).unwrap(), ""), [""; 0]);
    }
    let pool = format!("{name}-{pool}");
    let kept = world.until_condition(POOL, &pool, "CreateOnlyFieldsMatch", |it| it.is_false());
    assert!(kept.await.message.contains("vmSize"));
    assert_eq!(world.writes_after_restart().await, []);
}

/// The paths at which a value has gone or changed.
fn lost(before: &Value, after: &Value, path: &str) -> Vec<String> {
    // A version such as 1.33 is given its patch number, and pools are compared by themselves.
    const SPELLING: [&str; 4] =
        ["eTag", "kubernetesVersion", "orchestratorVersion", "agentPoolProfiles"];
    match before {
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| !SPELLING.contains(&name.as_str()))
            .flat_map(|(name, field)| lost(field, &after[name], &format!("{path}.{name}")))
            .collect(),
        _ if before == after => Vec::new(),
        _ => vec![format!("{path}: {before} became {after}")],
    }
}

#[tokio::test]
async fn a_cluster_is_adopted_with_its_key_network_tags_labels_and_taints() {
    let world = World::start().await;
    seed_network(&world, "net", "hub", "nodes");
    let pool = json!({
        "name": "old", "mode": "System", "count": 2, "vmSize": "Standard_D4s_v3", "osDiskType": "Ephemeral",
        "vnetSubnetID": format!("{}/subnets/nodes", world.vnet_id("net", "hub")),
        "nodeLabels": {"team": "a"}, "nodeTaints": ["CriticalAddonsOnly=true:NoSchedule"], "tags": {"cost": "1"},
    });
    let cluster = json!({
        "location": "westus2",
        "tags": {"owner": "someone", "Name": "theirs"},
        "sku": {"name": "Base", "tier": "Standard"},
        "identity": {"type": "UserAssigned", "userAssignedIdentities": {
            format!("{}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/cp", world.group_id("net")): {},
        }},
        "properties": {
            "kubernetesVersion": "1.33.5",
            "dnsPrefix": "legacy",
            "nodeResourceGroup": "legacy-nodes",
            "linuxProfile": {"adminUsername": "ops", "ssh": {"publicKeys": [{"keyData": "ssh-rsa AAAA"}]}},
            "networkProfile": {"networkPlugin": "kubenet"},
            "oidcIssuerProfile": {"enabled": true},
            "apiServerAccessProfile": {"authorizedIPRanges": ["203.0.113.0/24"]},
            "agentPoolProfiles": [pool],
        },
    });
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    world.azure().seed(&world.aks_id("aks", "legacy"), cluster);
    adopt(&world, "legacy", "old").await;

    world.delete("Cluster", "legacy").await;
    world.until_empty(&[IDENTITY]).await;
    let deleted: Vec<_> = world
        .changes()
        .into_iter()
        .filter(|it| it.method == Method::DELETE)
        .map(|it| it.id)
        .collect();
    assert_eq!(deleted, [world.aks_id("aks", "legacy")]);
}

#[tokio::test]
async fn a_cluster_recorded_from_real_azure_is_adopted_unchanged() {
    let Some(traffic) = upstream("upstream/azure-traffic/aks.jsonl") else { return };
    let traffic = std::fs::read_to_string(traffic).unwrap();
    let mut answers =
        traffic.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["response"].take());
    let mut cluster = answers.find(|it| it["properties"]["agentPoolProfiles"].is_array()).unwrap();
    let name = text(&cluster["name"]).to_owned();
    cluster.as_object_mut().unwrap().remove("id");

    let world = World::start().await;
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus3"}));
    world.azure().seed(&world.aks_id("aks", &name), cluster);
    adopt(&world, &name, "ap1").await;
}

#[tokio::test]
async fn a_cluster_that_is_not_adopted_outlives_its_description() {
    let world = World::start().await;
    let pool = json!({"name": "system", "mode": "System", "count": 3, "vmSize": "Standard_D2s_v3"});
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    let properties = json!({"dnsPrefix": "aks", "agentPoolProfiles": [pool]});
    world.azure().seed(
        &world.aks_id("aks", "aks"),
        json!({"location": "westus2", "properties": properties}),
    );
    Manifest::new(&world).pool("apps", json!({})).apply(&world).await;
    world.until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "NotAdopted").await;

    world.delete("MachinePool", "aks-system").await;
    world.until_gone(POOL, "aks-system").await;
    world.delete("Cluster", "aks").await;
    world.until_empty(&[IDENTITY]).await;
    assert_eq!(world.changes().len(), 0);
}
