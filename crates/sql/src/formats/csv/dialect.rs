//! Cuts a line into fields.

use std::ops::Range;

use crate::formats::builder::Builder;
use crate::formats::options::Given;
use crate::formats::times::Times;
use crate::types::Type;

pub struct Dialect {
    pub separator: String,
    pub quote: Option<u8>,
    /// Unless the user names one, both a backslash and a second quote escape a quote.
    pub escape: Option<u8>,
    doubles_quotes: bool,
    fills_short_rows: bool,
    given: Given,
}

#[derive(Default)]
pub struct Record {
    fields: Vec<(Range<usize>, Kind)>,
    /// The texts of the quoted fields.
    unquoted: String,
    /// Whether the line ends inside quotes.
    pub is_open: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Quoted,
}

impl Record {
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    #[inline]
    pub fn text<'a>(&'a self, line: &'a str, index: usize) -> &'a str {
        let (range, kind) = self.fields[index].clone();
        if kind == Kind::Plain { &line[range] } else { &self.unquoted[range] }
    }
}

impl Dialect {
    /// What is wrong with a record's shape.
    pub fn problem(&self, record: &Record, width: usize) -> Option<String> {
        match record.len() {
            _ if record.is_open => {
                Some("a quote is not closed; if values hold line breaks, set the option multiLine".into())
            }
            len if len == width || len < width && self.fills_short_rows => None,
            len => Some(format!(
                "it has {len} fields, and the table has {width}; for a title above the header set the option skipRows, \
                 for another separator set sep, and to keep such rows set mode to PERMISSIVE"
            )),
        }
    }

    pub fn new(given: &Given) -> Self {
        let (quote, escape) = (given.quote.unwrap_or(Some(b'"')), given.escape.unwrap_or(Some(b'\\')));
        let separator = given.separator.clone().unwrap_or(",".into());
        Self {
            separator,
            quote,
            escape,
            fills_short_rows: given.fills_short_rows,
            doubles_quotes: given.escape.is_none() || escape == quote,
            given: given.clone(),
        }
    }

    pub fn is_passed_over(&self, line: &str) -> bool {
        line.bytes().all(|byte| byte <= b' ' && !self.separator.as_bytes().contains(&byte))
            || line.bytes().next() == self.given.comment
    }

    pub fn may_close(&self, line: &str) -> bool {
        self.quote.is_some_and(|quote| line.as_bytes().contains(&quote))
    }

    pub fn split(&self, line: &str, record: &mut Record) {
        record.fields.clear();
        record.unquoted.clear();
        record.is_open = false;
        let (bytes, mut start) = (line.as_bytes(), 0);
        if let [separator] = self.separator.as_bytes()
            && self.given.trims_start != Some(true)
            && self.quote.is_none_or(|quote| memchr::memchr(quote, bytes).is_none())
        {
            for end in memchr::memchr_iter(*separator, bytes).chain([bytes.len()]) {
                record.fields.push((std::mem::replace(&mut start, end + 1)..end, Kind::Plain));
            }
            return;
        }
        while start <= line.len() {
            if self.given.trims_start == Some(true) {
                start += bytes[start..]
                    .iter()
                    .take_while(|byte| **byte <= b' ' && !self.separator.as_bytes().contains(byte))
                    .count();
            }
            let quoted = self
                .quote
                .filter(|quote| bytes.get(start) == Some(quote))
                .and_then(|quote| self.quoted(line, start + 1, quote, record));
            let end = quoted.unwrap_or_else(|| {
                let end = self.next_separator(line, start);
                record.fields.push((start..end, Kind::Plain));
                end
            });
            start = end + self.separator.len();
        }
    }

    #[inline]
    fn next_separator(&self, line: &str, from: usize) -> usize {
        let found = match self.separator.as_bytes() {
            [separator] => line.as_bytes()[from..].iter().position(|byte| byte == separator),
            _ => line[from..].find(&self.separator),
        };
        found.map_or(line.len(), |len| from + len)
    }

    /// Adds the field that is quoted from `at`, and tells where it ends. One with text after its quotes is plain.
    fn quoted(&self, line: &str, mut at: usize, quote: u8, record: &mut Record) -> Option<usize> {
        let (bytes, first, escape) = (line.as_bytes(), record.unquoted.len(), self.escape.unwrap_or(quote));
        let end = loop {
            let Some(mark) = memchr::memchr2(quote, escape, &bytes[at..]).map(|len| at + len) else {
                record.unquoted.push_str(&line[at..]);
                record.is_open = true;
                break line.len();
            };
            record.unquoted.push_str(&line[at..mark]);
            let escaped = bytes.get(mark + 1).filter(|next| match bytes[mark] == quote {
                true => self.doubles_quotes && **next == quote,
                false => [quote, escape].contains(next),
            });
            if escaped.is_none() && bytes[mark] == quote {
                break Some(self.next_separator(line, mark + 1))
                    .filter(|end| line[mark + 1..*end].trim().is_empty())?;
            }
            record.unquoted.push(char::from(*escaped.unwrap_or(&escape)));
            at = mark + 1 + usize::from(escaped.is_some());
        };
        record.fields.push((first..record.unquoted.len(), Kind::Quoted));
        Some(end)
    }

    /// A field's text, unless it stands for NULL.
    #[inline]
    pub fn value<'a>(&'a self, line: &'a str, record: &'a Record, index: usize) -> Option<&'a str> {
        let text = match (record.fields.get(index)?.1, record.text(line, index)) {
            (Kind::Quoted, "") => self.given.empty.as_deref().unwrap_or(""),
            (Kind::Plain, "") => return None,
            (Kind::Plain, text) if self.given.trims_end == Some(true) => text.trim_end(),
            (_, text) => text,
        };
        Some(text).filter(|text| self.given.null.as_ref().map_or(!text.is_empty(), |null| null != text))
    }

    /// For the rare spellings: the user's NaN, and a decimal with commas.
    pub fn push_otherwise(&self, text: &str, column: &mut Builder, times: &Times) -> bool {
        match column.ty {
            Type::Float | Type::Double if self.given.nan.as_deref() == Some(text) => {
                column.push_text("NaN", times).is_some()
            }
            Type::Decimal(..) if is_grouped(text) => {
                column.push_text(&text.replace(',', ""), times).is_some()
            }
            _ => false,
        }
    }
}

/// Whether its commas are between thousands. In `1,5` the comma is a decimal point.
fn is_grouped(number: &str) -> bool {
    number.split(',').skip(1).all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3)
}
