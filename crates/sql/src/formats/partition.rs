//! Folders that are named `column=value`.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringViewArray};

use crate::Result;
use crate::functions::cast::Cast;
use crate::functions::kernel::Mode;
use crate::types::Type;
use crate::types::coercion::common;
use crate::values::time::{self, Zone};
use crate::values::{decimal, number};

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// An empty value is taken for NULL, as in Spark.
pub fn folder(column: &str, value: Option<&str>) -> String {
    let escape = |text: &str| {
        let spell = |letter: char| {
            if letter < ' ' || "\"#%'*/:=?\\\x7f{[]^".contains(letter) {
                format!("%{:02X}", u32::from(letter))
            } else {
                letter.into()
            }
        };
        String::from_iter(text.chars().map(spell))
    };
    format!("{}={}", escape(column), value.filter(|value| !value.is_empty()).map_or(NULL.into(), escape))
}

pub fn parse(folder: &str) -> Option<(String, Option<String>)> {
    let unescape = |text: &str| {
        let mut parts = text.split('%');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            match part
                .split_at_checked(2)
                .and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest)))
            {
                Some((code, rest)) => format!("{text}{}{rest}", char::from(code)),
                None => format!("{text}%{part}"),
            }
        })
    };
    let (column, value) = folder.split_once('=').filter(|(column, _)| !column.is_empty())?;
    Some((unescape(column), (value != NULL).then(|| unescape(value))))
}

pub fn type_of<'a>(values: impl Iterator<Item = &'a str>) -> Type {
    let narrowest = |text: &str| match text.parse::<i64>() {
        Ok(integer) if i32::try_from(integer).is_ok() => Type::Int,
        Ok(_) => Type::Long,
        _ if !text.contains(['.', 'e', 'E'])
            && let Some((_, digits, 0)) = decimal::parse_exactly(text) =>
        {
            Type::Decimal(digits, 0)
        }
        _ if text.contains(|letter: char| letter.is_ascii_digit())
            && number::parse_float::<f64>(text).is_some() =>
        {
            Type::Double
        }
        _ if text.len() == 10 && time::parse_date(text).is_some() => Type::Date,
        _ if text.len() >= 19
            && time::parse_timestamp(text, || None).is_some_and(|(_, zone)| zone.is_none()) =>
        {
            Type::Timestamp
        }
        _ => Type::String,
    };
    values.map(narrowest).reduce(|a, b| common(&a, &b, false).unwrap_or(Type::String)).unwrap_or(Type::String)
}

pub fn column<'a>(values: impl Iterator<Item = Option<&'a str>>, ty: &Type, zone: &Zone) -> Result<ArrayRef> {
    Cast { from: &Type::String, to: ty, mode: Mode::Ansi, zone }
        .of(&(Arc::new(StringViewArray::from_iter(values)) as ArrayRef))
}
