# shellcheck shell=bash
# A small job from `kubectl apply` to COMPLETED, with two executors: in R on both engines, and in SQL beside the same query
# from Python on Apache Spark. Memory is the peak of what all its containers have resident, in MB.

CLUSTER=$ROOT/tests/cluster
QUERY="SELECT concat('answer ', sum(total * key)) AS line FROM (SELECT id % 7 AS key, sum(id) AS total FROM range(6000) GROUP BY 1)"
declare -A SOURCES=(
  [SQL]=$QUERY
  [R]="library(SparkR); invisible(sparkR.session()); cat(collect(sql(\"$QUERY\"))\$line)"
  [Python]="from pyspark.sql import SparkSession
print(SparkSession.builder.getOrCreate().sql(\"$QUERY\").first().line)"
)
ANSWER=$(awk 'BEGIN { for (n = 0; n < 6000; n++) sum += n * (n % 7); print sum }')

use_private_cluster
FIRESTEEL_PROFILE=release "$CLUSTER" install >/dev/null
"$CLUSTER" peer-image

kube() { "$CLUSTER" exec kubectl "$@"; }

manifest() { # ENGINE TYPE
  jq -n --arg engine "$1" --arg type "$2" --arg source "${SOURCES[$2]}" '{coreRequest: "100m", memory: "1g"} as $role | {
    apiVersion: "sparkoperator.k8s.io/v1beta2", kind: "SparkApplication", metadata: {name: "job"},
    spec: ({engine: $engine, type: $type, source: $source, driver: $role, executor: ($role + {instances: 2})} * if $engine == "Native" then {} else
      {image: "localhost/firesteel/peer:test", sparkVersion: "4.1.2", driver: {serviceAccount: "spark-operator-spark"}} end)}'
}

# Prints by how much the pods' memory has risen at most, once its input ends.
watch_memory() {
  # shellcheck disable=SC2016 # The node's shell expands these.
  "$CLUSTER" on-node bash -c 'until read -rt 0.05; (($? == 1)); do grep "^total_rss " /sys/fs/cgroup/memory/kubepods/memory.stat; done' |
    awk 'NR == 1 { first = $2 } $2 > most { most = $2 } END { printf "%.0f\n", (most - first) / 1e6 }'
}

# Prints the seconds and the megabytes of the median of five runs. The kubelet looks at its containers once a second,
# so the runs start at even steps through that second.
measure() { # ENGINE TYPE
  local start megabytes step
  for step in 0 2 4 6 8; do
    manifest "$@" >"$WORK/job.json"
    megabytes=$({
      sleep "$(awk -v now="$EPOCHREALTIME" -v step="$step" 'BEGIN { print 0.3 + (1 + step / 10 - now % 1) % 1 }')"
      start=$EPOCHREALTIME
      kube apply -f "$WORK/job.json" >/dev/null
      kube wait --for=condition=Completed --timeout=5m sparkapp/job >/dev/null
      awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "%.2f", end - start }' >"$WORK/seconds"
    } | watch_memory)
    [[ $(kube logs job-driver) == *"answer $ANSWER"* ]] || die "the $2 job on $1 gave another answer"
    kube delete --cascade=foreground -f "$WORK/job.json" >/dev/null
    echo "$(<"$WORK/seconds") $megabytes"
  done | sort -g | sed -n 3p
}

for pair in SQL/Python R/R; do
  type=${pair%/*}
  figures=$(measure Spark "${pair#*/}")
  read -r spark_seconds spark_megabytes <<<"$figures"
  figures=$(measure Native "$type")
  read -r seconds megabytes <<<"$figures"
  row "$type/seconds" "$seconds" "$spark_seconds" less 8
  row "$type/megabytes" "$megabytes" "$spark_megabytes" less 5
done
