//! Runs a plan on the engine, and decides how as it goes.
//!
//! DataFusion's rules first simplify the plan (`optimize`). Then each node becomes operators on an RDD of batches,
//! from the leaves up. Where rows must change partitions, the stage so far runs at once (`exchange`), so what comes
//! after is planned from real sizes: which side of a join is held, whether it is broadcast, how many tasks read a
//! shuffle. The keys of the held side go down into the scans of the other (`Demand`), which has not yet run.

mod aggregate;
mod bounds;
mod estimate;
mod exchange;
mod join;
mod join_order;
mod join_step;
mod optimize;
mod order;
mod rows;
mod scan;
mod source;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use datafusion_common::Column;
use datafusion_expr::utils::split_conjunction;
use datafusion_expr::{Expr, ExprSchemable, LogicalPlan};
use firesteel_engine::{Accumulator, SparkContext};
use itertools::Itertools;

use crate::analysis::nodes::{Arrange, Read, downcast};
use crate::operators::key_set::KeySet;
use crate::operators::simple::{Project, Unnest};
use crate::operators::{Scalar, batch_of, position};
use crate::session::Settings;
use crate::{Error, Result};
use estimate::Estimator;
use exchange::Shuffled;
use rows::{Step, Tally};

pub use optimize::optimize;
pub use rows::Rows;
pub use source::{Cached, Mapped, Source, sources};

/// Plans and runs one query.
pub struct Planner {
    spark: SparkContext,
    settings: Arc<Settings>,
    estimator: Estimator,
    tally: Accumulator<Tally>,
    steps: Vec<Step>,
    /// The aggregates that the plan has several times, with their rows once they are computed.
    repeated: HashMap<LogicalPlan, Option<Shuffled>>,
}

/// What a node's parent wants of it.
#[derive(Clone, Default)]
struct Demand {
    /// It may give more columns than these.
    columns: HashSet<Column>,
    /// It may leave out the rows whose column is not in the set.
    key_sets: Vec<(Column, Arc<KeySet>)>,
}

impl Demand {
    fn of_all(plan: &LogicalPlan) -> Self {
        Self { columns: plan.schema().columns().into_iter().collect(), key_sets: Vec::new() }
    }

    /// The same columns and those of `exprs`, with no sets.
    fn and<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Self {
        let more = exprs.into_iter().flat_map(Expr::column_refs).cloned();
        Self { columns: self.columns.iter().cloned().chain(more).collect(), key_sets: Vec::new() }
    }

    /// What it means for an input that has `to` where its node has `from`.
    fn renamed(&self, from: &[Column], to: &[Column]) -> Self {
        let names = HashMap::<_, _>::from_iter(from.iter().zip(to));
        let rename = |column| names.get(column).map(|name| (*name).clone());
        let key_sets =
            self.key_sets.iter().filter_map(|(column, set)| Some((rename(column)?, set.clone()))).collect();
        Self { columns: self.columns.iter().filter_map(rename).collect(), key_sets }
    }
}

/// The column that an expression is, or is a wider integer of.
fn plain_column(expr: &Expr) -> Option<&Column> {
    match expr {
        Expr::Alias(alias) => plain_column(&alias.expr),
        Expr::Cast(cast) => plain_column(&cast.expr),
        _ => expr.try_as_col(),
    }
}

/// What lies beneath the projections that only leave columns out. The planner does that by itself.
fn without_selections(plan: &LogicalPlan) -> &LogicalPlan {
    match plan {
        LogicalPlan::Projection(projection)
            if projection.expr.iter().all(|expr| expr.try_as_col().is_some()) =>
        {
            without_selections(&projection.input)
        }
        _ => plan,
    }
}

impl Planner {
    pub fn new(spark: &SparkContext, settings: Arc<Settings>) -> Self {
        let (estimator, tally) = (Estimator::new(spark.files()), spark.metric());
        Self { spark: spark.clone(), settings, estimator, tally, steps: Vec::new(), repeated: HashMap::new() }
    }

