//! Carries out a statement, and gives the rows that it answers with.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringViewArray};
use firesteel_engine::StorageLevel;

use super::inserting::location;
use super::{Content, SaveMode, Session, Target};
use crate::analysis::{Binder, Relation};
use crate::error::invalid;
use crate::syntax::tree::{Insert, Listing, Statement};
use crate::types::{Field, Type, quote_name};
use crate::{DataFrame, Error, Result, functions};

pub fn run(binder: &Binder, text: &str, statement: Statement) -> Result<Relation> {
    let session = binder.session();
    match statement {
        Statement::Query(query) => return binder.query(&query),
        Statement::Explain { query, runs } => {
            let frame = DataFrame::new(session, binder.query(&query)?).described(text);
            return strings(
                binder,
                ["plan"],
                [[Some(if runs { frame.explain_run() } else { frame.explain() }?)]],
            );
        }
        Statement::Describe(query) => {
            let row = |field: Field| [Some(field.name), Some(field.ty.to_string()), None];
            return strings(
                binder,
                ["col_name", "data_type", "comment"],
                binder.query(&query)?.fields().into_iter().map(row),
            );
        }
        Statement::Show(listing) => return show(binder, listing),
        Statement::Set(key, value) => {
            key.as_ref().zip(value.as_ref()).map(|(key, value)| session.set(key, value)).transpose()?;
            let conf = firesteel_telemetry::secrets::shown_settings(&session.settings().conf);
            let shown = |key: &String| {
                [Some(key.clone()), Some(conf.get(key).cloned().unwrap_or("<undefined>".into()))]
            };
            return strings(
                binder,
                ["key", "value"],
                key.as_ref().map_or_else(|| Vec::from_iter(conf.keys().map(shown)), |key| vec![shown(key)]),
            );
        }
        Statement::Reset(key) => {
            let (now, first) = (session.settings(), session.context().conf());
            let changed = now
                .conf
                .0
                .iter()
                .filter(|(key, value)| first.0.get(*key) != Some(value))
                .map(|(key, _)| key.clone());
            key.map_or_else(|| changed.collect(), |key| vec![key])
                .iter()
                .try_for_each(|key| session.change_setting(key, None))?;
        }
        Statement::CreateView { name, if_absent: true, .. }
        | Statement::CreateTable { name, if_absent: true, .. }
            if session.has_lasting(&name) => {}
        Statement::CreateView { name, replaces, query, .. } => {
            let rows = binder.query(&query)?;
            // Otherwise it is analysed anew for each use, so that it follows the views that it names.
            let content = if binder.has_used_parameters() {
                Content::Frame(rows)
            } else {
                Content::Query(Arc::new(query), session.database())
            };
            session.add_view(&name, content, replaces)?;
        }
        Statement::CreateTable { name, is_view: true, replaces, definition, query: None, .. } => {
            let (path, columns) = (
                location(&definition.options).ok_or_else(no_path)?,
                Some(definition.columns).filter(|columns| !columns.is_empty()),
            );
            session.add_view(
                &name,
                Content::Files(session.open(
                    definition.format.as_deref(),
                    &definition.options,
                    &[path],
                    columns,
                    None,
                )?),
                replaces,
            )?;
        }
        Statement::CreateTable { is_view: true, .. } => {
            return Err(Error::unsupported("a temporary table with AS"));
        }
        Statement::CreateTable { name, replaces, definition, query, .. } => {
            let rows = query.map(|query| binder.query(&query)).transpose()?;
            binder.create_table(
                text,
                &name,
                definition,
                rows,
                if replaces { SaveMode::Overwrite } else { SaveMode::ErrorIfExists },
            )?;
        }
        Statement::Insert(Insert { table, overwrites, partition, columns, by_name, query }) => {
            let rows = binder.query(&query)?;
            let names = if by_name {
                Some(rows.fields().into_iter().map(|field| field.name).collect())
            } else {
                Some(columns).filter(|names| !names.is_empty())
            };
            binder.insert(text, &table, rows, names, &partition, overwrites)?;
        }
        Statement::WriteDirectory { definition, query } => {
            let (path, options) = (
                location(&definition.options).ok_or_else(no_path)?,
                session.options(definition.format.as_deref(), &definition.options)?,
            );
            session.save(
                text,
                &binder.query(&query)?,
                Target {
                    path,
                    options,
                    partition_by: definition.partition_by,
                    mode: SaveMode::Overwrite,
                    scope: String::new(),
                },
            )?;
        }
        Statement::Truncate(name) => {
            let (table, nothing) = (binder.file_table(&name)?, binder.table(&name)?.limit(0, Some(0)));
            let mut target = Target::of(&table, SaveMode::Overwrite, String::new());
            target.options.given.overwrite_mode = Some("static".into());
            session.save(text, &nothing, target)?;
        }
        Statement::Drop { name, if_present: true, .. } | Statement::Uncache { name, if_present: true }
            if session.entry(&name).is_err() => {}
        Statement::Drop { name, is_view, .. } => drop_table(session, &name, is_view)?,
        Statement::Cache { name, is_lazy, query } => {
            if let Some(query) = query {
                session.add_view(
                    &[&[String::new()], &name[..]].concat(),
                    Content::Frame(binder.query(&query)?),
                    false,
                )?;
            }
            let (name, mut entry) = session.entry(&name)?;
            if !matches!(entry.content, Content::Cached(..)) {
                let cached =
                    session.new_cache(binder.content(&name, &entry.content)?, StorageLevel::MemoryAndDisk);
                (!is_lazy).then(|| session.execute(text, |planner| planner.fill(&cached))).transpose()?;
                entry.content = Content::Cached(cached, Box::new(entry.content));
                session.catalog().entries.insert(name, entry);
            }
        }
        Statement::Uncache { name, .. } => {
            let (name, _) = session.entry(&name)?;
            session
                .catalog()
                .entries
                .get_mut(&name)
                .into_iter()
                .for_each(|entry| uncache(&mut entry.content));
        }
        Statement::ClearCache => {
            session.catalog().entries.values_mut().for_each(|entry| uncache(&mut entry.content));
            session.caches().iter().for_each(|cache| cache.clear());
        }
        Statement::Refresh(name) => {
            for source in crate::planner::sources(&binder.table(&name)?.plan) {
                if let crate::planner::Source::Files(table) = source {
                    table.paths.iter().try_for_each(|path| session.changed(path))?;
                }
            }
        }
        Statement::CreateDatabase { name, if_absent } => {
            if !session.catalog().databases.insert(name.to_lowercase()) && !if_absent {
                return Err(invalid!(SCHEMA_ALREADY_EXISTS, "there is a database `{name}` already"));
            }
        }
        Statement::DropDatabase { name, if_present: true, .. }
            if session.catalog().database(std::slice::from_ref(&name)).is_err() => {}
        Statement::DropDatabase { name, cascades, .. } => {
            let name = session.catalog().database(std::slice::from_ref(&name))?;
            let tables = Vec::from_iter(
                session
                    .catalog()
                    .entries
                    .iter()
                    .filter(|([own, _], _)| *own == name)
                    .map(|(name, entry)| (name.clone(), entry.is_view)),
            );
            if name == "default" || !cascades && !tables.is_empty() {
                return Err(invalid!(
                    SCHEMA_NOT_EMPTY,
                    "`{name}` is the default database, or has tables and needs CASCADE"
                ));
            }
            tables.iter().try_for_each(|(table, is_view)| drop_table(session, table, *is_view))?;
            session.catalog().databases.remove(&name);
        }
        Statement::Use(name) => {
            let name = session.catalog().database(std::slice::from_ref(&name))?;
            session.catalog().current = name;
        }
    }
    binder.local(&[], Vec::new(), 0)
}

