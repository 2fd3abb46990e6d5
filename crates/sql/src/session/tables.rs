//! The catalog for programs. A name is read as a name, such as `sales.orders`, and never as more of a statement.

use std::path::{Path, PathBuf};

use super::catalog::{Entry, Name};
use super::{Content, Session, statements};
use crate::syntax::tree::{self, Statement};
use crate::syntax::{Parser, parse};
use crate::{Result, functions};

/// A table or a view.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// A temporary view has none.
    pub database: Option<String>,
    /// In lower case.
    pub name: String,
    /// `TEMPORARY`, `VIEW`, `MANAGED` or `EXTERNAL`.
    pub kind: &'static str,
    /// The columns that its folders are named by.
    pub partition_by: Vec<String>,
}

impl Table {
    fn new([database, name]: Name, entry: &Entry) -> Self {
        let kind = match (database.is_empty(), entry.is_view, entry.is_managed) {
            (true, ..) => "TEMPORARY",
            (_, true, _) => "VIEW",
            (.., true) => "MANAGED",
            _ => "EXTERNAL",
        };
        let partition_by = match entry.content.uncached() {
            Content::Files(table) => table.partition_names(),
            _ => Vec::new(),
        };
        Self { database: Some(database).filter(|name| !name.is_empty()), name, kind, partition_by }
    }
}

impl Session {
    fn run_on(&self, name: &str, statement: impl FnOnce(tree::Path) -> Statement) -> Result<()> {
        let statement = statement(parse(name, Parser::path)?);
        self.frame(&[], |binder| statements::run(binder, name, statement)).map(drop)
    }

    /// The names of the databases.
    pub fn databases(&self) -> Vec<String> {
        self.catalog().databases.iter().cloned().collect()
    }

    /// A database's own name, and the folder of its managed tables.
    pub fn find_database(&self, name: &str) -> Result<(String, PathBuf)> {
        let database = self.catalog().database(&parse(name, Parser::path)?)?;
        let folder = self.context().files().resolve(&self.database_path(&database))?;
        Ok((database, folder))
    }

    /// As `USE`.
    pub fn use_database(&self, name: &str) -> Result<()> {
        let (name, _) = self.find_database(name)?;
        self.catalog().current = name;
        Ok(())
    }

    /// The tables and views of a database, and then the temporary views.
    pub fn tables(&self, database: &str) -> Result<Vec<Table>> {
        let (wanted, _) = self.find_database(database)?;
        let mut tables = Vec::from_iter(
            self.catalog().entries.iter().map(|(name, entry)| Table::new(name.clone(), entry)),
        );
        tables.retain(|table| table.database.as_ref().is_none_or(|own| *own == wanted));
        tables.sort_by_key(|table| table.database.is_none());
        Ok(tables)
    }

    /// The table or view that a query would mean by this name.
    pub fn describe_table(&self, name: &str) -> Result<Table> {
        self.entry(&parse(name, Parser::path)?).map(|(name, entry)| Table::new(name, &entry))
    }

    /// As `CACHE LAZY TABLE`.
    pub fn cache_table(&self, name: &str) -> Result<()> {
        self.run_on(name, |name| Statement::Cache { name, is_lazy: true, query: None })
    }

    /// As `UNCACHE TABLE`.
    pub fn uncache_table(&self, name: &str) -> Result<()> {
        self.run_on(name, |name| Statement::Uncache { name, if_present: false })
    }

    /// As `REFRESH TABLE`.
    pub fn refresh_table(&self, name: &str) -> Result<()> {
        self.run_on(name, Statement::Refresh)
    }

    /// Refreshes the tables that have files at or below a path.
    pub fn refresh_path(&self, path: impl AsRef<Path>) -> Result<()> {
        self.changed(&self.context().files().resolve(path.as_ref())?)
    }

    /// Drops the temporary view of this name, and tells whether there was one.
    pub fn drop_temp_view(&self, name: &str) -> Result<bool> {
        let name = vec![String::new(), name.to_owned()];
        let is_there = self.entry(&name).is_ok();
        self.run_on("view", |_| Statement::Drop { name, is_view: true, if_present: true }).map(|()| is_there)
    }

    /// The names of the functions.
    pub fn functions(&self) -> impl Iterator<Item = &'static str> + use<> {
        functions::names()
    }
}
