# shellcheck shell=bash
# RDD jobs beside Apache Spark. Times are seconds.

need_debian dict-gcide
need_spark
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel --example bench-rdd
javac -proc:none -cp "$SPARK_HOME/jars/*" -d "$WORK/classes" "$SUITE/Jobs.java"
jar --create --file "$WORK/jobs.jar" -C "$WORK/classes" .
zcat /usr/share/dictd/gcide.dict.dz >"$WORK/gcide.txt"

CORES=$(nproc)
RUNS=12

# Each program prints a line of seconds and its answer for each run. This prints the median time of
# the last five, by which Spark is warm, and the one answer that all runs must give.
summarize() {
  local lines answer
  lines=$(cat)
  answer=$(cut -f2 <<<"$lines" | sort -u)
  [[ $(wc -l <<<"$lines") == "$RUNS" && $answer != *$'\n'* ]] || die "the runs disagree or are missing: $lines"
  printf '%s %s\n' "$(tail -n5 <<<"$lines" | cut -f1 | sort -g | sed -n 3p)" "$answer"
}

firesteel() { # JOB
  FIRESTEEL_LOG=warn "$CARGO_TARGET_DIR/release/firesteel" submit --master "local[$CORES]" --driver-memory 4g \
    "$CARGO_TARGET_DIR/release/examples/bench-rdd" "$1" "$WORK/gcide.txt" "$CORES" "$RUNS" | summarize
}

spark() { # JOB
  "$SPARK_HOME/bin/spark-submit" --master "local[$CORES]" --driver-memory 4g --class Jobs \
    --driver-java-options -XX:+UseParallelGC --conf spark.serializer=org.apache.spark.serializer.KryoSerializer \
    --conf spark.ui.enabled=false --conf spark.log.level=WARN \
    "$WORK/jobs.jar" "$1" "$WORK/gcide.txt" "$CORES" "$RUNS" 2>"$WORK/spark-$1.log" | summarize
}

compare() { # JOB SPARK'S-SUMMARY TARGET
  local ours
  ours=$(firesteel "$1")
  [[ ${ours#* } == "${2#* }" ]] || die "$1 gives ${ours#* }, and Spark gives ${2#* }"
  row "$1" "${ours%% *}" "${2%% *}" less "$3"
}

peer=$(spark word-count)
compare word-count-compact "$peer" 5
compare word-count-string "$peer" 5
for job in sort group-by-key join page-rank k-means empty-tasks; do
  peer=$(spark "$job")
  compare "$job" "$peer" 4
done
