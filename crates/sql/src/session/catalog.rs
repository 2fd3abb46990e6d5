//! The tables and views of a session.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use firesteel_engine::{StorageLevel, keys};

use super::Session;
use crate::analysis::Relation;
use crate::error::{invalid, suggestion};
use crate::formats::{FileTable, Format, Options};
use crate::planner::{Cached, Source, sources};
use crate::syntax::tree::{self, Query};
use crate::types::Field;
use crate::{Error, Result};

const DEFAULT: &str = "default";
/// What stands for the database of temporary views.
const TEMPORARY: &str = "";

#[derive(Clone)]
pub enum Content {
    Files(Arc<FileTable>),
    /// With the database that was current when it was made.
    Query(Arc<Query>, String),
    Frame(Relation),
    /// With what it is a cache of.
    Cached(Arc<Cached>, Box<Content>),
}

/// A database and a table, in lower case.
pub type Name = [String; 2];

#[derive(Clone)]
pub struct Entry {
    pub content: Content,
    pub is_view: bool,
    /// Whether its files lie in the warehouse, and go with it.
    pub is_managed: bool,
}

pub struct Catalog {
    pub entries: BTreeMap<Name, Entry>,
    pub databases: BTreeSet<String>,
    pub current: String,
    caches: Vec<Weak<Cached>>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self {
            entries: BTreeMap::new(),
            databases: BTreeSet::from([DEFAULT.into()]),
            current: DEFAULT.into(),
            caches: Vec::new(),
        }
    }
}

impl Content {
    pub fn uncached(&self) -> &Self {
        if let Self::Cached(_, inner) = self { inner } else { self }
    }
}

impl Catalog {
    /// The name that a new table or view would have.
    pub fn name(&self, path: &[String], database: &str) -> Result<Name> {
        let name = match &Vec::from_iter(path.iter().map(|part| part.to_lowercase()))[..] {
            [table] => [database.to_owned(), table.clone()],
            [database, table] => [database.clone(), table.clone()],
            [catalog, database, table] if catalog == "spark_catalog" => [database.clone(), table.clone()],
            _ => return Err(Error::unsupported(format!("the catalog of {}", path.join(".")))),
        };
        let is_known = self.databases.contains(&name[0]) || [TEMPORARY, "global_temp"].contains(&&*name[0]);
        if is_known {
            Ok(name)
        } else {
            Err(invalid!(SCHEMA_NOT_FOUND, "there is no database `{}`", name[0]))
        }
    }

    /// A database's own name.
    pub fn database(&self, path: &[String]) -> Result<String> {
        let [database, _] = self.name(&[path, &[String::new()]].concat(), "")?;
        Ok(database)
    }

    /// A temporary view comes before a table of its name.
    pub fn find(&self, path: &[String], database: &str) -> Result<(Name, Entry)> {
        let names = [self.name(path, TEMPORARY)?, self.name(path, database)?];
        names.into_iter().find_map(|name| Some((name.clone(), self.entries.get(&name)?.clone()))).ok_or_else(
            || {
                let hint = suggestion(
                    path.last().map_or("", String::as_str),
                    self.entries.keys().map(|[_, table]| &**table),
                );
                invalid!(TABLE_OR_VIEW_NOT_FOUND, "there is no table or view `{}`{hint}", path.join("."))
            },
        )
    }
}

impl Session {
    /// The name of the current database.
    pub fn database(&self) -> String {
        self.0.catalog.lock().current.clone()
    }

