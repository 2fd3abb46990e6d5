//! The pages that are about the whole application.

use std::collections::HashMap;

use super::{Query, if_any, measured};
use crate::History;
use crate::format::{bytes, duration};
use crate::history::{Cached, block_bytes};
use crate::view::{Cell, Section, bar, number, state, styled, table, text};

pub fn storage(history: &History) -> Vec<Section> {
    let operators = history.stages.values().flat_map(|stage| &stage.info.operators);
    let known: HashMap<_, _> =
        operators.filter(|operator| operator.is_cached).map(|operator| (operator.rdd, operator)).collect();
    let kept = history.blocks.iter().filter_map(|(rdd, blocks)| Some((Cached::of(*rdd, blocks)?, "kept")));
    let cached = table(
        "Cached datasets",
        kept.chain(history.released.iter().map(|cached| (cached.clone(), "freed"))),
        &[
            ("RDD", &|(Cached { rdd, .. }, _)| {
                text(known.get(rdd).map_or(rdd.to_string(), |operator| format!("{rdd} · {}", operator.name)))
            }),
            ("Level", &|(cached, _)| text(&cached.level)),
            ("State", &|(_, word)| state(word)),
            ("Partitions", &|(cached, _)| {
                bar(
                    cached.partitions,
                    0,
                    known.get(&cached.rdd).map_or(cached.partitions, |operator| operator.partitions),
                )
            }),
            ("In memory", &|(cached, _)| number(bytes(cached.memory_bytes))),
            ("On disk", &|(cached, _)| number(bytes(cached.disk_bytes))),
        ],
    );
    let checkpoints = table(
        "Checkpoints",
        &history.checkpoints,
        &[
            ("RDD", &|checkpoint| text(checkpoint.rdd)),
            ("State", &|checkpoint| state(checkpoint.outcome.name())),
            ("Size", &|checkpoint| number(bytes(checkpoint.bytes))),
            ("Duration", &|checkpoint| number(duration(checkpoint.took))),
            ("Folder", &|checkpoint| styled(&checkpoint.path, "message")),
        ],
    );
    vec![cached, checkpoints]
}

pub fn executors(history: &History) -> Vec<Section> {
    let mut blocks = HashMap::<_, Vec<_>>::new();
    history
        .blocks
        .values()
        .flatten()
        .for_each(|((_, holder), block)| blocks.entry(holder).or_default().push(block));
    let cached = |id: &u64, in_memory| {
        number(bytes(block_bytes(blocks.get(id).into_iter().flatten().copied(), in_memory)))
    };
    let alive = if history.is_live { "running" } else { "ended" };
    vec![measured(
        "",
        &history.executors,
        &[
            ("Executor", &|(id, _)| {
                text(if **id == 0 { "0, in the driver".to_owned() } else { id.to_string() })
            }),
            ("State", &|(_, executor)| state(executor.end.unwrap_or(alive))),
            ("Where", &|(_, executor)| text(&executor.place)),
            ("Cores busy", &|(_, executor)| bar(executor.sums.running, 0, executor.cores)),
            ("Tasks", &|(_, executor)| if_any(executor.sums.succeeded)),
            ("Failed", &|(_, executor)| if_any(executor.sums.failed)),
            ("Task time", &|(_, executor)| number(duration(executor.sums.metrics.took))),
            ("Cache in memory", &|(id, _)| cached(id, true)),
            ("Cache on disk", &|(id, _)| cached(id, false)),
        ],
        |(_, executor)| executor.sums.metrics,
    )]
}

pub fn failures(history: &History, query: &Query) -> Vec<Section> {
    vec![table(
        "",
        &history.failures,
        &[
            ("What", &|failure| Cell {
                link: failure.stage.map(|stage| query.stage(stage)),
                ..text(&failure.what)
            }),
            ("At", &|failure| number(duration(failure.at))),
            ("Message", &|failure| styled(&failure.message, "message")),
        ],
    )]
}

pub fn settings(history: &History) -> Vec<Section> {
    vec![table(
        "",
        &history.header.settings,
        &[("Key", &|(key, _)| text(key)), ("Value", &|(_, value)| styled(value, "message"))],
    )]
}
