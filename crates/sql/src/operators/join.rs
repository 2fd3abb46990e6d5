//! Joins. In DataFusion's terms the side that is held is the left one, and the side that streams past it the right.

use std::sync::Arc;

use arrow::compute::SortOptions;
use arrow::datatypes::SchemaRef;
use datafusion_common::{JoinSide, JoinType, NullEquality};
use datafusion_physical_expr::{PhysicalExprRef, PhysicalSortExpr};
use datafusion_physical_plan::joins::utils::{ColumnIndex, JoinFilter};
use datafusion_physical_plan::joins::{HashJoinExec, NestedLoopJoinExec, PartitionMode, SortMergeJoinExec};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::bridge::{self, Plan};
use super::sort::{sorted, standing_alone};
use super::{Batches, Layout, Operator, Scalar, Work};
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Join {
    pub held: Layout,
    pub streamed: Layout,
    /// A [`JoinType`], by name.
    pub kind: String,
    /// Of the held side and of the streamed one.
    pub keys: Vec<(Scalar, Scalar)>,
    pub null_equals_null: bool,
    /// What else a pair must pass, and the columns that it uses, among those of both sides.
    pub test: Option<(Scalar, Vec<usize>)>,
    pub kept: Vec<usize>,
    pub method: Method,
    /// The plan of a broadcast, which holds the table for all of an executor's tasks.
    #[serde(skip)]
    pub shared: Arc<Mutex<Option<Plan>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Method {
    /// Every task holds the same rows, and gives none for those that it does not match.
    Broadcast,
    Hash,
    /// Both sides are sorted, so neither need fit in memory.
    Merge,
}

impl Operator for Join {
    const NAME: &str = "join";

    fn run(self: Arc<Self>, Work { task, partition, input, other }: Work) -> Result<Batches> {
        let (held, streamed) = (self.held.schema(), bridge::port(0, self.streamed.schema())?);
        match self.method {
            Method::Broadcast if !self.keys.is_empty() => {
                let plan = match &mut *self.shared.lock() {
                    Some(plan) => plan.clone(),
                    none => none
                        .insert(self.plan(
                            bridge::held(other.collect::<Result<_>>()?, held)?,
                            streamed,
                            partition,
                        )?)
                        .clone(),
                };
                bridge::run(plan, &task, vec![input], false)
            }
            Method::Merge => {
                let plan = self.plan(bridge::port(1, held)?, streamed, partition)?;
                let joined =
                    bridge::run(plan, &task, vec![standing_alone(input), standing_alone(other)], true)?;
                Ok(Box::new(joined.map(move |batch| Ok(batch?.project(&self.kept)?))))
            }
            _ => bridge::run(
                self.plan(bridge::held(other.collect::<Result<_>>()?, held)?, streamed, partition)?,
                &task,
                vec![input],
                false,
            ),
        }
    }
}

impl Join {
    fn plan(&self, held: Plan, streamed: Plan, partition: usize) -> Result<Plan> {
        let (kind, schemas) =
            (self.kind.parse::<JoinType>().map_err(Error::from)?, [held.schema(), streamed.schema()]);
        let pair = |(a, b): &(Scalar, Scalar)| {
            Ok((a.physical(&schemas[0], partition)?, b.physical(&schemas[1], partition)?))
        };
        let keys = self.keys.iter().map(pair).collect::<Result<Vec<_>>>()?;
        let test = self
            .test
            .as_ref()
            .map(|(test, columns)| filter(test, columns, &schemas, partition))
            .transpose()?;
        let nulls = if self.null_equals_null {
            NullEquality::NullEqualsNull
        } else {
            NullEquality::NullEqualsNothing
        };
        let kept = Some(self.kept.clone());
        Ok(match self.method {
            _ if keys.is_empty() => Arc::new(NestedLoopJoinExec::try_new(held, streamed, test, &kind, kept)?),
            Method::Merge => {
                let order = |side: fn(&(PhysicalExprRef, PhysicalExprRef)) -> &PhysicalExprRef| {
                    keys.iter().map(side).cloned().map(PhysicalSortExpr::new_default).collect()
                };
                let (held, streamed) = (
                    sorted(held, order(|pair| &pair.0), None),
                    sorted(streamed, order(|pair| &pair.1), None),
                );
                Arc::new(SortMergeJoinExec::try_new(
                    held,
                    streamed,
                    keys.clone(),
                    test,
                    kind,
                    vec![SortOptions::default(); keys.len()],
                    nulls,
                )?)
            }
            _ => Arc::new(HashJoinExec::try_new(
                held,
                streamed,
                keys,
                test,
                &kind,
                kept,
                PartitionMode::CollectLeft,
                nulls,
                false,
            )?),
        })
    }
}

fn filter(
    test: &Scalar,
    columns: &[usize],
    [held, streamed]: &[SchemaRef; 2],
    partition: usize,
) -> Result<JoinFilter> {
    let place = |column: &usize| match column.checked_sub(held.fields().len()) {
        Some(index) => (ColumnIndex { index, side: JoinSide::Right }, streamed.field(index).data_type()),
        None => (ColumnIndex { index: *column, side: JoinSide::Left }, held.field(*column).data_type()),
    };
    let (places, types): (Vec<_>, Vec<_>) = columns.iter().map(place).unzip();
    let schema = Layout::new(types).schema();
    Ok(JoinFilter::new(test.physical(&schema, partition)?, places, schema))
}
