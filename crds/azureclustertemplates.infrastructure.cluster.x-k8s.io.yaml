# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azureclustertemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureClusterTemplate
    listKind: AzureClusterTemplateList
    plural: azureclustertemplates
    singular: azureclustertemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: What a ClusterClass makes an AzureCluster from.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              template:
                description: The AzureCluster to make for each cluster, before patches.
                properties:
                  metadata:
                    description: What to add to its metadata.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to add.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to add.
                        type: object
                    type: object
                  spec:
                    description: The infrastructure that should exist.
                    properties:
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Azure tags for the resources of the cluster and of its machines.
                        nullable: true
                        type: object
                      azureEnvironment:
                        description: "The cloud: `AzurePublicCloud` (the default), `AzureChinaCloud` or `AzureUSGovernmentCloud`. Immutable."
                        nullable: true
                        type: string
                      bastionSpec:
                        description: A way to reach machines that have no public address.
                        nullable: true
                        properties:
                          azureBastion:
                            description: >-
                              Creates an Azure Bastion host. `{}` takes every default. It cannot be removed
                              or renamed.
                            nullable: true
                            properties:
                              subnet:
                                description: The host's own subnet. Defaults to `AzureBastionSubnet` at `10.255.255.224/27`.
                                nullable: true
                                properties:
                                  cidrBlocks:
                                    description: >-
                                      The address ranges of a new subnet, inside those of the network. Defaults to
                                      `10.0.0.0/16`, or to `10.<n>.0.0/16` for the n-th node subnet.
                                    items:
                                      type: string
                                    nullable: true
                                    type: array
                                  name:
                                    default: ""
                                    description: >-
                                      The name of the subnet. One subnet of the list may leave it out, and gets a
                                      name made of the cluster's and the role.
                                    type: string
                                  natGateway:
                                    description: >-
                                      The NAT gateway that takes the subnet's nodes to the internet. A node subnet
                                      has one by default, unless it has an IPv6 range or an `id`.
                                    nullable: true
                                    properties:
                                      name:
                                        description: >-
                                          The name of the gateway. Defaults to one made of the cluster's name and the
                                          subnet's role. Immutable once set.
                                        nullable: true
                                        type: string
                                    type: object
                                  privateEndpoints:
                                    description: Private endpoints to create in the subnet. One that leaves the list is deleted.
                                    items:
                                      description: An address in the subnet for an Azure resource.
                                      properties:
                                        applicationSecurityGroups:
                                          description: The ARM IDs of application security groups for the endpoint to join.
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                        customNetworkInterfaceName:
                                          description: The name of the endpoint's network interface.
                                          nullable: true
                                          type: string
                                        location:
                                          description: The region of the endpoint.
                                          nullable: true
                                          type: string
                                        manualApproval:
                                          description: Asks the owner of the resource to approve the connections.
                                          nullable: true
                                          type: boolean
                                        name:
                                          description: The name of the endpoint.
                                          type: string
                                        privateIPAddresses:
                                          description: Fixed addresses inside the subnet. By default Azure picks them.
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                        privateLinkServiceConnections:
                                          description: What the endpoint connects to. At least one is needed.
                                          items:
                                            description: A connection of a private endpoint.
                                            properties:
                                              groupIDs:
                                                description: The parts of the resource to connect to, such as `blob`.
                                                items:
                                                  type: string
                                                nullable: true
                                                type: array
                                              name:
                                                description: The name of the connection.
                                                nullable: true
                                                type: string
                                              privateLinkServiceID:
                                                description: The ARM ID of the resource to connect to.
                                                nullable: true
                                                type: string
                                              requestMessage:
                                                description: A note to whoever approves the connection.
                                                maxLength: 140
                                                nullable: true
                                                type: string
                                            type: object
                                          nullable: true
                                          type: array
                                      required:
                                      - name
                                      type: object
                                    nullable: true
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  role:
                                    description: >-
                                      What goes in the subnet. `cluster` takes both control plane machines and nodes.
                                      Only the bastion's subnet may leave it out.
                                    enum:
                                    - node
                                    - control-plane
                                    - bastion
                                    - cluster
                                    type: string
                                  securityGroup:
                                    description: The subnet's network security group, made only in a network that capaso made.
                                    nullable: true
                                    properties:
                                      securityRules:
                                        description: >-
                                          The rules. One that leaves the list is deleted. The control plane's group also
                                          admits SSH and the API port from anywhere, unless a rule here names that port.
                                        items:
                                          description: A rule of a network security group.
                                          properties:
                                            action:
                                              default: Allow
                                              description: What happens to traffic that matches.
                                              enum:
                                              - Allow
                                              - Deny
                                              type: string
                                            description:
                                              description: What the rule is for, in up to 140 characters.
                                              nullable: true
                                              type: string
                                            destination:
                                              description: "The destination to match: an address, a range, a service tag or `*`."
                                              nullable: true
                                              type: string
                                            destinationPorts:
                                              description: The destination port, a range such as `1000-2000`, or `*`.
                                              nullable: true
                                              type: string
                                            direction:
                                              description: The direction to match. Defaults to `Inbound`.
                                              enum:
                                              - Inbound
                                              - Outbound
                                              type: string
                                            name:
                                              description: The name of the rule.
                                              type: string
                                            priority:
                                              description: From 100 to 4096, and unique for the direction. Lower numbers are tried first.
                                              format: int32
                                              nullable: true
                                              type: integer
                                            protocol:
                                              description: The protocol to match.
                                              enum:
                                              - Tcp
                                              - Udp
                                              - Icmp
                                              - "*"
                                              type: string
                                            source:
                                              description: "The source to match: an address, a range, a service tag or `*`. Excludes `sources`."
                                              nullable: true
                                              type: string
                                            sourcePorts:
                                              description: The source port, a range such as `1000-2000`, or `*`.
                                              nullable: true
                                              type: string
                                            sources:
                                              description: Several source addresses or ranges.
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                          required:
                                          - name
                                          - protocol
                                          type: object
                                        nullable: true
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      tags:
                                        additionalProperties:
                                          type: string
                                        description: Accepted for compatibility, and not read. Set tags with `additionalTags`.
                                        nullable: true
                                        type: object
                                    type: object
                                  serviceEndpoints:
                                    description: Azure services that the subnet reaches over Azure's own network.
                                    items:
                                      description: A route to an Azure service.
                                      properties:
                                        locations:
                                          description: The regions of the service to reach.
                                          items:
                                            type: string
                                          type: array
                                        service:
                                          description: The service, such as `Microsoft.Storage`.
                                          type: string
                                      required:
                                      - locations
                                      - service
                                      type: object
                                    nullable: true
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - service
                                    x-kubernetes-list-type: map
                                type: object
                            type: object
                        type: object
                      cloudProviderConfigOverrides:
                        description: >-
                          Additions to the `azure.json` that machines are given. A change reaches new
                          machines.
                        nullable: true
                        properties:
                          backOffs:
                            description: How it repeats a call that failed.
                            nullable: true
                            properties:
                              cloudProviderBackoff:
                                description: Turns retries on.
                                nullable: true
                                type: boolean
                              cloudProviderBackoffDuration:
                                description: The first wait, in seconds.
                                format: int64
                                nullable: true
                                type: integer
                              cloudProviderBackoffExponent:
                                description: The factor by which the wait grows, such as `"1.5"`.
                                nullable: true
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              cloudProviderBackoffJitter:
                                description: The share of the wait that may be added at random.
                                nullable: true
                                pattern: >-
                                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              cloudProviderBackoffRetries:
                                description: The most retries.
                                format: int64
                                nullable: true
                                type: integer
                            type: object
                          rateLimits:
                            description: Limits on its calls.
                            items:
                              description: A limit on one sort of call.
                              properties:
                                config:
                                  description: The limit.
                                  nullable: true
                                  properties:
                                    cloudProviderRateLimit:
                                      description: Turns the limit on.
                                      nullable: true
                                      type: boolean
                                    cloudProviderRateLimitBucket:
                                      description: The most reads in a burst.
                                      format: int64
                                      nullable: true
                                      type: integer
                                    cloudProviderRateLimitBucketWrite:
                                      description: The most writes in a burst.
                                      format: int64
                                      nullable: true
                                      type: integer
                                    cloudProviderRateLimitQPS:
                                      description: Reads a second, such as `"1.5"`.
                                      nullable: true
                                      pattern: >-
                                        ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    cloudProviderRateLimitQPSWrite:
                                      description: Writes a second.
                                      nullable: true
                                      pattern: >-
                                        ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                  type: object
                                name:
                                  description: >-
                                    The sort of call. `defaultRateLimit` is for those that have no limit of their
                                    own.
                                  enum:
                                  - defaultRateLimit
                                  - routeRateLimit
                                  - subnetsRateLimit
                                  - interfaceRateLimit
                                  - routeTableRateLimit
                                  - loadBalancerRateLimit
                                  - publicIPAddressRateLimit
                                  - securityGroupRateLimit
                                  - virtualMachineRateLimit
                                  - storageAccountRateLimit
                                  - diskRateLimit
                                  - snapshotRateLimit
                                  - virtualMachineScaleSetRateLimit
                                  - virtualMachineSizesRateLimit
                                  - availabilitySetRateLimit
                                  type: string
                              required:
                              - name
                              type: object
                            nullable: true
                            type: array
                        type: object
                      extendedLocation:
                        description: An edge zone of the region to build in.
                        nullable: true
                        properties:
                          name:
                            description: The name of the zone, such as `losangeles`.
                            nullable: true
                            type: string
                          type:
                            description: The sort of location.
                            enum:
                            - EdgeZone
                            type: string
                        required:
                        - type
                        type: object
                      failureDomains:
                        additionalProperties:
                          description: Settings for one zone.
                          properties:
                            attributes:
                              additionalProperties:
                                type: string
                              description: Notes for tools that place machines.
                              type: object
                            controlPlane:
                              description: >-
                                Whether control plane machines may go here. A zone that is listed without it
                                takes none.
                              nullable: true
                              type: boolean
                          type: object
                        description: Settings for the region's zones, by the name of the zone.
                        nullable: true
                        type: object
                      identityRef:
                        description: The AzureClusterIdentity to sign in with.
                        nullable: true
                        properties:
                          apiVersion:
                            description: Accepted for compatibility, and not read.
                            nullable: true
                            type: string
                          fieldPath:
                            description: Accepted for compatibility, and not read.
                            nullable: true
                            type: string
                          kind:
                            description: "`AzureClusterIdentity`, if set."
                            nullable: true
                            type: string
                          name:
                            description: The name of the identity.
                            nullable: true
                            type: string
                          namespace:
                            description: The namespace of the identity. Defaults to that of this object.
                            nullable: true
                            type: string
                          resourceVersion:
                            description: Accepted for compatibility, and not read.
                            nullable: true
                            type: string
                          uid:
                            description: Accepted for compatibility, and not read.
                            nullable: true
                            type: string
                        type: object
                        x-kubernetes-map-type: atomic
                      location:
                        description: The Azure region, such as `westeurope`. Immutable.
                        nullable: true
                        type: string
                      networkSpec:
                        description: The virtual network and the load balancers.
                        nullable: true
                        properties:
                          additionalAPIServerLBPorts:
                            description: Further TCP ports that it forwards to the control plane machines.
                            items:
                              description: A TCP port to forward.
                              properties:
                                name:
                                  description: The name of the load balancing rule.
                                  type: string
                                port:
                                  description: The port, on the load balancer and on the machines.
                                  format: int32
                                  type: integer
                              required:
                              - name
                              - port
                              type: object
                            nullable: true
                            type: array
                          apiServerLB:
                            description: The load balancer in front of the API server. Defaults to a public one.
                            nullable: true
                            properties:
                              idleTimeoutInMinutes:
                                description: >-
                                  How long an idle connection is kept, from 4 (the default) to 30 minutes.
                                  Immutable.
                                format: int32
                                nullable: true
                                type: integer
                              sku:
                                description: Only `Standard`, the default.
                                nullable: true
                                type: string
                              type:
                                description: "`Public`, the default, or `Internal`, which makes the cluster private. Outbound load balancers are always public. Immutable."
                                nullable: true
                                type: string
                            type: object
                          controlPlaneOutboundLB:
                            description: >-
                              A load balancer that takes the control plane machines of a private cluster to
                              the internet. Immutable.
                            nullable: true
                            properties:
                              idleTimeoutInMinutes:
                                description: >-
                                  How long an idle connection is kept, from 4 (the default) to 30 minutes.
                                  Immutable.
                                format: int32
                                nullable: true
                                type: integer
                              sku:
                                description: Only `Standard`, the default.
                                nullable: true
                                type: string
                              type:
                                description: "`Public`, the default, or `Internal`, which makes the cluster private. Outbound load balancers are always public. Immutable."
                                nullable: true
                                type: string
                            type: object
                          nodeOutboundLB:
                            description: >-
                              A load balancer that takes nodes to the internet where no NAT gateway does. A
                              public cluster with IPv6 has one by default.
                            nullable: true
                            properties:
                              idleTimeoutInMinutes:
                                description: >-
                                  How long an idle connection is kept, from 4 (the default) to 30 minutes.
                                  Immutable.
                                format: int32
                                nullable: true
                                type: integer
                              sku:
                                description: Only `Standard`, the default.
                                nullable: true
                                type: string
                              type:
                                description: "`Public`, the default, or `Internal`, which makes the cluster private. Outbound load balancers are always public. Immutable."
                                nullable: true
                                type: string
                            type: object
                          privateDNSZoneName:
                            description: The name of that zone. Defaults to `<Cluster's name>.capz.io`. Immutable.
                            nullable: true
                            type: string
                          privateDNSZoneResourceGroup:
                            description: The group of that zone. Defaults to that of the cluster. Immutable.
                            nullable: true
                            type: string
                          subnets:
                            description: >-
                              The subnets. One for the control plane and one for nodes are added unless the
                              list has such a role, or the role `cluster`.
                            items:
                              description: A subnet, created if it is missing.
                              properties:
                                cidrBlocks:
                                  description: >-
                                    The address ranges of a new subnet, inside those of the network. Defaults to
                                    `10.0.0.0/16`, or to `10.<n>.0.0/16` for the n-th node subnet.
                                  items:
                                    type: string
                                  nullable: true
                                  type: array
                                name:
                                  default: ""
                                  description: >-
                                    The name of the subnet. One subnet of the list may leave it out, and gets a
                                    name made of the cluster's and the role.
                                  type: string
                                natGateway:
                                  description: >-
                                    The NAT gateway that takes the subnet's nodes to the internet. A node subnet
                                    has one by default, unless it has an IPv6 range or an `id`.
                                  nullable: true
                                  properties:
                                    name:
                                      description: >-
                                        The name of the gateway. Defaults to one made of the cluster's name and the
                                        subnet's role. Immutable once set.
                                      nullable: true
                                      type: string
                                  type: object
                                privateEndpoints:
                                  description: Private endpoints to create in the subnet. One that leaves the list is deleted.
                                  items:
                                    description: An address in the subnet for an Azure resource.
                                    properties:
                                      applicationSecurityGroups:
                                        description: The ARM IDs of application security groups for the endpoint to join.
                                        items:
                                          type: string
                                        nullable: true
                                        type: array
                                      customNetworkInterfaceName:
                                        description: The name of the endpoint's network interface.
                                        nullable: true
                                        type: string
                                      location:
                                        description: The region of the endpoint.
                                        nullable: true
                                        type: string
                                      manualApproval:
                                        description: Asks the owner of the resource to approve the connections.
                                        nullable: true
                                        type: boolean
                                      name:
                                        description: The name of the endpoint.
                                        type: string
                                      privateIPAddresses:
                                        description: Fixed addresses inside the subnet. By default Azure picks them.
                                        items:
                                          type: string
                                        nullable: true
                                        type: array
                                      privateLinkServiceConnections:
                                        description: What the endpoint connects to. At least one is needed.
                                        items:
                                          description: A connection of a private endpoint.
                                          properties:
                                            groupIDs:
                                              description: The parts of the resource to connect to, such as `blob`.
                                              items:
                                                type: string
                                              nullable: true
                                              type: array
                                            name:
                                              description: The name of the connection.
                                              nullable: true
                                              type: string
                                            privateLinkServiceID:
                                              description: The ARM ID of the resource to connect to.
                                              nullable: true
                                              type: string
                                            requestMessage:
                                              description: A note to whoever approves the connection.
                                              maxLength: 140
                                              nullable: true
                                              type: string
                                          type: object
                                        nullable: true
                                        type: array
                                    required:
                                    - name
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                role:
                                  description: >-
                                    What goes in the subnet. `cluster` takes both control plane machines and nodes.
                                    Only the bastion's subnet may leave it out.
                                  enum:
                                  - node
                                  - control-plane
                                  - bastion
                                  - cluster
                                  type: string
                                securityGroup:
                                  description: The subnet's network security group, made only in a network that capaso made.
                                  nullable: true
                                  properties:
                                    securityRules:
                                      description: >-
                                        The rules. One that leaves the list is deleted. The control plane's group also
                                        admits SSH and the API port from anywhere, unless a rule here names that port.
                                      items:
                                        description: A rule of a network security group.
                                        properties:
                                          action:
                                            default: Allow
                                            description: What happens to traffic that matches.
                                            enum:
                                            - Allow
                                            - Deny
                                            type: string
                                          description:
                                            description: What the rule is for, in up to 140 characters.
                                            nullable: true
                                            type: string
                                          destination:
                                            description: "The destination to match: an address, a range, a service tag or `*`."
                                            nullable: true
                                            type: string
                                          destinationPorts:
                                            description: The destination port, a range such as `1000-2000`, or `*`.
                                            nullable: true
                                            type: string
                                          direction:
                                            description: The direction to match. Defaults to `Inbound`.
                                            enum:
                                            - Inbound
                                            - Outbound
                                            type: string
                                          name:
                                            description: The name of the rule.
                                            type: string
                                          priority:
                                            description: From 100 to 4096, and unique for the direction. Lower numbers are tried first.
                                            format: int32
                                            nullable: true
                                            type: integer
                                          protocol:
                                            description: The protocol to match.
                                            enum:
                                            - Tcp
                                            - Udp
                                            - Icmp
                                            - "*"
                                            type: string
                                          source:
                                            description: "The source to match: an address, a range, a service tag or `*`. Excludes `sources`."
                                            nullable: true
                                            type: string
                                          sourcePorts:
                                            description: The source port, a range such as `1000-2000`, or `*`.
                                            nullable: true
                                            type: string
                                          sources:
                                            description: Several source addresses or ranges.
                                            items:
                                              type: string
                                            nullable: true
                                            type: array
                                        required:
                                        - name
                                        - protocol
                                        type: object
                                      nullable: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    tags:
                                      additionalProperties:
                                        type: string
                                      description: Accepted for compatibility, and not read. Set tags with `additionalTags`.
                                      nullable: true
                                      type: object
                                  type: object
                                serviceEndpoints:
                                  description: Azure services that the subnet reaches over Azure's own network.
                                  items:
                                    description: A route to an Azure service.
                                    properties:
                                      locations:
                                        description: The regions of the service to reach.
                                        items:
                                          type: string
                                        type: array
                                      service:
                                        description: The service, such as `Microsoft.Storage`.
                                        type: string
                                    required:
                                    - locations
                                    - service
                                    type: object
                                  nullable: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - service
                                  x-kubernetes-list-type: map
                              type: object
                            nullable: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          vnet:
                            description: The virtual network.
                            nullable: true
                            properties:
                              cidrBlocks:
                                description: The address ranges of a new network. Defaults to `10.0.0.0/8`.
                                items:
                                  type: string
                                nullable: true
                                type: array
                              peerings:
                                description: Other networks to peer with, in both directions.
                                items:
                                  description: A peering with a network in the same subscription.
                                  properties:
                                    forwardPeeringProperties:
                                      description: Settings for the direction from the cluster's network to the other.
                                      nullable: true
                                      properties:
                                        allowForwardedTraffic:
                                          description: Admits traffic that the far network only passes on.
                                          nullable: true
                                          type: boolean
                                        allowGatewayTransit:
                                          description: Lets the far network use this one's gateway.
                                          nullable: true
                                          type: boolean
                                        allowVirtualNetworkAccess:
                                          description: Lets machines in the two networks reach each other.
                                          nullable: true
                                          type: boolean
                                        useRemoteGateways:
                                          description: Uses the far network's gateway.
                                          nullable: true
                                          type: boolean
                                      type: object
                                    remoteVnetName:
                                      description: The name of the other network.
                                      type: string
                                    resourceGroup:
                                      description: The group of the other network. Defaults to that of the cluster.
                                      nullable: true
                                      type: string
                                    reversePeeringProperties:
                                      description: Settings for the direction from the other network to the cluster's.
                                      nullable: true
                                      properties:
                                        allowForwardedTraffic:
                                          description: Admits traffic that the far network only passes on.
                                          nullable: true
                                          type: boolean
                                        allowGatewayTransit:
                                          description: Lets the far network use this one's gateway.
                                          nullable: true
                                          type: boolean
                                        allowVirtualNetworkAccess:
                                          description: Lets machines in the two networks reach each other.
                                          nullable: true
                                          type: boolean
                                        useRemoteGateways:
                                          description: Uses the far network's gateway.
                                          nullable: true
                                          type: boolean
                                      type: object
                                  required:
                                  - remoteVnetName
                                  type: object
                                nullable: true
                                type: array
                              tags:
                                additionalProperties:
                                  type: string
                                description: Where CAPZ noted the tags that the network had. Set tags with `additionalTags`.
                                nullable: true
                                type: object
                            type: object
                        type: object
                      subscriptionID:
                        description: The subscription to build in. Immutable.
                        nullable: true
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .networkSpec.apiServerLB.sku
                      message: must be Standard; leave it out
                      rule: "(has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.sku) ? self.networkSpec.apiServerLB.sku : '') in ['', 'Standard']"
                    - fieldPath: .networkSpec.apiServerLB.type
                      message: must be Public or Internal
                      rule: "(has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.type) ? self.networkSpec.apiServerLB.type : '') in ['', 'Public', 'Internal']"
                    - fieldPath: .networkSpec.apiServerLB.idleTimeoutInMinutes
                      message: must be from 4 to 30; leave it out for the default
                      rule: "!(has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.idleTimeoutInMinutes)) || (has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.idleTimeoutInMinutes) ? self.networkSpec.apiServerLB.idleTimeoutInMinutes : 0) >= 4 && (has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.idleTimeoutInMinutes) ? self.networkSpec.apiServerLB.idleTimeoutInMinutes : 0) <= 30"
                    - fieldPath: .networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes
                      message: must be from 4 to 30; leave it out for the default
                      rule: "!(has(self.networkSpec) && has(self.networkSpec.controlPlaneOutboundLB) && has(self.networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes)) || (has(self.networkSpec) && has(self.networkSpec.controlPlaneOutboundLB) && has(self.networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes) ? self.networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes : 0) >= 4 && (has(self.networkSpec) && has(self.networkSpec.controlPlaneOutboundLB) && has(self.networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes) ? self.networkSpec.controlPlaneOutboundLB.idleTimeoutInMinutes : 0) <= 30"
                    - fieldPath: .networkSpec.privateDNSZoneResourceGroup
                      message: is for a zone that you name; set privateDNSZoneName, or remove this
                      rule: "(has(self.networkSpec) && has(self.networkSpec.privateDNSZoneResourceGroup) ? self.networkSpec.privateDNSZoneResourceGroup : '') == '' || (has(self.networkSpec) && has(self.networkSpec.privateDNSZoneName) ? self.networkSpec.privateDNSZoneName : '') != ''"
                required:
                - spec
                type: object
            required:
            - template
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
