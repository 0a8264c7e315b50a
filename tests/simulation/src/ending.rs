//! What must come about once a history has ended.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use capaso_plan::{Key, Kind};

use crate::blueprint::{Family, Options};
use crate::essence::{differences, essence};
use crate::history::{History, Setting, Step};
use crate::safety::{Rule, Verdict, Violation, ensure};
use crate::world::World;

/// What can outlive a host because a guest stood in it, or because that in turn needs it.
const OUTLIVING: [&str; 7] = [
    "resourceGroups",
    "virtualNetworks",
    "subnets",
    "networkSecurityGroups",
    "securityRules",
    "routeTables",
    "natGateways",
];

impl World {
    pub(crate) fn end(&mut self, history: &History) -> Verdict {
        self.note(|| "The faults end".to_owned());
        self.recover()?;
        if self.users.iter().all(|user| !user.is_leaving) {
            let unready = self.describe();
            ensure(unready.is_empty(), Rule::Converges, || format!("not ready:\n{unready}"))?;
            let found = essence(&self.azure.resources(""));
            let expected = fault_free(history, self.options())?;
            ensure(found == *expected, Rule::Equal, || differences(&found, &expected))?;
            self.check_silence(&found)?;
        }
        self.note(|| "The users delete what is left".to_owned());
        self.check_deletion(history.options)
    }

    fn options(&self) -> [Options; 2] {
        [0, 1].map(|at| self.users.get(at).map(|it| it.options.clone()).unwrap_or_default())
    }

    /// Takes away every obstacle. Only after a fault in Azure does it wait for ASO's resync.
    fn recover(&mut self) -> Verdict {
        self.faults.clear();
        self.controller.lagging.clear();
        (0..self.users.len()).for_each(|at| self.set_paused(at, false));
        self.settle()?;
        // An hour to notice a machine that has gone, and one to lose patience with it.
        let hours = if self.tally.faults > 0 { 2 } else { 0 };
        for _ in 0..hours {
            self.take(Step::Hour)?;
            self.settle()?;
            self.replace_failed_machines();
            self.settle()?;
        }
        Ok(())
    }

    /// As a MachineHealthCheck would.
    fn replace_failed_machines(&mut self) {
        let failed = self.server.iter().filter(|(key, it)| {
            key.kind.name == "AzureMachine" && it["status"]["failureReason"].is_string()
        });
        for machine in failed.map(|(key, _)| key.clone()).collect::<Vec<Key>>() {
            for user in self.users.iter_mut().filter(|it| it.has(&machine)) {
                user.replace(&machine, &mut self.server);
            }
        }
    }

    fn check_silence(&mut self, before: &[String]) -> Verdict {
        self.note(|| "capaso restarts, and ASO resyncs".to_owned());
        self.users.iter_mut().for_each(|user| user.released.clear());
        if self.users.len() > 1 {
            // A guest learns only now what its host has changed.
            self.resync()?;
            self.settle()?;
        }
        let writes = self.tally.writes;
        self.controller.restart(&self.server);
        self.settle()?;
        ensure(self.tally.writes == writes, Rule::Silent, || {
            "a restart caused a write".to_owned()
        })?;
        self.resync()?;
        self.settle()?;
        ensure(self.tally.writes == writes, Rule::Silent, || "a resync caused a write".to_owned())?;
        let after = essence(&self.azure.resources(""));
        ensure(after == before, Rule::Silent, || differences(&after, before))
    }

    /// Deletes the manifests in an order, and at a pace, that `salt` picks.
    fn check_deletion(&mut self, salt: u8) -> Verdict {
        let mut random = fastrand::Rng::with_seed(salt.into());
        let all = self.users.iter().enumerate();
        let mut all: Vec<(usize, Key)> =
            all.flat_map(|(at, user)| user.manifests().map(move |key| (at, key.clone()))).collect();
        random.shuffle(&mut all);
        // A guest that has not begun by now never does.
        self.users.iter_mut().filter(|it| !it.has_begun).for_each(|user| user.is_leaving = true);
        for (at, key) in all {
            self.delete(at, &key);
            (0..random.u8(..3)).try_for_each(|_| self.round().map(drop))?;
        }
        self.settle()?;

        let left: Vec<String> = self
            .server
            .keys()
            .filter(|it| it.kind != Kind::NAMESPACE)
            .map(Key::to_string)
            .collect();
        ensure(left.is_empty(), Rule::Leak, || format!("{left:?} stay:\n{}", self.describe()))?;
        let existing = &self.users[0].blueprint.resources;
        let had_guest = self.users.get(1).is_some_and(|guest| guest.has_begun);
        let may_outlive = |id: &str| {
            let collection = id.rsplit('/').nth(1).unwrap_or_default();
            had_guest
                && !id.contains("guest")
                && (OUTLIVING.contains(&collection)
                    || collection == "publicIPAddresses"
                        && !id.contains("apiserver")
                        && !id.contains("worker"))
        };
        let mut left = self.azure.ids("");
        let lost: Vec<_> = existing.keys().filter(|id| !left.contains(id)).collect();
        ensure(lost.is_empty(), Rule::Brought, || format!("{lost:?} have gone"))?;
        left.retain(|id| !existing.contains_key(id) && !may_outlive(id));
        ensure(left.is_empty(), Rule::Leak, || format!("Azure still has {left:#?}"))
    }
}

/// Azure after the final manifests were applied at once, and nothing went wrong.
fn fault_free(history: &History, options: [Options; 2]) -> Result<Arc<Vec<String>>, Violation> {
    type Known = BTreeMap<(Family, Setting, [Options; 2]), Arc<Vec<String>>>;
    static KNOWN: Mutex<Known> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (history.family, history.setting, options.clone());
    if let Some(found) = known().get(&key) {
        return Ok(found.clone());
    }
    let mut world = World::new(history.family, history.setting, options);
    world.settle()?;
    let found = Arc::new(essence(&world.azure.resources("")));
    // Pairs of clusters seldom come twice, and would fill the memory.
    if world.users.len() == 1 {
        known().insert(key, found.clone());
    }
    Ok(found)
}
