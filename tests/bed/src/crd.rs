//! What kustomize, cert-manager and `clusterctl init` would do to a provider's CRDs and webhooks.

use serde_json::{Value, json};

use crate::authority::Authority;
use crate::objects::{items, text};

/// Every served version of the CRD's kind, in the long form.
pub(crate) fn served_kinds(crd: &Value) -> Vec<String> {
    let (group, kind) = (text(&crd["spec"]["group"]), text(&crd["spec"]["names"]["kind"]));
    let served = items(&crd["spec"]["versions"]).iter().filter(|version| version["served"] == true);
    served.map(|version| format!("{group}/{}/{kind}", text(&version["name"]))).collect()
}

/// Marks a CRD's objects as ones that `clusterctl move` looks at.
pub(crate) fn movable(mut crd: Value) -> Value {
    crd["metadata"]["labels"]["clusterctl.cluster.x-k8s.io"] = json!("");
    crd
}

/// Tells Cluster API that each version of a provider's CRD follows the contract of the same name.
pub(crate) fn under_contract(mut crd: Value) -> Value {
    for version in ["v1beta1", "v1beta2"] {
        crd["metadata"]["labels"][format!("cluster.x-k8s.io/{version}")] = json!(version);
    }
    crd
}

/// A manager's webhook server on loopback.
pub(crate) struct Webhooks {
    pub(crate) port: u16,
    bundle: String,
}

impl Webhooks {
    pub(crate) fn new(port: u16, authority: &Authority) -> Self {
        Self { port, bundle: authority.bundle() }
    }

    /// Has this server convert between the CRD's versions.
    pub(crate) fn converting(&self, mut crd: Value) -> Value {
        crd["spec"]["conversion"] = json!({
            "strategy": "Webhook",
            "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": self.at("/convert")},
        });
        crd
    }

    /// Points a webhook configuration at this server, and keeps the hooks for the CRDs that `wanted`
    /// accepts by name. All managers give theirs the same name, so it gets a prefix.
    pub(crate) fn admitting(
        &self,
        prefix: &str,
        mut configuration: Value,
        wanted: impl Fn(&str) -> bool,
    ) -> Value {
        let name = format!("{prefix}-{}", text(&configuration["metadata"]["name"]));
        let mut hooks = items(&configuration["webhooks"]).to_vec();
        hooks.retain(|hook| {
            let rule = &hook["rules"][0];
            wanted(&format!("{}.{}", text(&rule["resources"][0]), text(&rule["apiGroups"][0])))
        });
        for hook in &mut hooks {
            hook["clientConfig"] = self.at(text(&hook["clientConfig"]["service"]["path"]));
            // The longest allowed: a busy machine must not look like a refusal.
            hook["timeoutSeconds"] = json!(30);
        }
        configuration["metadata"] = json!({"name": name});
        configuration["webhooks"] = Value::Array(hooks);
        configuration
    }

    fn at(&self, path: &str) -> Value {
        json!({"url": format!("https://127.0.0.1:{}{path}", self.port), "caBundle": self.bundle})
    }
}
