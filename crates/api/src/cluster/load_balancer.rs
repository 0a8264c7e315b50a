//! The load balancers and public addresses of a self-managed cluster.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A load balancer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoadBalancer {
    /// The name of the load balancer. Defaults to one made of the cluster's name. Immutable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// `Public`, the default, or `Internal`, which makes the cluster private. Outbound load
    /// balancers are always public. Immutable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub r#type: Option<String>,
    /// Only `Standard`, the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub sku: Option<String>,
    /// The addresses that it listens on. The API server's has one. Those of an outbound load
    /// balancer follow from `frontendIPsCount`.
    #[serde(rename = "frontendIPs", default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub frontend_ips: Vec<FrontendIp>,
    /// The number of public addresses of an outbound load balancer, up to 16. Defaults to 1.
    #[serde(rename = "frontendIPsCount", skip_serializing_if = "Option::is_none")]
    pub frontend_ips_count: Option<i32>,
    /// The pool that machines join.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub backend_pool: BackendPool,
    /// How long an idle connection is kept, from 4 (the default) to 30 minutes. Immutable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_timeout_in_minutes: Option<i32>,
    /// The zones of its addresses. A public address is in all zones by default. Immutable.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    #[schemars(length(max = 3), inner(pattern(r"^[1-3]$")))]
    #[schemars(extend("x-kubernetes-list-type" = "set"))]
    pub availability_zones: Vec<String>,
    /// Accepted for compatibility, and not read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
}

/// An address that a load balancer listens on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FrontendIp {
    /// The name of the frontend.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The address of an internal load balancer, inside the control plane's subnet. Immutable.
    #[serde(rename = "privateIP", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub private_ip: Option<String>,
    /// The address of a public load balancer.
    #[serde(rename = "publicIP", skip_serializing_if = "Option::is_none")]
    pub public_ip: Option<PublicIp>,
}

/// The machines behind a load balancer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackendPool {
    /// The name of the pool. Defaults to one made of the load balancer's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
}

/// A TCP port to forward.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoadBalancerPort {
    /// The name of the load balancing rule.
    pub name: String,
    /// The port, on the load balancer and on the machines.
    pub port: i32,
}

/// A static public address.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PublicIp {
    /// The name of the address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub name: Option<String>,
    /// Its full DNS name, such as `prod.westeurope.cloudapp.azure.com`. The API server's address
    /// gets one by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub dns_name: Option<String>,
    /// Tags that choose the range which Azure takes the address from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub ip_tags: Vec<IpTag>,
}

/// A property of a public address.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IpTag {
    /// The sort of tag, such as `RoutingPreference`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub r#type: String,
    /// Its value, such as `Internet`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub tag: String,
}
