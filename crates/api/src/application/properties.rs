//! Turns fields into Spark's settings, with the precedence that Kubeflow's operator gives them.

use std::fmt::Display;

use firesteel_contract::conf::{Value, keys};
use firesteel_contract::{ByteSize, Conf};

use super::{Application, Role};
use crate::Invalid;
use crate::resource::{SecretType, StringMap};

/// More would not fit in one cluster, and a mistyped number should not flood the API server.
const MAX_EXECUTORS: u32 = 100_000;

#[derive(Default)]
struct Properties(StringMap);

impl Properties {
    fn set(&mut self, key: impl Display, value: Option<impl Display>) {
        self.0.extend(value.map(|value| (key.to_string(), value.to_string())));
    }

    fn set_each(&mut self, prefix: impl Display, entries: &StringMap) {
        entries.iter().for_each(|(key, value)| self.set(format_args!("{prefix}{key}"), Some(value)));
    }

    fn set_list(&mut self, key: &str, items: &[String]) {
        self.set(key, (!items.is_empty()).then(|| items.join(",")));
    }

    /// Spark reads only whole numbers and its own units, so any other size is rewritten in mebibytes.
    fn set_memory(&mut self, key: &str, field: &str, value: Option<&String>) -> Result<(), Invalid> {
        let Some(text) = value.or(self.0.get(key)) else { return Ok(()) };
        let blame = |problem| {
            if value.is_some() { Invalid::new(field, problem) } else { Invalid::setting(key, problem) }
        };
        let size = ByteSize::parse_in(text, ByteSize::MIB).map_err(blame)?;
        let text =
            if text.contains(['i', 'I', '.', ' ']) { format!("{}m", size.as_mib()) } else { text.clone() };
        self.set(key, Some(text));
        Ok(())
    }
}

pub fn of(app: &Application) -> Result<Conf, Invalid> {
    let (spec, mut conf) = (&app.spec, Properties::default());
    if let Some(factor) = &spec.memory_overhead_factor {
        f64::parse(factor).map_err(|problem| Invalid::new("spec.memoryOverheadFactor", problem))?;
    }
    conf.set("spark.kubernetes.container.image", spec.image.as_ref());
    conf.set(
        "spark.kubernetes.container.image.pullPolicy",
        spec.image_pull_policy.map(|policy| format!("{policy:?}")),
    );
    conf.set_list("spark.kubernetes.container.image.pullSecrets", &spec.image_pull_secrets);
    conf.set("spark.kubernetes.memoryOverheadFactor", spec.memory_overhead_factor.as_ref());

    // What is set above loses to `sparkConf`, and what is set below beats it.
    conf.set_each("", &spec.spark_conf);

    conf.set(keys::APP_NAME.name, Some(&app.name));
    conf.set_each("spark.hadoop.", &spec.hadoop_conf);
    conf.set_each("spark.kubernetes.node.selector.", &spec.node_selector);
    conf.set("spark.kubernetes.driver.pod.name", app.driver.pod_name.as_ref());
    conf.set("spark.kubernetes.driver.master", app.driver.kubernetes_master.as_ref());
    conf.set_each("spark.kubernetes.driver.service.label.", &app.driver.service_labels);
    conf.set_each("spark.kubernetes.driver.service.annotation.", &app.driver.service_annotations);
    conf.set(keys::EXECUTOR_INSTANCES.name, app.executor.instances);
    conf.set("spark.kubernetes.executor.deleteOnTermination", app.executor.delete_on_termination);
    for role in Role::ALL {
        set_role(&mut conf, app, role)?;
    }
    if let Some(deps) = &spec.deps {
        conf.set_list("spark.jars", &deps.jars);
        conf.set_list("spark.files", &deps.files);
        conf.set_list("spark.submit.pyFiles", &deps.py_files);
        conf.set_list("spark.archives", &deps.archives);
        conf.set_list("spark.jars.packages", &deps.packages);
        conf.set_list("spark.jars.excludes", &deps.exclude_packages);
        conf.set_list("spark.jars.repositories", &deps.repositories);
    }
    if let Some(dynamic) = spec.dynamic_allocation.as_ref().filter(|dynamic| dynamic.enabled == Some(true)) {
        let key = |name| format!("spark.dynamicAllocation.{name}");
        conf.set(key("enabled"), Some(true));
        conf.set(key("initialExecutors"), dynamic.initial_executors);
        conf.set(key("minExecutors"), dynamic.min_executors);
        conf.set(key("maxExecutors"), dynamic.max_executors);
        conf.set(
            key("shuffleTracking.enabled"),
            dynamic
                .shuffle_tracking_enabled
                .or((app.engine == crate::resource::Engine::Spark).then_some(true)),
        );
        conf.set(key("shuffleTracking.timeout"), dynamic.shuffle_tracking_timeout);
    }
    Ok(Conf(conf.0))
}

