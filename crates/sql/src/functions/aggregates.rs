//! Aggregates. A few accumulate, and the rest are expressions over those.

use std::sync::Arc;

use datafusion_expr::AggregateUDF;
use datafusion_functions_aggregate as plain;

use super::{Function, bind, sql, sum, syntax, trying};
use crate::analysis::{Binder, Typed};
use crate::error::invalid;
use crate::syntax::tree::Expr;
use crate::types::Type;
use crate::{Error, Result};

/// The accumulating function of this name in plans.
pub fn aggregator(name: &str) -> Result<Arc<AggregateUDF>> {
    Ok(match name {
        "sum" => sum::function(),
        "count" => plain::count::count_udaf(),
        "min" => plain::min_max::min_udaf(),
        "max" => plain::min_max::max_udaf(),
        "first_value" => plain::first_last::first_value_udaf(),
        "last_value" => plain::first_last::last_value_udaf(),
        "array_agg" => plain::array_agg::array_agg_udaf(),
        "var_pop" => plain::variance::var_pop_udaf(),
        "var" => plain::variance::var_samp_udaf(),
        "covar_pop" => plain::covariance::covar_pop_udaf(),
        "covar_samp" => plain::covariance::covar_samp_udaf(),
        "bit_and" => plain::bit_and_or_xor::bit_and_udaf(),
        "bit_or" => plain::bit_and_or_xor::bit_or_udaf(),
        "bit_xor" => plain::bit_and_or_xor::bit_xor_udaf(),
        _ => return Err(Error::unsupported(format!("the aggregate {name}"))),
    })
}

macro_rules! accumulating {
    ($signature:literal, $name:literal) => {
        bind($signature, |binder, args| binder.aggregate($name, args[0].ty.clone(), args))
    };
}

pub const FUNCTIONS: &[Function] = &[
    syntax("count(any, any...)", count),
    bind("approx_count_distinct(any, const double = 0.05D)", |binder, mut args| {
        args.truncate(1);
        // Nothing is made distinct over a window.
        if binder.distinct().is_distinct() {
            binder.distinct().aggregate("count", Type::Long, args)
        } else {
            binder.expand("bigint(array_size($1))", &[binder.call("collect_set", args)?])
        }
    }),
    sql("count_if(boolean)", "count(nullif($1, false))"),
    bind("sum(N)", |binder, args| match args[0].ty {
        Type::Decimal(precision, scale) => {
            binder.cast(total(binder, args)?, &Type::bounded_decimal(precision + 10, scale))
        }
        Type::Float | Type::Double => total(binder, args),
        _ => binder.cast(total(binder, args)?, &Type::Long),
    }),
    sql("sum(interval year to month)", "_cast_like(_months(sum(_count($1, $1))), $1)"),
    sql("sum(interval day to second)", "_cast_like(_micros(sum(_count($1, $1))), $1)"),
    trying("try_sum(any)", "sum"),
    bind("avg mean(N)", average),
    sql("avg mean(interval year to month)", "sum($1) / nullif(count($1), 0)"),
    sql("avg mean(interval day to second)", "sum($1) / nullif(count($1), 0)"),
    trying("try_avg(any)", "avg"),
    bind("min(any)", |binder, args| extreme(binder, "min", args)),
    bind("max(any)", |binder, args| extreme(binder, "max", args)),
    sql("min_by(any, any)", "min(if($2 is null, null, named_struct('by', $2, 'value', $1))).value"),
    sql("max_by(any, any)", "max(if($2 is null, null, named_struct('by', $2, 'value', $1))).value"),
    bind("first first_value any_value(any, const boolean = false)", |binder, args| {
        binder.at_edge("first_value", args)
    }),
    bind("last last_value(any, const boolean = false)", |binder, args| binder.at_edge("last_value", args)),
    sql("bool_and every(boolean)", "min(tinyint($1)) = 1"),
    sql("bool_or any some(boolean)", "max(tinyint($1)) = 1"),
    accumulating!("bit_and(I)", "bit_and"),
    accumulating!("bit_or(I)", "bit_or"),
    accumulating!("bit_xor(I)", "bit_xor"),
    bind("collect_list array_agg(any)", |binder, args| {
        let list = binder.ignoring_nulls().aggregate("array_agg", Type::array(args[0].ty.clone()), args)?;
        binder.expand("nvl($1, array())", &[list])
    }),
    bind("collect_set(any)", |binder, args| {
        binder.call("array_distinct", vec![binder.distinct().call("collect_list", args)?])
    }),
    sql(
        "listagg string_agg(string, const string = null)",
        "if(count($1) = 0, null, array_join(collect_list($1), nvl($2, '')))",
    ),
    sql(
        "_listagg_within _string_agg_within(any, boolean, boolean, string, const string = null)",
        "if(count($4) = 0, null, array_join( \
        sort_array(collect_list(struct(($1 is null) != ($3 = $2), $1 as key, $4 as value)), $2).value, nvl($5, '')))",
    ),
    accumulating!("var_pop(double)", "var_pop"),
    accumulating!("var_samp variance(double)", "var"),
    sql("stddev_pop(double)", "sqrt(var_pop($1))"),
    sql("stddev_samp stddev std(double)", "sqrt(var_samp($1))"),
    accumulating!("covar_pop(double, double)", "covar_pop"),
    accumulating!("covar_samp(double, double)", "covar_samp"),
    sql("_spread(double, double)", "var_pop(if($2 is null, null, $1))"),
    sql(
        "corr(double, double)",
        "if(regr_count($1, $2) < 2, null, covar_pop($1, $2) / sqrt(_spread($1, $2) * _spread($2, $1)))",
    ),
    sql("regr_count(double, double)", "count($1, $2)"),
    sql("regr_avgx(N, N)", "avg(if($1 is null, null, $2))"),
    sql("regr_avgy(N, N)", "regr_avgx($2, $1)"),
    sql("regr_sxx(double, double)", "regr_count($1, $2) * _spread($2, $1)"),
    sql("regr_syy(double, double)", "regr_sxx($2, $1)"),
    sql("regr_sxy(double, double)", "regr_count($1, $2) * covar_pop($1, $2)"),
    sql("regr_slope(double, double)", "covar_pop($1, $2) / nullif(_spread($2, $1), 0)"),
    sql("regr_intercept(double, double)", "regr_avgy($1, $2) - regr_slope($1, $2) * regr_avgx($1, $2)"),
    sql(
        "regr_r2(double, double)",
        "case when _spread($1, $2) = 0 then null when _spread($2, $1) = 0 then 1 else pow(corr($1, $2), 2) end",
    ),
    sql("product(double)", "_product(collect_list($1))"),
    sql("skewness(double)", "_moment(collect_list($1), 3)"),
    sql("kurtosis(double)", "_moment(collect_list($1), 4) - 3"),
    sql("median(any)", "percentile($1, 0.5D)"),
    sql("percentile(double, const any)", "_percentiles(sort_array(collect_list($1)), $2)"),
    sql(
        "percentile(double, const any, int)",
        "_percentiles(sort_array(flatten(collect_list(array_repeat($1, if($1 is null, 0, $3))))), $2)",
    ),
    sql("percentile(interval year to month, const any)", "_as_months(percentile(_count($1, $1), $2))"),
    sql("percentile(interval day to second, const any)", "_as_micros(percentile(_count($1, $1), $2))"),
    sql("_percentile_cont_within(any, boolean, boolean, const double)", "percentile($1, if($2, $4, 1 - $4))"),
    sql(
        "_percentile_disc_within(double, boolean, boolean, const double)",
        "_at_rank(sort_array(collect_list($1), $2), $4)",
    ),
    sql(
        "percentile_approx approx_percentile(any, const double, const int = 10000)",
        "_at_rank(sort_array(collect_list($1)), $2)",
    ),
    sql(
        "percentile_approx approx_percentile(any, const array<double>, const int = 10000)",
        "if(count($1) = 0, null, transform($2, p -> _at_rank(sort_array(collect_list($1)), p)))",
    ),
    sql("mode(any, const boolean = false)", "_most_frequent(sort_array(collect_list($1)))"),
    sql("_mode_within(any, boolean, boolean)", "_most_frequent(sort_array(collect_list($1), $2))"),
    bind("percentile_cont percentile_disc(any...)", |_, _| {
        Err(invalid!(INVALID_WITHIN_GROUP_EXPRESSION, "this function needs WITHIN GROUP"))
    }),
    bind("grouping(any)", |binder, args| binder.kernel("_grouping", args, Type::Byte)),
    bind("grouping_id(any...)", |binder, args| binder.kernel("_grouping", args, Type::Long)),
];

