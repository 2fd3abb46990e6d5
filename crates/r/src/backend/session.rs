use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use firesteel_engine::{Conf, SparkContext, keys};
use parking_lot::Mutex;

use crate::Result;

/// The version of SparkR whose protocol this backend was written from.
const PROTOCOL_VERSION: &str = "4.1.0";

/// SparkR adds this to every session's settings.
const DERBY_DIR: &str = "spark.r.sql.derby.temp.dir";

/// SparkR asks for this before it moves a data frame, and stops if it has no value.
const ARROW: &str = "spark.sql.execution.arrow.sparkr.enabled";

/// What a script's connections share.
pub struct Session {
    pub spark: SparkContext,
    /// The launcher's settings, with those that the script gave `sparkR.session()`.
    pub conf: Mutex<Conf>,
    pub properties: Mutex<HashMap<String, String>>,
    version_file: PathBuf,
}

impl Session {
    pub fn new(spark: SparkContext, version_file: PathBuf) -> Self {
        let mut conf = spark.conf().clone();
        conf.0.insert(ARROW.into(), "false".into());
        Self { conf: Mutex::new(conf), properties: Mutex::default(), spark, version_file }
    }

    /// The version of the script's SparkR, which the load hook reports.
    pub fn version(&self) -> String {
        fs::read_to_string(&self.version_file)
            .map_or(PROTOCOL_VERSION.to_owned(), |text| text.trim().to_owned())
    }

    /// Takes settings from the script. The executors are running by now, so few can still have an effect.
    pub fn configure(&self, settings: Conf) -> Result<()> {
        settings.check()?;
        if let Some(folder) = settings.get(keys::CHECKPOINT_DIR)? {
            self.spark.set_checkpoint_dir(folder)?;
        }
        self.spark.configure_s3(settings.clone())?;
        settings.get(keys::FILES)?.iter().try_for_each(|path| self.spark.add_file(path))?;
        let mut conf = self.conf.lock();
        let honoured = [
            DERBY_DIR,
            keys::APP_NAME.name,
            keys::CHECKPOINT_DIR.name,
            keys::FILES.name,
            keys::R_MAX_ALLOCATION.name,
        ];
        let is_ignored = |(key, value): &(&String, &String)| {
            let is_honoured = honoured.contains(&key.as_str()) || key.starts_with(keys::S3);
            key.starts_with("spark.") && !is_honoured && conf.0.get(*key) != Some(value)
        };
        let ignored: Vec<_> = settings.0.iter().filter(is_ignored).map(|(key, _)| key.as_str()).collect();
        if !ignored.is_empty() {
            tracing::warn!("these settings have no effect when a script makes them: {}", ignored.join(", "));
        }
        conf.0.extend(settings.0);
        Ok(())
    }
}
