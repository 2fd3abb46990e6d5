//! The environment variables and files through which a launcher instructs a process.

/// Names the launch folder. Without it, an application runs on local threads with default settings.
pub const FOLDER_VARIABLE: &str = "FIRESTEEL_LAUNCH_DIR";
/// Holds the executor's number. A process that has it is an executor; any other is a driver.
pub const EXECUTOR_ID_VARIABLE: &str = "FIRESTEEL_EXECUTOR_ID";
/// Holds the address at which other pods reach this one. Without it, a process listens on loopback.
pub const POD_IP_VARIABLE: &str = "FIRESTEEL_POD_IP";
/// Holds the name of the node that an executor runs on.
pub const NODE_VARIABLE: &str = "FIRESTEEL_NODE";
/// Names the file in which the process leaves its [`Report`](crate::Report).
pub const REPORT_VARIABLE: &str = "FIRESTEEL_REPORT";
/// Names the socket of the sidecar that starts R. Without it, R runs as a child process.
pub const R_SIDECAR_VARIABLE: &str = "FIRESTEEL_R_SIDECAR";

/// Where on its UI's port a driver tells its [`Progress`](crate::Progress), as JSON.
pub const STATUS_PATH: &str = "/status";

/// The [`Conf`](crate::Conf), as a JSON object.
pub const CONF_FILE: &str = "conf.json";
/// Where a driver that chose its own port writes its address for the executors.
pub const DRIVER_ADDRESS_FILE: &str = "driver.address";
