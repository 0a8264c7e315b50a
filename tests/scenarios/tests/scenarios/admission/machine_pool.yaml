# The format is explained in control_plane.yaml.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureManagedMachinePool
  metadata: {name: workers}
  spec: {mode: User, sku: Standard_D4s_v5}
blocks:
- &prefix /subscriptions/s/resourceGroups/g/providers/Microsoft.Network/publicIPPrefixes/p
- &cloned {name: prod-workers-x7k2p, annotations: {cluster.x-k8s.io/cloned-from-name: general}}
cases:
  the least that works: {new: {}}
  a taint without a value: {new: {taints: [{key: gpu, effect: NoSchedule}]}}
  a long object name beside a pool name: {new: {metadata: {name: prod-pool-workers}, name: workers}}
  scaling to zero: {new: {scaling: {minSize: 0, maxSize: 3}}}
  what Helm leaves is no change:
    old: {}
    new: {name: "", subnetName: "", osDiskSizeGB: 0, availabilityZones: [], nodeLabels: {}, taints: [], nodePublicIPPrefixID: "",
          kubeletConfig: {allowedUnsafeSysctls: []}, linuxOSConfig: {sysctls: {}}}
  the nulls that Helm leaves are no change:
    old: {linuxOSConfig: {sysctls: {vmSwappiness: 0}}}
    spec: {mode: User, sku: Standard_D4s_v5, name: null, osType: null, maxPods: null, spotMaxPrice: null,
           availabilityZones: null, nodeLabels: null, taints: [{key: a, value: null, effect: NoSchedule}], scaling: {minSize: 1, maxSize: null},
           kubeletConfig: {allowedUnsafeSysctls: null}, linuxOSConfig: {swapFileSizeMB: null, sysctls: {vmSwappiness: 0, fsNrOpen: null}}}
  a swap file later:
    old: {kubeletConfig: {failSwapOn: false}}
    new: {linuxOSConfig: {swapFileSizeMB: 512}}
    refused: [spec.linuxOSConfig, cannot be changed]
  the name of its template: {new: {metadata: *cloned}, template: skipped}
  the same spelt out: {old: {metadata: *cloned}, new: {name: general}, template: skipped}
  a pinned name outlasts another template:
    old: {metadata: {annotations: {cluster.x-k8s.io/cloned-from-name: general-v2, capaso/pinned: '{"spec.name":"general"}'}}}
    new: {name: general}
  spelling out the defaults:
    old: {}
    new: {name: workers, osType: Linux, scaleSetPriority: Regular, kubeletDiskType: OS, enableUltraSSD: false, enableNodePublicIP: false}
  zones reordered: {old: {availabilityZones: ["1", "3"]}, new: {availabilityZones: ["3", "1"]}}
  provider IDs on what was stored under other rules: {old: {scaling: {minSize: 2, maxSize: 1}}, new: {providerIDList: [azure:///a]}, template: skipped}

  a price without quotes: {new: {spotMaxPrice: 0.5}, refused: [spec.spotMaxPrice, string]}
  a price in words: {new: {spotMaxPrice: cheap}, refused: [spec.spotMaxPrice, match]}
  a sysctl out of bounds: {new: {linuxOSConfig: {sysctls: {vmSwappiness: 101}}}, refused: [spec.linuxOSConfig.sysctls.vmSwappiness, "100"]}
  a taint without an effect: {new: {taints: [{key: gpu}]}, refused: ["spec.taints[0].effect", equired]}

  an object name that AKS refuses: {new: {metadata: {name: prod-pool0}}, refused: [spec.name, defaults to metadata.name]}
  a template name that AKS refuses:
    new: {metadata: {annotations: {cluster.x-k8s.io/cloned-from-name: general-v2}}}
    refused: [spec.name, name of the template]
    template: skipped
  a name too long for Windows: {new: {osType: Windows}, refused: [spec.name, 6 for Windows]}
  a Windows System pool: {old: {name: win, osType: Windows}, new: {mode: System}, refused: [spec.mode, must run Linux]}
  bounds the wrong way round: {new: {scaling: {minSize: 3, maxSize: 2}}, refused: [spec.scaling.minSize, above maxSize]}
  too few pods: {new: {maxPods: 5}, refused: [spec.maxPods, 10 to 250]}
  a subnet with a space: {new: {subnetName: my nodes}, refused: [spec.subnetName, 2 to 80], template: accepted}
  a prefix without public addresses: {new: {nodePublicIPPrefixID: *prefix}, refused: [spec.nodePublicIPPrefixID, enableNodePublicIP]}
  a prefix by name: {new: {enableNodePublicIP: true, nodePublicIPPrefixID: p}, refused: [spec.nodePublicIPPrefixID, ARM ID]}
  a label of AKS: {new: {nodeLabels: {kubernetes.azure.com/mode: user}}, refused: [spec.nodeLabels, belongs to AKS]}
  a period without a unit: {new: {kubeletConfig: {cpuCfsQuotaPeriod: "100"}}, refused: [spec.kubeletConfig.cpuCfsQuotaPeriod, milliseconds]}
  thresholds the wrong way round: {new: {kubeletConfig: {imageGcLowThreshold: 90, imageGcHighThreshold: 80}}, refused: [spec.kubeletConfig.imageGcLowThreshold, lower it]}
  a forbidden sysctl: {new: {kubeletConfig: {allowedUnsafeSysctls: [kernel.panic]}}, refused: [spec.kubeletConfig.allowedUnsafeSysctls, may only hold]}
  swap that the kubelet fails on: {new: {kubeletConfig: {failSwapOn: true}, linuxOSConfig: {swapFileSizeMB: 512}}, refused: [spec.linuxOSConfig.swapFileSizeMB, failSwapOn]}
  ports with a hyphen: {new: {linuxOSConfig: {sysctls: {netIpv4IPLocalPortRange: 32768-60999}}}, refused: [spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange, two ports]}

  a new name: {old: {}, new: {name: other}, refused: [spec.name, cannot be changed]}
  a new size: {old: {}, new: {sku: Standard_D8s_v5}, refused: [spec.sku, cannot be changed]}
  a new system: {old: {name: a}, new: {osType: Windows}, refused: [spec.osType, cannot be changed]}
  a new disk size: {old: {osDiskSizeGB: 64}, new: {osDiskSizeGB: 128}, refused: [spec.osDiskSizeGB, cannot be changed]}
  a new disk type: {old: {}, new: {osDiskType: Ephemeral}, refused: [spec.osDiskType, cannot be changed]}
  a new kubelet disk: {old: {}, new: {kubeletDiskType: Temporary}, refused: [spec.kubeletDiskType, cannot be changed]}
  more pods: {old: {}, new: {maxPods: 50}, refused: [spec.maxPods, cannot be changed]}
  fewer zones: {old: {availabilityZones: ["1"]}, new: {availabilityZones: null}, refused: [spec.availabilityZones, cannot be changed]}
  going spot: {old: {}, new: {scaleSetPriority: Spot}, refused: [spec.scaleSetPriority, cannot be changed]}
  Ultra Disks later: {old: {}, new: {enableUltraSSD: true}, refused: [spec.enableUltraSSD, cannot be changed]}
  public addresses later: {old: {}, new: {enableNodePublicIP: true}, refused: [spec.enableNodePublicIP, cannot be changed]}
  a prefix later: {old: {enableNodePublicIP: true}, new: {nodePublicIPPrefixID: *prefix}, refused: [spec.nodePublicIPPrefixID, cannot be changed]}
  FIPS turned off: {old: {enableFIPS: true}, new: {enableFIPS: false}, refused: [spec.enableFIPS, cannot be changed]}
  encryption turned off: {old: {enableEncryptionAtHost: true}, new: {enableEncryptionAtHost: false}, refused: [spec.enableEncryptionAtHost, cannot be changed], template: accepted}
  a new subnet: {old: {subnetName: blue}, new: {subnetName: green}, refused: [spec.subnetName, cannot be changed]}
  a kubelet switch later: {old: {}, new: {kubeletConfig: {cpuCfsQuota: false}}, refused: [spec.kubeletConfig, cannot be changed]}
  a sysctl removed: {old: {linuxOSConfig: {sysctls: {vmSwappiness: 0}}}, new: {linuxOSConfig: null}, refused: [spec.linuxOSConfig, cannot be changed]}
