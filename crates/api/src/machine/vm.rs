//! What describes a VM, in a machine and in a pool alike.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DataDisk, Image, OsDisk};

/// A VM.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VmSpec {
    /// The VM size, such as `Standard_D2s_v3`.
    #[serde(default, deserialize_with = "crate::or_default")]
    #[schemars(!default)]
    pub vm_size: String,
    /// The image to boot. Defaults to the community's reference image for the Kubernetes version,
    /// which is not meant for production.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// The disk that the VM boots from.
    #[serde(default, skip_serializing_if = "crate::is_zero")]
    #[serde(deserialize_with = "crate::or_default")]
    #[schemars(extend("default" = {}))]
    pub os_disk: OsDisk,
    /// Further disks, made empty and deleted with the VM.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub data_disks: Vec<DataDisk>,
    /// The OpenSSH public key of the user `capi`, in base64. By default a key is made whose private
    /// half nobody has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub ssh_public_key: Option<String>,
    /// The network interfaces, of which the first is the primary. Defaults to one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub network_interfaces: Vec<NetworkInterface>,
    /// The older way to write `networkInterfaces[0].subnetName`. Excludes `networkInterfaces`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub subnet_name: Option<String>,
    /// The older way to write `networkInterfaces[0].acceleratedNetworking`. Excludes
    /// `networkInterfaces`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accelerated_networking: Option<bool>,
    /// Makes a spot VM, which costs less and which Azure can take back. `{}` takes every default.
    #[serde(rename = "spotVMOptions", skip_serializing_if = "Option::is_none")]
    pub spot_vm_options: Option<SpotVmOptions>,
    /// Trusted launch, confidential computing and encryption on the host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub security_profile: Option<VmSecurityProfile>,
    /// Features that must be chosen when the VM is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_capabilities: Option<AdditionalCapabilities>,
    /// Where the VM's console output goes. By default Azure keeps it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnostics: Option<Diagnostics>,
    /// Extensions to install on the VM.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub vm_extensions: Vec<VmExtension>,
    /// Set it to false for an extension that waits until the bootstrap has succeeded, and fails the
    /// machine if it does not. Defaults to true.
    #[serde(rename = "disableVMBootstrapExtension", skip_serializing_if = "Option::is_none")]
    pub disable_vm_bootstrap_extension: Option<bool>,
}

/// A network interface.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NetworkInterface {
    /// The subnet. Defaults to the cluster's only subnet for the machine's role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub subnet_name: Option<String>,
    /// The ARM ID of the subnet, for a node of an AKS cluster whose network AKS made. Excludes
    /// `subnetName`.
    #[serde(rename = "subnetID", default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub subnet_id: Option<String>,
    /// The number of private addresses, the primary included. Defaults to 1.
    #[serde(rename = "privateIPConfigs", skip_serializing_if = "Option::is_none")]
    pub private_ip_configs: Option<i64>,
    /// Gives the VM direct access to the host's network card. By default it is on if the catalogue
    /// says that the size has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accelerated_networking: Option<bool>,
}

/// The terms of a spot VM.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SpotVmOptions {
    /// The most to pay, in US dollars an hour, such as `"0.05"`. Defaults to the regular price.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("pattern" = crate::QUANTITY))]
    pub max_price: Option<IntOrString>,
    /// What Azure does with a VM that it takes back. Defaults to `Deallocate`, or to `Delete` with
    /// an ephemeral OS disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["Deallocate", "Delete"]))]
    pub eviction_policy: Option<String>,
}

/// The protection of a VM.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VmSecurityProfile {
    /// The sort of protected VM. `ConfidentialVM` needs a `securityEncryptionType` on the OS disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["ConfidentialVM", "TrustedLaunch"]))]
    pub security_type: Option<String>,
    /// The firmware's settings, which need a `securityType`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uefi_settings: Option<UefiSettings>,
    /// Encrypts temporary disks and disk caches on the host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encryption_at_host: Option<bool>,
}

/// The settings of a VM's firmware.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UefiSettings {
    /// Boots only signed code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secure_boot_enabled: Option<bool>,
    /// Gives the VM a virtual Trusted Platform Module.
    #[serde(rename = "vTpmEnabled", skip_serializing_if = "Option::is_none")]
    pub vtpm_enabled: Option<bool>,
}

/// Optional features of a VM.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AdditionalCapabilities {
    /// Lets the VM attach Ultra Disks. Defaults to true if a data disk is one.
    #[serde(rename = "ultraSSDEnabled", skip_serializing_if = "Option::is_none")]
    pub ultra_ssd_enabled: Option<bool>,
}

/// What Azure records about a VM.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostics {
    /// The console output and screenshots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boot: Option<BootDiagnostics>,
}

/// Where console output and screenshots go.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BootDiagnostics {
    /// To storage of Azure's, to your own, or nowhere.
    #[schemars(extend("enum" = ["Managed", "UserManaged", "Disabled"]))]
    pub storage_account_type: String,
    /// Your own storage, for `UserManaged` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_managed: Option<UserManagedBootDiagnostics>,
}

/// A storage account of your own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UserManagedBootDiagnostics {
    /// The account's blob endpoint, such as `https://logs.blob.core.windows.net/`.
    #[serde(rename = "storageAccountURI")]
    #[schemars(length(max = 1024), pattern(r"^https://"))]
    pub storage_account_uri: String,
}

/// A VM extension.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VmExtension {
    /// The name of the extension, which is also its type, such as `CustomScript`.
    pub name: String,
    /// Its publisher, such as `Microsoft.Azure.Extensions`.
    pub publisher: String,
    /// Its version, such as `"2.1"`.
    pub version: String,
    /// Its public settings.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub settings: BTreeMap<String, String>,
    /// Settings that Azure hides. Whoever can read this object can still see them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[serde(deserialize_with = "crate::or_default")]
    pub protected_settings: BTreeMap<String, String>,
}
