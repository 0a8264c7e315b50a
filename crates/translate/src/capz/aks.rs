//! The classic AKS kinds, as CAPZ stores them.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_api::AzureManagedControlPlaneSpec;
use capaso_plan::{Observed, Problem};
use serde_json::{Value, json};

use super::{each, fill};
use crate::control_plane::site::{ADOPTED, Site};
use crate::pins::Pins;
use crate::{Settings, fields, ssh};

const MODE_LABEL: &str = "azuremanagedmachinepool.infrastructure.cluster.x-k8s.io/agentpoolmode";

pub(super) fn control_plane(
    seen: &Observed,
    settings: &Settings,
    spec: &mut Value,
) -> Result<(), Problem> {
    let site = Site::of(seen, &seen.owner, settings)?;
    let (name, group) = (site.id.name(), site.group.name());
    fields::set(
        spec,
        "version",
        format!("v{}", crate::aks::version::without_v(&site.spec.version)).into(),
    );
    if spec["sku"]["tier"] == "Paid" {
        fields::set(spec, "sku.tier", "Standard".into());
    }
    fill(spec, "sku.tier", "Free");
    fill(spec, "subscriptionID", &*site.subscription);
    fill(spec, "resourceGroupName", group);
    fill(spec, "nodeResourceGroupName", format!("MC_{group}_{name}_{}", site.spec.location));
    fill(spec, "dnsPrefix", name);
    fill(spec, "oidcIssuerProfile.enabled", false);
    if let Some(network) = &site.network {
        fill(spec, "virtualNetwork.name", network.vnet.name());
        fill(spec, "virtualNetwork.resourceGroup", network.group.name());
        fill(spec, "virtualNetwork.cidrBlock", &*network.vnet_cidr);
        fill(spec, "virtualNetwork.subnet.name", network.subnet.name());
        fill(spec, "virtualNetwork.subnet.cidrBlock", &*network.subnet_cidr);
    }
    if site.spec.fleets_member.is_some() {
        let pinned = site.pins.0.get("spec.fleetsMember.name");
        fill(spec, "fleetsMember.name", pinned.map_or(seen.cluster_name(), String::as_str));
    }
    for extension in each(spec, "/extensions") {
        let product = extension["plan"]["product"].as_str();
        fill(extension, "plan.name", product.map(|it| format!("{name}-{it}")));
    }
    if spec["sshPublicKey"] == "" {
        let azures =
            site.cluster.as_ref().and_then(|it| it.observed::<Value>()).unwrap_or_default();
        let running = azures["linuxProfile"]["ssh"]["publicKeys"][0]["keyData"].as_str();
        let key = running.map(str::to_owned).or_else(|| ssh::stored(seen, name).ok());
        fill(spec, "sshPublicKey", key.map(|key| BASE64_STANDARD.encode(key)));
    }
    Ok(())
}

pub(super) fn pool(seen: &Observed, manifest: &mut Value) {
    let pinned = Pins::of(&seen.owner).0.remove("spec.name");
    fill(manifest, "spec.name", pinned.as_deref().unwrap_or(&seen.owner.key.name));
    fill(manifest, "spec.osType", "Linux");
    let label = json!({"metadata": {"labels": {MODE_LABEL: manifest["spec"]["mode"]}}});
    json_patch::merge(manifest, &label);
}

pub(super) fn obstacles(seen: &Observed) -> Vec<String> {
    let spec: AzureManagedControlPlaneSpec = seen.owner.spec().unwrap_or_default();
    let mut all = Vec::new();
    if Pins::of(&seen.owner).0.contains_key(ADOPTED) {
        all.push("it was adopted, and CAPZ would send it the defaults of a new cluster; run `capaso convert` first".to_owned());
    }
    let scoped = spec.extensions.iter().enumerate().filter(|(_, it)| it.scope.is_some());
    all.extend(scoped.map(|(index, _)| {
        format!("spec.extensions[{index}].scope: CAPZ refuses every update of such an object; run `capaso convert` first")
    }));
    all
}
