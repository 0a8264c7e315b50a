//! The rules of AzureManagedMachinePool.

use super::{
    IMMUTABLE, Rule, Rules, between, immutable, immutable_block, immutable_blocks,
    immutable_once_set, immutable_or, matches, pinned_or, rule,
};

pub fn rules() -> Rules {
    Rules {
        in_schema: in_schema(),
        in_policy: in_policy(),
        variables: vec![
            ("defaultName", pinned_or("name", "variables.namesake")),
            ("name", "$name != '' ? $name : variables.defaultName".into()),
            ("portRange", "$linuxOSConfig.sysctls.netIpv4IPLocalPortRange".into()),
        ],
    }
}

fn in_schema() -> Vec<Rule> {
    vec![
        between("maxPods", 10, 250),
        rule(
            "nodePublicIPPrefixID",
            "$nodePublicIPPrefixID == '' || $enableNodePublicIP",
            "needs public addresses; set enableNodePublicIP to true",
        ),
        rule(
            "kubeletConfig.imageGcLowThreshold",
            "!has($kubeletConfig.imageGcHighThreshold) || \
             $kubeletConfig.imageGcLowThreshold <= $kubeletConfig.imageGcHighThreshold",
            "must not be above imageGcHighThreshold; lower it",
        ),
        rule(
            "linuxOSConfig.swapFileSizeMB",
            "!has($linuxOSConfig.swapFileSizeMB) || \
             has($kubeletConfig.failSwapOn) && !$kubeletConfig.failSwapOn",
            "needs a kubelet that tolerates swap; set kubeletConfig.failSwapOn to false",
        ),
        immutable("sku"),
        immutable("osType"),
        immutable("osDiskSizeGB"),
        immutable("osDiskType"),
        immutable("maxPods"),
        immutable("enableUltraSSD"),
        immutable("enableNodePublicIP"),
        immutable("nodePublicIPPrefixID"),
        immutable_or("scaleSetPriority", "'Regular'"),
        immutable_or("kubeletDiskType", "'OS'"),
        immutable_once_set("enableFIPS"),
        immutable_once_set("enableEncryptionAtHost").not_in_templates(),
        // The default is in the control plane, which a rule cannot see.
        rule("subnetName", "$old.subnetName == '' || $subnetName == $old.subnetName", IMMUTABLE),
    ]
}

fn in_policy() -> Vec<Rule> {
    vec![
        // Only a template can lack a size. It is then a blank, whose name comes from a patch too.
        rule(
            "name",
            "!has($sku) && $name == '' || variables.name.matches('^[a-z][a-z0-9]*$') && \
             size(variables.name) <= ($osType == 'Windows' ? 6 : 12)",
            "AKS takes up to 12 lower-case letters and digits (6 for Windows), starting with a \
             letter; set spec.name to such a name, since it defaults to metadata.name, or under a \
             ClusterClass to the name of the template",
        ),
        rule(
            "mode",
            "$mode != 'System' || $osType != 'Windows'",
            "a System pool must run Linux; make this a User pool",
        ),
        rule(
            "scaling.minSize",
            "!has($scaling.maxSize) || $scaling.minSize <= $scaling.maxSize",
            "must not be above maxSize; lower it, or raise maxSize",
        ),
        matches(
            "subnetName",
            "^[a-zA-Z0-9][a-zA-Z0-9._-]{0,78}[a-zA-Z0-9]$",
            "must be 2 to 80 letters, digits, dots, hyphens or underscores, with a letter or digit at each end",
        ).not_in_templates(),
        matches(
            "nodePublicIPPrefixID",
            "(?i)^/?subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/publicIPPrefixes/[^/]+$",
            "must be the ARM ID of a public IP prefix, ending in /Microsoft.Network/publicIPPrefixes/<name>",
        ),
        rule(
            "nodeLabels",
            "$nodeLabels.all(key, !key.startsWith('kubernetes.azure.com'))",
            "the prefix kubernetes.azure.com belongs to AKS; use another",
        ),
        matches("kubeletConfig.cpuCfsQuotaPeriod", "ms$", "must be in milliseconds, such as 100ms"),
        rule(
            "kubeletConfig.allowedUnsafeSysctls",
            "$kubeletConfig.allowedUnsafeSysctls.all(name, \
             name.matches('^(kernel[.](shm.+|msg.+|sem)|fs[.]mqueue[.].+|net[.].+)$'))",
            "may only hold kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* and net.*; remove the others",
        ),
        rule(
            "linuxOSConfig.sysctls.netIpv4IPLocalPortRange",
            "variables.portRange == '' || variables.portRange.matches('^[0-9]{1,5} [0-9]{1,5}$') && \
             [variables.portRange.split(' ').map(port, int(port))].all(ports, ports[0] <= ports[1] && \
             ports[0] >= 1024 && ports[0] <= 60999 && ports[1] >= 32768 && ports[1] <= 65000)",
            "must be two ports in order, the first from 1024 to 60999 and the last from 32768 to \
             65000, such as \"32768 60999\"",
        ),
        immutable_or("name", "variables.defaultName"),
        rule(
            "availabilityZones",
            "sets.equivalent($availabilityZones, $old.availabilityZones)",
            IMMUTABLE,
        ),
        immutable_block("kubeletConfig"),
        immutable_blocks("linuxOSConfig", "sysctls"),
    ]
}
