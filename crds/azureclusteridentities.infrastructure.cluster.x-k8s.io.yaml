# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: ""
    cluster.x-k8s.io/v1beta2: v1beta1
  name: azureclusteridentities.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: AzureClusterIdentity
    listKind: AzureClusterIdentityList
    plural: azureclusteridentities
    singular: azureclusteridentity
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: An Azure credential, and the namespaces whose clusters may use it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: How to sign in to Azure.
            properties:
              allowedNamespaces:
                description: >-
                  The namespaces whose clusters may use this identity. Left out, it allows none,
                  not even its own. `{}` allows all. Otherwise a namespace must be in `list` or
                  match `selector`.
                nullable: true
                properties:
                  list:
                    description: Namespaces by name. An empty list allows none.
                    items:
                      type: string
                    nullable: true
                    type: array
                  selector:
                    description: Namespaces by label. An empty selector allows none.
                    nullable: true
                    properties:
                      matchExpressions:
                        description: Further conditions on labels.
                        items:
                          description: A condition on one label.
                          properties:
                            key:
                              description: The name of the label.
                              type: string
                            operator:
                              description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                              type: string
                            values:
                              description: The values for `In` and `NotIn`.
                              items:
                                type: string
                              nullable: true
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        nullable: true
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: Labels that must have exactly these values.
                        nullable: true
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                type: object
              certPath:
                description: A certificate file in capaso's pod, in place of a Secret.
                nullable: true
                type: string
              clientID:
                description: The client ID of the application or managed identity.
                type: string
              clientSecret:
                description: >-
                  The Secret of a service principal. It holds the key `clientSecret`, or the keys
                  `certificate` and `password`.
                nullable: true
                properties:
                  name:
                    description: The name of the Secret.
                    nullable: true
                    type: string
                  namespace:
                    description: The namespace of the Secret.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              resourceID:
                description: >-
                  The ARM ID of the managed identity. Only for `UserAssignedMSI`, and not needed
                  to sign in.
                nullable: true
                type: string
              tenantID:
                description: The ID of the Entra tenant.
                type: string
              type:
                description: >-
                  The way of signing in. `ManualServicePrincipal` is an older name for
                  `ServicePrincipal`. Immutable.
                enum:
                - ServicePrincipal
                - UserAssignedMSI
                - ManualServicePrincipal
                - ServicePrincipalCertificate
                - WorkloadIdentity
                - UserAssignedIdentityCredential
                type: string
              userAssignedIdentityCredentialsCloudType:
                description: >-
                  The cloud that the credentials file belongs to. Only for
                  `UserAssignedIdentityCredential`.
                nullable: true
                type: string
              userAssignedIdentityCredentialsPath:
                description: The credentials file in ASO's pod. Only for `UserAssignedIdentityCredential`.
                nullable: true
                type: string
            required:
            - clientID
            - tenantID
            - type
            type: object
            x-kubernetes-validations:
            - fieldPath: .type
              message: cannot be changed; restore the earlier value, or replace this object
              rule: "(has(self.type) ? self.type : '') == (has(oldSelf.type) ? oldSelf.type : '')"
            - fieldPath: .resourceID
              message: is only for the type UserAssignedMSI; remove it
              rule: "(has(self.resourceID) ? self.resourceID : '') == '' || (has(self.type) ? self.type : '') == 'UserAssignedMSI'"
            - fieldPath: .userAssignedIdentityCredentialsPath
              message: is only for the type UserAssignedIdentityCredential; remove it
              rule: "(has(self.userAssignedIdentityCredentialsPath) ? self.userAssignedIdentityCredentialsPath : '') == '' || (has(self.type) ? self.type : '') == 'UserAssignedIdentityCredential'"
            - fieldPath: .userAssignedIdentityCredentialsCloudType
              message: is only for the type UserAssignedIdentityCredential; remove it
              rule: "(has(self.userAssignedIdentityCredentialsCloudType) ? self.userAssignedIdentityCredentialsCloudType : '') == '' || (has(self.type) ? self.type : '') == 'UserAssignedIdentityCredential'"
          status:
            description: What has been observed about the identity.
            properties:
              conditions:
                description: The state of the identity.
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
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