fn no_path() -> Error {
    Error::other("this needs the option path")
}

fn uncache(content: &mut Content) {
    if let Content::Cached(cached, inner) = content {
        cached.clear();
        *content = (**inner).clone();
    }
}

fn drop_table(session: &Session, path: &[String], is_view: bool) -> Result<()> {
    let (name, mut entry) = session.entry(path)?;
    if is_view && !entry.is_view {
        return Err(invalid!(WRONG_COMMAND_FOR_OBJECT_TYPE, "`{}` is a table; use DROP TABLE", name[1]));
    }
    uncache(&mut entry.content);
    session.catalog().entries.remove(&name);
    if let (Content::Files(table), true) = (&entry.content, entry.is_managed) {
        session.context().files().remove(&table.paths[0])?;
    }
    Ok(())
}

fn show(binder: &Binder, listing: Listing) -> Result<Relation> {
    let session = binder.session();
    let (column, names): (_, Vec<String>) = match listing {
        Listing::Databases => ("namespace", session.databases()),
        Listing::Functions => ("function", functions::names().map(str::to_owned).collect()),
        Listing::Columns(table) => {
            ("col_name", binder.table(&table)?.fields().into_iter().map(|field| field.name).collect())
        }
        Listing::Tables(name) => {
            let tables = session.tables(&quote_name(&name.unwrap_or_else(|| session.database())))?;
            let row = |table: super::Table| [Some(table.database.unwrap_or_default()), Some(table.name)];
            let tables = strings(binder, ["namespace", "tableName"], tables.into_iter().map(row))?;
            let is_temporary = crate::analysis::Attribute::new(
                "isTemporary",
                binder.expand("$1 = ''", &[tables.columns[0].value.clone()])?,
            );
            let columns = [&tables.columns[..], &[is_temporary]].concat();
            return binder.project(tables, columns);
        }
    };
    strings(binder, [column], names.into_iter().map(|name| [Some(name)]))
}

fn strings<const N: usize>(
    binder: &Binder,
    names: [&str; N],
    rows: impl IntoIterator<Item = [Option<String>; N]>,
) -> Result<Relation> {
    let rows = Vec::from_iter(rows);
    let column = |index: usize| {
        Arc::new(StringViewArray::from_iter(rows.iter().map(|row| row[index].as_deref()))) as ArrayRef
    };
    binder.local(&names.map(|name| Field::new(name, Type::String)), (0..N).map(column).collect(), rows.len())
}
