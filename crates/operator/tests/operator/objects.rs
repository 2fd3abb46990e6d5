//! The objects of an attempt.

use firesteel_api::manifest::to_yaml;
use firesteel_operator::Config;
use firesteel_operator::pods::Attempt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use crate::merged;

fn try_render(name: &str, spec: &Value) -> Result<Vec<Value>, String> {
    let config = Config::from_json(&json!({"uiIngress": {"urlFormat": "{{$appName}}.example"}})).unwrap();
    let labels = [("team", "data"), ("kueue.x-k8s.io/queue-name", "main")]
        .map(|(key, value)| (key.into(), value.into()));
    let metadata = ObjectMeta {
        name: Some(name.into()),
        uid: Some("0123456789".into()),
        labels: Some(labels.into()),
        ..ObjectMeta::default()
    };
    let app = config.application(&metadata, spec).map_err(|invalid| invalid.to_string())?;
    Attempt::new(&app, &config, "abcdef12-3456")
        .and_then(|attempt| attempt.render())
        .map_err(|invalid| invalid.to_string())
}

fn render(spec: &Value) -> Vec<Value> {
    try_render("app", spec).unwrap()
}

fn jvm(patch: Value) -> Value {
    merged(
        json!({"type": "Scala", "image": "spark", "mainClass": "Job", "mainApplicationFile": "local:///job.jar"}),
        patch,
    )
}

fn native(patch: Value) -> Value {
    merged(json!({"type": "Rust", "mainClass": "SparkPi"}), patch)
}

fn find(objects: &[Value], kind: &str) -> Value {
    objects.iter().find(|object| object["kind"] == kind).unwrap().clone()
}

#[test]
fn only_what_a_program_can_see_keeps_it_from_resuming() {
    let surroundings = |patch| {
        let conf = find(&render(&native(patch)), "Secret")["stringData"]["conf.json"].take();
        serde_json::from_str::<Value>(conf.as_str().unwrap()).unwrap()["spark.firesteel.app.surroundings"]
            .take()
    };
    let usual = surroundings(json!({}));
    assert_eq!(
        surroundings(json!({"executor": {"memory": "9g", "instances": 7}, "nodeSelector": {"pool": "spot"}})),
        usual
    );
    for patch in [json!({"image": "other"}), json!({"executor": {"env": [{"name": "MODE", "value": "b"}]}})] {
        assert_ne!(surroundings(patch), usual);
    }
}

fn document(objects: &[Value]) -> String {
    objects.iter().map(|object| to_yaml(object).unwrap()).collect::<Vec<_>>().join("---\n")
}

#[test]
fn an_r_application() {
    insta::assert_snapshot!(document(&render(
        &json!({"type": "R", "source": "1 + 1", "checkpoint": {"claimName": "shared"}})
    )));
}

#[test]
fn a_jvm_application_with_monitoring() {
    let monitoring = json!({"exposeDriverMetrics": true, "exposeExecutorMetrics": true, "prometheus": {"jmxExporterJar": "/agent.jar", "configFile": "/rules.yaml"}});
    insta::assert_snapshot!(document(&render(&jvm(json!({"monitoring": monitoring})))));
}

/// A value for each field of the schema that would not show in an object by itself.
fn samples() -> Value {
    let role = json!({
        "cores": 3, "coreRequest": "2", "coreLimit": "4", "memory": "3g", "memoryOverhead": "1g", "memoryLimit": "9g",
        "gpu": {"name": "example.com/gpu", "quantity": 1}, "image": "other", "serviceAccount": "runner", "javaOptions": "-Dx",
        "template": {"spec": {"runtimeClassName": "sandbox"}}, "labels": {"a": "b"}, "annotations": {"a": "b"},
        "env": [{"name": "A"}], "envFrom": [{"secretRef": {"name": "a"}}], "envVars": {"A": "b"},
        "envSecretKeyRefs": {"A": {"name": "a", "key": "b"}}, "configMaps": [{"name": "a", "path": "/a"}],
        "secrets": [{"name": "a", "path": "/a", "secretType": "Generic"}], "volumeMounts": [{"name": "spare", "mountPath": "/a"}],
        "sidecars": [{"name": "a"}], "initContainers": [{"name": "a"}], "ports": [{"name": "a", "protocol": "UDP", "containerPort": 1}],
        "lifecycle": {"preStop": {"sleep": {"seconds": 1}}}, "securityContext": {"runAsUser": 5}, "podSecurityContext": {"fsGroup": 5},
        "nodeSelector": {"a": "b"}, "affinity": {"nodeAffinity": {}}, "tolerations": [{"key": "a"}], "schedulerName": "a",
        "priorityClassName": "a", "terminationGracePeriodSeconds": 5, "hostAliases": [{"ip": "127.0.0.2"}],
        "dnsConfig": {"searches": ["a"]}, "hostNetwork": true, "shareProcessNamespace": true,
    });
    json!({
        "sparkVersion": "4.0.0", "arguments": ["a"], "deps": {"jars": ["a"]}, "imagePullPolicy": "Never", "imagePullSecrets": ["a"],
        "sparkConf": {"a": "b"}, "hadoopConf": {"a": "b"}, "sparkConfigMap": "a", "hadoopConfigMap": "a", "proxyUser": "a",
        "nodeSelector": {"a": "b"}, "memoryOverheadFactor": "0.9", "dynamicAllocation": {"enabled": true}, "checkpoint": {"claimName": "a"},
        "failureRetries": 1, "retryInterval": 1, "batchScheduler": "volcano", "batchSchedulerOptions": {"queue": "a"},
        "driverPodDisruptionBudget": true, "sparkUIOptions": {"servicePort": 80}, "image": "other", "pythonVersion": "2", "mode": "client",
        "monitoring": {"exposeDriverMetrics": true, "exposeExecutorMetrics": true, "metricsProperties": "a=b"},
        "driverIngressOptions": [{"servicePort": 80, "ingressURLFormat": "a.example"}],
        "driver": merged(role.clone(), json!({"podName": "a", "kubernetesMaster": "https://a", "serviceLabels": {"a": "b"}, "serviceAnnotations": {"a": "b"}})),
        "executor": merged(role, json!({"instances": 2})),
    })
}

