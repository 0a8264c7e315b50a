//! Which of a pool's machines go, and how many come. It is asked again after every change, so it
//! keeps no record of a rollout, and a restart or a move loses nothing.

/// Azure's limit for a scale set.
pub(super) const MOST_MACHINES: usize = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Member {
    /// It is as the pool's spec now says.
    pub current: bool,
    pub ready: bool,
    /// It has failed for good, or a user has marked it for deletion.
    pub doomed: bool,
    /// It is being drained or deleted, and so still has its VM.
    pub leaving: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Wish {
    pub replicas: usize,
    pub surge: usize,
    pub unavailable: usize,
    /// False while somebody else chooses which machines go.
    pub may_choose: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Step {
    /// Positions among the members.
    pub remove: Vec<usize>,
    pub add: usize,
}

/// `members` are in the order in which the delete policy would remove them.
pub(super) fn next(members: &[Member], wish: Wish) -> Step {
    let present = || members.iter().enumerate().filter(|(_, it)| !it.leaving);
    let mut remove: Vec<usize> = present().filter(|(_, it)| it.doomed).map(|(at, _)| at).collect();
    // Without a say in who goes there is no rollout, so every machine counts as current.
    let (mut new, mut old): (Vec<_>, Vec<_>) =
        present().filter(|(_, it)| !it.doomed).partition(|(_, it)| it.current || !wish.may_choose);
    new.sort_by_key(|(_, it)| it.ready);
    old.sort_by_key(|(_, it)| it.ready);
    // With both at zero nothing could ever be replaced.
    let surge = wish.surge.max((wish.unavailable == 0).into());

    if wish.may_choose {
        let surplus = new.len().saturating_sub(wish.replicas);
        remove.extend(new.drain(..surplus).map(|(at, _)| at));

        let new_ready = new.iter().filter(|(_, it)| it.ready).count();
        // Where there is room for it, one new machine proves the model before any old one goes.
        let is_proven = new_ready > 0 || surge == 0 || members.len() >= MOST_MACHINES;
        let unavailable = if is_proven { wish.unavailable } else { 0 };
        let spare =
            (old.len() + new_ready).saturating_sub(wish.replicas.saturating_sub(unavailable));
        remove.extend(old.iter().take(spare).map(|(at, _)| *at));
    }
    let room = (wish.replicas + surge).min(MOST_MACHINES).saturating_sub(members.len());
    Step { remove, add: wish.replicas.saturating_sub(new.len()).min(room) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn old(count: usize) -> Vec<Member> {
        vec![Member { ready: true, ..Member::default() }; count]
    }

    fn wish(replicas: usize, surge: usize, unavailable: usize) -> Wish {
        Wish { replicas, surge, unavailable, may_choose: true }
    }

    fn take(members: &mut Vec<Member>, wish: Wish) {
        let step = next(members, wish);
        step.remove.iter().for_each(|at| members[*at].leaving = true);
        members.extend(vec![Member { current: true, ..Member::default() }; step.add]);
    }

    fn serving(members: &[Member]) -> usize {
        members.iter().filter(|it| it.ready && !it.leaving).count()
    }

    #[test]
    fn scaling_in_takes_the_doomed_then_the_unready_then_the_policys_choice() {
        let mut members = vec![Member { current: true, ready: true, ..Member::default() }; 5];
        members[3].doomed = true;
        members[4].ready = false;
        assert_eq!(next(&members, wish(2, 1, 0)), Step { remove: vec![3, 4, 0], add: 0 });
        let external = Wish { may_choose: false, ..wish(2, 1, 0) };
        assert_eq!(next(&members, external), Step { remove: vec![3], add: 0 });
    }

    #[test]
    fn nodes_that_all_look_unready_are_not_all_removed() {
        let members = vec![Member::default(); 4];
        assert_eq!(next(&members, wish(4, 1, 1)), Step { remove: vec![], add: 1 });
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_rollout_keeps_its_bounds_at_every_step_and_ends(
            start in 0..12usize, replicas in 0..12usize, surge in 0..4usize, unavailable in 0..4usize,
            turns in prop::collection::vec(0..64usize, 200),
        ) {
            let (mut members, wish) = (old(start), wish(replicas, surge, unavailable));
            for turn in turns {
                take(&mut members, wish);
                let allowed = if surge + unavailable == 0 { 1 } else { surge };
                prop_assert!(members.len() <= start.max(replicas + allowed));
                prop_assert!(serving(&members) >= start.min(replicas.saturating_sub(unavailable)));
                let busy: Vec<usize> = (0..members.len()).filter(|at| members[*at].leaving || !members[*at].ready).collect();
                match busy.get(turn % busy.len().max(1)) {
                    Some(at) if members[*at].leaving => drop(members.remove(*at)),
                    Some(at) => members[*at].ready = true,
                    None => {}
                }
            }
            prop_assert_eq!(members.len(), replicas);
            prop_assert!(members.iter().all(|it| it.current && it.ready && !it.leaving));
        }

        #[test]
        fn a_model_that_never_joins_costs_no_healthy_machine(
            replicas in 1..12usize, surge in 1..4usize, unavailable in 0..4usize,
        ) {
            let mut members = old(replicas);
            for _ in 0..6 {
                take(&mut members, wish(replicas, surge, unavailable));
                prop_assert_eq!(serving(&members), replicas);
                members.retain(|it| !it.leaving);
                members.iter_mut().filter(|it| it.current).for_each(|it| it.doomed = true);
            }
        }
    }
}
