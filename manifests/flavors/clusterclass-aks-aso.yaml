# AKS clusters on the ASO-native API. `clusterctl generate cluster --flavor aks-aso-topology` adds this
# file to its output until the class is installed.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: aks-aso
spec:
  controlPlane:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedControlPlaneTemplate, name: aks-aso}
    naming: {template: "{{ .cluster.name }}"}
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedClusterTemplate, name: aks-aso}
    naming: {template: "{{ .cluster.name }}"}
  workers:
    machinePools:
    - class: default-system
      naming: {template: "{{ .cluster.name }}-{{ .machinePool.topologyName }}"}
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: aks-aso}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedMachinePoolTemplate, name: aks-aso}
    - class: default-worker
      naming: {template: "{{ .cluster.name }}-{{ .machinePool.topologyName }}"}
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: aks-aso}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureASOManagedMachinePoolTemplate, name: aks-aso}

  # A rule on `oldSelf` runs only if both values exist, so an optional variable that has one defaults to "".
  variables:
  - name: credentialSecretName
    required: true
    schema:
      openAPIV3Schema:
        description: The ASO credential Secret to sign in with, in the Cluster's namespace. It names the subscription.
        type: string
        minLength: 1
  - name: location
    required: true
    schema:
      openAPIV3Schema:
        description: The Azure region, such as westeurope.
        type: string
        minLength: 1
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
  - name: resourceGroup
    required: false
    schema:
      openAPIV3Schema:
        description: An existing resource group, which is never changed or deleted. By default the cluster gets its own, named after it.
        type: string
        default: ""
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
  - name: dnsPrefix
    required: false
    schema:
      openAPIV3Schema:
        description: The start of the API server's DNS name. Defaults to the Cluster's name.
        type: string
        default: ""
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
  - name: vmSize
    required: true
    schema:
      openAPIV3Schema:
        description: The size of the nodes, such as Standard_D2s_v5. A pool can override it.
        type: string
        minLength: 1
  - name: autoscaling
    required: false
    schema:
      openAPIV3Schema:
        description: Lets AKS size a pool between these bounds. Set it as a pool's override, and leave out the pool's replicas.
        type: object
        required: [minSize, maxSize]
        properties:
          minSize: {type: integer, minimum: 0, maximum: 1000}
          maxSize: {type: integer, minimum: 1, maximum: 1000}
        x-kubernetes-validations:
        - {rule: self.minSize <= self.maxSize, message: minSize must not be above maxSize}
  - name: subnetID
    required: false
    schema:
      openAPIV3Schema:
        description: The ARM ID of an existing subnet for the nodes. By default the cluster gets a network of its own.
        type: string
        default: ""
        maxLength: 512
        x-kubernetes-validations:
        - rule: self == '' || self.matches('(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft.Network/virtualNetworks/[^/]+/subnets/[^/]+$')
          message: must be an ARM ID that ends in /virtualNetworks/<network>/subnets/<subnet>
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
  - name: fleet
    required: false
    schema:
      openAPIV3Schema:
        description: An existing AKS Fleet to join. Removing the variable leaves the fleet.
        type: object
        required: [id]
        properties:
          id:
            description: The fleet's ARM ID.
            type: string
            maxLength: 512
            x-kubernetes-validations:
            - rule: self.matches('(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft.ContainerService/fleets/[^/]+$')
              message: must be an ARM ID that ends in /Microsoft.ContainerService/fleets/<fleet>
            - {rule: self == oldSelf, message: "cannot be changed; remove fleet to leave, then join again"}
          group:
            description: The member's update group.
            type: string
            default: default

  patches:
  - name: group
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          template: |
            - apiVersion: resources.azure.com/v1api20200601
              kind: ResourceGroup
              metadata:
                name: {{ quote .builtin.cluster.name }}
                annotations:
                  serviceoperator.azure.com/credential-from: {{ quote .credentialSecretName }}
                  {{- if .resourceGroup }}
                  serviceoperator.azure.com/reconcile-policy: skip
                  {{- end }}
              spec:
                azureName: {{ .resourceGroup | default .builtin.cluster.name | quote }}
                location: {{ quote .location }}
  - name: cluster
    definitions:
    - selector: &controlPlane
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          template: |
            - apiVersion: containerservice.azure.com/v1api20250801
              kind: ManagedCluster
              metadata:
                name: {{ quote .builtin.cluster.name }}
                annotations:
                  serviceoperator.azure.com/credential-from: {{ quote .credentialSecretName }}
              spec:
                owner:
                  name: {{ quote .builtin.cluster.name }}
                location: {{ quote .location }}
                dnsPrefix: {{ .dnsPrefix | default .builtin.cluster.name | quote }}
                identity: {type: SystemAssigned}
                oidcIssuerProfile: {enabled: true}
                networkProfile:
                  networkPlugin: azure
                  {{- with dig "cluster" "network" "services" list .builtin }}
                  # AKS's default address lies only in its default service range.
                  dnsServiceIP: {{ regexReplaceAll "[0-9]+/[0-9]+" (first .) "10" }}
                  {{- end }}
  - name: fleet
    enabledIf: "{{ if .fleet }}true{{ end }}"
    definitions:
    - selector: *controlPlane
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources/-
        valueFrom:
          template: |
            apiVersion: containerservice.azure.com/v1api20250301
            kind: FleetsMember
            metadata:
              name: {{ quote .builtin.cluster.name }}
              annotations:
                serviceoperator.azure.com/credential-from: {{ quote .credentialSecretName }}
            spec:
              owner:
                armId: {{ quote .fleet.id }}
              group: {{ quote .fleet.group }}
              clusterResourceReference:
                group: containerservice.azure.com
                kind: ManagedCluster
                name: {{ quote .builtin.cluster.name }}
  # A bad name must stop the topology before the control plane exists: from then on, no pool is
  # added until that runs, which it cannot without a pool.
  - name: pool
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureASOManagedMachinePoolTemplate
        matchResources:
          machinePoolClass: {names: [default-system, default-worker]}
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources
        valueFrom:
          template: |
            {{- $name := .builtin.machinePool.topologyName }}
            {{- if not (regexMatch "^[a-z][a-z0-9]{0,11}$" $name) }}
            {{ printf "rename the pool %s: AKS takes up to 12 lower-case letters and digits, starting with a letter" $name | fail }}
            {{- end }}
            - apiVersion: containerservice.azure.com/v1api20250801
              kind: ManagedClustersAgentPool
              metadata:
                name: {{ .builtin.cluster.name }}-{{ $name }}
                annotations:
                  serviceoperator.azure.com/credential-from: {{ quote .credentialSecretName }}
              spec:
                owner:
                  name: {{ quote .builtin.cluster.name }}
                azureName: {{ quote $name }}
                mode: {{ eq .builtin.machinePool.class "default-system" | ternary "System" "User" }}
                type: VirtualMachineScaleSets
                vmSize: {{ quote .vmSize }}
                enableAutoScaling: {{ not (empty .autoscaling) }}
                {{- with .autoscaling }}
                minCount: {{ .minSize }}
                maxCount: {{ .maxSize }}
                {{- end }}
                {{- with .subnetID }}
                vnetSubnetReference:
                  armId: {{ quote . }}
                {{- end }}
---
# The patches above fill these three.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedControlPlaneTemplate
metadata:
  name: aks-aso
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedClusterTemplate
metadata:
  name: aks-aso
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureASOManagedMachinePoolTemplate
metadata:
  name: aks-aso
spec:
  template:
    spec: {}
---
# Cluster API demands a bootstrap template, though AKS bootstraps its own nodes. Paused, it keeps the
# kubeadm provider from issuing join tokens that nothing would use.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: aks-aso
spec:
  template:
    metadata:
      annotations:
        cluster.x-k8s.io/paused: "true"
