# Replicas that stand by have the same caches, so counts are taken from the leaders alone.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: capaso
  namespace: capaso-system
  labels:
    app.kubernetes.io/name: capaso
spec:
  groups:
  - name: capaso
    rules:
    - alert: CapasoHasNoLeader
      expr: absent(capaso_leader == 1)
      for: 10m
      labels:
        severity: critical
      annotations:
        summary: No capaso is running, so no change of a cluster reaches Azure.
        description: Run `capaso doctor`.
    - alert: CapasoCachesNotSynced
      expr: capaso_caches_synced == 0
      for: 10m
      labels:
        severity: critical
      annotations:
        summary: capaso cannot list a kind that it needs.
        description: Its log names the kind, and `capaso doctor` checks its roles.
    - alert: CapasoQueueStuck
      expr: min_over_time(capaso_queue_depth[15m]) > 0 and capaso_leader == 1
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: capaso's queue has not been empty for half an hour.
        description: At rest it is empty. Its log shows which object keeps being written.
    - alert: CapasoWritesRefused
      expr: increase(capaso_refused_writes_total[10m]) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: The API server keeps refusing capaso's writes.
        description: '`capaso status -A` shows the refusal, with the reason WriteRefused.'
    - alert: CapasoAzureResourceFailed
      # ASO clears the error while it tries again.
      expr: sum by (kind, reason) (max_over_time(capaso_children{state="failed"}[5m]) and on (job, instance) capaso_leader == 1) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: Azure refuses a {{ $labels.kind }} with {{ $labels.reason }}.
        description: '`capaso status -A` names the cluster, and `capaso status CLUSTER` the next step.'
    - alert: CapasoObjectNeedsAttention
      expr: sum by (kind, reason) (capaso_owners{state=~"failed|blocked", reason!="Failed"} and on (job, instance) capaso_leader == 1) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: An {{ $labels.kind }} is stopped by {{ $labels.reason }}.
        description: '`capaso status -A` names the cluster, and `capaso status CLUSTER` the next step.'
    - alert: CapasoNotSettling
      expr: sum by (kind, state) (capaso_owners{state=~"waiting|deleting"} and on (job, instance) capaso_leader == 1) > 0
      for: 3h
      labels:
        severity: info
      annotations:
        summary: For three hours, some {{ $labels.kind }} has always been {{ $labels.state }}.
        description: '`capaso status -A` shows what it waits for.'
