# shellcheck shell=bash
# RDD jobs beside Apache Spark and beside plain loops. Times are seconds, and memory is megabytes.

# shellcheck source=tests/benchmarks/rdd/harness.sh
source "$SUITE/harness.sh"
need_debian dict-gcide hyperfine time
zcat /usr/share/dictd/gcide.dict.dz >"$WORK/text-1"
for _ in {1..10}; do cat "$WORK/text-1"; done >"$WORK/text-10"

compare() { # JOB
  local name=$1/$mode/x$scale ours peer time memory answer peer_time peer_memory peer_answer
  ours=$(firesteel "$1") peer=$(spark "$1")
  read -r time memory answer <<<"$ours"
  read -r peer_time peer_memory peer_answer <<<"$peer"
  [[ $answer == "$peer_answer" ]] || die "$name gives $answer, and Spark gives $peer_answer"
  row "$name" "$time" "$peer_time" less 4 | tee -a "$WORK/times"
  row "$name/memory" "$memory" "$peer_memory" less 4
  [[ $mode == threads && $1 != empty-tasks ]] || return 0
  peer=$(firesteel "$1-loop")
  read -r peer_time _ peer_answer <<<"$peer"
  [[ $answer == "$peer_answer" ]] || die "$name gives $answer, and the loop gives $peer_answer"
  row "$name/loop" "$time" "$peer_time" less 0.5
}

hyperfine --shell none --warmup 3 --runs 30 --export-csv "$WORK/start.csv" \
  "$FIRESTEEL submit --class WordCount $ROOT/manifests/data/fire.txt" >/dev/null
row start-to-end "$(awk -F, 'NR == 2 { printf "%.4f", $4 }' "$WORK/start.csv")" 0.05 less 1

# The limit is one byte for each pair of a map task and a reduce task.
scheduler=$(cargo_in_root test --locked --workspace --lib --no-run 2>&1 | grep -o '[^(]*/firesteel_engine-[0-9a-f]*')
env time --output "$WORK/scheduler" --format %M "$scheduler" a_thousand_executors | grep -q ' 1 passed'
row scheduler/memory $(($(<"$WORK/scheduler") / 1000)) 100 less 1

# Spark's workers write there, and the tests copy its home into an image.
trap 'rm -rf "$SPARK_HOME/work"' EXIT
: >"$WORK/times"
for scale in ${SCALES-1 10}; do
  for mode in threads processes; do
    for job in word-count sort group-by-key join page-rank k-means empty-tasks; do compare "$job"; done
  done
done
awk '{ ours += log($2); peer += log($3) } END { printf "%.4f %.4f\n", exp(ours / NR), exp(peer / NR) }' "$WORK/times" |
  { read -r ours peer && row geometric-mean "$ours" "$peer" less 10; }
