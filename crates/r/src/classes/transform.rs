//! The RDDs that apply an R closure. SparkR builds every operator from these and a shuffle.

use bytes::Bytes;
use firesteel_engine::Rdd;

use super::context;
use super::java::itself;
use super::rdd::Dataset;
use crate::backend::{Call, Class, Reply};
use crate::worker::{self, Format, Function, Output};
use crate::{Error, Result};

pub static RRDD: Class = Class {
    name: "org.apache.spark.api.r.RRDD",
    methods: &[
        // The parent, the closure, the input format, the output format and the packages.
        ("<init>", |call| match &*call.argument::<String>(3)? {
            "string" => map(call, Output::Text, 4),
            "row" => map(call, Output::Rows, 4),
            _ => map(call, Output::Lists, 4),
        }),
        ("createSparkContext", context::create),
        ("createRDDFromArray", context::from_array),
        ("createRDDFromFile", context::from_file),
    ],
};

pub static STRING_RRDD: Class = Class {
    name: "org.apache.spark.api.r.StringRRDD",
    // The parent, the closure, the input format and the packages.
    methods: &[("<init>", |call| map(call, Output::Text, 3))],
};

/// Holds the lists of pairs that a shuffle is to move, each with its bucket.
pub static PAIRWISE_RRDD: Class = Class {
    name: "org.apache.spark.api.r.PairwiseRRDD",
    methods: &[
        // The parent, the number of buckets, the hash closure, the input format and the packages.
        ("<init>", |call| {
            Ok(PAIRWISE_RRDD.object(apply(call, 2, Output::Buckets(partitions(call, 1)?), 4)?))
        }),
        ("asJavaPairRDD", itself),
        ("partitionBy", |call| {
            let buckets = call.this::<Rdd<(usize, Bytes)>>()?;
            let records = buckets.repartition_by(*call.object(0)?, |(bucket, _)| *bucket).values();
            Ok(Dataset { records, format: Format::Lists }.into_object())
        }),
    ],
};

pub static HASH_PARTITIONER: Class = Class {
    name: "org.apache.spark.HashPartitioner",
    methods: &[("<init>", |call| Ok(HASH_PARTITIONER.object(partitions(call, 0)?)))],
};

fn map(call: &Call, output: Output, packages: usize) -> Result<Reply> {
    let format = if output == Output::Text { Format::Text } else { Format::Lists };
    Ok(Dataset { records: apply(call, 1, output, packages)?.values(), format }.into_object())
}

fn apply(call: &Call, closure: usize, output: Output, packages: usize) -> Result<Rdd<(usize, Bytes)>> {
    // Not the input format that SparkR sends: it forgets that lines are text when it coalesces them.
    let Dataset { records, format } = call.object(0)?;
    Ok(worker::apply(records, function(call, closure, packages, *format, output)?))
}

/// `closure` and `packages` are the positions of those arguments. The broadcasts follow the packages.
pub fn function(
    call: &Call,
    closure: usize,
    packages: usize,
    input: Format,
    output: Output,
) -> Result<Function> {
    let broadcasts = call.each_object(packages + 1)?;
    Ok(Function {
        closure: call.argument(closure)?,
        packages: call.argument(packages)?,
        broadcasts,
        input,
        output,
    })
}

fn partitions(call: &Call, index: usize) -> Result<usize> {
    let partitions = Some(call.argument(index)?).filter(|partitions| *partitions > 0);
    partitions.ok_or_else(|| Error::BadCall("a shuffle needs at least one partition".into()))
}
