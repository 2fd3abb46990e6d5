//! Pages from made-up events, and from a log that a release wrote.
#![allow(clippy::unwrap_used)]

use firesteel_telemetry::event::{
    Entry, Event, Header, Outcome, QueryInfo, StageInfo, TaskInfo, TaskMetrics,
};
use firesteel_ui::History;

/// A log of format version 1, with each kind of event. It must open in every release.
const VERSION_1: &str = include_str!("events-v1.jsonl");
/// Version 2 adds queries.
const VERSION_2: &str = include_str!("events-v2.jsonl");

fn read(log: &str) -> Result<History, String> {
    History::read(log.lines().map(|line| Ok(line.to_owned())))
}

fn page(history: &History, query: &str) -> String {
    let body = firesteel_ui::page(history, &serde_urlencoded::from_str(query).unwrap()).into_body();
    String::from_utf8(futures::executor::block_on(axum::body::to_bytes(body, usize::MAX)).unwrap().into())
        .unwrap()
}

#[test]
fn blank_lines_change_nothing() {
    let spaced = read(&VERSION_1.replace('\n', "\n \n\n")).unwrap();
    assert_eq!(page(&spaced, ""), page(&read(VERSION_1).unwrap(), ""));
}

#[test]
fn a_version_1_log_opens_whole() {
    let history = read(VERSION_1).unwrap();
    let (progress, sums) = (history.progress(), history.sums());
    assert_eq!(
        (progress.stages_done, progress.tasks, sums.succeeded, sums.failed, sums.metrics.spilled_bytes),
        (1, 3, 2, 1, 2048)
    );
    for (query, expected) in [
        ("", "failed: no more"),
        ("page=job&id=0", "<tspan> ● cached"),
        ("page=stage&id=1", "speculative"),
        ("page=storage", "/saved/rdd-0"),
        ("page=executors", "node-1, 10.0.0.1:7079"),
        ("page=failures", "its connection closed"),
        ("page=settings", "spark.master"),
        ("page=job&id=9", "Job 9 does not exist"),
    ] {
        assert!(page(&history, query).contains(expected), "{query}");
    }
}

#[test]
fn a_version_2_log_shows_each_query_as_text_and_its_plan_with_rows() {
    let history = read(VERSION_2).unwrap();
    for (query, expected) in [
        ("page=queries", "SELECT count(*) FROM t WHERE s = &#39;&#60;b&#62;&#39;"),
        ("page=queries", "failed"),
        ("page=query&id=0", "· · Scan"),
        ("page=query&id=0", "12,345"),
        ("page=query&id=1", "division by zero"),
        ("page=query&id=2", "does not exist"),
    ] {
        assert!(page(&history, query).contains(expected), "{query}: {}", page(&history, query));
    }
}

#[test]
fn each_of_many_queries_has_its_own_page_and_an_executor_that_left_is_no_failure() {
    let mut history = read(VERSION_2.lines().next().unwrap()).unwrap();
    let query =
        |number| Event::Query(Box::new(QueryInfo { text: format!("SELECT {number}"), ..Default::default() }));
    let added = Event::ExecutorAdded { executor: 1, cores: 1, node: None, address: None };
    let left = Event::ExecutorLost { executor: 1, reason: "it was not needed".into(), has_left: true };
    (0..4).map(query).chain([added, left]).for_each(|event| history.apply(Entry { at: 0, event }));
    for number in 0..4 {
        assert!(page(&history, &format!("page=query&id={number}")).contains(&format!("SELECT {number}")));
    }
    assert!(page(&history, "page=executors").contains(">left<"));
    assert!(!page(&history, "page=failures").contains("not needed"));
}

#[test]
fn a_damaged_or_newer_log_is_refused_by_name_and_a_cut_one_says_so() {
    assert!(
        read(&VERSION_1[..VERSION_1.len() - 9])
            .err()
            .unwrap()
            .starts_with(&format!("line {} ", VERSION_1.lines().count()))
    );
    assert!(
        read(&VERSION_1.replace("\"version\":1", "\"version\":3"))
            .err()
            .unwrap()
            .contains("format version 3")
    );
    for lines in 1..VERSION_1.lines().count() {
        let history = read(&VERSION_1.split_inclusive('\n').take(lines).collect::<String>()).unwrap();
        assert!(page(&history, "").contains("has no end in its log"));
        ["page=job&id=0", "page=stage&id=1"].iter().for_each(|query| drop(page(&history, query)));
    }
}

/// Each job has one stage, whose tasks take a millisecond each on eight executors.
fn run(jobs: u64, tasks: usize) -> History {
    let (mut history, mut id) = (History::new(Header::default()), 0);
    for job in 0..jobs {
        let mut apply = |at, event| history.apply(Entry { at, event });
        let (operators, reads) = Default::default();
        apply(0, Event::JobStarted { job, name: "count".into() });
        apply(
            0,
            Event::StageAdded(Box::new(StageInfo {
                stage: job,
                job,
                name: "count".into(),
                tasks,
                operators,
                reads,
                writes: None,
            })),
        );
        for partition in 0..tasks {
            let (task, at) = (TaskInfo { id, stage: job, partition, executor: id % 8 }, id / 8 * 1000);
            apply(at, Event::TaskStarted { task, is_speculative: false });
            apply(
                at + 1000,
                Event::TaskEnded { task, outcome: Outcome::Succeeded, metrics: TaskMetrics::default() },
            );
            id += 1;
        }
        apply(0, Event::JobEnded { job, error: None });
    }
    history
}

#[test]
fn a_page_stays_small_with_a_hundred_thousand_tasks() {
    let history = run(1, 100_000);
    for query in ["", "page=job&id=0", "page=stage&id=0&from=99950"] {
        let page = page(&history, query);
        assert!(page.contains("100,000 / 100,000") && page.len() < 500_000, "{query}: {}", page.len());
    }
}

#[test]
fn old_jobs_and_tasks_are_dropped_and_still_counted() {
    let history = run(1200, 250);
    assert_eq!(history.sums().succeeded, 300_000);
    let has_timeline = |id: u64| page(&history, &format!("page=job&id={id}")).contains("Task timeline");
    assert!(
        page(&history, "page=job&id=199").contains("no longer kept")
            && !has_timeline(300)
            && has_timeline(1199)
    );
}
