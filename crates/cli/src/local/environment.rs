//! What of a pod's surroundings a local process can have.

use firesteel_api::resource::StringMap;
use firesteel_api::{Application, Role};
use regex_lite::{Captures, Regex};

/// The launch description's variables, and then `env`, with `$(NAME)` expanded as in a pod.
pub fn of(app: &Application, role: Role, launched: &StringMap) -> StringMap {
    #[allow(clippy::unwrap_used, reason = "the pattern is a constant")]
    let reference = Regex::new(r"\$\$|\$\(([^)]*)\)").unwrap();
    let mut variables = launched.clone();
    for variable in app.fields(role).env.iter().filter(|variable| variable.value_from.is_none()) {
        let value =
            reference.replace_all(variable.value.as_deref().unwrap_or_default(), |found: &Captures| {
                match found.get(1) {
                    Some(name) => variables.get(name.as_str()).map_or(&found[0], String::as_str).to_owned(),
                    None => "$".to_owned(),
                }
            });
        variables.insert(variable.name.clone(), value.into_owned());
    }
    variables
}

/// Names the fields that give a pod something which the application may miss here.
pub fn warn_of_pod_fields(app: &Application) {
    let mut missing = Vec::new();
    for role in Role::ALL {
        let fields = app.fields(role);
        let rows = [
            ("env[].valueFrom", fields.env.iter().any(|variable| variable.value_from.is_some())),
            ("envFrom", !fields.env_from.is_empty()),
            ("envSecretKeyRefs", fields.env_secret_key_refs.is_some()),
            ("configMaps", !fields.config_maps.is_empty()),
            ("secrets", !fields.secrets.is_empty()),
            ("volumeMounts", !fields.volume_mounts.is_empty()),
            ("sidecars", !fields.sidecars.is_empty()),
            ("initContainers", !fields.init_containers.is_empty()),
            ("template", fields.template.is_some()),
        ];
        missing.extend(
            rows.into_iter().filter(|(_, is_set)| *is_set).map(|(field, _)| format!("spec.{role}.{field}")),
        );
    }
    if !missing.is_empty() {
        tracing::warn!(
            "only a pod can have {}; this machine's files and variables stand in",
            missing.join(", ")
        );
    }
}
