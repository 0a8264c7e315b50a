# A self-managed cluster with one control plane machine, and bootstrap data that is ready.
objects:
- apiVersion: v1
  kind: Secret
  metadata: {name: $NAME-init, labels: {clusterctl.cluster.x-k8s.io/move: ""}}
  stringData: {format: cloud-config, value: "#cloud-config\nruncmd: [kubeadm init]\n"}
- apiVersion: v1
  kind: Secret
  metadata: {name: $NAME-join, labels: {clusterctl.cluster.x-k8s.io/move: ""}}
  stringData: {format: cloud-config, value: "#cloud-config\nruncmd: [kubeadm join]\n"}
- apiVersion: v1
  kind: Secret
  metadata: {name: $NAME-kubeconfig, labels: {cluster.x-k8s.io/cluster-name: $NAME}}
  stringData: {value: simulated}
- kind: AzureClusterIdentity
  metadata: {name: $NAME, labels: {clusterctl.cluster.x-k8s.io/move-hierarchy: ""}}
  spec: {type: WorkloadIdentity, tenantID: $TENANT, clientID: $CLIENT, allowedNamespaces: {}}
- kind: Cluster
  metadata: {name: $NAME}
  spec:
    infrastructureRef: {apiGroup: $GROUP, kind: AzureCluster, name: $NAME}
- kind: AzureCluster
  metadata: {name: $NAME}
  spec:
    identityRef: {kind: AzureClusterIdentity, name: $NAME}
    subscriptionID: $SUBSCRIPTION
    location: westus2
    networkSpec:
      vnet: {name: $NAME, cidrBlocks: [10.0.0.0/12]}
      subnets:
      - {name: $NAME-all, role: cluster, cidrBlocks: [10.0.0.0/16]}
- kind: AzureMachine
  metadata:
    name: $NAME-first
    labels: &first {cluster.x-k8s.io/cluster-name: $NAME, cluster.x-k8s.io/control-plane: ""}
  spec: &vm
    vmSize: Standard_D2s_v3
    osDisk: {osType: Linux, diskSizeGB: 128}
    sshPublicKey: c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUN4ZEpmc3BiZXBtcTNhVHZ2S2RYRDlmdlFGNVJybFVmaXNJREVveHJTNmQ=
    networkInterfaces: [{subnetName: $NAME-all}]
- kind: Machine
  metadata: {name: $NAME-first, labels: *first}
  spec:
    clusterName: $NAME
    version: v1.33.5
    bootstrap: {dataSecretName: $NAME-init}
    infrastructureRef: {apiGroup: $GROUP, kind: AzureMachine, name: $NAME-first}

azure:
  resourceGroups/shared: {location: westus2}
  resourceGroups/shared/providers/Microsoft.Network/virtualNetworks/hub:
    {location: westus2, properties: {addressSpace: {addressPrefixes: [172.16.0.0/16]}}}

options:
  batch:
  - kind: AzureMachinePool
    metadata: {name: $NAME-batch}
    spec: {location: westus2, template: *vm}
  - kind: MachinePool
    metadata: {name: $NAME-batch}
    spec:
      clusterName: $NAME
      replicas: 1
      template:
        spec:
          clusterName: $NAME
          version: v1.33.5
          bootstrap: {dataSecretName: $NAME-join}
          infrastructureRef: {apiGroup: $GROUP, kind: AzureMachinePool, name: $NAME-batch}
  blue:
  - kind: AzureCluster
    metadata: {name: $NAME}
    spec:
      networkSpec:
        subnets:
        - name: $NAME-blue
          role: node
          cidrBlocks: [10.$BLOCK.0.0/16]
          securityGroup:
            name: $NAME-blue
            securityRules:
            - {name: office, description: office, protocol: Tcp, direction: Inbound, priority: 300, source: 192.0.2.0/24, sourcePorts: "*", destination: "*", destinationPorts: "22"}
          routeTable: {name: $NAME-blue}
          natGateway: {name: $NAME-blue}
  hub:
  - kind: AzureCluster
    metadata: {name: $NAME}
    spec: {networkSpec: {vnet: {peerings: [{resourceGroup: shared, remoteVnetName: hub}]}}}
  worker:
  - kind: AzureMachine
    metadata: {name: $NAME-worker}
    spec:
      <<: *vm
      allocatePublicIP: true
      identity: SystemAssigned
      dataDisks: [{nameSuffix: data, diskSizeGB: 64, lun: 0}]
      vmExtensions: [{name: CustomScript, publisher: Microsoft.Azure.Extensions, version: "2.1"}]
  - kind: Machine
    metadata: {name: $NAME-worker}
    spec:
      clusterName: $NAME
      version: v1.33.5
      bootstrap: {dataSecretName: $NAME-join}
      infrastructureRef: {apiGroup: $GROUP, kind: AzureMachine, name: $NAME-worker}
  stencil:
  - {kind: AzureMachineTemplate, metadata: {name: $NAME-stencil}, spec: {template: {spec: *vm}}}
  - kind: MachineDeployment
    metadata: {name: $NAME-stencil}
    spec:
      clusterName: $NAME
      replicas: 0
      selector: {}
      template:
        spec:
          clusterName: $NAME
          version: v1.33.5
          bootstrap: {dataSecretName: $NAME-join}
          infrastructureRef: {apiGroup: $GROUP, kind: AzureMachineTemplate, name: $NAME-stencil}
  scale:
  - {kind: MachinePool, metadata: {name: $NAME-batch}, spec: {replicas: 2}}
  upgrade:
  - {kind: MachinePool, metadata: {name: $NAME-batch}, spec: {template: {spec: {version: v1.34.1}}}}

brought:
  azure:
    resourceGroups/home: {location: westus2, tags: {by: hand}}
    resourceGroups/shared/providers/Microsoft.Network/virtualNetworks/home:
      {location: westus2, properties: {addressSpace: {addressPrefixes: [10.0.0.0/12]}}}
    resourceGroups/shared/providers/Microsoft.Network/virtualNetworks/home/subnets/home-all:
      {properties: {addressPrefix: 10.0.0.0/16}}
  objects:
  - kind: AzureCluster
    metadata: {name: $NAME}
    spec:
      networkSpec:
        vnet: {resourceGroup: shared}
        apiServerLB: {type: Internal}

guest:
- kind: AzureCluster
  metadata: {name: $NAME}
  spec:
    networkSpec:
      vnet: {resourceGroup: home, name: home}
      subnets: [{name: $NAME-all, cidrBlocks: [10.1.0.0/16]}]
