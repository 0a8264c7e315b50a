//! The rules of AzureMachine. Those that it shares with a pool are in `vm`.

use super::{IMMUTABLE, Rule, Rules, each, immutable, immutable_block, matches, rule, unique, vm};

pub fn rules() -> Rules {
    let in_policy = [vm::in_policy(), vm::identities(), data_disks(), references(), updates()];
    Rules {
        in_schema: vm::in_schema().into_iter().chain(in_schema()).collect(),
        in_policy: in_policy.into_iter().chain([templates()]).flatten().collect(),
        variables: variables(),
    }
}

/// Each NIC as two strings, so that its older and newer forms compare equal.
fn variables() -> Vec<(&'static str, String)> {
    let subnets = "size($networkInterfaces) == 0 ? [$subnetName] : \
        $networkInterfaces.map(it, it.subnetName ?? '' + it.subnetID ?? '')";
    let options = "size($networkInterfaces) == 0 ? \
        ['1' + (has($acceleratedNetworking) ? ($acceleratedNetworking ? '+' : '-') : '')] : \
        $networkInterfaces.map(it, string(it.privateIPConfigs ?? 0 == 0 ? 1 : it.privateIPConfigs) + \
        (has(it.acceleratedNetworking) ? (it.acceleratedNetworking ? '+' : '-') : ''))";
    vec![
        ("subnets", subnets.into()),
        ("oldSubnets", subnets.replace('$', "$old.")),
        ("nicOptions", options.into()),
        ("oldNicOptions", options.replace('$', "$old.")),
    ]
}

fn in_schema() -> Vec<Rule> {
    const ENCRYPTION: &str = "$osDisk.managedDisk.securityProfile.securityEncryptionType";
    let if_encrypted = |field: &str, sort: &str, check: &str, message: &str| {
        let check = format!("!has($securityProfile) || !({ENCRYPTION} {sort}) || {check}");
        rule(&format!("securityProfile.{field}"), check, message)
    };
    let (at_all, whole_disk) = ("!= ''", "== 'DiskWithVMGuestState'");
    vec![
        if_encrypted(
            "securityType",
            at_all,
            "$securityProfile.securityType == 'ConfidentialVM'",
            "the OS disk has a securityEncryptionType; set this to ConfidentialVM",
        ),
        if_encrypted(
            "uefiSettings.vTpmEnabled",
            at_all,
            "$securityProfile.uefiSettings.vTpmEnabled",
            "the OS disk has a securityEncryptionType; set this to true",
        ),
        if_encrypted(
            "uefiSettings.secureBootEnabled",
            whole_disk,
            "$securityProfile.uefiSettings.secureBootEnabled",
            "the OS disk is encrypted as DiskWithVMGuestState; set this to true",
        ),
        if_encrypted(
            "encryptionAtHost",
            whole_disk,
            "!$securityProfile.encryptionAtHost",
            "the OS disk is encrypted as DiskWithVMGuestState already; remove this",
        ),
        rule(
            "networkInterfaces",
            "size($networkInterfaces) == 0 || !has($acceleratedNetworking)",
            "excludes the older acceleratedNetworking; move that into the first interface",
        ),
        rule(
            "vmExtensions",
            "size($vmExtensions) == 0 || !$disableExtensionOperations",
            "disableExtensionOperations forbids extensions; remove one of the two",
        ),
        immutable("identity"),
        immutable("allocatePublicIP"),
        immutable("enableIPForwarding"),
        immutable("disableExtensionOperations"),
        immutable("capacityReservationGroupID"),
        immutable("virtualMachineScaleSetID"),
        immutable("roleAssignmentName").not_in_templates(),
        vm::bootstrap_check("disableVMBootstrapExtension").not_in_templates(),
        // CAPZ stored a random key where the manifest had none.
        rule(
            "sshPublicKey",
            "$sshPublicKey == '' || $sshPublicKey == $old.sshPublicKey",
            IMMUTABLE,
        ),
    ]
}

fn data_disks() -> Vec<Rule> {
    let disk = |check: &str, message: &str| each("dataDisks", "it", check, message);
    vec![
        disk(
            "it.diskSizeGB >= 4 && it.diskSizeGB <= 32767",
            "each diskSizeGB must be from 4 to 32767",
        ),
        disk("it.lun ?? 0 >= 0 && it.lun ?? 0 <= 63", "each lun must be from 0 to 63"),
        rule(
            "dataDisks",
            unique("$dataDisks.filter(it, has(it.lun)).map(it, it.lun)"),
            "two disks have the same lun; change one, or leave it out",
        ),
        rule(
            "dataDisks",
            format!(
                "$dataDisks.all(it, it.nameSuffix != '') && {}",
                unique("$dataDisks.map(it, it.nameSuffix)")
            ),
            "each disk needs a nameSuffix of its own",
        ),
        disk(
            &format!(
                "!has(it.managedDisk) || it.managedDisk.storageAccountType ?? '' in [{}, 'UltraSSD_LRS']",
                vm::STORAGE
            ),
            &format!(
                "each storageAccountType must be one of {}, UltraSSD_LRS",
                vm::STORAGE.replace('\'', "")
            ),
        ),
        disk(
            "it.managedDisk.storageAccountType ?? '' != 'UltraSSD_LRS' || it.cachingType ?? 'None' == 'None'",
            "an Ultra Disk has no cache; remove its cachingType",
        ),
    ]
}

