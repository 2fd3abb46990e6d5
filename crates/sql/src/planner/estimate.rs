//! Guesses at sizes, for what must be decided before a stage has run. They affect only speed.

use std::cell::RefCell;
use std::collections::HashMap;

use arrow::datatypes::DataType;
use datafusion_common::{Column, JoinType, ScalarValue};
use datafusion_expr::utils::split_conjunction;
use datafusion_expr::{Expr, FetchType, LogicalPlan, Operator};
use firesteel_engine::files::Files;

use super::bounds::Bounds;
use super::source::Source;
use super::{Demand, plain_column};
use crate::analysis::nodes::{Read, downcast};
use crate::operators::key_set::KeySet;

const UNKNOWN_ROWS: f64 = 1e7;

pub struct Estimator {
    files: Files,
    /// By the node's address. The plan outlives the estimator's use.
    rows: RefCell<HashMap<usize, f64>>,
}

/// The values that a column can have, before any filter.
#[derive(Clone, Copy)]
pub struct Domain {
    pub distinct: f64,
    /// Of the table that it comes from.
    pub rows: f64,
    range: Option<(f64, f64)>,
}

impl Domain {
    /// Whether a set seems to lack a good part of the values. Without their range, only a trial can tell.
    pub fn is_narrowed_by(&self, set: &KeySet) -> bool {
        let Some(((least, greatest), (first, last))) = self.range.zip(set.bounds) else { return true };
        let (first, last) = (first as f64, last as f64);
        let shared = (greatest.min(last) - least.max(first) + 1.0).max(0.0) / (last - first + 1.0).max(1.0);
        set.distinct as f64 * shared < 0.9 * self.distinct
    }
}

impl Estimator {
    pub fn new(files: Files) -> Self {
        Self { files, rows: RefCell::default() }
    }

    pub fn rows(&self, plan: &LogicalPlan) -> f64 {
        let address = std::ptr::from_ref(plan).addr();
        let known = self.rows.borrow().get(&address).copied();
        known.unwrap_or_else(|| {
            let rows = self.count(plan).max(1.0);
            *self.rows.borrow_mut().entry(address).or_insert(rows)
        })
    }

    /// How many rows must be read for it.
    pub fn work(&self, plan: &LogicalPlan) -> f64 {
        if plan.inputs().is_empty() {
            self.rows(plan)
        } else {
            plan.inputs().into_iter().map(|input| self.work(input)).sum()
        }
    }

    /// The share of its rows that a demand's sets would leave.
    pub fn share(&self, plan: &LogicalPlan, demand: &Demand) -> f64 {
        let own = demand.key_sets.iter().filter(|(column, _)| plan.schema().has_column(column));
        own.map(|(column, set)| (set.distinct as f64 / self.domain(plan, column).distinct).min(1.0)).product()
    }

    pub fn bytes(&self, plan: &LogicalPlan, demand: &Demand) -> f64 {
        self.rows(plan) * self.share(plan, demand) * width(plan, demand)
    }

    fn count(&self, plan: &LogicalPlan) -> f64 {
        if matches!(plan, LogicalPlan::Join(join) if join.join_type == JoinType::Inner) {
            return super::join_order::Graph::of(plan).best(self, |leaf| self.rows(leaf)).rows;
        }
        let below: f64 = plan.inputs().into_iter().map(|input| self.rows(input)).sum();
        match plan {
            LogicalPlan::Filter(filter) => below * self.selectivity(&filter.input, &filter.predicate),
            LogicalPlan::Aggregate(aggregate) => {
                let distinct = |key: &Expr| {
                    plain_column(key).map_or(below, |column| self.domain(&aggregate.input, column).distinct)
                };
                aggregate.group_expr.iter().map(distinct).product::<f64>().min(below / 2.0)
            }
            LogicalPlan::Limit(limit) if let Ok(FetchType::Literal(Some(fetch))) = limit.get_fetch_type() => {
                below.min(fetch as f64)
            }
            LogicalPlan::Sort(sort) if let Some(fetch) = sort.fetch => below.min(fetch as f64),
            LogicalPlan::Unnest(_) => below * 8.0,
            LogicalPlan::Join(join) => {
                match (join.join_type, self.rows(&join.left), self.rows(&join.right)) {
                    (JoinType::LeftSemi | JoinType::LeftAnti, left, _) => left / 2.0,
                    (JoinType::LeftMark, left, _) => left,
                    (_, left, right) => left.max(right),
                }
            }
            _ => match downcast::<Read>(plan).map(|read| &read.source) {
                Some(Source::Files(table)) => table.statistics(&self.files).rows,
                Some(Source::Local(batch)) => batch.num_rows() as f64,
                Some(Source::Range { count, .. }) => *count as f64,
                Some(Source::Rdd(_, size)) => size.map_or(UNKNOWN_ROWS, |size| size.rows as f64),
                Some(Source::Cached(cached)) => {
                    cached.size().map_or_else(|| self.rows(&cached.relation.plan), |size| size.rows as f64)
                }
                Some(Source::Mapped(mapped)) => self.rows(&mapped.input.plan),
                None => below,
            },
        }
    }

