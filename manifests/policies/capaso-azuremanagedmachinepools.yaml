# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capaso-azuremanagedmachinepools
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
      - azuremanagedmachinepools
  validations:
  - expression: "!(has(object.spec.sku) && dyn(object.spec.sku) != null) && (has(object.spec.name) && dyn(object.spec.name) != null ? object.spec.name : '') == '' || variables.name.matches('^[a-z][a-z0-9]*$') && size(variables.name) <= ((has(object.spec.osType) && dyn(object.spec.osType) != null ? object.spec.osType : '') == 'Windows' ? 6 : 12)"
    message: "spec.name: AKS takes up to 12 lower-case letters and digits (6 for Windows), starting with a letter; set spec.name to such a name, since it defaults to metadata.name, or under a ClusterClass to the name of the template"
  - expression: "(has(object.spec.mode) && dyn(object.spec.mode) != null ? object.spec.mode : '') != 'System' || (has(object.spec.osType) && dyn(object.spec.osType) != null ? object.spec.osType : '') != 'Windows'"
    message: "spec.mode: a System pool must run Linux; make this a User pool"
  - expression: "!(has(object.spec.scaling) && dyn(object.spec.scaling) != null && has(object.spec.scaling.maxSize) && dyn(object.spec.scaling.maxSize) != null) || (has(object.spec.scaling) && dyn(object.spec.scaling) != null && has(object.spec.scaling.minSize) && dyn(object.spec.scaling.minSize) != null ? object.spec.scaling.minSize : 0) <= (has(object.spec.scaling) && dyn(object.spec.scaling) != null && has(object.spec.scaling.maxSize) && dyn(object.spec.scaling.maxSize) != null ? object.spec.scaling.maxSize : 0)"
    message: "spec.scaling.minSize: must not be above maxSize; lower it, or raise maxSize"
  - expression: "(has(object.spec.subnetName) && dyn(object.spec.subnetName) != null ? object.spec.subnetName : '') == '' || (has(object.spec.subnetName) && dyn(object.spec.subnetName) != null ? object.spec.subnetName : '').matches('^[a-zA-Z0-9][a-zA-Z0-9._-]{0,78}[a-zA-Z0-9]$')"
    message: "spec.subnetName: must be 2 to 80 letters, digits, dots, hyphens or underscores, with a letter or digit at each end"
  - expression: "(has(object.spec.nodePublicIPPrefixID) && dyn(object.spec.nodePublicIPPrefixID) != null ? object.spec.nodePublicIPPrefixID : '') == '' || (has(object.spec.nodePublicIPPrefixID) && dyn(object.spec.nodePublicIPPrefixID) != null ? object.spec.nodePublicIPPrefixID : '').matches('(?i)^/?subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/publicIPPrefixes/[^/]+$')"
    message: "spec.nodePublicIPPrefixID: must be the ARM ID of a public IP prefix, ending in /Microsoft.Network/publicIPPrefixes/<name>"
  - expression: "(has(object.spec.nodeLabels) && dyn(object.spec.nodeLabels) != null ? dyn(object.spec.nodeLabels) : {}).all(key, !key.startsWith('kubernetes.azure.com'))"
    message: "spec.nodeLabels: the prefix kubernetes.azure.com belongs to AKS; use another"
  - expression: "(has(object.spec.kubeletConfig) && dyn(object.spec.kubeletConfig) != null && has(object.spec.kubeletConfig.cpuCfsQuotaPeriod) && dyn(object.spec.kubeletConfig.cpuCfsQuotaPeriod) != null ? object.spec.kubeletConfig.cpuCfsQuotaPeriod : '') == '' || (has(object.spec.kubeletConfig) && dyn(object.spec.kubeletConfig) != null && has(object.spec.kubeletConfig.cpuCfsQuotaPeriod) && dyn(object.spec.kubeletConfig.cpuCfsQuotaPeriod) != null ? object.spec.kubeletConfig.cpuCfsQuotaPeriod : '').matches('ms$')"
    message: "spec.kubeletConfig.cpuCfsQuotaPeriod: must be in milliseconds, such as 100ms"
  - expression: "(has(object.spec.kubeletConfig) && dyn(object.spec.kubeletConfig) != null && has(object.spec.kubeletConfig.allowedUnsafeSysctls) && dyn(object.spec.kubeletConfig.allowedUnsafeSysctls) != null ? object.spec.kubeletConfig.allowedUnsafeSysctls : []).all(name, name.matches('^(kernel[.](shm.+|msg.+|sem)|fs[.]mqueue[.].+|net[.].+)$'))"
    message: "spec.kubeletConfig.allowedUnsafeSysctls: may only hold kernel.shm*, kernel.msg*, kernel.sem, fs.mqueue.* and net.*; remove the others"
  - expression: >-
      variables.portRange == '' || variables.portRange.matches('^[0-9]{1,5}
      [0-9]{1,5}$') && [variables.portRange.split(' ').map(port, int(port))].all(ports, ports[0]
      <= ports[1] && ports[0] >= 1024 && ports[0] <= 60999 && ports[1] >= 32768 &&
      ports[1] <= 65000)
    message: "spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange: must be two ports in order, the first from 1024 to 60999 and the last from 32768 to 65000, such as \"32768 60999\""
  - expression: "(has(object.spec.name) && dyn(object.spec.name) != null ? object.spec.name : '') == (has(variables.old.spec.name) && dyn(variables.old.spec.name) != null ? variables.old.spec.name : '') || (has(object.spec.name) && dyn(object.spec.name) != null ? object.spec.name : '') + (has(variables.old.spec.name) && dyn(variables.old.spec.name) != null ? variables.old.spec.name : '') == variables.defaultName && '' in [(has(object.spec.name) && dyn(object.spec.name) != null ? object.spec.name : ''), (has(variables.old.spec.name) && dyn(variables.old.spec.name) != null ? variables.old.spec.name : '')]"
    message: "spec.name: cannot be changed; restore the earlier value, or replace this object"
  - expression: "sets.equivalent((has(object.spec.availabilityZones) && dyn(object.spec.availabilityZones) != null ? object.spec.availabilityZones : []), (has(variables.old.spec.availabilityZones) && dyn(variables.old.spec.availabilityZones) != null ? variables.old.spec.availabilityZones : []))"
    message: "spec.availabilityZones: cannot be changed; restore the earlier value, or replace this object"
  - expression: "[[(has(object.spec.kubeletConfig) && dyn(object.spec.kubeletConfig) != null ? dyn(object.spec.kubeletConfig) : {}), (has(variables.old.spec.kubeletConfig) && dyn(variables.old.spec.kubeletConfig) != null ? dyn(variables.old.spec.kubeletConfig) : {})], [(has(variables.old.spec.kubeletConfig) && dyn(variables.old.spec.kubeletConfig) != null ? dyn(variables.old.spec.kubeletConfig) : {}), (has(object.spec.kubeletConfig) && dyn(object.spec.kubeletConfig) != null ? dyn(object.spec.kubeletConfig) : {})]].all(pair, pair[0].all(key, dyn(pair[0][key]) in [dyn(null), dyn(''), dyn([]), dyn({})] || key in pair[1] && pair[0][key] == pair[1][key]))"
    message: "spec.kubeletConfig: cannot be changed; restore the earlier value, or replace this object"
  - expression: "[[(has(object.spec.linuxOSConfig) && dyn(object.spec.linuxOSConfig) != null ? dyn(object.spec.linuxOSConfig) : {}), (has(variables.old.spec.linuxOSConfig) && dyn(variables.old.spec.linuxOSConfig) != null ? dyn(variables.old.spec.linuxOSConfig) : {})], [(has(variables.old.spec.linuxOSConfig) && dyn(variables.old.spec.linuxOSConfig) != null ? dyn(variables.old.spec.linuxOSConfig) : {}), (has(object.spec.linuxOSConfig) && dyn(object.spec.linuxOSConfig) != null ? dyn(object.spec.linuxOSConfig) : {})]].all(pair, pair[0].all(key, key == 'sysctls' || dyn(pair[0][key]) in [dyn(null), dyn(''), dyn([]), dyn({})] || key in pair[1] && pair[0][key] == pair[1][key])) && [[(has(object.spec.linuxOSConfig) && dyn(object.spec.linuxOSConfig) != null && has(object.spec.linuxOSConfig.sysctls) && dyn(object.spec.linuxOSConfig.sysctls) != null ? dyn(object.spec.linuxOSConfig.sysctls) : {}), (has(variables.old.spec.linuxOSConfig) && dyn(variables.old.spec.linuxOSConfig) != null && has(variables.old.spec.linuxOSConfig.sysctls) && dyn(variables.old.spec.linuxOSConfig.sysctls) != null ? dyn(variables.old.spec.linuxOSConfig.sysctls) : {})], [(has(variables.old.spec.linuxOSConfig) && dyn(variables.old.spec.linuxOSConfig) != null && has(variables.old.spec.linuxOSConfig.sysctls) && dyn(variables.old.spec.linuxOSConfig.sysctls) != null ? dyn(variables.old.spec.linuxOSConfig.sysctls) : {}), (has(object.spec.linuxOSConfig) && dyn(object.spec.linuxOSConfig) != null && has(object.spec.linuxOSConfig.sysctls) && dyn(object.spec.linuxOSConfig.sysctls) != null ? dyn(object.spec.linuxOSConfig.sysctls) : {})]].all(pair, pair[0].all(key, dyn(pair[0][key]) in [dyn(null), dyn(''), dyn([]), dyn({})] || key in pair[1] && pair[0][key] == pair[1][key]))"
    message: "spec.linuxOSConfig: cannot be changed; restore the earlier value, or replace this object"
  variables:
  - expression: "oldObject == null ? object : oldObject"
    name: old
  - expression: "has(dyn(variables.old.metadata).annotations) && 'capaso/pinned' in dyn(variables.old.metadata).annotations ? dyn(variables.old.metadata).annotations['capaso/pinned'] : ''"
    name: pinned
  - expression: "has(dyn(variables.old.metadata).annotations) && 'cluster.x-k8s.io/cloned-from-name' in dyn(variables.old.metadata).annotations ? dyn(variables.old.metadata).annotations['cluster.x-k8s.io/cloned-from-name'] : ''"
    name: template
  - expression: "variables.template != '' ? variables.template : object.metadata.name"
    name: namesake
  - expression: "[variables.pinned.find('\"spec.name\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : variables.namesake)[0]"
    name: defaultName
  - expression: "(has(object.spec.name) && dyn(object.spec.name) != null ? object.spec.name : '') != '' ? (has(object.spec.name) && dyn(object.spec.name) != null ? object.spec.name : '') : variables.defaultName"
    name: name
  - expression: "(has(object.spec.linuxOSConfig) && dyn(object.spec.linuxOSConfig) != null && has(object.spec.linuxOSConfig.sysctls) && dyn(object.spec.linuxOSConfig.sysctls) != null && has(object.spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange) && dyn(object.spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange) != null ? object.spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange : '')"
    name: portRange
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capaso-azuremanagedmachinepools
spec:
  policyName: capaso-azuremanagedmachinepools
  validationActions:
  - Deny
