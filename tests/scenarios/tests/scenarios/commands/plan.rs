//! `capaso plan` and `capaso run --dry-run`.

use std::collections::BTreeSet;

use capaso_bed::manifest;
use capaso_scenarios::{
    ASO_CONTROL_PLANE, AZURE_CLUSTER, CONTROL_PLANE, MACHINE_POOL, Manifest, POOL, Setup, World,
    text,
};
use serde_json::{Value, json};

use super::foresight::{DRAWN, Foresight};
use super::{assert_has, plan};
use crate::cluster_class::topology::{Api, Topology};

/// The resources of a plan with this action, as `Kind name`.
fn with_action(plan: &Value, action: &str) -> Vec<String> {
    let resources =
        plan["resources"].as_array().unwrap().iter().filter(|it| it["action"] == action);
    resources.map(|it| format!("{} {}", text(&it["kind"]), text(&it["name"]))).collect()
}

fn in_westus() -> Value {
    json!({"location": "westus"})
}

#[tokio::test]
async fn the_plan_is_what_the_controller_then_does_for_every_kind() {
    let (aks, machines, network) = tokio::join!(aks(), machines(), private_networks());
    let output = std::process::Command::new(capaso_bed::capaso_binary().unwrap())
        .args(["manifests", "--aso-values"])
        .output();
    let values = manifest::parse(&String::from_utf8(output.unwrap().stdout).unwrap()).unwrap();
    let emitted = values[0]["crdPattern"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| text(it).rsplit('/').next());
    let is_planned =
        |kind: &&str| [&aks, &machines, &network].iter().any(|kinds| kinds.contains(*kind));
    // Only a machine that CAPZ made has the first, and only users declare the second.
    assert_eq!(
        emitted.filter(|kind| !is_planned(kind)).collect::<BTreeSet<_>>(),
        ["Disk", "MaintenanceConfiguration"].into()
    );
}

async fn aks() -> BTreeSet<String> {
    let world = World::start().await;
    let fleet =
        format!("{}/providers/Microsoft.ContainerService/fleets/fleet", world.group_id("fleets"));
    for id in [world.group_id("fleets"), fleet] {
        world.azure().seed(&id, json!({"location": "westus2"}));
    }
    let vault = format!("{}/providers/Microsoft.KeyVault/vaults/keys", world.group_id("fleets"));
    let connection = json!({"name": "vault", "privateLinkServiceID": vault, "groupIDs": ["vault"]});
    let endpoint = json!({"name": "vault", "privateLinkServiceConnections": [connection]});
    let base = Manifest::new(&world).pool("apps", json!({})).spec(json!({
        "fleetsMember": {"managerName": "fleet", "managerResourceGroup": "fleets"},
        "virtualNetwork": {"subnet": {"privateEndpoints": [endpoint]}},
    }));
    let extension = json!({"name": "flux", "extensionType": "microsoft.flux", "configurationSettings": {"git.password": "hunter2-hunter2"}});
    let mut foresight = Foresight::of(&world);
    let first = foresight.apply(&base.clone().spec(json!({"extensions": [extension]}))).await;
    assert_eq!(with_action(&first, "createUnlessItExists").len(), 9);
    assert!(!first.to_string().contains("hunter2"));

    let upgraded = base.spec(json!({"version": "v1.34.1", "additionalTags": {"team": "shop"}}));
    let upgraded = upgraded.edit(
        "MachinePool",
        json!({"spec": {"replicas": 2, "template": {"spec": {"version": "v1.34.1"}}}}),
    );
    let shown = plan(&world, &upgraded.objects, &[]).await.exits_with(1).stdout;
    assert_has(
        &shown,
        &[
            r#"~ kubernetesVersion: "1.33.5" → "1.34.1""#,
            "~ count: 1 → 2",
            "! restarts nodes",
            "- Extension flux: delete",
        ],
    );
    foresight.apply(&upgraded).await;

    let last = world.capaso(&["plan", "--delete", "machinepools/aks-system"]).await.exits_with(3);
    assert_has(&last.stdout, &["refused: AzureManagedMachinePool aks-system: LastSystemPool"]);
    let resized = upgraded.edit(POOL, json!({"spec": {"sku": "Standard_D8s_v3"}}));
    assert_has(
        &plan(&world, &resized.objects, &[]).await.exits_with(3).stdout,
        &["refused:", "spec.sku"],
    );
    let pool = resized.objects.iter().find(|it| it["kind"] == POOL).unwrap();
    assert_has(&world.try_apply(&pool.to_string()).await.unwrap_err(), &["spec.sku"]);

    assert_eq!(
        with_action(&foresight.delete("MachinePool", "aks-apps").await, "delete"),
        ["ManagedClustersAgentPool aks-apps"]
    );
    assert_eq!(with_action(&foresight.delete("Cluster", "aks").await, "delete").len(), 7);
    foresight.kinds
}

