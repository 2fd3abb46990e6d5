//! What `spark-submit` makes for a driver on Apache Spark: its command, its folders and its settings.

use firesteel_api::resource::{Language, StringMap};
use firesteel_api::{Invalid, Program, Role, labels};
use firesteel_contract::Master;
use k8s_openapi::api::core::v1::VolumeMount;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::json;

use super::draft::{self, Draft, at, empty_dir, literal, secret};
use super::volumes::SCRATCH_PREFIX;
use super::{Attempt, checkpoint, container_name, fields, monitoring, object};
use crate::kinds::{self, Object};

const CONF_DIR: &str = "/opt/spark/conf";
const PROPERTIES_FILE: &str = "spark.properties";
/// The driver copies its configuration folder to the executors, but no file that ends like this.
const TEMPLATE_FILE: &str = "executor-pod.template";

impl Attempt<'_> {
    fn source_file(&self) -> &'static str {
        if self.app.language() == Language::R { "main.R" } else { "main.py" }
    }
}

pub fn apply_to_driver(attempt: &Attempt, draft: &mut Draft) -> Result<(), Invalid> {
    let app = &attempt.app;
    draft.main.args.get_or_insert_default().extend(arguments(attempt).iter().map(|word| literal(word)));
    draft.main.image_pull_policy.get_or_insert_with(|| "IfNotPresent".into());
    draft.env_from_field("SPARK_DRIVER_BIND_ADDRESS", "status.podIP");
    draft.mount(draft::config_map("spark-conf-volume-driver", &attempt.launch_name()), at(CONF_DIR));

    let python = app.setting("spark.pyspark.python").filter(|_| attempt.app.language() == Language::Python);
    let driver_python =
        app.setting("spark.pyspark.driver.python").filter(|_| attempt.app.language() == Language::Python);
    let (app_id, scratch) = (attempt.app_id(), scratch_folders(attempt, draft)?);
    let variables = [
        ("SPARK_USER", Some("spark")),
        ("SPARK_APPLICATION_ID", Some(&*app_id)),
        ("SPARK_LOCAL_DIRS", Some(&*scratch)),
        ("SPARK_CONF_DIR", Some(CONF_DIR)),
        ("PYSPARK_PYTHON", python),
        ("PYSPARK_DRIVER_PYTHON", driver_python.or(python)),
    ];
    for (name, value) in variables {
        if let Some(value) = value.filter(|_| !draft.has_env(name)) {
            draft.env(name, value);
        }
    }
    mount_hadoop_files(attempt, draft)
}

/// What the image's entrypoint passes on to `spark-submit` in the driver's pod, which is where
/// remote files and Maven packages are then fetched.
fn arguments(attempt: &Attempt) -> Vec<String> {
    let spec = &attempt.app.spec;
    let class = match attempt.app.language() {
        Language::Python => Some("org.apache.spark.deploy.PythonRunner"),
        Language::R => Some("org.apache.spark.deploy.RRunner"),
        _ => spec.main_class.as_deref(),
    };
    let resource = match &attempt.app.program {
        Program::File(file) => file.clone(),
        Program::Source(_) => format!("local://{CONF_DIR}/{}", attempt.source_file()),
        Program::Class | Program::Example(_) => "spark-internal".to_owned(),
    };
    let properties = format!("{CONF_DIR}/{PROPERTIES_FILE}");
    let options = [
        ("--proxy-user", spec.proxy_user.as_deref()),
        ("--properties-file", Some(&*properties)),
        ("--class", class),
    ];
    let mut words = vec!["driver"];
    words.extend(options.into_iter().filter_map(|(option, value)| Some([option, value?])).flatten());
    if attempt.app.loads_spark_defaults() {
        words.push("--load-spark-defaults");
    }
    words.into_iter().map(str::to_owned).chain([resource]).chain(spec.arguments.iter().cloned()).collect()
}

/// The folders for scratch files, joined by commas. Each is an `emptyDir` unless the manifest mounts its own.
fn scratch_folders(attempt: &Attempt, draft: &mut Draft) -> Result<String, Invalid> {
    let mounted = draft.mounts().filter(|mount| mount.name.starts_with(SCRATCH_PREFIX));
    let mut folders: Vec<_> = mounted.map(|mount| mount.mount_path.clone()).collect();
    if folders.is_empty() {
        let in_memory = attempt.app.parsed_setting("spark.kubernetes.local.dirs.tmpfs")? == Some(true);
        folders = attempt
            .app
            .parsed_setting("spark.local.dir")?
            .unwrap_or_else(|| vec![format!("/var/data/spark-{}", attempt.id)]);
        for (number, folder) in (1..).zip(&folders) {
            draft.mount(
                empty_dir(&format!("{SCRATCH_PREFIX}{number}"), in_memory.then_some("Memory")),
                at(folder),
            );
        }
    }
    Ok(folders.join(","))
}

fn mount_hadoop_files(attempt: &Attempt, draft: &mut Draft) -> Result<(), Invalid> {
    let setting = |key: &str| attempt.app.setting(&format!("spark.kubernetes.{key}"));
    if let Some(name) = setting("hadoop.configMapName") {
        draft.mount(draft::config_map("hadoop-properties", name), at("/opt/hadoop/conf"));
        draft.env("HADOOP_CONF_DIR", "/opt/hadoop/conf");
    }
    if let Some(name) = setting("kerberos.krb5.configMapName") {
        draft.mount(
            draft::config_map("krb5-file", name),
            VolumeMount { sub_path: Some("krb5.conf".into()), ..at("/etc/krb5.conf") },
        );
    }
    if let Some(name) = setting("kerberos.tokenSecret.name") {
        let missing =
            || Invalid::setting("spark.kubernetes.kerberos.tokenSecret.itemKey", "this setting is required");
        let (folder, key) =
            ("/mnt/secrets/hadoop-credentials", setting("kerberos.tokenSecret.itemKey").ok_or_else(missing)?);
        draft.mount(secret("hadoop-secret", name), at(folder));
        draft.env("HADOOP_TOKEN_FILE_LOCATION", &format!("{folder}/{key}"));
    }
    Ok(())
}

