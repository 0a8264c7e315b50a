# The format is explained in control_plane.yaml.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureASOManagedCluster
  metadata: {name: prod}
  spec:
    resources:
    - {apiVersion: resources.azure.com/v1api20200601, kind: ResourceGroup, metadata: {name: prod}, spec: {location: uksouth}}
cases:
  a group: {new: {}}
  an endpoint of zeros: {new: {controlPlaneEndpoint: {host: "", port: 0}}}
  nothing left: {old: {}, new: {resources: []}}
  a name for an object: {new: {resources: [prod]}, refused: ["spec.resources[0]", map]}
---
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
  kind: AzureASOManagedControlPlane
  metadata: {name: prod}
  spec: {}
cases:
  the older version: {new: {version: v1.33.2}}
  a misspelt field: {new: {resource: []}, refused: [spec.resource, field]}
---
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureASOManagedMachinePool
  metadata: {name: prod-workers}
  spec: {}
cases:
  a kind that has no schema here:
    new: {resources: [{apiVersion: cache.azure.com/v1api20230801, kind: Redis, metadata: {name: a}, spec: {any: [1]}}]}
  a version of its own: {new: {version: v1.33.2}, refused: [spec.version, field], template: accepted}