/// In a region without zones, which is where availability sets are made.
async fn machines() -> BTreeSet<String> {
    let world = World::start().await;
    let identity = format!(
        "{}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/nodes",
        world.group_id("shared")
    );
    world.azure().seed(&world.group_id("shared"), in_westus());
    world.azure().seed(&identity, in_westus());
    let extension = json!({"name": "script", "publisher": "Microsoft.Azure.Extensions", "version": "2.1", "protectedSettings": {"script": "hunter2-hunter2"}});
    let worker = json!({"identity": "SystemAssigned", "allocatePublicIP": true, "vmExtensions": [extension]});
    let assigned =
        json!({"identity": "UserAssigned", "userAssignedIdentities": [{"providerID": identity}]});
    let base =
        Manifest::self_managed(&world, "shop").edit(AZURE_CLUSTER, json!({"spec": in_westus()}));
    let base = base.control_plane_machine("first", assigned).machine("worker", worker).vm_pool(
        "pool",
        2,
        in_westus(),
    );
    let mut foresight = Foresight::of(&world);
    let first = foresight.apply(&base.clone().deployment(DRAWN, 1, json!({}))).await.to_string();
    assert_has(&first, &[r#""after":"(secret)","before":null,"path":"osProfile.customData""#]);
    assert!(!first.contains("hunter2") && !first.contains("I2Nsb3VkLWNvbmZpZ"), "{first}");

    let larger = json!({"vmSize": "Standard_D4s_v3"});
    let mut changed = base
        .edit("MachinePool", json!({"spec": {"replicas": 1}}))
        .edit(MACHINE_POOL, json!({"spec": {"template": larger}}));
    changed = changed.deployment(&format!("{DRAWN}-next"), 1, larger);
    let deployment = changed.objects.last_mut().unwrap();
    deployment["metadata"]["name"] = DRAWN.into();
    let second = foresight.apply(&changed).await;
    let machines = |action| {
        with_action(&second, action)
            .into_iter()
            .filter(|it| it.starts_with("VirtualMachine "))
            .count()
    };
    assert_eq!(
        (machines("createUnlessItExists"), machines("delete"), machines("unchanged")),
        (2, 3, 2)
    );

    foresight.delete("Machine", "worker").await;
    foresight.delete("Cluster", "shop").await;
    foresight.kinds
}

async fn private_networks() -> BTreeSet<String> {
    let world = World::start().await;
    world.azure().seed(&world.group_id("hub"), json!({"location": "westus2"}));
    let ranges = json!({"addressSpace": {"addressPrefixes": ["192.168.0.0/16"]}});
    world
        .azure()
        .seed(&world.vnet_id("hub", "hub"), json!({"location": "westus2", "properties": ranges}));
    let mut foresight = Foresight::of(&world);
    let peerings = json!([{"resourceGroup": "hub", "remoteVnetName": "hub"}]);
    let spec = json!({"networkSpec": {"vnet": {"peerings": peerings}, "apiServerLB": {"type": "Internal"}}, "bastionSpec": {"azureBastion": {}}});
    let base = Manifest::self_managed(&world, "shop").edit(AZURE_CLUSTER, json!({"spec": spec}));
    foresight.apply(&base).await;
    let spec =
        json!({"networkSpec": {"vnet": {"peerings": null}}, "additionalTags": {"team": "shop"}});
    let second = foresight.apply(&base.edit(AZURE_CLUSTER, json!({"spec": spec}))).await;
    assert!(with_action(&second, "delete").len() >= 2 && with_action(&second, "update").len() >= 2);
    world
        .annotate(
            "VirtualNetwork",
            "shop-vnet",
            "serviceoperator.azure.com/reconcile-policy",
            "detach-on-delete",
        )
        .await;
    world.settle().await;
    let left = with_action(&foresight.delete("Cluster", "shop").await, "leave");
    assert!(
        ["ResourceGroup shop", "VirtualNetwork shop-vnet"]
            .iter()
            .all(|it| left.contains(&it.to_string())),
        "{left:?}"
    );

    let network = json!({
        "vnet": {"cidrBlocks": ["10.0.0.0/16", "fd00:1::/48"]},
        "subnets": [{"name": "all", "role": "cluster", "cidrBlocks": ["10.0.0.0/24", "fd00:1::/64"]}],
        "apiServerLB": {"type": "Internal", "frontendIPs": [{"name": "six", "privateIP": "fd00:1::64"}]},
    });
    foresight
        .apply(
            &Manifest::self_managed(&world, "six")
                .edit(AZURE_CLUSTER, json!({"spec": {"networkSpec": network}})),
        )
        .await;
    foresight.kinds
}

#[tokio::test]
async fn the_plan_holds_for_the_aso_native_api_and_for_a_topology() {
    let native = async {
        let world = World::start().await;
        let (mut foresight, base) = (Foresight::of(&world), Manifest::aso_native(&world));
        foresight.apply(&base).await;
        let tagged = base
            .edit_first(ASO_CONTROL_PLANE, json!({"spec": {"tags": {"team": "shop"}}}))
            .aso_pool("apps", json!({}));
        let second = foresight.apply(&tagged).await;
        assert_eq!(with_action(&second, "update"), ["ManagedCluster aks"]);
        foresight.delete("Cluster", "aks").await;
    };
    let topology = async {
        let world = World::start().await;
        world.apply_all(&Api::Classic.class()).await;
        let mut topology = Topology::new(&world, Api::Classic, "aks").await;
        topology.converge().await;
        plan(&world, &[topology.cluster.clone()], &[]).await.exits_with(0);
        topology.spec()["version"] = "v1.34.1".into();
        topology.pools().pop();
        let planned = plan(&world, &[topology.cluster.clone()], &["-o", "json"]).await;
        let planned = Foresight::of(&world).hold(planned, topology.apply()).await;
        assert_eq!(
            (with_action(&planned, "update").len(), with_action(&planned, "delete").len()),
            (2, 1)
        );
    };
    tokio::join!(native, topology);
}

#[tokio::test]
async fn a_reader_of_one_namespace_can_plan_and_sees_what_was_brought() {
    let world = World::start().await;
    world.azure().seed(&world.group_id("aks"), json!({"location": "westus2"}));
    let manifest = Manifest::new(&world);
    manifest.provision(&world).await;
    let groups = [
        "cluster.x-k8s.io",
        "infrastructure.cluster.x-k8s.io",
        "bootstrap.cluster.x-k8s.io",
        "controlplane.cluster.x-k8s.io",
    ];
    let aso = capaso_bed::tools::aso_groups().unwrap();
    let groups: Vec<&str> = aso.iter().map(String::as_str).chain(groups).collect();
    let rules = json!([{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list"]}]);
    world.apply_all(&[json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "reader"}, "rules": rules})]).await;
    world.kubectl(&["create", "serviceaccount", "reader"]).await;
    let account = format!("--serviceaccount={}:reader", world.namespace());
    world.kubectl(&["create", "rolebinding", "reader", "--role=reader", &account]).await;
    let token = world.kubectl(&["create", "token", "reader"]).await;
    let kubeconfig = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&kubeconfig, world.bed().management.server().kubeconfig_for(token.trim()))
        .unwrap();
    let as_reader = ["--kubeconfig", kubeconfig.path().to_str().unwrap()];

    let same = plan(&world, &manifest.objects, &as_reader).await.exits_with(0).stdout;
    assert_has(
        &same,
        &[
            "ResourceGroup aks: unchanged (brought)",
            "may not read every Secret",
            "in other namespaces",
        ],
    );
    let scaled = manifest.edit("MachinePool", json!({"spec": {"replicas": 3}}));
    assert_has(
        &plan(&world, &scaled.objects, &as_reader).await.exits_with(1).stdout,
        &["Plan: 1 to update, 4 unchanged.\n"],
    );
    let deletion =
        world.capaso(&[&["plan", "--delete", "aks"][..], &as_reader].concat()).await.exits_with(1);
    assert_has(
        &deletion.stdout,
        &["ResourceGroup aks: leave in Azure (it was brought)", "4 to delete, 1 to leave"],
    );
    world.capaso(&[&["status", "aks", "--wait"][..], &as_reader].concat()).await.exits_with(0);
    assert_has(
        &world.capaso(&["plan", "--delete", "ask"]).await.exits_with(2).stderr,
        &["has no Cluster ask; it has: aks"],
    );
}

#[tokio::test]
async fn a_dry_run_logs_the_plan_and_writes_nothing() {
    let flags = ["--dry-run", "--leader-elect", "--log-json"].map(str::to_owned).to_vec();
    let world = World::with(Setup { flags, ..Setup::default() }).await;
    let logged = async |words: &str| {
        let search = async {
            loop {
                let log = std::fs::read_to_string(world.controller().log()).unwrap();
                if let Some(line) = log.lines().find(|line| line.contains(words)) {
                    return serde_json::from_str::<Value>(line).unwrap();
                }
                tokio::time::sleep(std::time::Duration::from_millis(200)).await;
            }
        };
        world.within(words, search).await
    };
    let manifest = Manifest::new(&world);
    manifest.apply(&world).await;
    let line = logged("ManagedClustersAgentPool aks-system: create, unless it exists").await;
    assert_eq!(line["fields"]["cluster"], format!("{}/aks", world.namespace()));
    manifest.pool("later", json!({})).apply(&world).await;
    logged("in all, 6 to create").await;

    assert_eq!((world.writes(), world.journal().len()), (Vec::new(), 0));
    assert_eq!(world.controller().metric("capaso_leader").await.unwrap(), 0.0);
    assert!(world.get(CONTROL_PLANE, "aks").await["metadata"]["finalizers"].is_null());
    assert!(world.controller().stop().await.unwrap().success());
}
