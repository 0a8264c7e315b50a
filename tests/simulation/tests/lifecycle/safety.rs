//! What must never happen, at any step of any story.

use std::collections::BTreeMap;

use capaso_plan::{Action, Key, keys};
use serde_json::{Value, json};

use crate::aso;
use crate::azure::{Verb, is_within};
use crate::story::{breakages, check, deletions, network_moves, pauses, protections};
use crate::toy;
use crate::world::{Start, Step, World};
use capaso_simulation::kubernetes::{annotation, condition, is_deleting};

/// The steps, with rounds taken one at a time so that a property sees between them.
fn singly(steps: &[Step]) -> impl Iterator<Item = &Step> {
    steps.iter().flat_map(|step| match step {
        Step::Rounds(count) => std::iter::repeat_n(&Step::Rounds(1), *count),
        other => std::iter::repeat_n(other, 1),
    })
}

fn owner(world: &World) -> &Value {
    world.server.object(&world.owner).unwrap_or(&Value::Null)
}

fn is_paused(world: &World) -> bool {
    world.server.object(&world.cluster).unwrap()["spec"]["paused"] == true
}

#[test]
fn what_was_there_without_the_tag_is_never_written_or_deleted() {
    check([breakages(), deletions()], |start, steps| {
        let mut world = World::new(start);
        steps.iter().for_each(|step| world.take(step));
        world.recover();
        world.take(&Step::Delete);
        world.settle();

        for call in &world.azure.journal {
            assert!(!start.is_brought(&call.id), "{call:?}");
        }
        // A group of ours goes with all that is in it.
        if start.is_brought(toy::group().as_str()) {
            for (id, body) in start.resources().iter().filter(|(id, _)| start.is_brought(id)) {
                assert_eq!(world.azure.resources.get(id), Some(body), "{id}");
            }
        }
    });
}

#[test]
fn after_one_pass_of_a_pause_only_deletions_that_had_begun_reach_azure() {
    check([pauses(), breakages(), deletions()], |start, steps| {
        let mut world = World::new(start);
        // The resources that were being deleted when the pause took hold.
        let mut going: Option<Vec<String>> = None;
        for step in singly(steps) {
            let calls = world.azure.journal.len();
            world.take(step);
            if !is_paused(&world) {
                going = None;
            } else if let Some(going) = &going {
                for call in &world.azure.journal[calls..] {
                    assert!(call.verb == Verb::Delete && going.contains(&call.id), "{call:?}");
                }
            } else if matches!(step, Step::Rounds(_)) {
                let deleting = world.children().filter(|(_, child)| is_deleting(child));
                let ids = deleting.filter_map(|(_, child)| annotation(child, aso::RESOURCE_ID));
                going = Some(ids.map(str::to_owned).collect());
            }
        }
    });
}

#[test]
fn a_move_is_blocked_until_every_child_is_at_skip_and_no_longer() {
    check([pauses(), breakages()], |start, steps| {
        let mut world = World::new(start);
        for step in singly(steps) {
            world.take(step);
            if annotation(owner(&world), keys::BLOCK_MOVE).is_none() {
                for (key, child) in world.children() {
                    assert!(aso::policy(child) == "skip" && !is_deleting(child), "{key}: {child}");
                }
            }
        }
        world.take(&Step::Pause(true));
        world.settle();
        assert_eq!(annotation(owner(&world), keys::BLOCK_MOVE), None, "{}", world.describe());
        assert_eq!(condition(owner(&world), "Paused")["status"], "True");
    });
}

#[test]
fn the_source_of_a_move_deletes_nothing() {
    check([], |start, steps| {
        let mut world = World::new(start);
        steps.iter().for_each(|step| world.take(step));
        world.take(&Step::Pause(false));
        world.server.annotate(&world.owner, keys::PAUSED, Some("true"));
        world.settle();
        let (resources, calls) = (world.azure.resources.clone(), world.azure.journal.len());

        // clusterctl erases the other annotations, deletes, and then takes the finalizers off.
        world.server.update(&world.owner, |owner| {
            owner["metadata"]["annotations"] = json!({keys::DELETE_FOR_MOVE: ""});
        });
        assert_eq!(world.decide(), []);
        world.take(&Step::Delete);
        assert_eq!(world.decide(), []);
        world.settle();
        world.server.merge(&world.owner, json!({"metadata": {"finalizers": null}}));
        world.settle();

        assert_eq!(world.server.keys().collect::<Vec<_>>(), [&world.cluster]);
        assert_eq!((world.azure.resources, world.azure.journal.len()), (resources, calls));
    });
}

