//! An application's status in plain words.

use firesteel_api::resource::{SparkApplicationStatus, State};
use firesteel_operator::plan::stall;

/// Words of a stall's reason or of a message, with the cause that they point to and what to do. The first that fits is told.
const CAUSES: &[(&[&str], &str, &str)] = &[
    (
        &["ErrImage", "ImagePullBackOff", "InvalidImageName"],
        "Its image cannot be pulled.",
        "Check spec.image, and spec.imagePullSecrets if the image is private.",
    ),
    (
        &["persistentvolumeclaim", "PersistentVolumeClaim"],
        "A volume claim is missing, or has no volume.",
        "Look at `kubectl get pvc`. For spec.checkpoint, the storage class must offer the claim's access mode.",
    ),
    (
        &["Insufficient "],
        "No node has room for one of its pods.",
        "Ask for fewer cores or less memory, or wait for other work to end or for the cluster to grow.",
    ),
    (
        &["Unschedulable"],
        "No node will take one of its pods.",
        "Compare its node selectors, affinity and tolerations with the nodes'.",
    ),
    (
        &["PodNotTerminating"],
        "The driver's node does not answer, so the driver may still be running.",
        "Bring the node back. If it is gone for good, delete the node, or the pod with --force.",
    ),
    (
        &["NotScheduled"],
        "Its scheduler has not answered.",
        "Check that spec.batchScheduler or schedulerName names one that is installed.",
    ),
    (
        &["FailedMount", "CreateContainerConfigError"],
        "A ConfigMap or Secret that it uses is missing, or lacks a key.",
        "Create it in the application's namespace.",
    ),
    (
        &["exceeded quota"],
        "The namespace's quota is used up.",
        "Wait for other work to end, ask for less, or have the quota raised.",
    ),
    (
        &["ServiceAccountNotFound"],
        "Its service account does not exist.",
        "Create it, or change serviceAccount.",
    ),
    (&["NameInUse"], "Another pod has its driver's name.", "Delete that pod, or rename the application."),
    (
        &["ApiServerError"],
        "The API server fails to create its pods.",
        "Check the cluster's admission webhooks.",
    ),
    (
        &["container r was OOMKilled"],
        "R ran out of memory.",
        "Raise that role's memory, or use more partitions.",
    ),
    (
        &["executor container failed with ExitCode: 137"],
        "Its executors ran out of memory.",
        "Raise spec.executor.memory or memoryOverhead, or use more partitions.",
    ),
    (
        &["OOMKilled"],
        "Its driver ran out of memory.",
        "Raise spec.driver.memory, or collect less to the driver.",
    ),
    (
        &["Evicted"],
        "The node evicted one of its pods for what it used.",
        "Request the memory or ephemeral storage that the message names.",
    ),
    (
        &["executors have crashed"],
        "Its executors keep crashing.",
        "To read their logs, set spec.executor.deleteOnTermination to false and run it again.",
    ),
    (
        &["StartError", "ContainerCannotRun"],
        "Its program cannot be started.",
        "Check that mainApplicationFile is in the image, and is built for the node.",
    ),
    (
        &["DeadlineSeconds has passed"],
        "It ran out of time.",
        "Raise the deadline, or remove the cause of the wait.",
    ),
    (
        &["driver pod not found", "driver pod ended"],
        "Its driver was taken away: deleted, preempted or drained.",
        "With a restartPolicy and checkpoints, it would go on from where it was.",
    ),
    (
        &["driver container failed"],
        "The program itself failed.",
        "Its error is in the message and in the driver's log.",
    ),
    (
        &["spec."],
        "Its manifest is at fault.",
        "Mend the field that the message names. `firesteel validate` finds this before it is applied.",
    ),
];

pub fn has_failed(status: &SparkApplicationStatus) -> bool {
    status.application_state.error_message.is_some() && stall(status).is_none()
}

