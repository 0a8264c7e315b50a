//! AzureManagedControlPlane: the AKS cluster, and all that it stands in or has attached.

mod extension;
mod fleet;
mod managed_cluster;
mod network;
mod profiles;
pub(crate) mod site;

use std::sync::Arc;

use capaso_api::AzureManagedControlPlaneSpec;
use capaso_aso::status::ManagedCluster;
use capaso_aso::{Outcome, kind, without_empty_values};
use capaso_plan::{
    Child, Content, Entry, Intent, Key, Kind, Object, Observed, Plan, Problem, Provider, Secret,
    SecretData, Teardown,
};
use serde_json::{Value, json};

use self::site::Site;
use crate::aks::{self, kubeconfig};
use crate::fields::text;
use crate::identity::{self, HELD_KINDS, Identity, credential_name, hold_finalizer};
use crate::limits::check_distinct;
use crate::{Settings, kinds, limits, movable, patch, ssh};

const FINALIZER: &str = "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io";
/// Set to `false` by a user, on an adopted cluster that is to get none of capaso's tags.
pub const OWNER_TAGS: &str = "capaso/owner-tags";

static CHILD_KINDS: [Kind; 7] = [
    Kind::aso(kind::RESOURCE_GROUP),
    Kind::aso(kind::VIRTUAL_NETWORK),
    Kind::aso(kind::SUBNET),
    Kind::aso(kind::MANAGED_CLUSTER),
    Kind::aso(kind::PRIVATE_ENDPOINT),
    Kind::aso(kind::FLEET_MEMBER),
    Kind::aso(kind::EXTENSION),
];
pub(crate) struct ControlPlane(pub Arc<Settings>);

impl Provider for ControlPlane {
    fn kind(&self) -> Kind {
        kinds::CONTROL_PLANE
    }

    fn child_kinds(&self) -> &[Kind] {
        &CHILD_KINDS
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some(FINALIZER)
    }

    fn hold(&self, owner: &Key) -> Option<(String, &[Kind])> {
        Some((hold_finalizer(FINALIZER, owner), &HELD_KINDS))
    }

