//! The labels that Kubeflow's operator and Spark put on objects, and that other tools select by.

/// The application's name.
pub const APP_NAME: &str = "sparkoperator.k8s.io/app-name";
/// The attempt that an object belongs to.
pub const SUBMISSION_ID: &str = "sparkoperator.k8s.io/submission-id";
/// `"true"` on every pod that the operator watches.
pub const LAUNCHED: &str = "sparkoperator.k8s.io/launched-by-spark-operator";
/// `"true"` on Services and the other objects around the pods.
pub const CREATED: &str = "sparkoperator.k8s.io/created-by-spark-operator";
/// `"true"` on the pods of the native engine that serve metrics.
pub const SERVES_METRICS: &str = "sparkoperator.k8s.io/native-metrics";
/// The schedule that started an application.
pub const SCHEDULE_NAME: &str = "sparkoperator.k8s.io/scheduled-app-name";
/// `driver` or `executor`.
pub const ROLE: &str = "spark-role";
/// Spark's id of the application.
pub const APP_ID: &str = "spark-app-selector";
/// The application's name, as Spark labels it.
pub const SPARK_APP_NAME: &str = "spark-app-name";
/// The version of Spark.
pub const SPARK_VERSION: &str = "spark-version";
/// An executor's number.
pub const EXECUTOR_ID: &str = "spark-exec-id";
