use std::fmt::Write;

use arrow::array::{Array, ArrayRef, AsArray};
use base64::Engine;
use jiter::JsonValue;

use crate::Result;
use crate::formats::Options;
use crate::formats::times::Times;
use crate::types::Type;
use crate::values::arrays::Lists;
use crate::values::number;
use crate::values::text::{self, Style, Writer};

pub fn writer(array: &ArrayRef, ty: &Type, options: &Options) -> Result<Writer> {
    let plain = |array: &ArrayRef, ty| Times::new(options)?.writer(array, ty);
    let write = match ty {
        Type::Struct(fields) => members(array, fields, options)?,
        Type::Array(element) => {
            let lists = Lists::new(array)?;
            let element = writer(&lists.elements, element, options)?;
            text::list(lists, ["[", ",", "]"], element)
        }
        Type::Map(key, _) if key.is_nested() => {
            return Err(crate::Error::unsupported("JSON of a map whose keys are nested"));
        }
        Type::Decimal(..) => text::writer(array, ty, &options.zone, Style::LegacyCast)?,
        Type::Map(key, value) => {
            let lists = Lists::new(array)?;
            let entry = vec![
                quoted(plain(&lists.member(0), key)?, |_| true),
                writer(&lists.member(1), value, options)?,
            ];
            text::list(lists, ["{", ",", "}"], text::joined(["", ":", ""], entry))
        }
        Type::Binary => {
            let values = array.as_binary_view().clone();
            text::by_row(move |out, row| {
                write_string(out, &base64::prelude::BASE64_STANDARD.encode(values.value(row)))
            })
        }
        Type::String => {
            let values = array.as_string_view().clone();
            text::by_row(move |out, row| write_string(out, values.value(row)))
        }
        Type::Float | Type::Double => quoted(plain(array, ty)?, |text| text.ends_with(['N', 'y'])),
        _ if ty.is_numeric() || *ty == Type::Boolean => plain(array, ty)?,
        _ => quoted(plain(array, ty)?, |_| true),
    };
    Ok(text::or_null(array, "null", write))
}

fn members(structs: &ArrayRef, fields: &[crate::Field], options: &Options) -> Result<Writer> {
    let member = |(array, field): (&ArrayRef, &crate::Field)| {
        let mut key = String::new();
        write_string(&mut key, &field.name);
        Ok((
            key + ":",
            array.logical_nulls().filter(|_| !options.given.writes_nulls),
            writer(array, &field.ty, options)?,
        ))
    };
    let members = structs.as_struct().columns().iter().zip(fields).map(member).collect::<Result<Vec<_>>>()?;
    Ok(Box::new(move |out, row| {
        out.push('{');
        let shown =
            members.iter().filter(|(_, nulls, _)| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)));
        for (index, (key, _, write)) in shown.enumerate() {
            out.extend([if index > 0 { "," } else { "" }, key]);
            write(out, row)?;
        }
        out.push('}');
        Ok(())
    }))
}

/// Makes a string of the texts that pass `test`.
fn quoted(write: Writer, test: fn(&str) -> bool) -> Writer {
    Box::new(move |out, row| {
        let start = out.len();
        write(out, row)?;
        if test(&out[start..]) {
            let text = out.split_off(start);
            write_string(out, &text);
        }
        Ok(())
    })
}

pub fn write_string(out: &mut String, text: &str) {
    if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        return out.extend(["\"", text, "\""]);
    }
    let _ = write!(out, "{}", serde_json::Value::from(text));
}

pub fn compact(out: &mut String, value: &JsonValue) {
    let mut enclose = |ends: [char; 2], items: &mut dyn Iterator<Item = (Option<&str>, &JsonValue)>| {
        out.push(ends[0]);
        for (index, (key, item)) in items.enumerate() {
            out.extend((index > 0).then_some(','));
            if let Some(key) = key {
                write_string(out, key);
                out.push(':');
            }
            compact(out, item);
        }
        out.push(ends[1]);
    };
    match value {
        JsonValue::Array(elements) => {
            enclose(['[', ']'], &mut elements.iter().map(|element| (None, element)))
        }
        JsonValue::Object(members) => {
            enclose(['{', '}'], &mut members.iter().map(|(key, member)| (Some(&**key), member)))
        }
        JsonValue::Null => out.push_str("null"),
        JsonValue::Bool(truth) => _ = write!(out, "{truth}"),
        JsonValue::Int(number) => _ = write!(out, "{number}"),
        JsonValue::BigInt(number) => _ = write!(out, "{number}"),
        JsonValue::Float(x) => {
            let quote = (!x.is_finite()).then_some('"');
            out.extend(quote);
            number::write_float(out, *x);
            out.extend(quote);
        }
        JsonValue::Str(string) => write_string(out, string),
    }
}
