//! `spark-submit`'s options, turned into the application that a manifest would describe.

mod to_cluster;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use firesteel_api::Application;
use firesteel_api::resource::{Engine, Language, SparkApplication, SparkApplicationSpec};
use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};

use crate::local::Job;
use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Submit {
    #[command(flatten)]
    settings: Settings,
    /// A bundled example to run in place of APP: WordCount, PageRank or SparkPi. On a cluster, also a jar's class
    #[arg(long, value_name = "EXAMPLE")]
    class: Option<String>,
    /// A SQL or R script or an executable, or for k8s:// also a manifest, a jar or a Python file, and its arguments
    #[arg(value_name = "APP [ARG]", trailing_var_arg = true, required_unless_present = "class")]
    words: Vec<String>,
}

impl Submit {
    pub fn run(self) -> Result<ExitCode> {
        let conf = self.settings.conf()?;
        let mut words = self.words.into_iter().peekable();
        let file = words.next_if(|first| self.class.is_none() || extension(Path::new(first)) == "jar");
        let spec = SparkApplicationSpec {
            language: file.as_deref().map_or(Language::Rust, language_of),
            main_application_file: file,
            main_class: self.class,
            arguments: words.collect(),
            ..SparkApplicationSpec::default()
        };
        launch(conf, spec)
    }
}

pub fn launch(conf: Conf, spec: SparkApplicationSpec) -> Result<ExitCode> {
    if conf.get(keys::MASTER)? == Master::Kubernetes {
        to_cluster::submit(conf, spec)
    } else {
        local_job(conf, spec)?.run()
    }
}

fn local_job(mut conf: Conf, spec: SparkApplicationSpec) -> Result<Job> {
    conf.check()?;
    let program =
        spec.main_application_file.as_ref().or(spec.main_class.as_ref()).map_or("sql", String::as_str);
    ensure!(
        !is_manifest(Path::new(program)),
        "{program}: use `firesteel run` for a manifest, or --master k8s://"
    );
    let is_native = matches!(spec.language, Language::Rust | Language::SQL | Language::R);
    ensure!(
        is_native,
        "{program}: Python and JVM applications run on Apache Spark; use spark-submit or --master k8s://"
    );
    let master = conf.get(keys::MASTER)?;
    if let Master::LocalCluster { executors, cores, memory_mib } = master {
        conf.set_default(keys::EXECUTOR_INSTANCES, executors);
        conf.set_default(keys::EXECUTOR_CORES, cores);
        conf.set_default(keys::EXECUTOR_MEMORY, format!("{memory_mib}m"));
    }
    let mut settings = Conf::default();
    settings.set(keys::MASTER, master);
    settings.0.extend(conf.0.remove_entry(keys::APP_NAME.name));
    settings.set_default(keys::APP_NAME, program);
    // Every process is on loopback, whatever a script for Spark says.
    conf.0.retain(|key, _| {
        !["spark.master", "spark.driver.host", "spark.driver.bindAddress"].contains(&key.as_str())
    });
    let resource = SparkApplication::new(
        "submitted",
        SparkApplicationSpec { engine: Some(Engine::Native), spark_conf: conf.0, ..spec },
    );
    Ok(Job::new(
        Application::new(&resource.metadata, resource.spec, Engine::Native)?,
        env::current_dir()?,
        settings,
    ))
}

fn language_of(file: &str) -> Language {
    match &*extension(Path::new(file)) {
        "r" => Language::R,
        "py" => Language::Python,
        "jar" => Language::Scala,
        "sql" => Language::SQL,
        _ => Language::Rust,
    }
}

fn is_manifest(file: &Path) -> bool {
    matches!(&*extension(file), "yaml" | "yml" | "json")
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