fn set_role(conf: &mut Properties, app: &Application, role: Role) -> Result<(), Invalid> {
    let fields = app.fields(role);
    let (spark, pod) =
        (|key: &str| format!("spark.{role}.{key}"), |key: &str| format!("spark.kubernetes.{role}.{key}"));
    conf.set(pod("container.image"), fields.image.as_ref().or(app.spec.image.as_ref()));
    conf.set(spark("cores"), fields.cores);
    conf.set(pod("request.cores"), fields.core_request.as_ref());
    conf.set(pod("limit.cores"), fields.core_limit.as_ref());
    for (name, value) in [("memory", &fields.memory), ("memoryOverhead", &fields.memory_overhead)] {
        conf.set_memory(&spark(name), &format!("spec.{role}.{name}"), value.as_ref())?;
    }
    let java_options = [conf.0.get(&spark("extraJavaOptions")), fields.java_options.as_ref()];
    let java_options =
        java_options.into_iter().flatten().cloned().reduce(|first, second| format!("{first} {second}"));
    conf.set(spark("extraJavaOptions"), java_options);
    conf.set(
        format_args!("spark.kubernetes.authenticate.{role}.serviceAccountName"),
        fields.service_account.as_ref(),
    );

    // Kueue would take pods with its labels for workloads of their own.
    let mut labels = app.labels.clone();
    labels.retain(|key, _| !key.starts_with("kueue.x-k8s.io/"));
    conf.set_each(pod("label."), &labels);
    conf.set_each(pod("label."), &fields.labels);
    conf.set_each(pod("annotation."), &fields.annotations);

    let env = role.env_prefix();
    conf.set_each(env, &fields.env_vars);
    for (name, entry) in fields.env_secret_key_refs.iter().flatten() {
        conf.set(pod(&format!("secretKeyRef.{name}")), Some(format_args!("{}:{}", entry.name, entry.key)));
    }
    for secret in &fields.secrets {
        conf.set(pod(&format!("secrets.{}", secret.name)), Some(&secret.path));
        let (variable, file) = match secret.secret_type {
            SecretType::Generic => continue,
            SecretType::GCPServiceAccount => ("GOOGLE_APPLICATION_CREDENTIALS", "key.json"),
            SecretType::HadoopDelegationToken => ("HADOOP_TOKEN_FILE_LOCATION", "hadoop.token"),
        };
        conf.set(
            format_args!("{env}{variable}"),
            Some(format_args!("{}/{file}", secret.path.trim_end_matches('/'))),
        );
    }
    Ok(())
}

impl Role {
    /// What starts the settings that hold the role's environment variables.
    pub fn env_prefix(self) -> &'static str {
        if self == Self::Driver { keys::DRIVER_ENV } else { keys::EXECUTOR_ENV }
    }
}

impl Application {
    /// Whether the number of executors varies.
    pub fn is_dynamic(&self) -> bool {
        self.conf.get(keys::DYNAMIC_ALLOCATION) == Ok(true)
    }

    /// The fewest and the most executors that the native engine may have.
    pub fn executor_bounds(&self) -> (u32, u32) {
        if !self.is_dynamic() {
            return (self.instances, self.instances);
        }
        let most = self.conf.get(keys::MAX_EXECUTORS).ok().flatten().map_or(MAX_EXECUTORS, u32::from);
        (self.conf.get(keys::MIN_EXECUTORS).unwrap_or(0), most.min(MAX_EXECUTORS))
    }

    /// A setting's value as a `T`, if it has one.
    pub fn parsed_setting<T: Value>(&self, key: &str) -> Result<Option<T>, Invalid> {
        self.setting(key)
            .map(|text| T::parse(text.trim()).map_err(|problem| Invalid::setting(key, problem)))
            .transpose()
    }
}

pub fn initial_executors(app: &Application) -> Result<u32, Invalid> {
    let mut count = app.parsed_setting::<u32>(keys::EXECUTOR_INSTANCES.name)?;
    if app.is_dynamic() {
        let bound = |name| app.parsed_setting(&format!("spark.dynamicAllocation.{name}"));
        count = count.max(bound("initialExecutors")?).max(bound("minExecutors")?).or(Some(0));
        if let Some(most) = bound("maxExecutors")?.filter(|most| Some(*most) < count) {
            return Err(Invalid::new(
                "spec.dynamicAllocation.maxExecutors",
                format!("{most} is fewer than the executors that start"),
            ));
        }
    }
    match count.unwrap_or(1) {
        count if count > MAX_EXECUTORS => Err(Invalid::new(
            "spec.executor.instances",
            format!("{count} is over the limit of {MAX_EXECUTORS}"),
        )),
        count => Ok(count.max((app.engine == crate::resource::Engine::Native).into())),
    }
}
