//! The order of inner joins: again and again, the two parts whose join looks smallest.

use std::collections::{HashMap, HashSet};

use datafusion_common::{Column, JoinType, NullEquality};
use datafusion_expr::utils::split_conjunction;
use datafusion_expr::{Expr, Join, LogicalPlan, Operator, binary_expr};
use itertools::Itertools;

use super::estimate::Estimator;
use super::{plain_column, without_selections};

/// With more, the rest are joined as they are written.
const MAX_LEAVES: usize = 64;

/// What some inner joins join, and all their tests.
pub struct Graph<'p> {
    pub leaves: Vec<&'p LogicalPlan>,
    pub tests: Vec<Expr>,
}

pub struct Tree {
    /// A bit for each leaf.
    pub leaves: u64,
    pub rows: f64,
    pub sides: Option<Box<[Tree; 2]>>,
}

pub fn tests_of(join: &Join) -> Vec<Expr> {
    let equals = if join.null_equality == NullEquality::NullEqualsNull {
        Operator::IsNotDistinctFrom
    } else {
        Operator::Eq
    };
    let keys = join.on.iter().map(|(a, b)| binary_expr(a.clone(), equals, b.clone()));
    keys.chain(join.filter.iter().flat_map(split_conjunction).cloned()).collect()
}

impl<'p> Graph<'p> {
    pub fn of(plan: &'p LogicalPlan) -> Self {
        let (mut graph, mut open) = (Self { leaves: Vec::new(), tests: Vec::new() }, vec![plan]);
        while let Some(plan) = open.pop() {
            match inner_join(plan).filter(|_| graph.leaves.len() + open.len() + 2 <= MAX_LEAVES) {
                Some(join) => {
                    graph.tests.splice(0..0, tests_of(join));
                    open.extend([&*join.right, &*join.left]);
                }
                None => graph.leaves.push(plan),
            }
        }
        graph
    }

    pub fn leaf_of(&self, column: &Column) -> Option<usize> {
        self.leaves.iter().position(|leaf| leaf.schema().has_column(column))
    }

    /// A bit for each leaf that it uses.
    pub fn leaves_of(&self, expr: &Expr) -> u64 {
        expr.column_refs()
            .into_iter()
            .filter_map(|column| self.leaf_of(column))
            .fold(0, |bits, leaf| bits | 1 << leaf)
    }

    pub fn best(&self, estimator: &Estimator, rows: impl Fn(&LogicalPlan) -> f64) -> Tree {
        let edges = self.edges(estimator, &rows);
        let mut parts = Vec::from_iter(self.leaves.iter().enumerate().map(|(index, leaf)| Tree {
            leaves: 1 << index,
            rows: rows(leaf),
            sides: None,
        }));
        loop {
            let rate = |(a, b): (usize, usize)| {
                let (left, right) = (parts[a].leaves, parts[b].leaves);
                let between = Vec::from_iter(edges.iter().filter(|(used, ..)| {
                    used & !(left | right) == 0 && used & left != 0 && used & right != 0
                }));
                let rows = (parts[a].rows
                    * parts[b].rows
                    * between.iter().map(|(_, share, _)| share).product::<f64>())
                .max(1.0);
                (!between.iter().any(|(.., is_key)| *is_key), rows, a, b)
            };
            let pairs = (0..parts.len()).tuple_combinations().map(rate);
            let Some((_, rows, a, b)) = pairs.min_by(|x, y| x.0.cmp(&y.0).then(x.1.total_cmp(&y.1))) else {
                return parts.remove(0);
            };
            let (right, left) = (parts.remove(b), parts.remove(a));
            parts.insert(
                a,
                Tree { leaves: left.leaves | right.leaves, rows, sides: Some(Box::new([left, right])) },
            );
        }
    }

    /// For the tests between some leaves: those leaves, the share of pairs that pass, and whether they are keys.
    fn edges(&self, estimator: &Estimator, rows: &impl Fn(&LogicalPlan) -> f64) -> Vec<(u64, f64, bool)> {
        let (mut keys, mut edges, mut seen) = (HashMap::<u64, (f64, f64)>::new(), Vec::new(), HashSet::new());
        for test in self.tests.iter().filter(|test| seen.insert(*test)) {
            let side = |expr: &Expr| {
                let leaf = self.leaves[Some(self.leaves_of(expr))
                    .filter(|bits| bits.is_power_of_two())?
                    .trailing_zeros() as usize];
                let column = plain_column(expr).or_else(|| expr.column_refs().into_iter().min())?;
                Some((estimator.domain(leaf, column), rows(leaf)))
            };
            match test {
                Expr::BinaryExpr(binary)
                    if matches!(binary.op, Operator::Eq | Operator::IsNotDistinctFrom)
                        && let Some((a, b)) = side(&binary.left).zip(side(&binary.right)) =>
                {
                    // The smaller table is taken to have each key once, and the larger to refer to those.
                    let ((small, kept), (large, _)) = if a.0.rows <= b.0.rows { (a, b) } else { (b, a) };
                    let distinct = small.distinct.min(large.distinct).max(kept.min(small.distinct));
                    let (product, _) = keys.entry(self.leaves_of(test)).or_insert((1.0, small.rows));
                    *product *= distinct;
                }
                _ => edges.push((self.leaves_of(test), 0.4, false)),
            }
        }
        edges.extend(
            keys.into_iter()
                .sorted_by_key(|(leaves, _)| *leaves)
                .map(|(leaves, (distinct, most))| (leaves, 1.0 / distinct.min(most), true)),
        );
        edges
    }
}

fn inner_join(plan: &LogicalPlan) -> Option<&Join> {
    if let LogicalPlan::Join(join) = without_selections(plan) {
        (join.join_type == JoinType::Inner).then_some(join)
    } else {
        None
    }
}
