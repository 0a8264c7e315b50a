# An AKS cluster on the ASO-native API.
objects:
- apiVersion: v1
  kind: Secret
  metadata: {name: $NAME-credential, labels: {clusterctl.cluster.x-k8s.io/move: ""}}
  stringData:
    AZURE_SUBSCRIPTION_ID: $SUBSCRIPTION
    AZURE_TENANT_ID: $TENANT
    AZURE_CLIENT_ID: $CLIENT
    AUTH_MODE: workloadidentity
- kind: Cluster
  metadata: {name: $NAME}
  spec:
    controlPlaneRef: {apiGroup: $GROUP, kind: AzureASOManagedControlPlane, name: $NAME}
    infrastructureRef: {apiGroup: $GROUP, kind: AzureASOManagedCluster, name: $NAME}
- kind: AzureASOManagedControlPlane
  metadata: {name: $NAME}
  spec:
    version: v1.33.5
    resources:
    - apiVersion: containerservice.azure.com/v1api20250801
      kind: ManagedCluster
      metadata:
        name: $NAME
        annotations: &credential {serviceoperator.azure.com/credential-from: $NAME-credential}
      spec: {owner: {name: $NAME}, location: westus2, dnsPrefix: $NAME, identity: {type: SystemAssigned}}
- kind: AzureASOManagedCluster
  metadata: {name: $NAME}
  spec:
    resources:
    - apiVersion: resources.azure.com/v1api20200601
      kind: ResourceGroup
      metadata: {name: $NAME, annotations: *credential}
      spec: {location: westus2}
- kind: AzureASOManagedMachinePool
  metadata: {name: $NAME-system}
  spec:
    resources:
    - apiVersion: containerservice.azure.com/v1api20250801
      kind: ManagedClustersAgentPool
      metadata: {name: $NAME-system, annotations: *credential}
      spec: {azureName: system, owner: {name: $NAME}, mode: System, type: VirtualMachineScaleSets, vmSize: Standard_D2s_v3}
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
        infrastructureRef: {apiGroup: $GROUP, kind: AzureASOManagedMachinePool, name: $NAME-system}

options:
  apps:
  - kind: AzureASOManagedMachinePool
    metadata: {name: $NAME-apps}
    spec:
      resources:
      - apiVersion: containerservice.azure.com/v1api20250801
        kind: ManagedClustersAgentPool
        metadata: {name: $NAME-apps, annotations: *credential}
        spec: {azureName: apps, owner: {name: $NAME}, mode: User, type: VirtualMachineScaleSets, vmSize: Standard_D2s_v3}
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
          infrastructureRef: {apiGroup: $GROUP, kind: AzureASOManagedMachinePool, name: $NAME-apps}
  flux:
  - kind: AzureASOManagedControlPlane
    metadata: {name: $NAME}
    spec:
      resources:
      - apiVersion: kubernetesconfiguration.azure.com/v1api20230501
        kind: Extension
        metadata: {name: $NAME-flux, annotations: *credential}
        spec:
          owner: {group: containerservice.azure.com, kind: ManagedCluster, name: $NAME}
          extensionType: microsoft.flux
  spare:
  - kind: AzureASOManagedCluster
    metadata: {name: $NAME}
    spec:
      resources:
      - apiVersion: network.azure.com/v1api20201101
        kind: VirtualNetwork
        metadata: {name: $NAME-spare, annotations: *credential}
        spec: {owner: {name: $NAME}, location: westus2, addressSpace: {addressPrefixes: [10.1.0.0/16]}}
      - apiVersion: network.azure.com/v1api20201101
        kind: VirtualNetworksSubnet
        metadata: {name: $NAME-spare-nodes, annotations: *credential}
        spec: {owner: {name: $NAME-spare}, addressPrefix: 10.1.0.0/24}
  scale:
  - {kind: MachinePool, metadata: {name: $NAME-system}, spec: {replicas: 3}}
  tags:
  - kind: AzureASOManagedControlPlane
    metadata: {name: $NAME}
    spec: {resources: [{kind: ManagedCluster, metadata: {name: $NAME}, spec: {tags: {team: blue}}}]}
  upgrade:
  - {kind: AzureASOManagedControlPlane, metadata: {name: $NAME}, spec: {version: v1.34.1}}
  - {kind: MachinePool, metadata: {name: $NAME-system}, spec: {template: {spec: {version: v1.34.1}}}}

brought:
  azure:
    resourceGroups/home: {location: westus2, tags: {by: hand}}
  objects:
  - kind: AzureASOManagedCluster
    metadata: {name: $NAME}
    spec:
      resources:
      - kind: ResourceGroup
        metadata: {name: $NAME, annotations: {serviceoperator.azure.com/reconcile-policy: skip}}
