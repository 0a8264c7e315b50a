//! Where a control plane's resources are: its spec with the defaults of CAPZ's webhook applied.

use std::sync::Arc;

use capaso_api::{AzureManagedControlPlaneSpec, TEMPLATE_ANNOTATION};
use capaso_aso::ArmId;
use capaso_aso::kind::{AsoKind, MANAGED_CLUSTER};
use capaso_aso::status::{ManagedCluster, Tagged};
use capaso_plan::{Child, Kind, Object, Observed, Problem, Verdict, keys};

use crate::fields::text;
use crate::identity::{Cloud, subscription};
use crate::names::segment;
use crate::pins::Pins;
use crate::{Settings, tags};

/// The pin of a cluster that was there before: the subnet of its pools, if they have one.
pub(crate) const ADOPTED: &str = "adopted";

pub(crate) struct Site {
    pub spec: AzureManagedControlPlaneSpec,
    pub cloud: Cloud,
    pub subscription: String,
    pub group: ArmId,
    /// The managed cluster, and the ASO object that stands for it.
    pub id: ArmId,
    pub cluster: Option<Arc<Child>>,
    /// Whether the managed cluster was there before, and was not made for this Cluster.
    pub preexisting: bool,
    /// The network that the spec describes, unless the pools are elsewhere.
    pub network: Option<Network>,
    /// The subnet of pools that name none.
    pub subnet: Option<ArmId>,
    pub pins: Pins,
}

pub(crate) struct Network {
    pub group: ArmId,
    pub vnet: ArmId,
    pub vnet_cidr: String,
    pub subnet: ArmId,
    pub subnet_cidr: String,
}

impl Site {
    pub fn of(seen: &Observed, object: &Object, settings: &Settings) -> Result<Self, Problem> {
        let spec: AzureManagedControlPlaneSpec = object.spec()?;
        let cloud = Cloud::named(text(&spec.azure_environment))?;
        let mut pins = Pins::of(object);
        let subscription = subscription(text(&spec.subscription_id), &mut pins, settings)?;
        let field = "spec.resourceGroupName";
        let group = pins.or_default(field, text(&spec.resource_group_name), seen.cluster_name());
        let group = ArmId::group(&subscription, segment(field, &group)?);
        let id = group.resource("Microsoft.ContainerService/managedClusters", &object.key.name);
        let cluster = seen.resource(&Kind::aso(MANAGED_CLUSTER), &id);

        let found = cluster.as_deref().and_then(|it| subnet_if_preexisting(seen, it));
        let found = pins.0.get(ADOPTED).cloned().or(found);
        if let Some(subnet) = found.as_ref().filter(|_| wants_adoption(object)) {
            pins.0.insert(ADOPTED.to_owned(), subnet.clone());
        }
        let mut network = network(object, &spec, &subscription, &group, &mut pins)?;
        let mut subnet = network.as_ref().map(|network| network.subnet.clone());
        if let Some(found) = &found {
            let in_use = (!found.is_empty()).then(|| ArmId::new(found));
            let named =
                spec.virtual_network.as_ref().and_then(|it| text(&it.subnet.as_ref()?.name));
            // A cluster cannot change networks, so none is made for it beside the one that it has.
            network = network
                .filter(|it| in_use.as_ref().and_then(ArmId::parent).as_ref() == Some(&it.vnet));
            match (&mut network, in_use) {
                (Some(_), _) if named.is_some() => {}
                (Some(network), Some(in_use)) => {
                    (network.subnet, subnet) = (in_use.clone(), Some(in_use))
                }
                (_, in_use) => subnet = in_use,
            }
        }
        let preexisting = found.is_some();
        Ok(Self {
            spec,
            cloud,
            subscription,
            group,
            id,
            cluster,
            preexisting,
            network,
            subnet,
            pins,
        })
    }

    /// An AKS kind at the API version that the spec picks.
    pub fn at_version(&self, kind: AsoKind) -> AsoKind {
        if self.spec.enable_preview_features { kind.preview() } else { kind }
    }
}

pub(crate) fn wants_adoption(object: &Object) -> bool {
    object.annotation(keys::ADOPT) == Some("true")
}

/// For a managed cluster that is not of our making, its pools' subnet, which may be empty.
fn subnet_if_preexisting(seen: &Observed, cluster: &Child) -> Option<String> {
    let tag = tags::owned(seen.cluster_name());
    let tagged = cluster
        .observed::<Tagged>()?
        .tags
        .iter()
        .any(|(key, value)| key.eq_ignore_ascii_case(&tag) && value == "owned");
    let ours = Verdict::on(&cluster.object).map_or(tagged, |verdict| verdict == Verdict::Owned);
    if ours && seen.is_this_clusters(&cluster.object) {
        return None;
    }
    let mut pools = cluster.observed::<ManagedCluster>()?.agent_pool_profiles;
    pools.sort_by_key(|pool| pool.mode != "System");
    Some(pools.into_iter().find_map(|pool| pool.vnet_subnet_id).unwrap_or_default())
}

fn network(
    object: &Object,
    spec: &AzureManagedControlPlaneSpec,
    subscription: &str,
    cluster_group: &ArmId,
    pins: &mut Pins,
) -> Result<Option<Network>, Problem> {
    let vnet = spec.virtual_network.clone().unwrap_or_default();
    if vnet.managed_by_aks == Some(true) {
        return Ok(None);
    }
    let subnet = vnet.subnet.clone().unwrap_or_default();
    let template = object.annotation(TEMPLATE_ANNOTATION);

    // The schema fills in the range of any block that is there, so overlay's default reaches only
    // a block that is left out.
    let overlay = text(&spec.network_plugin_mode) == Some("overlay") && template.is_none();
    let mut range = |field: &str, present: bool, written: &str, defaults: [&str; 2]| {
        let given = Some(written).filter(|it| present && !it.is_empty());
        pins.or_default(field, given, defaults[usize::from(overlay)])
    };
    let (field, present) = ("spec.virtualNetwork.cidrBlock", spec.virtual_network.is_some());
    let vnet_cidr = range(field, present, &vnet.cidr_block, ["10.0.0.0/8", "10.224.0.0/12"]);
    let (field, present) = ("spec.virtualNetwork.subnet.cidrBlock", vnet.subnet.is_some());
    let subnet_cidr = range(field, present, &subnet.cidr_block, ["10.240.0.0/16", "10.224.0.0/16"]);

    let group = match text(&vnet.resource_group) {
        Some(name) => {
            ArmId::group(subscription, segment("spec.virtualNetwork.resourceGroup", name)?)
        }
        None => cluster_group.clone(),
    };
    let name = segment("spec.virtualNetwork.name", text(&vnet.name).unwrap_or(&object.key.name))?;
    let vnet = group.resource("Microsoft.Network/virtualNetworks", name);
    let field = "spec.virtualNetwork.subnet.name";
    let name = match template {
        Some(template) => pins.or_default(field, text(&subnet.name), template),
        None => text(&subnet.name).unwrap_or(&object.key.name).to_owned(),
    };
    let subnet = vnet.nested("subnets", segment(field, &name)?);
    Ok(Some(Network { group, vnet, vnet_cidr, subnet, subnet_cidr }))
}
