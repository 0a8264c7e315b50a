//! What must come about in the end, whatever happened on the way.

use capaso_plan::{Action, reconcile};
use serde_json::{Value, json};

use crate::aso;
use crate::azure::{OUT_OF_QUOTA, Verb};
use crate::story::{breakages, check, deletions};
use crate::toy;
use crate::world::{Start, Step, World};
use capaso_simulation::kubernetes::{annotation, condition};

fn after(start: &Start, steps: &[Step]) -> World {
    let mut world = World::new(start);
    steps.iter().for_each(|step| world.take(step));
    world
}

fn children(world: &World) -> Vec<Value> {
    let summaries = world.children().map(|(key, object)| {
        json!([key.name, aso::policy(object), annotation(object, "capaso/verdict")])
    });
    summaries.collect()
}

#[test]
fn every_story_ends_as_an_undisturbed_one_does_and_then_nothing_is_written() {
    check([breakages()], |start, steps| {
        let mut world = after(start, steps);
        world.recover();
        let spec = world.spec().unwrap();

        let mut expected = start.resources();
        for entry in toy::entries(&spec).into_iter().filter(|it| !start.is_brought(it.id.as_str()))
        {
            let mut body = entry.spec;
            json_patch::merge(&mut body, &json!({"owner": null, "azureName": null}));
            expected.insert(entry.id.to_string(), body);
        }
        assert_eq!(world.azure.resources, expected, "{}", world.describe());

        let start = Start { leaves: spec.leaves, ..start.clone() };
        let mut undisturbed = after(&start, &[Step::Resize(spec.size)]);
        undisturbed.settle();
        assert_eq!(children(&world), children(&undisturbed));

        let ready = condition(world.server.object(&world.owner).unwrap(), "Ready");
        assert_eq!(ready["status"], "True", "{ready}");
        assert_eq!(world.decide(), []);
    });
}

#[test]
fn a_resync_of_asos_causes_no_write() {
    check([], |start, steps| {
        let mut world = after(start, steps);
        world.recover();
        // Once for the PUT, and once for its end.
        for index in (0..world.children().count()).flat_map(|index| [index, index]) {
            world.take(&Step::Aso(index));
            assert_eq!(world.decide(), [], "{}", world.describe());
        }
    });
}

#[test]
fn nothing_is_sent_before_its_prerequisites_or_deleted_before_its_dependents() {
    check([breakages(), deletions()], |start, steps| {
        let mut world = after(start, steps);
        world.take(&Step::Delete);
        world.recover();
        for call in &world.azure.journal {
            assert!(matches!(call.result, Ok(()) | Err(OUT_OF_QUOTA)), "{call:?}");
        }
    });
}

fn assert_nothing_is_left(world: &World) {
    let left: Vec<_> = world.server.keys().collect();
    assert_eq!(left, [&world.cluster], "{}", world.describe());
    let written = world.azure.journal.iter().filter(|it| it.verb == Verb::Put && it.result.is_ok());
    for call in written {
        assert!(!world.azure.resources.contains_key(&call.id), "{} has leaked", call.id);
    }
}

#[test]
fn deletion_finishes_and_leaks_nothing_even_with_a_spec_that_cannot_be_translated() {
    check([breakages(), deletions()], |start, steps| {
        let mut world = after(start, steps);
        world.take(&Step::Delete);
        world.take(&Step::Pause(false));
        world.settle();
        assert_nothing_is_left(&world);
    });
}

#[test]
fn a_pause_after_any_write_of_a_deletion_leaks_nothing() {
    // The group is the user's, so its deletion cannot cover up a leak.
    let (strangers, leaves) = ([false; toy::LEAVES], [true, false, true]);
    let start = Start { depth: 1, tagged: [false; 2], strangers, leaves };
    for turns in 1..20 {
        let mut world = after(&start, &[Step::Rounds(25), Step::Delete]);
        for _ in 0..turns {
            world.let_others_work();
            world.take(&Step::Send(1));
        }
        world.take(&Step::Pause(true));
        world.settle();
        world.recover();
        assert_nothing_is_left(&world);
    }
}

#[test]
fn a_foreground_cascade_finishes_and_leaks_nothing() {
    check([], |start, steps| {
        // The garbage collector does not ask capaso, so what is at `skip` just then stays in Azure.
        let frozen = toy::LEAVES - 1;
        let mut world = after(start, steps);
        if world.spec().unwrap().leaves[frozen] {
            world.take(&Step::ToggleLeaf(frozen));
        }
        world.recover();
        world.server.delete_dependents_first(&world.owner);
        let work = steps.iter().filter(|step| !matches!(step, Step::Pause(_)));
        work.for_each(|step| world.take(step));
        world.settle();
        assert_nothing_is_left(&world);
    });
}

#[test]
fn only_a_status_that_goes_on_waiting_for_the_same_spec_may_be_held_back() {
    let held_back = std::cell::Cell::new(0);
    check([breakages(), deletions()], |start, steps| {
        let mut world = World::new(start);
        for step in steps {
            world.take(step);
            let pass = reconcile(&toy::Toy, &world.server, &world.owner, world.now, None);
            let Some(last) = pass.writes.last().filter(|_| pass.ends_in_progress) else { continue };
            let Action::Status(patch) = &last.action else { panic!("{last:?}") };
            let (old, new) =
                (world.server.object(&world.owner).unwrap(), json!({"status": patch[1]["value"]}));
            let gist = |object: &Value| {
                let ready = condition(object, "Ready");
                json!([ready["severity"], ready["observedGeneration"], condition(object, "Paused")])
            };
            assert_eq!((gist(old), &gist(&new)[0]), (gist(&new), &json!("Info")));
            held_back.set(held_back.get() + 1);
        }
    });
    assert!(held_back.get() > 0);
}
