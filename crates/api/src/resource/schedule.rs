use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;

use super::SparkApplicationSpec;

choice! {
    /// What a tick does while an earlier run has not ended.
    pub enum ConcurrencyPolicy { Allow, Forbid, Replace }
}

object! {
    /// What to run, and when.
    #[derive(CustomResource)]
    #[kube(
        group = "sparkoperator.k8s.io",
        version = "v1beta2",
        kind = "ScheduledSparkApplication",
        shortname = "scheduledsparkapp",
        doc = "Starts a SparkApplication at each tick of a schedule.",
        namespaced,
        status = "ScheduleStatus",
        printcolumn = r#"{"name": "Schedule", "type": "string", "jsonPath": ".spec.schedule"}"#,
        printcolumn = r#"{"name": "TimeZone", "type": "string", "jsonPath": ".spec.timeZone"}"#,
        printcolumn = r#"{"name": "Suspend", "type": "boolean", "jsonPath": ".spec.suspend"}"#,
        printcolumn = r#"{"name": "Last Run", "type": "date", "jsonPath": ".status.lastRun"}"#,
        printcolumn = r#"{"name": "Last Run Name", "type": "string", "jsonPath": ".status.lastRunName"}"#,
        printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#,
        printcolumn = r#"{"name": "Next Run", "type": "string", "priority": 1, "jsonPath": ".status.nextRun"}"#,
        printcolumn = r#"{"name": "Reason", "type": "string", "priority": 1, "jsonPath": ".status.reason"}"#
    )]
    pub struct ScheduledSparkApplicationSpec {
        /// Five cron fields, `@hourly` and its kin, or `@every 1h30m`. A `CRON_TZ=` or `TZ=` prefix overrides `timeZone`.
        pub schedule: String,
        /// An IANA name, such as `Europe/Paris`. By default, and for `Local`, the operator's zone, which is UTC.
        pub time_zone: Option<String>,
        /// The spec of each run.
        pub template: SparkApplicationSpec,
        /// Starts no further runs. Those under way go on.
        pub suspend: Option<bool>,
        /// While an earlier run has not ended: `Allow` (the default) starts another, `Forbid` starts it when that
        /// one ends, and `Replace` deletes that one first.
        pub concurrency_policy: Option<ConcurrencyPolicy>,
        /// How many completed runs are kept. 1 by default.
        #[schemars(range(min = 0))]
        pub successful_run_history_limit: Option<i32>,
        /// How many failed runs are kept. 1 by default.
        #[schemars(range(min = 0))]
        pub failed_run_history_limit: Option<i32>,
    }

    /// What a schedule has run, and will.
    pub struct ScheduleStatus {
        /// `Scheduled` or `FailedValidation`.
        pub schedule_state: Option<String>,
        /// What is wrong with the spec, or why a run that is due has not started.
        pub reason: Option<String>,
        /// The schedule and zone that `nextRun` was worked out from.
        pub observed_schedule: Option<String>,
        /// When the next run is due.
        pub next_run: Option<Time>,
        /// When the latest run started.
        pub last_run: Option<Time>,
        /// Its name.
        pub last_run_name: Option<String>,
        /// The completed runs that are kept, newest first.
        pub past_successful_run_names: Vec<String>,
        /// The failed runs that are kept, newest first.
        pub past_failed_run_names: Vec<String>,
    }
}
