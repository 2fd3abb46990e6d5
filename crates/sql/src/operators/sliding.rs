//! Aggregates over a frame that slides.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef};
use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;
use datafusion_expr::function::AccumulatorArgs;
use datafusion_expr::{Accumulator, AggregateUDFImpl, Signature, Volatility};
use datafusion_physical_expr::aggregate::AggregateFunctionExpr;

use crate::Result;

/// An aggregate that is computed anew for each frame that slides. To take values back out of a total would leave
/// rounding errors, and a NaN, behind.
#[derive(Debug)]
pub struct Recomputed(Arc<AggregateFunctionExpr>, Signature);

impl Recomputed {
    pub fn new(aggregate: Arc<AggregateFunctionExpr>) -> Self {
        Self(aggregate, Signature::variadic_any(Volatility::Immutable))
    }
}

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
