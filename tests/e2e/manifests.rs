//! `firesteel validate` and `render`.

use firesteel_api::manifest::read_yaml;
use serde_json::{Value, json};

use crate::assert_contains;
use crate::sandbox::{FIRESTEEL, Finished, Sandbox};

pub fn application(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "sparkoperator.k8s.io/v1beta2", "kind": "SparkApplication", "metadata": {"name": name}, "spec": spec})
}

/// Who notices a fault when the manifest is applied.
#[derive(PartialEq)]
pub enum Noticer {
    ApiServer,
    Operator,
}

/// Changes to a good spec, each with the field at fault. The cluster's tests apply these too.
pub fn faults() -> Vec<(Value, &'static str, Noticer)> {
    use Noticer::{ApiServer, Operator};
    let faults = [
        (json!({"type": "Cobol"}), "spec.type", ApiServer),
        (json!({"executer": {}}), "spec.executer", ApiServer),
        (json!({"executor": {"instances": 0}}), "spec.executor.instances", ApiServer),
        (json!({"executor": {"memory": "4 gigs"}}), "spec.executor.memory", ApiServer),
        (json!({"driver": {"cores": "two"}}), "spec.driver.cores", ApiServer),
        (json!({"driver": {"env": [{"value": "x"}]}}), "spec.driver.env[0].name", ApiServer),
        (json!({"arguments": [10]}), "spec.arguments[0]", ApiServer),
        (json!({"checkpoint": {}}), "spec.checkpoint", ApiServer),
        (json!({"restartPolicy": {"type": "Sometimes"}}), "spec.restartPolicy.type", ApiServer),
        (json!({"mainClass": "WordCounts"}), "spec.mainClass", Operator),
        (json!({"mode": "client"}), "spec.mode", Operator),
        (json!({"driver": {"coreRequest": "half"}}), "spec.driver.coreRequest", Operator),
        (json!({"driver": {"memoryLimit": "1m"}}), "spec.driver.memoryLimit", Operator),
        (json!({"driver": {"labels": {"team": "two words"}}}), "spec.driver.labels[team]", Operator),
        (json!({"driver": {"template": {"spec": {"containers": "none"}}}}), "spec.driver", Operator),
        (
            json!({"executor": {"volumeMounts": [{"name": "x", "mountPath": "/x"}]}}),
            "spec.executor.volumeMounts[0].name",
            Operator,
        ),
        (
            json!({"sparkConf": {"spark.task.maxFailures": "0"}}),
            "spec.sparkConf[spark.task.maxFailures]",
            Operator,
        ),
        (json!({"deps": {"jars": ["a.jar"]}}), "spec.deps", Operator),
        (json!({"arguments": ["x".repeat(128 << 10)]}), "spec.arguments[0]", Operator),
        (
            json!({"dynamicAllocation": {"enabled": true, "minExecutors": 3, "maxExecutors": 2}}),
            "spec.dynamicAllocation.maxExecutors",
            Operator,
        ),
    ];
    let with_the_rest = |(mut spec, field, noticer): (Value, _, _)| {
        for (name, value) in [("type", "Rust"), ("mainClass", "SparkPi")] {
            spec.as_object_mut().unwrap().entry(name).or_insert(json!(value));
        }
        (spec, field, noticer)
    };
    faults.into_iter().map(with_the_rest).collect()
}

pub fn render(manifest: &str) -> Vec<Value> {
    read_yaml(
        Finished::run(Sandbox::new().command(FIRESTEEL).args(["render", "-"]), manifest).output().as_bytes(),
    )
    .unwrap()
}

#[test]
fn validate_names_the_file_and_the_field_of_each_fault() {
    let (sandbox, faults) = (Sandbox::new(), faults());
    let files: Vec<_> = (0..faults.len()).map(|index| format!("{index}.yaml")).collect();
    files
        .iter()
        .zip(&faults)
        .for_each(|(file, (spec, ..))| sandbox.write(file, application("app", spec.clone()).to_string()));
    let good = crate::examples::manifest("word-count");
    let arguments: Vec<_> =
        ["validate"].into_iter().chain(files.iter().map(String::as_str)).chain([&*good]).collect();
    let finished = sandbox.firesteel(&arguments);
    assert_eq!(finished.stdout, format!("{good}: valid\n"));
    let errors = finished.error();
    files
        .iter()
        .zip(&faults)
        .for_each(|(file, (_, field, _))| assert_contains(&errors, &format!("error: {file}: {field}")));
}