fn references() -> Vec<Rule> {
    vec![
        each(
            "networkInterfaces",
            "it",
            "it.privateIPConfigs ?? 0 >= 0",
            "privateIPConfigs must not be negative; leave it out for one address",
        ),
        matches(
            "capacityReservationGroupID",
            vm::ARM_ID,
            "must be the ARM ID of a capacity reservation group",
        ),
        matches(
            "virtualMachineScaleSetID",
            "(?i)^(azure://)?/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Compute/virtualMachineScaleSets/[^/]+$",
            "must be an ARM ID that ends in /Microsoft.Compute/virtualMachineScaleSets/<name>",
        ),
    ]
}

/// CAPZ stored its defaults, and a manifest that is applied again takes them out of lists.
fn updates() -> Vec<Rule> {
    let caching = |disk: &str| {
        format!(
            "(has({disk}.cachingType) ? {disk}.cachingType : \
             {disk}.managedDisk.storageAccountType ?? '' == 'UltraSSD_LRS' ? 'None' : 'ReadWrite')"
        )
    };
    // A default LUN is below the number of disks.
    let disks = format!(
        "$dataDisks.map(it, it.nameSuffix) == $old.dataDisks.map(it, it.nameSuffix) && \
         $dataDisks.all(it, $old.dataDisks.all(was, it.nameSuffix != was.nameSuffix || \
         it.diskSizeGB == was.diskSizeGB && it.managedDisk ?? null == was.managedDisk ?? null && {} == {} && \
         (has(it.lun) && has(was.lun) ? it.lun == was.lun : it.lun ?? 0 + was.lun ?? 0 < size($dataDisks))))",
        caching("it"),
        caching("was"),
    );
    let same = |value: &str| format!("({value}) == ({})", value.replace('$', "$old."));
    let eviction = same(
        "has($spotVMOptions.evictionPolicy) ? $spotVMOptions.evictionPolicy : \
         has($osDisk.diffDiskSettings) ? 'Delete' : 'Deallocate'",
    );
    // CAPZ stored 0.05 as 50m.
    let price = same(
        "[$spotVMOptions].map(it, quantity(string(it.maxPrice ?? '-1')).asApproximateFloat())",
    );
    let diagnostics = [
        same("has($diagnostics.boot) ? $diagnostics.boot.storageAccountType : 'Managed'"),
        same("$diagnostics.boot.userManaged.storageAccountURI"),
    ];
    vec![
        immutable_block("image"),
        immutable_block("osDisk"),
        immutable_block("securityProfile"),
        immutable_block("systemAssignedIdentityRole"),
        immutable("userAssignedIdentities"),
        rule("dataDisks", disks, IMMUTABLE),
        rule(
            "spotVMOptions",
            format!(
                "has($spotVMOptions) == has($old.spotVMOptions) && \
                 (!has($spotVMOptions) || {eviction} && {price})"
            ),
            IMMUTABLE,
        ),
        rule("diagnostics", diagnostics.join(" && "), IMMUTABLE),
        // A machine that waits for its subnet to be named can still be given one.
        rule(
            "networkInterfaces",
            "variables.nicOptions == variables.oldNicOptions && \
             (variables.subnets == variables.oldSubnets || variables.oldSubnets == [''])",
            IMMUTABLE,
        ),
    ]
}

/// Cluster API replaces machines when a template's name changes, and not when its content does.
fn templates() -> Vec<Rule> {
    const PER_MACHINE: &str =
        "each machine needs a name of its own; remove this to have one derived";
    let plain = ["vmSize", "failureDomain", "providerID", "dnsServers", "vmExtensions"];
    let rules = [
        rule("roleAssignmentName", "$roleAssignmentName == ''", PER_MACHINE),
        rule(
            "systemAssignedIdentityRole.name",
            "$systemAssignedIdentityRole.name == ''",
            PER_MACHINE,
        ),
        rule("networkInterfaces", "variables.subnets == variables.oldSubnets", IMMUTABLE),
        rule(
            "disableVMBootstrapExtension",
            "(!has($disableVMBootstrapExtension) || $disableVMBootstrapExtension) == \
             (!has($old.disableVMBootstrapExtension) || $old.disableVMBootstrapExtension)",
            IMMUTABLE,
        ),
        immutable_block("additionalTags"),
        immutable_block("additionalCapabilities"),
    ];
    rules.into_iter().chain(plain.map(immutable)).map(Rule::only_in_templates).collect()
}
