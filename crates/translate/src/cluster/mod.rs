//! AzureCluster: the group, network and load balancers of a self-managed cluster.
//!
//! [`resolve`] applies the defaults, and each other module adds one sort of resource to a [`Draft`].

mod bastion;
mod draft;
mod load_balancer;
mod nat_gateway;
mod peering;
mod private_dns;
pub(crate) mod public_ip;
mod ranges;
mod security_group;
mod site;
mod status;
mod subnet;

use std::sync::Arc;

use capaso_aso::kind::{self, RESOURCE_GROUP, SUBNET, VIRTUAL_NETWORK};
use capaso_plan::{
    Event, Intent, Key, Kind, Object, Observed, Plan, Problem, Provider, Secret, Teardown, keys,
};
use serde_json::json;

use self::draft::{Draft, Standing};
use self::load_balancer::Ports;
use self::site::FROZEN_COUNT;
pub use self::site::ZONES;
pub(crate) use self::site::{Address, LoadBalancer, PublicIp, Role, Site, Subnet, resolve};
use crate::identity::{HELD_KINDS, Identity, credential_name, hold_finalizer};
use crate::limits::check_distinct;
use crate::network::{Place, SUBNETS_READY};
use crate::{Settings, existing, fields, kinds, limits, movable};

const FINALIZER: &str = "azurecluster.infrastructure.cluster.x-k8s.io";
/// On an AzureCluster whose infrastructure and status are somebody else's business.
const MANAGED_BY: &str = "cluster.x-k8s.io/managed-by";
const ZONES_KNOWN: &str = "FailureDomainsKnown";

static CHILD_KINDS: [Kind; 16] = [
    Kind::aso(kind::RESOURCE_GROUP),
    Kind::aso(kind::VIRTUAL_NETWORK),
    Kind::aso(kind::SUBNET),
    Kind::aso(kind::PEERING),
    Kind::aso(kind::SECURITY_GROUP),
    Kind::aso(kind::SECURITY_RULE),
    Kind::aso(kind::ROUTE_TABLE),
    Kind::aso(kind::PUBLIC_IP),
    Kind::aso(kind::NAT_GATEWAY),
    Kind::aso(kind::LOAD_BALANCER),
    Kind::aso(kind::BASTION),
    Kind::aso(kind::PRIVATE_ENDPOINT),
    Kind::aso(kind::PRIVATE_DNS_ZONE),
    Kind::aso(kind::PRIVATE_DNS_LINK),
    Kind::aso(kind::A_RECORD),
    Kind::aso(kind::AAAA_RECORD),
];

pub(crate) struct Cluster(pub Arc<Settings>);

impl Provider for Cluster {
    fn kind(&self) -> Kind {
        kinds::AZURE_CLUSTER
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

    /// One that was handed over after it had been ours still has our finalizer to lose.
    fn concerns(&self, object: &Object) -> bool {
        !is_externally_managed(object)
            || (object.meta.deleting && object.meta.annotations.has(keys::VERDICTS))
    }

    /// Only CAPZ writes the network's ID into the spec, and only a controller the endpoint.
    fn has_been_run(&self, object: &Object) -> bool {
        object.spec().is_ok_and(|spec: serde_json::Value| {
            let written = ["networkSpec.vnet.id", "controlPlaneEndpoint.host"];
            written.iter().all(|path| fields::get(&spec, path).as_str() > Some(""))
        })
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let mut site = resolve(&seen.owner, seen.cluster_name(), &self.0)?;
        let mut plan = Plan::default();
        let region = status::choose_zones(seen, &mut site, &self.0)?;
        if let Err(unknown) = &region
            && seen.previous_condition(ZONES_KNOWN).is_none_or(|(known, _)| known)
        {
            let (cause, Problem { reason, message, .. }) =
                ((*seen.owner.key).clone(), unknown.clone());
            plan.events.push(Event { cause, warning: true, reason, message });
        }
        plan.side_conditions.push((ZONES_KNOWN, region));
        let signed_in = self.sign_in(seen, &site).map(|(identity, secret)| {
            plan.secrets.push(secret);
            plan.holds.push(identity.key.clone());
            identity.objects(seen, &self.0)
        });

        let ports = status::ports(seen, &site)?;
        let mut draft = resources(seen, &site, ports)?;
        let is_settled = look_first(&mut draft)?;
        plan.in_the_way = subnet::await_addresses(&mut draft);
        subnet::keep_inhabited(&mut draft);
        for entry in &mut draft.entries {
            entry.credential = credential_name(seen);
            if let Err(why) = &signed_in {
                entry.intent = Intent::Hold(why.clone());
            }
        }

        limits::hold_refused(&seen.owner, &mut draft.entries);
        let whole = status::report(&draft, ports, &mut plan);
        let identity = signed_in.as_ref().map(drop).map_err(Problem::clone);
        plan.conditions.push(("IdentityReady", identity.clone()));
        report_each_sort(&draft, &mut plan);
        plan.conditions.push((status::NETWORK_READY, identity.and(whole)));
        // A default binds only from the moment that something may be made with it.
        if is_settled && signed_in.is_ok() {
            plan.pins = site.pins.0.clone();
            pin_findings(&draft, &mut plan);
        }
        // Its machines' NICs name these only in their specs, and the objects may be another's.
        plan.uses = site.subnets.iter().map(|it| &it.id).chain([&site.group]).cloned().collect();
        plan.entries = draft.entries;
        movable::report(seen, &mut plan, &[], &signed_in.unwrap_or_default());
        Ok(plan)
    }

    /// A typo in the spec must not let a credential run out.
    fn upkeep(&self, seen: &Observed) -> Plan {
        let mut plan = Plan::default();
        if !seen.children.is_empty() {
            plan.secrets = self.current_credentials(seen);
        }
        plan
    }

    fn teardown(&self, seen: &Observed) -> Teardown {
        let site = resolve(&seen.owner, seen.cluster_name(), &self.0);
        let mut inside = site.map(|it| going_with_group(seen, &it)).unwrap_or_default();
        inside.extend(security_group::staying_rules(seen));
        Teardown {
            secrets: self.current_credentials(seen),
            inside,
            goes_with_parent: is_externally_managed(&seen.owner),
            after: crate::machine::remaining(seen),
            ..Teardown::default()
        }
    }
}

impl Cluster {
    fn sign_in(&self, seen: &Observed, site: &Site) -> Result<(Identity, Secret), Problem> {
        let identity =
            Identity::allowed(seen, &site.spec.identity_ref.clone().unwrap_or_default())?;
        let name = credential_name(seen);
        let secret = identity.credential(seen, &self.0, name, &site.subscription, &site.cloud)?;
        Ok((identity, secret))
    }

