# A self-managed cluster of the class in clusterclass-self-managed.yaml, which describes the
# variables.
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
    pods:
      cidrBlocks: [192.168.0.0/16]
  topology:
    classRef:
      name: ${CLUSTER_CLASS_NAME:=self-managed}
    version: ${KUBERNETES_VERSION}
    variables:
    - name: identityName
      value: ${CLUSTER_IDENTITY_NAME}
    - name: subscriptionID
      value: ${AZURE_SUBSCRIPTION_ID}
    - name: location
      value: ${AZURE_LOCATION}
    - name: cloudProviderIdentityID
      value: /subscriptions/${AZURE_SUBSCRIPTION_ID}/resourceGroups/${CI_RG:=capz-ci}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${USER_IDENTITY:=cloud-provider-user-identity}
    - name: controlPlaneVMSize
      value: ${AZURE_CONTROL_PLANE_MACHINE_TYPE}
    - name: vmSize
      value: ${AZURE_NODE_MACHINE_TYPE}
    - name: sshPublicKey
      value: ${AZURE_SSH_PUBLIC_KEY_B64:=""}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT:=1}
    workers:
      machineDeployments:
      - name: md-0
        class: default-worker
        replicas: ${WORKER_MACHINE_COUNT:=2}
