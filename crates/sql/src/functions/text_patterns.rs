//! Regular expressions.

use std::ops::Range;
use std::rc::Rc;

use super::rows::{Elements, rows};
use super::{Function, sql};
use crate::Result;
use crate::error::invalid;
use crate::values::regex::JavaRegex;

type Regex = Rc<JavaRegex>;

pub const FUNCTIONS: &[Function] = &[
    rows!("rlike regexp regexp_like(string, string) -> boolean", |text: &str, regex: Regex| regex
        .is_match(text)?),
    rows!("regexp_extract(string, string, int = 1) -> string", |text: &str, regex: Regex, group: i32| {
        match regex.matches(text).next().transpose()? {
            Some(found) => found.group(regex.group(group)?).to_owned(),
            None => String::new(),
        }
    }),
    rows!(
        "regexp_extract_all(string, string, int = 1) -> array<string>",
        |text: &str, regex: Regex, group: i32| {
            Elements(
                regex
                    .matches(text)
                    .map(|found| Ok(found?.group(regex.group(group)?).to_owned()))
                    .collect::<Result<_>>()?,
            )
        }
    ),
    sql("regexp_count(string, string)", "size(regexp_extract_all($1, $2, 0))"),
    sql("regexp_substr(string, string)", "nullif(regexp_extract($1, $2, 0), '')"),
    rows!("regexp_instr(string, string, int = 0) -> int", |text: &str, regex: Regex, _group: i32| {
        regex
            .matches(text)
            .next()
            .transpose()?
            .map_or(0, |found| 1 + text[..found.range().start].encode_utf16().count() as i32)
    }),
    rows!(
        "regexp_replace(string, string, string, const int = 1) -> string",
        |text: &str, regex: Regex, new: &str, start: i32| { replace(text, &regex, new, start)? }
    ),
    rows!("split(string, string, int = -1) -> array<string>", |text: &str, regex: Regex, limit: i32| {
        Elements(split(text, &regex, limit)?)
    }),
    sql(
        "str_to_map(string, string = ',', string = ':')",
        "map_from_entries(transform(split($1, $2), pair -> struct(split(pair, $3, 2)[0], get(split(pair, $3, 2), 1))))",
    ),
];

fn replace(text: &str, regex: &JavaRegex, new: &str, start: i32) -> Result<String> {
    let skipped =
        usize::try_from(start - 1).map_err(|_| invalid!(DATATYPE_MISMATCH, "the position counts from 1"))?;
    let Some(offset) = text.char_indices().map(|(at, _)| at).nth(skipped).or((skipped == 0).then_some(0))
    else {
        return Ok(text.to_owned());
    };
    let (mut result, rest, mut copied) = (String::with_capacity(text.len()), &text[offset..], 0);
    result.push_str(&text[..offset]);
    let mut pass_over = |found: Range<usize>, result: &mut String| {
        result.push_str(&rest[std::mem::replace(&mut copied, found.end)..found.start]);
    };
    if new.contains(['$', '\\']) {
        for found in regex.matches(rest) {
            let found = found?;
            pass_over(found.range(), &mut result);
            found.expand(new, &mut result)?;
        }
    } else {
        for found in regex.ranges(rest) {
            pass_over(found?, &mut result);
            result.push_str(new);
        }
    }
    Ok(result + &rest[copied..])
}

fn split<'a>(text: &'a str, regex: &JavaRegex, limit: i32) -> Result<Vec<&'a str>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for range in regex.ranges(text) {
        let range = range?;
        if parts.len() as i32 + 1 == limit || regex.is_empty() && range.start == text.len() {
            break;
        }
        if range.end > 0 {
            parts.push(&text[start..range.start]);
            start = range.end;
        }
    }
    parts.push(&text[start..]);
    Ok(parts)
}
