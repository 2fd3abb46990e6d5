//! Where rows come from.

use std::fmt;
use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion_common::Column;
use datafusion_common::tree_node::TreeNodeRecursion;
use datafusion_expr::{Expr, LogicalPlan};
use firesteel_engine::{Rdd, Size, StorageLevel};
use parking_lot::Mutex;

use super::{Demand, Planner, Rows};
use crate::Result;
use crate::analysis::Relation;
use crate::analysis::nodes::{Read, downcast};
use crate::formats::FileTable;
use crate::operators::simple::{Pass, Range};
use crate::operators::sort::standing_alone;
use crate::operators::{Batch, batches, chunks, size_of};

#[derive(Clone, Debug)]
pub enum Source {
    Files(Arc<FileTable>),
    /// Rows that the driver has.
    Local(RecordBatch),
    Range {
        start: i64,
        step: i64,
        count: u64,
        partitions: Option<usize>,
    },
    /// With its size, if that is known.
    Rdd(Rdd<Batch>, Option<Size>),
    Cached(Arc<Cached>),
    Mapped(Arc<Mapped>),
}

/// A relation, and what a program does with its rows.
pub struct Mapped {
    pub input: Relation,
    pub apply: Box<Mapping>,
}

type Mapping = dyn Fn(&Rdd<Batch>) -> Rdd<Batch> + Send + Sync;

impl fmt::Debug for Mapped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.input.fmt(f)
    }
}

/// A relation whose rows the executors keep once it has been computed.
#[derive(Debug)]
pub struct Cached {
    pub relation: Relation,
    level: StorageLevel,
    rows: Mutex<Option<(Rdd<Batch>, Size)>>,
}

impl Cached {
    pub fn new(relation: Relation, level: StorageLevel) -> Arc<Self> {
        Arc::new(Self { relation, level, rows: Mutex::default() })
    }

    pub fn size(&self) -> Option<Size> {
        self.rows.lock().as_ref().map(|(_, size)| *size)
    }

    /// Frees the rows. The next query computes them again.
    pub fn clear(&self) {
        self.rows.lock().take().iter().for_each(|(rdd, _)| rdd.unpersist());
    }
}

impl Source {
    /// What its rows are made of.
    pub fn input(&self) -> Option<&Relation> {
        match self {
            Self::Cached(cached) => Some(&cached.relation),
            Self::Mapped(mapped) => Some(&mapped.input),
            _ => None,
        }
    }
}

/// All that a plan reads, through caches and functions too.
pub fn sources(plan: &LogicalPlan) -> Vec<Source> {
    let mut found = Vec::new();
    let _ = plan.apply_with_subqueries(|node| {
        if let Some(Read { source, .. }) = downcast(node) {
            found.push(source.clone());
            found.extend(source.input().into_iter().flat_map(|input| sources(&input.plan)));
        }
        Ok(TreeNodeRecursion::Continue)
    });
    found
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Files(table) => write!(f, "{table}"),
            Self::Local(batch) => write!(f, "{} rows of the driver's", batch.num_rows()),
            Self::Range { start, step, count, .. } => write!(f, "{count} numbers from {start} by {step}"),
            Self::Rdd(rdd, _) => match rdd.checkpoint_path() {
                Some(path) => write!(f, "the checkpoint {}", path.display()),
                None => write!(f, "{rdd:?}"),
            },
            Self::Cached(_) => f.write_str("the cache"),
            Self::Mapped(_) => f.write_str("a function's results"),
        }
    }
}

impl Planner {
    pub(super) fn lower_read(&mut self, read: &Read, tests: &[&Expr], demand: &Demand) -> Result<Rows> {
        let rows = match read.source.clone() {
            Source::Files(table) => return self.scan(read, &table, tests, demand),
            Source::Local(batch) => self.local(batch, read.schema.columns())?,
            Source::Range { start, step, count, partitions } => {
                let partitions = partitions.unwrap_or(self.spark.default_parallelism());
                self.start(Err(partitions), Range { start, step, count, partitions }, &read.source)
            }
            Source::Rdd(rdd, _) => {
                self.start(if rdd.num_partitions() == 0 { Err(1) } else { Ok(&rdd) }, Pass, &read.source)
            }
            Source::Mapped(mapped) => {
                let rdd = (mapped.apply)(&self.packed(&mapped.input)?);
                self.start(Ok(&rdd), Pass, &read.source)
            }
            Source::Cached(cached) => {
                let rdd = self.fill(&cached)?;
                self.start(Ok(&rdd), Pass, &read.source)
            }
        };
        let types = read.schema.fields().iter().map(|field| field.data_type().clone()).collect();
        self.filter(Rows { columns: read.schema.columns(), types, ..rows }, tests, demand)
    }

    pub(super) fn local(&mut self, batch: RecordBatch, columns: Vec<Column>) -> Result<Rows> {
        let pieces = Batch(batch.clone()).pieces();
        let partitions = pieces.len().clamp(1, self.spark.default_parallelism());
        let rdd = self.spark.parallelize(pieces, partitions)?;
        let types = batch.columns().iter().map(|column| column.data_type().clone()).collect();
        Ok(Rows { columns, types, ..self.start(Ok(&rdd), Pass, Source::Local(batch)) })
    }

    /// The rows of a relation, with the columns that users see.
    pub fn rows_of(&mut self, relation: &Relation) -> Result<Rows> {
        self.plan(
            &relation.plan,
            &Vec::from_iter(relation.visible().filter_map(|column| column.value.expr.try_as_col().cloned())),
        )
    }

    /// The rows in batches that are fit to be kept: whole, and sharing nothing.
    pub fn packed(&mut self, relation: &Relation) -> Result<Rdd<Batch>> {
        let mut own = Self {
            steps: std::mem::take(&mut self.steps),
            tally: self.tally.clone(),
            ..Self::new(&self.spark, self.settings.clone())
        };
        let rows = own.rows_of(relation);
        self.steps = own.steps;
        Ok(rows?.rdd.map_chunks("pack", (), |_, _, _, input| Ok(chunks(standing_alone(batches(input))))))
    }

    pub fn fill(&mut self, cached: &Cached) -> Result<Rdd<Batch>> {
        let mut rows = cached.rows.lock();
        if let Some((rdd, _)) = &*rows {
            return Ok(rdd.clone());
        }
        let rdd = self.packed(&cached.relation)?.persist(cached.level);
        let sizes = rdd.run_job("cache", 0..rdd.num_partitions(), (), |(), _, input| {
            Ok(batches(input).map(|batch| Ok(size_of(&batch?))).sum::<Result<Size>>()?)
        })?;
        *rows = Some((rdd.clone(), sizes.into_iter().sum()));
        Ok(rdd)
    }
}
