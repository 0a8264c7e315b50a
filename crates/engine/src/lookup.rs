//! The cache as a [`View`]: it notes each lookup, and what it could not answer yet.

use std::cell::RefCell;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use capaso_plan::{
    Delivery, Key, Kind, Nodes, Object, SecretData, Term, Token, TokenRequest, View,
};

use serde_json::Value;

use crate::cache::Cache;
use crate::watch::Scope;
use crate::{Engine, crd, workload};

/// The most that fits in a Secret.
const FILE_LIMIT: u64 = 1 << 20;

#[derive(Default)]
pub(crate) struct Notes {
    /// What the pass depends on.
    pub terms: Vec<Term>,
    /// A first list is missing, so the pass is void. One of `terms` ends the wait.
    pub blocked: bool,
    /// The cache is behind a write to this object, so the pass is void.
    pub stale: Option<Box<Key>>,
    pub watches: Vec<Scope>,
    /// What the worker has to fetch before it runs the pass again.
    pub secrets: Vec<Key>,
    pub manifests: Vec<(Key, String)>,
    pub token: Option<TokenRequest>,
    pub workloads: Vec<(Key, &'static str)>,
}

impl Notes {
    pub fn is_void(&self) -> bool {
        self.blocked
            || self.stale.is_some()
            || !self.secrets.is_empty()
            || !self.manifests.is_empty()
            || self.token.is_some()
    }
}

pub(crate) struct Lookup<'a> {
    pub engine: &'a Engine,
    pub cache: &'a Cache,
    /// The answer to the previous attempt's token request.
    pub token: Option<&'a Result<Token, String>>,
    /// The answers to its requests for manifests.
    pub manifests: &'a [(Key, Arc<Value>)],
    pub notes: RefCell<Notes>,
}

impl Lookup<'_> {
    fn depend_on(&self, term: Term) {
        self.notes.borrow_mut().terms.push(term);
    }

    /// An empty cache must never read as "nothing exists".
    fn require(&self, scope: Scope) {
        if !self.cache.watches.get(&scope).is_some_and(|watch| watch.synced) {
            self.depend_on(scope.term());
            let mut notes = self.notes.borrow_mut();
            notes.blocked = true;
            notes.watches.push(scope);
        }
    }

    fn workload(&self, kubeconfig: &Key, pool_label: &'static str) -> Nodes {
        let Some(data) = self.secret(kubeconfig) else { return Nodes::Unknown };
        let term = workload::term(kubeconfig);
        self.depend_on(term);
        match self.cache.workloads.get(&term).filter(|workload| workload.kubeconfig == data) {
            Some(workload) => workload.nodes.clone(),
            None => {
                self.notes.borrow_mut().workloads.push((kubeconfig.clone(), pool_label));
                Nodes::Unknown
            }
        }
    }

    fn require_current(&self, key: &Key) {
        if self.cache.is_unconfirmed(key) {
            self.notes.borrow_mut().stale = Some(Box::new(key.clone()));
        }
    }
}

