//! The catalogue's ConfigMap in a management cluster.

use capaso_bed::{manifest, repository};
use capaso_scenarios::{AZURE_CLUSTER, Manifest, Setup, World};
use serde_json::json;

const NAME: &str = "capaso-catalogue";

#[tokio::test]
async fn a_broken_catalogue_holds_a_new_cluster_until_it_is_mended() {
    let flags = vec!["--catalogue-namespace=${NAMESPACE_0}".to_owned()];
    let world = World::with(Setup { flags, ..Setup::default() }).await;
    // The shipped role, where this capaso looks.
    let mut role = manifest::read(&repository().join("manifests/rbac.yaml")).unwrap();
    role.retain(|it| it["metadata"]["name"] == NAME);
    role.iter_mut().for_each(|it| it["metadata"]["namespace"] = world.namespace().into());
    world.apply_all(&role).await;
    let catalogue = |zones: &str| {
        let data = json!({"regions": format!("name zones\nwestus2 {zones}")});
        [json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": NAME}, "data": data})]
    };

    world.apply_all(&catalogue("two")).await;
    Manifest::self_managed(&world, "one").apply(&world).await;
    let ready = world
        .until_condition(AZURE_CLUSTER, "one", "Ready", |it| it.reason == "InvalidCatalogue")
        .await;
    assert!(
        ready.message.contains("data.regions: line 2 of the table: zones must be"),
        "{ready:?}"
    );
    assert_eq!(world.aso_objects().await.len(), 0);

    world.apply_all(&catalogue("2,3")).await;
    let domains = json!([{"name": "2", "controlPlane": true}, {"name": "3", "controlPlane": true}]);
    assert_eq!(world.until_ready(AZURE_CLUSTER, "one").await["status"]["failureDomains"], domains);

    // A cluster that stands no longer depends on it.
    world.apply_all(&catalogue("broken again")).await;
    world.restart_controller().await;
    world.assert_silent().await;
    assert_eq!(world.until_ready(AZURE_CLUSTER, "one").await["status"]["failureDomains"], domains);
}
