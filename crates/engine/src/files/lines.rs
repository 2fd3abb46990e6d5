//! Reads the lines of one split, as Hadoop does: a line ends at LF, CR or CRLF and belongs to the
//! split in which it starts, a leading byte order mark is dropped, and invalid UTF-8 becomes U+FFFD.

use std::io::{self, Read};
use std::mem;
use std::ops::Range;

use memchr::memchr2;

use crate::Result;

const BLOCK_BYTES: u64 = 64 << 10;

/// Hands out the lines that start within a range of a file's bytes.
///
/// ```
/// let mut lines = firesteel_engine::files::LineReader::new(3..9, |at| Ok(Box::new(&b"one\r\ntwo\nthree"[at as usize..])))?;
/// assert_eq!(lines.read_line()?, Some((5, &b"two"[..])));
/// assert_eq!(lines.read_line()?, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct LineReader {
    file: Box<dyn Read>,
    buffer: Vec<u8>,
    /// Where the buffer starts in the file.
    offset: u64,
    /// Where the next line starts in the buffer.
    start: usize,
    /// Whether the next line began before the range.
    is_in_line: bool,
    end: u64,
    at_end_of_file: bool,
}

impl LineReader {
    /// `open` gives the file's bytes from an offset.
    pub fn new(range: Range<u64>, open: impl FnOnce(u64) -> Result<Box<dyn Read>>) -> Result<Self> {
        // The byte before the range tells whether a line starts at its first byte.
        let (offset, is_in_line) = (range.start.saturating_sub(1), range.start > 0);
        let file = open(offset)?;
        Ok(Self {
            file,
            buffer: Vec::new(),
            offset,
            start: 0,
            is_in_line,
            end: range.end,
            at_end_of_file: false,
        })
    }

    /// Where the next line starts, and its bytes without their ending.
    pub fn read_line(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        if mem::take(&mut self.is_in_line) {
            self.next_line()?;
        }
        let position = self.position();
        if position >= self.end {
            return Ok(None);
        }
        Ok(self.next_line()?.map(|range| {
            let line = &self.buffer[range];
            (position, line.strip_prefix("\u{feff}".as_bytes()).filter(|_| position == 0).unwrap_or(line))
        }))
    }

    /// About a block's worth of lines, and the bytes that they took. None are left when it is empty.
    pub(crate) fn read_block(&mut self) -> io::Result<(Vec<String>, u64)> {
        let (first, mut lines) = (self.position(), Vec::new());
        while self.position() < first + BLOCK_BYTES
            && let Some((_, line)) = self.read_line()?
        {
            lines.push(String::from_utf8_lossy(line).into_owned());
        }
        Ok((lines, self.position() - first))
    }

    /// How far into the file it has read.
    pub fn position(&self) -> u64 {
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
