# An AKS cluster of the class in clusterclass-aks.yaml, which lists the other variables.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: ${CLUSTER_IDENTITY_NAME}
  labels:
    # No cluster owns an identity, so `clusterctl move` would leave it behind.
    clusterctl.cluster.x-k8s.io/move-hierarchy: "true"
spec:
  type: ${CLUSTER_IDENTITY_TYPE:=WorkloadIdentity}
  tenantID: ${AZURE_TENANT_ID}
  clientID: ${AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY}
  # Empty means every namespace.
  allowedNamespaces: {}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  clusterNetwork:
    services:
      cidrBlocks: [192.168.0.0/16]
  topology:
    classRef:
      name: ${CLUSTER_CLASS_NAME:=aks}
    version: ${KUBERNETES_VERSION}
    variables:
    - name: identityName
      value: ${CLUSTER_IDENTITY_NAME}
    - name: subscriptionID
      value: ${AZURE_SUBSCRIPTION_ID}
    - name: location
      value: ${AZURE_LOCATION}
    - name: vmSize
      value: ${AZURE_NODE_MACHINE_TYPE}
    workers:
      # Each name is the pool's in AKS: up to 12 lower-case letters and digits.
      machinePools:
      - name: pool0
        class: default-system
        replicas: ${WORKER_MACHINE_COUNT:=2}
      - name: pool1
        class: default-worker
        replicas: ${WORKER_MACHINE_COUNT:=2}
