# shellcheck shell=bash
# Word count over real text, beside Apache Spark. Times are seconds.

need_debian dict-gcide
need_spark
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel --example bench-rdd
javac -proc:none -cp "$SPARK_HOME/jars/*" -d "$WORK/classes" "$SUITE/WordCount.java"
jar --create --file "$WORK/jobs.jar" -C "$WORK/classes" .
zcat /usr/share/dictd/gcide.dict.dz >"$WORK/gcide.txt"

CORES=$(nproc)
RUNS=15

# Each program prints a line of seconds and its answer for each run. This prints the median time of
# the last five, by which Spark is warm, and the one answer that all runs must give.
summarize() {
  local lines answer
  lines=$(cat)
  answer=$(cut -f2 <<<"$lines" | sort -u)
  [[ $(wc -l <<<"$lines") == "$RUNS" && $answer != *$'\n'* ]] || die "the runs disagree or are missing: $lines"
  printf '%s %s\n' "$(tail -n5 <<<"$lines" | cut -f1 | sort -g | sed -n 3p)" "$answer"
}

firesteel() { # KEY-TYPE
  FIRESTEEL_LOG=warn "$CARGO_TARGET_DIR/release/firesteel" submit --master "local[$CORES]" --driver-memory 4g \
    "$CARGO_TARGET_DIR/release/examples/bench-rdd" "$1" "$WORK/gcide.txt" "$CORES" "$RUNS" | summarize
}

peer=$("$SPARK_HOME/bin/spark-submit" --master "local[$CORES]" --driver-memory 4g --class WordCount \
  --driver-java-options -XX:+UseParallelGC --conf spark.serializer=org.apache.spark.serializer.KryoSerializer \
  --conf spark.ui.enabled=false --conf spark.log.level=WARN \
  "$WORK/jobs.jar" "$WORK/gcide.txt" "$CORES" "$RUNS" 2>"$WORK/spark.log" | summarize)

for key in compact string; do
  ours=$(firesteel "$key")
  [[ ${ours#* } == "${peer#* }" ]] || die "word-count-$key gives ${ours#* }, and Spark gives ${peer#* }"
  row "word-count-$key" "${ours%% *}" "${peer%% *}" less 5
done