    fn has_been_run(&self, object: &Object) -> bool {
        object
            .spec()
            .is_ok_and(|spec: Value| spec["controlPlaneEndpoint"]["host"].as_str() > Some(""))
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let mut site = Site::of(seen, &seen.owner, &self.0)?;
        let mut plan = Plan::default();
        let identity = Identity::allowed(seen, &site.spec.identity_ref);
        let signed_in = identity.as_ref().map_err(Problem::clone).and_then(|identity| {
            plan.secrets.extend(credentials(seen, &site, &self.0, identity)?);
            plan.holds.push(identity.key.clone());
            Ok(())
        });
        // CAPZ's name for the condition that reports a refused namespace.
        let refused = signed_in.as_ref().is_err_and(|it| it.reason == identity::NOT_ALLOWED);
        let r#type = if refused { "NetworkInfrastructureReady" } else { "IdentityReady" };
        plan.conditions.push((r#type, signed_in.clone()));

        plan.entries = network::entries(seen, &site);
        // Nothing is made for a cluster that may turn out to exist, in a network of its own.
        if !site.cluster.as_ref().is_some_and(|it| it.is_owned() || it.outcome == Outcome::NotFound)
        {
            let surroundings = plan.entries.iter_mut().filter(|entry| entry.id != site.group);
            surroundings.for_each(|entry| entry.intent = Intent::Observe);
        }
        plan.conditions.extend(network::CONDITIONS.map(|r#type| (r#type, Ok(()))));

        let cluster = managed_cluster::entry(seen, &site, &mut plan)?;
        let usable = site.cluster.clone().filter(|it| is_usable(seen, it));
        self.report(seen, &site, &mut plan, &cluster, usable.as_deref());
        plan.entries.push(cluster);

        let mut attached = network::private_endpoints(seen, &site, &mut plan)?;
        attached.extend(fleet::entry(seen, &mut site, &mut plan)?);
        attached.extend(extension::entries(&site, &mut plan)?);
        for mut entry in attached {
            if usable.is_none() {
                entry.hold(Problem::waiting("Creating", "waiting for the AKS cluster"));
            }
            plan.entries.push(entry);
        }

        check_distinct(&plan.entries)?;
        for entry in &mut plan.entries {
            if entry.credential.is_empty() {
                entry.credential = credential_name(seen);
            }
            if let Err(why) = &signed_in {
                entry.intent = Intent::Hold(why.clone());
            }
        }
        limits::hold_refused(&seen.owner, &mut plan.entries);
        let identity = identity.map(|it| it.objects(seen, &self.0)).unwrap_or_default();
        movable::report(seen, &mut plan, &[], &identity);
        plan.pins = site.pins.0;
        Ok(plan)
    }

    /// A typo in the spec must not let a credential or a token run out.
    fn upkeep(&self, seen: &Observed) -> Plan {
        let mut plan = Plan::default();
        let Ok(site) = Site::of(seen, &seen.owner, &self.0) else { return plan };
        if !seen.children.is_empty() {
            plan.secrets = self.current_credentials(seen, &site);
        }
        if let Some(cluster) = site.cluster.as_deref().filter(|it| is_usable(seen, it)) {
            // `Ready` is taken by the error in the spec.
            let _ = self.kubeconfigs(seen, &site, &mut plan, &cluster.live_spec(), cluster);
        }
        plan
    }

    /// A credential that is mended during a deletion still has to reach ASO.
    fn teardown(&self, seen: &Observed) -> Teardown {
        let site = Site::of(seen, &seen.owner, &self.0);
        let secrets = site.map(|site| self.current_credentials(seen, &site)).unwrap_or_default();
        Teardown { secrets, after: crate::machine::remaining(seen), ..Teardown::default() }
    }
}

impl ControlPlane {
    /// The credential Secrets, or none while the identity cannot give them.
    fn current_credentials(&self, seen: &Observed, site: &Site) -> Vec<Secret> {
        let identity = Identity::allowed(seen, &site.spec.identity_ref);
        identity.and_then(|it| credentials(seen, site, &self.0, &it)).unwrap_or_default()
    }

    fn kubeconfigs(
        &self,
        seen: &Observed,
        site: &Site,
        plan: &mut Plan,
        spec: &Value,
        cluster: &Child,
    ) -> Result<(), Problem> {
        let credential = credential_name(seen);
        let authority_host = site.cloud.authority_host;
        let entra = kubeconfig::Entra { credential: &credential, authority_host };
        kubeconfig::publish(seen, plan, spec, cluster, self.0.entra_tokens.then_some(entra))
    }

    /// The status, the endpoint and the kubeconfigs.
    fn report(
        &self,
        seen: &Observed,
        site: &Site,
        plan: &mut Plan,
        entry: &Entry,
        usable: Option<&Child>,
    ) {
        let kubeconfig = match usable {
            Some(cluster) => self.kubeconfigs(seen, site, plan, &entry.spec, cluster),
            None => Err(Problem::waiting("Creating", "waiting for the AKS cluster")),
        };
        aks::status::report(seen, plan, usable.map(|child| (entry, child)), kubeconfig.is_ok());
        plan.conditions.push((kubeconfig::CONDITION, kubeconfig));

        let azures: ManagedCluster = usable.and_then(Child::observed).unwrap_or_default();
        plan.spec
            .extend(aks::status::endpoint(&azures).map(|it| ("controlPlaneEndpoint".into(), it)));
        let automatic = usable.is_some_and(aks::version::upgrades_itself);
        let mut details = json!({
            "resourceID": site.id.as_str(),
            "resourceGroupName": site.group.name(),
            "nodeResourceGroupName": entry.spec["nodeResourceGroup"].as_str(),
            "subnetID": site.subnet.as_ref().map(|id| id.as_str()),
            "oidcIssuerProfile": {"issuerURL": azures.oidc_issuer_profile.issuer_url},
            "autoUpgradeVersion": plan.status["version"].as_str().filter(|_| automatic),
        });
        json_patch::merge(&mut details, &plan.status);
        plan.status = without_empty_values(details);
    }
}

/// Whether the managed cluster exists, and is ours or is kept by an ASO object of the user's.
fn is_usable(seen: &Observed, cluster: &Child) -> bool {
    cluster.exists() && (cluster.is_owned() || !cluster.object.is_controlled_by(&seen.owner.key))
}

/// A credential Secret for each subscription that is written to.
fn credentials(
    seen: &Observed,
    site: &Site,
    settings: &Settings,
    identity: &Identity,
) -> Result<Vec<Secret>, Problem> {
    let subscriptions = [(credential_name(seen), site.subscription.as_str())];
    let secrets = subscriptions.into_iter().chain(fleet::credential(seen, site));
    secrets.map(|(name, it)| identity.credential(seen, settings, name, it, &site.cloud)).collect()
}

pub(crate) fn credential_data(seen: &Observed, settings: &Settings) -> Result<SecretData, Problem> {
    let site = Site::of(seen, &seen.owner, settings)?;
    let identity = Identity::allowed(seen, &site.spec.identity_ref)?;
    match identity
        .credential(seen, settings, String::new(), &site.subscription, &site.cloud)?
        .content
    {
        Content::Data(data) => Ok(data),
        _ => Ok(SecretData::new()),
    }
}

pub(crate) fn check(spec: &AzureManagedControlPlaneSpec) -> Result<(), Problem> {
    patch::parse(managed_cluster::PATCHES, &spec.aso_managed_cluster_patches)?;
    text(&spec.ssh_public_key).map(|key| ssh::decode(managed_cluster::SSH_KEY, key)).transpose()?;
    Ok(())
}
