# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azuremachinepoolmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureMachinePoolMachine
    listKind: AzureMachinePoolMachineList
    plural: azuremachinepoolmachines
    shortNames:
    - ampm
    singular: azuremachinepoolmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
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
    - jsonPath: .spec.providerID
      name: VMSS VM ID
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: One virtual machine of an AzureMachinePool, which makes these itself.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which VM this is. capaso writes it.
            properties:
              failureDomain:
                description: The zone that the pool chose for the VM.
                nullable: true
                type: string
              instanceID:
                description: The name of the VM, or its number in a scale set that CAPZ made.
                nullable: true
                type: string
              providerID:
                description: The provider ID of the VM, once that exists.
                type: string
            type: object
            x-kubernetes-validations:
            - fieldPath: .providerID
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(oldSelf.providerID) ? oldSelf.providerID : '') == '' || (has(self.providerID) ? self.providerID : '') == (has(oldSelf.providerID) ? oldSelf.providerID : '')"
          status:
            description: What capaso has observed.
            properties:
              addresses:
                description: The name and addresses of the VM.
                items:
                  description: A way to reach a machine.
                  properties:
                    address:
                      description: The name or address.
                      type: string
                    type:
                      description: "`InternalDNS`, `InternalIP` or `ExternalIP`."
                      type: string
                  required:
                  - address
                  - type
                  type: object
                type: array
              conditions:
                description: The state of the VM, and what holds it up.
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
              failureDomain:
                description: The zone of the VM.
                type: string
              failureMessage:
                description: Why the machine cannot recover, and what to do.
                type: string
              failureReason:
                description: Why the machine cannot recover, as one word.
                type: string
              initialization:
                description: The milestone that Cluster API waits for.
                properties:
                  provisioned:
                    description: True from the first time that the infrastructure was ready. It never goes back.
                    type: boolean
                type: object
              instanceName:
                description: The host name of the VM.
                type: string
              interruptible:
                description: True for a spot VM. Cluster API then labels its Node.
                type: boolean
              latestModelApplied:
                description: Whether the VM matches the pool's present template.
                type: boolean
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
              nodeRef:
                description: The VM's Node.
                properties:
                  apiVersion:
                    description: Accepted for compatibility, and not read.
                    type: string
                  fieldPath:
                    description: Accepted for compatibility, and not read.
                    type: string
                  kind:
                    description: "`AzureClusterIdentity`, if set."
                    type: string
                  name:
                    description: The name of the identity.
                    type: string
                  namespace:
                    description: The namespace of the identity. Defaults to that of this object.
                    type: string
                  resourceVersion:
                    description: Accepted for compatibility, and not read.
                    type: string
                  uid:
                    description: Accepted for compatibility, and not read.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              provisioningState:
                description: Azure's provisioning state of the VM, or `Deleted`.
                type: string
              ready:
                description: Whether the VM's Node is ready.
                type: boolean
              resourceID:
                description: The ARM ID of the VM.
                type: string
              resources:
                description: The state of each ASO object.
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
                description: The Kubernetes version of the Node.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
