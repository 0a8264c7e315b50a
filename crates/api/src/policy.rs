//! The ValidatingAdmissionPolicies, for rules that a CRD cannot hold.

use serde_json::{Value, json};

use crate::{
    GROUP, KINDS,
    crd::{crd, spec_in, spec_path},
    rules::{self, Scope},
};

/// Holds unless an update changes nothing in the spec but what the controller writes there. An
/// object that was stored under laxer rules must still get its endpoint, and lose its finalizer.
const USER_CHANGED_SPEC: &str = "oldObject == null || \
    [dyn(object.spec), dyn(oldObject.spec)].exists(spec, spec.exists(field, \
    !(field in ['controlPlaneEndpoint', 'providerID', 'providerIDList']) && \
    !(field in dyn(object.spec) && field in dyn(oldObject.spec) && \
    dyn(object.spec)[field] == dyn(oldObject.spec)[field])))";

/// Cluster API learns whether a template has changed by applying it in a dry run with this mark.
const TOPOLOGY_DRY_RUN: &str = "has(request.dryRun) && request.dryRun && \
    has(object.metadata.annotations) && \
    'topology.cluster.x-k8s.io/dry-run' in object.metadata.annotations";

/// The ValidatingAdmissionPolicies, each followed by its binding.
///
/// Each message of a policy starts with the path of its field, a colon and a space.
pub fn policies() -> Vec<Value> {
    KINDS.into_iter().filter_map(policy).chain([frozen_objects()]).flatten().collect()
}

/// The policy of one kind and its binding, if it needs one.
pub fn policy(kind: &str) -> Option<[Value; 2]> {
    let rules = rules::of(kind);
    if rules.in_policy.is_empty() {
        return None;
    }
    let mut crd = crd(kind)?;
    let root = crd.spec.versions.last_mut()?.schema.as_mut()?.open_api_v3_schema.as_mut()?;
    let scope = Scope {
        schema: spec_in(root, kind)?,
        new: &format!("object.{}", spec_path(kind)),
        old: &format!("variables.old.{}", spec_path(kind)),
        sees_nulls: true,
    };
    let mut is_new = "oldObject == null".to_owned();
    if kind.ends_with("Template") {
        is_new += &format!(" || {TOPOLOGY_DRY_RUN}");
    }
    // A new object stands in for its own past, so rules about change need no case for creation.
    let old = ("old", format!("{is_new} ? object : oldObject"));
    let variables: Vec<_> = [old]
        .iter()
        .chain(&rules.variables)
        .map(|(name, value)| json!({"name": name, "expression": scope.expand(value)}))
        .collect();
    let validations: Vec<_> = rules
        .in_policy
        .iter()
        .map(|rule| {
            json!({
                "expression": scope.expand(&rule.check),
                "message": format!("{}: {}", rule.path, rule.message),
            })
        })
        .collect();

    let plural = &crd.spec.names.plural;
    let spec = json!({
        "matchConstraints": {"resourceRules": [{
            "apiGroups": [GROUP],
            "apiVersions": ["v1beta1"],
            "operations": ["CREATE", "UPDATE"],
            "resources": [plural],
        }]},
        "matchConditions": [{"name": "user-changed-spec", "expression": USER_CHANGED_SPEC}],
        "variables": variables,
        "validations": validations,
    });
    Some(bound(&format!("capaso-{plural}"), spec))
}

/// ASO forgets an object at `skip` without deleting its resource, so only capaso may delete a
/// frozen one. Whoever deletes the owner or the namespace is refused too, and retries until capaso
/// has done it.
fn frozen_objects() -> [Value; 2] {
    let marks = "oldObject.metadata.annotations";
    let would_leak = format!(
        "has({marks}) && 'capaso/frozen' in {marks} && \
         !has(oldObject.metadata.deletionTimestamp) && \
         {marks}[?'serviceoperator.azure.com/reconcile-policy'].orValue('') == 'skip'"
    );
    // The account is in whichever namespace capaso was installed in.
    let may_go = format!(
        "request.userInfo.username.matches('^system:serviceaccount:[^:]+:capaso$') || \
         'sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy' in {marks} || \
         'clusterctl.cluster.x-k8s.io/delete-for-move' in {marks}"
    );
    let message = "metadata.annotations: capaso has frozen this object, and deleting it would \
        leave its resource in Azure; delete the Machine or Cluster that it belongs to, or to keep \
        the resource, pause the Cluster or remove the annotation capaso/frozen";
    let spec = json!({
        "matchConstraints": {
            "resourceRules": [{
                "apiGroups": ["authorization.azure.com", "compute.azure.com", "network.azure.com"],
                "apiVersions": ["*"],
                "operations": ["DELETE"],
                "resources": ["*"],
            }],
        },
        "matchConditions": [{"name": "would-leak", "expression": would_leak}],
        "validations": [{"expression": may_go, "message": message, "reason": "Forbidden"}],
    });
    bound("capaso-aso-frozen-objects", spec)
}

/// A policy and its binding.
fn bound(name: &str, mut spec: Value) -> [Value; 2] {
    spec["failurePolicy"] = "Fail".into();
    let binding = json!({"policyName": name, "validationActions": ["Deny"]});
    [("ValidatingAdmissionPolicy", spec), ("ValidatingAdmissionPolicyBinding", binding)].map(
        |(kind, spec)| {
            let version = "admissionregistration.k8s.io/v1";
            json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec})
        },
    )
}
