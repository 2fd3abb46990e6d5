//! Writes what R's `unserialize` reads.

use std::io::{self, Write};
use std::ops::Range;

use bytes::Bytes;
use firesteel_sql::arrow::array::Array;
use firesteel_sql::arrow::datatypes::ToByteSlice;

use super::{HAS_ATTRIBUTES, HAS_CLASS, HAS_TAG, Manner, NA_INTEGER, Vector, kind};
use crate::backend::Value;

const IS_UTF8: u32 = 1 << 15;
const WITH_CLASS: u32 = HAS_ATTRIBUTES | HAS_CLASS;

/// One object. A list's items are written after it, and its attributes after those.
pub struct Stream<W> {
    output: W,
    /// After a failure, nothing more is written.
    outcome: io::Result<()>,
}

impl Stream<Vec<u8>> {
    pub fn finish(self) -> Bytes {
        self.output.into()
    }
}

impl<W: Write> Stream<W> {
    pub fn new(output: W) -> Self {
        let mut stream = Self { output, outcome: Ok(()) };
        stream.bytes(b"B\n");
        stream.words(&[2, 0x04_00_00, 0x02_03_00]);
        stream
    }

    pub fn flush(mut self) -> io::Result<()> {
        self.outcome.and_then(|()| self.output.flush())
    }

    fn bytes(&mut self, bytes: &[u8]) {
        if self.outcome.is_ok() {
            self.outcome = self.output.write_all(bytes);
        }
    }

    fn words(&mut self, words: &[u32]) {
        self.bytes(words.to_byte_slice());
    }

    pub fn list(&mut self, len: usize) {
        self.words(&[kind::LIST, len as u32]);
    }

    fn integers(&mut self, kind: u32, values: &[i32]) {
        self.words(&[kind, values.len() as u32]);
        self.bytes(values.to_byte_slice());
    }

    fn doubles(&mut self, flags: u32, values: &[f64]) {
        self.words(&[kind::DOUBLE | flags, values.len() as u32]);
        self.bytes(values.to_byte_slice());
    }

    /// R's strings cannot hold a NUL, so one ends at its first.
    fn string(&mut self, text: Option<&str>) {
        let Some(text) = text.and_then(|text| text.split('\0').next()) else {
            return self.words(&[kind::STRING, u32::MAX]);
        };
        self.words(&[kind::STRING | IS_UTF8, text.len() as u32]);
        self.bytes(text.as_bytes());
    }

    fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str, IntoIter: ExactSizeIterator>) {
        let texts = texts.into_iter();
        self.words(&[kind::TEXT, texts.len() as u32]);
        texts.for_each(|text| self.string(Some(text)));
    }

    /// Starts an attribute, or a variable of an environment.
    fn tag(&mut self, name: &str) {
        self.words(&[kind::PAIR | HAS_TAG, kind::SYMBOL]);
        self.string(Some(name));
    }

    /// The last attribute.
    fn class(&mut self, names: &[&str]) {
        self.tag("class");
        self.texts(names.iter().copied());
        self.words(&[kind::NULL]);
    }

    fn dates(&mut self, days: &[f64]) {
        self.doubles(WITH_CLASS, days);
        self.class(&["Date"]);
    }

    fn times(&mut self, seconds: &[f64], zone: &str) {
        self.doubles(WITH_CLASS, seconds);
        self.tag("tzone");
        self.texts([zone]);
        self.class(&["POSIXct", "POSIXt"]);
    }

    /// As SparkR would read it from a list in a reply.
    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Bool(value) => self.integers(kind::LOGICAL, &[(*value).into()]),
            Value::Int(value) => self.integers(kind::INTEGER, &[*value]),
            Value::Double(value) => self.doubles(0, &[*value]),
            Value::Text(text) => self.texts([&**text]),
            Value::Date(days) => self.dates(&[(*days).into()]),
            Value::Time(seconds) => self.times(&[*seconds], ""),
            Value::Raw(bytes) => {
                self.words(&[kind::RAW, bytes.len() as u32]);
                self.bytes(bytes);
            }
            Value::List(values) => self.values(values),
            Value::Struct(members) => {
                self.words(&[kind::LIST | WITH_CLASS, members.len() as u32]);
                members.iter().for_each(|(_, value)| self.value(value));
                self.tag("names");
                self.texts(members.iter().map(|(name, _)| &**name));
                self.class(&["struct"]);
            }
            Value::Map(entries) => {
                self.words(&[kind::ENVIRONMENT, 0, kind::GLOBAL_ENVIRONMENT]);
                for (key, value) in entries {
                    self.tag(key);
                    if *value == Value::Null { self.words(&[kind::NULL]) } else { self.value(value) }
                }
                // The end of its variables, no hash table and no attributes.
                self.words(&[kind::NULL; 3]);
            }
            _ => self.integers(kind::LOGICAL, &[NA_INTEGER]),
        }
    }

    fn values(&mut self, values: &[Value]) {
        self.list(values.len());
        values.iter().for_each(|value| self.value(value));
    }

    fn vector(&mut self, vector: &Vector, rows: Range<usize>, manner: Manner) {
        match (vector, manner) {
            (Vector::Logical(values), _) => self.integers(kind::LOGICAL, &values[rows]),
            (Vector::Integer(values), _) => self.integers(kind::INTEGER, &values[rows]),
            (Vector::Double(values), _) | (Vector::Date(values) | Vector::Time(values, ""), Manner::Rows) => {
                self.doubles(0, &values[rows])
            }
            (Vector::Date(days), _) => self.dates(&days[rows]),
            (Vector::Time(seconds, zone), _) => self.times(&seconds[rows], zone),
            (Vector::List(values), _) => self.values(&values[rows]),
            (Vector::Text(texts), _) => {
                self.words(&[kind::TEXT, rows.len() as u32]);
                rows.for_each(|row| self.string(texts.is_valid(row).then(|| texts.value(row))));
            }
        }
    }

    /// A column for `collect`. That joins a list into a vector unless the column is nested or its type is new to it, so
    /// a vector goes in a list that `R/transport.R` gives the vector's length.
    pub fn column(&mut self, vector: &Vector, rows: usize) {
        match vector {
            _ if rows == 0 => self.list(0),
            Vector::List(_) | Vector::Time(_, "UTC") => self.vector(vector, 0..rows, Manner::Arrow),
            _ => {
                self.words(&[kind::LIST | WITH_CLASS, 1]);
                self.vector(vector, 0..rows, Manner::Arrow);
                self.class(&["whole_column"]);
            }
        }
    }

    pub fn frame(&mut self, names: &[String], columns: &[Vector], rows: Range<usize>, manner: Manner) {
        self.words(&[kind::LIST | WITH_CLASS, columns.len() as u32]);
        columns.iter().for_each(|column| self.vector(column, rows.clone(), manner));
        self.tag("names");
        self.texts(names.iter().map(String::as_str));
        self.tag("row.names");
        self.integers(kind::INTEGER, &[NA_INTEGER, -(rows.len() as i32)]);
        self.class(&["data.frame"]);
    }
}
