//! What can happen to a running application. Each fault but a frozen process ends by itself.

use std::sync::PoisonError;
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::app::App;
use super::{API_SERVER, DEFAULT, Namespace, cluster, text};
use crate::eventually_eq;
use crate::sandbox::Finished;

/// The volume on which the pods keep their shuffles. It is small.
pub const SCRATCH: &str = "spark-local-dir-1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    DeleteDriver,
    DeleteExecutor,
    DeleteOperator,
    KillExecutor,
    KillSidecar,
    FreezeExecutor,
    RestartApiServer,
    CutNetwork,
    FillDisk,
    ExceedMemory,
    ExhaustQuota,
}

use Fault::*;

pub const ALL: [Fault; 11] = [
    CutNetwork,
    FreezeExecutor,
    KillSidecar,
    DeleteDriver,
    ExhaustQuota,
    FillDisk,
    ExceedMemory,
    KillExecutor,
    DeleteExecutor,
    DeleteOperator,
    RestartApiServer,
];

/// Runs a script on the node, with `words` as its arguments.
pub fn on_node(script: &str, words: &[&str]) -> Finished {
    cluster("on-node", &[&["sh", "-ec", script, "sh"], words].concat(), "")
}

/// The id of a pod's engine container, or of its R sidecar.
fn container(pod: &Value, is_sidecar: bool) -> Option<String> {
    let statuses =
        pod["status"][if is_sidecar { "initContainerStatuses" } else { "containerStatuses" }].as_array()?;
    Some(statuses.last()?["containerID"].as_str()?.rsplit('/').next()?.to_owned())
}

fn signal(signal: &str, container: &str) -> Finished {
    on_node("ctr --namespace k8s.io tasks kill --signal $1 $2", &[signal, container])
}

fn delete(pod: &Value) -> Finished {
    DEFAULT.try_kubectl(&["delete", "pod", &text(&pod["metadata"]["name"]), "--wait=false"], "")
}

impl Fault {
    /// Gives nothing if the pod that it was meant for is not there.
    pub fn cause(self, app: &App, random: &mut Rng) -> Option<()> {
        let running = app.executors().into_iter().filter(|pod| pod["status"]["phase"] == "Running");
        let (executor, driver) = (random.choice(Vec::from_iter(running))?, app.driver());
        let (either, seconds) = (if random.u8(..3) == 0 { &driver } else { &executor }, random.u64(1..10));
        let finished = match self {
            DeleteDriver => delete(&driver),
            DeleteExecutor => delete(&executor),
            DeleteOperator => Namespace("firesteel").try_kubectl(&["delete", "pods", "--all", "--grace-period=1", "--wait=false"], ""),
            KillExecutor => signal("SIGKILL", &container(&executor, false)?),
            KillSidecar => signal("SIGKILL", &container(either, true)?),
            FreezeExecutor => signal("SIGSTOP", &container(&executor, false)?),
            RestartApiServer => {
                let _down = API_SERVER.write().unwrap_or_else(PoisonError::into_inner);
                let killed = on_node("kill -KILL $(cat /run/kube-apiserver.pid)", &[]);
                eventually_eq(|| cluster("exec", &["kubectl", "get", "--raw", "/readyz"], "").stdout, "ok");
                killed
            }
            CutNetwork => on_node(
                "rules() { for side in -s -d; do iptables --wait $1 FORWARD $side $2 -j DROP; done; }
                rules --insert $1; sleep $2; rules --delete $1",
                &[either["status"]["podIP"].as_str()?, &seconds.to_string()],
            ),
            FillDisk => on_node(
                "cd /var/lib/kubelet/pods/$1/volumes/kubernetes.io~empty-dir/$2; filler=$PWD/filler; cd /
                cat /dev/zero >$filler || sleep $3; rm -f $filler",
                &[&text(&either["metadata"]["uid"]), SCRATCH, &seconds.to_string()],
            ),
            // The kernel kills the container's own process first, since the kubelet has raised its score.
            ExceedMemory => on_node(
                "pid=$(ctr --namespace k8s.io tasks list | awk -v id=$1 '$1 == id { print $2 }')
                echo $$ >/sys/fs/cgroup/memory$(sed -n 's/^[0-9]*:memory:\\(.*kubepods\\)/\\1/p' /proc/$pid/cgroup | grep .)/cgroup.procs
                grep -q kubepods /proc/$$/cgroup
                head -c 1G /dev/zero | tail >/dev/null || true",
                &[&container(either, false)?],
            ),
            ExhaustQuota => {
                let metadata = json!({"name": app.name});
                DEFAULT.apply(&json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": {"pods": 0}}}));
                let deleted = delete(either);
                sleep(Duration::from_secs(seconds.min(4)));
                DEFAULT.kubectl(&format!("delete resourcequota {}", app.name));
                deleted
            }
        };
        (finished.code == Some(0)).then_some(())
    }
}
