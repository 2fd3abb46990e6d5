//! Functions that make rows. Each gives an array of structs, and the analyser unnests it.

use super::{Function, bind, sql};
use crate::Result;
use crate::analysis::Typed;
use crate::types::Type;

pub const FUNCTIONS: &[Function] = &[
    sql("explode explode_outer(array<T>)", "transform($1, col -> struct(col))"),
    sql("explode explode_outer(map<K, V>)", "map_entries($1)"),
    sql("posexplode posexplode_outer(array<T>)", "transform($1, (col, pos) -> struct(pos, col))"),
    sql(
        "posexplode posexplode_outer(map<K, V>)",
        "transform(map_entries($1), (entry, pos) -> struct(pos, entry.key, entry.value))",
    ),
    bind(
        "window(timestamp, const string, const string = null, const string = '0 seconds')",
        |binder, args| binder.time_windows(args),
    ),
    sql("inline inline_outer(array<T>)", "$1"),
    bind("stack(const int, any, any...)", |binder, args| {
        let rows = args[0]
            .as_integer()
            .filter(|rows| *rows > 0)
            .ok_or_else(|| binder.mismatch("stack", &args, "a number of rows above 0"))?
            as usize;
        let width = (args.len() - 1).div_ceil(rows);
        let value = |index: usize| args.get(1 + index).cloned().unwrap_or_else(|| Typed::null(Type::Null));
        let row = |row: usize| {
            binder.structure((0..width).map(|column| (format!("col{column}"), value(row * width + column))))
        };
        binder.call("array", (0..rows).map(row).collect::<Result<_>>()?)
    }),
    bind("json_tuple(string, string, string...)", |binder, args| {
        let member = |(index, key): (usize, &Typed)| {
            Ok((format!("c{index}"), binder.call("_json_member", vec![args[0].clone(), key.clone()])?))
        };
        binder.call(
            "array",
            vec![binder.structure(args[1..].iter().enumerate().map(member).collect::<Result<Vec<_>>>()?)?],
        )
    }),
];
