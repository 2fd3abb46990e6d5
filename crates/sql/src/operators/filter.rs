use std::sync::Arc;

use arrow::array::{Array, AsArray, BooleanArray, RecordBatch, UInt32Array};
use arrow::buffer::BooleanBuffer;
use arrow::compute::filter_record_batch;
use arrow::datatypes::DataType;
use datafusion_physical_expr::PhysicalExprRef;
use serde::{Deserialize, Serialize};

use super::key_set::KeySet;
use super::{Batches, Layout, Operator, Scalar, Work, batch_of};
use crate::Result;
use crate::values::arrays::natives;

/// A set of keys is given up if, of this many rows, it has removed under a tenth.
const TRIAL_ROWS: usize = 1 << 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct Filter {
    pub input: Layout,
    /// Columns, and what a later join can match them with. To pass a row that these would remove is harmless.
    pub key_sets: Vec<(usize, Arc<KeySet>)>,
    /// Each sees only the rows that passed those before it.
    pub tests: Vec<Scalar>,
    /// The columns that it passes on.
    pub kept: Vec<usize>,
}

enum Check {
    Keys { column: usize, set: Arc<KeySet>, seen: usize, passed: usize },
    Test(PhysicalExprRef),
}

/// A [`Filter`] in one task.
pub struct Sieve {
    checks: Vec<Check>,
    kept: Vec<usize>,
}

impl Filter {
    /// The same checks, for [`Sieve::passing`].
    pub fn numbering(self) -> Self {
        let input = self.input.schema();
        let types = input.fields().iter().map(|field| field.data_type()).chain([&DataType::UInt32]);
        Self { input: Layout::new(types), kept: vec![input.fields().len()], ..self }
    }

    pub fn open(&self, partition: usize) -> Result<Sieve> {
        let keys = self.key_sets.iter().map(|(column, set)| Check::Keys {
            column: *column,
            set: set.clone(),
            seen: 0,
            passed: 0,
        });
        let tests =
            Scalar::each_physical(&self.tests, &self.input.schema(), partition)?.into_iter().map(Check::Test);
        Ok(Sieve { checks: keys.chain(tests).collect(), kept: self.kept.clone() })
    }
}

impl Operator for Filter {
    const NAME: &str = "filter";

    fn run(self: Arc<Self>, work: Work) -> Result<Batches> {
        let mut sieve = self.open(work.partition)?;
        Ok(Box::new(work.input.map(move |batch| sieve.apply(batch?))))
    }
}

impl Sieve {
    /// The numbers of the rows that pass a [`Filter::numbering`].
    pub fn passing(&mut self, batch: &RecordBatch) -> Result<Vec<usize>> {
        let numbers = Arc::new(UInt32Array::from_iter_values(0..batch.num_rows() as u32));
        let kept = self.apply(batch_of([batch.columns(), &[numbers]].concat(), batch.num_rows())?)?;
        Ok(natives::<u32>(kept.column(0)).iter().map(|row| *row as usize).collect())
    }

    /// Rows are moved only once, unless so few are left that later checks gain by it, or one fails.
    pub fn apply(&mut self, mut batch: RecordBatch) -> Result<RecordBatch> {
        let mut pending = None::<BooleanBuffer>;
        let settle = |batch: &RecordBatch, mask: Option<BooleanBuffer>| {
            mask.map_or(Ok(batch.clone()), |mask| filter_record_batch(batch, &mask.into()))
        };
        for check in &mut self.checks {
            if pending.as_ref().is_some_and(|mask| mask.count_set_bits() < mask.len() / 16) {
                batch = settle(&batch, pending.take())?;
            }
            let passed = match check.test(&batch) {
                Err(_) if pending.is_some() => {
                    batch = settle(&batch, pending.take())?;
                    check.test(&batch)?
                }
                passed => passed?,
            };
            pending = pending.into_iter().chain(passed).reduce(|a, b| &a & &b);
        }
        Ok(settle(&batch.project(&self.kept)?, pending)?)
    }
}

impl Check {
    /// The rows that pass, unless all do.
    fn test(&mut self, batch: &RecordBatch) -> Result<Option<BooleanBuffer>> {
        let trues = |verdicts: &BooleanArray| {
            verdicts.nulls().map_or(verdicts.values().clone(), |nulls| nulls.inner() & verdicts.values())
        };
        Ok(match self {
            _ if batch.num_rows() == 0 => None,
            Self::Keys { seen, passed, .. } if *seen > TRIAL_ROWS && *passed > *seen / 10 * 9 => None,
            Self::Keys { column, set, seen, passed } => {
                let mask = trues(&set.test(batch.column(*column))?);
                (*seen, *passed) = (*seen + mask.len(), *passed + mask.count_set_bits());
                Some(mask)
            }
            Self::Test(test) => match test.evaluate(batch)?.into_array(batch.num_rows())? {
                unknown if unknown.data_type().is_null() => Some(BooleanBuffer::new_unset(batch.num_rows())),
                verdicts => Some(trues(verdicts.as_boolean())),
            },
        })
    }
}
