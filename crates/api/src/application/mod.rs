//! A spec that has been checked, with its defaults filled in.

mod checks;
mod engine;
mod launch;
mod memory;
mod program;
mod properties;

use std::fmt;

use firesteel_contract::Conf;
use firesteel_contract::conf::keys;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::Invalid;
use crate::resource::{
    DriverSpec, Engine, ExecutorSpec, Language, PodFields, RestartPolicy, SparkApplicationSpec, StringMap,
};

pub use launch::{Launch, Process, Site};
pub use memory::Memory;
pub use program::{Example, Program};

/// An application that can be launched.
#[derive(Clone, Debug)]
pub struct Application {
    /// The resource's name.
    pub name: String,
    /// Its namespace.
    pub namespace: String,
    /// Its UID, which all its attempts share.
    pub uid: String,
    /// How many of those have succeeded.
    pub successes: u32,
    /// Its own labels.
    pub labels: StringMap,
    /// The spec, less the two roles.
    pub spec: SparkApplicationSpec,
    /// `spec.driver`.
    pub driver: DriverSpec,
    /// `spec.executor`.
    pub executor: ExecutorSpec,
    /// What runs it.
    pub engine: Engine,
    /// What the driver runs.
    pub program: Program,
    /// `sparkConf`, with every field that Spark has a setting for.
    pub conf: Conf,
    /// How many executors start.
    pub instances: u32,
    /// The fields that are set and have no effect, each with the reason.
    pub warnings: Vec<String>,
    driver_memory: Memory,
    executor_memory: Memory,
}

/// The two kinds of process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Runs the program and schedules its tasks.
    Driver,
    /// Runs tasks.
    Executor,
}

impl Role {
    /// Both, the driver first.
    pub const ALL: [Self; 2] = [Self::Driver, Self::Executor];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Driver { "driver" } else { "executor" })
    }
}

impl Application {
    /// Checks a spec. `r_engine` runs an R application that names no engine and does not need the JVM.
    pub fn new(
        metadata: &ObjectMeta,
        mut spec: SparkApplicationSpec,
        r_engine: Engine,
    ) -> Result<Self, Invalid> {
        let (driver, executor) =
            (spec.driver.take().unwrap_or_default(), spec.executor.take().unwrap_or_default());
        let generated = || Some(format!("{}x", metadata.generate_name.as_ref()?));
        let mut application = Self {
            name: metadata.name.clone().or_else(generated).unwrap_or_default(),
            namespace: metadata.namespace.clone().unwrap_or_else(|| "default".into()),
            uid: metadata.uid.clone().unwrap_or_default(),
            successes: 0,
            labels: metadata.labels.clone().unwrap_or_default(),
            engine: engine::choose(&spec, r_engine)?,
            program: Program::of(&spec)?,
            spec,
            driver,
            executor,
            conf: Conf::default(),
            instances: 0,
            warnings: Vec::new(),
            driver_memory: Memory::default(),
            executor_memory: Memory::default(),
        };
        checks::all(&application)?;
        application.conf = properties::of(&application)?;
        application.instances = properties::initial_executors(&application)?;
        application.driver_memory = Memory::of(&application, Role::Driver)?;
        application.executor_memory = Memory::of(&application, Role::Executor)?;
        engine::check(&application)?;
        application.warnings = engine::idle_fields(&application);
        Ok(application)
    }

    /// Its language. `spark-submit` goes by the file's ending, and so must a manifest with the wrong `type`.
    pub fn language(&self) -> Language {
        match &self.program {
            _ if self.engine == Engine::Native => self.spec.language,
            Program::File(file) if file.ends_with(".py") => Language::Python,
            Program::File(file) if file.ends_with(".R") || file.ends_with(".r") => Language::R,
            Program::Source(_) => self.spec.language,
            _ => Language::Java,
        }
    }

    /// The memory that a pod has beyond the heap, as a share of that, where no setting says.
    pub fn default_overhead_factor(&self) -> f64 {
        if matches!(self.language(), Language::Python | Language::R) { 0.4 } else { 0.1 }
    }

    /// The fields of one role.
    pub fn fields(&self, role: Role) -> &PodFields {
        match role {
            Role::Driver => &self.driver.pod,
            Role::Executor => &self.executor.pod,
        }
    }

    /// The memory of one of the role's pods.
    pub fn memory(&self, role: Role) -> Memory {
        match role {
            Role::Driver => self.driver_memory,
            Role::Executor => self.executor_memory,
        }
    }

    /// The value of a setting, if it has one.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.conf.0.get(key).map(String::as_str)
    }

    /// The value of `spark.kubernetes.ROLE.KEY`.
    pub fn role_setting(&self, role: Role, key: &str) -> Option<&str> {
        self.setting(&format!("spark.kubernetes.{role}.{key}"))
    }

    /// The secrets that its settings and variables spell out.
    pub fn redaction(&self) -> firesteel_contract::Redaction {
        let mut redaction = firesteel_contract::Redaction::default();
        // A pattern that only Java reads leaves the usual names.
        let _ = redaction.learn(&self.conf);
        let variables = Role::ALL.into_iter().flat_map(|role| self.fields(role).variables());
        variables.for_each(|(name, value)| redaction.learn_variable(name, value));
        redaction
    }

    /// The restart policy, which is `Never` if the spec has none.
    pub fn restart_policy(&self) -> RestartPolicy {
        self.spec.restart_policy.clone().unwrap_or_default()
    }

    /// How many executors may crash before the attempt fails.
    pub fn max_executor_failures(&self) -> u32 {
        let configured = self.conf.get(keys::EXECUTOR_MAX_FAILURES).ok().flatten();
        let bound = self.conf.if_dynamic(keys::MAX_EXECUTORS).ok().flatten();
        configured.map_or(bound.map_or(self.instances, u32::from).saturating_mul(2).max(3), u32::from)
    }
}
