//! Summaries of columns. Each is computed at once, and is exact where Spark's is approximate.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringViewArray};
use itertools::Itertools;

use super::missing::without_nan;
use super::{Column, DataFrame, call, col, count_rows, lit};
use crate::syntax::tree::Expr;
use crate::{Error, Field, Result, Type};

impl DataFrame {
    /// A row for each statistic, with its text for each column of numbers or strings. The statistics are `count`,
    /// `count_distinct`, `approx_count_distinct`, `mean`, `stddev`, `min`, `max` and percentiles such as `75%`.
    pub fn summary(&self, statistics: &[&str]) -> Result<Self> {
        let is_summed = |(_, field): &(Column, Field)| field.ty.is_numeric() || field.ty == Type::String;
        let (columns, fields): (Vec<_>, Vec<_>) =
            self.columns().into_iter().zip(self.schema()).filter(is_summed).unzip();
        let cells = columns.iter().zip(&fields).cartesian_product(statistics);
        let cells =
            cells.map(|((column, field), name)| Ok(statistic(name, column, &field.ty)?.cast(Type::String)));
        let row = self
            .group_by([])
            .agg(cells.collect::<Result<Vec<_>>>()?)?
            .collect_as::<Vec<Option<String>>>()?
            .concat();
        let names = Vec::from_iter(statistics.iter().map(|name| Some((*name).to_owned())));
        let texts = [&names[..]].into_iter().chain(row.chunks(names.len().max(1)));
        let arrays = texts
            .map(|texts| Arc::new(StringViewArray::from_iter(texts.iter().cloned())) as ArrayRef)
            .collect();
        let titles = ["summary"].into_iter().chain(fields.iter().map(|field| &*field.name));
        let titles = Vec::from_iter(titles.map(|name| Field::new(name, Type::String)));
        self.derive(|binder, _| binder.local(&titles, arrays, names.len()))
    }

    /// For each column, its values at these fractions of its rows. A column with no values has none.
    pub fn quantiles(&self, columns: Vec<Column>, fractions: &[f64]) -> Result<Vec<Vec<f64>>> {
        let of = |column: Column| {
            let values = without_nan(column.cast(Type::Double), &Type::Double);
            call("percentile_approx", [values, call("array", fractions.iter().copied().map(lit))])
                .cast(Type::array(Type::String))
        };
        // JSON has no infinite numbers.
        let row = self
            .group_by([])
            .agg(columns.into_iter().map(of))?
            .collect_as::<Vec<Option<Vec<String>>>>()?
            .concat();
        row.into_iter()
            .map(|texts| texts.iter().flatten().map(|text| text.parse().map_err(Error::other)).collect())
            .collect()
    }

    /// Counts the rows for each value of one column, in a column for each value of the other.
    pub fn crosstab(&self, down: &str, across: &str) -> Result<Self> {
        let text = |name| Ok::<_, Error>(call("nvl", [self.col(name)?.cast(Type::String), lit("null")]));
        let rows = self.group_by([text(down)?.alias(&format!("{down}_{across}"))]);
        let counts =
            rows.pivot_all(call("replace", [text(across)?, lit("`"), lit("")]))?.agg([count_rows()])?;
        let filled = |(index, (column, field)): (usize, (Column, Field))| {
            if index == 0 { column } else { call("nvl", [column, lit(0i64)]).alias(&field.name) }
        };
        counts.select(counts.columns().into_iter().zip(counts.schema()).enumerate().map(filled))
    }

    /// One row, with an array for each of these columns of the values that at least this share of the rows have.
    pub fn frequent_items(&self, names: &[&str], share: f64) -> Result<Self> {
        if !(1e-4..=1.0).contains(&share) {
            return Err(Error::other(format!("the support is from 0.0001 to 1, and not {share}")));
        }
        let least = share * self.count()? as f64;
        let items = |name: &&str| {
            let counts = self.group_by([self.col(name)?.alias("item")]).agg([count_rows().alias("rows")])?;
            // In a struct, NULL is collected too.
            let items =
                call("sort_array", [call("collect_list", [call("struct", [col("item")])])]).get(lit("item"));
            counts
                .filter(col("rows").ge(lit(least)))?
                .group_by([])
                .agg([items.alias(&format!("{name}_freqItems"))])
        };
        names.iter().try_fold(self.group_by([]).agg([])?, |row, name| row.cross_join(&items(name)?))
    }
}

fn statistic(name: &str, column: &Column, ty: &Type) -> Result<Column> {
    let number = match ty {
        Type::String => {
            Column(Expr::Cast { value: Box::new(column.0.clone()), to: Type::Double, is_try: true })
        }
        _ => column.clone(),
    };
    let percentage = name.strip_suffix('%').and_then(|number| number.parse::<f64>().ok());
    Ok(match (&*name.to_lowercase(), percentage) {
        (_, Some(percentage)) => call("percentile_approx", [number, lit(percentage / 100.0)]),
        (name @ ("count" | "approx_count_distinct" | "min" | "max"), _) => call(name, [column.clone()]),
        ("count_distinct", _) => call("count", [column.clone()]).distinct(),
        (name @ ("mean" | "stddev"), _) => call(name, [number]),
        _ => return Err(Error::other(format!("{name} is not a statistic of a summary"))),
    })
}