fn count(binder: &Binder, args: &[Expr]) -> Result<Typed> {
    let is_star =
        matches!(args, [Expr::Star { qualifier, except }] if qualifier.is_empty() && except.is_empty());
    let values = if is_star && !binder.is_distinct() {
        vec![Typed::int(1)]
    } else {
        binder.arguments(args)?.into_iter().map(|(_, value)| value).collect()
    };
    let value = match &values[..] {
        [value] => value.clone(),
        _ => {
            let is_present = values
                .iter()
                .map(|value| value.expr.clone().is_not_null())
                .reduce(datafusion_expr::Expr::and);
            let value = if binder.is_distinct() {
                binder.structure(
                    values.iter().cloned().enumerate().map(|(index, value)| (index.to_string(), value)),
                )?
            } else {
                Typed::int(1)
            };
            binder.case(Vec::from_iter(is_present.map(|test| (Typed::boolean(test), value))), None)?
        }
    };
    binder.aggregate("count", Type::Long, vec![value])
}

fn total(binder: &Binder, args: Vec<Typed>) -> Result<Typed> {
    let value = match args[0].ty {
        Type::Decimal(..) => args[0].clone(),
        Type::Float | Type::Double => binder.convert(args[0].clone(), &Type::Double)?,
        _ => binder.convert(args[0].clone(), &Type::Long)?,
    };
    let ty = value.ty.digits().map_or(Type::Double, |(_, scale)| Type::Decimal(38, scale));
    let total = binder.aggregate("sum", ty.clone(), vec![value])?;
    if ty == Type::Double { Ok(total) } else { binder.kernel("_checked_sum", vec![total], ty) }
}

fn average(binder: &Binder, args: Vec<Typed>) -> Result<Typed> {
    let Type::Decimal(precision, scale) = args[0].ty else {
        return binder.expand("sum(double($1)) / nullif(count(double($1)), 0)", &args);
    };
    let count = binder.expand("cast(count($1) as decimal(20, 0))", &args)?;
    binder.kernel(
        "_divide",
        vec![total(binder, args)?, count],
        Type::bounded_decimal(precision + 4, scale + 4),
    )
}

/// Arrow's minimum and maximum of floats pass over NaN, so they are taken of integers that are in Spark's order.
fn extreme(binder: &Binder, name: &str, args: Vec<Typed>) -> Result<Typed> {
    let ty = args[0].ty.clone();
    if !ty.is_floating() {
        let value =
            if ty.holds(&Type::is_floating) { binder.call("_normal", args)? } else { args[0].clone() };
        return binder.aggregate(name, ty, vec![value]);
    }
    let extreme = binder.aggregate(name, Type::Long, vec![binder.call("_ordered_bits", args)?])?;
    binder.cast(binder.call("_of_ordered_bits", vec![extreme])?, &ty)
}
