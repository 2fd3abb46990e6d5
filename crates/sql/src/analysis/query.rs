//! Anything that gives rows.

use std::sync::Arc;

use arrow::array::ArrayRef;
use datafusion_common::ScalarValue;
use datafusion_expr::{LogicalPlan, Subquery};

use super::scope::Layer;
use super::select::is_generator;
use super::{Attribute, Binder, Relation, Typed};
use crate::error::invalid;
use crate::operators::batch_of;
use crate::planner::Source;
use crate::session::Content;
use crate::syntax::tree::{Call, Expr, JoinCondition, JoinKind, Query};
use crate::types::{Field, Type};
use crate::{Error, Result};

impl Binder<'_> {
    pub fn query(&self, query: &Query) -> Result<Relation> {
        match query {
            Query::Table(path) => self.table(path),
            Query::Function(call) if call.name == "range" => self.range(&call.args),
            Query::Function(call) => self.lateral_view(Relation::unit()?, call, false, "", &[]),
            Query::Values(rows) => self.values(rows),
            Query::Alias { input, name, columns } => {
                let input = self.query(input)?;
                let input = if columns.is_empty() { input } else { input.with_names(columns)? };
                Ok(input.qualified(name.as_slice()))
            }
            Query::Join { left, right, kind, condition, is_lateral: true } => {
                self.lateral_join(self.query(left)?, right, *kind, condition)
            }
            Query::Join { left, right, kind, condition, .. } => {
                self.join(self.query(left)?, self.query(right)?, *kind, condition)
            }
            Query::LateralView { input, generator, is_outer, name, columns } => {
                self.lateral_view(self.query(input)?, generator, *is_outer, name, columns)
            }
            Query::Pivot { input, aggregates, key, values } => {
                self.pivot(self.query(input)?, None, aggregates, key, values)
            }
            Query::Unpivot { input, values, key, sets, keeps_nulls } => {
                self.unpivot(self.query(input)?, values, key, sets, *keeps_nulls)
            }
            Query::Sample { input, fraction, seed } => self.sample(self.query(input)?, *fraction, *seed),
            Query::Select(select) => self
                .select(select.from.as_ref().map_or_else(Relation::unit, |from| self.query(from))?, select),
            Query::Set { operator, is_all, inputs } => self.set_operation(
                *operator,
                *is_all,
                inputs.iter().map(|input| self.query(input)).collect::<Result<_>>()?,
            ),
            Query::Limit { input, limit, offset } => {
                Ok(self.query(input)?.limit(self.count(offset)?.unwrap_or(0), self.count(limit)?))
            }
            Query::With(tables, body) => self.with_tables(tables, body),
        }
    }

    fn with_tables(&self, tables: &[(String, Query)], body: &Query) -> Result<Relation> {
        let [(name, query), later @ ..] = tables else { return self.query(body) };
        self.with(Layer::Table(name, &self.query(query)?)).with_tables(later, body)
    }

    pub fn table(&self, path: &[String]) -> Result<Relation> {
        if let [name] = path
            && let Some(table) = self.common_table(name)
        {
            return Ok(self.copy(table.clone())?.qualified(path));
        }
        let (name, content) = self.session().find_table(path, &self.database())?;
        Ok(self.content(&name, &content)?.qualified(&name))
    }

    pub fn content(&self, name: &[String], content: &Content) -> Result<Relation> {
        match content {
            Content::Files(table) => self.read(Source::Files(table.clone()), &table.fields()),
            Content::Cached(cached, _) => {
                self.read(Source::Cached(cached.clone()), &cached.relation.fields())
            }
            Content::Frame(relation) => self.copy(relation.clone()),
            Content::Query(..) if self.is_in_view(name) => Err(invalid!(
                RECURSIVE_VIEW,
                "the view {} refers to itself",
                name.join(".").trim_start_matches('.')
            )),
            Content::Query(query, database) => self.with(Layer::View(name, database)).query(query),
        }
    }

    pub fn local(&self, fields: &[Field], columns: Vec<ArrayRef>, rows: usize) -> Result<Relation> {
        self.read(Source::Local(batch_of(columns, rows)?), fields)
    }

    fn values(&self, rows: &[Vec<Expr>]) -> Result<Relation> {
        let width = rows[0].len();
        if let Some(row) = rows.iter().position(|row| row.len() != width) {
            return Err(invalid!(
                INVALID_INLINE_TABLE,
                "row {} has {} values, and the first has {width}",
                row + 1,
                rows[row].len()
            ));
        }
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        for index in 0..width {
            let values = rows.iter().map(|row| self.bind(&row[index])).collect::<Result<Vec<_>>>()?;
            let name = if let Expr::Alias(..) = rows[0][index] {
                super::name_of(&rows[0][index])
            } else {
                format!("col{}", index + 1)
            };
            let ty = self.common_type(&format!("the column `{name}`"), &values)?;
            let literal = |value| {
                Ok(self
                    .constant(&self.convert(value, &ty)?)?
                    .as_literal()
                    .cloned()
                    .unwrap_or(ScalarValue::Null))
            };
            columns.push(ScalarValue::iter_to_array(
                values.into_iter().map(literal).collect::<Result<Vec<_>>>()?,
            )?);
            fields.push(Field { name, ty });
        }
        self.local(&fields, columns, rows.len())
    }

    fn integer(&self, value: &Expr) -> Result<Option<i64>> {
        Ok(self.constant(&self.convert(self.bind(value)?, &Type::Long)?)?.as_integer())
    }

    fn count(&self, count: &Option<Expr>) -> Result<Option<usize>> {
        let fault =
            || invalid!(INVALID_LIMIT_LIKE_EXPRESSION, "LIMIT and OFFSET take an integer of 0 or more");
        count
            .as_ref()
            .map(|count| self.integer(count)?.and_then(|count| count.try_into().ok()).ok_or_else(fault))
            .transpose()
    }

    pub fn range(&self, args: &[Expr]) -> Result<Relation> {
        let numbers =
            args.iter().map(|arg| self.integer(arg)).collect::<Result<Option<Vec<_>>>>()?.unwrap_or_default();
        let (start, end, step, partitions) = match numbers[..] {
            [end] => (0, end, 1, None),
            [start, end] => (start, end, 1, None),
            [start, end, step] if step != 0 => (start, end, step, None),
            [start, end, step, partitions] if step != 0 && partitions > 0 => {
                (start, end, step, Some(partitions as usize))
            }
            _ => {
                return Err(invalid!(
                    WRONG_NUM_ARGS,
                    "range takes (end) or (start, end, step, partitions), with a step that is not 0"
                ));
            }
        };
        let span = (i128::from(end) - i128::from(start)) * i128::from(step.signum());
        let count = (span.max(0).unsigned_abs().div_ceil(step.unsigned_abs().into())) as u64;
        self.read(Source::Range { start, step, count, partitions }, &[Field::new("id", Type::Long)])
    }

    pub fn sample(&self, input: Relation, fraction: f64, seed: Option<i64>) -> Result<Relation> {
        if !(0.0..=1.0).contains(&fraction) {
            return Err(Error::other(format!("a sample is a fraction from 0 to 1, and not {fraction}")));
        }
        let chance = self.bind(&Expr::call("rand", seed.map(Expr::from)))?;
        input.filter(self.call("<", vec![chance, Typed::double(fraction)])?.expr)
    }

    fn lateral_view(
        &self,
        input: Relation,
        call: &Call,
        is_outer: bool,
        name: &str,
        names: &[String],
    ) -> Result<Relation> {
        if !is_generator(call) {
            return Err(invalid!(
                UNRESOLVABLE_TABLE_VALUED_FUNCTION,
                "{} makes no rows, or is not supported",
                call.name
            ));
        }
        let array = self.over(&input.columns).bind_call(call, true)?;
        let (output, generated) = self.generate(input, call, array, is_outer, names)?;
        let generated =
            generated.into_iter().map(|column| Attribute { qualifier: vec![name.to_owned()], ..column });
        let columns = output.columns.iter().cloned().chain(generated).collect();
        self.project(output, columns)
    }

    fn lateral_join(
        &self,
        left: Relation,
        right: &Query,
        kind: JoinKind,
        condition: &JoinCondition,
    ) -> Result<Relation> {
        let (inner, name, names) = match right {
            Query::Alias { input, name, columns } => {
                (&**input, name.as_deref().unwrap_or_default(), &columns[..])
            }
            _ => (right, "", &[][..]),
        };
        match (inner, kind, condition) {
            (Query::Function(call), JoinKind::Inner | JoinKind::Left, JoinCondition::None) => {
                self.lateral_view(left, call, kind == JoinKind::Left, name, names)
            }
            (Query::Function(call), JoinKind::Inner, JoinCondition::On(test)) => {
                self.filter(self.lateral_view(left, call, false, name, names)?, test)
            }
            _ => {
                let Relation { plan, columns } = self.over(&left.columns).subquery(right)?;
                let outer_ref_columns = plan.all_out_ref_exprs();
                let plan = Arc::new(LogicalPlan::Subquery(Subquery {
                    subquery: plan,
                    outer_ref_columns,
                    spans: Default::default(),
                }));
                self.join(left, Relation { plan, columns }, kind, condition)
            }
        }
    }
}
