//! The image that a VM boots.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An image, from exactly one source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// The ID of an image, or of a version in a gallery.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
    /// An image from the Azure Marketplace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marketplace: Option<MarketplaceImage>,
    /// An image from a gallery of yours or of a community.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compute_gallery: Option<ComputeGalleryImage>,
    /// The older way to name an image from a gallery of yours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared_gallery: Option<SharedGalleryImage>,
}

/// An image from the Azure Marketplace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MarketplaceImage {
    /// The publisher, such as `Canonical`.
    #[schemars(length(min = 1))]
    pub publisher: String,
    /// The publisher's product.
    #[schemars(length(min = 1))]
    pub offer: String,
    /// The edition of the product.
    #[schemars(length(min = 1))]
    pub sku: String,
    /// The version, or `latest`.
    #[schemars(length(min = 1))]
    pub version: String,
    /// Sends the image's purchase plan, as images with terms to accept need.
    #[serde(default)]
    pub third_party_image: bool,
}

/// An image from an Azure Compute Gallery.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ComputeGalleryImage {
    /// The name of the gallery. Without `subscriptionID` and `resourceGroup`, the public name of a
    /// community gallery.
    #[schemars(length(min = 1))]
    pub gallery: String,
    /// The name of the image.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The version, or `latest`.
    #[schemars(length(min = 1))]
    pub version: String,
    /// The subscription of your own gallery. Needs `resourceGroup`.
    #[serde(rename = "subscriptionID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub subscription_id: Option<String>,
    /// The group of your own gallery. Needs `subscriptionID`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub resource_group: Option<String>,
    /// The purchase plan of the Marketplace image that this one was built from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<ImagePlan>,
}

/// The purchase plan of a Marketplace image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImagePlan {
    /// The publisher.
    #[schemars(length(min = 1))]
    pub publisher: String,
    /// The publisher's product.
    #[schemars(length(min = 1))]
    pub offer: String,
    /// The edition of the product.
    #[schemars(length(min = 1))]
    pub sku: String,
}

/// An image from a gallery of yours. A purchase plan is sent if all three of its fields are set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SharedGalleryImage {
    /// The subscription of the gallery.
    #[serde(rename = "subscriptionID")]
    #[schemars(length(min = 1))]
    pub subscription_id: String,
    /// The group of the gallery.
    #[schemars(length(min = 1))]
    pub resource_group: String,
    /// The name of the gallery.
    #[schemars(length(min = 1))]
    pub gallery: String,
    /// The name of the image.
    #[schemars(length(min = 1))]
    pub name: String,
    /// The version, or `latest`.
    #[schemars(length(min = 1))]
    pub version: String,
    /// The publisher in the purchase plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub publisher: Option<String>,
    /// The product in the purchase plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub offer: Option<String>,
    /// The edition in the purchase plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub sku: Option<String>,
}
