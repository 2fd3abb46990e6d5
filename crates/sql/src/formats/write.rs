//! A task's writing of its rows: a file, or one in the folder of each partition that it has rows for.

use std::io::Write;

use arrow::array::{ArrayRef, RecordBatch};
use firesteel_engine::files::{Drafts, Written};
use firesteel_engine::{Compression, TaskContext};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Format, Options, csv, json, orc, parquet, partition};
use crate::error::invalid;
use crate::operators::{Batches, batch_of};
use crate::types::{Field, Type};
use crate::values::arrays::of_members;
use crate::values::text::{self, Style};
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Writing {
    pub options: Options,
    pub stored: Vec<Field>,
    /// These come after the stored columns, and the rows are sorted by them.
    pub partition_by: Vec<Field>,
    /// Keeps the names of its files apart from those of any other writing.
    pub id: String,
}

impl Writing {
    /// Fails unless the format can hold the columns. Returns the end of a file's name, and how text is compressed.
    pub fn check(&self) -> Result<(String, Option<Compression>)> {
        let (format, codec) = (self.options.format, self.options.given.compression.as_deref());
        let can_hold = |ty: &Type| match format {
            Format::Parquet => parquet::can_hold(ty),
            Format::Orc => orc::can_hold(ty),
            Format::Csv => !ty.is_nested() && *ty != Type::Binary,
            Format::Json => true,
            Format::Text => *ty == Type::String && self.stored.len() == 1,
        };
        let misfit = self
            .stored
            .iter()
            .find(|field| !can_hold(&field.ty))
            .or(self.partition_by.iter().find(|field| field.ty.is_nested()));
        if let Some(Field { name, ty }) = misfit {
            return Err(Error::unsupported(format!(
                "writing the {} of `{name}` to these {} files",
                ty.sql(),
                format.name()
            )));
        }
        let all = self.stored.iter().chain(&self.partition_by);
        if let Some(twice) = all.duplicates_by(|field| field.name.to_lowercase()).next() {
            return Err(invalid!(COLUMN_ALREADY_EXISTS, "two columns are called `{}`", twice.name));
        }
        if self.stored.is_empty() || self.options.encoding().is_some() {
            return Err(Error::unsupported(
                "writing files with no columns, or in an encoding other than UTF-8,",
            ));
        }
        let extension = if format == Format::Text { "txt" } else { format.name() };
        let (mark, compression) = match (format, codec) {
            (Format::Parquet, _) => (parquet::codec(codec.unwrap_or("snappy"))?.1, None),
            (Format::Orc, _) => orc::codec(codec.unwrap_or("zstd")).map(|_| ("", None))?,
            (_, None | Some("none" | "uncompressed")) => ("", None),
            (_, Some("gzip")) => ("", Some(Compression::Gzip)),
            (_, Some("zstd")) => ("", Some(Compression::Zstd)),
            (_, Some(other)) => {
                return Err(Error::unsupported(format!("the compression {other} for {}", format.name())));
            }
        };
        Ok((format!("{mark}.{extension}"), compression))
    }

    /// Returns each file with its folder.
    pub fn write(
        &self,
        task: &TaskContext,
        drafts: &Drafts,
        input: Batches,
    ) -> Result<Vec<(String, Written)>> {
        let (ending, compression) = self.check()?;
        let mut pieces = input.map(|batch| self.by_folder(&batch?)).flatten_ok().peekable();
        // An empty table still has a file, which holds its schema.
        let mut next = (task.partition() == 0 && self.partition_by.is_empty()).then(String::new);
        let mut files = Vec::new();
        while let Some(folder) = next.take().or_else(|| {
            pieces.peek().map(|piece| piece.as_ref().map_or(String::new(), |(folder, _)| folder.clone()))
        }) {
            let name =
                format!("{folder}part-{:05}-{}-c{:03}{ending}", task.partition(), self.id, files.len());
            let mut own = pieces
                .peeking_take_while(|piece| piece.as_ref().map_or(true, |(own, _)| *own == folder))
                .map_ok(|(_, batch)| batch);
            let written =
                drafts.write(task, &name, compression, |file| Ok(self.write_file(file, &mut own)?))?;
            files.push((folder, written));
        }
        Ok(files)
    }

    fn by_folder(&self, batch: &RecordBatch) -> Result<Vec<(String, RecordBatch)>> {
        let (stored, keys) = batch.columns().split_at(self.stored.len());
        let stored = batch_of(stored.to_vec(), batch.num_rows())?;
        if keys.is_empty() {
            return Ok(vec![(String::new(), stored)]);
        }
        let piece = |range: std::ops::Range<usize>| {
            Ok((
                folder_of(keys, &self.partition_by, range.start, &self.options)?,
                stored.slice(range.start, range.len()),
            ))
        };
        arrow::compute::partition(keys)?.ranges().into_iter().map(piece).collect()
    }

    pub fn write_file(
        &self,
        file: &mut dyn Write,
        batches: &mut dyn Iterator<Item = Result<RecordBatch>>,
    ) -> Result<()> {
        let (options, fields) = (&self.options, &self.stored);
        match options.format {
            Format::Parquet => {
                return parquet::write(
                    file,
                    fields,
                    options.given.compression.as_deref().unwrap_or("snappy"),
                    batches,
                );
            }
            Format::Orc => return orc::write(file, fields, options, batches),
            _ => {}
        }
        if options.format == Format::Csv && options.given.has_header {
            let names = fields.iter().map(|field| {
                partition::column([Some(&*field.name)].into_iter(), &Type::String, &options.zone)
            });
            let strings = Vec::from_iter(fields.iter().map(|field| Field::new(&field.name, Type::String)));
            self.write_lines(file, &strings, &batch_of(names.collect::<Result<_>>()?, 1)?)?;
        }
        for batch in batches {
            self.write_lines(file, fields, &batch?)?;
        }
        Ok(())
    }

    fn write_lines(&self, file: &mut dyn Write, fields: &[Field], batch: &RecordBatch) -> Result<()> {
        let (rows, ty, options) = (
            of_members(fields, batch.columns().to_vec(), None, batch.num_rows())?,
            Type::Struct(fields.to_vec()),
            &self.options,
        );
        let write = match options.format {
            Format::Csv => csv::writer(&rows, &ty, options)?,
            Format::Json => json::writer(&rows, &ty, options)?,
            _ => text::or_null(
                batch.column(0),
                "",
                text::writer(batch.column(0), &Type::String, &options.zone, Style::Cast)?,
            ),
        };
        let mut lines = String::new();
        for row in 0..batch.num_rows() {
            let start = lines.len();
            write(&mut lines, row)?;
            // Readers pass over an empty line, which is what one NULL would be.
            lines.push_str(if lines.len() == start && options.format == Format::Csv { "\"\"" } else { "" });
            lines.push_str(options.given.line_end.as_deref().unwrap_or("\n"));
        }
        file.write_all(lines.as_bytes()).map_err(Error::other)
    }
}

/// Such as `year=2024/month=1/`.
pub fn folder_of(keys: &[ArrayRef], fields: &[Field], row: usize, options: &Options) -> Result<String> {
    let name = |(key, field): (&ArrayRef, &Field)| {
        let value = key.slice(row, 1);
        let text = text::all(&value, &field.ty, &options.zone, Style::Cast)?
            .pop()
            .filter(|_| value.logical_null_count() == 0);
        Ok(partition::folder(&field.name, text.as_deref()) + "/")
    };
    keys.iter().zip(fields).map(name).collect()
}
