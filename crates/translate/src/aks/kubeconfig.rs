//! From the kubeconfigs that ASO exports to the Secrets that Cluster API reads.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_aso::kind::MANAGED_CLUSTER;
use capaso_plan::{
    Child, Content, Key, Kind, Observed, Plan, Problem, Secret, SecretData, TokenRequest, digest,
    keys,
};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::fields;

pub(crate) const CONDITION: &str = "KubeconfigAvailable";

const ADMIN: &str = "operatorSpec.secrets.adminCredentials";
const USER: &str = "operatorSpec.secrets.userCredentials";
const VALUE: &str = "value";
const SECRET_TYPE: &str = "cluster.x-k8s.io/secret";

/// The application that every AKS API server is to Entra.
const AKS_SCOPE: &str = "6dae42f8-4368-4678-94ff-3960e28e3630/.default";
const RETRY_AFTER: SignedDuration = SignedDuration::from_secs(30);
/// On the kubeconfig Secret: when its token is to be replaced.
const RENEW_AT: &str = "capaso/renew-at";
/// On the kubeconfig Secret: a digest of what it was made from.
const MADE_FROM: &str = "capaso/made-from";
/// On the kubeconfig Secret: a digest of its content, to tell whether a user has replaced that.
const WRITTEN: &str = "capaso/written";

/// The Secret that Cluster API and clusterctl read.
pub(crate) fn name(seen: &Observed) -> String {
    format!("{}-kubeconfig", seen.cluster_name())
}

/// What Azure will have: the spec's value, or else the one that it keeps.
fn is_on(spec: &Value, status: &Value, path: &str) -> bool {
    fields::get(spec, path).as_bool().or(fields::get(status, path).as_bool()) == Some(true)
}

fn has_local_accounts(spec: &Value, status: &Value) -> bool {
    !is_on(spec, status, "disableLocalAccounts")
}

/// Has ASO export the kubeconfigs that AKS will give out.
pub(crate) fn export(seen: &Observed, spec: &mut Value, status: &Value) {
    let to =
        |suffix: &str| json!({"name": format!("{}-{suffix}", seen.cluster_name()), "key": VALUE});
    if has_local_accounts(spec, status) {
        fields::fill(spec, ADMIN, to("aso-kubeconfig"));
    }
    if is_on(spec, status, "aadProfile.managed") || !has_local_accounts(spec, status) {
        fields::fill(spec, USER, to("user-aso-kubeconfig"));
    }
}

/// How to get an Entra token, where the operator allows that.
pub(crate) struct Entra<'a> {
    pub credential: &'a str,
    pub authority_host: &'static str,
}

/// Plans the kubeconfig and CA Secrets of a managed cluster that exists.
pub(crate) fn publish(
    seen: &Observed,
    plan: &mut Plan,
    spec: &Value,
    cluster: &Child,
    entra: Option<Entra>,
) -> Result<(), Problem> {
    let user = exported(seen, fields::get(spec, USER));
    if let Ok(user) = &user {
        plan.secrets.push(secret(format!("{}-user", name(seen)), [(VALUE, user.clone())]));
    }
    let local = has_local_accounts(spec, &cluster.observed_fields(&["disableLocalAccounts"]));
    let source = if local { exported(seen, fields::get(spec, ADMIN)) } else { user }?;
    let config: Value = serde_saphyr::from_slice(&source).unwrap_or_default();
    if let Some(certificate) = authority(&config) {
        // The kubeadm bootstrap provider demands a key here, and never uses it. AKS keeps the real one.
        let data = [("tls.crt", certificate), ("tls.key", b"foo".to_vec())];
        plan.secrets.push(secret(format!("{}-ca", seen.cluster_name()), data));
    }

    let key = Kind::SECRET.key(seen.namespace(), &name(seen));
    let live = seen.view.get(&key);
    let is_users = |live: &&Arc<capaso_plan::Object>| {
        let content =
            seen.view.secret(&key).and_then(|data| data.get(VALUE).map(|it| fingerprint(it)));
        !(live.is_controlled_by(&seen.owner.key) || live.is_unlinked_from(&seen.owner.key))
            || (!local && entra.is_none() && content.as_deref() != live.annotation(WRITTEN))
    };
    if let Some(users) = live.as_ref().filter(is_users) {
        if users.meta.labels.get(keys::CLUSTER_NAME) == Some(seen.cluster_name()) {
            return Ok(());
        }
        // The user has ASO export to this very Secret.
        if users.meta.owner_references.iter().any(|it| it.is(&Kind::aso(MANAGED_CLUSTER))) {
            if !local {
                let remedy = format!(
                    "{key} must hold a token, since local accounts are off; export to another name"
                );
                return Err(Problem::invalid(USER, remedy));
            }
            plan.label(users, keys::CLUSTER_NAME, seen.cluster_name());
            return Ok(());
        }
        let (label, cluster) = (keys::CLUSTER_NAME, seen.cluster_name());
        let message =
            format!("Cluster API does not see {key} until it has the label {label}={cluster}");
        return Err(Problem::missing("SecretInvalid", message));
    }
    match entra {
        _ if local => {
            plan.secrets.push(kubeconfig_secret(seen, source));
            Ok(())
        }
        Some(entra) => renew(seen, plan, &key, config, &entra),
        None => Err(Problem::missing(
            "LocalAccountsDisabled",
            format!(
                "local accounts are off, so Cluster API needs a token; run capaso with --entra-tokens, or keep a kubeconfig of your own under the key {VALUE} of {key}"
            ),
        )),
    }
}

