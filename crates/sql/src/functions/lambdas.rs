//! Functions that take functions. A lambda is evaluated once for all the elements of a batch.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, Int32Array};
use arrow::compute::interleave;
use foldhash::HashMap;

use super::arrays::{encoded, gather, reorder};
use super::kernel::Args;
use super::maps::with_entries;
use super::{Function, kernel};
use crate::Result;
use crate::error::invalid;
use crate::types::Type;
use crate::values::arrays::{Lists, Shape, check_len, natives, take};

pub const FUNCTIONS: &[Function] = &[
    kernel("_with(T, (T) -> R) -> R", |args| args.apply(0, vec![args.array(0)?], 0..args.rows)),
    kernel("transform(array<T>, (T, int) -> U) -> array<U>", |args| {
        let lists = args.lists(0)?;
        lists.with_elements(of_each(args, &lists)?)
    }),
    kernel("filter(array<T>, (T, int) -> boolean) -> array<T>", filter),
    kernel("map_filter(map<K, V>, (K, V) -> boolean) -> map<K, V>", filter),
    kernel("exists(array<T>, (T, int) -> boolean) -> boolean", |args| decide(args, true)),
    kernel("forall(array<T>, (T, int) -> boolean) -> boolean", |args| decide(args, false)),
    kernel("transform_keys(map<K, V>, (K, V) -> R) -> map<R, V>", |args| {
        let maps = args.lists(0)?;
        with_entries(args, &maps, of_each(args, &maps)?, maps.member(1))
    }),
    kernel("transform_values(map<K, V>, (K, V) -> R) -> map<K, R>", |args| {
        let maps = args.lists(0)?;
        with_entries(args, &maps, maps.member(0), of_each(args, &maps)?)
    }),
    kernel("zip_with(array<T>, array<U>, (T, U) -> R) -> array<R>", |args| {
        let (left, right) = (args.lists(0)?, args.lists(1)?);
        let (shape, pairs) = paired(args, &left, &right, |a, b| {
            (0..a.len().max(b.len())).map(|index| (a.clone().nth(index), b.clone().nth(index))).collect()
        });
        let sides = vec![
            take(&left.elements, pairs.iter().map(|pair| pair.1))?,
            take(&right.elements, pairs.iter().map(|pair| pair.2))?,
        ];
        shape.finish(args.apply(0, sides, pairs.iter().map(|pair| pair.0))?)
    }),
    kernel("map_zip_with(map<K, V>, map<K, U>, (K, V, U) -> R) -> map<K, R>", zip_maps),
    kernel("aggregate reduce(array<T>, A, (A, T) -> A, (A) -> R = x -> x) -> R", fold),
    kernel("array_sort(array<T>, (T, T) -> int) -> array<T>", sort_by),
];

/// The lambda's value for each element and its index, or for each key and its value.
fn of_each(args: &Args, lists: &Lists) -> Result<ArrayRef> {
    let parameters = match args.call.args[0] {
        Type::Map(..) => vec![lists.member(0), lists.member(1)],
        _ => vec![
            lists.elements.clone(),
            Arc::new(Int32Array::from_iter_values(lists.places().map(|(_, index)| index as i32))),
        ],
    };
    args.apply(0, parameters, lists.places().map(|(row, _)| row))
}

fn filter(args: &Args) -> Result<ArrayRef> {
    let lists = args.lists(0)?;
    let verdicts = of_each(args, &lists)?;
    let is_kept = |element: &usize| verdicts.is_valid(*element) && verdicts.as_boolean().value(*element);
    gather(args, std::slice::from_ref(&lists.elements), |row, picks| {
        Ok(lists
            .get(row)
            .map(|range| picks.extend(range.filter(is_kept).map(|element| (0, element))))
            .is_some())
    })
}

/// `decisive` if any element gives that, and otherwise NULL if any gives NULL.
fn decide(args: &Args, decisive: bool) -> Result<ArrayRef> {
    let lists = args.lists(0)?;
    let verdicts = of_each(args, &lists)?;
    let verdicts = verdicts.as_boolean();
    let verdict = |row| match lists.get(row)? {
        range
            if range
                .clone()
                .any(|element| verdicts.is_valid(element) && verdicts.value(element) == decisive) =>
        {
            Some(decisive)
        }
        mut range => range.all(|element| verdicts.is_valid(element)).then_some(!decisive),
    };
    Ok(Arc::new(BooleanArray::from_iter((0..args.rows).map(verdict))))
}

type Places = std::ops::Range<usize>;
/// A row, and a place in either of two lists.
type Pair = (usize, Option<usize>, Option<usize>);

