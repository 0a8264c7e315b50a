//! `--to-directory` and `--from-directory`.

use std::fs;

use capaso_scenarios::{CONTROL_PLANE, Estate, Manifest, POOL, World};
use serde_json::json;

use super::{delete, remove_spare, seed_network, until_paused};

/// Race 11: the source lives on, so it has to be removed as a spare.
#[tokio::test]
async fn a_backup_restores_where_there_was_nothing() {
    let source = World::start().await;
    let (network, brought) = seed_network(&source);
    let spec = json!({"sshPublicKey": "", "virtualNetwork": network});
    Manifest::new(&source).spec(spec).provision(&source).await;
    let estate = Estate::of(&source).await;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    source.clusterctl(&["move", "--to-directory", path]).await;
    estate.assert_intact(&source).await;

    // As if the source's ASO had run in another namespace than the target's.
    let mut renamed = 0;
    for file in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
        let object = fs::read_to_string(&file).unwrap();
        let named = |namespace: &str| format!(r#"operator-namespace":"{namespace}""#);
        renamed += object.matches(&named("capaso-system")).count();
        fs::write(file, object.replace(&named("capaso-system"), &named("capz-system"))).unwrap();
    }
    assert_eq!(renamed, source.aso_objects().await.len());

    source.set_paused("aks", true).await;
    until_paused(&source, CONTROL_PLANE, "aks", true).await;
    until_paused(&source, POOL, "aks-system", true).await;
    let target = source.twin().await;
    assert_eq!(target.everything().await.len(), 0);
    let kubeconfig = target.bed().management.server().kubeconfig();
    let kubeconfig = kubeconfig.to_str().unwrap();
    target.clusterctl(&["move", "--from-directory", path, "--to-kubeconfig", kubeconfig]).await;
    remove_spare(&source, &["AzureClusterIdentity/identity"]).await;
    estate.assert_intact(&target).await;

    delete(&target, &brought).await;
}
