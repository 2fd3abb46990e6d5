use std::sync::Arc;

use datafusion_physical_expr::{LexOrdering, PhysicalSortExpr};
use datafusion_physical_plan::sorts::sort::SortExec;
use serde::{Deserialize, Serialize};

use super::bridge::{self, Plan};
use super::gather;
use super::{BATCH_ROWS, Batches, Layout, Operator, Scalar, SortKey, Work, batch_of, compact, produce};
use crate::Result;
use arrow::array::UInt64Array;
use arrow::datatypes::DataType;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sort {
    pub input: Layout,
    pub keys: Vec<SortKey>,
    /// How many of the first rows are wanted.
    pub fetch: Option<usize>,
}

/// More rows than these are sorted and cut, since only a sort can spill.
const MAX_TOP_ROWS: usize = 1 << 17;

impl Operator for Sort {
    const NAME: &str = "sort";

    /// Rows that tie stay in their order, as they do in Spark. Each is given its number as a last key.
    fn run(self: Arc<Self>, work: Work) -> Result<Batches> {
        let (input, fetch) =
            (self.input.schema(), self.fetch.filter(|fetch| (1..=MAX_TOP_ROWS).contains(fetch)));
        let width = input.fields().len();
        let schema =
            Layout::new(input.fields().iter().map(|field| field.data_type()).chain([&DataType::UInt64]))
                .schema();
        let keys = [&self.keys[..], &[SortKey::ascending(Scalar::column(width))]].concat();
        let plan = sorted(
            bridge::port(0, schema.clone())?,
            SortKey::each_physical(&keys, &schema, work.partition)?,
            fetch,
        );
        let (input, mut numbers) =
            (if fetch.is_some() { work.input } else { standing_alone(work.input) }, 0..);
        let numbered = input.map(move |batch| {
            let batch = batch?;
            let numbers = Arc::new(UInt64Array::from_iter_values(numbers.by_ref().take(batch.num_rows())));
            batch_of([batch.columns(), &[numbers]].concat(), batch.num_rows())
        });
        let output = bridge::run(plan, &work.task, vec![Box::new(numbered)], fetch.is_none())?;
        Ok(Box::new(output.map(move |batch| {
            batch.and_then(|batch| batch_of(batch.columns()[..width].to_vec(), batch.num_rows()))
        })))
    }
}

pub fn sorted(input: Plan, keys: Vec<PhysicalSortExpr>, fetch: Option<usize>) -> Plan {
    match LexOrdering::new(keys) {
        Some(keys) => Arc::new(SortExec::new(keys, input).with_fetch(fetch)),
        None => input,
    }
}

/// A sort counts all the memory that a batch refers to, so each should refer only to its own.
pub fn standing_alone(mut input: Batches) -> Batches {
    produce(move || gather(&mut input, BATCH_ROWS)?.as_ref().map(compact).transpose())
}
