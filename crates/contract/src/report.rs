use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What a process tells its launcher as it ends. In a pod this is the termination message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// Why the process failed, if it did.
    pub error: String,
    /// How far a driver got.
    pub progress: Option<Progress>,
    /// What its tasks did, by the names in [`totals`].
    #[serde(default)]
    pub totals: BTreeMap<String, i64>,
    /// The application's own counters.
    #[serde(default)]
    pub counters: BTreeMap<String, i64>,
}

/// How many stages and tasks have succeeded, of those that are known so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Progress {
    pub stages_done: i64,
    pub stages: i64,
    pub tasks_done: i64,
    pub tasks: i64,
}

/// What a running driver answers at its status endpoint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    /// How far it is.
    #[serde(flatten)]
    pub progress: Progress,
    /// A driver that is ending does not say.
    pub executors: Option<Demand>,
}

/// What a driver makes of its executors. They are named by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    /// How many it has use for.
    pub wanted: u32,
    /// Some that it would miss least.
    pub spare: Vec<u32>,
    /// The latest that it has given up. One that still runs is of no use, and never will be.
    pub lost: Vec<u32>,
}

/// The keys of [`Report::totals`].
#[allow(missing_docs)]
pub mod totals {
    pub const SUCCEEDED_TASKS: &str = "succeededTasks";
    pub const FAILED_TASKS: &str = "failedTasks";
    pub const TASK_MILLISECONDS: &str = "taskMilliseconds";
    pub const INPUT_BYTES: &str = "inputBytes";
    pub const OUTPUT_BYTES: &str = "outputBytes";
    pub const SHUFFLE_READ_BYTES: &str = "shuffleReadBytes";
    pub const SHUFFLE_WRITE_BYTES: &str = "shuffleWriteBytes";
    pub const SPILLED_BYTES: &str = "spilledBytes";
}

impl Report {
    /// The kubelet shares 12 KiB evenly among the termination messages of a pod's containers. This fits with seven.
    const LIMIT: usize = 1750;
    const COUNTERS_LIMIT: usize = 800;

    /// The report as text that fits a termination message. Of many counters, only the first by name are in it.
    pub fn encode(&self) -> String {
        let mut report = self.clone();
        while serde_json::json!(report.counters).to_string().len() > Self::COUNTERS_LIMIT {
            report.counters.pop_last();
        }
        let mut room = Self::LIMIT;
        loop {
            report.error = abbreviate(&self.error, room);
            let text = serde_json::json!(report).to_string();
            if text.len() <= Self::LIMIT {
                return text;
            }
            room = room * 9 / 10;
        }
    }

    /// Reads a termination message. One that is not a report, such as the end of a log, is the error itself.
    pub fn decode(message: &str) -> Self {
        serde_json::from_str(message)
            .unwrap_or_else(|_| Self { error: message.trim().to_owned(), ..Self::default() })
    }
}

/// Cuts the middle out of `text` so that it has at most `limit` bytes. An error's start says what
/// failed and its end says why, so both are kept.
pub fn abbreviate(text: &str, limit: usize) -> String {
    const GAP: &str = " [...] ";
    if text.len() <= limit {
        return text.to_owned();
    }
    let half = limit.saturating_sub(GAP.len()) / 2;
    [&text[..text.floor_char_boundary(half)], GAP, &text[text.ceil_char_boundary(text.len() - half)..]]
        .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_error_keeps_both_ends_and_stays_readable() {
        let error = format!("start {} end", "é\u{1}\"".repeat(5000));
        let counters = (0..500).map(|n| (format!("counter {n}"), n)).collect();
        let message = Report { error, counters, ..Report::default() }.encode();
        assert!(message.len() <= Report::LIMIT);
        let error = Report::decode(&message).error;
        assert!(error.starts_with("start é") && error.ends_with("\" end"), "{error}");
    }

    #[test]
    fn plain_text_is_taken_as_the_error() {
        assert_eq!(Report::decode("exec format error\n").error, "exec format error");
    }
}
