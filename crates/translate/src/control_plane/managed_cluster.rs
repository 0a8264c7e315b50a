//! The ManagedCluster: the spec's fields, then what an existing cluster keeps, then patches, then
//! the rules that no patch may break.

use capaso_api::capi::ClusterSpec;
use capaso_aso::kind::{MANAGED_CLUSTER, RESOURCE_GROUP};
use capaso_aso::reference;
use capaso_plan::{Child, Claim, Entry, Observed, Plan, Problem, Verdict, keys};
use serde_json::{Value, json};

use super::profiles;
use super::site::{Site, wants_adoption};
use crate::aks::{self, Pool, inline, kubeconfig, status, version};
use crate::{existing, fields, kinds, machine_pool, names, patch, removed, ssh, tags};

pub(super) const PATCHES: &str = "spec.asoManagedClusterPatches";
pub(super) const SSH_KEY: &str = "spec.sshPublicKey";

const CREATE_ONLY: [&str; 12] = [
    "location",
    "dnsPrefix",
    "nodeResourceGroup",
    "enableRBAC",
    "linuxProfile",
    "apiServerAccessProfile.enablePrivateCluster",
    "apiServerAccessProfile.privateDNSZone",
    "networkProfile.networkPlugin",
    "networkProfile.loadBalancerSku",
    "networkProfile.serviceCidr",
    "networkProfile.dnsServiceIP",
    "servicePrincipalProfile.clientId",
];
/// What an adopted cluster's PUT repeats, unless the spec says otherwise.
const FOLLOWED: [&str; 5] = [
    "networkProfile.networkPluginMode",
    "networkProfile.networkPolicy",
    "networkProfile.networkDataplane",
    "networkProfile.outboundType",
    "networkProfile.podCidr",
];

pub(super) fn entry(seen: &Observed, site: &Site, plan: &mut Plan) -> Result<Entry, Problem> {
    let child = site.cluster.as_deref();
    let azures: Option<Value> = child.and_then(Child::observed);
    let mut entry = described(seen, site)?;
    match ssh_key(seen, site, azures.as_ref(), plan)? {
        Ok(key) => fields::set(&mut entry.spec, "linuxProfile", key),
        Err(why) => entry.hold(why),
    }
    if let Some(azures) = &azures {
        plan.side_conditions.push((existing::CONDITION, keep(site, &mut entry.spec, azures)));
    }
    patch::apply(PATCHES, &site.spec.aso_managed_cluster_patches, &mut entry)?;
    if site.preexisting && seen.owner.annotation(super::OWNER_TAGS) == Some("false") {
        untag(seen, site, &mut entry.spec);
    }

    export(seen, &mut entry.spec, azures.as_ref().unwrap_or(&Value::Null));
    if let Some(child) = child {
        existing::inherit(&mut entry, child);
        removed::turn_off(&mut entry, child);
        version::settle_cluster(&mut entry, child);
    }
    let has_system_pool = inline::add_first_pools(&mut entry, child, || {
        let translate = |pool: &Pool| machine_pool::first_spec(seen, site, pool);
        inline::candidates(seen, plan, kinds::MACHINE_POOL, machine_pool::FINALIZER, translate)
    });
    let adopted = adopt(seen, site, &mut entry, azures.as_ref());
    plan.conditions.push((status::RUNNING, adopted.and(has_system_pool)));
    Ok(entry)
}

fn described(seen: &Observed, site: &Site) -> Result<Entry, Problem> {
    let cluster: ClusterSpec = seen.cluster()?.spec()?;
    let (name, additional) = (site.id.name(), &site.spec.additional_tags);
    let mut spec = profiles::spec(site, &cluster.cluster_network)?;
    spec["owner"] = names::owner(seen, RESOURCE_GROUP, &site.group);
    spec["tags"] = json!(tags::common(seen.cluster_name(), name, additional));
    let subnet = site.network.as_ref().map(|network| network.subnet.clone());
    Ok(Entry {
        claim: Claim::Tag(tags::owned(seen.cluster_name())),
        prerequisites: std::iter::once(site.group.clone()).chain(subnet).collect(),
        anchor: Some("spec.resourceGroupName or spec.subscriptionID"),
        condition: status::RUNNING,
        annotations: [(tags::LAST_APPLIED.to_owned(), json!(additional).to_string())].into(),
        ..Entry::new(
            site.at_version(MANAGED_CLUSTER),
            names::normalize(name),
            site.id.clone(),
            spec,
        )
    })
}

