//! AzureASOManagedControlPlane: the ManagedCluster, and whatever else is declared beside it.

use capaso_api::capi::ClusterSpec;
use capaso_aso::kind::{MANAGED_CLUSTER, SUBNET};
use capaso_aso::status::ManagedCluster;
use capaso_aso::{NAMESPACE_CREDENTIAL, Policy, without_empty_values};
use capaso_plan::{
    Child, Claim, Entry, Key, Kind, Observed, Plan, Problem, Provider, Teardown, Verdict, keys,
};
use serde_json::{Value, json};

use super::{CLUSTER_FINALIZER, HELD_KINDS, machine_pool, resources};
use crate::aks::{self, Pool, inline, kubeconfig, version};
use crate::identity::{Cloud, hold_finalizer};
use crate::{fields, kinds, movable};

const FINALIZER: &str = "azureasomanagedcontrolplane.infrastructure.cluster.x-k8s.io";

pub(super) struct ControlPlane {
    pub entra_tokens: bool,
}

impl Provider for ControlPlane {
    fn kind(&self) -> Kind {
        kinds::ASO_CONTROL_PLANE
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some(FINALIZER)
    }

    fn hold(&self, owner: &Key) -> Option<(String, &[Kind])> {
        Some((hold_finalizer(FINALIZER, owner), &HELD_KINDS))
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let mut plan = Plan::default();
        let mut entries = resources::declared(seen, &seen.owner)?;
        let index = resources::first(&entries, MANAGED_CLUSTER)?;
        let mut cluster = entries.remove(index);
        let child = seen.object_for(&cluster);
        let child = child.as_deref();

        let has_system_pool = complete(seen, &mut plan, (index, &mut cluster), child)?;
        wait_for_subnets(seen, &mut cluster, child, &entries);
        let elsewhere = seen.owner_elsewhere(&cluster.kind, &cluster.id);
        let elsewhere = elsewhere.filter(|_| {
            cluster.asked_policy() != Policy::Skip && !child.is_some_and(Child::is_owned)
        });
        let usable = child
            .filter(|it| it.exists() && elsewhere.is_none() && Verdict::on(&it.object).is_some());
        let is_ours = elsewhere.map_or(Ok(()), |other| Err(aks::owned_elsewhere(&cluster, &other)));
        plan.conditions.push((resources::CONDITION, is_ours.and(has_system_pool)));
        self.report(seen, &mut plan, &cluster, usable);

        entries.insert(index, cluster);
        resources::fill_plan(seen, &mut plan, entries);
        movable::report(seen, &mut plan, &declared_by_siblings(seen), &[]);
        Ok(plan)
    }

    /// A typo in the spec must not let a token run out.
    fn upkeep(&self, seen: &Observed) -> Plan {
        let mut plan = Plan::default();
        let mut clusters =
            seen.children.iter().filter(|it| it.object.key.kind == Kind::aso(MANAGED_CLUSTER));
        if let Some(cluster) =
            clusters.find(|it| it.exists() && it.object.meta.annotations.has(keys::ANCHOR))
        {
            // `Ready` is taken by the error in the spec.
            let _ = self.kubeconfigs(seen, &mut plan, &cluster.live_spec(), cluster);
        }
        plan
    }

    fn teardown(&self, seen: &Observed) -> Teardown {
        let attached = infrastructure(seen).filter(|it| !it.meta.annotations.has(keys::PAUSED));
        let attached = attached.map(|it| seen.children_of(&it.key, &resources::ATTACHED_KINDS));
        let blocked = attached.unwrap_or_default().first().map(|child| {
            Problem::waiting(
                "Deleting",
                format!("the AzureASOManagedCluster's {} goes first", child.label()),
            )
        });
        Teardown { blocked, after: crate::machine::remaining(seen), ..Teardown::default() }
    }
}

impl ControlPlane {
    fn kubeconfigs(
        &self,
        seen: &Observed,
        plan: &mut Plan,
        spec: &Value,
        cluster: &Child,
    ) -> Result<(), Problem> {
        let credential = cluster.credential().unwrap_or(NAMESPACE_CREDENTIAL);
        let entra = self.entra_tokens.then(|| {
            let data = seen.view.secret(&Kind::SECRET.key(seen.namespace(), credential));
            let authority_host = Cloud::of_credential(&data.unwrap_or_default()).authority_host;
            kubeconfig::Entra { credential, authority_host }
        });
        kubeconfig::publish(seen, plan, spec, cluster, entra)
    }

