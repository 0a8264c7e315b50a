//! The controllers that run in a management cluster, and how capaso's is configured.

use capaso_translate::Settings;
use serde_json::Value;

use super::Snapshot;
use crate::command::run;
use crate::gates::Gates;
use crate::kubernetes::DEPLOYMENT;
use crate::manifest::{items, text};

/// Values of the label `app.kubernetes.io/name`.
pub const CAPASO: &str = "capaso";
pub const ASO: &str = "azure-service-operator";

/// Stands for the controller's default subscription, where that cannot be known.
pub const NO_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

pub fn deployments<'a>(snapshot: &'a Snapshot, name: &'a str) -> impl Iterator<Item = &'a Value> {
    let all = snapshot.of_kind(&DEPLOYMENT).map(|(_, deployment)| &**deployment);
    all.filter(move |it| it["metadata"]["labels"]["app.kubernetes.io/name"] == name)
}

/// The controller's container, in a Deployment or one of its pods.
pub fn manager(workload: &Value) -> &Value {
    let pod = workload["spec"].get("template").unwrap_or(workload);
    let containers = items(&pod["spec"]["containers"]);
    containers
        .iter()
        .find(|it| it["name"] == "manager")
        .or(containers.first())
        .unwrap_or(&Value::Null)
}

/// The flags that decide what the controller does.
#[derive(Clone)]
pub struct Configuration {
    pub gates: Gates,
    pub settings: Settings,
    pub namespaces: Vec<String>,
    pub watch_filter: Option<String>,
}

impl Configuration {
    /// For a controller that cannot be seen: one that allows all that a flag can allow.
    pub fn assumed() -> Self {
        let subscription = std::env::var("AZURE_SUBSCRIPTION_ID").ok().filter(|it| !it.is_empty());
        let settings = Settings {
            default_subscription: Some(subscription.unwrap_or_else(|| NO_SUBSCRIPTION.to_owned())),
            identity_secret_namespaces: vec!["*".to_owned()],
            entra_tokens: true,
            ..Settings::default()
        };
        Self { gates: Gates::default(), settings, namespaces: Vec::new(), watch_filter: None }
    }

    /// That of the Deployment that serves a namespace, or of the first, or else the assumed one.
    pub fn installed(snapshot: &Snapshot, namespace: Option<&str>) -> Self {
        let mut all = deployments(snapshot, CAPASO).filter_map(Self::of);
        all.find(|it| {
            it.namespaces.is_empty()
                || namespace.is_none_or(|wanted| it.namespaces.iter().any(|it| it == wanted))
        })
        .unwrap_or_else(Self::assumed)
    }

    pub fn of(deployment: &Value) -> Option<Self> {
        let manager = manager(deployment);
        let words = items(&manager["command"]).iter().chain(items(&manager["args"])).map(text);
        let variable = |name: &str| match name {
            "POD_NAMESPACE" => deployment["metadata"]["namespace"].as_str(),
            _ => items(&manager["env"]).iter().find(|it| it["name"] == name)?["value"].as_str(),
        };
        run::configuration_of(words.skip_while(|word| *word != "run").collect(), &|name| {
            variable(name).map(str::to_owned)
        })
    }
}
