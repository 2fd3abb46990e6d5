//! Missing values, statistics and samples.

use firesteel_sql::{DataFrame, Type, call, lit, quote_name};

use super::frame::{self, derived};
use super::{borrowed, transfer};
use crate::backend::{Call, Class, Reply, Value};
use crate::{Error, Result};

pub static MISSING: Class = Class {
    name: "org.apache.spark.sql.DataFrameNaFunctions",
    methods: &[
        ("drop", |own| {
            derived(
                own.this::<DataFrame>()?
                    .drop_missing(own.argument(0)?, &borrowed(&own.argument::<Vec<String>>(1)?)),
            )
        }),
        ("fill", fill),
    ],
};

pub static STATISTICS: Class = Class {
    name: "org.apache.spark.sql.DataFrameStatFunctions",
    methods: &[
        ("cov", |own| of_pair(own, "covar_samp", 0.0)),
        ("corr", |own| match &*own.argument::<String>(2)? {
            "pearson" => of_pair(own, "corr", f64::NAN),
            other => Err(Error::BadCall(format!("the method of corr is pearson, and not {other}"))),
        }),
        ("crosstab", |own| {
            derived(
                own.this::<DataFrame>()?.crosstab(&own.argument::<String>(0)?, &own.argument::<String>(1)?),
            )
        }),
        ("freqItems", |own| {
            derived(
                own.this::<DataFrame>()?
                    .frequent_items(&borrowed(&own.argument::<Vec<String>>(0)?), own.argument(1)?),
            )
        }),
        ("approxQuantile", |own| {
            let (frame, names) = (own.this::<DataFrame>()?, own.argument::<Vec<String>>(0)?);
            let columns = names.iter().map(|name| frame.col(name)).collect::<firesteel_sql::Result<_>>()?;
            let list = |values: Vec<f64>| Value::List(values.into_iter().map(Value::Double).collect());
            Ok(Value::List(
                frame.quantiles(columns, &own.argument::<Vec<f64>>(1)?)?.into_iter().map(list).collect(),
            )
            .into())
        }),
        ("sampleBy", |own| {
            let (frame, fractions) = (own.this::<DataFrame>()?, own.argument::<Vec<(String, f64)>>(1)?);
            let fractions = fractions.into_iter().map(|(key, fraction)| (lit(key), fraction)).collect();
            derived(frame.sample_by(frame.col(&own.argument::<String>(0)?)?, fractions, own.optional(2)?))
        }),
    ],
};

pub fn describe(own: &Call) -> Result<Reply> {
    let (frame, named) = (frame::this(own)?, own.named_columns(0)?);
    derived(
        if named.is_empty() { frame } else { frame.select(named)? }
            .summary(&["count", "mean", "stddev", "min", "max"]),
    )
}

pub fn summary(own: &Call) -> Result<Reply> {
    let (named, usual) =
        (own.argument::<Vec<String>>(0)?, ["count", "mean", "stddev", "min", "25%", "50%", "75%", "max"]);
    derived(frame::this(own)?.summary(&if named.is_empty() { usual.into() } else { borrowed(&named) }))
}

pub fn sample(own: &Call) -> Result<Reply> {
    let (frame, fraction, seed) = (frame::this(own)?, own.argument(1)?, own.optional(2)?);
    derived(if own.argument(0)? {
        frame.sample_with_replacement(fraction, seed)
    } else {
        frame.sample(fraction, seed)
    })
}

pub fn random_split(own: &Call) -> Result<Reply> {
    let parts = frame::this(own)?.random_split(&own.argument::<Vec<f64>>(0)?, own.optional(1)?)?;
    Ok(Reply::List(parts.into_iter().map(frame::object).collect()))
}

/// Takes a value for each column's name, or one value for the columns of its kind, which may be only some.
fn fill(own: &Call) -> Result<Reply> {
    let frame = own.this::<DataFrame>()?;
    let values = match own.argument(0)? {
        Value::Map(entries) => entries,
        value => {
            let named = own.named_columns(1)?;
            let fields = if named.is_empty() { frame.schema() } else { frame.select(named)?.schema() };
            let takes =
                |ty: &Type| if let Value::Text(_) = value { *ty == Type::String } else { ty.is_numeric() };
            fields
                .into_iter()
                .filter(|field| takes(&field.ty))
                .map(|field| (quote_name(&field.name), value.clone()))
                .collect()
        }
    };
    derived(
        frame.fill_missing(
            &values
                .into_iter()
                .map(|(name, value)| Ok((name, own.column_of(&value)?)))
                .collect::<Result<Vec<_>>>()?,
        ),
    )
}

/// Unlike the aggregates, Spark's `cov` and `corr` of a DataFrame take NULL for 0.
fn of_pair(own: &Call, function: &str, of_nothing: f64) -> Result<Reply> {
    let frame = own.this::<DataFrame>()?;
    let number = |index| {
        Ok::<_, Error>(call(
            "nvl",
            [frame.col(&own.argument::<String>(index)?)?.cast(Type::Double), lit(0.0)],
        ))
    };
    let value = call("nvl", [call(function, [number(0)?, number(1)?]), lit(of_nothing)]);
    Ok(transfer::vectors(&frame.group_by([]).agg([value])?)?.0[0].cell(0).into())
}
