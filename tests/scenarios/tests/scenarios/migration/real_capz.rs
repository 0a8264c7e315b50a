//! Against a real CAPZ, which the caller builds and names:
//! `cargo xtask test --capz-manager FILE --capz-source FOLDER real_capz`.

use std::env::var_os;

use capaso_scenarios::{Capz, Estate, Installed, Manifest, Namespace, SSH_KEY, Setup, World, text};
use serde_json::{Value, json};

use super::{is_owner, name, path};
use crate::install::{printed, release};

async fn under_capz() -> Option<World> {
    let Some((manager, source)) = var_os("CAPASO_CAPZ_MANAGER").zip(var_os("CAPASO_CAPZ_SOURCE"))
    else {
        eprintln!("skipped: --capz-manager and --capz-source are not given");
        return None;
    };
    let installed = Some(Installed::Capz(Capz::real(manager.into(), source.into()).unwrap()));
    let world = World::with(Setup { installed, ..Setup::default() }).await;
    until_deployed(&world.namespace_named("capz-system")).await;
    Some(world)
}

async fn until_deployed(system: &Namespace) {
    let runs = |it: &Value| it["status"]["readyReplicas"] == 1;
    system.until_list("Deployment", |all| all.len() == 2 && all.iter().all(runs)).await;
}

/// The clusters `classic`, `aks` on the ASO-native API, and `own`, each with something to scale.
async fn create(world: &World) {
    let network = json!({"resourceGroupName": "classic", "sshPublicKey": SSH_KEY});
    Manifest::named(world, "classic").spec(network).apply(world).await;
    Manifest::aso_native(world).apply(world).await;
    let own = Manifest::self_managed(world, "own").control_plane_machine("own-first", json!({}));
    own.deployment("own-workers", 1, json!({})).apply(world).await;
    world.until_joined("own-first").await;
    scale(world, 2).await;
}

async fn scale(world: &World, replicas: usize) {
    let patch = json!({"spec": {"replicas": replicas}});
    world.patch("MachineDeployment", "own-workers", patch.clone()).await;
    for cluster in ["classic", "aks"] {
        world.patch("MachinePool", &format!("{cluster}-system"), patch.clone()).await;
    }
    for cluster in ["classic", "aks"] {
        let pool = format!("{}/agentPools/system", world.aks_id(cluster, cluster));
        world.until_value(&pool, "/properties/count", replicas).await;
        world.until_running(cluster).await;
    }
    world.until_machines(replicas + 1).await;
    world.until_list("AzureMachine", |all| all.len() == replicas + 1).await;
    for owner in world.everything().await.iter().filter(|it| is_owner(it)) {
        world.until(text(&owner["kind"]), name(owner), |it| it["status"]["ready"] == true).await;
    }
    for object in world.aso_objects().await {
        world.until_ready(text(&object["kind"]), name(&object)).await;
    }
    for collection in ["virtualMachines", "networkInterfaces", "disks"] {
        assert_eq!(world.names_in(collection).len(), replicas + 1, "{collection}");
    }
}

async fn delete(world: &World) {
    for cluster in world.list("Cluster").await {
        world.delete("Cluster", name(&cluster)).await;
    }
    world.until_list("Cluster", <[Value]>::is_empty).await;
    assert_eq!(world.resources().into_keys().collect::<Vec<_>>(), [""; 0]);
    assert_eq!(world.aso_objects().await, [Value::Null; 0]);
}

#[tokio::test]
async fn capz_creates_capaso_takes_over_and_hands_back_and_capz_deletes() {
    let Some(world) = under_capz().await else { return };
    create(&world).await;
    let backup = tempfile::tempdir().unwrap();

    let before = Estate::of_azure(&world).await;
    let ran = world.capaso(&["takeover", "--yes", "--backup", path(backup.path())]).await;
    eprintln!("{}", ran.exits_with(0).stdout);
    Estate::of(&world).await;
    before.assert_azure_unchanged(&world);
    // Down first, which deletes a machine of CAPZ's.
    scale(&world, 1).await;
    scale(&world, 3).await;

    // CAPZ's webhooks have never seen these.
    Manifest::named(&world, "later").provision(&world).await;
    let own = Manifest::self_managed(&world, "own-later");
    own.control_plane_machine("own-later-first", json!({})).provision(&world).await;

    let before = Estate::of(&world).await;
    let ran = world.capaso(&["handback", "--yes", "--from", path(backup.path())]).await;
    eprintln!("{}", ran.exits_with(0).stdout);
    // CAPZ tells of no moment at which it has seen everything.
    tokio::time::sleep(std::time::Duration::from_secs(45)).await;
    Estate::of_azure(&world).await;
    before.assert_azure_unchanged(&world);
    world.patch("MachinePool", "later-system", json!({"spec": {"replicas": 2}})).await;
    let pool = format!("{}/agentPools/system", world.aks_id("later", "later"));
    world.until_value(&pool, "/properties/count", 2).await;
    world.delete("Machine", "own-later-first").await;
    world.until_gone("Machine", "own-later-first").await;
    scale(&world, 1).await;
    scale(&world, 2).await;
    delete(&world).await;
}

#[tokio::test]
async fn clusterctl_moves_clusters_from_capz_to_capaso() {
    let Some(source) = under_capz().await else { return };
    create(&source).await;

    let target = source.twin_with(Installed::Nothing).await;
    let out = tempfile::tempdir().unwrap();
    let aso = out.path().join("aso.yaml");
    std::fs::write(&aso, capaso_bed::tools::aso_manifest().unwrap()).unwrap();
    printed(&mut release(out.path(), &["--provider=azure", "--with-aso", path(&aso)]));
    let init = target.bed().management.clusterctl_init(&out.path().join("clusterctl.yaml")).await;
    printed(init.unwrap().arg("--infrastructure=azure"));
    until_deployed(&target.namespace_named("capaso-system")).await;

    let before = Estate::of_azure(&source).await;
    source.start_move(&target).finish().await;
    Estate::of(&target).await;
    before.assert_azure_unchanged(&target);
    scale(&target, 1).await;
    delete(&target).await;
}
