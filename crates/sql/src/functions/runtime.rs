//! Values that come from where and when a query runs: the session, the clock, the partition and chance.
//!
//! A seed is drawn when a statement is analysed, so a task that runs again gives the same values.

use arrow::array::ArrayRef;
use datafusion_common::ScalarValue;

use super::hashes::murmur3;
use super::kernel::Args;
use super::rows::{Output, build};
use super::{Function, bind, kernel, sql};
use crate::Result;
use crate::analysis::Typed;
use crate::types::Type;
use crate::values::arrays::{Shape, natives, take};

pub const FUNCTIONS: &[Function] = &[
    bind("current_timestamp now()", |binder, _| {
        Ok(Typed::literal(ScalarValue::TimestampMicrosecond(Some(binder.now()), None), Type::Timestamp))
    }),
    sql("current_date curdate()", "date(now())"),
    sql("localtimestamp()", "cast(now() as timestamp_ntz)"),
    bind("current_timezone()", |binder, _| Ok(Typed::string(&*binder.settings().zone.name))),
    sql("current_catalog()", "'spark_catalog'"),
    bind("current_database current_schema()", |binder, _| Ok(Typed::string(binder.session().database()))),
    bind("current_user user session_user()", |_, _| {
        Ok(Typed::string(
            ["SPARK_USER", "USER"]
                .into_iter()
                .find_map(|name| std::env::var(name).ok())
                .unwrap_or("spark".into()),
        ))
    }),
    bind("input_file_name()", |binder, _| binder.input_file_name()),
    bind("_seed()", |_, _| Ok(Typed::literal(fastrand::i64(..).into(), Type::Long))),
];

pub const VOLATILE: &[Function] = &[
    kernel("spark_partition_id() -> int", |args| build(args, |_| Ok(Some(args.partition() as i32)))),
    kernel("monotonically_increasing_id() -> bigint", |args| {
        let mut state = args.state();
        let next = state.get_or_insert((args.partition() as u64) << 33);
        build(args, |_| Ok(Some(std::mem::replace(next, *next + 1).cast_signed())))
    }),
    kernel("rand random(const bigint = _seed()) -> double", |args| random(args, Random::double)),
    kernel("randn(const bigint = _seed()) -> double", |args| random(args, Random::normal)),
    sql(
        "uniform(const N, const N, const bigint = _seed())",
        "_cast_like(double($1) + (double($2) - double($1)) * rand($3), $1)",
    ),
    kernel("_uuid(bigint) -> string", |args| {
        random(args, |random| {
            uuid::Builder::from_random_bytes([(); 16].map(|()| random.bits(8) as u8)).into_uuid().to_string()
        })
    }),
    sql("uuid(const bigint = _seed())", "_uuid($1)"),
    sql("randstr(const int, const bigint = _seed())", "_random_text($2, $1)"),
    kernel("_random_text(bigint, int) -> string", |args| {
        const LETTERS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        let len = natives::<i32>(&args.arrays[1])[0];
        random(args, |random| {
            String::from_iter((0..len).map(|_| {
                char::from(LETTERS[(random.bits(32) as i32).unsigned_abs() as usize % LETTERS.len()])
            }))
        })
    }),
    sql("shuffle(array<T>, const bigint = _seed())", "_shuffle($2, $1)"),
    kernel("_shuffle(bigint, array<T>) -> array<T>", |args| {
        let (lists, mut shape, mut order) = (args.lists(1)?, Shape::new(), Vec::new());
        let mut random = fastrand::Rng::with_seed(with_random(args, |random| random.bits(63)));
        for row in 0..args.rows {
            order.extend(lists.get(row).unwrap_or_default());
            random.shuffle(&mut order[shape.end()..]);
            shape.push(order.len(), lists.get(row).is_some());
        }
        shape.finish(take(&lists.elements, order.into_iter().map(Some))?)
    }),
];

/// Spark's generator, so that a seed gives the same numbers in the same partitions.
struct Random {
    state: u64,
    spare: Option<f64>,
}

impl Random {
    fn bits(&mut self, count: u32) -> u64 {
        self.state ^= self.state << 21;
        self.state ^= self.state >> 35;
        self.state ^= self.state << 4;
        self.state & ((1 << count) - 1)
    }

    fn double(&mut self) -> f64 {
        (self.bits(26) << 27 | self.bits(27)) as f64 / (1u64 << 53) as f64
    }

    /// By the polar method, which gives two at a time.
    fn normal(&mut self) -> f64 {
        self.spare.take().unwrap_or_else(|| {
            loop {
                let (x, y) = (2.0 * self.double() - 1.0, 2.0 * self.double() - 1.0);
                let square = x * x + y * y;
                if square < 1.0 && square != 0.0 {
                    let factor = (-2.0 * libm::log(square) / square).sqrt();
                    self.spare = Some(y * factor);
                    break x * factor;
                }
            }
        })
    }
}

/// The seed is the first argument.
fn with_random<T>(args: &Args, draw: impl FnOnce(&mut Random) -> T) -> T {
    let mut state = args.state();
    let start = || {
        let seed = if args.arrays[0].is_null(0) { 0 } else { natives::<i64>(&args.arrays[0])[0] };
        let seed = seed.wrapping_add(args.partition() as i64).to_be_bytes();
        let low = murmur3(&seed, 0x3c07_4a61);
        u64::from(murmur3(&seed, low)) << 32 | u64::from(low)
    };
    let mut random = Random { state: state.unwrap_or_else(start), spare: None };
    let drawn = draw(&mut random);
    *state = Some(random.state);
    drawn
}

fn random<R: Output>(args: &Args, draw: impl Fn(&mut Random) -> R) -> Result<ArrayRef> {
    with_random(args, |random| build(args, |_| Ok(Some(draw(random)))))
}
