//! Where a DataFrame comes from, and where it is saved.

use std::path::Path;

use arrow::array::RecordBatch;
use firesteel_engine::Rdd;

use super::DataFrame;
use crate::formats::conform::{fields_of, import_batch};
use crate::operators::{Batch, batches, chunks};
use crate::planner::Source;
use crate::session::Target;
use crate::syntax::tree::TableDefinition;
use crate::syntax::{Parser, parse};
use crate::{Field, Result, SaveMode, Session};

/// The format and the options that files are read with.
#[must_use]
pub struct Reader {
    session: Session,
    definition: TableDefinition,
}

/// The format and the options that a DataFrame is saved with.
#[must_use]
pub struct Writer {
    frame: DataFrame,
    definition: TableDefinition,
    mode: SaveMode,
}

fn definition(format: &str) -> TableDefinition {
    TableDefinition { format: Some(format.to_owned()), ..TableDefinition::default() }
}

impl Session {
    /// Starts to read `parquet`, `orc`, `csv`, `json` or `text`.
    pub fn read(&self, format: &str) -> Reader {
        Reader { session: self.clone(), definition: definition(format) }
    }

    /// A table or a view.
    pub fn table(&self, name: &str) -> Result<DataFrame> {
        self.frame(&[], |binder| binder.table(&parse(name, Parser::path)?))
    }

    /// Rows that the driver has.
    pub fn from_batch(&self, batch: &RecordBatch) -> Result<DataFrame> {
        let fields = fields_of(batch.schema_ref().fields())?;
        self.frame(&[], |binder| binder.read(Source::Local(import_batch(batch, &fields)?), &fields))
    }

    /// The columns of these names and types in an RDD's batches.
    pub fn from_rdd(&self, rdd: &Rdd<Batch>, fields: &[Field]) -> Result<DataFrame> {
        self.frame(&[], |binder| binder.read(Source::Rdd(imported(rdd, fields), None), fields))
    }
}

pub(super) fn imported(rdd: &Rdd<Batch>, fields: &[Field]) -> Rdd<Batch> {
    rdd.map_chunks("import", fields.to_vec(), |fields, _, _, input| {
        Ok(chunks(Box::new(batches(input).map(move |batch| import_batch(&batch?, &fields)))))
    })
}

impl Reader {
    /// Sets one of Spark's options, such as `header`.
    pub fn option(mut self, key: &str, value: impl ToString) -> Self {
        self.definition.options.push((key.to_owned(), value.to_string()));
        self
    }

    /// Gives the columns, such as `id INT, name STRING`, so that they are not inferred.
    pub fn schema(self, columns: &str) -> Result<Self> {
        Ok(self.fields(Field::list(columns)?))
    }

    /// As [`schema`](Self::schema).
    pub fn fields(mut self, fields: Vec<Field>) -> Self {
        self.definition.columns = fields;
        self
    }

    /// Makes a table of the files at the option `path`, or else an empty one in the warehouse.
    pub fn create_table(self, name: &str) -> Result<()> {
        let path = parse(name, Parser::path)?;
        self.session.analyse(&[], |binder| {
            binder.create_table(name, &path, self.definition, None, SaveMode::ErrorIfExists)
        })
    }

    /// The rows of a file, a folder or a glob, here or in S3.
    pub fn load(self, path: impl AsRef<Path>) -> Result<DataFrame> {
        self.load_all([path])
    }

    /// As [`load`](Self::load), for several.
    pub fn load_all(self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<DataFrame> {
        let TableDefinition { columns, format, options, .. } = self.definition;
        let table = self.session.open(
            format.as_deref(),
            &options,
            &Vec::from_iter(paths.into_iter().map(|path| path.as_ref().into())),
            Some(columns).filter(|columns| !columns.is_empty()),
            None,
        )?;
        self.session.frame(&[], |binder| binder.read(Source::Files(table.clone()), &table.fields()))
    }
}

impl DataFrame {
    /// Starts to save it as `parquet`, `orc`, `csv`, `json` or `text`.
    pub fn write(&self, format: &str) -> Writer {
        Writer { frame: self.clone(), definition: definition(format), mode: SaveMode::default() }
    }
}

impl Writer {
    /// Sets one of Spark's options, such as `compression`.
    pub fn option(mut self, key: &str, value: impl ToString) -> Self {
        self.definition.options.push((key.to_owned(), value.to_string()));
        self
    }

    /// Says what to do where there is data already.
    pub fn mode(self, mode: SaveMode) -> Self {
        Self { mode, ..self }
    }

    /// Puts the rows in a folder for each value of these columns.
    pub fn partition_by(mut self, names: &[&str]) -> Self {
        self.definition.partition_by = names.iter().map(|name| (*name).to_owned()).collect();
        self
    }

    /// Writes a folder, here or in S3.
    pub fn save(self, path: impl AsRef<Path>) -> Result<()> {
        let (DataFrame { session, relation, .. }, TableDefinition { format, options, partition_by, .. }) =
            (self.frame, self.definition);
        let (path, options) = (path.as_ref().to_owned(), session.options(format.as_deref(), &options)?);
        session.save(
            &format!("save {}", path.display()),
            &relation,
            Target { path, options, partition_by, mode: self.mode, scope: String::new() },
        )
    }

    /// Writes a table, which lasts as long as the session.
    pub fn save_as_table(self, name: &str) -> Result<()> {
        let path = parse(name, Parser::path)?;
        let DataFrame { session, relation, .. } = self.frame;
        session.analyse(&[], |binder| {
            binder.create_table(&format!("save {name}"), &path, self.definition, Some(relation), self.mode)
        })
    }

    /// As `INSERT INTO`, or in that mode `INSERT OVERWRITE`. Columns go by position, and the table has its own format.
    pub fn insert_into(self, name: &str) -> Result<()> {
        let (path, overwrites) = (parse(name, Parser::path)?, self.mode == SaveMode::Overwrite);
        let DataFrame { session, relation, .. } = self.frame;
        session.analyse(&[], |binder| {
            binder.insert(&format!("insert into {name}"), &path, relation, None, &[], overwrites)
        })
    }
}
