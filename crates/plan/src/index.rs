//! Keys by [`Term`].

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::{Key, Term};

/// Most terms have one key, so one set of pairs takes a quarter of the memory of a set for each.
/// No stored key is `None`; that only sorts before all of a term's keys.
#[derive(Clone, Default)]
pub struct Index(BTreeSet<(Term, Option<Arc<Key>>)>);

impl Index {
    /// In the order of the keys.
    pub fn get(&self, term: Term) -> impl Iterator<Item = &Arc<Key>> {
        let pairs = self.0.range((term, None)..).take_while(move |(it, _)| *it == term);
        pairs.filter_map(|(_, key)| key.as_ref())
    }

    /// Moves a key from its `old` terms to `new` ones. Both are sorted.
    pub fn replace(&mut self, key: &Arc<Key>, old: &[Term], new: &[Term]) {
        for term in old.iter().filter(|term| new.binary_search(term).is_err()) {
            self.0.remove(&(*term, Some(key.clone())));
        }
        let added = new.iter().filter(|term| old.binary_search(term).is_err());
        self.0.extend(added.map(|term| (*term, Some(key.clone()))));
    }
}
