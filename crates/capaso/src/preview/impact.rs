//! What a change costs beyond itself.

use std::fmt;

use serde::Serialize;

use super::Action;
use crate::diff::Field;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", content = "why", rename_all = "camelCase")]
pub enum Impact {
    Destructive(String),
    RestartsNodes(String),
    Refused(String),
}

const CLUSTER: &str = "ManagedCluster";
const POOL: &str = "ManagedClustersAgentPool";

/// Fields whose change has AKS drain and reimage nodes.
const REIMAGING: [(&str, &str); 13] = [
    (POOL, "orchestratorVersion"),
    (POOL, "osSKU"),
    (POOL, "enableFIPS"),
    (POOL, "kubeletConfig"),
    (POOL, "linuxOSConfig"),
    (POOL, "securityProfile"),
    (CLUSTER, "httpProxyConfig"),
    (CLUSTER, "networkProfile.networkDataplane"),
    (CLUSTER, "networkProfile.networkPlugin"),
    (CLUSTER, "networkProfile.networkPluginMode"),
    (CLUSTER, "networkProfile.networkPolicy"),
    (CLUSTER, "servicePrincipalProfile.secret"),
    (CLUSTER, "windowsProfile.adminPassword"),
];

/// Fields that Azure takes only at creation. Admission refuses them on capaso's own kinds, so these
/// come from a patch or from `spec.resources`.
const FIXED: [(&str, &str); 7] = [
    (POOL, "availabilityZones"),
    (POOL, "maxPods"),
    (POOL, "osDiskSizeGB"),
    (POOL, "osType"),
    (POOL, "vmSize"),
    (CLUSTER, "dnsPrefix"),
    (CLUSTER, "nodeResourceGroup"),
];

pub(super) fn of(kind: &str, action: Action, fields: &[Field]) -> Vec<Impact> {
    let lost = match kind {
        "ResourceGroup" => "it goes with all that is in it, whoever put that there",
        CLUSTER => "the cluster goes with its nodes, and the disks in its node resource group",
        POOL => "its nodes go",
        "VirtualMachine" => "the machine goes with its disks",
        _ => "",
    };
    match action {
        Action::Delete | Action::Replace => vec![Impact::Destructive(lost.to_owned())],
        Action::Update => fields.iter().filter_map(|field| of_field(kind, field)).fold(
            Vec::new(),
            |mut all, impact| {
                if !all.contains(&impact) {
                    all.push(impact);
                }
                all
            },
        ),
        _ => Vec::new(),
    }
}

fn of_field(kind: &str, Field { path, before, after }: &Field) -> Option<Impact> {
    let listed = |table: &[(&str, &'static str)]| {
        let is_within = |field: &str| {
            path.strip_prefix(field)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        table.iter().find(|(of, field)| *of == kind && is_within(field)).map(|(_, field)| *field)
    };
    let fold = |value: &serde_json::Value| value.to_string().to_lowercase().replace(' ', "");
    // AKS keeps what a spec leaves out.
    if after.is_null() || fold(before) == fold(after) {
        return None;
    }
    let fewer = before.as_i64().zip(after.as_i64()).is_some_and(|(before, after)| after < before);
    match (kind, path.as_str()) {
        _ if !before.is_null() && (path == "location" || listed(&FIXED).is_some()) => {
            Some(Impact::Refused(format!("Azure cannot change {path} of a resource that exists")))
        }
        (POOL, "count") if fewer => Some(Impact::Destructive("nodes are removed".to_owned())),
        (POOL, "maxCount") if fewer => {
            Some(Impact::Destructive("nodes above the new maximum are removed".to_owned()))
        }
        (POOL | CLUSTER, "powerState.code") if *after == "Stopped" => {
            Some(Impact::Destructive("all its nodes stop".to_owned()))
        }
        _ => listed(&REIMAGING)
            .map(|field| Impact::RestartsNodes(format!("AKS replaces them in turn for {field}"))),
    }
}

impl Impact {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Destructive(_) => "destructive",
            Self::RestartsNodes(_) => "restarts nodes",
            Self::Refused(_) => "would be refused",
        }
    }

    pub fn why(&self) -> &str {
        let (Self::Destructive(why) | Self::RestartsNodes(why) | Self::Refused(why)) = self;
        why
    }
}

impl fmt::Display for Impact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.why().is_empty() { "" } else { ": " };
        write!(formatter, "{}{colon}{}", self.label(), self.why())
    }
}
