//! What the operator creates for a driver, beside what the real `spark-submit` does. A node selector
//! keeps both drivers from starting.

use std::collections::BTreeMap;
use std::env;

use serde_json::{Value, json};

use super::app::App;
use super::spark::JVMS;
use super::{DEFAULT, exec, image, merged, text};
use crate::eventually;

/// What the two do differently on purpose, and what differs on every run. `docs/migration.md` has the reasons.
const DIFFERENCES: &[&str] = &[
    "sparkoperator.k8s.io/",
    "/env/SPARK_USER",
    "spark-conf-volume-driver/configMap/",
    "/service/spec/selector/",
    "/properties/spark.master",
    "/properties/spark.app.submitTime",
    "/properties/spark.submit.pyFiles",
    "/properties/spark.kubernetes.submission.waitAppCompletion",
    "/properties/spark.kubernetes.executor.podTemplate",
    "/properties/spark.kubernetes.executor.podNamePrefix",
    "container.image",
    "kube-api-access",
    "/service/metadata/labels/spark-app-selector",
];

/// Every value of a driver's pod, Service, claims and properties, by its path. Lists are keyed by name.
fn describe(driver: &str) -> BTreeMap<String, String> {
    let pod = DEFAULT.get(&format!("pod {driver}"));
    let app_id = text(&pod["metadata"]["labels"]["spark-app-selector"]);
    let volumes = pod["spec"]["volumes"].as_array().unwrap();
    let conf = text(
        &volumes.iter().find(|volume| volume["name"] == "spark-conf-volume-driver").unwrap()["configMap"]["name"],
    );
    let conf = eventually(|| {
        Some(DEFAULT.get(&format!("configmap {conf}"))).filter(Value::is_object).ok_or("no ConfigMap".into())
    });
    let properties = java_properties::read(text(&conf["data"]["spark.properties"]).as_bytes()).unwrap();
    let [service, claim] = ["service", "pvc"].map(|kind| {
        DEFAULT.list(&format!("{kind} -l spark-app-selector={app_id}")).pop().unwrap_or_default()
    });

    let essentials = |object: &Value| {
        let (metadata, owner) = (&object["metadata"], &object["metadata"]["ownerReferences"][0]["kind"]);
        let owner = if object["kind"] == "Pod" { &Value::Null } else { owner };
        json!({"metadata": {"labels": metadata["labels"], "annotations": metadata["annotations"], "owner": owner}, "spec": object["spec"]})
    };
    let all = json!({"pod": essentials(&pod), "service": essentials(&service), "claim": essentials(&claim), "conf": essentials(&conf), "properties": properties});
    let mut values = BTreeMap::new();
    flatten("", &all, &mut values);
    values.retain(|path, _| DIFFERENCES.iter().all(|difference| !path.contains(difference)));

    let scratch = values
        .get("/pod/spec/containers/spark-kubernetes-driver/env/SPARK_LOCAL_DIRS/value")
        .filter(|path| path.starts_with("/var/data/"))
        .cloned();
    let unique = [
        app_id,
        text(&service["metadata"]["name"]),
        text(&claim["metadata"]["name"]),
        scratch.unwrap_or_default(),
        driver.to_owned(),
    ];
    for value in values.values_mut() {
        unique.iter().filter(|name| !name.is_empty()).for_each(|name| *value = value.replace(name, "UNIQUE"));
    }
    values
}

fn flatten(path: &str, value: &Value, values: &mut BTreeMap<String, String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| flatten(&format!("{path}/{name}"), field, values))
        }
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            flatten(
                &format!("{path}/{}", item["name"].as_str().map_or(index.to_string(), str::to_owned)),
                item,
                values,
            );
        }),
        Value::Null => {}
        value => _ = values.insert(path.to_owned(), value.as_str().map_or(value.to_string(), str::to_owned)),
    }
}

