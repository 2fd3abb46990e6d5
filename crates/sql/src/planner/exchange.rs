//! Ends a stage, and chooses how the next reads it.

use std::ops::Range;

use datafusion_common::Column;
use firesteel_engine::{Exchange, Size, Slice};
use itertools::Itertools;

use super::{Planner, Rows};
use crate::Result;
use crate::operators::shuffle::Route;
use crate::operators::{Batch, batches};

/// Less than this is not worth a task of its own.
const LEAST_TASK_BYTES: u64 = 256 << 10;
const MAX_BUCKETS: usize = 4096;

/// The output of a stage that has run.
#[derive(Clone)]
pub struct Shuffled {
    exchange: Exchange<Batch>,
    /// Their columns, and their step.
    pub rows: Rows,
}

impl Shuffled {
    pub fn size(&self) -> Size {
        self.exchange.sizes().iter().copied().sum()
    }

    /// Of each bucket.
    pub fn bytes(&self) -> Vec<u64> {
        self.exchange.sizes().iter().map(|size| size.bytes + size.rows).collect()
    }

    pub fn maps(&self) -> usize {
        self.exchange.maps()
    }

    pub fn read(&self, slices: Vec<Slice>) -> Rows {
        Rows { rdd: self.exchange.read(slices), hashed_by: Vec::new(), ..self.rows.clone() }
    }

    /// A partition for each run of buckets.
    pub fn buckets(&self, runs: impl IntoIterator<Item = Range<usize>>) -> Rows {
        self.read(runs.into_iter().map(|buckets| Slice { buckets, maps: 0..self.maps() }).collect())
    }

    /// A partition for each bucket.
    pub fn apart(&self) -> Rows {
        self.buckets((0..self.exchange.sizes().len()).map(|bucket| bucket..bucket + 1))
    }

    pub fn whole(&self) -> Rows {
        self.buckets(Some(0..self.exchange.sizes().len()))
    }

    /// Some buckets in up to so many pieces, each from some of the map tasks.
    pub fn pieces(&self, buckets: Range<usize>, pieces: usize) -> impl Iterator<Item = Slice> + use<> {
        let (maps, pieces) = (self.maps(), pieces.clamp(1, self.maps().max(1)));
        (0..pieces).map(move |piece| Slice {
            buckets: buckets.clone(),
            maps: maps * piece / pieces..maps * (piece + 1) / pieces,
        })
    }
}

impl Planner {
    pub(super) fn shuffle(&mut self, rows: Rows, route: Route, buckets: usize) -> Result<Shuffled> {
        let routed = rows.rdd.map_chunks("route", (route, buckets), |how, _, partition, input| {
            let (mut input, mut turn) = (batches(input), partition);
            let next = move || {
                how.0
                    .next(&mut input, how.1, partition, &mut turn)
                    .map(|pieces| Some(pieces).filter(|pieces| !pieces.is_empty()))
                    .map_err(Into::into)
                    .transpose()
            };
            Ok(Box::new(std::iter::from_fn(next)))
        });
        let mut shuffled = Shuffled { exchange: routed.exchange(buckets)?, rows };
        let size = shuffled.size();
        let detail =
            format!("{} tasks, {buckets} buckets, {} KiB", shuffled.maps(), size.bytes.div_ceil(1024));
        shuffled.rows.step = self.counted_step("exchange", detail, shuffled.rows.step, size.rows);
        Ok(shuffled)
    }

    /// Runs the stage, and keeps its rows in order.
    pub(super) fn hold(&mut self, rows: Rows) -> Result<Shuffled> {
        self.shuffle(rows, Route::Together, 1)
    }

    /// The rows in one partition, in order.
    pub(super) fn single(&mut self, rows: Rows) -> Result<Rows> {
        if rows.partitions() == 1 { Ok(rows) } else { Ok(self.hold(rows)?.whole()) }
    }

    /// How many buckets a shuffle of about this size gets. To merge them later is cheap, and to split them is not.
    pub(super) fn buckets(&self, bytes: f64) -> usize {
        let cores = self.spark.default_parallelism();
        let wanted =
            ((2.0 * bytes / self.settings.partition_bytes as f64) as usize).max(2 * cores).min(MAX_BUCKETS);
        self.settings.shuffle_partitions.unwrap_or(wanted.next_multiple_of(cores))
    }

    /// What each task should read, of so many bytes in all.
    pub(super) fn goal(&self, bytes: u64) -> u64 {
        let (cores, most) = (self.spark.default_parallelism() as u64, self.settings.partition_bytes);
        bytes.div_ceil(bytes.div_ceil(cores * most).max(1) * cores).max(LEAST_TASK_BYTES).min(most)
    }

    /// Runs of buckets that each hold about a task's worth.
    pub(super) fn merged(&self, bytes: &[u64]) -> Vec<Range<usize>> {
        runs(bytes, self.goal(bytes.iter().sum()))
    }

    /// The rows by their buckets, which are of these columns.
    pub(super) fn grouped(&self, shuffled: &Shuffled, hashed_by: Vec<Column>) -> Rows {
        Rows { hashed_by, ..shuffled.buckets(self.merged(&shuffled.bytes())) }
    }

    /// The rows in as many partitions as they are worth, by no column.
    pub(super) fn spread(&self, shuffled: &Shuffled) -> Rows {
        let bytes = shuffled.bytes();
        let total = bytes.iter().sum();
        shuffled
            .read(shuffled.pieces(0..bytes.len(), u64::div_ceil(total, self.goal(total)) as usize).collect())
    }
}

/// Cuts a list of sizes into one run or more, each as near to `goal` as its last item lets it be.
pub fn runs(sizes: &[u64], goal: u64) -> Vec<Range<usize>> {
    let (mut edges, mut filled) = (vec![0], 0);
    for (index, size) in sizes.iter().enumerate() {
        if filled > 0 && filled + size / 2 > goal {
            edges.push(index);
            filled = 0;
        }
        filled += size;
    }
    edges.into_iter().chain([sizes.len()]).tuple_windows().map(|(start, end)| start..end).collect()
}
