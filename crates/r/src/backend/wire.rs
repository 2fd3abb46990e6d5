//! SparkR's wire format. Numbers are big-endian, and most values follow a one-letter tag.

use std::io::{self, BufWriter, Read, Write};

use bytes::{Buf, BufMut, Bytes};
use firesteel_sql::arrow::datatypes::Date32Type;
use firesteel_telemetry::secrets::redacted;

use super::Value;
use crate::values::Stream;
use crate::{Error, Result};

/// Lists within lists. Calls need three or four levels, and each takes stack.
pub const MAX_NESTING: usize = 64;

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
            b'D' => self
                .text()?
                .parse()
                .map_or(Value::Null, |date| Value::Date(Date32Type::from_naive_date(date))),
            b't' => Some(self.double()?).filter(|seconds| !seconds.is_nan()).map_or(Value::Null, Value::Time),
            b'a' => Value::List(self.array(depth)?),
            b'l' | b's' => Value::List(self.sequence(None, depth)?),
            b'e' => Value::Map(self.map(depth)?),
            b'j' => Value::Object(self.text()?),
            _ => return Err(malformed()),
        })
    }
}

/// Columns follow their tag as they are serialised, so R reads meanwhile, and neither side holds all their bytes.
pub fn reply(mut socket: impl Write, outcome: Result<Value>) -> io::Result<()> {
    let mut head = 0i32.to_be_bytes().to_vec();
    let value = match outcome.and_then(|value| put_value(&mut head, &value).map(|()| value)) {
        Ok(value) => value,
        Err(error) => return socket.write_all(&failure(&redacted(&error.as_exception()))),
    };
    socket.write_all(&head)?;
    let Value::Columns(vectors, rows) = value else { return Ok(()) };
    let mut stream = Stream::new(BufWriter::with_capacity(1 << 16, socket));
    stream.list(vectors.len());
    vectors.iter().for_each(|vector| stream.column(vector, rows));
    stream.flush()
}

fn failure(message: &str) -> Vec<u8> {
    [(-1i32).to_be_bytes().into(), with_length(message.as_bytes()).unwrap_or(vec![0; 4])].concat()
}

/// Bytes with no tag.
pub fn with_length(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut output = Vec::new();
    put_bytes(&mut output, bytes).map(|()| output)
}

fn put_len(output: &mut Vec<u8>, len: usize) -> Result<()> {
    output.put_i32(len.try_into().map_err(|_| Error::TooLarge)?);
    Ok(())
}

fn put_bytes(output: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    put_len(output, bytes.len()).map(|()| output.put_slice(bytes))
}

/// R's strings cannot hold a NUL, so one ends at its first.
fn put_text(output: &mut Vec<u8>, text: &str) -> Result<()> {
    put_bytes(output, text.split('\0').next().unwrap_or_default().as_bytes())
}

fn put_value(output: &mut Vec<u8>, value: &Value) -> Result<()> {
    output.put_slice(match value {
        Value::Null => b"n",
        Value::Bool(_) => b"b",
        Value::Int(_) => b"i",
        Value::Double(_) => b"d",
        Value::Text(_) => b"c",
        Value::Raw(_) => b"r",
        Value::Date(_) => b"D",
        Value::Time(_) => b"t",
        Value::List(_) => b"l",
        Value::Map(_) => b"e",
        Value::Object(_) => b"j",
        Value::Struct(_) => b"s",
        Value::Integers(..) => b"a",
        Value::Doubles(_) => b"ad",
        Value::Columns(..) => b"x",
    });
    match value {
        Value::Columns(_, rows) if i32::try_from(*rows).is_err() => return Err(Error::TooLarge),
        Value::Null | Value::Columns(..) => {}
        Value::Bool(value) => output.put_i32((*value).into()),
        Value::Int(value) => output.put_i32(*value),
        Value::Double(value) | Value::Time(value) => output.put_f64(*value),
        Value::Date(days) => {
            put_text(output, &Date32Type::to_naive_date_opt(*days).ok_or(Error::TooLarge)?.to_string())?
        }
        Value::Text(text) | Value::Object(text) => put_text(output, text)?,
        Value::Raw(bytes) => put_bytes(output, bytes)?,
        Value::List(values) => {
            put_len(output, values.len())?;
            values.iter().try_for_each(|value| put_value(output, value))?;
        }
        Value::Map(entries) => {
            put_len(output, entries.len())?;
            entries
                .iter()
                .try_for_each(|(key, value)| put_text(output, key).and_then(|()| put_value(output, value)))?;
        }
        Value::Struct(members) => {
            let (names, values) =
                members.iter().map(|(name, value)| (name.clone().into(), value.clone())).unzip();
            [names, values].into_iter().try_for_each(|list| put_value(output, &Value::List(list)))?;
        }
        Value::Integers(tag, values) => {
            output.put_u8(*tag);
            put_len(output, values.len())?;
            values.iter().for_each(|value| output.put_i32(*value));
        }
        Value::Doubles(values) => {
            put_len(output, values.len())?;
            values.iter().for_each(|value| output.put_f64(*value));
        }
    }
    Ok(())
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
        fn a_damaged_request_costs_no_panic_and_little_memory(
            edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), prop::sample::select(&b"\x7f\xffalesnD"[..])]), 1..6),
        ) {
            let mut argument = b"l\0\0\0\x04ai\0\0\0\x01\0\0\0\x07r\0\0\0\x02abD\0\0\0\x0b2024-02-29\0\
                e\0\0\0\x01c\0\0\0\x01\0\0\0\x02k\0\0\0\0\x01n".to_vec();
            prop_assert!(call_with(&argument).is_ok());
            edits.iter().for_each(|(place, byte)| *place.get_mut(&mut argument) = *byte);
            let read = || drop((call_with(&argument), read_message(&mut &argument[..])));
            prop_assert!(allocation_counter::measure(read).bytes_max < 1 << 16);
        }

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
