# An AKS cluster on CAPZ's classic API.
objects:
- apiVersion: v1
  kind: Secret
  metadata: {name: $NAME-password, labels: {clusterctl.cluster.x-k8s.io/move: ""}}
  data: {clientSecret: c2ltdWxhdGVk}
- kind: AzureClusterIdentity
  metadata: {name: $NAME, labels: {clusterctl.cluster.x-k8s.io/move-hierarchy: ""}}
  spec:
    type: ServicePrincipal
    tenantID: $TENANT
    clientID: $CLIENT
    clientSecret: {name: $NAME-password}
    allowedNamespaces: {}
- kind: Cluster
  metadata: {name: $NAME}
  spec:
    controlPlaneRef: {apiGroup: $GROUP, kind: AzureManagedControlPlane, name: $NAME}
    infrastructureRef: {apiGroup: $GROUP, kind: AzureManagedCluster, name: $NAME}
- kind: AzureManagedControlPlane
  metadata: {name: $NAME}
  spec:
    identityRef: {kind: AzureClusterIdentity, name: $NAME}
    subscriptionID: $SUBSCRIPTION
    location: westus2
    version: v1.33.5
    virtualNetwork:
      name: $NAME
      cidrBlock: 10.128.0.0/9
      subnet: {name: $NAME, cidrBlock: 10.240.0.0/16}
- kind: AzureManagedCluster
  metadata: {name: $NAME}
- kind: AzureManagedMachinePool
  metadata: {name: $NAME-system}
  spec: {name: system, mode: System, sku: Standard_D2s_v3}
- kind: MachinePool
  metadata: {name: $NAME-system}
  spec:
    clusterName: $NAME
    replicas: 1
    template:
      spec:
        clusterName: $NAME
        version: v1.33.5
        bootstrap: {dataSecretName: ""}
        infrastructureRef: {apiGroup: $GROUP, kind: AzureManagedMachinePool, name: $NAME-system}

azure:
  resourceGroups/shared: {location: westus2}
  resourceGroups/shared/providers/Microsoft.ContainerService/fleets/all: {location: westus2}

options:
  apps:
  - kind: AzureManagedMachinePool
    metadata: {name: $NAME-apps}
    spec: {name: apps, mode: User, sku: Standard_D2s_v3}
  - kind: MachinePool
    metadata: {name: $NAME-apps}
    spec:
      clusterName: $NAME
      replicas: 2
      template:
        spec:
          clusterName: $NAME
          version: v1.33.5
          bootstrap: {dataSecretName: ""}
          infrastructureRef: {apiGroup: $GROUP, kind: AzureManagedMachinePool, name: $NAME-apps}
  flux:
  - kind: AzureManagedControlPlane
    metadata: {name: $NAME}
    spec: {extensions: [{name: $NAME-flux, extensionType: microsoft.flux}]}
  member:
  - kind: AzureManagedControlPlane
    metadata: {name: $NAME}
    spec: {fleetsMember: {name: $NAME-member, managerName: all, managerResourceGroup: shared}}
  vault:
  - kind: AzureManagedControlPlane
    metadata: {name: $NAME}
    spec:
      virtualNetwork:
        subnet:
          privateEndpoints:
          - name: $NAME-vault
            privateLinkServiceConnections:
            - name: keys
              privateLinkServiceID: /subscriptions/$SUBSCRIPTION/resourceGroups/shared/providers/Microsoft.KeyVault/vaults/keys
              groupIDs: [vault]
  scale:
  - {kind: MachinePool, metadata: {name: $NAME-system}, spec: {replicas: 3}}
  tags:
  - {kind: AzureManagedControlPlane, metadata: {name: $NAME}, spec: {additionalTags: {team: blue}}}
  upgrade:
  - {kind: AzureManagedControlPlane, metadata: {name: $NAME}, spec: {version: v1.34.1}}
  - {kind: MachinePool, metadata: {name: $NAME-system}, spec: {template: {spec: {version: v1.34.1}}}}

brought:
  azure:
    resourceGroups/home: {location: westus2, tags: {by: hand}}
    resourceGroups/shared/providers/Microsoft.Network/virtualNetworks/home:
      {location: westus2, properties: {addressSpace: {addressPrefixes: [10.128.0.0/9]}}}
    resourceGroups/shared/providers/Microsoft.Network/virtualNetworks/home/subnets/home:
      {properties: {addressPrefix: 10.240.0.0/16}}
  objects:
  - {kind: AzureManagedControlPlane, metadata: {name: $NAME}, spec: {virtualNetwork: {resourceGroup: shared}}}

guest:
- kind: AzureManagedControlPlane
  metadata: {name: $NAME}
  spec: {virtualNetwork: {resourceGroup: home, name: home, subnet: {cidrBlock: 10.241.0.0/16}}}
