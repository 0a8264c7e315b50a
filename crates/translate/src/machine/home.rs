//! What a machine needs to know of its cluster, be that self-managed or AKS.

use capaso_api::capi::ClusterSpec;
use capaso_api::machine::NetworkInterface;
use capaso_aso::ArmId;
use capaso_plan::{Observed, Plan, Problem, Secret, digest};
use serde_json::Value;

use crate::aks_node::Aks;
use crate::cluster::{self, Role, Site};
use crate::fields::text;
use crate::identity::{Cloud, Identity, credential_name};
use crate::names::segment;
use crate::tags::Tags;
use crate::{Settings, kinds};

pub(crate) struct Home<'a> {
    pub seen: &'a Observed<'a>,
    pub settings: &'a Settings,
    pub subscription: String,
    /// The group of the VMs.
    pub group: ArmId,
    pub location: String,
    pub cloud: &'static str,
    pub tags: Tags,
    pub ground: Ground,
    /// Whether the object that its network belongs to is being deleted.
    is_going: bool,
}

pub(crate) enum Ground {
    SelfManaged { site: Box<Site>, provisioned: bool, external: bool },
    Aks(Box<Aks>),
}

impl<'a> Home<'a> {
    pub fn of(seen: &'a Observed<'a>, settings: &'a Settings) -> Result<Self, Problem> {
        let cluster: ClusterSpec = seen.cluster()?.spec()?;
        let reference = cluster.infrastructure_ref.as_ref();
        let Some(reference) = reference.filter(|it| it.kind == kinds::AZURE_CLUSTER.name) else {
            let aks = Aks::of(seen, &cluster)?;
            return Ok(Self {
                seen,
                settings,
                subscription: aks.node_group.subscription().unwrap_or_default().to_owned(),
                group: aks.node_group.clone(),
                location: aks.azures.location.clone(),
                cloud: Cloud::named(aks.environment.as_deref())?.name,
                tags: aks.tags.clone(),
                is_going: aks.is_going,
                ground: Ground::Aks(Box::new(aks)),
            });
        };
        let object = seen.get(&kinds::AZURE_CLUSTER, &reference.name).ok_or_else(|| {
            waiting_for_cluster(format!("waiting for AzureCluster {} to exist", reference.name))
        })?;
        let site = cluster::resolve(&object, seen.cluster_name(), settings).map_err(|why| {
            Problem { message: format!("{}: {}", object.key, why.message), ..why }
        })?;
        let status: Value = object.status();
        let provisioned =
            status["ready"] == true || status["initialization"]["provisioned"] == true;
        let external = cluster::is_externally_managed(&object);
        Ok(Self {
            seen,
            settings,
            subscription: site.subscription.clone(),
            group: site.group.clone(),
            location: site.spec.location.clone(),
            cloud: site.cloud.name,
            tags: site.spec.additional_tags.clone(),
            is_going: object.meta.deleting,
            ground: Ground::SelfManaged { site: Box::new(site), provisioned, external },
        })
    }

    pub fn site(&self) -> Option<&Site> {
        match &self.ground {
            Ground::SelfManaged { site, .. } => Some(site),
            Ground::Aks(_) => None,
        }
    }

    /// The site, if its resources have ASO objects of ours.
    pub fn managed_site(&self) -> Option<&Site> {
        self.site().filter(|_| matches!(self.ground, Ground::SelfManaged { external: false, .. }))
    }

    pub fn check_provisioned(&self) -> Result<(), Problem> {
        match self.ground {
            // Its status still says that it is ready.
            _ if self.is_going => {
                Err(waiting_for_cluster("the cluster's network is being deleted"))
            }
            Ground::SelfManaged { provisioned: false, .. } => {
                Err(waiting_for_cluster("waiting for the cluster's network"))
            }
            _ => Ok(()),
        }
    }