/// Fields that pick the program, or that the planner reads. Other tests cover them.
const NOT_IN_OBJECTS: [&str; 12] = [
    "type",
    "engine",
    "mainApplicationFile",
    "mainClass",
    "source",
    "volumes",
    "restartPolicy",
    "suspend",
    "timeToLiveSeconds",
    "startDeadlineSeconds",
    "activeDeadlineSeconds",
    "deleteOnTermination",
];

#[test]
fn no_field_is_accepted_and_then_ignored() {
    let schema = &firesteel_api::crd::application()["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
        ["spec"];
    let names = |schema: &Value| {
        schema["properties"]
            .as_object()
            .unwrap()
            .keys()
            .filter(|name| !NOT_IN_OBJECTS.contains(&name.as_str()))
            .cloned()
            .collect::<Vec<_>>()
    };
    let (samples, mut patches) = (samples(), Vec::new());
    for name in names(schema) {
        match name.as_str() {
            "driver" | "executor" => patches.extend(
                names(&schema["properties"][&name])
                    .iter()
                    .map(|field| json!({&name: {field: samples[&name][field]}})),
            ),
            _ => patches.push(json!({&name: samples[&name]})),
        }
    }
    let effect = |spec: &Value| {
        let metadata = ObjectMeta { name: Some("app".into()), ..ObjectMeta::default() };
        (try_render("app", spec), Config::default().application(&metadata, spec).map(|app| app.warnings).ok())
    };
    for base in [jvm, native].map(|engine| engine(json!({"volumes": [{"name": "spare", "emptyDir": {}}]}))) {
        // Apache Spark's executors get this one by a resize, which the cluster's tests check.
        let is_planned =
            |patch: &&Value| base["type"] == "Scala" && patch["executor"].get("memoryLimit").is_some();
        for patch in patches.iter().filter(|patch| !is_planned(patch)) {
            assert!(
                effect(&merged(base.clone(), patch.clone())) != effect(&base),
                "{patch} does nothing for {}",
                base["type"]
            );
        }
    }
}

#[test]
fn memory_follows_sparks_arithmetic() {
    for (patch, expected) in [
        (json!({"driver": {"memory": "512m"}}), "896Mi"),
        (json!({"driver": {"memory": "8Gi"}}), "9011Mi"),
        (json!({"type": "Python", "mainApplicationFile": "job.py"}), "1433Mi"),
        (json!({"type": "Scala", "mainApplicationFile": "job.py"}), "1433Mi"),
        (json!({"type": "Python", "mainApplicationFile": "job.jar"}), "1408Mi"),
        (json!({"driver": {"memory": "2g", "memoryOverhead": "100m"}}), "2148Mi"),
        (json!({"sparkConf": {"spark.driver.memory": "4096"}, "memoryOverheadFactor": "0.25"}), "5Gi"),
    ] {
        assert_eq!(
            render(&jvm(patch))[0]["spec"]["containers"][0]["resources"]["limits"]["memory"],
            expected
        );
    }
}

#[test]
fn a_size_in_kubernetes_notation_reaches_spark_in_its_own() {
    let properties = find(&render(&jvm(json!({"executor": {"memory": "1.5Gi"}}))), "ConfigMap")["data"]["spark.properties"].to_string();
    assert!(properties.contains("spark.executor.memory=1536m"), "{properties}");
}

#[test]
fn the_longest_name_still_gives_valid_and_predictable_names() {
    let objects =
        try_render(&"n".repeat(63), &jvm(json!({"driver": {"configMaps": [{"name": "a.b", "path": "/a"}]}})))
            .unwrap();
    let services: Vec<_> = objects
        .iter()
        .filter(|object| object["kind"] == "Service")
        .map(|service| &service["metadata"]["name"])
        .collect();
    // The marks are the starts of the MD5 of `NAME-ui-svc`, and of the SHA-256 of `a.b`.
    assert_eq!(
        services,
        [&format!("{}-abcdef12-driver-svc", "n".repeat(43)), &format!("{}-2b1256d0-ui-svc", "n".repeat(47))]
    );
    assert_eq!(objects[0]["spec"]["volumes"][0]["name"], "a-b-2e7336dc-vol");
}

#[test]
fn a_template_file_is_refused_by_name() {
    let error = try_render(
        "app",
        &jvm(json!({"sparkConf": {"spark.kubernetes.executor.podTemplateFile": "/t.yaml"}})),
    )
    .unwrap_err();
    assert!(
        error.starts_with("spec.sparkConf[spark.kubernetes.executor.podTemplateFile]")
            && error.ends_with("use executor.template")
    );
}

#[test]
fn r_runs_natively_unless_its_manifest_needs_the_jvm() {
    let has_sidecar = |patch| {
        render(&merged(json!({"type": "R", "image": "r", "source": "1"}), patch))[0]["spec"]
            .get("initContainers")
            .is_some()
    };
    assert!(has_sidecar(json!({"deps": {}})));
    for patch in [
        json!({"engine": "Spark"}),
        json!({"deps": {"packages": ["a:b:1"]}}),
        json!({"sparkConf": {"spark.sql.catalogImplementation": "hive"}}),
        json!({"arguments": ["hdfs://a/b"]}),
    ] {
        assert!(!has_sidecar(patch));
    }
}

#[test]
fn a_scratch_claim_on_demand_is_left_for_spark_to_fill_in() {
    let volumes = json!([{"name": "spark-local-dir-1", "persistentVolumeClaim": {"claimName": "OnDemand"}}]);
    let files = &find(
        &render(&jvm(
            json!({"volumes": volumes, "executor": {"volumeMounts": [{"name": "spark-local-dir-1", "mountPath": "/s"}]}}),
        )),
        "ConfigMap",
    )["data"];
    assert!(
        files["spark.properties"]
            .to_string()
            .contains("executor.volumes.persistentVolumeClaim.spark-local-dir-1.options.claimName=OnDemand")
    );
    assert!(!files["executor-pod.template"].to_string().contains("OnDemand"));
}

#[test]
fn only_a_lasting_volume_that_both_roles_mount_alike_may_take_output() {
    let volumes = json!([{"name": "claim", "persistentVolumeClaim": {"claimName": "a"}}, {"name": "node", "hostPath": {"path": "/a"}}, {"name": "empty", "emptyDir": {}}]);
    let mounts = |own: &str| {
        [("claim", "/both"), ("claim", own), ("node", "/node"), ("empty", "/empty")]
            .map(|(name, path)| json!({"name": name, "mountPath": path}))
    };
    let objects = render(&native(
        json!({"volumes": volumes, "driver": {"volumeMounts": mounts("/d")}, "executor": {"volumeMounts": mounts("/e")}}),
    ));
    let conf: Value =
        serde_json::from_str(find(&objects, "Secret")["stringData"]["conf.json"].as_str().unwrap()).unwrap();
    assert_eq!(conf["spark.firesteel.sharedPaths"], "/both");
}

fn gang(scheduler: &str) -> Vec<Value> {
    let executor = json!({"instances": 2, "memory": "512m", "coreRequest": "500m", "gpu": {"name": "example.com/gpu", "quantity": 1}});
    render(&jvm(
        json!({"batchScheduler": scheduler, "batchSchedulerOptions": {"queue": "etl"}, "memoryOverheadFactor": "1", "executor": executor}),
    ))
}

#[test]
fn volcano_reserves_what_the_pods_will_request() {
    let objects = gang("volcano");
    let resources = json!({"cpu": "2", "memory": "4Gi", "example.com/gpu": "2"});
    assert_eq!(objects[0]["spec"], json!({"minMember": 1, "queue": "etl", "minResources": resources}));
    assert_eq!(
        objects[1]["metadata"]["annotations"]["scheduling.k8s.io/group-name"],
        objects[0]["metadata"]["name"]
    );
    assert_eq!(objects[1]["spec"]["schedulerName"], "volcano");
}

#[test]
fn yunikorn_is_told_of_both_task_groups() {
    let driver = &gang("yunikorn")[0]["metadata"];
    let groups: Value =
        serde_json::from_str(driver["annotations"]["yunikorn.apache.org/task-groups"].as_str().unwrap())
            .unwrap();
    let expected = json!([
        {"name": "spark-driver", "minMember": 1, "minResource": {"cpu": "1", "memory": "2Gi"}},
        {"name": "spark-executor", "minMember": 2, "minResource": {"cpu": "500m", "memory": "1Gi", "example.com/gpu": "1"}},
    ]);
    assert_eq!((groups, &driver["labels"]["queue"]), (expected, &json!("etl")));
}
