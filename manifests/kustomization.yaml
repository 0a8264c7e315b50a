# Installs capaso beside a Cluster API and an Azure Service Operator that are already there:
#
#   kubectl apply --server-side -k manifests
#
# To run your own image, refer to this folder from an overlay whose `images` entry has `name: capaso`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../crds
- policies
- namespace.yaml
- rbac.yaml
- deployment.yaml