/// `options` are `spark-submit`'s way to say what `fields` does.
fn compare(name: &str, file: &str, settings: Value, fields: Value, options: &[&str]) {
    let _jvms = JVMS.lock();
    let settings = merged(
        json!({"spark.kubernetes.node.selector.runs": "never", "spark.executor.instances": "1"}),
        settings,
    );
    let spec = json!({"sparkVersion": "4.1.2", "image": image("spark"), "mainApplicationFile": file, "arguments": ["one", "two words"], "sparkConf": settings});
    let app = App::create(name, merged(spec, fields));

    let (submit, theirs) =
        (format!("{}/bin/spark-submit", env::var("SPARK_HOME").unwrap()), format!("{name}-by-spark"));
    let master = format!(
        "k8s://{}",
        DEFAULT.kubectl("config view --minify -o jsonpath={.clusters[0].cluster.server}")
    );
    let own = json!({"spark.kubernetes.container.image": image("spark"), "spark.kubernetes.driver.pod.name": theirs, "spark.kubernetes.submission.waitAppCompletion": "false", "spark.kubernetes.namespace": "default"});
    let settings: Vec<_> = merged(settings, own)
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, value)| format!("--conf={key}={}", text(value)))
        .collect();
    let mut command = vec![&*submit, "--master", &master, "--deploy-mode", "cluster", "--name", name];
    command.extend(settings.iter().map(String::as_str).chain(options.iter().copied()).chain([
        file,
        "one",
        "two words",
    ]));
    exec(&command, "").output();

    app.reaches("SUBMITTED");
    let (ours, spark) = (describe(&format!("{name}-driver")), describe(&theirs));
    DEFAULT.kubectl(&format!("delete pod {theirs}"));
    let paths = ours
        .keys()
        .chain(spark.keys().filter(|path| !ours.contains_key(*path)))
        .filter(|path| ours.get(*path) != spark.get(*path));
    let differences: Vec<_> = paths
        .map(|path| format!("{path}: ours {:?}, Spark's {:?}", ours.get(path), spark.get(path)))
        .collect();
    assert!(
        differences.is_empty() && ours.len() > 80,
        "of {} values:\n{}",
        ours.len(),
        differences.join("\n")
    );
}

cluster_tests! {
    fn a_python_driver_is_what_spark_submit_makes() {
        let settings = json!({"spark.pyspark.python": "/usr/bin/python3", "spark.local.dir": "/scratch", "spark.kubernetes.local.dirs.tmpfs": "true"});
        let fields = json!({"type": "Python", "driver": {"memory": "2g"}, "deps": {"files": ["https://files.invalid/a", "local:///b"]}});
        compare("like-python", "local:///app/job.py", settings, fields, &["--driver-memory=2g", "--files=https://files.invalid/a,local:///b"]);
    }

    fn an_r_driver_is_what_spark_submit_makes() {
        let settings = json!({"spark.driver.memoryOverheadFactor": "0.75", "spark.driver.port": "7000", "spark.driver.blockManager.port": "7001", "spark.ui.port": "7002"});
        compare("like-r", "local:///app/job.R", settings, json!({"type": "R", "engine": "Spark"}), &[]);
    }

    fn a_scala_driver_with_many_kubernetes_settings_is_what_spark_submit_makes() {
        let settings = [
            ("container.image.pullPolicy", "Never"),
            ("container.image.pullSecrets", "first,second"),
            ("scheduler.name", "other"),
            ("hadoop.configMapName", "hadoop"),
            ("kerberos.krb5.configMapName", "krb5"),
            ("kerberos.tokenSecret.name", "tokens"),
            ("kerberos.tokenSecret.itemKey", "hdfs"),
            ("driverEnv.MODE", "test"),
            ("driver.request.cores", "250m"),
            ("driver.limit.cores", "2"),
            ("driver.label.team", "data"),
            ("driver.annotation.link", "history/{{APP_ID}}"),
            ("driver.node.selector.disk", "ssd"),
            ("driver.service.label.team", "data"),
            ("driver.service.annotation.note", "a b"),
            ("driver.secrets.keys", "/keys"),
            ("driver.secretKeyRef.TOKEN", "keys:token"),
            ("driver.volumes.hostPath.host.mount.path", "/host"),
            ("driver.volumes.hostPath.host.mount.readOnly", "true"),
            ("driver.volumes.hostPath.host.options.path", "/data"),
            ("driver.volumes.hostPath.host.options.type", "Directory"),
            ("driver.volumes.nfs.share.mount.path", "/share"),
            ("driver.volumes.nfs.share.mount.subPath", "part"),
            ("driver.volumes.nfs.share.options.path", "/export"),
            ("driver.volumes.nfs.share.options.server", "files.invalid"),
            ("driver.volumes.emptyDir.spark-local-dir-1.mount.path", "/scratch"),
            ("driver.volumes.emptyDir.spark-local-dir-1.options.sizeLimit", "1Gi"),
            ("driver.volumes.persistentVolumeClaim.data.mount.path", "/data"),
            ("driver.volumes.persistentVolumeClaim.data.options.claimName", "OnDemand"),
            ("driver.volumes.persistentVolumeClaim.data.options.storageClass", "fast"),
            ("driver.volumes.persistentVolumeClaim.data.options.sizeLimit", "5Gi"),
        ];
        let settings = settings.into_iter().map(|(key, value)| (format!("spark.kubernetes.{key}"), json!(value))).collect();
        let gpu = json!({"spark.driver.resource.gpu.amount": "1", "spark.driver.resource.gpu.vendor": "example.com", "spark.driver.memory": "8g"});
        let fields = json!({"type": "Scala", "mainClass": "example.Job", "proxyUser": "etl"});
        compare("like-scala", "local:///app/job.jar", merged(Value::Object(settings), gpu), fields, &["--class=example.Job", "--proxy-user=etl"]);
    }
}
