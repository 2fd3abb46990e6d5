//! `PIVOT` and `UNPIVOT`.

use std::collections::HashSet;

use datafusion_common::tree_node::{Transformed, TreeNode};
use datafusion_expr::Expr as Planned;
use itertools::Itertools;

use super::aggregation::Groups;
use super::{Attribute, Binder, Relation, Typed, name_of};
use crate::Result;
use crate::error::invalid;
use crate::syntax::tree::Expr;
use crate::types::Type;

impl Binder<'_> {
    /// With no `groups`, they are the columns that the rest does not use.
    pub fn pivot(
        &self,
        input: Relation,
        groups: Option<&[Expr]>,
        aggregates: &[Expr],
        key: &Expr,
        values: &[Expr],
    ) -> Result<Relation> {
        let columns = input.columns.clone();
        let scope = self.over(&columns);
        let (key, measures) = (
            scope.bind(key)?,
            aggregates.iter().map(|aggregate| scope.bind(aggregate)).collect::<Result<Vec<_>>>()?,
        );
        let mut items = match groups {
            Some(groups) => groups
                .iter()
                .map(|group| Ok(Attribute::of(group, scope.bind(group)?, &columns)))
                .collect::<Result<_>>()?,
            None => unused(&input, measures.iter().chain([&key])),
        };
        let keys = items.iter().map(|item| item.value.clone()).collect();
        // Where all are numbers, Spark gives NULL for a value that a group lacks, even for a count.
        let marks_absence =
            measures.iter().all(|measure| measure.ty.is_numeric() || measure.ty == Type::Boolean);
        for written in values {
            let value = self.constant(&self.convert(self.bind(written)?, &key.ty)?)?;
            let label = match written {
                Expr::Alias(..) => name_of(written),
                _ => self
                    .constant(&self.expand("nvl(string($1), 'null')", std::slice::from_ref(&value))?)?
                    .as_string()
                    .unwrap_or_default()
                    .to_owned(),
            };
            let test = self.call("<=>", vec![key.clone(), value])?.expr;
            for (measure, aggregate) in measures.iter().zip(aggregates) {
                let measure = self.expand(
                    if marks_absence { "if(count(1) > 0, $1, null)" } else { "$1" },
                    std::slice::from_ref(measure),
                )?;
                let filtered = measure.expr.transform_up(|expr| {
                    let Planned::AggregateFunction(mut call) = expr else { return Ok(Transformed::no(expr)) };
                    call.params.filter = Some(Box::new(
                        call.params.filter.take().into_iter().fold(test.clone(), |test, own| test.and(*own)),
                    ));
                    Ok(Transformed::yes(Planned::AggregateFunction(call)))
                })?;
                let name = if aggregates.len() == 1 {
                    label.clone()
                } else {
                    format!("{label}_{}", name_of(aggregate))
                };
                items.push(Attribute::new(name, Typed { expr: filtered.data, ty: measure.ty }));
            }
        }
        let grouped = self.compute_aggregates(
            input,
            Groups { keys, sets: None },
            &mut Vec::from_iter(items.iter_mut().map(|item| &mut item.value.expr)),
        )?;
        self.project(grouped, items)
    }

    pub fn unpivot(
        &self,
        input: Relation,
        values: &[String],
        key: &str,
        sets: &[(Vec<Expr>, Option<String>)],
        keeps_nulls: bool,
    ) -> Result<Relation> {
        let (mut rows, mut used) = (Vec::new(), Vec::new());
        for (columns, alias) in sets {
            if columns.len() != values.len() {
                return Err(invalid!(UNPIVOT_VALUE_SIZE_MISMATCH, "each set needs {} columns", values.len()));
            }
            let label = Typed::string(alias.clone().unwrap_or_else(|| columns.iter().map(name_of).join("_")));
            let set = columns
                .iter()
                .map(|column| self.over(&input.columns).bind(column))
                .collect::<Result<Vec<_>>>()?;
            rows.push(self.structure(
                [(key.to_owned(), label)].into_iter().chain(values.iter().cloned().zip(set.clone())),
            )?);
            used.extend(set);
        }
        let kept = unused(&input, &used);
        let (mut output, generated) = self.unnest(input, self.call("array", rows)?, false)?;
        if let Some(test) = generated[1..]
            .iter()
            .map(|column| column.value.expr.clone().is_not_null())
            .reduce(Planned::or)
            .filter(|_| !keeps_nulls)
        {
            output = output.filter(test)?;
        }
        self.project(output, [kept, generated].concat())
    }
}

fn unused<'a>(input: &Relation, values: impl IntoIterator<Item = &'a Typed>) -> Vec<Attribute> {
    let used = HashSet::<_>::from_iter(
        values.into_iter().flat_map(|value| value.expr.column_refs()).map(|column| &*column.name),
    );
    input.visible().filter(|column| column.id().is_none_or(|id| !used.contains(id))).cloned().collect()
}
