//! Objects by key and by [`Term`]: the core of the controller's cache, and all of an offline view.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Index, Key, Kind, Object, Term};

#[derive(Clone, Default)]
pub struct Store {
    objects: HashMap<Arc<Key>, Arc<Object>>,
    index: Index,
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
        let keys = self.index.get(term);
        keys.filter(|key| kinds.contains(&key.kind)).filter_map(|key| self.objects.get(key))
    }

    /// Every object, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.objects.values()
    }

    /// Stores an object, and returns the questions whose answers it touches.
    pub fn put(&mut self, mut object: Object) -> Vec<Term> {
        let old = self.objects.get(&object.key);
        let same = old.filter(|old| old.meta.uid == object.meta.uid);
        object.meta.cascaded = same.is_some_and(|old| old.is_cascading()) && !object.is_cascading();
        // The map, the index and the object share one key.
        object.key = old.map_or(object.key, |old| old.key.clone());
        let mut touched = old.map(|old| Term::answered_by(old)).unwrap_or_default();
        let answered = Term::answered_by(&object);
        self.index.replace(&object.key, &touched, &answered);
        touched.extend(answered.into_iter().chain([Term::object(&object.key)]));
        touched.sort_unstable();
        touched.dedup();
        self.objects.insert(object.key.clone(), Arc::new(object));
        touched
    }

    /// Forgets an object, and returns the questions whose answers that touches.
    pub fn remove(&mut self, key: &Key) -> Vec<Term> {
        let mut touched = Vec::new();
        if let Some(old) = self.objects.remove(key) {
            touched = Term::answered_by(&old);
            self.index.replace(&old.key, &touched, &[]);
        }
        touched.push(Term::object(key));
        touched
    }
}
