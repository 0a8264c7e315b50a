//! Sends what CAPZ sent for each recording, so that no rule here refuses a working manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use simulated_azure::Failure;

use super::*;

/// The recordings' own simulator accepted these requests. Azure would not.
const REFUSED: [(&str, &str); 6] = [
    // CAPZ sent these two clusters with no pool.
    ("aks-aso", "MustDefineAtLeastOneSystemPool"),
    ("aks-aso-paused", "MustDefineAtLeastOneSystemPool"),
    // It moved the pool of someone else's cluster to another subnet.
    ("aks-existing-cluster", "PropertyChangeNotAllowed"),
    // A pool names a subnet that nothing makes.
    ("aks-pools", "InvalidResourceReference"),
    // CAPZ listed some rules twice.
    ("self-network", "SecurityRuleConflict"),
    // A machine names a scale set that nothing makes.
    ("self-vm-options", "NotFound"),
];

/// Shortest ID first, which puts parents before children.
fn read(case: &Path, file: &str) -> Vec<(String, Value)> {
    let by_id: BTreeMap<String, Value> =
        serde_json::from_slice(&std::fs::read(case.join(file)).unwrap()).unwrap();
    let mut resources = Vec::from_iter(by_id);
    resources.sort_by_key(|(id, _)| id.len());
    resources
}

#[test]
fn what_capz_sends_is_accepted_bar_the_known_cases() {
    let Some(folder) = upstream("recordings") else {
        return;
    };
    let mut refused = BTreeMap::new();
    for case in std::fs::read_dir(folder).unwrap() {
        let case = case.unwrap();
        let name = case.file_name().into_string().unwrap();
        let play = if name.starts_with("aks-") { play } else { play_self_managed };
        if case.path().is_dir()
            && let Err(failure) = play(&Azure::new(), &case.path())
        {
            refused.insert(name, failure);
        }
    }
    let codes = Vec::from_iter(
        refused.iter().map(|(name, failure)| (name.as_str(), failure.code.as_str())),
    );
    assert_eq!(codes, REFUSED, "{refused:#?}");
}

#[test]
fn every_pool_setting_is_accepted_once_the_missing_subnet_is_there() {
    let Some(case) = upstream("recordings/aks-pools") else {
        return;
    };
    let puts = read(&case, "azure.json");
    let (_, windows) = puts.iter().find(|(id, _)| id.ends_with("/agentPools/win")).unwrap();
    let subnet = windows["body"]["properties"]["vnetSubnetID"].as_str().unwrap();
    let azure = Azure::new();
    for (id, put) in in_order(puts.clone()) {
        assert_eq!(send(&azure, &id, &put), Ok(()));
        if id.contains("/subnets/") {
            azure.seed(subnet, child(json!({"addressPrefix": "10.241.0.0/16"})));
        }
    }
    assert_eq!(azure.nodes().len(), 4);
}

/// Puts each resource after those that it refers to.
fn in_order(mut puts: Vec<(String, Value)>) -> Vec<(String, Value)> {
    puts.sort_by_key(|(id, _)| {
        ["/members/", "/privateEndpoints/", "/managedClusters/"].map(|late| id.contains(late))
    });
    puts
}

fn send(azure: &Azure, id: &str, put: &Value) -> Result<(), Failure> {
    let mut bodies = put.get("firstBody").into_iter().chain([&put["body"]]);
    bodies.try_for_each(|body| azure.poll(&azure.start(Method::PUT, id, body.clone())).unwrap())
}

fn play(azure: &Azure, case: &Path) -> Result<(), Failure> {
    for (id, body) in read(case, "existing.json") {
        azure.seed(&id, body);
    }
    for (id, put) in in_order(read(case, "azure.json")) {
        send(azure, &id, &put)?;
    }
    let made = BTreeSet::from_iter(azure.resources("").keys().map(|id| id.to_lowercase()));
    let recorded =
        BTreeSet::from_iter(read(case, "state.json").iter().map(|(id, _)| id.to_lowercase()));
    assert_eq!(made, recorded);
    Ok(())
}

/// These have many references, so what is refused is sent again while anything else gets through.
fn play_self_managed(azure: &Azure, case: &Path) -> Result<(), Failure> {
    for (id, body) in read(case, "existing.json") {
        azure.seed(&id, body);
    }
    let mut puts = read(case, "azure.json");
    // A parent's last PUT would delete the children that it does not list.
    for (_, put) in &mut puts {
        put.as_object_mut().unwrap().remove("firstBody");
    }
    loop {
        let (before, mut failures) = (puts.len(), Vec::new());
        puts.retain(|(id, put)| send(azure, id, put).map_err(|it| failures.push(it)).is_err());
        if puts.len() == before {
            // A missing resource is the result of some other refusal.
            failures.sort_by_key(|it| {
                it.message.contains("not found") || it.code.ends_with("NotFound")
            });
            return failures.into_iter().next().map_or(Ok(()), Err);
        }
    }
}
