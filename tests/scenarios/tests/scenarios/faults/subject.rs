//! A blueprint's cluster on the bed. What it should come to is what the simulation makes of it.

use capaso_scenarios::{World, condition, text};
use capaso_simulation::blueprint::{Account, Blueprint, Family, Ground, Options};
use capaso_simulation::essence::{differences, essence};
use capaso_simulation::kubernetes::{is_aso, is_owner, key_of};
use serde_json::Value;

pub const NAME: &str = "home";

pub struct Subject<'a> {
    pub world: &'a World,
    pub blueprint: Blueprint,
    pub options: Options,
}

impl<'a> Subject<'a> {
    /// Puts into Azure what has to be there beforehand, and applies nothing yet.
    pub fn new(world: &'a World, family: Family, ground: Ground, options: &[&str]) -> Self {
        let [subscription, tenant, client] = ["SUBSCRIPTION", "TENANT", "CLIENT"]
            .map(|it| world.variable(&format!("AZURE_{it}_ID")));
        let blueprint = Blueprint::new(family, ground, &Account { subscription, tenant, client });
        blueprint.resources.iter().for_each(|(id, body)| world.azure().seed(id, body.clone()));
        Self { world, blueprint, options: options.iter().map(|it| it.to_string()).collect() }
    }

    fn manifests(&self) -> Vec<Value> {
        let mut all = self.blueprint.manifests(self.world.namespace(), &self.options);
        for it in all.iter_mut().filter(|it| it["metadata"]["name"] == "home-kubeconfig") {
            *it = self.world.kubeconfig_secret(NAME);
        }
        all
    }

    pub async fn apply(&self) {
        self.world.apply_all(&self.manifests()).await;
    }

    /// Turns an option on or off. Objects that it takes away may still be going afterwards.
    pub async fn toggle(&mut self, option: &str) {
        let before = self.manifests();
        if !self.options.insert(option.to_owned()) {
            self.options.remove(option);
        }
        let after = self.manifests();
        let lacks =
            |all: &[Value], it: &Value| !all.iter().any(|other| identity(other) == identity(it));
        for (kind, name) in before.iter().filter(|it| lacks(&after, it)).map(identity) {
            self.world.objects().delete(kind, self.world.namespace(), name).await.unwrap();
        }
        for (kind, name) in after.iter().filter(|it| lacks(&before, it)).map(identity) {
            if self.world.find(kind, name).await.is_some() {
                self.world.set_paused(NAME, false).await;
                self.world.until_gone(kind, name).await;
            }
        }
        self.apply().await;
    }

    /// The simulation's world, at rest with the same manifests.
    pub fn model(&self) -> capaso_simulation::World {
        let mut model = capaso_simulation::World::alone(&self.blueprint, self.options.clone());
        model.settle().unwrap();
        model
    }

    /// Waits until Azure is as in the [`model`](Self::model), and all is ready.
    pub async fn until_as_modelled(&self) {
        let world = self.world;
        for machine in self.manifests().iter().filter(|it| it["kind"] == "Machine") {
            world.until_joined(identity(machine).1).await;
        }
        let expected = essence(&self.model().azure.resources(""));
        let shortfall = Shortfall(world, &expected);
        world.until_azure(|_| essence(&world.resources()) == expected).await;
        drop(shortfall);
        for object in world.everything().await {
            let (key, (kind, name)) = (key_of(&object), identity(&object));
            if is_owner(&key) || is_aso(&key) {
                let is_settled = |it: &Value| {
                    let ready = condition(it, "Ready");
                    ready.is_true()
                        && ready.is_current
                        && it["metadata"]["deletionTimestamp"].is_null()
                };
                let is_done =
                    |all: &[Value]| all.iter().filter(|it| identity(it).1 == name).all(is_settled);
                world.until_list(kind, is_done).await;
            }
        }
    }

    pub async fn pause(&self) {
        self.world.set_paused(NAME, true).await;
        for object in self.world.everything().await.iter().filter(|it| is_owner(&key_of(it))) {
            let (kind, name) = identity(object);
            self.world.until_condition(kind, name, "Paused", |it| it.is_true()).await;
        }
    }

    /// Deletes every manifest, and fails unless Azure then has what it had before, untouched.
    pub async fn delete(&self) {
        let world = self.world;
        world.delete("Cluster", NAME).await;
        world.until_gone("Cluster", NAME).await;
        for (kind, name) in self.manifests().iter().map(identity) {
            world.objects().delete(kind, world.namespace(), name).await.unwrap();
        }
        world.until_empty(&[]).await;
        let existing = &self.blueprint.resources;
        assert_eq!(Vec::from_iter(world.resources().keys()), Vec::from_iter(existing.keys()));
        existing.keys().for_each(|id| assert_eq!(world.changes_to(id), [], "{id}"));
    }
}

pub fn identity(object: &Value) -> (&str, &str) {
    (text(&object["kind"]), text(&object["metadata"]["name"]))
}

/// Says how Azure differs from the model, if the wait for it fails.
struct Shortfall<'a>(&'a World, &'a [String]);

impl Drop for Shortfall<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("Against the model:\n{}", differences(&essence(&self.0.resources()), self.1));
        }
    }
}
