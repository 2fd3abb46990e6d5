use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion_common::Column;
use datafusion_expr::Expr;
use datafusion_expr::expr::NullTreatment;
use datafusion_physical_expr::aggregate::{AggregateExprBuilder, AggregateFunctionExpr};
use datafusion_physical_plan::ExecutionPlan;
use datafusion_physical_plan::aggregates::{AggregateExec, AggregateMode, PhysicalGroupBy};
use serde::{Deserialize, Serialize};

use super::{Batches, Layout, Operator, Scalar, Work, bridge};
use crate::functions::aggregator;
use crate::{Error, Result};

/// Its output is the keys, and then the aggregates.
#[derive(Clone, Serialize, Deserialize)]
pub struct Aggregate {
    /// Of the rows that are aggregated, in every phase.
    pub input: Layout,
    pub keys: Vec<Scalar>,
    pub calls: Vec<Call>,
    pub phase: Phase,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Phase {
    /// From rows to results, where each group lies in one partition.
    Whole,
    /// From rows to the states of the aggregates.
    Partial,
    /// From those states to results.
    Final,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub args: Vec<Scalar>,
    pub filter: Option<Scalar>,
    pub is_distinct: bool,
    pub ignores_nulls: bool,
}

impl Call {
    pub fn new(expr: &Expr, columns: &[Column]) -> Result<Self> {
        let (name, args, filter, is_distinct, nulls) = match expr {
            Expr::Alias(alias) => return Self::new(&alias.expr, columns),
            Expr::AggregateFunction(call) => (
                call.func.name(),
                &call.params.args,
                &call.params.filter,
                call.params.distinct,
                call.params.null_treatment,
            ),
            Expr::WindowFunction(call) => {
                (call.fun.name(), &call.params.args, &call.params.filter, false, call.params.null_treatment)
            }
            _ => return Err(Error::unsupported(format!("{expr} as an aggregate"))),
        };
        let (args, filter) = (
            Scalar::all(args, columns)?,
            filter.as_ref().map(|test| Scalar::new(test, columns)).transpose()?,
        );
        Ok(Self {
            name: name.to_owned(),
            args,
            filter,
            is_distinct,
            ignores_nulls: nulls == Some(NullTreatment::IgnoreNulls),
        })
    }

    pub fn physical(
        &self,
        index: usize,
        schema: &SchemaRef,
        partition: usize,
    ) -> Result<Arc<AggregateFunctionExpr>> {
        let builder = AggregateExprBuilder::new(
            aggregator(&self.name)?,
            Scalar::each_physical(&self.args, schema, partition)?,
        );
        let builder = builder.schema(schema.clone()).alias(format!("aggregate {index}"));
        Ok(Arc::new(builder.with_distinct(self.is_distinct).with_ignore_nulls(self.ignores_nulls).build()?))
    }
}

impl Operator for Aggregate {
    const NAME: &str = "aggregate";

    fn run(self: Arc<Self>, Work { task, partition, input, .. }: Work) -> Result<Batches> {
        let schema = self.input.schema();
        let keys = Scalar::each_physical(&self.keys, &schema, partition)?.into_iter().enumerate();
        let keys =
            PhysicalGroupBy::new_single(keys.map(|(index, key)| (key, format!("key {index}"))).collect());
        let calls = self
            .calls
            .iter()
            .enumerate()
            .map(|(index, call)| call.physical(index, &schema, partition))
            .collect::<Result<Vec<_>>>()?;
        let filter =
            |call: &Call| call.filter.as_ref().map(|test| test.physical(&schema, partition)).transpose();
        let filters = self.calls.iter().map(filter).collect::<Result<_>>()?;
        let mode =
            if matches!(self.phase, Phase::Whole) { AggregateMode::Single } else { AggregateMode::Partial };
        let mut plan = AggregateExec::try_new(
            mode,
            keys.clone(),
            calls.clone(),
            filters,
            bridge::port(0, schema.clone())?,
            schema.clone(),
        )?;
        if matches!(self.phase, Phase::Final) {
            let (states, filters) = (bridge::port(0, plan.schema())?, vec![None; calls.len()]);
            plan = AggregateExec::try_new(
                AggregateMode::Final,
                keys.as_final(),
                calls,
                filters,
                states,
                schema,
            )?;
        }
        // With no keys there is one group, and nothing to spill.
        bridge::run(Arc::new(plan), &task, vec![input], !self.keys.is_empty())
    }
}
