use std::collections::HashMap;
use std::sync::OnceLock;

use firesteel_engine::{Conf, SparkContext, keys};
use parking_lot::Mutex;

use crate::Result;
use crate::values::Manner;

/// The version of SparkR whose protocol this backend was written from.
const PROTOCOL_VERSION: &str = "4.1.0";

/// SparkR adds this to every session's settings.
const DERBY_DIR: &str = "spark.r.sql.derby.temp.dir";

const ARROW: &str = "spark.sql.execution.arrow.sparkr.enabled";

/// Spark's defaults for settings that SparkR or scripts read, and that have none here.
const DEFAULTS: [(&str, &str); 4] = [
    (ARROW, "false"),
    ("spark.sql.crossJoin.enabled", "true"),
    ("spark.sql.execution.arrow.maxRecordsPerBatch", "10000"),
    ("spark.sql.shuffle.partitions", "200"),
];

/// What a script's connections share.
pub struct Session {
    pub spark: SparkContext,
    sql: Mutex<firesteel_sql::Session>,
    /// What the script has set, of the settings that SQL does not hold.
    conf: Mutex<Conf>,
    pub properties: Mutex<HashMap<String, String>>,
    /// What the load hook has said, if there is one.
    pub client: OnceLock<Client>,
}

pub struct Client {
    /// Of SparkR.
    pub version: String,
    pub reads_whole_columns: bool,
}

impl Session {
    pub fn new(spark: SparkContext) -> Result<Self> {
        let sql = Mutex::new(firesteel_sql::Session::new(&spark)?);
        Ok(Self { spark, sql, conf: Mutex::default(), properties: Mutex::default(), client: OnceLock::new() })
    }

    /// Forgets what the script has set and defined. The executors belong to the application, which may start again.
    pub fn stop(&self) -> Result<()> {
        *self.sql.lock() = firesteel_sql::Session::new(&self.spark)?;
        self.conf.lock().0.clear();
        self.properties.lock().clear();
        Ok(self.spark.clear_files()?)
    }

    pub fn sql(&self) -> firesteel_sql::Session {
        self.sql.lock().clone()
    }

    pub fn version(&self) -> String {
        self.client.get().map_or(PROTOCOL_VERSION, |client| &client.version).to_owned()
    }

    /// The launcher's settings, with those of the script.
    pub fn conf(&self) -> Conf {
        Conf::from_iter(self.sql().conf().0.into_iter().chain(self.conf.lock().0.clone()))
    }

    /// A setting's value, or its default.
    pub fn setting(&self, key: &str) -> Option<String> {
        let default = DEFAULTS.iter().find(|(name, _)| *name == key).map(|(_, value)| *value);
        let zone = (key == keys::TIME_ZONE.name).then(|| self.sql().time_zone());
        zone.or_else(|| self.conf().text(key).or(default).map(str::to_owned))
    }

    pub fn manner(&self) -> Manner {
        if self.setting(ARROW).is_some_and(|value| value == "true") { Manner::Arrow } else { Manner::Rows }
    }

    /// Takes settings from the script. The executors are running by now, so few outside SQL can still have an effect.
    pub fn configure(&self, settings: Conf) -> Result<()> {
        settings.check()?;
        if let Some(folder) = settings.get(keys::CHECKPOINT_DIR)? {
            self.spark.set_checkpoint_dir(folder)?;
        }
        settings.get(keys::FILES)?.iter().try_for_each(|path| self.spark.add_file(path))?;
        let honoured = [
            DERBY_DIR,
            keys::APP_NAME.name,
            keys::CHECKPOINT_DIR.name,
            keys::FILES.name,
            keys::R_MAX_ALLOCATION.name,
        ];
        let (before, mut ignored) = (self.conf(), Vec::new());
        for (key, value) in settings.0.into_iter().filter(|(key, value)| before.0.get(key) != Some(value)) {
            if firesteel_sql::Session::can_set(&key) {
                self.sql().set(&key, &value)?;
            } else {
                ignored.extend((!honoured.contains(&&*key)).then(|| key.clone()));
                self.conf.lock().0.insert(key, value);
            }
        }
        if !ignored.is_empty() {
            tracing::warn!("these settings have no effect when a script makes them: {}", ignored.join(", "));
        }
        Ok(())
    }
}
