# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azuremachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureMachineTemplate
    listKind: AzureMachineTemplateList
    plural: azuremachinetemplates
    singular: azuremachinetemplate
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: What a control plane or a MachineDeployment makes its AzureMachines from.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: "What machines are made from. It is immutable: make a new template, and refer to that."
            properties:
              template:
                description: The AzureMachine to make.
                properties:
                  metadata:
                    description: What to add to its metadata.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations to add.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels to add.
                        type: object
                    type: object
                  spec:
                    description: Its spec.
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
                      additionalTags:
                        additionalProperties:
                          type: string
                        description: Azure tags for the VM and its network interfaces, on top of the cluster's.
                        nullable: true
                        type: object
                      allocatePublicIP:
                        description: Gives a worker a public address of its own.
                        nullable: true
                        type: boolean
                      capacityReservationGroupID:
                        description: The ARM ID of a capacity reservation group to take the VM from.
                        nullable: true
                        type: string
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
                      disableExtensionOperations:
                        description: Forbids all extensions on the VM. Excludes `vmExtensions`.
                        nullable: true
                        type: boolean
                      disableVMBootstrapExtension:
                        description: >-
                          Set it to false for an extension that waits until the bootstrap has succeeded,
                          and fails the machine if it does not. Defaults to true.
                        nullable: true
                        type: boolean
                      dnsServers:
                        description: >-
                          The DNS servers of the first network interface. Defaults to those of the
                          network.
                        items:
                          type: string
                        nullable: true
                        type: array
                      enableIPForwarding:
                        description: Lets the VM pass on traffic for other addresses, as some network plugins need.
                        nullable: true
                        type: boolean
                      failureDomain:
                        description: The zone of the VM, unless the Machine names one.
                        nullable: true
                        type: string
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
                      providerID:
                        description: >-
                          The provider ID of the VM. capaso fills it in once the VM exists, and never
                          creates a VM for a machine that has one.
                        type: string
                      roleAssignmentName:
                        description: The older way to write `systemAssignedIdentityRole.name`.
                        nullable: true
                        type: string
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
                      virtualMachineScaleSetID:
                        description: The ARM ID of a Flexible scale set for the VM to join.
                        nullable: true
                        type: string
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
                        nullable: true
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .image
                      message: >-
                        takes one source; set exactly one of id, marketplace, computeGallery and
                        sharedGallery
                      rule: "!(has(self.image)) || ((has(self.image) && has(self.image.id) ? self.image.id : '') != '' ? 1 : 0) + ((has(self.image) && has(self.image.marketplace)) ? 1 : 0) + ((has(self.image) && has(self.image.computeGallery)) ? 1 : 0) + ((has(self.image) && has(self.image.sharedGallery)) ? 1 : 0) == 1"
                    - fieldPath: .image.computeGallery
                      message: >-
                        a gallery of yours needs subscriptionID and resourceGroup, and a community's
                        neither
                      rule: "((has(self.image) && has(self.image.computeGallery) && has(self.image.computeGallery.subscriptionID) ? self.image.computeGallery.subscriptionID : '') == '') == ((has(self.image) && has(self.image.computeGallery) && has(self.image.computeGallery.resourceGroup) ? self.image.computeGallery.resourceGroup : '') == '')"
                    - fieldPath: .osDisk.diskSizeGB
                      message: must be from 1 to 2048; leave it out for the default
                      rule: "!(has(self.osDisk) && has(self.osDisk.diskSizeGB)) || (has(self.osDisk) && has(self.osDisk.diskSizeGB) ? self.osDisk.diskSizeGB : 0) >= 1 && (has(self.osDisk) && has(self.osDisk.diskSizeGB) ? self.osDisk.diskSizeGB : 0) <= 2048"
                    - fieldPath: .osDisk.osType
                      message: must not be empty; write Linux or Windows
                      rule: "(has(self.osDisk) && has(self.osDisk.osType) ? self.osDisk.osType : '') != ''"
                    - fieldPath: .osDisk.managedDisk.storageAccountType
                      message: >-
                        must be one of Premium_LRS, Premium_ZRS, PremiumV2_LRS, Standard_LRS,
                        StandardSSD_LRS, StandardSSD_ZRS
                      rule: "!(has(self.osDisk) && has(self.osDisk.managedDisk)) || (has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.storageAccountType) ? self.osDisk.managedDisk.storageAccountType : '') in ['Premium_LRS', 'Premium_ZRS', 'PremiumV2_LRS', 'Standard_LRS', 'StandardSSD_LRS', 'StandardSSD_ZRS']"
                    - fieldPath: .osDisk.managedDisk.diskEncryptionSet
                      message: an ephemeral disk cannot use a key of yours; remove this, or diffDiskSettings
                      rule: "!(has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.diskEncryptionSet)) || !(has(self.osDisk) && has(self.osDisk.diffDiskSettings))"
                    - fieldPath: .osDisk.managedDisk.securityProfile.diskEncryptionSet
                      message: needs an encrypted disk; set securityEncryptionType to DiskWithVMGuestState
                      rule: "!(has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.securityProfile) && has(self.osDisk.managedDisk.securityProfile.diskEncryptionSet)) || (has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.securityProfile) && has(self.osDisk.managedDisk.securityProfile.securityEncryptionType) ? self.osDisk.managedDisk.securityProfile.securityEncryptionType : '') == 'DiskWithVMGuestState'"
                    - fieldPath: .diagnostics.boot
                      message: userManaged goes with the storageAccountType UserManaged; set both or neither
                      rule: "((has(self.diagnostics) && has(self.diagnostics.boot) && has(self.diagnostics.boot.storageAccountType) ? self.diagnostics.boot.storageAccountType : '') == 'UserManaged') == (has(self.diagnostics) && has(self.diagnostics.boot) && has(self.diagnostics.boot.userManaged))"
                    - fieldPath: .networkInterfaces
                      message: excludes the older subnetName; move that into the first interface
                      rule: "size((has(self.networkInterfaces) ? self.networkInterfaces : [])) == 0 || (has(self.subnetName) ? self.subnetName : '') == ''"
                    - fieldPath: .securityProfile.securityType
                      message: the OS disk has a securityEncryptionType; set this to ConfidentialVM
                      rule: "!(has(self.securityProfile)) || !((has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.securityProfile) && has(self.osDisk.managedDisk.securityProfile.securityEncryptionType) ? self.osDisk.managedDisk.securityProfile.securityEncryptionType : '') != '') || (has(self.securityProfile) && has(self.securityProfile.securityType) ? self.securityProfile.securityType : '') == 'ConfidentialVM'"
                    - fieldPath: .securityProfile.uefiSettings.vTpmEnabled
                      message: the OS disk has a securityEncryptionType; set this to true
                      rule: "!(has(self.securityProfile)) || !((has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.securityProfile) && has(self.osDisk.managedDisk.securityProfile.securityEncryptionType) ? self.osDisk.managedDisk.securityProfile.securityEncryptionType : '') != '') || (has(self.securityProfile) && has(self.securityProfile.uefiSettings) && has(self.securityProfile.uefiSettings.vTpmEnabled) ? self.securityProfile.uefiSettings.vTpmEnabled : false)"
                    - fieldPath: .securityProfile.uefiSettings.secureBootEnabled
                      message: the OS disk is encrypted as DiskWithVMGuestState; set this to true
                      rule: "!(has(self.securityProfile)) || !((has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.securityProfile) && has(self.osDisk.managedDisk.securityProfile.securityEncryptionType) ? self.osDisk.managedDisk.securityProfile.securityEncryptionType : '') == 'DiskWithVMGuestState') || (has(self.securityProfile) && has(self.securityProfile.uefiSettings) && has(self.securityProfile.uefiSettings.secureBootEnabled) ? self.securityProfile.uefiSettings.secureBootEnabled : false)"
                    - fieldPath: .securityProfile.encryptionAtHost
                      message: the OS disk is encrypted as DiskWithVMGuestState already; remove this
                      rule: "!(has(self.securityProfile)) || !((has(self.osDisk) && has(self.osDisk.managedDisk) && has(self.osDisk.managedDisk.securityProfile) && has(self.osDisk.managedDisk.securityProfile.securityEncryptionType) ? self.osDisk.managedDisk.securityProfile.securityEncryptionType : '') == 'DiskWithVMGuestState') || !(has(self.securityProfile) && has(self.securityProfile.encryptionAtHost) ? self.securityProfile.encryptionAtHost : false)"
                    - fieldPath: .networkInterfaces
                      message: excludes the older acceleratedNetworking; move that into the first interface
                      rule: "size((has(self.networkInterfaces) ? self.networkInterfaces : [])) == 0 || !(has(self.acceleratedNetworking))"
                    - fieldPath: .vmExtensions
                      message: disableExtensionOperations forbids extensions; remove one of the two
                      rule: "size((has(self.vmExtensions) ? self.vmExtensions : [])) == 0 || !(has(self.disableExtensionOperations) ? self.disableExtensionOperations : false)"
                required:
                - spec
                type: object
            required:
            - template
            type: object
          status:
            description: >-
              What a Node of this template will be like, so that the autoscaler can scale
              from zero.
            properties:
              capacity:
                additionalProperties:
                  description: >-
                    IntOrString is a type that can hold an int32 or a string.  When used in JSON or
                    YAML marshalling and unmarshalling, it produces or consumes the inner type. 
                    This allows you to have, for example, a JSON field that can accept a name or number.
                  x-kubernetes-int-or-string: true
                description: >-
                  The `cpu` and `memory` of the VM size. Empty if the catalogue does not know the
                  size.
                type: object
              conditions:
                description: What holds up the template's `azure.json` Secret.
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
              nodeInfo:
                description: The platform of the Node.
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
