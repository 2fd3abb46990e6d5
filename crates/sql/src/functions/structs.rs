//! Structs.

use arrow::array::AsArray;

use super::{Function, bind, kernel, syntax};
use crate::Result;
use crate::analysis::{Binder, Typed};
use crate::error::invalid;
use crate::syntax::tree::Expr;
use crate::syntax::{Parser, parse};
use crate::types::same_name;
use crate::types::{Field, Type};
use crate::values::arrays::{member, natives, of_members};

pub const FUNCTIONS: &[Function] = &[
    syntax("struct(any...)", |binder, args| {
        let members = binder.arguments(args)?.into_iter().enumerate();
        binder.structure(
            members
                .map(|(index, (name, value))| (name.unwrap_or_else(|| format!("col{}", index + 1)), value)),
        )
    }),
    bind("named_struct(any...)", |binder, args| {
        let named = |pair: &[Typed]| match (binder.constant(&pair[0])?.as_string(), pair.get(1)) {
            (Some(name), Some(value)) => Ok((name.to_owned(), value.clone())),
            _ => Err(binder.mismatch("named_struct", &args, "a constant name before each value")),
        };
        binder.structure(args.chunks(2).map(named).collect::<Result<Vec<_>>>()?)
    }),
    kernel("_struct(any...)", |args| match &args.call.returns {
        Type::Struct(fields) => of_members(fields, args.all()?, None, args.rows),
        _ => args.array(0),
    }),
    kernel("_member(any, int)", |args| member(&args.array(0)?, natives::<i32>(&args.arrays[1])[0] as usize)),
    kernel("_members(any, int)", |args| {
        let lists = args.lists(0)?;
        lists.with_elements(member(&lists.elements, natives::<i32>(&args.arrays[1])[0] as usize)?)
    }),
    kernel("_spliced(any, int, any...)", |args| {
        let Type::Struct(fields) = &args.call.returns else { return args.array(0) };
        let (_, mut members, nulls) = args.array(0)?.as_struct().clone().into_parts();
        splice(&mut members, natives::<i32>(&args.arrays[1])[0] as usize, args.all()?.into_iter().skip(2));
        of_members(fields, members, nulls, args.rows)
    }),
    syntax("arrays_zip(any, any...)", zip),
    bind("update_fields(any, const string, any)", |binder, args| {
        updated(binder, &args[0], &path(&args[1])?, Some(&args[2]))
    }),
    bind("drop_fields(any, const string...)", |binder, args| {
        args[1..].iter().try_fold(args[0].clone(), |value, name| updated(binder, &value, &path(name)?, None))
    }),
];

fn path(name: &Typed) -> Result<Vec<String>> {
    parse(name.as_string().unwrap_or_default(), Parser::path)
}

/// The struct with `value` as the member at `path`, or with no such member.
fn updated(binder: &Binder, old: &Typed, path: &[String], value: Option<&Typed>) -> Result<Typed> {
    let Type::Struct(mut fields) = old.ty.clone() else {
        return Err(invalid!(DATATYPE_MISMATCH, "only a struct has members, and this is {}", old.ty.sql()));
    };
    let value = match path {
        [name, rest @ ..] if !rest.is_empty() => {
            Some(updated(binder, &binder.member(old.clone(), name)?, rest, value)?)
        }
        _ => value.cloned(),
    };
    let at = fields.iter().position(|field| same_name(&field.name, &path[0])).unwrap_or(fields.len());
    splice(&mut fields, at, value.iter().map(|value| Field::new(&path[0], value.ty.clone())));
    if fields.is_empty() {
        return Err(invalid!(DATATYPE_MISMATCH, "a struct must keep at least one member"));
    }
    let args = [old.clone(), Typed::int(at as i32)].into_iter().chain(value).collect();
    binder.kernel("_spliced", args, Type::Struct(fields))
}

/// Puts `new` in the place of the member `at`, which may be past the last.
fn splice<T>(members: &mut Vec<T>, at: usize, new: impl Iterator<Item = T>) {
    members.splice(at..members.len().min(at + 1), new);
}

fn zip(binder: &Binder, args: &[Expr]) -> Result<Typed> {
    let (names, arrays): (Vec<_>, Vec<_>) = binder.arguments(args)?.into_iter().unzip();
    let positions = || (1..=arrays.len()).map(|position| format!("${position}"));
    let (all, members) = (
        positions().collect::<Vec<_>>(),
        positions().map(|array| format!("get({array}, i)")).collect::<Vec<_>>(),
    );
    let longest = format!(
        "array_max(array({}))",
        all.iter().map(|array| format!("array_size({array})")).collect::<Vec<_>>().join(", ")
    );
    let is_null = all.iter().map(|array| format!("{array} is null")).collect::<Vec<_>>().join(" or ");
    let zipped = binder.expand(
        &format!(
            "if({is_null}, null, transform(array_repeat(0, {longest}), (x, i) -> struct({})))",
            members.join(", ")
        ),
        &arrays,
    )?;
    let field = |(index, (name, array)): (usize, (Option<String>, &Typed))| {
        Field::new(name.unwrap_or(index.to_string()), array.ty.element().unwrap_or(Type::Null))
    };
    binder.cast(
        zipped,
        &Type::array(Type::Struct(names.into_iter().zip(&arrays).enumerate().map(field).collect())),
    )
}
