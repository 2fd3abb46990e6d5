# shellcheck shell=bash
# The same functions as node.sh, for the kind cluster that FIRESTEEL_KIND_CLUSTER names. The cluster is
# its owner's: `up` only finds it and `down` leaves it running.

KIND=$FIRESTEEL_KIND_CLUSTER

obstacle() {
  kind get clusters 2>/dev/null | grep -qxF "$KIND" || echo "kind has no cluster named $KIND"
}

up() {
  need_kubernetes_tools
  mkdir -p "$STATE"
  (umask 077 && kind get kubeconfig --name "$KIND" >"$KUBECONFIG")
}

down() { rm -f "$KUBECONFIG"; }

exec_in_cluster() {
  [[ -s $KUBECONFIG ]] || die "the cluster is not up"
  exec "$@"
}

make_node_folder() {
  local node
  for node in $(kind get nodes --name "$KIND"); do docker exec "$node" install -d -m 1777 "$1"; done
}

build_archive() { # ARCHIVE IMAGE BUILD-OPTION...
  docker build --quiet -t "$2" "${@:3}" >/dev/null
  docker save --output "$1" "$2"
}

as_context() { docker load --quiet --input "$1" | sed 's|^Loaded image: |docker-image://|'; } # ARCHIVE

load_archive() { kind load image-archive --name "$KIND" "$1"; }

on_node() { die "faults are caused only on a node of our own"; }

add_image() { die "kind needs a whole archive; use load"; }
