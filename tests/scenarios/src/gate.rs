//! Stopping a client at a chosen request. clusterctl repeats a refused write, and so goes on later.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::{Namespace, OrFail};

const POLICY: &str = "ValidatingAdmissionPolicy";
const BINDING: &str = "ValidatingAdmissionPolicyBinding";

/// An admission policy that refuses some requests in one namespace.
pub struct Gate<'a> {
    namespace: &'a Namespace,
    /// The name of the policy, which each refusal repeats.
    pub(crate) name: String,
}

impl Namespace {
    /// Refuses an operation, such as `DELETE`, on a resource, such as `secrets`, where the CEL
    /// expression `when` holds. Returns once that is in force.
    pub async fn gate(&self, operation: &str, resource: &str, when: &str) -> Gate<'_> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let name = format!("gate-{:03}", COUNT.fetch_add(1, Ordering::Relaxed));
        let rule = |operation: &str, resource: &str| json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": [operation], "resources": [resource]});
        let passes = format!(
            "request.resource.resource == 'configmaps' ? request.name != '{name}' : !({when})"
        );
        let policy = json!({
            "matchConstraints": {
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.namespace()}},
                "resourceRules": [rule(operation, resource), rule("CREATE", "configmaps")],
            },
            "validations": [{"expression": passes}],
        });
        let binding = json!({"policyName": name, "validationActions": ["Deny"]});
        for (kind, spec) in [(POLICY, policy), (BINDING, binding)] {
            let api = "admissionregistration.k8s.io/v1";
            let object =
                json!({"apiVersion": api, "kind": kind, "metadata": {"name": name}, "spec": spec});
            self.objects().create(&object).await.or_fail();
        }
        let gate = Gate { namespace: self, name };
        gate.until_closed(true).await;
        gate
    }
}

impl Gate<'_> {
    /// Returns once requests pass again.
    pub async fn open(self) {
        for kind in [BINDING, POLICY] {
            self.namespace.objects().delete(kind, "", &self.name).await.or_fail();
        }
        self.until_closed(false).await;
    }

    /// The API server loads policies once a second and tells nobody, so a ConfigMap tries it.
    async fn until_closed(&self, closed: bool) {
        let Self { namespace, name } = self;
        let metadata = json!({"name": name, "namespace": namespace.namespace()});
        let probe = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
        let settled = async {
            loop {
                let refused = namespace.objects().create(&probe).await.is_err();
                if !refused {
                    namespace.delete("ConfigMap", name).await;
                }
                if refused == closed {
                    return;
                }
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        };
        namespace.within("the admission policy to change", settled).await;
    }
}
