//! Comparisons, logic, and choices between values.

use std::cmp::Ordering;

use arrow::array::{Array, ArrayRef, AsArray, DynComparator, make_comparator};
use arrow::compute::{SortOptions, interleave, is_not_null, kernels::zip::zip};
use datafusion_expr::{Operator, binary_expr};

use super::kernel::Args;
use super::rows::rows;
use super::{Function, bind, kernel, sql, syntax};
use crate::Result;
use crate::analysis::spelled;
use crate::analysis::{Binder, Typed};
use crate::error::invalid;
use crate::types::Type;
use crate::types::coercion::comparison;
use crate::values::arrays::{Lists, natives, of_members, of_natives};

pub const FUNCTIONS: &[Function] = &[
    bind("= ==(any, any)", |binder, args| compare(binder, Operator::Eq, args)),
    bind("<(any, any)", |binder, args| compare(binder, Operator::Lt, args)),
    bind("<=(any, any)", |binder, args| compare(binder, Operator::LtEq, args)),
    bind(">(any, any)", |binder, args| compare(binder, Operator::Gt, args)),
    bind(">=(any, any)", |binder, args| compare(binder, Operator::GtEq, args)),
    bind("<=> equal_null(any, any)", |binder, args| compare(binder, Operator::IsNotDistinctFrom, args)),
    sql("between(any, any, any)", "$1 >= $2 and $1 <= $3"),
    bind("in(any, any...)", is_in),
    bind("and(boolean, boolean)", |_, args| {
        Ok(Typed::boolean(args[0].expr.clone().and(args[1].expr.clone())))
    }),
    bind("or(boolean, boolean)", |_, args| Ok(Typed::boolean(args[0].expr.clone().or(args[1].expr.clone())))),
    bind("not !(boolean)", |_, mut args| Ok(Typed::boolean(datafusion_expr::not(args.remove(0).expr)))),
    bind("isnull(any)", |_, mut args| Ok(Typed::boolean(args.remove(0).expr.is_null()))),
    bind("isnotnull(any)", |_, mut args| Ok(Typed::boolean(args.remove(0).expr.is_not_null()))),
    rows!("isnan(double) -> boolean", |x: Option<f64>| x.is_some_and(f64::is_nan)),
    sql("if(boolean, T, T)", "case when $1 then $2 else $3 end"),
    // Plans evaluate it lazily instead. This is for constants.
    kernel("coalesce(T, T...) -> T", |args| {
        args.all()?
            .into_iter()
            .try_fold(args.array(0)?, |first, next| Ok(zip(&is_not_null(&first)?, &first, &next)?))
    }),
    sql("nvl ifnull(any, any)", "coalesce($1, $2)"),
    sql("nvl2(any, any, any)", "if($1 is not null, $2, $3)"),
    sql("nullif(any, any)", "if($1 = $2, null, $1)"),
    sql("nullifzero(any)", "nullif($1, 0)"),
    sql("zeroifnull(any)", "coalesce($1, 0)"),
    sql("nanvl(float, float)", "if(isnan($1), $2, $1)"),
    sql("nanvl(double, double)", "if(isnan($1), $2, $1)"),
    kernel("greatest(T, T, T...) -> T", |args| extreme(args, Ordering::Greater)),
    kernel("least(T, T, T...) -> T", |args| extreme(args, Ordering::Less)),
    kernel("_normal(T) -> T", |args| normal(&args.array(0)?, &args.call.returns)),
    rows!("raise_error(string) -> void", |message: &str| Err::<bool, _>(invalid!(
        USER_RAISED_EXCEPTION,
        "{message}"
    ))?),
    rows!("_too_many_rows(bigint) -> void", |rows: i64| {
        Err::<bool, _>(invalid!(
            SCALAR_SUBQUERY_TOO_MANY_ROWS,
            "a subquery that stands for one value gave {rows} rows"
        ))?
    }),
    sql("_assert(boolean, string)", "if($1, null, raise_error($2))"),
    syntax("assert_true(boolean, string...)", |binder, args| {
        let own =
            args.first().filter(|_| args.len() == 1).map(|test| format!("'{}' is not true!", spelled(test)));
        let given = binder.arguments(args)?.into_iter().map(|(_, value)| value);
        binder.call("_assert", given.chain(own.map(Typed::string)).collect())
    }),
];