#[test]
fn run_and_render_refuse_what_validate_does() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "app.yaml",
        application("app", json!({"type": "R", "source": "1", "executor": {"memory": "4 gigs"}})).to_string(),
    );
    for command in ["validate", "run", "render"] {
        let expected = "error: app.yaml: spec.executor.memory: \"4 gigs\" is not a size; write 4g or 4Gi\n";
        assert_eq!(sandbox.firesteel(&[command, "app.yaml"]).error(), expected);
    }
}

#[test]
fn a_file_that_is_no_application_says_why() {
    let (sandbox, bomb) =
        (Sandbox::new(), (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect::<String>());
    for (content, cause) in [
        (String::new(), "there is no SparkApplication in it"),
        ("kind: SparkApplication".into(), "apiVersion: this field is required"),
        ("apiVersion: v1\nkind: sparkapplication".into(), "apiVersion: \"v1\" is not served"),
        (
            "apiVersion: sparkoperator.k8s.io/v1beta2\nkind: SparkApplication".into(),
            "metadata: this field is required",
        ),
        ("a: 1\n  b: 2".into(), "line 2"),
        (
            application("My_App", json!({"type": "R", "source": "1"})).to_string(),
            "metadata.name: \"My_App\" is not a name",
        ),
        (application("app", json!({"type": "R"})).to_string(), "spec.mainApplicationFile: give the program"),
        ("[".repeat(100_000), "line 1"),
        (format!("a0: &a0 x\n{bomb}"), "budget breached"),
        (" ".repeat(33 << 20), "larger than 32 MiB"),
    ] {
        sandbox.write("app.yaml", content);
        assert_contains(sandbox.firesteel(&["validate", "app.yaml"]).error(), cause);
    }
}

#[test]
fn yaml_is_read_as_kubectl_reads_it() {
    let manifest = "\u{feff}---
apiVersion: v1
kind: ConfigMap
metadata: {name: other}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: app}
spec:
  type: Rust
  mainClass: SparkPi
  arguments:
  volumes: [{name: keys, secret: {secretName: keys, defaultMode: 0644}}]
  driver: &role
    hostNetwork: yes
    envVars: {WORD: 'no', NUMBER: '010'}
    volumeMounts: [{name: keys, mountPath: /keys}]
  executor:
    <<: *role
    instances: 2
---
";
    let objects = render(&manifest.replace('\n', "\r\n"));
    assert_eq!(
        objects.iter().map(|object| &object["kind"]).collect::<Vec<_>>(),
        ["Pod", "Service", "Service", "Secret", "Pod", "Pod"]
    );
    let executor = &objects[4]["spec"];
    assert_eq!(
        (&executor["hostNetwork"], &executor["volumes"][0]["secret"]["defaultMode"]),
        (&json!(true), &json!(0o644))
    );
    let variables = &executor["containers"][0]["env"];
    assert_eq!((&variables[0]["value"], &variables[1]["value"]), (&json!("010"), &json!("no")));
}

#[test]
fn render_shows_no_key() {
    let objects = render(&application("app", json!({"type": "Rust", "mainClass": "SparkPi"})).to_string());
    assert_eq!(objects[3]["stringData"]["tls.key"], "made for each attempt");
}

#[test]
fn a_variable_that_is_overridden_stays_before_those_that_name_it() {
    let env = json!([{"name": "HOST", "value": "old"}, {"name": "URL", "value": "http://$(HOST)"}]);
    let template = json!({"spec": {"containers": [{"name": "spark-kubernetes-driver", "env": env}]}});
    let driver = json!({"template": template, "env": [{"name": "HOST", "value": "new"}]});
    let objects = render(
        &application("job", json!({"type": "Rust", "mainClass": "SparkPi", "driver": driver})).to_string(),
    );
    let rendered = &objects[0]["spec"]["containers"][0]["env"];
    assert_eq!([&rendered[0], &rendered[1]], [&json!({"name": "HOST", "value": "new"}), &env[1]]);
}
