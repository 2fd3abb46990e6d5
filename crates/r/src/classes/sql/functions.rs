//! The `functions` family. Most are the SQL function of the same name, which is looked up when the column is used.

use firesteel_sql::{Column, call, col, expr, when};

use super::column::object;
use super::frame;
use crate::Result;
use crate::backend::{Call, Class, Reply, Value};

pub static FUNCTIONS: Class = Class {
    name: "org.apache.spark.sql.functions",
    methods: &[
        ("col", |own| Ok(object(col(&own.argument::<String>(0)?)))),
        ("lit", |own| Ok(object(own.column(0)?))),
        ("expr", |own| Ok(object(expr(&own.argument::<String>(0)?)?))),
        ("when", |own| Ok(object(when([(own.column(0)?, own.column(1)?)], None)))),
        // The planner goes by real sizes.
        ("broadcast", |own| Ok(frame::object(frame::argument(own, 0)?))),
        ("bitwise_not", |own| renamed(own, "~")),
        ("log", |own| renamed(own, "ln")),
        ("mean", |own| renamed(own, "avg")),
        ("negate", |own| renamed(own, "negative")),
        ("pow", |own| renamed(own, "power")),
        ("count_distinct", |own| Ok(object(call("count", own.columns(0)?).distinct()))),
        ("sum_distinct", |own| Ok(object(call("sum", own.columns(0)?).distinct()))),
        ("approx_count_distinct", |own| Ok(object(call(own.method(), [own.column(0)?])))),
        ("first", at_edge),
        ("last", at_edge),
        ("nth_value", |own| {
            Ok(object(skipping(call(own.method(), [own.column(0)?, own.column(1)?]), own.argument(2)?)))
        }),
        ("lag", at_offset),
        ("lead", at_offset),
        ("covar_pop", of_names),
        ("covar_samp", of_names),
        ("struct", of_names),
        ("ltrim", trimmed),
        ("rtrim", trimmed),
        ("trim", trimmed),
        ("*", same),
    ],
};

/// These fail by name where they are used, so that a script may still define them.
pub static ML_FUNCTIONS: Class = Class { name: "org.apache.spark.ml.functions", methods: &[("*", same)] };

fn same(own: &Call) -> Result<Reply> {
    renamed(own, own.method())
}

/// Options that are empty are left out, as they are from the column's name.
fn renamed(own: &Call, function: &str) -> Result<Reply> {
    let given = own.spread(0).filter(|value| **value != Value::Map(Vec::new()));
    Ok(object(call(function, given.map(|value| own.column_of(value)).collect::<Result<Vec<_>>>()?)))
}

fn of_names(own: &Call) -> Result<Reply> {
    Ok(object(call(own.method(), own.named_columns(0)?)))
}

fn skipping(column: Column, skips_nulls: bool) -> Column {
    if skips_nulls { column.ignoring_nulls() } else { column }
}

fn at_edge(own: &Call) -> Result<Reply> {
    Ok(object(skipping(call(own.method(), own.named_columns(0)?.into_iter().take(1)), own.argument(1)?)))
}

fn at_offset(own: &Call) -> Result<Reply> {
    Ok(object(call(own.method(), own.named_columns(0)?.into_iter().take(1).chain(own.columns(1)?))))
}

/// In SQL, the characters come first.
fn trimmed(own: &Call) -> Result<Reply> {
    Ok(object(call(own.method(), own.columns(0)?.into_iter().rev())))
}
