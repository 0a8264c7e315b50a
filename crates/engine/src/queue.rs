//! Whose pass runs next.
//!
//! A user's edit goes ahead of routine work, and namespaces take turns, so that a busy one holds up
//! no other.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;

/// Of this many turns routine work gets one, so that it is done however much is edited.
const TURNS: u8 = 4;

/// Why an owner needs a pass, the less urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// The sweep after a start, or news from ASO or a workload cluster.
    Routine,
    Edit,
}

#[derive(Default)]
pub(crate) struct Queue(Mutex<State>);

#[derive(Default)]
struct State {
    free: usize,
    edits: Lane,
    routine: Lane,
    admits_routine: bool,
    is_closed: bool,
    turn: u8,
}

type Ticket = oneshot::Sender<Slot>;

#[derive(Default)]
struct Lane {
    order: VecDeque<Box<str>>,
    waiting: HashMap<Box<str>, VecDeque<Ticket>>,
}

impl Lane {
    fn push(&mut self, namespace: &str, ticket: Ticket) {
        let tickets = self.waiting.entry(namespace.into()).or_default();
        if tickets.is_empty() {
            self.order.push_back(namespace.into());
        }
        tickets.push_back(ticket);
    }

    fn pop(&mut self) -> Option<Ticket> {
        let namespace = self.order.pop_front()?;
        let tickets = self.waiting.get_mut(&namespace)?;
        let ticket = tickets.pop_front();
        if tickets.is_empty() {
            self.waiting.remove(&namespace);
        } else {
            self.order.push_back(namespace);
        }
        ticket
    }
}

impl State {
    fn pop(&mut self) -> Option<Ticket> {
        if !self.admits_routine {
            return self.edits.pop();
        }
        self.turn = (self.turn + 1) % TURNS;
        match self.turn {
            0 => self.routine.pop().or_else(|| self.edits.pop()),
            _ => self.edits.pop().or_else(|| self.routine.pop()),
        }
    }
}

/// The right to run one pass.
pub(crate) struct Slot(Option<Arc<Queue>>);

impl Drop for Slot {
    fn drop(&mut self) {
        if let Some(queue) = self.0.take() {
            queue.add_slots(1);
        }
    }
}

impl Queue {
    /// Waits for a slot, or until the queue is closed. Dropping the future gives up the place.
    pub async fn turn(self: &Arc<Self>, cause: Cause, namespace: &str) -> Option<Slot> {
        let (ticket, slot) = oneshot::channel();
        match &mut *self.state() {
            State { is_closed: true, .. } => return None,
            state if cause == Cause::Routine => state.routine.push(namespace, ticket),
            state => state.edits.push(namespace, ticket),
        }
        self.hand_out();
        slot.await.ok()
    }

    pub fn add_slots(self: &Arc<Self>, count: usize) {
        self.state().free += count;
        self.hand_out();
    }

    pub fn admit_routine(self: &Arc<Self>) {
        self.state().admits_routine = true;
        self.hand_out();
    }

    pub fn close(&self) {
        *self.state() = State { is_closed: true, ..State::default() };
    }

    pub fn is_closed(&self) -> bool {
        self.state().is_closed
    }

    fn hand_out(self: &Arc<Self>) {
        let mut state = self.state();
        while state.free > 0
            && let Some(ticket) = state.pop()
        {
            match ticket.send(Slot(Some(self.clone()))) {
                Ok(()) => state.free -= 1,
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use futures::future::join_all;

    use super::*;

    /// The order in which one slot serves those who wait. A capital letter is a namespace's edit.
    async fn served(waiting: &str) -> String {
        let (queue, order) = (Arc::new(Queue::default()), Mutex::new(String::new()));
        let passes = waiting.chars().map(async |it| {
            let cause = if it.is_uppercase() { Cause::Edit } else { Cause::Routine };
            let _slot = queue.turn(cause, &it.to_lowercase().to_string()).await.unwrap();
            order.lock().unwrap().push(it);
        });
        tokio::join!(biased; join_all(passes), async {
            queue.add_slots(1);
            queue.admit_routine();
        });
        order.into_inner().unwrap()
    }

    #[tokio::test]
    async fn a_busy_namespace_holds_up_no_other() {
        assert_eq!(served("AAAAABC").await, "ABCAAAA");
    }

    #[tokio::test]
    async fn edits_go_ahead_of_routine_work_without_starving_it() {
        assert_eq!(served("abcA").await, "Aabc");
        assert_eq!(served("abAAAAAAAA").await, "AAAAaAAAbA");
    }

    #[tokio::test]
    async fn a_place_that_is_given_up_loses_no_slot() {
        let queue = Arc::new(Queue::default());
        assert!(queue.turn(Cause::Edit, "a").now_or_never().is_none());
        let mut late = Box::pin(queue.turn(Cause::Edit, "a"));
        assert!((&mut late).now_or_never().is_none());
        queue.add_slots(1);
        drop(late);
        assert_eq!(queue.state().free, 1);
    }

    #[tokio::test]
    async fn closing_sends_all_away() {
        let queue = Arc::new(Queue::default());
        let (slot, ()) =
            tokio::join!(biased; queue.turn(Cause::Edit, "a"), async { queue.close() });
        queue.add_slots(1);
        assert!(slot.is_none() && queue.turn(Cause::Edit, "a").await.is_none());
    }
}
