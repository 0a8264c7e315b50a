//! What scenarios ask about Azure again and again.

use serde_json::Value;

use crate::{Call, Method, World};

impl World {
    /// The ARM ID of a pool of the cluster `aks`.
    pub fn pool_id(&self, name: &str) -> String {
        format!("{}/agentPools/{name}", self.aks_id("aks", "aks"))
    }

    pub fn vnet_id(&self, group: &str, name: &str) -> String {
        format!("{}/providers/Microsoft.Network/virtualNetworks/{name}", self.group_id(group))
    }

    /// The `properties` of a resource that must exist.
    #[track_caller]
    pub fn properties(&self, id: &str) -> Value {
        let mut resource = self.azure().get(id).unwrap_or_else(|| panic!("Azure has no {id}"));
        resource["properties"].take()
    }

    /// Waits until Azure has finished giving a resource this value, at a JSON pointer.
    #[track_caller]
    pub fn until_value(
        &self,
        id: &str,
        pointer: &str,
        value: impl Into<Value>,
    ) -> impl Future<Output = ()> {
        let value = value.into();
        self.until_azure(move |azure| {
            azure.get(id).is_some_and(|it| {
                it.pointer(pointer) == Some(&value)
                    && it["properties"]["provisioningState"] == "Succeeded"
            })
        })
    }

    /// The PUTs and DELETEs, oldest first.
    pub fn changes(&self) -> Vec<Call> {
        self.journal()
            .into_iter()
            .filter(|it| [Method::PUT, Method::DELETE].contains(&it.method))
            .collect()
    }

    /// The [`changes`](Self::changes) to one resource.
    pub fn changes_to(&self, id: &str) -> Vec<Call> {
        self.changes().into_iter().filter(|call| call.id.eq_ignore_ascii_case(id)).collect()
    }

    /// The [`changes`](Self::changes) that Azure refused.
    pub fn refusals(&self) -> Vec<String> {
        let refused = self.changes().into_iter().filter(|call| call.status >= 400);
        refused.map(|call| format!("{} {}: {:?}", call.method, call.id, call.error_code)).collect()
    }

    /// Waits until no object but `except` is left, and fails if Azure still has anything.
    pub async fn until_nothing_is_left(&self, except: &[&str]) {
        self.until_empty(except).await;
        assert_eq!(self.resources().into_keys().collect::<Vec<_>>(), [""; 0]);
    }
}
