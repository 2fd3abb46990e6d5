//! The Spark context, and the ways to a first RDD.

use std::collections::BTreeSet;
use std::fs;

use bytes::{Buf, Bytes};
use firesteel_engine::{Conf, keys};

use super::java::OPTION;
use super::java::itself;
use super::rdd::Dataset;
use super::session::CONF;
use super::{labels, shared};
use crate::backend::{Call, Class, Reply, Value};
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
        ("objectFile", |call| {
            let records = call.session.spark.object_file(call.argument::<String>(0)?)?;
            Ok(Dataset { records, format: Format::Lists }.into_object())
        }),
        ("broadcast", shared::broadcast),
        ("addFile", shared::add_file),
        ("getLocalProperty", labels::get),
        ("setLocalProperty", |call| labels::set(call, &[&call.argument::<String>(0)?], 1)),
        ("setJobDescription", |call| labels::set(call, &[labels::DESCRIPTION], 0)),
        ("setInterruptOnCancel", |call| labels::set(call, &[labels::INTERRUPT], 0)),
        ("setJobGroup", labels::set_group),
        ("clearJobGroup", labels::set_group),
        ("addJobTag", |call| labels::change_tags(call, BTreeSet::insert)),
        ("removeJobTag", |call| labels::change_tags(call, |tags, tag| tags.remove(&tag))),
        ("clearJobTags", labels::clear_tags),
        // A script waits for each of its jobs, so none is running when it makes these calls.
        ("cancelJobGroup", |_| Ok(().into())),
        ("cancelJobsWithTag", |_| Ok(().into())),
        ("setLogLevel", |_| {
            tracing::warn!("setLogLevel has no effect; set the variable FIRESTEEL_LOG");
            Ok(().into())
        }),
        ("stop", |call| call.session.stop().map(|()| Reply::Stopped)),
        ("version", |call| Ok(call.session.version().into())),
        ("sc", itself),
        ("uiWebUrl", |call| {
            Ok(OPTION.object(call.session.spark.ui_address().map(|address| format!("http://{address}"))))
        }),
    ],
};

pub static R_UTILS: Class = Class {
    name: "org.apache.spark.api.r.RUtils",
    methods: &[
        ("isEncryptionEnabled", |_| Ok(false.into())),
        ("getJobTags", |call| {
            Ok(Value::List(labels::tags(call).into_iter().map(Value::Text).collect()).into())
        }),
    ],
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
