//! A VM's disks. Azure makes them with the VM, and deletes them with it.

use capaso_api::machine::{DataDisk, ManagedDisk, VmSpec};
use capaso_plan::Problem;
use serde_json::{Value, json};

use super::vm::link;
use crate::fields::text;
use crate::names::segment;

/// `storageProfile`, apart from the image.
pub(crate) fn profile(field: &str, spec: &VmSpec, vm: &str) -> Result<Value, Problem> {
    let disk = &spec.os_disk;
    if disk.diff_disk_settings.as_ref().is_some_and(|it| text(&it.placement) == Some("NvmeDisk")) {
        let remedy = "ASO cannot express NvmeDisk; leave it out, and Azure picks the place";
        return Err(Problem::invalid(format!("{field}.osDisk.diffDiskSettings.placement"), remedy));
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
            "managedDisk": disk.managed_disk.as_ref().map(managed),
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
            "managedDisk": disk.managed_disk.as_ref().map(managed),
        },
    }))
}

pub(super) fn is_ultra(disk: &DataDisk) -> bool {
    disk.managed_disk
        .as_ref()
        .is_some_and(|it| text(&it.storage_account_type) == Some("UltraSSD_LRS"))
}

fn managed(disk: &ManagedDisk) -> Value {
    let security = disk.security_profile.clone().unwrap_or_default();
    json!({
        "storageAccountType": disk.storage_account_type,
        "diskEncryptionSet": link(disk.disk_encryption_set.as_ref().and_then(|it| text(&it.id))),
        "securityProfile": {
            "securityEncryptionType": text(&security.security_encryption_type),
            "diskEncryptionSet": link(security.disk_encryption_set.as_ref().and_then(|it| text(&it.id))),
        },
    })
}
