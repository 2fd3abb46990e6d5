//! Strings, whose positions count characters from 1.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, StringViewBuilder};
use datafusion_expr::Like;
use datafusion_functions::{string as plain, unicode};
use datafusion_spark::function::string as spark;
use itertools::Itertools;

use super::kernel::Args;
use super::rows::{Input, rows};
use super::{Function, bind, kernel, sql};
use crate::analysis::{Binder, Typed};
use crate::error::{bad_value, invalid};
use crate::types::Type;
use crate::values::arrays::check_len;
use crate::values::decimal::{self, Rounding};
use crate::{Error, Result};

pub const FUNCTIONS: &[Function] = &[
    rows!("length len char_length character_length(string) -> int", |text: &str| text.chars().count() as i32),
    rows!("length len char_length character_length octet_length(binary) -> int", |bytes: &[u8]| bytes.len()
        as i32),
    rows!("octet_length(string) -> int", |text: &str| text.len() as i32),
    sql("bit_length(any)", "8 * octet_length($1)"),
    rows!("upper ucase(string) -> string", |text: &str| text.to_uppercase()),
    rows!("lower lcase(string) -> string", |text: &str| text.to_lowercase()),
    rows!("initcap(string) -> string", |text: &str| text.split(' ').map(capitalized).join(" ")),
    rows!("reverse(string) -> string", |text: &str| String::from_iter(text.chars().rev())),
    rows!("ascii(string) -> int", |text: &str| text.chars().next().map_or(0, |first| first as i32)),
    rows!("char chr(bigint) -> string", |code: i64| String::from_iter(
        (code >= 0).then_some(char::from(code as u8))
    )),
    rows!("repeat(string, int) -> string", |text: &str, times: i32| {
        check_len(text.len() * times.max(0) as usize).map(|_| text.repeat(times.max(0) as usize))?
    }),
    sql("space(int)", "repeat(' ', $1)"),
    kernel("concat(string...) -> string", |args| concatenate(args, false)),
    sql(
        "concat(binary, binary...)",
        "unhex(array_join(if(exists(array($0), x -> x is null), null, transform(array($0), x -> hex(x))), ''))",
    ),
    kernel("concat_ws(string, string...) -> string", |args| concatenate(args, true)),
    bind("concat_ws(string, any, any...)", |binder, args| {
        let part = |arg: &Typed| {
            binder.expand(
                if matches!(arg.ty, Type::Array(_)) {
                    "nvl(cast($1 as array<string>), array())"
                } else {
                    "array(string($1))"
                },
                std::slice::from_ref(arg),
            )
        };
        if args.iter().all(|arg| !arg.ty.is_nested()) {
            return binder.call(
                "concat_ws",
                args.into_iter().map(|arg| binder.convert(arg, &Type::String)).collect::<Result<_>>()?,
            );
        }
        binder.call(
            "array_join",
            vec![binder.call("concat", args[1..].iter().map(part).collect::<Result<_>>()?)?, args[0].clone()],
        )
    }),
    bind("elt(int, string, string...)", |binder, mut args| {
        let index = args.remove(0);
        binder.expand("$1[$2 - 1]", &[binder.call("array", args)?, index])
    }),
    rows!("substring substr(string, int, int = 2147483647) -> string", |text: &str, start: i32, len: i32| {
        substring(text, start, len)
    }),
    rows!(
        "substring substr(binary, int, int = 2147483647) -> binary",
        |bytes: &[u8], start: i32, len: i32| &bytes[span(bytes.len(), start, len)]
    ),
    sql("left(any, int)", "substring($1, 1, $2)"),
    sql("right(string, int)", "substring($1, -$2, $2)"),
    sql(
        "overlay(T, T, int, int = -1)",
        "concat(substring($1, 1, $3 - 1), $2, substring($1, $3 + if($4 < 0, length($2), $4)))",
    ),
    rows!(
        "substring_index(string, string, int) -> string",
        |text: &str, mark: &str, count: i32| match count {
            _ if mark.is_empty() || count == 0 => "",
            1.. => text.match_indices(mark).nth(count as usize - 1).map_or(text, |(at, _)| &text[..at]),
            _ => text
                .rmatch_indices(mark)
                .nth(count.unsigned_abs() as usize - 1)
                .map_or(text, |(at, _)| &text[at + mark.len()..]),
        }
    ),
    rows!("split_part(string, string, int) -> string", |text: &str, mark: &str, part: i32| match part {
        0 => Err(invalid!(INVALID_INDEX_OF_ZERO, "the parts count from 1, or back from -1"))?,
        _ if mark.is_empty() =>
            if part.unsigned_abs() == 1 {
                text
            } else {
                ""
            },
        1.. => text.split(mark).nth(part as usize - 1).unwrap_or(""),
        _ => Vec::from_iter(text.split(mark))
            .into_iter()
            .nth_back(part.unsigned_abs() as usize - 1)
            .unwrap_or(""),
    }),
    rows!("contains(string, string) -> boolean", |text: &str, part: &str| text.contains(part)),
    rows!("startswith(string, string) -> boolean", |text: &str, part: &str| text.starts_with(part)),
    rows!("endswith(string, string) -> boolean", |text: &str, part: &str| text.ends_with(part)),
    rows!("contains(binary, binary) -> boolean", |bytes: &[u8], part: &[u8]| memchr::memmem::find(
        bytes, part
    )
    .is_some()),
    rows!("startswith(binary, binary) -> boolean", |bytes: &[u8], part: &[u8]| bytes.starts_with(part)),
    rows!("endswith(binary, binary) -> boolean", |bytes: &[u8], part: &[u8]| bytes.ends_with(part)),
    sql("instr(string, string)", "locate($2, $1)"),
    sql("locate position(string, string, int = 1)", "if($3 is null, 0, _locate($0))"),
    rows!("_locate(string, string, int) -> int", |part: &str, text: &str, start: i32| match start {
        ..1 => 0,
        _ if part.is_empty() => 1,
        _ => {
            let rest = substring(text, start, i32::MAX);
            rest.find(part).map_or(0, |at| start + rest[..at].chars().count() as i32)
        }
    }),
    rows!("find_in_set(string, string) -> int", |item: &str, set: &str| set
        .split(',')
        .position(|own| own == item)
        .map_or(0, |index| index as i32 + 1)),
    rows!("replace(string, string, string = '') -> string", |text: &str, old: &str, new: &str| {
        if old.is_empty() { Cow::from(text) } else { text.replace(old, new).into() }
    }),
    kernel("translate(string, string, string) -> string", |args| args.delegate(&unicode::translate())),
    rows!("btrim(string, string = ' ') -> string", |text: &str, set: &str| text
        .trim_matches(|letter| set.contains(letter))),
    rows!("ltrim(string, string) -> string", |set: &str, text: &str| text
        .trim_start_matches(|letter| set.contains(letter))),
    rows!("rtrim(string, string) -> string", |set: &str, text: &str| text
        .trim_end_matches(|letter| set.contains(letter))),
    sql("trim(string, string)", "btrim($2, $1)"),
    sql("trim(string)", "btrim($1)"),
    sql("ltrim(string)", "ltrim(' ', $1)"),
    sql("rtrim(string)", "rtrim(' ', $1)"),
    rows!("lpad(string, int, string = ' ') -> string", |text: &str, len: i32, pad: &str| padding(
        text, len, pad
    ) + substring(
        text, 1, len
    )),
    rows!("rpad(string, int, string = ' ') -> string", |text: &str, len: i32, pad: &str| substring(
        text, 1, len
    )
    .to_owned()
        + &padding(text, len, pad)),
    sql("lpad(binary, int, binary = x'00')", "unhex(lpad(hex($1), 2 * $2, hex($3)))"),
    sql("rpad(binary, int, binary = x'00')", "unhex(rpad(hex($1), 2 * $2, hex($3)))"),
    rows!(
        "mask(string, string = 'X', string = 'x', string = 'n', string = null) -> string",
        |text: &str, upper: Option<&str>, lower: Option<&str>, digit: Option<&str>, other: Option<&str>| {
            let mask = |letter: char| match letter {
                _ if letter.is_uppercase() => upper,
                _ if letter.is_lowercase() => lower,
                _ if letter.is_numeric() => digit,
                _ => other,
            };
            String::from_iter(
                text.chars()
                    .map(|letter| mask(letter).and_then(|mask| mask.chars().next()).unwrap_or(letter)),
            )
        }
    ),
    kernel("levenshtein(string, string) -> int", |args| args.delegate(&plain::levenshtein())),
    sql("levenshtein(string, string, int)", "if(levenshtein($1, $2) > $3, -1, levenshtein($1, $2))"),
    kernel("soundex(string) -> string", |args| args.delegate(&spark::soundex())),
    kernel("luhn_check(string) -> boolean", |args| args.delegate(&spark::luhn_check())),
    kernel("quote(string) -> string", |args| args.delegate(&spark::quote())),
    kernel("format_string printf(string, any...) -> string", |args| args.delegate(&spark::format_string())),
    rows!("format_number(double, int) -> string", |x: f64, places: i32| match usize::try_from(places) {
        Ok(_) if x.is_nan() => Some("NaN".into()),
        Ok(_) if x.is_infinite() => Some(if x > 0.0 { "∞" } else { "-∞" }.into()),
        places => places.ok().map(|places| grouped(&format!("{x:.*}", places.min(340)))),
    }),
    rows!("format_number(D, int) -> string", |call: &super::kernel::Call, value: i128, places: i32| {
        let (scale, mut text) = (call.args[0].digits().unwrap_or_default().1, String::new());
        u8::try_from(places).ok().and_then(|places| {
            let kept = places.min(scale);
            decimal::write(
                &mut text,
                decimal::shift(value, i32::from(kept) - i32::from(scale), Rounding::HalfEven)?,
                kept,
            );
            let (sign, point) = (
                if value < 0 && !text.starts_with('-') { "-" } else { "" },
                if kept == 0 && places > 0 { "." } else { "" },
            );
            Some(grouped(&format!("{sign}{text}{point}{}", "0".repeat((places - kept).into()))))
        })
    }),
    bind("format_number(N, string)", |_, _| Err(Error::unsupported("format_number with a pattern"))),
    bind("like(string, string, string = '\\\\')", like),
    sql("ilike(string, string, string = '\\\\')", "like(lower($1), lower($2), $3)"),
    rows!("_like_pattern(string, string) -> string", |pattern: &str, escape: &str| like_pattern(
        pattern, escape
    )
    .map_err(Error::always)?),
];

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    let mut first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.next().into_iter().chain(first.flat_map(char::to_lowercase)).collect::<String>()
        + &letters.as_str().to_lowercase()
}

