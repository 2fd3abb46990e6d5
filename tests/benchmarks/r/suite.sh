# shellcheck shell=bash
# One SparkR script on Firesteel, on Apache Spark with its defaults and with Arrow, and as plain R. Times are seconds.
# ROWS is the small size.

# shellcheck source=tests/benchmarks/r/harness.sh
source "$SUITE/harness.sh"
need_debian hyperfine

spark=("${SPARK[@]}" --conf spark.ui.enabled=false)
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
