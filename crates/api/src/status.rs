//! What the statuses of all kinds have in common.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One aspect of an object's state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// The aspect, such as `Ready`.
    #[schemars(length(min = 1, max = 256))]
    pub r#type: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    /// How much a false condition matters: `Error`, `Warning` or `Info`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 32))]
    pub severity: Option<String>,
    /// The cause, as one word in CamelCase.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 256))]
    pub reason: Option<String>,
    /// The cause, and what to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 10240))]
    pub message: Option<String>,
    /// When `status` last changed.
    pub last_transition_time: Time,
    /// The generation of the object that this condition describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
}

/// The milestone that Cluster API waits for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Initialization {
    /// True from the first time that the infrastructure was ready. It never goes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provisioned: Option<bool>,
}

/// An Azure operation that CAPZ was following.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LongRunningOperation {
    /// The HTTP method that started the operation.
    pub r#type: String,
    /// The part of CAPZ that started it.
    pub service_name: String,
    /// The name of the Azure resource.
    pub name: String,
    /// The group of the Azure resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_group: Option<String>,
    /// The state that CAPZ needs to resume.
    pub data: String,
}
