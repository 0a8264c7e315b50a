//! What is installed: CAPZ's components, its ASO's and capaso's.

use anyhow::{Result, bail};
use capaso_aso::kind::is_aso_group;
use capaso_plan::{Key, Kind};
use serde_json::Value;

use super::{CAPZ, PROVIDER};
use crate::kubernetes::{
    CLUSTER_ROLE, CLUSTER_ROLE_BINDING, CRD, DEPLOYMENT, MUTATING, POD, POLICY, POLICY_BINDING,
    RBAC, VALIDATING,
};
use crate::management::{Api, Reach, Reader, Snapshot};
use crate::manifest::{annotation, items, key_of, text};
use crate::procedure::{Change, Wait, mark};

/// On a Deployment that a takeover or a handback has stopped: how many replicas it had.
pub(super) const REPLICAS: &str = "capaso/replicas";
/// An entry of clusterctl's inventory.
pub(super) const INVENTORY: Kind = Kind::of("clusterctl.cluster.x-k8s.io", "Provider");

/// The kinds that CAPZ, ASO and capaso are installed as, in the order to create them.
pub(super) static KINDS: [Kind; 20] = [
    Kind::NAMESPACE,
    CRD,
    Kind::of("", "ServiceAccount"),
    Kind::SECRET,
    Kind::CONFIG_MAP,
    Kind::of("", "Service"),
    CLUSTER_ROLE,
    CLUSTER_ROLE_BINDING,
    Kind::of(RBAC, "Role"),
    Kind::of(RBAC, "RoleBinding"),
    Kind::of("cert-manager.io", "Issuer"),
    Kind::of("cert-manager.io", "Certificate"),
    Kind::of("networking.k8s.io", "NetworkPolicy"),
    Kind::of("policy", "PodDisruptionBudget"),
    POLICY,
    POLICY_BINDING,
    DEPLOYMENT,
    MUTATING,
    VALIDATING,
    INVENTORY,
];

/// A whole management cluster.
pub struct Site {
    pub reader: Reader,
}

impl Site {
    pub async fn read(api: &Api) -> Result<Self> {
        let reach = Reach { secrets: true, ..Reach::default() };
        let mut reader = Reader::of_clusters(api.clone(), reach).await?;
        reader.list_all_of_aso().await?;
        reader.list_everywhere(&KINDS).await?;
        reader.ensure_all_was_seen(&[])?;
        if !reader.snapshot.served.as_ref().is_some_and(|it| it.has(&Kind::CLUSTER, "v1beta2")) {
            bail!("Cluster API is older than 1.11; upgrade it first");
        }
        Ok(Self { reader })
    }
}

/// The objects that clusterctl counts as CAPZ's. Its ASO is among them.
pub(super) fn labelled(snapshot: &Snapshot) -> impl Iterator<Item = &Value> {
    let all = KINDS.iter().flat_map(|kind| snapshot.of_kind(kind));
    all.map(|(_, it)| &**it).filter(|it| it["metadata"]["labels"][PROVIDER] == CAPZ)
}

pub(super) fn is_asos(object: &Value) -> bool {
    let name = text(&object["metadata"]["name"]);
    name.starts_with("azureserviceoperator-")
        || name == "aso-controller-settings"
        || (object["kind"] == *CRD.name && is_aso_group(crd_group(object)))
}

pub(super) fn crd_group(crd: &Value) -> &str {
    text(&crd["metadata"]["name"]).split_once('.').unwrap_or_default().1
}

pub fn is_capzs_manager(object: &Value) -> bool {
    object["kind"] == *DEPLOYMENT.name
        && object["spec"]["selector"]["matchLabels"]["control-plane"] == "capz-controller-manager"
}

/// Whether a webhook configuration is CAPZ's. Another provider's kinds share the group.
pub(super) fn is_capzs_webhook(object: &Value) -> bool {
    let mut rules = items(&object["webhooks"]).iter().flat_map(|it| items(&it["rules"]));
    let is_capzs = |rule: &Value| {
        rule["apiGroups"][0] == capaso_api::GROUP
            && text(&rule["resources"][0]).starts_with("azure")
    };
    let name = text(&object["metadata"]["name"]);
    (name.starts_with("capz-") || object["metadata"]["labels"][PROVIDER] == CAPZ)
        && rules.any(is_capzs)
}

/// Scales a controller to zero, and leaves [`REPLICAS`] on it.
pub(super) fn stop(deployment: &Value) -> Option<Change> {
    Change::edit(deployment, |it| {
        let replicas =
            annotation(it, REPLICAS).map_or(it["spec"]["replicas"].to_string(), str::to_owned);
        mark(it, "annotations", REPLICAS, Some(&replicas));
        it["spec"]["replicas"] = 0.into();
    })
}

/// Whether [`stop`] has stopped a controller, after which the way out is forward. One that a user
/// has stopped, or has started again, still has all checks before it.
pub(super) fn is_past_the_checks(deployment: &Value) -> bool {
    annotation(deployment, REPLICAS).is_some() && deployment["spec"]["replicas"] == 0
}

/// Waits until a Deployment has no pod left, not even one that is ending.
pub(super) fn until_stopped(deployment: &Value) -> Change {
    let (key, selector) =
        (key_of(deployment), deployment["spec"]["selector"]["matchLabels"].clone());
    let test = move |all: &Snapshot| {
        let matches = |pod: &Value| {
            let mut wanted = selector.as_object().into_iter().flatten();
            wanted.all(|(name, value)| pod["metadata"]["labels"][name] == *value)
        };
        let (pod, _) = all.of_kind(&POD).find(|(_, pod)| matches(pod))?;
        Some(format!("{pod} still runs; see whether some tool scales its Deployment up again"))
    };
    let (what, namespaces) = (format!("{key} has no pod"), vec![key.namespace.to_string()]);
    Change::Await(Wait { what, kinds: vec![POD], namespaces, test: Box::new(test) })
}

pub(super) fn until_running(deployment: Key) -> Change {
    let what = format!("{deployment} runs");
    Change::Await(Wait::each(&what, vec![deployment], |it| {
        let status = &it["status"];
        let is_current = status["observedGeneration"] == it["metadata"]["generation"]
            && status["updatedReplicas"] == status["replicas"];
        (!is_current || status["readyReplicas"].as_i64() < Some(1))
            .then(|| "it has no ready pod; see `kubectl describe`".to_owned())
    }))
}
