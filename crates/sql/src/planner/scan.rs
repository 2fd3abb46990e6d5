//! Which files of a table are read, and by which tasks.

use std::collections::HashSet;

use arrow::datatypes::DataType;
use datafusion_common::{Column, ScalarValue};
use datafusion_expr::Expr;
use itertools::Itertools;

use super::bounds::Bounds;
use super::exchange::runs;
use super::{Demand, Planner, Rows, describe};
use crate::analysis::nodes::Read;
use crate::formats::{FileTable, Format, Listing, Probe, Scan, Span, Split};
use crate::operators::filter::Filter;
use crate::operators::{Batch, Layout, Literal, Scalar, batch_of, position};
use crate::values::arrays::take;
use crate::{Field, Result};

/// What it costs to open a file, as so many bytes to read.
const OPENING_BYTES: u64 = 64 << 10;
/// Less than this is not worth a task of its own.
const LEAST_TASK_BYTES: u64 = 1 << 20;
/// With more than one, a core that finishes early finds more to do.
const TASKS_PER_CORE: u64 = 3;

impl Planner {
    pub(super) fn scan(
        &mut self,
        read: &Read,
        table: &FileTable,
        tests: &[&Expr],
        demand: &Demand,
    ) -> Result<Rows> {
        let (all, listing, needed) =
            (read.schema.columns(), table.listing(), demand.and(tests.iter().copied()).columns);
        let (stored, constant) = all.split_at(table.stored.len());
        let files = matching_files(&listing, constant, tests, demand)?;
        let indices = Vec::from_iter(all.iter().positions(|column| needed.contains(column)));
        let (columns, types): (Vec<_>, Vec<_>) = indices
            .iter()
            .map(|index| (all[*index].clone(), read.schema.field(*index).data_type().clone()))
            .unzip();
        let constants = indices.iter().filter_map(|index| index.checked_sub(stored.len()));
        let constants =
            constants.map(|index| take(listing.constants.column(index), files.iter().copied().map(Some)));
        let scan = Scan {
            options: table.options.clone(),
            stored: table.stored.clone(),
            wanted: indices.iter().copied().filter(|index| *index < stored.len()).collect(),
            constants: Batch(batch_of(constants.collect::<Result<_>>()?, files.len())?),
            files: files.iter().map(|file| listing.files[*file].clone()).collect(),
            tasks: Vec::new(),
            spans: spans(stored, &table.stored, tests, demand),
            filter: sieve(&columns, &types, tests, demand)?,
            probe: probe(table, stored, &columns, tests, demand)?,
        };
        let (tasks, kept) = (self.tasks(&scan)?, scan.filter.kept.clone());
        let detail =
            format!("{table}; {} of {} files; {}", files.len(), listing.files.len(), describe(tests, demand));
        let rows = self.start(Err(tasks.len()), Scan { tasks, ..scan }, detail.trim_end_matches("; "));
        Ok(Rows { columns, types, ..rows }.keeping(&kept))
    }

    /// Cuts large files and packs small ones, in order, into one task or more.
    pub fn tasks(&self, scan: &Scan) -> Result<Vec<Vec<Split>>> {
        let total: u64 = scan.files.iter().map(|file| file.len + OPENING_BYTES).sum();
        let cores = self.spark.default_parallelism() as u64;
        let rounds = (total / (cores * 8 * LEAST_TASK_BYTES))
            .clamp(1, TASKS_PER_CORE)
            .max(total.div_ceil(cores * self.settings.file_bytes));
        let goal = total.div_ceil(cores * rounds).max(LEAST_TASK_BYTES).min(self.settings.file_bytes);
        let (mut splits, mut sizes) = (Vec::new(), Vec::new());
        for (index, file) in scan.files.iter().enumerate() {
            let pieces = if scan.options.can_split(file)? { file.len.div_ceil(goal).max(1) } else { 1 };
            let edge = |piece| {
                if piece == pieces {
                    u64::MAX
                } else {
                    (u128::from(file.len) * u128::from(piece) / u128::from(pieces)) as u64
                }
            };
            splits
                .extend((0..pieces).map(|piece| Split { file: index, range: edge(piece)..edge(piece + 1) }));
            sizes.resize(splits.len(), (file.len + OPENING_BYTES) / pieces);
        }
        Ok(runs(&sizes, goal).into_iter().map(|run| splits[run].to_vec()).collect())
    }
}

