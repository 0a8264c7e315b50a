# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capaso-azuremachinepools
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      oldObject == null || [dyn(object.spec), dyn(oldObject.spec)].exists(spec,
      spec.exists(field, !(field in ['controlPlaneEndpoint', 'providerID',
      'providerIDList']) && !(field in dyn(object.spec) && field in dyn(oldObject.spec) &&
      dyn(object.spec)[field] == dyn(oldObject.spec)[field])))
    name: user-changed-spec
  matchConstraints:
    resourceRules:
    - apiGroups:
      - infrastructure.cluster.x-k8s.io
      apiVersions:
      - v1beta1
      operations:
      - CREATE
      - UPDATE
      resources:
      - azuremachinepools
  validations:
  - expression: "(has(object.spec.template) && dyn(object.spec.template) != null && has(object.spec.template.networkInterfaces) && dyn(object.spec.template.networkInterfaces) != null ? object.spec.template.networkInterfaces : []).all(it, ((has(it.subnetID) && dyn(it.subnetID) != null) ? dyn(it.subnetID) : '') == '' || ((has(it.subnetName) && dyn(it.subnetName) != null) ? dyn(it.subnetName) : '') == '' && it.subnetID.matches('(?i)^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft[.]Network/virtualNetworks/[^/]+/subnets/[^/]+$'))"
    message: "spec.template.networkInterfaces: a subnetID must be the ARM ID of a subnet, and excludes subnetName"
  - expression: "((has(object.spec.identity) && dyn(object.spec.identity) != null ? object.spec.identity : '') == 'UserAssigned') == (size((has(object.spec.userAssignedIdentities) && dyn(object.spec.userAssignedIdentities) != null ? object.spec.userAssignedIdentities : [])) > 0)"
    message: "spec.userAssignedIdentities: goes with the identity UserAssigned; set both or neither"
  - expression: "(has(object.spec.userAssignedIdentities) && dyn(object.spec.userAssignedIdentities) != null ? object.spec.userAssignedIdentities : []).all(it, it.providerID == '' || it.providerID.matches('(?i)^(azure://)?/subscriptions/[^/]+/resourceGroups/[^/]+/providers/.+'))"
    message: "spec.userAssignedIdentities: each providerID must be the ARM ID of a managed identity"
  - expression: "!(has(object.spec.systemAssignedIdentityRole) && dyn(object.spec.systemAssignedIdentityRole) != null) || (has(object.spec.identity) && dyn(object.spec.identity) != null ? object.spec.identity : '') == 'SystemAssigned'"
    message: "spec.systemAssignedIdentityRole: is for the VM's own identity; set identity to SystemAssigned"
  - expression: "(has(object.spec.roleAssignmentName) && dyn(object.spec.roleAssignmentName) != null ? object.spec.roleAssignmentName : '') == '' || (has(object.spec.systemAssignedIdentityRole) && dyn(object.spec.systemAssignedIdentityRole) != null && has(object.spec.systemAssignedIdentityRole.name) && dyn(object.spec.systemAssignedIdentityRole.name) != null ? object.spec.systemAssignedIdentityRole.name : '') == ''"
    message: "spec.roleAssignmentName: is the older form of systemAssignedIdentityRole.name; keep only that"
  - expression: "(has(object.spec.systemAssignedIdentityRole) && dyn(object.spec.systemAssignedIdentityRole) != null && has(object.spec.systemAssignedIdentityRole.name) && dyn(object.spec.systemAssignedIdentityRole.name) != null ? object.spec.systemAssignedIdentityRole.name : '') == '' || (has(object.spec.systemAssignedIdentityRole) && dyn(object.spec.systemAssignedIdentityRole) != null && has(object.spec.systemAssignedIdentityRole.name) && dyn(object.spec.systemAssignedIdentityRole.name) != null ? object.spec.systemAssignedIdentityRole.name : '').matches('(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$')"
    message: "spec.systemAssignedIdentityRole.name: must be a UUID; leave it out to have one derived"
  - expression: "(has(object.spec.roleAssignmentName) && dyn(object.spec.roleAssignmentName) != null ? object.spec.roleAssignmentName : '') == '' || (has(object.spec.roleAssignmentName) && dyn(object.spec.roleAssignmentName) != null ? object.spec.roleAssignmentName : '').matches('(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$')"
    message: "spec.roleAssignmentName: must be a UUID; leave it out to have one derived"
  - expression: "[(has(object.spec.strategy) && dyn(object.spec.strategy) != null && has(object.spec.strategy.rollingUpdate) && dyn(object.spec.strategy.rollingUpdate) != null ? dyn(object.spec.strategy.rollingUpdate) : {})].all(it, ((has(it.maxSurge) && dyn(it.maxSurge) != null) ? dyn(it.maxSurge) : 1) != 0 || ((has(it.maxUnavailable) && dyn(it.maxUnavailable) != null) ? dyn(it.maxUnavailable) : 0) != 0)"
    message: "spec.strategy.rollingUpdate: no machine could ever be replaced; raise maxSurge or maxUnavailable above 0"
  variables:
  - expression: "oldObject == null ? object : oldObject"
    name: old
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capaso-azuremachinepools
spec:
  policyName: capaso-azuremachinepools
  validationActions:
  - Deny
