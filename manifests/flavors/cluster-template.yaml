# A self-managed cluster with a public API server and one MachineDeployment. The variables are CAPZ's.
# Its Nodes become ready once you have installed cloud-provider-azure and a network plugin.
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
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: "${CLUSTER_NAME}-control-plane"}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureCluster, name: "${CLUSTER_NAME}"}
  clusterNetwork:
    pods:
      cidrBlocks: [192.168.0.0/16]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  subscriptionID: ${AZURE_SUBSCRIPTION_ID}
  resourceGroup: ${AZURE_RESOURCE_GROUP:=${CLUSTER_NAME}}
  location: ${AZURE_LOCATION}
  identityRef:
    kind: AzureClusterIdentity
    name: ${CLUSTER_IDENTITY_NAME}
  networkSpec:
    vnet:
      name: ${AZURE_VNET_NAME:=${CLUSTER_NAME}-vnet}
    subnets:
    - {name: control-plane-subnet, role: control-plane}
    - {name: node-subnet, role: node}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT:=1}
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: "${CLUSTER_NAME}-control-plane"}
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
        - name: service-account-issuer
          value: ${SERVICE_ACCOUNT_ISSUER:-https://kubernetes.default.svc.cluster.local}
      controllerManager:
        extraArgs:
        - {name: cloud-provider, value: external}
        - {name: cluster-name, value: "${CLUSTER_NAME}"}
        # The network plugin gives out the pods' addresses.
        - {name: allocate-node-cidrs, value: "false"}
      etcd:
        local: {dataDir: /var/lib/etcddisk/etcd}
    initConfiguration:
      nodeRegistration: &node
        # The cloud provider finds a Node's VM by this name.
        name: '{{ ds.meta_data["local_hostname"] }}'
        kubeletExtraArgs:
        - {name: cloud-provider, value: external}
    joinConfiguration:
      nodeRegistration: *node
    # etcd has the data disk to itself.
    diskSetup:
      partitions:
      - {device: /dev/disk/azure/scsi1/lun0, tableType: gpt, layout: true, overwrite: false}
      filesystems:
      - {device: /dev/disk/azure/scsi1/lun0, filesystem: ext4, label: etcd_disk}
    mounts:
    - [LABEL=etcd_disk, /var/lib/etcddisk]
    # capaso writes this Secret.
    files:
    - path: /etc/kubernetes/azure.json
      owner: root:root
      permissions: "0600"
      contentFrom:
        secret: {name: "${CLUSTER_NAME}-control-plane-azure-json", key: control-plane-azure.json}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  template:
    spec:
      vmSize: ${AZURE_CONTROL_PLANE_MACHINE_TYPE}
      osDisk: {osType: Linux, diskSizeGB: 128}
      dataDisks:
      - {nameSuffix: etcddisk, diskSizeGB: 256, lun: 0}
      # Left empty, a key is generated.
      sshPublicKey: ${AZURE_SSH_PUBLIC_KEY_B64:=""}
      # The cloud provider signs in with this identity, which has to exist and be a Contributor of the group.
      identity: UserAssigned
      userAssignedIdentities:
      - providerID: azure:///subscriptions/${AZURE_SUBSCRIPTION_ID}/resourceGroups/${CI_RG:=capz-ci}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${USER_IDENTITY:=cloud-provider-user-identity}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: ${CLUSTER_NAME}-md-0
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT:=2}
  template:
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: "${CLUSTER_NAME}-md-0"}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: AzureMachineTemplate, name: "${CLUSTER_NAME}-md-0"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-md-0
spec:
  template:
    spec:
      vmSize: ${AZURE_NODE_MACHINE_TYPE}
      osDisk: {osType: Linux, diskSizeGB: 128}
      # Left empty, a key is generated.
      sshPublicKey: ${AZURE_SSH_PUBLIC_KEY_B64:=""}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-md-0
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          # The cloud provider finds a Node's VM by this name.
          name: '{{ ds.meta_data["local_hostname"] }}'
          kubeletExtraArgs:
          - {name: cloud-provider, value: external}
      # capaso writes this Secret.
      files:
      - path: /etc/kubernetes/azure.json
        owner: root:root
        permissions: "0600"
        contentFrom:
          secret: {name: "${CLUSTER_NAME}-md-0-azure-json", key: worker-node-azure.json}
