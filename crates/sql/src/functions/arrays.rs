//! Arrays. Most kernels only choose which elements go where, and Arrow moves them.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, new_null_array};
use arrow::compute::interleave;
use arrow::row::{RowConverter, Rows, SortField};
use foldhash::HashSet;
use itertools::Itertools;

use super::conditions::{comparator, normal};
use super::kernel::{Args, Mode};
use super::rows::{Elements, Input, build, rows};
use super::{Function, bind, kernel, sql, trying};
use crate::Result;
use crate::error::{bad_value, invalid};
use crate::types::Type;
use crate::values::arrays::{Lists, Shape, check_len, take};

/// One of a kernel's sources, and a place in it.
pub type Pick = (usize, usize);

pub const FUNCTIONS: &[Function] = &[
    kernel("array(T...) -> array<T>", |args| {
        gather(args, &args.all()?, |row, picks| {
            picks.extend((0..args.arrays.len()).map(|source| (source, row)));
            Ok(true)
        })
    }),
    kernel("array_size(array<T>) -> int", |args| size(args, None)),
    kernel("size cardinality(array<T>) -> int", |args| {
        size(args, (args.call.mode == Mode::Legacy).then_some(-1))
    }),
    sql("size cardinality(map<K, V>)", "size(map_entries($1))"),
    kernel("_index(array<T>, int) -> T", |args| element(args, |index, _| Ok(index))),
    trying("get(array<T>, int)", "_index"),
    kernel("element_at(array<T>, int) -> T", |args| element(args, position)),
    bind("try_element_at(any, any)", |binder, args| binder.leniently().call("element_at", args)),
    kernel("slice(array<T>, int, int) -> array<T>", |args| {
        let (lists, mut starts, mut lens) =
            (args.lists(0)?, i32::column(args, &mut 1), i32::column(args, &mut 2));
        gather(args, std::slice::from_ref(&lists.elements), |row, picks| {
            let (Some(range), Some(start), Some(len)) =
                (lists.get(row), i32::read(&mut starts, row)?, i32::read(&mut lens, row)?)
            else {
                return Ok(false);
            };
            let len = usize::try_from(len)
                .map_err(|_| invalid!(INVALID_PARAMETER_VALUE, "the length of a slice cannot be {len}"))?;
            let skipped = usize::try_from(position(start.into(), range.len())?).unwrap_or(usize::MAX);
            picks.extend(range.skip(skipped).take(len).map(|element| (0, element)));
            Ok(true)
        })
    }),
    kernel("concat(array<T>, array<T>...) -> array<T>", |args| {
        let lists = (0..args.arrays.len()).map(|index| args.lists(index)).collect::<Result<Vec<_>>>()?;
        gather(args, &Vec::from_iter(lists.iter().map(|lists| lists.elements.clone())), |row, picks| {
            Ok(lists.iter().enumerate().all(|(source, lists)| {
                lists.get(row).map(|range| picks.extend(range.map(|element| (source, element)))).is_some()
            }))
        })
    }),
    kernel("flatten(array<array<T>>) -> array<T>", |args| {
        let outer = args.lists(0)?;
        let inner = Lists::new(&outer.elements)?;
        gather(args, std::slice::from_ref(&inner.elements), |row, picks| {
            let add =
                |part| inner.get(part).map(|range| picks.extend(range.map(|element| (0, element)))).is_some();
            Ok(outer.get(row).is_some_and(|mut parts| parts.all(add)))
        })
    }),
    kernel("reverse(array<T>) -> array<T>", |args| reorder(args, |elements| elements.reverse())),
    kernel("sort_array(array<T>, const boolean = true) -> array<T>", |args| {
        let (elements, is_ascending) = (args.lists(0)?.elements, args.arrays[1].as_boolean().value(0));
        let compare = comparator(&elements, &elements, &args.call.returns.element().unwrap_or(Type::Null))?;
        reorder(args, |order| {
            order.sort_by(|a, b| if is_ascending { compare(*a, *b) } else { compare(*b, *a) })
        })
    }),
    sql("array_sort(array<T>)", "concat(sort_array(array_compact($1)), filter($1, x -> x is null))"),
    sql("array_min(array<T>)", "get(sort_array(array_compact($1)), 0)"),
    sql("array_max(array<T>)", "get(sort_array(array_compact($1), false), 0)"),
    sql("array_compact(array<T>)", "filter($1, x -> x is not null)"),
    sql("array_contains(array<T>, T)", "if($2 is null, null, exists($1, x -> x = $2))"),
    sql(
        "array_position(array<T>, T)",
        "if($1 is null or $2 is null, null, nvl(array_min(transform($1, (x, i) -> if(x = $2, i + 1L, null))), 0))",
    ),
    sql("array_remove(array<T>, T)", "if($2 is null, null, filter($1, x -> not x <=> $2))"),
    sql("array_append(array<T>, T)", "concat($1, array($2))"),
    sql("array_prepend(array<T>, T)", "concat(array($2), $1)"),
    kernel("array_insert(array<T>, int, T) -> array<T>", |args| {
        let (lists, mut positions) = (args.lists(0)?, i32::column(args, &mut 1));
        gather(args, &[lists.elements.clone(), args.array(2)?], |row, picks| {
            let (Some(range), Some(wanted)) = (lists.get(row), i32::read(&mut positions, row)?) else {
                return Ok(false);
            };
            let (at, len) = (position(wanted.into(), range.len() + 1)?, range.len() as i64);
            check_len(picks.len() + at.unsigned_abs() as usize)?;
            let old = |index: i64| {
                if (0..len).contains(&index) { (0, range.start + index as usize) } else { (2, 0) }
            };
            picks.extend((0..at).map(old).chain([(1, row)]).chain((at..len).map(old)));
            Ok(true)
        })
    }),
    kernel("array_repeat(T, int) -> array<T>", |args| {
        let mut counts = i32::column(args, &mut 1);
        gather(args, &[args.array(0)?], |row, picks| {
            let Some(count) = i32::read(&mut counts, row)?.map(|count| count.max(0) as usize) else {
                return Ok(false);
            };
            picks.resize(check_len(picks.len() + count)?, (0, row));
            Ok(true)
        })
    }),
    sql("array_distinct(array<T>)", "array_except($1, slice($1, 1, 0))"),
    sql("array_union(array<T>, array<T>)", "array_distinct(concat($1, $2))"),
    kernel("array_except(array<T>, array<T>) -> array<T>", |args| distinct_where(args, false)),
    kernel("array_intersect(array<T>, array<T>) -> array<T>", |args| distinct_where(args, true)),
    sql(
        "arrays_overlap(array<T>, array<T>)",
        "case when array_size(array_compact(array_intersect($1, $2))) > 0 then true \
         when array_size($1) * array_size($2) = 0 or not exists(concat($1, $2), x -> x is null) then false end",
    ),
    sql(
        "array_join(array<string>, string, string)",
        "if($3 is null, null, array_join(transform($1, x -> nvl(x, $3)), $2))",
    ),
    kernel("array_join(array<string>, string) -> string", |args| {
        let (lists, mut separators) = (args.lists(0)?, <&str>::column(args, &mut 1));
        let strings = lists.elements.as_string_view();
        build(args, |row| {
            let join = |(range, separator): (std::ops::Range<usize>, _)| {
                range.filter(|at| strings.is_valid(*at)).map(|at| strings.value(at)).join(separator)
            };
            Ok(lists.get(row).zip(<&str>::read(&mut separators, row)?).map(join))
        })
    }),
    sql("sequence(I, I)", "sequence($1, $2, _cast_like(if($1 <= $2, 1, -1), $1))"),
    sql("sequence(I, I, I)", "_cast_like(_sequence($0), array($1))"),
    rows!("_sequence(bigint, bigint, bigint) -> array<bigint>", |start: i64, stop: i64, step: i64| Elements(
        sequence(start, stop, step)?
    )),
    sql("sequence(date, date)", "sequence($1, $2, if($1 <= $2, interval 1 day, interval -1 day))"),
    sql("sequence(S, S)", "sequence($1, $2, if($1 <= $2, interval 1 day, interval -1 day))"),
    sql(
        "sequence(date, date, any)",
        "cast(sequence(cast($1 as timestamp_ntz), cast($2 as timestamp_ntz), $3) as array<date>)",
    ),
    sql(
        "sequence(S, S, interval day to second)",
        "transform(_sequence(0, _count($2 - $1, $3), _count($3, $3)), micros -> $1 + _micros(micros))",
    ),
    sql(
        "sequence(S, S, interval year to month)",
        "filter(transform(_sequence(0, 12 * (year($2) - year($1)) + month($2) - month($1), _count($3, $3)), \
         months -> $1 + _months(months)), x -> if(sign($3) > 0, x <= $2, x >= $2))",
    ),
];

