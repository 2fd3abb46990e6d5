//! A DataFrame's own methods.

use firesteel_engine::StorageLevel;
use firesteel_sql::{Column, DataFrame, JoinKind, Showing, call, col, expr};
use parking_lot::Mutex;

use super::{arrow, borrowed, column, grouped, io, schema, statistics, transfer};
use crate::backend::{Call, Class, Reply, Value};
use crate::classes::java::itself;
use crate::classes::storage_level::STORAGE_LEVEL;
use crate::{Error, Result};

/// `cache` changes the object that it is called on.
struct Frame {
    own: DataFrame,
    cached: Mutex<Option<(DataFrame, StorageLevel)>>,
}

static DATASET: Class = Class {
    name: "org.apache.spark.sql.Dataset",
    methods: &[
        ("schema", |own| Ok(schema::of_fields(this(own)?.schema(), own.this::<Frame>()?.own.nullability()))),
        ("columns", |own| {
            Ok(Value::List(this(own)?.schema().into_iter().map(|field| field.name.into()).collect()).into())
        }),
        ("col", |own| Ok(column::object(this(own)?.col(&own.argument::<String>(0)?)?))),
        ("isLocal", |own| Ok(this(own)?.is_local().into())),
        ("isStreaming", |_| Ok(false.into())),
        ("queryExecution", |own| Ok(PLAN.object(this(own)?.explain()? + "\n"))),
        // Columns.
        ("select", |own| derived(this(own)?.select(own.named_columns(0)?))),
        ("selectExpr", |own| {
            let texts = own.argument::<Vec<String>>(0)?;
            derived(
                this(own)?
                    .select(texts.iter().map(|text| expr(text)).collect::<firesteel_sql::Result<Vec<_>>>()?),
            )
        }),
        ("withColumn", |own| derived(this(own)?.with_column(&own.argument::<String>(0)?, own.column(1)?))),
        ("drop", |own| derived(this(own)?.drop(own.named_columns(0)?))),
        ("toDF", |own| {
            if own.arguments.is_empty() {
                itself(own)
            } else {
                derived(this(own)?.with_names(&own.argument::<Vec<String>>(0)?))
            }
        }),
        ("alias", |own| Ok(object(this(own)?.alias(&own.argument::<String>(0)?)))),
        ("toJSON", |own| {
            derived(this(own)?.select([call("to_json", [call("struct", [col("*")])]).alias("value")]))
        }),
        ("unpivotWithSeq", unpivot),
        // Rows.
        ("filter", |own| {
            derived(
                this(own)?.filter(
                    own.argument::<String>(0).map_or_else(|_| own.column(0), |text| Ok(expr(&text)?))?,
                ),
            )
        }),
        ("limit", |own| Ok(object(this(own)?.limit(own.argument(0)?)))),
        ("distinct", |own| derived(this(own)?.distinct())),
        ("dropDuplicates", |own| {
            derived(this(own)?.drop_duplicates(&borrowed(&own.argument::<Vec<String>>(0)?)))
        }),
        ("sample", statistics::sample),
        ("randomSplit", statistics::random_split),
        ("sort", |own| derived(this(own)?.order_by(own.sort_keys(0)?))),
        ("sortWithinPartitions", |own| derived(this(own)?.sort_within_partitions(own.sort_keys(0)?))),
        ("repartition", |own| arranged(own, "repartition", 0)),
        ("repartitionByRange", |own| arranged(own, "repartition_by_range", 0)),
        ("coalesce", |own| arranged(own, "coalesce", 0)),
        ("hint", |own| arranged(own, &own.argument::<String>(0)?.to_lowercase(), 1)),
        // Several frames.
        ("join", join),
        ("crossJoin", join),
        ("union", |own| combined(own, DataFrame::union)),
        ("unionByName", |own| match own.argument(1)? {
            true => combined(own, |a, b| a.with_columns_of(b)?.union_by_name(&b.with_columns_of(a)?)),
            false => combined(own, DataFrame::union_by_name),
        }),
        ("intersect", |own| combined(own, DataFrame::intersect)),
        ("intersectAll", |own| combined(own, DataFrame::intersect_all)),
        ("except", |own| combined(own, DataFrame::except)),
        ("exceptAll", |own| combined(own, DataFrame::except_all)),
        // Summaries.
        ("groupBy", |own| grouped::object(own, DataFrame::group_by)),
        ("rollup", |own| grouped::object(own, DataFrame::rollup)),
        ("cube", |own| grouped::object(own, DataFrame::cube)),
        ("describe", statistics::describe),
        ("summary", statistics::summary),
        ("na", |own| Ok(statistics::MISSING.object(this(own)?))),
        ("stat", |own| Ok(statistics::STATISTICS.object(this(own)?))),
        // Keeping.
        ("cache", |own| persist(own, StorageLevel::MemoryAndDisk)),
        ("persist", |own| persist(own, *own.object(0)?)),
        ("unpersist", |own| {
            own.this::<Frame>()?.cached.lock().take().iter().for_each(|(cached, _)| cached.unpersist());
            itself(own)
        }),
        ("storageLevel", |own| {
            let level = own.this::<Frame>()?.cached.lock().as_ref().map(|(_, level)| *level);
            Ok(level.map_or_else(|| STORAGE_LEVEL.object(()), |level| STORAGE_LEVEL.object(level)))
        }),
        ("checkpoint", |own| derived(this(own)?.checkpoint())),
        ("localCheckpoint", |own| derived(this(own)?.local_checkpoint())),
        ("createOrReplaceTempView", |own| {
            Ok(this(own)?.create_temp_view(&own.argument::<String>(0)?)?.into())
        }),
        ("write", |own| Ok(io::writer(this(own)?))),
        // Results.
        ("count", |own| Ok(Value::Double(this(own)?.count()? as f64).into())),
        ("collect", |own| transfer::rows(&this(own)?)),
        ("collectAsArrowToR", arrow::serve),
        ("rdd", |own| transfer::to_rdd(&this(own)?)),
        ("showString", |own| {
            let count = |index| own.argument::<i64>(index).map(|count| count.max(0) as usize);
            Ok(this(own)?
                .show_as(Showing { rows: count(0)?, characters: count(1)?, is_vertical: own.argument(2)? })?
                .into())
        }),
    ],
};