    /// Runs all of the plan but its last stage, whose rows have these columns.
    pub fn plan(&mut self, plan: &LogicalPlan, columns: &[Column]) -> Result<Rows> {
        let plan = optimize(self.with_subqueries_computed(plan.clone())?)?;
        self.estimator = Estimator::new(self.spark.files());
        self.repeated = optimize::repeated_aggregates(&plan)?.map(|aggregate| (aggregate, None)).collect();
        let rows =
            self.lower(&plan, &Demand { columns: columns.iter().cloned().collect(), key_sets: Vec::new() })?;
        self.select(rows, columns)
    }

    fn lower(&mut self, plan: &LogicalPlan, demand: &Demand) -> Result<Rows> {
        let own = || plan.schema().columns();
        match plan {
            LogicalPlan::Projection(projection) => self.lower_projection(projection, demand),
            LogicalPlan::Filter(filter) => {
                self.lower_filter(&filter.input, split_conjunction(&filter.predicate), demand)
            }
            LogicalPlan::Join(_) => self.lower_join(plan, demand),
            LogicalPlan::Aggregate(aggregate) => self.lower_aggregate(plan, aggregate, demand),
            LogicalPlan::SubqueryAlias(alias) => self.lower_renamed(&alias.input, &own(), demand),
            LogicalPlan::Subquery(subquery) => self.lower(&subquery.subquery, demand),
            LogicalPlan::Union(union) => {
                let inputs = union
                    .inputs
                    .iter()
                    .map(|input| self.lower_renamed(input, &own(), demand))
                    .collect::<Result<_>>()?;
                self.union(inputs)
            }
            LogicalPlan::EmptyRelation(empty) => {
                let columns = empty.schema.fields().iter().map(|field| {
                    arrow::array::new_null_array(field.data_type(), empty.produce_one_row.into())
                });
                self.local(batch_of(columns.collect(), empty.produce_one_row.into())?, own())
            }
            _ if let Some(read) = downcast::<Read>(plan) => self.lower_read(read, &[], demand),
            _ => {
                let rows = self.lower_opaque(plan, demand)?;
                self.filter(rows, &[], demand)
            }
        }
    }

    /// The nodes that sets of keys do not go through.
    fn lower_opaque(&mut self, plan: &LogicalPlan, demand: &Demand) -> Result<Rows> {
        match plan {
            LogicalPlan::Window(window) => self.lower_window(window, demand),
            LogicalPlan::Sort(sort) => self.lower_sort(sort, demand),
            LogicalPlan::Limit(limit) => self.lower_limit(limit, demand),
            LogicalPlan::Unnest(unnest) => {
                let array = &unnest.exec_columns[0];
                let rows = self.narrowed(&unnest.input, &demand.and([&Expr::Column(array.clone())]))?;
                let (column, mut types) = (position(&rows.columns, array)?, rows.types.clone());
                types[column] = plan.schema().qualified_field_from_column(array)?.1.data_type().clone();
                let operator = Unnest { column, is_outer: unnest.options.expand_empty_as_null() };
                Ok(Rows { types, hashed_by: Vec::new(), ..self.then(rows, operator, array) })
            }
            _ if let Some(arrange) = downcast::<Arrange>(plan) => self.lower_arrange(arrange, demand),
            _ => Err(Error::unsupported(format!("the step {}", plan.display()))),
        }
    }

    /// Just the columns that are demanded, in the plan's order.
    fn narrowed(&mut self, plan: &LogicalPlan, demand: &Demand) -> Result<Rows> {
        let rows = self.lower(plan, demand)?;
        self.select(
            rows,
            &Vec::from_iter(
                plan.schema().columns().into_iter().filter(|column| demand.columns.contains(column)),
            ),
        )
    }

    fn lower_renamed(&mut self, input: &LogicalPlan, names: &[Column], demand: &Demand) -> Result<Rows> {
        let rows = self.narrowed(input, &demand.renamed(names, &input.schema().columns()))?;
        let columns = names.iter().filter(|name| demand.columns.contains(name)).cloned().collect();
        Ok(Rows { columns, hashed_by: Vec::new(), ..rows })
    }

