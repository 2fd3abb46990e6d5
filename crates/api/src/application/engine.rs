//! Which engine runs an application, and which fields each engine cannot honour.

use firesteel_contract::conf::keys;
use firesteel_contract::{check_readable, local_path};

use super::{Application, Program, Role};
use crate::Invalid;
use crate::resource::{Dependencies, Engine, Language, SparkApplicationSpec};

pub fn choose(spec: &SparkApplicationSpec, r_engine: Engine) -> Result<Engine, Invalid> {
    let natural = match spec.language {
        Language::Rust | Language::SQL => Engine::Native,
        Language::Python | Language::Java | Language::Scala => Engine::Spark,
        Language::R => {
            return Ok(spec.engine.unwrap_or(if jvm_field(spec).is_some() {
                Engine::Spark
            } else {
                r_engine
            }));
        }
    };
    match spec.engine {
        Some(engine) if engine != natural => Err(Invalid::new(
            "spec.engine",
            format!("{:?} applications run only on {natural:?}", spec.language),
        )),
        _ => Ok(natural),
    }
}

/// The first field that only Apache Spark can honour.
fn jvm_field(spec: &SparkApplicationSpec) -> Option<String> {
    let is_hdfs = |text: &String| text.contains("hdfs://");
    let is_for_jvm = |deps: &Dependencies| {
        *deps != Dependencies { files: deps.files.clone(), ..Dependencies::default() }
            || deps.files.iter().any(|file| check_readable(file).is_err())
    };
    let fields = [
        ("deps", spec.deps.as_ref().is_some_and(is_for_jvm)),
        ("proxyUser", spec.proxy_user.is_some()),
        ("sparkConfigMap", spec.spark_config_map.is_some()),
        ("hadoopConfigMap", spec.hadoop_config_map.is_some()),
        (
            "mainApplicationFile",
            spec.main_application_file.as_ref().is_some_and(|file| check_readable(file).is_err()),
        ),
        ("arguments", spec.arguments.iter().any(is_hdfs)),
        (
            "hadoopConf",
            spec.hadoop_conf.iter().any(|(key, value)| key.starts_with("hive.") || is_hdfs(value)),
        ),
    ];
    let field = fields.iter().find(|(_, is_set)| *is_set).map(|(field, _)| format!("spec.{field}"));
    let needs_jvm = |(key, value): &(&String, &String)| {
        matches!(key.as_str(), "spark.jars" | "spark.jars.packages")
            || key.contains(".hive.")
            || *value == "hive"
            || is_hdfs(value)
    };
    field.or_else(|| spec.spark_conf.iter().find(needs_jvm).map(|(key, _)| format!("spec.sparkConf[{key}]")))
}

pub fn check(app: &Application) -> Result<(), Invalid> {
    if app.engine == Engine::Spark {
        let has_no_image = |role: &Role| {
            app.role_setting(*role, "container.image").is_none() && app.fields(*role).template.is_none()
        };
        return match Role::ALL.iter().find(|role| has_no_image(role)) {
            Some(role) => {
                Err(Invalid::new("spec.image", format!("Apache Spark needs an image for the {role}")))
            }
            None => Ok(()),
        };
    }
    if let Program::File(file) = &app.program {
        // A script can be fetched. An executable is what would do the fetching.
        let checked = if app.spec.language == Language::Rust {
            local_path(file).map(drop)
        } else {
            check_readable(file)
        };
        checked.map_err(|problem| Invalid::new("spec.mainApplicationFile", problem))?;
    }
    if app.spec.language == Language::SQL {
        app.conf.check_sql()?;
    }
    if let Some(field) = jvm_field(&app.spec) {
        return Err(Invalid::new(field, "the native engine does not support this; it needs Apache Spark"));
    }
    Ok(app.conf.check()?)
}

impl Application {
    /// Whether the driver reads `spark-defaults.conf` from `sparkConfigMap`, beneath the manifest's
    /// settings. Before version 4, Spark has no way to read both.
    pub fn loads_spark_defaults(&self) -> bool {
        let major =
            self.spec.spark_version.as_ref().and_then(|version| version.split('.').next()?.parse().ok());
        self.spec.spark_config_map.is_some() && major >= Some(4u32)
    }
}

/// Fields that are harmless but do nothing here.
pub fn idle_fields(app: &Application) -> Vec<String> {
    let (spec, is_native) = (&app.spec, app.engine == Engine::Native);
    let no_jvm = "the native engine has no JVM";

    let skips_defaults = spec.spark_config_map.is_some() && !app.loads_spark_defaults();
    let rows = [
        (
            "sparkConfigMap's spark-defaults.conf",
            skips_defaults,
            "it is read only with sparkVersion 4 or later",
        ),
        ("failureRetries", spec.failure_retries.is_some(), "use restartPolicy.onFailureRetries"),
        ("retryInterval", spec.retry_interval.is_some(), "use restartPolicy.onFailureRetryInterval"),
        (
            "mainClass",
            spec.main_class.is_some()
                && matches!(spec.language, Language::SQL | Language::R | Language::Python),
            "a script has no class",
        ),
        ("driver.javaOptions", is_native && app.driver.pod.java_options.is_some(), no_jvm),
        ("executor.javaOptions", is_native && app.executor.pod.java_options.is_some(), no_jvm),
        ("monitoring", is_native && spec.monitoring.is_some(), "native pods always serve /metrics"),
        (
            "driver.kubernetesMaster",
            is_native && app.driver.kubernetes_master.is_some(),
            "a native driver never calls Kubernetes",
        ),
        (
            "dynamicAllocation",
            is_native && app.is_dynamic() && app.conf.get(keys::UI) == Ok(false),
            "with spark.ui.enabled=false the operator cannot ask the driver",
        ),
    ];
    let idle = rows.into_iter().filter(|(_, is_idle, _)| *is_idle);
    idle.map(|(field, _, reason)| format!("spec.{field} has no effect: {reason}")).collect()
}
