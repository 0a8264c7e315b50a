# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azuremanagedcontrolplanetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureManagedControlPlaneTemplate
    listKind: AzureManagedControlPlaneTemplateList
    plural: azuremanagedcontrolplanetemplates
    shortNames:
    - amcpt
    singular: azuremanagedcontrolplanetemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: What a ClusterClass makes an AzureManagedControlPlane from.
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
                description: The AzureManagedControlPlane to make for each cluster, before patches.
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
                    description: The AKS cluster that should exist. It takes the name of this object.
                    properties:
                      aadProfile:
                        description: Sign-in to the cluster through Microsoft Entra ID. It cannot be removed.
                        nullable: true
                        properties:
                          adminGroupObjectIDs:
                            description: The object IDs of the Entra groups that administer the cluster.
                            items:
                              type: string
                            type: array
                          managed:
                            description: >-
                              Turns on the integration that AKS manages, together with Azure RBAC for
                              Kubernetes. It cannot be turned off.
                            nullable: true
                            type: boolean
                        required:
                        - adminGroupObjectIDs
                        type: object
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Azure tags for the cluster, and for the groups and network that capaso creates.
                        nullable: true
                        type: object
                      addonProfiles:
                        description: AKS add-ons. Once listed, each can be disabled but not removed.
                        items:
                          description: An AKS add-on.
                          properties:
                            config:
                              additionalProperties:
                                type: string
                              description: The settings of the add-on.
                              nullable: true
                              type: object
                            enabled:
                              description: Turns the add-on on or off.
                              nullable: true
                              type: boolean
                            name:
                              description: The name that AKS knows the add-on by, such as `azurepolicy`.
                              type: string
                          required:
                          - name
                          type: object
                        nullable: true
                        type: array
                      apiServerAccessProfile:
                        description: Who can reach the API server. Only `authorizedIPRanges` can change later.
                        nullable: true
                        properties:
                          authorizedIPRanges:
                            description: The CIDR ranges that may connect to a public API server. Empty allows all.
                            items:
                              type: string
                            nullable: true
                            type: array
                          enablePrivateCluster:
                            description: Gives the API server a private address only.
                            nullable: true
                            type: boolean
                          enablePrivateClusterPublicFQDN:
                            description: Publishes that private address in public DNS too.
                            nullable: true
                            type: boolean
                          privateDNSZone:
                            description: "The DNS zone of a private cluster: `System`, `None` or the ARM ID of your own zone."
                            nullable: true
                            type: string
                        type: object
                      asoManagedClusterPatches:
                        description: >-
                          JSON merge patches, in JSON or YAML, applied in order to the ASO
                          ManagedCluster. They reach settings that have no field here.
                        items:
                          type: string
                        nullable: true
                        type: array
                      autoUpgradeProfile:
                        description: Lets AKS upgrade the cluster by itself.
                        nullable: true
                        properties:
                          upgradeChannel:
                            description: "The releases to follow. To stop, set `none`: the field cannot be removed."
                            enum:
                            - node-image
                            - none
                            - patch
                            - rapid
                            - stable
                            type: string
                        type: object
                      autoscalerProfile:
                        description: Tunes the autoscaler for all pools that have `scaling`.
                        nullable: true
                        properties:
                          balanceSimilarNodeGroups:
                            default: "false"
                            description: Keeps pools that are alike at the same size.
                            enum:
                            - "true"
                            - "false"
                            type: string
                          expander:
                            default: random
                            description: How to choose the pool that grows.
                            enum:
                            - least-waste
                            - most-pods
                            - priority
                            - random
                            type: string
                          maxEmptyBulkDelete:
                            default: "10"
                            description: The most empty nodes to delete at once.
                            type: string
                          maxGracefulTerminationSec:
                            default: "600"
                            description: The seconds that pods get to stop when their node is removed.
                            pattern: ^(\d+)$
                            type: string
                          maxNodeProvisionTime:
                            default: 15m
                            description: How long to wait for a new node, in minutes.
                            pattern: ^(\d+)m$
                            type: string
                          maxTotalUnreadyPercentage:
                            default: "45"
                            description: The percentage of unready nodes, up to 100, above which the autoscaler stops.
                            maxLength: 3
                            minLength: 1
                            pattern: ^(\d+)$
                            type: string
                          newPodScaleUpDelay:
                            default: 0s
                            description: How old a pending pod must be to count, as a duration such as `30s`.
                            type: string
                          okTotalUnreadyCount:
                            default: "3"
                            description: The number of unready nodes that is tolerated whatever their percentage.
                            pattern: ^(\d+)$
                            type: string
                          scaleDownDelayAfterAdd:
                            default: 10m
                            description: How long not to shrink after growing, in minutes.
                            pattern: ^(\d+)m$
                            type: string
                          scaleDownDelayAfterDelete:
                            default: 10s
                            description: How long not to shrink after removing a node, in seconds.
                            pattern: ^(\d+)s$
                            type: string
                          scaleDownDelayAfterFailure:
                            default: 3m
                            description: How long not to shrink after failing to, in minutes.
                            pattern: ^(\d+)m$
                            type: string
                          scaleDownUnneededTime:
                            default: 10m
                            description: How long a node must be spare before it goes, in minutes.
                            pattern: ^(\d+)m$
                            type: string
                          scaleDownUnreadyTime:
                            default: 20m
                            description: How long an unready node must be spare before it goes, in minutes.
                            pattern: ^(\d+)m$
                            type: string
                          scaleDownUtilizationThreshold:
                            default: "0.5"
                            description: The requested share of a node, from 0 to 1, below which it may be spare.
                            type: string
                          scanInterval:
                            default: 10s
                            description: How often the autoscaler looks, in seconds.
                            pattern: ^(\d+)s$
                            type: string
                          skipNodesWithLocalStorage:
                            default: "false"
                            description: Keeps nodes whose pods use local storage.
                            enum:
                            - "true"
                            - "false"
                            type: string
                          skipNodesWithSystemPods:
                            default: "true"
                            description: Keeps nodes that run `kube-system` pods other than those of DaemonSets.
                            enum:
                            - "true"
                            - "false"
                            type: string
                        type: object
                      azureEnvironment:
                        description: "The Azure cloud: `AzurePublicCloud` (the default), `AzureChinaCloud` or `AzureUSGovernmentCloud`. Immutable."
                        nullable: true
                        type: string
                      disableLocalAccounts:
                        description: >-
                          Turns off the cluster's static admin credential. Needs `aadProfile`. Immutable
                          once set.
                        nullable: true
                        type: boolean
                      dnsServiceIP:
                        description: >-
                          The address of cluster DNS, inside the Cluster's service range. Defaults to the
                          address in it that ends in `.10`. Immutable.
                        nullable: true
                        type: string
                      enablePreviewFeatures:
                        default: false
                        description: >-
                          Uses the preview API of AKS for the cluster and its pools, so that patches can
                          set preview fields.
                        type: boolean
                      extensions:
                        description: Cluster extensions to install. One that leaves the list is uninstalled.
                        items:
                          description: A cluster extension.
                          properties:
                            aksAssignedIdentityType:
                              description: The type of the identity that AKS gives to the extension.
                              enum:
                              - SystemAssigned
                              - UserAssigned
                              type: string
                            autoUpgradeMinorVersion:
                              default: true
                              description: Lets Azure upgrade the extension. Must be false to set `version`.
                              type: boolean
                            configurationSettings:
                              additionalProperties:
                                type: string
                              description: The settings of the extension. They are not kept secret.
                              nullable: true
                              type: object
                            extensionType:
                              description: What to install, such as `microsoft.flux`. Immutable.
                              type: string
                            identity:
                              description: Gives the extension resource a managed identity. Immutable.
                              enum:
                              - SystemAssigned
                              type: string
                            name:
                              description: The name of this installation.
                              type: string
                            plan:
                              description: The Marketplace plan, for an extension that is sold there.
                              nullable: true
                              properties:
                                name:
                                  description: The ID of the plan. Defaults to `<control plane name>-<product>`.
                                  nullable: true
                                  type: string
                                product:
                                  description: The ID of the offer.
                                  nullable: true
                                  type: string
                                promotionCode:
                                  description: A promotion code from the publisher.
                                  nullable: true
                                  type: string
                                publisher:
                                  description: The ID of the publisher.
                                  nullable: true
                                  type: string
                                version:
                                  description: The version of the offer.
                                  nullable: true
                                  type: string
                              type: object
                            releaseTrain:
                              description: The releases to follow, such as `Stable`.
                              nullable: true
                              type: string
                            scope:
                              description: Whether the extension serves the cluster or one namespace. Immutable.
                              nullable: true
                              properties:
                                releaseNamespace:
                                  description: The namespace to install a cluster-wide extension in.
                                  nullable: true
                                  type: string
                                scopeType:
                                  description: "`Cluster` takes `releaseNamespace`, and `Namespace` takes `targetNamespace`."
                                  enum:
                                  - Cluster
                                  - Namespace
                                  type: string
                                targetNamespace:
                                  description: The one namespace that the extension serves.
                                  nullable: true
                                  type: string
                              required:
                              - scopeType
                              type: object
                            version:
                              description: The version to stay at.
                              nullable: true
                              type: string
                          required:
                          - extensionType
                          - name
                          type: object
                        nullable: true
                        type: array
                      fleetsMember:
                        description: Joins the cluster to an existing AKS Fleet. Removing it leaves the fleet.
                        nullable: true
                        properties:
                          group:
                            default: default
                            description: The update group of the member.
                            type: string
                          managerName:
                            description: The name of the fleet.
                            type: string
                          managerResourceGroup:
                            description: The resource group of the fleet.
                            type: string
                          managerSubscriptionID:
                            description: The subscription of the fleet. Defaults to that of the cluster.
                            nullable: true
                            type: string
                        required:
                        - managerName
                        - managerResourceGroup
                        type: object
                      httpProxyConfig:
                        description: A proxy for the outbound traffic of nodes and pods. Immutable.
                        nullable: true
                        properties:
                          httpProxy:
                            description: The URL of the proxy for HTTP.
                            nullable: true
                            type: string
                          httpsProxy:
                            description: The URL of the proxy for HTTPS.
                            nullable: true
                            type: string
                          noProxy:
                            description: Hosts and address ranges to reach directly.
                            items:
                              type: string
                            nullable: true
                            type: array
                          trustedCa:
                            description: The CA certificate of the proxy, as PEM in base64.
                            nullable: true
                            type: string
                        type: object
                      identity:
                        description: The managed identity of the control plane. Defaults to one that Azure assigns.
                        nullable: true
                        properties:
                          type:
                            default: SystemAssigned
                            description: Whether Azure makes the identity or you bring one.
                            enum:
                            - SystemAssigned
                            - UserAssigned
                            type: string
                          userAssignedIdentityResourceID:
                            description: The ARM ID of your identity. Set it exactly when `type` is `UserAssigned`.
                            nullable: true
                            type: string
                        type: object
                      identityRef:
                        description: The AzureClusterIdentity that ASO signs in with.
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
                      kubeletUserAssignedIdentity:
                        description: >-
                          The ARM ID of the managed identity that kubelets use, for instance to pull
                          images.
                        nullable: true
                        type: string
                      loadBalancerProfile:
                        description: The outbound settings of the load balancer.
                        nullable: true
                        properties:
                          allocatedOutboundPorts:
                            description: The SNAT ports of each node, up to 64000. With 0 Azure decides.
                            format: int64
                            nullable: true
                            type: integer
                          idleTimeoutInMinutes:
                            description: How long an idle outbound flow is kept, from 4 to 120 minutes.
                            format: int64
                            nullable: true
                            type: integer
                          managedOutboundIPs:
                            description: >-
                              The number of public addresses for AKS to create, from 1 to 100. Excludes
                              `outboundIPs` and `outboundIPPrefixes`.
                            format: int64
                            nullable: true
                            type: integer
                          outboundIPPrefixes:
                            description: The ARM IDs of your own public address prefixes.
                            items:
                              type: string
                            nullable: true
                            type: array
                          outboundIPs:
                            description: The ARM IDs of your own public addresses.
                            items:
                              type: string
                            nullable: true
                            type: array
                        type: object
                      loadBalancerSKU:
                        default: Standard
                        description: The SKU of the cluster's load balancer. Immutable.
                        enum:
                        - Basic
                        - Standard
                        type: string
                      location:
                        description: The Azure region, such as `westeurope`. Immutable.
                        nullable: true
                        type: string
                      machineTemplate:
                        description: An empty placeholder that ClusterClass needs.
                        nullable: true
                        type: object
                      networkDataplane:
                        description: >-
                          What forwards pod traffic. `cilium` needs overlay mode and the `cilium` policy.
                          Immutable.
                        enum:
                        - azure
                        - cilium
                        type: string
                      networkPlugin:
                        default: azure
                        description: The plugin that connects pods. With `none` you install your own. Immutable.
                        enum:
                        - azure
                        - kubenet
                        - none
                        type: string
                      networkPluginMode:
                        description: "`overlay` gives pods addresses from the Cluster's pod range instead of the subnet. Not for `kubenet`."
                        enum:
                        - overlay
                        type: string
                      networkPolicy:
                        description: What enforces NetworkPolicy objects. Immutable.
                        enum:
                        - azure
                        - calico
                        - cilium
                        type: string
                      oidcIssuerProfile:
                        description: Publishes the keys that sign service account tokens.
                        nullable: true
                        properties:
                          enabled:
                            default: false
                            description: Turns the issuer on; its URL appears in status. It cannot be turned off.
                            type: boolean
                        type: object
                      outboundType:
                        description: How traffic leaves the cluster. AKS defaults to `loadBalancer`. Immutable.
                        enum:
                        - loadBalancer
                        - managedNATGateway
                        - userAssignedNATGateway
                        - userDefinedRouting
                        type: string
                      resourceGroupName:
                        description: >-
                          The group that holds the cluster, created if it is missing. Defaults to the
                          name of the Cluster. Immutable.
                        nullable: true
                        type: string
                      securityProfile:
                        description: Optional security features. Once present, each can be disabled but not removed.
                        nullable: true
                        properties:
                          azureKeyVaultKms:
                            description: Encrypts Secrets in etcd with your key. Needs a `UserAssigned` identity.
                            nullable: true
                            properties:
                              enabled:
                                description: Turns encryption on or off.
                                nullable: true
                                type: boolean
                              keyID:
                                description: The URL of the key, with its version.
                                type: string
                              keyVaultNetworkAccess:
                                default: Public
                                description: "How AKS reaches the vault: `Public` or `Private`."
                                type: string
                              keyVaultResourceID:
                                description: The ARM ID of the vault. Set it exactly when access is `Private`.
                                nullable: true
                                type: string
                            required:
                            - keyID
                            type: object
                          defender:
                            description: Microsoft Defender for Containers.
                            nullable: true
                            properties:
                              logAnalyticsWorkspaceResourceID:
                                description: The ARM ID of the workspace that receives the findings.
                                type: string
                              securityMonitoring:
                                description: Threat detection.
                                nullable: true
                                properties:
                                  enabled:
                                    description: Turns threat detection on or off.
                                    nullable: true
                                    type: boolean
                                type: object
                            required:
                            - logAnalyticsWorkspaceResourceID
                            type: object
                          imageCleaner:
                            description: Removes unused, vulnerable images from nodes.
                            nullable: true
                            properties:
                              enabled:
                                description: Turns the cleaner on or off.
                                nullable: true
                                type: boolean
                              intervalHours:
                                description: The hours between two runs.
                                format: int64
                                maximum: 2160.0
                                minimum: 24.0
                                nullable: true
                                type: integer
                            type: object
                          workloadIdentity:
                            description: Lets pods sign in to Azure with their service accounts. Needs the OIDC issuer.
                            nullable: true
                            properties:
                              enabled:
                                description: Turns workload identity on or off.
                                nullable: true
                                type: boolean
                            type: object
                        type: object
                      sku:
                        description: The pricing tier. Defaults to `Free`.
                        nullable: true
                        properties:
                          tier:
                            default: Free
                            description: "`Standard` comes with an uptime agreement. `Paid` is an older name for it."
                            enum:
                            - Free
                            - Paid
                            - Standard
                            type: string
                        type: object
                      subscriptionID:
                        description: >-
                          The Azure subscription. Defaults to the controller's `AZURE_SUBSCRIPTION_ID`.
                          Immutable.
                        nullable: true
                        type: string
                      version:
                        description: >-
                          The Kubernetes version, such as `v1.33.2`. The `v` is optional. It cannot be
                          lowered.
                        minLength: 2
                        nullable: true
                        type: string
                      virtualNetwork:
                        description: >-
                          The network of the nodes. By default a network and a subnet are created, both
                          named after this object.
                        nullable: true
                        properties:
                          cidrBlock:
                            default: 10.0.0.0/8
                            description: >-
                              The address range of a new network. An overlay cluster that leaves out all of
                              `virtualNetwork` gets `10.224.0.0/12`. Immutable.
                            type: string
                          managedByAKS:
                            description: >-
                              Lets AKS make the network in the node resource group, so that capaso creates
                              none. Excludes the other fields here. Immutable.
                            nullable: true
                            type: boolean
                          name:
                            description: The name of the network. Defaults to the name of the control plane. Immutable.
                            nullable: true
                            type: string
                          resourceGroup:
                            description: The group of the network. Defaults to that of the cluster. Immutable.
                            nullable: true
                            type: string
                          subnet:
                            description: The subnet that pools use unless they name another.
                            nullable: true
                            properties:
                              cidrBlock:
                                default: 10.240.0.0/16
                                description: >-
                                  The address range of a new subnet, inside that of the network. An overlay
                                  cluster that leaves out all of `subnet` gets `10.224.0.0/16`. Immutable.
                                type: string
                              name:
                                description: >-
                                  The name of the subnet. Defaults to the name of the control plane, or of its
                                  template. Immutable.
                                nullable: true
                                type: string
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
                    x-kubernetes-validations:
                    - fieldPath: .networkDataplane
                      message: >-
                        cilium needs two more settings; set networkPluginMode to overlay and
                        networkPolicy to cilium
                      rule: "(has(self.networkDataplane) ? self.networkDataplane : '') != 'cilium' || (has(self.networkPluginMode) ? self.networkPluginMode : '') == 'overlay' && (has(self.networkPolicy) ? self.networkPolicy : '') == 'cilium'"
                    - fieldPath: .networkPolicy
                      message: cilium does not work with the azure dataplane; set networkDataplane to cilium
                      rule: "(has(self.networkPolicy) ? self.networkPolicy : '') != 'cilium' || (has(self.networkDataplane) ? self.networkDataplane : '') != 'azure'"
                    - fieldPath: .loadBalancerProfile.managedOutboundIPs
                      message: must be from 1 to 100; leave it out for the default
                      rule: "!(has(self.loadBalancerProfile) && has(self.loadBalancerProfile.managedOutboundIPs)) || (has(self.loadBalancerProfile) && has(self.loadBalancerProfile.managedOutboundIPs) ? self.loadBalancerProfile.managedOutboundIPs : 0) >= 1 && (has(self.loadBalancerProfile) && has(self.loadBalancerProfile.managedOutboundIPs) ? self.loadBalancerProfile.managedOutboundIPs : 0) <= 100"
                    - fieldPath: .loadBalancerProfile.allocatedOutboundPorts
                      message: must be from 0 to 64000; leave it out for the default
                      rule: "!(has(self.loadBalancerProfile) && has(self.loadBalancerProfile.allocatedOutboundPorts)) || (has(self.loadBalancerProfile) && has(self.loadBalancerProfile.allocatedOutboundPorts) ? self.loadBalancerProfile.allocatedOutboundPorts : 0) >= 0 && (has(self.loadBalancerProfile) && has(self.loadBalancerProfile.allocatedOutboundPorts) ? self.loadBalancerProfile.allocatedOutboundPorts : 0) <= 64000"
                    - fieldPath: .loadBalancerProfile.idleTimeoutInMinutes
                      message: must be from 4 to 120; leave it out for the default
                      rule: "!(has(self.loadBalancerProfile) && has(self.loadBalancerProfile.idleTimeoutInMinutes)) || (has(self.loadBalancerProfile) && has(self.loadBalancerProfile.idleTimeoutInMinutes) ? self.loadBalancerProfile.idleTimeoutInMinutes : 0) >= 4 && (has(self.loadBalancerProfile) && has(self.loadBalancerProfile.idleTimeoutInMinutes) ? self.loadBalancerProfile.idleTimeoutInMinutes : 0) <= 120"
                    - fieldPath: .loadBalancerProfile
                      message: >-
                        takes one source of addresses; keep only one of managedOutboundIPs, outboundIPs
                        and outboundIPPrefixes
                      rule: "((has(self.loadBalancerProfile) && has(self.loadBalancerProfile.managedOutboundIPs)) ? 1 : 0) + (size((has(self.loadBalancerProfile) && has(self.loadBalancerProfile.outboundIPs) ? self.loadBalancerProfile.outboundIPs : [])) > 0 ? 1 : 0) + (size((has(self.loadBalancerProfile) && has(self.loadBalancerProfile.outboundIPPrefixes) ? self.loadBalancerProfile.outboundIPPrefixes : [])) > 0 ? 1 : 0) <= 1"
                    - fieldPath: .virtualNetwork.managedByAKS
                      message: >-
                        leaves the whole network to AKS; remove name, resourceGroup, cidrBlock and
                        subnet
                      rule: "!(has(self.virtualNetwork) && has(self.virtualNetwork.managedByAKS) ? self.virtualNetwork.managedByAKS : false) || (has(self.virtualNetwork) && has(self.virtualNetwork.name) ? self.virtualNetwork.name : '') == '' && (has(self.virtualNetwork) && has(self.virtualNetwork.resourceGroup) ? self.virtualNetwork.resourceGroup : '') == '' && !(has(self.virtualNetwork) && has(self.virtualNetwork.subnet)) && (has(self.virtualNetwork) && has(self.virtualNetwork.cidrBlock) ? self.virtualNetwork.cidrBlock : '') in ['', '10.0.0.0/8']"
                    - fieldPath: .securityProfile.azureKeyVaultKms
                      message: >-
                        needs an identity that may already use the key; set identity.type to
                        UserAssigned
                      rule: "!(has(self.securityProfile) && has(self.securityProfile.azureKeyVaultKms)) || (has(self.identity) && has(self.identity.type) ? self.identity.type : '') == 'UserAssigned'"
                    - fieldPath: .securityProfile.azureKeyVaultKms.keyVaultResourceID
                      message: goes with the keyVaultNetworkAccess Private; set both or neither
                      rule: "((has(self.securityProfile) && has(self.securityProfile.azureKeyVaultKms) && has(self.securityProfile.azureKeyVaultKms.keyVaultNetworkAccess) ? self.securityProfile.azureKeyVaultKms.keyVaultNetworkAccess : '') == 'Private') == ((has(self.securityProfile) && has(self.securityProfile.azureKeyVaultKms) && has(self.securityProfile.azureKeyVaultKms.keyVaultResourceID) ? self.securityProfile.azureKeyVaultKms.keyVaultResourceID : '') != '')"
                    - fieldPath: .securityProfile.workloadIdentity
                      message: needs the OIDC issuer; set oidcIssuerProfile.enabled to true
                      rule: "!(has(self.securityProfile) && has(self.securityProfile.workloadIdentity)) || (has(self.oidcIssuerProfile) && has(self.oidcIssuerProfile.enabled) ? self.oidcIssuerProfile.enabled : false)"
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
