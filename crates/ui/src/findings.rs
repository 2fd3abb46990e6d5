//! Says in plain words why an application is slow or has failed.

use firesteel_telemetry::event::Micros;

use crate::format::{bytes, duration};
use crate::history::{Stage, Task};
use crate::view::{Finding, link, text};
use crate::{History, Query};

/// A task is an outlier at this many times the median, in time or in input.
const OUTLIER: u64 = 3;
/// A smaller loss of time is not worth a word.
const NOTICEABLE: Micros = 500_000;

pub fn of_application(history: &History) -> Vec<Finding> {
    let finding = |is_error, text_of: &str| Finding {
        is_error,
        subject: text("The application"),
        text: text_of.to_owned(),
    };
    let has_executor = history.executors.values().any(|executor| executor.end.is_none());
    let is_waiting = history.jobs.values().any(|job| job.ending.is_none());
    Vec::from_iter(match &history.ending {
        Some(ending) => ending.error.as_ref().map(|error| finding(true, &format!("failed: {error}"))),
        None if !history.is_live => {
            Some(finding(false, "has no end in its log. Its driver was killed, or is still running."))
        }
        None if is_waiting && !has_executor => Some(finding(false, "has no executor, so its job waits.")),
        None => None,
    })
}

pub fn of_stage(history: &History, query: &Query, stage: &Stage) -> Vec<Finding> {
    let (id, spilled) = (stage.info.stage, stage.sums.metrics.spilled_bytes);
    let failure =
        history.failures.iter().find(|failure| failure.stage == Some(id)).filter(|_| stage.sums.failed > 0);
    let texts = [
        failure.map(|last| (true, format!("had {}: {}", failed_tasks(stage.sums.failed), last.message))),
        outlier(stage, history.now).map(|words| (false, words)),
        (spilled > 0).then(|| {
            (
                false,
                format!(
                    "spilled {} to disk. More memory or more partitions would avoid that.",
                    bytes(spilled)
                ),
            )
        }),
    ];
    let subject = || link(format!("Stage {id} ({})", stage.info.name), query.stage(id));
    texts
        .into_iter()
        .flatten()
        .map(|(is_error, text)| Finding { is_error, subject: subject(), text })
        .collect()
}

fn failed_tasks(count: usize) -> String {
    if count == 1 { "a failed task".to_owned() } else { format!("{count} failed tasks. The last") }
}

fn outlier(stage: &Stage, now: Micros) -> Option<String> {
    let slowest = stage.tasks().filter(|task| task.state != "killed").max_by_key(|task| task.took(now))?;
    let median = |measure: &dyn Fn(&Task) -> u64| {
        let mut values = Vec::from_iter(stage.successes().map(measure));
        let middle = values.len().checked_sub(1)? / 2;
        Some(*values.select_nth_unstable(middle).1)
    };
    let (took, usual) = (slowest.took(now), median(&|task| task.took(now))?);
    if took < (OUTLIER * usual).max(usual + NOTICEABLE) {
        return None;
    }
    let (partition, executor, took, usual) =
        (slowest.info.partition, slowest.info.executor, duration(took), duration(usual));
    let (read, usual_read) = (slowest.read_bytes(), median(&Task::read_bytes)?);
    Some(if slowest.ended.is_none() {
        format!(
            "waits for partition {partition}, which has run for {took} on executor {executor}. The median is {usual}."
        )
    } else if read > OUTLIER * usual_read {
        let (read, usual_read) = (bytes(read), bytes(usual_read.max(1)));
        format!(
            "is skewed: partition {partition} read {read} and took {took}, where the median is {usual_read} and {usual}. Try rebalance, or another key."
        )
    } else {
        format!(
            "had a straggler: partition {partition} took {took} on executor {executor} with no more input than others. The median is {usual}."
        )
    })
}
