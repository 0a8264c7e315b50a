# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1alpha1_v1beta1
  name: azureasomanagedmachinepooltemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureASOManagedMachinePoolTemplate
    listKind: AzureASOManagedMachinePoolTemplateList
    plural: azureasomanagedmachinepooltemplates
    singular: azureasomanagedmachinepooltemplate
  scope: Namespaced
  versions:
  - deprecated: true
    deprecationWarning: write AzureASOManagedMachinePoolTemplate as v1beta1, which has the same fields
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What a ClusterClass makes an AzureASOManagedMachinePool from.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              template:
                description: The AzureASOManagedMachinePool to make for each cluster, before patches.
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
                    description: The node pool that should exist.
                    properties:
                      resources:
                        description: >-
                          ASO objects to create in this namespace. One must be a
                          ManagedClustersAgentPool, which is completed with the MachinePool's version and replicas. One that leaves
                          the list is deleted.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      version:
                        description: Kept for templates written for CAPZ. The MachinePool sets the version.
                        type: string
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: false
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: What a ClusterClass makes an AzureASOManagedMachinePool from.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              template:
                description: The AzureASOManagedMachinePool to make for each cluster, before patches.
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
                    description: The node pool that should exist.
                    properties:
                      resources:
                        description: >-
                          ASO objects to create in this namespace. One must be a
                          ManagedClustersAgentPool, which is completed with the MachinePool's version and replicas. One that leaves
                          the list is deleted.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      version:
                        description: Kept for templates written for CAPZ. The MachinePool sets the version.
                        type: string
                    type: object
                type: object
            required:
            - template
            type: object
        type: object
    served: true
    storage: true
