//! Databases, tables and functions.

use firesteel_sql::{Column, Table, call, lit, quote_name};

use super::frame::derived;
use super::io::Settings;
use super::schema::Schema;
use crate::backend::{Call, Class, Reply, Value};
use crate::{Error, Result};

const CATALOG_NAME: &str = "spark_catalog";

pub static CATALOG: Class = Class {
    name: "org.apache.spark.sql.catalog.Catalog",
    methods: &[
        ("currentCatalog", |_| Ok(CATALOG_NAME.to_owned().into())),
        ("setCurrentCatalog", |own| match name(own)? {
            name if name == CATALOG_NAME => Ok(().into()),
            name => Err(Error::Unsupported(format!("the catalog {name}"))),
        }),
        ("listCatalogs", |own| listed(own, CATALOGS, [vec![text(CATALOG_NAME), Value::Null]])),
        // Databases.
        ("currentDatabase", |own| Ok(own.session.sql().database().into())),
        ("setCurrentDatabase", |own| Ok(own.session.sql().use_database(&name(own)?)?.into())),
        ("databaseExists", |own| Ok(database(own, &name(own)?).is_ok().into())),
        ("getDatabase", |own| Ok(RECORD.object((DATABASES, database(own, &name(own)?)?)))),
        ("listDatabases", |own| {
            let names = own.session.sql().databases();
            listed(
                own,
                DATABASES,
                names.iter().map(|name| database(own, &quote_name(name))).collect::<Result<Vec<_>>>()?,
            )
        }),
        // Tables.
        ("tableExists", |own| Ok(own.session.sql().describe_table(&name(own)?).is_ok().into())),
        (
            "getTable",
            |own| Ok(RECORD.object((TABLES, table(own.session.sql().describe_table(&name(own)?)?)))),
        ),
        ("listTables", |own| listed(own, TABLES, tables(own, 0)?.into_iter().map(table))),
        ("listColumns", columns),
        ("createTable", create_table),
        ("dropTempView", |own| Ok(own.session.sql().drop_temp_view(&name(own)?)?.into())),
        ("cacheTable", |own| Ok(own.session.sql().cache_table(&name(own)?)?.into())),
        ("uncacheTable", |own| Ok(own.session.sql().uncache_table(&name(own)?)?.into())),
        ("clearCache", |own| Ok(own.session.sql().sql("CLEAR CACHE").map(drop)?.into())),
        ("refreshTable", |own| Ok(own.session.sql().refresh_table(&name(own)?)?.into())),
        ("refreshByPath", |own| Ok(own.session.sql().refresh_path(name(own)?)?.into())),
        // A table's partitions are the folders that it has.
        ("recoverPartitions", |own| Ok(own.session.sql().refresh_table(&name(own)?)?.into())),
        // Functions.
        ("functionExists", |own| Ok(find_function(own).is_ok().into())),
        ("getFunction", |own| Ok(RECORD.object((FUNCTIONS, function(find_function(own)?))))),
        ("listFunctions", |own| {
            tables(own, 0).and_then(|_| listed(own, FUNCTIONS, own.session.sql().functions().map(function)))
        }),
    ],
};

const CATALOGS: &str = "name STRING, description STRING";
const DATABASES: &str = "name STRING, catalog STRING, description STRING, locationUri STRING";
const TABLES: &str = "name STRING, catalog STRING, namespace ARRAY<STRING>, description STRING, tableType STRING, isTemporary BOOLEAN";
const COLUMNS: &str = "name STRING, description STRING, dataType STRING, nullable BOOLEAN, isPartition BOOLEAN, isBucket BOOLEAN, isCluster BOOLEAN";
const FUNCTIONS: &str = "name STRING, catalog STRING, namespace ARRAY<STRING>, description STRING, className STRING, isTemporary BOOLEAN";

