//! Groups, and their aggregates.

use firesteel_sql::{Column, DataFrame, Grouped, call, count_rows};

use super::frame::{self, derived};
use crate::backend::{Call, Class, Reply, Value};
use crate::{Error, Result};

static GROUPED: Class = Class {
    name: "org.apache.spark.sql.RelationalGroupedDataset",
    methods: &[
        ("agg", aggregate),
        ("count", |own| derived(this(own)?.agg([count_rows().alias("count")]))),
        ("avg", |own| of_numbers(own, "avg")),
        ("mean", |own| of_numbers(own, "avg")),
        ("sum", |own| of_numbers(own, "sum")),
        ("min", |own| of_numbers(own, "min")),
        ("max", |own| of_numbers(own, "max")),
        ("pivot", |own| {
            let (groups, values) = (this(own)?, own.columns(1)?);
            let key = groups.frame().col(&own.argument::<String>(0)?)?;
            Ok(GROUPED.object(if values.is_empty() {
                groups.pivot_all(key)?
            } else {
                groups.pivot(key, values)
            }))
        }),
    ],
};

pub fn object(own: &Call, group: fn(&DataFrame, Vec<Column>) -> Grouped) -> Result<Reply> {
    let (frame, keys) = (frame::this(own)?, own.named_columns(0)?);
    // A name that is wrong fails here, as it does in Spark.
    frame.select(keys.clone())?;
    Ok(GROUPED.object(group(&frame, keys)))
}

fn this(own: &Call) -> Result<Grouped> {
    own.this().cloned()
}

/// Takes columns, or the name of a function for each column's name.
fn aggregate(own: &Call) -> Result<Reply> {
    let groups = this(own)?;
    let [Value::Map(entries)] = &own.arguments[..] else { return derived(groups.agg(own.columns(0)?)) };
    let aggregate = |(name, function): &(String, Value)| {
        let function = function.to_text().ok_or_else(|| own.bad_argument(0))?.to_lowercase();
        let function = match &*function {
            "average" | "mean" => "avg",
            "std" => "stddev",
            "size" => "count",
            other => other,
        };
        Ok(call(function, [groups.frame().col(name)?]))
    };
    let aggregates = entries.iter().map(aggregate).collect::<Result<Vec<_>>>()?;
    derived(groups.agg(aggregates))
}

/// Of the columns that are named, or else of all that are numbers.
fn of_numbers(own: &Call, function: &str) -> Result<Reply> {
    let (groups, named) = (this(own)?, own.named_columns(0)?);
    let frame =
        if named.is_empty() { groups.frame().clone() } else { groups.frame().select(named.clone())? };
    if let Some(field) = frame.schema().iter().find(|field| !named.is_empty() && !field.ty.is_numeric()) {
        return Err(Error::BadCall(format!(
            "{function} takes columns of numbers, and `{}` is {}",
            field.name, field.ty
        )));
    }
    let columns = if named.is_empty() { frame.columns() } else { named };
    let numbers = columns.into_iter().zip(frame.schema()).filter(|(_, field)| field.ty.is_numeric());
    derived(groups.agg(numbers.map(|(column, _)| call(function, [column]))))
}
