//! Joins and set operations.

use super::{Column, DataFrame, col, lit, next_number};
use crate::Result;
use crate::error::invalid;
use crate::syntax::tree::{Expr, JoinCondition, JoinKind, SetOperator};
use crate::types::{quote_name, same_name};

impl DataFrame {
    /// Each side's columns are marked as its own, since both may stem from one DataFrame.
    fn joined(&self, other: &Self, kind: JoinKind, mut condition: JoinCondition) -> Result<Self> {
        let sides = if other.number == self.number {
            [next_number(), next_number()]
        } else {
            [self.number, other.number]
        };
        if let JoinCondition::On(test) = &mut condition {
            set_against_each_other(test, sides);
        }
        self.derive(|binder, mut left| {
            let mut right = binder.copy(other.relation.clone())?;
            for (side, number) in [&mut left, &mut right].into_iter().zip(sides) {
                side.columns.iter_mut().for_each(|column| column.sides.push(number));
            }
            binder.join(left, right, kind, &condition)
        })
    }

    /// As `JOIN ... ON`.
    pub fn join(&self, other: &Self, on: Column, kind: JoinKind) -> Result<Self> {
        self.joined(other, kind, JoinCondition::On(on.0))
    }

    /// As `JOIN ... USING`.
    pub fn join_using(&self, other: &Self, names: &[&str], kind: JoinKind) -> Result<Self> {
        self.joined(other, kind, JoinCondition::Using(names.iter().map(|name| (*name).to_owned()).collect()))
    }

    /// As `CROSS JOIN`.
    pub fn cross_join(&self, other: &Self) -> Result<Self> {
        self.joined(other, JoinKind::Inner, JoinCondition::None)
    }

    fn combined(&self, other: &Self, operator: SetOperator, is_all: bool) -> Result<Self> {
        self.derive(|binder, left| binder.set_operation(operator, is_all, vec![left, other.relation.clone()]))
    }

    /// As `UNION ALL`: columns go by position.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperator::Union, true)
    }

    /// As [`union`](Self::union), where columns go by name.
    pub fn union_by_name(&self, other: &Self) -> Result<Self> {
        if let Some(name) = self.lacks_of(other).chain(other.lacks_of(self)).next() {
            return Err(invalid!(
                UNRESOLVED_COLUMN_AMONG_FIELD_NAMES,
                "only one of the two has a column `{name}`"
            ));
        }
        self.union(&other.select(self.relation.visible().map(|column| col(&quote_name(&column.name))))?)
    }

    /// Adds the columns that only `other` has, as NULL.
    pub fn with_columns_of(&self, other: &Self) -> Result<Self> {
        self.select([col("*")].into_iter().chain(self.lacks_of(other).map(|name| lit(()).alias(name))))
    }

    fn lacks_of<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let names = other.relation.visible().map(|column| &*column.name);
        names.filter(|name| !self.relation.visible().any(|own| same_name(&own.name, name)))
    }

    /// As `INTERSECT`.
    pub fn intersect(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperator::Intersect, false)
    }

    /// As `INTERSECT ALL`.
    pub fn intersect_all(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperator::Intersect, true)
    }

    /// As `EXCEPT`.
    pub fn except(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperator::Except, false)
    }

    /// As `EXCEPT ALL`.
    pub fn except_all(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperator::Except, true)
    }
}

/// Where a join's test compares a column with itself, Spark takes one from each side.
fn set_against_each_other(test: &mut Expr, sides: [u64; 2]) {
    let Expr::Call(call) = test else { return };
    match (&*call.name, &mut call.args[..]) {
        ("=" | "<=>", [Expr::Attribute(left), Expr::Attribute(right)]) if left.id == right.id => {
            [left.frame, right.frame] = sides;
        }
        (_, args) => args.iter_mut().for_each(|arg| set_against_each_other(arg, sides)),
    }
}
