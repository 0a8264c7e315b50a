# Self-managed clusters. `clusterctl generate cluster --flavor topology` adds this file to its output
# until the class is installed.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: self-managed
spec:
  # Azure's names are made from the AzureCluster's, which by default would have a random ending.
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureClusterTemplate, name: self-managed}
    naming: {template: "{{ .cluster.name }}"}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: self-managed}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: self-managed-control-plane}
  workers:
    machineDeployments:
    - class: default-worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: self-managed}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureMachineTemplate, name: self-managed-worker}

  variables:
  - name: identityName
    required: true
    schema:
      openAPIV3Schema:
        description: The AzureClusterIdentity to sign in with, in the Cluster's namespace.
        type: string
        minLength: 1
  - name: subscriptionID
    required: true
    schema:
      openAPIV3Schema:
        description: The Azure subscription.
        type: string
        minLength: 1
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
  - name: location
    required: true
    schema:
      openAPIV3Schema:
        description: The Azure region, such as westeurope.
        type: string
        minLength: 1
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
  - name: resourceGroup
    required: false
    schema:
      openAPIV3Schema:
        description: The cluster's resource group, created if it is missing. Defaults to the Cluster's name.
        type: string
        default: ""
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
  - name: cloudProviderIdentityID
    required: true
    schema:
      openAPIV3Schema:
        description: The ARM ID of the managed identity that the cloud provider signs in with. It has to be a Contributor of the group.
        type: string
        minLength: 1
  - name: controlPlaneVMSize
    required: true
    schema:
      openAPIV3Schema:
        description: The size of the control plane machines, such as Standard_D2s_v5. A change replaces them.
        type: string
        minLength: 1
  - name: vmSize
    required: true
    schema:
      openAPIV3Schema:
        description: The size of the workers. A MachineDeployment can override it. A change replaces them.
        type: string
        minLength: 1
  - name: sshPublicKey
    required: false
    schema:
      openAPIV3Schema:
        description: The OpenSSH public key of every machine, in base64. By default nobody can log in.
        type: string
        default: ""

  patches:
  - name: cluster
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/identityRef
        valueFrom:
          template: |
            kind: AzureClusterIdentity
            name: {{ quote .identityName }}
      - {op: add, path: /spec/template/spec/subscriptionID, valueFrom: {variable: subscriptionID}}
      - {op: add, path: /spec/template/spec/location, valueFrom: {variable: location}}
      - op: add
        path: /spec/template/spec/resourceGroup
        valueFrom:
          template: "{{ .resourceGroup | default .builtin.cluster.name | quote }}"
  - name: controlPlane
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureMachineTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - {op: add, path: /spec/template/spec/vmSize, valueFrom: {variable: controlPlaneVMSize}}
      - &sshKey {op: add, path: /spec/template/spec/sshPublicKey, valueFrom: {variable: sshPublicKey}}
      - {op: add, path: /spec/template/spec/identity, value: UserAssigned}
      - op: add
        path: /spec/template/spec/userAssignedIdentities
        valueFrom:
          template: "- providerID: {{ quote .cloudProviderIdentityID }}"
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs/-
        valueFrom:
          template: "{name: cluster-name, value: {{ quote .builtin.cluster.name }} }"
      # capaso writes this Secret for each machine template.
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files
        valueFrom:
          template: |
            - path: /etc/kubernetes/azure.json
              owner: root:root
              permissions: "0600"
              contentFrom:
                secret:
                  name: "{{ .builtin.controlPlane.machineTemplate.infrastructureRef.name }}-azure-json"
                  key: control-plane-azure.json
  - name: workers
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureMachineTemplate
        matchResources: &workers
          machineDeploymentClass: {names: [default-worker]}
      jsonPatches:
      - {op: add, path: /spec/template/spec/vmSize, valueFrom: {variable: vmSize}}
      - *sshKey
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources: *workers
      jsonPatches:
      - op: add
        path: /spec/template/spec/files
        valueFrom:
          template: |
            - path: /etc/kubernetes/azure.json
              owner: root:root
              permissions: "0600"
              contentFrom:
                secret:
                  name: "{{ .builtin.machineDeployment.infrastructureRef.name }}-azure-json"
                  key: worker-node-azure.json
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterTemplate
metadata:
  name: self-managed
spec:
  template:
    spec:
      networkSpec:
        subnets:
        - {name: control-plane-subnet, role: control-plane}
        - {name: node-subnet, role: node}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: self-managed
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          controllerManager:
            extraArgs:
            - {name: cloud-provider, value: external}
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
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: self-managed-control-plane
spec:
  template:
    spec:
      osDisk: {osType: Linux, diskSizeGB: 128}
      dataDisks:
      - {nameSuffix: etcddisk, diskSizeGB: 256, lun: 0}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: self-managed-worker
spec:
  template:
    spec:
      osDisk: {osType: Linux, diskSizeGB: 128}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: self-managed
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          # The cloud provider finds a Node's VM by this name.
          name: '{{ ds.meta_data["local_hostname"] }}'
          kubeletExtraArgs:
          - {name: cloud-provider, value: external}
