//! The real `capaso_plan` and `capaso_translate`, under seeded random histories.
//!
//! ```text
//!  seed ──> History ──steps──> World ──────────────────────────────> Safety, at every step
//!                               │ users ──> Server <── Controller      ending, once it is over
//!                               │ Cluster API ─┘ └───> Aso ──> the simulated Azure
//! ```
//!
//! Nothing here has a clock, a thread or a socket, so a seed always gives the same run.

pub mod aso;
pub mod blueprint;
mod controller;
mod ending;
pub mod essence;
mod history;
pub mod kubernetes;
mod moving;
mod safety;
mod steps;
mod trace;
mod user;
mod world;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use crate::controller::{Sabotage, provider};
pub use crate::history::{History, Setting, Step, pick};
pub use crate::safety::{Rule, Violation};
pub use crate::world::{Tally, World};

use crate::blueprint::{Ground, Options};

/// A history that broke a rule, with every step left out that it can do without.
pub struct Failure {
    pub seed: u64,
    pub history: History,
    pub violation: Violation,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, history, violation: Violation { rule, detail } } = self;
        writeln!(formatter, "seed {seed} breaks the rule {rule:?}: {detail}")?;
        writeln!(formatter, "It shrinks to {history:?}")?;
        write!(formatter, "`cargo xtask soak --seed {seed}` shows every write.")
    }
}

/// Plays the history of a seed, and shrinks it if it fails.
pub fn check(seed: u64, sabotage: Option<Sabotage>) -> Result<Tally, Box<Failure>> {
    let mut history = History::of(seed);
    let mut violation = match history.play(sabotage) {
        Ok(tally) => return Ok(tally),
        Err(violation) => violation,
    };
    let fails_alike = |it: History, rule: Rule| {
        let violation = it.play(sabotage).err().filter(|it| it.rule == rule)?;
        Some((it, violation))
    };
    while let Some(simpler) =
        history.simpler().into_iter().find_map(|it| fails_alike(it, violation.rule))
    {
        (history, violation) = simpler;
    }
    Err(Box::new(Failure { seed, history, violation }))
}

impl History {
    pub fn play(&self, sabotage: Option<Sabotage>) -> Result<Tally, Violation> {
        let mut world = self.world();
        world.controller.sabotage = sabotage;
        self.play_in(&mut world)?;
        Ok(Tally { passes: world.controller.passes, ..world.tally })
    }

    /// Every step, write and call, up to the end or to a violation.
    pub fn trace(&self) -> Vec<String> {
        let mut world = self.world();
        world.trace = Some(Vec::new());
        let _ = self.play_in(&mut world);
        world.trace.unwrap_or_default()
    }

    /// The options with which each cluster begins.
    pub fn first_options(&self) -> [Options; 2] {
        [(Ground::Own, self.options), (Ground::Guest, self.options.reverse_bits())].map(
            |(ground, bits)| {
                let blueprint = world::blueprint(self.family, ground);
                let all = blueprint.options().enumerate();
                all.filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, name)| name.clone()).collect()
            },
        )
    }

    /// The world before the first step.
    pub fn world(&self) -> World {
        World::new(self.family, self.setting, self.first_options())
    }

    fn play_in(&self, world: &mut World) -> Result<(), Violation> {
        let play = || {
            self.steps.iter().try_for_each(|step| world.take(*step))?;
            world.end(self)
        };
        catch_unwind(AssertUnwindSafe(play))
            .unwrap_or_else(|_| Err(Violation { rule: Rule::Sound, detail: "a panic".to_owned() }))
    }
}
