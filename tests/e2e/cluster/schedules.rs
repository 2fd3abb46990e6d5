use serde_json::{Value, json};

use super::app::shell;
use super::{DEFAULT, merged, text};
use crate::{assert_contains, eventually, eventually_eq};

struct Schedule(&'static str);

impl Schedule {
    fn apply(&self, spec: Value) {
        DEFAULT.apply(&json!({"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "ScheduledSparkApplication", "metadata": {"name": self.0}, "spec": spec}));
    }

    fn status(&self) -> Value {
        DEFAULT.get(&format!("scheduledsparkapp {}", self.0))["status"].clone()
    }

    fn runs(&self) -> Vec<String> {
        let runs = DEFAULT.list(&format!("sparkapp -l sparkoperator.k8s.io/scheduled-app-name={}", self.0));
        runs.iter().map(|run| text(&run["metadata"]["name"])).collect()
    }

    fn delete(&self) {
        DEFAULT.kubectl(&format!("delete scheduledsparkapp {}", self.0));
        eventually_eq(|| self.runs(), [""; 0]);
    }
}

cluster_tests! {
    fn a_schedule_runs_and_keeps_only_its_history() {
        let schedule = Schedule("often");
        let spec = json!({"schedule": "@every 2s", "concurrencyPolicy": "Forbid", "template": shell("true", json!({}))});
        schedule.apply(spec.clone());
        let kept = || schedule.status()["pastSuccessfulRunNames"].clone();
        let first = eventually(|| Some(kept()).filter(Value::is_array).ok_or(schedule.status().to_string()));
        eventually_eq(|| kept() != first, true);

        schedule.apply(merged(spec, json!({"suspend": true})));
        eventually_eq(|| json!(schedule.runs()) == kept() && schedule.runs().len() == 1, true);
        schedule.delete();
    }

    fn a_bad_schedule_says_why_and_recovers_when_mended() {
        let schedule = Schedule("mended");
        let at = |zone: &str| json!({"schedule": "0 9 1 1 *", "timeZone": zone, "template": shell("true", json!({}))});
        schedule.apply(at("Asia/Tokio"));
        eventually_eq(|| text(&schedule.status()["scheduleState"]), "FailedValidation");
        assert_contains(text(&schedule.status()["reason"]), "spec.timeZone: \"Asia/Tokio\" is not a time zone");
        for (zone, time) in [("Asia/Tokyo", "-01-01T00:00:00Z"), ("UTC", "-01-01T09:00:00Z")] {
            schedule.apply(at(zone));
            eventually_eq(|| text(&schedule.status()["nextRun"]).ends_with(time), true);
        }
        schedule.delete();
    }
}
