//! A stage as far as it is planned, and the record of its steps.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::AddAssign;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::DataType;
use datafusion_common::Column;
use firesteel_engine::{Accumulator, Chunks, Rdd, TaskContext};
use firesteel_telemetry::event;
use serde::{Deserialize, Serialize};

use super::Planner;
use crate::Result;
use crate::operators::simple::Pass;
use crate::operators::{Batch, Layout, Operator, Work, batches, chunks};

/// A plan with more is shown only this far.
const SHOWN_STEPS: usize = 2000;

#[derive(Clone)]
pub struct Rows {
    pub rdd: Rdd<Batch>,
    pub(super) columns: Vec<Column>,
    pub(super) types: Vec<DataType>,
    /// Rows that are equal in these columns are in one partition. With none, nothing is known.
    pub(super) hashed_by: Vec<Column>,
    /// The step that gave them.
    pub(super) step: usize,
}

pub struct Step {
    name: &'static str,
    detail: String,
    inputs: Vec<usize>,
}

/// The rows that each step has given.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally(BTreeMap<usize, u64>);

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        other.0.into_iter().for_each(|(step, rows)| *self.0.entry(step).or_default() += rows);
    }
}

impl Rows {
    pub fn layout(&self) -> Layout {
        Layout::new(&self.types)
    }

    pub(super) fn partitions(&self) -> usize {
        self.rdd.num_partitions()
    }

    /// Records that the last operator has passed on only these columns.
    pub(super) fn keeping(self, kept: &[usize]) -> Self {
        let (columns, types) =
            kept.iter().map(|index| (self.columns[*index].clone(), self.types[*index].clone())).unzip();
        Self { columns, types, ..self }
    }

    /// Whether rows that are equal in these columns are in one partition.
    pub(super) fn is_grouped_by(&self, keys: &[&Column]) -> bool {
        self.partitions() == 1
            || !self.hashed_by.is_empty() && self.hashed_by.iter().all(|column| keys.contains(&column))
    }
}

type Counter = Option<(Accumulator<Tally>, usize)>;

pub fn apply<O: Operator>(
    input: &Rdd<Batch>,
    other: Option<&Rdd<Batch>>,
    operator: O,
    counter: Counter,
) -> Rdd<Batch> {
    fn run<O: Operator>(
        captured: Arc<(Arc<O>, Counter)>,
        task: &TaskContext,
        partition: usize,
        input: Chunks<Batch>,
        other: Chunks<Batch>,
    ) -> firesteel_engine::Result<Chunks<Batch>> {
        let output = captured.0.clone().run(Work {
            task: task.clone(),
            partition,
            input: batches(input),
            other: batches(other),
        })?;
        let count = move |batch: &Result<RecordBatch>| {
            let rows = batch.as_ref().map(RecordBatch::num_rows);
            if let (Some((tally, step)), Ok(rows)) = (&captured.1, rows) {
                tally.add(Tally(BTreeMap::from([(*step, rows as u64)])));
            }
            !matches!(rows, Ok(0))
        };
        Ok(chunks(Box::new(output.filter(count))))
    }
    let captured = (Arc::new(operator), counter);
    match other {
        Some(other) => input.map_chunks_beside(other, O::NAME, captured, run),
        None => input.map_chunks(O::NAME, captured, |captured, task, partition, input| {
            run(captured, task, partition, input, Box::new(std::iter::empty()))
        }),
    }
}

impl Planner {
    /// Records a step, and returns what counts its rows.
    pub(super) fn step(
        &mut self,
        name: &'static str,
        detail: impl Display,
        inputs: Vec<usize>,
    ) -> (usize, Counter) {
        self.steps.push(Step { name, detail: detail.to_string(), inputs });
        (self.steps.len() - 1, Some((self.tally.clone(), self.steps.len() - 1)))
    }

    /// Records a step whose rows the driver has counted.
    pub(super) fn counted_step(
        &mut self,
        name: &'static str,
        detail: impl Display,
        input: usize,
        rows: u64,
    ) -> usize {
        let (step, _) = self.step(name, detail, vec![input]);
        self.tally.add(Tally(BTreeMap::from([(step, rows)])));
        step
    }

    /// Adds an operator. The caller corrects the columns, if it changes them.
    pub fn then<O: Operator>(&mut self, rows: Rows, operator: O, detail: impl Display) -> Rows {
        let (step, counter) = self.step(O::NAME, detail, vec![rows.step]);
        Rows { rdd: apply(&rows.rdd, None, operator, counter), step, ..rows }
    }

    /// Rows that start with an operator, on `input` or else on that many empty partitions.
    pub(super) fn start<O: Operator>(
        &mut self,
        input: Result<&Rdd<Batch>, usize>,
        operator: O,
        detail: impl Display,
    ) -> Rows {
        let empty = |partitions: usize| {
            self.spark
                .range(0..0, partitions)
                .map_chunks("start", (), |_, _, _, _| Ok(Box::new(std::iter::empty()) as Chunks<Batch>))
        };
        let input = input.map_or_else(empty, Rdd::clone);
        let (step, counter) = self.step(O::NAME, detail, Vec::new());
        Rows {
            rdd: apply(&input, None, operator, counter),
            columns: Vec::new(),
            types: Vec::new(),
            hashed_by: Vec::new(),
            step,
        }
    }

    pub(super) fn union(&mut self, inputs: Vec<Rows>) -> Result<Rows> {
        let (step, counter) = self.step("union", "", inputs.iter().map(|input| input.step).collect());
        let all = itertools::Itertools::tree_reduce(inputs.iter().map(|input| input.rdd.clone()), |a, b| {
            a.union(&b)
        });
        let first =
            inputs.into_iter().next().zip(all).ok_or_else(|| crate::Error::other("a union has no inputs"));
        first.map(|(first, all)| Rows {
            rdd: apply(&all, None, Pass, counter),
            step,
            hashed_by: Vec::new(),
            ..first
        })
    }

    /// The steps that have run, each before its inputs. Those of subqueries come last.
    pub fn report(&self) -> Vec<event::Step> {
        let (rows, mut shown) = (self.tally.value().unwrap_or_default().0, vec![false; self.steps.len()]);
        let (mut report, mut stack) =
            (Vec::new(), Vec::from_iter((0..self.steps.len()).map(|step| (step, 0))));
        while let Some((index, depth)) = stack.pop().filter(|_| report.len() < SHOWN_STEPS) {
            let (Step { name, detail, inputs }, is_repeated) =
                (&self.steps[index], std::mem::replace(&mut shown[index], true));
            if !is_repeated || depth > 0 {
                let detail = if is_repeated { "as above".into() } else { detail.clone() };
                report.push(event::Step {
                    depth,
                    name: (*name).into(),
                    detail,
                    rows: rows.get(&index).copied().unwrap_or(0),
                });
            }
            stack.extend(inputs.iter().rev().filter(|_| !is_repeated).map(|input| (*input, depth + 1)));
        }
        report
    }
}