/// One row of a listing, with a method for each column.
static RECORD: Class = Class {
    name: "org.apache.spark.sql.catalog.DefinedByConstructorParams",
    methods: &[("*", |own| {
        let (schema, values) = own.this::<(&str, Vec<Value>)>()?;
        let found =
            schema.split(", ").zip(values).find(|(column, _)| column.split(' ').next() == Some(own.method()));
        Ok(found.ok_or_else(|| Error::Unsupported(own.name.clone()))?.1.clone().into())
    })],
};

fn name(own: &Call) -> Result<String> {
    own.argument(0)
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

fn listed(own: &Call, schema: &str, rows: impl IntoIterator<Item = Vec<Value>>) -> Result<Reply> {
    let ty = firesteel_sql::Type::Array(Box::new(schema.parse()?));
    let row = |values: Vec<Value>| {
        Ok(call("struct", values.iter().map(|value| own.column_of(value)).collect::<Result<Vec<_>>>()?))
    };
    let rows = rows.into_iter().map(row).collect::<Result<Vec<Column>>>()?;
    let all = if rows.is_empty() { lit(()) } else { call("array", rows) };
    derived(own.session.sql().sql("SELECT 1")?.select([call("inline", [all.cast(ty)])]))
}

fn database(own: &Call, name: &str) -> Result<Vec<Value>> {
    let (name, folder) = own.session.sql().find_database(name)?;
    let (description, scheme) = (
        if name == "default" { "default database" } else { "" },
        if folder.is_absolute() { "file:" } else { "" },
    );
    Ok(vec![
        text(&name),
        text(CATALOG_NAME),
        text(description),
        text(&format!("{scheme}{}", folder.display())),
    ])
}

/// Of the database that is argument `index`, or else of the current one.
pub fn tables(own: &Call, index: usize) -> Result<Vec<Table>> {
    let session = own.session.sql();
    Ok(session.tables(&own.optional(index)?.unwrap_or_else(|| quote_name(&session.database())))?)
}

fn table(Table { database, name, kind, .. }: Table) -> Vec<Value> {
    let catalog = database.as_ref().map_or(Value::Null, |_| text(CATALOG_NAME));
    let is_temporary = database.is_none().into();
    vec![
        text(&name),
        catalog,
        Value::List(database.into_iter().map(Value::Text).collect()),
        Value::Null,
        text(kind),
        is_temporary,
    ]
}

/// Takes a table's name, perhaps after its database's.
fn columns(own: &Call) -> Result<Reply> {
    let (session, name) =
        (own.session.sql(), Vec::from_iter(own.spread(0).filter_map(Value::to_text)).join("."));
    let (partition_by, frame) = (session.describe_table(&name)?.partition_by, session.table(&name)?);
    let row = |(field, is_nullable): (firesteel_sql::Field, bool)| {
        let flags = [is_nullable, partition_by.contains(&field.name), false, false].map(Value::Bool);
        [text(&field.name), Value::Null, text(&field.ty.to_string())].into_iter().chain(flags).collect()
    };
    listed(own, COLUMNS, frame.schema().into_iter().zip(frame.nullability()).map(row))
}

/// Takes the name, the format, perhaps a schema, and the options.
fn create_table(own: &Call) -> Result<Reply> {
    let mut settings = Settings::default();
    settings.format = Some(own.argument(1)?);
    settings.fields = own.object::<Schema>(2).map(Schema::fields).unwrap_or_default();
    settings.options = own.argument(own.arguments.len() - 1)?;
    settings.reader(own)?.create_table(&name(own)?)?;
    derived(own.session.sql().table(&name(own)?))
}

fn find_function(own: &Call) -> Result<&'static str> {
    let name = name(own)?;
    let found = own.session.sql().functions().find(|known| known.eq_ignore_ascii_case(&name));
    found.ok_or_else(|| {
        firesteel_sql::Error::Invalid(format!("[UNRESOLVED_ROUTINE] there is no function `{name}`")).into()
    })
}

fn function(name: &str) -> Vec<Value> {
    vec![text(name), Value::Null, Value::Null, Value::Null, Value::Null, true.into()]
}
