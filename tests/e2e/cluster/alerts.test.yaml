# For `promtool test rules`. Each alert must fire for the sick application, and only once it is due.
rule_files: [alerts]
tests:
  - interval: 1m
    input_series:
      - {series: firesteel_operator_queue_depth, values: 0x10 500x20 stale}
      - {series: 'firesteel_operator_reconciles_total{result="succeeded"}', values: 0+10x10 100x30}
      - {series: 'firesteel_operator_reconciles_total{result="failed"}', values: 0+1x40}
    promql_expr_test:
      - {eval_time: 20m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 31m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="FiresteelQueueBacklog"}', value: 1}
          - {labels: '{alertname="FiresteelReconcilesFailing"}', value: 1}
    alert_rule_test:
      - {eval_time: 34m, alertname: FiresteelOperatorAbsent, exp_alerts: []}
      - eval_time: 39m
        alertname: FiresteelOperatorAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No Firesteel operator answers, so no application starts or is cleaned up."}

  - interval: 1m
    input_series:
      - {series: firesteel_operator_queue_depth, values: 0x70}
      - {series: 'firesteel_application_stalled{namespace="a", application="sick", reason="Unschedulable"}', values: 1x70}
      - {series: 'firesteel_application_stalled{namespace="a", application="well", reason="Unschedulable"}', values: 1x5 stale}
      - {series: 'firesteel_application_duration_seconds{namespace="a", application="sick", state="FAILED"}', values: _x12 0x58}
      - {series: 'firesteel_application_duration_seconds{namespace="a", application="well", state="COMPLETED"}', values: 9x70}
      - {series: 'firesteel_driver_executors_lost_total{namespace="a", application="sick"}', values: 0x10 1+1x59}
      - {series: 'firesteel_driver_executors_lost_total{namespace="a", application="well"}', values: 0x60 1x9}
      - {series: 'firesteel_driver_jobs_running{namespace="a", application="sick"}', values: 1x70}
      - {series: 'firesteel_driver_jobs_running{namespace="a", application="well"}', values: 1x70}
      - {series: 'firesteel_driver_tasks_total{namespace="a", application="sick", result="succeeded"}', values: 7x70}
      - {series: 'firesteel_driver_tasks_total{namespace="a", application="well", result="succeeded"}', values: 0+1x70}
      - {series: 'firesteel_driver_checkpoints_total{namespace="a", application="sick", result="damaged"}', values: 0x12 1x57}
      - {series: 'firesteel_driver_checkpoints_total{namespace="a", application="well", result="written"}', values: 5x70}
    promql_expr_test:
      - {eval_time: 10m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 65m
        expr: count by (alertname, application) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="FiresteelApplicationStalled", application="sick"}', value: 1}
          - {labels: '{alertname="FiresteelApplicationFailed", application="sick"}', value: 1}
          - {labels: '{alertname="FiresteelExecutorsLost", application="sick"}', value: 1}
          - {labels: '{alertname="FiresteelNoProgress", application="sick"}', value: 1}
          - {labels: '{alertname="FiresteelCheckpointDamaged", application="sick"}', value: 1}
    alert_rule_test:
      - eval_time: 20m
        alertname: FiresteelApplicationFailed
        exp_alerts:
          - exp_labels: {severity: warning, namespace: a, application: sick}
            exp_annotations: {summary: "Run: firesteel status -n a sick"}
