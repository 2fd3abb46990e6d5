# shellcheck shell=bash
# The operator against a real API server. Each contender gets an empty cluster, on which no pod is
# ever scheduled. The last four rows have a fixed limit in place of a peer.

need_spark
# shellcheck source=tests/benchmarks/operator/harness.sh
source "$SUITE/harness.sh"

submitter=$(measure spark-submit)
bare=$(measure bare-client)
ours=$(measure operator)
read -r rate loaded_mb quiet_seconds <<<"$ours"
ours=$(measure idle-operator)
read -r idle_mb latency_ms <<<"$ours"

row submissions-per-second-beside-spark-submit "$rate" "$submitter" more 50
row submissions-per-second-beside-a-bare-client "$rate" "$bare" more 0.5
row apply-to-driver-median-ms "$latency_ms" 50 less 1
row resident-mb-when-idle "$idle_mb" 30 less 1
row resident-mb-with-5000-applications "$loaded_mb" 150 less 1
row seconds-with-no-write-of-30 "$quiet_seconds" 30 more 1