/// The content of a Secret that ASO exports to.
fn exported(seen: &Observed, destination: &Value) -> Result<Vec<u8>, Problem> {
    let name = destination["name"].as_str().unwrap_or_default();
    let data =
        (!name.is_empty()).then(|| seen.view.secret(&Kind::SECRET.key(seen.namespace(), name)));
    let content = data.flatten().and_then(|data| data.get(destination["key"].as_str()?).cloned());
    content.ok_or_else(|| {
        Problem::waiting("WaitingForKubeconfig", format!("waiting for ASO to write Secret {name}"))
    })
}

/// The CA certificate of the current context, or else of the first cluster.
fn authority(config: &Value) -> Option<Vec<u8>> {
    let named =
        |list: &str, name: &Value| config[list].as_array()?.iter().find(|it| it["name"] == *name);
    let context = named("contexts", &config["current-context"]);
    let cluster = context.and_then(|it| named("clusters", &it["context"]["cluster"]));
    let data = &cluster.unwrap_or(&config["clusters"][0])["cluster"]["certificate-authority-data"];
    BASE64_STANDARD.decode(data.as_str()?).ok()
}

/// Keeps a token in the kubeconfig, and replaces it half way through its life.
fn renew(
    seen: &Observed,
    plan: &mut Plan,
    key: &Key,
    mut config: Value,
    entra: &Entra,
) -> Result<(), Problem> {
    let credential = seen.view.secret(&Kind::SECRET.key(seen.namespace(), entra.credential));
    let credential = credential.ok_or_else(|| {
        let message =
            format!("an Entra token needs the credential Secret {}; create it", entra.credential);
        Problem::missing("SecretNotFound", message)
    })?;
    let client = credential.get("AZURE_CLIENT_ID").map(|id| fingerprint(id)).unwrap_or_default();
    let made_from = digest(&[&config.to_string(), &client]);
    let live = seen.view.get(key).filter(|it| it.annotation(MADE_FROM) == Some(&made_from));
    let due = live.and_then(|it| it.annotation(RENEW_AT)?.parse::<Timestamp>().ok());
    if due.is_some_and(|due| due > seen.now) {
        plan.wake_at = due;
        return Ok(());
    }

    plan.wake_at = seen.now.checked_add(RETRY_AFTER).ok();
    let request =
        TokenRequest { credential, authority_host: entra.authority_host, scope: AKS_SCOPE };
    let token = seen.view.token(request).map_err(|why| {
        Problem::failed("TokenRequestFailed", format!("no Entra token for the API server: {why}"))
    })?;
    // Cluster API refuses the `exec` plugin that AKS puts here.
    for user in config.get_mut("users").and_then(Value::as_array_mut).into_iter().flatten() {
        fields::set(user, "user", json!({"token": token.value}));
    }
    let half_life = (token.expires.duration_since(seen.now) / 2).max(SignedDuration::from_secs(1));
    let due = seen.now.checked_add(half_life).unwrap_or(token.expires);
    let text = serde_saphyr::to_string(&config).unwrap_or_else(|_| config.to_string());
    let mut secret = kubeconfig_secret(seen, text.into_bytes());
    secret.annotations.extend([(RENEW_AT.into(), due.to_string()), (MADE_FROM.into(), made_from)]);
    plan.secrets.push(secret);
    plan.wake_at = Some(due);
    Ok(())
}

fn fingerprint(content: &[u8]) -> String {
    digest(&[&String::from_utf8_lossy(content)])
}

fn kubeconfig_secret(seen: &Observed, content: Vec<u8>) -> Secret {
    let written = fingerprint(&content);
    let mut secret = secret(name(seen), [(VALUE, content)]);
    secret.annotations.insert(WRITTEN.to_owned(), written);
    secret
}

fn secret<const N: usize>(name: String, data: [(&str, Vec<u8>); N]) -> Secret {
    let data: SecretData = data.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    Secret::new(name, SECRET_TYPE, Content::Data(data))
}