    fn report(&self, seen: &Observed, plan: &mut Plan, entry: &Entry, usable: Option<&Child>) {
        let kubeconfig = match usable {
            Some(cluster) => self.kubeconfigs(seen, plan, &entry.spec, cluster),
            None => Err(Problem::waiting("Creating", "waiting for the AKS cluster")),
        };
        aks::status::report(seen, plan, usable.map(|child| (entry, child)), kubeconfig.is_ok());
        plan.conditions.push((kubeconfig::CONDITION, kubeconfig));

        // Unlike its classic API, CAPZ here prefers the private name even beside a public one.
        let azures: ManagedCluster = usable.and_then(Child::observed).unwrap_or_default();
        let host = fields::text(&azures.private_fqdn).or(fields::text(&azures.fqdn));
        let endpoint = host.map(|host| json!({"host": host, "port": 443}));
        fields::set(&mut plan.status, "controlPlaneEndpoint", endpoint.into());
        fields::set(&mut plan.status, "resourceID", usable.map(|it| it.id.as_str()).into());
        plan.status = without_empty_values(plan.status.take());
    }
}

fn infrastructure(seen: &Observed) -> Option<std::sync::Arc<capaso_plan::Object>> {
    let reference = seen.cluster().ok()?.spec::<ClusterSpec>().ok()?.infrastructure_ref?;
    seen.get(&kinds::ASO_CLUSTER, &reference.name)
}

/// The resources of the cluster's AzureASOManagedCluster and pools.
fn declared_by_siblings(seen: &Observed) -> Vec<Entry> {
    let owners = infrastructure(seen).into_iter().chain(seen.in_cluster(kinds::ASO_MACHINE_POOL));
    owners.flat_map(|owner| resources::declared(seen, &owner).unwrap_or_default()).collect()
}

/// Adds what Cluster API implies. The inner error says why there is no system pool.
fn complete(
    seen: &Observed,
    plan: &mut Plan,
    (index, entry): (usize, &mut Entry),
    child: Option<&Child>,
) -> Result<Result<(), Problem>, Problem> {
    if entry.spec["agentPoolProfiles"].as_array().is_some_and(|pools| !pools.is_empty()) {
        let field = format!("spec.resources[{index}].spec.agentPoolProfiles");
        return Err(Problem::invalid(field, "is filled from the MachinePools; remove it"));
    }
    let (own, cluster): (Value, ClusterSpec) = (seen.owner.spec()?, seen.cluster()?.spec()?);
    let wanted = own["version"].as_str().filter(|it| !it.is_empty()).map(version::without_v);
    resources::imply((index, entry), "kubernetesVersion", "spec.version", wanted.into())?;
    let ranges = cluster.cluster_network;
    for (path, name, ranges) in
        [("serviceCidr", "services", ranges.services), ("podCidr", "pods", ranges.pods)]
    {
        let source = format!("spec.clusterNetwork.{name}.cidrBlocks[0] of the Cluster");
        let range = ranges.cidr_blocks.into_iter().next();
        resources::imply((index, entry), &format!("networkProfile.{path}"), &source, range.into())?;
    }
    kubeconfig::export(seen, &mut entry.spec, &child.and_then(Child::observed).unwrap_or_default());

    // It is ours on the user's word, but the look tells whether it still needs pools and a version.
    entry.claim = Claim::Adopted;
    entry.anchor = Some("spec.resources");
    if let Some(child) = child {
        version::settle_cluster(entry, child);
    }
    Ok(inline::add_first_pools(entry, child, || {
        let translate = |pool: &Pool| machine_pool::first_spec(seen, pool);
        inline::candidates(seen, plan, kinds::ASO_MACHINE_POOL, CLUSTER_FINALIZER, translate)
    }))
}

/// ASO does not wait for what is named by ARM ID, and after Azure's refusal it waits an hour. Nor
/// does it delete in order.
fn wait_for_subnets(
    seen: &Observed,
    cluster: &mut Entry,
    child: Option<&Child>,
    siblings: &[Entry],
) {
    let is_subnet = |entry: &&Entry| entry.kind == Kind::aso(SUBNET);
    if child.is_some_and(Child::exists) {
        let existing = siblings
            .iter()
            .filter(is_subnet)
            .filter(|it| seen.object_for(it).is_some_and(|it| it.exists()));
        cluster.prerequisites.extend(existing.map(|entry| entry.id.clone()));
        return;
    }
    let others =
        infrastructure(seen).and_then(|it| resources::declared(seen, &it).ok()).unwrap_or_default();
    let text = cluster.spec.to_string().to_lowercase();
    let named = siblings.iter().chain(&others).filter(is_subnet).filter(|subnet| {
        let name = subnet.spec["azureName"].as_str().unwrap_or(&subnet.name);
        text.contains(&format!("/subnets/{}\"", name.to_lowercase()))
    });
    cluster.prerequisites.extend(named.map(|entry| entry.id.clone()));
}
