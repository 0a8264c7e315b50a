//! Objects by key and by [`Term`]: the core of the controller's cache, and all of an offline view.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::{Key, Kind, Object, Term};

#[derive(Clone, Default)]
pub struct Store {
    objects: HashMap<Arc<Key>, Arc<Object>>,
    index: HashMap<Term, BTreeSet<Arc<Key>>>,
}

impl Store {
    pub fn get(&self, key: &Key) -> Option<&Arc<Object>> {
        self.objects.get(key)
    }

    /// The objects of `kinds` that answer `term`, in the order of their keys.
    pub fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> impl Iterator<Item = &'a Arc<Object>> {
        let keys = self.index.get(&term).into_iter().flatten();
        keys.filter(|key| kinds.contains(&key.kind)).filter_map(|key| self.objects.get(key))
    }

    /// Every object, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.objects.values()
    }

    /// Stores an object, and returns the questions whose answers it touches.
    pub fn put(&mut self, mut object: Object) -> Vec<Term> {
        let old = self.get(&object.key).filter(|old| old.meta.uid == object.meta.uid);
        object.meta.cascaded = old.is_some_and(|old| old.is_cascading()) && !object.is_cascading();
        let mut touched = self.remove(&object.key);
        for term in Term::answered_by(&object) {
            self.index.entry(term).or_default().insert(object.key.clone());
            if !touched.contains(&term) {
                touched.push(term);
            }
        }
        self.objects.insert(object.key.clone(), Arc::new(object));
        touched
    }

    /// Forgets an object, and returns the questions whose answers that touches.
    pub fn remove(&mut self, key: &Key) -> Vec<Term> {
        let old = self.objects.remove(key);
        let mut touched = old.map(|old| Term::answered_by(&old)).unwrap_or_default();
        for term in &touched {
            if let Some(keys) = self.index.get_mut(term) {
                keys.remove(key);
                if keys.is_empty() {
                    self.index.remove(term);
                }
            }
        }
        touched.push(Term::object(key));
        touched
    }
}
