//! Functions that take functions. SparkR 4 builds them with PySpark's helpers, and 3.5 of Catalyst's expressions.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use firesteel_sql::{call, col, lambda};

use super::column::object;
use crate::Result;
use crate::backend::{Call, Class, Reply};

pub static PYTHON_SQL_UTILS: Class = Class {
    name: "org.apache.spark.sql.api.python.PythonSQLUtils",
    methods: &[
        ("unresolvedNamedLambdaVariable", |own| Ok(object(col(&fresh_name(own)?)))),
        ("lambdaFunction", function),
        ("fn", |own| Ok(object(call(&own.argument::<String>(0)?, own.columns(1)?)))),
    ],
};

/// A list goes back to R as it is, and comes again as an argument.
pub static ARRAYS: Class = Class { name: "java.util.Arrays", methods: &[("asList", same_columns)] };
pub static PYTHON_UTILS: Class =
    Class { name: "org.apache.spark.api.python.PythonUtils", methods: &[("toSeq", same_columns)] };

macro_rules! expressions {
    ($($class:literal $methods:expr),*; $($called:literal $function:literal),*) => {&[
        $(Class { name: concat!("org.apache.spark.sql.catalyst.expressions.", $class), methods: $methods },)*
        $(Class {
            name: concat!("org.apache.spark.sql.catalyst.expressions.", $called),
            methods: &[("<init>", |own| Ok(object(call($function, own.columns(0)?))))],
        },)*
    ]};
}

pub static CATALYST: &[Class] = expressions! {
    "LambdaFunction" &[("<init>", function)],
    "UnresolvedNamedLambdaVariable" &[
        ("freshVarName", |own| Ok(fresh_name(own)?.into())),
        ("<init>", |own| Ok(object(col(&own.argument::<Vec<String>>(0)?.concat())))),
    ];
    "ArrayAggregate" "aggregate", "ArrayExists" "exists", "ArrayFilter" "filter", "ArrayForAll" "forall",
    "ArraySort" "array_sort", "ArrayTransform" "transform", "MapFilter" "map_filter", "MapZipWith" "map_zip_with",
    "TransformKeys" "transform_keys", "TransformValues" "transform_values", "ZipWith" "zip_with"
};

/// A lambda inside another, or a column, may have the name that R asks for.
fn fresh_name(own: &Call) -> Result<String> {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    Ok(format!("_lambda_{}_{}", own.argument::<String>(0)?, NEXT.fetch_add(1, Relaxed)))
}

fn function(own: &Call) -> Result<Reply> {
    let parameters = own.spread(1).filter(|value| matches!(value, crate::backend::Value::Object(_)));
    let names = parameters.map(|value| Ok(own.column_of(value)?.to_string())).collect::<Result<Vec<_>>>()?;
    Ok(object(lambda(names, own.column(0)?)))
}

fn same_columns(own: &Call) -> Result<Reply> {
    Ok(Reply::List(own.columns(0)?.into_iter().map(object).collect()))
}
