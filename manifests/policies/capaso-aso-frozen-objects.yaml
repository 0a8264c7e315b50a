# Generated from crates/api by `cargo xtask generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capaso-aso-frozen-objects
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: >-
      has(oldObject.metadata.annotations) && 'capaso/frozen' in
      oldObject.metadata.annotations && !has(oldObject.metadata.deletionTimestamp) &&
      oldObject.metadata.annotations[?'serviceoperator.azure.com/reconcile-policy'].orValue('') == 'skip'
    name: would-leak
  matchConstraints:
    resourceRules:
    - apiGroups:
      - authorization.azure.com
      - compute.azure.com
      - network.azure.com
      apiVersions:
      - "*"
      operations:
      - DELETE
      resources:
      - "*"
  validations:
  - expression: >-
      request.userInfo.username.matches('^system:serviceaccount:[^:]+:capaso$') ||
      'sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy' in
      oldObject.metadata.annotations || 'clusterctl.cluster.x-k8s.io/delete-for-move' in
      oldObject.metadata.annotations
    message: "metadata.annotations: capaso has frozen this object, and deleting it would leave its resource in Azure; delete the Machine or Cluster that it belongs to, or to keep the resource, pause the Cluster or remove the annotation capaso/frozen"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capaso-aso-frozen-objects
spec:
  policyName: capaso-aso-frozen-objects
  validationActions:
  - Deny
