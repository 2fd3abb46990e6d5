//! What follows `OVER`.

use firesteel_sql::Window;

use crate::Result;
use crate::backend::{Call, Class, Reply};

pub static WINDOW: Class = Class { name: "org.apache.spark.sql.expressions.Window", methods: METHODS };
static SPECIFICATION: Class = Class { name: "org.apache.spark.sql.expressions.WindowSpec", methods: METHODS };

const METHODS: &[(&str, crate::backend::Method)] = &[
    ("partitionBy", |call| Ok(object(this(call).partitioned_by(call.named_columns(0)?)))),
    ("orderBy", |call| Ok(object(this(call).order_by(call.sort_keys(0)?)))),
    ("rowsBetween", |call| Ok(object(this(call).rows_between(bound(call, 0)?, bound(call, 1)?)))),
    ("rangeBetween", |call| Ok(object(this(call).range_between(bound(call, 0)?, bound(call, 1)?)))),
    ("toString", |call| Ok(call.receiver()?.class.name.to_owned().into())),
];

fn this(call: &Call) -> Window {
    call.this::<Window>().cloned().unwrap_or_default()
}

fn object(window: Window) -> Reply {
    SPECIFICATION.object(window)
}

/// R has no integer for an unbounded frame, so scripts give its greatest.
fn bound(call: &Call, index: usize) -> Result<Option<i64>> {
    Ok(Some(call.argument::<i64>(index)?).filter(|offset| offset.abs() < i32::MAX.into()))
}
