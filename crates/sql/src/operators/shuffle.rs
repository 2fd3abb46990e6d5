//! The map side of a shuffle: which bucket each row goes to.

use arrow::array::{ArrayRef, UInt32Array};
use arrow::compute::take_record_batch;
use arrow::row::{RowConverter, Rows, SortField};
use datafusion_common::hash_utils::{RandomState, create_hashes};
use serde::{Deserialize, Serialize};

use super::gather;
use super::simple::evaluate;
use super::{BATCH_ROWS, Batch, Batches, Scalar, SortKey, compact};
use crate::Result;
use crate::values::arrays::natives;

#[derive(Clone, Serialize, Deserialize)]
pub enum Route {
    /// To the one bucket.
    Together,
    Hash(Vec<Scalar>),
    /// By the remainder of an `INT`.
    Remainder(Scalar),
    /// In turn.
    Even,
    /// By the keys that each bucket but the first starts at.
    Range(Vec<SortKey>, Batch),
}

/// Equal values have equal hashes in every process of the application.
pub fn hashes(keys: &[ArrayRef], rows: usize) -> Result<Vec<u64>> {
    let mut hashes = vec![0; rows];
    create_hashes(keys, &RandomState::with_seed(0x5f1e_57ee), &mut hashes)?;
    Ok(hashes)
}

/// The keys as bytes that are in their order.
pub fn sortable(keys: &[SortKey], values: &[ArrayRef]) -> Result<Rows> {
    let field = |(key, values): (&SortKey, &ArrayRef)| {
        SortField::new_with_options(
            values.data_type().clone(),
            arrow::compute::SortOptions::new(key.is_descending, key.nulls_first),
        )
    };
    Ok(RowConverter::new(keys.iter().zip(values).map(field).collect())?.convert_columns(values)?)
}

impl Route {
    /// The next pieces of the input with their buckets, or none at its end. `turn` counts the rows dealt out.
    pub fn next(
        &self,
        input: &mut Batches,
        buckets: usize,
        partition: usize,
        turn: &mut usize,
    ) -> Result<Vec<(usize, Batch)>> {
        let Some(batch) = gather(input, buckets * BATCH_ROWS)? else { return Ok(Vec::new()) };
        let values =
            |keys: &[Scalar]| evaluate(&Scalar::each_physical(keys, batch.schema_ref(), partition)?, &batch);
        let targets: Vec<usize> = match self {
            Self::Hash(keys) if buckets > 1 => {
                let bucket = |hash: u64| (((hash >> 32) * buckets as u64) >> 32) as usize;
                hashes(&values(keys)?, batch.num_rows())?.into_iter().map(bucket).collect()
            }
            Self::Remainder(number) if buckets > 1 => {
                let numbers = natives::<i32>(&values(std::slice::from_ref(number))?[0]);
                numbers.iter().map(|number| i64::from(*number).rem_euclid(buckets as i64) as usize).collect()
            }
            Self::Even if buckets > 1 => {
                let first = std::mem::replace(turn, *turn + batch.num_rows());
                (first..*turn).map(|turn| turn % buckets).collect()
            }
            Self::Range(keys, Batch(starts)) => {
                let own =
                    sortable(keys, &values(&Vec::from_iter(keys.iter().map(|key| key.value.clone())))?)?;
                let starts = sortable(keys, starts.columns())?;
                let starts = Vec::from_iter(&starts);
                own.iter().map(|row| starts.partition_point(|start| *start <= row)).collect()
            }
            _ => return Ok(vec![(0, Batch(compact(&batch)?))]),
        };
        let mut rows = vec![Vec::new(); buckets];
        targets.into_iter().zip(0u32..).for_each(|(bucket, row)| rows[bucket].push(row));
        let piece = |(bucket, rows): (usize, Vec<u32>)| {
            let piece = if batch.num_columns() == 0 {
                batch.slice(0, rows.len())
            } else {
                take_record_batch(&batch, &UInt32Array::from(rows))?
            };
            Ok((bucket, Batch(compact(&piece)?)))
        };
        rows.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty()).map(piece).collect()
    }
}
