//! `CREATE TABLE` and `INSERT`.

use std::path::PathBuf;
use std::sync::Arc;

use firesteel_engine::files::Placement;

use super::Content;
use super::catalog::{Entry, exists};
use super::saving::{SaveMode, Target};
use crate::analysis::nodes::{Read, downcast};
use crate::analysis::{Attribute, Binder, Relation};
use crate::error::invalid;
use crate::formats::FileTable;
use crate::formats::write::folder_of;
use crate::planner::Source;
use crate::syntax::tree::{Expr, TableDefinition};
use crate::types::coercion::can_store;
use crate::types::{Field, same_name};
use crate::{Error, Result};

impl Binder<'_> {
    /// `CREATE TABLE`, with the rows of `AS` if it has that. Any mode but the default is for a table that exists.
    pub fn create_table(
        &self,
        text: &str,
        path: &[String],
        definition: TableDefinition,
        rows: Option<Relation>,
        mode: SaveMode,
    ) -> Result<()> {
        let (session, TableDefinition { columns, format, options, partition_by }) =
            (self.session(), definition);
        let database = session.database();
        let name = session.catalog().name(path, &database)?;
        let old = session.catalog().entries.get(&name).cloned();
        match (&old, mode, &rows) {
            (Some(_), SaveMode::Ignore, _) => return Ok(()),
            (Some(_), SaveMode::Append, Some(rows)) => {
                return self.insert(
                    text,
                    &name,
                    rows.clone(),
                    Some(rows.fields().into_iter().map(|field| field.name).collect()),
                    &[],
                    false,
                );
            }
            (Some(Entry { is_view: false, .. }), SaveMode::Overwrite, Some(_)) | (None, ..) => {}
            _ => return Err(exists(&name)),
        }
        let location = location(&options);
        let folder = location.clone().map_or_else(|| session.managed_path(&name), Ok)?;
        let schema = match &rows {
            Some(_) if !columns.is_empty() => {
                return Err(Error::other("a table takes its columns from AS, or lists them, but not both"));
            }
            Some(rows) => Some(rows.fields()),
            None => Some(columns).filter(|columns| !columns.is_empty()),
        };
        if let Some(rows) = &rows {
            let mode = if mode == SaveMode::Overwrite || mode == SaveMode::Append && location.is_some() {
                mode
            } else {
                SaveMode::ErrorIfExists
            };
            let mut options = session.options(format.as_deref(), &options)?;
            options.given.overwrite_mode = Some("static".into());
            session.save(
                text,
                rows,
                Target {
                    path: folder.clone(),
                    options,
                    partition_by: partition_by.clone(),
                    mode,
                    scope: String::new(),
                },
            )?;
        } else if location.is_none() {
            // Files that an earlier application left there are not this table's to drop.
            drop(session.context().publication(&folder, Placement::New)?);
        }
        let table = session.open(
            format.as_deref(),
            &options,
            &[folder],
            schema.clone(),
            schema.is_some().then_some(&partition_by),
        )?;
        session.catalog().entries.insert(
            name,
            Entry { content: Content::Files(table), is_view: false, is_managed: location.is_none() },
        );
        Ok(())
    }

    pub fn file_table(&self, path: &[String]) -> Result<Arc<FileTable>> {
        let files = match self.session().entry(path)?.1.content.uncached() {
            Content::Files(table) => Some(table.clone()),
            Content::Frame(relation)
                if let Some(Read { source: Source::Files(table), .. }) = downcast(&relation.plan) =>
            {
                Some(table.clone()).filter(|table| table.fields() == relation.fields())
            }
            _ => None,
        };
        match files {
            Some(table) if table.paths.len() == 1 => Ok(table),
            _ => Err(invalid!(
                EXPECT_TABLE_NOT_VIEW,
                "`{}` is a view of a query, and has no files",
                path.join(".")
            )),
        }
    }

    /// With no `names`, the rows have the table's columns in order, but for those of `partition`.
    pub fn insert(
        &self,
        text: &str,
        path: &[String],
        rows: Relation,
        names: Option<Vec<String>>,
        partition: &[(String, Option<Expr>)],
        overwrites: bool,
    ) -> Result<()> {
        let table = self.file_table(path)?;
        let (fields, mut given) = (table.fields(), Vec::new());
        for (name, value) in partition {
            let field = table.partition_by.iter().find(|field| same_name(&field.name, name));
            let field = field
                .ok_or_else(|| invalid!(NON_PARTITION_COLUMN, "the table is not partitioned by `{name}`"))?;
            if let Some(value) = value {
                given.push(Attribute::new(
                    &field.name,
                    self.constant(&self.strictly().cast(self.bind(value)?, &field.ty)?)?,
                ));
            }
        }
        let fixed = Vec::from_iter(table.partition_by.iter().map_while(|field| {
            given.iter().find(|own| own.name == field.name)?.value.as_literal()?.to_array().ok()
        }));
        if fixed.len() < given.len() {
            return Err(Error::unsupported("a value for a partition column that comes after one with none"));
        }
        let names = names.unwrap_or_else(|| {
            fields
                .iter()
                .map(|field| field.name.clone())
                .filter(|name| !given.iter().any(|own| own.name == *name))
                .collect()
        });
        if let Some(name) = names.iter().find(|name| !fields.iter().any(|field| same_name(&field.name, name)))
        {
            return Err(invalid!(UNRESOLVED_COLUMN, "the table has no column `{name}`"));
        }
        if rows.visible().count() != names.len() {
            return Err(invalid!(
                INSERT_COLUMN_ARITY_MISMATCH,
                "the table takes ({}), and the rows have {} columns",
                names.join(", "),
                rows.visible().count()
            ));
        }
        let rows = rows.with_names(&names)?;
        let column = |Field { name, ty }: &Field| match given
            .iter()
            .chain(&rows.columns)
            .find(|own| same_name(&own.name, name))
            .map(|own| own.value.clone())
        {
            Some(value) if !can_store(&value.ty, ty) => Err(invalid!(
                INCOMPATIBLE_DATA_FOR_TABLE,
                "`{name}` is {}, and cannot take {} without a cast",
                ty.sql(),
                value.ty.sql()
            )),
            value => Ok(Attribute::new(
                name,
                self.strictly().cast(value.unwrap_or(crate::analysis::Typed::null(ty.clone())), ty)?,
            )),
        };
        let columns = fields.iter().map(column).collect::<Result<_>>()?;
        let mode = if overwrites { SaveMode::Overwrite } else { SaveMode::Append };
        let target = Target::of(&table, mode, folder_of(&fixed, &table.partition_by, 0, &table.options)?);
        self.session().save(text, &self.project(rows, columns)?, target)
    }
}

pub fn location(options: &[(String, String)]) -> Option<PathBuf> {
    options.iter().rfind(|(key, _)| key.eq_ignore_ascii_case("path")).map(|(_, path)| path.into())
}
