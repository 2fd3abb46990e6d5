//! The options of readers and writers. One that is not known is refused, since to ignore it could change the data.

use std::str::FromStr;

use firesteel_engine::Compression;
use firesteel_engine::files::Entry;
use serde::{Deserialize, Serialize};

use crate::error::{invalid, suggestion};
use crate::values::time::Zone;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Parquet,
    Orc,
    Csv,
    Json,
    Text,
}

/// What becomes of a record that does not fit the schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Misfits {
    #[default]
    Fail,
    Null,
    Drop,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub format: Format,
    pub zone: Zone,
    pub given: Given,
}

/// None, false and 0 are the defaults.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Given {
    pub compression: Option<String>,
    pub base_path: Option<String>,
    pub name_pattern: Option<String>,
    pub is_recursive: bool,
    pub merges_schemas: bool,
    pub overwrite_mode: Option<String>,
    pub encoding: Option<String>,
    pub is_multi_line: bool,
    pub line_end: Option<String>,
    pub misfits: Misfits,
    pub corrupt_column: Option<String>,
    pub date_pattern: Option<String>,
    pub timestamp_pattern: Option<String>,
    pub local_pattern: Option<String>,
    pub infers_types: bool,
    pub writes_nulls: bool,
    pub has_header: bool,
    pub fills_short_rows: bool,
    pub max_columns: Option<usize>,
    pub skipped_lines: usize,
    pub separator: Option<String>,
    /// Within, none means that there is no such character.
    pub quote: Option<Option<u8>>,
    pub escape: Option<Option<u8>>,
    pub comment: Option<u8>,
    pub null: Option<String>,
    pub empty: Option<String>,
    pub nan: Option<String>,
    pub quotes_all: bool,
    pub trims_start: Option<bool>,
    pub trims_end: Option<bool>,
    pub primitives_are_strings: bool,
}

type Setter = fn(&mut Given, &str) -> Option<()>;

macro_rules! set {
    ($field:ident = $parse:expr) => {
        |given, text| ($parse)(text).map(|value| given.$field = value)
    };
}

/// The names of an option, the formats that have it, and what it sets.
const OPTIONS: &[(&str, &str, Setter)] = &[
    ("compression codec", "", set!(compression = |text: &str| Some(Some(text.to_lowercase())))),
    ("basePath", "", set!(base_path = text)),
    ("pathGlobFilter", "", set!(name_pattern = text)),
    ("recursiveFileLookup", "", set!(is_recursive = truth)),
    ("partitionOverwriteMode", "", set!(overwrite_mode = text)),
    ("mergeSchema", "", set!(merges_schemas = truth)),
    (
        "encoding charset",
        "csv json text",
        set!(
            encoding =
                |text: &str| encoding_rs::Encoding::for_label(text.as_bytes()).map(|_| Some(text.to_owned()))
        ),
    ),
    ("multiLine wholetext", "csv json text", set!(is_multi_line = truth)),
    (
        "lineSep",
        "csv json text",
        set!(line_end = |end: &str| ["\n", "\r\n", "\r"].contains(&end).then(|| Some(end.to_owned()))),
    ),
    ("mode", "csv json", set!(misfits = misfits)),
    ("columnNameOfCorruptRecord", "csv json", set!(corrupt_column = text)),
    ("dateFormat", "csv json", set!(date_pattern = text)),
    ("timestampFormat", "csv json", set!(timestamp_pattern = text)),
    ("timestampNTZFormat", "csv json", set!(local_pattern = text)),
    ("inferSchema", "csv json", set!(infers_types = truth)),
    // All rows are read to infer types, and values may be of any length.
    ("samplingRatio maxCharsPerColumn", "csv json", |_, _| Some(())),
    ("ignoreNullFields", "json", set!(writes_nulls = |text| truth(text).map(|ignores| !ignores))),
    ("primitivesAsString", "json", set!(primitives_are_strings = truth)),
    ("header", "csv", set!(has_header = truth)),
    ("fill", "csv", set!(fills_short_rows = truth)),
    ("maxColumns", "csv", set!(max_columns = |text: &str| text.parse().ok().map(Some))),
    ("skipRows", "csv", set!(skipped_lines = |text: &str| text.parse().ok())),
    (
        "sep delimiter",
        "csv",
        set!(separator = |text: &str| Some(Some(text.replace("\\t", "\t"))).filter(|_| !text.is_empty())),
    ),
    ("quote", "csv", set!(quote = |text| letter(text).map(Some))),
    ("escape", "csv", set!(escape = |text| letter(text).map(Some))),
    ("comment", "csv", set!(comment = letter)),
    ("nullValue", "csv", set!(null = text)),
    ("emptyValue", "csv", set!(empty = text)),
    ("nanValue", "csv", set!(nan = text)),
    ("quoteAll", "csv", set!(quotes_all = truth)),
    ("ignoreLeadingWhiteSpace", "csv", set!(trims_start = |text| truth(text).map(Some))),
    ("ignoreTrailingWhiteSpace", "csv", set!(trims_end = |text| truth(text).map(Some))),
];

