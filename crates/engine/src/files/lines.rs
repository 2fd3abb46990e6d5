//! Reads the lines of one split, as Hadoop does: a line ends at LF, CR or CRLF and belongs to the
//! split in which it starts, a leading byte order mark is dropped, and invalid UTF-8 becomes U+FFFD.

use std::io::{self, Read};
use std::ops::Range;

use memchr::memchr2;

use super::splits::{Split, open_text};
use super::store::Stores;
use crate::Result;
use crate::error::During;

const BLOCK_BYTES: u64 = 64 << 10;

/// Hands out a split's lines, a block of the file at a time.
pub struct LineReader {
    file: Box<dyn Read>,
    buffer: Vec<u8>,
    /// Where the buffer starts in the file.
    offset: u64,
    /// Where the next line starts in the buffer.
    start: usize,
    end: u64,
    at_end_of_file: bool,
}

impl LineReader {
    pub fn open(stores: &Stores, split: &Split) -> Result<Self> {
        // The byte before the split tells whether a line starts at its first byte.
        let offset = split.range.start.saturating_sub(1);
        let file = open_text(stores, &split.file, offset)?;
        let mut reader =
            Self { file, buffer: Vec::new(), offset, start: 0, end: split.range.end, at_end_of_file: false };
        if split.range.start > 0 {
            reader.next_line().on_path("read", &split.file.path)?;
        }
        Ok(reader)
    }

    /// About a block's worth of lines, and the bytes that they took. None are left when it is empty.
    pub fn read_block(&mut self) -> io::Result<(Vec<String>, u64)> {
        let (first, mut lines) = (self.position(), Vec::new());
        while self.position() < self.end.min(first + BLOCK_BYTES) {
            let is_first_line = self.position() == 0;
            let Some(range) = self.next_line()? else { break };
            let line = &self.buffer[range];
            let line = line.strip_prefix("\u{feff}".as_bytes()).filter(|_| is_first_line).unwrap_or(line);
            lines.push(String::from_utf8_lossy(line).into_owned());
        }
        Ok((lines, self.position() - first))
    }

    fn position(&self) -> u64 {
        self.offset + self.start as u64
    }

    /// Steps over one line and returns where its text is in the buffer.
    fn next_line(&mut self) -> io::Result<Option<Range<usize>>> {
        let mut searched = 0;
        loop {
            let rest = &self.buffer[self.start..];
            let (len, ending) = match memchr2(b'\n', b'\r', &rest[searched..]).map(|found| searched + found) {
                // A CR at the end of the buffer may be half of a CRLF.
                Some(len) if len + 1 < rest.len() || self.at_end_of_file => {
                    (len, if rest[len..].starts_with(b"\r\n") { 2 } else { 1 })
                }
                None if self.at_end_of_file && rest.is_empty() => return Ok(None),
                None if self.at_end_of_file => (rest.len(), 0),
                _ => {
                    searched = rest.len().saturating_sub(1);
                    self.fill()?;
                    continue;
                }
            };
            let line = self.start..self.start + len;
            self.start = line.end + ending;
            return Ok(Some(line));
        }
    }

    fn fill(&mut self) -> io::Result<()> {
        self.buffer.drain(..self.start);
        self.offset = self.position();
        self.start = 0;
        self.buffer.reserve(BLOCK_BYTES as usize);
        self.at_end_of_file = self.file.by_ref().take(BLOCK_BYTES).read_to_end(&mut self.buffer)? == 0;
        Ok(())
    }
}