/// With `has_separator`, that is the first argument, and NULLs are passed over.
fn concatenate(args: &Args, has_separator: bool) -> Result<ArrayRef> {
    let mut parts = Vec::from_iter((0..args.arrays.len()).map(|mut index| <&str>::column(args, &mut index)));
    let (mut strings, mut text) = (StringViewBuilder::with_capacity(args.rows), String::new());
    for row in 0..args.rows {
        text.clear();
        let mut values = parts.iter_mut().map(|part| <&str>::read(part, row).unwrap_or_default());
        let is_valid = match has_separator {
            true => values
                .next()
                .flatten()
                .is_some_and(|separator| write!(text, "{}", values.flatten().format(separator)).is_ok()),
            false => values.all(|value| value.inspect(|value| text.push_str(value)).is_some()),
        };
        strings.append_option(is_valid.then_some(&text));
    }
    Ok(Arc::new(strings.finish()))
}

/// Which of `total` items `substring` takes. A negative start counts from the end.
fn span(total: usize, start: i32, len: i32) -> Range<usize> {
    let first = if start < 0 { total as i64 + i64::from(start) } else { i64::from(start.max(1) - 1) };
    let [first, end] =
        [first, first + i64::from(len.max(0))].map(|index| index.clamp(0, total as i64) as usize);
    first..end
}

