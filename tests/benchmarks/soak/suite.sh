# shellcheck shell=bash
# What the operator holds after 5,000 applications, and a driver with its executors after 10,000 jobs.
# In place of a peer, each row has the same figure halfway. It has levelled off if it has grown by under a tenth.

need_spark_r
# shellcheck source=tests/benchmarks/operator/harness.sh
source "$ROOT/tests/benchmarks/operator/harness.sh"
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel

rows() { # WHO "HALFWAY... END..." NAME...
  local names=("${@:3}") figures index
  read -ra figures <<<"$2"
  for index in "${!names[@]}"; do
    row "$1/${names[index]}" "${figures[index + ${#names[@]}]}" "${figures[index]}" less 0.9
  done
}

held=$(measure soak)
rows operator "$held" megabytes descriptors series
held=$(FIRESTEEL_LOG=error "$CARGO_TARGET_DIR/release/firesteel" submit --master 'local-cluster[2,1,512]' "$SUITE/jobs.R")
rows application "$held" megabytes descriptors disk-kilobytes series
