//! JSON: a value on each line, or one in each file. An array at the top is several rows.

mod infer;
mod write;

use std::borrow::Cow;

use arrow::array::{ArrayRef, StringViewArray};
use base64::Engine;
use jiter::{Jiter, JiterError, JsonValue, Peek};

use super::Options;
use super::builder::Builder;
use super::builder::{misfit, rows_of};
use super::lines::{BATCH_BYTES, Lines, Text};
use super::options::Misfits;
use super::scan::Part;
use super::times::Times;
use crate::Result;
use crate::error::invalid;
use crate::operators::{BATCH_ROWS, Batches, produce};
use crate::types::Type;
use crate::values::time::SECOND;

pub use infer::{merged, settled, type_of, types};
pub use write::{compact, writer};

pub fn parse(text: &str) -> Option<JsonValue<'_>> {
    let lenient = || Jiter::new(strict(text).as_bytes()).next_value_owned().ok();
    Jiter::new(text.as_bytes()).next_value().ok().or_else(lenient)
}

/// Spark also reads strings in single quotes.
fn strict(text: &str) -> Cow<'_, str> {
    if !text.contains('\'') {
        return text.into();
    }
    let (mut out, mut open, mut letters) = (String::new(), None, text.chars());
    while let Some(letter) = letters.next() {
        match (letter, open) {
            ('\\', _) => out.extend(
                letters
                    .next()
                    .into_iter()
                    .flat_map(|next| (next != '\'').then_some('\\').into_iter().chain([next])),
            ),
            ('"', Some('\'')) => out.push_str("\\\""),
            ('"' | '\'', _) if open.is_none_or(|open| open == letter) => {
                open = open.xor(Some(letter));
                out.push('"');
            }
            _ => out.push(letter),
        }
    }
    out.into()
}

/// The texts of a part of a file, each with where it starts.
enum Documents {
    Lines(Lines),
    Whole(Text, String, bool),
}

impl Documents {
    fn open(part: &Part) -> Result<Self> {
        let text = Text::new(&part.files, part.file, part.options);
        Ok(if part.options.given.is_multi_line {
            Self::Whole(text.clone(), text.whole()?, false)
        } else {
            Self::Lines(text.lines(part.range.clone())?)
        })
    }

    fn next(&mut self) -> Result<Option<(u64, &str)>> {
        match self {
            Self::Lines(lines) => lines.next(),
            Self::Whole(_, content, is_read) => {
                Ok((!std::mem::replace(is_read, true)).then_some((0, content)))
            }
        }
    }

    fn fault(&self, offset: u64, Fault { at, problem, is_syntax }: Fault) -> crate::Error {
        match self {
            Self::Lines(lines) if is_syntax => lines.text.fault(
                offset,
                format!("{problem}; if a value goes over several lines, set the option multiLine"),
            ),
            Self::Lines(Lines { text, .. }) | Self::Whole(text, ..) => {
                text.fault(offset + at as u64, problem)
            }
        }
    }
}

struct Fault {
    /// Where in the document.
    at: usize,
    problem: String,
    is_syntax: bool,
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self { at: error.index, problem: format!("this is not JSON: {}", error.error_type), is_syntax: true }
    }
}

/// A parser and its text, from which a value can be taken with no second check that it is UTF-8.
struct Cursor<'a> {
    json: Jiter<'a>,
    text: &'a str,
    /// Where in the text the parser started.
    origin: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str, origin: usize) -> Self {
        Self { json: Jiter::new(&text.as_bytes()[origin..]).with_allow_inf_nan(), text, origin }
    }

    fn index(&self) -> usize {
        self.origin + self.json.current_index()
    }

    fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.index()]
    }

    /// Passes over an object's next key if it is this one, written plainly. To compare takes half as long as to parse.
    fn eats_key(&mut self, name: &str) -> bool {
        let rest = self.text.as_bytes()[self.index()..].strip_prefix(b",\"");
        let rest = rest.and_then(|rest| rest.strip_prefix(name.as_bytes())?.strip_prefix(b"\":"));
        rest.map(|rest| *self = Self::new(self.text, self.text.len() - rest.len())).is_some()
    }
}

struct Reader {
    times: Times,
    misfits: Misfits,
    /// The member that holds a record that does not fit.
    corrupt: Option<usize>,
    /// The first value of the document that did not.
    misfit: Option<Fault>,
    /// Whether a string column keeps the spelling of a value of another kind. Spark does so for files alone.
    is_verbatim: bool,
    /// Whether no member's name has a character that JSON escapes.
    has_plain_names: bool,
}

