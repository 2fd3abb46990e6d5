//! A plan with its columns, and the steps that every kind of query is built of.

use std::collections::HashSet;
use std::sync::Arc;

use datafusion_common::{NullHandling, UnnestOptions};
use datafusion_expr::{Aggregate, Expr, Filter, Limit, LogicalPlan, LogicalPlanBuilder, Projection, lit};

use super::{Binder, Typed, name_of};
use crate::Result;
use crate::error::invalid;
use crate::syntax::tree;
use crate::types::{Field, Type};

#[derive(Clone, Debug)]
pub struct Relation {
    pub plan: Arc<LogicalPlan>,
    /// Each is a column of the plan.
    pub columns: Vec<Attribute>,
}

/// A value that a name can mean.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub qualifier: Vec<String>,
    pub value: Typed,
    /// What a DataFrame's own reference to it says. It stays the same when the plan's column is renamed.
    pub identity: Option<String>,
    /// The numbers of the DataFrames that have brought it into joins.
    pub sides: Vec<u64>,
    /// Whether `*` and a bare name pass over it, as they do a key of one side of `USING`.
    pub is_hidden: bool,
}

impl Attribute {
    pub fn new(name: impl Into<String>, value: Typed) -> Self {
        Self {
            name: name.into(),
            qualifier: Vec::new(),
            value,
            identity: None,
            sides: Vec::new(),
            is_hidden: false,
        }
    }

    /// What an item of a query makes of its value. One of `columns` with no alias stays that column.
    pub fn of(item: &tree::Expr, value: Typed, columns: &[Self]) -> Self {
        let same =
            columns.iter().find(|column| !matches!(item, tree::Expr::Alias(..)) && column.value == value);
        Self {
            name: name_of(item),
            is_hidden: false,
            ..same.cloned().unwrap_or_else(|| Self::new("", value))
        }
    }

    pub fn id(&self) -> Option<&str> {
        self.value.expr.try_as_col().map(|column| &*column.name)
    }

    /// Its first name in plans.
    pub fn first_id(&self) -> Option<&str> {
        self.identity.as_deref().or(self.id())
    }

    pub fn field(&self) -> Field {
        Field::new(&self.name, self.value.ty.clone())
    }
}

impl Relation {
    pub fn new(plan: LogicalPlan, columns: Vec<Attribute>) -> Self {
        Self { plan: Arc::new(plan), columns }
    }

    /// One row of no columns.
    pub fn unit() -> Result<Self> {
        Ok(Self::new(LogicalPlanBuilder::empty(true).build()?, Vec::new()))
    }

    pub fn visible(&self) -> impl Iterator<Item = &Attribute> + Clone {
        self.columns.iter().filter(|column| !column.is_hidden)
    }

    pub fn fields(&self) -> Vec<Field> {
        self.visible().map(Attribute::field).collect()
    }

    pub fn qualified(mut self, qualifier: &[String]) -> Self {
        self.columns.iter_mut().for_each(|column| column.qualifier = qualifier.to_vec());
        self
    }

    pub fn with_names(mut self, names: &[String]) -> Result<Self> {
        self.columns.retain(|column| !column.is_hidden);
        if names.len() != self.columns.len() {
            return Err(invalid!(
                COLUMN_ALIASES_MISMATCH,
                "{} names are given for {} columns",
                names.len(),
                self.columns.len()
            ));
        }
        self.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name.clone());
        Ok(self)
    }

    pub fn filter(self, test: Expr) -> Result<Self> {
        Ok(Self::new(LogicalPlan::Filter(Filter::try_new(test, self.plan)?), self.columns))
    }

    pub fn limit(self, skip: usize, fetch: Option<usize>) -> Self {
        let count = |count: usize| Box::new(lit(count as i64));
        Self::new(
            LogicalPlan::Limit(Limit { skip: Some(count(skip)), fetch: fetch.map(count), input: self.plan }),
            self.columns,
        )
    }

    /// The same columns, of a plan that has some more.
    pub fn extended(self, more: Vec<Expr>) -> Result<Self> {
        if more.is_empty() {
            return Ok(self);
        }
        let all = self.plan.schema().columns().into_iter().map(Expr::Column).chain(more).collect();
        Ok(Self::new(LogicalPlan::Projection(Projection::try_new(all, self.plan)?), self.columns))
    }
}

impl Binder<'_> {
    /// Makes a column of each attribute. One that is a column already keeps its name in the plan.
    pub fn project(&self, input: Relation, columns: Vec<Attribute>) -> Result<Relation> {
        self.projection(input, columns, true)
    }

    /// The same rows in new columns, so that a query can have the relation twice.
    pub fn copy(&self, input: Relation) -> Result<Relation> {
        let columns = input.columns.clone();
        self.projection(input, columns, false)
    }

    fn projection(&self, input: Relation, mut columns: Vec<Attribute>, keeps_ids: bool) -> Result<Relation> {
        let mut kept = HashSet::new();
        let mut place = |column: &mut Attribute| match column.id().map(str::to_owned) {
            Some(id) if keeps_ids && kept.insert(id.clone()) => column.value.expr.clone(),
            id => {
                column.identity = column.identity.take().or(id);
                self.rename(&column.name, &mut column.value)
            }
        };
        let exprs = columns.iter_mut().map(&mut place).collect();
        Ok(Relation::new(LogicalPlan::Projection(Projection::try_new(exprs, input.plan)?), columns))
    }

    /// Points `value` at a new column, and returns what defines that.
    pub fn rename(&self, name: &str, value: &mut Typed) -> Expr {
        let id = self.fresh(name);
        std::mem::replace(value, Typed::column(&id, value.ty.clone())).expr.alias(id)
    }

    /// The columns as they are compared.
    pub fn normalized(&self, input: Relation) -> Result<Relation> {
        let normal =
            |column: &Attribute| Ok(Attribute { value: self.key(column.value.clone())?, ..column.clone() });
        let columns = input.visible().map(normal).collect::<Result<_>>()?;
        self.project(input, columns)
    }

    pub fn deduplicate(&self, input: Relation) -> Result<Relation> {
        let input = self.normalized(input)?;
        let keys = input.columns.iter().map(|column| column.value.expr.clone()).collect();
        Ok(Relation::new(
            LogicalPlan::Aggregate(Aggregate::try_new(input.plan, keys, Vec::new())?),
            input.columns,
        ))
    }

    /// A row for each struct of an array, and the columns that its members become. They are not yet projected.
    pub fn unnest(
        &self,
        input: Relation,
        mut array: Typed,
        is_outer: bool,
    ) -> Result<(Relation, Vec<Attribute>)> {
        let Some(element @ Type::Struct(_)) = array.ty.element() else {
            return Err(invalid!(
                DATATYPE_MISMATCH,
                "rows come from an array of structs, and not from {}",
                array.ty.sql()
            ));
        };
        let input = input.extended(vec![self.rename("element", &mut array)])?;
        let options = UnnestOptions::new().with_null_handling(if is_outer {
            NullHandling::PreserveAndExpandEmpty
        } else {
            NullHandling::Drop
        });
        let plan = LogicalPlanBuilder::new_from_arc(input.plan)
            .unnest_columns_with_options(array.expr.column_refs().into_iter().cloned().collect(), options)?;
        Ok((
            Relation::new(plan.build()?, input.columns),
            self.members(&Typed { expr: array.expr, ty: element })?,
        ))
    }
}
