//! Additions to the cloud provider's `azure.json`.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How fast the cloud provider may call Azure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CloudProviderConfigOverrides {
    /// Limits on its calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub rate_limits: Vec<RateLimit>,
    /// How it repeats a call that failed.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub back_offs: BackOffConfig,
}

/// A limit on one sort of call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RateLimit {
    /// The sort of call. `defaultRateLimit` is for those that have no limit of their own.
    #[schemars(extend("enum" = ["defaultRateLimit", "routeRateLimit", "subnetsRateLimit", "interfaceRateLimit", "routeTableRateLimit", "loadBalancerRateLimit", "publicIPAddressRateLimit", "securityGroupRateLimit", "virtualMachineRateLimit", "storageAccountRateLimit", "diskRateLimit", "snapshotRateLimit", "virtualMachineScaleSetRateLimit", "virtualMachineSizesRateLimit", "availabilitySetRateLimit"]))]
    pub name: String,
    /// The limit.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    pub config: RateLimitConfig,
}

/// A token bucket for reads, and one for writes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RateLimitConfig {
    /// Turns the limit on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_provider_rate_limit: Option<bool>,
    /// Reads a second, such as `"1.5"`.
    #[serde(rename = "cloudProviderRateLimitQPS", skip_serializing_if = "Option::is_none")]
    #[schemars(extend("pattern" = crate::QUANTITY))]
    pub cloud_provider_rate_limit_qps: Option<IntOrString>,
    /// The most reads in a burst.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_provider_rate_limit_bucket: Option<i64>,
    /// Writes a second.
    #[serde(rename = "cloudProviderRateLimitQPSWrite", skip_serializing_if = "Option::is_none")]
    #[schemars(extend("pattern" = crate::QUANTITY))]
    pub cloud_provider_rate_limit_qps_write: Option<IntOrString>,
    /// The most writes in a burst.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_provider_rate_limit_bucket_write: Option<i64>,
}

/// Retries with a growing wait.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackOffConfig {
    /// Turns retries on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_provider_backoff: Option<bool>,
    /// The most retries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_provider_backoff_retries: Option<i64>,
    /// The first wait, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cloud_provider_backoff_duration: Option<i64>,
    /// The factor by which the wait grows, such as `"1.5"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("pattern" = crate::QUANTITY))]
    pub cloud_provider_backoff_exponent: Option<IntOrString>,
    /// The share of the wait that may be added at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("pattern" = crate::QUANTITY))]
    pub cloud_provider_backoff_jitter: Option<IntOrString>,
}