impl Reader {
    fn new(ty: &Type, options: &Options, is_verbatim: bool) -> Result<Self> {
        let corrupt = if let Type::Struct(fields) = ty {
            fields.iter().position(|field| field.name == options.corrupt_column())
        } else {
            None
        };
        Ok(Self {
            times: Times::new(options)?,
            misfits: options.given.misfits,
            corrupt,
            misfit: None,
            is_verbatim,
            has_plain_names: !ty
                .to_string()
                .contains(|letter: char| letter.is_control() || "\"\\".contains(letter)),
        })
    }

    /// Adds a document's row, or with `spreads` its rows.
    fn add(&mut self, text: &str, rows: &mut Builder, spreads: bool) -> Result<(), Fault> {
        let first = rows.len();
        let mut outcome = self.document(text, rows, spreads);
        if outcome.is_err() {
            rows.truncate(first);
            outcome = self.document(&strict(text), rows, spreads);
        }
        let Some(fault) = outcome.err().map(Fault::from).or(self.misfit.take()) else { return Ok(()) };
        let is_struct = matches!(rows.ty, Type::Struct(_));
        match self.misfits {
            Misfits::Fail => return Err(fault),
            Misfits::Drop => rows.truncate(first),
            Misfits::Null if fault.is_syntax || rows.len() != first + 1 || rows.is_null(first) => {
                rows.truncate(first);
                self.corrupt.iter().for_each(|member| rows.parts[*member].push_bytes(text.as_bytes()));
                rows.close(is_struct);
            }
            Misfits::Null => self.corrupt.iter().for_each(|member| {
                rows.parts[*member].truncate(first);
                rows.parts[*member].push_bytes(text.as_bytes());
            }),
        }
        Ok(())
    }

    fn document(&mut self, text: &str, rows: &mut Builder, spreads: bool) -> Result<(), JiterError> {
        let mut cursor = Cursor::new(text, 0);
        self.misfit = None;
        self.values(&mut cursor, rows, spreads)
            .map_err(|error| JiterError { index: cursor.origin + error.index, ..error })
    }

    fn values(&mut self, cursor: &mut Cursor, rows: &mut Builder, spreads: bool) -> Result<(), JiterError> {
        loop {
            match cursor.json.peek()? {
                Peek::Array if spreads => self.elements(cursor, rows, "").map(drop)?,
                Peek::Object if matches!(rows.ty, Type::Array(_)) => {
                    self.value(cursor, Peek::Object, &mut rows.parts[0], "")?;
                    rows.close(true);
                }
                next => self.value(cursor, next, rows, "").map(drop)?,
            }
            // Spark would drop whatever follows the first value of a line.
            if !spreads || cursor.json.finish().is_ok() {
                return Ok(());
            }
        }
    }

    /// Whether they all fit.
    fn elements(
        &mut self,
        cursor: &mut Cursor,
        elements: &mut Builder,
        name: &str,
    ) -> Result<bool, JiterError> {
        let (mut next, mut all_fit) = (cursor.json.known_array()?, true);
        while let Some(peek) = next {
            all_fit &= self.value(cursor, peek, elements, name)?;
            next = cursor.json.array_step()?;
        }
        Ok(all_fit)
    }

    /// Adds one value, or NULL if it does not fit, and tells which.
    fn value(
        &mut self,
        cursor: &mut Cursor,
        peek: Peek,
        column: &mut Builder,
        name: &str,
    ) -> Result<bool, JiterError> {
        let (start, row) = (cursor.index(), column.len());
        let fits = match (peek, &column.ty) {
            (Peek::Null, _) => cursor.json.known_null().map(|()| column.close(false)).map(|()| true)?,
            (Peek::String, Type::Binary) => base64::prelude::BASE64_STANDARD
                .decode(cursor.json.known_str()?)
                .map(|bytes| column.push_bytes(&bytes))
                .is_ok(),
            (Peek::String, Type::String) => {
                cursor.json.known_str().map(|text| column.push_bytes(text.as_bytes())).map(|()| true)?
            }
            (_, Type::String) if !self.is_verbatim => {
                let mut text = String::new();
                compact(&mut text, &cursor.json.known_value(peek)?);
                column.push_bytes(text.as_bytes());
                true
            }
            (Peek::String, ty) => {
                let text = cursor.json.known_str()?;
                let is_special = ty.is_floating() && text.ends_with(['N', 'F', 'y']);
                (is_special || !ty.is_integral() && !ty.is_floating() && *ty != Type::Boolean)
                    && column.push_text(text, &self.times).is_some()
            }
            (Peek::Object, Type::Struct(_)) => self.members(cursor, column).map(|()| true)?,
            (Peek::Object, Type::Map(key, _)) if **key == Type::String => {
                self.entries(cursor, column, name)?
            }
            (Peek::Array, Type::Array(_)) => {
                self.elements(cursor, &mut column.parts[0], name).inspect(|_| column.close(true))?
            }
            (_, ty) => {
                cursor.json.known_skip(peek)?;
                let text = cursor.since(start);
                match ty {
                    Type::Timestamp => text
                        .parse::<i64>()
                        .ok()
                        .and_then(|seconds| seconds.checked_mul(SECOND))
                        .map(|at| column.push_word(at))
                        .is_some(),
                    _ => {
                        (ty.is_numeric() || matches!(ty, Type::String | Type::Boolean))
                            && column.push_text(text, &self.times).is_some()
                    }
                }
            }
        };
        if !fits {
            column.truncate(row);
            column.close(false);
            let problem = || misfit(name, cursor.since(start).trim_matches('"'), &column.ty);
            self.misfit.get_or_insert_with(|| Fault { at: start, problem: problem(), is_syntax: false });
        }
        Ok(fits)
    }

