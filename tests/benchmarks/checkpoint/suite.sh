# shellcheck shell=bash
# Checkpoints beside Apache Spark's, and what it costs to watch a job. Times are seconds.

# shellcheck source=tests/benchmarks/rdd/harness.sh
source "$SUITE/../rdd/harness.sh"
trap 'rm -rf "$WORK/saved"' EXIT
RUNS[10]=5

for scale in 1 10; do
  for job in checkpoint-write checkpoint-read; do
    ours=$(firesteel "$job" --conf "spark.checkpoint.dir=$WORK/saved")
    rm -rf "$WORK/saved"
    peer=$(spark "$job" --conf "spark.checkpoint.dir=$WORK/saved")
    rm -rf "$WORK/saved"
    [[ ${ours#* * } == "${peer#* * }" ]] || die "$job gives ${ours#* * }, and Spark gives ${peer#* * }"
    row "$job/x$scale" "${ours%% *}" "${peer%% *}" less 5
  done
done

# The mean of ten runs in one process, so that what is done in the background counts.
mean_time() { # OPTION...
  "$FIRESTEEL" submit --master "${MASTERS[threads]}" "$@" "$CARGO_TARGET_DIR/release/examples/bench-rdd" empty-tasks - 1 1 10 |
    awk -F '\t' '$2 == "[10000, 49995000, 0]" { sum += $1; runs++ } END { if (runs != 10) exit 1; print sum / runs }'
}

median() { sort -g "$1" | awk '{ times[NR] = $1 } END { printf "%.4f", times[int((NR + 1) / 2)] }'; }

rm -f "$WORK"/{watched,unwatched}
for _ in {1..21}; do
  mean_time --conf spark.eventLog.enabled=true --conf "spark.eventLog.dir=$WORK/saved" >>"$WORK/watched"
  mean_time --conf spark.ui.enabled=false >>"$WORK/unwatched"
done
row monitoring "$(median "$WORK/watched")" "$(median "$WORK/unwatched")" less 0.97
