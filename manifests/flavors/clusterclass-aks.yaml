# AKS clusters on the classic API. `clusterctl generate cluster --flavor aks-topology` adds this file
# to its output until the class is installed.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: aks
spec:
  # The AKS cluster takes the control plane's name, which by default would have a random ending.
  controlPlane:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureManagedControlPlaneTemplate, name: aks}
    naming: {template: "{{ .cluster.name }}"}
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureManagedClusterTemplate, name: aks}
    naming: {template: "{{ .cluster.name }}"}
  workers:
    machinePools:
    - class: default-system
      naming: {template: "{{ .cluster.name }}-{{ .machinePool.topologyName }}"}
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: aks}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureManagedMachinePoolTemplate, name: aks-system}
    - class: default-worker
      naming: {template: "{{ .cluster.name }}-{{ .machinePool.topologyName }}"}
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: aks}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureManagedMachinePoolTemplate, name: aks-worker}

  # A rule on `oldSelf` runs only if both values exist, so an optional variable that has one defaults to "".
  variables:
  - name: identityName
    required: true
    schema:
      openAPIV3Schema:
        description: The AzureClusterIdentity to sign in with, in the Cluster's namespace.
        type: string
        minLength: 1
  - name: subscriptionID
    required: true
    schema:
      openAPIV3Schema:
        description: The Azure subscription.
        type: string
        minLength: 1
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; create another cluster}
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
        description: The cluster's resource group, created if it is missing. Defaults to the Cluster's name.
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
        x-kubernetes-validations:
        - {rule: self == oldSelf, message: cannot be changed; add a pool that overrides it}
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
          group:
            description: The member's update group.
            type: string
            default: default

  patches:
  - name: cluster
    definitions:
    - selector: &controlPlane
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureManagedControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/identityRef
        valueFrom:
          template: |
            kind: AzureClusterIdentity
            name: {{ quote .identityName }}
      - {op: add, path: /spec/template/spec/subscriptionID, valueFrom: {variable: subscriptionID}}
      - {op: add, path: /spec/template/spec/location, valueFrom: {variable: location}}
      - op: add
        path: /spec/template/spec/resourceGroupName
        valueFrom:
          template: "{{ .resourceGroup | default .builtin.cluster.name | quote }}"
  - name: subnet
    enabledIf: "{{ if .subnetID }}true{{ end }}"
    definitions:
    - selector: *controlPlane
      jsonPatches:
      - op: add
        path: /spec/template/spec/virtualNetwork
        valueFrom:
          template: |
            {{- with splitList "/" .subnetID }}
            resourceGroup: {{ index . 4 | quote }}
            name: {{ index . 8 | quote }}
            subnet:
              name: {{ index . 10 | quote }}
            {{- end }}
            {{- if ne (index (splitList "/" .subnetID) 2 | lower) (lower .subscriptionID) }}
            {{ fail "subnetID must be in the subscription of subscriptionID" }}
            {{- end }}
  - name: fleet
    enabledIf: "{{ if .fleet }}true{{ end }}"
    definitions:
    - selector: *controlPlane
      jsonPatches:
      - op: add
        path: /spec/template/spec/fleetsMember
        valueFrom:
          template: |
            group: {{ quote .fleet.group }}
            {{- with splitList "/" .fleet.id }}
            managerSubscriptionID: {{ index . 2 | quote }}
            managerResourceGroup: {{ index . 4 | quote }}
            managerName: {{ index . 8 | quote }}
            {{- end }}
  # A bad name must stop the topology before the control plane exists: from then on, no pool is
  # added until that runs, which it cannot without a pool.
  - name: pool
    definitions:
    - selector: &pools
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureManagedMachinePoolTemplate
        matchResources:
          machinePoolClass: {names: [default-system, default-worker]}
      jsonPatches:
      - op: add
        path: /spec/template/spec/name
        valueFrom:
          template: |
            {{- $name := .builtin.machinePool.topologyName }}
            {{- if not (regexMatch "^[a-z][a-z0-9]{0,11}$" $name) }}
            {{ printf "rename the pool %s: AKS takes up to 12 lower-case letters and digits, starting with a letter" $name | fail }}
            {{- end }}
            {{ quote $name }}
      - {op: add, path: /spec/template/spec/sku, valueFrom: {variable: vmSize}}
  - name: autoscaling
    enabledIf: "{{ if .autoscaling }}true{{ end }}"
    definitions:
    - selector: *pools
      jsonPatches:
      - {op: add, path: /spec/template/spec/scaling, valueFrom: {variable: autoscaling}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedControlPlaneTemplate
metadata:
  name: aks
spec:
  template:
    spec:
      # Lets the cluster's own pods use workload identity.
      oidcIssuerProfile: {enabled: true}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedClusterTemplate
metadata:
  name: aks
spec:
  template:
    spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePoolTemplate
metadata:
  name: aks-system
spec:
  template:
    spec: {mode: System}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePoolTemplate
metadata:
  name: aks-worker
spec:
  template:
    spec: {mode: User}
---
# Cluster API demands a bootstrap template, though AKS bootstraps its own nodes. Paused, it keeps the
# kubeadm provider from issuing join tokens that nothing would use.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: aks
spec:
  template:
    metadata:
      annotations:
        cluster.x-k8s.io/paused: "true"
