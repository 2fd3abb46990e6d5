//! The DataFrame API. Each method analyses one clause, as the same clause of a statement is analysed.

mod actions;
mod column;
mod io;
mod print;

use std::sync::Arc;

use crate::analysis::{Attribute, Binder, Relation};
use crate::error::invalid;
use crate::syntax::tree::{Arrangement, Expr, Grouping, JoinCondition, JoinKind, Select, SetOperator};
use crate::types::{Field, same_name};
use crate::{Result, Session};

pub use column::{Column, Order, Window, call, col, count_rows, expr, lit, when};
pub use io::{Reader, Writer};
pub use print::Layout;

/// Rows with named and typed columns, and the way to compute them.
///
/// A method that gives another DataFrame checks names and types at once, and computes nothing.
#[derive(Clone)]
pub struct DataFrame {
    session: Session,
    relation: Relation,
    /// What the web UI calls it, if it is a statement's.
    text: Option<Arc<str>>,
}

/// The rows of a [`DataFrame`] in groups, waiting for their aggregates.
#[must_use]
pub struct Grouped {
    frame: DataFrame,
    keys: Vec<Expr>,
    sets: Option<Sets>,
    pivot: Option<(Expr, Vec<Expr>)>,
}

/// Makes grouping sets of some keys.
type Sets = fn(&[Vec<Expr>]) -> Result<Vec<Vec<Expr>>>;

fn exprs(columns: impl IntoIterator<Item = Column>) -> Vec<Expr> {
    columns.into_iter().map(|column| column.0).collect()
}

impl DataFrame {
    pub(crate) fn new(session: &Session, relation: Relation) -> Self {
        Self { session: session.clone(), relation, text: None }
    }

    pub(crate) fn described(self, text: &str) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    fn derive(&self, analyse: impl FnOnce(&Binder, Relation) -> Result<Relation>) -> Result<Self> {
        self.session.frame(&[], |binder| analyse(binder, self.relation.clone()))
    }

    fn with_columns(&self, columns: Vec<Attribute>) -> Self {
        Self::new(&self.session, Relation { plan: self.relation.plan.clone(), columns })
    }

    fn arranged(&self, arrangement: Arrangement) -> Result<Self> {
        self.derive(|binder, input| {
            binder.select(input, &Select { arrangement, ..Select::of(vec![Expr::star()]) })
        })
    }

    /// Its columns.
    pub fn schema(&self) -> Vec<Field> {
        self.relation.fields()
    }

    /// One of its columns, which stays apart from another DataFrame's of the same name in a join.
    pub fn col(&self, name: &str) -> Result<Column> {
        let mut found = Column(Expr::null());
        self.derive(|binder, input| {
            let value = binder.over(&input.columns).bind(&col(name).0)?;
            found = value.expr.try_as_col().map_or_else(
                || col(name),
                |id| Column(Expr::Attribute(crate::analysis::name_of(&col(name).0), id.name.clone())),
            );
            Ok(input)
        })?;
        Ok(found)
    }

    /// As `SELECT`.
    pub fn select(&self, columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        self.derive(|binder, input| binder.select(input, &Select::of(exprs(columns))))
    }

    /// As `WHERE`.
    pub fn filter(&self, test: Column) -> Result<Self> {
        self.derive(|binder, input| binder.filter(input, &test.0))
    }

    /// Adds a column, or replaces the one of that name.
    pub fn with_column(&self, name: &str, value: Column) -> Result<Self> {
        let added = self.select([col("*"), value.alias(name)])?;
        let mut columns = added.relation.columns.clone();
        if let Some(index) =
            columns[..columns.len() - 1].iter().position(|column| same_name(&column.name, name))
        {
            columns.swap_remove(index);
        }
        Ok(added.with_columns(columns))
    }

    /// Renames a column, if it has one of that name.
    pub fn with_column_renamed(&self, old: &str, new: &str) -> Self {
        let renamed = |column: &Attribute| {
            if same_name(&column.name, old) {
                Attribute { name: new.into(), ..column.clone() }
            } else {
                column.clone()
            }
        };
        self.with_columns(self.relation.columns.iter().map(renamed).collect())
    }

    /// Gives all its columns new names.
    pub fn with_names(&self, names: &[String]) -> Result<Self> {
        self.derive(|_, input| input.with_names(names))
    }

    /// Leaves out the columns of these names.
    pub fn drop(&self, names: &[&str]) -> Self {
        self.with_columns(
            self.relation
                .columns
                .iter()
                .filter(|column| !names.iter().any(|name| same_name(name, &column.name)))
                .cloned()
                .collect(),
        )
    }

