# An AKS cluster with two node pools. `cargo xtask demo` runs this file against a simulated Azure.
# For real Azure, replace the three IDs and choose a version that your region offers.
#
# Kinds in cluster.x-k8s.io are Cluster API's own, and say what you want on any cloud.
# Those in infrastructure.cluster.x-k8s.io are capaso's, and say how that looks in Azure.

# Who creates the Azure resources. Workload identity needs no secret: Entra trusts the token of Azure
# Service Operator's ServiceAccount, once you add it to the identity as a federated credential.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: hello
  labels:
    # Has `clusterctl move` take the identity along with its clusters.
    clusterctl.cluster.x-k8s.io/move: "true"
spec:
  type: WorkloadIdentity
  tenantID: 11111111-1111-1111-1111-111111111111
  clientID: 22222222-2222-2222-2222-222222222222
  # Only clusters in these namespaces may use the identity.
  allowedNamespaces:
    list: [default]
---
# The root of it all. Deleting the Cluster deletes its pools and everything they made in Azure.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: hello
spec:
  controlPlaneRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureManagedControlPlane
    name: hello
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: AzureManagedCluster
    name: hello
---
# The AKS cluster, with its resource group and network. A group that exists already is used as it is.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedControlPlane
metadata:
  name: hello
spec:
  identityRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureClusterIdentity
    name: hello
  subscriptionID: 33333333-3333-3333-3333-333333333333
  resourceGroupName: hello
  location: westeurope
  version: v1.33.2
---
# Cluster API asks for this object. On AKS there is nothing to set in it.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedCluster
metadata:
  name: hello
---
# A pool is two objects: the MachinePool has its size and version...
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: hello-system
spec:
  clusterName: hello
  replicas: 1
  template:
    spec:
      clusterName: hello
      version: v1.33.2
      # AKS joins its nodes by itself, so there is no bootstrap data.
      bootstrap:
        dataSecretName: ""
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AzureManagedMachinePool
        name: hello-system
---
# ...and the AzureManagedMachinePool has the rest. AKS needs one System pool, for its own pods.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata:
  name: hello-system
spec:
  # The name in Azure: up to 12 lowercase letters and digits.
  name: system
  mode: System
  sku: Standard_D2s_v5
---
# A pool for your workloads. Resize it with `kubectl scale machinepool hello-apps --replicas=3`.
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: hello-apps
spec:
  clusterName: hello
  replicas: 2
  template:
    spec:
      clusterName: hello
      version: v1.33.2
      bootstrap:
        dataSecretName: ""
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: AzureManagedMachinePool
        name: hello-apps
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureManagedMachinePool
metadata:
  name: hello-apps
spec:
  name: apps
  mode: User
  sku: Standard_D4s_v5
