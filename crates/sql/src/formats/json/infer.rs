//! The type that holds all of some JSON values.

use jiter::{Jiter, JsonValue};

use super::{Documents, Fault, strict};
use crate::Result;
use crate::error::invalid;
use crate::formats::Options;
use crate::formats::options::Misfits;
use crate::formats::scan::Part;
use crate::types::coercion::common;
use crate::types::{Field, MAX_PRECISION, Type};

pub fn types(part: &Part) -> Result<Type> {
    let (mut documents, mut ty, options) = (Documents::open(part)?, Type::Struct(Vec::new()), part.options);
    while let Some((offset, text)) = documents.next()? {
        match (
            admit_rows(text, &mut ty, options).or_else(|_| admit_rows(&strict(text), &mut ty, options)),
            options.given.misfits,
        ) {
            (Err(fault), Misfits::Fail) => return Err(documents.fault(offset, fault)),
            (Err(_), Misfits::Null) => {
                ty = merged(&ty, &Type::Struct(vec![Field::new(options.corrupt_column(), Type::String)]))
            }
            _ => {}
        }
    }
    Ok(ty)
}

fn admit_rows(text: &str, ty: &mut Type, options: &Options) -> Result<(), Fault> {
    let mut json = Jiter::new(text.as_bytes()).with_allow_inf_nan();
    while json.finish().is_err() {
        let (at, value) = (json.current_index(), json.next_value()?);
        for row in if let JsonValue::Array(rows) = &value { &rows[..] } else { std::slice::from_ref(&value) }
        {
            if !matches!(row, JsonValue::Object(_)) {
                return Err(Fault { at, problem: "a row must be an object".into(), is_syntax: true });
            }
            admit(row, ty, options);
        }
    }
    Ok(())
}

pub fn type_of(text: &str, options: &Options) -> Result<Type> {
    let mut ty = Type::Null;
    admit(
        &super::parse(text).ok_or_else(|| invalid!(MALFORMED_RECORD_IN_PARSING, "the text is not JSON"))?,
        &mut ty,
        options,
    );
    Ok(settled(ty).unwrap_or(Type::Struct(Vec::new())))
}

/// Widens the type to hold the value. Members are kept in the order of their names.
fn admit(value: &JsonValue, ty: &mut Type, options: &Options) {
    let own = match (value, &mut *ty) {
        (JsonValue::Null, _) | (_, Type::String) => return,
        (JsonValue::Object(members), Type::Struct(fields)) => {
            return members.iter().for_each(|(name, value)| admit(value, member(fields, name), options));
        }
        (JsonValue::Array(elements), Type::Array(element)) => {
            return elements.iter().for_each(|value| admit(value, element, options));
        }
        (JsonValue::Object(_) | JsonValue::Array(_), Type::Null) => {
            *ty = if matches!(value, JsonValue::Object(_)) {
                Type::Struct(Vec::new())
            } else {
                Type::array(Type::Null)
            };
            return admit(value, ty, options);
        }
        _ if options.given.primitives_are_strings => Type::String,
        (JsonValue::Bool(_), _) => Type::Boolean,
        (JsonValue::Int(_), _) => Type::Long,
        (JsonValue::Float(_), _) => Type::Double,
        (JsonValue::BigInt(number), _) if i64::try_from(number).is_ok() => Type::Long,
        (JsonValue::BigInt(number), _) => u8::try_from(number.magnitude().to_string().len())
            .ok()
            .filter(|digits| *digits <= MAX_PRECISION)
            .map_or(Type::Double, |digits| Type::Decimal(digits, 0)),
        _ => Type::String,
    };
    *ty = merged(ty, &own);
}

fn member<'a>(fields: &'a mut Vec<Field>, name: &str) -> &'a mut Type {
    let index = fields.binary_search_by(|field| field.name.as_str().cmp(name)).unwrap_or_else(|index| {
        fields.insert(index, Field::new(name, Type::Null));
        index
    });
    &mut fields[index].ty
}

pub fn merged(a: &Type, b: &Type) -> Type {
    match (a, b) {
        (Type::Struct(own), Type::Struct(others)) => {
            let mut fields = own.clone();
            for other in others {
                let ty = member(&mut fields, &other.name);
                *ty = merged(ty, &other.ty);
            }
            Type::Struct(fields)
        }
        (Type::Array(a), Type::Array(b)) => Type::array(merged(a, b)),
        _ => common(a, b, false).unwrap_or(Type::String),
    }
}

/// What was never seen with a value is a string, and a struct with no members is left out.
pub fn settled(ty: Type) -> Option<Type> {
    match ty {
        Type::Null => Some(Type::String),
        Type::Array(element) => settled(*element).map(Type::array),
        Type::Struct(fields) => {
            let fields = Vec::from_iter(
                fields.into_iter().filter_map(|Field { name, ty }| Some(Field { name, ty: settled(ty)? })),
            );
            (!fields.is_empty()).then_some(Type::Struct(fields))
        }
        _ => Some(ty),
    }
}
