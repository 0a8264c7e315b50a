# The least that makes an AKS cluster on the ASO-native API, but for its pools.
apiVersion: v1
kind: Secret
metadata:
  name: credential
  labels:
    clusterctl.cluster.x-k8s.io/move: "true"
stringData:
  AZURE_SUBSCRIPTION_ID: ${AZURE_SUBSCRIPTION_ID}
  AZURE_TENANT_ID: ${AZURE_TENANT_ID}
  AZURE_CLIENT_ID: ${AZURE_CLIENT_ID}
  AUTH_MODE: workloadidentity
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: aks
spec:
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedControlPlane
    name: aks
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureASOManagedCluster
    name: aks
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlane
metadata:
  name: aks
spec:
  version: ${KUBERNETES_VERSION}
  resources:
  - apiVersion: containerservice.azure.com/v1api20250801
    kind: ManagedCluster
    metadata:
      name: aks
      annotations:
        serviceoperator.azure.com/credential-from: credential
    spec:
      owner: {name: aks}
      location: ${AZURE_LOCATION}
      dnsPrefix: aks
      identity: {type: SystemAssigned}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: AzureASOManagedCluster
metadata:
  name: aks
spec:
  resources:
  - apiVersion: resources.azure.com/v1api20200601
    kind: ResourceGroup
    metadata:
      name: aks
      annotations:
        serviceoperator.azure.com/credential-from: credential
    spec:
      location: ${AZURE_LOCATION}