pub fn explain(namespace: &str, name: &str, status: Option<&SparkApplicationStatus>) -> String {
    let Some(status) = status.filter(|status| status.application_state.state != State::New) else {
        return format!(
            "{name} has not been seen by an operator.\nCheck that one is running, and that its spark.jobNamespaces has this namespace."
        );
    };
    let mut lines = vec![format!("{name} {}.", headline(status))];
    lines.extend(status.progress.iter().map(|progress| format!("Progress: {}.", progress.summary)));
    if let Some(message) = &status.application_state.error_message {
        // What follows a container's exit is the program's own text, which may have any words.
        let ours = message.split_once("Reason: Error: ").map_or(&**message, |(ours, _)| ours);
        let sidecar =
            message.rsplit_once('(').map(|(_, note)| note).filter(|note| note.ends_with("OOMKilled)"));
        let evidence =
            format!("{} {ours} {}", stall(status).unwrap_or_default(), sidecar.unwrap_or_default());
        let cause = CAUSES.iter().find(|(signs, ..)| signs.iter().any(|sign| evidence.contains(sign)));
        lines.extend(cause.map(|(_, cause, advice)| format!("Why: {cause}\nWhat to do: {advice}")));
        lines.push(format!("Message: {message}"));
    }
    let info = &status.driver_info;
    if status.application_state.state == State::Running {
        let forward = info.web_ui_service_name.as_ref().zip(info.web_ui_port);
        let forward = forward
            .map(|(service, port)| format!("kubectl port-forward service/{service} {port} -n {namespace}"));
        lines.extend(info.web_ui_ingress_address.clone().or(forward).map(|way| format!("Web UI: {way}")));
    }
    lines.join("\n")
}

fn headline(status: &SparkApplicationStatus) -> String {
    let (attempt, state) = (status.execution_attempts, status.application_state.state);
    let executors = status.running_executors();
    let next = status.next_attempt_time.as_ref().map(|time| time.0);
    match state {
        _ if stall(status) == Some("PodNotTerminating") => "waits for its deleted driver to go".into(),
        State::Submitted if stall(status).is_some() => "is stuck, and has not started".into(),
        _ if stall(status).is_some() => "is running, but an executor is stuck".into(),
        _ if let Some(next) = next => format!("will be tried again at {next}"),
        State::Submitted | State::New => "is starting".into(),
        State::Running => format!("is running: attempt {attempt}, executors {executors}"),
        State::Succeeding | State::Completed => "has completed".into(),
        State::Failing | State::Failed | State::SubmissionFailed => "has failed".into(),
        State::PendingRerun | State::Invalidating | State::Resuming => "is about to run again".into(),
        State::Suspending | State::Suspended => {
            "is held by spec.suspend, which a queue such as Kueue may have set".into()
        }
        State::Unknown => "has a driver whose node does not answer".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_driver_on_a_dead_node_is_not_said_to_be_running() {
        let status = serde_json::from_value(serde_json::json!({
            "applicationState": {"state": "FAILING", "errorMessage": "pod job-driver has not gone"},
            "conditions": [{
                "type": "Stalled", "status": "True", "reason": "PodNotTerminating", "message": "",
                "lastTransitionTime": "2026-01-01T00:00:00Z",
            }],
        }));
        let text = explain("default", "job", Some(&status.unwrap()));
        assert!(
            text.starts_with("job waits for its deleted driver to go.\nWhy: The driver's node"),
            "{text}"
        );
    }

    #[test]
    fn the_cause_is_not_taken_from_the_programs_own_words() {
        for (message, cause) in [
            (
                "driver container failed with ExitCode: 137, Reason: OOMKilled",
                "Its driver ran out of memory.",
            ),
            (
                "4 executors have crashed, the last with: executor container failed with ExitCode: 137, Reason: OOMKilled",
                "Its executors ran out of memory.",
            ),
            (
                "driver container failed with ExitCode: 1, Reason: Error: Insufficient funds",
                "The program itself failed.",
            ),
            (
                "driver container failed with ExitCode: 1, Reason: Error: was lost (container r was OOMKilled)",
                "R ran out of memory.",
            ),
            ("spec.executor.memory: \"4 gigs\" is not a size", "Its manifest is at fault."),
        ] {
            let mut status = SparkApplicationStatus::default();
            (status.application_state.state, status.application_state.error_message) =
                (State::Failed, Some(message.into()));
            assert_eq!(
                explain("default", "job", Some(&status)).lines().take(2).collect::<Vec<_>>(),
                ["job has failed.", &format!("Why: {cause}")]
            );
        }
    }
}
