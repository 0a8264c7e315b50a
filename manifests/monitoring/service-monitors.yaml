apiVersion: v1
kind: Service
metadata:
  name: capaso-metrics
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
spec:
  clusterIP: None
  # A replica whose caches do not fill is the one to hear from.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: capaso
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: capaso
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      app.kubernetes.io/name: capaso
  endpoints:
  - port: metrics
---
# ASO's own Service, in whichever namespace ASO runs. ASO asks Kubernetes whether the token may get
# /metrics, as that of the Prometheus Operator's usual role may.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: capaso-aso
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
spec:
  jobLabel: app.kubernetes.io/name
  namespaceSelector:
    any: true
  selector:
    matchLabels:
      app.kubernetes.io/name: azure-service-operator
  endpoints:
  - port: metrics
    scheme: https
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      # Its certificate is self-signed, and names a Service in a namespace that is not known here.
      insecureSkipVerify: true