fn paired(
    args: &Args,
    left: &Lists,
    right: &Lists,
    pair: impl Fn(Places, Places) -> Vec<(Option<usize>, Option<usize>)>,
) -> (Shape, Vec<Pair>) {
    let (mut shape, mut pairs) = (Shape::new(), Vec::new());
    for row in 0..args.rows {
        let both = left.get(row).zip(right.get(row));
        pairs.extend(both.clone().into_iter().flat_map(|(a, b)| pair(a, b)).map(|(a, b)| (row, a, b)));
        shape.push(pairs.len(), both.is_some());
    }
    (shape, pairs)
}

fn zip_maps(args: &Args) -> Result<ArrayRef> {
    let (left, right, ty) = (args.lists(0)?, args.lists(1)?, &args.call.lambdas[0].parameters[0]);
    let (left_keys, right_keys) = (encoded(&left.member(0), ty)?, encoded(&right.member(0), ty)?);
    let (shape, pairs) = paired(args, &left, &right, |a, b| {
        let mut unmatched = HashMap::from_iter(b.clone().map(|entry| (right_keys.row(entry).data(), entry)));
        let mut pairs =
            Vec::from_iter(a.map(|entry| (Some(entry), unmatched.remove(left_keys.row(entry).data()))));
        pairs.extend(
            b.filter(|entry| unmatched.contains_key(right_keys.row(*entry).data()))
                .map(|entry| (None, Some(entry))),
        );
        pairs
    });
    let sources = Vec::from_iter(pairs.iter().map(|(_, a, b)| a.map_or((1, b.unwrap_or(0)), |a| (0, a))));
    let keys = interleave(&[&left.member(0), &right.member(0)], &sources)?;
    let (a, b) = (
        take(&left.member(1), pairs.iter().map(|pair| pair.1))?,
        take(&right.member(1), pairs.iter().map(|pair| pair.2))?,
    );
    let values = args.apply(0, vec![keys.clone(), a, b], pairs.iter().map(|pair| pair.0))?;
    with_entries(args, &Lists::new(&shape.finish(keys.clone())?)?, keys, values)
}

/// Takes the first element of every array, then the second of those that have one, and so on.
fn fold(args: &Args) -> Result<ArrayRef> {
    let lists = args.lists(0)?;
    let (mut states, mut latest) = (vec![args.array(1)?], Vec::from_iter((0..args.rows).map(|row| (0, row))));
    let present = Vec::from_iter((0..args.rows).filter_map(|row| Some((row, lists.get(row)?))));
    let mut active = present.clone();
    for step in 0.. {
        active.retain(|(_, range)| range.len() > step);
        if active.is_empty() {
            break;
        }
        let state = take(&states[step], active.iter().map(|(row, _)| Some(latest[*row].1)))?;
        let elements = take(&lists.elements, active.iter().map(|(_, range)| Some(range.start + step)))?;
        states.push(args.apply(0, vec![state, elements], active.iter().map(|(row, _)| *row))?);
        active.iter().enumerate().for_each(|(index, (row, _))| latest[*row] = (step + 1, index));
    }
    let last = interleave(
        &Vec::from_iter(states.iter().map(AsRef::as_ref)),
        &Vec::from_iter(present.iter().map(|(row, _)| latest[*row])),
    )?;
    let (finished, mut next) = (args.apply(1, vec![last], present.iter().map(|(row, _)| *row))?, 0..);
    take(&finished, (0..args.rows).map(|row| lists.get(row).and_then(|_| next.next())))
}

/// An element's rank is how many of its array the lambda puts before it.
fn sort_by(args: &Args) -> Result<ArrayRef> {
    const PAIRS_AT_ONCE: usize = 1 << 16;
    let lists = args.lists(0)?;
    let ranges = (0..args.rows).filter_map(|row| Some((row, lists.get(row)?)));
    ranges.clone().try_for_each(|(_, range)| check_len(range.len().saturating_pow(2)).map(drop))?;
    let mut pairs = ranges.flat_map(|(row, range)| {
        itertools::iproduct!(range.clone(), range).filter(|(a, b)| a < b).map(move |(a, b)| (row, a, b))
    });
    let mut ranks = vec![0usize; lists.elements.len()];
    while let chunk = Vec::from_iter(pairs.by_ref().take(PAIRS_AT_ONCE))
        && !chunk.is_empty()
    {
        let sides = vec![
            take(&lists.elements, chunk.iter().map(|pair| Some(pair.1)))?,
            take(&lists.elements, chunk.iter().map(|pair| Some(pair.2)))?,
        ];
        let verdicts = args.apply(0, sides, chunk.iter().map(|pair| pair.0))?;
        if verdicts.null_count() > 0 {
            return Err(invalid!(COMPARATOR_RETURNS_NULL, "the lambda of array_sort gave NULL"));
        }
        chunk
            .iter()
            .zip(natives::<i32>(&verdicts).iter())
            .for_each(|((_, a, b), verdict)| ranks[if *verdict > 0 { *a } else { *b }] += 1);
    }
    reorder(args, |order| order.sort_by_key(|element| ranks[*element]))
}
