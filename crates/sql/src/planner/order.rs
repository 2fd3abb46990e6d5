//! Sorts, limits, and the partitions that users ask for.

use datafusion_expr::{FetchType, SkipType};
use itertools::Itertools;

use super::Source;
use super::exchange::Shuffled;
use super::{Demand, Planner, Rows};
use crate::analysis::nodes::{Arrange, Read, downcast};
use crate::operators::concatenate;
use crate::operators::shuffle::{Route, sortable};
use crate::operators::simple::{Limit, evaluate};
use crate::operators::sort::Sort;
use crate::operators::{Batch, Scalar, SortKey, batch_of, batches};
use crate::syntax::tree::Spread;
use crate::values::arrays::take;
use crate::{Error, Result};

const SAMPLES_PER_BUCKET: u64 = 100;

impl Planner {
    pub(super) fn lower_sort(&mut self, sort: &datafusion_expr::Sort, demand: &Demand) -> Result<Rows> {
        let mut rows = self.narrowed(&sort.input, &demand.and(sort.expr.iter().map(|key| &key.expr)))?;
        let operator =
            Sort { input: rows.layout(), keys: SortKey::all(&sort.expr, &rows.columns)?, fetch: sort.fetch };
        if rows.partitions() > 1 {
            if sort.fetch.is_some() {
                rows = self.then(rows, operator.clone(), "within each partition");
            }
            let held = self.hold(rows)?;
            let (bytes, buckets) = (held.size().bytes, self.buckets(held.size().bytes as f64));
            rows = held.whole();
            if sort.fetch.is_none() && bytes > 2 * self.goal(0) {
                let ranged = self.ranged(&held, &operator.keys, buckets)?;
                rows = self.grouped(&ranged, Vec::new());
            }
        }
        let rows = self.then(rows, operator, sort.expr.iter().join(", "));
        Ok(if let Some(fetch) = sort.fetch { self.limit(rows, 0, fetch) } else { rows })
    }

    fn ranged(&mut self, held: &Shuffled, keys: &[SortKey], buckets: usize) -> Result<Shuffled> {
        let route = match held.size().rows {
            0 => Route::Together,
            _ => Route::Range(keys.to_vec(), self.bucket_starts(held, keys, buckets)?),
        };
        self.shuffle(self.spread(held), route, buckets)
    }

    /// Keys that cut the rows into even buckets, from a sample of every so many.
    fn bucket_starts(&self, held: &Shuffled, keys: &[SortKey], buckets: usize) -> Result<Batch> {
        let (rdd, stride) =
            (self.spread(held).rdd, held.size().rows.div_ceil(SAMPLES_PER_BUCKET * buckets as u64) as usize);
        let values = Vec::from_iter(keys.iter().map(|key| key.value.clone()));
        let samples = rdd.run_job(
            "sample",
            0..rdd.num_partitions(),
            (values, stride),
            |(values, stride), task, input| {
                let mut skipped = 0;
                let sample = |batch: Result<arrow::array::RecordBatch>| {
                    let batch = batch?;
                    let rows = Vec::from_iter((skipped..batch.num_rows()).step_by(*stride));
                    skipped = skipped + rows.len() * stride - batch.num_rows();
                    let picked = batch
                        .columns()
                        .iter()
                        .map(|column| take(column, rows.iter().copied().map(Some)))
                        .collect::<Result<_>>()?;
                    let picked = batch_of(picked, rows.len())?;
                    batch_of(
                        evaluate(
                            &Scalar::each_physical(values, picked.schema_ref(), task.partition())?,
                            &picked,
                        )?,
                        rows.len(),
                    )
                };
                Ok(concatenate(&batches(input).map(sample).collect::<Result<Vec<_>>>()?)?.map(Batch))
            },
        )?;
        let sample = concatenate(&Vec::from_iter(samples.into_iter().flatten().map(|batch| batch.0)))?
            .ok_or_else(|| Error::other("the sample is empty"))?;
        let bytes = sortable(keys, sample.columns())?;
        let order = Vec::from_iter((0..sample.num_rows()).sorted_by_key(|row| bytes.row(*row)));
        let starts = sample.columns().iter().map(|column| {
            take(column, (1..buckets).map(|bucket| Some(order[order.len() * bucket / buckets])))
        });
        batch_of(starts.collect::<Result<_>>()?, buckets - 1).map(Batch)
    }

