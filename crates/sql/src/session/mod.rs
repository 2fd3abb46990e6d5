//! A session: its settings, its `catalog`, and the `statements` that change them. `saving` publishes rows as files,
//! `inserting` makes and fills tables with it, `tables` is the catalog's API, and `script` runs many statements.

mod catalog;
mod inserting;
mod saving;
mod script;
mod statements;
mod tables;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use firesteel_contract::conf::Threshold;
use firesteel_contract::{Conf, Master};
use firesteel_engine::{SparkContext, keys};
use firesteel_telemetry::event::{QueryInfo, Step, micros};
use parking_lot::Mutex;

use crate::analysis::{Binder, Context, Relation};
use crate::error::invalid;
use crate::frame::Answer;
use crate::planner::Planner;
use crate::syntax::tree::Expr;
use crate::syntax::{Parser, parse};
use crate::values::time::Zone;
use crate::{Column, DataFrame, Error, Result, with_deep_stack};
use catalog::Catalog;

pub use catalog::Content;
pub use saving::{SaveMode, Target};
pub use script::Script;
pub use tables::Table;

/// The tables, views and settings that statements share. Clones are the same session, and threads may share one.
#[derive(Clone)]
pub struct Session(Arc<Shared>);

struct Shared {
    spark: SparkContext,
    settings: Mutex<Arc<Settings>>,
    catalog: Mutex<Catalog>,
    ids: AtomicU64,
}

/// The settings as a statement finds them.
pub struct Settings {
    pub conf: Conf,
    pub is_ansi: bool,
    pub zone: Zone,
    pub shuffle_partitions: Option<usize>,
    /// How many partitions `DISTRIBUTE BY` gives, unless the size is to decide.
    pub distributed_partitions: Option<usize>,
    pub broadcast_bytes: u64,
    /// What a task should read of a shuffle.
    pub partition_bytes: u64,
    pub file_bytes: u64,
    pub warehouse: PathBuf,
}

impl Settings {
    fn new(conf: Conf, spark: &SparkContext) -> Result<Self> {
        conf.check_sql()?;
        let (memory, cores) = match conf.get(keys::MASTER)? {
            Master::Local { .. } => (conf.get(keys::DRIVER_MEMORY)?, spark.default_parallelism() as u64),
            _ => (conf.get(keys::EXECUTOR_MEMORY)?, conf.get(keys::EXECUTOR_CORES)?.get().into()),
        };
        let (memory, threshold) = (memory.0.0, conf.get(keys::BROADCAST_THRESHOLD)?);
        let shuffle_partitions = conf.get(keys::SQL_SHUFFLE_PARTITIONS)?.map(Into::into);
        Ok(Self {
            is_ansi: conf.get(keys::ANSI)?,
            zone: conf.get(keys::TIME_ZONE)?.map_or_else(|| Ok(Zone::system()), |name| Zone::parse(&name))?,
            shuffle_partitions,
            distributed_partitions: (!conf.get(keys::COALESCE_PARTITIONS)?)
                .then(|| shuffle_partitions.unwrap_or(200)),
            broadcast_bytes: threshold
                .map_or(memory / 12, |Threshold(bytes)| bytes.map_or(0, |bytes| bytes.0)),
            partition_bytes: conf.get(keys::SQL_PARTITION_BYTES)?.0.min(memory / cores / 16).max(1),
            file_bytes: conf.get(keys::SQL_FILE_BYTES)?.0.max(1),
            warehouse: conf.get(keys::WAREHOUSE)?,
            conf,
        })
    }
}

impl Session {
    /// A session with no tables, and with the context's settings.
    pub fn new(spark: &SparkContext) -> Result<Self> {
        let settings = Mutex::new(Arc::new(Settings::new(spark.conf().clone(), spark)?));
        Ok(Self(Arc::new(Shared {
            spark: spark.clone(),
            settings,
            catalog: Mutex::default(),
            ids: AtomicU64::new(0),
        })))
    }

    /// The context that its jobs run in.
    pub fn context(&self) -> &SparkContext {
        &self.0.spark
    }

