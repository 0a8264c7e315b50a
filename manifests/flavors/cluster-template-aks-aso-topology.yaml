# An AKS cluster of the class in clusterclass-aks-aso.yaml, which lists the other variables. The ASO
# credential Secret must exist.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  topology:
    classRef:
      name: ${CLUSTER_CLASS_NAME:=aks-aso}
    version: ${KUBERNETES_VERSION}
    variables:
    - name: credentialSecretName
      value: ${ASO_CREDENTIAL_SECRET_NAME}
    - name: location
      value: ${AZURE_LOCATION}
    - name: vmSize
      value: ${AZURE_NODE_MACHINE_TYPE}
    workers:
      # Each name is the pool's in AKS: up to 12 lower-case letters and digits.
      machinePools:
      - name: pool0
        class: default-system
        replicas: ${WORKER_MACHINE_COUNT:=2}
      - name: pool1
        class: default-worker
        replicas: ${WORKER_MACHINE_COUNT:=2}
