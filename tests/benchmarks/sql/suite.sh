# shellcheck shell=bash
# SQL beside Apache Spark, Sail and DuckDB. Times are seconds. SCALES picks among the scales 1 and 10.

need_spark
need_python
need_debian hyperfine
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel
export FIRESTEEL=$CARGO_TARGET_DIR/release/firesteel SPARK_SCALA_VERSION=2.13
# Spark's workers write there, and the tests copy its home into an image.
trap 'rm -rf "$SPARK_HOME/work"' EXIT

measure() { # ENGINE SUITE SCALE MODE
  local path=
  [[ $1 != spark ]] || path=$(printf '%s:' "$SPARK_HOME"/python/lib/*.zip)
  (cd "$WORK" && PYTHONPATH=$path "$PYTHON_TOOLS/python" -B "$SUITE/measure.py" "$@" 2>"$1.log") || die "$* failed; see $WORK/$1.log"
}

# Fails unless the peer's answers are ours. With EACH, there is also a row for every query.
compare() { # PEER SUITE SCALE MODE TARGET [EACH]
  local name ours peer times
  measure "${@:1:4}"
  times=$(cd "$WORK" && "$PYTHON_TOOLS/python" -B "$SUITE/compare.py" "${@:1:4}")
  while read -r name ours peer; do
    if [[ $name == total && $5 ]]; then row "$2/x$3/$4/$1" "$ours" "$peer" less "$5"; fi
    if [[ $name != total && ${6:-} ]]; then row "$2/x$3/$4/$1/$name" "$ours" "$peer" less "$6"; fi
  done <<<"$times"
}

files() { # SCALE
  local format table=$TEST_TPC/tpch/$1/lineitem.parquet
  [[ $1 == 1 ]] || table=${table/lineitem/orders}
  for format in csv json; do
    "$FIRESTEEL" sql -e "INSERT OVERWRITE DIRECTORY '$WORK/$format' USING $format TABLE parquet.\`$table\`"
  done
  measure firesteel files "$1" threads
  compare spark files "$1" threads '' 3
  rm -r "$WORK"/{csv,json,written}
}

hyperfine --shell none --warmup 3 --runs 30 --export-csv "$WORK/start.csv" "$FIRESTEEL sql -e 'SELECT 1'" >/dev/null
row select-1 "$(awk -F, 'NR == 2 { printf "%.4f", $4 }' "$WORK/start.csv")" 0.1 less 1

for scale in ${SCALES-1 10}; do
  need_tpc tpch "$scale" "$scale"
  measure firesteel tpch "$scale" threads
  compare spark tpch "$scale" threads 8 2
  compare sail tpch "$scale" threads 1.25
  compare duckdb tpch "$scale" threads 0
  measure firesteel tpch "$scale" processes
  compare spark tpch "$scale" processes 5

  need_tpc tpcds "$scale" "$scale"
  measure firesteel tpcds "$scale" threads
  compare spark tpcds "$scale" threads 3

  files "$scale"
done
