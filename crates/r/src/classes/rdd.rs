//! An RDD's own methods: those that need no R closure.

use bytes::Bytes;
use firesteel_engine::Rdd;

use super::java::LIST;
use crate::Result;
use crate::backend::{Call, Class, Reply, Value};
use crate::worker::Format;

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
        ("union", |call| replace(call, records(call)?.union(&call.object::<Dataset>(0)?.records))),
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

pub fn itself(call: &Call) -> Result<Reply> {
    Ok(Reply::Object(call.receiver()?.clone()))
}

fn replace(call: &Call, records: Rdd<Bytes>) -> Result<Reply> {
    Ok(Dataset { records, format: call.this::<Dataset>()?.format }.into_object())
}