fn substring(text: &str, start: i32, len: i32) -> &str {
    if text.is_ascii() {
        return &text[span(text.len(), start, len)];
    }
    let (span, offset) = (span(text.chars().count(), start, len), |index| {
        text.char_indices().nth(index).map_or(text.len(), |(at, _)| at)
    });
    &text[offset(span.start)..offset(span.end)]
}

fn padding(text: &str, len: i32, pad: &str) -> String {
    pad.chars().cycle().take((len.max(0) as usize).saturating_sub(text.chars().count())).collect()
}

/// Puts commas between the thousands.
fn grouped(number: &str) -> String {
    let (mut text, first) = (number.to_owned(), usize::from(number.starts_with('-')));
    (first + 1..=number.find('.').unwrap_or(number.len()))
        .rev()
        .step_by(3)
        .skip(1)
        .for_each(|at| text.insert(at, ','));
    text
}

fn like(binder: &Binder, mut args: Vec<Typed>) -> Result<Typed> {
    let text = args.remove(0);
    let pattern = binder.call("_like_pattern", args)?;
    Ok(Typed::boolean(datafusion_expr::Expr::Like(Like::new(
        false,
        Box::new(text.expr),
        Box::new(pattern.expr),
        None,
        false,
    ))))
}

/// The pattern as Arrow reads it, with a backslash for its escape.
fn like_pattern(pattern: &str, escape: &str) -> Result<String> {
    let fault = || {
        bad_value!(INVALID_FORMAT, "in the pattern '{pattern}', {escape} may come only before %, _ or itself")
    };
    let escape = escape.chars().exactly_one().map_err(|_| fault())?;
    let (mut plain, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        let is_escaped = letter == escape;
        let letter = if is_escaped {
            letters.next().filter(|next| ['%', '_', escape].contains(next)).ok_or_else(fault)?
        } else {
            letter
        };
        plain.extend(
            (letter == '\\' || is_escaped && "%_".contains(letter))
                .then_some('\\')
                .into_iter()
                .chain([letter]),
        );
    }
    Ok(plain)
}
