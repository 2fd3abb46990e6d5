//! Digests, and Spark's own `hash`.

use arrow::array::{Array, ArrayRef, AsArray};
use datafusion_spark::function::hash;
use itertools::Itertools;
use md5::{Digest, Md5};

use super::conditions::normal;
use super::rows::rows;
use super::{Function, kernel};
use crate::types::Type;
use crate::values::arrays::{Lists, natives, of_natives};
use crate::{Error, Result};

const SEED: u32 = 42;

pub const FUNCTIONS: &[Function] = &[
    rows!("md5(binary) -> string", |bytes: &[u8]| format!("{:02x}", Md5::digest(bytes).iter().format(""))),
    kernel("sha sha1(binary) -> string", |args| args.delegate(&hash::sha1())),
    kernel("sha2(binary, int) -> string", |args| args.delegate(&hash::sha2())),
    kernel("crc32(binary) -> bigint", |args| args.delegate(&hash::crc32())),
    kernel("xxhash64(any, any...) -> bigint", |args| args.delegate(&hash::xxhash64())),
    kernel("hash(any, any...) -> int", |args| {
        let hashers = args
            .all()?
            .iter()
            .zip(&args.call.args)
            .map(|(array, ty)| hasher(&normal(array, ty)?, ty))
            .collect::<Result<Vec<_>>>()?;
        let hash = |row| hashers.iter().fold(SEED, |seed, hash| hash(row, seed)).cast_signed();
        of_natives(Vec::from_iter((0..args.rows).map(hash)), None, &Type::Int)
    }),
];

/// Takes a row and a seed.
type Hasher = Box<dyn Fn(usize, u32) -> u32>;

fn hasher(array: &ArrayRef, ty: &Type) -> Result<Hasher> {
    macro_rules! number {
        ($native:ty, |$value:ident| $bytes:expr) => {{
            let values = natives::<$native>(array);
            Box::new(move |row, seed| {
                let $value = values[row];
                murmur3(&$bytes, seed)
            })
        }};
    }
    let own = array.clone();
    let hash: Hasher = match ty {
        Type::Null => Box::new(|_, seed| seed),
        Type::Boolean => {
            Box::new(move |row, seed| murmur3(&i32::from(own.as_boolean().value(row)).to_le_bytes(), seed))
        }
        Type::Byte => number!(i8, |value| i32::from(value).to_le_bytes()),
        Type::Short => number!(i16, |value| i32::from(value).to_le_bytes()),
        Type::Int | Type::Float | Type::Date | Type::YearMonth(..) => {
            number!(i32, |value| value.to_le_bytes())
        }
        Type::Long | Type::Double | Type::Timestamp | Type::TimestampNtz | Type::DayTime(..) => {
            number!(i64, |value| value.to_le_bytes())
        }
        Type::Decimal(..=18, _) => number!(i128, |value| (value as i64).to_le_bytes()),
        Type::Decimal(..) => number!(i128, |value| value.to_be_bytes()
            [(value.leading_zeros().max(value.leading_ones()) as usize - 1) / 8..]),
        Type::String => Box::new(move |row, seed| murmur3(own.as_string_view().value(row).as_bytes(), seed)),
        Type::Binary => Box::new(move |row, seed| murmur3(own.as_binary_view().value(row), seed)),
        Type::Array(element) => {
            let lists = Lists::new(array)?;
            let hash = hasher(&lists.elements, element)?;
            Box::new(move |row, seed| {
                lists.get(row).unwrap_or_default().fold(seed, |seed, element| hash(element, seed))
            })
        }
        Type::Struct(fields) => {
            let members = array
                .as_struct()
                .columns()
                .iter()
                .zip(fields)
                .map(|(member, field)| hasher(member, &field.ty));
            let members = members.collect::<Result<Vec<_>>>()?;
            Box::new(move |row, seed| members.iter().fold(seed, |seed, hash| hash(row, seed)))
        }
        Type::Map(..) | Type::CalendarInterval => {
            return Err(Error::unsupported(format!("the hash of {}", ty.sql())));
        }
    };
    let array = array.clone();
    Ok(Box::new(move |row, seed| if array.is_null(row) { seed } else { hash(row, seed) }))
}

/// Murmur3, but as in Spark each byte after the last whole word is mixed in as a word of its own.
pub fn murmur3(bytes: &[u8], seed: u32) -> u32 {
    let (words, tail) = bytes.as_chunks::<4>();
    let words = words
        .iter()
        .map(|word| u32::from_le_bytes(*word))
        .chain(tail.iter().map(|byte| i32::from(byte.cast_signed()).cast_unsigned()));
    let mix = |hash: u32, word: u32| {
        let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    };
    let hash = words.fold(seed, mix) ^ bytes.len() as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}
