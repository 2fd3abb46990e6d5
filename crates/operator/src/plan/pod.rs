use std::net::SocketAddr;
use std::sync::Arc;

use firesteel_api::{Role, labels};
use firesteel_contract::{ByteSize, Report};
use k8s_openapi::api::core::v1::{self, PodStatus};
use k8s_openapi::jiff::Timestamp;

use super::phase::{Phase, phase, r_sidecar_runs, starved_sidecar};
use crate::pods::{IMAGES_ANNOTATION, TICKET_ANNOTATION, UI_PORT_NAME, container_name};

/// What the planner needs of a pod. The operator holds thousands, so it keeps no more.
#[derive(Clone, Debug, PartialEq)]
pub struct Pod {
    /// Its name.
    pub name: String,
    /// Its UID.
    pub uid: String,
    /// The UIDs of its owners.
    pub owners: Vec<String>,
    /// The submission id of its attempt.
    pub submission: String,
    /// Spark's id of that attempt.
    pub app_id: Option<String>,
    /// Its role.
    pub role: Role,
    /// Its number, if it is an executor.
    pub executor_id: Option<u32>,
    /// What a driver was made for. One that Kubeflow's operator made has none.
    pub ticket: Option<String>,
    /// The project's images that a native driver's attempt uses.
    pub images: Option<String>,
    /// When it was created.
    pub created: Timestamp,
    /// How its main container is doing.
    pub phase: Phase,
    /// Where a native driver tells its progress.
    pub status_address: Option<SocketAddr>,
    /// What a native driver said as it ended, less its error.
    pub report: Option<Arc<Report>>,
    /// It has a node.
    pub is_scheduled: bool,
    /// The main container's memory limit.
    pub memory_limit: Option<ByteSize>,
    /// The name of a sidecar that has been OOMKilled.
    pub starved_sidecar: Option<String>,
    /// It has an R sidecar, whose end the kubelet has yet to report.
    pub r_sidecar_runs: bool,
    /// It has been told to stop, but is to be kept.
    pub is_stopping: bool,
    /// It is being deleted, or has been.
    pub is_deleting: bool,
    /// When its grace period ends, if the API server has said that it is being deleted.
    pub due_gone: Option<Timestamp>,
    /// It no longer exists, and this is the last that was seen of it.
    pub is_gone: bool,
}

impl Pod {
    /// The application's name and the summary, if the pod is a driver or an executor.
    pub fn summarize(pod: &v1::Pod) -> Option<(String, Self)> {
        let (metadata, spec) = (&pod.metadata, pod.spec.as_ref()?);
        let label = |key: &str| metadata.labels.as_ref()?.get(key).cloned();
        let annotation = |key: &str| metadata.annotations.as_ref()?.get(key).cloned();
        let role = Role::ALL.into_iter().find(|role| label(labels::ROLE) == Some(role.to_string()))?;
        let main = spec
            .containers
            .iter()
            .find(|container| container.name == container_name(role))
            .or(spec.containers.first())?;
        let memory_limit = main
            .resources
            .as_ref()
            .and_then(|resources| resources.limits.as_ref()?.get("memory")?.0.parse().ok());
        let of_driver =
            pod.status.as_ref().filter(|_| role == Role::Driver && label(labels::SERVES_METRICS).is_some());
        let summary = Self {
            name: metadata.name.clone()?,
            uid: metadata.uid.clone()?,
            owners: metadata.owner_references.iter().flatten().map(|owner| owner.uid.clone()).collect(),
            submission: label(labels::SUBMISSION_ID)?,
            app_id: label(labels::APP_ID).filter(|_| role == Role::Driver),
            role,
            executor_id: label(labels::EXECUTOR_ID).and_then(|id| id.parse().ok()),
            ticket: annotation(TICKET_ANNOTATION),
            images: annotation(IMAGES_ANNOTATION),
            created: metadata.creation_timestamp.as_ref()?.0,
            phase: pod.status.as_ref().map_or(Phase::Pending(None), |status| phase(status, &main.name, role)),
            status_address: of_driver.and_then(|status| status_address(status, main)),
            report: of_driver.and_then(|status| report(status, &main.name)),
            is_scheduled: spec.node_name.is_some(),
            memory_limit,
            starved_sidecar: pod.status.as_ref().and_then(starved_sidecar),
            r_sidecar_runs: pod.status.as_ref().is_some_and(r_sidecar_runs),
            is_stopping: spec.active_deadline_seconds == Some(1),
            is_deleting: metadata.deletion_timestamp.is_some(),
            due_gone: metadata.deletion_timestamp.as_ref().map(|time| time.0),
            is_gone: false,
        };
        Some((label(labels::APP_NAME)?, summary))
    }

    /// Whether its main container has ended, or never will start.
    pub fn has_ended(&self) -> bool {
        !matches!(self.phase, Phase::Pending(_) | Phase::Running)
    }
}

/// The pod's own address, so that a manifest cannot send the operator anywhere else.
fn status_address(status: &PodStatus, main: &v1::Container) -> Option<SocketAddr> {
    let port = main.ports.iter().flatten().find(|port| port.name.as_deref() == Some(UI_PORT_NAME))?;
    let is_nodes = status.host_ip == status.pod_ip;
    Some(SocketAddr::new(
        status.pod_ip.as_ref().filter(|_| !is_nodes)?.parse().ok()?,
        port.container_port.try_into().ok()?,
    ))
}

fn report(status: &PodStatus, main: &str) -> Option<Arc<Report>> {
    let main = status.container_statuses.iter().flatten().find(|container| container.name == main)?;
    let report = Report::decode(main.state.as_ref()?.terminated.as_ref()?.message.as_ref()?);
    report.progress.map(|_| Arc::new(Report { error: String::new(), ..report }))
}
