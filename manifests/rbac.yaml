apiVersion: v1
kind: ServiceAccount
metadata:
  name: capaso
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
---
# capaso reads from watches and writes with patches, so most rules need neither `get` nor `update`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capaso
  labels:
    app.kubernetes.io/name: capaso
rules:
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources:
  - azureasomanagedclusters
  - azureasomanagedcontrolplanes
  - azureasomanagedmachinepools
  - azureclusteridentities
  - azureclusters
  - azuremachinepoolmachines
  - azuremachinepools
  - azuremachines
  - azuremachinetemplates
  - azuremanagedclusters
  - azuremanagedcontrolplanes
  - azuremanagedmachinepools
  verbs: [list, watch, patch]
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources:
  - azureasomanagedclusters/status
  - azureasomanagedcontrolplanes/status
  - azureasomanagedmachinepools/status
  - azureclusteridentities/status
  - azureclusters/status
  - azuremachinepoolmachines/status
  - azuremachinepools/status
  - azuremachines/status
  - azuremachinetemplates/status
  - azuremanagedclusters/status
  - azuremanagedcontrolplanes/status
  - azuremanagedmachinepools/status
  verbs: [patch]
# Some API servers demand this of whoever sets `blockOwnerDeletion` in an owner reference.
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources:
  - azureasomanagedclusters/finalizers
  - azureasomanagedcontrolplanes/finalizers
  - azureasomanagedmachinepools/finalizers
  - azureclusteridentities/finalizers
  - azureclusters/finalizers
  - azuremachinepoolmachines/finalizers
  - azuremachinepools/finalizers
  - azuremachines/finalizers
  - azuremachinetemplates/finalizers
  - azuremanagedclusters/finalizers
  - azuremanagedcontrolplanes/finalizers
  - azuremanagedmachinepools/finalizers
  verbs: [update]
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters]
  verbs: [get, list, watch]
# A pool makes its own machines, and removes one through its Machine so that the Node is drained.
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources: [azuremachinepoolmachines]
  verbs: [create, delete]
- apiGroups: [cluster.x-k8s.io]
  resources: [machines]
  verbs: [list, watch, delete]
# The size of an autoscaled pool flows back to its MachinePool.
- apiGroups: [cluster.x-k8s.io]
  resources: [machinepools]
  verbs: [list, watch, patch]
# An ASO object that is adopted, or that CAPZ made, is read whole at the version it was written in.
- apiGroups: [containerservice.azure.com, kubernetesconfiguration.azure.com, network.azure.com, resources.azure.com]
  resources: ["*"]
  verbs: [get]
# Adopting generates the Cluster API objects around it.
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters, machinepools]
  verbs: [create]
- apiGroups: [infrastructure.cluster.x-k8s.io]
  resources: [azureasomanagedclusters, azureasomanagedcontrolplanes, azureasomanagedmachinepools]
  verbs: [create]
# All of ASO's groups, since `spec.resources` may hold any of its kinds. RBAC has no `*.azure.com`.
- apiGroups:
  - alertsmanagement.azure.com
  - apimanagement.azure.com
  - app.azure.com
  - appconfiguration.azure.com
  - authorization.azure.com
  - batch.azure.com
  - botservice.azure.com
  - cache.azure.com
  - cdn.azure.com
  - cognitiveservices.azure.com
  - communication.azure.com
  - compute.azure.com
  - containerinstance.azure.com
  - containerregistry.azure.com
  - containerservice.azure.com
  - databasewatcher.azure.com
  - datafactory.azure.com
  - dataprotection.azure.com
  - dbformysql.azure.com
  - dbforpostgresql.azure.com
  - devices.azure.com
  - documentdb.azure.com
  - entra.azure.com
  - eventgrid.azure.com
  - eventhub.azure.com
  - insights.azure.com
  - keyvault.azure.com
  - kubernetesconfiguration.azure.com
  - kusto.azure.com
  - machinelearningservices.azure.com
  - managedidentity.azure.com
  - monitor.azure.com
  - network.azure.com
  - network.frontdoor.azure.com
  - notificationhubs.azure.com
  - operationalinsights.azure.com
  - portal.azure.com
  - quota.azure.com
  - redhatopenshift.azure.com
  - resources.azure.com
  - search.azure.com
  - security.azure.com
  - servicebus.azure.com
  - servicelinker.azure.com
  - signalrservice.azure.com
  - sql.azure.com
  - storage.azure.com
  - subscription.azure.com
  - synapse.azure.com
  - web.azure.com
  resources: ["*"]
  verbs: [list, watch, create, patch, delete]
# Credentials and kubeconfigs. The watch carries metadata only; `get` fetches the few that are used.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create, patch, delete]
# A Namespace's labels decide which identities it may use, and its annotations can set ASO's policy.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
# An ASO kind is watched once its CRD exists, at the version that the CRD stores.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capaso
  labels:
    app.kubernetes.io/name: capaso
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capaso
subjects:
- kind: ServiceAccount
  name: capaso
  namespace: capaso-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capaso-leader-election
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
rules:
# Kubernetes cannot limit `create` to one name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
# The lease has CAPZ's name, so that the two never run at once in one namespace.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [controller-leader-election-capz]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capaso-leader-election
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capaso-leader-election
subjects:
- kind: ServiceAccount
  name: capaso
  namespace: capaso-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capaso-catalogue
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
rules:
# The VM sizes and regions that the operator adds. No other ConfigMap is read.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [capaso-catalogue]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capaso-catalogue
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capaso-catalogue
subjects:
- kind: ServiceAccount
  name: capaso
  namespace: capaso-system
