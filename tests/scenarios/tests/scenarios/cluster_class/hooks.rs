//! The lifecycle hooks of the Runtime SDK.

use capaso_bed::{HookCall, LIFECYCLE_HOOKS, RuntimeExtension};
use capaso_scenarios::{World, text};
use serde_json::json;

use super::topology::{Api, Topology, until_at_rest};

const OLD: &str = "1.33.5";
const NEW: &str = "1.34.1";

struct Hooks<'a> {
    world: &'a World,
    extension: RuntimeExtension,
}

on_both_apis!(every_hook_comes_in_order_once_azure_is_there_and_holds_the_next_step);
async fn every_hook_comes_in_order_once_azure_is_there_and_holds_the_next_step(api: Api) {
    let world = World::start().await;
    let extension = RuntimeExtension::start(world.bed(), world.namespace(), world.subscription());
    let hooks = Hooks { world: &world, extension: extension.await.unwrap() };
    let (azure, cluster, pool) =
        (world.azure(), world.aks_id("aks", "aks"), world.pool_id("pool1"));
    world.apply_all(&api.class()).await;
    let mut topology = Topology::new(&world, api, "aks").await;
    topology.apply().await;

    let creating = azure.hold(&cluster);
    hooks.pass("BeforeClusterCreate", ["", "", ""]).await;
    hooks.not_while(&cluster, "AfterControlPlaneInitialized").await;
    drop(creating);
    let call = hooks.until_called("AfterControlPlaneInitialized", 1).await;
    assert_eq!(hooks.versions(&call)[0], OLD);
    until_at_rest(&world, "aks").await;

    topology.spec()["version"] = json!(format!("v{NEW}"));
    topology.apply().await;
    let upgrading = azure.hold(&cluster);
    let call = hooks.pass("BeforeClusterUpgrade", [OLD, OLD, OLD]).await;
    assert_eq!(call.request["toKubernetesVersion"], format!("v{NEW}"));
    hooks.pass("BeforeControlPlaneUpgrade", [OLD, OLD, OLD]).await;
    hooks.not_while(&cluster, "AfterControlPlaneUpgrade").await;
    drop(upgrading);

    hooks.pass("AfterControlPlaneUpgrade", [NEW, OLD, OLD]).await;
    let upgrading = azure.hold(&pool);
    hooks.pass("BeforeWorkersUpgrade", [NEW, OLD, OLD]).await;
    hooks.not_while(&pool, "AfterWorkersUpgrade").await;
    drop(upgrading);
    hooks.pass("AfterWorkersUpgrade", [NEW, NEW, NEW]).await;
    hooks.pass("AfterClusterUpgrade", [NEW, NEW, NEW]).await;
    until_at_rest(&world, "aks").await;

    world.delete("Cluster", "aks").await;
    hooks.pass("BeforeClusterDelete", [NEW, NEW, NEW]).await;
    world.until_gone("Cluster", "aks").await;
    assert_eq!(world.resources().len(), 0);
    let mut order: Vec<_> = hooks.extension.calls().iter().map(|call| call.hook).collect();
    order.dedup();
    assert_eq!(order, LIFECYCLE_HOOKS);
    world.delete("ExtensionConfig", world.namespace()).await;
}

impl Hooks<'_> {
    async fn until_called(&self, hook: &str, times: usize) -> HookCall {
        self.world.within(hook, self.extension.until_called(hook, times)).await.unwrap()
    }

    /// Checks the versions that Azure had finished with at a hook's first call, and that Azure stays
    /// as it is while the hook blocks. Then releases it.
    async fn pass(&self, hook: &str, versions: [&str; 3]) -> HookCall {
        let call = self.until_called(hook, 1).await;
        assert_eq!(self.versions(&call), versions, "at {hook}");
        self.until_called(hook, 2).await;
        self.world.settle().await;
        assert_eq!(self.world.resources(), call.azure, "while {hook} blocks");
        self.extension.release(hook);
        call
    }

    /// Fails if the hook is called although Azure's work on a resource is being held.
    async fn not_while(&self, id: &str, hook: &str) {
        let is_busy = |it: serde_json::Value| it["properties"]["provisioningState"] != "Succeeded";
        self.world.until_azure(|azure| azure.get(id).is_some_and(is_busy)).await;
        self.world.assert_silent().await;
        assert!(self.extension.calls().iter().all(|call| call.hook != hook), "{hook} came early");
    }

    /// Of the control plane and both pools; empty for one that is missing or busy.
    fn versions<'c>(&self, call: &'c HookCall) -> [&'c str; 3] {
        [
            (self.world.aks_id("aks", "aks"), "currentKubernetesVersion"),
            (self.world.pool_id("pool0"), "currentOrchestratorVersion"),
            (self.world.pool_id("pool1"), "currentOrchestratorVersion"),
        ]
        .map(|(id, field)| {
            let properties = call.azure.get(&id).map(|it| &it["properties"]);
            let finished = properties.filter(|it| it["provisioningState"] == "Succeeded");
            finished.map_or("", |it| text(&it[field]))
        })
    }
}
