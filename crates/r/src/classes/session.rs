//! The Spark session and its settings.

use super::context::CONTEXT;
use crate::Error;
use crate::backend::{Class, Value};

pub static SQL_UTILS: Class = Class {
    name: "org.apache.spark.sql.api.r.SQLUtils",
    methods: &[
        // Its settings are those that the context was just created with.
        ("getOrCreateSparkSession", |_| Ok(SESSION.object(()))),
        ("setSparkContextSessionConf", |call| Ok(call.session.configure(call.argument(1)?)?.into())),
        ("getJavaSparkContext", |_| Ok(CONTEXT.object(()))),
        ("getSessionConf", |call| {
            let conf = call.session.conf.lock().clone();
            Ok(Value::Map(conf.0.into_iter().map(|(key, value)| (key, value.into())).collect()).into())
        }),
    ],
};

static SESSION: Class = Class {
    name: "org.apache.spark.sql.SparkSession",
    methods: &[("version", |call| Ok(call.session.version().into())), ("conf", |_| Ok(CONF.object(())))],
};

pub static CONF: Class = Class {
    name: "org.apache.spark.SparkConf",
    methods: &[("get", |call| {
        let key: String = call.argument(0)?;
        let value = call.session.conf.lock().0.get(&key).cloned().map(Value::from);
        // SparkR looks for the condition's name in the message.
        let unset = || Error::BadCall(format!("[SQL_CONF_NOT_FOUND] the setting {key} has no value"));
        Ok(value.or_else(|| call.arguments.get(1).cloned()).ok_or_else(unset)?.into())
    })],
};
