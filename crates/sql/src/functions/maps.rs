//! Maps. Each is an array of its entries, in which no key is NULL or repeated.

use arrow::array::{Array, ArrayRef};
use foldhash::HashSet;

use super::arrays::encoded;
use super::conditions::comparator;
use super::kernel::Args;
use super::{Function, bind, kernel, sql, typed};
use crate::Result;
use crate::error::invalid;
use crate::types::Type;
use crate::values::arrays::{member, take};
use crate::values::text::{self, Style};

pub const FUNCTIONS: &[Function] = &[
    bind("map(any...)", |binder, args| {
        if args.len() % 2 == 1 {
            return Err(binder.mismatch("map", &args, "a value for each key"));
        }
        let every_other = |first| binder.call("array", args.iter().skip(first).step_by(2).cloned().collect());
        binder.call("map_from_arrays", vec![every_other(0)?, every_other(1)?])
    }),
    sql(
        "map_from_arrays(array<K>, array<V>)",
        "if(array_size($1) != array_size($2), raise_error('there must be as many keys as values'), \
         _map(zip_with($1, $2, (key, value) -> struct(key, value))))",
    ),
    sql("map_from_entries(array<T>)", "_map(if(exists($1, entry -> entry is null), null, $1))"),
    typed(
        "_map(array<T>)",
        |args| match args[0].ty.element() {
            Some(Type::Struct(fields)) if fields.len() == 2 => {
                Ok(Type::map(fields[0].ty.clone(), fields[1].ty.clone()))
            }
            _ => Err(invalid!(
                DATATYPE_MISMATCH,
                "the entries of a map are structs of two members, and not {}",
                args[0].ty.sql()
            )),
        },
        |args| {
            let lists = args.lists(0)?;
            with_entries(args, &lists, member(&lists.elements, 0)?, member(&lists.elements, 1)?)
        },
    ),
    typed(
        "map_entries(map<K, V>)",
        |args| Ok(Type::array(args[0].ty.element().unwrap_or(Type::Null))),
        |args| args.array(0),
    ),
    sql("map_keys(map<K, V>)", "map_entries($1).key"),
    sql("map_values(map<K, V>)", "map_entries($1).value"),
    sql("map_contains_key(map<K, V>, K)", "array_contains(map_keys($1), $2)"),
    sql("map_concat(map<K, V>...)", "_map(flatten(transform(array($0), each -> map_entries(each))))"),
    kernel("element_at _index(map<K, V>, K) -> V", |args| {
        let maps = args.lists(0)?;
        let compare = comparator(&maps.member(0), &args.array(1)?, &args.call.args[1])?;
        take(
            &maps.member(1),
            (0..args.rows).map(|row| maps.get(row)?.find(|entry| compare(*entry, row).is_eq())),
        )
    }),
];

/// Maps of the call's type, as long as `lists`.
pub fn with_entries(
    args: &Args,
    lists: &crate::values::arrays::Lists,
    keys: ArrayRef,
    values: ArrayRef,
) -> Result<ArrayRef> {
    let Some(Type::Struct(fields)) = args.call.returns.element() else { return Ok(keys) };
    if keys.logical_null_count() > 0 {
        return Err(invalid!(NULL_MAP_KEY, "the key of a map cannot be NULL"));
    }
    let (bytes, mut seen) = (encoded(&keys, &fields[0].ty)?, HashSet::default());
    for mut range in (0..args.rows).filter_map(|row| lists.get(row)) {
        seen.clear();
        if let Some(repeated) = range.find(|entry| !seen.insert(bytes.row(*entry))) {
            let key =
                text::all(&keys.slice(repeated, 1), &fields[0].ty, &args.call.zone, Style::Cast)?.concat();
            return Err(invalid!(DUPLICATED_MAP_KEY, "a map has the key {key} twice"));
        }
    }
    let len = keys.len();
    lists.with_elements(crate::values::arrays::of_members(&fields, vec![keys, values], None, len)?)
}
