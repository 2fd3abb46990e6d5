# shellcheck shell=bash
# A one-node Kubernetes cluster with real containers, sealed in its own namespaces. It needs root and
# cgroup v1, and no Docker. docs/testing.md gives the reason for each unusual setting.

NODE=test-node NODE_IP=10.244.0.1 POD_CIDR=10.244.0.0/16
SERVICE_CIDR=10.96.0.0/16 API_SERVICE_IP=10.96.0.1

wait_for() { # DESCRIPTION CMD...
  local deadline=$((SECONDS + 120))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < deadline)) || die "timed out waiting for $1; see $STATE/log"
    sleep 0.2
  done
}

cgroup_hierarchies() { cut -d: -f2 /proc/self/cgroup; }

# Says why the cluster cannot run on this machine, if it cannot.
obstacle() {
  if ((EUID != 0)); then
    echo "it needs root, or a kind cluster named in FIRESTEEL_KIND_CLUSTER"
  elif ! grep -q :memory: /proc/self/cgroup; then
    echo "it needs cgroup v1, or a kind cluster named in FIRESTEEL_KIND_CLUSTER"
  fi
}

install_tools() {
  need_debian containerd runc containernetworking-plugins iptables iproute2 busybox-static catatonit openssl jq \
    procps buildah mmdebstrap
  need_kubernetes_tools
  [[ -x $KUBERNETES_TOOLS/bin/etcd ]] || install_etcd
}

# Debian 12 and conda-forge have only an etcd too old for watches to work, so this unpacks Debian 13's.
# The private apt state leaves the machine's sources and packages as they are.
install_etcd() (
  local work mirror apt
  work=$(mktemp -d)
  trap 'rm -r "$work"' EXIT
  cd "$work" || exit
  chmod 755 . && mkdir -p lists/partial parts && install -d -o _apt download
  # shellcheck disable=SC2016 # apt expands this.
  mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
    awk '$1 ~ /^(bookworm|trixie)$/ && !n++ {print $2}')
  [[ $mirror ]] || die "no Debian mirror in apt's sources"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >sources.list
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=$work/parts"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
  "${apt[@]}" update
  (cd download && "${apt[@]}" download etcd-server)
  dpkg-deb -x download/etcd-server_*.deb unpacked
  install unpacked/usr/bin/etcd "$KUBERNETES_TOOLS/bin"
)

# --- Files in the state directory ---

write_credentials() {
  local new_key=(-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365) token
  openssl req -x509 "${new_key[@]}" -subj /CN=test-cluster-ca -keyout ca.key -out ca.crt \
    -addext keyUsage=critical,keyCertSign 2>>log/openssl.log
  openssl req -x509 "${new_key[@]}" -subj /CN=kube-apiserver -keyout api.key -out api.crt \
    -CA ca.crt -CAkey ca.key -addext basicConstraints=critical,CA:FALSE \
    -addext extendedKeyUsage=serverAuth,clientAuth \
    -addext "subjectAltName=IP:$NODE_IP,IP:$API_SERVICE_IP,$(printf 'DNS:kubernetes%s\n' '' .default{,.svc,.svc.cluster.local} | paste -sd,)" \
    2>>log/openssl.log
  openssl genrsa -out service-account.key 2048
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >tokens.csv
  cat >kubeconfig <<END
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: "https://$NODE_IP:6443", certificate-authority: "$STATE/ca.crt"}}]
users: [{name: admin, user: {token: "$token"}}]
END
  chmod 600 kubeconfig tokens.csv
}

write_configuration() {
  cat >containerd.toml <<END
version = 2
[plugins."io.containerd.internal.v1.opt"]
path = "/var/lib/containerd-opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:test"
restrict_oom_score_adj = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "$STATE/cni" }
END
  cat >cni/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "pods", "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "$POD_CIDR", "gateway": "$NODE_IP"}}]}
END
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: "$STATE/ca.crt"}}
authorization: {mode: AlwaysAllow}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDNS: [$NODE_IP]
clusterDomain: cluster.local
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
protectKernelDefaults: true
oomScoreAdj: $(</proc/self/oom_score_adj)
failSwapOn: false
failCgroupV1: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
END
  cat >kube-proxy.yaml <<END
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: "$KUBECONFIG"}
clusterCIDR: $POD_CIDR
oomScoreAdj: $(</proc/self/oom_score_adj)
conntrack: {maxPerCore: 0}
END
  cat >Corefile <<END
cluster.local in-addr.arpa {
  errors
  kubernetes {
    kubeconfig $KUBECONFIG test
    pods insecure
  }
}
. {
  template ANY ANY {
    rcode NXDOMAIN
  }
}
END
  printf 'nameserver %s\nsearch svc.cluster.local cluster.local\noptions ndots:5\n' "$NODE_IP" >resolv.conf
}

# --- The node: these functions run inside the new namespaces ---

