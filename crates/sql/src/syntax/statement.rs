//! Statements other than queries.

use super::Parser;
use super::tree::{Insert, Listing, Options, Query, Statement, TableDefinition};
use crate::{Error, Result};

const QUERY_STARTS: [&str; 6] = ["SELECT", "WITH", "VALUES", "TABLE", "FROM", "("];

/// What Spark's other statements start with.
const OTHERS: &str = "add alter analyze begin call comment commit create declare delete describe desc drop execute \
    export grant import list load lock merge replace revoke rollback show start unlock update";

impl Parser<'_> {
    pub fn statement(&mut self) -> Result<Statement> {
        let tables = self.common_tables()?;
        let with = |query| if tables.is_empty() { query } else { Query::With(tables, Box::new(query)) };
        if self.eat("INSERT") {
            return self.insert(with);
        }
        if self.sees_query() {
            return self.query().map(with).map(Statement::Query);
        }
        let start = self.at;
        if let Some(statement) = self.command()? {
            return Ok(statement);
        }
        self.at = start;
        if OTHERS.split(' ').any(|word| self.sees(word)) {
            return Err(Error::unsupported(format!("{} {}", self.source(0), self.source(1)).to_uppercase()));
        }
        Err(self.expected("a statement"))
    }

    fn sees_query(&self) -> bool {
        QUERY_STARTS.iter().any(|word| self.sees(word))
    }

    fn command(&mut self) -> Result<Option<Statement>> {
        let word = self.source(0).to_uppercase();
        self.at += 1;
        Ok(Some(match &*word {
            "CREATE" => return self.create(),
            "DROP" => return self.drop(),
            "SHOW" => return Ok(self.listing()?.map(Statement::Show)),
            "SET" => self.set()?,
            "RESET" => Statement::Reset(Some(self.rest().to_owned()).filter(|key| !key.is_empty())),
            "EXPLAIN" => {
                let runs =
                    self.eat_any(&["ANALYZE", "EXTENDED", "FORMATTED", "COST", "LOGICAL"]) == Some("ANALYZE");
                if !self.sees_query() {
                    return Err(Error::unsupported(format!("EXPLAIN {}", self.source(0).to_uppercase())));
                }
                Statement::Explain { query: self.query()?, runs }
            }
            "USE" => {
                self.eat_any(&["DATABASE", "SCHEMA", "NAMESPACE"]);
                Statement::Use(self.name()?)
            }
            "CACHE" => {
                let is_lazy = self.eat("LAZY");
                self.expect("TABLE")?;
                let name = self.path()?;
                self.after("OPTIONS", Self::options)?;
                Statement::Cache { name, is_lazy, query: self.as_query()? }
            }
            "UNCACHE" if self.eat("TABLE") => {
                Statement::Uncache { if_present: self.eat("IF EXISTS"), name: self.path()? }
            }
            "CLEAR" if self.eat("CACHE") => Statement::ClearCache,
            "REFRESH" | "MSCK" | "REPAIR" if self.eat("TABLE") || self.eat("REPAIR TABLE") => {
                Statement::Refresh(self.path()?)
            }
            "TRUNCATE" if self.eat("TABLE") => Statement::Truncate(self.path()?),
            "DESCRIBE" | "DESC" if self.eat("QUERY") || self.sees("SELECT") => {
                Statement::Describe(self.query()?)
            }
            "DESCRIBE" | "DESC" => {
                self.eat("TABLE");
                let name = self.path()?;
                return Ok(self.is_at_end().then_some(Statement::Describe(Query::Table(name))));
            }
            _ => return Ok(None),
        }))
    }

    fn as_query(&mut self) -> Result<Option<Query>> {
        (self.eat("AS") || self.sees_query()).then(|| self.query()).transpose()
    }

    fn set(&mut self) -> Result<Statement> {
        self.refuse(&["VAR", "VARIABLE", "CATALOG"])?;
        if self.eat("TIME ZONE") {
            let key = Some(firesteel_engine::keys::TIME_ZONE.name.to_owned());
            return Ok(if self.eat("LOCAL") {
                Statement::Reset(key)
            } else {
                Statement::Set(key, Some(self.text()?))
            });
        }
        let text = self.rest();
        let (key, value) = text.split_once('=').map_or((text, None), |(key, value)| (key, Some(value)));
        let clean = |text: &str| text.trim().trim_matches('`').to_owned();
        Ok(Statement::Set(Some(clean(key)).filter(|key| !key.is_empty()), value.map(clean)))
    }

    fn listing(&mut self) -> Result<Option<Listing>> {
        let within = |parser: &mut Self| parser.eat_any(&["IN", "FROM"]).is_some();
        Ok(Some(
            match self.eat_any(&["DATABASES", "SCHEMAS", "NAMESPACES", "TABLES", "COLUMNS", "FUNCTIONS"]) {
                Some("TABLES") => Listing::Tables(within(self).then(|| self.name()).transpose()?),
                Some("COLUMNS") if within(self) => Listing::Columns(self.path()?),
                Some("FUNCTIONS") => Listing::Functions,
                Some("COLUMNS") | None => return Ok(None),
                Some(_) => Listing::Databases,
            },
        ))
    }

    fn drop(&mut self) -> Result<Option<Statement>> {
        let Some(kind) = self.eat_any(&["TABLE", "VIEW", "DATABASE", "SCHEMA", "NAMESPACE"]) else {
            return Ok(None);
        };
        let if_present = self.eat("IF EXISTS");
        Ok(Some(if matches!(kind, "TABLE" | "VIEW") {
            let name = self.path()?;
            self.eat("PURGE");
            Statement::Drop { name, is_view: kind == "VIEW", if_present }
        } else {
            let name = self.name()?;
            Statement::DropDatabase {
                name,
                if_present,
                cascades: self.eat_any(&["CASCADE", "RESTRICT"]) == Some("CASCADE"),
            }
        }))
    }

    fn create(&mut self) -> Result<Option<Statement>> {
        let replaces = self.eat("OR REPLACE");
        let is_global = self.eat("GLOBAL");
        let is_temporary = self.eat_any(&["TEMPORARY", "TEMP"]).is_some();
        self.eat("EXTERNAL");
        let Some(kind) = self.eat_any(&["TABLE", "VIEW", "DATABASE", "SCHEMA", "NAMESPACE"]) else {
            return Err(Error::unsupported(format!("CREATE {}", self.source(0).to_uppercase())));
        };
        let (if_absent, is_view) = (self.eat("IF NOT EXISTS"), kind == "VIEW" || is_temporary);
        if !matches!(kind, "TABLE" | "VIEW") {
            let name = self.name()?;
            self.after("COMMENT", Self::text)?;
            return self.refuse(&["LOCATION"]).map(|()| Some(Statement::CreateDatabase { name, if_absent }));
        }
        let mut name = self.path()?;
        if is_temporary {
            name.insert(0, if is_global { "global_temp" } else { "" }.to_owned());
        }
        self.refuse(&["LIKE"])?;
        let has_types = self.sees("(")
            && !self.sees_subquery()
            && ![",", ")", "COMMENT"].iter().any(|end| self.sees_at(2, end));
        if kind == "VIEW" && !has_types && !self.sees("USING") {
            let column = |parser: &mut Self| {
                parser.name().and_then(|name| parser.after("COMMENT", Self::text).map(|_| name))
            };
            let columns = if self.sees("(") { self.tuple(column)? } else { Vec::new() };
            self.after("COMMENT", Self::text)?;
            self.expect("AS")?;
            let query = Query::Alias { input: Box::new(self.query()?), name: None, columns };
            return Ok(Some(Statement::CreateView { name, replaces, if_absent, query }));
        }
        let columns = if has_types { self.tuple(Self::column)? } else { Vec::new() };
        let definition = self.table_clauses(TableDefinition { columns, ..TableDefinition::default() })?;
        Ok(Some(Statement::CreateTable {
            name,
            is_view,
            replaces,
            if_absent,
            definition,
            query: self.as_query()?,
        }))
    }

    /// Spark pads a table's `CHAR` values, so to take them for strings would change answers.
    fn column(&mut self) -> Result<crate::Field> {
        if self.sees_at(1, "CHAR") || self.sees_at(1, "CHARACTER") {
            return Err(Error::unsupported("a column of type CHAR, which pads its values,"));
        }
        self.field()
    }

    fn table_clauses(&mut self, mut table: TableDefinition) -> Result<TableDefinition> {
        loop {
            self.refuse(&[
                "CLUSTERED BY",
                "CLUSTER BY",
                "STORED AS",
                "STORED BY",
                "ROW FORMAT",
                "SKEWED BY",
            ])?;
            match self.eat_any(&[
                "USING",
                "OPTIONS",
                "LOCATION",
                "PARTITIONED BY",
                "COMMENT",
                "TBLPROPERTIES",
            ]) {
                Some("USING") => table.format = Some(self.path()?.join(".")),
                Some("OPTIONS") => table.options.extend(self.options()?),
                Some("LOCATION") => table.options.push(("path".into(), self.text()?)),
                Some("COMMENT") => _ = self.text()?,
                Some("TBLPROPERTIES") => _ = self.options()?,
                Some(_) => {
                    table.partition_by = self.tuple(|parser| {
                        if !parser.is_name(1) {
                            return parser.name();
                        }
                        Ok(table.columns.push_mut(parser.column()?).name.clone())
                    })?;
                }
                None => return Ok(table),
            }
        }
    }

    fn options(&mut self) -> Result<Options> {
        self.tuple(|parser| {
            let key = if parser.sees_text(0) { parser.single_text()? } else { parser.path()?.join(".") };
            parser.eat("=");
            Ok((key, if parser.sees_text(0) { parser.text()? } else { parser.number()? }))
        })
    }

    fn single_text(&mut self) -> Result<String> {
        let Some(super::lexer::Token::Text(text)) = self.token(0).cloned() else {
            return Err(self.expected("a string"));
        };
        self.at += 1;
        Ok(text)
    }

    fn insert(&mut self, with: impl FnOnce(Query) -> Query) -> Result<Statement> {
        let overwrites = self.eat("OVERWRITE") || self.expect("INTO").map(|()| false)?;
        if overwrites && self.eat("DIRECTORY") {
            let options = Vec::from_iter(
                self.sees_text(0).then(|| self.text()).transpose()?.map(|path| ("path".into(), path)),
            );
            let definition = self.table_clauses(TableDefinition { options, ..TableDefinition::default() })?;
            return Ok(Statement::WriteDirectory { definition, query: with(self.query()?) });
        }
        self.refuse(&["LOCAL DIRECTORY"])?;
        self.eat("TABLE");
        let table = self.path()?;
        let value = |parser: &mut Self| Ok((parser.name()?, parser.after("=", Self::expression)?));
        let partition = self.after("PARTITION", |parser| parser.tuple(value))?.unwrap_or_default();
        self.refuse(&["IF NOT EXISTS", "REPLACE WHERE"])?;
        let columns =
            if self.sees("(") && !self.sees_subquery() { self.tuple(Self::name)? } else { Vec::new() };
        let by_name = self.eat("BY NAME");
        Ok(Statement::Insert(Insert {
            table,
            overwrites,
            partition,
            columns,
            by_name,
            query: with(self.query()?),
        }))
    }
}
