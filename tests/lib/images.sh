# shellcheck shell=bash
# Builds images and loads them into the cluster. An archive is kept until one of its inputs changes.

IMAGES=$CACHE/images
BINARIES=$CACHE/static

# The archive of each target that has been asked for.
declare -A ARCHIVES

make_image() { # TARGET DOCKERFILE INPUT... [-- BUILD-OPTION...]
  local target=$1 inputs=() key archive
  shift
  while (($#)) && [[ $1 != -- ]]; do inputs+=("$1") && shift; done
  key=$(find "${inputs[@]}" -type f -print0 | sort -z | xargs -0 cat | sha256sum | cut -c-16)
  archive=$IMAGES/$target-$key.tar
  if [[ ! -e $archive ]]; then
    echo "Building the $target image" >&2
    mkdir -p "$IMAGES"
    rm -f "$IMAGES/$target"-*.tar "$archive.partial"
    build_archive "$archive.partial" "localhost/firesteel/$target:test" -f "${inputs[0]}" --target "$target" "${@:2}" "$ROOT"
    mv "$archive.partial" "$archive"
  fi
  ARCHIVES[$target]=$archive
}

load_image() { # TARGET DOCKERFILE INPUT... [-- BUILD-OPTION...]
  make_image "$@"
  load_archive "${ARCHIVES[$1]}"
}

# R takes minutes to install, and changes less often than the binary that is put on top of it.
make_sparkr_image() { make_image sparkr "$ROOT/Dockerfile" "$ROOT/manifests/data"; }

# Takes the place of the Dockerfile's compile stage, and shares Cargo's cache with the tests.
build_static() { # PACKAGE (--bin|--example) NAME
  local profile=${FIRESTEEL_PROFILE:-dev} folder
  folder=$(profile_folder "$profile")
  [[ $2 == --bin ]] || folder+=/examples
  cargo_in_root rustc --quiet --locked --profile "$profile" --package "$@" -- -C target-feature=+crt-static -C strip=symbols
  install -D -t "$BINARIES" "$folder/$3"
}

load_product_images() {
  local dockerfile=$ROOT/Dockerfile data=$ROOT/manifests/data
  build_static firesteel --bin firesteel
  build_static firesteel-operator --bin firesteel-operator
  load_image operator "$dockerfile" "$BINARIES/firesteel-operator" -- --build-context "binaries=$BINARIES"
  load_image engine "$dockerfile" "$BINARIES/firesteel" "$data" -- --build-context "binaries=$BINARIES"
  make_sparkr_image
  load_image r "$dockerfile" "$BINARIES/firesteel" "$data" -- --build-context "binaries=$BINARIES" \
    --build-context "sparkr=$(as_context "${ARCHIVES[sparkr]}")"
}

make_spark_image() {
  local folder=$ROOT/tests/images/spark
  make_image spark "$folder/Dockerfile" "$folder" -- --build-context "files=$folder"
}

# Apache Spark, Prometheus and a user's own Rust application, which the tests run beside the product.
load_test_images() {
  local folder=$ROOT/tests/images
  build_static firesteel --example scenarios
  load_image scenarios "$folder/scenarios.Dockerfile" "$BINARIES/scenarios" -- --build-context "files=$BINARIES"
  make_spark_image
  load_archive "${ARCHIVES[spark]}"
  load_image prometheus "$folder/prometheus.Dockerfile"
}

# Apache Spark with R, for a benchmark.
load_peer_image() {
  make_spark_image
  make_sparkr_image
  load_image peer "$ROOT/tests/images/peer.Dockerfile" "$ROOT/Dockerfile" "$ROOT/tests/images/spark" -- \
    --build-context "spark=$(as_context "${ARCHIVES[spark]}")" --build-context "sparkr=$(as_context "${ARCHIVES[sparkr]}")"
}
