//! The chart's other ways to be installed, and an operator that is killed.

use std::collections::BTreeSet;

use serde_json::json;

use super::app::{App, UNTIL_RELEASED, r_script, shell};
use super::release::Release;
use super::{DEFAULT, Namespace, text};
use crate::{assert_contains, eventually, eventually_eq};

cluster_tests! {
    fn our_images_run_as_restricted_in_an_install_with_no_cluster_wide_rights() {
        let prepared = Release::prepare("confined");
        prepared.0.kubectl("label namespace confined pod-security.kubernetes.io/enforce=restricted");
        prepared.0.kubectl("create rolebinding tenant --clusterrole=cluster-admin --user=tenant");
        let release = Release::install_as("confined", json!({"spark": {"defaults": {"driver": {"labels": {"team": "data"}}}}}), &["--kube-as-user=tenant"]);
        let app = App::create_in(release.0, "restricted", r_script("cat(unlist(spark.lapply(1:2, sqrt)))"));
        app.reaches("COMPLETED");
        assert_eq!(app.driver()["metadata"]["labels"]["team"], "data");

        let privileged = App::create_in(release.0, "unrestricted", shell("true", json!({})));
        assert_contains(privileged.failure(), "violates PodSecurity");
    }

    fn the_operator_cannot_read_secrets_or_act_outside_its_namespaces() {
        let can = |namespace: Namespace, action: &str| {
            let words = format!("auth can-i {action} --as=system:serviceaccount:firesteel:firesteel");
            namespace.try_kubectl(&words.split(' ').collect::<Vec<_>>(), "").stdout == "yes\n"
        };
        assert!(can(DEFAULT, "create secrets") && can(DEFAULT, "create pods"));
        for action in ["get secrets", "list secrets", "watch secrets", "deletecollection secrets", "create pods --subresource=exec"] {
            assert!(!can(DEFAULT, action), "{action}");
        }
        assert!(!can(Namespace("kube-system"), "create pods"));
    }

    fn a_selector_takes_in_a_namespace_when_it_gets_the_label() {
        let _release = Release::install("selective", json!({"spark": {"jobNamespaces": [], "jobNamespaceSelector": "spark=yes"}}));
        let (chosen, other) = (Release::prepare("chosen"), Release::prepare("passed-over"));
        let [app, ignored] = [&chosen, &other].map(|place| App::create_in(place.0, "waiting", shell("true", json!({}))));
        DEFAULT.kubectl("label namespace chosen spark=yes");
        app.reaches("COMPLETED");
        assert!(ignored.get()["status"].is_null());
    }

    fn killing_the_leader_again_and_again_gives_each_application_one_driver() {
        let release = Release::install("elected", json!({"controller": {"replicas": 2}}));
        let leader = || text(&release.0.get("lease elected-firesteel")["spec"]["holderIdentity"]);
        let (mut apps, mut leaders) = (Vec::new(), BTreeSet::new());
        for round in 0..3 {
            let current = eventually(|| Some(leader()).filter(|name| !name.is_empty() && !leaders.contains(name)).ok_or("no new leader".into()));
            apps.extend((0..2).map(|index| App::create_in(release.0, &format!("app-{round}-{index}"), shell(UNTIL_RELEASED, json!({})))));
            release.0.kubectl(&format!("delete pod {current} --grace-period=1 --wait=false"));
            leaders.insert(current);
        }
        for app in &apps {
            app.reaches("RUNNING");
            app.release();
        }
        for app in &apps {
            assert_eq!(app.reaches("COMPLETED")["executionAttempts"], 1);
            let starts = format!("events --field-selector involvedObject.name={}-driver,reason=Started", app.name);
            eventually_eq(|| release.0.list(&starts).len(), 1);
        }
    }

    fn an_operator_that_is_throttled_goes_on_when_it_no_longer_is() {
        let release = Release::install("throttled", json!({}));
        let flow_control = |kind: &str, spec| DEFAULT.apply(&json!({"apiVersion": "flowcontrol.apiserver.k8s.io/v1", "kind": kind, "metadata": {"name": "jail"}, "spec": spec}));
        let no_seats = json!({"nominalConcurrencyShares": 0, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}});
        flow_control("PriorityLevelConfiguration", json!({"type": "Limited", "limited": no_seats}));
        flow_control("FlowSchema", json!({"priorityLevelConfiguration": {"name": "jail"}, "matchingPrecedence": 50, "rules": [{
            "subjects": [{"kind": "ServiceAccount", "serviceAccount": {"namespace": "throttled", "name": "*"}}],
            "resourceRules": [{"apiGroups": ["*"], "resources": ["*"], "namespaces": ["*"], "verbs": ["create", "patch"]}],
        }]}));
        DEFAULT.kubectl("wait --for=condition=Dangling=False flowschema/jail");
        let apps: Vec<_> = (0..4).map(|index| App::create_in(release.0, &format!("patient-{index}"), shell("true", json!({"executor": {"instances": 2}})))).collect();
        let is_refusal = |line: &str| line.starts_with("apiserver_flowcontrol_rejected_requests_total") && line.contains("jail");
        eventually_eq(|| DEFAULT.kubectl("get --raw /metrics").lines().any(is_refusal), true);
        DEFAULT.kubectl("delete flowschema,prioritylevelconfiguration jail");
        apps.iter().for_each(|app| assert_eq!(app.reaches("COMPLETED")["submissionAttempts"], 1));
    }

    fn a_pod_group_stands_while_the_attempt_does() {
        let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let release = Release::install("ganged", json!({}));
        let missing = App::create_in(release.0, "no-volcano", shell("true", json!({"batchScheduler": "volcano"})));
        assert_eq!(missing.failure(), "the cluster does not serve podgroups.scheduling.volcano.sh; is it installed?");

        DEFAULT.apply(&json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "podgroups.scheduling.x-k8s.io", "annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in"}}, "spec": {
            "group": "scheduling.x-k8s.io",
            "scope": "Namespaced",
            "names": {"plural": "podgroups", "kind": "PodGroup"},
            "versions": [{"name": "v1alpha1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        }}));
        DEFAULT.kubectl("wait --for=condition=Established crd/podgroups.scheduling.x-k8s.io");
        let app = App::create_in(release.0, "gang", shell(UNTIL_RELEASED, json!({"batchScheduler": "default-scheduler", "executor": {"instances": 2}})));
        app.reaches("RUNNING");
        assert_eq!(release.0.get("podgroup gang-pg")["spec"], json!({"minMember": 1, "minResources": {"cpu": "30m", "memory": "1920Mi"}}));
        app.release();
        app.reaches("COMPLETED");
        assert!(release.0.get("podgroup gang-pg").is_null());
    }
}
