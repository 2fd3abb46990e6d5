# shellcheck shell=bash
# Builds images and loads them into the cluster. An archive is kept until one of its inputs changes.

IMAGES=$CACHE/images
BINARIES=$CACHE/static

load_image() { # TARGET DOCKERFILE INPUT... [-- BUILD-OPTION...]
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
  load_archive "$archive"
}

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
  load_image r "$dockerfile" "$data"
}

# Apache Spark, Prometheus and a user's own Rust application, which the tests run beside the product.
load_test_images() {
  local folder=$ROOT/tests/images
  build_static firesteel --example scenarios
  load_image scenarios "$folder/scenarios.Dockerfile" "$BINARIES/scenarios" -- --build-context "files=$BINARIES"
  load_image spark "$folder/spark/Dockerfile" "$folder/spark" -- --build-context "files=$folder/spark"
  load_image prometheus "$folder/prometheus.Dockerfile"
}
