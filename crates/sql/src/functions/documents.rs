//! JSON and CSV inside strings. They are read and written as files of those formats are.

use arrow::array::{Array, ArrayRef, AsArray};
use jiter::JsonValue;

use super::cast::strings;
use super::kernel::Args;
use super::rows::{Elements, rows};
use super::{Function, bind, kernel, typed};
use crate::Result;
use crate::analysis::{Binder, Typed};
use crate::error::invalid;
use crate::formats::{Options, csv, json};
use crate::types::Type;

pub const FUNCTIONS: &[Function] = &[
    rows!("get_json_object(string, string) -> string", |text: &str, path: &str| {
        steps(path)
            .zip(json::parse(text))
            .and_then(|(steps, value)| follow(&value, &steps))
            .and_then(|found| plain(&found))
    }),
    rows!("_json_member(string, string) -> string", |text: &str, key: &str| match json::parse(text) {
        Some(JsonValue::Object(members)) =>
            members.iter().rfind(|(name, _)| name == key).and_then(|(_, value)| plain(value)),
        _ => None,
    }),
    rows!("json_array_length(string) -> int", |text: &str| match json::parse(text) {
        Some(JsonValue::Array(elements)) => Some(elements.len() as i32),
        _ => None,
    }),
    rows!("json_object_keys(string) -> array<string>", |text: &str| match json::parse(text) {
        Some(JsonValue::Object(members)) =>
            Some(Elements(members.iter().map(|(name, _)| name.to_string()).collect())),
        _ => None,
    }),
    typed("from_json(string, const string, const map<string, string> = map())", schema, |args| {
        json::read_values(args.array(0)?.as_string_view(), &args.call.returns, &options(args, 2, "json")?)
    }),
    typed("from_csv(string, const string, const map<string, string> = map())", schema, |args| {
        csv::read_values(args.array(0)?.as_string_view(), &args.call.returns, &options(args, 2, "csv")?)
    }),
    kernel("to_json(any, const map<string, string> = map()) -> string", |args| {
        let values = args.array(0)?;
        strings(&values, &json::writer(&values, &args.call.args[0], &options(args, 1, "json")?)?)
    }),
    kernel("to_csv(any, const map<string, string> = map()) -> string", |args| {
        let values = args.array(0)?;
        strings(&values, &csv::writer(&values, &args.call.args[0], &options(args, 1, "csv")?)?)
    }),
    bind("schema_of_json(const string, const map<string, string> = map())", |binder, args| {
        schema_of(binder, args, "json", json::type_of)
    }),
    bind("schema_of_csv(const string, const map<string, string> = map())", |binder, args| {
        schema_of(binder, args, "csv", csv::type_of)
    }),
];

fn schema(args: &[Typed]) -> Result<Type> {
    args[1].as_string().ok_or_else(|| invalid!(INVALID_SCHEMA, "the schema cannot be NULL"))?.parse()
}

fn pairs(map: &ArrayRef) -> Result<Vec<(String, String)>> {
    let entries = crate::values::arrays::Lists::new(&map.slice(0, 1))?;
    let (keys, values) = (entries.member(0), entries.member(1));
    Ok((0..keys.len())
        .map(|entry| (keys.as_string_view().value(entry).into(), values.as_string_view().value(entry).into()))
        .collect())
}

/// Unlike for files, Spark's default of `PERMISSIVE` holds.
fn options(args: &Args, index: usize, format: &str) -> Result<Options> {
    let pairs = [("mode".into(), "PERMISSIVE".into())].into_iter().chain(pairs(&args.arrays[index])?);
    Options::new(format.parse()?, &Vec::from_iter(pairs), &args.call.zone)
}

fn schema_of(
    binder: &Binder,
    args: Vec<Typed>,
    format: &str,
    infer: fn(&str, &Options) -> Result<Type>,
) -> Result<Typed> {
    let given = args[1].as_literal().map(|map| pairs(&map.to_array()?)).transpose()?.unwrap_or_default();
    let text = args[0].as_string().ok_or_else(|| invalid!(DATATYPE_MISMATCH, "the text cannot be NULL"))?;
    Ok(Typed::string(infer(text, &Options::new(format.parse()?, &given, &binder.settings().zone)?)?.sql()))
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
    Each,
}

/// Reads `$.a['b'][0][*]`.
fn steps(path: &str) -> Option<Vec<Step<'_>>> {
    let (mut rest, mut steps) = (path.strip_prefix('$')?, Vec::new());
    while !rest.is_empty() {
        let step;
        (step, rest) = if let Some(more) = rest.strip_prefix("['") {
            more.split_once("']").map(|(key, rest)| (Step::Key(key), rest))?
        } else if let Some(more) = rest.strip_prefix('[') {
            let (index, rest) = more.split_once(']')?;
            (if index == "*" { Step::Each } else { Step::Index(index.parse().ok()?) }, rest)
        } else {
            let more = rest.strip_prefix('.')?;
            let (key, rest) = more.split_at(more.find(['.', '[']).unwrap_or(more.len()));
            (Step::Key(Some(key).filter(|key| !key.is_empty())?), rest)
        };
        steps.push(step);
    }
    Some(steps)
}

fn follow<'a>(value: &JsonValue<'a>, steps: &[Step]) -> Option<JsonValue<'a>> {
    follow_within(value, steps, false)
}

/// A `[*]` with one match gives that alone, unless it is inside another.
fn follow_within<'a>(value: &JsonValue<'a>, steps: &[Step], is_inner: bool) -> Option<JsonValue<'a>> {
    match (steps, value) {
        ([], _) => Some(value.clone()),
        ([Step::Key(key), rest @ ..], JsonValue::Object(members)) => members
            .iter()
            .filter(|(name, value)| name == key && *value != JsonValue::Null)
            .find_map(|(_, value)| follow_within(value, rest, is_inner)),
        ([Step::Index(index), rest @ ..], JsonValue::Array(elements)) => {
            follow_within(elements.get(*index)?, rest, is_inner || matches!(rest, [Step::Each, ..]))
        }
        ([Step::Each, rest @ ..], JsonValue::Array(elements)) => {
            let mut found =
                Vec::from_iter(elements.iter().filter_map(|element| follow_within(element, rest, true)));
            if found.len() > usize::from(!is_inner) {
                Some(JsonValue::Array(found.into()))
            } else {
                found.pop()
            }
        }
        _ => None,
    }
}

/// A string as it is, and anything else as JSON.
fn plain(value: &JsonValue) -> Option<String> {
    let mut text = String::new();
    match value {
        JsonValue::Null => return None,
        JsonValue::Str(string) => text.push_str(string),
        _ => json::compact(&mut text, value),
    }
    Some(text)
}
