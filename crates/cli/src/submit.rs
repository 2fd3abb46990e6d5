//! `spark-submit`'s options, turned into the application that a manifest would describe.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use firesteel_api::Application;
use firesteel_api::resource::{Engine, Language, SparkApplication, SparkApplicationSpec};
use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};

use crate::local::Job;

#[derive(clap::Args)]
pub struct Submit {
    /// `local[N]` or the default `local[*]` for threads; `local-cluster[N,CORES,MB]` for executor processes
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
    /// A bundled example to run in place of APP: WordCount, PageRank or SparkPi
    #[arg(long, value_name = "EXAMPLE")]
    class: Option<String>,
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
    /// On one machine the driver is always the client
    #[arg(long, value_parser = ["client"])]
    deploy_mode: Option<String>,
    #[command(flatten)]
    unsupported: Unsupported,
    /// An R script or an executable, and its arguments
    #[arg(value_name = "APP [ARG]", trailing_var_arg = true, required_unless_present = "class")]
    words: Vec<String>,
}

/// These are read only so that they can be refused by name.
#[derive(clap::Args)]
struct Unsupported {
    #[arg(long, hide = true)]
    archives: Option<String>,
    #[arg(long, hide = true)]
    jars: Option<String>,
    #[arg(long, hide = true)]
    packages: Option<String>,
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write KEY=VALUE")
}

impl Submit {
    pub fn into_job(self) -> Result<Job> {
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
            ("spark.archives", self.unsupported.archives),
            ("spark.jars", self.unsupported.jars),
            ("spark.jars.packages", self.unsupported.packages),
        ];
        conf.0.extend(options.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        conf.check()?;

        let master = conf.get(keys::MASTER)?;
        match master {
            Master::Local { .. } => {}
            Master::LocalCluster { executors, cores, memory_mib } => {
                conf.set_default(keys::EXECUTOR_INSTANCES, executors);
                conf.set_default(keys::EXECUTOR_CORES, cores);
                conf.set_default(keys::EXECUTOR_MEMORY, format!("{memory_mib}m"));
            }
            Master::Kubernetes => {
                bail!("--master k8s:// is not supported; write a manifest and use kubectl apply")
            }
        }

        let mut words = self.words.into_iter();
        let file = if self.class.is_some() { None } else { words.next() };
        let mut settings = Conf::default();
        settings.set(keys::MASTER, master);
        settings.0.extend(conf.0.remove_entry(keys::APP_NAME.name));
        settings
            .set_default(keys::APP_NAME, file.as_ref().or(self.class.as_ref()).map_or("", String::as_str));
        // Every process is on loopback, whatever a script for Spark says.
        conf.0.retain(|key, _| {
            !["spark.master", "spark.driver.host", "spark.driver.bindAddress"].contains(&key.as_str())
        });
        let spec = SparkApplicationSpec {
            language: file.as_deref().map_or(Ok(Language::Rust), language_of)?,
            engine: Some(Engine::Native),
            main_application_file: file,
            main_class: self.class,
            arguments: words.collect(),
            spark_conf: conf.0,
            ..SparkApplicationSpec::default()
        };
        let resource = SparkApplication::new("submitted", spec);
        Ok(Job::new(
            Application::new(&resource.metadata, resource.spec, Engine::Native)?,
            env::current_dir()?,
            settings,
        ))
    }
}

fn language_of(file: &str) -> Result<Language> {
    match Path::new(file).extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        Some("r") => Ok(Language::R),
        Some("sql") => bail!("{file}: Spark SQL is not supported"),
        Some("py" | "jar") => {
            bail!("{file}: Python and JVM applications run on Apache Spark; use spark-submit")
        }
        _ => Ok(Language::Rust),
    }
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
