# shellcheck shell=bash
# Runs a suite of queries on Firesteel and on a peer.

need_spark
need_python
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel
export FIRESTEEL=$CARGO_TARGET_DIR/release/firesteel SPARK_SCALA_VERSION=2.13
# Spark's workers write there, and the tests copy its home into an image.
trap 'rm -rf "$SPARK_HOME/work"' EXIT

measure() { # ENGINE SUITE SCALE MODE
  local path=
  [[ $1 != spark ]] || path=$(printf '%s:' "$SPARK_HOME"/python/lib/*.zip)
  (cd "$WORK" && PYTHONPATH=$path "$PYTHON_TOOLS/python" -B "$ROOT/tests/benchmarks/sql/measure.py" "$@" 2>"$1.log") || die "$* failed; see $WORK/$1.log"
}

# Fails unless the peer's answers are ours. With EACH, there is also a row for every query.
compare() { # PEER SUITE SCALE MODE TARGET [EACH]
  local name ours peer times
  measure "${@:1:4}"
  times=$(cd "$WORK" && "$PYTHON_TOOLS/python" -B "$ROOT/tests/benchmarks/sql/compare.py" "${@:1:4}")
  while read -r name ours peer; do
    if [[ $name == total && $5 ]]; then row "$2/x$3/$4/$1" "$ours" "$peer" less "$5"; fi
    if [[ $name != total && ${6:-} ]]; then row "$2/x$3/$4/$1/$name" "$ours" "$peer" less "$6"; fi
  done <<<"$times"
}

# Times the queries of NAME.py on the tables that it makes, at two scales.
compare_on_made_up_tables() { # NAME
  local scale
  export TEST_TPC=$WORK
  for scale in ${SCALES-1 10}; do
    rm -rf "${WORK:?}/$1"
    "$PYTHON_TOOLS/python" -B "$ROOT/tests/benchmarks/sql/$1.py" "$scale" "$WORK/$1/$scale" | "$FIRESTEEL" sql
    measure firesteel "$1" "$scale" threads
    compare spark "$1" "$scale" threads 2 2
    compare sail "$1" "$scale" threads 1 0
  done
  rm -r "${WORK:?}/$1"
}
