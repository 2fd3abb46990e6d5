use std::time::Duration;

const DEFAULT_INTERVAL_SECONDS: i64 = 5;

/// Back-off stops growing here, unless the interval itself is longer.
const LONGEST_WAIT_SECONDS: i64 = 300;

choice! {
    /// After which endings an application runs again.
    pub enum RestartType { Never, OnFailure, Always }
}

object! {
    /// Whether and when an application that has ended runs again.
    pub struct RestartPolicy {
        /// `Never` by default. `OnFailure` retries within the budgets; `Always` has none, and also reruns a success.
        #[serde(rename = "type")]
        pub kind: Option<RestartType>,
        /// How many times a failed run is retried. None by default.
        #[schemars(range(min = 0))]
        pub on_failure_retries: Option<i32>,
        /// Seconds to wait after the first failed run. The nth waits n times as long, up to 5 minutes. 5 by default.
        #[schemars(range(min = 1))]
        pub on_failure_retry_interval: Option<i64>,
        /// How many times a driver that could not be created is retried. None by default.
        #[schemars(range(min = 0))]
        pub on_submission_failure_retries: Option<i32>,
        /// As `onFailureRetryInterval`, for those retries.
        #[schemars(range(min = 1))]
        pub on_submission_failure_retry_interval: Option<i64>,
    }
}

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The driver exited with status 0.
    Succeeded,
    /// The driver failed or was lost.
    Failed,
    /// The driver could not be created.
    NotSubmitted,
}

impl RestartPolicy {
    /// How long to wait before the next attempt, or nothing if there is none. `attempts` counts
    /// those so far that the ending's budget applies to, this one included.
    pub fn retry_after(&self, ending: Ending, attempts: i32) -> Option<Duration> {
        let (budget, interval) = match ending {
            Ending::NotSubmitted => {
                (self.on_submission_failure_retries, self.on_submission_failure_retry_interval)
            }
            _ => (self.on_failure_retries, self.on_failure_retry_interval),
        };
        let interval = interval.unwrap_or(DEFAULT_INTERVAL_SECONDS).max(1);
        let back_off =
            interval.saturating_mul(attempts.max(1).into()).min(LONGEST_WAIT_SECONDS.max(interval));
        let seconds = match (self.kind.unwrap_or_default(), ending) {
            (RestartType::Never, _) | (RestartType::OnFailure, Ending::Succeeded) => None,
            (RestartType::OnFailure, _) => (attempts <= budget.unwrap_or(0)).then_some(back_off),
            (RestartType::Always, Ending::Succeeded) => Some(0),
            (RestartType::Always, _) => Some(back_off),
        };
        seconds.map(|seconds| Duration::from_secs(seconds.unsigned_abs()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(kind: RestartType, ending: Ending, attempts: [i32; 3]) -> [Option<u64>; 3] {
        let policy = RestartPolicy { kind: Some(kind), on_failure_retries: Some(2), ..Default::default() };
        attempts.map(|attempts| policy.retry_after(ending, attempts).map(|wait| wait.as_secs()))
    }

    #[test]
    fn two_retries_give_three_tries_with_growing_waits() {
        assert_eq!(waits(RestartType::OnFailure, Ending::Failed, [1, 2, 3]), [Some(5), Some(10), None]);
    }

    #[test]
    fn an_absent_budget_means_no_retry() {
        assert_eq!(waits(RestartType::OnFailure, Ending::NotSubmitted, [1, 2, 3]), [None; 3]);
        assert_eq!(waits(RestartType::Never, Ending::Failed, [1, 2, 3]), [None; 3]);
    }

    #[test]
    fn a_job_that_always_restarts_does_not_wait_ever_longer() {
        assert_eq!(
            waits(RestartType::Always, Ending::Failed, [3, 60, 9999]),
            [Some(15), Some(300), Some(300)]
        );
        assert_eq!(waits(RestartType::Always, Ending::Succeeded, [1, 2, 3]), [Some(0); 3]);
    }
}
