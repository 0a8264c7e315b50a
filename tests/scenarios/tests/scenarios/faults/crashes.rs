//! capaso is killed just after the API server has stored a write, and before it hears so.

use std::cell::Cell;

use capaso_bed::Relay;
use capaso_scenarios::{Method, Setup, World};
use capaso_simulation::blueprint::{Family, Ground, UPGRADE};

use super::subject::{NAME, Subject};

/// Unless `CAPASO_CRASH=all`, so many writes at most lie between two crashes.
const LONGEST_GAP: usize = 30;

async fn survives_crashes(family: Family, options: &[&str]) {
    let world = World::with(Setup { stopped: true, ..Setup::default() }).await;
    let relay = Relay::between(world.controller(), world.bed().management.server()).await.unwrap();
    // In a group of its own, the group's deletion would cover up a leak.
    let mut subject = Subject::new(&world, family, Ground::Brought, options);
    let longest =
        if std::env::var("CAPASO_CRASH").as_deref() == Ok("all") { 1 } else { LONGEST_GAP };
    let (mut random, crashes) = (fastrand::Rng::with_seed(1), Cell::new(0));
    let crash_again_and_again = async {
        loop {
            relay.allow(random.usize(1..=longest));
            world.controller().spawn().unwrap();
            relay.until_spent().await;
            world.controller().kill();
            crashes.set(crashes.get() + 1);
        }
    };
    let deletions = || world.changes().into_iter().filter(|it| it.method == Method::DELETE);
    let life = async {
        subject.apply().await;
        subject.until_as_modelled().await;
        assert_eq!(Vec::from_iter(deletions()), []);
        let created = crashes.get();

        subject.toggle(UPGRADE).await;
        subject.until_as_modelled().await;
        // Only a machine pool replaces anything for an upgrade.
        assert_eq!(Vec::from_iter(deletions().filter(|it| !it.id.contains("-batch-00000"))), []);
        let upgraded = crashes.get();

        subject.pause().await;
        let changes = world.changes().len();
        subject.toggle("scale").await;
        world.settle().await;
        assert_eq!(world.changes()[changes..], []);
        world.set_paused(NAME, false).await;
        subject.until_as_modelled().await;
        let paused = crashes.get();

        subject.delete().await;
        let (upgrade, pause, delete) =
            (upgraded - created, paused - upgraded, crashes.get() - paused);
        println!(
            "{family:?} crash points: create {created}, upgrade {upgrade}, pause {pause}, delete {delete}"
        );
    };
    tokio::select! {
        () = life => assert!(crashes.get() > 0),
        () = crash_again_and_again => {}
    }
}

#[tokio::test]
async fn a_classic_cluster_survives_crashes() {
    survives_crashes(Family::Classic, &["apps", "flux", "member", "vault"]).await;
}

#[tokio::test]
async fn an_aso_native_cluster_survives_crashes() {
    survives_crashes(Family::AsoNative, &["apps", "flux", "spare"]).await;
}

#[tokio::test]
async fn a_self_managed_cluster_survives_crashes() {
    survives_crashes(Family::SelfManaged, &["batch", "hub"]).await;
}
