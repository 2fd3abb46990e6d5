//! The fields that let others reach a running application: its metrics, its UI and its own ports.

use k8s_openapi::api::networking::v1::IngressTLS;

use super::StringMap;

object! {
    /// How a JVM's metrics are exported.
    pub struct Monitoring {
        /// Whether the driver exports them.
        pub expose_driver_metrics: bool,
        /// Whether the executors do.
        pub expose_executor_metrics: bool,
        /// The text of Spark's `metrics.properties`.
        pub metrics_properties: Option<String>,
        /// The path of such a file in the image.
        pub metrics_properties_file: Option<String>,
        /// The JMX exporter.
        pub prometheus: Option<JmxExporter>,
    }

    /// Prometheus's JMX exporter, which runs inside the JVM.
    pub struct JmxExporter {
        /// The path of its jar in the image.
        pub jmx_exporter_jar: String,
        /// Its port. 8090 by default.
        #[schemars(range(min = 1024, max = 49151))]
        pub port: Option<i32>,
        /// The port's name. `jmx-exporter` by default.
        pub port_name: Option<String>,
        /// The text of its configuration.
        pub configuration: Option<String>,
        /// The path of its configuration in the image, in place of `configuration`.
        pub config_file: Option<String>,
    }

    /// A Service and an Ingress for one of the driver's ports.
    pub struct UiOptions {
        /// The Service's port. For the UI, `spark.ui.port` by default.
        #[schemars(range(min = 1, max = 65535))]
        pub service_port: Option<i32>,
        /// The port's name. For the UI, `spark-driver-ui-port` by default.
        pub service_port_name: Option<String>,
        /// The Service's type. `ClusterIP` by default.
        pub service_type: Option<String>,
        /// The Service's labels.
        pub service_labels: StringMap,
        /// The Service's annotations.
        pub service_annotations: StringMap,
        /// The Ingress's annotations, in place of the chart's.
        pub ingress_annotations: StringMap,
        /// The Ingress's TLS settings, in place of the chart's.
        #[serde(rename = "ingressTLS")]
        pub ingress_tls: Vec<IngressTLS>,
    }

    /// One of the application's own ports.
    pub struct DriverIngress {
        /// The port, which is required here, and its Service.
        #[serde(flatten)]
        pub options: UiOptions,
        /// The Ingress's URL, with `{{$appName}}`, `{{$appNamespace}}` and `{{$appId}}` filled in.
        #[serde(rename = "ingressURLFormat")]
        pub ingress_url_format: Option<String>,
    }
}
