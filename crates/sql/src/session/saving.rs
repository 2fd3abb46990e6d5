//! Writing rows to a folder.

use std::collections::HashSet;
use std::path::PathBuf;

use firesteel_engine::files::{Kind, Placement};
use firesteel_engine::keys;

use super::Session;
use crate::analysis::Relation;
use crate::error::invalid;
use crate::formats::write::Writing;
use crate::formats::{FileTable, Options};
use crate::operators::sort::Sort;
use crate::operators::{Scalar, SortKey, batches};
use crate::types::same_name;
use crate::{Error, Result};

/// What a write does where there is data already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SaveMode {
    /// It fails.
    #[default]
    ErrorIfExists,
    /// It does nothing.
    Ignore,
    /// It adds files.
    Append,
    /// It replaces the data, which stays whole until every task has succeeded.
    Overwrite,
}

pub struct Target {
    pub path: PathBuf,
    pub options: Options,
    pub partition_by: Vec<String>,
    pub mode: SaveMode,
    /// The folder, such as `year=2024/`, beyond which nothing is overwritten.
    pub scope: String,
}

impl Target {
    pub fn of(table: &FileTable, mode: SaveMode, scope: String) -> Self {
        let (path, options) = (table.paths[0].clone(), table.options.clone());
        Self { path, options, partition_by: table.partition_names(), mode, scope }
    }
}

impl Session {
    pub(crate) fn save(
        &self,
        text: &str,
        relation: &Relation,
        Target { path, options, partition_by, mode, scope }: Target,
    ) -> Result<()> {
        let (files, mut columns) = (self.context().files(), Vec::from_iter(relation.visible().cloned()));
        let (path, stored) = (files.resolve(&path)?, columns.len().saturating_sub(partition_by.len()));
        for (done, name) in partition_by.iter().enumerate() {
            let index =
                columns[..columns.len() - done].iter().position(|column| same_name(&column.name, name));
            let column = columns.remove(index.ok_or_else(|| {
                invalid!(PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA, "there is no column `{name}` to partition by")
            })?);
            columns.push(column);
        }
        let relation = Relation { plan: relation.plan.clone(), columns };
        let overwrite_mode = options
            .given
            .overwrite_mode
            .clone()
            .map_or_else(|| self.settings().conf.get(keys::OVERWRITE_MODE), Ok)?;
        let is_dynamic = match &*overwrite_mode.to_lowercase() {
            "dynamic" => scope.matches('/').count() < partition_by.len(),
            "static" => false,
            other => {
                return Err(Error::other(format!(
                    "partitionOverwriteMode is static or dynamic, and not {other}"
                )));
            }
        };
        let fields = relation.fields();
        let writing = Writing {
            options,
            stored: fields[..stored].to_vec(),
            partition_by: fields[stored..].to_vec(),
            id: uuid::Uuid::new_v4().to_string(),
        };
        let placement = match mode {
            SaveMode::Ignore if files.find(&path)?.is_some() => return Ok(()),
            SaveMode::ErrorIfExists | SaveMode::Ignore => Placement::New,
            SaveMode::Overwrite if !is_dynamic && scope.is_empty() => Placement::Replace,
            _ => Placement::Add,
        };
        let publication = self.context().publication(&path, placement)?;
        writing.check()?;
        let (written, _) = self.execute(text, |planner| {
            let mut rows = planner.rows_of(&relation)?;
            if stored < fields.len() {
                let sort = Sort {
                    input: rows.layout(),
                    keys: (stored..fields.len()).map(Scalar::column).map(SortKey::ascending).collect(),
                    fetch: None,
                };
                rows = planner.then(rows, sort, "by folder");
            }
            let captured = (writing.clone(), publication.drafts());
            Ok(rows.rdd.run_job(
                "write",
                0..rows.rdd.num_partitions(),
                captured,
                |(writing, drafts), task, input| Ok(writing.write(task, drafts, batches(input))?),
            )?)
        })?;
        let (folders, written): (HashSet<_>, Vec<_>) = written.into_iter().flatten().unzip();
        publication.commit(written)?;
        // The old files go last, so that a crash between the two steps loses nothing.
        if mode == SaveMode::Overwrite && placement == Placement::Add {
            let mut open = Vec::from_iter(
                if is_dynamic { folders } else { HashSet::from([scope]) }
                    .into_iter()
                    .map(|folder| path.join(folder.trim_end_matches('/'))),
            );
            while let Some(folder) = open.pop() {
                for entry in
                    if files.find(&folder)?.is_some() { files.children(&folder)? } else { Vec::new() }
                {
                    match entry.kind {
                        Kind::Folder => open.push(entry.path),
                        _ if entry.name().contains(&writing.id) => {}
                        _ => files.remove_file(&entry.path)?,
                    }
                }
            }
        }
        self.changed(&path)
    }
}
