# Prometheus rules. tests/e2e/cluster/alerts.test.yaml tests them.
groups:
  - name: firesteel
    rules:
      - alert: FiresteelOperatorAbsent
        expr: absent(firesteel_operator_queue_depth)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Firesteel operator answers, so no application starts or is cleaned up.
      - alert: FiresteelReconcilesFailing
        expr: >-
          sum(rate(firesteel_operator_reconciles_total{result="failed"}[5m]))
          / sum(rate(firesteel_operator_reconciles_total[5m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most of the operator's passes fail. Its log has the API server's answers.
      - alert: FiresteelQueueBacklog
        expr: sum(firesteel_operator_queue_depth) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Changes wait for the operator. Raise controller.workers, or look at the API server.
      - alert: FiresteelApplicationStalled
        expr: max by (namespace, application, reason) (firesteel_application_stalled)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Run: firesteel status -n {{ $labels.namespace }} {{ $labels.application }}"
      - alert: FiresteelApplicationFailed
        expr: group by (namespace, application) (firesteel_application_duration_seconds{state="FAILED"})
        labels: {severity: warning}
        annotations:
          summary: "Run: firesteel status -n {{ $labels.namespace }} {{ $labels.application }}"
      - alert: FiresteelExecutorsLost
        expr: sum by (namespace, application) (increase(firesteel_driver_executors_lost_total[15m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.application }} keeps losing executors. The Failures page of its UI says why."
      - alert: FiresteelNoProgress
        expr: >-
          sum by (namespace, application) (firesteel_driver_jobs_running) > 0
          and sum by (namespace, application) (rate(firesteel_driver_tasks_total{result="succeeded"}[5m])) == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "No task of {{ $labels.application }} has succeeded for an hour."
      - alert: FiresteelCheckpointDamaged
        expr: sum by (namespace, application) (firesteel_driver_checkpoints_total{result="damaged"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.application }} found a damaged checkpoint. Check its storage."
