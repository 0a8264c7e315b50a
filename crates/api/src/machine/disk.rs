//! The disks of a VM.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The disk that a VM boots from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OsDisk {
    /// `Linux` or `Windows`.
    #[serde(default = "default_os_type")]
    pub os_type: String,
    /// The size, up to 2048. Defaults to that of the image.
    #[serde(rename = "diskSizeGB", skip_serializing_if = "Option::is_none")]
    pub disk_size_gb: Option<i32>,
    /// What the host caches. An ephemeral disk needs `ReadOnly`.
    #[serde(default = "default_caching_type")]
    #[schemars(extend("enum" = ["None", "ReadOnly", "ReadWrite"]))]
    pub caching_type: String,
    /// The storage and encryption of the disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed_disk: Option<ManagedDisk>,
    /// Makes the disk ephemeral: it lives on the VM's host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff_disk_settings: Option<DiffDiskSettings>,
}

impl Default for OsDisk {
    fn default() -> Self {
        Self {
            os_type: default_os_type(),
            disk_size_gb: None,
            caching_type: default_caching_type(),
            managed_disk: None,
            diff_disk_settings: None,
        }
    }
}

fn default_os_type() -> String {
    "Linux".into()
}

fn default_caching_type() -> String {
    "None".into()
}

/// An ephemeral disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DiffDiskSettings {
    /// Always `Local`.
    #[schemars(extend("enum" = ["Local"]))]
    pub option: String,
    /// The disk of the host to use. ASO cannot express `NvmeDisk`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["CacheDisk", "NvmeDisk", "ResourceDisk"]))]
    pub placement: Option<String>,
}

/// A further disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DataDisk {
    /// The disk is named `<VM's name>_<nameSuffix>`. Unique in the list.
    pub name_suffix: String,
    /// The size, from 4 to 32767.
    #[serde(rename = "diskSizeGB")]
    pub disk_size_gb: i32,
    /// The slot, from 0 to 63 and unique in the list. Defaults to the lowest free one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lun: Option<i32>,
    /// What the host caches. Defaults to `ReadWrite`, or to `None` for an Ultra Disk, which takes
    /// no other.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["None", "ReadOnly", "ReadWrite"]))]
    pub caching_type: Option<String>,
    /// The storage and encryption of the disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed_disk: Option<ManagedDisk>,
}

/// The storage and encryption of a disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManagedDisk {
    /// The sort of storage, such as `Premium_LRS`. Only a data disk can be `UltraSSD_LRS`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub storage_account_type: Option<String>,
    /// Encrypts the disk with a key of yours. Not for an ephemeral disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk_encryption_set: Option<DiskEncryptionSet>,
    /// The encryption of a confidential VM's disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub security_profile: Option<DiskSecurityProfile>,
}

/// Names a disk encryption set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DiskEncryptionSet {
    /// The ARM ID of the set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "crate::non_empty")]
    pub id: Option<String>,
}

/// The encryption of a confidential VM's disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DiskSecurityProfile {
    /// Whether only the VM's guest state is encrypted, or the disk as well.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = ["VMGuestStateOnly", "DiskWithVMGuestState"]))]
    pub security_encryption_type: Option<String>,
    /// A key of yours, for `DiskWithVMGuestState` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk_encryption_set: Option<DiskEncryptionSet>,
}
