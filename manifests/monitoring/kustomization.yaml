# Needs the Prometheus Operator's CRDs. Grafana's sidecar finds the dashboard by its label.
#
#   kubectl apply --server-side -k manifests/monitoring
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- service-monitors.yaml
- alerts.yaml
configMapGenerator:
- name: capaso-dashboard
  namespace: capaso-system
  files: [dashboard.json]
  options:
    disableNameSuffixHash: true
    labels:
      app.kubernetes.io/name: capaso
      grafana_dashboard: "1"
