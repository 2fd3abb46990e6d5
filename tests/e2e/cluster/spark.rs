//! Python and Java applications on Apache Spark.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::app::{App, running_executors};
use super::release::Release;
use super::{image, merged, text};
use crate::{assert_contains, eventually_eq};

/// Two cores start one set of JVMs at a time.
pub static JVMS: Mutex<()> = Mutex::new(());

pub fn on_spark(spec: Value) -> Value {
    // The first compiler alone starts a JVM in half the time.
    let role = json!({"coreRequest": "10m", "memory": "512m", "envVars": {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}});
    let driver = merged(role.clone(), json!({"serviceAccount": "spark-operator-spark"}));
    merged(
        json!({"sparkVersion": "4.1.2", "image": image("spark"), "driver": driver, "executor": role}),
        spec,
    )
}

cluster_tests! {
    fn an_inline_python_script_runs_with_executors() {
        let _jvms = JVMS.lock();
        let source = "from pyspark.sql import SparkSession
numbers = SparkSession.builder.getOrCreate().sparkContext.parallelize(range(101), 2)
print('the sum is', numbers.sum())";
        let app = App::create("python", on_spark(json!({"type": "Python", "source": source})));
        let status = app.reaches("COMPLETED");
        assert_contains(app.log(), "the sum is 5050");
        assert_eq!((&status["engine"], status["executorState"].as_object().unwrap().values().collect()), (&json!("Spark"), vec![&json!("COMPLETED")]));
        eventually_eq(|| app.objects().iter().map(|object| object.split('/').next().unwrap().to_owned()).collect::<Vec<_>>(), ["pod", "configmap"]);
        app.delete();
    }

    fn a_java_application_gets_every_field_with_no_webhook() {
        let _jvms = JVMS.lock();
        let release = Release::install("jvm", json!({"controller": {"uiIngress": {"enable": true, "urlFormat": "spark.example/{{$appNamespace}}/{{ $appName }}"}}}));
        release.0.kubectl("create configmap probe.files --from-literal=name=mounted");
        release.0.kubectl("create configmap defaults --from-literal=spark-defaults.conf=spark.probe.default=merged");
        let app = App::create_in(release.0, "probe", on_spark(json!({
            "type": "Java",
            "mainClass": "Probe",
            "mainApplicationFile": "local:///opt/spark/examples/jars/probe.jar",
            "arguments": ["two words", "$(SPARK_USER)"],
            "sparkConf": {"spark.probe": "a=b: #é\\\nspark.master=local", "spark.driver.extraJavaOptions": "-Dfirst=1"},
            "sparkConfigMap": "defaults",
            "driverPodDisruptionBudget": true,
            "driver": {"javaOptions": "-Dsecond=2", "envVars": {"LANG": "C.UTF-8"}},
            "executor": {
                "env": [{"name": "GREETING", "value": "hello"}],
                "configMaps": [{"name": "probe.files", "path": "/etc/probe"}],
                "memoryLimit": "1Gi",
                "tolerations": [{"key": "spot", "operator": "Exists"}],
                "terminationGracePeriodSeconds": 7,
                "initContainers": [{"name": "first", "image": image("r"), "command": ["true"]}],
                "template": {"metadata": {"labels": {"from": "template"}}},
            },
        })));
        let status = app.until(|status| running_executors(status).len() == 1);
        eventually_eq(|| app.log().contains("executor hello mounted"), true);
        for line in ["arguments [two words, $(SPARK_USER)]", "setting a=b: #é\\<newline>spark.master=local", "default merged", "options 1 2"] {
            assert_contains(app.log(), &format!("\n{line}\n"));
        }

        let executor = app.executors().remove(0);
        let spec = &executor["spec"];
        assert_eq!(json!([executor["metadata"]["labels"]["from"], spec["tolerations"][0]["key"], spec["initContainers"][0]["name"], spec["terminationGracePeriodSeconds"]]), json!(["template", "spot", "first", 7]));
        eventually_eq(|| app.executors()[0]["spec"]["containers"][0]["resources"]["limits"]["memory"].clone(), "1Gi");

        let (info, service) = (&status["driverInfo"], release.0.get("service probe-ui-svc"));
        assert_eq!(info["webUIAddress"], format!("{}:4040", text(&service["spec"]["clusterIP"])));
        assert_eq!(info["webUIIngressAddress"], "http://spark.example/jvm/probe");
        assert_eq!(release.0.get("ingress probe-ui-ingress")["spec"]["rules"][0]["http"]["paths"][0]["path"], "/jvm/probe(/|$)(.*)");
        assert_contains(release.0.kubectl("get --raw /api/v1/namespaces/jvm/services/probe-ui-svc:4040/proxy/api/v1/applications"), &text(&status["sparkApplicationId"]));
        assert_eq!(release.0.get("pdb probe-driver")["spec"]["minAvailable"], 1);

        app.release();
        app.reaches("COMPLETED");
        eventually_eq(|| app.objects().len(), 2);
    }
}