    pub fn domain(&self, plan: &LogicalPlan, column: &Column) -> Domain {
        let unknown = || Domain { distinct: self.rows(plan), rows: self.rows(plan), range: None };
        let Ok(index) = plan.schema().index_of_column(column) else { return unknown() };
        let below = match plan {
            LogicalPlan::Projection(projection) => {
                plain_column(&projection.expr[index]).map(|source| self.domain(&projection.input, source))
            }
            LogicalPlan::SubqueryAlias(_) | LogicalPlan::Union(_) => plan
                .inputs()
                .first()
                .map(|input| self.domain(input, &input.schema().qualified_field(index).into())),
            _ if let Some(Read { source: Source::Files(table), .. }) = downcast(plan) => {
                let (rows, range) =
                    (self.rows(plan), table.statistics(&self.files).ranges.get(index).copied().flatten());
                Some(Domain {
                    distinct: range
                        .map_or(rows, |(least, greatest)| rows.min(greatest - least + 1.0))
                        .max(1.0),
                    rows,
                    range,
                })
            }
            _ => plan
                .inputs()
                .into_iter()
                .find(|input| input.schema().has_column(column))
                .map(|input| self.domain(input, column)),
        };
        below.unwrap_or_else(unknown)
    }

    /// The share of the rows of `input` that pass.
    pub fn selectivity(&self, input: &LogicalPlan, test: &Expr) -> f64 {
        let (mut ranges, mut share) = (HashMap::<&Column, (Domain, f64, f64)>::new(), 1.0);
        for test in split_conjunction(test) {
            let is_range =
                matches!(test, Expr::BinaryExpr(binary) if !matches!(binary.op, Operator::Eq | Operator::Or));
            let known = Bounds::of(test)
                .filter(|_| is_range)
                .map(|bounds| (self.domain(input, bounds.column), bounds));
            match known.and_then(|(domain, bounds)| Some((domain, domain.range?, bounds))) {
                Some((domain, (least, greatest), bounds)) => {
                    let (_, low, high) = ranges.entry(bounds.column).or_insert((domain, least, greatest));
                    (*low, *high) = (
                        low.max(bounds.least.and_then(number).unwrap_or(least)),
                        high.min(bounds.greatest.and_then(number).unwrap_or(greatest)),
                    );
                }
                None => share *= self.of_one(input, test),
            }
        }
        let of_range = |(domain, low, high): (Domain, f64, f64)| {
            domain
                .range
                .map_or(1.0, |(least, greatest)| (high - low + 1.0).max(1.0) / (greatest - least + 1.0))
        };
        share * ranges.into_values().map(of_range).product::<f64>()
    }

    fn of_one(&self, input: &LogicalPlan, test: &Expr) -> f64 {
        let one_value = |value: &Expr| {
            plain_column(value)
                .map(|column| self.domain(input, column))
                .filter(|domain| domain.range.is_some())
                .map_or(0.1, |domain| 1.0 / domain.distinct)
        };
        let unless = |is_negated, share: f64| if is_negated { 1.0 - share.min(0.9) } else { share.min(1.0) };
        match test {
            Expr::BinaryExpr(binary) => match binary.op {
                Operator::Or => {
                    (self.selectivity(input, &binary.left) + self.selectivity(input, &binary.right)).min(1.0)
                }
                Operator::Eq | Operator::NotEq => {
                    unless(binary.op == Operator::NotEq, one_value(&binary.left))
                }
                _ => 0.4,
            },
            Expr::InList(list) => unless(list.negated, list.list.len() as f64 * one_value(&list.expr)),
            Expr::Like(like) => unless(like.negated, 0.1),
            Expr::Not(inner) => unless(true, self.selectivity(input, inner)),
            Expr::IsNull(_) => 0.1,
            Expr::IsNotNull(_) => 0.95,
            _ => 0.4,
        }
    }
}

/// The bytes of one row's demanded columns.
pub fn width(plan: &LogicalPlan, demand: &Demand) -> f64 {
    let demanded = plan.schema().iter().filter(|field| demand.columns.contains(&Column::from(*field)));
    let width = |ty: &DataType| ty.primitive_width().unwrap_or(if ty.is_nested() { 128 } else { 32 });
    demanded.map(|(_, field)| width(field.data_type())).sum::<usize>().max(1) as f64
}

/// As Parquet's statistics count it.
fn number(value: &ScalarValue) -> Option<f64> {
    Some(match *value {
        ScalarValue::Int32(value) | ScalarValue::Date32(value) => value?.into(),
        ScalarValue::Int64(value) | ScalarValue::TimestampMicrosecond(value, _) => value? as f64,
        ScalarValue::Decimal128(value, ..) => value? as f64,
        _ => return None,
    })
}