    /// The credential Secret, unless the identity cannot give it just now.
    fn current_credentials(&self, seen: &Observed) -> Vec<Secret> {
        let site = resolve(&seen.owner, seen.cluster_name(), &self.0);
        site.and_then(|it| self.sign_in(seen, &it)).map(|(_, it)| vec![it]).unwrap_or_default()
    }
}

impl Site {
    pub fn place<'a>(&'a self, seen: &'a Observed<'a>) -> Place<'a> {
        Place { seen, location: &self.spec.location, tags: &self.spec.additional_tags }
    }
}

/// Cluster API's contract calls it a label, and its code reads an annotation.
pub(crate) fn is_externally_managed(object: &Object) -> bool {
    object.meta.annotations.has(MANAGED_BY) || object.meta.labels.has(MANAGED_BY)
}

/// What is wrong with an AzureCluster whatever exists in Azure.
pub(crate) fn check(object: &Object) -> Result<(), Problem> {
    if is_externally_managed(object) {
        return Ok(());
    }
    let settings = Settings { default_subscription: Some("any".into()), ..Settings::default() };
    let site = resolve(object, &object.key.name, &settings)?;
    let is_only_named = |it: &Subnet| it.spec.name.is_some() && it.spec.cidr_blocks.is_empty();
    ranges::check(&site, |it| certain_cidrs(&site, it).filter(|_| !is_only_named(it)))?;
    security_group::check(&site)
}

/// The children that go with their group, if that is deleted and holds the network too.
///
/// One by one they might never go: a load balancer that the cloud provider has left behind keeps
/// Azure from deleting its subnet.
fn going_with_group(seen: &Observed, site: &Site) -> Vec<Key> {
    let goes = seen.children.iter().any(|it| it.id == site.group && seen.deletes(it));
    if !goes || site.vnet_group != site.group {
        return Vec::new();
    }
    let inside =
        seen.children.iter().filter(|it| it.id.lineage().skip(1).any(|id| id == site.group));
    inside.map(|it| (*it.object.key).clone()).collect()
}

/// Every resource, each after its prerequisites.
fn resources<'a>(
    seen: &'a Observed<'a>,
    site: &'a Site,
    ports: Ports,
) -> Result<Draft<'a>, Problem> {
    if site.spec.location.trim().is_empty() {
        return Err(Problem::invalid("spec.location", "is empty; name an Azure region"));
    }
    let mut draft = Draft::new(seen, site);
    let fields =
        ["spec.resourceGroup or spec.subscriptionID", "spec.networkSpec.vnet.resourceGroup"];
    for group in draft.place.groups(&site.group, Some(&site.vnet_group), fields) {
        draft.add(group);
    }
    let mut vnet = draft.place.vnet(&site.vnet, &site.vnet_cidrs, "spec.networkSpec.vnet");
    fields::fill(&mut vnet.spec, "extendedLocation", json!(site.spec.extended_location));
    draft.add(vnet);
    security_group::add(&mut draft, ports.backend)?;
    subnet::add_route_tables(&mut draft);
    nat_gateway::add(&mut draft)?;
    subnet::add(&mut draft);
    peering::add(&mut draft)?;
    load_balancer::add(&mut draft, ports)?;
    private_dns::add(&mut draft)?;
    subnet::add_private_endpoints(&mut draft)?;
    bastion::add(&mut draft)?;
    check_distinct(&draft.entries)?;
    Ok(draft)
}

