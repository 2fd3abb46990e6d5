//! `window(time, length, slide, offset)`, which gives a row for each window of time that a row falls in.

use super::{Attribute, Binder, Relation, Typed};
use crate::error::invalid;
use crate::syntax::tree::{Expr, Grouping, Reference, Select};
use crate::syntax::{Parser, parse};
use crate::{Error, Result, Type};

/// The time is `$1`. The others are microseconds: its latest window's start, the length, and the slide.
const WINDOWS: &str = "filter(transform(sequence(0L, ($3 - 1) div $4), n -> struct(struct(\
    timestamp_micros($2 - n * $4) as start, timestamp_micros($2 - n * $4 + $3) as `end`) as window)), \
    each -> $1 < each.window.`end`)";

impl Binder<'_> {
    /// If an item or a key is a window: the input with a column `window`, and the query with that in its place.
    pub(super) fn with_time_window(
        &self,
        input: &Relation,
        select: &Select,
    ) -> Result<Option<(Relation, Select)>> {
        let keys = if let Some(Grouping::Keys(keys)) = &select.grouping { &keys[..] } else { &[] };
        let mut written = keys.iter().chain(&select.items).map(Expr::unaliased);
        let Some(window @ Expr::Call(call)) =
            written.find(|expr| matches!(expr, Expr::Call(call) if call.name == "window"))
        else {
            return Ok(None);
        };
        let array = self.over(&input.columns).bind_call(call, true)?;
        let (rows, generated) = self.generate(input.clone(), call, array, false, &[])?;
        let hidden = generated.into_iter().map(|column| Attribute { is_hidden: true, ..column });
        let columns = rows.columns.iter().cloned().chain(hidden).collect();
        let (rows, mut select) = (self.project(rows, columns)?, Select { filter: None, ..select.clone() });
        let id = rows.columns.last().and_then(Attribute::id).unwrap_or_default().to_owned();
        let keys =
            if let Some(Grouping::Keys(keys)) = &mut select.grouping { &mut keys[..] } else { &mut [] };
        for expr in keys.iter_mut().chain(&mut select.items) {
            let expr = if let Expr::Alias(inner, _) = expr { &mut **inner } else { expr };
            if expr == window {
                *expr = Expr::Attribute(Reference { name: "window".into(), id: id.clone(), frame: 0 });
            }
        }
        Ok(Some((rows, select)))
    }

    /// The array of a time's windows, the latest first.
    pub fn time_windows(&self, args: Vec<Typed>) -> Result<Typed> {
        let micros = |value: &Typed| {
            let text = value.as_string().unwrap_or_default();
            let literal =
                parse(&format!("INTERVAL {}", text.trim_start_matches("interval")), Parser::expression);
            match literal {
                Ok(Expr::Literal(value, ty @ Type::DayTime(..))) => {
                    self.expand("_count($1, $1)", &[Typed::literal(value, ty)])
                }
                _ => Err(invalid!(
                    CANNOT_PARSE_INTERVAL,
                    "'{text}' is no length of time in weeks or less, such as '5 minutes'"
                )),
            }
        };
        let (length, offset) = (micros(&args[1])?, micros(&args[3])?);
        let slide = if args[2].as_string().is_some() { micros(&args[2])? } else { length.clone() };
        let numbers = [&length, &slide, &offset].map(|value| value.as_integer().unwrap_or(0));
        if !matches!(numbers, [length, slide, offset] if offset.abs() < slide && slide <= length) {
            return Err(Error::other(
                "a window slides by more than its offset, and by no more than its length",
            ));
        }
        let start = self.expand(
            "unix_micros($1) - pmod(unix_micros($1) - $2, $3)",
            &[args[0].clone(), offset, slide.clone()],
        )?;
        self.expand(WINDOWS, &[args[0].clone(), start, length, slide])
    }
}
