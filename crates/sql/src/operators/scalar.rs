//! Expressions as they travel to executors.

use std::sync::Arc;

use arrow::compute::SortOptions;
use arrow::datatypes::Schema;
use datafusion_common::{Column, ScalarValue};
use datafusion_expr::{Expr, Operator, SortExpr};
use datafusion_physical_expr::{
    PhysicalExprRef, PhysicalSortExpr, ScalarFunctionExpr, expressions as physical,
};
use serde::{Deserialize, Serialize};

use super::short_circuit::{Lazy, ShortCircuit};
use super::{Literal, OPTIONS, batch_of};
use crate::functions::kernel::{Call, Instance};
use crate::functions::{Kind, REGISTRY};
use crate::{Error, Result};

const COMPARISONS: [Operator; 8] = [
    Operator::Eq,
    Operator::NotEq,
    Operator::Lt,
    Operator::LtEq,
    Operator::Gt,
    Operator::GtEq,
    Operator::IsDistinctFrom,
    Operator::IsNotDistinctFrom,
];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Postfix", try_from = "Postfix")]
pub struct Scalar {
    step: Step,
    args: Vec<Scalar>,
}

/// Each step after its arguments, with their count. A tree would be too deep for the reader.
#[derive(Serialize, Deserialize)]
struct Postfix(Vec<(Step, usize)>);

impl From<Scalar> for Postfix {
    fn from(scalar: Scalar) -> Self {
        let (mut steps, mut open) = (Vec::new(), vec![scalar]);
        while let Some(Scalar { step, args }) = open.pop() {
            steps.push((step, args.len()));
            open.extend(args);
        }
        steps.reverse();
        Self(steps)
    }
}

impl TryFrom<Postfix> for Scalar {
    type Error = &'static str;

