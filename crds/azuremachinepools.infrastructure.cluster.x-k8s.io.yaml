# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azuremachinepools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureMachinePool
    listKind: AzureMachinePoolList
    plural: azuremachinepools
    shortNames:
    - amp
    singular: azuremachinepool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.replicas
      name: Replicas
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .status.provisioningState
      name: State
      type: string
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      priority: 1
      type: string
    - jsonPath: .metadata.ownerReferences[?(@.kind=="MachinePool")].name
      name: MachinePool
      priority: 1
      type: string
    - jsonPath: .spec.providerID
      name: VMSS ID
      priority: 1
      type: string
    - jsonPath: .spec.template.vmSize
      name: VM Size
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: A group of like virtual machines that become Nodes.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: >-
              The pool that should exist. Its size, zones and version come from the
              MachinePool.
            properties:
              additionalTags:
                additionalProperties:
                  type: string
                description: Azure tags for the scale set and its VMs, on top of the cluster's.
                nullable: true
                type: object
              identity:
                default: None
                description: >-
                  The sort of managed identity. With `None`, the cloud provider on the VM signs
                  in with the cluster's own client secret.
                enum:
                - None
                - SystemAssigned
                - UserAssigned
                type: string
              location:
                description: The Azure region, which is that of the cluster.
                type: string
              orchestrationMode:
                default: Uniform
                description: Both values give a Flexible scale set, whose VMs capaso makes one by one.
                enum:
                - Flexible
                - Uniform
                type: string
              platformFaultDomainCount:
                description: >-
                  The number of fault domains of the scale set. Defaults to 1, which lets Azure
                  spread the VMs as widely as it can.
                format: int32
                nullable: true
                type: integer
              providerID:
                description: The provider ID of the scale set. capaso fills it in.
                type: string
              providerIDList:
                description: The provider IDs of the pool's VMs. capaso fills it in.
                items:
                  type: string
                type: array
              roleAssignmentName:
                description: The older way to write `systemAssignedIdentityRole.name`.
                nullable: true
                type: string
              strategy:
                default:
                  rollingUpdate:
                    deletePolicy: Oldest
                    maxSurge: 1
                    maxUnavailable: 0
                  type: RollingUpdate
                description: How machines are replaced when the template changes.
                properties:
                  rollingUpdate:
                    description: The pace of the replacement.
                    nullable: true
                    properties:
                      deletePolicy:
                        default: Oldest
                        description: Which machines go first, among those that are equally fit.
                        enum:
                        - Random
                        - Newest
                        - Oldest
                        type: string
                      maxSurge:
                        default: 1
                        description: "How many machines there may be above the desired number: a count, or a percentage that is rounded up."
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        default: 0
                        description: "How many of the desired machines may be missing: a count, or a percentage that is rounded down."
                        x-kubernetes-int-or-string: true
                    type: object
                  type:
                    default: RollingUpdate
                    description: Always `RollingUpdate`.
                    enum:
                    - RollingUpdate
                    type: string
                type: object
              systemAssignedIdentityRole:
                description: The role that a `SystemAssigned` identity is given.
                nullable: true
                properties:
                  definitionID:
                    description: The ARM ID of the role. Defaults to Contributor.
                    nullable: true
                    type: string
                  name:
                    description: The name of the assignment, a UUID. By default one is derived.
                    nullable: true
                    type: string
                  scope:
                    description: The ARM ID of what the role applies to. Defaults to the whole subscription.
                    nullable: true
                    type: string
                type: object
              template:
                description: What each VM looks like.
                properties:
                  acceleratedNetworking:
                    description: >-
                      The older way to write `networkInterfaces[0].acceleratedNetworking`. Excludes
                      `networkInterfaces`.
                    nullable: true
                    type: boolean
                  additionalCapabilities:
                    description: Features that must be chosen when the VM is made.
                    nullable: true
                    properties:
                      ultraSSDEnabled:
                        description: Lets the VM attach Ultra Disks. Defaults to true if a data disk is one.
                        nullable: true
                        type: boolean
                    type: object
                  dataDisks:
                    description: Further disks, made empty and deleted with the VM.
                    items:
                      description: A further disk.
                      properties:
                        cachingType:
                          description: >-
                            What the host caches. Defaults to `ReadWrite`, or to `None` for an Ultra Disk,
                            which takes no other.
                          enum:
                          - None
                          - ReadOnly
                          - ReadWrite
                          type: string
                        diskSizeGB:
                          description: The size, from 4 to 32767.
                          format: int32
                          type: integer
                        lun:
                          description: The slot, from 0 to 63 and unique in the list. Defaults to the lowest free one.
                          format: int32
                          nullable: true
                          type: integer
                        managedDisk:
                          description: The storage and encryption of the disk.
                          nullable: true
                          properties:
                            diskEncryptionSet:
                              description: Encrypts the disk with a key of yours. Not for an ephemeral disk.
                              nullable: true
                              properties:
                                id:
                                  description: The ARM ID of the set.
                                  nullable: true
                                  type: string
                              type: object
                            securityProfile:
                              description: The encryption of a confidential VM's disk.
                              nullable: true
                              properties:
                                diskEncryptionSet:
                                  description: A key of yours, for `DiskWithVMGuestState` only.
                                  nullable: true
                                  properties:
                                    id:
                                      description: The ARM ID of the set.
                                      nullable: true
                                      type: string
                                  type: object
                                securityEncryptionType:
                                  description: Whether only the VM's guest state is encrypted, or the disk as well.
                                  enum:
                                  - VMGuestStateOnly
                                  - DiskWithVMGuestState
                                  type: string
                              type: object
                            storageAccountType:
                              description: >-
                                The sort of storage, such as `Premium_LRS`. Only a data disk can be
                                `UltraSSD_LRS`.
                              nullable: true
                              type: string
                          type: object
                        nameSuffix:
                          description: The disk is named `<VM's name>_<nameSuffix>`. Unique in the list.
                          type: string
                      required:
                      - diskSizeGB
                      - nameSuffix
                      type: object
                    nullable: true
                    type: array
                  diagnostics:
                    description: Where the VM's console output goes. By default Azure keeps it.
                    nullable: true
                    properties:
                      boot:
                        description: The console output and screenshots.
                        nullable: true
                        properties:
                          storageAccountType:
                            description: To storage of Azure's, to your own, or nowhere.
                            enum:
                            - Managed
                            - UserManaged
                            - Disabled
                            type: string
                          userManaged:
                            description: Your own storage, for `UserManaged` only.
                            nullable: true
                            properties:
                              storageAccountURI:
                                description: The account's blob endpoint, such as `https://logs.blob.core.windows.net/`.
                                maxLength: 1024
                                pattern: ^https://
                                type: string
                            required:
                            - storageAccountURI
                            type: object
                        required:
                        - storageAccountType
                        type: object
                    type: object
                  disableVMBootstrapExtension:
                    description: >-
                      Set it to false for an extension that waits until the bootstrap has succeeded,
                      and fails the machine if it does not. Defaults to true.
                    nullable: true
                    type: boolean
                  image:
                    description: >-
                      The image to boot. Defaults to the community's reference image for the
                      Kubernetes version, which is not meant for production.
                    nullable: true
                    properties:
                      computeGallery:
                        description: An image from a gallery of yours or of a community.
                        nullable: true
                        properties:
                          gallery:
                            description: >-
                              The name of the gallery. Without `subscriptionID` and `resourceGroup`, the
                              public name of a community gallery.
                            minLength: 1
                            type: string
                          name:
                            description: The name of the image.
                            minLength: 1
                            type: string
                          plan:
                            description: The purchase plan of the Marketplace image that this one was built from.
                            nullable: true
                            properties:
                              offer:
                                description: The publisher's product.
                                minLength: 1
                                type: string
                              publisher:
                                description: The publisher.
                                minLength: 1
                                type: string
                              sku:
                                description: The edition of the product.
                                minLength: 1
                                type: string
                            required:
                            - offer
                            - publisher
                            - sku
                            type: object
                          resourceGroup:
                            description: The group of your own gallery. Needs `subscriptionID`.
                            nullable: true
                            type: string
                          subscriptionID:
                            description: The subscription of your own gallery. Needs `resourceGroup`.
                            nullable: true
                            type: string
                          version:
                            description: The version, or `latest`.
                            minLength: 1
                            type: string
                        required:
                        - gallery
                        - name
                        - version
                        type: object
                      id:
                        description: The ID of an image, or of a version in a gallery.
                        nullable: true
                        type: string
                      marketplace:
                        description: An image from the Azure Marketplace.
                        nullable: true
                        properties:
                          offer:
                            description: The publisher's product.
                            minLength: 1
                            type: string
                          publisher:
                            description: The publisher, such as `Canonical`.
                            minLength: 1
                            type: string
                          sku:
                            description: The edition of the product.
                            minLength: 1
                            type: string
                          thirdPartyImage:
                            default: false
                            description: Sends the image's purchase plan, as images with terms to accept need.
                            type: boolean
                          version:
                            description: The version, or `latest`.
                            minLength: 1
                            type: string
                        required:
                        - offer
                        - publisher
                        - sku
                        - version
                        type: object
                      sharedGallery:
                        description: The older way to name an image from a gallery of yours.
                        nullable: true
                        properties:
                          gallery:
                            description: The name of the gallery.
                            minLength: 1
                            type: string
                          name:
                            description: The name of the image.
                            minLength: 1
                            type: string
                          offer:
                            description: The product in the purchase plan.
                            nullable: true
                            type: string
                          publisher:
                            description: The publisher in the purchase plan.
                            nullable: true
                            type: string
                          resourceGroup:
                            description: The group of the gallery.
                            minLength: 1
                            type: string
                          sku:
                            description: The edition in the purchase plan.
                            nullable: true
                            type: string
                          subscriptionID:
                            description: The subscription of the gallery.
                            minLength: 1
                            type: string
                          version:
                            description: The version, or `latest`.
                            minLength: 1
                            type: string
                        required:
                        - gallery
                        - name
                        - resourceGroup
                        - subscriptionID
                        - version
                        type: object
                    type: object
                  networkInterfaces:
                    description: The network interfaces, of which the first is the primary. Defaults to one.
                    items:
                      description: A network interface.
                      properties:
                        acceleratedNetworking:
                          description: >-
                            Gives the VM direct access to the host's network card. By default it is on if
                            the catalogue says that the size has it.
                          nullable: true
                          type: boolean
                        privateIPConfigs:
                          description: The number of private addresses, the primary included. Defaults to 1.
                          format: int64
                          nullable: true
                          type: integer
                        subnetID:
                          description: >-
                            The ARM ID of the subnet, for a node of an AKS cluster whose network AKS made.
                            Excludes `subnetName`.
                          nullable: true
                          type: string
                        subnetName:
                          description: The subnet. Defaults to the cluster's only subnet for the machine's role.
                          nullable: true
                          type: string
                      type: object
                    nullable: true
                    type: array
                  osDisk:
                    default: {}
                    description: The disk that the VM boots from.
                    properties:
                      cachingType:
                        default: None
                        description: What the host caches. An ephemeral disk needs `ReadOnly`.
                        enum:
                        - None
                        - ReadOnly
                        - ReadWrite
                        type: string
                      diffDiskSettings:
                        description: "Makes the disk ephemeral: it lives on the VM's host."
                        nullable: true
                        properties:
                          option:
                            description: Always `Local`.
                            enum:
                            - Local
                            type: string
                          placement:
                            description: The disk of the host to use. ASO cannot express `NvmeDisk`.
                            enum:
                            - CacheDisk
                            - NvmeDisk
                            - ResourceDisk
                            type: string
                        required:
                        - option
                        type: object
                      diskSizeGB:
                        description: The size, up to 2048. Defaults to that of the image.
                        format: int32
                        nullable: true
                        type: integer
                      managedDisk:
                        description: The storage and encryption of the disk.
                        nullable: true
                        properties:
                          diskEncryptionSet:
                            description: Encrypts the disk with a key of yours. Not for an ephemeral disk.
                            nullable: true
                            properties:
                              id:
                                description: The ARM ID of the set.
                                nullable: true
                                type: string
                            type: object
                          securityProfile:
                            description: The encryption of a confidential VM's disk.
                            nullable: true
                            properties:
                              diskEncryptionSet:
                                description: A key of yours, for `DiskWithVMGuestState` only.
                                nullable: true
                                properties:
                                  id:
                                    description: The ARM ID of the set.
                                    nullable: true
                                    type: string
                                type: object
                              securityEncryptionType:
                                description: Whether only the VM's guest state is encrypted, or the disk as well.
                                enum:
                                - VMGuestStateOnly
                                - DiskWithVMGuestState
                                type: string
                            type: object
                          storageAccountType:
                            description: >-
                              The sort of storage, such as `Premium_LRS`. Only a data disk can be
                              `UltraSSD_LRS`.
                            nullable: true
                            type: string
                        type: object
                      osType:
                        default: Linux
                        description: "`Linux` or `Windows`."
                        type: string
                    type: object
                  securityProfile:
                    description: Trusted launch, confidential computing and encryption on the host.
                    nullable: true
                    properties:
                      encryptionAtHost:
                        description: Encrypts temporary disks and disk caches on the host.
                        nullable: true
                        type: boolean
                      securityType:
                        description: >-
                          The sort of protected VM. `ConfidentialVM` needs a `securityEncryptionType` on
                          the OS disk.
                        enum:
                        - ConfidentialVM
                        - TrustedLaunch
                        type: string
                      uefiSettings:
                        description: The firmware's settings, which need a `securityType`.
                        nullable: true
                        properties:
                          secureBootEnabled:
                            description: Boots only signed code.
                            nullable: true
                            type: boolean
                          vTpmEnabled:
                            description: Gives the VM a virtual Trusted Platform Module.
                            nullable: true
                            type: boolean
                        type: object
                    type: object
                  spotVMOptions:
                    description: >-
                      Makes a spot VM, which costs less and which Azure can take back. `{}` takes
                      every default.
                    nullable: true
                    properties:
                      evictionPolicy:
                        description: >-
                          What Azure does with a VM that it takes back. Defaults to `Deallocate`, or to
                          `Delete` with an ephemeral OS disk.
                        enum:
                        - Deallocate
                        - Delete
                        type: string
                      maxPrice:
                        description: >-
                          The most to pay, in US dollars an hour, such as `"0.05"`. Defaults to the
                          regular price.
                        nullable: true
                        pattern: >-
                          ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                    type: object
                  sshPublicKey:
                    description: >-
                      The OpenSSH public key of the user `capi`, in base64. By default a key is made
                      whose private half nobody has.
                    nullable: true
                    type: string
                  subnetName:
                    description: >-
                      The older way to write `networkInterfaces[0].subnetName`. Excludes
                      `networkInterfaces`.
                    nullable: true
                    type: string
                  terminateNotificationTimeout:
                    description: The notice that a VM gets before it is deleted, from 5 to 15 minutes.
                    format: int64
                    nullable: true
                    type: integer
                  vmExtensions:
                    description: Extensions to install on the VM.
                    items:
                      description: A VM extension.
                      properties:
                        name:
                          description: The name of the extension, which is also its type, such as `CustomScript`.
                          type: string
                        protectedSettings:
                          additionalProperties:
                            type: string
                          description: Settings that Azure hides. Whoever can read this object can still see them.
                          nullable: true
                          type: object
                        publisher:
                          description: Its publisher, such as `Microsoft.Azure.Extensions`.
                          type: string
                        settings:
                          additionalProperties:
                            type: string
                          description: Its public settings.
                          nullable: true
                          type: object
                        version:
                          description: Its version, such as `"2.1"`.
                          type: string
                      required:
                      - name
                      - publisher
                      - version
                      type: object
                    nullable: true
                    type: array
                  vmSize:
                    description: The VM size, such as `Standard_D2s_v3`.
                    type: string
                required:
                - vmSize
                type: object
              userAssignedIdentities:
                description: The identities for `UserAssigned`. The cloud provider uses the first.
                items:
                  description: Names a managed identity.
                  properties:
                    providerID:
                      description: The ARM ID of the identity, with or without `azure://` in front.
                      type: string
                  required:
                  - providerID
                  type: object
                nullable: true
                type: array
              zoneBalance:
                description: Asks for the same number of VMs in each zone.
                nullable: true
                type: boolean
            required:
            - location
            - template
            type: object
            x-kubernetes-validations:
            - fieldPath: .template.image
              message: >-
                takes one source; set exactly one of id, marketplace, computeGallery and
                sharedGallery
              rule: "!(has(self.template) && has(self.template.image)) || ((has(self.template) && has(self.template.image) && has(self.template.image.id) ? self.template.image.id : '') != '' ? 1 : 0) + ((has(self.template) && has(self.template.image) && has(self.template.image.marketplace)) ? 1 : 0) + ((has(self.template) && has(self.template.image) && has(self.template.image.computeGallery)) ? 1 : 0) + ((has(self.template) && has(self.template.image) && has(self.template.image.sharedGallery)) ? 1 : 0) == 1"
            - fieldPath: .template.image.computeGallery
              message: >-
                a gallery of yours needs subscriptionID and resourceGroup, and a community's
                neither
              rule: "((has(self.template) && has(self.template.image) && has(self.template.image.computeGallery) && has(self.template.image.computeGallery.subscriptionID) ? self.template.image.computeGallery.subscriptionID : '') == '') == ((has(self.template) && has(self.template.image) && has(self.template.image.computeGallery) && has(self.template.image.computeGallery.resourceGroup) ? self.template.image.computeGallery.resourceGroup : '') == '')"
            - fieldPath: .template.osDisk.diskSizeGB
              message: must be from 1 to 2048; leave it out for the default
              rule: "!(has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.diskSizeGB)) || (has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.diskSizeGB) ? self.template.osDisk.diskSizeGB : 0) >= 1 && (has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.diskSizeGB) ? self.template.osDisk.diskSizeGB : 0) <= 2048"
            - fieldPath: .template.osDisk.osType
              message: must not be empty; write Linux or Windows
              rule: "(has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.osType) ? self.template.osDisk.osType : '') != ''"
            - fieldPath: .template.osDisk.managedDisk.storageAccountType
              message: >-
                must be one of Premium_LRS, Premium_ZRS, PremiumV2_LRS, Standard_LRS,
                StandardSSD_LRS, StandardSSD_ZRS
              rule: "!(has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.managedDisk)) || (has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.managedDisk) && has(self.template.osDisk.managedDisk.storageAccountType) ? self.template.osDisk.managedDisk.storageAccountType : '') in ['Premium_LRS', 'Premium_ZRS', 'PremiumV2_LRS', 'Standard_LRS', 'StandardSSD_LRS', 'StandardSSD_ZRS']"
            - fieldPath: .template.osDisk.managedDisk.diskEncryptionSet
              message: an ephemeral disk cannot use a key of yours; remove this, or diffDiskSettings
              rule: "!(has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.managedDisk) && has(self.template.osDisk.managedDisk.diskEncryptionSet)) || !(has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.diffDiskSettings))"
            - fieldPath: .template.osDisk.managedDisk.securityProfile.diskEncryptionSet
              message: needs an encrypted disk; set securityEncryptionType to DiskWithVMGuestState
              rule: "!(has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.managedDisk) && has(self.template.osDisk.managedDisk.securityProfile) && has(self.template.osDisk.managedDisk.securityProfile.diskEncryptionSet)) || (has(self.template) && has(self.template.osDisk) && has(self.template.osDisk.managedDisk) && has(self.template.osDisk.managedDisk.securityProfile) && has(self.template.osDisk.managedDisk.securityProfile.securityEncryptionType) ? self.template.osDisk.managedDisk.securityProfile.securityEncryptionType : '') == 'DiskWithVMGuestState'"
            - fieldPath: .template.diagnostics.boot
              message: userManaged goes with the storageAccountType UserManaged; set both or neither
              rule: "((has(self.template) && has(self.template.diagnostics) && has(self.template.diagnostics.boot) && has(self.template.diagnostics.boot.storageAccountType) ? self.template.diagnostics.boot.storageAccountType : '') == 'UserManaged') == (has(self.template) && has(self.template.diagnostics) && has(self.template.diagnostics.boot) && has(self.template.diagnostics.boot.userManaged))"
            - fieldPath: .template.networkInterfaces
              message: excludes the older subnetName; move that into the first interface
              rule: "size((has(self.template) && has(self.template.networkInterfaces) ? self.template.networkInterfaces : [])) == 0 || (has(self.template) && has(self.template.subnetName) ? self.template.subnetName : '') == ''"
            - fieldPath: .template.terminateNotificationTimeout
              message: must be from 5 to 15; leave it out for the default
              rule: "!(has(self.template) && has(self.template.terminateNotificationTimeout)) || (has(self.template) && has(self.template.terminateNotificationTimeout) ? self.template.terminateNotificationTimeout : 0) >= 5 && (has(self.template) && has(self.template.terminateNotificationTimeout) ? self.template.terminateNotificationTimeout : 0) <= 15"
            - fieldPath: .template.disableVMBootstrapExtension
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "!(has(oldSelf.template) && has(oldSelf.template.disableVMBootstrapExtension)) || (!(has(self.template) && has(self.template.disableVMBootstrapExtension)) || (has(self.template) && has(self.template.disableVMBootstrapExtension) ? self.template.disableVMBootstrapExtension : false)) == (has(oldSelf.template) && has(oldSelf.template.disableVMBootstrapExtension) ? oldSelf.template.disableVMBootstrapExtension : false)"
            - fieldPath: .systemAssignedIdentityRole.name
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.systemAssignedIdentityRole) && has(self.systemAssignedIdentityRole.name) ? self.systemAssignedIdentityRole.name : '') == '' || (has(oldSelf.systemAssignedIdentityRole) && has(oldSelf.systemAssignedIdentityRole.name) ? oldSelf.systemAssignedIdentityRole.name : '') == '' || (has(self.systemAssignedIdentityRole) && has(self.systemAssignedIdentityRole.name) ? self.systemAssignedIdentityRole.name : '') == (has(oldSelf.systemAssignedIdentityRole) && has(oldSelf.systemAssignedIdentityRole.name) ? oldSelf.systemAssignedIdentityRole.name : '')"
          status:
            description: What capaso has observed.
            properties:
              capacity:
                additionalProperties:
                  description: >-
                    IntOrString is a type that can hold an int32 or a string.  When used in JSON or
                    YAML marshalling and unmarshalling, it produces or consumes the inner type. 
                    This allows you to have, for example, a JSON field that can accept a name or number.
                  x-kubernetes-int-or-string: true
                description: >-
                  The `cpu` and `memory` of one machine, so that the autoscaler can scale from
                  zero.
                type: object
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
              failureMessage:
                description: Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
                type: string
              failureReason:
                description: Kept for objects that CAPZ wrote. capaso reports errors in `conditions`.
                type: string
              image:
                description: The image of new machines.
                properties:
                  computeGallery:
                    description: An image from a gallery of yours or of a community.
                    properties:
                      gallery:
                        description: >-
                          The name of the gallery. Without `subscriptionID` and `resourceGroup`, the
                          public name of a community gallery.
                        minLength: 1
                        type: string
                      name:
                        description: The name of the image.
                        minLength: 1
                        type: string
                      plan:
                        description: The purchase plan of the Marketplace image that this one was built from.
                        properties:
                          offer:
                            description: The publisher's product.
                            minLength: 1
                            type: string
                          publisher:
                            description: The publisher.
                            minLength: 1
                            type: string
                          sku:
                            description: The edition of the product.
                            minLength: 1
                            type: string
                        required:
                        - offer
                        - publisher
                        - sku
                        type: object
                      resourceGroup:
                        description: The group of your own gallery. Needs `subscriptionID`.
                        type: string
                      subscriptionID:
                        description: The subscription of your own gallery. Needs `resourceGroup`.
                        type: string
                      version:
                        description: The version, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - gallery
                    - name
                    - version
                    type: object
                  id:
                    description: The ID of an image, or of a version in a gallery.
                    type: string
                  marketplace:
                    description: An image from the Azure Marketplace.
                    properties:
                      offer:
                        description: The publisher's product.
                        minLength: 1
                        type: string
                      publisher:
                        description: The publisher, such as `Canonical`.
                        minLength: 1
                        type: string
                      sku:
                        description: The edition of the product.
                        minLength: 1
                        type: string
                      thirdPartyImage:
                        default: false
                        description: Sends the image's purchase plan, as images with terms to accept need.
                        type: boolean
                      version:
                        description: The version, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - offer
                    - publisher
                    - sku
                    - version
                    type: object
                  sharedGallery:
                    description: The older way to name an image from a gallery of yours.
                    properties:
                      gallery:
                        description: The name of the gallery.
                        minLength: 1
                        type: string
                      name:
                        description: The name of the image.
                        minLength: 1
                        type: string
                      offer:
                        description: The product in the purchase plan.
                        type: string
                      publisher:
                        description: The publisher in the purchase plan.
                        type: string
                      resourceGroup:
                        description: The group of the gallery.
                        minLength: 1
                        type: string
                      sku:
                        description: The edition in the purchase plan.
                        type: string
                      subscriptionID:
                        description: The subscription of the gallery.
                        minLength: 1
                        type: string
                      version:
                        description: The version, or `latest`.
                        minLength: 1
                        type: string
                    required:
                    - gallery
                    - name
                    - resourceGroup
                    - subscriptionID
                    - version
                    type: object
                type: object
              infrastructureMachineKind:
                description: Tells Cluster API to make a Machine for each AzureMachinePoolMachine.
                type: string
              initialization:
                description: The milestone that Cluster API waits for.
                properties:
                  provisioned:
                    description: True from the first time that the infrastructure was ready. It never goes back.
                    type: boolean
                type: object
              instances:
                description: Kept for objects that CAPZ wrote. See the AzureMachinePoolMachines.
                items:
                  description: An instance of a scale set, as CAPZ listed it.
                  properties:
                    instanceID:
                      description: Its ID in the scale set.
                      type: string
                    instanceName:
                      description: Its host name.
                      type: string
                    latestModelApplied:
                      description: Whether it matches the pool's template.
                      type: boolean
                    providerID:
                      description: Its provider ID.
                      type: string
                    provisioningState:
                      description: Azure's provisioning state of it.
                      type: string
                    version:
                      description: Its Kubernetes version.
                      type: string
                  required:
                  - latestModelApplied
                  type: object
                type: array
              lastReconciledReplicas:
                description: Kept for objects that CAPZ wrote. capaso does not use it.
                format: int32
                type: integer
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
              nodeInfo:
                description: The platform of the pool's Nodes.
                properties:
                  architecture:
                    description: The processor architecture.
                    enum:
                    - amd64
                    - arm64
                    type: string
                  operatingSystem:
                    description: The operating system.
                    enum:
                    - linux
                    - windows
                    type: string
                type: object
              provisioningState:
                description: "`Succeeded` when the pool is as its spec says, and otherwise what it is doing."
                type: string
              ready:
                description: >-
                  Whether the pool has been provisioned. The `Ready` condition tells its present
                  state.
                type: boolean
              replicas:
                description: The number of machines that are ready.
                format: int32
                type: integer
              resources:
                description: The state of each ASO object of the pool itself.
                items:
                  description: The state of one ASO object.
                  properties:
                    message:
                      description: Why it is not ready, in Azure's words if Azure refused it.
                      type: string
                    ready:
                      description: Whether Azure has taken its present spec.
                      type: boolean
                    resource:
                      description: The object.
                      properties:
                        group:
                          description: The API group, such as `resources.azure.com`.
                          type: string
                        kind:
                          description: The kind, such as `ResourceGroup`.
                          type: string
                        name:
                          description: The name of the object.
                          type: string
                        version:
                          description: The API version, such as `v1api20200601`.
                          type: string
                      required:
                      - group
                      - kind
                      - name
                      - version
                      type: object
                  required:
                  - ready
                  - resource
                  type: object
                type: array
              version:
                description: The Kubernetes version of new machines.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
