# An AKS cluster as a user of ASO alone would write it.
apiVersion: v1
kind: Secret
metadata:
  name: aso-credential
stringData:
  AZURE_SUBSCRIPTION_ID: ${AZURE_SUBSCRIPTION_ID}
  AZURE_TENANT_ID: ${AZURE_TENANT_ID}
  AZURE_CLIENT_ID: ${AZURE_CLIENT_ID}
---
apiVersion: resources.azure.com/v1api20200601
kind: ResourceGroup
metadata:
  name: group
spec:
  location: ${AZURE_LOCATION}
---
apiVersion: network.azure.com/v1api20201101
kind: VirtualNetwork
metadata:
  name: vnet
spec:
  owner: {name: group}
  location: ${AZURE_LOCATION}
  addressSpace:
    addressPrefixes: [10.224.0.0/12]
---
apiVersion: network.azure.com/v1api20201101
kind: VirtualNetworksSubnet
metadata:
  name: subnet
spec:
  owner: {name: vnet}
  addressPrefix: 10.224.0.0/16
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata:
  name: aks
spec:
  owner: {name: group}
  location: ${AZURE_LOCATION}
  dnsPrefix: aks
  identity: {type: SystemAssigned}
  aadProfile: {managed: true}
  agentPoolProfiles:
    - name: system
      mode: System
      count: 1
      vmSize: ${AZURE_NODE_MACHINE_TYPE}
      vnetSubnetReference: {group: network.azure.com, kind: VirtualNetworksSubnet, name: subnet}
  operatorSpec:
    secrets:
      adminCredentials: {name: kubeconfig, key: admin}
      userCredentials: {name: kubeconfig, key: user}
---
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedClustersAgentPool
metadata:
  name: work
spec:
  owner: {name: aks}
  mode: User
  count: 2
  vmSize: ${AZURE_NODE_MACHINE_TYPE}
  vnetSubnetReference: {group: network.azure.com, kind: VirtualNetworksSubnet, name: subnet}