/// Spark's other options, by format. Those with a dot in their names are settings of Hadoop's.
const UNSUPPORTED: [(&str, &str); 5] = [
    ("", "ignoreCorruptFiles ignoreMissingFiles maxRecordsPerFile modifiedAfter modifiedBefore paths"),
    ("csv json", "enableDateTimeParsingFallback locale singleVariantColumn"),
    (
        "csv",
        "charToEscapeQuoteEscaping enforceSchema escapeQuotes extension negativeInf positiveInf preferDate unescapedQuoteHandling",
    ),
    (
        "json",
        "allowBackslashEscapingAnyCharacter allowComments allowNonNumericNumbers allowNumericLeadingZeros allowSingleQuotes \
    allowUnquotedControlChars allowUnquotedFieldNames dropFieldIfAllNull inferTimestamp prefersDecimal pretty",
    ),
    ("parquet", "datetimeRebaseMode int96RebaseMode"),
];

/// Whether Spark would pass over this option of a reader or a writer, which here is refused as a likely mistake.
pub fn is_meaningless(format: &str, option: &str) -> bool {
    let all = OPTIONS
        .iter()
        .map(|(names, formats, _)| (*formats, *names))
        .chain(UNSUPPORTED)
        .chain([("", "path timeZone")]);
    let mut names = all
        .filter(|(formats, _)| formats.is_empty() || formats.contains(&format.to_lowercase()))
        .flat_map(|(_, names)| names.split(' '));
    !option.contains('.') && !names.any(|name| name.eq_ignore_ascii_case(option))
}

fn text(text: &str) -> Option<Option<String>> {
    Some(Some(text.to_owned()))
}

fn truth(text: &str) -> Option<bool> {
    text.to_lowercase().parse().ok()
}

fn letter(text: &str) -> Option<Option<u8>> {
    (text.len() <= 1).then(|| text.bytes().next().filter(|letter| *letter != 0))
}

fn misfits(text: &str) -> Option<Misfits> {
    let modes =
        [("failfast", Misfits::Fail), ("permissive", Misfits::Null), ("dropmalformed", Misfits::Drop)];
    modes.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|(_, mode)| mode)
}

impl Format {
    pub fn name(self) -> &'static str {
        ["parquet", "orc", "csv", "json", "text"][self as usize]
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Parquet, Self::Orc, Self::Csv, Self::Json, Self::Text];
        all.into_iter()
            .find(|format| format.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::unsupported(format!("the format {name}")))
    }
}

impl Options {
    /// The `path` among them is the caller's.
    pub fn new(format: Format, pairs: &[(String, String)], zone: &Zone) -> Result<Self> {
        let mut options = Self { format, zone: zone.clone(), given: Given::default() };
        let known =
            OPTIONS.iter().filter(|(_, formats, _)| formats.is_empty() || formats.contains(format.name()));
        let known = known.flat_map(|(names, _, set)| names.split(' ').map(move |name| (name, set)));
        for (key, value) in pairs.iter().filter(|(key, _)| !key.eq_ignore_ascii_case("path")) {
            if key.eq_ignore_ascii_case("timeZone") {
                options.zone = Zone::parse(value)?;
                continue;
            }
            let Some((_, set)) = known.clone().find(|(name, _)| name.eq_ignore_ascii_case(key)) else {
                let hint = suggestion(key, known.clone().map(|(name, _)| name));
                return Err(Error::other(format!(
                    "the option {key} is not supported for {}{hint}",
                    format.name()
                )));
            };
            set(&mut options.given, value)
                .ok_or_else(|| invalid!(INVALID_OPTIONS, "the option {key} cannot be {value:?}"))?;
        }
        Ok(options)
    }

    /// Whether a task can start reading in the middle of the file.
    pub fn can_split(&self, file: &Entry) -> Result<bool> {
        let Given { is_multi_line, skipped_lines, .. } = self.given;
        let is_plain = !is_multi_line && skipped_lines == 0 && self.encoding().is_none();
        Ok(matches!(self.format, Format::Parquet | Format::Orc)
            || is_plain && Compression::of(&file.path)?.is_none())
    }

    /// Unless it is UTF-8.
    pub fn encoding(&self) -> Option<&'static encoding_rs::Encoding> {
        encoding_rs::Encoding::for_label(self.given.encoding.as_ref()?.as_bytes())
            .filter(|encoding| *encoding != encoding_rs::UTF_8)
    }

    pub fn corrupt_column(&self) -> &str {
        self.given.corrupt_column.as_deref().unwrap_or("_corrupt_record")
    }
}
