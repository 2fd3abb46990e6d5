//! The DataFrame API. Each method analyses one clause, as the same clause of a statement is analysed.

mod actions;
mod column;
mod combine;
mod grouped;
mod io;
mod keeping;
mod lost;
mod mapping;
mod missing;
mod print;
mod sampling;
mod statistics;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::analysis::nodes::{Arrange, downcast};
use crate::analysis::{Attribute, Binder, Relation, Typed, name_of};
use crate::syntax::tree::{Arrangement, Expr, Reference, Select, SortKey, Spread};
use crate::types::{Field, Type, same_name};
use crate::{Result, Session};

pub use column::{Column, Order, Window, call, col, count_rows, expr, lambda, lit, lit_of, when};
pub use grouped::Grouped;
pub use io::{Reader, Writer};
pub use print::{Answer, Layout, Showing};

/// Rows with named and typed columns, and the way to compute them.
///
/// A method that gives another DataFrame checks names and types at once, and computes nothing.
#[derive(Clone)]
pub struct DataFrame {
    session: Session,
    relation: Relation,
    /// Tells its columns from those of another that has the same origin.
    number: u64,
    lost: Arc<[Attribute]>,
    /// What the web UI calls it, if it is a statement's.
    text: Option<Arc<str>>,
    answer: Answer,
}

fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

fn reference(column: &Attribute, name: String, frame: u64) -> Column {
    Column(Expr::Attribute(Reference { name, id: column.first_id().unwrap_or_default().to_owned(), frame }))
}

fn sort_keys<K: Into<Order>>(keys: impl IntoIterator<Item = K>) -> Vec<SortKey> {
    keys.into_iter().map(|key| key.into().0).collect()
}

fn exprs(columns: impl IntoIterator<Item = Column>) -> Vec<Expr> {
    columns.into_iter().map(|column| column.0).collect()
}

impl DataFrame {
    pub(crate) fn new(session: &Session, relation: Relation) -> Self {
        Self {
            session: session.clone(),
            relation,
            number: next_number(),
            lost: Arc::default(),
            text: None,
            answer: Answer::Rows,
        }
    }

    pub(crate) fn described(self, text: &str) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    fn derive(&self, analyse: impl FnOnce(&Binder, Relation) -> Result<Relation>) -> Result<Self> {
        self.session.frame(&[], |binder| analyse(binder, self.relation.clone()))
    }

    fn with_columns(&self, columns: Vec<Attribute>) -> Self {
        self.followed_by(Self::new(&self.session, Relation { plan: self.relation.plan.clone(), columns }))
    }

    /// Its columns take the names of those of `other`, and answer to the references to them.
    fn in_place_of(mut self, other: &Self) -> Self {
        for (new, old) in self.relation.columns.iter_mut().zip(other.relation.visible()) {
            *new = Attribute {
                value: new.value.clone(),
                identity: old.first_id().map(str::to_owned),
                ..old.clone()
            };
        }
        self
    }

    fn arranged(&self, arrangement: Arrangement) -> Result<Self> {
        let select = Select { arrangement, ..Select::of(vec![Expr::star()]) };
        self.reaching_back(|binder, input| binder.select(input, &select))
    }

    /// Its columns' names and types.
    pub fn schema(&self) -> Vec<Field> {
        self.relation.fields()
    }

    /// For each column, false if it is known never to be NULL.
    pub fn nullability(&self) -> Vec<bool> {
        let schema = self.relation.plan.schema();
        let field = |column: &Attribute| schema.field_with_unqualified_name(column.id()?).ok();
        self.relation.visible().map(|column| field(column).is_none_or(|field| field.is_nullable())).collect()
    }

    /// Each of its columns, as [`col`](Self::col) gives it, though several may have one name.
    pub fn columns(&self) -> Vec<Column> {
        let side = |column: &Attribute| column.sides.last().copied().unwrap_or(self.number);
        self.relation.visible().map(|column| reference(column, column.name.clone(), side(column))).collect()
    }

    /// One of its columns, which stays apart from another DataFrame's of the same name in a join.
    pub fn col(&self, name: &str) -> Result<Column> {
        let written = col(name);
        if let Expr::Star { .. } = written.0 {
            return Ok(written);
        }
        let (value, name) = (self.bind(&written)?, name_of(&written.0));
        let found = self
            .relation
            .columns
            .iter()
            .find(|column| column.value == value && same_name(&column.name, &name));
        Ok(found.map_or(written, |column| reference(column, name, self.number)))
    }

