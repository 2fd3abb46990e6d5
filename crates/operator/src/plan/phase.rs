//! What a pod's status says of its main container.

use firesteel_api::Role;
use firesteel_contract::{Report, abbreviate};
use k8s_openapi::api::core::v1::{ContainerStatus, PodStatus};

use super::Stall;
use crate::pods::R_SIDECAR_NAME;

/// The state of a pod's main container. Sidecars neither hold it up nor fail it.
#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    /// It has not started. The pod's status may say why.
    Pending(Option<Stall>),
    /// It runs, as far as anyone knows.
    Running,
    /// It exited with status 0.
    Succeeded,
    /// It failed for this reason.
    Failed(String),
    /// The cluster took the pod away, through no fault of its own.
    Disrupted(String),
}

pub fn phase(status: &PodStatus, main: &str, role: Role) -> Phase {
    let main = status.container_statuses.iter().flatten().find(|container| container.name == main);
    let state = main.and_then(|container| container.state.as_ref());
    let exit_code = state.and_then(|state| Some(state.terminated.as_ref()?.exit_code));
    let pod_phase = status.phase.as_deref().unwrap_or("Pending");
    if exit_code == Some(0) || exit_code.is_none() && pod_phase == "Succeeded" {
        Phase::Succeeded
    } else if exit_code.is_some() || pod_phase == "Failed" {
        failure(status, main, role)
    } else if pod_phase == "Unknown"
        || state.is_some_and(|state| state.running.is_some())
        || main.is_none() && pod_phase == "Running"
    {
        Phase::Running
    } else {
        Phase::Pending(stall(status))
    }
}

fn failure(status: &PodStatus, main: Option<&ContainerStatus>, role: Role) -> Phase {
    let because = |reason: &str, message: Option<&String>| match message {
        Some(message) => format!("{role} pod ended, Reason: {reason}: {message}"),
        None => format!("{role} pod ended, Reason: {reason}"),
    };
    // A node that is full or under pressure turns a pod away before it has run.
    if status.message.as_ref().is_some_and(|message| message.starts_with("Pod was rejected")) {
        return Phase::Disrupted(because(
            status.reason.as_deref().unwrap_or("Rejected"),
            status.message.as_ref(),
        ));
    }
    // The kubelet evicts a pod for what it uses, so that counts against it.
    if let Some(reason @ ("Evicted" | "DeadlineExceeded")) = status.reason.as_deref() {
        return Phase::Failed(because(reason, status.message.as_ref()));
    }
    let mut conditions = status.conditions.iter().flatten();
    if let Some(disruption) =
        conditions.find(|condition| condition.type_ == "DisruptionTarget" && condition.status == "True")
    {
        return Phase::Disrupted(because(
            disruption.reason.as_deref().unwrap_or("Disrupted"),
            disruption.message.as_ref(),
        ));
    }
    let mut inits = status.init_container_statuses.iter().flatten();
    let crash = main.and_then(|main| crash(main, &role.to_string()));
    let crash =
        crash.or_else(|| inits.find_map(|init| self::crash(init, &format!("{role}'s init {}", init.name))));
    let Some(mut crash) = crash else {
        return Phase::Failed(because(
            status.reason.as_deref().unwrap_or("Unknown"),
            status.message.as_ref(),
        ));
    };
    if let Some(sidecar) = starved_sidecar(status) {
        crash += &format!(" (container {sidecar} was OOMKilled)");
    }
    Phase::Failed(crash)
}

pub fn starved_sidecar(status: &PodStatus) -> Option<String> {
    let ran_out_of_memory = |sidecar: &&ContainerStatus| {
        let mut ends = [&sidecar.state, &sidecar.last_state]
            .into_iter()
            .flatten()
            .filter_map(|state| state.terminated.as_ref());
        ends.any(|end| end.reason.as_deref() == Some("OOMKilled"))
    };
    status
        .init_container_statuses
        .iter()
        .flatten()
        .find(ran_out_of_memory)
        .map(|sidecar| sidecar.name.clone())
}

pub fn r_sidecar_runs(status: &PodStatus) -> bool {
    let sidecar = status.init_container_statuses.iter().flatten().find(|init| init.name == R_SIDECAR_NAME);
    status.phase.as_deref() == Some("Running")
        && sidecar.and_then(|sidecar| sidecar.state.as_ref()).is_some_and(|state| state.running.is_some())
}

/// Starts with the words of Kubeflow's operator, which alerts match.
fn crash(container: &ContainerStatus, what: &str) -> Option<String> {
    let end = container.state.as_ref()?.terminated.as_ref().filter(|end| end.exit_code != 0)?;
    let mut text = format!(
        "{what} container failed with ExitCode: {}, Reason: {}",
        end.exit_code,
        end.reason.as_deref().unwrap_or("Error")
    );
    if let Some(report) = end.message.as_deref().map(Report::decode).filter(|report| !report.error.is_empty())
    {
        text += &format!(": {}", abbreviate(&report.error, 2048));
    }
    Some(text)
}

fn stall(status: &PodStatus) -> Option<Stall> {
    let stall = |reason: &String, message: &Option<String>| Stall {
        reason: reason.clone(),
        message: message.clone().unwrap_or_default(),
    };
    let unscheduled = status
        .conditions
        .iter()
        .flatten()
        .find(|condition| condition.type_ == "PodScheduled" && condition.status == "False");
    if let Some(condition) = unscheduled {
        return Some(stall(condition.reason.as_ref()?, &condition.message));
    }
    let containers = status.init_container_statuses.iter().chain(&status.container_statuses).flatten();
    containers.filter_map(|container| container.state.as_ref()?.waiting.as_ref()).find_map(|waiting| {
        let reason = waiting
            .reason
            .as_ref()
            .filter(|reason| !matches!(reason.as_str(), "ContainerCreating" | "PodInitializing"))?;
        Some(stall(reason, &waiting.message))
    })
}
