# As fleet.yaml.
title: Firesteel application
variables:
  - {name: namespace, query: "label_values(firesteel_driver_executors, namespace)"}
  - {name: application, query: 'label_values(firesteel_driver_executors{namespace=~"$namespace"}, application)'}
panels:
  - title: Work
    queries:
      - [jobs, "sum(firesteel_driver_jobs_running{SELECTED})"]
      - [stages, "sum(firesteel_driver_stages_running{SELECTED})"]
      - [running tasks, "sum(firesteel_driver_tasks_running{SELECTED})"]
      - [waiting tasks, "sum(firesteel_driver_tasks_waiting{SELECTED})"]
  - title: Tasks that end
    unit: ops
    queries:
      - ["{{result}}", "sum by (result) (rate(firesteel_driver_tasks_total{SELECTED}[$__rate_interval]))"]
  - title: Executors
    queries:
      - [registered, "sum(firesteel_driver_executors{SELECTED})"]
      - [lost so far, "sum(firesteel_driver_executors_lost_total{SELECTED})"]
  - title: Files
    unit: binBps
    queries:
      - [read, "sum(rate(firesteel_driver_input_bytes_total{SELECTED}[$__rate_interval]))"]
      - [written, "sum(rate(firesteel_driver_output_bytes_total{SELECTED}[$__rate_interval]))"]
  - title: Shuffle and spill
    unit: binBps
    queries:
      - [read, "sum(rate(firesteel_driver_shuffle_read_bytes_total{SELECTED}[$__rate_interval]))"]
      - [written, "sum(rate(firesteel_driver_shuffle_write_bytes_total{SELECTED}[$__rate_interval]))"]
      - [spilled, "sum(rate(firesteel_driver_spilled_bytes_total{SELECTED}[$__rate_interval]))"]
  - title: Busy cores by executor
    queries:
      - ["{{pod}}", "firesteel_executor_tasks_running{SELECTED}"]
  - title: Memory of the fullest executor
    unit: percentunit
    queries:
      - [storage, "max(firesteel_executor_storage_memory_bytes{SELECTED} / firesteel_executor_storage_memory_limit_bytes{SELECTED})"]
      - [execution, "max(firesteel_executor_execution_memory_bytes{SELECTED} / firesteel_executor_execution_memory_limit_bytes{SELECTED})"]
  - title: Kept data
    unit: bytes
    queries:
      - [cache in memory, "sum(firesteel_driver_cached_memory_bytes{SELECTED})"]
      - [cache on disk, "sum(firesteel_driver_cached_disk_bytes{SELECTED})"]
      - [shuffle on disk, "sum(firesteel_executor_shuffle_disk_bytes{SELECTED})"]
  - title: Cache
    unit: ops
    queries:
      - ["{{source}}", "sum by (source) (rate(firesteel_executor_cache_reads_total{SELECTED}[$__rate_interval]))"]
      - [evicted, "sum(rate(firesteel_executor_cache_evictions_total{SELECTED}[$__rate_interval]))"]
  - title: Checkpoints
    queries:
      - ["{{result}}", "sum by (result) (firesteel_driver_checkpoints_total{SELECTED})"]
  - title: R workers
    queries:
      - [running, "sum(firesteel_r_workers_running{SELECTED})"]
      - [died so far, 'sum(firesteel_r_workers_total{SELECTED, result="died"})']
  - title: The application's own counters
    queries:
      - ["{{name}}", "sum by (name) (firesteel_driver_user_total{SELECTED})"]
