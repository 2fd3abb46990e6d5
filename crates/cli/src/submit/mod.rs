//! `spark-submit`'s options, turned into the application that a manifest would describe.

mod to_cluster;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use firesteel_api::Application;
use firesteel_api::resource::{Engine, Language, SparkApplication, SparkApplicationSpec};
use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};

use crate::local::Job;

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

/// The options that stand for settings.
#[derive(clap::Args)]
pub struct Settings {
    /// `local[N]` or the default `local[*]` for threads; `local-cluster[N,CORES,MB]` for executor processes; `k8s://` for the operator
    #[arg(long)]
    master: Option<String>,
    /// A Spark setting
    #[arg(long, short, value_name = "KEY=VALUE", value_parser = parse_setting)]
    conf: Vec<(String, String)>,
    /// A file of settings, as in spark-defaults.conf. Options override it
    #[arg(long, value_name = "FILE")]
    properties_file: Option<PathBuf>,
    /// The application's name
    #[arg(long)]
    name: Option<String>,
    /// The driver's memory, which a local master's tasks share
    #[arg(long, value_name = "SIZE")]
    driver_memory: Option<String>,
    /// Each executor's memory, in place of the master's
    #[arg(long, value_name = "SIZE")]
    executor_memory: Option<String>,
    /// Each executor's cores, in place of the master's
    #[arg(long, value_name = "N")]
    executor_cores: Option<String>,
    /// The number of executors, in place of the master's
    #[arg(long, value_name = "N")]
    num_executors: Option<String>,
    /// Files and folders to copy to every process, joined by commas
    #[arg(long, value_name = "PATHS")]
    files: Option<String>,
    /// The master decides this: the driver runs here, unless it is k8s://
    #[arg(long, value_parser = ["client", "cluster"])]
    deploy_mode: Option<String>,
    #[command(flatten)]
    for_spark: ForSpark,
}

/// Only Apache Spark, on a cluster, has a use for these.
#[derive(clap::Args)]
struct ForSpark {
    #[arg(long, hide = true)]
    archives: Option<String>,
    #[arg(long, hide = true)]
    jars: Option<String>,
    #[arg(long, hide = true)]
    packages: Option<String>,
}

pub fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write KEY=VALUE")
}

impl Settings {
    pub fn conf(self) -> Result<Conf> {
        let mut conf = self.properties_file.as_deref().map(read_properties).transpose()?.unwrap_or_default();
        conf.0.extend(self.conf);
        let options = [
            (keys::MASTER.name, self.master),
            (keys::APP_NAME.name, self.name),
            (keys::DRIVER_MEMORY.name, self.driver_memory),
            (keys::EXECUTOR_MEMORY.name, self.executor_memory),
            (keys::EXECUTOR_CORES.name, self.executor_cores),
            (keys::EXECUTOR_INSTANCES.name, self.num_executors),
            (keys::FILES.name, self.files),
            ("spark.archives", self.for_spark.archives),
            ("spark.jars", self.for_spark.jars),
            ("spark.jars.packages", self.for_spark.packages),
        ];
        conf.0.extend(options.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        let is_remote = conf.get(keys::MASTER)? == Master::Kubernetes;
        match self.deploy_mode.as_deref() {
            Some("client") if is_remote => bail!("--deploy-mode client is not supported on Kubernetes"),
            Some("cluster") if !is_remote => bail!("--deploy-mode cluster needs --master k8s://"),
            _ => Ok(conf),
        }
    }
}

impl Submit {
    pub fn run(self) -> Result<ExitCode> {
        let conf = self.settings.conf()?;
        let mut words = self.words.into_iter().peekable();
        let file = words.next_if(|first| self.class.is_none() || extension(Path::new(first)) == "jar");
        let spec = SparkApplicationSpec {
            language: file.as_deref().map_or(Ok(Language::Rust), language_of)?,
            main_application_file: file,
            main_class: self.class,
            arguments: words.collect(),
            ..SparkApplicationSpec::default()
        };
        launch(conf, spec)
    }
}

/// For a prompt, where a line for each job would bury the results.
pub fn quiet(mut conf: Conf) -> Conf {
    for prefix in
        [keys::DRIVER_ENV, keys::EXECUTOR_ENV].iter().filter(|_| env::var_os("FIRESTEEL_LOG").is_none())
    {
        conf.0.entry(format!("{prefix}FIRESTEEL_LOG")).or_insert("warn".into());
    }
    conf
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

fn language_of(file: &str) -> Result<Language> {
    match &*extension(Path::new(file)) {
        "r" => Ok(Language::R),
        "py" => Ok(Language::Python),
        "jar" => Ok(Language::Scala),
        "sql" => Ok(Language::SQL),
        _ => Ok(Language::Rust),
    }
}

fn is_manifest(file: &Path) -> bool {
    matches!(&*extension(file), "yaml" | "yml" | "json")
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn read_properties(path: &Path) -> Result<Conf> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut conf = Conf::default();
    java_properties::PropertiesIter::new_with_encoding(
        text.trim_start_matches('\u{feff}').as_bytes(),
        encoding_rs::UTF_8,
    )
    .read_into(|key, value| drop(conf.0.insert(key, value.trim().to_owned())))
    .with_context(|| path.display().to_string())?;
    Ok(conf)
}
