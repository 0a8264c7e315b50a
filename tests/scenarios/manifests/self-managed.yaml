# The least that makes a self-managed cluster. Scenarios add machines and edit it through `Manifest`.
apiVersion: v1
kind: Secret
metadata:
  name: control-plane-data
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
stringData:
  format: cloud-config
  value: |
    #cloud-config
    runcmd: [kubeadm init --token secret.of-the-control-plane]
---
apiVersion: v1
kind: Secret
metadata:
  name: worker-data
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
stringData:
  format: cloud-config
  value: |
    #cloud-config
    runcmd: [kubeadm join --token secret.of-a-worker]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: identity
  labels:
    clusterctl.cluster.x-k8s.io/move-hierarchy: "true"
spec:
  type: WorkloadIdentity
  tenantID: ${AZURE_TENANT_ID}
  clientID: ${AZURE_CLIENT_ID}
  allowedNamespaces: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureCluster
    name: ${CLUSTER_NAME}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  identityRef: {kind: AzureClusterIdentity, name: identity}
  subscriptionID: ${AZURE_SUBSCRIPTION_ID}
  location: ${AZURE_LOCATION}
