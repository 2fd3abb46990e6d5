//! Calls of functions, and their windows.

use super::Parser;
use super::tree::{Bound, Call, Expr, Frame, SortKey, Window};
use crate::{Error, Result};

/// Functions whose arguments may have words between them.
const SEPARATED: [(&str, &[&str]); 5] = [
    ("substring", &["FROM", "FOR"]),
    ("substr", &["FROM", "FOR"]),
    ("position", &["IN"]),
    ("overlay", &["PLACING", "FROM", "FOR"]),
    ("extract", &["FROM"]),
];

/// Functions whose first argument may be a bare unit of time, and what they then mean.
const WITH_UNIT: [(&str, &str); 7] = [
    ("timestampadd", "timestampadd"),
    ("dateadd", "timestampadd"),
    ("date_add", "timestampadd"),
    ("timestampdiff", "timestampdiff"),
    ("datediff", "timestampdiff"),
    ("date_diff", "timestampdiff"),
    ("timediff", "timestampdiff"),
];

impl Parser<'_> {
    pub(super) fn call(&mut self) -> Result<Call> {
        let mut call = Call { name: self.name()?.to_lowercase(), ..Call::default() };
        self.parenthesized(|parser| parser.arguments(&mut call))?;
        if self.eat("WITHIN GROUP") {
            call.within_group = self.parenthesized(|parser| {
                parser.expect("ORDER BY").and_then(|()| parser.list(Self::sort_key))
            })?;
        }
        if self.eat("FILTER ( WHERE") {
            call.filter = Some(self.expression()?);
            self.expect(")")?;
        }
        call.ignores_nulls |= self.eat_any(&["IGNORE NULLS", "RESPECT NULLS"]) == Some("IGNORE NULLS");
        call.over = self.after("OVER", Self::window)?;
        Ok(call)
    }

    fn arguments(&mut self, call: &mut Call) -> Result<()> {
        call.is_distinct = !self.sees_at(1, ")") && self.eat_any(&["DISTINCT", "ALL"]) == Some("DISTINCT");
        if call.name == "trim" {
            return self.trim_arguments(call);
        }
        let separators =
            SEPARATED.iter().find(|(name, _)| *name == call.name).map_or(&[][..], |(_, words)| words);
        let starts_with_name = self.is_name(0) && (self.sees_at(1, ",") || self.sees_at(1, "FROM"));
        while !self.sees(")") {
            if self.sees_at(1, "=>") && self.eat_any(&["collection =>", "input =>"]).is_none() {
                return Err(Error::unsupported("naming an argument"));
            }
            call.args.push(match &*call.name {
                "position" => self.nested(Self::value)?,
                "struct" => self.named_expression()?,
                _ => self.expression()?,
            });
            if !self.eat(",") && self.eat_any(separators).is_none() {
                break;
            }
        }
        call.ignores_nulls = self.eat_any(&["IGNORE NULLS", "RESPECT NULLS"]) == Some("IGNORE NULLS");
        let with_unit = WITH_UNIT.iter().find(|(name, _)| *name == call.name && call.args.len() == 3);
        if let [Expr::Name(unit), ..] = &call.args[..]
            && starts_with_name
            && (with_unit.is_some() || call.name == "extract")
        {
            call.args[0] = unit.concat().into();
            with_unit.iter().for_each(|(_, name)| call.name = (*name).to_owned());
        }
        Ok(())
    }

    /// As in `ltrim` and `rtrim`, the characters to remove come first.
    fn trim_arguments(&mut self, call: &mut Call) -> Result<()> {
        let side = if self.sees_at(1, ")") { None } else { self.eat_any(&["BOTH", "LEADING", "TRAILING"]) };
        call.name = side
            .map_or("trim", |side| match side {
                "LEADING" => "ltrim",
                "TRAILING" => "rtrim",
                _ => "trim",
            })
            .into();
        self.eat("FROM");
        call.args.push(self.expression()?);
        if self.eat("FROM") || self.eat(",") {
            call.args.push(self.expression()?);
        }
        Ok(())
    }

    pub fn sort_key(&mut self) -> Result<SortKey> {
        let value = self.expression()?;
        let is_descending = self.eat_any(&["ASC", "DESC"]) == Some("DESC");
        let nulls_first =
            self.eat_any(&["NULLS FIRST", "NULLS LAST"]).map_or(!is_descending, |end| end == "NULLS FIRST");
        Ok(SortKey { value, is_descending, nulls_first })
    }

    pub fn window(&mut self) -> Result<Window> {
        if self.is_name(0) || self.is_name(1) && self.sees_at(2, ")") {
            return Ok(Window { name: self.one_or_tuple(Self::name)?.pop(), ..Window::default() });
        }
        self.parenthesized(|parser| {
            let mut window = Window::default();
            if parser.eat_any(&["PARTITION BY", "DISTRIBUTE BY"]).is_some() {
                window.partition_by = parser.list(Self::expression)?;
            }
            if parser.eat_any(&["ORDER BY", "SORT BY"]).is_some() {
                window.order_by = parser.list(Self::sort_key)?;
            }
            if let Some(units) = parser.eat_any(&["ROWS", "RANGE"]) {
                let has_end = parser.eat("BETWEEN");
                let start = parser.bound()?;
                let end = if has_end {
                    parser.expect("AND").and_then(|()| parser.bound())?
                } else {
                    Bound::Current
                };
                window.frame = Some(Frame { counts_rows: units == "ROWS", start, end });
            }
            Ok(window)
        })
    }

    fn bound(&mut self) -> Result<Bound> {
        if self.eat("CURRENT ROW") {
            return Ok(Bound::Current);
        }
        let distance = (!self.eat("UNBOUNDED")).then(|| self.nested(Self::value)).transpose()?;
        if self.eat("PRECEDING") {
            Ok(Bound::Preceding(distance))
        } else {
            self.expect("FOLLOWING").map(|()| Bound::Following(distance))
        }
    }
}
