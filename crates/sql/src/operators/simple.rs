//! The operators that hold no rows.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch};
use datafusion_physical_expr::PhysicalExprRef;
use serde::{Deserialize, Serialize};

use super::{BATCH_ROWS, Batches, Layout, Operator, Scalar, Work, batch_of, produce};
use crate::Result;
use crate::values::arrays::{Lists, take};

#[derive(Clone, Serialize, Deserialize)]
pub struct Project {
    pub input: Layout,
    pub values: Vec<Scalar>,
}

impl Operator for Project {
    const NAME: &str = "project";

    fn run(self: Arc<Self>, work: Work) -> Result<Batches> {
        let values = Scalar::each_physical(&self.values, &self.input.schema(), work.partition)?;
        Ok(Box::new(work.input.map(move |batch| {
            let batch = batch?;
            batch_of(evaluate(&values, &batch)?, batch.num_rows())
        })))
    }
}

pub fn evaluate(values: &[PhysicalExprRef], batch: &RecordBatch) -> Result<Vec<ArrayRef>> {
    values.iter().map(|value| Ok(value.evaluate(batch)?.into_array(batch.num_rows())?)).collect()
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Limit {
    pub skip: usize,
    pub fetch: usize,
}

impl Operator for Limit {
    const NAME: &str = "limit";

    fn run(self: Arc<Self>, mut work: Work) -> Result<Batches> {
        let Self { mut skip, mut fetch } = *self;
        Ok(produce(move || {
            let Some(batch) = (fetch > 0).then(|| work.input.next()).flatten().transpose()? else {
                return Ok(None);
            };
            let skipped = skip.min(batch.num_rows());
            let kept = fetch.min(batch.num_rows() - skipped);
            (skip, fetch) = (skip - skipped, fetch - kept);
            Ok(Some(batch.slice(skipped, kept)))
        }))
    }
}

/// A row for each element of one column's array.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Unnest {
    pub column: usize,
    /// Whether an empty array, or none, gives a row with NULL.
    pub is_outer: bool,
}

impl Operator for Unnest {
    const NAME: &str = "unnest";

    fn run(self: Arc<Self>, mut work: Work) -> Result<Batches> {
        let mut pending: Batches = Box::new(std::iter::empty());
        Ok(produce(move || {
            loop {
                if let Some(batch) = pending.next() {
                    return batch.map(Some);
                }
                let Some(batch) = work.input.next().transpose()? else { return Ok(None) };
                let (lists, Self { column, is_outer }) = (Lists::new(batch.column(self.column))?, *self);
                let elements = lists.elements.clone();
                let mut places = (0..batch.num_rows()).flat_map(move |row| {
                    let range = lists.get(row).unwrap_or_default();
                    let filler = (is_outer && range.is_empty()).then_some(None);
                    range.map(Some).chain(filler).map(move |element| (row, element))
                });
                pending = produce(move || {
                    let places = Vec::from_iter(places.by_ref().take(BATCH_ROWS));
                    let pick = |(index, array): (usize, &ArrayRef)| match index == column {
                        true => take(&elements, places.iter().map(|(_, element)| *element)),
                        false => take(array, places.iter().map(|(row, _)| Some(*row))),
                    };
                    (!places.is_empty())
                        .then(|| {
                            batch_of(
                                batch.columns().iter().enumerate().map(pick).collect::<Result<_>>()?,
                                places.len(),
                            )
                        })
                        .transpose()
                });
            }
        }))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Range {
    pub start: i64,
    pub step: i64,
    pub count: u64,
    pub partitions: usize,
}

impl Operator for Range {
    const NAME: &str = "range";

    fn run(self: Arc<Self>, work: Work) -> Result<Batches> {
        let edge =
            |partition: usize| (u128::from(self.count) * partition as u128 / self.partitions as u128) as u64;
        let (first, end) = (edge(work.partition), edge(work.partition + 1));
        Ok(Box::new((first..end).step_by(BATCH_ROWS).map(move |from| {
            let indices = from..end.min(from + BATCH_ROWS as u64);
            let ids = Int64Array::from_iter_values(
                indices.map(|index| self.start.wrapping_add(index.cast_signed().wrapping_mul(self.step))),
            );
            let rows = ids.len();
            batch_of(vec![Arc::new(ids)], rows)
        })))
    }
}

/// Passes its input on. It makes a step of the plan, with its count of rows, of something that another RDD does.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pass;

impl Operator for Pass {
    const NAME: &str = "read";

    fn run(self: Arc<Self>, work: Work) -> Result<Batches> {
        Ok(work.input)
    }
}
