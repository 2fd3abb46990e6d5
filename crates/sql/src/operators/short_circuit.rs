//! `AND`, `OR` and `coalesce`. Spark computes a later argument only for the rows that are still undecided, so
//! `x <> 0 AND 1 / x > 2` never fails. To compute it for all is faster, so that is tried first.

use std::fmt;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch};
use arrow::compute::kernels::zip::zip;
use arrow::compute::{and_kleene, is_null, or_kleene};
use arrow::datatypes::{DataType, Schema};
use datafusion_common::Result;
use datafusion_expr::ColumnarValue;
use datafusion_physical_expr::{PhysicalExpr, PhysicalExprRef};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lazy {
    And,
    Or,
    Coalesce,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ShortCircuit {
    pub kind: Lazy,
    pub args: Vec<PhysicalExprRef>,
}

impl ShortCircuit {
    fn undecided(&self, so_far: &ArrayRef) -> Result<BooleanArray> {
        let unknown = is_null(so_far)?;
        Ok(match self.kind {
            Lazy::Coalesce => unknown,
            Lazy::And => (so_far.as_boolean().values() | unknown.values()).into(),
            Lazy::Or => (&!so_far.as_boolean().values() | unknown.values()).into(),
        })
    }
}

impl PhysicalExpr for ShortCircuit {
    fn data_type(&self, schema: &Schema) -> Result<DataType> {
        self.args[0].data_type(schema)
    }

    fn nullable(&self, _: &Schema) -> Result<bool> {
        Ok(true)
    }

    fn evaluate(&self, batch: &RecordBatch) -> Result<ColumnarValue> {
        let rows = batch.num_rows();
        let mut so_far = self.args[0].evaluate(batch)?.into_array(rows)?;
        for arg in &self.args[1..] {
            let undecided = self.undecided(&so_far)?;
            let next = match undecided.true_count() {
                0 => break,
                few if few < rows / 16 => arg.evaluate_selection(batch, &undecided),
                _ => arg.evaluate(batch).or_else(|_| arg.evaluate_selection(batch, &undecided)),
            };
            let next = next?.into_array(rows)?;
            so_far = match self.kind {
                Lazy::And => Arc::new(and_kleene(so_far.as_boolean(), next.as_boolean())?),
                Lazy::Or => Arc::new(or_kleene(so_far.as_boolean(), next.as_boolean())?),
                Lazy::Coalesce if next.data_type().is_null() => next,
                Lazy::Coalesce => zip(&undecided, &next, &so_far)?,
            };
        }
        Ok(so_far.into())
    }

    fn children(&self) -> Vec<&PhysicalExprRef> {
        self.args.iter().collect()
    }

    fn with_new_children(self: Arc<Self>, args: Vec<PhysicalExprRef>) -> Result<PhysicalExprRef> {
        Ok(Arc::new(Self { kind: self.kind, args }))
    }

    fn fmt_sql(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl fmt::Display for ShortCircuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({})", self.kind, self.args.iter().format(", "))
    }
}
