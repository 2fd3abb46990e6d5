//! The columns of files that come with no schema.

use firesteel_engine::SparkContext;
use firesteel_engine::files::Entry;

use super::scan::Part;
use super::{Format, Options, Scan, Split, conform, csv, in_file, json, orc, parquet};
use crate::error::invalid;
use crate::operators::filter::Filter;
use crate::operators::{Batch, Layout, batch_of};
use crate::types::{Field, Type};
use crate::{Error, Result};

/// Cuts the files of a scan into tasks.
pub type Cutter<'a> = &'a dyn Fn(&Scan) -> Result<Vec<Vec<Split>>>;

pub fn infer(spark: &SparkContext, options: &Options, files: &[Entry], cut: Cutter) -> Result<Vec<Field>> {
    let own = |file: &Entry| match options.format {
        Format::Orc => orc::fields(&spark.files(), file),
        _ => conform::fields_of(parquet::footer(&spark.files(), file)?.schema().fields())
            .map_err(|error| in_file(file, error)),
    };
    let stored = match options.format {
        Format::Text => return Ok(vec![Field::new("value", Type::String)]),
        Format::Parquet | Format::Orc => {
            let mut files = files.iter().take(if options.given.merges_schemas { usize::MAX } else { 1 });
            return files.try_fold(Vec::new(), |fields, file| {
                united(fields, own(file)?).map_err(|error| in_file(file, error))
            });
        }
        Format::Json => Vec::new(),
        Format::Csv => {
            let names = |file| {
                csv::names(&Part {
                    files: spark.files(),
                    task: None,
                    file,
                    range: 0..u64::MAX,
                    options,
                    stored: &[],
                    wanted: &[],
                    spans: &[],
                    prober: None,
                })
            };
            let names =
                files.iter().find_map(|file| names(file).transpose()).transpose()?.unwrap_or_default();
            if let Some(most) = options.given.max_columns.filter(|most| names.len() > *most) {
                return Err(Error::other(format!(
                    "there are {} columns, and maxColumns is {most}",
                    names.len()
                )));
            }
            Vec::from_iter(names.into_iter().map(|name| Field::new(name, Type::String)))
        }
    };
    if options.format == Format::Csv && !options.given.infers_types {
        return Ok(stored);
    }
    let filter = Filter { input: Layout::new([]), key_sets: Vec::new(), tests: Vec::new(), kept: Vec::new() };
    let (constants, files) = (Batch(batch_of(Vec::new(), 0)?), files.to_vec());
    let scan = Scan {
        options: options.clone(),
        stored,
        wanted: Vec::new(),
        constants,
        files,
        tasks: Vec::new(),
        spans: Vec::new(),
        filter,
        probe: None,
    };
    let scan = Scan { tasks: cut(&scan)?, ..scan };
    let merge = |format| if format == Format::Csv { csv::merged } else { json::merged };
    let types = spark.range(0..0, scan.tasks.len()).run_job(
        "infer the schema",
        0..scan.tasks.len(),
        scan,
        move |scan, task, _| {
            let of_part = if scan.options.format == Format::Csv { csv::types } else { json::types };
            let mut types = scan.tasks[task.partition()].iter().map(|split| of_part(&scan.part(split, task)));
            Ok(types.try_fold(Type::Null, |all, ty| ty.map(|ty| merge(scan.options.format)(&all, &ty)))?)
        },
    )?;
    match json::settled(types.iter().fold(Type::Null, |all, ty| merge(options.format)(&all, ty))) {
        Some(Type::Struct(fields)) => Ok(fields),
        _ => Ok(Vec::new()),
    }
}

/// The columns of both, which must agree on the types of those that they share.
fn united(mut fields: Vec<Field>, more: Vec<Field>) -> Result<Vec<Field>> {
    for field in more {
        match (fields.iter_mut().find(|own| own.name == field.name).map(|own| &mut own.ty), field.ty) {
            (None, ty) => fields.push(Field { name: field.name, ty }),
            (Some(Type::Struct(own)), Type::Struct(members)) => *own = united(std::mem::take(own), members)?,
            (Some(own), ty) if *own == ty => {}
            (Some(own), ty) => {
                return Err(invalid!(
                    CANNOT_MERGE_SCHEMAS,
                    "`{}` is {} here, and {} in another file",
                    field.name,
                    ty.sql(),
                    own.sql()
                ));
            }
        }
    }
    Ok(fields)
}
