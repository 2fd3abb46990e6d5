//! The manual's upgrade, rollback and removal, under an application that runs.

use std::sync::PoisonError;

use serde_json::json;

use super::app::{App, r_script, running_executors};
use super::checkpoints::paused;
use super::migration::shell;
use super::{CLUSTER, DEFAULT};
use crate::sandbox::Sandbox;
use crate::{assert_contains, docs, repository, resume};

const NEW_FIELD: &str = "fieldOfALaterRelease";

/// A later release: its definition has one more field, and its R image is another, which cannot be pulled.
fn later_release() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("firesteel-values.yaml", "image: {prefix: localhost/firesteel, tag: test}");
    shell(&sandbox, &format!(
        "cp -rL '{}' charts
        sed -i 's|include \"firesteel.image\" (list . \"r\")|\"localhost/firesteel/r:later\"|' charts/firesteel/templates/config.yaml
        grep -q r:later charts/firesteel/templates/config.yaml
        sed -i 's/^\\( *\\)suspend:$/\\1{NEW_FIELD}: {{type: string}}\\n&/' charts/firesteel/definitions/sparkapplications.yaml",
        repository().join("charts").display()
    ));
    sandbox
}

#[test]
#[ignore = "needs the test cluster"]
fn upgrading_rolling_back_and_uninstalling_leave_an_application_and_its_checkpoints() {
    let _exclusive = CLUSTER.write().unwrap_or_else(PoisonError::into_inner);
    let app = paused(
        "outlasts",
        json!({
            "checkpoint": {"volumeClaimTemplate": {"spec": {"resources": {"requests": {"storage": "1Gi"}}}}},
            "restartPolicy": {"type": "OnFailure", "onFailureRetries": 1, "onFailureRetryInterval": 1},
        }),
    );
    let standing = || {
        let pods = app.executors().into_iter().chain([app.driver()]);
        (
            app.objects(),
            Vec::from_iter(
                pods.map(|pod| json!([pod["metadata"]["uid"], pod["status"]["containerStatuses"]])),
            ),
        )
    };
    let on_our_image = App::create("outlasts-r", r_script("Sys.sleep(600)"));
    on_our_image.reaches("RUNNING");
    let (before, sandbox, commands) = (standing(), later_release(), docs::commands("upgrade"));
    assert_eq!(commands.lines().count(), 3);
    for (command, has_new_field) in commands.lines().zip([true, false, false]) {
        shell(&sandbox, command);
        assert_eq!(
            DEFAULT.kubectl("get crd sparkapplications.sparkoperator.k8s.io -o json").contains(NEW_FIELD),
            has_new_field,
            "{command}"
        );
        assert_eq!(standing(), before, "{command}");
        if has_new_field {
            DEFAULT.kubectl("delete pods -l sparkoperator.k8s.io/app-name=outlasts-r,spark-role=executor");
            on_our_image
                .until(|status| running_executors(status).iter().any(|name| name.ends_with("-exec-2")));
        }
    }

    let checkout = docs::checkout();
    checkout.write("firesteel-values.yaml", "image: {prefix: localhost/firesteel, tag: test}");
    shell(&checkout, docs::commands("cluster").lines().next().unwrap());
    assert_eq!(standing(), before);
    DEFAULT.kubectl("delete pod outlasts-driver");
    assert_eq!(app.reaches("COMPLETED")["executionAttempts"], 2);
    assert_contains(app.log(), &resume::printed(2));
    app.delete();
}