/// Arrays of the elements that `pick` chooses for each row, or NULL where it gives false. One more source holds a NULL.
pub fn gather(
    args: &Args,
    sources: &[ArrayRef],
    mut pick: impl FnMut(usize, &mut Vec<Pick>) -> Result<bool>,
) -> Result<ArrayRef> {
    let (mut shape, mut picks) = (Shape::new(), Vec::new());
    for row in 0..args.rows {
        let is_valid = pick(row, &mut picks)?;
        if !is_valid {
            picks.truncate(shape.end());
        }
        shape.push(picks.len(), is_valid);
    }
    let null = new_null_array(&args.call.returns.element().unwrap_or(Type::Null).arrow(), 1);
    shape.finish(interleave(&Vec::from_iter(sources.iter().chain([&null]).map(AsRef::as_ref)), &picks)?)
}

/// The first argument, with the places of each row's elements rearranged.
pub fn reorder(args: &Args, mut arrange: impl FnMut(&mut [usize])) -> Result<ArrayRef> {
    let lists = args.lists(0)?;
    let mut order = Vec::from_iter(0..lists.elements.len());
    (0..args.rows).filter_map(|row| lists.get(row)).for_each(|range| arrange(&mut order[range]));
    lists.with_elements(take(&lists.elements, order.into_iter().map(Some))?)
}

