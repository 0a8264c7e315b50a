//! A fixed set of histories, and proof that each check notices when its rule is broken.

use std::collections::BTreeSet;

use capaso_plan::{Action, Key, Kind, Write};
use capaso_simulation::blueprint::Family;
use capaso_simulation::kubernetes::{Server, condition};
use capaso_simulation::{History, Rule, Sabotage, Setting, Step, check};
use serde_json::{Value, json};

const SEEDS: u64 = 150;

fn holds(seeds: impl Iterator<Item = u64>) {
    for seed in seeds {
        if let Err(failure) = check(seed, None) {
            panic!("{failure}");
        }
    }
}

#[test]
fn the_even_seeds_break_no_rule() {
    holds((0..SEEDS).step_by(2));
}

#[test]
fn the_odd_seeds_break_no_rule() {
    holds((1..SEEDS).step_by(2));
}

/// Histories that once broke a rule.
#[test]
fn what_was_mended_stays_mended() {
    use Step::*;
    let histories = [
        // The AzureASOManagedCluster alone is deleted, and its group holds the AKS cluster.
        (Family::AsoNative, Setting::Alone, 0, vec![Rounds(99), Delete(0, 2), Rounds(20)]),
        // An ASO object is edited by hand, and moved before that is undone.
        (Family::SelfManaged, Setting::Alone, 0, vec![Rounds(78), EditChild(13), Move(6)]),
        // An AzureCluster is deleted just as it gets ready for its first machine.
        (Family::SelfManaged, Setting::Neighbours, 0, vec![Rounds(44), Delete(1, 237)]),
        // A declared network and its subnet are paused before ASO has seen them, and then removed.
        (
            Family::AsoNative,
            Setting::Alone,
            8,
            vec![Rounds(1), Pause(1, true), Rounds(1), Toggle(1, 105)],
        ),
        // A pool shrinks just as Cluster API makes the Machine of its newest member.
        (
            Family::SelfManaged,
            Setting::Brought,
            0,
            vec![
                Rounds(4),
                Aso(105),
                Rounds(10),
                Toggle(1, 238),
                Rounds(10),
                Toggle(1, 52),
                Work(163, 2),
                Toggle(1, 101),
            ],
        ),
        // A VM disappears between its creation and that of its extension.
        (
            Family::SelfManaged,
            Setting::Brought,
            9,
            vec![Rounds(23), Toggle(0, 97), Rounds(9), Vanish(68)],
        ),
        // The last system pool is deleted just after a move, and the cluster is then paused.
        (
            Family::AsoNative,
            Setting::Alone,
            0,
            vec![
                Rounds(29),
                Move(6),
                Delete(1, 65),
                Work(59, 2),
                Rounds(6),
                Pause(0, true),
                Rounds(4),
            ],
        ),
        // The same without a pause, while Azure refuses to read the cluster.
        (
            Family::AsoNative,
            Setting::Alone,
            3,
            vec![
                Rounds(79),
                Toggle(0, 138),
                Fail(235, 128),
                Rounds(6),
                Move(5),
                Rounds(7),
                Delete(0, 158),
            ],
        ),
        // The credential is deleted before the AzureASOManagedCluster holds it.
        (
            Family::AsoNative,
            Setting::Alone,
            1,
            vec![Lag(236), Rounds(4), Toggle(0, 162), Delete(0, 90)],
        ),
        // A move follows a resume at once, and the watch of Clusters misses its pause.
        (
            Family::SelfManaged,
            Setting::Brought,
            68,
            vec![
                Rounds(28),
                Pause(1, true),
                DeleteChild(26),
                Rounds(7),
                Toggle(1, 218),
                Toggle(0, 46),
                Pause(1, false),
                Lag(148),
                Move(5),
            ],
        ),
    ];
    for (family, setting, options, steps) in histories {
        let history = History { family, setting, options, steps };
        if let Err(violation) = history.play(None) {
            panic!("{history:?}: {violation:?}");
        }
    }
}

#[test]
fn the_last_system_pool_is_known_as_that_just_after_a_move() {
    let mut world =
        History { family: Family::AsoNative, setting: Setting::Alone, options: 0, steps: vec![] }
            .world();
    for step in
        [Step::Rounds(99), Step::Move(6), Step::Delete(0, 65), Step::Work(59, 2), Step::Rounds(20)]
    {
        world.take(step).unwrap();
    }
    let mut pools =
        world.server.iter().filter(|(key, _)| key.kind.name == "AzureASOManagedMachinePool");
    assert_eq!(condition(pools.next().unwrap().1, "Ready")["reason"], "LastSystemPool");
    assert!(world.azure.journal("").iter().all(|it| it.method != "DELETE"));
}

#[test]
fn a_seed_always_gives_the_same_run() {
    for seed in 0..3 {
        assert_eq!(History::of(seed).trace(), History::of(seed).trace());
    }
}

#[test]
fn the_blueprints_have_every_kind_that_capaso_reconciles() {
    let mut kinds = BTreeSet::new();
    for family in Family::ALL {
        let mut world =
            History { family, setting: Setting::Alone, options: u8::MAX, steps: vec![] }.world();
        world.settle().unwrap();
        kinds.extend(world.server.keys().map(|key| key.kind.clone()));
    }
    let all = [
        capaso_translate::classic,
        capaso_translate::aso_managed,
        capaso_translate::self_managed,
        capaso_translate::machine_pools,
    ];
    for provider in all.iter().flat_map(|providers| providers(&Default::default())) {
        assert!(kinds.contains(&provider.kind()), "{:?}", provider.kind());
    }
}

