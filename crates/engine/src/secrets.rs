//! The data of the Secrets that passes have read.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

use capaso_plan::{SecretData, Term};

#[derive(Default)]
pub(crate) struct Secrets {
    /// With the resource version that it is from.
    by_object: HashMap<Term, (u64, Arc<SecretData>)>,
    /// A cluster's kubeconfig is in two or three Secrets, and is its largest item.
    by_hash: HashMap<u64, Weak<SecretData>>,
}

impl Secrets {
    /// Unless it is from before `version`.
    pub fn get(&self, object: Term, version: u64) -> Option<&Arc<SecretData>> {
        self.by_object.get(&object).filter(|(it, _)| *it >= version).map(|(_, data)| data)
    }

    pub fn put(&mut self, object: Term, version: u64, data: SecretData) {
        if self.by_hash.len() > 2 * self.by_object.len() {
            self.by_hash.retain(|_, data| data.strong_count() > 0);
        }
        let shared = self.by_hash.entry(self.by_object.hasher().hash_one(&data)).or_default();
        let data = shared.upgrade().filter(|it| **it == data).unwrap_or_else(|| Arc::new(data));
        *shared = Arc::downgrade(&data);
        self.by_object.insert(object, (version, data));
    }

    pub fn remove(&mut self, object: Term) {
        self.by_object.remove(&object);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_data_is_kept_once_and_no_longer_than_a_secret_has_it() {
        let (mut secrets, [a, b, c]) =
            (Secrets::default(), ["a", "b", "c"].map(|it| Term::new(&[it])));
        for (object, value) in [(a, 1), (b, 1), (c, 2)] {
            secrets.put(object, 1, [("value".to_owned(), vec![value])].into());
        }
        let kept = Arc::downgrade(secrets.get(a, 1).unwrap());
        assert_eq!(kept.strong_count(), 2);
        secrets.remove(a);
        secrets.remove(b);
        assert_eq!(kept.strong_count(), 0);
    }
}
