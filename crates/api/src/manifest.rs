//! Reads manifests offline, and refuses what `kubectl` or the API server would.

use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::resource::{ScheduledSparkApplication, SparkApplication};
use crate::{Invalid, crd};

/// Why a file could not be read as manifests.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not YAML. The text has the line and the column.
    #[error("{0}")]
    Syntax(String),
    /// A field is wrong.
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

/// One object of a manifest file.
#[derive(Debug)]
pub enum Document {
    /// A `SparkApplication`.
    Application(Box<SparkApplication>),
    /// A `ScheduledSparkApplication`.
    Schedule(Box<ScheduledSparkApplication>),
    /// An object of another API group, such as a ConfigMap.
    Other,
}

/// Reads YAML as `kubectl` does: with anchors, merge keys, `0644` as octal and `yes` as true.
pub fn read_yaml(text: &[u8]) -> Result<Vec<Value>, Error> {
    let options = serde_saphyr::options! { legacy_octal_numbers: true, with_snippet: false };
    serde_saphyr::from_slice_multiple_with_options(text, options)
        .map_err(|error| Error::Syntax(error.to_string()))
}

/// Writes an object as YAML that `kubectl` reads back the same.
pub fn to_yaml(object: &Value) -> Result<String, Error> {
    serde_saphyr::to_string(object).map_err(|error| Error::Syntax(error.to_string()))
}

/// Reads the objects of a YAML or JSON file, and checks ours against their schema.
pub fn read(text: &[u8]) -> Result<Vec<Document>, Error> {
    let objects = read_yaml(text)?.into_iter().flat_map(|mut object| match object["kind"] == "List" {
        true => object["items"].as_array_mut().map(std::mem::take).unwrap_or_default(),
        false => vec![object],
    });
    Ok(objects.map(classify).collect::<Result<_, _>>()?)
}

fn classify(object: Value) -> Result<Document, Invalid> {
    let text =
        |field: &str| object[field].as_str().ok_or_else(|| Invalid::new(field, "this field is required"));
    let (version, kind) = (text("apiVersion")?, text("kind")?);
    let ours = SparkApplication::api_version(&());
    let looks_ours =
        kind.to_lowercase().contains("sparkapp") || version.starts_with(&*SparkApplication::group(&()));
    match kind {
        _ if !looks_ours => Ok(Document::Other),
        _ if version != ours => {
            Err(Invalid::new("apiVersion", format!("{version:?} is not served; write {ours}")))
        }
        "SparkApplication" => check(object, &crd::application()).map(Document::Application),
        "ScheduledSparkApplication" => check(object, &crd::schedule()).map(Document::Schedule),
        _ => Err(Invalid::new(
            "kind",
            format!("{kind:?} is not supported; write SparkApplication or ScheduledSparkApplication"),
        )),
    }
}

fn check<R: serde::de::DeserializeOwned>(mut object: Value, definition: &Value) -> Result<R, Invalid> {
    drop_nulls(&mut object);
    let validator =
        jsonschema::draft4::new(&strict_schema(definition)).map_err(|error| Invalid::new("kind", error))?;
    // `Application::new` checks the same fields as the patterns do, and says it better.
    let mut errors = validator
        .iter_errors(&object)
        .filter(|error| !matches!(error.kind(), ValidationErrorKind::Pattern { .. }));
    match errors.next() {
        Some(error) => Err(explain(&error)),
        None => Invalid::decode("", &object),
    }
}

/// A field with no value, as in `arguments:`, counts as absent.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The definition's schema, with the rules that the API server adds to it.
fn strict_schema(definition: &Value) -> Value {
    let mut schema = definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"].clone();
    let generator =
        SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true).into_generator();
    schema["properties"]["metadata"] = generator.into_root_schema_for::<ObjectMeta>().to_value();
    schema["properties"]["apiVersion"] = json!({});
    schema["properties"]["kind"] = json!({});
    schema["required"] = json!(["metadata", "spec"]);
    crd::visit(&mut schema, &mut |schema| {
        schema.remove("$schema");
        if schema.contains_key("properties") {
            schema.insert("additionalProperties".into(), false.into());
        }
        if schema.contains_key("x-kubernetes-int-or-string") {
            schema.insert("type".into(), json!(["integer", "string"]));
        }
    });
    schema
}

fn explain(error: &jsonschema::ValidationError) -> Invalid {
    let mut field = String::new();
    for segment in error.instance_path() {
        field += &match segment {
            LocationSegment::Property(name) if name.contains(['.', '/']) => format!("[{name}]"),
            LocationSegment::Property(name) => format!(".{name}"),
            LocationSegment::Index(index) => format!("[{index}]"),
        };
    }
    let (child, problem) = match error.kind() {
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            (unexpected.first().cloned(), "there is no such field".into())
        }
        ValidationErrorKind::Required { property } => {
            (property.as_str().map(str::to_owned), "this field is required".into())
        }
        ValidationErrorKind::Enum { options } => {
            (None, format!("{} is not one of {options}", error.instance()))
        }
        _ => (None, firesteel_contract::abbreviate(&error.to_string(), 300)),
    };
    let hint = if problem.ends_with(r#"is not of type "string""#) { "; put it in quotes" } else { "" };
    let field = child.map_or(field.clone(), |child| format!("{field}.{child}"));
    Invalid::new(field.trim_start_matches('.'), format!("{problem}{hint}"))
}
