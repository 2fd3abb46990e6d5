//! SparkR's wire format. Numbers are big-endian, and most values follow a one-letter tag.

use std::io::{self, Read};

use bytes::{Buf, BufMut, Bytes};

use crate::{Error, Result};

/// Lists within lists. Calls need three or four levels, and each takes stack.
const MAX_NESTING: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i32),
    Double(f64),
    Text(String),
    Raw(Bytes),
    /// `yyyy-mm-dd`.
    Date(String),
    /// Seconds since 1970.
    Time(f64),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    /// An object's id.
    Object(String),
}

impl Value {
    /// A scalar as the JVM would print it, which is how settings are stored.
    pub fn to_text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Bool(value) => Some(value.to_string()),
            Self::Int(value) => Some(value.to_string()),
            Self::Double(value) => Some(value.to_string()),
            _ => None,
        }
    }
}

macro_rules! into_value {
    ($($type:ty: $convert:expr;)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )*};
}

into_value! {
    (): |()| Self::Null;
    bool: Self::Bool;
    String: Self::Text;
    usize: |count| i32::try_from(count).map_or(Self::Double(count as f64), Self::Int);
}

pub struct Request {
    pub is_static: bool,
    /// A class's name or an object's id.
    pub target: String,
    pub method: String,
    pub arguments: Vec<Value>,
}

/// Reads a length and that many bytes. Memory grows as they arrive, not as the length claims.
pub fn read_message(stream: &mut impl Read) -> io::Result<Bytes> {
    let (mut len, mut message) = ([0; 4], Vec::new());
    stream.read_exact(&mut len)?;
    let len = u32::from_be_bytes(len);
    if stream.take(len.into()).read_to_end(&mut message)? < len as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(message.into())
}

impl Request {
    pub fn decode(message: Bytes) -> Result<Self> {
        let mut input = Decoder(message);
        let (is_static, target, method) = (input.int()? != 0, input.text()?, input.text()?);
        let arguments = input.sequence(None, 0)?;
        if input.0.has_remaining() {
            Err(malformed())
        } else {
            Ok(Self { is_static, target, method, arguments })
        }
    }
}

fn malformed() -> Error {
    Error::BadCall("SparkR sent a malformed request, as it does for a vector that holds NA or dates".into())
}

struct Decoder(Bytes);

impl Decoder {
    fn int(&mut self) -> Result<i32> {
        self.0.try_get_i32().map_err(|_| malformed())
    }

    fn double(&mut self) -> Result<f64> {
        self.0.try_get_f64().map_err(|_| malformed())
    }

    fn tag(&mut self) -> Result<u8> {
        self.0.try_get_u8().map_err(|_| malformed())
    }

    /// A count of things that each take at least a byte.
    fn len(&mut self) -> Result<usize> {
        usize::try_from(self.int()?).ok().filter(|len| *len <= self.0.len()).ok_or_else(malformed)
    }

    fn bytes(&mut self) -> Result<Bytes> {
        let len = self.len()?;
        Ok(self.0.split_to(len))
    }

    /// R's strings come with a final NUL. Ours go without.
    fn text(&mut self) -> Result<String> {
        let bytes = self.bytes()?;
        Ok(String::from_utf8_lossy(bytes.strip_suffix(&[0]).ok_or_else(malformed)?).into_owned())
    }

    /// A count and the elements, each with a tag of its own unless they share one.
    fn sequence(&mut self, shared_tag: Option<u8>, depth: usize) -> Result<Vec<Value>> {
        if depth > MAX_NESTING {
            return Err(Error::BadCall(format!("a value is nested more than {MAX_NESTING} deep")));
        }
        let element = |input: &mut Self| {
            let tag = shared_tag.map_or_else(|| input.tag(), Ok)?;
            input.value(tag, depth + 1)
        };
        (0..self.len()?).map(|_| element(self)).collect()
    }

    fn array(&mut self, depth: usize) -> Result<Vec<Value>> {
        match self.tag()? {
            // Nulls take no bytes, so an array of them could claim any length.
            b'n' => Err(malformed()),
            tag => self.sequence(Some(tag), depth),
        }
    }