    pub(super) fn lower_limit(&mut self, limit: &datafusion_expr::Limit, demand: &Demand) -> Result<Rows> {
        let (SkipType::Literal(skip), FetchType::Literal(fetch)) =
            (limit.get_skip_type()?, limit.get_fetch_type()?)
        else {
            return Err(Error::unsupported("a LIMIT that is not constant"));
        };
        let (mut rows, fetch) = (self.narrowed(&limit.input, &demand.and([]))?, fetch.unwrap_or(usize::MAX));
        let needed = skip.saturating_add(fetch);
        // One task opens each partition only once it has read those before.
        if self.estimator.rows(&limit.input) / rows.partitions() as f64 > 4.0 * needed as f64
            && is_plain(&limit.input)
        {
            rows.rdd = rows.rdd.coalesce(1);
        } else if rows.partitions() > 1 {
            rows = self.limit(rows, 0, needed);
        }
        let rows = self.single(rows)?;
        Ok(self.limit(rows, skip, fetch))
    }

    fn limit(&mut self, rows: Rows, skip: usize, fetch: usize) -> Rows {
        self.then(
            rows,
            Limit { skip, fetch },
            if skip == 0 { fetch.to_string() } else { format!("{fetch} after {skip}") },
        )
    }

    pub(super) fn lower_arrange(&mut self, arrange: &Arrange, demand: &Demand) -> Result<Rows> {
        let below = demand.and(arrange.keys.iter().chain(arrange.order.iter().map(|key| &key.expr)));
        let mut rows = self.narrowed(&arrange.input, &below)?;
        let hashed_by = arrange
            .keys
            .iter()
            .rev()
            .skip(1)
            .map(|key| key.try_as_col().cloned())
            .collect::<Option<_>>()
            .unwrap_or_default();
        match (arrange.partitions, Scalar::all(&arrange.keys, &rows.columns)?.pop()) {
            (Some(partitions), _) if arrange.spread == Spread::Coalesce => {
                rows.rdd = rows.rdd.coalesce(partitions)
            }
            (partitions, _) if arrange.spread == Spread::Range => {
                let (keys, held) = (SortKey::all(&arrange.order, &rows.columns)?, self.hold(rows)?);
                let partitions = partitions.unwrap_or(self.buckets(held.size().bytes as f64));
                rows = self.ranged(&held, &keys, partitions)?.apart();
            }
            (Some(partitions), None) => {
                // A task that runs again must deal its rows out in the same order.
                if partitions > 1 && !is_repeatable(&arrange.input) {
                    let valued = (0..rows.columns.len()).filter(|column| !rows.types[*column].is_null());
                    let keys = valued.map(Scalar::column).map(SortKey::ascending).collect();
                    let sort = Sort { input: rows.layout(), keys, fetch: None };
                    rows = self.then(rows, sort, "to deal them out");
                }
                rows = self.shuffle(rows, Route::Even, partitions)?.apart();
            }
            (Some(partitions), Some(hash)) => {
                rows = Rows { hashed_by, ..self.shuffle(rows, Route::Remainder(hash), partitions)?.apart() };
            }
            (None, Some(hash)) => {
                let shuffled = self.shuffle(
                    rows,
                    Route::Remainder(hash),
                    self.buckets(self.estimator.bytes(&arrange.input, &below)),
                )?;
                rows = self.grouped(&shuffled, hashed_by);
            }
            _ => {}
        }
        if arrange.order.is_empty() {
            return Ok(rows);
        }
        let sort =
            Sort { input: rows.layout(), keys: SortKey::all(&arrange.order, &rows.columns)?, fetch: None };
        Ok(self.then(rows, sort, arrange.order.iter().join(", ")))
    }
}

/// Whether each partition has its rows in one order, however often it is computed.
fn is_repeatable(plan: &datafusion_expr::LogicalPlan) -> bool {
    use datafusion_expr::LogicalPlan::{Filter, Projection};
    match (plan, downcast::<Read>(plan)) {
        (Projection(_) | Filter(_), _) => is_repeatable(plan.inputs()[0]),
        (_, read) => read.is_some_and(|read| {
            matches!(read.source, Source::Files(_) | Source::Local(_) | Source::Range { .. })
        }),
    }
}

/// Whether every row that is read comes out, so that the estimate is no guess.
fn is_plain(plan: &datafusion_expr::LogicalPlan) -> bool {
    plan.inputs().is_empty()
        || matches!(plan, datafusion_expr::LogicalPlan::Projection(projection) if is_plain(&projection.input))
}
