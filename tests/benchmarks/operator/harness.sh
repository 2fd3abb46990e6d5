# shellcheck shell=bash
# Builds the operator, and runs one contender on an empty cluster.

cargo_in_root build --quiet --locked --release --package firesteel-operator --bins --example bench-operator
CLUSTER=$ROOT/tests/cluster

measure() { # CONTENDER
  use_private_cluster
  "$CLUSTER" exec kubectl apply -f "$ROOT/crds" >/dev/null
  "$CLUSTER" exec kubectl wait --for=condition=Established -f "$ROOT/crds" >/dev/null
  "$CLUSTER" exec "$CARGO_TARGET_DIR/release/examples/bench-operator" "$1" 2>"$WORK/$1.log" ||
    die "$(tail "$WORK/$1.log")"
}