#[test]
fn a_failed_translation_creates_changes_and_prunes_nothing() {
    check([breakages()], |start, steps| {
        let mut world = World::new(start);
        for step in singly(steps).chain([&Step::Pause(false), &Step::Break(true)]) {
            world.take(step);
            if world.spec().unwrap().broken {
                for write in world.decide() {
                    let harmless = matches!(write.action, Action::Merge(_) | Action::Status(_));
                    assert!(harmless, "{write:?}");
                }
            }
        }
        world.settle();
        let ready = condition(owner(&world), "Ready");
        assert_eq!(ready["message"], "spec.broken: is set; unset it");
    });
}

fn anchors_are_not_pruned(start: &Start, steps: &[Step]) {
    let mut world = World::new(start);
    steps.iter().for_each(|step| world.take(step));
    world.recover();
    for call in world.azure.journal.iter().filter(|call| call.verb == Verb::Delete) {
        assert!(toy::is_leaf(&call.id), "{call:?}");
    }
    let is_written = |network| {
        world.azure.journal.iter().any(|call| is_within(&call.id, toy::vnet(network).as_str()))
    };
    // With two networks of its own, no value of the field would be valid again.
    assert!(!(is_written(0) && is_written(1)), "{:?}", world.azure.journal);
    if is_written(1 - world.spec().unwrap().network) {
        let ready = condition(owner(&world), "Ready");
        assert!(ready["message"].as_str().unwrap().starts_with("spec.network: "), "{ready}");
    }
}

#[test]
fn an_anchor_is_never_pruned_and_a_plan_that_would_move_one_names_the_field() {
    check([network_moves()], anchors_are_not_pruned);
}

#[test]
fn an_anchor_is_safe_after_any_write_of_taking_it_back() {
    let leaves = [false; toy::LEAVES];
    let start = Start { depth: 3, tagged: [true, true], strangers: leaves, leaves };
    for (rounds, writes) in (0..12).flat_map(|rounds| (1..4).map(move |writes| (rounds, writes))) {
        let steps = [Step::Rounds(rounds), Step::Send(writes), Step::Crash, Step::MoveNetwork(1)];
        anchors_are_not_pruned(&start, &steps);
    }
}

/// A policy that the user set on one object.
struct Wish {
    policy: &'static str,
    uid: Value,
    id: String,
}

fn wishes_are_kept(start: &Start, steps: &[Step]) {
    let mut world = World::new(start);
    let mut wishes: BTreeMap<Key, Wish> = BTreeMap::new();
    let end = [Step::Pause(false), Step::Rounds(3), Step::Delete, Step::Rounds(25)];
    for step in singly(steps).chain(singly(&end)) {
        if let Step::Protect(index, policy) = *step
            && let Some(key) = world.protectable(index, policy)
        {
            let child = world.server.object(&key).unwrap();
            let id = annotation(child, aso::RESOURCE_ID).unwrap().to_owned();
            wishes.insert(key, Wish { policy, uid: child["metadata"]["uid"].clone(), id });
        }
        let calls = world.azure.journal.len();
        world.take(step);

        // A resource that returns to the spec gets a new object, and with its verdict a new start.
        wishes.retain(|key, wish| {
            let child = world.server.object(key);
            let new = child.filter(|child| child["metadata"]["uid"] != wish.uid);
            new.is_none_or(|child| annotation(child, keys::VERDICT).is_none())
        });
        for (key, wish) in &wishes {
            let policy = world.server.object(key).map_or("skip", aso::policy);
            assert!([wish.policy, "skip"].contains(&policy), "{key} is at {policy}");
            for call in &world.azure.journal[calls..] {
                let breaks_it = match call.verb {
                    Verb::Put => wish.policy == "skip" && call.id == wish.id,
                    Verb::Delete => is_within(&wish.id, &call.id),
                };
                assert!(!breaks_it, "{call:?}, though {key} was set to {}", wish.policy);
            }
        }
    }
    assert_eq!(world.server.keys().collect::<Vec<_>>(), [&world.cluster], "{}", world.describe());
}

