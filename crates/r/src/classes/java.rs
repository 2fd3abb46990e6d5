//! Java's own classes.

use crate::Error;
use crate::backend::{Class, Value};

/// Every object has these methods. R calls them to print one.
pub static OBJECT: Class = Class {
    name: "java.lang.Object",
    methods: &[("getClass", |call| Ok(CLASS.object(call.receiver()?.class.name)))],
};

static CLASS: Class = Class {
    name: "java.lang.Class",
    methods: &[("getName", |call| Ok((*call.this::<&str>()?).to_owned().into()))],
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
