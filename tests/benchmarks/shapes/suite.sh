# shellcheck shell=bash
# SQL on tables of awkward shapes, beside Apache Spark and Sail. Times are seconds.

# shellcheck source=tests/benchmarks/sql/harness.sh
source "$ROOT/tests/benchmarks/sql/harness.sh"
export TEST_TPC=$WORK

for scale in ${SCALES-1 10}; do
  rm -rf "$WORK/shapes"
  "$PYTHON_TOOLS/python" -B "$ROOT/tests/benchmarks/sql/shapes.py" "$scale" "$WORK/shapes/$scale" | "$FIRESTEEL" sql
  measure firesteel shapes "$scale" threads
  compare spark shapes "$scale" threads '' 2
  compare sail shapes "$scale" threads '' 0
done
rm -r "$WORK/shapes"
