//! The names and the types of a CSV file's columns.

use itertools::Itertools;

use super::Records;
use super::dialect::{Dialect, Record};
use crate::Result;
use crate::formats::Options;
use crate::formats::options::Misfits;
use crate::formats::scan::Part;
use crate::formats::times::Times;
use crate::types::coercion::common;
use crate::types::{Field, Type};
use crate::values::{decimal, number};

const OTHER_SEPARATORS: [char; 3] = [';', '\t', '|'];

/// From the file's first record, if it has one.
pub fn names(part: &Part) -> Result<Option<Vec<String>>> {
    let (mut records, header) = Records::open(part)?;
    if header.is_none() && !records.advance()? {
        return Ok(None);
    }
    let (first, given) = (records.texts(), &part.options.given);
    if given.separator.is_none()
        && let Some(separator) = other_separator(&mut records)?
    {
        return Err(records.lines.text.fault(0, format!("the fields seem to be separated by {separator:?}; say so with the option sep, or set it to ','")));
    }
    // A spreadsheet pads a title with separators. A real header has few columns with no name.
    if header.is_some() && first.len() > 1 && first[1..].iter().all(String::is_empty) {
        return Err(records.fault("the header names only its first column; if this is a title, pass over it with the option skipRows"));
    }
    let counts = first.iter().map(|name| name.to_lowercase()).counts();
    let name = |(index, name): (usize, &String)| match name {
        _ if header.is_none() || name.is_empty() || given.null.as_ref() == Some(name) => format!("_c{index}"),
        _ if counts[&name.to_lowercase()] > 1 => format!("{name}{index}"),
        _ => name.clone(),
    };
    Ok(Some(first.iter().enumerate().map(name).collect()))
}

/// One that the first lines all have equally often, where the first has no comma.
fn other_separator(records: &mut Records) -> Result<Option<char>> {
    let (first, width) = (records.line.clone(), records.record.len());
    let Some(separator) =
        OTHER_SEPARATORS.into_iter().find(|separator| width == 1 && first.contains(*separator))
    else {
        return Ok(None);
    };
    for _ in 0..3 {
        if records.advance()?
            && !first.starts_with("sep=")
            && records.line.matches(separator).count() < first.matches(separator).count()
        {
            return Ok(None);
        }
    }
    Ok(Some(separator))
}

/// The narrowest types that hold all the values in a part of a file.
pub fn types(part: &Part) -> Result<Type> {
    let ((mut records, _), times, mut fields) =
        (Records::open(part)?, Times::new(part.options)?, part.stored.to_vec());
    fields.iter_mut().for_each(|field| field.ty = Type::Null);
    while records.advance()? {
        if let Some(problem) = records
            .dialect
            .problem(&records.record, fields.len())
            .filter(|_| part.options.given.misfits == Misfits::Fail)
        {
            return Err(records.fault(problem));
        }
        for (index, field) in fields.iter_mut().enumerate().filter(|(_, field)| field.ty != Type::String) {
            if let Some(text) = records.dialect.value(&records.line, &records.record, index) {
                field.ty = merged(&field.ty, &narrowest(text, &field.ty, &times, part.options));
            }
        }
    }
    Ok(Type::Struct(fields))
}

pub fn type_of(line: &str, options: &Options) -> Result<Type> {
    let (dialect, mut record, times) =
        (Dialect::new(&options.given), Record::default(), Times::new(options)?);
    dialect.split(line, &mut record);
    let ty = |index| {
        dialect
            .value(line, &record, index)
            .map_or(Type::String, |text| narrowest(text, &Type::Null, &times, options))
    };
    Ok(Type::Struct((0..record.len()).map(|index| Field::new(format!("_c{index}"), ty(index))).collect()))
}

fn narrowest(text: &str, so_far: &Type, times: &Times, options: &Options) -> Type {
    let is_date = || {
        times.date(text).is_some()
            && (options.given.date_pattern.is_some() || text.len() == 10 && !text.contains([' ', 'T']))
    };
    match text.parse::<i64>() {
        Ok(integer) if i32::try_from(integer).is_ok() => Type::Int,
        Ok(_) => Type::Long,
        _ if *so_far != Type::Double
            && !text.contains(['.', ' ', 'e', 'E'])
            && let Some((_, digits, 0)) = decimal::parse_exactly(text) =>
        {
            Type::Decimal(digits, 0)
        }
        _ if number::parse_float::<f64>(text).is_some() || options.given.nan.as_deref() == Some(text) => {
            Type::Double
        }
        _ if is_date() => Type::Date,
        _ if times.instant(text).is_some() => Type::Timestamp,
        _ if ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text)) => Type::Boolean,
        _ => Type::String,
    }
}

pub fn merged(a: &Type, b: &Type) -> Type {
    match (a, b) {
        (Type::Struct(a), Type::Struct(b)) => {
            Type::Struct(a.iter().zip(b).map(|(a, b)| Field::new(&a.name, merged(&a.ty, &b.ty))).collect())
        }
        _ => common(a, b, false).unwrap_or(Type::String),
    }
}
