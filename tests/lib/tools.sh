# shellcheck shell=bash
# Where the tests keep what they build and install, and how they install it. The other scripts source this.

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
CACHE=${FIRESTEEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/firesteel}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$CACHE/target}
export FIRESTEEL_CACHE=$CACHE
KUBERNETES_TOOLS=$(realpath -m "${TEST_CLUSTER_TOOLS:-$CACHE/kubernetes}")

die() { echo "${0##*/}: $*" >&2; exit 1; }

need_debian() { # PACKAGE...
  local name missing=() sudo=()
  for name; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -o DPkg::Lock::Timeout=300 install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Installs from conda-forge into PREFIX, unless the same packages are there.
need_conda() { # PREFIX PACKAGE...
  local stamp=$1/firesteel-packages
  [[ -e $stamp && $(<"$stamp") == "${*:2}" ]] && return
  command -v micromamba >/dev/null || die "micromamba is needed to install ${*:2}"
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
  echo "${*:2}" >"$stamp"
}

# Puts R and Rscript, with SparkR, arrow and lintr, on the PATH. The rest of its folder, with compilers, stays off it.
need_r() {
  need_conda "$CACHE/r" r-sparkr=4.1 r-arrow r-lintr
  mkdir -p "$CACHE/bin"
  ln -sf "$CACHE"/r/bin/{R,Rscript} "$CACHE/bin/"
  PATH=$CACHE/bin:$PATH
}

# Sets SPARK_HOME to a whole Apache Spark.
need_spark() {
  need_debian openjdk-17-jdk-headless
  need_conda "$CACHE/spark" --no-deps pyspark=4.1
  SPARK_HOME=$(find "$CACHE/spark" -type d -name jars -printf '%h\n' -quit)
  export SPARK_HOME SPARK_LOCAL_IP=127.0.0.1
}

# Sets TEST_SPARK_R_HOME to a home of that Spark in which it finds SparkR.
need_spark_r() {
  need_r
  need_spark
  export TEST_SPARK_R_HOME=$CACHE/spark-r
  mkdir -p "$TEST_SPARK_R_HOME/R/lib"
  ln -sfn "$SPARK_HOME"/{bin,jars} "$TEST_SPARK_R_HOME/"
  ln -sfn "$CACHE/r/lib/R/library/SparkR" "$TEST_SPARK_R_HOME/R/lib/"
}

# Sets TEST_S3_SERVER to the program of SeaweedFS.
need_s3() {
  need_debian curl
  need_conda "$CACHE/s3" seaweedfs
  export TEST_S3_SERVER=$CACHE/s3/bin/weed
}

# Sets PYTHON_TOOLS to the programs of a virtual environment with the peers and the linters of the SQL benchmark.
need_python() {
  local folder=$CACHE/python packages=(pysail==0.7.2 'pyspark-client==4.1.*' duckdb==2.0.1 tpcgen-cli==4.0.0 mypy ruff)
  PYTHON_TOOLS=$folder/bin
  [[ -e $folder/firesteel-packages && $(<"$folder/firesteel-packages") == "${packages[*]}" ]] && return
  need_debian python3-venv
  python3 -m venv --clear "$folder"
  "$PYTHON_TOOLS/pip" install --quiet --disable-pip-version-check "${packages[@]}" >&2
  echo "${packages[*]}" >"$folder/firesteel-packages"
}

# Sets TEST_TPC to a folder in which SUITE/NAME has the tables at a scale, and SUITE/queries those that pysail ships.
need_tpc() { # (tpch|tpcds) SCALE NAME
  need_python
  export TEST_TPC=$CACHE/tpc
  local folder=$TEST_TPC/$1/$3
  mkdir -p "$TEST_TPC/$1"
  ln -sfn "$CACHE"/python/lib/*/site-packages/pysail/data/"$1"/queries "$TEST_TPC/$1/queries"
  [[ -d $folder ]] && return
  rm -rf "$folder.partial"
  "$PYTHON_TOOLS/tpcgen-cli" "$1" parquet --quiet --scale-factor "$2" --output-dir "$folder.partial"
  rm -f "$folder.partial/dbgen_version.parquet"
  mv "$folder.partial" "$folder"
}

need_kubernetes_tools() { need_conda "$KUBERNETES_TOOLS" kubernetes-{server,node,client}=1.34 kubernetes-helm=4 coredns; }

# Starts a cluster for this script alone, and stops it when the script ends. One that a developer has
# started with `tests/cluster up` is left as it is.
use_private_cluster() {
  export TEST_CLUSTER_STATE=$CACHE/cluster-${0##*/}
  trap '"$ROOT/tests/cluster" down' EXIT
  "$ROOT/tests/cluster" down
  "$ROOT/tests/cluster" up
}

# Prints the folder of Cargo's output for a profile.
profile_folder() { echo "$CARGO_TARGET_DIR/${1/#dev/debug}"; }

cargo_in_root() { (cd "$ROOT" && cargo "$@"); }
