# The format is explained in control_plane.yaml.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureCluster
  metadata: {name: prod}
  spec: {location: uksouth, identityRef: {name: azure}}
blocks:
- &private {type: Internal}
- &vnet6 {cidrBlocks: [10.0.0.0/8, "fd00::/48"]}
- &nodes {name: nodes, role: node}
- &nodes6 {name: nodes, role: node, cidrBlocks: [10.1.0.0/16, "fd00::/64"]}
- &link {privateLinkServiceID: /subscriptions/s/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/a}
- &front {name: front, publicIP: {name: front}}
- &owned {tags: {sigs.k8s.io_cluster-api-provider-azure_cluster_prod: owned}}
cases:
  the least that works: {new: {}}
  a subnet without a name: {new: {networkSpec: {subnets: [{role: node}, {name: masters, role: control-plane}]}}}
  dual stack: {new: {networkSpec: {vnet: *vnet6, subnets: [*nodes6]}}}
  a rule without a description or direction:
    new: {networkSpec: {subnets: [{name: nodes, role: node, securityGroup: {securityRules: [{name: web, protocol: Tcp, priority: 100}]}}]}}
  an internal address beside the public one: {template: skipped, new: {networkSpec: {apiServerLB: {frontendIPs: [*front, {name: inside, privateIP: 10.0.0.9}]}}}}
  a private zone for a control plane that is elsewhere: {template: skipped, new: {controlPlaneEnabled: false, networkSpec: {privateDNSZoneName: example.com}}}
  the nulls that Helm leaves are no change:
    old: {networkSpec: {subnets: [*nodes]}}
    spec:
      location: uksouth
      identityRef: {name: azure}
      azureEnvironment: null
      additionalTags: null
      networkSpec: {vnet: {cidrBlocks: null, peerings: null}, apiServerLB: null, nodeOutboundLB: null,
                    subnets: [{name: nodes, role: node, cidrBlocks: null, securityGroup: null, natGateway: null, privateEndpoints: null}]}

  a name too short: {template: accepted, new: {metadata: {name: a}}, refused: [metadata.name, 2 to 44]}
  no identity: {template: accepted, new: {identityRef: null}, refused: [spec.identityRef, must name]}
  a tunnel through a basic bastion: {template: skipped, new: {bastionSpec: {azureBastion: {enableTunneling: true}}}, refused: [spec.bastionSpec.azureBastion.sku, Standard]}
  a group with a space: {template: skipped, new: {networkSpec: {vnet: {resourceGroup: a b}}}, refused: [spec.networkSpec.vnet.resourceGroup, letters]}
  an address for a range: {new: {networkSpec: {vnet: {cidrBlocks: [10.0.0.0]}}}, refused: [spec.networkSpec.vnet.cidrBlocks, address ranges]}
  a peer twice: {new: {networkSpec: {vnet: {peerings: [{remoteVnetName: hub}, {remoteVnetName: hub}]}}}, refused: [spec.networkSpec.vnet.peerings, twice]}
  a zone for a public cluster: {new: {networkSpec: {privateDNSZoneName: example.com}}, refused: [spec.networkSpec.privateDNSZoneName, private cluster]}
  a zone that is no DNS name: {new: {networkSpec: {apiServerLB: *private, privateDNSZoneName: a b}}, refused: [spec.networkSpec.privateDNSZoneName, DNS name]}
  a group for no zone: {new: {networkSpec: {privateDNSZoneResourceGroup: dns}}, refused: [spec.networkSpec.privateDNSZoneResourceGroup, set privateDNSZoneName]}
  a zone's group with a space:
    new: {networkSpec: {apiServerLB: *private, privateDNSZoneName: example.com, privateDNSZoneResourceGroup: a b}}
    refused: [spec.networkSpec.privateDNSZoneResourceGroup, letters]

  a subnet without a role: {new: {networkSpec: {subnets: [{name: nodes}]}}, refused: [spec.networkSpec.subnets, needs a role]}
  a subnet with a slash: {new: {networkSpec: {subnets: [{name: a/b, role: node}]}}, refused: [spec.networkSpec.subnets, each name]}
  a subnet outside the network: {new: {networkSpec: {subnets: [{name: nodes, role: node, cidrBlocks: [172.16.0.0/24]}]}}, refused: [spec.networkSpec.subnets, inside vnet.cidrBlocks]}
  an IPv6 subnet in an IPv4 network: {new: {networkSpec: {subnets: [*nodes6]}}, refused: [spec.networkSpec.subnets, inside vnet.cidrBlocks]}
  a rule without a priority:
    new: {networkSpec: {subnets: [{name: nodes, role: node, securityGroup: {securityRules: [{name: web, protocol: Tcp}]}}]}}
    refused: [spec.networkSpec.subnets, 100 to 4096]
  a rule with source and sources:
    new: {networkSpec: {subnets: [{name: nodes, role: node, securityGroup: {securityRules: [{name: web, protocol: Tcp, priority: 100, source: "*", sources: [10.0.0.0/8]}]}}]}}
    refused: [spec.networkSpec.subnets, both source and sources]
  a service that is not Azure's:
    template: accepted
    new: {networkSpec: {subnets: [{name: nodes, role: node, serviceEndpoints: [{service: Storage, locations: ["*"]}]}]}}
    refused: [spec.networkSpec.subnets, Microsoft.Storage]
  a service in a region twice:
    template: accepted
    new: {networkSpec: {subnets: [{name: nodes, role: node, serviceEndpoints: [{service: Microsoft.Sql, locations: [uksouth, uksouth]}]}]}}
    refused: [spec.networkSpec.subnets, needs locations]
  an endpoint with a space:
    template: accepted
    new: {networkSpec: {subnets: [{name: nodes, role: node, privateEndpoints: [{name: a b, privateLinkServiceConnections: [*link]}]}]}}
    refused: [spec.networkSpec.subnets, name of a private endpoint]
  an endpoint to nothing:
    template: accepted
    new: {networkSpec: {subnets: [{name: nodes, role: node, privateEndpoints: [{name: blob}]}]}}
    refused: [spec.networkSpec.subnets, needs connections]
  an endpoint at no address:
    template: accepted
    new: {networkSpec: {subnets: [{name: nodes, role: node, privateEndpoints: [{name: blob, privateLinkServiceConnections: [*link], privateIPAddresses: [five]}]}]}}
    refused: [spec.networkSpec.subnets, must hold IP addresses]

  a basic load balancer: {new: {networkSpec: {apiServerLB: {sku: Basic}}}, refused: [spec.networkSpec.apiServerLB.sku, must be Standard]}
  an unknown type: {new: {networkSpec: {apiServerLB: {type: Private}}}, refused: [spec.networkSpec.apiServerLB.type, Public or Internal]}
  a load balancer with a space: {template: skipped, new: {networkSpec: {apiServerLB: {name: a b}}}, refused: [spec.networkSpec.apiServerLB.name, letters]}
  a short timeout: {new: {networkSpec: {apiServerLB: {idleTimeoutInMinutes: 3}}}, refused: [spec.networkSpec.apiServerLB.idleTimeoutInMinutes, 4 to 30]}
  two public addresses: {template: skipped, new: {networkSpec: {apiServerLB: {frontendIPsCount: 2}}}, refused: [spec.networkSpec.apiServerLB.frontendIPsCount, one public address]}
  a public frontend without an address: {template: skipped, new: {networkSpec: {apiServerLB: {frontendIPs: [{name: front}]}}}, refused: [spec.networkSpec.apiServerLB.frontendIPs, a public load balancer]}
  an internal frontend in public: {template: skipped, new: {networkSpec: {apiServerLB: {type: Internal, frontendIPs: [*front]}}}, refused: [spec.networkSpec.apiServerLB.frontendIPs, an internal load balancer]}
  an internal frontend at no address:
    template: skipped
    new: {networkSpec: {apiServerLB: {type: Internal, frontendIPs: [{name: inside, privateIP: five}]}}}
    refused: [spec.networkSpec.apiServerLB.frontendIPs, must be an IP address]
  a way out beside a public load balancer: {new: {networkSpec: {controlPlaneOutboundLB: {}}}, refused: [spec.networkSpec.controlPlaneOutboundLB, way out already]}
  a long timeout for the control plane:
    new: {networkSpec: {apiServerLB: *private, controlPlaneOutboundLB: {idleTimeoutInMinutes: 31}}}
    refused: [spec.networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes, 4 to 30]
  many addresses for the control plane:
    template: skipped
    new: {networkSpec: {apiServerLB: *private, controlPlaneOutboundLB: {frontendIPsCount: 17}}}
    refused: [spec.networkSpec.controlPlaneOutboundLB.frontendIPsCount, 0 to 16]
  a long timeout for IPv6 nodes:
    new: {networkSpec: {vnet: *vnet6, subnets: [*nodes6], nodeOutboundLB: {idleTimeoutInMinutes: 31}}}
    refused: [spec.networkSpec.nodeOutboundLB.idleTimeoutInMinutes, 4 to 30]
  many addresses for IPv6 nodes:
    template: skipped
    new: {networkSpec: {vnet: *vnet6, subnets: [*nodes6], nodeOutboundLB: {frontendIPsCount: 17}}}
    refused: [spec.networkSpec.nodeOutboundLB.frontendIPsCount, 0 to 16]

  spelling out the defaults:
    template: skipped
    old: {networkSpec: {subnets: [{name: masters, role: control-plane}, *nodes, {name: more, role: node}], vnet: *owned}, bastionSpec: {azureBastion: {}}}
    new:
      resourceGroup: prod
      azureEnvironment: AzurePublicCloud
      bastionSpec: {azureBastion: {name: prod-azure-bastion, sku: Standard, subnet: {name: AzureBastionSubnet}}}
      networkSpec:
        privateDNSZone: System
        apiServerLB: {name: prod-public-lb, type: Public, idleTimeoutInMinutes: 4}
        subnets:
        - {name: masters, role: control-plane, cidrBlocks: [10.0.0.0/16], securityGroup: {name: prod-controlplane-nsg}, routeTable: {name: prod-node-routetable}, natGateway: {name: ""}}
        - {name: nodes, role: node, cidrBlocks: [10.1.0.0/16], securityGroup: {name: prod-node-nsg}, routeTable: {name: prod-node-routetable}, natGateway: {name: prod-node-natgw-1}}
        - {name: more, role: node, cidrBlocks: [10.2.0.0/16], natGateway: {name: prod-node-natgw-2}}
  a manifest applied again over the defaults that CAPZ stored:
    template: skipped
    old:
      networkSpec:
        vnet: *owned
        subnets:
        - {name: nodes, role: node, id: /made, cidrBlocks: [10.1.0.0/16], securityGroup: {name: prod-node-nsg}, routeTable: {name: prod-node-routetable}, natGateway: {name: prod-node-natgw-1}}
        - {name: prod-controlplane-subnet, role: control-plane, cidrBlocks: [10.0.0.0/16]}
    new: {networkSpec: {subnets: [*nodes]}}
  a subnet keeps its pinned number when an earlier one goes:
    template: skipped
    old:
      metadata: {annotations: {capaso/pinned: '{"spec.networkSpec.subnets[more].number":"2","spec.networkSpec.subnets[nodes].number":"1"}'}}
      networkSpec: {subnets: [*nodes, {name: more, role: node}]}
    new: {networkSpec: {subnets: [{name: more, role: node}]}}
  the controller writes the endpoint of a cluster that breaks a rule:
    template: skipped
    old: {networkSpec: {subnets: [{name: a b, role: node}]}}
    new: {controlPlaneEndpoint: {host: prod.example.com, port: 6443}}

  another region: {old: {}, new: {location: ukwest}, refused: [spec.location, cannot be changed]}
  another subscription: {old: {subscriptionID: a}, new: {subscriptionID: b}, refused: [spec.subscriptionID, cannot be changed]}
  another group: {template: skipped, old: {}, new: {resourceGroup: other}, refused: [spec.resourceGroup, cannot be changed]}
  another cloud: {old: {}, new: {azureEnvironment: AzureChinaCloud}, refused: [spec.azureEnvironment, cannot be changed]}
  another host: {template: skipped, old: {controlPlaneEndpoint: {host: a}}, new: {controlPlaneEndpoint: {host: b}}, refused: [spec.controlPlaneEndpoint.host, cannot be changed]}
  another port: {template: skipped, old: {controlPlaneEndpoint: {port: 1}}, new: {controlPlaneEndpoint: {port: 2}}, refused: [spec.controlPlaneEndpoint.port, cannot be changed]}
  another zone: {old: {networkSpec: {apiServerLB: *private}}, new: {networkSpec: {privateDNSZoneName: example.com}}, refused: [spec.networkSpec.privateDNSZoneName, cannot be changed]}
  another group for the zone:
    old: {networkSpec: {apiServerLB: *private, privateDNSZoneName: example.com}}
    new: {networkSpec: {privateDNSZoneResourceGroup: dns}}
    refused: [spec.networkSpec.privateDNSZoneResourceGroup, cannot be changed]
  no more zone: {template: skipped, old: {}, new: {networkSpec: {privateDNSZone: None}}, refused: [spec.networkSpec.privateDNSZone, cannot be changed]}
  no more bastion: {template: skipped, old: {bastionSpec: {azureBastion: {}}}, new: {bastionSpec: null}, refused: [spec.bastionSpec.azureBastion, cannot be removed]}
  going private: {old: {}, new: {networkSpec: {apiServerLB: *private}}, refused: [spec.networkSpec.apiServerLB.type, cannot be changed]}
  another timeout: {old: {}, new: {networkSpec: {apiServerLB: {idleTimeoutInMinutes: 5}}}, refused: [spec.networkSpec.apiServerLB.idleTimeoutInMinutes, cannot be changed]}
  another load balancer: {template: skipped, old: {}, new: {networkSpec: {apiServerLB: {name: other}}}, refused: [spec.networkSpec.apiServerLB.name, cannot be changed]}
  other zones: {template: skipped, old: {}, new: {networkSpec: {apiServerLB: {availabilityZones: ["1"]}}}, refused: [spec.networkSpec.apiServerLB.availabilityZones, cannot be changed]}
  another internal address:
    template: skipped
    old: {networkSpec: {apiServerLB: *private}}
    new: {networkSpec: {apiServerLB: {frontendIPs: [{name: inside, privateIP: 10.0.0.9}]}}}
    refused: [spec.networkSpec.apiServerLB.frontendIPs, privateIP cannot be changed]
  a late way out: {old: {networkSpec: {apiServerLB: *private}}, new: {networkSpec: {controlPlaneOutboundLB: {}}}, refused: [spec.networkSpec.controlPlaneOutboundLB, cannot be changed]}
  another name for the nodes' way out:
    template: skipped
    old: &ipv6 {networkSpec: {vnet: *vnet6, subnets: [*nodes6]}}
    new: {networkSpec: {nodeOutboundLB: {name: other}}}
    refused: [spec.networkSpec.nodeOutboundLB.name, cannot be changed]
  another ID for it: {template: skipped, old: *ipv6, new: {networkSpec: {nodeOutboundLB: {id: other}}}, refused: [spec.networkSpec.nodeOutboundLB.id, cannot be changed]}
  another timeout for it: {template: skipped, old: *ipv6, new: {networkSpec: {nodeOutboundLB: {idleTimeoutInMinutes: 5}}}, refused: [spec.networkSpec.nodeOutboundLB.idleTimeoutInMinutes, cannot be changed]}
  other zones for it: {template: skipped, old: *ipv6, new: {networkSpec: {nodeOutboundLB: {availabilityZones: ["1"]}}}, refused: [spec.networkSpec.nodeOutboundLB.availabilityZones, cannot be changed]}
  another security group:
    template: skipped
    old: &subnet {networkSpec: {vnet: *owned, subnets: [*nodes]}}
    new: {networkSpec: {subnets: [{name: nodes, role: node, securityGroup: {name: other}}]}}
    refused: [spec.networkSpec.subnets, subnet's securityGroup]
  another route table: {template: skipped, old: *subnet, new: {networkSpec: {subnets: [{name: nodes, role: node, routeTable: {name: other}}]}}, refused: [spec.networkSpec.subnets, subnet's routeTable]}
  another NAT gateway: {template: skipped, old: *subnet, new: {networkSpec: {subnets: [{name: nodes, role: node, natGateway: {name: other}}]}}, refused: [spec.networkSpec.subnets, subnet's natGateway]}
  another range: {template: skipped, old: *subnet, new: {networkSpec: {subnets: [{name: nodes, role: node, cidrBlocks: [10.9.0.0/16]}]}}, refused: [spec.networkSpec.subnets, subnet's cidrBlocks]}
---
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureClusterTemplate
  metadata: {name: standard}
  spec: {template: {spec: {}}}
cases:
  a blank: {new: {}}
  a field of one cluster: {new: {resourceGroup: prod}, refused: [spec.template.spec.resourceGroup, field]}
  a manifest applied again over the defaults that CAPZ stored:
    old:
      azureEnvironment: AzurePublicCloud
      networkSpec:
        apiServerLB: {sku: Standard, type: Public, idleTimeoutInMinutes: 4}
        vnet: {cidrBlocks: [10.0.0.0/8], peerings: [{remoteVnetName: hub, forwardPeeringProperties: {}, reversePeeringProperties: {}}]}
        subnets:
        - name: nodes
          role: node
          cidrBlocks: [10.1.0.0/16]
          natGateway: {name: ""}
          securityGroup: {securityRules: [{name: web, protocol: Tcp, priority: 100, description: "", direction: Inbound}]}
        - {name: "", role: control-plane, cidrBlocks: [10.0.0.0/16]}
    spec:
      template:
        spec:
          networkSpec:
            vnet: {peerings: [{remoteVnetName: hub}]}
            subnets: [{name: nodes, role: node, securityGroup: {securityRules: [{name: web, protocol: Tcp, priority: 100}]}}]
  a tag: {old: {}, new: {additionalTags: {a: b}}, refused: [spec.template.spec.additionalTags, cannot be changed]}
  an override: {old: {}, new: {cloudProviderConfigOverrides: {backOffs: {cloudProviderBackoff: true}}}, refused: [spec.template.spec.cloudProviderConfigOverrides, cannot be changed]}
  an edge zone: {old: {}, new: {extendedLocation: {name: e, type: EdgeZone}}, refused: [spec.template.spec.extendedLocation, cannot be changed]}
  a zone: {old: {}, new: {failureDomains: {"1": {controlPlane: true}}}, refused: [spec.template.spec.failureDomains, cannot be changed]}
  an identity: {old: {}, new: {identityRef: {name: azure}}, refused: [spec.template.spec.identityRef, cannot be changed]}
  a bastion: {old: {}, new: {bastionSpec: {azureBastion: {}}}, refused: [spec.template.spec.bastionSpec, cannot be changed]}
  a port: {old: {}, new: {networkSpec: {additionalAPIServerLBPorts: [{name: rke, port: 9345}]}}, refused: [spec.template.spec.networkSpec.additionalAPIServerLBPorts, cannot be changed]}
  a range: {old: {}, new: {networkSpec: {vnet: {cidrBlocks: [10.0.0.0/9]}}}, refused: [spec.template.spec.networkSpec.vnet, cannot be changed]}
  a way out: {old: {}, new: {networkSpec: {nodeOutboundLB: {}}}, refused: [spec.template.spec.networkSpec.nodeOutboundLB, cannot be changed]}
  a subnet: {old: {}, new: {networkSpec: {subnets: [{name: nodes, role: node}]}}, refused: [spec.template.spec.networkSpec.subnets, cannot be changed]}
  a security rule:
    old: {networkSpec: {subnets: [{name: nodes, role: node}]}}
    new: {networkSpec: {subnets: [{name: nodes, role: node, securityGroup: {securityRules: [{name: web, protocol: Tcp, priority: 100}]}}]}}
    refused: [spec.template.spec.networkSpec.subnets, cannot be changed]
