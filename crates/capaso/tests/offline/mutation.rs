//! No input makes capaso panic: neither a file, nor an object stored under laxer rules.

use capaso::admission;
use capaso_plan::{Observed, keys, manifest};
use capaso_translate::classic;
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::fixture::{CONTROL_PLANE, Fixture, POOL};
use crate::view::{Memory, permissive};

/// Which value of a fixture changes, and what takes its place.
type Mutation = (Index, Change);

#[derive(Clone, Debug)]
enum Change {
    Remove,
    Put(Value),
    /// Another value of the same type, so that the object still parses.
    Vary(String, i64),
}

fn texts() -> impl Strategy<Value = String> {
    let known = [
        "",
        " ",
        "-",
        ".",
        "/",
        "v",
        "v1",
        "v1.2.3-",
        "1e999",
        "NaN",
        "0.0.0.0/0",
        "::/0",
        "資源",
        "İß",
        "\0",
        "{",
        "null",
        "overlay",
        "System",
        "UserAssigned",
        "shop",
        "99999999999999999999",
    ];
    prop_oneof![
        6 => select(known.to_vec()).prop_map(str::to_owned),
        1 => "\\PC{0,12}",
        1 => "[aé]{260}",
    ]
}

fn numbers() -> impl Strategy<Value = i64> {
    select(vec![0, -1, 1, i32::MIN.into(), i32::MAX.into(), i64::MIN, i64::MAX])
}

fn values() -> impl Strategy<Value = Value> {
    let shapes =
        [json!(null), json!(true), json!(0.5), json!([]), json!([null]), json!({}), json!([{}])];
    prop_oneof![
        select(shapes.to_vec()),
        texts().prop_map(Value::from),
        numbers().prop_map(Value::from)
    ]
}

fn mutations() -> impl Strategy<Value = Vec<Mutation>> {
    let change = prop_oneof![
        1 => Just(Change::Remove),
        1 => values().prop_map(Change::Put),
        3 => (texts(), numbers()).prop_map(|(text, number)| Change::Vary(text, number)),
    ];
    prop::collection::vec((any::<Index>(), change), 1..5)
}

fn pointers(value: &Value, pointer: &str) -> Vec<String> {
    let steps: Vec<(String, &Value)> = match value {
        Value::Object(fields) => {
            fields.iter().map(|(name, it)| (name.replace('/', "~1"), it)).collect()
        }
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
        }
        _ => Vec::new(),
    };
    let nested = steps.into_iter().flat_map(|(step, it)| {
        let pointer = format!("{pointer}/{step}");
        pointers(it, &pointer).into_iter().chain([pointer])
    });
    nested.collect()
}

