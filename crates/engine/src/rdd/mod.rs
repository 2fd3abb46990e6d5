//! The [`Rdd`] type and its operators, one family to a file. All are built on two constructors:
//! [`Rdd::define`] here, for a narrow step, and `map_side`, for a wide one.

mod actions;
mod by_key;
mod cache;
mod checkpoint;
mod exchange;
mod folds;
mod job;
mod join;
mod narrow;
mod numbering;
mod objects;
mod parallelize;
mod pipe;
mod rebalance;
mod repartition;
mod sample;
mod sort;
mod source;
mod statistics;
mod text;
mod two_inputs;
mod whole_files;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::executor::Compute;
use crate::ids::RddId;
use crate::lineage::{AnyCompute, Code, Dependency, Node, Recipe};
use crate::partitioner::Partitioning;
use crate::record::deferring_error;
use crate::{Chunks, Data, Portable, Result, SparkContext, TaskContext};

pub use exchange::{Exchange, Size, Slice};
pub use source::{Place, Source};
pub use statistics::Stats;

/// A resilient distributed dataset: records of type `T` in partitions, and the way to compute them.
///
/// Operators such as [`map`](Self::map) only describe a new dataset. An action such as
/// [`collect`](Self::collect) computes one. Clones are cheap and are the same dataset.
#[must_use = "an RDD computes nothing until an action runs on it"]
pub struct Rdd<T> {
    spark: SparkContext,
    node: Arc<Node>,
    record: PhantomData<fn() -> T>,
}

/// What the driver knows about a new RDD.
struct Shape {
    name: &'static str,
    partitions: usize,
    partitioning: Option<Partitioning>,
}

impl Shape {
    fn new(name: &'static str, partitions: usize) -> Self {
        Self { name, partitions, partitioning: None }
    }

    fn keyed(name: &'static str, partitioning: &Partitioning) -> Self {
        Self { name, partitions: partitioning.partitions(), partitioning: Some(partitioning.clone()) }
    }
}

/// An RDD as the executors name it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
struct Handle<T>(RddId, PhantomData<fn() -> T>);

impl<T: Data> Handle<T> {
    fn read(&self, task: &TaskContext, partition: usize) -> Result<Chunks<T>> {
        task.read(self.0, partition)
    }

    /// Several partitions as one. Each is opened only when the one before has been read.
    fn read_each(&self, task: &TaskContext, partitions: Range<usize>) -> Chunks<T> {
        let (rdd, task) = (self.clone(), task.clone());
        Box::new(partitions.flat_map(move |partition| deferring_error(rdd.read(&task, partition))))
    }
}

/// A recipe whose `compute` method is the given closure, with `state` sent along.
fn recipe<T: Data, S: Data>(
    dependencies: Vec<Dependency>,
    state: S,
    compute: impl Fn(&S, &TaskContext, usize) -> Result<Chunks<T>> + Portable,
) -> Recipe {
    let compute = Code::new(state, move |state| {
        let compute: Compute<T> = Box::new(move |task, partition| compute(&state, task, partition));
        Box::new(compute) as AnyCompute
    });
    Recipe::new(compute, dependencies)
}

impl<T: Data> Rdd<T> {
    fn define(spark: &SparkContext, shape: Shape, recipe: Recipe) -> Self {
        Self::define_as(spark.next_rdd(), spark, shape, recipe)
    }

    fn define_as(id: RddId, spark: &SparkContext, shape: Shape, recipe: Recipe) -> Self {
        let node = Node::new(id, shape.name, shape.partitions, shape.partitioning, recipe);
        Self { spark: spark.clone(), node: Arc::new(node), record: PhantomData }
    }

    /// Defines an RDD with two parents. Ids mean nothing outside their context, so both must share one.
    fn combined_with<U, R: Data>(&self, other: &Rdd<U>, shape: Shape, mut recipe: Recipe) -> Rdd<R> {
        if !std::ptr::eq(self.spark.process(), other.spark.process()) {
            recipe.compute.shipped = Err(format!("{} was given RDDs of two different contexts", shape.name));
        }
        Rdd::define(&self.spark, shape, recipe)
    }

    fn handle(&self) -> Handle<T> {
        Handle(self.node.id, PhantomData)
    }

    fn one_to_one(&self) -> Dependency {
        Dependency::Narrow { parent: self.node.clone(), start: Some(0) }
    }

    fn whole(&self) -> Dependency {
        Dependency::Narrow { parent: self.node.clone(), start: None }
    }

    /// The context that the dataset belongs to.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..9, 1).context().app_id(), spark.app_id());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn context(&self) -> &SparkContext {
        &self.spark
    }

    /// The dataset's number within its context.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_ne!(spark.range(0..9, 1).id(), spark.range(0..9, 1).id());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn id(&self) -> u64 {
        self.node.id.0
    }

    /// How many partitions the dataset has. Each is one task in a job.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..9, 3).num_partitions(), 3);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn num_partitions(&self) -> usize {
        self.node.partitions
    }

    /// Gives the dataset a name for [`to_debug_string`](Self::to_debug_string).
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert!(spark.range(0..9, 1).set_name("digits").to_debug_string().contains("digits"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn set_name(&self, name: impl Into<String>) -> Self {
        self.node.state.lock().label = Some(name.into());
        self.clone()
    }

    /// The name from [`set_name`](Self::set_name).
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..9, 1).set_name("digits").name().as_deref(), Some("digits"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn name(&self) -> Option<String> {
        self.node.state.lock().label.clone()
    }

    /// The lineage, a dataset to a line. Each shuffle starts a new level.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let text = spark.range(0..9, 3).repartition(2).cache().to_debug_string();
    /// assert_eq!(text, "repartition[1] (2 partitions, MemoryOnly)\n+- range[0] (3 partitions)\n");
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn to_debug_string(&self) -> String {
        self.node.describe()
    }
}

impl<T> Clone for Rdd<T> {
    fn clone(&self) -> Self {
        Self { spark: self.spark.clone(), node: self.node.clone(), record: PhantomData }
    }
}

impl<T> fmt::Debug for Rdd<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rdd[{}] at {} ({} partitions)", self.node.id, self.node.name, self.node.partitions)
    }
}
