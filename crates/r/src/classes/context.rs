//! The Spark context, and the ways to a first RDD.

use std::fs;

use bytes::{Buf, Bytes};
use firesteel_engine::{Conf, keys};

use super::rdd::Dataset;
use super::session::CONF;
use crate::backend::{Call, Class, Reply};
use crate::worker::Format;
use crate::{Error, Result};

pub static CONTEXT: Class = Class {
    name: "org.apache.spark.api.java.JavaSparkContext",
    methods: &[
        ("getConf", |_| Ok(CONF.object(()))),
        ("defaultParallelism", |call| Ok(call.session.spark.default_parallelism().into())),
        ("setCheckpointDir", |call| {
            Ok(call.session.spark.set_checkpoint_dir(call.argument::<String>(0)?)?.into())
        }),
        ("textFile", |call| {
            let lines = call.session.spark.text_file_in(call.argument::<String>(0)?, call.argument(1)?)?;
            Ok(Dataset { records: lines.map(Bytes::from), format: Format::Text }.into_object())
        }),
        ("setLogLevel", |_| {
            tracing::warn!("setLogLevel has no effect; set the variable FIRESTEEL_LOG");
            Ok(().into())
        }),
        // The executors belong to the application, which may start another session.
        ("stop", |_| Ok(().into())),
    ],
};

pub static R_UTILS: Class = Class {
    name: "org.apache.spark.api.r.RUtils",
    methods: &[("isEncryptionEnabled", |_| Ok(false.into()))],
};

/// Takes the master, the name, Spark's home, the jars and the settings.
pub fn create(call: &Call) -> Result<Reply> {
    if !call.argument::<Vec<String>>(3)?.is_empty() {
        return Err(Error::Unsupported("sparkJars".into()));
    }
    let master: String = call.argument(0)?;
    let actual = call.session.spark.conf().get(keys::MASTER)?.to_string();
    if !master.is_empty() && master != actual {
        tracing::warn!(
            "the script asks for the master {master}, but it was started on {actual} and stays there"
        );
    }
    let mut settings: Conf = call.argument(4)?;
    settings.0.remove(keys::MASTER.name);
    settings.set(keys::APP_NAME, call.argument::<String>(1)?);
    call.session.configure(settings)?;
    Ok(CONTEXT.object(()))
}

pub fn from_array(call: &Call) -> Result<Reply> {
    parallelize(call, call.argument(1)?)
}

/// R writes a large collection to a file of lists, each after its length, and deletes it on return.
pub fn from_file(call: &Call) -> Result<Reply> {
    let (mut file, mut lists) = (Bytes::from(fs::read(call.argument::<String>(1)?)?), Vec::new());
    while file.has_remaining() {
        let len = file.try_get_u32().ok().map(|len| len as usize).filter(|len| *len <= file.len());
        lists.push(
            file.split_to(len.ok_or_else(|| Error::BadCall("SparkR's temporary file is cut short".into()))?),
        );
    }
    parallelize(call, lists)
}

fn parallelize(call: &Call, lists: Vec<Bytes>) -> Result<Reply> {
    let partitions = lists.len();
    Ok(Dataset { records: call.session.spark.parallelize(lists, partitions)?, format: Format::Lists }
        .into_object())
}
