# The format is explained in control_plane.yaml.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePool
  metadata: {name: worker}
  spec: {location: uksouth, template: {vmSize: Standard_D4s_v5}}
cases:
  the least that works: {new: {}}
  a rollout: {old: {}, new: {template: {vmSize: Standard_D8s_v5, image: {computeGallery: {gallery: g, name: ubuntu, version: 1.0.0}}, osDisk: {diskSizeGB: 64}}}}
  percentages: {new: {strategy: {rollingUpdate: {maxSurge: 25%, maxUnavailable: 10%}}}}

  an image from nowhere: {new: {template: {image: {}}}, refused: [spec.template.image, one source]}
  an image from two places: {new: {template: {image: {id: i, computeGallery: {gallery: g, name: ubuntu, version: "1"}}}}, refused: [spec.template.image, one source]}
  half of a gallery's place: {new: {template: {image: {computeGallery: {gallery: g, name: ubuntu, version: "1", resourceGroup: g}}}}, refused: [spec.template.image.computeGallery, subscriptionID and resourceGroup]}
  a large OS disk: {new: {template: {osDisk: {diskSizeGB: 2049}}}, refused: [spec.template.osDisk.diskSizeGB, 1 to 2048]}
  no operating system: {new: {template: {osDisk: {osType: ""}}}, refused: [spec.template.osDisk.osType, Linux or Windows]}
  booting from an Ultra Disk: {new: {template: {osDisk: {managedDisk: {storageAccountType: UltraSSD_LRS}}}}, refused: [spec.template.osDisk.managedDisk.storageAccountType, Premium_LRS]}
  a key for an ephemeral disk:
    new: {template: {osDisk: {diffDiskSettings: {option: Local}, managedDisk: {storageAccountType: Standard_LRS, diskEncryptionSet: {id: k}}}}}
    refused: [spec.template.osDisk.managedDisk.diskEncryptionSet, ephemeral]
  a key for the guest state alone:
    new: {template: {osDisk: {managedDisk: {storageAccountType: Standard_LRS, securityProfile: {securityEncryptionType: VMGuestStateOnly, diskEncryptionSet: {id: k}}}}}}
    refused: [spec.template.osDisk.managedDisk.securityProfile.diskEncryptionSet, DiskWithVMGuestState]
  own storage that is not named: {new: {template: {diagnostics: {boot: {storageAccountType: UserManaged}}}}, refused: [spec.template.diagnostics.boot, both or neither]}
  a subnet in both forms: {new: {template: {subnetName: a, networkInterfaces: [{subnetName: a}]}}, refused: [spec.template.networkInterfaces, older subnetName]}
  a subnet by its ID: {new: {template: {networkInterfaces: [{subnetID: /subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/v/subnets/n}]}}}
  a name for a subnet's ID: {new: {template: {networkInterfaces: [{subnetID: nodes}]}}, refused: [spec.template.networkInterfaces, ARM ID of a subnet]}
  identities of no sort: {new: {identity: UserAssigned}, refused: [spec.userAssignedIdentities, both or neither]}
  an identity by its name: {new: {identity: UserAssigned, userAssignedIdentities: [{providerID: nodes}]}, refused: [spec.userAssignedIdentities, ARM ID]}
  a role for no identity: {new: {systemAssignedIdentityRole: {scope: /}}, refused: [spec.systemAssignedIdentityRole, set identity]}
  a role named twice:
    new: {identity: SystemAssigned, roleAssignmentName: &uuid 11111111-1111-1111-1111-111111111111, systemAssignedIdentityRole: {name: *uuid}}
    refused: [spec.roleAssignmentName, older form]
  a role named in words: {new: {identity: SystemAssigned, systemAssignedIdentityRole: {name: nodes}}, refused: [spec.systemAssignedIdentityRole.name, UUID]}
  the same in the older form: {new: {identity: SystemAssigned, roleAssignmentName: nodes}, refused: [spec.roleAssignmentName, UUID]}
  short notice: {new: {template: {terminateNotificationTimeout: 4}}, refused: [spec.template.terminateNotificationTimeout, 5 to 15]}
  no room to roll: {new: {strategy: {rollingUpdate: {maxSurge: 0}}}, refused: [spec.strategy.rollingUpdate, above 0]}
  no more bootstrap check:
    old: {template: {disableVMBootstrapExtension: false}}
    new: {template: {disableVMBootstrapExtension: true}}
    refused: [spec.template.disableVMBootstrapExtension, cannot be changed]
  another name for the role:
    old: {identity: SystemAssigned, systemAssignedIdentityRole: {name: *uuid}}
    new: {systemAssignedIdentityRole: {name: 22222222-2222-2222-2222-222222222222}}
    refused: [spec.systemAssignedIdentityRole.name, cannot be changed]
---
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePoolMachine
  metadata: {name: worker}
  spec: {providerID: ""}
cases:
  its VM has been made: {old: {}, new: {providerID: "azure:///a"}}
  another VM: {old: {providerID: "azure:///a"}, new: {providerID: "azure:///b"}, refused: [spec.providerID, cannot be changed]}
