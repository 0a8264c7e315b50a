# The format is explained in control_plane.yaml.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachine
  metadata: {name: worker}
  spec: {vmSize: Standard_D4s_v5}
blocks:
- &confidential {managedDisk: {storageAccountType: Premium_LRS, securityProfile: {securityEncryptionType: DiskWithVMGuestState}}}
- &uefi {vTpmEnabled: true, secureBootEnabled: true}
cases:
  the least that works: {new: {}}
  a confidential VM: {new: {osDisk: *confidential, securityProfile: {securityType: ConfidentialVM, uefiSettings: *uefi}}}
  the nulls that Helm leaves are no change:
    old: {}
    spec: {vmSize: Standard_D4s_v5, image: null, osDisk: null, dataDisks: null, sshPublicKey: null, spotVMOptions: null, diagnostics: {boot: null},
           networkInterfaces: [{subnetName: null, privateIPConfigs: null, acceleratedNetworking: null}], userAssignedIdentities: null}
  a manifest applied again over the defaults that CAPZ stored:
    old:
      sshPublicKey: cmFuZG9t
      dataDisks: [{nameSuffix: etcd, diskSizeGB: 8, lun: 0, cachingType: ReadWrite}]
      networkInterfaces: [{privateIPConfigs: 1}]
      spotVMOptions: {maxPrice: 50m, evictionPolicy: Deallocate}
      diagnostics: {boot: {storageAccountType: Managed}}
    spec: {vmSize: Standard_D4s_v5, sshPublicKey: "", dataDisks: [{nameSuffix: etcd, diskSizeGB: 8}], spotVMOptions: {maxPrice: "0.05"}}
  the controller writes the ID of a machine that breaks a rule: {template: skipped, old: {systemAssignedIdentityRole: {}}, new: {providerID: "azure:///vm"}}
  a late subnet: {template: skipped, old: {}, new: {networkInterfaces: [{subnetName: nodes}]}}

  an image from nowhere: {new: {image: {}}, refused: [spec.image, one source]}
  an image from two places: {new: {image: {id: i, computeGallery: {gallery: g, name: ubuntu, version: "1"}}}, refused: [spec.image, one source]}
  half of a gallery's place: {new: {image: {computeGallery: {gallery: g, name: ubuntu, version: "1", resourceGroup: g}}}, refused: [spec.image.computeGallery, subscriptionID and resourceGroup]}
  a large OS disk: {new: {osDisk: {diskSizeGB: 2049}}, refused: [spec.osDisk.diskSizeGB, 1 to 2048]}
  no operating system: {new: {osDisk: {osType: ""}}, refused: [spec.osDisk.osType, Linux or Windows]}
  booting from an Ultra Disk: {new: {osDisk: {managedDisk: {storageAccountType: UltraSSD_LRS}}}, refused: [spec.osDisk.managedDisk.storageAccountType, Premium_LRS]}
  a key for an ephemeral disk:
    new: {osDisk: {diffDiskSettings: {option: Local}, managedDisk: {storageAccountType: Standard_LRS, diskEncryptionSet: {id: k}}}}
    refused: [spec.osDisk.managedDisk.diskEncryptionSet, ephemeral]
  a key for the guest state alone:
    new: {osDisk: {managedDisk: {storageAccountType: Standard_LRS, securityProfile: {securityEncryptionType: VMGuestStateOnly, diskEncryptionSet: {id: k}}}}}
    refused: [spec.osDisk.managedDisk.securityProfile.diskEncryptionSet, DiskWithVMGuestState]
  own storage that is not named: {new: {diagnostics: {boot: {storageAccountType: UserManaged}}}, refused: [spec.diagnostics.boot, both or neither]}
  a subnet in both forms: {new: {subnetName: a, networkInterfaces: [{subnetName: a}]}, refused: [spec.networkInterfaces, older subnetName]}
  a subnet by its ID: {new: {networkInterfaces: [{subnetID: /subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/n}]}}
  a name for a subnet's ID: {new: {networkInterfaces: [{subnetID: nodes}]}, refused: [spec.networkInterfaces, ARM ID of a subnet]}
  identities of no sort: {new: {identity: UserAssigned}, refused: [spec.userAssignedIdentities, both or neither]}
  an identity by its name: {new: {identity: UserAssigned, userAssignedIdentities: [{providerID: nodes}]}, refused: [spec.userAssignedIdentities, ARM ID]}
  a role for no identity: {new: {systemAssignedIdentityRole: {scope: /}}, refused: [spec.systemAssignedIdentityRole, set identity]}
  a role named twice:
    new: {identity: SystemAssigned, roleAssignmentName: &uuid 11111111-1111-1111-1111-111111111111, systemAssignedIdentityRole: {name: *uuid}}
    refused: [spec.roleAssignmentName, older form]
  a role named in words: {template: skipped, new: {identity: SystemAssigned, systemAssignedIdentityRole: {name: nodes}}, refused: [spec.systemAssignedIdentityRole.name, UUID]}
  the same in the older form: {template: skipped, new: {identity: SystemAssigned, roleAssignmentName: nodes}, refused: [spec.roleAssignmentName, UUID]}
  a confidential disk on another sort of VM:
    new: {osDisk: *confidential, securityProfile: {securityType: TrustedLaunch, uefiSettings: *uefi}}
    refused: [spec.securityProfile.securityType, ConfidentialVM]
  one without a TPM:
    new: {osDisk: *confidential, securityProfile: {securityType: ConfidentialVM, uefiSettings: {secureBootEnabled: true}}}
    refused: [spec.securityProfile.uefiSettings.vTpmEnabled, set this to true]
  one without secure boot:
    new: {osDisk: *confidential, securityProfile: {securityType: ConfidentialVM, uefiSettings: {vTpmEnabled: true}}}
    refused: [spec.securityProfile.uefiSettings.secureBootEnabled, set this to true]
  one that is encrypted twice:
    new: {osDisk: *confidential, securityProfile: {securityType: ConfidentialVM, uefiSettings: *uefi, encryptionAtHost: true}}
    refused: [spec.securityProfile.encryptionAtHost, already]
  acceleration in both forms: {new: {acceleratedNetworking: true, networkInterfaces: [{}]}, refused: [spec.networkInterfaces, older acceleratedNetworking]}
  fewer than no addresses: {new: {networkInterfaces: [{privateIPConfigs: -1}]}, refused: [spec.networkInterfaces, negative]}
  a forbidden extension: {new: {disableExtensionOperations: true, vmExtensions: [{name: e, publisher: p, version: "1"}]}, refused: [spec.vmExtensions, forbids]}
  a reservation by its name: {new: {capacityReservationGroupID: r}, refused: [spec.capacityReservationGroupID, ARM ID]}
  a scale set by its name: {new: {virtualMachineScaleSetID: s}, refused: [spec.virtualMachineScaleSetID, ARM ID]}
  a small disk: {new: {dataDisks: [{nameSuffix: a, diskSizeGB: 3}]}, refused: [spec.dataDisks, 4 to 32767]}
  a high LUN: {new: {dataDisks: [{nameSuffix: a, diskSizeGB: 4, lun: 64}]}, refused: [spec.dataDisks, 0 to 63]}
  a LUN twice: {new: {dataDisks: [{nameSuffix: a, diskSizeGB: 4, lun: 1}, {nameSuffix: b, diskSizeGB: 4, lun: 1}]}, refused: [spec.dataDisks, same lun]}
  a suffix twice: {new: {dataDisks: [{nameSuffix: a, diskSizeGB: 4}, {nameSuffix: a, diskSizeGB: 4}]}, refused: [spec.dataDisks, nameSuffix of its own]}
  unknown storage: {new: {dataDisks: [{nameSuffix: a, diskSizeGB: 4, managedDisk: {storageAccountType: Fast}}]}, refused: [spec.dataDisks, each storageAccountType]}
  a cache for an Ultra Disk:
    new: {dataDisks: [{nameSuffix: a, diskSizeGB: 4, cachingType: ReadOnly, managedDisk: {storageAccountType: UltraSSD_LRS}}]}
    refused: [spec.dataDisks, no cache]

  another image: {old: {}, new: {image: {id: i}}, refused: [spec.image, cannot be changed]}
  another OS disk: {old: {}, new: {osDisk: {diskSizeGB: 64}}, refused: [spec.osDisk, cannot be changed]}
  a late disk: {old: {}, new: {dataDisks: [{nameSuffix: a, diskSizeGB: 4}]}, refused: [spec.dataDisks, cannot be changed]}
  another LUN: {old: {dataDisks: [{nameSuffix: a, diskSizeGB: 4}]}, new: {dataDisks: [{nameSuffix: a, diskSizeGB: 4, lun: 5}]}, refused: [spec.dataDisks, cannot be changed]}
  another key: {old: {}, new: {sshPublicKey: a2V5}, refused: [spec.sshPublicKey, cannot be changed]}
  a late identity: {old: {}, new: {identity: SystemAssigned}, refused: [spec.identity, cannot be changed]}
  another role: {old: {identity: SystemAssigned}, new: {systemAssignedIdentityRole: {scope: /}}, refused: [spec.systemAssignedIdentityRole, cannot be changed]}
  another identity: {old: {identity: UserAssigned, userAssignedIdentities: [{providerID: ""}]}, new: {userAssignedIdentities: [{providerID: /subscriptions/s/resourceGroups/g/providers/Microsoft.ManagedIdentity/userAssignedIdentities/b}]}, refused: [spec.userAssignedIdentities, cannot be changed]}
  a late address: {old: {}, new: {allocatePublicIP: true}, refused: [spec.allocatePublicIP, cannot be changed]}
  late forwarding: {old: {}, new: {enableIPForwarding: true}, refused: [spec.enableIPForwarding, cannot be changed]}
  a late ban: {old: {}, new: {disableExtensionOperations: true}, refused: [spec.disableExtensionOperations, cannot be changed]}
  a late reservation: {old: {}, new: {capacityReservationGroupID: /subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/capacityReservationGroups/r}, refused: [spec.capacityReservationGroupID, cannot be changed]}
  a late scale set: {old: {}, new: {virtualMachineScaleSetID: /subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/s}, refused: [spec.virtualMachineScaleSetID, cannot be changed]}
  becoming a spot VM: {old: {}, new: {spotVMOptions: {}}, refused: [spec.spotVMOptions, cannot be changed]}
  another price: {old: {spotVMOptions: {}}, new: {spotVMOptions: {maxPrice: 1}}, refused: [spec.spotVMOptions, cannot be changed]}
  late encryption: {old: {}, new: {securityProfile: {encryptionAtHost: true}}, refused: [spec.securityProfile, cannot be changed]}
  no more diagnostics: {old: {}, new: {diagnostics: {boot: {storageAccountType: Disabled}}}, refused: [spec.diagnostics, cannot be changed]}
  another subnet: {old: {networkInterfaces: [{subnetName: a}]}, new: {networkInterfaces: [{subnetName: b}]}, refused: [spec.networkInterfaces, cannot be changed]}
  more addresses: {old: {}, new: {networkInterfaces: [{privateIPConfigs: 2}]}, refused: [spec.networkInterfaces, cannot be changed]}
  no more bootstrap check: {old: {disableVMBootstrapExtension: false}, new: {disableVMBootstrapExtension: true}, refused: [spec.disableVMBootstrapExtension, cannot be changed]}
  a late name for the role: {template: skipped, old: {identity: SystemAssigned}, new: {roleAssignmentName: *uuid}, refused: [spec.roleAssignmentName, cannot be changed]}
