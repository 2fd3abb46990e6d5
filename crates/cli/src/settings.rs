//! The options that stand for Spark's settings, which several commands share.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};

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

/// For a prompt, where a line for each job would bury the results.
pub fn quiet(mut conf: Conf) -> Conf {
    for prefix in
        [keys::DRIVER_ENV, keys::EXECUTOR_ENV].iter().filter(|_| env::var_os("FIRESTEEL_LOG").is_none())
    {
        conf.0.entry(format!("{prefix}FIRESTEEL_LOG")).or_insert("warn".into());
    }
    conf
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
