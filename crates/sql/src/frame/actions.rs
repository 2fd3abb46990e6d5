//! What computes a DataFrame.

use arrow::array::RecordBatch;
use firesteel_engine::Rdd;
use itertools::Itertools;
use serde::de::DeserializeOwned;

use super::{DataFrame, count_rows};
use crate::analysis::nodes::{Read, downcast};
use crate::formats::conform::export_batch;
use crate::formats::json;
use crate::operators::{Batch, batches, chunks};
use crate::planner::{Planner, Source, optimize};
use crate::values::text;
use crate::{Error, Field, Result, with_deep_stack};

impl DataFrame {
    pub(super) fn execute<T>(&self, action: &str, body: impl FnOnce(&mut Planner) -> Result<T>) -> Result<T> {
        Ok(self.session.execute(self.text.as_deref().unwrap_or(action), body)?.0)
    }

    /// The rows as queries hold them.
    pub(super) fn batches(&self, action: &str) -> Result<Vec<RecordBatch>> {
        if let Some(Read { source: Source::Local(batch), schema }) = downcast(&self.relation.plan)
            && self
                .relation
                .visible()
                .map(|column| column.id())
                .eq(schema.fields().iter().map(|field| Some(&**field.name())))
        {
            return Ok(vec![batch.clone()]);
        }
        Ok(self
            .execute(action, |planner| Ok(planner.rows_of(&self.relation)?.rdd.collect()?))?
            .into_iter()
            .map(|batch| batch.0)
            .collect())
    }

    /// Its rows, as Arrow's batches.
    pub fn collect(&self) -> Result<Vec<RecordBatch>> {
        let fields = self.schema();
        self.batches("collect")?.iter().map(|batch| export_batch(batch, &fields)).collect()
    }

    /// A batch of its columns with no rows.
    pub fn empty_batch(&self) -> Result<RecordBatch> {
        export_batch(&RecordBatch::new_empty(crate::types::arrow_schema(&self.schema())), &self.schema())
    }

    /// Its rows as tuples, or as structs whose fields are in the order of its columns. Each value is read from its JSON.
    pub fn collect_as<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let (fields, options, mut rows) =
            (self.schema(), self.session.options(Some("json"), &[])?, Vec::new());
        for batch in self.batches("collect")? {
            let members = batch
                .columns()
                .iter()
                .zip(&fields)
                .map(|(array, field)| json::writer(array, &field.ty, &options));
            let write = text::joined(["[", ",", "]"], members.collect::<Result<_>>()?);
            for row in 0..batch.num_rows() {
                let mut text = String::new();
                write(&mut text, row)?;
                rows.push(serde_json::from_str(&text).map_err(|error| {
                    Error::other(format!("the row {text} is no {}: {error}", std::any::type_name::<T>()))
                })?);
            }
        }
        Ok(rows)
    }

    /// How many rows it has.
    pub fn count(&self) -> Result<u64> {
        Ok(self
            .group_by([])
            .agg([count_rows()])?
            .described("count")
            .collect_as::<(u64,)>()?
            .iter()
            .map(|(count,)| count)
            .sum())
    }

    /// Its batches, as [`collect`](Self::collect) would give them. The stages before its last run now.
    pub fn to_rdd(&self) -> Result<Rdd<Batch>> {
        let rdd = self.execute("to_rdd", |planner| planner.packed(&self.relation))?;
        Ok(exported(&rdd, &self.schema()))
    }

    /// Whether the driver has its rows.
    pub fn is_local(&self) -> bool {
        matches!(downcast(&self.relation.plan), Some(Read { source: Source::Local(_), .. }))
    }

    /// Its plan, after the optimiser. Nothing runs, so the order and the methods of joins are not yet chosen.
    pub fn explain(&self) -> Result<String> {
        with_deep_stack(|| Ok(optimize((*self.relation.plan).clone())?.display_indent().to_string()))
    }

    /// Computes it, and gives the steps that ran with their counts of rows.
    pub fn explain_run(&self) -> Result<String> {
        let (_, steps) = self.session.execute(self.text.as_deref().unwrap_or("explain"), |planner| {
            Ok(planner.rows_of(&self.relation)?.rdd.count()?)
        })?;
        Ok(steps
            .iter()
            .map(|step| {
                format!("{}{} ({} rows) {}", "  ".repeat(step.depth), step.name, step.rows, step.detail)
                    .trim_end()
                    .to_owned()
            })
            .join("\n"))
    }
}

pub(super) fn exported(rdd: &Rdd<Batch>, fields: &[Field]) -> Rdd<Batch> {
    rdd.map_chunks("export", fields.to_vec(), |fields, _, _, input| {
        Ok(chunks(Box::new(batches(input).map(move |batch| export_batch(&batch?, &fields)))))
    })
}
