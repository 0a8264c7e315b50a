# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azureclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureCluster
    listKind: AzureClusterList
    plural: azureclusters
    singular: azurecluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .spec.resourceGroup
      name: Resource Group
      priority: 1
      type: string
    - jsonPath: .spec.subscriptionID
      name: SubscriptionID
      priority: 1
      type: string
    - jsonPath: .spec.location
      name: Location
      priority: 1
      type: string
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The resource group, network and load balancers of a self-managed cluster.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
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
                      enableTunneling:
                        default: false
                        description: >-
                          Lets a local SSH or RDP client connect through the host. Needs the tier
                          `Standard`.
                        type: boolean
                      name:
                        description: The name of the host. Defaults to `<name>-azure-bastion`.
                        nullable: true
                        type: string
                      publicIP:
                        description: The host's address. Its name defaults to `<name>-azure-bastion-pip`.
                        nullable: true
                        properties:
                          dnsName:
                            description: >-
                              Its full DNS name, such as `prod.westeurope.cloudapp.azure.com`. The API
                              server's address gets one by default.
                            nullable: true
                            type: string
                          ipTags:
                            description: Tags that choose the range which Azure takes the address from.
                            items:
                              description: A property of a public address.
                              properties:
                                tag:
                                  description: Its value, such as `Internet`.
                                  nullable: true
                                  type: string
                                type:
                                  description: The sort of tag, such as `RoutingPreference`.
                                  nullable: true
                                  type: string
                              type: object
                            nullable: true
                            type: array
                          name:
                            description: The name of the address.
                            nullable: true
                            type: string
                        type: object
                      sku:
                        default: Basic
                        description: The tier of the host.
                        enum:
                        - Basic
                        - Standard
                        type: string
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
                          id:
                            description: >-
                              The ARM ID of a subnet that exists already. Such a subnet gets no NAT gateway
                              by default.
                            nullable: true
                            type: string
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
                              id:
                                description: Where CAPZ noted the ARM ID of the gateway.
                                nullable: true
                                type: string
                              ip:
                                description: The gateway's address. Its name defaults to `pip-<gateway's name>`.
                                nullable: true
                                properties:
                                  dnsName:
                                    description: >-
                                      Its full DNS name, such as `prod.westeurope.cloudapp.azure.com`. The API
                                      server's address gets one by default.
                                    nullable: true
                                    type: string
                                  ipTags:
                                    description: Tags that choose the range which Azure takes the address from.
                                    items:
                                      description: A property of a public address.
                                      properties:
                                        tag:
                                          description: Its value, such as `Internet`.
                                          nullable: true
                                          type: string
                                        type:
                                          description: The sort of tag, such as `RoutingPreference`.
                                          nullable: true
                                          type: string
                                      type: object
                                    nullable: true
                                    type: array
                                  name:
                                    description: The name of the address.
                                    nullable: true
                                    type: string
                                type: object
                              name:
                                description: >-
                                  The name of the gateway. Defaults to one made of the cluster's name and the
                                  subnet's role. Immutable once set.
                                nullable: true
                                type: string
                              zones:
                                description: The zone to put the gateway in. By default Azure chooses.
                                items:
                                  type: string
                                nullable: true
                                type: array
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
                          routeTable:
                            description: The subnet's route table, made only in a network that capaso made.
                            nullable: true
                            properties:
                              id:
                                description: Accepted for compatibility, and not read.
                                nullable: true
                                type: string
                              name:
                                description: >-
                                  The name of the table. Defaults to `<name>-node-routetable`, or to
                                  `<name>-routetable` for the role `cluster`.
                                nullable: true
                                type: string
                            type: object
                          securityGroup:
                            description: The subnet's network security group, made only in a network that capaso made.
                            nullable: true
                            properties:
                              id:
                                description: Accepted for compatibility, and not read.
                                nullable: true
                                type: string
                              name:
                                description: >-
                                  The name of the group. Defaults to one made of the cluster's name and the
                                  subnet's role.
                                nullable: true
                                type: string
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
              controlPlaneEnabled:
                default: true
                description: >-
                  Set it to false if the control plane runs elsewhere. There is then no control
                  plane subnet and no API load balancer, and someone else sets
                  `controlPlaneEndpoint`.
                type: boolean
              controlPlaneEndpoint:
                description: >-
                  The address of the API server. capaso fills in what is left out. Immutable once
                  set.
                properties:
                  host:
                    description: The DNS name or IP address.
                    maxLength: 512
                    type: string
                  port:
                    description: The TCP port.
                    format: int32
                    type: integer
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
                      availabilityZones:
                        description: >-
                          The zones of its addresses. A public address is in all zones by default.
                          Immutable.
                        items:
                          pattern: ^[1-3]$
                          type: string
                        maxItems: 3
                        nullable: true
                        type: array
                        x-kubernetes-list-type: set
                      backendPool:
                        description: The pool that machines join.
                        nullable: true
                        properties:
                          name:
                            description: The name of the pool. Defaults to one made of the load balancer's name.
                            nullable: true
                            type: string
                        type: object
                      frontendIPs:
                        description: >-
                          The addresses that it listens on. The API server's has one. Those of an
                          outbound load balancer follow from `frontendIPsCount`.
                        items:
                          description: An address that a load balancer listens on.
                          properties:
                            name:
                              description: The name of the frontend.
                              minLength: 1
                              type: string
                            privateIP:
                              description: >-
                                The address of an internal load balancer, inside the control plane's subnet.
                                Immutable.
                              nullable: true
                              type: string
                            publicIP:
                              description: The address of a public load balancer.
                              nullable: true
                              properties:
                                dnsName:
                                  description: >-
                                    Its full DNS name, such as `prod.westeurope.cloudapp.azure.com`. The API
                                    server's address gets one by default.
                                  nullable: true
                                  type: string
                                ipTags:
                                  description: Tags that choose the range which Azure takes the address from.
                                  items:
                                    description: A property of a public address.
                                    properties:
                                      tag:
                                        description: Its value, such as `Internet`.
                                        nullable: true
                                        type: string
                                      type:
                                        description: The sort of tag, such as `RoutingPreference`.
                                        nullable: true
                                        type: string
                                    type: object
                                  nullable: true
                                  type: array
                                name:
                                  description: The name of the address.
                                  nullable: true
                                  type: string
                              type: object
                          required:
                          - name
                          type: object
                        nullable: true
                        type: array
                      frontendIPsCount:
                        description: >-
                          The number of public addresses of an outbound load balancer, up to 16. Defaults
                          to 1.
                        format: int32
                        nullable: true
                        type: integer
                      id:
                        description: Accepted for compatibility, and not read.
                        nullable: true
                        type: string
                      idleTimeoutInMinutes:
                        description: >-
                          How long an idle connection is kept, from 4 (the default) to 30 minutes.
                          Immutable.
                        format: int32
                        nullable: true
                        type: integer
                      name:
                        description: >-
                          The name of the load balancer. Defaults to one made of the cluster's name.
                          Immutable.
                        nullable: true
                        type: string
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
                      availabilityZones:
                        description: >-
                          The zones of its addresses. A public address is in all zones by default.
                          Immutable.
                        items:
                          pattern: ^[1-3]$
                          type: string
                        maxItems: 3
                        nullable: true
                        type: array
                        x-kubernetes-list-type: set
                      backendPool:
                        description: The pool that machines join.
                        nullable: true
                        properties:
                          name:
                            description: The name of the pool. Defaults to one made of the load balancer's name.
                            nullable: true
                            type: string
                        type: object
                      frontendIPs:
                        description: >-
                          The addresses that it listens on. The API server's has one. Those of an
                          outbound load balancer follow from `frontendIPsCount`.
                        items:
                          description: An address that a load balancer listens on.
                          properties:
                            name:
                              description: The name of the frontend.
                              minLength: 1
                              type: string
                            privateIP:
                              description: >-
                                The address of an internal load balancer, inside the control plane's subnet.
                                Immutable.
                              nullable: true
                              type: string
                            publicIP:
                              description: The address of a public load balancer.
                              nullable: true
                              properties:
                                dnsName:
                                  description: >-
                                    Its full DNS name, such as `prod.westeurope.cloudapp.azure.com`. The API
                                    server's address gets one by default.
                                  nullable: true
                                  type: string
                                ipTags:
                                  description: Tags that choose the range which Azure takes the address from.
                                  items:
                                    description: A property of a public address.
                                    properties:
                                      tag:
                                        description: Its value, such as `Internet`.
                                        nullable: true
                                        type: string
                                      type:
                                        description: The sort of tag, such as `RoutingPreference`.
                                        nullable: true
                                        type: string
                                    type: object
                                  nullable: true
                                  type: array
                                name:
                                  description: The name of the address.
                                  nullable: true
                                  type: string
                              type: object
                          required:
                          - name
                          type: object
                        nullable: true
                        type: array
                      frontendIPsCount:
                        description: >-
                          The number of public addresses of an outbound load balancer, up to 16. Defaults
                          to 1.
                        format: int32
                        nullable: true
                        type: integer
                      id:
                        description: Accepted for compatibility, and not read.
                        nullable: true
                        type: string
                      idleTimeoutInMinutes:
                        description: >-
                          How long an idle connection is kept, from 4 (the default) to 30 minutes.
                          Immutable.
                        format: int32
                        nullable: true
                        type: integer
                      name:
                        description: >-
                          The name of the load balancer. Defaults to one made of the cluster's name.
                          Immutable.
                        nullable: true
                        type: string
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
                      availabilityZones:
                        description: >-
                          The zones of its addresses. A public address is in all zones by default.
                          Immutable.
                        items:
                          pattern: ^[1-3]$
                          type: string
                        maxItems: 3
                        nullable: true
                        type: array
                        x-kubernetes-list-type: set
                      backendPool:
                        description: The pool that machines join.
                        nullable: true
                        properties:
                          name:
                            description: The name of the pool. Defaults to one made of the load balancer's name.
                            nullable: true
                            type: string
                        type: object
                      frontendIPs:
                        description: >-
                          The addresses that it listens on. The API server's has one. Those of an
                          outbound load balancer follow from `frontendIPsCount`.
                        items:
                          description: An address that a load balancer listens on.
                          properties:
                            name:
                              description: The name of the frontend.
                              minLength: 1
                              type: string
                            privateIP:
                              description: >-
                                The address of an internal load balancer, inside the control plane's subnet.
                                Immutable.
                              nullable: true
                              type: string
                            publicIP:
                              description: The address of a public load balancer.
                              nullable: true
                              properties:
                                dnsName:
                                  description: >-
                                    Its full DNS name, such as `prod.westeurope.cloudapp.azure.com`. The API
                                    server's address gets one by default.
                                  nullable: true
                                  type: string
                                ipTags:
                                  description: Tags that choose the range which Azure takes the address from.
                                  items:
                                    description: A property of a public address.
                                    properties:
                                      tag:
                                        description: Its value, such as `Internet`.
                                        nullable: true
                                        type: string
                                      type:
                                        description: The sort of tag, such as `RoutingPreference`.
                                        nullable: true
                                        type: string
                                    type: object
                                  nullable: true
                                  type: array
                                name:
                                  description: The name of the address.
                                  nullable: true
                                  type: string
                              type: object
                          required:
                          - name
                          type: object
                        nullable: true
                        type: array
                      frontendIPsCount:
                        description: >-
                          The number of public addresses of an outbound load balancer, up to 16. Defaults
                          to 1.
                        format: int32
                        nullable: true
                        type: integer
                      id:
                        description: Accepted for compatibility, and not read.
                        nullable: true
                        type: string
                      idleTimeoutInMinutes:
                        description: >-
                          How long an idle connection is kept, from 4 (the default) to 30 minutes.
                          Immutable.
                        format: int32
                        nullable: true
                        type: integer
                      name:
                        description: >-
                          The name of the load balancer. Defaults to one made of the cluster's name.
                          Immutable.
                        nullable: true
                        type: string
                      sku:
                        description: Only `Standard`, the default.
                        nullable: true
                        type: string
                      type:
                        description: "`Public`, the default, or `Internal`, which makes the cluster private. Outbound load balancers are always public. Immutable."
                        nullable: true
                        type: string
                    type: object
                  privateDNSZone:
                    description: >-
                      Whether a private cluster gets a private DNS zone. `System`, the default, makes
                      one. Immutable.
                    enum:
                    - System
                    - None
                    type: string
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
                        id:
                          description: >-
                            The ARM ID of a subnet that exists already. Such a subnet gets no NAT gateway
                            by default.
                          nullable: true
                          type: string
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
                            id:
                              description: Where CAPZ noted the ARM ID of the gateway.
                              nullable: true
                              type: string
                            ip:
                              description: The gateway's address. Its name defaults to `pip-<gateway's name>`.
                              nullable: true
                              properties:
                                dnsName:
                                  description: >-
                                    Its full DNS name, such as `prod.westeurope.cloudapp.azure.com`. The API
                                    server's address gets one by default.
                                  nullable: true
                                  type: string
                                ipTags:
                                  description: Tags that choose the range which Azure takes the address from.
                                  items:
                                    description: A property of a public address.
                                    properties:
                                      tag:
                                        description: Its value, such as `Internet`.
                                        nullable: true
                                        type: string
                                      type:
                                        description: The sort of tag, such as `RoutingPreference`.
                                        nullable: true
                                        type: string
                                    type: object
                                  nullable: true
                                  type: array
                                name:
                                  description: The name of the address.
                                  nullable: true
                                  type: string
                              type: object
                            name:
                              description: >-
                                The name of the gateway. Defaults to one made of the cluster's name and the
                                subnet's role. Immutable once set.
                              nullable: true
                              type: string
                            zones:
                              description: The zone to put the gateway in. By default Azure chooses.
                              items:
                                type: string
                              nullable: true
                              type: array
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
                        routeTable:
                          description: The subnet's route table, made only in a network that capaso made.
                          nullable: true
                          properties:
                            id:
                              description: Accepted for compatibility, and not read.
                              nullable: true
                              type: string
                            name:
                              description: >-
                                The name of the table. Defaults to `<name>-node-routetable`, or to
                                `<name>-routetable` for the role `cluster`.
                              nullable: true
                              type: string
                          type: object
                        securityGroup:
                          description: The subnet's network security group, made only in a network that capaso made.
                          nullable: true
                          properties:
                            id:
                              description: Accepted for compatibility, and not read.
                              nullable: true
                              type: string
                            name:
                              description: >-
                                The name of the group. Defaults to one made of the cluster's name and the
                                subnet's role.
                              nullable: true
                              type: string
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
                      id:
                        description: >-
                          Where CAPZ noted the ARM ID of the network. capaso reports it in
                          `status.vnetID`.
                        nullable: true
                        type: string
                      name:
                        description: The name of the network. Defaults to `<name>-vnet`.
                        nullable: true
                        type: string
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
                      resourceGroup:
                        description: The group of the network. Defaults to that of the cluster.
                        nullable: true
                        type: string
                      tags:
                        additionalProperties:
                          type: string
                        description: Where CAPZ noted the tags that the network had. Set tags with `additionalTags`.
                        nullable: true
                        type: object
                    type: object
                type: object
              resourceGroup:
                description: >-
                  The group to build in, created if it is missing. Defaults to the name of this
                  object. Immutable.
                nullable: true
                type: string
              subscriptionID:
                description: The subscription to build in. Immutable.
                nullable: true
                type: string
            type: object
            x-kubernetes-validations:
            - fieldPath: .identityRef
              message: must name the AzureClusterIdentity to sign in with
              rule: "(has(self.identityRef)) && (has(self.identityRef) && has(self.identityRef.kind) ? self.identityRef.kind : '') in ['', 'AzureClusterIdentity']"
            - fieldPath: .bastionSpec.azureBastion.sku
              message: tunneling needs the higher tier; set this to Standard
              rule: "!(has(self.bastionSpec) && has(self.bastionSpec.azureBastion) && has(self.bastionSpec.azureBastion.enableTunneling) ? self.bastionSpec.azureBastion.enableTunneling : false) || (has(self.bastionSpec) && has(self.bastionSpec.azureBastion) && has(self.bastionSpec.azureBastion.sku) ? self.bastionSpec.azureBastion.sku : '') == 'Standard'"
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
            - fieldPath: .networkSpec.controlPlaneOutboundLB.frontendIPsCount
              message: must be from 0 to 16; leave it out for the default
              rule: "!(has(self.networkSpec) && has(self.networkSpec.controlPlaneOutboundLB) && has(self.networkSpec.controlPlaneOutboundLB.frontendIPsCount)) || (has(self.networkSpec) && has(self.networkSpec.controlPlaneOutboundLB) && has(self.networkSpec.controlPlaneOutboundLB.frontendIPsCount) ? self.networkSpec.controlPlaneOutboundLB.frontendIPsCount : 0) >= 0 && (has(self.networkSpec) && has(self.networkSpec.controlPlaneOutboundLB) && has(self.networkSpec.controlPlaneOutboundLB.frontendIPsCount) ? self.networkSpec.controlPlaneOutboundLB.frontendIPsCount : 0) <= 16"
            - fieldPath: .networkSpec.privateDNSZoneResourceGroup
              message: is for a zone that you name; set privateDNSZoneName, or remove this
              rule: "(has(self.networkSpec) && has(self.networkSpec.privateDNSZoneResourceGroup) ? self.networkSpec.privateDNSZoneResourceGroup : '') == '' || (has(self.networkSpec) && has(self.networkSpec.privateDNSZoneName) ? self.networkSpec.privateDNSZoneName : '') != ''"
            - fieldPath: .location
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(oldSelf.location) ? oldSelf.location : '') == '' || (has(self.location) ? self.location : '') == (has(oldSelf.location) ? oldSelf.location : '')"
            - fieldPath: .controlPlaneEndpoint.host
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(oldSelf.controlPlaneEndpoint) && has(oldSelf.controlPlaneEndpoint.host) ? oldSelf.controlPlaneEndpoint.host : '') == '' || (has(self.controlPlaneEndpoint) && has(self.controlPlaneEndpoint.host) ? self.controlPlaneEndpoint.host : '') == (has(oldSelf.controlPlaneEndpoint) && has(oldSelf.controlPlaneEndpoint.host) ? oldSelf.controlPlaneEndpoint.host : '')"
            - fieldPath: .controlPlaneEndpoint.port
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(oldSelf.controlPlaneEndpoint) && has(oldSelf.controlPlaneEndpoint.port) ? oldSelf.controlPlaneEndpoint.port : 0) == 0 || (has(self.controlPlaneEndpoint) && has(self.controlPlaneEndpoint.port) ? self.controlPlaneEndpoint.port : 0) == (has(oldSelf.controlPlaneEndpoint) && has(oldSelf.controlPlaneEndpoint.port) ? oldSelf.controlPlaneEndpoint.port : 0)"
            - fieldPath: .azureEnvironment
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.azureEnvironment) ? self.azureEnvironment : '') == (has(oldSelf.azureEnvironment) ? oldSelf.azureEnvironment : '') || (has(self.azureEnvironment) ? self.azureEnvironment : '') + (has(oldSelf.azureEnvironment) ? oldSelf.azureEnvironment : '') == 'AzurePublicCloud' && '' in [(has(self.azureEnvironment) ? self.azureEnvironment : ''), (has(oldSelf.azureEnvironment) ? oldSelf.azureEnvironment : '')]"
            - fieldPath: .networkSpec.privateDNSZoneName
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.networkSpec) && has(self.networkSpec.privateDNSZoneName) ? self.networkSpec.privateDNSZoneName : '') == (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.privateDNSZoneName) ? oldSelf.networkSpec.privateDNSZoneName : '')"
            - fieldPath: .networkSpec.privateDNSZoneResourceGroup
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.networkSpec) && has(self.networkSpec.privateDNSZoneResourceGroup) ? self.networkSpec.privateDNSZoneResourceGroup : '') == (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.privateDNSZoneResourceGroup) ? oldSelf.networkSpec.privateDNSZoneResourceGroup : '')"
            - fieldPath: .networkSpec.privateDNSZone
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.networkSpec) && has(self.networkSpec.privateDNSZone) ? self.networkSpec.privateDNSZone : '') == (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.privateDNSZone) ? oldSelf.networkSpec.privateDNSZone : '') || (has(self.networkSpec) && has(self.networkSpec.privateDNSZone) ? self.networkSpec.privateDNSZone : '') + (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.privateDNSZone) ? oldSelf.networkSpec.privateDNSZone : '') == 'System' && '' in [(has(self.networkSpec) && has(self.networkSpec.privateDNSZone) ? self.networkSpec.privateDNSZone : ''), (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.privateDNSZone) ? oldSelf.networkSpec.privateDNSZone : '')]"
            - fieldPath: .networkSpec.apiServerLB.type
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.type) ? self.networkSpec.apiServerLB.type : '') == (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.apiServerLB) && has(oldSelf.networkSpec.apiServerLB.type) ? oldSelf.networkSpec.apiServerLB.type : '') || (has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.type) ? self.networkSpec.apiServerLB.type : '') + (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.apiServerLB) && has(oldSelf.networkSpec.apiServerLB.type) ? oldSelf.networkSpec.apiServerLB.type : '') == 'Public' && '' in [(has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.type) ? self.networkSpec.apiServerLB.type : ''), (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.apiServerLB) && has(oldSelf.networkSpec.apiServerLB.type) ? oldSelf.networkSpec.apiServerLB.type : '')]"
            - fieldPath: .networkSpec.apiServerLB.idleTimeoutInMinutes
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "((has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.idleTimeoutInMinutes)) ? (has(self.networkSpec) && has(self.networkSpec.apiServerLB) && has(self.networkSpec.apiServerLB.idleTimeoutInMinutes) ? self.networkSpec.apiServerLB.idleTimeoutInMinutes : 0) : 4) == ((has(oldSelf.networkSpec) && has(oldSelf.networkSpec.apiServerLB) && has(oldSelf.networkSpec.apiServerLB.idleTimeoutInMinutes)) ? (has(oldSelf.networkSpec) && has(oldSelf.networkSpec.apiServerLB) && has(oldSelf.networkSpec.apiServerLB.idleTimeoutInMinutes) ? oldSelf.networkSpec.apiServerLB.idleTimeoutInMinutes : 0) : 4)"
          status:
            description: What capaso has observed.
            properties:
              conditions:
                description: The state of the cluster's Azure resources, and what holds them up.
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, and what to do about it.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    observedGeneration:
                      description: The generation of the object that this condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, as one word in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: "How much a false condition matters: `Error`, `Warning` or `Info`."
                      maxLength: 32
                      type: string
                    status:
                      description: "`True`, `False` or `Unknown`."
                      type: string
                    type:
                      description: The aspect, such as `Ready`.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - lastTransitionTime
                  - status
                  - type
                  type: object
                type: array
              failureDomains:
                description: "The zones that machines can go in: a list of `name`, `controlPlane` and `attributes`. CAPZ wrote a map by name, which is read as well."
                x-kubernetes-preserve-unknown-fields: true
              initialization:
                description: The milestone that Cluster API waits for.
                properties:
                  provisioned:
                    description: True from the first time that the infrastructure was ready. It never goes back.
                    type: boolean
                type: object
              longRunningOperationStates:
                description: Kept for objects that CAPZ wrote. capaso does not use it.
                items:
                  description: An Azure operation that CAPZ was following.
                  properties:
                    data:
                      description: The state that CAPZ needs to resume.
                      type: string
                    name:
                      description: The name of the Azure resource.
                      type: string
                    resourceGroup:
                      description: The group of the Azure resource.
                      type: string
                    serviceName:
                      description: The part of CAPZ that started it.
                      type: string
                    type:
                      description: The HTTP method that started the operation.
                      type: string
                  required:
                  - data
                  - name
                  - serviceName
                  - type
                  type: object
                type: array
              ready:
                description: The same as `initialization.provisioned`, for older tools.
                type: boolean
              resourceGroupName:
                description: The group that holds the cluster.
                type: string
              resources:
                description: The state of each ASO object.
                items:
                  description: The state of one ASO object.
                  properties:
                    message:
                      description: Why it is not ready, in Azure's words if Azure refused it.
                      type: string
                    ready:
                      description: Whether Azure has taken its present spec.
                      type: boolean
                    resource:
                      description: The object.
                      properties:
                        group:
                          description: The API group, such as `resources.azure.com`.
                          type: string
                        kind:
                          description: The kind, such as `ResourceGroup`.
                          type: string
                        name:
                          description: The name of the object.
                          type: string
                        version:
                          description: The API version, such as `v1api20200601`.
                          type: string
                      required:
                      - group
                      - kind
                      - name
                      - version
                      type: object
                  required:
                  - ready
                  - resource
                  type: object
                type: array
              subnets:
                description: The subnets, with their defaults resolved.
                items:
                  description: A subnet as it is in Azure.
                  properties:
                    cidrBlocks:
                      description: The address ranges of the subnet.
                      items:
                        type: string
                      type: array
                    id:
                      description: The ARM ID of the subnet.
                      type: string
                    name:
                      description: The name of the subnet.
                      type: string
                    role:
                      description: What the subnet is for.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              vnetID:
                description: The ARM ID of the virtual network.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
