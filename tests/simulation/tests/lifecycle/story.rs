//! Random stories: a start, and steps in any order.

use std::cell::Cell;
use std::sync::Once;

use proptest::prelude::*;
use proptest::strategy::Union;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::toy::LEAVES;
use crate::world::{Start, Step};

pub type Steps = Vec<(u32, BoxedStrategy<Step>)>;

/// What happens in every story: the controllers work, capaso crashes, and the user edits and pauses.
fn everyday() -> Steps {
    vec![
        (8, (0..4usize).prop_map(Step::Send).boxed()),
        (2, Just(Step::Crash).boxed()),
        (8, (0..6usize).prop_map(Step::Aso).boxed()),
        (1, Just(Step::CollectGarbage).boxed()),
        (8, (1..5usize).prop_map(Step::Rounds).boxed()),
        (1, prop::bool::weighted(0.7).prop_map(Step::Quota).boxed()),
        (2, (0..3u8).prop_map(Step::Resize).boxed()),
        (3, (0..LEAVES).prop_map(Step::ToggleLeaf).boxed()),
        (2, prop::bool::weighted(0.3).prop_map(Step::Pause).boxed()),
    ]
}

pub fn deletions() -> Steps {
    vec![(1, Just(Step::Delete).boxed())]
}

pub fn pauses() -> Steps {
    vec![(3, any::<bool>().prop_map(Step::Pause).boxed())]
}

pub fn breakages() -> Steps {
    vec![(2, any::<bool>().prop_map(Step::Break).boxed())]
}

pub fn network_moves() -> Steps {
    vec![(2, (0..2u8).prop_map(Step::MoveNetwork).boxed())]
}

pub fn protections() -> Steps {
    let policy = prop_oneof![Just("skip"), Just("detach-on-delete")];
    vec![(4, (0..6usize, policy).prop_map(|(index, it)| Step::Protect(index, it)).boxed())]
}

fn start() -> impl Strategy<Value = Start> {
    let rarely = || prop::bool::weighted(0.3);
    let leaves = prop::array::uniform(prop::bool::weighted(0.7));
    (0..4usize, prop::array::uniform(rarely()), prop::array::uniform(rarely()), leaves)
        .prop_map(|(depth, tagged, strangers, leaves)| Start { depth, tagged, strangers, leaves })
}

/// Checks a property on stories of the everyday steps and `more`. `PROPTEST_CASES` and
/// `PROPTEST_RNG_SEED` ask for a longer or another search.
pub fn check<const N: usize>(more: [Steps; N], property: impl Fn(&Start, &[Step])) {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 48;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let step = Union::new_weighted(everyday().into_iter().chain(more.concat()).collect());
    // A head start, so that short stories reach every stage of a cluster's life.
    let stories = (start(), 0..20usize, prop::collection::vec(step, 0..40));
    silence_panics(true);
    let result = TestRunner::new(config).run(&stories, |(start, head_start, mut steps)| {
        steps.insert(0, Step::Rounds(head_start));
        property(&start, &steps);
        Ok(())
    });
    silence_panics(false);
    match result {
        Ok(()) => {}
        Err(TestError::Fail(why, story)) => panic!("{why}\nin the story {story:?}"),
        Err(other) => panic!("{other}"),
    }
}

/// Shrinking fails hundreds of times, and only the shortest story is worth reading.
fn silence_panics(on: bool) {
    thread_local!(static SILENT: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !SILENT.get() {
                print(panic);
            }
        }));
    });
    SILENT.set(on);
}
