use std::io::{self, Write};

use xxhash_rust::xxh3::Xxh3;

/// Counts and hashes what is written through it.
pub struct Hashing<W> {
    pub inner: W,
    pub len: u64,
    pub hash: Xxh3,
}

impl<W> Hashing<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, len: 0, hash: Xxh3::new() }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.inner.write(bytes)?;
        self.hash.update(&bytes[..len]);
        self.len += len as u64;
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// The hash of all that `reader` gives.
pub fn digest(reader: impl io::Read) -> io::Result<Xxh3> {
    let mut sink = Hashing::new(io::sink());
    io::copy(&mut io::BufReader::with_capacity(1 << 18, reader), &mut sink).map(|_| sink.hash)
}
