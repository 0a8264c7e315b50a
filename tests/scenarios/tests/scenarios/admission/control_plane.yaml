# `old` and `new` are merge patches of the base's spec, and `new` goes on top of `old`. Their keys
# `metadata` and `status` go to the object itself. `refused` is a field and a part of the message.
# `oldSpec` and `spec` are whole specs, sent as they stand, nulls included.
# Each case runs again as a template, with the same verdict unless `template` is `accepted` or `skipped`.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureManagedControlPlane
  metadata: {name: prod}
  spec: {version: v1.33.2, location: uksouth, identityRef: {name: azure}}
blocks:
- &labelled {labels: {cluster.x-k8s.io/cluster-name: shop}}
- &pinned
  labels: {cluster.x-k8s.io/cluster-name: shop}
  annotations: {capaso/pinned: '{"spec.resourceGroupName":"first","spec.subscriptionID":"s", "spec.virtualNetwork.cidrBlock": "10.0.0.0/8"}'}
- &cloned {annotations: {cluster.x-k8s.io/cloned-from-name: standard}}
- &aad {managed: true, adminGroupObjectIDs: [admins]}
- &ownIdentity {type: UserAssigned, userAssignedIdentityResourceID: /id}
- &fleet {managerName: fleet, managerResourceGroup: fleets}
- &flux {name: flux, extensionType: microsoft.flux, autoUpgradeMinorVersion: false}
- &link {privateLinkServiceID: /subscriptions/s/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/a}
- &zone /subscriptions/s/resourceGroups/g/providers/Microsoft.Network/privateDnsZones/privatelink.chinaeast2.cx.prod.service.azk8s.cn
cases:
  the least that works: {new: {}}
  what Helm leaves:
    new: &helm
      {subscriptionID: "", resourceGroupName: "", nodeResourceGroupName: "", dnsPrefix: "", dnsServiceIP: "", azureEnvironment: "",
       additionalTags: {}, addonProfiles: [], extensions: [], httpProxyConfig: {httpProxy: "", noProxy: []},
       apiServerAccessProfile: {authorizedIPRanges: [], privateDNSZone: ""}, loadBalancerProfile: {outboundIPs: [], managedOutboundIPs: 1},
       virtualNetwork: {name: "", cidrBlock: "", subnet: {name: "", cidrBlock: ""}}}
  what Helm leaves is no change: {old: {metadata: *labelled}, new: *helm}
  the nulls that Helm leaves are no change:
    old: {metadata: *labelled}
    spec: {version: v1.33.2, location: uksouth, identityRef: {name: azure, namespace: null}, subscriptionID: null, networkPlugin: null,
           additionalTags: null, addonProfiles: null, extensions: null, aadProfile: null, sshPublicKey: null,
           disableLocalAccounts: null, dnsServiceIP: null, httpProxyConfig: {noProxy: null}, securityProfile: {workloadIdentity: null},
           apiServerAccessProfile: {authorizedIPRanges: null, privateDNSZone: null}, loadBalancerProfile: {managedOutboundIPs: null},
           autoscalerProfile: null, fleetsMember: null, virtualNetwork: {name: null, cidrBlock: null, subnet: null}}
  nor is dropping those in lists:
    old: {metadata: *labelled}
    oldSpec:
      {version: v1.33.2, location: uksouth, identityRef: {}, aadProfile: null, addonProfiles: [{name: a, enabled: null, config: null}],
       extensions: [{name: a, extensionType: a, version: null, scope: null, plan: {name: null, product: p, version: null}},
                    {name: b, extensionType: b, plan: null, scope: {scopeType: Cluster, releaseNamespace: b, targetNamespace: null}}],
       virtualNetwork: {subnet: {privateEndpoints: [{name: blob, privateLinkServiceConnections: [*link], privateIPAddresses: null}]}}}
    new:
      aadProfile: null
      extensions: [{name: a, extensionType: a, version: null, scope: null, plan: {product: p}},
                   {name: b, extensionType: b, scope: {scopeType: Cluster, releaseNamespace: b}}]
  a null does not hide a change:
    old: {dnsServiceIP: 10.0.0.53}
    spec: {version: v1.33.2, location: uksouth, identityRef: {name: azure}, dnsServiceIP: null}
    refused: [spec.dnsServiceIP, cannot be changed]
  nor a removal:
    old: {aadProfile: *aad}
    spec: {version: v1.33.2, location: uksouth, identityRef: {name: azure}, aadProfile: null}
    refused: [spec.aadProfile, cannot be removed]
  switches left out are off: {new: {addonProfiles: [{name: azurepolicy}], securityProfile: {imageCleaner: {}}}}

  a missing field: {new: {location: null}, refused: [spec.location, equired], template: accepted}
  a misspelt field: {new: {subscriptionId: s}, refused: [spec.subscriptionId, field]}
  a version that YAML took for a number: {new: {version: 1.33}, refused: [spec.version, string]}
  a value outside its enumeration: {new: {networkPlugin: flannel}, refused: [spec.networkPlugin, kubenet]}
  a value outside its pattern: {new: {autoscalerProfile: {scanInterval: 2h}}, refused: [spec.autoscalerProfile.scanInterval, match]}
  a service listed twice:
    new: {virtualNetwork: {subnet: {serviceEndpoints: [{service: a, locations: []}, {service: a, locations: []}]}}}
    refused: [spec.virtualNetwork.subnet.serviceEndpoints, service]
  a name in capitals: {new: {metadata: {name: Prod}}, refused: [metadata.name, lower]}
  a label with a space: {new: {metadata: {labels: {team: a b}}}, refused: [metadata.labels, must be]}

  a reserved name: {new: {metadata: {name: microsoft-1}}, refused: [metadata.name, Azure reserves]}
  a short version: {new: {version: v1.34}, refused: [spec.version, three numbers]}
  a DNS prefix with a dot: {new: {dnsPrefix: a.b}, refused: [spec.dnsPrefix, 2 to 54], template: skipped}
  a member name with an underscore: {new: {fleetsMember: {<<: *fleet, name: a_b}}, refused: [spec.fleetsMember.name, lower-case], template: skipped}
  a zone in China: {new: {apiServerAccessProfile: {enablePrivateCluster: true, privateDNSZone: *zone}}}
  a zone by name: {new: {apiServerAccessProfile: {privateDNSZone: example.com}}, refused: [spec.apiServerAccessProfile.privateDNSZone, ARM ID]}
  a zone for a public cluster: {new: {apiServerAccessProfile: {privateDNSZone: *zone}}, refused: [spec.apiServerAccessProfile.privateDNSZone, needs a private cluster]}
  overlay with kubenet: {new: {networkPlugin: kubenet, networkPluginMode: overlay}, refused: [spec.networkPluginMode, kubenet], template: accepted}
  the cilium dataplane alone: {new: {networkDataplane: cilium}, refused: [spec.networkDataplane, two more settings]}
  the cilium policy on the azure dataplane: {new: {networkDataplane: azure, networkPolicy: cilium}, refused: [spec.networkPolicy, azure dataplane]}
  too many outbound addresses: {new: {loadBalancerProfile: {managedOutboundIPs: 101}}, refused: [spec.loadBalancerProfile.managedOutboundIPs, 1 to 100]}
  too many ports: {new: {loadBalancerProfile: {allocatedOutboundPorts: 65535}}, refused: [spec.loadBalancerProfile.allocatedOutboundPorts, 0 to 64000]}
  too short an idle time: {new: {loadBalancerProfile: {idleTimeoutInMinutes: 1}}, refused: [spec.loadBalancerProfile.idleTimeoutInMinutes, 4 to 120]}
  two sources of addresses: {new: {loadBalancerProfile: {outboundIPs: [/a], outboundIPPrefixes: [/b]}}, refused: [spec.loadBalancerProfile, one source]}
  a network that AKS makes: {new: {networkPluginMode: overlay, virtualNetwork: {managedByAKS: true}}}
  the same with a subnet: {new: {virtualNetwork: {managedByAKS: true, subnet: {}}}, refused: [spec.virtualNetwork.managedByAKS, whole network]}
  the same with a range: {new: {virtualNetwork: {managedByAKS: true, cidrBlock: 10.128.0.0/9}}, refused: [spec.virtualNetwork.managedByAKS, whole network]}
  an identity without its type: {new: {identity: {userAssignedIdentityResourceID: /id}}, refused: [spec.identity.userAssignedIdentityResourceID, both or neither], template: accepted}
  no way left to sign in: {new: {disableLocalAccounts: true}, refused: [spec.disableLocalAccounts, add aadProfile], template: accepted}
  KMS without an identity: {new: {securityProfile: {azureKeyVaultKms: {enabled: true, keyID: key}}}, refused: [spec.securityProfile.azureKeyVaultKms, UserAssigned]}
  a private vault without its ID:
    new: {identity: *ownIdentity, securityProfile: {azureKeyVaultKms: {enabled: true, keyID: key, keyVaultNetworkAccess: Private}}}
    refused: [spec.securityProfile.azureKeyVaultKms.keyVaultResourceID, both or neither]
  workload identity without an issuer: {new: {securityProfile: {workloadIdentity: {enabled: true}}}, refused: [spec.securityProfile.workloadIdentity, OIDC]}
  a network without a prefix length: {new: {virtualNetwork: {cidrBlock: 10.0.0.0}}, refused: [spec.virtualNetwork.cidrBlock, address range]}
  a subnet that is no range: {new: {virtualNetwork: {subnet: {cidrBlock: nodes}}}, refused: [spec.virtualNetwork.subnet.cidrBlock, address range]}
  the default subnet in another network: {new: {virtualNetwork: {cidrBlock: 172.16.0.0/12}}, refused: [spec.virtualNetwork.subnet.cidrBlock, must be inside]}
  an authorized address: {new: {apiServerAccessProfile: {authorizedIPRanges: [203.0.113.1]}}, refused: [spec.apiServerAccessProfile.authorizedIPRanges, /32]}
  a DNS address that is none: {new: {metadata: *labelled, dnsServiceIP: ten}, refused: [spec.dnsServiceIP, IP address]}
  an endpoint in the default subnet:
    new: {metadata: *labelled, virtualNetwork: {subnet: {privateEndpoints: [{name: blob, privateLinkServiceConnections: [*link], privateIPAddresses: [10.240.1.1]}]}}}
  an endpoint outside it:
    new: {metadata: *labelled, virtualNetwork: {subnet: {privateEndpoints: [{name: blob, privateLinkServiceConnections: [*link], privateIPAddresses: [10.9.1.1]}]}}}
    refused: [spec.virtualNetwork.subnet.privateEndpoints, inside the subnet]
  an endpoint with a slash:
    new: {metadata: *labelled, virtualNetwork: {subnet: {privateEndpoints: [{name: a/b, privateLinkServiceConnections: [*link]}]}}}
    refused: [spec.virtualNetwork.subnet.privateEndpoints, each name]
  an endpoint to nowhere:
    new: {metadata: *labelled, virtualNetwork: {subnet: {privateEndpoints: [{name: blob, privateLinkServiceConnections: [{name: a}]}]}}}
    refused: [spec.virtualNetwork.subnet.privateEndpoints, ARM ID]
  a count in words: {new: {autoscalerProfile: {maxEmptyBulkDelete: ten}}, refused: [spec.autoscalerProfile.maxEmptyBulkDelete, whole number]}
  too high a percentage: {new: {autoscalerProfile: {maxTotalUnreadyPercentage: "200"}}, refused: [spec.autoscalerProfile.maxTotalUnreadyPercentage, 0 to 100]}
  a percentage for a share: {new: {autoscalerProfile: {scaleDownUtilizationThreshold: "50"}}, refused: [spec.autoscalerProfile.scaleDownUtilizationThreshold, 0 to 1]}
  a delay without a unit: {new: {autoscalerProfile: {newPodScaleUpDelay: "30"}}, refused: [spec.autoscalerProfile.newPodScaleUpDelay, duration]}
  a pinned extension that upgrades: {new: {extensions: [{name: a, extensionType: b, version: "1.0"}]}, refused: [spec.extensions, autoUpgradeMinorVersion]}
  a scope without its namespace: {new: {extensions: [{<<: *flux, scope: {scopeType: Namespace}}]}, refused: [spec.extensions, one namespace]}

  spelling out the defaults:
    old: {metadata: *labelled, fleetsMember: *fleet}
    new: &defaults
      {resourceGroupName: shop, nodeResourceGroupName: MC_shop_prod_uksouth, dnsPrefix: prod, dnsServiceIP: 10.0.0.10,
       azureEnvironment: AzurePublicCloud, outboundType: loadBalancer, networkDataplane: azure, fleetsMember: {<<: *fleet, name: shop},
       apiServerAccessProfile: {enablePrivateCluster: false, privateDNSZone: System},
       virtualNetwork: {name: prod, resourceGroup: shop, managedByAKS: false, subnet: {name: prod}}}
  dropping the defaults that CAPZ wrote:
    old: {<<: *defaults, metadata: *labelled}
    new: {resourceGroupName: null, nodeResourceGroupName: null, dnsPrefix: null, virtualNetwork: null, fleetsMember: {name: null}}
  spelling out the ranges of overlay:
    template: skipped
    old: {networkPluginMode: overlay}
    new: {virtualNetwork: {cidrBlock: 10.224.0.0/12, subnet: {cidrBlock: 10.224.0.0/16}}}
  letting the schema fill them in: {old: {networkPluginMode: overlay}, new: {virtualNetwork: {name: prod}}, refused: [spec.virtualNetwork.cidrBlock, 10.224.0.0/12], template: accepted}
  spelling out what is pinned: {old: {metadata: *pinned, networkPluginMode: overlay}, new: {subscriptionID: s, resourceGroupName: first, virtualNetwork: {name: prod}}}
  the label does not outrank the pin: {old: {metadata: *pinned}, new: {resourceGroupName: shop}, refused: [spec.resourceGroupName, cannot be changed], template: accepted}
  nor does a new pin:
    template: accepted
    old: {metadata: *pinned}
    new: {resourceGroupName: second, metadata: {annotations: {capaso/pinned: '{"spec.resourceGroupName":"second"}'}}}
    refused: [spec.resourceGroupName, cannot be changed]
  spelling out the defaults of its template:
    old: {metadata: *cloned, networkPluginMode: overlay}
    new: {virtualNetwork: {name: prod, cidrBlock: 10.0.0.0/8, subnet: {name: standard, cidrBlock: 10.240.0.0/16}}}
    template: skipped
  its own name is then no default:
    old: {metadata: *cloned}
    new: {virtualNetwork: {subnet: {name: prod}}}
    refused: [spec.virtualNetwork.subnet.name, cannot be changed]
    template: skipped
  naming the group before there is a default: {old: {}, new: {resourceGroupName: any}}
  a label on what was stored under other rules: {old: {dnsPrefix: a}, new: {metadata: *labelled}}
  the endpoint on it: {old: {dnsPrefix: a}, new: {controlPlaneEndpoint: {host: example.com, port: 443}}}

  a new subscription: {old: {subscriptionID: a}, new: {subscriptionID: b}, refused: [spec.subscriptionID, cannot be changed]}
  a new region: {old: {}, new: {location: ukwest}, refused: [spec.location, cannot be changed]}
  a new cloud: {old: {}, new: {azureEnvironment: AzureChinaCloud}, refused: [spec.azureEnvironment, cannot be changed], template: accepted}
  a new node group: {old: {resourceGroupName: g}, new: {nodeResourceGroupName: nodes}, refused: [spec.nodeResourceGroupName, cannot be changed], template: skipped}
  a new DNS prefix: {old: {dnsPrefix: api}, new: {dnsPrefix: null}, refused: [spec.dnsPrefix, cannot be changed], template: skipped}
  a new DNS address: {old: {}, new: {dnsServiceIP: 10.0.0.53}, refused: [spec.dnsServiceIP, cannot be changed]}
  a generated key after none: {old: {}, new: {sshPublicKey: ""}, refused: [spec.sshPublicKey, cannot be changed], template: skipped}
  a new plugin: {old: {}, new: {networkPlugin: none}, refused: [spec.networkPlugin, cannot be changed]}
  a new policy: {old: {networkPolicy: azure}, new: {networkPolicy: calico}, refused: [spec.networkPolicy, cannot be changed]}
  a new dataplane: {old: {networkPluginMode: overlay, networkPolicy: cilium}, new: {networkDataplane: cilium}, refused: [spec.networkDataplane, cannot be changed]}
  overlay under a policy: {old: {networkPolicy: azure}, new: {networkPluginMode: overlay}, refused: [spec.networkPluginMode, cannot become overlay], template: accepted}
  a new load balancer: {old: {}, new: {loadBalancerSKU: Basic}, refused: [spec.loadBalancerSKU, cannot be changed]}
  a new way out: {old: {}, new: {outboundType: managedNATGateway}, refused: [spec.outboundType, cannot be changed]}
  a new proxy: {old: {httpProxyConfig: {noProxy: [a]}}, new: {httpProxyConfig: null}, refused: [spec.httpProxyConfig, cannot be changed], template: accepted}
  a new network: {old: {}, new: {virtualNetwork: {name: hub}}, refused: [spec.virtualNetwork.name, cannot be changed], template: accepted}
  a new group for it: {old: {resourceGroupName: g}, new: {virtualNetwork: {resourceGroup: hub}}, refused: [spec.virtualNetwork.resourceGroup, cannot be changed], template: accepted}
  a wider network: {old: {}, new: {virtualNetwork: {cidrBlock: 10.0.0.0/7}}, refused: [spec.virtualNetwork.cidrBlock, cannot be changed]}
  a new maker of it: {old: {}, new: {virtualNetwork: {managedByAKS: true}}, refused: [spec.virtualNetwork.managedByAKS, cannot be changed]}
  a new subnet: {old: {}, new: {virtualNetwork: {subnet: {name: nodes}}}, refused: [spec.virtualNetwork.subnet.name, cannot be changed]}
  a new range for it: {old: {}, new: {virtualNetwork: {subnet: {cidrBlock: 10.1.0.0/16}}}, refused: [spec.virtualNetwork.subnet.cidrBlock, cannot be changed]}
  going private: {old: {}, new: {apiServerAccessProfile: {enablePrivateCluster: true}}, refused: [spec.apiServerAccessProfile.enablePrivateCluster, cannot be changed]}
  a public name: {old: {}, new: {apiServerAccessProfile: {enablePrivateClusterPublicFQDN: true}}, refused: [spec.apiServerAccessProfile.enablePrivateClusterPublicFQDN, cannot be changed]}
  a new zone: {old: {}, new: {apiServerAccessProfile: {privateDNSZone: None}}, refused: [spec.apiServerAccessProfile.privateDNSZone, cannot be changed]}
  local accounts back on: {old: {aadProfile: *aad, disableLocalAccounts: true}, new: {disableLocalAccounts: null}, refused: [spec.disableLocalAccounts, cannot be changed], template: accepted}
  Entra removed: {old: {aadProfile: *aad}, new: {aadProfile: null}, refused: [spec.aadProfile, cannot be removed]}
  Entra turned off: {old: {aadProfile: *aad}, new: {aadProfile: {managed: false}}, refused: [spec.aadProfile.managed, turned off]}
  the last admins removed: {old: {aadProfile: *aad}, new: {aadProfile: {adminGroupObjectIDs: []}}, refused: [spec.aadProfile.adminGroupObjectIDs, emptied]}
  an upgrade without admins: {old: {aadProfile: {managed: true, adminGroupObjectIDs: []}}, new: {version: v1.34.0}}
  the issuer turned off: {old: {oidcIssuerProfile: {enabled: true}}, new: {oidcIssuerProfile: null}, refused: [spec.oidcIssuerProfile.enabled, turned off], template: accepted}
  the channel removed: {old: {autoUpgradeProfile: {upgradeChannel: rapid}}, new: {autoUpgradeProfile: null}, refused: [spec.autoUpgradeProfile.upgradeChannel, set it to none], template: accepted}
  KMS removed:
    old: {identity: *ownIdentity, securityProfile: {azureKeyVaultKms: {enabled: true, keyID: key}}}
    new: {securityProfile: null}
    refused: [spec.securityProfile.azureKeyVaultKms, cannot be removed]
  Defender removed: {old: {securityProfile: {defender: {logAnalyticsWorkspaceResourceID: /w}}}, new: {securityProfile: null}, refused: [spec.securityProfile.defender, cannot be removed]}
  the cleaner removed: {old: {securityProfile: {imageCleaner: {enabled: true}}}, new: {securityProfile: null}, refused: [spec.securityProfile.imageCleaner, cannot be removed]}
  workload identity removed:
    old: {oidcIssuerProfile: {enabled: true}, securityProfile: {workloadIdentity: {enabled: true}}}
    new: {securityProfile: null}
    refused: [spec.securityProfile.workloadIdentity, cannot be removed]
  add-ons reordered: {old: {addonProfiles: [{name: a}, {name: b}]}, new: {addonProfiles: [{name: c}, {name: b}, {name: a}]}}
  an add-on removed: {old: {addonProfiles: [{name: a}, {name: b}]}, new: {addonProfiles: [{name: b}]}, refused: [spec.addonProfiles, set enabled to false], template: accepted}
  leaving the fleet: {old: {fleetsMember: {<<: *fleet, name: a}}, new: {fleetsMember: null}}
  moving to another: {old: {fleetsMember: {<<: *fleet, name: a}}, new: {fleetsMember: {name: b, managerName: other, managerSubscriptionID: s}}}
  a new name in the same: {old: {metadata: *labelled, fleetsMember: *fleet}, new: {fleetsMember: {name: b}}, refused: [spec.fleetsMember.name, within a fleet], template: skipped}
  versions compare as numbers: {old: {version: v1.33.9}, new: {version: 1.33.10}}
  a downgrade: {old: {}, new: {version: v1.32.11}, refused: [spec.version, cannot be lowered]}
  an edit after an automatic upgrade: {old: {status: {autoUpgradeVersion: v1.34.1}}, new: {version: 1.33.2, sku: {tier: Standard}}, template: skipped}
  an upgrade that falls short of it: {old: {status: {autoUpgradeVersion: v1.34.1}}, new: {version: v1.34.0}, refused: [spec.version, autoUpgradeVersion], template: skipped}
  extensions reordered, removed and spelt out:
    old: {extensions: [{name: gone, extensionType: a}, {<<: *flux, plan: {product: p}, scope: {scopeType: Cluster, releaseNamespace: flux}}]}
    new: {extensions: [{<<: *flux, plan: {name: prod-p, product: p}, scope: {scopeType: Cluster, releaseNamespace: flux, targetNamespace: ""}}]}
  a new extension type: {old: {extensions: [*flux]}, new: {extensions: [{<<: *flux, extensionType: b}]}, refused: [spec.extensions, the extensionType of]}
  a new extension version: {old: {extensions: [{<<: *flux, version: a}]}, new: {extensions: [{<<: *flux, version: b}]}, refused: [spec.extensions, the version of]}
  a new release train: {old: {extensions: [{<<: *flux, releaseTrain: a}]}, new: {extensions: [{<<: *flux, releaseTrain: b}]}, refused: [spec.extensions, the releaseTrain of]}
  a new plan: {old: {extensions: [{<<: *flux, plan: {name: a}}]}, new: {extensions: [{<<: *flux, plan: {name: b}}]}, refused: [spec.extensions, the plan of]}
  an extension's identity removed: {old: {extensions: [{<<: *flux, identity: SystemAssigned}]}, new: {extensions: [*flux]}, refused: [spec.extensions, the identity of]}
  a new scope:
    old: {extensions: [{<<: *flux, scope: {scopeType: Cluster, releaseNamespace: a}}]}
    new: {extensions: [{<<: *flux, scope: {scopeType: Cluster, releaseNamespace: b}}]}
    refused: [spec.extensions, the scope of]
