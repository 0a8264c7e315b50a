# For `promtool test rules`.
rule_files: [alerts.yaml]
tests:
- name: a sound leader, and a standby whose queue never empties
  interval: 1m
  input_series:
  - {series: 'capaso_leader{job="capaso", instance="a"}', values: 1x240}
  - {series: 'capaso_leader{job="capaso", instance="b"}', values: 0x240}
  - {series: 'capaso_caches_synced{job="capaso", instance="a"}', values: 0 1x240}
  - {series: 'capaso_queue_depth{job="capaso", instance="a"}', values: 3 0x240}
  - {series: 'capaso_queue_depth{job="capaso", instance="b"}', values: 5x240}
  - {series: 'capaso_refused_writes_total{job="capaso", instance="a"}', values: 0 1x240}
  - {series: 'capaso_owners{job="capaso", instance="a", kind="AzureCluster", state="ready"}', values: 3x240}
  promql_expr_test:
  - {expr: ALERTS, eval_time: 4h, exp_samples: []}
- name: only a standby
  interval: 1m
  input_series:
  - {series: 'capaso_leader{job="capaso", instance="a"}', values: 0x20}
  alert_rule_test:
  - eval_time: 15m
    alertname: CapasoHasNoLeader
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations:
        summary: No capaso is running, so no change of a cluster reaches Azure.
        description: Run `capaso doctor`.
- name: everything else goes wrong
  interval: 1m
  input_series:
  - {series: 'capaso_leader{job="capaso", instance="a"}', values: 1x240}
  - {series: 'capaso_caches_synced{job="capaso", instance="a"}', values: 0x240}
  - {series: 'capaso_queue_depth{job="capaso", instance="a"}', values: 2x240}
  - {series: 'capaso_refused_writes_total{job="capaso", instance="a"}', values: 0+1x240}
  - {series: 'capaso_children{job="capaso", instance="a", kind="VirtualMachine", state="failed", reason="QuotaExceeded"}', values: 1x8 stale 1x230}
  - {series: 'capaso_owners{job="capaso", instance="a", kind="AzureMachine", state="failed", reason="Failed"}', values: 1x240}
  - {series: 'capaso_owners{job="capaso", instance="a", kind="AzureCluster", state="blocked", reason="IdentityNotFound"}', values: 1x240}
  - {series: 'capaso_owners{job="capaso", instance="a", kind="AzureMachine", state="deleting"}', values: 1x240}
  alert_rule_test:
  - eval_time: 20m
    alertname: CapasoCachesNotSynced
    exp_alerts:
    - exp_labels: {severity: critical, job: capaso, instance: a}
      exp_annotations:
        summary: capaso cannot list a kind that it needs.
        description: Its log names the kind, and `capaso doctor` checks its roles.
  - eval_time: 40m
    alertname: CapasoQueueStuck
    exp_alerts:
    - exp_labels: {severity: warning, job: capaso, instance: a}
      exp_annotations:
        summary: capaso's queue has not been empty for half an hour.
        description: At rest it is empty. Its log shows which object keeps being written.
  - eval_time: 20m
    alertname: CapasoWritesRefused
    exp_alerts:
    - exp_labels: {severity: warning, job: capaso, instance: a}
      exp_annotations:
        summary: The API server keeps refusing capaso's writes.
        description: '`capaso status -A` shows the refusal, with the reason WriteRefused.'
  - eval_time: 20m
    alertname: CapasoAzureResourceFailed
    exp_alerts:
    - exp_labels: {severity: warning, kind: VirtualMachine, reason: QuotaExceeded}
      exp_annotations:
        summary: Azure refuses a VirtualMachine with QuotaExceeded.
        description: '`capaso status -A` names the cluster, and `capaso status CLUSTER` the next step.'
  - eval_time: 20m
    alertname: CapasoObjectNeedsAttention
    exp_alerts:
    - exp_labels: {severity: warning, kind: AzureCluster, reason: IdentityNotFound}
      exp_annotations:
        summary: An AzureCluster is stopped by IdentityNotFound.
        description: '`capaso status -A` names the cluster, and `capaso status CLUSTER` the next step.'
  - eval_time: 4h
    alertname: CapasoNotSettling
    exp_alerts:
    - exp_labels: {severity: info, kind: AzureMachine, state: deleting}
      exp_annotations:
        summary: For three hours, some AzureMachine has always been deleting.
        description: '`capaso status -A` shows what it waits for.'
