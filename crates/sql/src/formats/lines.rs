//! The lines of a part of a text file, and errors that say which line.

use std::io::Read;
use std::ops::Range;

use encoding_rs_io::DecodeReaderBytesBuilder;
use firesteel_engine::files::{Entry, Files, LineReader};

use super::{Options, in_file};
use crate::{Error, Result};

/// A batch ends at this many bytes of text, however few its rows.
pub const BATCH_BYTES: u64 = 8 << 20;

/// A text file, as UTF-8.
#[derive(Clone)]
pub struct Text {
    files: Files,
    pub file: Entry,
    encoding: Option<&'static encoding_rs::Encoding>,
    /// Whether bytes that are not UTF-8 become U+FFFD, as they do once the user has named the encoding.
    is_lossy: bool,
}

pub struct Lines {
    pub text: Text,
    reader: LineReader,
    repaired: String,
}

impl Text {
    pub fn new(files: &Files, file: &Entry, options: &Options) -> Self {
        Self {
            files: files.clone(),
            file: file.clone(),
            encoding: options.encoding(),
            is_lossy: options.given.encoding.is_some(),
        }
    }

    fn open(&self, offset: u64) -> firesteel_engine::Result<Box<dyn Read>> {
        let bytes = self.files.open_text(&self.file, offset)?;
        Ok(if self.encoding.is_none() {
            bytes
        } else {
            Box::new(
                DecodeReaderBytesBuilder::new()
                    .encoding(self.encoding)
                    .bom_override(true)
                    .strip_bom(true)
                    .build(bytes),
            )
        })
    }

    pub fn lines(self, range: Range<u64>) -> Result<Lines> {
        Ok(Lines {
            reader: LineReader::new(range, |offset| self.open(offset))?,
            text: self,
            repaired: String::new(),
        })
    }

    pub fn whole(&self) -> Result<String> {
        let mut bytes = Vec::new();
        self.open(0)?.read_to_end(&mut bytes).map_err(|error| in_file(&self.file, error))?;
        match str::from_utf8(&bytes) {
            Err(error) if !self.is_lossy => Err(self.not_utf8(error.valid_up_to() as u64)),
            _ => Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()),
        }
    }

    /// A task knows only where in the file it is, so it reads up to there again to count the lines.
    #[cold]
    pub fn fault(&self, offset: u64, problem: impl std::fmt::Display) -> Error {
        let count =
            |mut lines: LineReader| std::iter::from_fn(|| lines.read_line().ok().flatten().map(drop)).count();
        in_file(
            &self.file,
            format!(
                "line {}: {problem}",
                LineReader::new(0..offset + 1, |at| self.open(at)).map_or(0, count)
            ),
        )
    }

    fn not_utf8(&self, offset: u64) -> Error {
        self.fault(offset, "the text is not UTF-8; name its encoding with the option encoding, such as 'windows-1252' or 'UTF-16'")
    }
}

impl Lines {
    /// Where the next line starts, and its text.
    #[inline]
    pub fn next(&mut self) -> Result<Option<(u64, &str)>> {
        let Some((offset, bytes)) =
            self.reader.read_line().map_err(|error| in_file(&self.text.file, error))?
        else {
            return Ok(None);
        };
        match str::from_utf8(bytes) {
            // UTF-16 with no mark of its byte order looks like this.
            Ok(line)
                if offset > 0 || self.text.is_lossy || !matches!(bytes, [0, _, 0, ..] | [_, 0, _, 0, ..]) =>
            {
                Ok(Some((offset, line)))
            }
            _ if !self.text.is_lossy => Err(self.text.not_utf8(offset)),
            _ => {
                self.repaired = String::from_utf8_lossy(bytes).into_owned();
                Ok(Some((offset, &self.repaired)))
            }
        }
    }

    pub fn position(&self) -> u64 {
        self.reader.position()
    }
}
