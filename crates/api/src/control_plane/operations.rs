//! How AKS runs a cluster: its tier, upgrades, autoscaler and fleet.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The pricing tier of the control plane.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AksSku {
    /// `Standard` comes with an uptime agreement. `Paid` is an older name for it.
    #[schemars(extend("enum" = ["Free", "Paid", "Standard"]))]
    pub tier: String,
}

impl Default for AksSku {
    fn default() -> Self {
        Self { tier: "Free".into() }
    }
}

/// Upgrades that AKS starts by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AutoUpgradeProfile {
    /// The releases to follow. To stop, set `none`: the field cannot be removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["node-image", "none", "patch", "rapid", "stable"]))]
    pub upgrade_channel: Option<String>,
}

/// Membership of an AKS Fleet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FleetsMember {
    /// The name of the member, a lower-case DNS label. Defaults to the name of the Cluster.
    /// Immutable within one fleet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The update group of the member.
    #[serde(default = "default_group")]
    pub group: String,
    /// The name of the fleet.
    pub manager_name: String,
    /// The resource group of the fleet.
    pub manager_resource_group: String,
    /// The subscription of the fleet. Defaults to that of the cluster.
    #[serde(rename = "managerSubscriptionID", skip_serializing_if = "Option::is_none")]
    pub manager_subscription_id: Option<String>,
}

impl Default for FleetsMember {
    fn default() -> Self {
        Self {
            name: None,
            group: default_group(),
            manager_name: String::new(),
            manager_resource_group: String::new(),
            manager_subscription_id: None,
        }
    }
}

fn default_group() -> String {
    "default".into()
}

/// The settings of the cluster autoscaler. AKS takes all of them as strings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AutoscalerProfile {
    /// Keeps pools that are alike at the same size.
    #[schemars(extend("enum" = ["true", "false"]))]
    pub balance_similar_node_groups: String,
    /// How to choose the pool that grows.
    #[schemars(extend("enum" = ["least-waste", "most-pods", "priority", "random"]))]
    pub expander: String,
    /// The most empty nodes to delete at once.
    pub max_empty_bulk_delete: String,
    /// The seconds that pods get to stop when their node is removed.
    #[schemars(pattern(r"^(\d+)$"))]
    pub max_graceful_termination_sec: String,
    /// How long to wait for a new node, in minutes.
    #[schemars(pattern(r"^(\d+)m$"))]
    pub max_node_provision_time: String,
    /// The percentage of unready nodes, up to 100, above which the autoscaler stops.
    #[schemars(length(min = 1, max = 3), pattern(r"^(\d+)$"))]
    pub max_total_unready_percentage: String,
    /// How old a pending pod must be to count, as a duration such as `30s`.
    pub new_pod_scale_up_delay: String,
    /// The number of unready nodes that is tolerated whatever their percentage.
    #[schemars(pattern(r"^(\d+)$"))]
    pub ok_total_unready_count: String,
    /// How long not to shrink after growing, in minutes.
    #[schemars(pattern(r"^(\d+)m$"))]
    pub scale_down_delay_after_add: String,
    /// How long not to shrink after removing a node, in seconds.
    #[schemars(pattern(r"^(\d+)s$"))]
    pub scale_down_delay_after_delete: String,
    /// How long not to shrink after failing to, in minutes.
    #[schemars(pattern(r"^(\d+)m$"))]
    pub scale_down_delay_after_failure: String,
    /// How long a node must be spare before it goes, in minutes.
    #[schemars(pattern(r"^(\d+)m$"))]
    pub scale_down_unneeded_time: String,
    /// How long an unready node must be spare before it goes, in minutes.
    #[schemars(pattern(r"^(\d+)m$"))]
    pub scale_down_unready_time: String,
    /// The requested share of a node, from 0 to 1, below which it may be spare.
    pub scale_down_utilization_threshold: String,
    /// How often the autoscaler looks, in seconds.
    #[schemars(pattern(r"^(\d+)s$"))]
    pub scan_interval: String,
    /// Keeps nodes whose pods use local storage.
    #[schemars(extend("enum" = ["true", "false"]))]
    pub skip_nodes_with_local_storage: String,
    /// Keeps nodes that run `kube-system` pods other than those of DaemonSets.
    #[schemars(extend("enum" = ["true", "false"]))]
    pub skip_nodes_with_system_pods: String,
}

impl Default for AutoscalerProfile {
    fn default() -> Self {
        Self {
            balance_similar_node_groups: "false".into(),
            expander: "random".into(),
            max_empty_bulk_delete: "10".into(),
            max_graceful_termination_sec: "600".into(),
            max_node_provision_time: "15m".into(),
            max_total_unready_percentage: "45".into(),
            new_pod_scale_up_delay: "0s".into(),
            ok_total_unready_count: "3".into(),
            scale_down_delay_after_add: "10m".into(),
            scale_down_delay_after_delete: "10s".into(),
            scale_down_delay_after_failure: "3m".into(),
            scale_down_unneeded_time: "10m".into(),
            scale_down_unready_time: "20m".into(),
            scale_down_utilization_threshold: "0.5".into(),
            scan_interval: "10s".into(),
            skip_nodes_with_local_storage: "false".into(),
            skip_nodes_with_system_pods: "true".into(),
        }
    }
}
