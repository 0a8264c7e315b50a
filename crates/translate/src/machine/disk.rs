//! The disks of a VM that CAPZ made. Those outlive their VM, so each has an object that deletes it.

use capaso_aso::Outcome;
use capaso_aso::kind::DISK;
use capaso_plan::{Claim, Entry, Intent};
use serde_json::json;

use super::vm::{Vm, resource};

pub(super) const CONDITION: &str = "DisksReady";

/// The disks that the spec gave the VM. Volumes that were attached later are not its own.
pub(super) fn entries(vm: &Vm) -> Vec<Entry> {
    let is_ours = vm.child.as_ref().is_some_and(|it| it.is_owned());
    if vm.seen.from_capz.is_none() || !is_ours {
        return Vec::new();
    }
    let spec = &vm.spec.vm;
    let os = spec.os_disk.diff_disk_settings.is_none().then_some("OSDisk");
    let suffixes = os.into_iter().chain(spec.data_disks.iter().map(|it| it.name_suffix.as_str()));
    let entries = suffixes.map(|suffix| {
        let id =
            vm.home.group.resource("Microsoft.Compute/disks", &format!("{}_{suffix}", vm.name()));
        // It is never sent, and only has what the schema requires.
        let body =
            json!({"location": vm.order.location, "creationData": {"createOption": "Empty"}});
        let mut entry = resource(vm.seen, DISK, &id, CONDITION, body);
        // One that somebody has removed is one less to delete.
        if vm.child_of(&entry).is_some_and(|it| it.outcome == Outcome::NotFound) {
            entry.condition = "";
        }
        Entry { intent: Intent::Once, sealed: true, claim: Claim::Adopted, ..entry }
    });
    entries.collect()
}