isolate_mounts() {
  local name setting
  mount -n -t tmpfs tmpfs /run
  mount --bind lib /var/lib
  mount --bind log /var/log
  umount -Rl /sys
  mount -t sysfs -o ro sysfs /sys
  mount -t tmpfs tmpfs /sys/fs/cgroup
  for name in $(cgroup_hierarchies); do
    mount --mkdir -t cgroup -o "$name" cgroup "/sys/fs/cgroup/${name#name=}"
  done
  for name in vm kernel fs; do mount --bind -o ro "/proc/sys/$name" "/proc/sys/$name"; done
  for setting in vm/{overcommit_memory=1,panic_on_oom=0} kernel/{panic=10,panic_on_oops=1} \
    kernel/keys/{root_maxkeys=1000000,root_maxbytes=25000000}; do
    name=/run/sysctl-${setting//\//.}
    echo "${setting#*=}" >"$name"
    mount --bind -o ro "$name" "/proc/sys/${setting%=*}"
  done
  mount --make-rshared /
}

create_network() {
  hostname "$NODE"
  ip link set lo up
  ip link add pods address 02:00:00:00:00:01 up type bridge
  ip address add "$NODE_IP/${POD_CIDR#*/}" dev pods
  ip route add "$SERVICE_CIDR" dev pods
  echo 1 >/proc/sys/net/ipv4/ip_forward
  echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables
}

start() { "$@" &>"log/$1.log" & }

# The chaos test kills the process whose id this leaves in /run.
keep_running() {
  while true; do
    "$@" &>>"log/$1.log" &
    echo $! >"/run/$1.pid"
    wait $! || sleep 0.5
  done &
}

run_node() {
  (($$ == 1)) || die "the node must be the first process of its own PID namespace"
  cd "$STATE" || exit
  isolate_mounts
  create_network
  start containerd --config containerd.toml
  start etcd --data-dir /run/etcd --logger zap
  keep_running kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$NODE_IP" \
    --service-cluster-ip-range "$SERVICE_CIDR" --authorization-mode RBAC --token-auth-file tokens.csv \
    --tls-cert-file api.crt --tls-private-key-file api.key --client-ca-file ca.crt \
    --kubelet-client-certificate api.crt --kubelet-client-key api.key --kubelet-preferred-address-types InternalIP \
    --service-account-issuer https://kubernetes.default.svc.cluster.local \
    --service-account-key-file service-account.key --service-account-signing-key-file service-account.key
  wait_for "the API server" kubectl get --raw /readyz
  start kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
    --root-ca-file ca.crt --service-account-private-key-file service-account.key \
    --flex-volume-plugin-dir /var/lib/kubelet/volume-plugins
  start kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
  start kubelet --kubeconfig "$KUBECONFIG" --config "$STATE/kubelet.yaml" --node-ip "$NODE_IP"
  start kube-proxy --config kube-proxy.yaml
  start coredns -conf Corefile
  exec catatonit -P
}

# --- Life cycle ---

start_time() { cut -d' ' -f22 "/proc/$1/stat" 2>/dev/null; }

# Prints the PID of the node's first process. The start time guards against a reused PID.
node_pid() {
  local pid started
  [[ -s $STATE/node.pid ]] && read -r pid started <"$STATE/node.pid" &&
    [[ $(start_time "$pid") == "$started" && -e /proc/$pid/ns/net ]] && echo "$pid"
}

node_is_schedulable() {
  kubectl_in_cluster get node "$NODE" -o json |
    jq -en 'input | .spec.taints == null and any(.status.conditions[]; .type == "Ready" and .status == "True")'
}

kubectl_in_cluster() { (exec_in_cluster kubectl "$@"); }

# Moves this process into new cgroups below its present ones, so that the caller's limits still apply.
enter_own_cgroups() {
  local name parent own
  for name in $(cgroup_hierarchies); do
    parent=/sys/fs/cgroup/${name#name=}$(sed -n "s/^[0-9]*:$name://p" /proc/self/cgroup)
    own=${parent%/}/test-cluster-$BASHPID
    mkdir "$own"
    echo "$own" >>cgroups
    if [[ $name == cpuset ]]; then cp "$parent"/cpuset.{cpus,mems} "$own"; fi
    echo "$BASHPID" >"$own/cgroup.procs"
  done
}

launch_node() {
  local launcher pid
  (
    enter_own_cgroups
    exec setsid unshare --net --mount --uts --ipc --cgroup --pid --fork --mount-proc "$SELF" run-node
  ) </dev/null &>log/node.log &
  launcher=$!
  wait_for "the node to start" pgrep -P "$launcher" -f run-node
  pid=$(pgrep -P "$launcher")
  echo "$pid $(start_time "$pid")" >node.pid
}

add_base_images() {
  mkdir -p busybox/{bin,etc} && mkdir -m 1777 busybox/tmp
  cp /bin/busybox busybox/bin
  chroot busybox /bin/busybox --install -s /bin
  tar -cf busybox.tar -C busybox .
  tar -cf pause.tar -C /usr/bin catatonit
  add_image localhost/busybox:test busybox.tar
  IMAGE_CONFIG='{"Entrypoint": ["/catatonit", "-P"]}' add_image localhost/pause:test pause.tar
}

up() {
  ! node_pid >/dev/null || die "already up"
  install_tools
  down
  mkdir -p "$STATE"/{log,lib,cni}
  cd "$STATE" || exit
  touch cgroups
  write_credentials
  write_configuration
  launch_node
  wait_for containerd test -S "/proc/$(node_pid)/root/run/containerd/containerd.sock"
  add_base_images
  wait_for "the node to be schedulable" node_is_schedulable
  wait_for "the controllers" kubectl_in_cluster get serviceaccount/default configmap/kube-root-ca.crt
  wait_for "services and DNS" "$SELF" exec timeout 2 openssl s_client -connect kubernetes.default.svc:443 </dev/null
}

down() {
  local pid cgroup
  [[ -d $STATE && -n $(ls -A "$STATE") ]] || return 0
  [[ -e $STATE/cgroups ]] || die "$STATE is not a cluster's state directory"
  if pid=$(node_pid); then kill -KILL "$pid"; fi # The kernel ends the rest of the PID namespace.
  while read -r cgroup; do
    [[ ! -d $cgroup ]] || wait_for "$cgroup to empty" find "$cgroup" -depth -type d -delete
  done <"$STATE/cgroups"
  rm -rf --one-file-system "$STATE"
}

exec_in_cluster() {
  local pid
  pid=$(node_pid) || die "the cluster is not up"
  # shellcheck disable=SC2016 # The inner shell expands these.
  exec nsenter --target "$pid" --net unshare --mount \
    sh -c 'mount -n --bind "$0" /etc/resolv.conf && exec "$@"' "$STATE/resolv.conf" "$@"
}

on_node() {
  local pid
  pid=$(node_pid) || die "the cluster is not up"
  nsenter --target "$pid" --all "$@"
}

import_archive() { on_node ctr --namespace k8s.io images import - >/dev/null; } # Reads standard input.

add_image() ( # NAME LAYER.tar...
  local config=${IMAGE_CONFIG:-'{}'} work layer digest digests=()
  node_pid >/dev/null || die "the cluster is not up"
  work=$(mktemp -dp "$STATE")
  trap 'rm -r "$work"' EXIT
  for layer in "${@:2}"; do
    digest=$(openssl sha256 -r "$layer" | cut -c-64)
    ln -s "$(realpath "$layer")" "$work/$digest"
    digests+=("$digest")
  done
  cd "$work" || exit
  jq -n --argjson config "$config" --arg arch "$(dpkg --print-architecture)" --args \
    '{os: "linux", architecture: $arch, config: $config,
      rootfs: {type: "layers", diff_ids: $ARGS.positional | map("sha256:" + .)}}' "${digests[@]}" >config.json
  jq -n --arg name "$1" --args \
    '[{Config: "config.json", RepoTags: [$name], Layers: $ARGS.positional}]' "${digests[@]}" >manifest.json
  tar -ch -- * | import_archive
)

# A folder of the node, as the machine sees it.
make_node_folder() { install -d -m 1777 "$STATE/lib/${1#/var/lib/}"; }

# --- Images ---

# Nothing can be pulled here, so the base images are made from Debian's packages and micromamba.
make_base_images() {
  local work
  buildah inspect --type image localhost/firesteel/mamba:test &>/dev/null && return
  work=$(mktemp -d)
  mmdebstrap --quiet --variant=minbase --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' \
    bookworm "$work/debian.tar" /etc/apt/sources.list.d/debian.sources
  cp "$(command -v micromamba)" /etc/ssl/certs/ca-certificates.crt "$work"
  buildah build --quiet --isolation chroot --pull-never --target debian -t localhost/firesteel/debian:test \
    -f "$ROOT/tests/images/bases.Dockerfile" "$work" >/dev/null
  buildah build --quiet --isolation chroot --pull-never --target mamba -t localhost/firesteel/mamba:test \
    -f "$ROOT/tests/images/bases.Dockerfile" "$work" >/dev/null
  rm -r "$work"
}

build_archive() { # ARCHIVE IMAGE BUILD-OPTION...
  make_base_images
  buildah build --quiet --isolation chroot --pull-never -t "$2" \
    --build-arg DEBIAN_IMAGE=localhost/firesteel/debian:test --build-arg MAMBA_IMAGE=localhost/firesteel/mamba:test \
    "${@:3}" >/dev/null
  buildah push --quiet "$2" "docker-archive:$1:$2"
  buildah rmi "$2" >/dev/null
}

as_context() { echo "container-image://docker-archive:$1"; } # ARCHIVE

load_archive() { import_archive <"$1"; }
