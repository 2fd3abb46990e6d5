//! Groups, pivots and their opposite.

use datafusion_common::ScalarValue;

use super::{Column, DataFrame, exprs};
use crate::error::invalid;
use crate::syntax::tree::{Expr, Grouping, Select};
use crate::{Error, Result};

/// Spark's `spark.sql.pivotMaxValues`.
const MAX_PIVOT_VALUES: usize = 10_000;

/// The rows of a [`DataFrame`] in groups, waiting for their aggregates.
#[derive(Clone)]
#[must_use]
pub struct Grouped {
    pub(super) frame: DataFrame,
    pub(super) keys: Vec<Expr>,
    sets: Option<Sets>,
    pivot: Option<(Expr, Vec<Expr>)>,
}

/// Makes grouping sets of some keys.
type Sets = fn(&[Vec<Expr>]) -> Result<Vec<Vec<Expr>>>;

impl DataFrame {
    /// As `GROUP BY`. With no keys, all rows are one group.
    pub fn group_by(&self, keys: impl IntoIterator<Item = Column>) -> Grouped {
        Grouped { frame: self.clone(), keys: exprs(keys), sets: None, pivot: None }
    }

    /// As `GROUP BY ROLLUP`.
    pub fn rollup(&self, keys: impl IntoIterator<Item = Column>) -> Grouped {
        Grouped { sets: Some(|parts| Ok(Grouping::rollup(parts))), ..self.group_by(keys) }
    }

    /// As `GROUP BY CUBE`.
    pub fn cube(&self, keys: impl IntoIterator<Item = Column>) -> Grouped {
        Grouped { sets: Some(Grouping::cube), ..self.group_by(keys) }
    }

    /// A row for each of `values` in each row: `ids`, then the value's name as `key`, then the value as `name`.
    pub fn unpivot(&self, ids: Vec<Column>, values: Vec<Column>, key: &str, name: &str) -> Result<Self> {
        if values.is_empty() {
            return Err(invalid!(UNPIVOT_REQUIRES_VALUE_COLUMNS, "there is no column to make rows of"));
        }
        let sets = Vec::from_iter(values.iter().map(|value| (vec![value.0.clone()], None)));
        let narrowed = self.select([ids, values].concat())?;
        narrowed.derive(|binder, input| binder.unpivot(input, &[name.to_owned()], key, &sets, true))
    }
}

impl Grouped {
    /// The DataFrame whose rows these are.
    pub fn frame(&self) -> &DataFrame {
        &self.frame
    }

    /// Makes columns of these values of the key.
    pub fn pivot(self, key: Column, values: impl IntoIterator<Item = Column>) -> Self {
        Self { pivot: Some((key.0, exprs(values))), ..self }
    }

    /// Finds the key's values now, and makes columns of them in their order.
    pub fn pivot_all(self, key: Column) -> Result<Self> {
        let distinct = self.frame.select([key.clone()])?.distinct()?;
        let (ty, mut values) = (distinct.schema().remove(0).ty, Vec::new());
        for batch in distinct.order_by(distinct.columns())?.limit(MAX_PIVOT_VALUES + 1).batches("pivot")? {
            for row in 0..batch.num_rows() {
                values.push(Column(Expr::Literal(
                    ScalarValue::try_from_array(batch.column(0), row)?,
                    ty.clone(),
                )));
            }
        }
        if values.len() > MAX_PIVOT_VALUES {
            return Err(Error::other(format!(
                "{key} has more than {MAX_PIVOT_VALUES} values to make columns of"
            )));
        }
        Ok(self.pivot(key, values))
    }

    pub(super) fn is_plain(&self) -> bool {
        self.sets.is_none() && self.pivot.is_none()
    }

    /// A row for each group, with its keys and these aggregates.
    pub fn agg(self, aggregates: impl IntoIterator<Item = Column>) -> Result<DataFrame> {
        let (Self { frame, keys, sets, pivot }, aggregates) = (self, exprs(aggregates));
        frame.derive(|binder, input| {
            let grouping = match (&pivot, sets) {
                (Some(_), Some(_)) => return Err(Error::unsupported("a pivot of a rollup or a cube")),
                (Some((key, values)), None) => {
                    return binder.pivot(input, Some(&keys), &aggregates, key, values);
                }
                (None, Some(sets)) => Grouping::Sets(
                    keys.clone(),
                    sets(&Vec::from_iter(keys.iter().map(|key| vec![key.clone()])))?,
                ),
                (None, None) => Grouping::Keys(keys.clone()),
            };
            binder.select(
                input,
                &Select { grouping: Some(grouping), ..Select::of([keys, aggregates].concat()) },
            )
        })
    }
}
