//! What the planner makes of a pod's status.

use firesteel_operator::plan::{Phase, Pod};
use serde_json::{Value, json};

fn phase(status: Value) -> Phase {
    summary(status).phase
}

fn summary(status: Value) -> Pod {
    let labels = json!({"spark-role": "driver", "sparkoperator.k8s.io/app-name": "app", "sparkoperator.k8s.io/submission-id": "s"});
    let pod = json!({
        "metadata": {"name": "app-driver", "uid": "u", "creationTimestamp": "2027-01-01T00:00:00Z", "labels": labels},
        "spec": {"containers": [{"name": "proxy"}, {"name": "spark-kubernetes-driver"}]},
        "status": status,
    });
    Pod::summarize(&serde_json::from_value(pod).unwrap()).unwrap().1
}

fn ended(name: &str, code: i32, reason: &str) -> Value {
    json!({"name": name, "state": {"terminated": {"exitCode": code, "reason": reason}}})
}

#[test]
fn a_sidecar_does_not_fail_the_driver() {
    let containers = [ended("proxy", 1, "Error"), ended("spark-kubernetes-driver", 0, "Completed")];
    assert_eq!(phase(json!({"phase": "Failed", "containerStatuses": containers})), Phase::Succeeded);
}

#[test]
fn a_node_that_stops_reporting_leaves_the_driver_running() {
    assert_eq!(phase(json!({"phase": "Unknown"})), Phase::Running);
}

#[test]
fn a_failed_init_container_is_named() {
    let expected = "driver's init fetch container failed with ExitCode: 2, Reason: Error";
    assert_eq!(
        phase(json!({"phase": "Failed", "initContainerStatuses": [ended("fetch", 2, "Error")]})),
        Phase::Failed(expected.into())
    );
}

#[test]
fn a_sidecar_that_ran_out_of_memory_is_named_beside_the_drivers_report() {
    let mut driver = ended("spark-kubernetes-driver", 1, "Error");
    driver["state"]["terminated"]["message"] = json!(r#"{"error": "the R script was lost"}"#);
    let sidecar = json!({"name": "r", "lastState": ended("r", 137, "OOMKilled")["state"]});
    let expected = "driver container failed with ExitCode: 1, Reason: Error: the R script was lost (container r was OOMKilled)";
    assert_eq!(
        phase(json!({"containerStatuses": [driver], "initContainerStatuses": [sidecar]})),
        Phase::Failed(expected.into())
    );
}

#[test]
fn only_the_r_sidecar_of_a_running_pod_is_waited_for() {
    let running = |name| json!({"name": name, "state": {"running": {}}});
    for (phase, sidecar, expected) in [
        ("Running", running("r"), true),
        ("Running", running("proxy"), false),
        ("Running", ended("r", 137, "OOMKilled"), false),
        ("Failed", running("r"), false),
    ] {
        assert_eq!(
            summary(json!({"phase": phase, "initContainerStatuses": [sidecar]})).r_sidecar_runs,
            expected
        );
    }
}

#[test]
fn the_kubelets_eviction_is_the_pods_fault_and_a_preemption_is_not() {
    let disrupted = |reason| json!([{"type": "DisruptionTarget", "status": "True", "reason": reason}]);
    let evicted = json!({"phase": "Failed", "reason": "Evicted", "message": "low on disk", "conditions": disrupted("TerminationByKubelet")});
    assert_eq!(phase(evicted), Phase::Failed("driver pod ended, Reason: Evicted: low on disk".into()));
    let preempted = json!({"phase": "Failed", "conditions": disrupted("PreemptionByScheduler")});
    assert_eq!(phase(preempted), Phase::Disrupted("driver pod ended, Reason: PreemptionByScheduler".into()));
}

#[test]
fn a_pod_that_its_node_turned_away_has_not_crashed() {
    let rejected = json!({"phase": "Failed", "reason": "Evicted", "message": "Pod was rejected: The node had condition: [DiskPressure]."});
    assert!(matches!(phase(rejected), Phase::Disrupted(_)));
}
