//! The nodes that plans have beside DataFusion's own.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion_common::{DFSchema, DFSchemaRef, Result};
use datafusion_expr::{Expr, Extension, LogicalPlan, SortExpr, UserDefinedLogicalNodeCore};
use itertools::Itertools;

use super::{Attribute, Binder, Relation, Typed};
use crate::planner::Source;
use crate::syntax::tree::Spread;
use crate::types::{Field, arrow_schema};

/// The hidden column that `input_file_name()` reads.
pub const FILE_NAME: &str = "input_file_name()";

/// Where rows come from. The planner chooses which of its columns to read.
#[derive(Clone, Debug)]
pub struct Read {
    pub source: Source,
    pub schema: DFSchemaRef,
}

/// Puts rows in partitions, and orders each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Hash)]
pub struct Arrange {
    pub input: LogicalPlan,
    pub partitions: Option<usize>,
    pub spread: Spread,
    /// The last is Spark's hash of the others, so that each row is in the partition where Spark would have it.
    pub keys: Vec<Expr>,
    pub order: Vec<SortExpr>,
}

impl Binder<'_> {
    pub fn read(&self, source: Source, fields: &[Field]) -> crate::Result<Relation> {
        let hidden = matches!(source, Source::Files(_)).then(|| Field::new(FILE_NAME, crate::Type::String));
        let ids = Vec::from_iter(
            fields.iter().chain(&hidden).map(|field| Field::new(self.fresh(&field.name), field.ty.clone())),
        );
        let attribute = |(index, (field, id)): (usize, (&Field, &Field))| Attribute {
            is_hidden: index == fields.len(),
            ..Attribute::new(&field.name, Typed::column(&id.name, id.ty.clone()))
        };
        let columns = fields.iter().chain(&hidden).zip(&ids).enumerate().map(attribute).collect();
        let node = Arc::new(Read { source, schema: Arc::new(DFSchema::try_from(arrow_schema(&ids))?) });
        Ok(Relation::new(LogicalPlan::Extension(Extension { node }), columns))
    }
}

pub fn downcast<T: 'static>(plan: &LogicalPlan) -> Option<&T> {
    if let LogicalPlan::Extension(extension) = plan { extension.node.as_any().downcast_ref() } else { None }
}

impl UserDefinedLogicalNodeCore for Read {
    fn name(&self) -> &str {
        "Read"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        Vec::new()
    }

    fn schema(&self) -> &DFSchemaRef {
        &self.schema
    }

    fn expressions(&self) -> Vec<Expr> {
        Vec::new()
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Read: {}", self.source)
    }

    fn with_exprs_and_inputs(&self, _: Vec<Expr>, _: Vec<LogicalPlan>) -> Result<Self> {
        Ok(self.clone())
    }
}

/// No two have the same schema, since no two have the same columns.
impl PartialEq for Read {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.schema, &other.schema)
    }
}

impl Eq for Read {}

impl PartialOrd for Read {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self == other).then_some(Ordering::Equal)
    }
}

impl Hash for Read {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.schema).hash(state);
    }
}

impl UserDefinedLogicalNodeCore for Arrange {
    fn name(&self) -> &str {
        "Arrange"
    }

    fn inputs(&self) -> Vec<&LogicalPlan> {
        vec![&self.input]
    }

    fn schema(&self) -> &DFSchemaRef {
        self.input.schema()
    }

    fn expressions(&self) -> Vec<Expr> {
        self.keys.iter().chain(self.order.iter().map(|key| &key.expr)).cloned().collect()
    }

    fn prevent_predicate_push_down_columns(&self) -> HashSet<String> {
        HashSet::new()
    }

    fn necessary_children_exprs(&self, outputs: &[usize]) -> Option<Vec<Vec<usize>>> {
        Some(vec![outputs.to_vec()])
    }

    fn fmt_for_explain(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let partitions = self.partitions.map_or(String::new(), |count| format!("partitions={count}, "));
        write!(
            f,
            "Arrange: {:?}, {partitions}by=[{}], order=[{}]",
            self.spread,
            self.keys.iter().format(", "),
            self.order.iter().format(", ")
        )
    }

    fn with_exprs_and_inputs(&self, mut keys: Vec<Expr>, mut inputs: Vec<LogicalPlan>) -> Result<Self> {
        let order = self
            .order
            .iter()
            .zip(keys.split_off(self.keys.len()))
            .map(|(key, expr)| key.with_expr(expr))
            .collect();
        Ok(Self { input: inputs.remove(0), keys, order, ..*self })
    }
}
