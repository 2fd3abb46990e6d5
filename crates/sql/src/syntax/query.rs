//! Queries: `WITH`, set operations, `SELECT`, and what orders and limits them.

use itertools::Itertools;

use super::lexer::Token;
use super::tree::{Arrangement, Expr, Grouping, Query, Select, SetOperator, SortKey, Spread};
use super::{Parser, parse};
use crate::{Error, Result};

const MAX_GROUPING_SETS: usize = 4096;

impl Parser<'_> {
    pub fn query(&mut self) -> Result<Query> {
        self.nested(|parser| {
            let tables = parser.common_tables()?;
            let body = parser.set_operation(false)?;
            let body = parser.arranged(body)?;
            let body = parser.limited(body)?;
            if parser.sees("|>") {
                return Err(Error::unsupported("the pipe operator |>"));
            }
            Ok(if tables.is_empty() { body } else { Query::With(tables, Box::new(body)) })
        })
    }

    pub(super) fn common_tables(&mut self) -> Result<Vec<(String, Query)>> {
        self.refuse(&["WITH RECURSIVE"])?;
        let table = |parser: &mut Self| {
            let name = parser.name()?;
            let columns = if parser.sees("(") { parser.tuple(Self::name)? } else { Vec::new() };
            parser.expect("AS")?;
            Ok((
                name,
                Query::Alias { input: Box::new(parser.parenthesized(Self::query)?), name: None, columns },
            ))
        };
        Ok(self.after("WITH", |parser| parser.list(table))?.unwrap_or_default())
    }

    /// `INTERSECT` binds more tightly than the others.
    fn set_operation(&mut self, is_tight: bool) -> Result<Query> {
        let operand =
            |parser: &mut Self| if is_tight { parser.simple_query() } else { parser.set_operation(true) };
        let mut left = operand(self)?;
        while let Some(word) =
            self.eat_any(if is_tight { &["INTERSECT"] } else { &["UNION", "EXCEPT", "MINUS"] })
        {
            let is_all = self.eat_any(&["ALL", "DISTINCT"]) == Some("ALL");
            let operator = match word {
                "UNION" => SetOperator::Union,
                "INTERSECT" => SetOperator::Intersect,
                _ => SetOperator::Except,
            };
            let right = operand(self)?;
            match &mut left {
                Query::Set { operator: SetOperator::Union, is_all: was_all, inputs }
                    if word == "UNION" && *was_all == is_all =>
                {
                    inputs.push(right);
                }
                _ => {
                    left =
                        self.deepen().map(|()| Query::Set { operator, is_all, inputs: vec![left, right] })?
                }
            }
        }
        Ok(left)
    }

    fn simple_query(&mut self) -> Result<Query> {
        if self.sees("(") {
            return self.parenthesized(Self::query);
        }
        if self.sees("VALUES") {
            return self.table();
        }
        if self.eat("TABLE") {
            return self.path().map(Query::Table);
        }
        let mut select = Select { from: self.after("FROM", Self::from)?, ..Select::of(vec![Expr::star()]) };
        if select.from.is_none() || self.sees("SELECT") {
            self.expect("SELECT")?;
            self.refuse(&["TRANSFORM ( * )"])?;
            select.arrangement = self.hints();
            select.is_distinct = self.eat_any(&["DISTINCT", "ALL"]) == Some("DISTINCT");
            select.items = self.list(Self::named_expression)?;
        }
        if select.from.is_none() {
            select.from = self.after("FROM", Self::from)?;
        }
        select.filter = self.after("WHERE", Self::expression)?;
        select.grouping = self.after("GROUP BY", Self::grouping)?;
        select.having = self.after("HAVING", Self::expression)?;
        select.windows = self.windows()?;
        Ok(Query::Select(Box::new(select)))
    }

    /// Joins are chosen from real sizes, so only the hints about partitions count.
    fn hints(&mut self) -> Arrangement {
        let mut arrangement = Arrangement::default();
        if self.token(0) != Some(&Token::Hint) {
            return arrangement;
        }
        let hints = self.source(0).trim_start_matches("/*+").trim_end_matches("*/");
        self.at += 1;
        let _ = parse(hints, |parser| {
            while !parser.is_at_end() {
                let hint = parser.call()?;
                parser.eat(",");
                if matches!(&*hint.name, "coalesce" | "repartition") {
                    arrangement.spread =
                        if hint.name == "coalesce" { Spread::Coalesce } else { Spread::Hash };
                    for argument in hint.args {
                        match argument {
                            Expr::Literal(count, _) => {
                                arrangement.partitions = count.to_string().parse().ok()
                            }
                            column => arrangement.distribute_by.push(column),
                        }
                    }
                }
            }
            Ok(())
        });
        arrangement
    }

    fn windows(&mut self) -> Result<Vec<(String, super::tree::Window)>> {
        let named = |parser: &mut Self| {
            let name = parser.name()?;
            parser.expect("AS")?;
            Ok((name, parser.window()?))
        };
        Ok(self.after("WINDOW", |parser| parser.list(named))?.unwrap_or_default())
    }

    fn grouping(&mut self) -> Result<Grouping> {
        if self.eat("ALL") {
            return Ok(Grouping::All);
        }
        let mut is_plain = true;
        let elements = self.list(|parser| match parser.grouping_sets()? {
            Some(sets) => {
                is_plain = false;
                Ok(sets)
            }
            None => Ok(vec![vec![parser.expression()?]]),
        })?;
        let keys = elements.concat().concat();
        let singles = Vec::from_iter(keys.iter().map(|key| vec![key.clone()]));
        let sets = match self.eat_any(&["WITH ROLLUP", "WITH CUBE"]) {
            Some("WITH ROLLUP") => Grouping::rollup(&singles),
            Some(_) => Grouping::cube(&singles)?,
            None if let Some(sets) = self.grouping_sets()? => sets,
            None if is_plain => return Ok(Grouping::Keys(keys)),
            None => elements
                .into_iter()
                .multi_cartesian_product()
                .map(|parts| parts.concat())
                .take(MAX_GROUPING_SETS + 1)
                .collect(),
        };
        if sets.len() > MAX_GROUPING_SETS {
            return Err(Error::unsupported(format!("grouping by more than {MAX_GROUPING_SETS} sets")));
        }
        Ok(Grouping::Sets(keys, sets))
    }

    fn grouping_sets(&mut self) -> Result<Option<Vec<Vec<Expr>>>> {
        if self.sees("( )") {
            return Ok(Some(vec![self.tuple(Self::expression)?]));
        }
        let set = |parser: &mut Self| parser.one_or_tuple(Self::expression);
        let is_listed = self.sees_at(1, "(") || self.sees("GROUPING SETS");
        Ok(Some(match if is_listed { self.eat_any(&["ROLLUP", "CUBE", "GROUPING SETS"]) } else { None } {
            Some("ROLLUP") => Grouping::rollup(&self.tuple(set)?),
            Some("CUBE") => Grouping::cube(&self.tuple(set)?)?,
            Some(_) => {
                let sets = |parser: &mut Self| {
                    parser.nested(Self::grouping_sets)?.map_or_else(|| Ok(vec![set(parser)?]), Ok)
                };
                self.tuple(sets)?.concat()
            }
            None => return Ok(None),
        }))
    }

    fn arranged(&mut self, input: Query) -> Result<Query> {
        let (mut order_by, mut distribute_by) =
            (self.after("ORDER BY", |parser| parser.list(Self::sort_key))?, None);
        let is_local = order_by.is_none();
        if let Some(words) = self.eat_any(&["CLUSTER BY", "DISTRIBUTE BY"]) {
            let keys = distribute_by.insert(self.list(Self::expression)?);
            order_by = order_by
                .or((words == "CLUSTER BY").then(|| keys.iter().cloned().map(SortKey::ascending).collect()));
        }
        let order_by = self.after("SORT BY", |parser| parser.list(Self::sort_key))?.or(order_by);
        let windows = self.windows()?;
        if order_by.is_none() && distribute_by.is_none() {
            return Ok(input);
        }
        let mut select = match input {
            Query::Select(select) if select.arrangement.order_by.is_empty() => select,
            input => Box::new(Select { from: Some(input), ..Select::of(vec![Expr::star()]) }),
        };
        select.windows.extend(windows);
        select.arrangement.distribute_by.extend(distribute_by.into_iter().flatten());
        (select.arrangement.order_by, select.arrangement.is_local) = (order_by.unwrap_or_default(), is_local);
        Ok(Query::Select(select))
    }

    fn limited(&mut self, input: Query) -> Result<Query> {
        let limit = if self.eat("LIMIT ALL") { None } else { self.after("LIMIT", Self::expression)? };
        let offset = self.after("OFFSET", Self::expression)?;
        Ok(if limit.is_none() && offset.is_none() {
            input
        } else {
            Query::Limit { input: Box::new(input), limit, offset }
        })
    }
}
