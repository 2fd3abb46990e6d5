//! Columns, and the arguments that stand for them.

use std::sync::Arc;

use firesteel_sql::arrow::array::{ArrayRef, BinaryArray, Date32Array, TimestampMicrosecondArray};
use firesteel_sql::{Column, Order, Type, Window, call, col, lit, lit_of};

use crate::backend::{Call, Class, Reply, Value};
use crate::values::micros;
use crate::{Error, Result};

/// In Spark, a column that is marked as ascending or descending is still a column.
#[derive(Clone)]
pub struct Term {
    column: Column,
    order: Option<Order>,
}

macro_rules! calls {
    ($($method:literal $function:literal),*; $($others:tt)*) => {
        &[$(($method, |own| applied(own, $function)),)* $($others)*]
    };
}

pub static COLUMN: Class = Class {
    name: "org.apache.spark.sql.Column",
    methods: calls! {
        "plus" "+", "minus" "-", "multiply" "*", "divide" "/", "mod" "%", "unary_$minus" "negative",
        "equalTo" "=", "eqNullSafe" "<=>", "gt" ">", "geq" ">=", "lt" "<", "leq" "<=", "and" "and", "or" "or",
        "isNull" "isnull", "isNotNull" "isnotnull", "isNaN" "isnan",
        "like" "like", "ilike" "ilike", "rlike" "rlike", "contains" "contains", "startsWith" "startswith",
        "endsWith" "endswith", "substr" "substr", "withField" "update_fields", "dropFields" "drop_fields";
        // SparkR 3.5 makes the same object of a column's expression.
        ("<init>", |own| Ok(object(own.column(0)?))),
        ("expr", |own| Ok(object(this(own)?))),
        ("toString", |own| Ok(this(own)?.to_string().into())),
        ("notEqual", |own| Ok(object(!this(own)?.eq(own.column(0)?)))),
        ("between", |own| Ok(object(this(own)?.ge(own.column(0)?) & this(own)?.le(own.column(1)?)))),
        ("isin", |own| match own.columns(0)? {
            values if values.is_empty() => Ok(object(lit(false))),
            values => Ok(object(this(own)?.is_in(values))),
        }),
        ("getField", |own| Ok(object(this(own)?.member(&own.argument::<String>(0)?)))),
        ("getItem", |own| Ok(object(this(own)?.get(own.column(0)?)))),
        ("as", |own| Ok(object(this(own)?.alias(&own.argument::<String>(0)?)))),
        ("cast", |own| Ok(object(this(own)?.cast(own.argument::<String>(0)?.parse::<Type>()?)))),
        ("otherwise", |own| Ok(object(this(own)?.otherwise(own.column(0)?)?))),
        ("over", |own| Ok(object(this(own)?.over(own.object::<Window>(0)?)))),
        ("asc", |own| ordered(own, Order::from, true)),
        ("asc_nulls_first", |own| ordered(own, Order::from, true)),
        ("asc_nulls_last", |own| ordered(own, Order::from, false)),
        ("desc", |own| ordered(own, Column::desc, false)),
        ("desc_nulls_first", |own| ordered(own, Column::desc, true)),
        ("desc_nulls_last", |own| ordered(own, Column::desc, false)),
    },
};

pub fn object(column: Column) -> Reply {
    COLUMN.object(Term { column, order: None })
}

fn this(own: &Call) -> Result<Column> {
    Ok(own.this::<Term>()?.column.clone())
}

fn applied(own: &Call, function: &str) -> Result<Reply> {
    Ok(object(call(function, [this(own)?].into_iter().chain(own.columns(0)?))))
}

fn ordered(own: &Call, direction: fn(Column) -> Order, nulls_first: bool) -> Result<Reply> {
    Ok(COLUMN
        .object(Term { column: this(own)?, order: Some(direction(this(own)?).nulls_first(nulls_first)) }))
}

impl Call<'_> {
    /// Argument `index`, which is a column or a constant.
    pub fn column(&self, index: usize) -> Result<Column> {
        self.column_of(self.arguments.get(index).ok_or_else(|| self.bad_argument(index))?)
    }

    /// The arguments from `first` on, with each list spread out. A string is a constant.
    pub fn columns(&self, first: usize) -> Result<Vec<Column>> {
        self.spread(first).map(|value| self.column_of(value)).collect()
    }

    /// As [`columns`](Self::columns), where a string is a column's name.
    pub fn named_columns(&self, first: usize) -> Result<Vec<Column>> {
        self.spread(first).map(|value| self.named_column_of(value)).collect()
    }

    /// As [`named_columns`](Self::named_columns), with their directions.
    pub fn sort_keys(&self, first: usize) -> Result<Vec<Order>> {
        let order =
            |value| self.state_of::<Term>(Some(value), first).ok().and_then(|term| term.order.clone());
        self.spread(first)
            .map(|value| order(value).map_or_else(|| Ok(self.named_column_of(value)?.into()), Ok))
            .collect()
    }

    pub fn named_column_of(&self, value: &Value) -> Result<Column> {
        if let Value::Text(name) = value { Ok(col(name)) } else { self.column_of(value) }
    }

    pub fn column_of(&self, value: &Value) -> Result<Column> {
        let constant = |values: ArrayRef| lit_of(&values).map_err(Error::from);
        Ok(match value {
            Value::Null => lit(()),
            Value::Bool(value) => lit(*value),
            Value::Int(value) => lit(*value),
            Value::Double(value) => lit(*value),
            Value::Text(text) => lit(&**text),
            Value::Raw(bytes) => constant(Arc::new(BinaryArray::from(vec![&bytes[..]])))?,
            Value::Date(days) => constant(Arc::new(Date32Array::from(vec![*days])))?,
            Value::Time(seconds) => constant(Arc::new(
                TimestampMicrosecondArray::from(vec![micros(*seconds)]).with_timezone_utc(),
            ))?,
            Value::List(values) => {
                call("array", values.iter().map(|value| self.column_of(value)).collect::<Result<Vec<_>>>()?)
            }
            Value::Map(entries) => {
                let pair = |(key, value): &(String, Value)| Ok([lit(&**key), self.column_of(value)?]);
                call("map", entries.iter().map(pair).collect::<Result<Vec<_>>>()?.concat())
            }
            _ => match self.state_of::<super::schema::Schema>(Some(value), 0) {
                Ok(schema) => lit(schema.ty.sql()),
                Err(_) => self.state_of::<Term>(Some(value), 0)?.column.clone(),
            },
        })
    }
}