#[test]
fn a_users_skip_or_detach_on_a_child_is_kept() {
    check([protections(), breakages(), deletions()], wishes_are_kept);
}

#[test]
fn a_kept_resource_that_returns_to_the_spec_is_safe_while_aso_looks_at_it() {
    let none = [false; toy::LEAVES];
    let start =
        Start { depth: 0, tagged: [false; 2], strangers: none, leaves: [true, false, false] };
    let steps = [
        Step::Rounds(25),
        Step::Protect(0, "detach-on-delete"),
        Step::ToggleLeaf(0),
        Step::Rounds(6),
        Step::ToggleLeaf(0),
        Step::Send(usize::MAX),
        Step::Delete,
    ];
    wishes_are_kept(&start, &steps);
}

#[test]
fn a_policy_on_the_owner_reaches_every_child() {
    for policy in ["skip", "detach-on-delete"] {
        check([deletions()], |start, steps| {
            let (before, after) = steps.split_at(steps.len() / 2);
            let mut world = World::new(start);
            before.iter().for_each(|step| world.take(step));
            world.server.annotate(&world.owner, aso::POLICY, Some(policy));
            world.take(&Step::Pause(false));
            world.pass();
            let calls = world.azure.journal.len();

            after.iter().for_each(|step| world.take(step));
            world.take(&Step::Delete);
            world.recover();
            for call in &world.azure.journal[calls..] {
                assert!(call.verb == Verb::Put && policy != "skip", "{call:?} under {policy}");
            }
            assert_eq!(world.server.keys().collect::<Vec<_>>(), [&world.cluster]);
        });
    }
}

#[test]
fn what_is_held_is_neither_changed_nor_pruned() {
    check([], |start, steps| {
        let mut world = World::new(start);
        steps.iter().for_each(|step| world.take(step));
        world.recover();
        let calls = world.azure.journal.len();
        world.server.merge(&world.owner, json!({"spec": {"waiting": true, "size": 7}}));
        for _ in 0..10 {
            for write in world.decide() {
                assert!(!matches!(write.action, Action::Delete { .. }), "{write:?}");
            }
            world.take(&Step::Rounds(1));
        }
        assert!(world.azure.journal[calls..].iter().all(|call| !toy::is_leaf(&call.id)));
    });
}

fn paused_network() -> World {
    let none = [false; toy::LEAVES];
    let mut world =
        World::new(&Start { depth: 0, tagged: [false; 2], strangers: none, leaves: none });
    world.settle();
    world.take(&Step::Pause(true));
    world.settle();
    world
}

#[test]
fn what_kubernetes_deletes_before_it_is_resumed_is_reported_as_kept() {
    let mut world = paused_network();
    world.take(&Step::Pause(false));
    world.server.annotate(&world.owner, keys::BLOCK_MOVE, Some("true"));
    let children: Vec<Key> = world.children().map(|(key, _)| key.clone()).collect();
    children.iter().for_each(|key| world.server.delete(key));
    world.take(&Step::Delete);
    world.pass();
    let ready = condition(owner(&world), "Ready");
    assert_eq!((&ready["reason"], &ready["severity"]), (&json!("ResourceKept"), &json!("Warning")));
    world.settle();
    assert_eq!(world.azure.resources.len(), 3);
}

/// A translation takes a resource without a status for a new one, and would drop what Azure has.
#[test]
fn after_a_move_no_spec_is_replaced_until_aso_has_looked() {
    let mut world = paused_network();
    for key in world.children().map(|(key, _)| key.clone()).collect::<Vec<_>>() {
        world.server.merge(&key, json!({"status": null}));
    }
    world.take(&Step::Resize(7));
    world.take(&Step::Pause(false));
    for _ in 0..5 {
        world.pass();
        assert!(world.children().all(|(_, child)| child["spec"]["size"] == 0));
    }
    (0..3).for_each(|index| world.take(&Step::Aso(index)));
    world.settle();
    assert!(world.azure.resources.values().all(|body| body["size"] == 7));
}