fn is_noticed(rule: Rule, sabotage: Sabotage) {
    let breaks = |seed| History::of(seed).play(Some(sabotage)).is_err_and(|it| it.rule == rule);
    assert!((0..SEEDS).any(breaks), "no history noticed that the rule {rule:?} is broken");
}

fn merge(key: &Key, patch: Value) -> Write {
    Write { key: key.clone(), action: Action::Merge(patch) }
}

fn own_without_looking(writes: &mut Vec<Write>, _: &Server) {
    for write in writes {
        if let Action::Create(object) = &mut write.action
            && object["kind"] == "ResourceGroup"
        {
            let marks = json!({"capaso/verdict": "owned", "serviceoperator.azure.com/reconcile-policy": "manage"});
            json_patch::merge(&mut object["metadata"]["annotations"], &marks);
        }
    }
}

#[test]
fn owning_without_a_look_is_noticed() {
    is_noticed(Rule::Brought, own_without_looking);
}

#[test]
fn a_failure_shrinks_and_names_its_seed() {
    let seed =
        (0..).find(|seed| History::of(*seed).play(Some(own_without_looking)).is_err()).unwrap();
    let failure = check(seed, Some(own_without_looking)).unwrap_err();
    assert_eq!((failure.history.steps.len(), failure.history.options), (0, 0));
    assert!(failure.to_string().contains(&format!("--seed {seed}")));
}

#[test]
fn pruning_what_is_wanted_is_noticed() {
    is_noticed(Rule::Wanted, |writes, server| {
        let is_ready = |it: &Value| condition(it, "Ready")["status"] == "True";
        let pools = server.iter().filter(|(key, it)| key.kind.name == "Extension" && is_ready(it));
        let deletion = json!({"metadata": {"deletionTimestamp": server.now}});
        writes.extend(pools.map(|(key, _)| merge(key, deletion.clone())));
    });
}

#[test]
fn a_freeze_that_leaves_aso_at_work_is_noticed() {
    is_noticed(Rule::Frozen, |writes, _| {
        for write in writes.iter_mut().filter(|it| it.key.kind.name == "VirtualMachine") {
            if let Action::Merge(patch) = &mut write.action {
                *patch = patch.to_string().replace("skip", "manage").parse().unwrap();
            }
        }
    });
}

#[test]
fn a_pause_that_forgets_the_children_is_noticed() {
    is_noticed(Rule::Paused, |writes, server| {
        let pauses = |it: &Write| matches!(&it.action, Action::Merge(it) if it.to_string().contains("pre-pause"));
        let paused: Vec<Write> = writes.extract_if(.., |it| pauses(it)).collect();
        if let Some(child) = paused.first().and_then(|it| server.object(&it.key)) {
            let owner = child["metadata"]["annotations"]["capaso/controller"].as_str().unwrap();
            let (kind, name) = owner.split_once('/').unwrap();
            let owner = Kind::parse("infrastructure.cluster.x-k8s.io/", kind)
                .key(&paused[0].key.namespace, name);
            let release = json!({"metadata": {"annotations": {"clusterctl.cluster.x-k8s.io/block-move": null}}});
            writes.push(merge(&owner, release));
        }
    });
}

#[test]
fn a_write_that_aso_refuses_is_noticed() {
    is_noticed(Rule::Sound, |writes, _| {
        for write in writes.iter_mut().filter(|it| it.key.kind.name == "ResourceGroup") {
            if let Action::Merge(patch) = &mut write.action {
                patch["spec"]["azureName"] = "other".into();
            }
        }
    });
}

#[test]
fn a_cluster_that_never_gets_ready_is_noticed() {
    is_noticed(Rule::Converges, |writes, _| {
        writes.retain(|it| !it.key.name.ends_with("-ca") && !it.key.name.ends_with("-aso-secret"))
    });
}

#[test]
fn an_edit_that_is_lost_is_noticed() {
    is_noticed(Rule::Equal, |writes, _| {
        for write in writes.iter_mut().filter(|it| it.key.kind.name == "ManagedClustersAgentPool") {
            if let Action::ReplaceSpec { patch: Value::Array(steps), .. } = &mut write.action {
                steps.retain(|it| it["path"] != "/spec");
            }
        }
    });
}

#[test]
fn a_write_at_rest_is_noticed() {
    is_noticed(Rule::Silent, |writes, _| {
        writes.push(merge(&Kind::NAMESPACE.key("", "team"), json!({})))
    });
}

#[test]
fn letting_go_in_place_of_deleting_is_noticed() {
    is_noticed(Rule::Leak, |writes, server| {
        for write in writes.iter_mut().filter(|it| it.key.kind.name == "ResourceGroup") {
            if matches!(write.action, Action::Delete { .. }) {
                let gone =
                    json!({"metadata": {"deletionTimestamp": server.now, "finalizers": null}});
                *write = merge(&write.key, gone);
            }
        }
    });
}
