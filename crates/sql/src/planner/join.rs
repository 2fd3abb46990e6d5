//! Joins. The side that looks smaller runs first. Its keys then filter the other side, and its real size decides
//! whether that side must be shuffled at all.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use datafusion_common::{Column, JoinType};
use datafusion_expr::{Expr, LogicalPlan, Operator};
use itertools::Itertools;

use super::estimate::width;
use super::exchange::Shuffled;
use super::join_order::{Graph, Tree, tests_of};
use super::join_step::{Output, Terms, can_broadcast, keeps_unmatched};
use super::{Demand, Planner, Rows, plain_column};
use crate::Result;
use crate::operators::join::Method;
use crate::operators::key_set::KeySet;
use crate::operators::shuffle::Route;
use crate::operators::{Scalar, batches};

/// A side with more rows gives no set of keys.
const MAX_KEY_SET_ROWS: u64 = 8 << 20;
/// A filtered table is read first, to see how much is left of it, if it is this much smaller than the largest.
const MEASURED_RATIO: f64 = 8.0;

/// One input of a join.
struct Side<'p> {
    columns: HashSet<Column>,
    /// The plans that its columns come from.
    plans: Vec<&'p LogicalPlan>,
    rows: f64,
    content: Content<'p>,
}

enum Content<'p> {
    Plan(&'p LogicalPlan),
    Computed(Shuffled),
    Join(Box<Pair<'p>>),
}

struct Pair<'p> {
    held: Side<'p>,
    streamed: Side<'p>,
    /// With the held side as the left one.
    kind: JoinType,
    tests: Vec<Expr>,
    /// The column that a mark join adds.
    mark: Option<Column>,
}

impl Planner {
    pub(super) fn lower_join(&mut self, plan: &LogicalPlan, demand: &Demand) -> Result<Rows> {
        let side = match plan {
            LogicalPlan::Join(join) if join.join_type != JoinType::Inner => {
                let mark = plan
                    .schema()
                    .columns()
                    .pop()
                    .filter(|_| matches!(join.join_type, JoinType::LeftMark | JoinType::RightMark));
                let (held, streamed) = (self.side(&join.left, demand), self.side(&join.right, demand));
                return self.join(
                    Pair { held, streamed, kind: join.join_type, tests: tests_of(join), mark },
                    demand,
                );
            }
            _ => self.ordered(Graph::of(plan), demand)?,
        };
        self.run(side, demand)
    }