    fn members(&mut self, cursor: &mut Cursor, column: &mut Builder) -> Result<(), JiterError> {
        let (row, Builder { ty: Type::Struct(fields), parts, .. }) = (column.len(), &mut *column) else {
            return Ok(());
        };
        // Keys mostly come in the same order, so the search starts after the last one.
        let find = |key: &str, from: usize| match fields.get(from) {
            Some(field) if field.name == key => Some(from),
            _ => (from..fields.len()).chain(0..from).find(|index| fields[*index].name == key),
        };
        let (mut from, mut next) = (0, cursor.json.known_object()?.map(|key| find(key, 0)));
        while let Some(found) = next {
            let peek = cursor.json.peek()?;
            match found {
                Some(index) => {
                    if parts[index].len() > row {
                        parts[index].truncate(row);
                    }
                    self.value(cursor, peek, &mut parts[index], &fields[index].name)?;
                    from = index + 1;
                }
                None => cursor.json.known_skip(peek)?,
            }
            next = match fields.get(from) {
                Some(field) if self.has_plain_names && cursor.eats_key(&field.name) => Some(Some(from)),
                _ => cursor.json.next_key()?.map(|key| find(key, from)),
            };
        }
        column.close(true);
        Ok(())
    }

    fn entries(&mut self, cursor: &mut Cursor, column: &mut Builder, name: &str) -> Result<bool, JiterError> {
        let (entries, mut all_fit) = (&mut column.parts[0], true);
        let mut next = cursor.json.known_object()?;
        while let Some(key) = next {
            entries.parts[0].push_bytes(key.as_bytes());
            let peek = cursor.json.peek()?;
            all_fit &= self.value(cursor, peek, &mut entries.parts[1], name)?;
            entries.close(true);
            next = cursor.json.next_key()?;
        }
        column.close(true);
        Ok(all_fit)
    }
}

pub fn read(part: &Part) -> Result<Batches> {
    let ty = Type::Struct(part.fields());
    let (mut documents, mut reader, mut rows) =
        (Documents::open(part)?, Reader::new(&ty, part.options, true)?, Builder::new(&ty));
    Ok(produce(move || {
        let mut bytes = 0;
        while (rows.len() == 0 || rows.len() < BATCH_ROWS && bytes < BATCH_BYTES)
            && let Some((offset, text)) = documents.next()?
        {
            bytes += text.len() as u64;
            if !text.trim_ascii().is_empty() {
                reader.add(text, &mut rows, true).map_err(|fault| documents.fault(offset, fault))?;
            }
        }
        rows_of(&mut rows)
    }))
}

/// A value for each text.
pub fn read_values(texts: &StringViewArray, ty: &Type, options: &Options) -> Result<ArrayRef> {
    if !ty.is_nested() || options.given.misfits == Misfits::Drop {
        return Err(invalid!(
            INVALID_SCHEMA,
            "from_json takes a struct, an array or a map, and the mode PERMISSIVE or FAILFAST"
        ));
    }
    let (mut reader, mut values) = (Reader::new(ty, options, false)?, Builder::new(ty));
    for text in texts {
        match text.filter(|text| !text.trim_ascii().is_empty()) {
            Some(text) => reader
                .add(text, &mut values, false)
                .map_err(|fault| invalid!(MALFORMED_RECORD_IN_PARSING, "{}", fault.problem))?,
            None => values.close(false),
        }
    }
    values.finish()
}
