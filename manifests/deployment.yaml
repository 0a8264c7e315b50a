apiVersion: apps/v1
kind: Deployment
metadata:
  name: capaso
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: capaso
  template:
    metadata:
      labels:
        app.kubernetes.io/name: capaso
    spec:
      serviceAccountName: capaso
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - key: node-role.kubernetes.io/control-plane
        effect: NoSchedule
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: manager
        image: capaso:0.1.0
        command: [capaso]
        args:
        - run
        - --leader-elect
        - --health-addr=:9440
        - --diagnostics-address=:8080
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: AZURE_FEDERATED_TOKEN_FILE
          value: /var/run/secrets/azure/tokens/azure-identity-token
        volumeMounts:
        - name: azure-identity-token
          mountPath: /var/run/secrets/azure/tokens
          readOnly: true
        ports:
        - name: health
          containerPort: 9440
        - name: metrics
          containerPort: 8080
        livenessProbe:
          httpGet:
            path: /healthz
            port: health
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
        # Enough for 350 clusters. No limits, since each further one takes 0.1 MiB.
        resources:
          requests:
            cpu: 10m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        terminationMessagePolicy: FallbackToLogsOnError
      volumes:
      # Read only with --entra-tokens, and of no use until an identity trusts this ServiceAccount.
      - name: azure-identity-token
        projected:
          sources:
          - serviceAccountToken:
              audience: api://AzureADTokenExchange
              path: azure-identity-token
