//! The fields of a ManagedClustersAgentPool, as the pool's spec gives them.

use capaso_api::{AzureManagedMachinePoolSpec, LinuxOsConfig, TEMPLATE_ANNOTATION};
use capaso_aso::kind::{AGENT_POOL, MANAGED_CLUSTER};
use capaso_aso::{ArmId, reference};
use capaso_plan::{Entry, Observed, Problem};
use serde_json::{Value, json};

use crate::aks::Pool;
use crate::control_plane::site::Site;
use crate::fields::{text, without_empty_text};
use crate::identity::credential_name;
use crate::names;
use crate::pins::Pins;

pub(super) const CONDITION: &str = "AgentPoolsReady";

pub(super) const CREATE_ONLY: [&str; 16] = [
    "availabilityZones",
    "enableEncryptionAtHost",
    "enableFIPS",
    "enableNodePublicIP",
    "enableUltraSSD",
    "kubeletConfig",
    "kubeletDiskType",
    "linuxOSConfig",
    "maxPods",
    "nodePublicIPPrefixReference",
    "osDiskSizeGB",
    "osDiskType",
    "osType",
    "scaleSetPriority",
    "vmSize",
    "vnetSubnetReference",
];

pub(super) fn entry(
    seen: &Observed,
    site: &Site,
    pool: &Pool,
    spec: &AzureManagedMachinePoolSpec,
    pins: &mut Pins,
) -> Result<Entry, Problem> {
    let name = match pool.object.annotation(TEMPLATE_ANNOTATION) {
        Some(template) => pins.or_default("spec.name", text(&spec.name), template),
        None => text(&spec.name).unwrap_or(&pool.object.key.name).to_owned(),
    };
    let id = site.id.nested("agentPools", checked_name(&name)?);
    let scaling = spec.scaling.as_ref().filter(|it| it.min_size.or(it.max_size).is_some());
    // A patch may supply what is missing.
    let unpatched = spec.aso_managed_clusters_agent_pool_patches.is_empty();
    if unpatched && spec.sku.trim().is_empty() {
        return Err(Problem::invalid(
            "spec.sku",
            "is empty; name a VM size, such as Standard_D2s_v5",
        ));
    }
    if unpatched && scaling.is_some_and(|it| it.max_size.is_none()) {
        return Err(Problem::invalid(
            "spec.scaling.maxSize",
            "is not set, and AKS needs it; set it",
        ));
    }
    let taints = spec.taints.iter().map(|it| format!("{}={}:{}", it.key, it.value, it.effect));
    let mut fields = without_empty_text(json!({
        "owner": names::owner(seen, MANAGED_CLUSTER, &site.id),
        "type": "VirtualMachineScaleSets",
        "mode": spec.mode,
        "vmSize": spec.sku,
        "count": pool.wish.replicas.unwrap_or(1),
        "orchestratorVersion": pool.version(),
        "enableAutoScaling": scaling.is_some(),
        "minCount": scaling.map(|it| it.min_size.unwrap_or(0)),
        "maxCount": scaling.map(|it| it.max_size),
        "scaleDownMode": spec.scale_down_mode,
        "scaleSetPriority": spec.scale_set_priority,
        "spotMaxPrice": spot_price(spec)?,
        "availabilityZones": spec.availability_zones,
        "osType": spec.os_type,
        "osDiskType": spec.os_disk_type,
        "osDiskSizeGB": spec.os_disk_size_gb.filter(|size| *size != 0),
        "kubeletDiskType": spec.kubelet_disk_type,
        "enableUltraSSD": spec.enable_ultra_ssd,
        "enableEncryptionAtHost": spec.enable_encryption_at_host,
        "enableFIPS": spec.enable_fips,
        "maxPods": spec.max_pods,
        "vnetSubnetReference": reference(subnet(site, spec)?.as_ref().map(ArmId::as_str)),
        "enableNodePublicIP": spec.enable_node_public_ip,
        "nodePublicIPPrefixReference": reference(text(&spec.node_public_ip_prefix_id)),
        "nodeTaints": taints.collect::<Value>(),
        "kubeletConfig": spec.kubelet_config,
        "linuxOSConfig": spec.linux_os_config.as_ref().map(linux),
    }));
    fields["nodeLabels"] = json!(spec.node_labels);
    fields["tags"] = json!(spec.additional_tags);
    Ok(Entry {
        prerequisites: vec![site.id.clone()],
        anchor: Some("spec.name"),
        credential: credential_name(seen),
        condition: CONDITION,
        ..Entry::new(
            site.at_version(AGENT_POOL),
            names::normalize(&pool.object.key.name),
            id,
            fields,
        )
    })
}

/// Admission checks this too, but does not see a name that comes from a template.
fn checked_name(name: &str) -> Result<&str, Problem> {
    let legal = name.starts_with(|it: char| it.is_ascii_lowercase())
        && name.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit());
    if !legal || name.len() > 12 {
        let remedy = format!(
            "AKS would refuse {name:?}; use up to 12 lower-case letters and digits, starting with a letter"
        );
        return Err(Problem::invalid("spec.name", remedy));
    }
    Ok(name)
}

fn subnet(site: &Site, spec: &AzureManagedMachinePoolSpec) -> Result<Option<ArmId>, Problem> {
    const FIELD: &str = "spec.subnetName";
    let Some(name) = text(&spec.subnet_name) else { return Ok(site.subnet.clone()) };
    let vnet = site.subnet.as_ref().and_then(ArmId::parent).ok_or_else(|| {
        Problem::invalid(FIELD, "cannot be used while AKS manages the network; remove it")
    })?;
    Ok(Some(vnet.nested("subnets", names::segment(FIELD, name)?)))
}

pub(super) fn spot_price(spec: &AzureManagedMachinePoolSpec) -> Result<Option<f64>, Problem> {
    crate::fields::price("spec.spotMaxPrice", &json!(spec.spot_max_price))
}

/// ASO spells the acronyms in the names of sysctls differently.
fn linux(config: &LinuxOsConfig) -> Value {
    let mut fields = json!(config);
    let sysctls = fields["sysctls"].as_object().into_iter().flatten();
    let sysctls =
        sysctls.map(|(name, it)| (name.replace("TCP", "Tcp").replace("4IP", "4Ip"), it.clone()));
    fields["sysctls"] = sysctls.collect();
    fields
}
