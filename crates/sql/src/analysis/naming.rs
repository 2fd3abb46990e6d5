//! The name that Spark gives a column that has no alias.

use itertools::Itertools;

use crate::functions::REGISTRY;
use crate::syntax::tree::{Bound, Call, Expr, SortKey, Window};
use crate::types::Type;
use crate::values::text::{self, Style};
use crate::values::time::Zone;

/// Functions whose names show what stands for the arguments that were left out.
const SHOW_DEFAULTS: &str = "bround from_unixtime lag lead locate lpad months_between percentile_approx approx_percentile \
    regexp_extract regexp_extract_all regexp_replace replace round rpad sort_array split str_to_map substr substring \
    to_unix_timestamp unix_timestamp";

const CASTS: &str = "bigint binary boolean date decimal double float int smallint string timestamp tinyint";

pub fn name_of(expr: &Expr) -> String {
    match expr {
        Expr::Name(path) | Expr::Alias(_, path) => path.last().cloned().unwrap_or_default(),
        Expr::Member(value, name) if matches!(**value, Expr::Name(_)) => name.clone(),
        Expr::Cast { value, .. } if matches!(**value, Expr::Name(_) | Expr::Attribute(..)) => name_of(value),
        _ => spelled(expr),
    }
}

pub fn spelled(expr: &Expr) -> String {
    match expr {
        Expr::Literal(value, _) if value.is_null() => "NULL".into(),
        Expr::Literal(value, ty) => {
            let texts =
                value.to_array().ok().and_then(|array| text::all(&array, ty, &Zone::utc(), Style::Show).ok());
            let text = texts.unwrap_or_default().concat();
            match ty {
                Type::Binary => format!("X'{}'", text.replace(['[', ' ', ']'], "")),
                _ if ty.is_datetime() => format!("{} '{text}'", ty.sql()),
                _ => text,
            }
        }
        Expr::Typed(ty, text) => format!("{} '{text}'", ty.sql()),
        Expr::Name(_) => name_of(expr),
        Expr::Attribute(reference) => reference.name.clone(),
        Expr::Star { .. } => "*".into(),
        Expr::Call(call) => call.over.iter().fold(spelled_call(call), |text, window| {
            format!("{text} OVER ({})", spelled_window(call, window))
        }),
        Expr::Cast { value, to, is_try } => {
            format!("{}CAST({} AS {})", if *is_try { "TRY_" } else { "" }, spelled(value), to.sql())
        }
        Expr::Case { branches, otherwise } => {
            let branches = branches
                .iter()
                .map(|(test, value)| format!(" WHEN {} THEN {}", spelled(test), spelled(value)));
            format!(
                "CASE{} END",
                String::from_iter(
                    branches.chain(otherwise.iter().map(|value| format!(" ELSE {}", spelled(value))))
                )
            )
        }
        Expr::Lambda(names, body) => format!("lambdafunction({}, {})", spelled(body), names.join(", ")),
        Expr::Index(value, index) => format!("{}[{}]", spelled(value), spelled(index)),
        Expr::Member(value, name) => format!("{}.{name}", spelled(value)),
        Expr::Alias(value, names) => format!("{} AS {}", spelled(value), names.join(", ")),
        Expr::Subquery(_) => "scalarsubquery()".into(),
        Expr::Exists(_) => "exists()".into(),
        Expr::In(values, _) => format!("({} IN (listquery()))", values.iter().map(spelled).join(", ")),
        Expr::Parameter(name) => name.clone(),
    }
}

