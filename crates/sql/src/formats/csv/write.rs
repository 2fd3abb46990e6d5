use arrow::array::{ArrayRef, AsArray};

use super::dialect::Dialect;
use crate::Result;
use crate::error::invalid;
use crate::formats::Options;
use crate::formats::times::Times;
use crate::types::Type;
use crate::values::text::{Writer, or_null};

/// Writes each struct as a line, without its ending. Unlike Spark, it removes spaces only if it is asked to.
pub fn writer(structs: &ArrayRef, ty: &Type, options: &Options) -> Result<Writer> {
    let Type::Struct(fields) = ty else {
        return Err(invalid!(DATATYPE_MISMATCH, "a line of CSV is a struct, and not {}", ty.sql()));
    };
    let (times, given) = (Times::new(options)?, &options.given);
    let member = |(array, field): (&ArrayRef, &crate::Field)| {
        let (write, dialect, given) = (times.writer(array, &field.ty)?, Dialect::new(given), given.clone());
        let null = match (given.null.clone().unwrap_or_default(), dialect.quote.map(char::from)) {
            (null, Some(quote)) if given.quotes_all => format!("{quote}{null}{quote}"),
            (null, _) => null,
        };
        let quoted: Writer = Box::new(move |out, row| {
            let start = out.len();
            write(out, row)?;
            let is_special = |byte: u8| {
                matches!(byte, b'\n' | b'\r')
                    || Some(byte) == dialect.quote
                    || dialect.separator.as_bytes()[0] == byte
            };
            let is_trimmed = given.trims_start == Some(true) || given.trims_end == Some(true);
            if given.quotes_all
                || is_trimmed
                || out[start..].trim().is_empty()
                || out[start..].bytes().any(is_special)
            {
                let text = out.split_off(start);
                let text = if given.trims_start == Some(true) { text.trim_start() } else { &text };
                let text = if given.trims_end == Some(true) { text.trim_end() } else { text };
                match (dialect.quote, &given.empty) {
                    (_, Some(empty)) if text.is_empty() => out.push_str(empty),
                    (Some(quote), _)
                        if given.quotes_all || text.trim().is_empty() || text.bytes().any(is_special) =>
                    {
                        enquote(out, text, quote.into(), dialect.escape.unwrap_or(quote).into())
                    }
                    _ => out.push_str(text),
                }
            }
            Ok(())
        });
        Ok(or_null(array, null, quoted))
    };
    let (members, separator) = (
        structs.as_struct().columns().iter().zip(fields).map(member).collect::<Result<Vec<_>>>()?,
        Dialect::new(given).separator,
    );
    Ok(Box::new(move |out, row| {
        members.iter().enumerate().try_for_each(|(index, member)| {
            out.push_str(if index > 0 { &separator } else { "" });
            member(out, row)
        })
    }))
}

fn enquote(out: &mut String, text: &str, quote: char, escape: char) {
    out.push(quote);
    for letter in text.chars() {
        out.extend((letter == quote || letter == escape).then_some(escape).into_iter().chain([letter]));
    }
    out.push(quote);
}