/// The `linuxProfile`. The outer error is the user's to mend; the inner one passes by itself.
fn ssh_key(
    seen: &Observed,
    site: &Site,
    azures: Option<&Value>,
    plan: &mut Plan,
) -> Result<Result<Value, Problem>, Problem> {
    let profile = |key: String| json!({"adminUsername": "azureuser", "ssh": {"publicKeys": [{"keyData": key}]}});
    Ok(match (site.spec.ssh_public_key.as_deref(), azures) {
        (None, _) => Ok(Value::Null),
        (Some(""), Some(azures)) => Ok(azures["linuxProfile"].clone()),
        (Some(""), None) => ssh::generated(seen, plan).map(profile),
        (Some(encoded), _) => Ok(profile(ssh::decode(SSH_KEY, encoded)?)),
    })
}

/// Makes the spec one that the existing cluster can take.
fn keep(site: &Site, spec: &mut Value, azures: &Value) -> Result<(), Problem> {
    // An issuer cannot be turned off, and the spec cannot tell `false` from unset.
    if azures["oidcIssuerProfile"]["enabled"] == true {
        fields::set(spec, "oidcIssuerProfile.enabled", true.into());
    }
    let kept = existing::keep_create_only(spec, azures, &CREATE_ONLY);
    if site.preexisting {
        existing::follow(spec, azures, &CREATE_ONLY);
        existing::follow(spec, azures, &FOLLOWED);
        // The defaults of a new cluster are no wish to change this one.
        if site.spec.sku.is_none() {
            fields::set(spec, "sku", azures["sku"].clone());
        }
        if site.spec.identity.is_none() {
            let identity = &azures["identity"];
            let assigned = identity["userAssignedIdentities"].as_object().into_iter().flatten();
            let assigned: Value =
                assigned.map(|(id, _)| json!({"reference": reference(Some(id))})).collect();
            fields::set(
                spec,
                "identity",
                json!({"type": identity["type"], "userAssignedIdentities": assigned}),
            );
        }
        if let Some(tags) = spec.get_mut("tags").and_then(Value::as_object_mut)
            && !site.spec.additional_tags.contains_key(tags::NAME)
        {
            tags.remove(tags::NAME);
        }
    }
    kept
}

/// The adopt annotation says whose the cluster is, so it can do without the tags that would.
fn untag(seen: &Observed, site: &Site, spec: &mut Value) {
    let mut kept = spec["tags"].as_object().cloned().unwrap_or_default();
    let ours = [tags::owned(seen.cluster_name()), tags::ROLE.to_owned()];
    kept.retain(|name, _| !ours.contains(name) || site.spec.additional_tags.contains_key(name));
    fields::set(spec, "tags", capaso_aso::without_empty_values(kept.into()));
}

fn export(seen: &Observed, spec: &mut Value, azures: &Value) {
    kubeconfig::export(seen, spec, azures);
    if spec["oidcIssuerProfile"]["enabled"] == true {
        let name = format!("{}-aso-oidc-issuer-profile", seen.cluster_name());
        let destination = json!({"name": name, "key": "oidc-issuer-profile-url"});
        fields::fill(spec, "operatorSpec.configMaps.oidcIssuerProfile", destination);
    }
}

/// Claims a cluster that was there before, if the user has said so. Otherwise it stays at `skip`,
/// and the error shows what adopting it would change.
fn adopt(
    seen: &Observed,
    site: &Site,
    entry: &mut Entry,
    azures: Option<&Value>,
) -> Result<(), Problem> {
    let ours = site.cluster.as_ref().filter(|it| it.object.is_controlled_by(&seen.owner.key));
    let (Some(child), Some(azures)) = (ours, azures) else { return Ok(()) };
    if !site.preexisting || seen.verdict(child, &entry.claim) == Some(Verdict::Owned) {
        return Ok(());
    }
    if let Some(other) = seen.owner_elsewhere(&entry.kind, &entry.id) {
        return Err(aks::owned_elsewhere(entry, &other));
    }
    if wants_adoption(&seen.owner) {
        entry.claim = Claim::Adopted;
        return Ok(());
    }
    let message = format!(
        "{} already exists, and is left alone. To manage it, and to delete it with this Cluster, annotate this object with {}=true. That would change: {}",
        entry.id,
        keys::ADOPT,
        existing::changes(&entry.spec, azures).join("; ")
    );
    Err(Problem::missing("NotAdopted", message))
}
