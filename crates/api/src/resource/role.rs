use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, Container, EnvFromSource, EnvVar, HostAlias, Lifecycle, PodDNSConfig, PodSecurityContext,
    PodTemplateSpec, SecurityContext, Toleration, VolumeMount,
};
use schemars::{Schema, SchemaGenerator, json_schema};

use super::{SIZE_PATTERN, StringMap};

choice! {
    /// What a mounted Secret holds.
    pub enum SecretType { Generic, GCPServiceAccount, HadoopDelegationToken }
}

object! {
    /// The driver's pod.
    pub struct DriverSpec {
        /// What both roles have.
        #[serde(flatten)]
        pub pod: PodFields,
        /// The pod's name. By default `NAME-driver`.
        pub pod_name: Option<String>,
        /// The address at which Apache Spark's driver reaches the API server.
        pub kubernetes_master: Option<String>,
        /// Labels of the Service through which executors reach the driver.
        pub service_labels: StringMap,
        /// Annotations of the Service through which executors reach the driver.
        pub service_annotations: StringMap,
    }

    /// The executors' pods.
    pub struct ExecutorSpec {
        /// What both roles have.
        #[serde(flatten)]
        pub pod: PodFields,
        /// How many executors run. 1 by default.
        #[schemars(range(min = 1))]
        pub instances: Option<i32>,
        /// Whether executors' pods are deleted when they end. True by default.
        pub delete_on_termination: Option<bool>,
    }

    /// The fields of either role.
    pub struct PodFields {
        /// Cores that the process counts on; an executor runs this many tasks at once. 1 by default.
        #[schemars(range(min = 1))]
        pub cores: Option<i32>,
        /// The CPU request, such as `500m`. By default `cores`, and `100m` for a native driver that sets neither.
        pub core_request: Option<String>,
        /// The CPU limit. By default none.
        pub core_limit: Option<String>,
        /// The process's memory, such as `4g` or `4Gi`. `1g` by default.
        #[schemars(pattern(SIZE_PATTERN))]
        pub memory: Option<String>,
        /// What the pod requests beyond `memory`.
        #[schemars(pattern(SIZE_PATTERN))]
        pub memory_overhead: Option<String>,
        /// The memory limit. By default the request.
        #[schemars(pattern(SIZE_PATTERN))]
        pub memory_limit: Option<String>,
        /// GPUs, or another extended resource.
        pub gpu: Option<Gpu>,

        /// The role's image, in place of `spec.image`.
        pub image: Option<String>,
        /// The pod's service account.
        pub service_account: Option<String>,
        /// Options for the JVM, added to those in `sparkConf`.
        pub java_options: Option<String>,
        /// The pod to start from. Every other field is applied on top of it.
        #[schemars(schema_with = "any_object")]
        pub template: Option<PodTemplateSpec>,
        /// The pod's labels.
        pub labels: StringMap,
        /// The pod's annotations.
        pub annotations: StringMap,

        /// Environment variables.
        pub env: Vec<EnvVar>,
        /// ConfigMaps and Secrets whose entries all become variables.
        pub env_from: Vec<EnvFromSource>,
        /// Environment variables, as a map.
        pub env_vars: StringMap,
        /// Environment variables whose values are in Secrets.
        pub env_secret_key_refs: Option<BTreeMap<String, SecretKey>>,
        /// ConfigMaps to mount.
        pub config_maps: Vec<ConfigMapMount>,
        /// Secrets to mount.
        pub secrets: Vec<SecretMount>,
        /// Mounts of `spec.volumes`. One named `spark-local-dir-*` is used for scratch files.
        pub volume_mounts: Vec<VolumeMount>,

        /// Further containers. They neither hold up nor fail the application.
        pub sidecars: Vec<Container>,
        /// Containers that run first.
        pub init_containers: Vec<Container>,
        /// Further ports of the main container.
        pub ports: Vec<Port>,
        /// Hooks of the main container.
        pub lifecycle: Option<Lifecycle>,
        /// The main container's security context.
        pub security_context: Option<SecurityContext>,
        /// The pod's security context.
        pub pod_security_context: Option<PodSecurityContext>,

        /// The labels that a node must have.
        pub node_selector: StringMap,
        /// As in a pod.
        pub affinity: Option<Affinity>,
        /// As in a pod.
        pub tolerations: Vec<Toleration>,
        /// As in a pod. `batchScheduler` overrides it.
        pub scheduler_name: Option<String>,
        /// As in a pod.
        pub priority_class_name: Option<String>,
        /// As in a pod.
        pub termination_grace_period_seconds: Option<i64>,
        /// As in a pod.
        pub host_aliases: Vec<HostAlias>,
        /// As in a pod.
        pub dns_config: Option<PodDNSConfig>,
        /// As in a pod. It also sets `dnsPolicy: ClusterFirstWithHostNet`.
        pub host_network: Option<bool>,
        /// As in a pod.
        pub share_process_namespace: Option<bool>,
    }

    /// An extended resource.
    pub struct Gpu {
        /// Its name, such as `nvidia.com/gpu`.
        pub name: String,
        /// How many each pod gets.
        pub quantity: i64,
    }

    /// One entry of a Secret.
    pub struct SecretKey {
        /// The Secret.
        pub name: String,
        /// The entry.
        pub key: String,
    }

    /// A ConfigMap as a folder.
    pub struct ConfigMapMount {
        /// The ConfigMap.
        pub name: String,
        /// The folder.
        pub path: String,
    }

    /// A Secret as a folder.
    pub struct SecretMount {
        /// The Secret.
        pub name: String,
        /// The folder.
        pub path: String,
        /// The two special types also set `GOOGLE_APPLICATION_CREDENTIALS` or `HADOOP_TOKEN_FILE_LOCATION`.
        pub secret_type: SecretType,
    }

    /// A port of a container.
    pub struct Port {
        /// Its name.
        pub name: String,
        /// `TCP`, `UDP` or `SCTP`.
        pub protocol: String,
        /// Its number.
        pub container_port: i32,
    }
}

/// Kubeflow's schema does not look inside a template, so stored ones may hold fields that no pod has.
fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

impl PodFields {
    /// The environment variables whose values the manifest spells out.
    pub fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        let listed = self.env.iter().filter_map(|variable| Some((&variable.name, variable.value.as_ref()?)));
        listed.chain(&self.env_vars)
    }
}