    fn side<'p>(&self, plan: &'p LogicalPlan, demand: &Demand) -> Side<'p> {
        let rows = self.estimator.rows(plan) * self.estimator.share(plan, demand);
        Side {
            columns: plan.schema().columns().into_iter().collect(),
            plans: vec![plan],
            rows,
            content: Content::Plan(plan),
        }
    }

    fn ordered<'p>(&mut self, graph: Graph<'p>, demand: &Demand) -> Result<Side<'p>> {
        let needed = Demand { key_sets: demand.key_sets.clone(), ..demand.and(&graph.tests) };
        let largest = graph.leaves.iter().map(|leaf| self.estimator.work(leaf)).fold(0.0, f64::max);
        let mut sides = HashMap::new();
        for (index, leaf) in graph.leaves.iter().enumerate() {
            let (mut side, work) = (self.side(leaf, demand), self.estimator.work(leaf));
            if graph.leaves.len() > 2 && work * MEASURED_RATIO <= largest && self.estimator.rows(leaf) < work
            {
                let rows = self.narrowed(leaf, &side.part_of(&needed))?;
                let computed = self.hold(rows)?;
                (side.rows, side.content) = (computed.size().rows as f64, Content::Computed(computed));
            }
            sides.insert(index, side);
        }
        let tree = graph.best(&self.estimator, |leaf| {
            sides
                .values()
                .find(|side| std::ptr::eq(side.plans[0], leaf))
                .map_or(1.0, |side| side.rows.max(1.0))
        });
        let mut tests =
            Vec::from_iter(graph.tests.iter().unique().map(|test| (graph.leaves_of(test), test.clone())));
        assemble(tree, &mut sides, &mut tests).ok_or_else(|| crate::Error::other("a join has lost a table"))
    }

    /// Gives just the demanded columns that the side has.
    fn run(&mut self, side: Side, demand: &Demand) -> Result<Rows> {
        let demand = side.part_of(demand);
        match side.content {
            Content::Plan(plan) => self.narrowed(plan, &demand),
            Content::Computed(computed) => self.filter(self.spread(&computed), &[], &demand),
            Content::Join(pair) => self.join(*pair, &demand),
        }
    }

    fn join(&mut self, mut pair: Pair, demand: &Demand) -> Result<Rows> {
        let mut below = Demand { key_sets: demand.key_sets.clone(), ..demand.and(&pair.tests) };
        let bytes = |side: &Side| side.rows * side.plans.iter().map(|plan| width(plan, &below)).sum::<f64>();
        let (left, right) = (bytes(&pair.held), bytes(&pair.streamed));
        // To hold a side whose unmatched rows count takes a shuffle, or with no keys one task.
        let cost = |bytes, kind| {
            if can_broadcast(kind) {
                bytes
            } else if pair.terms().keys.is_empty() {
                f64::MAX
            } else {
                2.0 * bytes
            }
        };
        let is_swapped = cost(right, pair.kind.swap()) < cost(left, pair.kind);
        let (held_bytes, streamed_bytes) = if is_swapped { (right, left) } else { (left, right) };
        if is_swapped {
            pair = Pair { held: pair.streamed, streamed: pair.held, kind: pair.kind.swap(), ..pair };
        }
        let terms = pair.terms();
        below.key_sets.extend(terms.implied(pair.kind, demand));
        let Pair { held, streamed, kind, mark, .. } = pair;
        let (held_keys, streamed_keys): (Vec<_>, Vec<_>) = terms.keys.iter().cloned().unzip();

        let buckets = self.buckets(held_bytes.max(streamed_bytes / 4.0));
        let is_small = terms.keys.is_empty() || held_bytes < self.settings.broadcast_bytes as f64;
        let (mut held, is_bucketed) = match held.content {
            Content::Computed(computed) if held.part_of(&below).key_sets.is_empty() => (computed, false),
            _ => {
                let rows = self.run(held, &below)?;
                (
                    if is_small { self.hold(rows)? } else { self.by_keys(rows, &held_keys, buckets)? },
                    !is_small,
                )
            }
        };
        if !terms.null_equals_null && !keeps_unmatched(kind.swap()) {
            below.key_sets.extend(self.key_sets(&held, &streamed, &terms)?);
        }
        let streamed = self.run(streamed, &below)?;
        let (output, fits) =
            (Output { kind, terms, mark, demand }, held.size().bytes <= self.settings.broadcast_bytes);
        if held_keys.is_empty() || fits && (can_broadcast(kind) || streamed.partitions() == 1) {
            let streamed = if can_broadcast(kind) { streamed } else { self.single(streamed)? };
            let method = if can_broadcast(kind) { Method::Broadcast } else { Method::Hash };
            return self.join_step(held.whole(), streamed, method, output);
        }
        let wanted = self.buckets(held.size().bytes as f64);
        if !is_bucketed || wanted > 4 * buckets {
            held = self.by_keys(self.spread(&held), &held_keys, wanted.max(buckets))?;
        }
        let streamed = self.by_keys(streamed, &streamed_keys, held.bytes().len())?;
        self.join_buckets(held, streamed, output)
    }

    fn by_keys(&mut self, rows: Rows, keys: &[Expr], buckets: usize) -> Result<Shuffled> {
        let route = Route::Hash(Scalar::all(keys, &rows.columns)?);
        self.shuffle(rows, route, buckets)
    }

    /// A set for each key that is a column of the streamed side, unless it would remove little.
    fn key_sets(
        &mut self,
        held: &Shuffled,
        streamed: &Side,
        terms: &Terms,
    ) -> Result<Vec<(Column, Arc<KeySet>)>> {
        let (rows, size) = (held.whole(), held.size());
        let domain = |column| {
            streamed
                .plans
                .iter()
                .find(|plan| plan.schema().has_column(column))
                .map(|plan| self.estimator.domain(plan, column))
        };
        let candidates = terms.keys.iter().filter_map(|(own, other)| {
            let column = plain_column(other)?;
            let domain = domain(column)
                .filter(|domain| size.rows <= MAX_KEY_SET_ROWS && domain.rows > 2.0 * size.rows as f64)?;
            Some(((column.clone(), domain), own.clone()))
        });
        let (columns, keys): (Vec<_>, Vec<_>) = candidates.unzip();
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let keys = (Scalar::all(&keys, &rows.columns)?, rows.layout());
        let sets = rows.rdd.run_job("keys", [0], keys, |(keys, layout), _, input| {
            let input = batches(input).collect::<Result<Vec<_>>>()?;
            let set = |key: &datafusion_physical_expr::PhysicalExprRef| {
                KeySet::new(input.iter().map(|batch| Ok(key.evaluate(batch)?.into_array(batch.num_rows())?)))
            };
            Ok(Scalar::each_physical(keys, &layout.schema(), 0)?
                .iter()
                .map(set)
                .collect::<Result<Vec<_>>>()?)
        })?;
        let sets = columns.into_iter().zip(sets.into_iter().flatten());
        Ok(sets
            .filter(|((_, domain), set)| domain.is_narrowed_by(set))
            .map(|((column, _), set)| (column, Arc::new(set)))
            .collect())
    }
}

