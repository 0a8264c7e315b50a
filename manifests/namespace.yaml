apiVersion: v1
kind: Namespace
metadata:
  name: capaso-system
  labels:
    app.kubernetes.io/name: capaso
    pod-security.kubernetes.io/enforce: restricted
