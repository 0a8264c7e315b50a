# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capaso-azuremanagedcontrolplanetemplates
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject == null || [dyn(object.spec), dyn(oldObject.spec)].exists(spec,
      spec.exists(field, !(field in ['controlPlaneEndpoint', 'providerIDList']) && !(field
      in dyn(object.spec) && field in dyn(oldObject.spec) && dyn(object.spec)[field] ==
      dyn(oldObject.spec)[field])))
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
      - azuremanagedcontrolplanetemplates
  validations:
  - expression: "(has(object.spec.template.spec.location) ? object.spec.template.spec.location : '') == (has(variables.old.spec.template.spec.location) ? variables.old.spec.template.spec.location : '')"
    message: "spec.template.spec.location: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.networkPlugin) ? object.spec.template.spec.networkPlugin : '') == (has(variables.old.spec.template.spec.networkPlugin) ? variables.old.spec.template.spec.networkPlugin : '')"
    message: "spec.template.spec.networkPlugin: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.networkPolicy) ? object.spec.template.spec.networkPolicy : '') == (has(variables.old.spec.template.spec.networkPolicy) ? variables.old.spec.template.spec.networkPolicy : '')"
    message: "spec.template.spec.networkPolicy: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.loadBalancerSKU) ? object.spec.template.spec.loadBalancerSKU : '') == (has(variables.old.spec.template.spec.loadBalancerSKU) ? variables.old.spec.template.spec.loadBalancerSKU : '')"
    message: "spec.template.spec.loadBalancerSKU: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.managedByAKS) ? object.spec.template.spec.virtualNetwork.managedByAKS : false) == (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.managedByAKS) ? variables.old.spec.template.spec.virtualNetwork.managedByAKS : false)"
    message: "spec.template.spec.virtualNetwork.managedByAKS: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.enablePrivateCluster) ? object.spec.template.spec.apiServerAccessProfile.enablePrivateCluster : false) == (has(variables.old.spec.template.spec.apiServerAccessProfile) && has(variables.old.spec.template.spec.apiServerAccessProfile.enablePrivateCluster) ? variables.old.spec.template.spec.apiServerAccessProfile.enablePrivateCluster : false)"
    message: "spec.template.spec.apiServerAccessProfile.enablePrivateCluster: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.enablePrivateClusterPublicFQDN) ? object.spec.template.spec.apiServerAccessProfile.enablePrivateClusterPublicFQDN : false) == (has(variables.old.spec.template.spec.apiServerAccessProfile) && has(variables.old.spec.template.spec.apiServerAccessProfile.enablePrivateClusterPublicFQDN) ? variables.old.spec.template.spec.apiServerAccessProfile.enablePrivateClusterPublicFQDN : false)"
    message: "spec.template.spec.apiServerAccessProfile.enablePrivateClusterPublicFQDN: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.networkDataplane) ? object.spec.template.spec.networkDataplane : '') == (has(variables.old.spec.template.spec.networkDataplane) ? variables.old.spec.template.spec.networkDataplane : '') || (has(object.spec.template.spec.networkDataplane) ? object.spec.template.spec.networkDataplane : '') + (has(variables.old.spec.template.spec.networkDataplane) ? variables.old.spec.template.spec.networkDataplane : '') == 'azure' && '' in [(has(object.spec.template.spec.networkDataplane) ? object.spec.template.spec.networkDataplane : ''), (has(variables.old.spec.template.spec.networkDataplane) ? variables.old.spec.template.spec.networkDataplane : '')]"
    message: "spec.template.spec.networkDataplane: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.outboundType) ? object.spec.template.spec.outboundType : '') == (has(variables.old.spec.template.spec.outboundType) ? variables.old.spec.template.spec.outboundType : '') || (has(object.spec.template.spec.outboundType) ? object.spec.template.spec.outboundType : '') + (has(variables.old.spec.template.spec.outboundType) ? variables.old.spec.template.spec.outboundType : '') == 'loadBalancer' && '' in [(has(object.spec.template.spec.outboundType) ? object.spec.template.spec.outboundType : ''), (has(variables.old.spec.template.spec.outboundType) ? variables.old.spec.template.spec.outboundType : '')]"
    message: "spec.template.spec.outboundType: cannot be changed; restore the earlier value, or replace this object"
  - expression: "!(has(object.spec.template.spec.aadProfile)) || size((has(object.spec.template.spec.aadProfile) && has(object.spec.template.spec.aadProfile.adminGroupObjectIDs) ? object.spec.template.spec.aadProfile.adminGroupObjectIDs : [])) > 0 || size((has(variables.old.spec.template.spec.aadProfile) && has(variables.old.spec.template.spec.aadProfile.adminGroupObjectIDs) ? variables.old.spec.template.spec.aadProfile.adminGroupObjectIDs : [])) == 0"
    message: "spec.template.spec.aadProfile.adminGroupObjectIDs: cannot be emptied; keep at least one group"
  - expression: "!(has(variables.old.spec.template.spec.aadProfile)) || (has(object.spec.template.spec.aadProfile))"
    message: "spec.template.spec.aadProfile: cannot be removed, because AKS would keep it; put it back"
  - expression: "!(has(variables.old.spec.template.spec.securityProfile) && has(variables.old.spec.template.spec.securityProfile.azureKeyVaultKms)) || (has(object.spec.template.spec.securityProfile) && has(object.spec.template.spec.securityProfile.azureKeyVaultKms))"
    message: "spec.template.spec.securityProfile.azureKeyVaultKms: cannot be removed, because AKS would keep it; set enabled to false instead"
  - expression: "!(has(variables.old.spec.template.spec.securityProfile) && has(variables.old.spec.template.spec.securityProfile.defender)) || (has(object.spec.template.spec.securityProfile) && has(object.spec.template.spec.securityProfile.defender))"
    message: "spec.template.spec.securityProfile.defender: cannot be removed, because AKS would keep it; set securityMonitoring.enabled to false instead"
  - expression: "!(has(variables.old.spec.template.spec.securityProfile) && has(variables.old.spec.template.spec.securityProfile.imageCleaner)) || (has(object.spec.template.spec.securityProfile) && has(object.spec.template.spec.securityProfile.imageCleaner))"
    message: "spec.template.spec.securityProfile.imageCleaner: cannot be removed, because AKS would keep it; set enabled to false instead"
  - expression: "!(has(variables.old.spec.template.spec.securityProfile) && has(variables.old.spec.template.spec.securityProfile.workloadIdentity)) || (has(object.spec.template.spec.securityProfile) && has(object.spec.template.spec.securityProfile.workloadIdentity))"
    message: "spec.template.spec.securityProfile.workloadIdentity: cannot be removed, because AKS would keep it; set enabled to false instead"
  - expression: "!(has(variables.old.spec.template.spec.aadProfile) && has(variables.old.spec.template.spec.aadProfile.managed) ? variables.old.spec.template.spec.aadProfile.managed : false) || (has(object.spec.template.spec.aadProfile) && has(object.spec.template.spec.aadProfile.managed) ? object.spec.template.spec.aadProfile.managed : false)"
    message: "spec.template.spec.aadProfile.managed: cannot be turned off in AKS; keep it true"
  - expression: "!object.metadata.name.matches('microsoft|windows')"
    message: "metadata.name: Azure reserves the words microsoft and windows; choose a name without them"
  - expression: "(has(object.spec.template.spec.version) ? object.spec.template.spec.version : '') == '' || (has(object.spec.template.spec.version) ? object.spec.template.spec.version : '').matches('^v?(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}[-0-9a-zA-Z_.+]*$')"
    message: "spec.template.spec.version: must have three numbers, such as v1.33.2"
  - expression: "(has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.template.spec.apiServerAccessProfile.privateDNSZone : '') == '' || (has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.template.spec.apiServerAccessProfile.privateDNSZone : '').matches('(?i)^(system|none|/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/privateDnsZones/([a-z0-9-]{1,32}[.])?private(link)?[.][a-z0-9]+[.][a-z0-9.-]+)$')"
    message: "spec.template.spec.apiServerAccessProfile.privateDNSZone: must be System, None or the ARM ID of a zone with a name like privatelink.<region>.azmk8s.io, to which a subzone of up to 32 characters may be prefixed"
  - expression: "!(has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.template.spec.apiServerAccessProfile.privateDNSZone : '').startsWith('/') || (has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.enablePrivateCluster) ? object.spec.template.spec.apiServerAccessProfile.enablePrivateCluster : false)"
    message: "spec.template.spec.apiServerAccessProfile.privateDNSZone: a zone of your own needs a private cluster; set enablePrivateCluster to true"
  - expression: isCIDR(variables.vnetCIDR)
    message: "spec.template.spec.virtualNetwork.cidrBlock: must be an address range, such as 10.1.0.0/16"
  - expression: isCIDR(variables.subnetCIDR)
    message: "spec.template.spec.virtualNetwork.subnet.cidrBlock: must be an address range, such as 10.1.0.0/16"
  - expression: "!isCIDR(variables.vnetCIDR) || !isCIDR(variables.subnetCIDR) || cidr(variables.vnetCIDR).containsIP(variables.subnetCIDR.split('/')[0])"
    message: "spec.template.spec.virtualNetwork.subnet.cidrBlock: must be inside virtualNetwork.cidrBlock; set both, since each has its own default"
  - expression: "(has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.authorizedIPRanges) ? object.spec.template.spec.apiServerAccessProfile.authorizedIPRanges : []).all(range, isCIDR(range))"
    message: "spec.template.spec.apiServerAccessProfile.authorizedIPRanges: must hold address ranges; write a single address as 192.0.2.7/32"
  - expression: "variables.cluster == '' || (has(object.spec.template.spec.dnsServiceIP) ? object.spec.template.spec.dnsServiceIP : '') == '' || isIP((has(object.spec.template.spec.dnsServiceIP) ? object.spec.template.spec.dnsServiceIP : ''))"
    message: "spec.template.spec.dnsServiceIP: must be an IP address in the Cluster's service range, such as 10.0.0.10"
  - expression: variables.endpoints.all(endpoint, endpoint.name.matches('^[a-zA-Z0-9_.-]+$'))
    message: "spec.template.spec.virtualNetwork.subnet.privateEndpoints: each name must be letters, digits, dots, hyphens or underscores"
  - expression: >-
      variables.endpoints.all(endpoint, has(endpoint.privateLinkServiceConnections)
      && size(endpoint.privateLinkServiceConnections) > 0 &&
      endpoint.privateLinkServiceConnections.all(link, has(link.privateLinkServiceID) &&
      link.privateLinkServiceID.matches('(?i)subscriptions/.+/resourceGroups/.+/providers/.+/.+/.+')))
    message: "spec.template.spec.virtualNetwork.subnet.privateEndpoints: each needs privateLinkServiceConnections; give at least one, each with an ARM ID as its privateLinkServiceID"
  - expression: >-
      variables.endpoints.all(endpoint, !has(endpoint.privateIPAddresses) ||
      !isCIDR(variables.subnetCIDR) || endpoint.privateIPAddresses.all(address, isIP(address)
      && cidr(variables.subnetCIDR).containsIP(address)))
    message: "spec.template.spec.virtualNetwork.subnet.privateEndpoints: privateIPAddresses must be inside the subnet's cidrBlock; correct them, or let Azure choose"
  - expression: "(has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.maxEmptyBulkDelete) ? object.spec.template.spec.autoscalerProfile.maxEmptyBulkDelete : '') == '' || (has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.maxEmptyBulkDelete) ? object.spec.template.spec.autoscalerProfile.maxEmptyBulkDelete : '').matches('^[+]?[0-9]+$')"
    message: "spec.template.spec.autoscalerProfile.maxEmptyBulkDelete: must be a whole number from 0, such as \"10\""
  - expression: "(has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.maxTotalUnreadyPercentage) ? object.spec.template.spec.autoscalerProfile.maxTotalUnreadyPercentage : '') == '' || (has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.maxTotalUnreadyPercentage) ? object.spec.template.spec.autoscalerProfile.maxTotalUnreadyPercentage : '').matches('^(0?[0-9]{1,2}|100)$')"
    message: "spec.template.spec.autoscalerProfile.maxTotalUnreadyPercentage: must be from 0 to 100, such as \"45\""
  - expression: "(has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.scaleDownUtilizationThreshold) ? object.spec.template.spec.autoscalerProfile.scaleDownUtilizationThreshold : '') == '' || (has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.scaleDownUtilizationThreshold) ? object.spec.template.spec.autoscalerProfile.scaleDownUtilizationThreshold : '').matches('^(0+[.]?|0*[.][0-9]+|0*1([.]0*)?)$')"
    message: "spec.template.spec.autoscalerProfile.scaleDownUtilizationThreshold: must be from 0 to 1, such as \"0.5\""
  - expression: "(has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.newPodScaleUpDelay) ? object.spec.template.spec.autoscalerProfile.newPodScaleUpDelay : '') == '' || (has(object.spec.template.spec.autoscalerProfile) && has(object.spec.template.spec.autoscalerProfile.newPodScaleUpDelay) ? object.spec.template.spec.autoscalerProfile.newPodScaleUpDelay : '').matches('^[-+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$')"
    message: "spec.template.spec.autoscalerProfile.newPodScaleUpDelay: must be a duration, such as 30s or 1h30m"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, !has(it.version) || it.version == '' || !it.autoUpgradeMinorVersion)"
    message: "spec.template.spec.extensions: a version cannot be kept while Azure upgrades it; set autoUpgradeMinorVersion to false"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, !has(it.scope) || (has(it.scope.releaseNamespace) && it.scope.releaseNamespace != '') == (it.scope.scopeType == 'Cluster') && (has(it.scope.targetNamespace) && it.scope.targetNamespace != '') == (it.scope.scopeType == 'Namespace'))"
    message: "spec.template.spec.extensions: a scope takes one namespace; set only releaseNamespace for Cluster, and only targetNamespace for Namespace"
  - expression: "(has(object.spec.template.spec.subscriptionID) ? object.spec.template.spec.subscriptionID : '') == (has(variables.old.spec.template.spec.subscriptionID) ? variables.old.spec.template.spec.subscriptionID : '') || (has(object.spec.template.spec.subscriptionID) ? object.spec.template.spec.subscriptionID : '') + (has(variables.old.spec.template.spec.subscriptionID) ? variables.old.spec.template.spec.subscriptionID : '') == variables.defaultSubscription && '' in [(has(object.spec.template.spec.subscriptionID) ? object.spec.template.spec.subscriptionID : ''), (has(variables.old.spec.template.spec.subscriptionID) ? variables.old.spec.template.spec.subscriptionID : '')]"
    message: "spec.template.spec.subscriptionID: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.name) ? object.spec.template.spec.virtualNetwork.subnet.name : '') == (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.subnet) && has(variables.old.spec.template.spec.virtualNetwork.subnet.name) ? variables.old.spec.template.spec.virtualNetwork.subnet.name : '') || (has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.name) ? object.spec.template.spec.virtualNetwork.subnet.name : '') + (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.subnet) && has(variables.old.spec.template.spec.virtualNetwork.subnet.name) ? variables.old.spec.template.spec.virtualNetwork.subnet.name : '') == variables.defaultSubnet && '' in [(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.name) ? object.spec.template.spec.virtualNetwork.subnet.name : ''), (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.subnet) && has(variables.old.spec.template.spec.virtualNetwork.subnet.name) ? variables.old.spec.template.spec.virtualNetwork.subnet.name : '')]"
    message: "spec.template.spec.virtualNetwork.subnet.name: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.cidrBlock) ? object.spec.template.spec.virtualNetwork.cidrBlock : '') == (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.cidrBlock) ? variables.old.spec.template.spec.virtualNetwork.cidrBlock : '') || (has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.cidrBlock) ? object.spec.template.spec.virtualNetwork.cidrBlock : '') + (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.cidrBlock) ? variables.old.spec.template.spec.virtualNetwork.cidrBlock : '') == variables.defaultVnetCIDR && '' in [(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.cidrBlock) ? object.spec.template.spec.virtualNetwork.cidrBlock : ''), (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.cidrBlock) ? variables.old.spec.template.spec.virtualNetwork.cidrBlock : '')]"
    message: "spec.template.spec.virtualNetwork.cidrBlock: cannot be changed; set it to the range in use, which for an overlay cluster that left it out is 10.224.0.0/12 for the network and 10.224.0.0/16 for the subnet"
  - expression: "(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.template.spec.virtualNetwork.subnet.cidrBlock : '') == (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.subnet) && has(variables.old.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? variables.old.spec.template.spec.virtualNetwork.subnet.cidrBlock : '') || (has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.template.spec.virtualNetwork.subnet.cidrBlock : '') + (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.subnet) && has(variables.old.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? variables.old.spec.template.spec.virtualNetwork.subnet.cidrBlock : '') == variables.defaultSubnetCIDR && '' in [(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.template.spec.virtualNetwork.subnet.cidrBlock : ''), (has(variables.old.spec.template.spec.virtualNetwork) && has(variables.old.spec.template.spec.virtualNetwork.subnet) && has(variables.old.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? variables.old.spec.template.spec.virtualNetwork.subnet.cidrBlock : '')]"
    message: "spec.template.spec.virtualNetwork.subnet.cidrBlock: cannot be changed; set it to the range in use, which for an overlay cluster that left it out is 10.224.0.0/12 for the network and 10.224.0.0/16 for the subnet"
  - expression: "(has(object.spec.template.spec.dnsServiceIP) ? object.spec.template.spec.dnsServiceIP : '') == (has(variables.old.spec.template.spec.dnsServiceIP) ? variables.old.spec.template.spec.dnsServiceIP : '') || '' in [(has(object.spec.template.spec.dnsServiceIP) ? object.spec.template.spec.dnsServiceIP : ''), (has(variables.old.spec.template.spec.dnsServiceIP) ? variables.old.spec.template.spec.dnsServiceIP : '')] && ((has(object.spec.template.spec.dnsServiceIP) ? object.spec.template.spec.dnsServiceIP : '') + (has(variables.old.spec.template.spec.dnsServiceIP) ? variables.old.spec.template.spec.dnsServiceIP : '')).endsWith('.10')"
    message: "spec.template.spec.dnsServiceIP: cannot be changed; restore the earlier value, or replace this object"
  - expression: "[[(has(object.spec.template.spec.apiServerAccessProfile) && has(object.spec.template.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.template.spec.apiServerAccessProfile.privateDNSZone : ''), (has(variables.old.spec.template.spec.apiServerAccessProfile) && has(variables.old.spec.template.spec.apiServerAccessProfile.privateDNSZone) ? variables.old.spec.template.spec.apiServerAccessProfile.privateDNSZone : '')].map(zone, zone == '' ? 'system' : zone.lowerAscii())].all(zones, zones[0] == zones[1])"
    message: "spec.template.spec.apiServerAccessProfile.privateDNSZone: cannot be changed; restore the earlier value, or replace this object"
  - expression: "[[(has(object.spec.template.spec.version) ? object.spec.template.spec.version : ''), (has(variables.old.spec.template.spec.version) ? variables.old.spec.template.spec.version : '')].map(text, text.findAll('[0-9]+')).map(n, size(n) < 3 ? 0.0 : double(n[0]) * 1e12 + double(n[1]) * 1e6 + double(n[2]))].all(rank, rank[0] >= rank[1])"
    message: "spec.template.spec.version: cannot be lowered, because AKS never downgrades; restore the earlier version"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, (has(variables.old.spec.template.spec.extensions) ? variables.old.spec.template.spec.extensions : []).all(was, it.name != was.name || it.extensionType == was.extensionType))"
    message: "spec.template.spec.extensions: the extensionType of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, (has(variables.old.spec.template.spec.extensions) ? variables.old.spec.template.spec.extensions : []).all(was, it.name != was.name || !has(it.version) || !has(was.version) || it.version == '' || was.version == '' || it.version == was.version))"
    message: "spec.template.spec.extensions: the version of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, (has(variables.old.spec.template.spec.extensions) ? variables.old.spec.template.spec.extensions : []).all(was, it.name != was.name || !has(it.releaseTrain) || !has(was.releaseTrain) || it.releaseTrain == '' || was.releaseTrain == '' || it.releaseTrain == was.releaseTrain))"
    message: "spec.template.spec.extensions: the releaseTrain of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, (has(variables.old.spec.template.spec.extensions) ? variables.old.spec.template.spec.extensions : []).all(was, it.name != was.name || has(it.identity) == has(was.identity)))"
    message: "spec.template.spec.extensions: the identity of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, (has(variables.old.spec.template.spec.extensions) ? variables.old.spec.template.spec.extensions : []).all(was, it.name != was.name || has(it.scope) == has(was.scope) && (!has(it.scope) || [[dyn(it.scope), dyn(was.scope)], [dyn(was.scope), dyn(it.scope)]].all(pair, pair[0].all(key, key in pair[1] ? pair[0][key] == pair[1][key] : dyn(pair[0][key]) in [dyn(''), dyn([]), dyn({})])))))"
    message: "spec.template.spec.extensions: the scope of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.template.spec.extensions) ? object.spec.template.spec.extensions : []).all(it, (has(variables.old.spec.template.spec.extensions) ? variables.old.spec.template.spec.extensions : []).all(was, it.name != was.name || !has(it.plan) || !has(was.plan) || [[dyn(it.plan), dyn(was.plan)].map(plan, ['name', 'product', 'publisher', 'version', 'promotionCode'].map(key, key in plan ? plan[key] : '')).map(p, [p[0] != '' ? p[0] : object.metadata.name + '-' + p[1], p[1], p[2], p[3], p[4]])].all(plans, plans[0] == plans[1])))"
    message: "spec.template.spec.extensions: the plan of an extension cannot be changed; remove the extension, then add it again"
  variables:
  - expression: "oldObject == null || has(request.dryRun) && request.dryRun && has(object.metadata.annotations) && 'topology.cluster.x-k8s.io/dry-run' in object.metadata.annotations ? object : oldObject"
    name: old
  - expression: "has(dyn(variables.old.metadata).annotations) && 'capaso/pinned' in dyn(variables.old.metadata).annotations ? dyn(variables.old.metadata).annotations['capaso/pinned'] : ''"
    name: pinned
  - expression: object.metadata.name
    name: template
  - expression: "variables.template != '' ? variables.template : object.metadata.name"
    name: namesake
  - expression: "has(dyn(object.metadata).labels) && 'cluster.x-k8s.io/cluster-name' in dyn(object.metadata).labels ? dyn(object.metadata).labels['cluster.x-k8s.io/cluster-name'] : ''"
    name: cluster
  - expression: "has(dyn(variables.old.metadata).labels) && 'cluster.x-k8s.io/cluster-name' in dyn(variables.old.metadata).labels ? dyn(variables.old.metadata).labels['cluster.x-k8s.io/cluster-name'] : ''"
    name: oldCluster
  - expression: "[variables.pinned.find('\"spec.subscriptionID\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : '')[0]"
    name: defaultSubscription
  - expression: "[variables.pinned.find('\"spec.resourceGroupName\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : variables.oldCluster)[0]"
    name: defaultGroup
  - expression: "[variables.pinned.find('\"spec.virtualNetwork.subnet.name\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : variables.namesake)[0]"
    name: defaultSubnet
  - expression: "[variables.pinned.find('\"spec.fleetsMember.name\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : variables.oldCluster)[0]"
    name: defaultMember
  - expression: "[variables.pinned.find('\"spec.virtualNetwork.cidrBlock\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : ((has(variables.old.spec.template.spec.networkPluginMode) ? variables.old.spec.template.spec.networkPluginMode : '') == 'overlay' && variables.template == '' ? '10.224.0.0/12' : '10.0.0.0/8'))[0]"
    name: defaultVnetCIDR
  - expression: "[variables.pinned.find('\"spec.virtualNetwork.subnet.cidrBlock\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : ((has(variables.old.spec.template.spec.networkPluginMode) ? variables.old.spec.template.spec.networkPluginMode : '') == 'overlay' && variables.template == '' ? '10.224.0.0/16' : '10.240.0.0/16'))[0]"
    name: defaultSubnetCIDR
  - expression: "(has(variables.old.spec.template.spec.resourceGroupName) ? variables.old.spec.template.spec.resourceGroupName : '') != '' ? (has(variables.old.spec.template.spec.resourceGroupName) ? variables.old.spec.template.spec.resourceGroupName : '') : variables.defaultGroup"
    name: group
  - expression: "(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.cidrBlock) ? object.spec.template.spec.virtualNetwork.cidrBlock : '') != '' ? (has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.cidrBlock) ? object.spec.template.spec.virtualNetwork.cidrBlock : '') : variables.defaultVnetCIDR"
    name: vnetCIDR
  - expression: "(has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.template.spec.virtualNetwork.subnet.cidrBlock : '') != '' ? (has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.template.spec.virtualNetwork.subnet.cidrBlock : '') : variables.defaultSubnetCIDR"
    name: subnetCIDR
  - expression: "variables.cluster != '' ? (has(object.spec.template.spec.virtualNetwork) && has(object.spec.template.spec.virtualNetwork.subnet) && has(object.spec.template.spec.virtualNetwork.subnet.privateEndpoints) ? object.spec.template.spec.virtualNetwork.subnet.privateEndpoints : []) : []"
    name: endpoints
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capaso-azuremanagedcontrolplanetemplates
spec:
  policyName: capaso-azuremanagedcontrolplanetemplates
  validationActions:
  - Deny