pub fn sieve(columns: &[Column], types: &[DataType], tests: &[&Expr], demand: &Demand) -> Result<Filter> {
    Ok(Filter {
        input: Layout::new(types),
        key_sets: demand
            .key_sets
            .iter()
            .map(|(column, set)| Ok((position(columns, column)?, set.clone())))
            .collect::<Result<_>>()?,
        tests: tests.iter().map(|test| Scalar::new(test, columns)).collect::<Result<_>>()?,
        kept: columns.iter().positions(|column| demand.columns.contains(column)).collect(),
    })
}

/// The files that pass the tests on the columns which are constant within a file.
fn matching_files(
    listing: &Listing,
    constant: &[Column],
    tests: &[&Expr],
    demand: &Demand,
) -> Result<Vec<usize>> {
    let types = Vec::from_iter(listing.constants.columns().iter().map(|column| column.data_type().clone()));
    let passed = numbering(constant, &types, tests, demand)?.open(0)?.passing(&listing.constants);
    // A test that fails here may be guarded by one on the rows.
    Ok(passed.unwrap_or_else(|_| (0..listing.files.len()).collect()))
}

/// The checks that need only these columns.
fn numbering(columns: &[Column], types: &[DataType], tests: &[&Expr], demand: &Demand) -> Result<Filter> {
    let is_own = |test: &&Expr| test.column_refs().iter().all(|column| columns.contains(column));
    let tests = Vec::from_iter(tests.iter().copied().filter(is_own));
    let key_sets = demand.key_sets.iter().filter(|(column, _)| columns.contains(column)).cloned().collect();
    Ok(sieve(columns, types, &tests, &Demand { key_sets, ..Demand::default() })?.numbering())
}

/// Only Parquet can skip rows. The scan gives `columns`.
fn probe(
    table: &FileTable,
    stored: &[Column],
    columns: &[Column],
    tests: &[&Expr],
    demand: &Demand,
) -> Result<Option<Probe>> {
    let keys = demand.key_sets.iter().map(|(column, _)| column);
    let tested = HashSet::<_>::from_iter(tests.iter().flat_map(|test| test.column_refs()).chain(keys));
    let (own, fields): (Vec<_>, Vec<_>) = stored
        .iter()
        .cloned()
        .zip(table.stored.iter().cloned())
        .filter(|(column, _)| tested.contains(column))
        .unzip();
    if fields.is_empty() || table.options.format != Format::Parquet {
        return Ok(None);
    }
    let types = Vec::from_iter(fields.iter().map(|field| field.ty.arrow()));
    let places = own.iter().map(|column| position(columns, column)).collect::<Result<_>>()?;
    Ok(Some(Probe { fields, places, filter: numbering(&own, &types, tests, &Demand::default())? }))
}

fn spans(columns: &[Column], fields: &[Field], tests: &[&Expr], demand: &Demand) -> Vec<Span> {
    let index = |column: &Column| columns.iter().position(|own| own == column);
    let of_tests =
        tests.iter().filter_map(|test| Bounds::of(test)).filter_map(|Bounds { column, least, greatest }| {
            Some(Span {
                column: index(column)?,
                least: least.cloned().map(Literal),
                greatest: greatest.cloned().map(Literal),
            })
        });
    let of_sets = demand.key_sets.iter().filter_map(|(column, set)| {
        let (column, (least, greatest)) = (index(column)?, set.bounds?);
        let literal = |key| ScalarValue::from(key).cast_to(&fields[column].ty.arrow()).ok().map(Literal);
        Some(Span { column, least: literal(least), greatest: literal(greatest) })
    });
    of_tests.chain(of_sets).collect()
}
