# The format is explained in control_plane.yaml.
base:
  apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureClusterIdentity
  metadata: {name: azure}
  spec: {type: WorkloadIdentity, clientID: client, tenantID: tenant}
cases:
  what Helm leaves: {new: {resourceID: "", userAssignedIdentityCredentialsPath: "", allowedNamespaces: {list: [], selector: {}}}}
  its nulls: {spec: {type: WorkloadIdentity, clientID: a, tenantID: b, resourceID: null, clientSecret: null, allowedNamespaces: {list: null}}}
  a new client: {old: {}, new: {clientID: other}}
  a new type: {old: {}, new: {type: UserAssignedMSI}, refused: [spec.type, cannot be changed]}
  a resource ID: {new: {resourceID: /id}, refused: [spec.resourceID, only for the type UserAssignedMSI]}
  a credentials file: {new: {userAssignedIdentityCredentialsPath: /a}, refused: [spec.userAssignedIdentityCredentialsPath, only for the type]}
  its cloud: {new: {userAssignedIdentityCredentialsCloudType: public}, refused: [spec.userAssignedIdentityCredentialsCloudType, only for the type]}
