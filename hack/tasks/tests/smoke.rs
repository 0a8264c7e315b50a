//! `cargo xtask smoke`, on the bed with the real ASO.

use capaso_scenarios::{IDENTITY, Manifest, World};
use tokio::process::Command;

/// Whether it succeeded, and all that it printed.
async fn smoke(world: &World, arguments: &[&str]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tasks"));
    command.env_clear().env("AZURE_SUBSCRIPTION_ID", world.variable("AZURE_SUBSCRIPTION_ID"));
    command.args(["smoke", "--namespace", world.namespace(), "--kubeconfig"]);
    command.arg(world.bed().management.server().kubeconfig()).args(arguments);
    let output = command.stdin(std::process::Stdio::null()).output().await.unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

async fn world_with_an_identity() -> World {
    let world = World::start().await;
    let mut objects = Manifest::new(&world).objects;
    objects.retain(|it| it["kind"] == IDENTITY);
    world.apply_all(&objects).await;
    world
}

#[tokio::test]
async fn it_warns_first_takes_a_cluster_through_its_life_and_leaves_nothing() {
    let world = world_with_an_identity().await;
    let (succeeded, printed) = smoke(&world, &[]).await;
    assert!(
        !succeeded && printed.starts_with("This costs money.") && printed.contains("--yes"),
        "{printed}"
    );
    assert_eq!(world.list("Cluster").await.len(), 0);

    let (succeeded, printed) = smoke(&world, &["--yes", "--timeout=180"]).await;
    assert!(succeeded && printed.starts_with("This costs money."), "{printed}");
    let counts =
        world.changes().into_iter().filter_map(|it| it.body["properties"]["count"].as_u64());
    let mut counts: Vec<u64> = counts.collect();
    counts.dedup();
    assert_eq!(counts, [1, 2, 3]);
    world.until_nothing_is_left(&["AzureClusterIdentity/identity"]).await;
}

#[tokio::test]
async fn a_step_that_fails_gives_azures_words_and_is_cleaned_up_after() {
    let world = world_with_an_identity().await;
    let _policy = world.azure().require_tag(world.subscription(), "owner");
    let (succeeded, printed) = smoke(&world, &["--yes", "--timeout=30"]).await;
    assert!(
        !succeeded
            && printed.contains("did not happen in time")
            && printed.contains("disallowed by policy"),
        "{printed}"
    );
    assert!(printed.contains("Nothing is left"), "{printed}");
    world.until_nothing_is_left(&["AzureClusterIdentity/identity"]).await;
}
