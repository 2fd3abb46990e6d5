//! The persistent volume of `spec.checkpoint`.

use firesteel_api::{Application, Invalid, labels};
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

const MANY_NODES: &str = "ReadWriteMany";

/// The modes of the claim that the operator makes. A user's claim is supposed to be like the default, until it has been read.
pub fn template_modes(app: &Application) -> Vec<String> {
    let template =
        app.spec.checkpoint.as_ref().and_then(|checkpoint| checkpoint.volume_claim_template.as_ref());
    template
        .and_then(|template| template.spec.access_modes.clone())
        .unwrap_or_else(|| vec![MANY_NODES.into()])
}

impl Attempt<'_> {
    /// The name of the claim for checkpoints, if the operator does not make it.
    pub fn users_claim(&self) -> Option<&str> {
        self.app.spec.checkpoint.as_ref()?.claim_name.as_deref()
    }

    /// Takes in how that claim may be mounted.
    pub fn set_claim_modes(&mut self, modes: Vec<String>) -> Result<(), Invalid> {
        if !modes.is_empty() && !modes.iter().any(|mode| mode == MANY_NODES || mode == "ReadWriteOnce") {
            let problem = format!(
                "every pod must write to the claim, which is {}; use {MANY_NODES} or ReadWriteOnce",
                modes.join(" and ")
            );
            return Err(Invalid::new("spec.checkpoint", problem));
        }
        self.claim_modes = modes;
        Ok(())
    }

    /// Why all pods of the attempt are placed on one node, if they are.
    pub fn why_on_one_node(&self) -> Option<&'static str> {
        match &self.claim_modes[..] {
            [] => Some(
                "The claim of spec.checkpoint does not exist yet and may be ReadWriteOnce, so all pods run on one node",
            ),
            modes if modes.iter().any(|mode| mode == MANY_NODES) => None,
            _ => Some("The claim of spec.checkpoint is ReadWriteOnce, so all pods run on one node"),
        }
    }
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

    if attempt.why_on_one_node().is_some() {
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
    spec.access_modes = Some(attempt.claim_modes.clone());
    let mut metadata = attempt.metadata(own_claim_name(attempt), &marks.labels, &marks.annotations);
    metadata.labels.get_or_insert_default().remove(labels::SUBMISSION_ID);
    Some(object(kinds::CLAIM, metadata, json!({"spec": spec})))
}
