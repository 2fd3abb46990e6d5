//! CSV. Where Spark would quietly give other rows than the file's author meant, this fails and names the option.

mod dialect;
mod infer;
mod write;

use arrow::array::{ArrayRef, StringViewArray};

use super::Options;
use super::builder::{Builder, misfit, rows_of};
use super::lines::{BATCH_BYTES, Lines, Text};
use super::options::Misfits;
use super::scan::Part;
use super::times::Times;
use crate::error::invalid;
use crate::operators::{BATCH_ROWS, Batches, produce};
use crate::types::{Field, Type, same_name};
use crate::{Error, Result};
use dialect::{Dialect, Record};

pub use infer::{merged, names, type_of, types};
pub use write::writer;

/// The records of a part of a file.
struct Records {
    lines: Lines,
    dialect: Dialect,
    is_multi_line: bool,
    record: Record,
    /// The text of the last one, and where it starts.
    line: String,
    offset: u64,
}

impl Records {
    /// Also returns the header, if this part has it.
    fn open(part: &Part) -> Result<(Self, Option<Vec<String>>)> {
        let (mut lines, given) =
            (Text::new(&part.files, part.file, part.options).lines(part.range.clone())?, &part.options.given);
        for _ in 0..given.skipped_lines {
            if lines.next()?.is_none() {
                break;
            }
        }
        let (dialect, is_multi_line) = (Dialect::new(given), given.is_multi_line);
        let mut records =
            Self { lines, dialect, is_multi_line, record: Record::default(), line: String::new(), offset: 0 };
        let header =
            (given.has_header && part.range.start == 0 && records.advance()?).then(|| records.texts());
        Ok((records, header))
    }

    fn advance(&mut self) -> Result<bool> {
        loop {
            let Some((offset, line)) = self.lines.next()? else { return Ok(false) };
            if !self.dialect.is_passed_over(line) {
                self.offset = offset;
                line.clone_into(&mut self.line);
                break;
            }
        }
        self.dialect.split(&self.line, &mut self.record);
        while self.is_multi_line
            && self.record.is_open
            && let Some((_, more)) = self.lines.next()?
        {
            self.line.extend(["\n", more]);
            if self.dialect.may_close(more) {
                self.dialect.split(&self.line, &mut self.record);
            }
        }
        Ok(true)
    }

    fn texts(&self) -> Vec<String> {
        (0..self.record.len()).map(|index| self.record.text(&self.line, index).to_owned()).collect()
    }

    fn fault(&self, problem: impl std::fmt::Display) -> Error {
        self.lines.text.fault(self.offset, problem)
    }
}

/// Turns records into rows.
struct Reader {
    rows: Builder,
    /// For each member of the rows, its field of the record, unless it is for corrupt records.
    sources: Vec<Option<usize>>,
    width: usize,
    times: Times,
    misfits: Misfits,
}

impl Reader {
    fn new(stored: &[Field], wanted: &[usize], options: &Options) -> Result<Self> {
        if let Some(nested) = stored.iter().find(|field| field.ty.is_nested()) {
            return Err(invalid!(
                UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE,
                "CSV cannot hold the {} of `{}`",
                nested.ty.sql(),
                nested.name
            ));
        }
        let corrupt = stored.iter().position(|field| field.name == options.corrupt_column());
        let source = |index: &usize| {
            (Some(*index) != corrupt)
                .then(|| index - usize::from(corrupt.is_some_and(|corrupt| corrupt < *index)))
        };
        Ok(Self {
            rows: Builder::new(&Type::Struct(wanted.iter().map(|index| stored[*index].clone()).collect())),
            sources: wanted.iter().map(source).collect(),
            width: stored.len() - usize::from(corrupt.is_some()),
            times: Times::new(options)?,
            misfits: options.given.misfits,
        })
    }

    /// Fails with what is wrong, unless the user has asked for another mode.
    fn add(&mut self, dialect: &Dialect, line: &str, record: &Record) -> Result<(), String> {
        let (row, mut misfit) = (self.rows.len(), None);
        for (member, (column, source)) in self.rows.parts.iter_mut().zip(&self.sources).enumerate() {
            if let Some(text) = source.and_then(|index| dialect.value(line, record, index))
                && column.push_text(text, &self.times).is_none()
                && !dialect.push_otherwise(text, column, &self.times)
            {
                misfit = misfit.or(Some((member, text)));
            }
        }
        let problem = dialect.problem(record, self.width);
        if misfit.is_some() || problem.is_some() {
            match self.misfits {
                Misfits::Fail => {
                    return Err(problem
                        .or_else(|| misfit.map(|(member, text)| self.misfit(member, text)))
                        .unwrap_or_default());
                }
                Misfits::Null => self
                    .rows
                    .parts
                    .iter_mut()
                    .zip(&self.sources)
                    .filter(|(_, source)| source.is_none())
                    .for_each(|(column, _)| column.push_bytes(line.as_bytes())),
                Misfits::Drop => {
                    self.rows.truncate(row);
                    return Ok(());
                }
            }
        }
        self.rows.close(true);
        Ok(())
    }

    fn misfit(&self, member: usize, text: &str) -> String {
        let Type::Struct(fields) = &self.rows.ty else { return String::new() };
        misfit(&fields[member].name, text, &fields[member].ty)
    }
}

pub fn read(part: &Part) -> Result<Batches> {
    let ((mut records, header), mut reader) =
        (Records::open(part)?, Reader::new(part.stored, part.wanted, part.options)?);
    // Columns are matched by position, so a file that has them in another order would be misread.
    let is_elsewhere = |(index, name): (usize, &String)| {
        part.stored.get(index).is_some_and(|own| !same_name(&own.name, name))
            && part.stored.iter().any(|other| same_name(&other.name, name))
    };
    if let Some((_, name)) = header.iter().flatten().enumerate().find(|column| is_elsewhere(*column)) {
        return Err(records.fault(format!(
            "the header has `{name}` in another place than the table has; CSV's columns go by position"
        )));
    }
    Ok(produce(move || {
        let end = records.lines.position() + BATCH_BYTES;
        while (reader.rows.len() == 0 || reader.rows.len() < BATCH_ROWS && records.lines.position() < end)
            && records.advance()?
        {
            reader
                .add(&records.dialect, &records.line, &records.record)
                .map_err(|problem| records.fault(problem))?;
        }
        rows_of(&mut reader.rows)
    }))
}

/// A struct for each line.
pub fn read_values(lines: &StringViewArray, ty: &Type, options: &Options) -> Result<ArrayRef> {
    let (Type::Struct(fields), Misfits::Fail | Misfits::Null) = (ty, options.given.misfits) else {
        return Err(invalid!(
            INVALID_SCHEMA,
            "from_csv takes the schema of a struct, and the mode PERMISSIVE or FAILFAST"
        ));
    };
    let (mut reader, dialect, mut record) = (
        Reader::new(fields, &Vec::from_iter(0..fields.len()), options)?,
        Dialect::new(&options.given),
        Record::default(),
    );
    for line in lines {
        match line.inspect(|line| dialect.split(line, &mut record)) {
            Some(line) => reader
                .add(&dialect, line, &record)
                .map_err(|problem| invalid!(MALFORMED_RECORD_IN_PARSING, "{problem}"))?,
            None => reader.rows.close(false),
        }
    }
    reader.rows.finish()
}
