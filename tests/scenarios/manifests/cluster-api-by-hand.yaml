# A cluster with one pool, for a scenario that plays the provider itself.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: aks
spec:
  controlPlaneEndpoint: {host: aks.invalid, port: 443}
  controlPlaneRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureManagedControlPlane
    name: aks
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureManagedCluster
    name: aks
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedCluster
metadata:
  name: aks
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedControlPlane
metadata:
  name: aks
spec:
  identityRef: {kind: AzureClusterIdentity, name: identity}
  location: ${AZURE_LOCATION}
  resourceGroupName: aks
  subscriptionID: ${AZURE_SUBSCRIPTION_ID}
  version: ${KUBERNETES_VERSION}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata:
  name: pool
spec:
  clusterName: aks
  template:
    spec:
      bootstrap: {dataSecretName: ""}
      clusterName: aks
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureManagedMachinePool
        name: pool
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata:
  name: pool
spec:
  mode: System
  name: pool
  sku: ${AZURE_NODE_MACHINE_TYPE}
  providerIDList: ["${PROVIDER_ID}"]
