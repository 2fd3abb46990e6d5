use std::collections::BTreeMap;
use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use serde::{Deserialize, Serialize};

use super::Engine;

object! {
    /// What has become of an application.
    pub struct SparkApplicationStatus {
        /// The state, and why.
        #[serde(default)]
        pub application_state: ApplicationState,
        /// `Running`, `Completed`, `Failed`, `Suspended` and `Stalled`, for `kubectl wait`.
        pub conditions: Vec<Condition>,
        /// The generation of the spec that this describes.
        pub observed_generation: Option<i64>,
        /// Identifies the parts of the spec whose change restarts the application.
        pub spec_hash: Option<String>,
        /// The engine that runs it.
        pub engine: Option<Engine>,

        /// Identifies the current attempt. Its pods have this as a label.
        #[serde(rename = "submissionID")]
        pub submission_id: Option<String>,
        /// Spark's id of the current attempt.
        pub spark_application_id: Option<String>,
        /// How many drivers the operator has tried to create.
        #[serde(default)]
        pub submission_attempts: i32,
        /// How many drivers the operator has created.
        #[serde(default)]
        pub execution_attempts: i32,
        /// How many attempts have succeeded, over every edit of the spec. No checkpoint from before a success is resumed.
        pub successful_attempts: Option<u32>,
        /// When the latest attempt was first tried.
        pub last_submission_attempt_time: Option<Time>,
        /// When the latest attempt ended.
        pub termination_time: Option<Time>,
        /// When the next attempt is due.
        pub next_attempt_time: Option<Time>,

        /// How far a native driver has got. It is asked every few seconds.
        pub progress: Option<Progress>,
        /// What its tasks did in all, once it has ended.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub totals: BTreeMap<String, i64>,
        /// The application's own counters, once it has ended. Of very many, only the first by name.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub counters: BTreeMap<String, i64>,

        /// The objects to delete when the attempt ends, each as `RESOURCE/NAME`.
        pub attempt_objects: Vec<String>,
        /// The driver's pod and UI.
        #[serde(default)]
        pub driver_info: DriverInfo,
        /// The state of each executor's pod, for up to 1,000. Those that have ended are dropped first.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        #[schemars(with = "BTreeMap<String, String>")]
        pub executor_state: BTreeMap<String, ExecutorState>,
    }

    /// The state of an application.
    pub struct ApplicationState {
        /// `SUBMITTED`, `RUNNING`, `COMPLETED`, `FAILED`, `SUSPENDED`, or a step between them.
        #[serde(default)]
        #[schemars(with = "String")]
        pub state: State,
        /// Why it failed, or what it is waiting for.
        pub error_message: Option<String>,
    }

    /// The stages and tasks that have succeeded, of those that are known so far. Each job adds its own.
    pub struct Progress {
        /// The numbers in a few words, for `kubectl get`.
        pub summary: String,
        /// Stages that have succeeded.
        pub stages_done: i64,
        /// All stages.
        pub stages: i64,
        /// Tasks that have succeeded.
        pub tasks_done: i64,
        /// All tasks.
        pub tasks: i64,
    }

    /// Where to find the driver.
    pub struct DriverInfo {
        /// Its pod.
        pub pod_name: Option<String>,
        /// The UI's Service.
        #[serde(rename = "webUIServiceName")]
        pub web_ui_service_name: Option<String>,
        /// The UI Service's cluster IP and port.
        #[serde(rename = "webUIAddress")]
        pub web_ui_address: Option<String>,
        /// The UI Service's port.
        #[serde(rename = "webUIPort")]
        pub web_ui_port: Option<i32>,
        /// The UI's Ingress.
        #[serde(rename = "webUIIngressName")]
        pub web_ui_ingress_name: Option<String>,
        /// The URL of the UI's Ingress.
        #[serde(rename = "webUIIngressAddress")]
        pub web_ui_ingress_address: Option<String>,
    }
}

impl SparkApplicationStatus {
    /// How many executors are running.
    pub fn running_executors(&self) -> usize {
        self.executor_state.values().filter(|state| **state == ExecutorState::Running).count()
    }
}

impl From<firesteel_contract::Progress> for Progress {
    fn from(
        firesteel_contract::Progress { stages_done, stages, tasks_done, tasks }: firesteel_contract::Progress,
    ) -> Self {
        let summary = format!("{stages_done}/{stages} stages, {tasks_done}/{tasks} tasks");
        Self { summary, stages_done, stages, tasks_done, tasks }
    }
}

/// Kubeflow's states. `docs/lifecycle.md` shows the ways between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum State {
    /// The operator has not seen it yet.
    #[default]
    #[serde(rename = "")]
    New,
    /// The driver is not running yet.
    Submitted,
    /// The driver is running.
    Running,
    /// The driver has succeeded, and the attempt is being cleaned up.
    Succeeding,
    /// The attempt has failed, and is being cleaned up.
    Failing,
    /// Final: it succeeded.
    Completed,
    /// Final: it failed, with no retry left.
    Failed,
    /// Another attempt is coming.
    PendingRerun,
    /// The spec has changed, and the old attempt is being removed.
    Invalidating,
    /// The attempt is being removed because of `spec.suspend`.
    Suspending,
    /// Held by `spec.suspend`.
    Suspended,
    /// Written only by Kubeflow's operator: about to be submitted again.
    Resuming,
    /// Written only by Kubeflow's operator: several tools take it as final even when a retry follows.
    SubmissionFailed,
    /// Written only by Kubeflow's operator: Airflow takes it as a failure.
    #[serde(other)]
    Unknown,
}

impl State {
    /// Whether only a change of the spec can make the application run again.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Completed | Self::Failed)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The state of an executor's pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ExecutorState {
    /// Not running yet.
    Pending,
    /// Running.
    Running,
    /// It ended well, or went with a driver that succeeded.
    Completed,
    /// It crashed, or went with a driver that failed.
    Failed,
    /// Its pod was deleted while the application ran.
    #[serde(other)]
    Unknown,
}