---
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachineTemplate
  metadata: {name: worker}
  spec: {template: {spec: {}}}
cases:
  a blank: {new: {}}
  one role name for all: {new: {identity: SystemAssigned, systemAssignedIdentityRole: {name: a}}, refused: [spec.template.spec.systemAssignedIdentityRole.name, of its own]}
  the same in the older form: {new: {identity: SystemAssigned, roleAssignmentName: a}, refused: [spec.template.spec.roleAssignmentName, of its own]}
  a size: {old: {}, new: {vmSize: large}, refused: [spec.template.spec.vmSize, cannot be changed]}
  a zone: {old: {}, new: {failureDomain: "1"}, refused: [spec.template.spec.failureDomain, cannot be changed]}
  an ID: {old: {}, new: {providerID: vm}, refused: [spec.template.spec.providerID, cannot be changed]}
  a name server: {old: {}, new: {dnsServers: [10.0.0.4]}, refused: [spec.template.spec.dnsServers, cannot be changed]}
  an extension: {old: {}, new: {vmExtensions: [{name: e, publisher: p, version: "1"}]}, refused: [spec.template.spec.vmExtensions, cannot be changed]}
  a tag: {old: {}, new: {additionalTags: {a: b}}, refused: [spec.template.spec.additionalTags, cannot be changed]}
  a capability: {old: {}, new: {additionalCapabilities: {ultraSSDEnabled: true}}, refused: [spec.template.spec.additionalCapabilities, cannot be changed]}
  a subnet: {old: {}, new: {networkInterfaces: [{subnetName: a}]}, refused: [spec.template.spec.networkInterfaces, cannot be changed]}
