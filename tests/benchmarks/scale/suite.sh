# shellcheck shell=bash
# What each executor, peer and block of a shuffle costs, with many executors on this machine. There is no peer.

need_r
need_debian procps
cargo_in_root build --quiet --locked --release --package firesteel --bin firesteel
for executors in 25 50 100; do
  FIRESTEEL_LOG=warn "$CARGO_TARGET_DIR/release/firesteel" submit --master "local-cluster[$executors,1,256]" \
    --conf spark.scheduler.minRegisteredResourcesRatio=1 "$SUITE/costs.R" "$executors"
done
