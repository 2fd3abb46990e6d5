//! Java's own classes.

use crate::backend::{Call, Class, Reply, Value};
use crate::{Error, Result};

/// Every object has these methods. R calls them to print one.
pub static OBJECT: Class = Class {
    name: "java.lang.Object",
    methods: &[("getClass", |call| Ok(CLASS.object(call.receiver()?.class.name.to_owned())))],
};

pub static CLASS: Class = Class {
    name: "java.lang.Class",
    methods: &[
        ("forName", |call| Ok(CLASS.object(call.argument::<String>(0)?))),
        ("getName", |call| Ok(call.this::<String>()?.clone().into())),
        ("isInstance", |call| Ok((call.class_of(0)?.name == call.this::<String>()?).into())),
    ],
};

/// Holds a `Vec<Value>`.
pub static LIST: Class = Class {
    name: "java.util.ArrayList",
    methods: &[
        ("size", |call| Ok(call.this::<Vec<Value>>()?.len().into())),
        ("get", |call| {
            let index: usize = call.argument(0)?;
            let element = call.this::<Vec<Value>>()?.get(index).cloned();
            Ok(element.ok_or_else(|| Error::BadCall(format!("the list has no element {index}")))?.into())
        }),
    ],
};

/// Holds an `Option<String>`.
pub static OPTION: Class = Class {
    name: "scala.Option",
    methods: &[
        ("isDefined", |call| Ok(call.this::<Option<String>>()?.is_some().into())),
        ("get", |call| Ok(call.this::<Option<String>>()?.clone().map_or(Value::Null, Value::Text).into())),
    ],
};

pub fn itself(call: &Call) -> Result<Reply> {
    Ok(Reply::Object(call.receiver()?.clone()))
}
