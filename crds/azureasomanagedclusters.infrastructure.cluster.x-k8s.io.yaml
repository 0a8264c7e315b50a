# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1alpha1_v1beta1
  name: azureasomanagedclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureASOManagedCluster
    listKind: AzureASOManagedClusterList
    plural: azureasomanagedclusters
    singular: azureasomanagedcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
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
    deprecated: true
    deprecationWarning: write AzureASOManagedCluster as v1beta1, which has the same fields
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The infrastructure around an AKS cluster, as ASO objects.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What the cluster needs around it.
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
              resources:
                description: >-
                  ASO objects to create in this namespace, such as a ResourceGroup and a
                  VirtualNetwork. One that leaves the list is deleted.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: What capaso has observed.
            properties:
              conditions:
                description: The state of the infrastructure, and what holds it up.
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
              resources:
                description: The state of each object in `spec.resources`.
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
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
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
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The infrastructure around an AKS cluster, as ASO objects.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What the cluster needs around it.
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
              resources:
                description: >-
                  ASO objects to create in this namespace, such as a ResourceGroup and a
                  VirtualNetwork. One that leaves the list is deleted.
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
          status:
            description: What capaso has observed.
            properties:
              conditions:
                description: The state of the infrastructure, and what holds it up.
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
              resources:
                description: The state of each object in `spec.resources`.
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