fn compare(binder: &Binder, operator: Operator, args: Vec<Typed>) -> Result<Typed> {
    let mut args = comparable(binder, &operator.to_string(), args, comparison)?;
    let (right, left) = (args.remove(1), args.remove(0));
    Ok(Typed::boolean(binary_expr(left.expr, operator, right.expr)))
}

fn is_in(binder: &Binder, args: Vec<Typed>) -> Result<Typed> {
    let meet = if args[0].ty.is_nested() { comparison } else { crate::types::coercion::common };
    let mut list = comparable(binder, "IN", args, meet)?;
    let value = list.remove(0);
    let list = list.into_iter().map(|item| item.expr);
    Ok(Typed::boolean(match value.ty.is_nested() {
        true => list
            .map(|item| value.expr.clone().eq(item))
            .reduce(datafusion_expr::Expr::or)
            .unwrap_or(datafusion_expr::lit(false)),
        false => value.expr.in_list(list.collect(), false),
    }))
}

/// The values in one type, in which Arrow compares them as Spark does.
fn comparable(
    binder: &Binder,
    name: &str,
    args: Vec<Typed>,
    meet: fn(&Type, &Type, bool) -> Option<Type>,
) -> Result<Vec<Typed>> {
    let exact = args
        .iter()
        .map(|arg| arg.ty.clone())
        .find(|ty| matches!(ty, Type::Decimal(..)))
        .unwrap_or(Type::Null);
    let args = args.into_iter().map(|arg| binder.narrowed_beside(arg, &exact)).collect::<Result<Vec<_>>>()?;
    let ty = args.iter().try_fold(Type::Null, |ty, arg| meet(&ty, &arg.ty, binder.settings().is_ansi));
    let ty = ty.ok_or_else(|| binder.mismatch(name, &args, "values of one type"))?;
    let ty = if ty == Type::Null { Type::Boolean } else { ty };
    args.into_iter().map(|arg| binder.key(binder.convert(arg, &ty)?)).collect()
}

/// Gives every NaN the same bits, and zero no sign. Arrow then orders floats as Spark does.
pub fn normal(array: &ArrayRef, ty: &Type) -> Result<ArrayRef> {
    macro_rules! floats {
        ($type:ty) => {{
            let values = natives::<$type>(array);
            let values = values.iter().map(|x| if x.is_nan() { <$type>::NAN } else { x + 0.0 });
            of_natives(Vec::from_iter(values), array.nulls().cloned(), ty)
        }};
    }
    match ty {
        _ if !ty.holds(&Type::is_floating) => Ok(array.clone()),
        Type::Float => floats!(f32),
        Type::Struct(fields) => {
            let members = array
                .as_struct()
                .columns()
                .iter()
                .zip(fields)
                .map(|(member, field)| normal(member, &field.ty));
            of_members(fields, members.collect::<Result<_>>()?, array.nulls().cloned(), array.len())
        }
        _ if let Some(element) = ty.element() => {
            let lists = Lists::new(array)?;
            lists.with_elements(normal(&lists.elements, &element)?)
        }
        _ => floats!(f64),
    }
}

/// Compares a value of one array with a value of another. NULL is least.
pub fn comparator(left: &ArrayRef, right: &ArrayRef, ty: &Type) -> Result<DynComparator> {
    Ok(make_comparator(&normal(left, ty)?, &normal(right, ty)?, SortOptions::default())?)
}

fn extreme(args: &Args, better: Ordering) -> Result<ArrayRef> {
    args.all()?.into_iter().skip(1).try_fold(args.array(0)?, |best, next| {
        let compare = comparator(&next, &best, &args.call.returns)?;
        let wins = |row| next.is_valid(row) && (best.is_null(row) || compare(row, row) == better);
        Ok(interleave(
            &[&best, &next],
            &Vec::from_iter((0..args.rows).map(|row| (usize::from(wins(row)), row))),
        )?)
    })
}
