# shellcheck shell=bash
# Runs an R script that prints results, and compares those of Firesteel and a peer.

need_spark_r
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel
export PATH=$CARGO_TARGET_DIR/release:$PATH SPARK_HOME=$TEST_SPARK_R_HOME FIRESTEEL_LOG=error
export TIMING_SCRIPT=$ROOT/tests/benchmarks/r/timing.R
# shellcheck disable=SC2034 # The suites use it.
SPARK=("$SPARK_HOME/bin/spark-submit" --driver-memory 4g --driver-java-options -XX:+UseParallelGC)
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
