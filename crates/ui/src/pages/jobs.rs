use firesteel_telemetry::event::{Micros, TaskMetrics};

use super::{Kind, Query, if_any, measured};
use crate::format::{count, duration, time};
use crate::history::{Job, Stage};
use crate::view::{Finding, Section, bar, link, number, state, text};
use crate::{History, findings, graph, timeline};

/// The rest are on their stages' pages.
const MOST_FINDINGS: usize = 6;

pub fn all(history: &History, query: &Query) -> Vec<Section> {
    let (progress, sums) = (history.progress(), history.sums());
    let live = || history.executors.values().filter(|executor| executor.end.is_none());
    let facts = vec![
        ("Started", time(history.header.started)),
        ("Duration", duration(history.ending.as_ref().map_or(history.now, |ending| ending.at))),
        ("Executors", count(live().count())),
        (
            "Cores busy",
            format!("{} / {}", sums.running, live().map(|executor| executor.cores).sum::<usize>()),
        ),
        ("Stages", format!("{} / {}", count(progress.stages_done as usize), count(progress.stages as usize))),
        ("Tasks", format!("{} / {}", count(progress.tasks_done as usize), count(progress.tasks as usize))),
        ("Task time", duration(sums.metrics.took)),
    ];
    let mut found = findings::of_application(history);
    found.extend(
        history
            .stages
            .values()
            .rev()
            .flat_map(|stage| findings::of_stage(history, query, stage))
            .take(MOST_FINDINGS),
    );
    let (jobs, links) = query.paged(history.jobs.iter().rev());
    let sum = |job: &Job, of: fn(&Stage) -> usize| stages(history, job).map(of).sum::<usize>();
    let jobs = measured(
        "",
        jobs,
        &[
            ("Job", &|(id, job)| link(format!("{id} · {}", job.name), query.to(Kind::Job, Some(**id)))),
            ("State", &|(_, job)| state(history.state(job.ending.as_ref()))),
            ("Started at", &|(_, job)| number(duration(job.started))),
            ("Duration", &|(_, job)| number(duration(took(history, job)))),
            ("Stages", &|(_, job)| {
                number(format!(
                    "{} / {}",
                    sum(job, |stage| matches!(stage.ended, Some((_, true))).into()),
                    job.stages.len()
                ))
            }),
            ("Tasks", &|(_, job)| {
                bar(
                    sum(job, |stage| stage.sums.succeeded),
                    sum(job, |stage| stage.sums.running),
                    sum(job, |stage| stage.info.tasks),
                )
            }),
            ("Failed", &|(_, job)| if_any(sum(job, |stage| stage.sums.failed))),
        ],
        |(_, job)| {
            let mut metrics = TaskMetrics::default();
            stages(history, job).for_each(|stage| metrics += stage.sums.metrics);
            metrics
        },
    );
    vec![Section::Facts(facts), Section::Findings(found), jobs, links]
}

pub fn one(history: &History, query: &Query, id: u64, job: &Job) -> Vec<Section> {
    let facts = vec![
        ("Action", job.name.to_string()),
        ("State", history.state(job.ending.as_ref()).to_owned()),
        ("Started", time(history.header.started + job.started)),
        ("Duration", duration(took(history, job))),
    ];
    let error = job.ending.as_ref().and_then(|ending| ending.error.as_ref());
    let error = error.map(|error| Finding {
        is_error: true,
        subject: text("The job"),
        text: format!("failed: {error}"),
    });
    let found =
        stages(history, job).flat_map(|stage| findings::of_stage(history, query, stage)).take(MOST_FINDINGS);
    let mut in_order = Vec::from_iter(stages(history, job));
    in_order.sort_by_key(|stage| stage.started.unwrap_or(Micros::MAX));
    let (rows, links) = query.paged(in_order.into_iter());
    let table = measured(
        "Stages",
        rows,
        &[
            ("Stage", &|stage| {
                link(format!("{} · {}", stage.info.stage, stage.info.name), query.stage(stage.info.stage))
            }),
            ("State", &|stage| state(stage.state(history))),
            ("Duration", &|stage| number(duration(stage.took(history.now)))),
            ("Tasks", &|stage| bar(stage.sums.succeeded, stage.sums.running, stage.info.tasks)),
            ("Failed", &|stage| if_any(stage.sums.failed)),
        ],
        |stage| stage.sums.metrics,
    );
    vec![
        Section::Facts(facts),
        Section::Findings(error.into_iter().chain(found).collect()),
        Section::Graph(graph::of(history, query, id, job)),
        Section::Timeline(timeline::of(stages(history, job).flat_map(Stage::tasks), history.now)),
        table,
        links,
    ]
}

fn stages<'a>(history: &'a History, job: &'a Job) -> impl Iterator<Item = &'a Stage> {
    job.stages.iter().filter_map(|id| history.stages.get(id))
}

fn took(history: &History, job: &Job) -> Micros {
    job.ending.as_ref().map_or(history.now, |ending| ending.at).saturating_sub(job.started)
}
