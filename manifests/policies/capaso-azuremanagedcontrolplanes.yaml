# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capaso-azuremanagedcontrolplanes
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
      - azuremanagedcontrolplanes
  validations:
  - expression: "!object.metadata.name.matches('microsoft|windows')"
    message: "metadata.name: Azure reserves the words microsoft and windows; choose a name without them"
  - expression: "(has(object.spec.version) ? object.spec.version : '') == '' || (has(object.spec.version) ? object.spec.version : '').matches('^v?(0|[1-9][0-9]*)([.](0|[1-9][0-9]*)){2}[-0-9a-zA-Z_.+]*$')"
    message: "spec.version: must have three numbers, such as v1.33.2"
  - expression: "(has(object.spec.dnsPrefix) ? object.spec.dnsPrefix : '') == '' || (has(object.spec.dnsPrefix) ? object.spec.dnsPrefix : '').matches('^[a-zA-Z0-9][a-zA-Z0-9-]{0,52}[a-zA-Z0-9]$')"
    message: "spec.dnsPrefix: must be 2 to 54 letters, digits or hyphens, with no hyphen at either end"
  - expression: "(has(object.spec.fleetsMember) && has(object.spec.fleetsMember.name) ? object.spec.fleetsMember.name : '') == '' || (has(object.spec.fleetsMember) && has(object.spec.fleetsMember.name) ? object.spec.fleetsMember.name : '').matches('^[a-z0-9]([a-z0-9-]*[a-z0-9])?$')"
    message: "spec.fleetsMember.name: must be lower-case letters, digits or hyphens, with no hyphen at either end"
  - expression: "(has(object.spec.apiServerAccessProfile) && has(object.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.apiServerAccessProfile.privateDNSZone : '') == '' || (has(object.spec.apiServerAccessProfile) && has(object.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.apiServerAccessProfile.privateDNSZone : '').matches('(?i)^(system|none|/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/privateDnsZones/([a-z0-9-]{1,32}[.])?private(link)?[.][a-z0-9]+[.][a-z0-9.-]+)$')"
    message: "spec.apiServerAccessProfile.privateDNSZone: must be System, None or the ARM ID of a zone with a name like privatelink.<region>.azmk8s.io, to which a subzone of up to 32 characters may be prefixed"
  - expression: "!(has(object.spec.apiServerAccessProfile) && has(object.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.apiServerAccessProfile.privateDNSZone : '').startsWith('/') || (has(object.spec.apiServerAccessProfile) && has(object.spec.apiServerAccessProfile.enablePrivateCluster) ? object.spec.apiServerAccessProfile.enablePrivateCluster : false)"
    message: "spec.apiServerAccessProfile.privateDNSZone: a zone of your own needs a private cluster; set enablePrivateCluster to true"
  - expression: isCIDR(variables.vnetCIDR)
    message: "spec.virtualNetwork.cidrBlock: must be an address range, such as 10.1.0.0/16"
  - expression: isCIDR(variables.subnetCIDR)
    message: "spec.virtualNetwork.subnet.cidrBlock: must be an address range, such as 10.1.0.0/16"
  - expression: "!isCIDR(variables.vnetCIDR) || !isCIDR(variables.subnetCIDR) || cidr(variables.vnetCIDR).containsIP(variables.subnetCIDR.split('/')[0])"
    message: "spec.virtualNetwork.subnet.cidrBlock: must be inside virtualNetwork.cidrBlock; set both, since each has its own default"
  - expression: "(has(object.spec.apiServerAccessProfile) && has(object.spec.apiServerAccessProfile.authorizedIPRanges) ? object.spec.apiServerAccessProfile.authorizedIPRanges : []).all(range, isCIDR(range))"
    message: "spec.apiServerAccessProfile.authorizedIPRanges: must hold address ranges; write a single address as 192.0.2.7/32"
  - expression: "variables.cluster == '' || (has(object.spec.dnsServiceIP) ? object.spec.dnsServiceIP : '') == '' || isIP((has(object.spec.dnsServiceIP) ? object.spec.dnsServiceIP : ''))"
    message: "spec.dnsServiceIP: must be an IP address in the Cluster's service range, such as 10.0.0.10"
  - expression: variables.endpoints.all(endpoint, endpoint.name.matches('^[a-zA-Z0-9_.-]+$'))
    message: "spec.virtualNetwork.subnet.privateEndpoints: each name must be letters, digits, dots, hyphens or underscores"
  - expression: >-
      variables.endpoints.all(endpoint, has(endpoint.privateLinkServiceConnections)
      && size(endpoint.privateLinkServiceConnections) > 0 &&
      endpoint.privateLinkServiceConnections.all(link, has(link.privateLinkServiceID) &&
      link.privateLinkServiceID.matches('(?i)subscriptions/.+/resourceGroups/.+/providers/.+/.+/.+')))
    message: "spec.virtualNetwork.subnet.privateEndpoints: each needs privateLinkServiceConnections; give at least one, each with an ARM ID as its privateLinkServiceID"
  - expression: >-
      variables.endpoints.all(endpoint, !has(endpoint.privateIPAddresses) ||
      !isCIDR(variables.subnetCIDR) || endpoint.privateIPAddresses.all(address, isIP(address)
      && cidr(variables.subnetCIDR).containsIP(address)))
    message: "spec.virtualNetwork.subnet.privateEndpoints: privateIPAddresses must be inside the subnet's cidrBlock; correct them, or let Azure choose"
  - expression: "(has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.maxEmptyBulkDelete) ? object.spec.autoscalerProfile.maxEmptyBulkDelete : '') == '' || (has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.maxEmptyBulkDelete) ? object.spec.autoscalerProfile.maxEmptyBulkDelete : '').matches('^[+]?[0-9]+$')"
    message: "spec.autoscalerProfile.maxEmptyBulkDelete: must be a whole number from 0, such as \"10\""
  - expression: "(has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.maxTotalUnreadyPercentage) ? object.spec.autoscalerProfile.maxTotalUnreadyPercentage : '') == '' || (has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.maxTotalUnreadyPercentage) ? object.spec.autoscalerProfile.maxTotalUnreadyPercentage : '').matches('^(0?[0-9]{1,2}|100)$')"
    message: "spec.autoscalerProfile.maxTotalUnreadyPercentage: must be from 0 to 100, such as \"45\""
  - expression: "(has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.scaleDownUtilizationThreshold) ? object.spec.autoscalerProfile.scaleDownUtilizationThreshold : '') == '' || (has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.scaleDownUtilizationThreshold) ? object.spec.autoscalerProfile.scaleDownUtilizationThreshold : '').matches('^(0+[.]?|0*[.][0-9]+|0*1([.]0*)?)$')"
    message: "spec.autoscalerProfile.scaleDownUtilizationThreshold: must be from 0 to 1, such as \"0.5\""
  - expression: "(has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.newPodScaleUpDelay) ? object.spec.autoscalerProfile.newPodScaleUpDelay : '') == '' || (has(object.spec.autoscalerProfile) && has(object.spec.autoscalerProfile.newPodScaleUpDelay) ? object.spec.autoscalerProfile.newPodScaleUpDelay : '').matches('^[-+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$')"
    message: "spec.autoscalerProfile.newPodScaleUpDelay: must be a duration, such as 30s or 1h30m"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, !has(it.version) || it.version == '' || !it.autoUpgradeMinorVersion)"
    message: "spec.extensions: a version cannot be kept while Azure upgrades it; set autoUpgradeMinorVersion to false"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, !has(it.scope) || (has(it.scope.releaseNamespace) && it.scope.releaseNamespace != '') == (it.scope.scopeType == 'Cluster') && (has(it.scope.targetNamespace) && it.scope.targetNamespace != '') == (it.scope.scopeType == 'Namespace'))"
    message: "spec.extensions: a scope takes one namespace; set only releaseNamespace for Cluster, and only targetNamespace for Namespace"
  - expression: "(has(object.spec.subscriptionID) ? object.spec.subscriptionID : '') == (has(variables.old.spec.subscriptionID) ? variables.old.spec.subscriptionID : '') || (has(object.spec.subscriptionID) ? object.spec.subscriptionID : '') + (has(variables.old.spec.subscriptionID) ? variables.old.spec.subscriptionID : '') == variables.defaultSubscription && '' in [(has(object.spec.subscriptionID) ? object.spec.subscriptionID : ''), (has(variables.old.spec.subscriptionID) ? variables.old.spec.subscriptionID : '')]"
    message: "spec.subscriptionID: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.dnsPrefix) ? object.spec.dnsPrefix : '') == (has(variables.old.spec.dnsPrefix) ? variables.old.spec.dnsPrefix : '') || (has(object.spec.dnsPrefix) ? object.spec.dnsPrefix : '') + (has(variables.old.spec.dnsPrefix) ? variables.old.spec.dnsPrefix : '') == object.metadata.name && '' in [(has(object.spec.dnsPrefix) ? object.spec.dnsPrefix : ''), (has(variables.old.spec.dnsPrefix) ? variables.old.spec.dnsPrefix : '')]"
    message: "spec.dnsPrefix: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.name) ? object.spec.virtualNetwork.name : '') == (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.name) ? variables.old.spec.virtualNetwork.name : '') || (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.name) ? object.spec.virtualNetwork.name : '') + (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.name) ? variables.old.spec.virtualNetwork.name : '') == object.metadata.name && '' in [(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.name) ? object.spec.virtualNetwork.name : ''), (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.name) ? variables.old.spec.virtualNetwork.name : '')]"
    message: "spec.virtualNetwork.name: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.name) ? object.spec.virtualNetwork.subnet.name : '') == (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.subnet) && has(variables.old.spec.virtualNetwork.subnet.name) ? variables.old.spec.virtualNetwork.subnet.name : '') || (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.name) ? object.spec.virtualNetwork.subnet.name : '') + (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.subnet) && has(variables.old.spec.virtualNetwork.subnet.name) ? variables.old.spec.virtualNetwork.subnet.name : '') == variables.defaultSubnet && '' in [(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.name) ? object.spec.virtualNetwork.subnet.name : ''), (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.subnet) && has(variables.old.spec.virtualNetwork.subnet.name) ? variables.old.spec.virtualNetwork.subnet.name : '')]"
    message: "spec.virtualNetwork.subnet.name: cannot be changed; restore the earlier value, or replace this object"
  - expression: "variables.group == '' || (has(object.spec.resourceGroupName) ? object.spec.resourceGroupName : '') == (has(variables.old.spec.resourceGroupName) ? variables.old.spec.resourceGroupName : '') || (has(object.spec.resourceGroupName) ? object.spec.resourceGroupName : '') + (has(variables.old.spec.resourceGroupName) ? variables.old.spec.resourceGroupName : '') == variables.defaultGroup && '' in [(has(object.spec.resourceGroupName) ? object.spec.resourceGroupName : ''), (has(variables.old.spec.resourceGroupName) ? variables.old.spec.resourceGroupName : '')]"
    message: "spec.resourceGroupName: cannot be changed; restore the earlier value, or replace this object"
  - expression: "variables.group == '' || (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.resourceGroup) ? object.spec.virtualNetwork.resourceGroup : '') == (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.resourceGroup) ? variables.old.spec.virtualNetwork.resourceGroup : '') || (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.resourceGroup) ? object.spec.virtualNetwork.resourceGroup : '') + (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.resourceGroup) ? variables.old.spec.virtualNetwork.resourceGroup : '') == variables.group && '' in [(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.resourceGroup) ? object.spec.virtualNetwork.resourceGroup : ''), (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.resourceGroup) ? variables.old.spec.virtualNetwork.resourceGroup : '')]"
    message: "spec.virtualNetwork.resourceGroup: cannot be changed; restore the earlier value, or replace this object"
  - expression: "variables.group == '' || (has(object.spec.nodeResourceGroupName) ? object.spec.nodeResourceGroupName : '') == (has(variables.old.spec.nodeResourceGroupName) ? variables.old.spec.nodeResourceGroupName : '') || (has(object.spec.nodeResourceGroupName) ? object.spec.nodeResourceGroupName : '') + (has(variables.old.spec.nodeResourceGroupName) ? variables.old.spec.nodeResourceGroupName : '') == 'MC_' + variables.group + '_' + object.metadata.name + '_' + (has(variables.old.spec.location) ? variables.old.spec.location : '') && '' in [(has(object.spec.nodeResourceGroupName) ? object.spec.nodeResourceGroupName : ''), (has(variables.old.spec.nodeResourceGroupName) ? variables.old.spec.nodeResourceGroupName : '')]"
    message: "spec.nodeResourceGroupName: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.cidrBlock) ? object.spec.virtualNetwork.cidrBlock : '') == (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.cidrBlock) ? variables.old.spec.virtualNetwork.cidrBlock : '') || (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.cidrBlock) ? object.spec.virtualNetwork.cidrBlock : '') + (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.cidrBlock) ? variables.old.spec.virtualNetwork.cidrBlock : '') == variables.defaultVnetCIDR && '' in [(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.cidrBlock) ? object.spec.virtualNetwork.cidrBlock : ''), (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.cidrBlock) ? variables.old.spec.virtualNetwork.cidrBlock : '')]"
    message: "spec.virtualNetwork.cidrBlock: cannot be changed; set it to the range in use, which for an overlay cluster that left it out is 10.224.0.0/12 for the network and 10.224.0.0/16 for the subnet"
  - expression: "(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.virtualNetwork.subnet.cidrBlock : '') == (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.subnet) && has(variables.old.spec.virtualNetwork.subnet.cidrBlock) ? variables.old.spec.virtualNetwork.subnet.cidrBlock : '') || (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.virtualNetwork.subnet.cidrBlock : '') + (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.subnet) && has(variables.old.spec.virtualNetwork.subnet.cidrBlock) ? variables.old.spec.virtualNetwork.subnet.cidrBlock : '') == variables.defaultSubnetCIDR && '' in [(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.virtualNetwork.subnet.cidrBlock : ''), (has(variables.old.spec.virtualNetwork) && has(variables.old.spec.virtualNetwork.subnet) && has(variables.old.spec.virtualNetwork.subnet.cidrBlock) ? variables.old.spec.virtualNetwork.subnet.cidrBlock : '')]"
    message: "spec.virtualNetwork.subnet.cidrBlock: cannot be changed; set it to the range in use, which for an overlay cluster that left it out is 10.224.0.0/12 for the network and 10.224.0.0/16 for the subnet"
  - expression: "[[(has(object.spec.httpProxyConfig) ? dyn(object.spec.httpProxyConfig) : {}), (has(variables.old.spec.httpProxyConfig) ? dyn(variables.old.spec.httpProxyConfig) : {})], [(has(variables.old.spec.httpProxyConfig) ? dyn(variables.old.spec.httpProxyConfig) : {}), (has(object.spec.httpProxyConfig) ? dyn(object.spec.httpProxyConfig) : {})]].all(pair, pair[0].all(key, key in pair[1] ? pair[0][key] == pair[1][key] : dyn(pair[0][key]) in [dyn(''), dyn([]), dyn({})]))"
    message: "spec.httpProxyConfig: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.dnsServiceIP) ? object.spec.dnsServiceIP : '') == (has(variables.old.spec.dnsServiceIP) ? variables.old.spec.dnsServiceIP : '') || '' in [(has(object.spec.dnsServiceIP) ? object.spec.dnsServiceIP : ''), (has(variables.old.spec.dnsServiceIP) ? variables.old.spec.dnsServiceIP : '')] && ((has(object.spec.dnsServiceIP) ? object.spec.dnsServiceIP : '') + (has(variables.old.spec.dnsServiceIP) ? variables.old.spec.dnsServiceIP : '')).endsWith('.10')"
    message: "spec.dnsServiceIP: cannot be changed; restore the earlier value, or replace this object"
  - expression: "[[(has(object.spec.apiServerAccessProfile) && has(object.spec.apiServerAccessProfile.privateDNSZone) ? object.spec.apiServerAccessProfile.privateDNSZone : ''), (has(variables.old.spec.apiServerAccessProfile) && has(variables.old.spec.apiServerAccessProfile.privateDNSZone) ? variables.old.spec.apiServerAccessProfile.privateDNSZone : '')].map(zone, zone == '' ? 'system' : zone.lowerAscii())].all(zones, zones[0] == zones[1])"
    message: "spec.apiServerAccessProfile.privateDNSZone: cannot be changed; restore the earlier value, or replace this object"
  - expression: "(has(object.spec.fleetsMember) && has(object.spec.fleetsMember.managerName) ? object.spec.fleetsMember.managerName : '') != (has(variables.old.spec.fleetsMember) && has(variables.old.spec.fleetsMember.managerName) ? variables.old.spec.fleetsMember.managerName : '') || (has(object.spec.fleetsMember) && has(object.spec.fleetsMember.managerResourceGroup) ? object.spec.fleetsMember.managerResourceGroup : '') != (has(variables.old.spec.fleetsMember) && has(variables.old.spec.fleetsMember.managerResourceGroup) ? variables.old.spec.fleetsMember.managerResourceGroup : '') || (has(variables.old.spec.fleetsMember) && has(variables.old.spec.fleetsMember.name) ? variables.old.spec.fleetsMember.name : '') + variables.defaultMember == '' || (has(object.spec.fleetsMember) && has(object.spec.fleetsMember.name) ? object.spec.fleetsMember.name : '') == (has(variables.old.spec.fleetsMember) && has(variables.old.spec.fleetsMember.name) ? variables.old.spec.fleetsMember.name : '') || (has(object.spec.fleetsMember) && has(object.spec.fleetsMember.name) ? object.spec.fleetsMember.name : '') + (has(variables.old.spec.fleetsMember) && has(variables.old.spec.fleetsMember.name) ? variables.old.spec.fleetsMember.name : '') == variables.defaultMember && '' in [(has(object.spec.fleetsMember) && has(object.spec.fleetsMember.name) ? object.spec.fleetsMember.name : ''), (has(variables.old.spec.fleetsMember) && has(variables.old.spec.fleetsMember.name) ? variables.old.spec.fleetsMember.name : '')]"
    message: "spec.fleetsMember.name: cannot be changed within a fleet; remove fleetsMember to leave, then join again"
  - expression: "(has(variables.old.spec.addonProfiles) ? variables.old.spec.addonProfiles : []).all(was, (has(object.spec.addonProfiles) ? object.spec.addonProfiles : []).exists(it, it.name == was.name))"
    message: "spec.addonProfiles: an add-on cannot be removed, because AKS would keep it; set enabled to false instead"
  - expression: "[[(has(object.spec.version) ? object.spec.version : ''), (has(variables.old.spec.version) ? variables.old.spec.version : '')].map(text, text.findAll('[0-9]+')).map(n, size(n) < 3 ? 0.0 : double(n[0]) * 1e12 + double(n[1]) * 1e6 + double(n[2]))].all(rank, rank[0] >= rank[1])"
    message: "spec.version: cannot be lowered, because AKS never downgrades; restore the earlier version"
  - expression: "[[(has(object.spec.version) ? object.spec.version : ''), (has(variables.old.spec.version) ? variables.old.spec.version : ''), has(variables.old.status) && has(variables.old.status.autoUpgradeVersion) ? variables.old.status.autoUpgradeVersion : ''].map(text, text.findAll('[0-9]+')).map(n, size(n) < 3 ? 0.0 : double(n[0]) * 1e12 + double(n[1]) * 1e6 + double(n[2]))].all(rank, rank[0] <= rank[1] || rank[0] >= rank[2])"
    message: "spec.version: is below the version that AKS has upgraded to; use status.autoUpgradeVersion or later"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, (has(variables.old.spec.extensions) ? variables.old.spec.extensions : []).all(was, it.name != was.name || it.extensionType == was.extensionType))"
    message: "spec.extensions: the extensionType of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, (has(variables.old.spec.extensions) ? variables.old.spec.extensions : []).all(was, it.name != was.name || !has(it.version) || !has(was.version) || it.version == '' || was.version == '' || it.version == was.version))"
    message: "spec.extensions: the version of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, (has(variables.old.spec.extensions) ? variables.old.spec.extensions : []).all(was, it.name != was.name || !has(it.releaseTrain) || !has(was.releaseTrain) || it.releaseTrain == '' || was.releaseTrain == '' || it.releaseTrain == was.releaseTrain))"
    message: "spec.extensions: the releaseTrain of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, (has(variables.old.spec.extensions) ? variables.old.spec.extensions : []).all(was, it.name != was.name || has(it.identity) == has(was.identity)))"
    message: "spec.extensions: the identity of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, (has(variables.old.spec.extensions) ? variables.old.spec.extensions : []).all(was, it.name != was.name || has(it.scope) == has(was.scope) && (!has(it.scope) || [[dyn(it.scope), dyn(was.scope)], [dyn(was.scope), dyn(it.scope)]].all(pair, pair[0].all(key, key in pair[1] ? pair[0][key] == pair[1][key] : dyn(pair[0][key]) in [dyn(''), dyn([]), dyn({})])))))"
    message: "spec.extensions: the scope of an extension cannot be changed; remove the extension, then add it again"
  - expression: "(has(object.spec.extensions) ? object.spec.extensions : []).all(it, (has(variables.old.spec.extensions) ? variables.old.spec.extensions : []).all(was, it.name != was.name || !has(it.plan) || !has(was.plan) || [[dyn(it.plan), dyn(was.plan)].map(plan, ['name', 'product', 'publisher', 'version', 'promotionCode'].map(key, key in plan ? plan[key] : '')).map(p, [p[0] != '' ? p[0] : object.metadata.name + '-' + p[1], p[1], p[2], p[3], p[4]])].all(plans, plans[0] == plans[1])))"
    message: "spec.extensions: the plan of an extension cannot be changed; remove the extension, then add it again"
  variables:
  - expression: "oldObject == null ? object : oldObject"
    name: old
  - expression: "has(dyn(variables.old.metadata).annotations) && 'capaso/pinned' in dyn(variables.old.metadata).annotations ? dyn(variables.old.metadata).annotations['capaso/pinned'] : ''"
    name: pinned
  - expression: "has(dyn(variables.old.metadata).annotations) && 'cluster.x-k8s.io/cloned-from-name' in dyn(variables.old.metadata).annotations ? dyn(variables.old.metadata).annotations['cluster.x-k8s.io/cloned-from-name'] : ''"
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
  - expression: "[variables.pinned.find('\"spec.virtualNetwork.cidrBlock\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : ((has(variables.old.spec.networkPluginMode) ? variables.old.spec.networkPluginMode : '') == 'overlay' && variables.template == '' ? '10.224.0.0/12' : '10.0.0.0/8'))[0]"
    name: defaultVnetCIDR
  - expression: "[variables.pinned.find('\"spec.virtualNetwork.subnet.cidrBlock\" *: *\"[^\"]+\"')].map(pin, pin != '' ? pin.split('\"')[3] : ((has(variables.old.spec.networkPluginMode) ? variables.old.spec.networkPluginMode : '') == 'overlay' && variables.template == '' ? '10.224.0.0/16' : '10.240.0.0/16'))[0]"
    name: defaultSubnetCIDR
  - expression: "(has(variables.old.spec.resourceGroupName) ? variables.old.spec.resourceGroupName : '') != '' ? (has(variables.old.spec.resourceGroupName) ? variables.old.spec.resourceGroupName : '') : variables.defaultGroup"
    name: group
  - expression: "(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.cidrBlock) ? object.spec.virtualNetwork.cidrBlock : '') != '' ? (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.cidrBlock) ? object.spec.virtualNetwork.cidrBlock : '') : variables.defaultVnetCIDR"
    name: vnetCIDR
  - expression: "(has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.virtualNetwork.subnet.cidrBlock : '') != '' ? (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.cidrBlock) ? object.spec.virtualNetwork.subnet.cidrBlock : '') : variables.defaultSubnetCIDR"
    name: subnetCIDR
  - expression: "variables.cluster != '' ? (has(object.spec.virtualNetwork) && has(object.spec.virtualNetwork.subnet) && has(object.spec.virtualNetwork.subnet.privateEndpoints) ? object.spec.virtualNetwork.subnet.privateEndpoints : []) : []"
    name: endpoints
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capaso-azuremanagedcontrolplanes
spec:
  policyName: capaso-azuremanagedcontrolplanes
  validationActions:
  - Deny
