//! Whose pass runs next.
//!
//! A change goes ahead of the sweep that follows a start, and namespaces take turns, so that a busy
//! one holds up no other.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;

/// Of this many turns the sweep gets one, so that it ends however much changes.
const TURNS_PER_SWEEP: u8 = 4;

/// Why an owner needs a pass, the less urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// A first list has arrived.
    Sweep,
    Change,
}

#[derive(Default)]
pub(crate) struct Queue(Mutex<State>);

#[derive(Default)]
struct State {
    free: usize,
    changes: Lane,
    sweep: Lane,
    is_sweeping: bool,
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
        if !self.is_sweeping {
            return self.changes.pop();
        }
        self.turn = (self.turn + 1) % TURNS_PER_SWEEP;
        match self.turn {
            0 => self.sweep.pop().or_else(|| self.changes.pop()),
            _ => self.changes.pop().or_else(|| self.sweep.pop()),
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
        let (ticket, mut slot) = oneshot::channel();
        match &mut *self.state() {
            State { is_closed: true, .. } => return None,
            state if cause == Cause::Sweep => state.sweep.push(namespace, ticket),
            state => state.changes.push(namespace, ticket),
        }
        self.hand_out();
        let Ok(slot) = slot.try_recv() else { return slot.await.ok() };
        // A pass that writes nothing never waits. Those woken with it would each find a free slot in
        // the order of their waking, and the queue would decide nothing.
        tokio::task::yield_now().await;
        Some(slot)
    }

    pub fn add_slots(self: &Arc<Self>, count: usize) {
        self.state().free += count;
        self.hand_out();
    }

    pub fn begin_sweep(self: &Arc<Self>) {
        self.state().is_sweeping = true;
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

    /// The order in which one slot serves those who wait. A capital letter is a namespace's change.
    async fn served(waiting: &str) -> String {
        let (queue, order) = (Arc::new(Queue::default()), Mutex::new(String::new()));
        let passes = waiting.chars().map(async |it| {
            let cause = if it.is_uppercase() { Cause::Change } else { Cause::Sweep };
            let _slot = queue.turn(cause, &it.to_lowercase().to_string()).await.unwrap();
            order.lock().unwrap().push(it);
        });
        tokio::join!(biased; join_all(passes), async {
            queue.add_slots(1);
            queue.begin_sweep();
        });
        order.into_inner().unwrap()
    }

    #[tokio::test]
    async fn a_busy_namespace_holds_up_no_other() {
        assert_eq!(served("AAAAABC").await, "ABCAAAA");
    }

    #[tokio::test]
    async fn changes_go_ahead_of_the_sweep_without_starving_it() {
        assert_eq!(served("abcA").await, "Aabc");
        assert_eq!(served("abAAAAAAAA").await, "AAAAaAAAbA");
    }

    #[tokio::test]
    async fn a_place_that_is_given_up_loses_no_slot() {
        let queue = Arc::new(Queue::default());
        assert!(queue.turn(Cause::Change, "a").now_or_never().is_none());
        let mut late = Box::pin(queue.turn(Cause::Change, "a"));
        assert!((&mut late).now_or_never().is_none());
        queue.add_slots(1);
        drop(late);
        assert_eq!(queue.state().free, 1);
    }

    #[tokio::test]
    async fn closing_sends_all_away() {
        let queue = Arc::new(Queue::default());
        let (slot, ()) =
            tokio::join!(biased; queue.turn(Cause::Change, "a"), async { queue.close() });
        queue.add_slots(1);
        assert!(slot.is_none() && queue.turn(Cause::Change, "a").await.is_none());
    }
}