    /// Gives it a name to qualify its columns with.
    pub fn alias(&self, name: &str) -> Self {
        Self::new(&self.session, self.relation.clone().qualified(&[name.to_owned()]))
    }

    fn joined(&self, other: &Self, kind: JoinKind, condition: JoinCondition) -> Result<Self> {
        self.derive(|binder, left| binder.join(left, binder.copy(other.relation.clone())?, kind, &condition))
    }

    /// As `JOIN ... ON`.
    pub fn join(&self, other: &Self, on: Column, kind: JoinKind) -> Result<Self> {
        self.joined(other, kind, JoinCondition::On(on.0))
    }

    /// As `JOIN ... USING`.
    pub fn join_using(&self, other: &Self, names: &[&str], kind: JoinKind) -> Result<Self> {
        self.joined(other, kind, JoinCondition::Using(names.iter().map(|name| (*name).to_owned()).collect()))
    }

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

    /// As `SELECT DISTINCT`.
    pub fn distinct(&self) -> Result<Self> {
        self.derive(|binder, input| binder.deduplicate(input))
    }

    /// As `ORDER BY`.
    pub fn order_by<K: Into<Order>>(&self, keys: impl IntoIterator<Item = K>) -> Result<Self> {
        self.arranged(Arrangement {
            order_by: keys.into_iter().map(|key| key.into().0).collect(),
            ..Arrangement::default()
        })
    }

    /// As `SORT BY`.
    pub fn sort_within_partitions<K: Into<Order>>(&self, keys: impl IntoIterator<Item = K>) -> Result<Self> {
        self.arranged(Arrangement {
            order_by: keys.into_iter().map(|key| key.into().0).collect(),
            is_local: true,
            ..Arrangement::default()
        })
    }

    /// Shuffles it into so many partitions, by the keys or else by whole rows.
    pub fn repartition(&self, partitions: usize, keys: impl IntoIterator<Item = Column>) -> Result<Self> {
        self.arranged(Arrangement {
            partitions: Some(partitions),
            distribute_by: exprs(keys),
            ..Arrangement::default()
        })
    }

    /// Joins its partitions into at most so many, with no shuffle.
    pub fn coalesce(&self, partitions: usize) -> Result<Self> {
        self.arranged(Arrangement { partitions: Some(partitions), coalesces: true, ..Arrangement::default() })
    }

    /// As `LIMIT`.
    pub fn limit(&self, rows: usize) -> Self {
        Self::new(&self.session, self.relation.clone().limit(0, Some(rows.min(i64::MAX as usize))))
    }

    /// Keeps each row with this probability.
    pub fn sample(&self, fraction: f64, seed: Option<i64>) -> Result<Self> {
        self.derive(|binder, input| binder.sample(input, fraction, seed))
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
        let find = |own: &Attribute| {
            other.relation.visible().find(|column| same_name(&column.name, &own.name)).cloned()
        };
        let columns = self
            .relation
            .visible()
            .map(find)
            .collect::<Option<Vec<_>>>()
            .filter(|columns| columns.len() == other.schema().len());
        self.union(&other.with_columns(columns.ok_or_else(|| {
            invalid!(UNRESOLVED_COLUMN_AMONG_FIELD_NAMES, "the two do not have the same names of columns")
        })?))
    }

    /// As `INTERSECT`.
    pub fn intersect(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperator::Intersect, false)
    }

    /// As `EXCEPT`.
    pub fn except(&self, other: &Self) -> Result<Self> {
        self.combined(other, SetOperator::Except, false)
    }

    /// Lets statements call it by this name, in place of any temporary view that had the name.
    pub fn create_temp_view(&self, name: &str) -> Result<()> {
        self.session.add_view(
            &vec![String::new(), name.to_owned()],
            crate::session::Content::Frame(self.relation.clone()),
            true,
        )
    }
}

impl Grouped {
    /// Makes columns of these values of the key.
    pub fn pivot(self, key: Column, values: impl IntoIterator<Item = Column>) -> Self {
        Self { pivot: Some((key.0, exprs(values))), ..self }
    }

    /// A row for each group, with its keys and these aggregates.
    pub fn agg(self, aggregates: impl IntoIterator<Item = Column>) -> Result<DataFrame> {
        let (Self { frame, keys, sets, pivot }, aggregates) = (self, exprs(aggregates));
        frame.derive(|binder, input| {
            let grouping = match (&pivot, sets) {
                (Some(_), Some(_)) => return Err(crate::Error::unsupported("a pivot of a rollup or a cube")),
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
