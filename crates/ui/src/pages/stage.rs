use std::cmp::Reverse;

use super::{Kind, QUANTITIES, Query, measured};
use crate::format::{bytes, count, duration};
use crate::history::{Stage, Task};
use crate::view::{Section, link, number, state, table, text};
use crate::{History, findings, timeline};

pub fn page(history: &History, query: &Query, stage: &Stage) -> Vec<Section> {
    let (info, now) = (&stage.info, history.now);
    let facts = vec![
        ("Operators", Vec::from_iter(info.operators.iter().map(|operator| &*operator.name)).join(" → ")),
        ("State", stage.state(history).to_owned()),
        ("Duration", duration(stage.took(now))),
        ("Tasks", format!("{} / {}", count(stage.sums.succeeded), count(info.tasks))),
    ];
    let mut tasks = Vec::from_iter(stage.tasks());
    tasks.sort_unstable_by_key(|task| (task.state == "succeeded", Reverse(task.took(now)), task.info.id));
    let (rows, links) = query.paged(tasks.into_iter());
    let tasks = measured(
        "Tasks: the unsuccessful first, then the slowest",
        rows,
        &[
            ("Partition", &|task| text(task.info.partition)),
            ("State", &|task| state(if task.ended.is_some() { task.state } else { history.unfinished() })),
            ("Attempt", &|task| text(if task.is_speculative { "speculative" } else { "" })),
            ("Executor", &|task| number(task.info.executor)),
            ("Started at", &|task| number(duration(task.started))),
            ("Duration", &|task| number(duration(task.took(now)))),
        ],
        |task| task.metrics,
    );
    vec![
        Section::Links(vec![link(format!("Part of job {}", info.job), query.to(Kind::Job, Some(info.job)))]),
        Section::Facts(facts),
        Section::Findings(findings::of_stage(history, query, stage)),
        Section::Timeline(timeline::of(stage.tasks(), now)),
        spread(stage),
        tasks,
        links,
    ]
}

/// Shows skew: how each quantity is spread over the tasks that succeeded.
fn spread(stage: &Stage) -> Section {
    let row = |name, measure: &dyn Fn(&Task) -> u64, format: fn(u64) -> String| {
        let mut values = Vec::from_iter(stage.successes().map(measure));
        values.sort_unstable();
        values.last().filter(|most| **most > 0)?;
        Some((name, [0, 25, 50, 75, 100].map(|percent| format(values[(values.len() - 1) * percent / 100]))))
    };
    let quantities = QUANTITIES.map(|(name, read)| row(name, &|task| read(&task.metrics), bytes));
    let rows = [row("Duration", &|task| task.took(0), duration)].into_iter().chain(quantities).flatten();
    table(
        "Spread",
        rows,
        &[
            ("", &|(name, _)| text(name)),
            ("Least", &|(_, values)| number(&values[0])),
            ("25th percentile", &|(_, values)| number(&values[1])),
            ("Median", &|(_, values)| number(&values[2])),
            ("75th percentile", &|(_, values)| number(&values[3])),
            ("Most", &|(_, values)| number(&values[4])),
        ],
    )
}
