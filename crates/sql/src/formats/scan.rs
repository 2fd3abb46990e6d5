//! A task's reading of its share of a table's files.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use firesteel_engine::TaskContext;
use firesteel_engine::files::{Entry, Files};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::probe::{Probe, Prober};
use super::{Format, Options, csv, json, orc, parquet, text};
use crate::Result;
use crate::operators::filter::Filter;
use crate::operators::{Batch, Batches, Literal, Operator, Work, batch_of};
use crate::types::Field;
use crate::values::arrays::take;

#[derive(Clone, Serialize, Deserialize)]
pub struct Scan {
    pub options: Options,
    /// The columns that the files hold, and which of them are read.
    pub stored: Vec<Field>,
    pub wanted: Vec<usize>,
    /// The further columns, with a row for each file.
    pub constants: Batch,
    pub files: Vec<Entry>,
    pub tasks: Vec<Vec<Split>>,
    pub spans: Vec<Span>,
    pub filter: Filter,
    pub probe: Option<Probe>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Split {
    pub file: usize,
    pub range: Range<u64>,
}

/// A row whose stored column is outside these bounds will not pass the filter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Span {
    pub column: usize,
    pub least: Option<Literal>,
    pub greatest: Option<Literal>,
}

/// Some of a file's bytes, and what is wanted of them.
pub struct Part<'a> {
    pub files: Files,
    /// Unless it is the driver that reads.
    pub task: Option<&'a TaskContext>,
    pub file: &'a Entry,
    pub range: Range<u64>,
    pub options: &'a Options,
    pub stored: &'a [Field],
    pub wanted: &'a [usize],
    pub spans: &'a [Span],
    pub prober: Option<Rc<Prober>>,
}

impl Part<'_> {
    pub fn fields(&self) -> Vec<Field> {
        self.wanted.iter().map(|index| self.stored[*index].clone()).collect()
    }
}

impl Scan {
    pub fn part<'a>(&'a self, split: &Split, task: &'a TaskContext) -> Part<'a> {
        let (file, range) = (&self.files[split.file], split.range.clone());
        if self.options.format != Format::Parquet {
            task.measure(|metrics| metrics.input_bytes += range.end.min(file.len) - range.start);
        }
        Part {
            files: task.files(),
            task: Some(task),
            file,
            range,
            options: &self.options,
            stored: &self.stored,
            wanted: &self.wanted,
            spans: &self.spans,
            prober: None,
        }
    }
}

impl Operator for Scan {
    const NAME: &str = "scan";

    fn run(self: Arc<Self>, Work { task, partition, .. }: Work) -> Result<Batches> {
        let mut sieve = self.filter.open(partition)?;
        let prober =
            self.probe.as_ref().map(|probe| probe.open(&self.filter, partition).map(Rc::new)).transpose()?;
        let splits = self.tasks[partition].clone().into_iter().map(move |split| {
            let read = match self.options.format {
                Format::Parquet => parquet::read,
                Format::Orc => orc::read,
                Format::Csv => csv::read,
                Format::Json => json::read,
                Format::Text => text::read,
            };
            let constants = self.constants.0.clone();
            Result::<_>::Ok(read(&Part { prober: prober.clone(), ..self.part(&split, &task) })?.map(
                move |batch| {
                    let (_, mut columns, rows) = batch?.into_parts();
                    for constant in constants.columns() {
                        columns.push(take(constant, std::iter::repeat_n(Some(split.file), rows))?);
                    }
                    batch_of(columns, rows)
                },
            ))
        });
        Ok(Box::new(splits.flatten_ok().map(move |batch| sieve.apply(batch??))))
    }
}
