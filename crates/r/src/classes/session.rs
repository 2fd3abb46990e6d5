//! The Spark session and its settings.

use firesteel_engine::Conf;

use super::context::CONTEXT;
use super::sql::frame::{self, derived};
use super::sql::{apply, arrow, catalog, io, schema, transfer};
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
            Ok(Value::Map(
                call.session.conf().0.into_iter().map(|(key, value)| (key, value.into())).collect(),
            )
            .into())
        }),
        ("getTableNames", |call| {
            Ok(Value::List(catalog::tables(call, 1)?.into_iter().map(|table| table.name.into()).collect())
                .into())
        }),
        ("createStructField", schema::field),
        ("createStructType", schema::struct_type),
        ("createArrayType", schema::array_type),
        ("createDF", transfer::from_rdd),
        ("dfToCols", transfer::columns),
        ("dfToRowRDD", |call| transfer::to_rdd(&frame::argument(call, 0)?)),
        ("readArrowStreamFromFile", arrow::read_file),
        ("toDataFrame", arrow::to_frame),
        ("dapply", apply::to_partitions),
        ("gapply", apply::to_groups),
    ],
};

static SESSION: Class = Class {
    name: "org.apache.spark.sql.SparkSession",
    methods: &[
        ("version", |call| Ok(call.session.version().into())),
        ("conf", |_| Ok(CONF.object(()))),
        ("sparkContext", |_| Ok(CONTEXT.object(()))),
        ("catalog", |_| Ok(catalog::CATALOG.object(()))),
        ("read", |_| Ok(io::reader())),
        ("sql", |call| derived(call.session.sql().run_statement(&call.argument::<String>(0)?, &[]))),
        ("table", |call| derived(call.session.sql().table(&call.argument::<String>(0)?))),
    ],
};

pub static CONF: Class = Class {
    name: "org.apache.spark.SparkConf",
    methods: &[
        ("get", |call| {
            let key: String = call.argument(0)?;
            let (own, default) =
                (call.session.conf().0.remove(&key).map(Value::from), call.arguments.get(1).cloned());
            // SparkR looks for the condition's name in the message.
            let unset = || Error::BadCall(format!("[SQL_CONF_NOT_FOUND] the setting {key} has no value"));
            Ok(own
                .or(default)
                .or_else(|| call.session.setting(&key).map(Value::from))
                .ok_or_else(unset)?
                .into())
        }),
        ("set", |call| {
            let value = call.argument::<Value>(1)?.to_text().ok_or_else(|| call.bad_argument(1))?;
            Ok(call.session.configure(Conf::from_iter([(call.argument::<String>(0)?, value)]))?.into())
        }),
    ],
};