static PLAN: Class = Class {
    name: "org.apache.spark.sql.execution.QueryExecution",
    methods: &[("executedPlan", itself), ("toString", |own| Ok(own.this::<String>()?.clone().into()))],
};

impl Frame {
    fn current(&self) -> DataFrame {
        self.cached.lock().as_ref().map_or(&self.own, |(cached, _)| cached).clone()
    }
}

pub fn object(frame: DataFrame) -> Reply {
    DATASET.object(Frame { own: frame, cached: Mutex::default() })
}

pub fn derived(frame: firesteel_sql::Result<DataFrame>) -> Result<Reply> {
    Ok(object(frame?))
}

pub fn this(own: &Call) -> Result<DataFrame> {
    Ok(own.this::<Frame>()?.current())
}

pub fn argument(own: &Call, index: usize) -> Result<DataFrame> {
    Ok(own.object::<Frame>(index)?.current())
}

fn combined(
    own: &Call,
    combine: fn(&DataFrame, &DataFrame) -> firesteel_sql::Result<DataFrame>,
) -> Result<Reply> {
    derived(combine(&this(own)?, &argument(own, 0)?))
}

fn join(own: &Call) -> Result<Reply> {
    if own.arguments.len() == 1 {
        return combined(own, DataFrame::cross_join);
    }
    let kind = match &*own.optional::<String>(2)?.unwrap_or_default() {
        "" | "inner" | "cross" => JoinKind::Inner,
        "outer" | "full" | "fullouter" => JoinKind::Full,
        "left" | "leftouter" => JoinKind::Left,
        "right" | "rightouter" => JoinKind::Right,
        "semi" | "leftsemi" => JoinKind::Semi,
        "anti" | "leftanti" => JoinKind::Anti,
        _ => return Err(own.bad_argument(2)),
    };
    derived(this(own)?.join(&argument(own, 0)?, own.column(1)?, kind))
}

/// From argument `first` on come a count, keys, or both. Other hints are about joins, which go by real sizes.
fn arranged(own: &Call, how: &str, first: usize) -> Result<Reply> {
    let count = own.spread(first).next().and_then(|value| value.to_text()?.parse::<usize>().ok());
    let (frame, keys) = (this(own)?, usize::from(count.is_some()));
    derived(match (how, count) {
        ("repartition" | "rebalance", _) => {
            frame.repartition(count, own.named_columns(first)?.split_off(keys))
        }
        ("repartition_by_range", _) => {
            frame.repartition_by_range(count, own.sort_keys(first)?.split_off(keys))
        }
        ("coalesce", Some(count)) => frame.coalesce(count),
        ("coalesce", None) => return Err(Error::BadCall("the number of partitions must be above 0".into())),
        _ => Ok(frame),
    })
}

/// With no list of values, they are the columns that are no ids.
fn unpivot(own: &Call) -> Result<Reply> {
    let list = |index: usize| -> Result<Vec<Column>> {
        own.argument::<Vec<Value>>(index)?.iter().map(|value| own.column_of(value)).collect()
    };
    let (frame, ids, names) = (this(own)?, list(0)?, own.arguments.len().saturating_sub(2));
    let values = if names == 2 { list(1)? } else { frame.drop(ids.clone())?.columns() };
    derived(frame.unpivot(ids, values, &own.argument::<String>(names)?, &own.argument::<String>(names + 1)?))
}

/// As in Spark, what is cached already keeps its level.
fn persist(own: &Call, level: StorageLevel) -> Result<Reply> {
    let frame = own.this::<Frame>()?;
    if let cached @ None = &mut *frame.cached.lock() {
        *cached = Some((frame.own.persist(level)?, level));
    }
    itself(own)
}