    fn bind(&self, column: &Column) -> Result<Typed> {
        self.session.analyse(&[], |binder| binder.over(&self.relation.columns).bind(&column.0))
    }

    fn type_of(&self, column: &Column) -> Result<Type> {
        Ok(self.bind(column)?.ty)
    }

    /// As `SELECT`.
    pub fn select(&self, columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        Ok(self.followed_by(self.derive(|binder, input| binder.select(input, &Select::of(exprs(columns))))?))
    }

    /// As `WHERE`.
    pub fn filter(&self, test: Column) -> Result<Self> {
        self.reaching_back(|binder, input| binder.filter(input, &test.0))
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

    /// Leaves out these columns. A name stands for every column that has it, and what is no column is passed over.
    pub fn drop(&self, columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        let mut kept = self.relation.columns.clone();
        for column in columns {
            match (&column.0, self.bind(&column)) {
                (Expr::Name(path), _) if path.len() == 1 => {
                    kept.retain(|own| !same_name(&own.name, &path[0]))
                }
                (_, Ok(value)) => kept.retain(|own| own.value != value),
                (_, Err(error))
                    if matches!(
                        error.class(),
                        Some("AMBIGUOUS_REFERENCE" | "AMBIGUOUS_REFERENCE_TO_FIELDS")
                    ) =>
                {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(self.with_columns(kept))
    }

    /// Gives it a name to qualify its columns with.
    pub fn alias(&self, name: &str) -> Self {
        Self::new(&self.session, self.relation.clone().qualified(&[name.to_owned()]))
    }

    /// As `SELECT DISTINCT`.
    pub fn distinct(&self) -> Result<Self> {
        self.derive(|binder, input| binder.deduplicate(input))
    }

    /// As `ORDER BY`. Rows that tie stay in their order.
    pub fn order_by<K: Into<Order>>(&self, keys: impl IntoIterator<Item = K>) -> Result<Self> {
        self.arranged(Arrangement { order_by: sort_keys(keys), ..Arrangement::default() })
    }

    /// As `SORT BY`.
    pub fn sort_within_partitions<K: Into<Order>>(&self, keys: impl IntoIterator<Item = K>) -> Result<Self> {
        self.arranged(Arrangement { order_by: sort_keys(keys), is_local: true, ..Arrangement::default() })
    }

    /// Shuffles it by the keys, or else in turn, into so many partitions or as many as its size is worth.
    pub fn repartition(
        &self,
        partitions: impl Into<Option<usize>>,
        keys: impl IntoIterator<Item = Column>,
    ) -> Result<Self> {
        self.arranged(Arrangement {
            partitions: partitions.into(),
            distribute_by: exprs(keys),
            ..Arrangement::default()
        })
    }

    /// As [`repartition`](Self::repartition), where each partition has a range of the keys, in order.
    pub fn repartition_by_range<K: Into<Order>>(
        &self,
        partitions: impl Into<Option<usize>>,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<Self> {
        let (partitions, order_by) = (partitions.into(), sort_keys(keys));
        self.arranged(Arrangement {
            partitions,
            order_by,
            spread: Spread::Range,
            is_local: true,
            distribute_by: Vec::new(),
        })
    }

    /// Joins its partitions into at most so many, with no shuffle. As in Spark, it undoes a `coalesce` just before it.
    pub fn coalesce(&self, partitions: usize) -> Result<Self> {
        let mut input = self.clone();
        if let [below] = self.relation.plan.inputs()[..]
            && let Some(earlier @ Arrange { spread: Spread::Coalesce, .. }) = downcast(below)
            && matches!(*self.relation.plan, datafusion_expr::LogicalPlan::Projection(_))
            && below.schema() == self.relation.plan.schema()
        {
            input.relation.plan = Arc::new(earlier.input.clone());
        }
        input.arranged(Arrangement {
            partitions: Some(partitions),
            spread: Spread::Coalesce,
            ..Arrangement::default()
        })
    }

    /// As `LIMIT`.
    pub fn limit(&self, rows: usize) -> Self {
        Self::new(&self.session, self.relation.clone().limit(0, Some(rows.min(i64::MAX as usize))))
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
