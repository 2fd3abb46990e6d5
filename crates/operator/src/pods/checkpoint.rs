//! The persistent volume of `spec.checkpoint`.

use firesteel_api::labels;
use k8s_openapi::api::core::v1::{PersistentVolumeClaimVolumeSource, PodAffinityTerm, Volume};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::json;

use super::draft::{Draft, at};
use super::{Attempt, object};
use crate::kinds::{self, Object};

/// Where every pod mounts it.
pub const FOLDER: &str = "/var/lib/checkpoints";

/// The UID keeps a recreated application from finding the claim of its predecessor half deleted.
fn own_claim_name(attempt: &Attempt) -> String {
    let uid = &attempt.app.uid;
    format!("{}-{}-checkpoints", attempt.app.name, uid.get(..8).unwrap_or(uid))
}

pub fn mount(attempt: &Attempt, draft: &mut Draft) {
    let Some(checkpoint) = &attempt.app.spec.checkpoint else { return };
    let claim_name = checkpoint.claim_name.clone().unwrap_or_else(|| own_claim_name(attempt));
    let source = PersistentVolumeClaimVolumeSource { claim_name, read_only: None };
    draft.mount(
        Volume {
            name: "firesteel-checkpoints".into(),
            persistent_volume_claim: Some(source),
            ..Volume::default()
        },
        at(FOLDER),
    );

    let modes =
        checkpoint.volume_claim_template.as_ref().and_then(|template| template.spec.access_modes.as_ref());
    if modes.is_some_and(|modes| modes.iter().all(|mode| mode != "ReadWriteMany")) {
        // Such a volume attaches to one node at a time. The first pod may go anywhere, and the rest follow it.
        let match_labels = Some([(labels::SUBMISSION_ID.to_owned(), attempt.id.clone())].into());
        let term = PodAffinityTerm {
            label_selector: Some(LabelSelector { match_labels, match_expressions: None }),
            topology_key: "kubernetes.io/hostname".into(),
            ..PodAffinityTerm::default()
        };
        let affinity = draft.spec.affinity.get_or_insert_default().pod_affinity.get_or_insert_default();
        affinity.required_during_scheduling_ignored_during_execution.get_or_insert_default().push(term);
    }
}

/// The claim that the template describes. It serves every attempt, and goes with the application.
pub fn claim(attempt: &Attempt) -> Option<Object> {
    let template = attempt.app.spec.checkpoint.as_ref()?.volume_claim_template.clone()?;
    let (marks, mut spec) = (template.metadata.unwrap_or_default(), template.spec);
    spec.access_modes.get_or_insert_with(|| vec!["ReadWriteMany".into()]);
    let mut metadata = attempt.metadata(own_claim_name(attempt), &marks.labels, &marks.annotations);
    metadata.labels.get_or_insert_default().remove(labels::SUBMISSION_ID);
    Some(object(kinds::CLAIM, metadata, json!({"spec": spec})))
}