    fn try_from(Postfix(steps): Postfix) -> Result<Self, Self::Error> {
        let mut done = Vec::new();
        for (step, count) in steps {
            let args = done.split_off(done.len().checked_sub(count).ok_or("a step lacks arguments")?);
            done.push(Self { step, args });
        }
        done.pop().ok_or("an expression has no step")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Step {
    Column(usize),
    Literal(Literal),
    /// One of [`COMPARISONS`].
    Compare(usize),
    Lazy(Lazy),
    Not,
    IsNull,
    IsNotNull,
    /// Tests and values in turn, and then perhaps the value otherwise.
    Case,
    In,
    Like,
    /// To the type of this NULL, between integers.
    Convert(Literal),
    Call(Box<Call>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SortKey {
    pub value: Scalar,
    pub is_descending: bool,
    pub nulls_first: bool,
}

impl Scalar {
    pub fn column(index: usize) -> Self {
        Self { step: Step::Column(index), args: Vec::new() }
    }

    pub fn new(expr: &Expr, columns: &[Column]) -> Result<Self> {
        let node = |step, args: &[&Expr]| {
            Ok(Self { step, args: args.iter().map(|arg| Self::new(arg, columns)).collect::<Result<_>>()? })
        };
        let negated = |is_negated: bool, test: Result<Self>| {
            Ok(if is_negated { Self { step: Step::Not, args: vec![test?] } } else { test? })
        };
        let is = |value: &Expr, truth| {
            Self::new(
                &datafusion_expr::binary_expr(
                    value.clone(),
                    Operator::IsNotDistinctFrom,
                    datafusion_expr::lit(truth),
                ),
                columns,
            )
        };
        match expr {
            Expr::Alias(alias) => Self::new(&alias.expr, columns),
            Expr::Column(column) => position(columns, column).map(Self::column),
            Expr::Literal(value, _) => node(Step::Literal(Literal(value.clone())), &[]),
            Expr::BinaryExpr(binary) => {
                let step = match binary.op {
                    Operator::And => Some(Step::Lazy(Lazy::And)),
                    Operator::Or => Some(Step::Lazy(Lazy::Or)),
                    operator => COMPARISONS.iter().position(|known| *known == operator).map(Step::Compare),
                };
                node(step.ok_or_else(|| Error::unsupported(expr))?, &[&binary.left, &binary.right])
            }
            Expr::Not(test) => node(Step::Not, &[test]),
            Expr::IsNull(value) | Expr::IsUnknown(value) => node(Step::IsNull, &[value]),
            Expr::IsNotNull(value) | Expr::IsNotUnknown(value) => node(Step::IsNotNull, &[value]),
            Expr::IsTrue(test) | Expr::IsNotTrue(test) => {
                negated(matches!(expr, Expr::IsNotTrue(_)), is(test, true))
            }
            Expr::IsFalse(test) | Expr::IsNotFalse(test) => {
                negated(matches!(expr, Expr::IsNotFalse(_)), is(test, false))
            }
            Expr::Case(case) if case.expr.is_none() => {
                let branches = case.when_then_expr.iter().flat_map(|(test, value)| [&**test, &**value]);
                node(Step::Case, &Vec::from_iter(branches.chain(case.else_expr.as_deref())))
            }
            Expr::InList(list) => negated(
                list.negated,
                node(Step::In, &Vec::from_iter([&*list.expr].into_iter().chain(&list.list))),
            ),
            Expr::Like(like) if !like.case_insensitive => {
                negated(like.negated, node(Step::Like, &[&like.expr, &like.pattern]))
            }
            Expr::Cast(cast) => node(
                Step::Convert(Literal(ScalarValue::try_new_null(cast.field.data_type())?)),
                &[&cast.expr],
            ),
            Expr::ScalarFunction(call) if call.name() == "coalesce" => {
                node(Step::Lazy(Lazy::Coalesce), &Vec::from_iter(&call.args))
            }
            Expr::ScalarFunction(call) if let Some(own) = call.func.inner().downcast_ref::<Instance>() => {
                node(Step::Call(Box::new(own.call.clone())), &Vec::from_iter(&call.args))
            }
            Expr::ScalarSubquery(_) | Expr::Exists(_) | Expr::OuterReferenceColumn(..) => {
                Err(Error::unsupported("a correlated subquery of this form"))
            }
            _ => Err(Error::unsupported(format!("{expr} in this place"))),
        }
    }

    pub fn all(exprs: &[Expr], columns: &[Column]) -> Result<Vec<Self>> {
        exprs.iter().map(|expr| Self::new(expr, columns)).collect()
    }

    pub fn is_volatile(&self) -> bool {
        let is_own = |call: &Call| {
            REGISTRY[&*call.name].kind == Kind::Volatile
                || call.lambdas.iter().any(|lambda| lambda.body.is_volatile())
        };
        matches!(&self.step, Step::Call(call) if is_own(call)) || self.args.iter().any(Self::is_volatile)
    }

    /// Its value, if it has no columns.
    pub fn constant(&self) -> Result<ScalarValue> {
        let row = batch_of(Vec::new(), 1)?;
        Ok(ScalarValue::try_from_array(
            &self.physical(row.schema_ref(), 0)?.evaluate(&row)?.into_array(1)?,
            0,
        )?)
    }

    /// What computes it for one partition.
    pub fn physical(&self, schema: &Schema, partition: usize) -> Result<PhysicalExprRef> {
        let mut args = Self::each_physical(&self.args, schema, partition)?;
        Ok(match &self.step {
            Step::Column(index) => Arc::new(physical::Column::new(schema.field(*index).name(), *index)),
            Step::Literal(Literal(value)) => Arc::new(physical::Literal::new(value.clone())),
            Step::Compare(index) => {
                physical::binary(args.remove(0), COMPARISONS[*index], args.remove(0), schema)?
            }
            Step::Lazy(kind) => Arc::new(ShortCircuit { kind: *kind, args }),
            Step::Not => physical::not(args.remove(0))?,
            Step::IsNull => physical::is_null(args.remove(0))?,
            Step::IsNotNull => physical::is_not_null(args.remove(0))?,
            Step::Case => {
                let (branches, otherwise) = args.as_chunks::<2>();
                physical::case(
                    None,
                    branches.iter().cloned().map(Into::into).collect(),
                    otherwise.first().cloned(),
                )?
            }
            Step::In => physical::in_list(args.remove(0), args, &false, schema)?,
            Step::Like => physical::like(false, false, args.remove(0), args.remove(0), schema)?,
            Step::Convert(Literal(null)) => physical::cast(args.remove(0), schema, null.data_type())?,
            Step::Call(call) => {
                let field = arrow::datatypes::Field::new("", call.returns.arrow(), true).into();
                Arc::new(ScalarFunctionExpr::new(
                    &call.name,
                    call.clone().instantiate(partition)?,
                    args,
                    field,
                    OPTIONS.clone(),
                ))
            }
        })
    }

    pub fn each_physical(all: &[Self], schema: &Schema, partition: usize) -> Result<Vec<PhysicalExprRef>> {
        all.iter().map(|scalar| scalar.physical(schema, partition)).collect()
    }
}

pub fn position(columns: &[Column], column: &Column) -> Result<usize> {
    let found = columns
        .iter()
        .position(|known| known == column)
        .or_else(|| columns.iter().position(|known| known.name == column.name));
    found.ok_or_else(|| Error::unsupported(format!("a query that uses {} in this place", column.name)))
}

impl SortKey {
    pub fn ascending(value: Scalar) -> Self {
        Self { value, is_descending: false, nulls_first: true }
    }

    pub fn all(keys: &[SortExpr], columns: &[Column]) -> Result<Vec<Self>> {
        let convert = |key: &SortExpr| {
            Ok(Self {
                value: Scalar::new(&key.expr, columns)?,
                is_descending: !key.asc,
                nulls_first: key.nulls_first,
            })
        };
        keys.iter().map(convert).collect()
    }

    pub fn each_physical(keys: &[Self], schema: &Schema, partition: usize) -> Result<Vec<PhysicalSortExpr>> {
        let convert = |key: &Self| {
            Ok(PhysicalSortExpr::new(
                key.value.physical(schema, partition)?,
                SortOptions::new(key.is_descending, key.nulls_first),
            ))
        };
        keys.iter().map(convert).collect()
    }
}
