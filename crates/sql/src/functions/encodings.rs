//! Bytes as text, and text as bytes.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD_INDIFFERENT};
use datafusion_spark::function::{math, url};
use itertools::Itertools;

use super::rows::rows;
use super::{Function, kernel, sql, trying};
use crate::error::invalid;
use crate::{Error, Result};

/// As in MIME.
const BASE64_LINE: usize = 76;

pub const FUNCTIONS: &[Function] = &[
    rows!("hex(bigint) -> string", |number: i64| format!("{number:X}")),
    rows!("hex(binary) -> string", |bytes: &[u8]| format!("{:02X}", bytes.iter().format(""))),
    sql("hex(string)", "hex(binary($1))"),
    kernel("unhex(string) -> binary", |args| args.delegate(&math::unhex())),
    rows!("base64(binary) -> string", |bytes: &[u8]| bytes
        .chunks(BASE64_LINE / 4 * 3)
        .map(|line| STANDARD.encode(line))
        .join("\r\n")),
    rows!("unbase64(string) -> binary", |text: &str| unbase64(text, |letter| !letter
        .is_ascii_alphanumeric()
        && !"+/".contains(letter))?),
    rows!("_strict_unbase64(string) -> binary", |text: &str| unbase64(text, char::is_whitespace)?),
    rows!("_strict_unhex(string, binary) -> binary", |text: &str, bytes: Option<&[u8]>| {
        bytes.ok_or_else(|| invalid!(CONVERSION_INVALID_INPUT, "'{text}' is not hexadecimal"))?
    }),
    rows!("_no_such_format(string) -> binary", |name: &str| {
        Err::<Vec<u8>, _>(invalid!(INVALID_PARAMETER_VALUE, "'{name}' is not hex, base64 or utf-8"))?
    }),
    sql(
        "to_binary(string, const string = 'hex')",
        "case lower($2) when 'hex' then _strict_unhex($1, unhex($1)) when 'base64' then _strict_unbase64($1) \
         when 'utf-8' then binary($1) when 'utf8' then binary($1) else _no_such_format($2) end",
    ),
    trying("try_to_binary(string, const string = 'hex')", "to_binary"),
    rows!("encode(string, string) -> binary", |text: &str, charset: &str| encode(text, charset)?),
    rows!("decode(binary, string) -> string", |bytes: &[u8], charset: &str| decode(bytes, charset)?),
    super::bind("decode(any, any, any, any...)", |binder, args| {
        let branch = |pair: &[crate::analysis::Typed]| {
            Ok((binder.call("<=>", vec![args[0].clone(), pair[0].clone()])?, pair[1].clone()))
        };
        let pairs = args[1..].chunks_exact(2);
        binder.case(pairs.clone().map(branch).collect::<Result<_>>()?, pairs.remainder().first().cloned())
    }),
    // A string here is always UTF-8, so only bytes can fail these.
    rows!("is_valid_utf8(binary) -> boolean", |bytes: &[u8]| str::from_utf8(bytes).is_ok()),
    rows!("make_valid_utf8(binary) -> string", |bytes: &[u8]| String::from_utf8_lossy(bytes)),
    sql("validate_utf8(binary)", "decode($1, 'utf-8')"),
    trying("try_validate_utf8(binary)", "validate_utf8"),
    kernel("url_encode(string) -> string", |args| args.delegate(&url::url_encode())),
    kernel("url_decode(string) -> string", |args| args.delegate(&url::url_decode())),
    kernel("try_url_decode(string) -> string", |args| args.delegate(&url::try_url_decode())),
    kernel("parse_url(string, string, string...) -> string", |args| match args.call.mode {
        super::kernel::Mode::Ansi => args.delegate(&url::parse_url()),
        _ => args.delegate(&url::try_parse_url()),
    }),
    trying("try_parse_url(string, string, string...)", "parse_url"),
];

fn unbase64(text: &str, is_ignored: impl Fn(char) -> bool) -> Result<Vec<u8>> {
    let engine = base64::engine::GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        STANDARD_NO_PAD_INDIFFERENT.config().with_decode_allow_trailing_bits(true),
    );
    engine
        .decode(text.replace(is_ignored, ""))
        .map_err(|_| invalid!(CONVERSION_INVALID_INPUT, "'{text}' is not base64"))
}

fn malformed(charset: &str) -> Error {
    invalid!(MALFORMED_CHARACTER_CODING, "the value is not valid in {charset}")
}

fn encode(text: &str, charset: &str) -> Result<Vec<u8>> {
    let narrow = |limit| {
        text.chars()
            .map(|letter| u8::try_from(letter).ok().filter(|byte| *byte <= limit))
            .collect::<Option<_>>()
    };
    match &*charset.to_lowercase() {
        "utf-8" => Some(text.into()),
        "us-ascii" => narrow(0x7f),
        "iso-8859-1" => narrow(0xff),
        "utf-16" if !text.is_empty() => {
            Some([0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect())
        }
        "utf-16" | "utf-16be" => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        "utf-16le" => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        _ => return Err(Error::unsupported(format!("the charset {charset}"))),
    }
    .ok_or_else(|| malformed(charset))
}

fn decode<'a>(bytes: &'a [u8], charset: &str) -> Result<Cow<'a, str>> {
    let (encoding, bytes) = match (&*charset.to_lowercase(), bytes) {
        ("iso-8859-1", _) => return Ok(encoding_rs::mem::decode_latin1(bytes)),
        ("us-ascii", _) if !bytes.is_ascii() => return Err(malformed(charset)),
        ("utf-8" | "us-ascii", _) => (encoding_rs::UTF_8, bytes),
        ("utf-16", [0xff, 0xfe, rest @ ..]) | ("utf-16le", rest) => (encoding_rs::UTF_16LE, rest),
        ("utf-16", [0xfe, 0xff, rest @ ..]) | ("utf-16" | "utf-16be", rest) => (encoding_rs::UTF_16BE, rest),
        _ => return Err(Error::unsupported(format!("the charset {charset}"))),
    };
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(|| malformed(charset))
}
