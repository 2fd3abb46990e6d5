//! An RDD's own methods: those that need no R closure.

use bytes::Bytes;
use firesteel_engine::Rdd;

use super::java::{LIST, itself};
use crate::backend::{Call, Class, Reply, Value};
use crate::worker::Format;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Dataset {
    pub records: Rdd<Bytes>,
    pub format: Format,
}

/// Stands for both the Scala RDD and its Java wrapper.
static JAVA_RDD: Class = Class {
    name: "org.apache.spark.api.java.JavaRDD",
    methods: &[
        ("rdd", itself),
        ("asJavaRDD", itself),
        ("values", itself),
        ("classTag", |_| Ok(().into())),
        ("toString", |call| Ok(format!("{:?}", records(call)?).into())),
        ("getNumPartitions", |call| Ok(records(call)?.num_partitions().into())),
        ("cache", |call| replace(call, records(call)?.cache())),
        ("checkpoint", |call| replace(call, records(call)?.checkpoint()?)),
        ("persist", |call| replace(call, records(call)?.persist(*call.object(0)?))),
        ("name", |call| Ok(records(call)?.name().map_or(Value::Null, Value::Text).into())),
        ("setName", |call| replace(call, records(call)?.set_name(call.argument::<String>(0)?))),
        ("coalesce", |call| replace(call, records(call)?.coalesce(call.argument(0)?))),
        ("union", |call| replace(call, records(call)?.union(other(call)?))),
        // SparkR reads a pair as its two halves, one after the other.
        ("zip", |call| replace(call, records(call)?.zip(other(call)?)?.flat_map(<[_; 2]>::from))),
        ("cartesian", |call| replace(call, records(call)?.cartesian(other(call)?).flat_map(<[_; 2]>::from))),
        ("unpersist", |call| {
            records(call)?.unpersist();
            itself(call)
        }),
        ("collect", |call| Ok(call.this::<Dataset>()?.list(records(call)?.collect()?))),
        ("collectPartitions", |call| {
            let (dataset, partitions) = (call.this::<Dataset>()?, call.argument::<Vec<usize>>(0)?);
            let collected = dataset.records.collect_partitions(partitions)?;
            Ok(Reply::List(collected.into_iter().map(|records| dataset.list(records)).collect()))
        }),
        ("saveAsObjectFile", |call| {
            Ok(in_format(call.this()?, Format::Lists)?
                .save_as_object_file(call.argument::<String>(0)?)?
                .into())
        }),
        ("saveAsTextFile", |call| {
            Ok(records(call)?.map(text).save_as_text_file(call.argument::<String>(0)?)?.into())
        }),
    ],
};

impl Dataset {
    pub fn into_object(self) -> Reply {
        JAVA_RDD.object(self)
    }

    fn list(&self, records: Vec<Bytes>) -> Reply {
        let value = match self.format {
            Format::Lists => Value::Raw,
            Format::Text => |line| Value::Text(text(line)),
        };
        LIST.object(records.into_iter().map(value).collect::<Vec<_>>())
    }
}

fn text(line: Bytes) -> String {
    String::from_utf8_lossy(&line).into_owned()
}

fn records<'a>(call: &'a Call) -> Result<&'a Rdd<Bytes>> {
    Ok(&call.this::<Dataset>()?.records)
}

/// The dataset that is the first argument.
fn other<'a>(call: &'a Call) -> Result<&'a Rdd<Bytes>> {
    in_format(call.object(0)?, call.this::<Dataset>()?.format)
}

/// SparkR converts a dataset where it must, but it takes coalesced lines for lists.
fn in_format(dataset: &Dataset, format: Format) -> Result<&Rdd<Bytes>> {
    let mixed = || Error::BadCall("SparkR mistakes the format of coalesced lines; map them first".into());
    (dataset.format == format).then_some(&dataset.records).ok_or_else(mixed)
}

fn replace(call: &Call, records: Rdd<Bytes>) -> Result<Reply> {
    Ok(Dataset { records, format: call.this::<Dataset>()?.format }.into_object())
}