fn mutate(mut objects: Vec<&mut Value>, mutations: &[Mutation]) {
    for (index, change) in mutations {
        let all = objects.iter().enumerate();
        let all: Vec<_> =
            all.flat_map(|(at, it)| pointers(it, "").into_iter().map(move |it| (at, it))).collect();
        let (at, pointer) = index.get(&all);
        let target = objects[*at].pointer_mut(pointer).unwrap();
        *target = match (change, &*target) {
            (Change::Put(value), _) => value.clone(),
            (Change::Vary(text, _), Value::String(_)) => json!(text),
            (Change::Vary(_, number), Value::Number(_)) => json!(number),
            (Change::Vary(..), Value::Bool(on)) => json!(!on),
            (Change::Vary(..), Value::Array(items)) => [&items[..], items].concat().into(),
            (Change::Vary(..) | Change::Remove, _) => Value::Null,
        };
    }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for a longer or another search.
fn never_panics<S: Strategy>(cases: u32, inputs: S, run: impl Fn(S::Value)) {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = cases;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let result = TestRunner::new(config).run(&inputs, |input| {
        run(input);
        Ok(())
    });
    result.unwrap();
}

#[test]
fn no_mutation_of_a_fixture_panics() {
    let fixtures = Fixture::all();
    never_panics(400, (0..fixtures.len(), mutations()), |(index, mutations)| {
        let mut fixture = fixtures[index].clone();
        mutate(fixture.documents.iter_mut().map(|it| &mut it.object).collect(), &mutations);
        for document in &fixture.documents {
            admission::check_schema(&document.object);
        }
        fixture.render();
        Memory::of(&fixture).plans(&permissive());
    });
}

#[test]
fn no_mutation_of_a_class_or_its_cluster_panics() {
    let class = Fixture::load("class");
    never_panics(150, mutations(), |mutations| {
        let mut fixture = class.clone();
        mutate(fixture.documents.iter_mut().map(|it| &mut it.object).collect(), &mutations);
        fixture.render();
    });
}

#[test]
fn no_damage_to_the_text_of_a_file_panics() {
    let pieces = [
        "{{",
        "}}",
        "(",
        "-",
        "é",
        "\"",
        "$",
        "\n",
        "\n---\n",
        "*machines",
        "&a ",
        "<<: ",
        "[",
        "? ",
    ];
    let text = std::fs::read_to_string(crate::fixture::path("class")).unwrap();
    let damage = proptest::collection::vec((0..text.len(), 0..pieces.len()), 1..3);
    never_panics(150, damage, |mut damage| {
        let mut text = text.clone();
        damage.sort_unstable();
        damage.into_iter().rev().for_each(|(at, piece)| text.insert_str(at, pieces[piece]));
        if let Ok(documents) = capaso::input::read_from("class", text.as_bytes()) {
            Fixture { name: "class".to_owned(), documents }.render();
        }
    });
}

/// The ASO objects of a fixture as they are once Azure has them, with their specs for statuses.
fn running(fixture: &Fixture) -> Vec<Value> {
    let memory = Memory::of(fixture);
    let mut children = Vec::new();
    for provider in classic(&permissive()) {
        for owner in memory.objects(&provider.kind()) {
            let seen = Observed::new(&*provider, &memory, owner, Timestamp::UNIX_EPOCH);
            for entry in provider.translate(&seen).unwrap().entries {
                let mut child = manifest(&seen, &entry, &|_| false);
                child["status"] = entry.spec;
                let annotations = json!({keys::ARM_ID: entry.id.as_str(), keys::VERDICT: "owned"});
                let status = json!({
                    "id": entry.id.as_str(),
                    "fqdn": "shop.example.test",
                    "provisioningState": "Succeeded",
                    "currentKubernetesVersion": "1.33.2",
                    "currentOrchestratorVersion": "1.33.2",
                    "agentPoolProfiles": [{"name": "system", "mode": "System", "count": 1}],
                    "conditions": [{"type": "Ready", "status": "True"}],
                });
                let state = json!({"metadata": {"annotations": annotations}, "status": status});
                json_patch::merge(&mut child, &state);
                children.push(child);
            }
        }
    }
    children
}

fn pass_over(fixture: &Fixture, children: &[Value]) {
    let mut memory = Memory::of(fixture);
    children.iter().for_each(|child| memory.put(child));
    for provider in classic(&permissive()) {
        for owner in memory.objects(&provider.kind()) {
            capaso_plan::reconcile(&*provider, &memory, &owner.key, Timestamp::UNIX_EPOCH, None);
        }
    }
}

#[test]
fn no_state_of_the_aso_objects_panics() {
    let worlds = ["control-plane", "pools"].map(Fixture::load).map(|it| (running(&it), it));
    never_panics(200, (0..worlds.len(), mutations()), |(index, mutations)| {
        let (mut children, fixture) = worlds[index].clone();
        mutate(children.iter_mut().collect(), &mutations);
        pass_over(&fixture, &children);
    });
}

#[test]
fn no_patch_panics_whatever_shape_it_gives_a_field() {
    let minimal = Fixture::load("minimal");
    let children = running(&minimal);
    let rich = ["control-plane", "pools"].map(|name| Fixture::load(name).rendered()).concat();
    for (kind, field, aso_kind) in [
        (CONTROL_PLANE, "asoManagedClusterPatches", "ManagedCluster"),
        (POOL, "asoManagedClustersAgentPoolPatches", "ManagedClustersAgentPool"),
    ] {
        let objects = rich.iter().filter(|it| it["kind"] == aso_kind);
        let fullest = objects.max_by_key(|it| it.to_string().len()).unwrap();
        never_panics(100, mutations(), |mutations| {
            let mut patch = fullest.clone();
            mutate(vec![&mut patch], &mutations);
            let fixture = minimal.with(kind, json!({field: [patch.to_string()]}));
            fixture.render();
            pass_over(&fixture, &children);
        });
    }
}
