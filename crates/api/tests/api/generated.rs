//! Files that are generated from the types are current. `UPDATE=1 cargo test` rewrites them.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use firesteel_api::{crd, manifest};
use serde_json::Value;

fn assert_current(path: &str, expected: &str) {
    let file = Path::new("../..").join(path);
    if env::var_os("UPDATE").is_some() {
        fs::write(&file, expected).unwrap();
    }
    assert!(fs::read_to_string(&file).unwrap() == expected, "{path} is out of date; run UPDATE=1 cargo test");
}

/// Replaces what stands between the file's two marker lines for `name`.
fn assert_section_current(path: &str, name: &str, expected: &str) {
    let text = fs::read_to_string(Path::new("../..").join(path)).unwrap();
    let marker = format!("<!-- generated: {name} -->\n");
    let (before, rest) = text.split_once(&marker).unwrap();
    let (_, after) = rest.split_once("<!-- end -->\n").unwrap();
    assert_current(path, &format!("{before}{marker}{expected}<!-- end -->\n{after}"));
}

#[test]
fn the_definitions_are_current() {
    for definition in [crd::application(), crd::schedule()] {
        let yaml = format!("# Generated from crates/api.\n{}", manifest::to_yaml(&definition).unwrap());
        assert_eq!(manifest::read_yaml(yaml.as_bytes()).unwrap(), std::slice::from_ref(&definition));
        let plural = definition["spec"]["names"]["plural"].as_str().unwrap();
        for folder in ["crds", "charts/firesteel/definitions"] {
            assert_current(&format!("{folder}/{plural}.yaml"), &yaml);
        }
    }
}

#[test]
fn each_definition_fits_the_annotation_that_kubectl_apply_stores_it_in() {
    for definition in [crd::application(), crd::schedule()] {
        let size = definition.to_string().len();
        assert!(size < 200_000, "{size} bytes is too near the limit of 262,144");
    }
}

#[test]
fn the_configuration_page_is_current() {
    let [used, refused] = firesteel_contract::conf::keys::tables();
    assert_section_current("docs/configuration.md", "used", &used);
    assert_section_current("docs/configuration.md", "refused", &refused);
}

#[test]
fn the_field_reference_is_current() {
    let properties = |definition: Value| {
        definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"].clone()
    };
    let (application, schedule) = (properties(crd::application()), properties(crd::schedule()));
    let (driver, executor) =
        (&application["spec"]["properties"]["driver"], &application["spec"]["properties"]["executor"]);
    let is_shared = |name: &str| [driver, executor].iter().all(|role| role["properties"].get(name).is_some());
    type Filter<'a> = &'a dyn Fn(&str) -> bool;
    let sections: [(&str, &Value, Filter); 7] = [
        ("spec", &application["spec"], &|name| !["driver", "executor"].contains(&name)),
        ("role", driver, &is_shared),
        ("driver", driver, &|name| !is_shared(name)),
        ("executor", executor, &|name| !is_shared(name)),
        ("status", &application["status"], &|_| true),
        ("schedule", &schedule["spec"], &|name| name != "template"),
        ("schedule status", &schedule["status"], &|_| true),
    ];
    for (section, schema, is_listed) in sections {
        let mut table = "| Field | Type | Meaning |\n|---|---|---|\n".to_owned();
        for (name, field) in
            schema["properties"].as_object().unwrap().iter().filter(|(name, _)| is_listed(name))
        {
            add_rows(&mut table, name, field);
        }
        assert_section_current("docs/fields.md", section, &table);
    }
}

/// Kubernetes' own types have no descriptions here, and so get no rows.
fn add_rows(table: &mut String, path: &str, field: &Value) {
    let Some(meaning) = field["description"].as_str() else { return };
    writeln!(table, "| `{path}` | {} | {} |", type_name(field), meaning.replace('\n', " ")).unwrap();
    let (element, suffix) = match (field.get("items"), field.get("additionalProperties")) {
        (Some(item), _) => (item, "[]"),
        (_, Some(value)) => (value, ".*"),
        _ => (field, ""),
    };
    for (name, inner) in element["properties"].as_object().into_iter().flatten() {
        add_rows(table, &format!("{path}{suffix}.{name}"), inner);
    }
}

fn type_name(field: &Value) -> String {
    match (field["enum"].as_array(), field["type"].as_str()) {
        (Some(choices), _) => choices
            .iter()
            .map(|choice| format!("`{}`", choice.as_str().unwrap()))
            .collect::<Vec<_>>()
            .join(", "),
        (_, Some("array")) => "list".to_owned(),
        (_, Some("object")) if field.get("additionalProperties").is_some() => "map".to_owned(),
        (_, kind) => kind.unwrap_or("string").to_owned(),
    }
}
