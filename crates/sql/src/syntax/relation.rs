//! What follows `FROM`.

use super::Parser;
use super::tree::{Expr, JoinCondition, JoinKind, Query};
use crate::{Error, Result};

const JOINS: [(&str, JoinKind); 13] = [
    ("JOIN", JoinKind::Inner),
    ("INNER JOIN", JoinKind::Inner),
    ("CROSS JOIN", JoinKind::Inner),
    ("LEFT JOIN", JoinKind::Left),
    ("LEFT OUTER JOIN", JoinKind::Left),
    ("RIGHT JOIN", JoinKind::Right),
    ("RIGHT OUTER JOIN", JoinKind::Right),
    ("FULL JOIN", JoinKind::Full),
    ("FULL OUTER JOIN", JoinKind::Full),
    ("SEMI JOIN", JoinKind::Semi),
    ("LEFT SEMI JOIN", JoinKind::Semi),
    ("ANTI JOIN", JoinKind::Anti),
    ("LEFT ANTI JOIN", JoinKind::Anti),
];

impl Parser<'_> {
    /// As in Spark, a comma binds no less tightly than a join.
    pub(super) fn from(&mut self) -> Result<Query> {
        let mut input = self.table()?;
        loop {
            let is_natural = self.eat("NATURAL");
            input = if let Some((_, kind)) = JOINS.into_iter().find(|(words, _)| self.eat(words)) {
                self.join(input, kind, is_natural)?
            } else if is_natural {
                return Err(self.expected("JOIN"));
            } else {
                match self.eat_any(&[",", "LATERAL VIEW", "PIVOT", "UNPIVOT"]) {
                    Some(",") => self.join(input, JoinKind::Inner, false)?,
                    Some("LATERAL VIEW") => self.lateral_view(input)?,
                    Some("PIVOT") => self.parenthesized(|parser| parser.pivot(input))?,
                    Some(_) => self.unpivot(input)?,
                    None => return Ok(input),
                }
            };
            self.deepen()?;
        }
    }

    fn join(&mut self, left: Query, kind: JoinKind, is_natural: bool) -> Result<Query> {
        let is_lateral = self.eat("LATERAL");
        let right = Box::new(self.table()?);
        let condition = match self.eat_any(if is_natural { &[] } else { &["ON", "USING"] }) {
            Some("ON") => JoinCondition::On(self.expression()?),
            Some(_) => JoinCondition::Using(self.tuple(Self::name)?),
            None if is_natural => JoinCondition::Natural,
            None => JoinCondition::None,
        };
        Ok(Query::Join { left: Box::new(left), right, kind, condition, is_lateral })
    }

    pub(super) fn table(&mut self) -> Result<Query> {
        let input = if self.eat("VALUES") {
            self.values()?
        } else if self.sees_subquery() || self.sees("( ( (") {
            self.parenthesized(Self::query)?
        } else if self.sees("(") {
            self.parenthesized(|parser| parser.nested(Self::from))?
        } else if self.sees_at(1, "(") {
            Query::Function(self.call()?)
        } else {
            Query::Table(self.path()?)
        };
        self.refuse(&[
            "VERSION AS OF",
            "TIMESTAMP AS OF",
            "FOR VERSION",
            "FOR TIMESTAMP",
            "FOR SYSTEM_TIME",
        ])?;
        let input = if self.eat("TABLESAMPLE") { self.sample(input)? } else { input };
        self.aliased(input)
    }

    fn aliased(&mut self, input: Query) -> Result<Query> {
        let Some(name) = self.alias()? else { return Ok(input) };
        let columns = if self.sees("(") { self.tuple(Self::name)? } else { Vec::new() };
        Ok(Query::Alias { input: Box::new(input), name: Some(name), columns })
    }

    fn values(&mut self) -> Result<Query> {
        let row = |row| match row {
            Expr::Call(call) if call.name == "struct" => call.args,
            value => vec![value],
        };
        Ok(Query::Values(self.list(Self::expression)?.into_iter().map(row).collect()))
    }

    fn sample(&mut self, input: Query) -> Result<Query> {
        let input = Box::new(input);
        self.expect("(")?;
        if self.sees_at(1, "ROWS") {
            let limit = Some(self.expression()?);
            return self.expect("ROWS )").map(|()| Query::Limit { input, limit, offset: None });
        }
        if !self.sees_at(1, "PERCENT") {
            return Err(Error::unsupported("TABLESAMPLE other than by PERCENT or ROWS"));
        }
        let fraction = self.number::<f64>()? / 100.0;
        self.expect("PERCENT )")?;
        let seed = self.after("REPEATABLE", |parser| parser.parenthesized(Self::number))?;
        Ok(Query::Sample { input, fraction, seed })
    }

    fn lateral_view(&mut self, input: Query) -> Result<Query> {
        let is_outer = self.eat("OUTER");
        let generator = self.call()?;
        let name = if self.sees("AS") { String::new() } else { self.name()? };
        let has_columns = self.eat("AS") || self.is_name(0) && !self.sees_clause();
        let columns = if has_columns { self.list(Self::name)? } else { Vec::new() };
        Ok(Query::LateralView { input: Box::new(input), generator, is_outer, name, columns })
    }

    fn pivot(&mut self, input: Query) -> Result<Query> {
        let aggregates = self.list(Self::named_expression)?;
        self.expect("FOR")?;
        let key = self.nested(Self::value)?;
        self.expect("IN")?;
        Ok(Query::Pivot {
            input: Box::new(input),
            aggregates,
            key,
            values: self.tuple(Self::named_expression)?,
        })
    }

    fn unpivot(&mut self, input: Query) -> Result<Query> {
        let keeps_nulls = self.eat_any(&["INCLUDE NULLS", "EXCLUDE NULLS"]) == Some("INCLUDE NULLS");
        let unpivot = self.parenthesized(|parser| {
            let values = parser.one_or_tuple(Self::name)?;
            parser.expect("FOR")?;
            let key = parser.name()?;
            parser.expect("IN")?;
            let sets = parser.tuple(|parser| {
                Ok((parser.one_or_tuple(|parser| parser.path().map(Expr::Name))?, parser.alias()?))
            })?;
            Ok(Query::Unpivot { input: Box::new(input), values, key, sets, keeps_nulls })
        })?;
        self.aliased(unpivot)
    }
}
