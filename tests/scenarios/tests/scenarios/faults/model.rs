//! The simulation against the bed, and the record of what this version stores.

use std::time::Duration;

use capaso_scenarios::{World, text};
use capaso_simulation::blueprint::{Family, Ground, UPGRADE};
use capaso_simulation::essence::{differences, without_numbers};
use capaso_simulation::kubernetes::{annotation, finalizers, is_aso, is_owner, items, key_of};
use capaso_simulation::{History, Step, pick};
use serde_json::{Value, json};

use super::subject::{NAME, Subject, identity};

/// What capaso has decided about each object, and says of it.
fn decisions<'a>(objects: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let ours = objects.filter(|it| is_aso(&key_of(it)) || is_owner(&key_of(it)));
    let lines = ours.map(|object| {
        let marks =
            ["serviceoperator.azure.com/reconcile-policy", "capaso/verdict", "capaso/frozen"];
        let conditions = items(&object["status"]["conditions"]).iter();
        let conditions: Vec<_> =
            conditions.map(|it| [text(&it["type"]), text(&it["status"])]).collect();
        let marks = marks.map(|it| annotation(object, it));
        without_numbers(&format!(
            "{:?} {marks:?} {:?} {conditions:?}",
            identity(object),
            finalizers(object)
        ))
    });
    lines.collect()
}

/// Plays the edits, pauses and crashes of a family's first seeds that have them all.
async fn agrees_with_the_model(family: Family) {
    let count = std::env::var("CAPASO_HISTORIES").map_or(1, |it| it.parse().unwrap());
    let is_rich = |it: &History| {
        let toggles = it.steps.iter().filter(|it| matches!(it, Step::Toggle(..))).count();
        toggles >= 3
            && it.steps.iter().any(|it| matches!(it, Step::Pause(_, true)))
            && it.steps.iter().any(|it| matches!(it, Step::Crash(_)))
    };
    for history in
        (0..).map(History::of).filter(|it| it.family == family && is_rich(it)).take(count)
    {
        let world = World::start().await;
        let mut subject = Subject::new(&world, family, Ground::Own, &[]);
        [subject.options, _] = history.first_options();
        subject.apply().await;
        for step in &history.steps {
            match *step {
                Step::Rounds(count) => {
                    tokio::time::sleep(Duration::from_millis(150) * count.into()).await
                }
                Step::Toggle(_, option) => {
                    let option = pick(option, subject.blueprint.options().cloned()).unwrap();
                    if option != UPGRADE || !subject.options.contains(UPGRADE) {
                        subject.toggle(&option).await;
                    }
                }
                Step::Pause(_, on) => world.set_paused(NAME, on).await,
                Step::Crash(_) => world.restart_controller().await,
                _ => {}
            }
        }
        world.set_paused(NAME, false).await;
        subject.until_as_modelled().await;
        world.assert_silent().await;
        let modelled = decisions(subject.model().server.iter().map(|(_, it)| &**it));
        assert_eq!(
            differences(&decisions(world.everything().await.iter()), &modelled),
            "",
            "{history:?}"
        );
    }
}

#[tokio::test]
async fn a_classic_history_ends_as_in_the_model() {
    agrees_with_the_model(Family::Classic).await;
}

#[tokio::test]
async fn an_aso_native_history_ends_as_in_the_model() {
    agrees_with_the_model(Family::AsoNative).await;
}

#[tokio::test]
async fn a_self_managed_history_ends_as_in_the_model() {
    agrees_with_the_model(Family::SelfManaged).await;
}

/// Writes `tests/released/<version>`, from which later versions have to start.
#[tokio::test]
#[ignore = "it is run once for each release"]
async fn record_what_this_version_stores() {
    let folder = capaso_bed::repository().join("tests/released").join(env!("CARGO_PKG_VERSION"));
    std::fs::create_dir_all(&folder).unwrap();
    let record = async |family: Family, name: &str| {
        let world = World::start().await;
        let mut subject = Subject::new(&world, family, Ground::Own, &[]);
        subject.options = subject.blueprint.options().cloned().collect();
        let save = async |name: &str| {
            world.assert_silent().await;
            let namespace = world.objects().get("Namespace", "", world.namespace()).await.unwrap();
            let lines = world.everything().await.into_iter().chain(namespace).map(|mut object| {
                json_patch::merge(&mut object, &json!({"metadata": {"managedFields": null}}));
                format!("{object}\n")
            });
            std::fs::write(folder.join(format!("{name}.jsonl")), lines.collect::<String>())
                .unwrap();
        };
        subject.apply().await;
        subject.until_as_modelled().await;
        world.until_running(NAME).await;
        save(name).await;
        if family == Family::Classic {
            subject.pause().await;
            save("classic-paused").await;
        }
    };
    tokio::join!(
        record(Family::Classic, "classic"),
        record(Family::AsoNative, "aso-native"),
        record(Family::SelfManaged, "self-managed"),
    );
}