    pub(super) fn catalog(&self) -> parking_lot::MutexGuard<'_, Catalog> {
        self.0.catalog.lock()
    }

    /// Whether a table or a view that is not temporary has this name.
    pub(super) fn has_lasting(&self, path: &[String]) -> bool {
        let catalog = self.catalog();
        catalog.name(path, &catalog.current).is_ok_and(|name| catalog.entries.contains_key(&name))
    }

    pub(super) fn entry(&self, path: &[String]) -> Result<(Name, Entry)> {
        let database = self.database();
        self.catalog().find(path, &database)
    }

    /// A table's full name and its content. A format in place of a database makes the table's name a path.
    pub(crate) fn find_table(&self, path: &[String], database: &str) -> Result<(Vec<String>, Content)> {
        if let [format, location] = path
            && !self.catalog().databases.contains(&format.to_lowercase())
            && format.parse::<Format>().is_ok()
        {
            return Ok((
                path.to_vec(),
                Content::Files(self.open(Some(format), &[], &[location.into()], None, None)?),
            ));
        }
        self.catalog().find(path, database).map(|(name, entry)| (name.into(), entry.content))
    }

    pub(crate) fn options(&self, format: Option<&str>, pairs: &[(String, String)]) -> Result<Options> {
        let settings = self.settings();
        let mut options = Options::new(
            format.unwrap_or(&settings.conf.get(keys::DEFAULT_FORMAT)?).parse()?,
            pairs,
            &settings.zone,
        )?;
        if options.format == Format::Parquet {
            options.given.compression.get_or_insert(settings.conf.get(keys::PARQUET_CODEC)?);
        }
        Ok(options)
    }

    pub(crate) fn open(
        &self,
        format: Option<&str>,
        pairs: &[(String, String)],
        paths: &[PathBuf],
        schema: Option<Vec<Field>>,
        partition_by: Option<&[String]>,
    ) -> Result<Arc<FileTable>> {
        FileTable::open(self.context(), self.options(format, pairs)?, paths, schema, partition_by, &|scan| {
            self.planner().tasks(scan)
        })
    }

    /// The folder of a table that names none. Its name must not lead out of the warehouse.
    pub(super) fn managed_path(&self, [database, table]: &Name) -> Result<PathBuf> {
        if let Some(name) = [database, table].into_iter().find(|name| {
            name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        }) {
            return Err(invalid!(
                INVALID_SCHEMA_OR_RELATION_NAME,
                "`{name}` may have only letters, digits and _"
            ));
        }
        Ok(self.database_path(database).join(table))
    }

    pub(super) fn database_path(&self, database: &str) -> PathBuf {
        let warehouse = self.settings().warehouse.clone();
        if database == DEFAULT { warehouse } else { warehouse.join(format!("{database}.db")) }
    }

    pub(crate) fn add_view(&self, path: &tree::Path, content: Content, replaces: bool) -> Result<()> {
        let (database, mut catalog) = (self.database(), self.catalog());
        let name = catalog.name(path, &database)?;
        if catalog.entries.get(&name).is_some_and(|old| !replaces || !old.is_view) {
            return Err(exists(&name));
        }
        catalog.entries.insert(name, Entry { content, is_view: true, is_managed: false });
        Ok(())
    }

    pub(crate) fn new_cache(&self, relation: Relation, level: StorageLevel) -> Arc<Cached> {
        let (cached, caches) = (Cached::new(relation, level), &mut self.catalog().caches);
        caches.retain(|cache| cache.strong_count() > 0);
        caches.push(Arc::downgrade(&cached));
        cached
    }

    pub(super) fn caches(&self) -> Vec<Arc<Cached>> {
        self.catalog().caches.iter().filter_map(Weak::upgrade).collect()
    }

    /// Has the tables that lie at a path list their files again, and clears what was cached of them.
    pub(super) fn changed(&self, path: &Path) -> Result<()> {
        let is_there = |source: Source| {
            if let Source::Files(table) = source { table.overlaps(path).then_some(table) } else { None }
        };
        let own = |entry: &Entry| match entry.content.uncached() {
            Content::Files(table) => vec![Source::Files(table.clone())],
            Content::Frame(relation) => sources(&relation.plan),
            _ => Vec::new(),
        };
        let mut tables = Vec::from_iter(self.catalog().entries.values().flat_map(own).filter_map(is_there));
        for cache in self.caches() {
            let before = tables.len();
            tables.extend(sources(&cache.relation.plan).into_iter().filter_map(is_there));
            if tables.len() > before {
                cache.clear();
            }
        }
        tables.iter().try_for_each(|table| table.refresh(&self.context().files()))
    }
}

pub fn exists([_, table]: &Name) -> Error {
    invalid!(TABLE_OR_VIEW_ALREADY_EXISTS, "there is a table or view `{table}` already")
}
