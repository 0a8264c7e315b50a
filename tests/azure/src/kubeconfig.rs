//! A managed cluster's `listClusterAdminCredential` and `listClusterUserCredential`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::id::Id;
use crate::json::text;
use crate::kinds::managed_cluster;
use crate::message::Error;
use crate::store::Resource;
use crate::{Credential, KubeconfigSource, Response};

/// The application ID of AKS's API servers in Entra.
const AKS_SERVER_ID: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";

/// Which credential the action lists, if it is one of the two.
pub fn credential(action: &Id) -> Option<Credential> {
    let credential = match action.name().to_lowercase().as_str() {
        "listclusteradmincredential" => Credential::Admin,
        "listclusterusercredential" => Credential::User,
        _ => return None,
    };
    action.parent().is_a(managed_cluster::TYPE).then_some(credential)
}

pub fn check(cluster: &Resource, credential: Credential) -> Result<(), Error> {
    if credential == Credential::Admin && cluster.properties()["disableLocalAccounts"] == true {
        let message = "Getting static credential is not allowed because this cluster is set to disable local accounts.";
        return Err(Error::new(400, "BadRequest", message));
    }
    Ok(())
}

pub fn list(cluster: &Value, action: &Id, source: Option<&KubeconfigSource>) -> Response {
    let credential = credential(action).unwrap_or(Credential::User);
    let name = if credential == Credential::Admin { "clusterAdmin" } else { "clusterUser" };
    let mut kubeconfig = match source {
        Some(source) => source(text(&cluster["id"]), credential),
        None => unreachable_cluster(text(&cluster["name"]), name),
    };
    if cluster["properties"]["disableLocalAccounts"] == true {
        match with_exec(&kubeconfig) {
            Ok(changed) => kubeconfig = changed,
            Err(error) => {
                let message = format!("The test's kubeconfig source gave no kubeconfig: {error}");
                return Error::new(500, "InternalServerError", message).into();
            }
        }
    }
    Response::new(
        200,
        json!({"kubeconfigs": [{"name": name, "value": BASE64_STANDARD.encode(kubeconfig)}]}),
    )
}

fn unreachable_cluster(cluster: &str, user: &str) -> String {
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": cluster, "cluster": {"server": "https://127.0.0.1:1"}}],
        "users": [{"name": user, "user": {"token": "simulated"}}],
        "contexts": [{"name": cluster, "context": {"cluster": cluster, "user": user}}],
        "current-context": cluster,
    });
    kubeconfig.to_string()
}

fn with_exec(kubeconfig: &str) -> anyhow::Result<String> {
    let mut kubeconfig: Value = serde_saphyr::from_str(kubeconfig)?;
    let users = kubeconfig.get_mut("users").and_then(Value::as_array_mut);
    for user in users.ok_or_else(|| anyhow::anyhow!("it has no users"))? {
        let exec = json!({
            "apiVersion": "client.authentication.k8s.io/v1beta1",
            "command": "kubelogin",
            "args": ["get-token", "--server-id", AKS_SERVER_ID, "--login", "devicecode"],
        });
        *user = json!({"name": user["name"], "user": {"exec": exec}});
    }
    Ok(serde_saphyr::to_string(&kubeconfig)?)
}
