# shellcheck shell=bash
# Awkward uses of SparkR, and pages of the web UI, beside Apache Spark. Times are seconds.

# shellcheck source=tests/benchmarks/r/harness.sh
source "$ROOT/tests/benchmarks/r/harness.sh"
# With its usual stack, Spark cannot run the longer chain of columns.
export JDK_JAVA_OPTIONS=-Xss256m

for scale in ${SCALES-1 10}; do
  measure firesteel firesteel submit --driver-memory 4g "$SUITE/workloads.R" "$scale" '/?page=stage&id=0'
  measure spark "${SPARK[@]}" "$SUITE/workloads.R" "$scale" '/stages/stage/?id=0&attempt=0'
  compare spark 2
done
