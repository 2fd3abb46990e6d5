//! Dynamic allocation.

use serde_json::json;

use super::app::{App, scenario_spec};
use super::{DEFAULT, merged};
use crate::{assert_contains, eventually_eq};

cluster_tests! {
    fn executors_are_added_while_tasks_wait_and_hand_over_when_idle() {
        // The kubelet updates this file when the pod's annotation changes.
        let gate = json!({"name": "gate", "downwardAPI": {"items": [{"path": "open", "fieldRef": {"fieldPath": "metadata.annotations['open']"}}]}});
        let app = App::create("elastic", merged(scenario_spec(&["grow-and-shrink"]), json!({
            "dynamicAllocation": {"enabled": true, "minExecutors": 0, "initialExecutors": 0, "maxExecutors": 3},
            "sparkConf": {"spark.dynamicAllocation.executorIdleTimeout": "5s"},
            "volumes": [gate],
            "driver": {"volumeMounts": [{"name": "gate", "mountPath": "/gate"}]},
            "executor": {"terminationGracePeriodSeconds": 60},
        })));
        app.reaches("RUNNING");
        eventually_eq(|| app.log().contains("grown"), true);
        eventually_eq(|| app.executors().len(), 1);
        DEFAULT.kubectl("annotate pod elastic-driver open=yes");
        app.reaches("COMPLETED");
        assert_contains(app.log(), "same shuffle: true");
    }
}