fn size(args: &Args, of_null: Option<i32>) -> Result<ArrayRef> {
    let lists = args.lists(0)?;
    Ok(Arc::new(Int32Array::from_iter(
        (0..args.rows).map(|row| lists.get(row).map(|range| range.len() as i32).or(of_null)),
    )))
}

/// The index, from 0, of a position that counts from 1 or back from -1.
fn position(position: i64, len: usize) -> Result<i64> {
    match position {
        0 => Err(invalid!(INVALID_INDEX_OF_ZERO, "the positions in an array count from 1, or back from -1")),
        1.. => Ok(position - 1),
        _ => Ok(len as i64 + position),
    }
}

fn element(args: &Args, index: impl Fn(i64, usize) -> Result<i64>) -> Result<ArrayRef> {
    let (lists, mut wanted) = (args.lists(0)?, i32::column(args, &mut 1));
    let find = |row| {
        let (Some(mut range), Some(wanted)) = (lists.get(row), i32::read(&mut wanted, row)?) else {
            return Ok(None);
        };
        let len = range.len();
        let found = usize::try_from(index(wanted.into(), len)?).ok().and_then(|index| range.nth(index));
        args.call.mode.absorb(found.map(Some).ok_or_else(|| {
            bad_value!(
                INVALID_ARRAY_INDEX,
                "an array of {len} elements has none at {wanted}; get would give NULL"
            )
        }))
    };
    take(&lists.elements, (0..args.rows).map(find).collect::<Result<Vec<_>>>()?)
}

/// Each value as bytes that are equal where Spark takes the values for equal.
pub fn encoded(values: &ArrayRef, ty: &Type) -> Result<Rows> {
    Ok(RowConverter::new(vec![SortField::new(ty.arrow())])?.convert_columns(&[normal(values, ty)?])?)
}

/// The first of each element of one array that is, or is not, in the other.
fn distinct_where(args: &Args, is_in_other: bool) -> Result<ArrayRef> {
    let (own, other, ty) =
        (args.lists(0)?, args.lists(1)?, args.call.returns.element().unwrap_or(Type::Null));
    let (own_keys, other_keys) = (encoded(&own.elements, &ty)?, encoded(&other.elements, &ty)?);
    gather(args, std::slice::from_ref(&own.elements), |row, picks| {
        let (Some(range), Some(others)) = (own.get(row), other.get(row)) else { return Ok(false) };
        let mut set = HashSet::from_iter(others.map(|element| other_keys.row(element).data()));
        let mut is_kept = |key| if is_in_other { set.remove(key) } else { set.insert(key) };
        picks.extend(
            range.filter(|element| is_kept(own_keys.row(*element).data())).map(|element| (0, element)),
        );
        Ok(true)
    })
}

fn sequence(start: i64, stop: i64, step: i64) -> Result<Vec<i64>> {
    let span = i128::from(stop) - i128::from(start);
    if span != 0 && span.signum() != step.signum().into() {
        return Err(invalid!(INVALID_PARAMETER_VALUE, "steps of {step} do not lead from {start} to {stop}"));
    }
    let steps = check_len(span.checked_div(step.into()).unwrap_or(0).try_into().unwrap_or(usize::MAX))?;
    Ok((0..=steps as i64).map(|index| start.wrapping_add(index.wrapping_mul(step))).collect())
}
