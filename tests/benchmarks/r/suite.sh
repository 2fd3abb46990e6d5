# shellcheck shell=bash
# One SparkR script on Firesteel, on Apache Spark with its defaults and with Arrow, and as plain R. Times are seconds.
# ROWS is the small size.

need_spark_r
need_debian hyperfine
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel
export PATH=$CARGO_TARGET_DIR/release:$PATH SPARK_HOME=$TEST_SPARK_R_HOME FIRESTEEL_LOG=error
cd "$WORK" || exit

measure() { # NAME COMMAND...
  "${@:2}" >"$1.log" 2>&1 || die "$1 failed; see $WORK/$1.log"
  grep '^result ' "$1.log" | cut -d' ' -f2- | LC_ALL=C sort >"$1"
}

# A row for each workload, and one for their geometric mean.
compare() { # PEER EACH [MEAN]
  local name ours answer peer peer_answer
  LC_ALL=C join firesteel "$1" >joined
  while read -r name ours answer peer peer_answer; do
    [[ $answer == "$peer_answer" ]] || die "$name gives $answer, and $1 gives $peer_answer"
    row "$name/$1" "$ours" "$peer" less "$2"
  done <joined
  [[ ${3:-} ]] || return 0
  read -r ours peer < <(awk '{ a += log($2); b += log($4) } END { print exp(a / NR), exp(b / NR) }' joined)
  row "mean/$1" "$ours" "$peer" less "$3"
}

spark=("$SPARK_HOME/bin/spark-submit" --driver-memory 4g --driver-java-options -XX:+UseParallelGC --conf spark.ui.enabled=false)
measure firesteel firesteel submit --driver-memory 4g "$SUITE/workloads.R" default
measure plain Rscript "$SUITE/workloads.R" plain
compare plain 0
measure spark "${spark[@]}" "$SUITE/workloads.R" default
compare spark 1 25
measure spark-arrow "${spark[@]}" "$SUITE/workloads.R" arrow
compare spark-arrow 1 4

{ echo 'source(pipe("firesteel r --setup"))'; cat "$SUITE/start.R"; } >start.R
hyperfine --shell none --warmup 1 --runs 3 --export-csv start.csv 'Rscript start.R' "Rscript $SUITE/start.R" >/dev/null
row start "$(awk -F, 'NR == 2 { printf "%.3f", $4 }' start.csv)" "$(awk -F, 'NR == 3 { printf "%.3f", $4 }' start.csv)" less 8
