//! An application on the cluster, and the specs that the tests start from.

use firesteel_api::labels;
use serde_json::{Value, json};

use super::{DEFAULT, Namespace, image, merged, text};
use crate::manifests::application;
use crate::{eventually, eventually_eq};

/// Small enough that many fit on two cores.
pub fn small(spec: Value) -> Value {
    let role = json!({"coreRequest": "10m", "memory": "256m", "terminationGracePeriodSeconds": 1});
    merged(json!({"driver": role, "executor": role}), spec)
}

/// A driver that is a shell command, for tests of the operator alone. Its executor exits at once.
pub fn shell(command: &str, patch: Value) -> Value {
    merged(
        small(
            json!({"type": "Rust", "image": image("r"), "mainApplicationFile": "/bin/sh", "arguments": ["-c", command]}),
        ),
        patch,
    )
}

/// One of the scenarios, in a user's own image.
pub fn scenario_spec(arguments: &[&str]) -> Value {
    small(
        json!({"type": "Rust", "image": image("scenarios"), "mainApplicationFile": "local:///app/scenarios", "arguments": arguments}),
    )
}

/// A shell command that ends on [`App::release`].
pub const UNTIL_RELEASED: &str = "until [ -e /tmp/go ]; do sleep 0.2; done";

pub fn r_script(body: &str) -> Value {
    small(json!({"type": "R", "source": format!("library(SparkR); invisible(sparkR.session())\n{body}")}))
}

/// Dropping it deletes the application.
pub struct App {
    pub namespace: Namespace,
    pub name: String,
}

impl App {
    pub fn create(name: &str, spec: Value) -> Self {
        Self::create_in(DEFAULT, name, spec)
    }

    pub fn create_in(namespace: Namespace, name: &str, spec: Value) -> Self {
        namespace.apply(&application(name, spec));
        Self { namespace, name: name.to_owned() }
    }

    pub fn get(&self) -> Value {
        self.namespace.get(&format!("sparkapp {}", self.name))
    }

    pub fn patch(&self, spec: Value) {
        let patch = json!({"spec": spec}).to_string();
        self.namespace
            .try_kubectl(&["patch", "sparkapp", &self.name, "--type=merge", "-p", &patch], "")
            .output();
    }

    /// Waits for a status that meets `condition`, and returns it. Another final state is a failure at once.
    #[track_caller]
    pub fn until(&self, condition: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let object = self.get();
            let status = &object["status"];
            let is_current = status["observedGeneration"] == object["metadata"]["generation"];
            if is_current && condition(status) {
                return Ok(status.clone());
            }
            assert!(
                !is_current || !["COMPLETED", "FAILED"].contains(&&*state(status)),
                "{} ended: {status:#}",
                self.name
            );
            Err(format!("{}: {status:#}", self.name))
        })
    }

    #[track_caller]
    pub fn reaches(&self, wanted: &str) -> Value {
        self.until(|status| state(status) == wanted)
    }

    /// Waits for it to fail, and returns why.
    #[track_caller]
    pub fn failure(&self) -> String {
        message(&self.reaches("FAILED"))
    }

    pub fn driver(&self) -> Value {
        self.namespace.get(&format!("pod {}-driver", self.name))
    }

    pub fn log(&self) -> String {
        self.namespace.kubectl(&format!("logs {}-driver", self.name))
    }

    /// Lets a driver that waits for `/tmp/go` end.
    pub fn release(&self) {
        self.namespace.try_kubectl(&["exec", &format!("{}-driver", self.name), "--", "touch", "/tmp/go"], "");
    }

    /// The kind and name of all that carries its label.
    pub fn objects(&self) -> Vec<String> {
        let kinds = "pods,services,secrets,configmaps,persistentvolumeclaims,ingresses,poddisruptionbudgets";
        self.namespace
            .kubectl(&format!("get {kinds} -l {}={} -o name", labels::APP_NAME, self.name))
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn executors(&self) -> Vec<Value> {
        self.namespace.list(&format!("pods -l {}={},{}=executor", labels::APP_NAME, self.name, labels::ROLE))
    }

    #[track_caller]
    pub fn has_event(&self, reason: &str) -> String {
        let selector = format!("involvedObject.uid={},reason={reason}", text(&self.get()["metadata"]["uid"]));
        eventually(|| {
            let events = self.namespace.list(&format!("events --field-selector {selector}"));
            events
                .first()
                .map(|event| text(&event["message"]))
                .ok_or(format!("{} has no event {reason}", self.name))
        })
    }

    /// Deletes it, and waits until nothing of it is left.
    #[track_caller]
    pub fn delete(&self) {
        self.namespace.kubectl(&format!("delete sparkapp {}", self.name));
        eventually_eq(|| self.objects(), [""; 0]);
    }
}

impl Drop for App {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let selector = format!("--selector={}={}", labels::APP_NAME, self.name);
            println!(
                "{}",
                self.namespace.try_kubectl(&["logs", &selector, "--prefix", "--tail=15"], "").stdout
            );
        }
        self.namespace.try_kubectl(&["delete", "sparkapp", &self.name, "--wait=false"], "");
    }
}

pub fn state(status: &Value) -> String {
    text(&status["applicationState"]["state"])
}

pub fn message(status: &Value) -> String {
    text(&status["applicationState"]["errorMessage"])
}

pub fn running_executors(status: &Value) -> Vec<String> {
    let states = status["executorState"].as_object().into_iter().flatten();
    states.filter(|(_, state)| *state == "RUNNING").map(|(name, _)| name.clone()).collect()
}
