//! A history: which clusters there are, and what happens to them in which order.
//!
//! A number in a step picks one of whatever there is at that moment. So any step can be left out,
//! and what remains is still a history.

use fastrand::Rng;

use crate::blueprint::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Alone,
    /// In a group and a network that were there before.
    Brought,
    /// A second cluster joins the first one's network, from the same namespace.
    Flatmates,
    /// The same, from another namespace.
    Neighbours,
}

#[derive(Clone, Debug, PartialEq)]
pub struct History {
    pub family: Family,
    pub setting: Setting,
    /// A bit for each option that is on from the start.
    pub options: u8,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Everybody takes a whole turn, this many times.
    Rounds(u8),
    /// One owner's pass goes on for so many writes.
    Work(u8, u8),
    /// ASO reconciles one object, be it for a trigger, a retry or its resync.
    Aso(u8),
    ClusterApi,
    CollectGarbage,
    /// An hour passes, and ASO reconciles everything.
    Hour,

    /// The user turns one cluster's option on or off.
    Toggle(u8, u8),
    Pause(u8, bool),
    /// `clusterctl move`, with the source's controllers at work after every so many requests.
    Move(u8),
    /// The user deletes one of a cluster's manifests, and in the end the rest.
    Delete(u8, u8),
    /// The user deletes a Cluster with `--cascade=foreground`.
    Cascade(u8),
    DeleteNamespace(u8),
    DeleteChild(u8),
    EditChild(u8),

    /// capaso is killed after so many more writes, and starts with an empty cache.
    Crash(u8),
    /// The watch of one object's kind falls behind.
    Lag(u8),
    CatchUp,
    /// capaso stops waiting for a watch to show its writes.
    Impatience,
    /// The watches expire, and their events are never seen.
    Relist,
    /// Azure fails one resource in one way, until `Heal`.
    Fail(u8, u8),
    Heal,
    /// Somebody removes a resource in Azure.
    Vanish(u8),
    /// Somebody tags a resource in Azure.
    Drift(u8),
}

impl History {
    /// The same seed gives the same history.
    pub fn of(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let family = Family::ALL[random.usize(..Family::ALL.len())];
        let settings: &[Setting] = match family {
            // There it is the user who says what may be deleted.
            Family::AsoNative => &[Setting::Alone, Setting::Brought],
            _ => &[Setting::Alone, Setting::Brought, Setting::Flatmates, Setting::Neighbours],
        };
        let setting = settings[random.usize(..settings.len())];
        // Few at first, since the rest come and go.
        let options = random.u8(..) & random.u8(..);
        // Each history lacks some sorts of step, which lets the others run deeper.
        let mut sorts = sorts();
        sorts.retain(|(weight, _)| *weight >= 6 || random.u8(..3) > 0);
        let total: u32 = sorts.iter().map(|(weight, _)| weight).sum();
        // A head start, so that short histories reach every stage of a cluster's life.
        let mut steps = vec![Step::Rounds(random.u8(..100))];
        for _ in 0..random.u8(..40) {
            let mut at = random.u32(..total);
            let sort = sorts
                .iter()
                .find(|(weight, _)| at.checked_sub(*weight).map(|it| at = it).is_none());
            steps.extend(sort.map(|(_, step)| step(&mut random)));
        }
        Self { family, setting, options, steps }
    }

    /// Histories that are one step simpler, the boldest first.
    pub(crate) fn simpler(&self) -> Vec<Self> {
        let with = |steps: Vec<Step>| Self { steps, ..self.clone() };
        let mut all = Vec::new();
        for length in [8, 3, 1] {
            for start in (0..self.steps.len()).step_by(length).rev() {
                let mut steps = self.steps.clone();
                steps.drain(start..(start + length).min(steps.len()));
                all.push(with(steps));
            }
        }
        if self.setting != Setting::Alone {
            all.push(Self { setting: Setting::Alone, ..self.clone() });
        }
        let bits = (0..8).map(|bit| 1 << bit).filter(|bit| self.options & bit != 0);
        all.extend(bits.map(|bit| Self { options: self.options & !bit, ..self.clone() }));
        all
    }
}

type Sort = (u32, fn(&mut Rng) -> Step);

/// Each sort of step, with how common it is.
fn sorts() -> Vec<Sort> {
    vec![
        (16, |it| Step::Rounds(it.u8(1..8))),
        (8, |it| Step::Work(it.u8(..), it.u8(..4))),
        (6, |it| Step::Aso(it.u8(..))),
        (6, |it| Step::Toggle(it.u8(..2), it.u8(..))),
        (2, |_| Step::ClusterApi),
        (1, |_| Step::CollectGarbage),
        (1, |_| Step::Hour),
        (4, |it| Step::Pause(it.u8(..2), it.bool())),
        (1, |it| Step::Move(it.u8(1..8))),
        (2, |it| Step::Delete(it.u8(..2), it.u8(..))),
        (
            1,
            |it| {
                if it.bool() {
                    Step::Cascade(it.u8(..2))
                } else {
                    Step::DeleteNamespace(it.u8(..2))
                }
            },
        ),
        (1, |it| Step::DeleteChild(it.u8(..))),
        (1, |it| Step::EditChild(it.u8(..))),
        (5, |it| Step::Crash(it.u8(..12))),
        (4, |it| Step::Lag(it.u8(..))),
        (1, |_| Step::CatchUp),
        (3, |_| Step::Impatience),
        (2, |_| Step::Relist),
        (4, |it| Step::Fail(it.u8(..), it.u8(..))),
        (2, |_| Step::Heal),
        (1, |it| Step::Vanish(it.u8(..))),
        (1, |it| Step::Drift(it.u8(..))),
    ]
}

/// The item that a step's number picks.
pub fn pick<T>(number: u8, all: impl IntoIterator<Item = T>) -> Option<T> {
    let mut all: Vec<T> = all.into_iter().collect();
    let at = usize::from(number).checked_rem(all.len())?;
    Some(all.swap_remove(at))
}
