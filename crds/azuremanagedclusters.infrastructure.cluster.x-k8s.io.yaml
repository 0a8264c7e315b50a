# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azuremanagedclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureManagedCluster
    listKind: AzureManagedClusterList
    plural: azuremanagedclusters
    shortNames:
    - amc
    singular: azuremanagedcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The infrastructure reference of a Cluster that runs on AKS.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: "There is nothing to set here: the AzureManagedControlPlane describes the cluster."
            properties:
              controlPlaneEndpoint:
                description: The address of the API server. capaso copies it from the control plane.
                properties:
                  host:
                    description: The DNS name or IP address.
                    maxLength: 512
                    type: string
                  port:
                    description: The TCP port.
                    format: int32
                    type: integer
                type: object
            type: object
          status:
            description: What capaso has observed.
            properties:
              conditions:
                description: The state of the object, and what holds it up.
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
              initialization:
                description: The milestone that Cluster API waits for.
                properties:
                  provisioned:
                    description: True from the first time that the infrastructure was ready. It never goes back.
                    type: boolean
                type: object
              ready:
                description: The same as `initialization.provisioned`, for older tools.
                type: boolean
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
