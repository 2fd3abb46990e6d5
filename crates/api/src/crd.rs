//! The custom resource definitions, from which `crds/` is generated.

use std::collections::HashSet;

use kube::CustomResourceExt;
use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use crate::resource::{ScheduledSparkApplication, SparkApplication};
use crate::timetable::LONGEST_NAME;

/// The definition of `SparkApplication`.
pub fn application() -> Value {
    definition::<SparkApplication>(63)
}

/// The definition of `ScheduledSparkApplication`.
pub fn schedule() -> Value {
    definition::<ScheduledSparkApplication>(LONGEST_NAME)
}

fn definition<R: CustomResourceExt + JsonSchema>(longest_name: usize) -> Value {
    let mut definition = json!(R::crd());
    // The API server wants a word on any group under k8s.io. This one is Kubeflow's, and predates the rule.
    definition["metadata"]["annotations"] =
        json!({"api-approved.kubernetes.io": "unapproved, compatible with Kubeflow"});
    let schema = &mut definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    // Names become those of Services and the values of labels.
    let name =
        json!({"type": "string", "maxLength": longest_name, "pattern": "^[a-z]([-a-z0-9]*[a-z0-9])?$"});
    schema["properties"]["metadata"] = json!({"type": "object", "properties": {"name": name}});

    // With Kubernetes' own descriptions, the definition would be too large for `kubectl apply`.
    let mut borrowed = HashSet::new();
    let mut types = schemars::schema_for!(R).to_value()["$defs"].take();
    for (_, schema) in
        types.as_object_mut().into_iter().flatten().filter(|(name, _)| name.starts_with("io.k8s."))
    {
        visit(schema, &mut |schema| borrowed.extend(schema.get("description").cloned()));
    }
    visit(schema, &mut |schema| {
        schema.retain(|key, value| key != "nullable" && !(key == "description" && borrowed.contains(value)));
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
    });
    definition
}

/// Calls `visitor` on a schema and on each one within it.
pub(crate) fn visit(schema: &mut Value, visitor: &mut impl FnMut(&mut Map<String, Value>)) {
    let Some(schema) = schema.as_object_mut() else { return };
    visitor(schema);
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().for_each(|field| visit(field, visitor))
            }
            ("items" | "additionalProperties", inner) => visit(inner, visitor),
            _ => {}
        }
    }
}
