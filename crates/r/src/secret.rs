use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use subtle::ConstantTimeEq;
use uuid::Uuid;

/// R sends the secret as soon as it has connected.
const PATIENCE: Duration = Duration::from_secs(10);

/// What R must send first on each socket. Any local process can connect to a loopback port.
#[derive(Clone)]
pub struct Secret(String);

impl Secret {
    pub fn generate() -> Self {
        Self(Uuid::new_v4().simple().to_string())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// As [`is_sent_on`](Self::is_sent_on), and tells SparkR the outcome.
    pub fn greets(&self, mut stream: &TcpStream) -> io::Result<bool> {
        stream.set_nodelay(true)?;
        let is_known = self.is_sent_on(stream);
        stream.write_all(if is_known { b"\0\0\0\x02ok" } else { b"\0\0\0\x03err" }).map(|()| is_known)
    }

    /// Reads a length and that many bytes, and tells whether they are the secret. SparkR adds a NUL.
    pub fn is_sent_on(&self, mut stream: &TcpStream) -> bool {
        let mut read = || {
            stream.set_read_timeout(Some(PATIENCE)).ok()?;
            let mut len = [0; 4];
            stream.read_exact(&mut len).ok()?;
            let mut text =
                vec![0; Some(u32::from_be_bytes(len) as usize).filter(|len| *len <= self.0.len() + 1)?];
            stream.read_exact(&mut text).ok()?;
            stream.set_read_timeout(None).ok()?;
            Some(text)
        };
        read().is_some_and(|text| text.strip_suffix(&[0]).unwrap_or(&text).ct_eq(self.0.as_bytes()).into())
    }
}