/// Each test goes to the first join that has all its leaves.
fn assemble<'p>(
    tree: Tree,
    sides: &mut HashMap<usize, Side<'p>>,
    tests: &mut Vec<(u64, Expr)>,
) -> Option<Side<'p>> {
    let Some([left, right]) = tree.sides.map(|sides| *sides) else {
        return sides.remove(&(tree.leaves.trailing_zeros() as usize));
    };
    let (held, streamed) = (assemble(left, sides, tests)?, assemble(right, sides, tests)?);
    let tests = tests.extract_if(.., |(used, _)| *used & !tree.leaves == 0).map(|(_, test)| test).collect();
    Some(Side {
        columns: &held.columns | &streamed.columns,
        plans: [&held.plans[..], &streamed.plans].concat(),
        rows: tree.rows,
        content: Content::Join(Box::new(Pair { held, streamed, kind: JoinType::Inner, tests, mark: None })),
    })
}

impl Side<'_> {
    fn part_of(&self, demand: &Demand) -> Demand {
        let key_sets =
            demand.key_sets.iter().filter(|(column, _)| self.columns.contains(column)).cloned().collect();
        Demand { columns: &demand.columns & &self.columns, key_sets }
    }

    fn has(&self, expr: &Expr) -> bool {
        expr.any_column_refs()
            && !expr.is_volatile()
            && expr.column_refs().into_iter().all(|column| self.columns.contains(column))
    }
}

impl Pair<'_> {
    /// Keys are all of one kind: where NULL equals NULL, or where it does not.
    fn terms(&self) -> Terms {
        let key = |test: &Expr, equals| match test {
            Expr::BinaryExpr(binary) if binary.op == equals => {
                [(&binary.left, &binary.right), (&binary.right, &binary.left)]
                    .into_iter()
                    .find(|(own, other)| self.held.has(own) && self.streamed.has(other))
                    .map(|(own, other)| ((**own).clone(), (**other).clone()))
            }
            _ => None,
        };
        let null_equals_null = !self.tests.iter().any(|test| key(test, Operator::Eq).is_some());
        let equals = if null_equals_null { Operator::IsNotDistinctFrom } else { Operator::Eq };
        let (keys, rest): (Vec<_>, Vec<_>) =
            self.tests.iter().map(|test| key(test, equals).ok_or_else(|| test.clone())).partition_result();
        Terms { keys, null_equals_null, rest: rest.into_iter().reduce(Expr::and) }
    }
}

impl Terms {
    /// A set for one side's key holds for the other's too, unless unmatched rows count.
    fn implied(&self, kind: JoinType, demand: &Demand) -> Vec<(Column, Arc<KeySet>)> {
        let pairs = self
            .keys
            .iter()
            .filter_map(|(a, b)| a.try_as_col().zip(b.try_as_col()))
            .flat_map(|(a, b)| [(a, b), (b, a)]);
        let pairs = pairs
            .filter(|_| !keeps_unmatched(kind) && !keeps_unmatched(kind.swap()))
            .cartesian_product(&demand.key_sets);
        pairs
            .filter(|((from, _), (column, _))| *from == column)
            .map(|((_, to), (_, set))| (to.clone(), set.clone()))
            .collect()
    }
}
