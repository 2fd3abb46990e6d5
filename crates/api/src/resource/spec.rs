use k8s_openapi::api::core::v1::{PersistentVolumeClaimSpec, Volume};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use kube::CustomResource;
use std::collections::BTreeMap;

use super::{
    DriverIngress, DriverSpec, ExecutorSpec, Monitoring, RestartPolicy, SparkApplicationStatus, StringMap,
    UiOptions,
};

choice! {
    /// The language of an application.
    pub enum Language { Rust, SQL, R, Python, Java, Scala }

    /// What runs an application.
    pub enum Engine { Native, Spark }

    /// Where the driver runs.
    #[serde(rename_all = "lowercase")]
    pub enum DeployMode { Cluster, Client }

    /// When a node pulls an image.
    pub enum PullPolicy { IfNotPresent, Always, Never }
}

object! {
    /// What to run, and on what.
    #[derive(CustomResource)]
    #[kube(
        group = "sparkoperator.k8s.io",
        version = "v1beta2",
        kind = "SparkApplication",
        shortname = "sparkapp",
        doc = "A Spark application: one driver and its executors.",
        namespaced,
        status = "SparkApplicationStatus",
        derive = "PartialEq",
        derive = "Default",
        printcolumn = r#"{"name": "Suspend", "type": "boolean", "jsonPath": ".spec.suspend"}"#,
        printcolumn = r#"{"name": "Status", "type": "string", "jsonPath": ".status.applicationState.state"}"#,
        printcolumn = r#"{"name": "Attempts", "type": "integer", "jsonPath": ".status.executionAttempts"}"#,
        printcolumn = r#"{"name": "Start", "type": "string", "jsonPath": ".status.lastSubmissionAttemptTime"}"#,
        printcolumn = r#"{"name": "Finish", "type": "string", "jsonPath": ".status.terminationTime"}"#,
        printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#,
        printcolumn = r#"{"name": "Progress", "type": "string", "jsonPath": ".status.progress.summary"}"#,
        printcolumn = r#"{"name": "Engine", "type": "string", "priority": 1, "jsonPath": ".status.engine"}"#,
        printcolumn = r#"{"name": "Message", "type": "string", "priority": 1, "jsonPath": ".status.applicationState.errorMessage"}"#
    )]
    #[schemars(extend("x-kubernetes-validations" = [
        {
            "rule": "has(self.mainApplicationFile) || has(self.source) || has(self.mainClass)",
            "message": "give the program as mainApplicationFile, source or mainClass"
        },
        {
            "rule": "!has(self.mainApplicationFile) || !has(self.source)",
            "message": "give mainApplicationFile or source, not both"
        }
    ]))]
    pub struct SparkApplicationSpec {
        /// The language. `Rust`, `SQL` and `R` run on the native engine, the others on Apache Spark.
        #[serde(rename = "type")]
        pub language: Language,
        /// Overrides the engine for `R`. A manifest that needs the JVM defaults to `Spark`.
        pub engine: Option<Engine>,
        /// The version of Spark in the image, for the `spark-version` label. It selects no image.
        pub spark_version: Option<String>,
        /// Only `cluster` is supported: the driver runs in a pod of its own.
        #[schemars(extend("default" = "cluster"))]
        pub mode: Option<DeployMode>,

        /// The executable, script or jar. A plain path or `local://` names a file in the image or on a volume.
        pub main_application_file: Option<String>,
        /// The text of a SQL, R or Python script, in place of `mainApplicationFile`.
        #[schemars(length(max = 900_000))]
        pub source: Option<String>,
        /// The entry class of a JVM application. For `Rust`, a bundled example: `WordCount`, `PageRank` or `SparkPi`.
        pub main_class: Option<String>,
        /// The program's arguments. No shell reads them, and `$(NAME)` stays text.
        pub arguments: Vec<String>,
        /// Libraries and files that Apache Spark fetches in the driver's pod.
        pub deps: Option<Dependencies>,

        /// The image of both roles. The native engine defaults to the chart's.
        pub image: Option<String>,
        /// When to pull the image.
        pub image_pull_policy: Option<PullPolicy>,
        /// The Secrets to pull it with.
        pub image_pull_secrets: Vec<String>,

        /// Spark's settings.
        pub spark_conf: StringMap,
        /// Hadoop's settings; each becomes `spark.hadoop.KEY`.
        pub hadoop_conf: StringMap,
        /// A ConfigMap of files for Spark's configuration folder.
        pub spark_config_map: Option<String>,
        /// A ConfigMap of files for Hadoop's configuration folder.
        pub hadoop_config_map: Option<String>,
        /// The Hadoop user to act as.
        pub proxy_user: Option<String>,
        /// The major version of Python. Only `3` is supported.
        pub python_version: Option<String>,

        /// The driver's pod.
        pub driver: Option<DriverSpec>,
        /// The executors' pods.
        pub executor: Option<ExecutorSpec>,
        /// The volumes that the roles may mount.
        pub volumes: Vec<Volume>,
        /// The labels that a node must have to run either role.
        pub node_selector: StringMap,
        /// A pod's memory overhead as a share of its memory, such as `"0.2"`.
        pub memory_overhead_factor: Option<String>,
        /// Lets the number of executors follow the work.
        pub dynamic_allocation: Option<DynamicAllocation>,
        /// The persistent volume for checkpoints.
        pub checkpoint: Option<Checkpoint>,

        /// Whether and when an application that has ended runs again.
        pub restart_policy: Option<RestartPolicy>,
        /// An older spelling that Kubeflow's operator never read. It has no effect, and a warning says so.
        pub failure_retries: Option<i32>,
        /// As `failureRetries`.
        pub retry_interval: Option<i64>,
        /// Holds the application back, or stops it if it runs. Clearing this starts a new attempt.
        pub suspend: Option<bool>,
        /// Deletes the application this long after it has ended.
        pub time_to_live_seconds: Option<i64>,
        /// Fails an attempt whose driver is not running this long after it was first tried.
        #[schemars(range(min = 1))]
        pub start_deadline_seconds: Option<i64>,
        /// Fails an attempt that has not ended this long after it was first tried.
        #[schemars(range(min = 1))]
        pub active_deadline_seconds: Option<i64>,

        /// Schedules the pods as a gang: `volcano`, `yunikorn`, or the name of a scheduler that runs the coscheduling plugin.
        pub batch_scheduler: Option<String>,
        /// The gang's queue, priority and size.
        pub batch_scheduler_options: Option<BatchSchedulerOptions>,
        /// Guards the driver against eviction with a PodDisruptionBudget.
        pub driver_pod_disruption_budget: Option<bool>,

        /// Exports a JVM's metrics to Prometheus. Native pods always serve `/metrics`.
        pub monitoring: Option<Monitoring>,
        /// The Service and Ingress of the driver's web UI.
        #[serde(rename = "sparkUIOptions")]
        pub spark_ui_options: Option<UiOptions>,
        /// Further ports of the driver, each with a Service and an Ingress.
        pub driver_ingress_options: Vec<DriverIngress>,
    }

    /// What `spark-submit` takes as `--jars`, `--files` and so on.
    pub struct Dependencies {
        /// Jars for the class path.
        pub jars: Vec<String>,
        /// Files for every pod. Apache Spark puts them in the working folder.
        pub files: Vec<String>,
        /// Python files, eggs and zips for the import path.
        pub py_files: Vec<String>,
        /// Archives to unpack in each pod's working folder.
        pub archives: Vec<String>,
        /// Maven coordinates of further jars.
        pub packages: Vec<String>,
        /// `group:artifact` pairs to leave out of what `packages` brings.
        pub exclude_packages: Vec<String>,
        /// Further Maven repositories.
        pub repositories: Vec<String>,
    }

    /// The bounds within which the number of executors varies.
    pub struct DynamicAllocation {
        /// Turns it on.
        pub enabled: Option<bool>,
        /// How many executors start.
        pub initial_executors: Option<i32>,
        /// The fewest.
        pub min_executors: Option<i32>,
        /// The most.
        pub max_executors: Option<i32>,
        /// Makes Apache Spark keep executors that hold shuffle output. True by default. Native executors hand theirs over.
        pub shuffle_tracking_enabled: Option<bool>,
        /// For how many milliseconds it keeps them.
        pub shuffle_tracking_timeout: Option<i64>,
    }

    /// Where checkpoints are kept.
    #[schemars(extend("x-kubernetes-validations" = [{
        "rule": "has(self.claimName) != has(self.volumeClaimTemplate)",
        "message": "give exactly one of claimName and volumeClaimTemplate"
    }]))]
    pub struct Checkpoint {
        /// An existing PersistentVolumeClaim, which the driver and all executors must be able to mount at once.
        pub claim_name: Option<String>,
        /// A claim for the operator to make. It is deleted with the application.
        pub volume_claim_template: Option<ClaimTemplate>,
    }

    /// A PersistentVolumeClaim without a name.
    pub struct ClaimTemplate {
        /// The claim's labels and annotations.
        pub metadata: Option<ClaimMetadata>,
        /// The claim. Without `ReadWriteMany`, all of the application's pods run on one node.
        pub spec: PersistentVolumeClaimSpec,
    }

    /// What a claim is marked with.
    pub struct ClaimMetadata {
        /// Its labels.
        pub labels: StringMap,
        /// Its annotations.
        pub annotations: StringMap,
    }

    /// What a gang scheduler is told.
    pub struct BatchSchedulerOptions {
        /// The queue to join.
        pub queue: Option<String>,
        /// The gang's priority class.
        pub priority_class_name: Option<String>,
        /// What must be free before the gang starts. By default, what the driver and the first executors request.
        pub resources: Option<BTreeMap<String, Quantity>>,
    }
}
