# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capaso-azuremanagedmachinepooltemplates
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject == null || [dyn(object.spec), dyn(oldObject.spec)].exists(spec,
      spec.exists(field, !(field in ['controlPlaneEndpoint', 'providerID',
      'providerIDList']) && !(field in dyn(object.spec) && field in dyn(oldObject.spec) &&
      dyn(object.spec)[field] == dyn(oldObject.spec)[field])))
    name: user-changed-spec
  matchConstraints:
    resourceRules:
    - apiGroups:
      - infrastructure.cluster.x-k8s.io
      apiVersions:
      - v1beta1
      operations:
      - CREATE
      - UPDATE
      resources:
      - azuremanagedmachinepooltemplates
  validations:
  - expression: "(has(object.spec.template.spec.sku) && dyn(object.spec.template.spec.sku) != null ? object.spec.template.spec.sku : '') == (has(variables.old.spec.template.spec.sku) && dyn(variables.old.spec.template.spec.sku) != null ? variables.old.spec.template.spec.sku : '')"
    message: "spec.template.spec.sku: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.osType) && dyn(object.spec.template.spec.osType) != null ? object.spec.template.spec.osType : '') == (has(variables.old.spec.template.spec.osType) && dyn(variables.old.spec.template.spec.osType) != null ? variables.old.spec.template.spec.osType : '')"
    message: "spec.template.spec.osType: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.osDiskSizeGB) && dyn(object.spec.template.spec.osDiskSizeGB) != null ? object.spec.template.spec.osDiskSizeGB : 0) == (has(variables.old.spec.template.spec.osDiskSizeGB) && dyn(variables.old.spec.template.spec.osDiskSizeGB) != null ? variables.old.spec.template.spec.osDiskSizeGB : 0)"
    message: "spec.template.spec.osDiskSizeGB: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.osDiskType) && dyn(object.spec.template.spec.osDiskType) != null ? object.spec.template.spec.osDiskType : '') == (has(variables.old.spec.template.spec.osDiskType) && dyn(variables.old.spec.template.spec.osDiskType) != null ? variables.old.spec.template.spec.osDiskType : '')"
    message: "spec.template.spec.osDiskType: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.maxPods) && dyn(object.spec.template.spec.maxPods) != null ? object.spec.template.spec.maxPods : 0) == (has(variables.old.spec.template.spec.maxPods) && dyn(variables.old.spec.template.spec.maxPods) != null ? variables.old.spec.template.spec.maxPods : 0)"
    message: "spec.template.spec.maxPods: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.enableUltraSSD) && dyn(object.spec.template.spec.enableUltraSSD) != null ? object.spec.template.spec.enableUltraSSD : false) == (has(variables.old.spec.template.spec.enableUltraSSD) && dyn(variables.old.spec.template.spec.enableUltraSSD) != null ? variables.old.spec.template.spec.enableUltraSSD : false)"
    message: "spec.template.spec.enableUltraSSD: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.enableNodePublicIP) && dyn(object.spec.template.spec.enableNodePublicIP) != null ? object.spec.template.spec.enableNodePublicIP : false) == (has(variables.old.spec.template.spec.enableNodePublicIP) && dyn(variables.old.spec.template.spec.enableNodePublicIP) != null ? variables.old.spec.template.spec.enableNodePublicIP : false)"
    message: "spec.template.spec.enableNodePublicIP: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.nodePublicIPPrefixID) && dyn(object.spec.template.spec.nodePublicIPPrefixID) != null ? object.spec.template.spec.nodePublicIPPrefixID : '') == (has(variables.old.spec.template.spec.nodePublicIPPrefixID) && dyn(variables.old.spec.template.spec.nodePublicIPPrefixID) != null ? variables.old.spec.template.spec.nodePublicIPPrefixID : '')"
    message: "spec.template.spec.nodePublicIPPrefixID: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.scaleSetPriority) && dyn(object.spec.template.spec.scaleSetPriority) != null ? object.spec.template.spec.scaleSetPriority : '') == (has(variables.old.spec.template.spec.scaleSetPriority) && dyn(variables.old.spec.template.spec.scaleSetPriority) != null ? variables.old.spec.template.spec.scaleSetPriority : '') || (has(object.spec.template.spec.scaleSetPriority) && dyn(object.spec.template.spec.scaleSetPriority) != null ? object.spec.template.spec.scaleSetPriority : '') + (has(variables.old.spec.template.spec.scaleSetPriority) && dyn(variables.old.spec.template.spec.scaleSetPriority) != null ? variables.old.spec.template.spec.scaleSetPriority : '') == 'Regular' && '' in [(has(object.spec.template.spec.scaleSetPriority) && dyn(object.spec.template.spec.scaleSetPriority) != null ? object.spec.template.spec.scaleSetPriority : ''), (has(variables.old.spec.template.spec.scaleSetPriority) && dyn(variables.old.spec.template.spec.scaleSetPriority) != null ? variables.old.spec.template.spec.scaleSetPriority : '')]"
    message: "spec.template.spec.scaleSetPriority: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.kubeletDiskType) && dyn(object.spec.template.spec.kubeletDiskType) != null ? object.spec.template.spec.kubeletDiskType : '') == (has(variables.old.spec.template.spec.kubeletDiskType) && dyn(variables.old.spec.template.spec.kubeletDiskType) != null ? variables.old.spec.template.spec.kubeletDiskType : '') || (has(object.spec.template.spec.kubeletDiskType) && dyn(object.spec.template.spec.kubeletDiskType) != null ? object.spec.template.spec.kubeletDiskType : '') + (has(variables.old.spec.template.spec.kubeletDiskType) && dyn(variables.old.spec.template.spec.kubeletDiskType) != null ? variables.old.spec.template.spec.kubeletDiskType : '') == 'OS' && '' in [(has(object.spec.template.spec.kubeletDiskType) && dyn(object.spec.template.spec.kubeletDiskType) != null ? object.spec.template.spec.kubeletDiskType : ''), (has(variables.old.spec.template.spec.kubeletDiskType) && dyn(variables.old.spec.template.spec.kubeletDiskType) != null ? variables.old.spec.template.spec.kubeletDiskType : '')]"
    message: "spec.template.spec.kubeletDiskType: cannot be changed; restore the earlier value, or replace this object"
  - expression: "!(has(variables.old.spec.template.spec.enableFIPS) && dyn(variables.old.spec.template.spec.enableFIPS) != null) || (has(object.spec.template.spec.enableFIPS) && dyn(object.spec.template.spec.enableFIPS) != null ? object.spec.template.spec.enableFIPS : false) == (has(variables.old.spec.template.spec.enableFIPS) && dyn(variables.old.spec.template.spec.enableFIPS) != null ? variables.old.spec.template.spec.enableFIPS : false)"
    message: "spec.template.spec.enableFIPS: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(variables.old.spec.template.spec.subnetName) && dyn(variables.old.spec.template.spec.subnetName) != null ? variables.old.spec.template.spec.subnetName : '') == '' || (has(object.spec.template.spec.subnetName) && dyn(object.spec.template.spec.subnetName) != null ? object.spec.template.spec.subnetName : '') == (has(variables.old.spec.template.spec.subnetName) && dyn(variables.old.spec.template.spec.subnetName) != null ? variables.old.spec.template.spec.subnetName : '')"
    message: "spec.template.spec.subnetName: cannot be changed; restore the earlier value, or replace this object"
  - expression: "!(has(object.spec.template.spec.sku) && dyn(object.spec.template.spec.sku) != null) && (has(object.spec.template.spec.name) && dyn(object.spec.template.spec.name) != null ? object.spec.template.spec.name : '') == '' || variables.name.matches('^[a-z][a-z0-9]*$') && size(variables.name) <= ((has(object.spec.template.spec.osType) && dyn(object.spec.template.spec.osType) != null ? object.spec.template.spec.osType : '') == 'Windows' ? 6 : 12)"
    message: "spec.template.spec.name: AKS takes up to 12 lower-case letters and digits (6 for Windows), starting with a letter; set spec.name to such a name, since it defaults to metadata.name, or under a ClusterClass to the name of the template"
  - expression: "(has(object.spec.template.spec.mode) && dyn(object.spec.template.spec.mode) != null ? object.spec.template.spec.mode : '') != 'System' || (has(object.spec.template.spec.osType) && dyn(object.spec.template.spec.osType) != null ? object.spec.template.spec.osType : '') != 'Windows'"
    message: "spec.template.spec.mode: a System pool must run Linux; make this a User pool"
  - expression: "!(has(object.spec.template.spec.scaling) && dyn(object.spec.template.spec.scaling) != null && has(object.spec.template.spec.scaling.maxSize) && dyn(object.spec.template.spec.scaling.maxSize) != null) || (has(object.spec.template.spec.scaling) && dyn(object.spec.template.spec.scaling) != null && has(object.spec.template.spec.scaling.minSize) && dyn(object.spec.template.spec.scaling.minSize) != null ? object.spec.template.spec.scaling.minSize : 0) <= (has(object.spec.template.spec.scaling) && dyn(object.spec.template.spec.scaling) != null && has(object.spec.template.spec.scaling.maxSize) && dyn(object.spec.template.spec.scaling.maxSize) != null ? object.spec.template.spec.scaling.maxSize : 0)"
    message: "spec.template.spec.scaling.minSize: must not be above maxSize; lower it, or raise maxSize"
  - expression: "(has(object.spec.template.spec.nodePublicIPPrefixID) && dyn(object.spec.template.spec.nodePublicIPPrefixID) != null ? object.spec.template.spec.nodePublicIPPrefixID : '') == '' || (has(object.spec.template.spec.nodePublicIPPrefixID) && dyn(object.spec.template.spec.nodePublicIPPrefixID) != null ? object.spec.template.spec.nodePublicIPPrefixID : '').matches('(?i)^/?subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/publicIPPrefixes/[^/]+$')"
    message: "spec.template.spec.nodePublicIPPrefixID: must be the ARM ID of a public IP prefix, ending in /Microsoft.Network/publicIPPrefixes/<name>"
  - expression: "(has(object.spec.template.spec.nodeLabels) && dyn(object.spec.template.spec.nodeLabels) != null ? dyn(object.spec.template.spec.nodeLabels) : {}).all(key, !key.startsWith('kubernetes.azure.com'))"
    message: "spec.template.spec.nodeLabels: the prefix kubernetes.azure.com belongs to AKS; use another"
  - expression: "(has(object.spec.template.spec.kubeletConfig) && dyn(object.spec.template.spec.kubeletConfig) != null && has(object.spec.template.spec.kubeletConfig.cpuCfsQuotaPeriod) && dyn(object.spec.template.spec.kubeletConfig.cpuCfsQuotaPeriod) != null ? object.spec.template.spec.kubeletConfig.cpuCfsQuotaPeriod : '') == '' || (has(object.spec.template.spec.kubeletConfig) && dyn(object.spec.template.spec.kubeletConfig) != null && has(object.spec.template.spec.kubeletConfig.cpuCfsQuotaPeriod) && dyn(object.spec.template.spec.kubeletConfig.cpuCfsQuotaPeriod) != null ? object.spec.template.spec.kubeletConfig.cpuCfsQuotaPeriod : '').matches('ms$')"
    message: "spec.template.spec.kubeletConfig.cpuCfsQuotaPeriod: must be in milliseconds, such as 100ms"
  - expression: "(has(object.spec.template.spec.kubeletConfig) && dyn(object.spec.template.spec.kubeletConfig) != null && has(object.spec.template.spec.kubeletConfig.allowedUnsafeSysctls) && dyn(object.spec.template.spec.kubeletConfig.allowedUnsafeSysctls) != null ? object.spec.template.spec.kubeletConfig.allowedUnsafeSysctls : []).all(name, name.matches('^(kernel[.](shm.+|msg.+|sem)|fs[.]mqueue[.].+|net[.].+)$'))"
    message: "spec.template.spec.kubeletConfig.allowedUnsafeSysctls: may only hold kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* and net.*; remove the others"
  - expression: >-
      variables.portRange == '' || variables.portRange.matches('^[0-9]{1,5}
      [0-9]{1,5}$') && [variables.portRange.split(' ').map(port, int(port))].all(ports, ports[0]
      <= ports[1] && ports[0] >= 1024 && ports[0] <= 60999 && ports[1] >= 32768 &&
      ports[1] <= 65000)
    message: "spec.template.spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange: must be two ports in order, the first from 1024 to 60999 and the last from 32768 to 65000, such as \"32768 60999\""
  - expression: "(has(object.spec.template.spec.name) && dyn(object.spec.template.spec.name) != null ? object.spec.template.spec.name : '') == (has(variables.old.spec.template.spec.name) && dyn(variables.old.spec.template.spec.name) != null ? variables.old.spec.template.spec.name : '') || (has(object.spec.template.spec.name) && dyn(object.spec.template.spec.name) != null ? object.spec.template.spec.name : '') + (has(variables.old.spec.template.spec.name) && dyn(variables.old.spec.template.spec.name) != null ? variables.old.spec.template.spec.name : '') == variables.defaultName && '' in [(has(object.spec.template.spec.name) && dyn(object.spec.template.spec.name) != null ? object.spec.template.spec.name : ''), (has(variables.old.spec.template.spec.name) && dyn(variables.old.spec.template.spec.name) != null ? variables.old.spec.template.spec.name : '')]"
    message: "spec.template.spec.name: cannot be changed; restore the earlier value, or replace this object"
  - expression: "sets.equivalent((has(object.spec.template.spec.availabilityZones) && dyn(object.spec.template.spec.availabilityZones) != null ? object.spec.template.spec.availabilityZones : []), (has(variables.old.spec.template.spec.availabilityZones) && dyn(variables.old.spec.template.spec.availabilityZones) != null ? variables.old.spec.template.spec.availabilityZones : []))"
    message: "spec.template.spec.availabilityZones: cannot be changed; restore the earlier value, or replace this object"
  - expression: "[[(has(object.spec.template.spec.kubeletConfig) && dyn(object.spec.template.spec.kubeletConfig) != null ? dyn(object.spec.template.spec.kubeletConfig) : {}), (has(variables.old.spec.template.spec.kubeletConfig) && dyn(variables.old.spec.template.spec.kubeletConfig) != null ? dyn(variables.old.spec.template.spec.kubeletConfig) : {})], [(has(variables.old.spec.template.spec.kubeletConfig) && dyn(variables.old.spec.template.spec.kubeletConfig) != null ? dyn(variables.old.spec.template.spec.kubeletConfig) : {}), (has(object.spec.template.spec.kubeletConfig) && dyn(object.spec.template.spec.kubeletConfig) != null ? dyn(object.spec.template.spec.kubeletConfig) : {})]].all(pair, pair[0].all(key, dyn(pair[0][key]) in [dyn(null), dyn(''), dyn([]), dyn({})] || key in pair[1] && pair[0][key] == pair[1][key]))"
    message: "spec.template.spec.kubeletConfig: cannot be changed; restore the earlier value, or replace this object"
  - expression: "[[(has(object.spec.template.spec.linuxOSConfig) && dyn(object.spec.template.spec.linuxOSConfig) != null ? dyn(object.spec.template.spec.linuxOSConfig) : {}), (has(variables.old.spec.template.spec.linuxOSConfig) && dyn(variables.old.spec.template.spec.linuxOSConfig) != null ? dyn(variables.old.spec.template.spec.linuxOSConfig) : {})], [(has(variables.old.spec.template.spec.linuxOSConfig) && dyn(variables.old.spec.template.spec.linuxOSConfig) != null ? dyn(variables.old.spec.template.spec.linuxOSConfig) : {}), (has(object.spec.template.spec.linuxOSConfig) && dyn(object.spec.template.spec.linuxOSConfig) != null ? dyn(object.spec.template.spec.linuxOSConfig) : {})]].all(pair, pair[0].all(key, key == 'sysctls' || dyn(pair[0][key]) in [dyn(null), dyn(''), dyn([]), dyn({})] || key in pair[1] && pair[0][key] == pair[1][key])) && [[(has(object.spec.template.spec.linuxOSConfig) && dyn(object.spec.template.spec.linuxOSConfig) != null && has(object.spec.template.spec.linuxOSConfig.sysctls) && dyn(object.spec.template.spec.linuxOSConfig.sysctls) != null ? dyn(object.spec.template.spec.linuxOSConfig.sysctls) : {}), (has(variables.old.spec.template.spec.linuxOSConfig) && dyn(variables.old.spec.template.spec.linuxOSConfig) != null && has(variables.old.spec.template.spec.linuxOSConfig.sysctls) && dyn(variables.old.spec.template.spec.linuxOSConfig.sysctls) != null ? dyn(variables.old.spec.template.spec.linuxOSConfig.sysctls) : {})], [(has(variables.old.spec.template.spec.linuxOSConfig) && dyn(variables.old.spec.template.spec.linuxOSConfig) != null && has(variables.old.spec.template.spec.linuxOSConfig.sysctls) && dyn(variables.old.spec.template.spec.linuxOSConfig.sysctls) != null ? dyn(variables.old.spec.template.spec.linuxOSConfig.sysctls) : {}), (has(object.spec.template.spec.linuxOSConfig) && dyn(object.spec.template.spec.linuxOSConfig) != null && has(object.spec.template.spec.linuxOSConfig.sysctls) && dyn(object.spec.template.spec.linuxOSConfig.sysctls) != null ? dyn(object.spec.template.spec.linuxOSConfig.sysctls) : {})]].all(pair, pair[0].all(key, dyn(pair[0][key]) in [dyn(null), dyn(''), dyn([]), dyn({})] || key in pair[1] && pair[0][key] == pair[1][key]))"
    message: "spec.template.spec.linuxOSConfig: cannot be changed; restore the earlier value, or replace this object"
  variables:
  - expression: "oldObject == null || (has(request.dryRun) && dyn(request.dryRun) != null) && request.dryRun && (has(object.metadata.annotations) && dyn(object.metadata.annotations) != null) && 'topology.cluster.x-k8s.io/dry-run' in object.metadata.annotations ? object : oldObject"
    name: old
  - expression: "has(dyn(variables.old.metadata).annotations) && 'capaso/pinned' in dyn(variables.old.metadata).annotations ? dyn(variables.old.metadata).annotations['capaso/pinned'] : ''"
    name: pinned
  - expression: object.metadata.name
    name: template
  - expression: "variables.template != '' ? variables.template : object.metadata.name"
    name: namesake
  - expression: "[variables.pinned.find('\"spec.name\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : variables.namesake)[0]"
    name: defaultName
  - expression: "(has(object.spec.template.spec.name) && dyn(object.spec.template.spec.name) != null ? object.spec.template.spec.name : '') != '' ? (has(object.spec.template.spec.name) && dyn(object.spec.template.spec.name) != null ? object.spec.template.spec.name : '') : variables.defaultName"
    name: name
  - expression: "(has(object.spec.template.spec.linuxOSConfig) && dyn(object.spec.template.spec.linuxOSConfig) != null && has(object.spec.template.spec.linuxOSConfig.sysctls) && dyn(object.spec.template.spec.linuxOSConfig.sysctls) != null && has(object.spec.template.spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange) && dyn(object.spec.template.spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange) != null ? object.spec.template.spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange : '')"
    name: portRange
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capaso-azuremanagedmachinepooltemplates
spec:
  policyName: capaso-azuremanagedmachinepooltemplates
  validationActions:
  - Deny