/// A subnet's ranges, unless it may be a brought one that the spec only names.
fn certain_cidrs(site: &Site, subnet: &Subnet) -> Option<Vec<String>> {
    let may_be_brought = site.spec.network_spec.vnet.name.is_some();
    (!subnet.spec.cidr_blocks.is_empty() || !may_be_brought).then(|| subnet.cidrs.clone())
}

/// Checks the addresses, and tells whether things may be made.
///
/// Which ranges count depends on what exists already. So a new cluster makes nothing until ASO has
/// looked for its subnets, and a refusal leaves Azure as it was.
fn look_first(draft: &mut Draft) -> Result<bool, Problem> {
    let site = draft.site;
    let standing = |subnet: &Subnet| draft.standing(SUBNET, &subnet.id);
    ranges::check(site, |subnet| match standing(subnet) {
        Standing::Brought => subnet::observed_cidrs(draft, subnet),
        Standing::Unknown => certain_cidrs(site, subnet),
        Standing::Ours | Standing::Absent => Some(subnet::wanted_cidrs(draft, subnet)),
    })?;
    let vnet = draft.standing(VIRTUAL_NETWORK, &site.vnet);
    // A brought network may have grown since ASO read it, so there Azure is left to judge.
    let is_made = vnet >= Standing::Ours || site.spec.network_spec.vnet.name.is_none();
    if is_made && vnet != Standing::Brought {
        let mut ours = site.subnets.iter().filter(|it| standing(it) != Standing::Brought);
        ours.try_for_each(|it| ranges::check_inside(site, it, &subnet::wanted_cidrs(draft, it)))?;
    }

    let has_begun = draft.seen.children.iter().any(|child| child.is_owned());
    if has_begun || site.subnets.iter().all(|it| standing(it) != Standing::Unknown) {
        return Ok(true);
    }
    let as_if_new = ranges::check(site, |subnet| Some(subnet.cidrs.clone())).and_then(|()| {
        site.subnets.iter().try_for_each(|it| ranges::check_inside(site, it, &it.cidrs))
    });
    if let Err(doubt) = as_if_new {
        let message = format!("unless the network exists already, {}", doubt.message);
        draft.problems.push((SUBNETS_READY, Problem::missing(doubt.reason, message)));
    }
    let mut entries = std::mem::take(&mut draft.entries);
    for entry in &mut entries {
        let sought = [RESOURCE_GROUP, VIRTUAL_NETWORK, SUBNET];
        match sought.into_iter().find(|kind| Kind::aso(*kind) == entry.kind) {
            Some(kind) if draft.standing(kind, &entry.id) == Standing::Brought => {}
            Some(_) => entry.intent = Intent::Observe,
            None => entry.hold(draft::looking()),
        }
    }
    draft.entries = entries;
    Ok(false)
}

/// CAPZ's condition for each sort of resource that the cluster has, in the order of creation.
fn report_each_sort(draft: &Draft, plan: &mut Plan) {
    for entry in &draft.entries {
        if !plan.conditions.iter().any(|(known, _)| *known == entry.condition) {
            let problem = draft.problems.iter().find(|(of, _)| *of == entry.condition);
            plan.conditions.push((entry.condition, problem.map_or(Ok(()), |it| Err(it.1.clone()))));
        }
    }
    if !draft.unapplied.is_empty() {
        let message = format!(
            "not applied, because they describe what existed before the cluster: {}",
            draft.unapplied.join(", ")
        );
        plan.side_conditions.push(("SpecApplied", Err(Problem::waiting("Brought", message))));
    }
    if !draft.kept.is_empty() {
        let kept = Problem::waiting("KeptFromAzure", draft.kept.join("; "));
        plan.side_conditions.push((existing::CONDITION, Err(kept)));
    }
}

/// Pins what [`resolve`] has to know of Azure.
fn pin_findings(draft: &Draft, plan: &mut Plan) {
    let site = draft.site;
    for subnet in site.subnets.iter().filter(|it| it.spec.cidr_blocks.is_empty()) {
        let found = subnet::observed_cidrs(draft, subnet);
        let ipv6 = found.map(|cidrs| cidrs.iter().any(|cidr| cidr.contains(':')));
        if let Some(ipv6) = ipv6.filter(|ipv6| *ipv6 != subnet.ipv6) {
            plan.pins.insert(subnet.pin("ipv6"), ipv6.to_string());
        }
    }

    if let Some(count) = load_balancer::frozen_count(draft) {
        plan.pins.insert(FROZEN_COUNT.to_owned(), count.to_string());
    }
}
