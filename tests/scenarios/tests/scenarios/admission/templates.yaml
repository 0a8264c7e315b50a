# What only templates allow. The format is explained in control_plane.yaml.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureManagedControlPlaneTemplate
  metadata: {name: standard-control-plane}
  spec: {template: {metadata: {labels: {team: shop}}, spec: {}}}
cases:
  a blank: {new: {}}
  placeholders: {new: {version: v0.0.0, location: patched, subscriptionID: patched, identityRef: {name: patched}, virtualNetwork: {name: patched}}}
  a field of one cluster: {new: {dnsPrefix: prod}, refused: [spec.template.spec.dnsPrefix, field]}
  the mark of a dry run on a real write:
    old: {location: uksouth}
    new: {location: ukwest, metadata: {annotations: {topology.cluster.x-k8s.io/dry-run: ""}}}
    refused: [spec.template.spec.location, cannot be changed]
---
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureManagedMachinePoolTemplate
  metadata: {name: standard-workers}
  spec: {template: {spec: {}}}
cases:
  a blank under any name: {new: {mode: User}}
  placeholders: {new: {name: patched, mode: User, sku: patched, subnetName: "-"}}
  a blank with a name that AKS refuses: {new: {name: Workers}, refused: [spec.template.spec.name, lower-case]}
