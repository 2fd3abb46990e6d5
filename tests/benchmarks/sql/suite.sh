# shellcheck shell=bash
# SQL beside Apache Spark, Sail and DuckDB. Times are seconds. SCALES picks among the scales 1 and 10.

need_debian hyperfine
# shellcheck source=tests/benchmarks/sql/harness.sh
source "$SUITE/harness.sh"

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
