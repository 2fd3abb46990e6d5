use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::tz::TimeZone;
use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::Invalid;

/// A run's name adds a dash and at least ten digits, and may have 63 characters.
pub(crate) const LONGEST_NAME: usize = 52;

/// The ticks of a `ScheduledSparkApplication`.
#[derive(Debug)]
pub struct Timetable(Ticks);

#[derive(Debug)]
enum Ticks {
    Every(SignedDuration),
    Cron(Box<Cron>, TimeZone),
}

impl Timetable {
    /// Reads `spec.schedule` and `spec.timeZone`.
    pub fn new(schedule: &str, time_zone: Option<&str>) -> Result<Self, Invalid> {
        let blame = |problem: String| Invalid::new("spec.schedule", format!("{schedule:?} {problem}"));
        let text = schedule.trim();
        let prefixed =
            ["CRON_TZ=", "TZ="].iter().find_map(|prefix| text.strip_prefix(prefix)?.split_once(' '));
        let (zone, pattern) = match prefixed {
            Some((name, pattern)) => (zone(name, "spec.schedule")?, pattern.trim()),
            None => (zone(time_zone.unwrap_or_default(), "spec.timeZone")?, text),
        };
        if let Some(period) = pattern.strip_prefix("@every") {
            let seconds = period
                .trim()
                .parse()
                .ok()
                .map(|period: SignedDuration| period.as_secs())
                .filter(|seconds| *seconds > 0);
            let seconds = seconds
                .ok_or_else(|| blame("has no period of a second or more; write @every 1h30m".into()))?;
            return Ok(Self(Ticks::Every(SignedDuration::from_secs(seconds))));
        }
        // When the clocks change, a run at a fixed time of day is neither skipped nor repeated.
        let parser =
            CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).sloppy_ranges(true);
        let parsed = parser
            .fixed_time_rule(FixedTimeRule::NoWildcard)
            .build()
            .parse(&pattern.replace("@midnight", "@daily"));
        let cron =
            parsed.map_err(|error| blame(format!("is not a cron schedule of five fields: {error}")))?;
        let timetable = Self(Ticks::Cron(Box::new(cron), zone));
        timetable
            .next(None, Timestamp::UNIX_EPOCH)
            .map(|_| timetable)
            .ok_or_else(|| blame("never comes due".into()))
    }

    /// The first tick after `now`. `@every` keeps in step with the `previous` one.
    pub fn next(&self, previous: Option<Timestamp>, now: Timestamp) -> Option<Timestamp> {
        let now = Timestamp::from_second(now.as_second()).ok()?;
        match &self.0 {
            Ticks::Cron(cron, zone) => {
                // The cron crate and Kubernetes' types are on different versions of jiff.
                let local =
                    jiff::Timestamp::from_second(now.as_second()).ok()?.to_zoned_datetime(zone.clone());
                Timestamp::from_second(cron.find_next_occurrence(&local, false).ok()?.timestamp().as_second())
                    .ok()
            }
            Ticks::Every(period) => {
                let late = now.duration_since(previous.unwrap_or(now)).as_secs().rem_euclid(period.as_secs());
                now.checked_add(*period - SignedDuration::from_secs(late)).ok()
            }
        }
    }

    /// The name of the run for `tick`. It counts nanoseconds, as with Kubeflow's operator, where they fit.
    pub fn run_name(schedule: &str, tick: Timestamp) -> String {
        let name = format!("{schedule}-{}", tick.as_nanosecond());
        if name.len() <= 63 { name } else { format!("{schedule}-{}", tick.as_second()) }
    }
}

fn zone(name: &str, field: &str) -> Result<TimeZone, Invalid> {
    match name {
        "" | "Local" => Ok(TimeZone::UTC),
        name => TimeZone::get(name).map_err(|_| {
            Invalid::new(field, format!("{name:?} is not a time zone; write one like Europe/Paris"))
        }),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn ticks(schedule: &str, zone: &str, start: &str) -> Vec<String> {
        let timetable = Timetable::new(schedule, Some(zone)).unwrap();
        let ticks = std::iter::successors(start.parse().ok(), |tick| timetable.next(Some(*tick), *tick));
        ticks.skip(1).take(3).map(|tick| tick.strftime("%m-%d %H:%M").to_string()).collect()
    }

    #[test]
    fn a_time_that_the_clocks_skip_runs_right_after_the_gap() {
        assert_eq!(
            ticks("30 2 * * *", "Europe/Paris", "2027-03-27T00:00Z"),
            ["03-27 01:30", "03-28 01:00", "03-29 00:30"]
        );
    }

    #[test]
    fn a_time_that_the_clocks_repeat_runs_once() {
        assert_eq!(
            ticks("30 2 * * *", "Europe/Paris", "2027-10-30T00:00Z"),
            ["10-30 00:30", "10-31 00:30", "11-01 01:30"]
        );
    }

    #[test]
    fn an_hourly_run_keeps_its_pace_through_a_repeated_hour() {
        assert_eq!(
            ticks("@hourly", "Europe/Paris", "2027-10-30T23:30Z"),
            ["10-31 00:00", "10-31 01:00", "10-31 02:00"]
        );
    }

    #[test]
    fn a_prefix_overrides_the_zone() {
        assert_eq!(ticks("CRON_TZ=Asia/Tokyo @midnight", "UTC", "2027-01-01T00:00Z")[0], "01-01 15:00");
    }

    #[test]
    fn either_day_field_may_match() {
        assert_eq!(
            ticks("0 0 5 * MON", "", "2027-01-01T00:00Z"),
            ["01-04 00:00", "01-05 00:00", "01-11 00:00"]
        );
        assert_eq!(
            ticks("0/20 0 ? * *", "", "2027-01-01T00:00Z"),
            ["01-01 00:20", "01-01 00:40", "01-02 00:00"]
        );
    }

    #[test]
    fn a_late_run_does_not_shift_a_period() {
        let timetable = Timetable::new("@every 1h30m", None).unwrap();
        let next = timetable.next("2027-01-01T00:00Z".parse().ok(), "2027-01-01T03:10Z".parse().unwrap());
        assert_eq!(next, "2027-01-01T04:30Z".parse().ok());
    }

    #[test]
    fn what_is_no_schedule_is_refused() {
        for schedule in [
            "",
            "* * * *",
            "* * * * * *",
            "61 * * * *",
            "0 0 30 2 *",
            "@every 0s",
            "@every day",
            "TZ=Mars/Base @daily",
        ] {
            assert_eq!(Timetable::new(schedule, None).unwrap_err().field, "spec.schedule", "{schedule}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 2000, ..Default::default() })]

        #[test]
        fn any_text_is_refused_or_ticks_forward(
            schedule in r"((\*|[0-9]{1,2}|[1-7]|\?|L|jan|MON|99999999999999999999|é)([-/,#][0-9]{0,2})? ){3,6}|(CRON_TZ=UTC |TZ=)?@(every |daily)([-0-9.]{0,20}[hmsdé]{0,2}){0,3}",
        ) {
            let now = Timestamp::from_second(1_800_000_000).unwrap();
            let next = Timetable::new(&schedule, None).ok().and_then(|timetable| timetable.next(Some(now), now));
            prop_assert!(next.is_none_or(|next| next > now));
        }
    }
}
