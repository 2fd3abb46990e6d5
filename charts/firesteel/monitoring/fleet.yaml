# A Grafana dashboard, in the short form that templates/dashboards.yaml expands.
# A query is a legend and an expression, in which SELECTED stands for the variables' choices.
title: Firesteel fleet
variables:
  - {name: namespace, query: "label_values(firesteel_operator_applications, namespace)"}
panels:
  - title: Applications
    queries:
      - ["{{state}}", "sum by (state) (firesteel_operator_applications{SELECTED})"]
  - title: Stalled applications
    queries:
      - ["{{application}}: {{reason}}", "max by (application, reason) (firesteel_application_stalled{SELECTED})"]
  - title: Durations of those that ended in the last hour
    unit: s
    queries:
      - ["{{application}}: {{state}}", "topk(10, firesteel_application_duration_seconds{SELECTED})"]
  - title: Task time of those that ended in the last hour
    unit: s
    queries:
      - ["{{application}}", "topk(10, firesteel_application_task_seconds{SELECTED})"]
  - title: Native executors and tasks
    queries:
      - [executors, "sum(firesteel_driver_executors{SELECTED})"]
      - [running tasks, "sum(firesteel_driver_tasks_running{SELECTED})"]
      - [waiting tasks, "sum(firesteel_driver_tasks_waiting{SELECTED})"]
  - title: Busiest applications, in cores
    queries:
      - ["{{application}}", "topk(10, sum by (application) (firesteel_driver_tasks_running{SELECTED}))"]
  - title: The operator's passes
    unit: ops
    queries:
      - ["{{result}}", "sum by (result) (rate(firesteel_operator_reconciles_total[$__rate_interval]))"]
  - title: The operator's latency, 95th percentile
    unit: s
    queries:
      - [in the queue, "histogram_quantile(0.95, sum by (le) (rate(firesteel_operator_queue_duration_seconds_bucket[$__rate_interval])))"]
      - [in a pass, "histogram_quantile(0.95, sum by (le) (rate(firesteel_operator_reconcile_duration_seconds_bucket[$__rate_interval])))"]
  - title: The operator's queue
    queries:
      - [applications, "sum(firesteel_operator_queue_depth)"]