impl View for Lookup<'_> {
    fn get(&self, key: &Key) -> Option<Arc<Object>> {
        self.require(self.engine.scope_of(key));
        self.require_current(key);
        self.depend_on(Term::object(key));
        self.cache.store.get(key).cloned()
    }

    fn find<'a>(
        &'a self,
        kinds: &'a [Kind],
        term: Term,
    ) -> Box<dyn Iterator<Item = Arc<Object>> + 'a> {
        kinds
            .iter()
            .flat_map(|kind| self.engine.scopes(kind))
            .for_each(|scope| self.require(scope));
        self.depend_on(term);
        let found = self.cache.store.find(kinds, term);
        Box::new(found.inspect(|object| self.require_current(&object.key)).cloned())
    }

    fn serves(&self, kind: &Kind, version: &str) -> bool {
        for scope in self.engine.scopes(kind) {
            self.depend_on(scope.term());
            self.require(scope);
        }
        self.cache
            .served
            .get(kind)
            .is_some_and(|served| served.versions.iter().any(|it| it == version))
    }

    fn unlabelled_crd(&self, kind: &Kind) -> Option<String> {
        for scope in [kind, &crd::KIND].into_iter().flat_map(|kind| self.engine.scopes(kind)) {
            self.depend_on(scope.term());
            self.require(scope);
        }
        let name = format!("{}.{}", self.cache.served.get(kind)?.plural, kind.group);
        self.depend_on(Term::object(&crd::KIND.key("", &name)));
        self.cache.unlabelled_crds.contains(&*name).then_some(name)
    }

    fn secret(&self, key: &Key) -> Option<Arc<SecretData>> {
        self.get(key)?;
        let data = self.cache.secret(key).cloned();
        let secrets = &mut self.notes.borrow_mut().secrets;
        if data.is_none() && !secrets.contains(key) {
            secrets.push(key.clone());
        }
        data
    }

    fn nodes(&self, kubeconfig: &Key, pool_label: &'static str) -> Nodes {
        self.depend_on(workload::node_term(workload::term(kubeconfig), None));
        self.workload(kubeconfig, pool_label)
    }

    fn nodes_for(&self, kubeconfig: &Key, pool_label: &'static str, provider_id: &str) -> Nodes {
        self.depend_on(workload::node_term(workload::term(kubeconfig), Some(provider_id)));
        self.workload(kubeconfig, pool_label)
    }

    fn delivered(&self, delivery: &Delivery) -> Option<Result<(), String>> {
        let term = delivery.term();
        self.depend_on(term);
        let data = self.secret(&delivery.kubeconfig)?;
        self.cache.deliveries.get(&term).filter(|it| it.kubeconfig == data)?.result.clone()
    }

    fn manifest(&self, key: &Key, version: &str) -> Option<Arc<Value>> {
        self.get(key)?;
        let loaded = self.manifests.iter().find(|(loaded, _)| loaded == key);
        if loaded.is_none() {
            self.notes.borrow_mut().manifests.push((key.clone(), version.to_owned()));
        }
        loaded.map(|(_, manifest)| manifest.clone())
    }

    fn latest(&self, key: &Key) -> Option<Arc<Value>> {
        self.manifest(key, &self.cache.served.get(&key.kind)?.version)
    }

    fn file(&self, path: &str) -> Result<Vec<u8>, String> {
        read_within(&self.engine.config.file_folder, Path::new(path))
    }

    fn token(&self, request: TokenRequest) -> Result<Token, String> {
        self.token.cloned().unwrap_or_else(|| {
            self.notes.borrow_mut().token = Some(request);
            Err(String::new())
        })
    }
}

/// Links are resolved first, and every failure reads the same, so that nothing can be learnt about
/// the rest of the pod.
fn read_within(folder: &Path, path: &Path) -> Result<Vec<u8>, String> {
    let read = || {
        let path = folder.join(path).canonicalize().ok()?;
        let inside = path.starts_with(folder.canonicalize().ok()?) && path.is_file();
        let mut content = Vec::new();
        inside
            .then(|| std::fs::File::open(path))?
            .ok()?
            .take(FILE_LIMIT)
            .read_to_end(&mut content)
            .ok()?;
        Some(content)
    };
    read().ok_or_else(|| format!("it is not a readable file in {}", folder.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_in_the_folder_are_read() {
        let root = tempfile::tempdir().unwrap();
        let (folder, outside) = (root.path().join("certificates"), root.path().join("token"));
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("sp.pem"), "inside").unwrap();
        std::fs::write(&outside, "outside").unwrap();
        std::os::unix::fs::symlink(&outside, folder.join("link")).unwrap();

        assert_eq!(read_within(&folder, &folder.join("sp.pem")), Ok(b"inside".to_vec()));
        let absent = read_within(&folder, &folder.join("absent"));
        assert!(absent.is_err());
        for path in [outside, folder.join("../token"), folder.join("link"), folder.clone()] {
            assert_eq!(read_within(&folder, &path), absent, "{path:?}");
        }
    }
}