    /// Analyses a query, or carries out any other statement.
    pub fn sql(&self, text: &str) -> Result<DataFrame> {
        self.sql_with::<&str>(text, [])
    }

    /// As [`sql`](Self::sql), with values for `:name`. The first `?` is called `1`. A value is never read as SQL.
    pub fn sql_with<N: Into<String>>(
        &self,
        text: &str,
        parameters: impl IntoIterator<Item = (N, Column)>,
    ) -> Result<DataFrame> {
        let parameters = Vec::from_iter(parameters.into_iter().map(|(name, value)| (name.into(), value.0)));
        let statement = parse(text, Parser::statement)?;
        let answer = Answer::to(&statement);
        Ok(self
            .frame(&parameters, |binder| statements::run(binder, text, statement))?
            .described(text)
            .printed_as(answer))
    }

    /// Changes one of the settings of SQL or of S3. Any name outside `spark.` is free for the application's own use.
    pub fn set(&self, key: &str, value: &str) -> Result<()> {
        firesteel_telemetry::secrets::learn(&Conf::from_iter([(key, value)]))?;
        self.change_setting(key, Some(value))
    }

    /// Whether [`set`](Self::set) takes this key.
    pub fn can_set(key: &str) -> bool {
        !key.starts_with("spark.") || key.starts_with("spark.sql.") || key.starts_with(keys::S3)
    }

    /// With no value, the setting is as it was at the start.
    fn change_setting(&self, key: &str, value: Option<&str>) -> Result<()> {
        if !Self::can_set(key) {
            return Err(invalid!(CANNOT_MODIFY_CONFIG, "{key} is fixed when the application starts"));
        }
        let mut settings = self.0.settings.lock();
        let mut conf = settings.conf.clone();
        conf.0.remove(key);
        conf.0.extend(
            value
                .or(self.context().conf().0.get(key).map(String::as_str))
                .map(|value| (key.to_owned(), value.to_owned())),
        );
        *settings = Arc::new(Settings::new(conf, self.context())?);
        if key.starts_with(keys::S3) {
            self.context().configure_s3(Conf::from_iter([(
                key,
                settings.conf.0.get(key).map_or("", String::as_str),
            )]))?;
        }
        Ok(())
    }

    /// The context's settings, with those that have been changed.
    pub fn conf(&self) -> Conf {
        self.settings().conf.clone()
    }

    /// The name of the time zone that it reads and shows timestamps in.
    pub fn time_zone(&self) -> String {
        self.settings().zone.name.to_string()
    }

    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.0.settings.lock().clone()
    }

    pub(crate) fn next_id(&self) -> u64 {
        self.0.ids.fetch_add(1, Relaxed)
    }

    /// The DataFrame of what `analyse` makes.
    pub(crate) fn frame(
        &self,
        parameters: &[(String, Expr)],
        analyse: impl FnOnce(&Binder) -> Result<Relation>,
    ) -> Result<DataFrame> {
        Ok(DataFrame::new(self, self.analyse(parameters, analyse)?))
    }

    pub(crate) fn analyse<T>(
        &self,
        parameters: &[(String, Expr)],
        analyse: impl FnOnce(&Binder) -> Result<T>,
    ) -> Result<T> {
        with_deep_stack(|| analyse(&Context::new(self, parameters).binder()))
    }

    pub(crate) fn planner(&self) -> Planner {
        Planner::new(self.context(), self.settings())
    }

    /// Runs a query, shows it in the web UI as `text`, and returns its steps too.
    pub(crate) fn execute<T>(
        &self,
        text: &str,
        body: impl FnOnce(&mut Planner) -> Result<T>,
    ) -> Result<(T, Vec<Step>)> {
        let (mut planner, start) = (self.planner(), Instant::now());
        let outcome = with_deep_stack(|| body(&mut planner));
        let (plan, error) = (planner.report(), outcome.as_ref().err().map(Error::to_string));
        self.context().record_query(QueryInfo {
            text: text.to_owned(),
            took: micros(start.elapsed()),
            error,
            plan: plan.clone(),
        });
        outcome.map(|value| (value, plan))
    }
}