    fn map(&mut self, depth: usize) -> Result<Vec<(String, Value)>> {
        if self.int()? == 0 {
            return Ok(Vec::new());
        }
        let (keys, values) = (self.array(depth)?, self.sequence(None, depth)?);
        keys.iter()
            .zip(values)
            .map(|(key, value)| Ok((key.to_text().ok_or_else(malformed)?, value)))
            .collect()
    }

    fn value(&mut self, tag: u8, depth: usize) -> Result<Value> {
        Ok(match tag {
            b'n' => Value::Null,
            b'b' => Value::Bool(self.int()? != 0),
            b'i' => Value::Int(self.int()?),
            b'd' => Value::Double(self.double()?),
            b'c' => Value::Text(self.text()?),
            b'r' => Value::Raw(self.bytes()?),
            b'D' => Value::Date(self.text()?),
            b't' => Value::Time(self.double()?),
            b'a' => Value::List(self.array(depth)?),
            b'l' | b's' => Value::List(self.sequence(None, depth)?),
            b'e' => Value::Map(self.map(depth)?),
            b'j' => Value::Object(self.text()?),
            _ => return Err(malformed()),
        })
    }
}

pub fn success(value: &Value) -> Result<Vec<u8>> {
    let mut reply = 0i32.to_be_bytes().to_vec();
    put_value(&mut reply, value);
    if i32::try_from(reply.len()).is_ok() { Ok(reply) } else { Err(Error::TooLarge) }
}

pub fn failure(message: &str) -> Vec<u8> {
    [&(-1i32).to_be_bytes()[..], &text(message)].concat()
}

/// A string with no tag.
pub fn text(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    put_bytes(&mut bytes, text.as_bytes());
    bytes
}

fn put_bytes(output: &mut Vec<u8>, bytes: &[u8]) {
    output.put_u32(bytes.len() as u32);
    output.put_slice(bytes);
}

fn put_value(output: &mut Vec<u8>, value: &Value) {
    output.put_u8(match value {
        Value::Null => b'n',
        Value::Bool(_) => b'b',
        Value::Int(_) => b'i',
        Value::Double(_) => b'd',
        Value::Text(_) => b'c',
        Value::Raw(_) => b'r',
        Value::Date(_) => b'D',
        Value::Time(_) => b't',
        Value::List(_) => b'l',
        Value::Map(_) => b'e',
        Value::Object(_) => b'j',
    });
    match value {
        Value::Null => {}
        Value::Bool(value) => output.put_i32((*value).into()),
        Value::Int(value) => output.put_i32(*value),
        Value::Double(value) | Value::Time(value) => output.put_f64(*value),
        Value::Text(text) | Value::Date(text) | Value::Object(text) => put_bytes(output, text.as_bytes()),
        Value::Raw(bytes) => put_bytes(output, bytes),
        Value::List(values) => {
            output.put_u32(values.len() as u32);
            values.iter().for_each(|value| put_value(output, value));
        }
        Value::Map(entries) => {
            output.put_u32(entries.len() as u32);
            for (key, value) in entries {
                put_bytes(output, key.as_bytes());
                put_value(output, value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A static call of `C.m` with one argument.
    fn call_with(argument: &[u8]) -> Result<Request> {
        Request::decode([b"\0\0\0\x01\0\0\0\x02C\0\0\0\0\x02m\0\0\0\0\x01", argument].concat().into())
    }

    #[test]
    fn a_vector_whose_na_was_left_out_is_refused() {
        assert_eq!(
            call_with(b"ai\0\0\0\x01\0\0\0\x07").unwrap().arguments,
            [Value::List(vec![Value::Int(7)])]
        );
        assert!(
            call_with(b"ai\0\0\0\x02\0\0\0\x07").is_err_and(|error| error.to_string().contains("holds NA"))
        );
    }

    #[test]
    fn deep_nesting_is_refused_before_the_stack_runs_out() {
        let error = call_with(&b"l\0\0\0\x01".repeat(100_000)).err().unwrap();
        assert_eq!(error.to_string(), "a value is nested more than 64 deep");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 2000, ..Default::default() })]

        #[test]
        fn no_request_that_is_accepted_can_be_cut_short(
            argument in prop::collection::vec(prop::sample::select(&b"\0\0\0\0\0\0\0\0\x01\x02nbidcralej"[..]), 0..12),
        ) {
            if call_with(&argument).is_ok() {
                prop_assert!(call_with(&argument[..argument.len() - 1]).is_err());
            }
        }
    }
}
