# shellcheck shell=bash
# SQL on tables of awkward shapes, beside Apache Spark and Sail. Times are seconds.

# shellcheck source=tests/benchmarks/sql/harness.sh
source "$ROOT/tests/benchmarks/sql/harness.sh"
compare_on_made_up_tables shapes
