//! A VM's disks. Azure makes them with the VM, and deletes them with it.

use capaso_api::machine::{DataDisk, DiskEncryptionSet, ManagedDisk, VmSpec};
use capaso_plan::Problem;
use serde_json::{Value, json};

use super::vm::{given_id, link};
use crate::fields::text;
use crate::names::segment;

/// Those of the API version at which ASO makes VMs.
const STORAGE_TYPES: [&str; 7] = [
    "PremiumV2_LRS",
    "Premium_LRS",
    "Premium_ZRS",
    "StandardSSD_LRS",
    "StandardSSD_ZRS",
    "Standard_LRS",
    "UltraSSD_LRS",
];

/// `storageProfile`, apart from the image.
pub(crate) fn profile(field: &str, spec: &VmSpec, vm: &str) -> Result<Value, Problem> {
    let disk = &spec.os_disk;
    if disk.diff_disk_settings.as_ref().is_some_and(|it| text(&it.placement) == Some("NvmeDisk")) {
        let remedy = "ASO cannot express NvmeDisk; leave it out, and Azure picks the place";
        return Err(Problem::invalid(format!("{field}.osDisk.diffDiskSettings.placement"), remedy));
    }
    if !["Linux", "Windows"].contains(&disk.os_type.as_str()) {
        return Err(Problem::invalid(format!("{field}.osDisk.osType"), "must be Linux or Windows"));
    }
    let mut free_luns = (0..).filter(|lun| spec.data_disks.iter().all(|it| it.lun != Some(*lun)));
    let data_disks = spec.data_disks.iter().enumerate().map(|(index, disk)| {
        let suffix = segment(&format!("{field}.dataDisks[{index}].nameSuffix"), &disk.name_suffix)?;
        let caching = if is_ultra(disk) { "None" } else { "ReadWrite" };
        Ok(json!({
            "name": format!("{vm}_{suffix}"),
            "createOption": "Empty",
            "deleteOption": "Delete",
            "diskSizeGB": disk.disk_size_gb,
            "lun": disk.lun.or_else(|| free_luns.next()),
            "caching": text(&disk.caching_type).unwrap_or(caching),
            "managedDisk": managed(&format!("{field}.dataDisks[{index}]"), &disk.managed_disk)?,
        }))
    });
    Ok(json!({
        "dataDisks": data_disks.collect::<Result<Value, Problem>>()?,
        "osDisk": {
            "name": format!("{vm}_OSDisk"),
            "osType": disk.os_type,
            "createOption": "FromImage",
            "deleteOption": "Delete",
            "diskSizeGB": disk.disk_size_gb,
            "caching": Some(&disk.caching_type).filter(|it| !it.is_empty()),
            "diffDiskSettings": disk.diff_disk_settings,
            "managedDisk": managed(&format!("{field}.osDisk"), &disk.managed_disk)?,
        },
    }))
}

pub(super) fn is_ultra(disk: &DataDisk) -> bool {
    disk.managed_disk
        .as_ref()
        .is_some_and(|it| text(&it.storage_account_type) == Some("UltraSSD_LRS"))
}

fn managed(field: &str, disk: &Option<ManagedDisk>) -> Result<Value, Problem> {
    let Some(disk) = disk else { return Ok(Value::Null) };
    let field = format!("{field}.managedDisk");
    let r#type = text(&disk.storage_account_type);
    if r#type.is_some_and(|it| !STORAGE_TYPES.contains(&it)) {
        let remedy = format!("must be one of {}", STORAGE_TYPES.join(", "));
        return Err(Problem::invalid(format!("{field}.storageAccountType"), remedy));
    }
    let encryption = |name: &str, set: &Option<DiskEncryptionSet>| {
        let id = set.as_ref().and_then(|it| text(&it.id));
        id.map(|id| given_id(&format!("{field}.{name}.id"), id)).transpose().map(|_| link(id))
    };
    let security = disk.security_profile.clone().unwrap_or_default();
    Ok(json!({
        "storageAccountType": r#type,
        "diskEncryptionSet": encryption("diskEncryptionSet", &disk.disk_encryption_set)?,
        "securityProfile": {
            "securityEncryptionType": text(&security.security_encryption_type),
            "diskEncryptionSet": encryption("securityProfile.diskEncryptionSet", &security.disk_encryption_set)?,
        },
    }))
}
