//! The ValidatingAdmissionPolicies, for rules that a CRD cannot hold.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Value, json};

use crate::{
    GROUP, crds,
    rules::{self, Scope},
};

/// Holds unless an update changes nothing in the spec but what the controller writes there. An
/// object that was stored under laxer rules must still get its endpoint, and lose its finalizer.
const USER_CHANGED_SPEC: &str = "oldObject == null || \
    [dyn(object.spec), dyn(oldObject.spec)].exists(spec, spec.exists(field, \
    !(field in ['controlPlaneEndpoint', 'providerIDList']) && \
    !(field in dyn(object.spec) && field in dyn(oldObject.spec) && \
    dyn(object.spec)[field] == dyn(oldObject.spec)[field])))";

/// The ValidatingAdmissionPolicies, each followed by its binding.
///
/// Each message of a policy starts with the path of its field, a colon and a space.
pub fn policies() -> Vec<Value> {
    crds().iter().filter_map(policy).flatten().collect()
}

fn policy(crd: &CustomResourceDefinition) -> Option<[Value; 2]> {
    let rules = rules::of(&crd.spec.names.kind);
    if rules.in_policy.is_empty() {
        return None;
    }
    let root = crd.spec.versions.first()?.schema.as_ref()?.open_api_v3_schema.as_ref()?;
    let scope = Scope {
        schema: root.properties.as_ref()?.get("spec")?,
        new: "object.spec",
        old: "variables.old.spec",
    };
    // A new object stands in for its own past, so rules about change need no case for creation.
    let old = ("old", "oldObject == null ? object : oldObject".to_owned());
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
    let name = format!("capaso-{plural}");
    let policy = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicy",
        "metadata": {"name": name},
        "spec": {
            "failurePolicy": "Fail",
            "matchConstraints": {"resourceRules": [{
                "apiGroups": [GROUP],
                "apiVersions": ["v1beta1"],
                "operations": ["CREATE", "UPDATE"],
                "resources": [plural],
            }]},
            "matchConditions": [{"name": "user-changed-spec", "expression": USER_CHANGED_SPEC}],
            "variables": variables,
            "validations": validations,
        },
    });
    let binding = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicyBinding",
        "metadata": {"name": name},
        "spec": {"policyName": name, "validationActions": ["Deny"]},
    });
    Some([policy, binding])
}
