# shellcheck shell=bash
# Builds the jobs for both engines, and runs one in the current `scale` and `mode`.

need_spark
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel
cargo_in_root build --quiet --locked --profile bench --package firesteel-engine --example bench-rdd
javac -proc:none -cp "$SPARK_HOME/jars/*" -d "$WORK/classes" "$ROOT/tests/benchmarks/rdd/Jobs.java"
jar --create --file "$WORK/jobs.jar" -C "$WORK/classes" .

CORES=$(nproc)
FIRESTEEL=$CARGO_TARGET_DIR/release/firesteel
declare -A MASTERS=([threads]="local[$CORES]" [processes]="local-cluster[$CORES,1,2048]")
declare -A DRIVER_MEMORY=([threads]="$((2 * CORES))g" [processes]=1g)
# By scale. Spark is warm well before the last run.
declare -A RUNS=([1]=10 [10]=3) PARTITIONS=([1]=$CORES [10]=$((4 * CORES)))
scale=1 mode=threads
export FIRESTEEL_LOG=warn SPARK_SCALA_VERSION=2.13

# Runs a job with the launcher that follows its name. Prints the least time, the peak memory, and the
# one answer that all runs must give.
measure() { # JOB COMMAND...
  local lines answer
  lines=$("${@:2}" "$1" "$WORK/text-$scale" "$scale" "${PARTITIONS[$scale]}" "${RUNS[$scale]}")
  answer=$(cut -sf2 <<<"$lines" | sort -u)
  [[ $(wc -l <<<"$lines") == $((RUNS[$scale] + 1)) && $answer != *$'\n'* ]] || die "the runs disagree or are missing: $lines"
  echo "$(cut -sf1 <<<"$lines" | sort -g | sed -n 1p) $(tail -n1 <<<"$lines") $answer"
}

firesteel() { # JOB [OPTION...]
  measure "$1" "$FIRESTEEL" submit --master "${MASTERS[$mode]}" --driver-memory "${DRIVER_MEMORY[$mode]}" \
    "${@:2}" "$CARGO_TARGET_DIR/release/examples/bench-rdd"
}

spark() { # JOB [OPTION...]
  measure "$1" "$SPARK_HOME/bin/spark-submit" --master "${MASTERS[$mode]}" --driver-memory "${DRIVER_MEMORY[$mode]}" \
    --executor-memory 2g --driver-java-options -XX:+UseParallelGC --conf spark.executor.extraJavaOptions=-XX:+UseParallelGC \
    --conf spark.serializer=org.apache.spark.serializer.KryoSerializer --conf spark.ui.enabled=false \
    --conf spark.log.level=WARN --conf spark.scheduler.minRegisteredResourcesRatio=1 \
    "${@:2}" --class Jobs "$WORK/jobs.jar" 2>"$WORK/spark.log"
}
