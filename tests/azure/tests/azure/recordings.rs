//! Sends what CAPZ sent for each AKS recording, so that no rule here refuses a working manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use simulated_azure::Failure;

use super::*;

/// The recordings' own simulator accepted these requests. Azure would not.
const REFUSED: [(&str, &str); 4] = [
    // CAPZ sent these two clusters with no pool.
    ("aks-aso", "MustDefineAtLeastOneSystemPool"),
    ("aks-aso-paused", "MustDefineAtLeastOneSystemPool"),
    // It moved the pool of someone else's cluster to another subnet.
    ("aks-existing-cluster", "PropertyChangeNotAllowed"),
    // A pool names a subnet that nothing makes.
    ("aks-pools", "InvalidResourceReference"),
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
        if name.starts_with("aks-")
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
