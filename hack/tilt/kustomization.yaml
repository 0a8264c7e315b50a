# manifests/, as Cluster API's Tiltfile needs it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../manifests
labels:
- pairs:
    cluster.x-k8s.io/provider: infrastructure-capaso
images:
- name: capaso
  newTag: dev
patches:
# Tilt would run a container named `manager` through a shell, which the image does not have.
- target: {kind: Deployment}
  patch: |-
    - {op: replace, path: /spec/template/spec/containers/0/name, value: capaso}