/// The driver's configuration folder.
pub fn config_map(attempt: &Attempt, driver_uid: Option<&str>) -> Result<Object, Invalid> {
    let template = executor_template(attempt)?;
    let properties = settings(attempt, &template)?;
    let properties: String =
        properties.iter().map(|(key, value)| format!("{}={}\n", escape(key), escape(value))).collect();
    let mut files = json!({PROPERTIES_FILE: properties, TEMPLATE_FILE: json!(template.finish()).to_string()});
    if let Program::Source(source) = &attempt.app.program {
        files[attempt.source_file()] = json!(source);
    }
    let metadata = attempt.owned_by_driver(attempt.plain_metadata(attempt.launch_name()), driver_uid);
    Ok(object(kinds::CONFIG_MAP, metadata, json!({"immutable": true, "data": files})))
}

/// The driver applies Spark's settings to its executors itself. All else must be in their template.
fn executor_template(attempt: &Attempt) -> Result<Draft, Invalid> {
    let mut draft = Draft::from_template(attempt.app.fields(Role::Executor), Role::Executor);
    draft.metadata.owner_references =
        Some(vec![OwnerReference { controller: None, block_owner_deletion: None, ..attempt.owner() }]);
    attempt.complete(&mut draft)?;
    Ok(draft)
}

fn settings(attempt: &Attempt, template: &Draft) -> Result<StringMap, Invalid> {
    let app = &attempt.app;
    let kind = match attempt.app.language() {
        Language::Python => "python",
        Language::R => "r",
        _ => "java",
    };
    let mut settings = app.conf.0.clone();
    let mut default = |key: &str, value: Option<String>| {
        if let Some(value) = value {
            settings.entry(key.to_owned()).or_insert(value);
        }
    };
    default("spark.kubernetes.memoryOverheadFactor", Some(app.default_overhead_factor().to_string()));
    default("spark.executor.instances", (!app.is_dynamic()).then(|| app.instances.to_string()));
    default("spark.kubernetes.executor.container.image", template.main.image.clone());
    // Spark's own prefix comes from the name that the program gives itself, which says nothing of the application.
    default(
        "spark.kubernetes.executor.podNamePrefix",
        attempt.attempt_name("exec-0000000000").strip_suffix("-exec-0000000000").map(str::to_owned),
    );

    let ports = attempt.ports(Role::Driver)?;
    let fixed = [
        ("spark.master", Some(Master::Kubernetes.to_string())),
        ("spark.submit.deployMode", Some("cluster".into())),
        ("spark.app.id", Some(attempt.app_id())),
        ("spark.driver.host", Some(attempt.driver_host())),
        ("spark.driver.port", Some(ports[0].1.to_string())),
        ("spark.driver.blockManager.port", Some(ports[1].1.to_string())),
        ("spark.kubernetes.namespace", Some(app.namespace.clone())),
        ("spark.kubernetes.submitInDriver", Some("true".into())),
        ("spark.kubernetes.resource.type", Some(kind.into())),
        ("spark.kubernetes.driver.pod.name", Some(attempt.driver_name())),
        ("spark.kubernetes.executor.podTemplateFile", Some(format!("{CONF_DIR}/{TEMPLATE_FILE}"))),
        ("spark.kubernetes.executor.podTemplateContainerName", Some(container_name(Role::Executor))),
        (
            "spark.kubernetes.executor.hadoopConfigMapName",
            app.setting("spark.kubernetes.hadoop.configMapName").map(str::to_owned),
        ),
        ("spark.checkpoint.dir", app.spec.checkpoint.as_ref().map(|_| checkpoint::FOLDER.into())),
        // Spark overwrites these in the template, so they must be settings too.
        ("spark.kubernetes.executor.scheduler.name", template.spec.scheduler_name.clone()),
        (
            "spark.kubernetes.executor.terminationGracePeriodSeconds",
            template.spec.termination_grace_period_seconds.map(|seconds| seconds.to_string()),
        ),
        (
            "spark.executorEnv.SPARK_CONF_DIR",
            app.spec.spark_config_map.as_ref().map(|_| fields::SPARK_CONF_DIR.into()),
        ),
    ];
    settings.extend(fixed.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));

    // The driver takes its own jar from its arguments, but gives executors only those that are listed.
    if let (Language::Java, Program::File(jar)) = (attempt.app.language(), &app.program) {
        let jars = settings.entry("spark.jars".into()).or_default();
        *jars = [jars.as_str(), jar].join(",").trim_start_matches(',').to_owned();
    }
    let labels = attempt.labels().into_iter().chain([(labels::LAUNCHED.to_owned(), "true".to_owned())]);
    settings.extend(labels.map(|(key, value)| (format!("spark.kubernetes.executor.label.{key}"), value)));
    let selector = app.executor.pod.node_selector.iter();
    settings.extend(
        selector
            .map(|(key, value)| (format!("spark.kubernetes.executor.node.selector.{key}"), value.clone())),
    );
    monitoring::add_settings(attempt, &mut settings);
    for (key, value) in attempt.ui_proxy_settings() {
        settings.entry(key.to_owned()).or_insert(value);
    }
    Ok(settings)
}

/// Escapes a key or a value of a Java properties file, which Spark reads as UTF-8.
fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '=' | ':' | '#' | '!' | ' ' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}