    /// The cluster's tags, then the machine's, then the one that the cloud provider looks for.
    pub fn tags_with(&self, own: &Tags) -> Tags {
        let mut tags = self.tags.clone();
        tags.retain(|key, _| !own.keys().any(|it| it.eq_ignore_ascii_case(key)));
        tags.extend(own.clone());
        tags.insert(format!("kubernetes.io_cluster_{}", self.seen.cluster_name()), "owned".into());
        tags
    }

    /// The name of the credential Secret for a subscription. The plan gets one of its own where the
    /// cluster has none: in another subscription, or when the cluster is externally managed.
    pub fn credential(&self, subscription: &str, plan: &mut Plan) -> Result<String, Problem> {
        let site = match &self.ground {
            Ground::Aks(aks) => return Ok(aks.credential.clone()),
            Ground::SelfManaged { site, .. } => site,
        };
        if self.managed_site().is_some() && subscription.eq_ignore_ascii_case(&self.subscription) {
            return Ok(credential_name(self.seen));
        }
        let owner = &self.seen.owner.key;
        let hash = digest(&[&owner.kind.name, &subscription.to_lowercase()]);
        let name = format!("{}-{hash:.6}-aso-secret", owner.name);
        if plan.secrets.iter().all(|secret| secret.name != name) {
            plan.secrets.push(self.sign_in(site, name.clone(), subscription)?);
        }
        Ok(name)
    }

    pub fn sign_in(
        &self,
        site: &Site,
        name: String,
        subscription: &str,
    ) -> Result<Secret, Problem> {
        let reference = site.spec.identity_ref.clone().unwrap_or_default();
        let identity = Identity::allowed(self.seen, &reference)?;
        identity.credential(self.seen, self.settings, name, subscription, &site.cloud)
    }

    /// The subnet that the interface at `field` names, if it names one.
    pub fn named_subnet(
        &self,
        field: &str,
        nic: &NetworkInterface,
    ) -> Result<Option<ArmId>, Problem> {
        if let Some(id) = text(&nic.subnet_id) {
            let id = ArmId::parse(id).filter(|it| it.is_of("virtualNetworks", "subnets"));
            let remedy = "must be /subscriptions/…/resourceGroups/…/providers/Microsoft.Network/\
                virtualNetworks/…/subnets/…";
            return id
                .map(Some)
                .ok_or_else(|| Problem::invalid(format!("{field}.subnetID"), remedy));
        }
        let Some(name) = text(&nic.subnet_name) else { return Ok(None) };
        let vnet = match &self.ground {
            Ground::SelfManaged { site, .. } => Some(site.vnet.clone()),
            Ground::Aks(aks) => aks.subnet(field)?.parent(),
        };
        let name = segment(&format!("{field}.subnetName"), name)?;
        Ok(vnet.map(|vnet| vnet.nested("subnets", name)))
    }

    /// The subnet for an interface that names none.
    pub fn default_subnet(&self, field: &str, control_plane: bool) -> Result<ArmId, Problem> {
        let site = match &self.ground {
            Ground::SelfManaged { site, .. } => site,
            Ground::Aks(aks) => return aks.subnet(field),
        };
        let only = |role: Role| {
            let mut subnets = site.subnets.iter().filter(|it| it.role == role);
            subnets.next().filter(|_| subnets.next().is_none())
        };
        let role = if control_plane { Role::ControlPlane } else { Role::Node };
        let subnet = only(role).or_else(|| only(Role::Cluster));
        subnet.map(|it| it.id.clone()).ok_or_else(|| {
            let remedy = format!(
                "must name a subnet, since the cluster has not exactly one with the role {}",
                role.as_str()
            );
            Problem::invalid(format!("{field}.subnetName"), remedy)
        })
    }
}

/// With CAPZ's reason.
pub(crate) fn waiting_for_cluster(message: impl Into<String>) -> Problem {
    Problem::waiting("WaitingForClusterInfrastructure", message)
}
