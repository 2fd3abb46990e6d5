//! Integers as bits.

use arrow::array::AsArray;
use arrow::compute::kernels::bitwise;
use arrow::datatypes::{Int8Type, Int16Type, Int32Type, Int64Type};
use datafusion_spark::function::bitmap;

use super::rows::rows;
use super::{Function, bind, kernel, sql};
use crate::analysis::Typed;
use crate::error::invalid;
use crate::types::Type;

macro_rules! bitwise {
    ($signature:literal, $operation:path) => {
        kernel($signature, |args| {
            let (a, b) = (args.array(0)?, args.array(1)?);
            Ok(match args.call.returns {
                Type::Byte => {
                    std::sync::Arc::new($operation(a.as_primitive::<Int8Type>(), b.as_primitive())?)
                }
                Type::Short => {
                    std::sync::Arc::new($operation(a.as_primitive::<Int16Type>(), b.as_primitive())?)
                }
                Type::Int => {
                    std::sync::Arc::new($operation(a.as_primitive::<Int32Type>(), b.as_primitive())?)
                }
                _ => std::sync::Arc::new($operation(a.as_primitive::<Int64Type>(), b.as_primitive())?),
            })
        })
    };
}

pub const FUNCTIONS: &[Function] = &[
    bitwise!("&(I, I) -> I", bitwise::bitwise_and),
    bitwise!("|(I, I) -> I", bitwise::bitwise_or),
    bitwise!("^(I, I) -> I", bitwise::bitwise_xor),
    sql("~(I)", "$1 ^ _cast_like(-1, $1)"),
    rows!("<< shiftleft(int, int) -> int", |x: i32, by: i32| x.wrapping_shl(by.cast_unsigned())),
    rows!("<< shiftleft(bigint, int) -> bigint", |x: i64, by: i32| x.wrapping_shl(by.cast_unsigned())),
    rows!(">> shiftright(int, int) -> int", |x: i32, by: i32| x.wrapping_shr(by.cast_unsigned())),
    rows!(">> shiftright(bigint, int) -> bigint", |x: i64, by: i32| x.wrapping_shr(by.cast_unsigned())),
    rows!(">>> shiftrightunsigned(int, int) -> int", |x: i32, by: i32| x
        .cast_unsigned()
        .wrapping_shr(by.cast_unsigned())
        .cast_signed()),
    rows!(">>> shiftrightunsigned(bigint, int) -> bigint", |x: i64, by: i32| x
        .cast_unsigned()
        .wrapping_shr(by.cast_unsigned())
        .cast_signed()),
    rows!("bit_count(bigint) -> int", |x: i64| x.count_ones().cast_signed()),
    sql("bit_count(boolean)", "int($1)"),
    bind("bit_get getbit(I, int)", |binder, mut args| {
        args.push(Typed::int(8 * args[0].ty.arrow().primitive_width().unwrap_or(8) as i32));
        binder.call("_bit", args)
    }),
    rows!("_bit(bigint, int, int) -> tinyint", |x: i64, position: i32, width: i32| {
        let bit = (0..width).contains(&position).then(|| (x >> position & 1) as i8);
        bit.ok_or_else(|| {
            invalid!(
                INVALID_PARAMETER_VALUE,
                "the position of a bit is from 0 to {}, and not {position}",
                width - 1
            )
        })?
    }),
    rows!("bin(bigint) -> string", |x: i64| format!("{x:b}")),
    kernel("bitmap_bit_position(bigint) -> bigint", |args| args.delegate(&bitmap::bitmap_bit_position())),
    kernel("bitmap_bucket_number(bigint) -> bigint", |args| args.delegate(&bitmap::bitmap_bucket_number())),
    kernel("bitmap_count(binary) -> bigint", |args| args.delegate(&bitmap::bitmap_count())),
];
