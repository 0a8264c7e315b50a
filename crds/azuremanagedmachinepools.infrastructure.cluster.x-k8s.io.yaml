# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azuremanagedmachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureManagedMachinePool
    listKind: AzureManagedMachinePoolList
    plural: azuremanagedmachinepools
    shortNames:
    - ammp
    singular: azuremanagedmachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].severity
      name: Severity
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.mode
      name: Mode
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A node pool of an AKS cluster.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The node pool that should exist. Its size and version come from the MachinePool.
            properties:
              additionalTags:
                additionalProperties:
                  type: string
                description: Azure tags for the pool.
                nullable: true
                type: object
              asoManagedClustersAgentPoolPatches:
                description: >-
                  JSON merge patches, in JSON or YAML, applied in order to the ASO
                  ManagedClustersAgentPool. They reach settings that have no field here.
                items:
                  type: string
                nullable: true
                type: array
              availabilityZones:
                description: The zones to spread the nodes over. Immutable.
                items:
                  type: string
                nullable: true
                type: array
              enableEncryptionAtHost:
                description: Encrypts temporary disks and disk caches on the host. Immutable once set.
                nullable: true
                type: boolean
              enableFIPS:
                description: Uses an OS image with FIPS-validated cryptography. Immutable once set.
                nullable: true
                type: boolean
              enableNodePublicIP:
                description: Gives each node a public address. Immutable.
                nullable: true
                type: boolean
              enableUltraSSD:
                description: Lets the nodes attach Ultra Disks. Immutable.
                nullable: true
                type: boolean
              kubeletConfig:
                description: The settings of the kubelet. Immutable.
                nullable: true
                properties:
                  allowedUnsafeSysctls:
                    description: >-
                      Unsafe sysctls that pods may set, out of `kernel.shm*`, `kernel.msg*`,
                      `kernel.sem`, `fs.mqueue.*` and `net.*`.
                    items:
                      type: string
                    nullable: true
                    type: array
                  containerLogMaxFiles:
                    description: The most log files to keep for a container.
                    format: int64
                    minimum: 2.0
                    nullable: true
                    type: integer
                  containerLogMaxSizeMB:
                    description: The size at which a container's log is rotated.
                    format: int64
                    nullable: true
                    type: integer
                  cpuCfsQuota:
                    description: Enforces the CPU limits of containers.
                    nullable: true
                    type: boolean
                  cpuCfsQuotaPeriod:
                    description: The period over which CPU limits are measured, in milliseconds, such as `100ms`.
                    nullable: true
                    type: string
                  cpuManagerPolicy:
                    description: "`static` gives whole cores to Guaranteed pods that ask for them."
                    enum:
                    - none
                    - static
                    type: string
                  failSwapOn:
                    description: Stops the kubelet on a node with swap. Must be false to use a swap file.
                    nullable: true
                    type: boolean
                  imageGcHighThreshold:
                    description: The percentage of disk use at which unused images are removed.
                    format: int64
                    maximum: 100.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  imageGcLowThreshold:
                    description: The percentage of disk use at which their removal stops.
                    format: int64
                    maximum: 100.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  podMaxPids:
                    description: The most processes in a pod, or -1 for no limit.
                    format: int64
                    minimum: -1.0
                    nullable: true
                    type: integer
                  topologyManagerPolicy:
                    description: How strictly a pod's resources are kept on one NUMA node.
                    enum:
                    - none
                    - best-effort
                    - restricted
                    - single-numa-node
                    type: string
                type: object
              kubeletDiskType:
                description: The disk that holds images, logs and `emptyDir` volumes. Immutable.
                enum:
                - OS
                - Temporary
                type: string
              linuxOSConfig:
                description: The settings of the Linux kernel. Immutable.
                nullable: true
                properties:
                  swapFileSizeMB:
                    description: >-
                      The size of a swap file on each node. Needs `kubeletConfig.failSwapOn` set to
                      false.
                    format: int64
                    minimum: 1.0
                    nullable: true
                    type: integer
                  sysctls:
                    description: Kernel parameters.
                    nullable: true
                    properties:
                      fsAioMaxNr:
                        description: "`fs.aio-max-nr`, the limit on asynchronous I/O requests."
                        format: int64
                        maximum: 6553500.0
                        minimum: 65536.0
                        nullable: true
                        type: integer
                      fsFileMax:
                        description: "`fs.file-max`, the limit on open files of the node."
                        format: int64
                        maximum: 12000500.0
                        minimum: 8192.0
                        nullable: true
                        type: integer
                      fsInotifyMaxUserWatches:
                        description: "`fs.inotify.max_user_watches`, the limit on file watches of a user."
                        format: int64
                        maximum: 2097152.0
                        minimum: 781250.0
                        nullable: true
                        type: integer
                      fsNrOpen:
                        description: "`fs.nr_open`, the limit on open files of a process."
                        format: int64
                        maximum: 20000500.0
                        minimum: 8192.0
                        nullable: true
                        type: integer
                      kernelThreadsMax:
                        description: "`kernel.threads-max`, the limit on threads."
                        format: int64
                        maximum: 513785.0
                        minimum: 20.0
                        nullable: true
                        type: integer
                      netCoreNetdevMaxBacklog:
                        description: "`net.core.netdev_max_backlog`, the queue of received packets."
                        format: int64
                        maximum: 3240000.0
                        minimum: 1000.0
                        nullable: true
                        type: integer
                      netCoreOptmemMax:
                        description: "`net.core.optmem_max`, the bytes of ancillary data of a socket."
                        format: int64
                        maximum: 4194304.0
                        minimum: 20480.0
                        nullable: true
                        type: integer
                      netCoreRmemDefault:
                        description: "`net.core.rmem_default`, the initial receive buffer in bytes."
                        format: int64
                        maximum: 134217728.0
                        minimum: 212992.0
                        nullable: true
                        type: integer
                      netCoreRmemMax:
                        description: "`net.core.rmem_max`, the largest receive buffer in bytes."
                        format: int64
                        maximum: 134217728.0
                        minimum: 212992.0
                        nullable: true
                        type: integer
                      netCoreSomaxconn:
                        description: "`net.core.somaxconn`, the queue of connections to accept."
                        format: int64
                        maximum: 3240000.0
                        minimum: 4096.0
                        nullable: true
                        type: integer
                      netCoreWmemDefault:
                        description: "`net.core.wmem_default`, the initial send buffer in bytes."
                        format: int64
                        maximum: 134217728.0
                        minimum: 212992.0
                        nullable: true
                        type: integer
                      netCoreWmemMax:
                        description: "`net.core.wmem_max`, the largest send buffer in bytes."
                        format: int64
                        maximum: 134217728.0
                        minimum: 212992.0
                        nullable: true
                        type: integer
                      netIpv4IPLocalPortRange:
                        description: "`net.ipv4.ip_local_port_range`, as `first last`. The first port is from 1024 to 60999, the last from 32768 to 65000."
                        nullable: true
                        type: string
                      netIpv4NeighDefaultGcThresh1:
                        description: "`net.ipv4.neigh.default.gc_thresh1`, the ARP entries that are always kept."
                        format: int64
                        maximum: 80000.0
                        minimum: 128.0
                        nullable: true
                        type: integer
                      netIpv4NeighDefaultGcThresh2:
                        description: "`net.ipv4.neigh.default.gc_thresh2`, the soft limit on ARP entries."
                        format: int64
                        maximum: 90000.0
                        minimum: 512.0
                        nullable: true
                        type: integer
                      netIpv4NeighDefaultGcThresh3:
                        description: "`net.ipv4.neigh.default.gc_thresh3`, the hard limit on ARP entries."
                        format: int64
                        maximum: 100000.0
                        minimum: 1024.0
                        nullable: true
                        type: integer
                      netIpv4TCPFinTimeout:
                        description: "`net.ipv4.tcp_fin_timeout`, the seconds that a half-closed connection is kept."
                        format: int64
                        maximum: 120.0
                        minimum: 5.0
                        nullable: true
                        type: integer
                      netIpv4TCPKeepaliveProbes:
                        description: "`net.ipv4.tcp_keepalive_probes`, the unanswered probes that end a connection."
                        format: int64
                        maximum: 15.0
                        minimum: 1.0
                        nullable: true
                        type: integer
                      netIpv4TCPKeepaliveTime:
                        description: "`net.ipv4.tcp_keepalive_time`, the idle seconds before the first probe."
                        format: int64
                        maximum: 432000.0
                        minimum: 30.0
                        nullable: true
                        type: integer
                      netIpv4TCPMaxSynBacklog:
                        description: "`net.ipv4.tcp_max_syn_backlog`, the queue of half-open connections."
                        format: int64
                        maximum: 3240000.0
                        minimum: 128.0
                        nullable: true
                        type: integer
                      netIpv4TCPMaxTwBuckets:
                        description: "`net.ipv4.tcp_max_tw_buckets`, the limit on sockets in TIME-WAIT."
                        format: int64
                        maximum: 1440000.0
                        minimum: 8000.0
                        nullable: true
                        type: integer
                      netIpv4TCPTwReuse:
                        description: "`net.ipv4.tcp_tw_reuse`, whether new connections may take sockets in TIME-WAIT."
                        nullable: true
                        type: boolean
                      netIpv4TCPkeepaliveIntvl:
                        description: "`net.ipv4.tcp_keepalive_intvl`, the seconds between probes."
                        format: int64
                        maximum: 75.0
                        minimum: 1.0
                        nullable: true
                        type: integer
                      netNetfilterNfConntrackBuckets:
                        description: "`net.netfilter.nf_conntrack_buckets`, the hash size of connection tracking."
                        format: int64
                        maximum: 147456.0
                        minimum: 65536.0
                        nullable: true
                        type: integer
                      netNetfilterNfConntrackMax:
                        description: "`net.netfilter.nf_conntrack_max`, the limit on tracked connections."
                        format: int64
                        maximum: 1048576.0
                        minimum: 131072.0
                        nullable: true
                        type: integer
                      vmMaxMapCount:
                        description: "`vm.max_map_count`, the limit on memory mappings of a process."
                        format: int64
                        maximum: 262144.0
                        minimum: 65530.0
                        nullable: true
                        type: integer
                      vmSwappiness:
                        description: "`vm.swappiness`, how readily memory is swapped out."
                        format: int64
                        maximum: 100.0
                        minimum: 0.0
                        nullable: true
                        type: integer
                      vmVfsCachePressure:
                        description: "`vm.vfs_cache_pressure`, how readily directory and inode caches are dropped."
                        format: int64
                        maximum: 500.0
                        minimum: 1.0
                        nullable: true
                        type: integer
                    type: object
                  transparentHugePageDefrag:
                    description: When the kernel compacts memory to get a huge page.
                    enum:
                    - always
                    - defer
                    - defer+madvise
                    - madvise
                    - never
                    type: string
                  transparentHugePageEnabled:
                    description: Which memory may use transparent huge pages.
                    enum:
                    - always
                    - madvise
                    - never
                    type: string
                type: object
              maxPods:
                description: The most pods on a node, from 10 to 250. Immutable.
                format: int64
                nullable: true
                type: integer
              mode:
                description: "`System` pools run the cluster's own pods. A cluster needs at least one, and they run Linux."
                enum:
                - System
                - User
                type: string
              name:
                description: "The name of the pool in AKS: up to 12 lower-case letters and digits (6 for Windows), starting with a letter. Defaults to the name of this object, or of its template. Immutable."
                nullable: true
                type: string
              nodeLabels:
                additionalProperties:
                  type: string
                description: Labels for the Nodes. The prefix `kubernetes.azure.com` belongs to AKS.
                nullable: true
                type: object
              nodePublicIPPrefixID:
                description: The ARM ID of the prefix that those addresses come from. Immutable.
                nullable: true
                type: string
              osDiskSizeGB:
                description: The size of the OS disk. With 0 AKS decides. Immutable.
                format: int64
                nullable: true
                type: integer
              osDiskType:
                default: Managed
                description: Whether the OS disk is a managed disk or on the VM's host. Immutable.
                enum:
                - Ephemeral
                - Managed
                type: string
              osType:
                default: Linux
                description: The operating system. Immutable.
                enum:
                - Linux
                - Windows
                type: string
              providerIDList:
                description: The provider IDs of the pool's Nodes. capaso fills it in.
                items:
                  type: string
                type: array
              scaleDownMode:
                default: Delete
                description: Whether a VM that is no longer needed is deleted or only stopped.
                enum:
                - Deallocate
                - Delete
                type: string
              scaleSetPriority:
                description: "`Spot` VMs cost less, and Azure can take them back. Immutable."
                enum:
                - Regular
                - Spot
                type: string
              scaling:
                description: Turns on the autoscaler, which then sets the MachinePool's replicas.
                nullable: true
                properties:
                  maxSize:
                    description: The most nodes.
                    format: int64
                    nullable: true
                    type: integer
                  minSize:
                    description: The fewest nodes. A `User` pool may go to 0.
                    format: int64
                    nullable: true
                    type: integer
                type: object
              sku:
                description: The VM size, such as `Standard_D2s_v3`. Immutable.
                type: string
              spotMaxPrice:
                description: >-
                  The most to pay for a spot VM, in US dollars an hour, such as `"0.05"`. With -1
                  it is the regular price.
                nullable: true
                pattern: >-
                  ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                x-kubernetes-int-or-string: true
              subnetName:
                description: >-
                  An existing subnet of the cluster's network. Defaults to the control plane's
                  subnet. Immutable once set.
                nullable: true
                type: string
              taints:
                description: Taints for the Nodes.
                items:
                  description: A taint for each Node of a pool.
                  properties:
                    effect:
                      description: What happens to pods that do not tolerate it.
                      enum:
                      - NoSchedule
                      - NoExecute
                      - PreferNoSchedule
                      type: string
                    key:
                      description: The key of the taint.
                      type: string
                    value:
                      description: The value of the taint, which may be empty.
                      nullable: true
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                nullable: true
                type: array
            required:
            - mode
            - sku
            type: object
            x-kubernetes-validations:
            - fieldPath: .maxPods
              message: must be from 10 to 250; leave it out for the default
              rule: "!(has(self.maxPods)) || (has(self.maxPods) ? self.maxPods : 0) >= 10 && (has(self.maxPods) ? self.maxPods : 0) <= 250"
            - fieldPath: .nodePublicIPPrefixID
              message: needs public addresses; set enableNodePublicIP to true
              rule: "(has(self.nodePublicIPPrefixID) ? self.nodePublicIPPrefixID : '') == '' || (has(self.enableNodePublicIP) ? self.enableNodePublicIP : false)"
            - fieldPath: .kubeletConfig.imageGcLowThreshold
              message: must not be above imageGcHighThreshold; lower it
              rule: "!(has(self.kubeletConfig) && has(self.kubeletConfig.imageGcHighThreshold)) || (has(self.kubeletConfig) && has(self.kubeletConfig.imageGcLowThreshold) ? self.kubeletConfig.imageGcLowThreshold : 0) <= (has(self.kubeletConfig) && has(self.kubeletConfig.imageGcHighThreshold) ? self.kubeletConfig.imageGcHighThreshold : 0)"
            - fieldPath: .linuxOSConfig.swapFileSizeMB
              message: needs a kubelet that tolerates swap; set kubeletConfig.failSwapOn to false
              rule: "!(has(self.linuxOSConfig) && has(self.linuxOSConfig.swapFileSizeMB)) || (has(self.kubeletConfig) && has(self.kubeletConfig.failSwapOn)) && !(has(self.kubeletConfig) && has(self.kubeletConfig.failSwapOn) ? self.kubeletConfig.failSwapOn : false)"
            - fieldPath: .sku
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.sku) ? self.sku : '') == (has(oldSelf.sku) ? oldSelf.sku : '')"
            - fieldPath: .osType
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.osType) ? self.osType : '') == (has(oldSelf.osType) ? oldSelf.osType : '')"
            - fieldPath: .osDiskSizeGB
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.osDiskSizeGB) ? self.osDiskSizeGB : 0) == (has(oldSelf.osDiskSizeGB) ? oldSelf.osDiskSizeGB : 0)"
            - fieldPath: .osDiskType
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.osDiskType) ? self.osDiskType : '') == (has(oldSelf.osDiskType) ? oldSelf.osDiskType : '')"
            - fieldPath: .maxPods
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.maxPods) ? self.maxPods : 0) == (has(oldSelf.maxPods) ? oldSelf.maxPods : 0)"
            - fieldPath: .enableUltraSSD
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.enableUltraSSD) ? self.enableUltraSSD : false) == (has(oldSelf.enableUltraSSD) ? oldSelf.enableUltraSSD : false)"
            - fieldPath: .enableNodePublicIP
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.enableNodePublicIP) ? self.enableNodePublicIP : false) == (has(oldSelf.enableNodePublicIP) ? oldSelf.enableNodePublicIP : false)"
            - fieldPath: .nodePublicIPPrefixID
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.nodePublicIPPrefixID) ? self.nodePublicIPPrefixID : '') == (has(oldSelf.nodePublicIPPrefixID) ? oldSelf.nodePublicIPPrefixID : '')"
            - fieldPath: .scaleSetPriority
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.scaleSetPriority) ? self.scaleSetPriority : '') == (has(oldSelf.scaleSetPriority) ? oldSelf.scaleSetPriority : '') || (has(self.scaleSetPriority) ? self.scaleSetPriority : '') + (has(oldSelf.scaleSetPriority) ? oldSelf.scaleSetPriority : '') == 'Regular' && '' in [(has(self.scaleSetPriority) ? self.scaleSetPriority : ''), (has(oldSelf.scaleSetPriority) ? oldSelf.scaleSetPriority : '')]"
            - fieldPath: .kubeletDiskType
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.kubeletDiskType) ? self.kubeletDiskType : '') == (has(oldSelf.kubeletDiskType) ? oldSelf.kubeletDiskType : '') || (has(self.kubeletDiskType) ? self.kubeletDiskType : '') + (has(oldSelf.kubeletDiskType) ? oldSelf.kubeletDiskType : '') == 'OS' && '' in [(has(self.kubeletDiskType) ? self.kubeletDiskType : ''), (has(oldSelf.kubeletDiskType) ? oldSelf.kubeletDiskType : '')]"
            - fieldPath: .enableFIPS
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "!(has(oldSelf.enableFIPS)) || (has(self.enableFIPS) ? self.enableFIPS : false) == (has(oldSelf.enableFIPS) ? oldSelf.enableFIPS : false)"
            - fieldPath: .enableEncryptionAtHost
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "!(has(oldSelf.enableEncryptionAtHost)) || (has(self.enableEncryptionAtHost) ? self.enableEncryptionAtHost : false) == (has(oldSelf.enableEncryptionAtHost) ? oldSelf.enableEncryptionAtHost : false)"
            - fieldPath: .subnetName
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(oldSelf.subnetName) ? oldSelf.subnetName : '') == '' || (has(self.subnetName) ? self.subnetName : '') == (has(oldSelf.subnetName) ? oldSelf.subnetName : '')"
          status:
            description: What capaso has observed.
            properties:
              conditions:
                description: The state of the pool, and what holds it up.
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, and what to do about it.
                      maxLength: 10240
                      minLength: 1
                      type: string
                    observedGeneration:
                      description: The generation of the object that this condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, as one word in CamelCase.
                      maxLength: 256
                      minLength: 1
                      type: string
                    severity:
                      description: "How much a false condition matters: `Error`, `Warning` or `Info`."
                      maxLength: 32
                      type: string
                    status:
                      description: "`True`, `False` or `Unknown`."
                      type: string
                    type:
                      description: The aspect, such as `Ready`.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - lastTransitionTime
                  - status
                  - type
                  type: object
                type: array
              errorMessage:
                description: Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
                type: string
              errorReason:
                description: Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
                type: string
              initialization:
                description: The milestone that Cluster API waits for.
                properties:
                  provisioned:
                    description: True from the first time that the infrastructure was ready. It never goes back.
                    type: boolean
                type: object
              longRunningOperationStates:
                description: Kept for objects that CAPZ wrote. capaso does not use it.
                items:
                  description: An Azure operation that CAPZ was following.
                  properties:
                    data:
                      description: The state that CAPZ needs to resume.
                      type: string
                    name:
                      description: The name of the Azure resource.
                      type: string
                    resourceGroup:
                      description: The group of the Azure resource.
                      type: string
                    serviceName:
                      description: The part of CAPZ that started it.
                      type: string
                    type:
                      description: The HTTP method that started the operation.
                      type: string
                  required:
                  - data
                  - name
                  - serviceName
                  - type
                  type: object
                type: array
              name:
                description: The name of the pool in AKS.
                type: string
              ready:
                description: >-
                  Whether the pool has been provisioned. The `Ready` condition tells its present
                  state.
                type: boolean
              replicas:
                description: The number of nodes.
                format: int32
                type: integer
              resourceID:
                description: The ARM ID of the pool.
                type: string
              version:
                description: The Kubernetes version that the pool runs.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
