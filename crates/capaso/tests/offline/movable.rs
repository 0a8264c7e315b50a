//! What the condition `Movable` names, beyond the cases that the scenarios move.

use serde_json::{Value, json};

use crate::fixture::{CONTROL_PLANE, Fixture, IDENTITY};
use crate::view::{Memory, permissive};

const MOVE: &str = "clusterctl.cluster.x-k8s.io/move";
const MOVE_HIERARCHY: &str = "clusterctl.cluster.x-k8s.io/move-hierarchy";

/// The findings for a fixture, with these objects added or replaced.
fn findings(fixture: &Fixture, objects: &[Value]) -> Vec<String> {
    let mut memory = Memory::of(fixture);
    objects.iter().for_each(|object| memory.put(object));
    let plan = memory.plans(&permissive()).remove(0).unwrap();
    let (_, state) = plan.side_conditions.into_iter().find(|(it, _)| *it == "Movable").unwrap();
    let Err(problem) = state else { return Vec::new() };
    problem.message.split_once(": ").unwrap().1.split("; ").map(str::to_owned).collect()
}

fn identity(label: &str, secret: Value) -> Value {
    json!({
        "apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1",
        "kind": IDENTITY,
        "metadata": {"namespace": "team", "name": "deployer", "labels": {label: ""}},
        "spec": {
            "type": "ServicePrincipal", "tenantID": "tenant", "clientID": "client",
            "allowedNamespaces": {}, "clientSecret": secret,
        },
    })
}

fn secret(name: &str, mut metadata: Value) -> Value {
    metadata["name"] = name.into();
    let mut secret = json!({
        "apiVersion": "v1", "kind": "Secret",
        "metadata": {"namespace": "team"}, "stringData": {"clientSecret": "password"},
    });
    json_patch::merge(&mut secret["metadata"], &metadata);
    secret
}

fn owned_by(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"ownerReferences": [{"apiVersion": api_version, "kind": kind, "name": name}]})
}

#[test]
fn a_label_does_not_reach_another_namespace() {
    let objects = [
        identity(MOVE, json!({"name": "sp", "namespace": "vault"})),
        secret("sp", json!({"namespace": "vault", "labels": {MOVE: ""}})),
    ];
    assert_eq!(
        findings(&Fixture::load("minimal"), &objects),
        ["Secret vault/sp is in another namespace: create it on the target"]
    );
}

#[test]
fn an_owner_takes_its_secret_along_only_as_a_hierarchy() {
    let secret =
        secret("sp", owned_by("infrastructure.cluster.x-k8s.io/v1beta1", IDENTITY, "deployer"));
    let under = |label| {
        findings(
            &Fixture::load("minimal"),
            &[identity(label, json!({"name": "sp"})), secret.clone()],
        )
    };
    assert_eq!(under(MOVE_HIERARCHY), [""; 0]);
    assert_eq!(under(MOVE), [format!("Secret team/sp needs the label {MOVE}=true")]);
}

#[test]
fn a_kubeconfig_travels_by_its_name_unless_another_tool_owns_it() {
    let with = |metadata| {
        let password = secret("sp", json!({"labels": {MOVE: ""}}));
        let kubeconfig = secret("shop-kubeconfig", metadata);
        findings(
            &Fixture::load("minimal"),
            &[identity(MOVE, json!({"name": "sp"})), password, kubeconfig],
        )
    };
    assert_eq!(with(json!({})), [""; 0]);
    assert_eq!(
        with(owned_by("external-secrets.io/v1", "ExternalSecret", "admin")),
        ["Secret team/shop-kubeconfig moves only if its owner ExternalSecret admin does"]
    );
}

#[test]
fn a_secret_that_a_spec_refers_to_is_named() {
    let patch =
        json!({"spec": {"servicePrincipalProfile": {"secret": {"name": "nodes", "key": "value"}}}});
    let fixture = Fixture::load("minimal")
        .with(CONTROL_PLANE, json!({"asoManagedClusterPatches": [patch.to_string()]}));
    assert_eq!(
        findings(&fixture, &[secret("nodes", json!({}))]),
        [format!("{IDENTITY} team/deployer"), "Secret team/nodes".to_owned()]
            .map(|object| format!("{object} needs the label {MOVE}=true"))
    );
}
