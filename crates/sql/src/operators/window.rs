//! Window functions, over rows that are sorted by partition and then by order. One partition is held at a time.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion_expr::{
    AggregateUDF, WindowFrame, WindowFrameBound, WindowFrameUnits, WindowFunctionDefinition,
};
use datafusion_physical_expr::PhysicalExprRef;
use datafusion_physical_expr::window::WindowExpr;
use datafusion_physical_plan::windows::create_window_expr;
use serde::{Deserialize, Serialize};

use super::aggregate::Call;
use super::concatenate;
use super::simple::evaluate;
use super::sliding::Recomputed;
use super::{BATCH_ROWS, Batches, Layout, Literal, Operator, Scalar, SortKey, Work, batch_of, produce};
use crate::Result;
use crate::functions::{aggregator, window_function};

/// Its output is its input, and then the calls.
#[derive(Clone, Serialize, Deserialize)]
pub struct Window {
    pub input: Layout,
    pub partition_by: Vec<Scalar>,
    pub order_by: Vec<SortKey>,
    pub calls: Vec<(Call, Frame)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Frame {
    counts_rows: bool,
    /// For the start and the end: whether it precedes the row, and by how much, unless it is the row.
    bounds: [Option<(bool, Literal)>; 2],
}

impl From<&WindowFrame> for Frame {
    fn from(frame: &WindowFrame) -> Self {
        let bounds = [&frame.start_bound, &frame.end_bound].map(|bound| match bound {
            WindowFrameBound::CurrentRow => None,
            WindowFrameBound::Preceding(distance) => Some((true, Literal(distance.clone()))),
            WindowFrameBound::Following(distance) => Some((false, Literal(distance.clone()))),
        });
        Self { counts_rows: frame.units == WindowFrameUnits::Rows, bounds }
    }
}

impl From<&Frame> for WindowFrame {
    fn from(frame: &Frame) -> Self {
        let [start, end] = frame.bounds.clone().map(|bound| match bound {
            None => WindowFrameBound::CurrentRow,
            Some((true, Literal(distance))) => WindowFrameBound::Preceding(distance),
            Some((false, Literal(distance))) => WindowFrameBound::Following(distance),
        });
        Self::new_bounds(
            if frame.counts_rows { WindowFrameUnits::Rows } else { WindowFrameUnits::Range },
            start,
            end,
        )
    }
}

impl Operator for Window {
    const NAME: &str = "window";

    fn run(self: Arc<Self>, Work { partition, input, .. }: Work) -> Result<Batches> {
        let schema = self.input.schema();
        let keys = Scalar::each_physical(&self.partition_by, &schema, partition)?;
        let calls = self
            .calls
            .iter()
            .map(|(call, frame)| self.physical(call, frame.into(), &schema, partition))
            .collect::<Result<Vec<_>>>()?;
        let computed = whole_partitions(input, keys.clone()).map(move |batch| {
            let batch = batch?;
            let partitions = ranges(&keys, &batch)?
                .into_iter()
                .map(|range| batch.slice(range.start, range.len()))
                .collect::<Vec<_>>();
            let mut columns = batch.columns().to_vec();
            for call in &calls {
                let parts = partitions
                    .iter()
                    .map(|partition| call.evaluate(partition))
                    .collect::<Result<Vec<_>, _>>()?;
                columns.push(arrow::compute::concat(&Vec::from_iter(parts.iter().map(AsRef::as_ref)))?);
            }
            let (batch, rows) = (batch_of(columns, batch.num_rows())?, batch.num_rows());
            Result::<_>::Ok(
                (0..rows)
                    .step_by(2 * BATCH_ROWS)
                    .map(move |first| batch.slice(first, (rows - first).min(2 * BATCH_ROWS))),
            )
        });
        Ok(Box::new(itertools::Itertools::flatten_ok(computed)))
    }
}

impl Window {
    fn physical(
        &self,
        call: &Call,
        frame: WindowFrame,
        schema: &SchemaRef,
        partition: usize,
    ) -> Result<Arc<dyn WindowExpr>> {
        let function: WindowFunctionDefinition =
            match window_function(&call.name).filter(|_| call.filter.is_none()) {
                Some(function) => function.into(),
                None if frame.is_ever_expanding() || call.name == "count" => aggregator(&call.name)?.into(),
                None => {
                    Arc::new(AggregateUDF::from(Recomputed::new(call.physical(0, schema, partition)?))).into()
                }
            };
        let (args, order) = (
            Scalar::each_physical(&call.args, schema, partition)?,
            SortKey::each_physical(&self.order_by, schema, partition)?,
        );
        let filter = call.filter.as_ref().map(|test| test.physical(schema, partition)).transpose()?;
        Ok(create_window_expr(
            &function,
            call.name.clone(),
            &args,
            &[],
            &order,
            frame.into(),
            schema.clone(),
            call.ignores_nulls,
            false,
            filter,
        )?)
    }
}

/// The runs of rows that have equal keys.
pub fn ranges(keys: &[PhysicalExprRef], batch: &RecordBatch) -> Result<Vec<std::ops::Range<usize>>> {
    if keys.is_empty() {
        return Ok(Vec::from_iter(Some(0..batch.num_rows())));
    }
    Ok(arrow::compute::partition(&evaluate(keys, batch)?)?.ranges())
}

/// Batches that no partition reaches out of.
fn whole_partitions(mut input: Batches, keys: Vec<PhysicalExprRef>) -> Batches {
    let mut held = Vec::new();
    produce(move || {
        while let Some(batch) = input.next().transpose()? {
            let last = ranges(&keys, &batch)?.pop().unwrap_or_default();
            if last.start > 0 {
                held.push(batch.slice(0, last.start));
                return concatenate(&std::mem::replace(&mut held, vec![batch.slice(last.start, last.len())]));
            }
            let seam = held
                .last()
                .map(|before: &RecordBatch| {
                    concatenate(&[before.slice(before.num_rows() - 1, 1), batch.slice(0, 1)])
                })
                .transpose()?;
            if seam.flatten().map(|seam| ranges(&keys, &seam)).transpose()?.is_some_and(|runs| runs.len() > 1)
            {
                return concatenate(&std::mem::replace(&mut held, vec![batch]));
            }
            held.push(batch);
        }
        concatenate(&std::mem::take(&mut held))
    })
}
