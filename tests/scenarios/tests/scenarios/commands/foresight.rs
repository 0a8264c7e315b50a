//! Holds a plan against what the controller, ASO and Azure then do.

use std::cell::RefCell;
use std::collections::BTreeSet;

use capaso_scenarios::{Manifest, Method, Ran, World, condition, text};
use serde_json::Value;

/// In the name of a MachineDeployment, whose machines get names that nobody can foretell.
pub const DRAWN: &str = "drawn";

pub struct Foresight<'a> {
    pub world: &'a World,
    /// The kinds of the objects that any plan had the controller create.
    pub kinds: BTreeSet<String>,
}

impl<'a> Foresight<'a> {
    pub fn of(world: &'a World) -> Self {
        Self { world, kinds: BTreeSet::new() }
    }

    /// Plans a manifest, applies it, and checks that the next plan is empty. Returns the first.
    pub async fn apply(&mut self, manifest: &Manifest) -> Value {
        let (world, objects) = (self.world, &manifest.objects);
        let plan = super::plan(world, objects, &["-o", "json"]).await;
        let plan = self.hold(plan, manifest.provision(world)).await;
        super::plan(world, objects, &["--brief"]).await.exits_with(0);
        plan
    }

    /// Plans the deletion of an object, and deletes it.
    pub async fn delete(&mut self, kind: &str, name: &str) -> Value {
        let world = self.world;
        let plan =
            world.capaso(&["plan", "--delete", &format!("{kind}/{name}"), "-o", "json"]).await;
        let deletion = async {
            world.delete(kind, name).await;
            world.until_gone(kind, name).await;
        };
        self.hold(plan, deletion).await
    }

    pub async fn hold(&mut self, plan: Ran, change: impl Future<Output = ()>) -> Value {
        let (world, plan) = (self.world, plan.exits_with(1).json());
        let resources = plan["resources"].as_array().unwrap();
        let created = plan["writes"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|it| text(it).strip_prefix("create "));
        self.kinds.extend(created.filter_map(|it| Some(it.split_once(' ')?.0.to_owned())));
        let ids =
            || world.resources().into_keys().map(|id| id.to_lowercase()).collect::<BTreeSet<_>>();
        let (before, earlier) = (ids(), world.changes().len());

        change.await;
        let kinds: BTreeSet<&str> = resources.iter().map(|it| text(&it["kind"])).collect();
        for kind in &kinds {
            let last = RefCell::new(None);
            let matches = |objects: &[Value]| {
                let difference = difference(resources, kind, objects);
                if last.replace(difference.clone()) != difference {
                    difference.iter().for_each(|it| eprintln!("not yet as planned: {it}"));
                }
                difference.is_none()
            };
            world.until_list(kind, matches).await;
        }
        world.settle().await;
        let mut objects = world.aso_objects().await;
        for kind in kinds {
            let of_kind: Vec<Value> = objects.extract_if(.., |it| it["kind"] == kind).collect();
            assert_eq!(difference(resources, kind, &of_kind), None);
        }
        assert_eq!(objects, [(); 0].map(|()| Value::Null), "these were not planned");

        let (after, calls) = (ids(), world.changes().split_off(earlier));
        for resource in resources.iter().filter(|it| !text(&it["name"]).contains(DRAWN)) {
            let Some(id) = resource["id"].as_str().map(str::to_lowercase) else { continue };
            let got = |method: Method| {
                calls.iter().any(|it| it.method == method && it.id.to_lowercase() == id)
            };
            let happened =
                (before.contains(&id), after.contains(&id), got(Method::PUT), got(Method::DELETE));
            let is_as_planned = match text(&resource["action"]) {
                "create" | "createUnlessItExists" => matches!(happened, (false, true, true, false)),
                "update" => happened == (true, true, true, false),
                "delete" => matches!(happened, (true, false, false, _)),
                _ => happened == (true, true, false, false),
            };
            assert!(
                is_as_planned,
                "(was there, is there, got a PUT, got a DELETE) is {happened:?} for {resource:#}"
            );
        }
        plan
    }
}

/// How the ASO objects of a kind differ from what was planned.
fn difference(resources: &[Value], kind: &str, objects: &[Value]) -> Option<String> {
    let planned: Vec<&Value> =
        resources.iter().filter(|it| it["kind"] == kind && !it["spec"].is_null()).collect();
    if planned.len() != objects.len() {
        return Some(format!("there are {} of {kind}, and not {}", objects.len(), planned.len()));
    }
    planned.into_iter().find_map(|resource| {
        let name = text(&resource["name"]);
        let is_drawn = name.contains(DRAWN);
        let mut namesakes = objects.iter().filter(|it| {
            if is_drawn {
                text(&it["metadata"]["name"]).contains(DRAWN)
            } else {
                it["metadata"]["name"] == name
            }
        });
        let Some(first) = namesakes.clone().next() else {
            return Some(format!("there is no {kind} {name}"));
        };
        if !namesakes
            .all(|it| condition(it, "Ready").is_true() && condition(it, "Ready").is_current)
        {
            return Some(format!("{kind} {name} is not Ready"));
        }
        let (mut planned, mut real) = (&resource["spec"], &first["spec"]);
        if is_drawn {
            (planned, real) = (&planned["hardwareProfile"], &real["hardwareProfile"]);
        }
        // A role assignment is named after its principal.
        let differences = json_patch::diff(planned, real).0.into_iter().filter(|it| {
            let path = it.path().as_str();
            let is_unknown = planned.pointer(path).is_some_and(|it| {
                ["(known after apply)", "(secret)"].iter().any(|word| text(it).contains(word))
            });
            !is_unknown
                && path != "/originalVersion"
                && !path.ends_with("/$propertyBag")
                && (kind, path) != ("RoleAssignment", "/azureName")
        });
        let differences: Vec<_> = differences.collect();
        (!differences.is_empty())
            .then(|| format!("{kind} {name} differs by {}", json_patch::Patch(differences)))
    })
}
