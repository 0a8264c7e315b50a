//! What each release stored on a real API server, beside the real ASO, opens with no write.

use std::fs;
use std::path::{Path, PathBuf};

use capaso_plan::{Key, View, reconcile};
use capaso_simulation::kubernetes::{Server, condition, is_owner};
use capaso_simulation::provider;
use jiff::Timestamp;
use serde_json::json;

fn estates() -> Vec<(PathBuf, Server)> {
    let within = |folder: &Path| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let releases = within(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../released"));
    let files = releases.flat_map(|it| within(&it)).filter(|it| it.extension().unwrap() == "jsonl");
    let load = |file: PathBuf| {
        let mut server = Server::default();
        fs::read_to_string(&file)
            .unwrap()
            .lines()
            .for_each(|it| server.restore(it.parse().unwrap()));
        (file, server)
    };
    files.map(load).collect()
}

/// The owners that want to write, years later.
fn writers(server: &Server) -> Vec<String> {
    let now: Timestamp = "2040-01-01T00:00:00Z".parse().unwrap();
    let pass = |key: &Key| Some(reconcile(provider(&*server.get(key)?)?, server, key, now, None));
    let passes = server.keys().filter_map(|key| Some((key, pass(key)?.writes)));
    passes.filter(|(_, writes)| !writes.is_empty()).map(|it| format!("{it:?}")).collect()
}

#[test]
fn every_stored_estate_is_at_rest() {
    for (file, server) in estates() {
        assert_eq!(writers(&server), [""; 0], "{file:?}");
        for (key, owner) in server.iter().filter(|(key, _)| is_owner(key)) {
            assert_eq!(condition(owner, "Ready")["status"], "True", "{key} in {file:?}");
        }
    }
}

#[test]
fn the_estates_have_every_kind_and_its_passes_do_run() {
    let mut kinds = Vec::new();
    for (file, mut server) in estates() {
        let owners: Vec<Key> = server
            .keys()
            .filter(|key| server.get(key).is_some_and(|it| provider(&it).is_some()))
            .cloned()
            .collect();
        owners.iter().for_each(|key| server.merge(key, json!({"status": {"conditions": null}})));
        assert_eq!(writers(&server).len(), owners.len(), "{file:?}");
        kinds.extend(owners.into_iter().map(|key| key.kind));
    }
    kinds.sort();
    kinds.dedup();
    assert_eq!(kinds.len(), 11, "{kinds:?}");
}