fn spelled_call(call: &Call) -> String {
    let name = &*call.name;
    let signatures = REGISTRY
        .get(name)
        .filter(|_| SHOW_DEFAULTS.split(' ').any(|shown| shown == name))
        .and_then(|overloads| overloads.signatures().ok());
    let defaults = signatures
        .and_then(|signatures| signatures.iter().find_map(|signature| signature.defaults(call.args.len())));
    let args = Vec::from_iter(call.args.iter().chain(defaults.iter().flatten()).map(spelled));
    match (name, &args[..]) {
        ("count", [star]) if star == "*" => {
            spelled_call(&Call { args: vec![Expr::Literal(1.into(), Type::Int)], ..call.clone() })
        }
        (_, [value]) if CASTS.split(' ').any(|cast| cast == name) => value.clone(),
        ("not", [test]) => format!("(NOT {test})"),
        ("isnull", [value]) => format!("({value} IS NULL)"),
        ("isnotnull", [value]) => format!("({value} IS NOT NULL)"),
        ("in", [value, list @ ..]) => format!("({value} IN ({}))", list.join(", ")),
        ("like", [value, pattern]) => format!("{value} LIKE {pattern}"),
        ("if", _) => format!("(IF({}))", args.join(", ")),
        ("from_json" | "from_csv" | "to_json" | "to_csv", [value, ..]) => format!("{name}({value})"),
        ("ltrim", [letters, value]) => format!("TRIM(LEADING {letters} FROM {value})"),
        ("rtrim", [letters, value]) => format!("TRIM(TRAILING {letters} FROM {value})"),
        ("trim", [letters, value]) => format!("TRIM(BOTH {letters} FROM {value})"),
        ("extract", [field, value]) => format!("extract({field} FROM {value})"),
        ("-" | "+", [value]) => format!("({name} {value})"),
        ("positive", [value]) => format!("(+ {value})"),
        ("~", [value]) => format!("~{value}"),
        ("and" | "or", [a, b]) => format!("({a} {} {b})", name.to_uppercase()),
        (_, [a, b]) if name == "div" || !name.starts_with(char::is_alphabetic) => format!("({a} {name} {b})"),
        _ => {
            let is_loud = "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cot csc sec degrees dense_rank percent_rank rank exp expm1 floor hypot log10 log1p log2 pi power radians rlike signum sin sinh sqrt tan tanh";
            let name = if is_loud.split(' ').any(|loud| loud == name) {
                name.to_uppercase()
            } else {
                name.to_owned()
            };
            let filter = call
                .filter
                .as_ref()
                .map_or(String::new(), |test| format!(" FILTER (WHERE {})", spelled(test)));
            format!("{name}({}{}){filter}", if call.is_distinct { "DISTINCT " } else { "" }, args.join(", "))
        }
    }
}

fn spelled_window(call: &Call, window: &Window) -> String {
    let key = |key: &SortKey| {
        format!(
            "{} {} NULLS {}",
            spelled(&key.value),
            if key.is_descending { "DESC" } else { "ASC" },
            if key.nulls_first { "FIRST" } else { "LAST" }
        )
    };
    let bound = |bound: &Bound| match bound {
        Bound::Current => "CURRENT ROW".into(),
        Bound::Preceding(distance) => {
            format!("{} PRECEDING", distance.as_ref().map_or("UNBOUNDED".into(), spelled))
        }
        Bound::Following(distance) => {
            format!("{} FOLLOWING", distance.as_ref().map_or("UNBOUNDED".into(), spelled))
        }
    };
    let is_ranking = matches!(&*call.name, "row_number" | "rank" | "dense_rank" | "percent_rank" | "ntile");
    let distance = call.args.get(1).cloned().unwrap_or(1.into());
    let offset = Bound::Following(Some(if call.name == "lag" {
        Expr::name(format!("-{}", spelled(&distance)))
    } else {
        distance
    }));
    let (counts_rows, start, end) = match &window.frame {
        _ if matches!(&*call.name, "lag" | "lead") => (true, &offset, &offset),
        Some(frame) => (frame.counts_rows, &frame.start, &frame.end),
        None if window.order_by.is_empty() => (true, &Bound::Preceding(None), &Bound::Following(None)),
        None => (is_ranking, &Bound::Preceding(None), &Bound::Current),
    };
    let parts = [
        (!window.partition_by.is_empty())
            .then(|| format!("PARTITION BY {}", window.partition_by.iter().map(spelled).join(", "))),
        (!window.order_by.is_empty())
            .then(|| format!("ORDER BY {}", window.order_by.iter().map(key).join(", "))),
        Some(format!(
            "{} BETWEEN {} AND {}",
            if counts_rows { "ROWS" } else { "RANGE" },
            bound(start),
            bound(end)
        )),
    ];
    parts.into_iter().flatten().join(" ")
}
