use std::sync::Arc;

use datafusion_physical_expr::{LexOrdering, PhysicalSortExpr};
use datafusion_physical_plan::sorts::sort::SortExec;
use serde::{Deserialize, Serialize};

use super::bridge::{self, Plan};
use super::shuffle::gather;
use super::{BATCH_ROWS, Batches, Layout, Operator, SortKey, Work, compact, produce};
use crate::Result;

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

    fn run(self: Arc<Self>, work: Work) -> Result<Batches> {
        let (schema, fetch) =
            (self.input.schema(), self.fetch.filter(|fetch| (1..=MAX_TOP_ROWS).contains(fetch)));
        let plan = sorted(
            bridge::port(0, schema.clone())?,
            SortKey::each_physical(&self.keys, &schema, work.partition)?,
            fetch,
        );
        let input = if fetch.is_some() { work.input } else { standing_alone(work.input) };
        bridge::run(plan, &work.task, vec![input], fetch.is_none())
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