    fn lower_projection(
        &mut self,
        projection: &datafusion_expr::Projection,
        demand: &Demand,
    ) -> Result<Rows> {
        let outputs = projection.schema.columns().into_iter().zip(&projection.expr);
        let (columns, exprs): (Vec<_>, Vec<_>) =
            outputs.filter(|(column, _)| demand.columns.contains(column)).unzip();
        let (mut below, mut above) =
            (Demand::default().and(exprs.iter().copied()), Demand { key_sets: Vec::new(), ..demand.clone() });
        let is_volatile = exprs.iter().any(|expr| expr.is_volatile());
        for (column, set) in &demand.key_sets {
            match plain_column(exprs[position(&columns, column)?]).filter(|_| !is_volatile) {
                Some(source) => below.key_sets.push((source.clone(), set.clone())),
                None => above.key_sets.push((column.clone(), set.clone())),
            }
        }
        let input = self.lower(&projection.input, &below)?;
        let renamed = |key: &Column| {
            Some(columns[exprs.iter().position(|expr| plain_column(expr) == Some(key))?].clone())
        };
        let hashed_by = input.hashed_by.iter().map(renamed).collect::<Option<_>>().unwrap_or_default();
        let values =
            exprs.iter().map(|expr| Scalar::new(expr, &input.columns)).collect::<Result<Vec<_>>>()?;
        let types =
            exprs.iter().map(|expr| expr.get_type(projection.input.schema())).collect::<Result<_, _>>()?;
        let computed = exprs.iter().filter(|expr| plain_column(expr).is_none()).join(", ");
        let rows = self.project(input, values, computed);
        self.filter(Rows { columns, types, hashed_by, ..rows }, &[], &above)
    }

    fn lower_filter(&mut self, input: &LogicalPlan, tests: Vec<&Expr>, demand: &Demand) -> Result<Rows> {
        let is_volatile = tests.iter().any(|test| test.is_volatile());
        match downcast::<Read>(without_selections(input)) {
            Some(read) if !is_volatile => self.lower_read(read, &tests, demand),
            _ => {
                let key_sets = if is_volatile { Vec::new() } else { demand.key_sets.clone() };
                let rows = self.lower(input, &Demand { key_sets, ..demand.and(tests.iter().copied()) })?;
                self.filter(rows, &tests, &demand.and([]))
            }
        }
    }

    /// Applies the tests and the demand's sets, if there are any.
    fn filter(&mut self, rows: Rows, tests: &[&Expr], demand: &Demand) -> Result<Rows> {
        if tests.is_empty() && demand.key_sets.is_empty() {
            return Ok(rows);
        }
        let operator = scan::sieve(&rows.columns, &rows.types, tests, demand)?;
        let kept = operator.kept.clone();
        Ok(self.then(rows, operator, describe(tests, demand)).keeping(&kept))
    }

    fn select(&mut self, rows: Rows, columns: &[Column]) -> Result<Rows> {
        let kept =
            columns.iter().map(|column| position(&rows.columns, column)).collect::<Result<Vec<_>>>()?;
        Ok(self
            .project(rows, kept.iter().copied().map(Scalar::column).collect(), String::new())
            .keeping(&kept))
    }

    /// One that computes nothing is not shown as a step.
    fn project(&mut self, rows: Rows, values: Vec<Scalar>, computed: String) -> Rows {
        let is_same = values.iter().cloned().eq((0..rows.columns.len()).map(Scalar::column));
        let operator = Project { input: rows.layout(), values };
        match () {
            () if is_same => rows,
            () if computed.is_empty() => Rows { rdd: rows::apply(&rows.rdd, None, operator, None), ..rows },
            () => self.then(rows, operator, computed),
        }
    }
}

fn describe(tests: &[&Expr], demand: &Demand) -> String {
    let sets =
        demand.key_sets.iter().map(|(column, set)| format!("{column} among {} keys of a join", set.distinct));
    sets.chain(tests.iter().map(ToString::to_string)).join(" AND ")
}
