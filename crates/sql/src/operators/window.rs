//! Window functions, over rows that are sorted by partition and then by order. One partition is held at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, RecordBatch};
use arrow::datatypes::{DataType, SchemaRef};
use datafusion_common::ScalarValue;
use datafusion_expr::function::AccumulatorArgs;
use datafusion_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, Signature, Volatility, WindowFrame, WindowFrameBound,
    WindowFrameUnits, WindowFunctionDefinition,
};
use datafusion_physical_expr::PhysicalExprRef;
use datafusion_physical_expr::aggregate::AggregateFunctionExpr;
use datafusion_physical_expr::window::WindowExpr;
use datafusion_physical_plan::windows::create_window_expr;
use serde::{Deserialize, Serialize};

use super::aggregate::Call;
use super::shuffle::concatenate;
use super::simple::evaluate;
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
                None => Arc::new(AggregateUDF::from(Recomputed(
                    call.physical(0, schema, partition)?,
                    Signature::variadic_any(Volatility::Immutable),
                )))
                .into(),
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

/// An aggregate that is computed anew for each frame that slides. To take values back out of a total would leave
/// rounding errors, and a NaN, behind.
#[derive(Debug)]
struct Recomputed(Arc<AggregateFunctionExpr>, Signature);

#[derive(Debug)]
struct Sliding {
    aggregate: Arc<AggregateFunctionExpr>,
    /// The arguments of the frame's rows, as they came.
    parts: VecDeque<Vec<ArrayRef>>,
}

impl PartialEq for Recomputed {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Recomputed {}

impl std::hash::Hash for Recomputed {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl AggregateUDFImpl for Recomputed {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        &self.1
    }

    fn return_type(&self, _: &[DataType]) -> datafusion_common::Result<DataType> {
        Ok(self.0.field().data_type().clone())
    }

    fn accumulator(&self, _: AccumulatorArgs) -> datafusion_common::Result<Box<dyn Accumulator>> {
        Ok(Box::new(Sliding { aggregate: self.0.clone(), parts: VecDeque::new() }))
    }
}

impl Accumulator for Sliding {
    fn update_batch(&mut self, values: &[ArrayRef]) -> datafusion_common::Result<()> {
        // Joined as they come, so that a frame is a few long parts.
        let mut part = values.to_vec();
        while let Some(last) = self.parts.pop_back_if(|last| last[0].len() <= part[0].len()) {
            part = last
                .iter()
                .zip(&part)
                .map(|(a, b)| arrow::compute::concat(&[a, b]))
                .collect::<Result<_, _>>()?;
        }
        self.parts.push_back(part);
        Ok(())
    }

    fn retract_batch(&mut self, values: &[ArrayRef]) -> datafusion_common::Result<()> {
        let mut rows = values[0].len();
        while let Some(first) = self.parts.pop_front_if(|first| first[0].len() <= rows) {
            rows -= first[0].len();
        }
        self.parts
            .front_mut()
            .into_iter()
            .flatten()
            .for_each(|array| *array = array.slice(rows, array.len() - rows));
        Ok(())
    }

    fn supports_retract_batch(&self) -> bool {
        true
    }

    fn evaluate(&mut self) -> datafusion_common::Result<ScalarValue> {
        let mut total = self.aggregate.create_accumulator()?;
        self.parts.iter().try_for_each(|part| total.update_batch(part))?;
        total.evaluate()
    }

    fn size(&self) -> usize {
        size_of_val(self)
    }

    fn state(&mut self) -> datafusion_common::Result<Vec<ScalarValue>> {
        datafusion_common::internal_err!("a frame has no state to merge")
    }

    fn merge_batch(&mut self, _: &[ArrayRef]) -> datafusion_common::Result<()> {
        self.state().map(drop)
    }
}
