//! `SELECT`. All its clauses are bound against the input, and then the plan is built in the order that they take effect.

use std::sync::Arc;

use datafusion_expr::utils::split_conjunction_owned;
use datafusion_expr::{BinaryExpr, Expr as Planned, Extension, LogicalPlan, Operator, Sort, SortExpr};
use itertools::Itertools;

use super::aggregation::Groups;
use super::nodes::Arrange;
use super::scope::Layer;
use super::typed::{holds, is_aggregate, is_window};
use super::{Attribute, Binder, Relation, Typed};
use crate::error::invalid;
use crate::functions::{Kind, REGISTRY};
use crate::syntax::tree::{Arrangement, Call, Expr, Grouping, Select, SortKey};
use crate::types::Type;
use crate::{Error, Result};

/// A generator among the items: its array, and where its columns go.
struct Generator<'a> {
    call: &'a Call,
    array: Typed,
    names: &'a [String],
    position: usize,
}

impl Binder<'_> {
    pub fn select(&self, mut input: Relation, select: &Select) -> Result<Relation> {
        if let Some(test) = &select.filter {
            input = self.filter(input, test)?;
        }
        if let Some((input, select)) = self.with_time_window(&input, select)? {
            return self.select(input, &select);
        }
        let columns = input.columns.clone();
        let windows = self.with(Layer::Windows(&select.windows));
        let (mut items, aliases, mut generators) = windows.items(&columns, &select.items)?;
        let lateral = windows.over(&aliases);
        let scope = lateral.over(&columns);
        let groups = select.grouping.as_ref().map(|grouping| scope.groups(grouping, &items)).transpose()?;
        let grouped = Vec::from_iter(
            columns
                .iter()
                .filter(|column| groups.iter().any(|groups| groups.keys.contains(&column.value)))
                .cloned(),
        );
        let outputs = items.clone();
        let after = scope.with(Layer::Outputs(&outputs));
        let mut having =
            select.having.as_ref().map(|test| self.test(after.over(&grouped).bind(test)?)).transpose()?;
        // These make new columns of the items, so only those can be ordered by.
        let is_ordered_later = select.is_distinct || !generators.is_empty();
        let arrangement = Some(&select.arrangement);
        let (mut keys, mut order) = after.arrangement(arrangement.filter(|_| !is_ordered_later), &outputs)?;

        let values = items
            .iter_mut()
            .map(|item| &mut item.value)
            .chain(generators.iter_mut().map(|generator| &mut generator.array));
        let mut exprs = Vec::from_iter(
            values
                .map(|value| &mut value.expr)
                .chain(&mut keys)
                .chain(order.iter_mut().map(|key| &mut key.expr)),
        );
        if groups.is_some() || having.is_some() || exprs.iter().any(|expr| holds(expr, is_aggregate)) {
            let mut all = Vec::from_iter(exprs.iter_mut().map(|expr| &mut **expr).chain(&mut having));
            input = self.compute_aggregates(input, groups.unwrap_or_default(), &mut all)?;
        }
        if let Some(test) = having {
            input = input.filter(checked("HAVING", test)?)?;
        }
        input = self.compute_windows(input, &mut exprs)?;
        for Generator { call, array, names, position } in generators.into_iter().rev() {
            let generated;
            (input, generated) = self.generate(input, call, array, false, names)?;
            items.splice(position..position, generated);
        }
        if !is_ordered_later {
            return self.arrange(input, items, &select.arrangement, keys, order);
        }
        let output = self.project(input, items)?;
        let output = if select.is_distinct { self.deduplicate(output)? } else { output };
        let as_item = |key: &Expr| match select.items.iter().position(|item| item.unaliased() == key) {
            Some(position) if output.columns.len() == select.items.len() => Expr::from(position as i32 + 1),
            _ => key.clone(),
        };
        let order_by = select
            .arrangement
            .order_by
            .iter()
            .map(|key| SortKey { value: as_item(&key.value), ..*key })
            .collect();
        let arrangement = Arrangement { order_by, ..select.arrangement.clone() };
        let (keys, order) = self.over(&output.columns).arrangement(Some(&arrangement), &output.columns)?;
        let items = output.columns.clone();
        self.arrange(output, items, &arrangement, keys, order)
    }

    pub fn filter(&self, input: Relation, test: &Expr) -> Result<Relation> {
        let test = checked("WHERE", self.test(self.over(&input.columns).bind(test)?)?)?;
        if !test.contains_outer() {
            return input.filter(test);
        }
        // DataFusion joins a subquery to the outer row only by keys that are columns on the inside.
        let (mut terms, mut keys) = (split_conjunction_owned(test), Vec::new());
        for term in &mut terms {
            if let Planned::BinaryExpr(BinaryExpr { left, op: Operator::Eq, right }) = term
                && left.contains_outer() != right.contains_outer()
                && let inner = if left.contains_outer() { right } else { left }
                && inner.try_as_col().is_none()
            {
                let mut key = Typed { expr: std::mem::take(inner), ty: Type::Null };
                keys.push(self.rename("key", &mut key));
                **inner = key.expr;
            }
        }
        terms.into_iter().reduce(Planned::and).into_iter().try_fold(input.extended(keys)?, Relation::filter)
    }

    /// Also returns those that have an alias, which later items can use, and the generators.
    fn items<'e>(
        &self,
        columns: &[Attribute],
        exprs: &'e [Expr],
    ) -> Result<(Vec<Attribute>, Vec<Attribute>, Vec<Generator<'e>>)> {
        let (mut items, mut aliases, mut generators) = (Vec::new(), Vec::new(), Vec::new());
        for expr in exprs {
            let lateral = self.over(&aliases);
            let (scope, names) =
                (lateral.over(columns), if let Expr::Alias(_, names) = expr { &names[..] } else { &[] });
            match expr.unaliased() {
                Expr::Star { qualifier, except } => items.extend(scope.star(qualifier, except)?),
                Expr::Call(call) if is_generator(call) => {
                    generators.push(Generator {
                        call,
                        array: scope.bind_call(call, true)?,
                        names,
                        position: items.len(),
                    });
                }
                _ if names.len() > 1 => {
                    return Err(invalid!(
                        MULTI_ALIAS_WITHOUT_GENERATOR,
                        "only a generator can have several aliases"
                    ));
                }
                _ => {
                    let item = Attribute::of(expr, scope.bind(expr)?, columns);
                    aliases.extend(names.first().map(|_| item.clone()));
                    items.push(item);
                }
            }
        }
        Ok((items, aliases, generators))
    }

    /// Unnests a generator's array, and names its columns.
    pub(super) fn generate(
        &self,
        input: Relation,
        call: &Call,
        array: Typed,
        is_outer: bool,
        names: &[String],
    ) -> Result<(Relation, Vec<Attribute>)> {
        let (output, columns) = self.unnest(input, array, is_outer || call.name.ends_with("_outer"))?;
        let generated = Relation { plan: output.plan.clone(), columns };
        Ok((output, if names.is_empty() { generated } else { generated.with_names(names)? }.columns))
    }

    fn groups(&self, grouping: &Grouping, items: &[Attribute]) -> Result<Groups> {
        let key = |key: &Expr| {
            let value = self.by_position(key, items)?;
            Ok(Typed { expr: checked("GROUP BY", value.expr)?, ..value })
        };
        let keys = |keys: &[Expr]| keys.iter().map(key).collect::<Result<Vec<_>>>();
        let unique = |keys: Vec<Typed>| Vec::from_iter(keys.into_iter().unique_by(|key| key.expr.clone()));
        Ok(match grouping {
            Grouping::All => {
                let is_key =
                    |value: &Typed| value.expr.any_column_refs() && !holds(&value.expr, is_aggregate);
                Groups {
                    keys: unique(items.iter().map(|item| item.value.clone()).filter(is_key).collect()),
                    sets: None,
                }
            }
            Grouping::Keys(written) => Groups { keys: unique(keys(written)?), sets: None },
            Grouping::Sets(written, sets) => {
                let sets = sets.iter().map(|set| keys(set)).collect::<Result<Vec<_>>>()?;
                let all = unique([keys(written)?, sets.concat()].concat());
                Groups {
                    sets: Some(
                        sets.iter().map(|set| all.iter().map(|key| !set.contains(key)).collect()).collect(),
                    ),
                    keys: all,
                }
            }
        })
    }

    /// A bare integer is the position of an item.
    fn by_position(&self, key: &Expr, items: &[Attribute]) -> Result<Typed> {
        let value = self.bind(key)?;
        let (Expr::Literal(_, Type::Int), Some(position)) = (key, value.as_integer()) else {
            return Ok(value);
        };
        let item = usize::try_from(position - 1).ok().and_then(|index| items.get(index));
        item.map(|item| item.value.clone()).ok_or_else(|| {
            invalid!(POS_OUT_OF_RANGE, "there are {} items, and none at position {position}", items.len())
        })
    }

    fn arrangement(
        &self,
        arrangement: Option<&Arrangement>,
        items: &[Attribute],
    ) -> Result<(Vec<Planned>, Vec<SortExpr>)> {
        let Some(Arrangement { distribute_by, order_by, .. }) = arrangement else {
            return Ok(Default::default());
        };
        let mut keys =
            distribute_by.iter().map(|key| self.key(self.bind(key)?)).collect::<Result<Vec<_>>>()?;
        if !keys.is_empty() {
            keys.push(self.call("hash", keys.clone())?);
        }
        let keys = keys.into_iter().map(|key| key.expr).collect();
        let order = match &order_by[..] {
            [key @ SortKey { value: Expr::Name(name), .. }]
                if name.concat().eq_ignore_ascii_case("all") && self.bind(&key.value).is_err() =>
            {
                items.iter().map(|item| self.sort_key(item.value.clone(), key)).collect::<Result<_>>()?
            }
            _ => order_by
                .iter()
                .map(|key| self.sort_key(self.by_position(&key.value, items)?, key))
                .collect::<Result<_>>()?,
        };
        Ok((keys, order))
    }

    /// Projects the items, with the keys beside them for as long as those are needed.
    fn arrange(
        &self,
        input: Relation,
        mut items: Vec<Attribute>,
        how: &Arrangement,
        mut keys: Vec<Planned>,
        mut order: Vec<SortExpr>,
    ) -> Result<Relation> {
        if keys.is_empty() && order.is_empty() && how.partitions.is_none() {
            return self.project(input, items);
        }
        if how.partitions == Some(0) {
            return Err(Error::other("the number of partitions must be above 0"));
        }
        let (shown, mut places) = (items.len(), Vec::new());
        for key in keys.iter().chain(order.iter().map(|key| &key.expr)) {
            places.push(items.iter().position(|item| item.value.expr == *key).unwrap_or(items.len()));
            items.extend(
                (places.last() == Some(&items.len()))
                    .then(|| Attribute::new("key", Typed { expr: key.clone(), ty: Type::Null })),
            );
        }
        let Relation { mut plan, mut columns } = self.project(input, items)?;
        for (key, place) in keys.iter_mut().chain(order.iter_mut().map(|key| &mut key.expr)).zip(places) {
            *key = columns[place].value.expr.clone();
        }
        let global = if how.is_local { Vec::new() } else { std::mem::take(&mut order) };
        if !keys.is_empty() || !order.is_empty() || how.partitions.is_some() {
            let node = Arrange {
                input: Arc::unwrap_or_clone(plan),
                partitions: how
                    .partitions
                    .or(self.settings().distributed_partitions.filter(|_| !keys.is_empty())),
                spread: how.spread,
                keys,
                order,
            };
            plan = Arc::new(LogicalPlan::Extension(Extension { node: Arc::new(node) }));
        }
        if !global.is_empty() {
            plan = Arc::new(LogicalPlan::Sort(Sort { expr: global, input: plan, fetch: None }));
        }
        columns.truncate(shown);
        self.project(Relation { plan, columns: Vec::new() }, columns)
    }
}

pub fn is_generator(call: &Call) -> bool {
    REGISTRY.get(&*call.name).is_some_and(|overloads| overloads.kind == Kind::Generator)
}

pub fn checked(clause: &str, expr: Planned) -> Result<Planned> {
    if holds(&expr, |inner| is_aggregate(inner) || is_window(inner)) {
        return Err(invalid!(
            INVALID_AGGREGATE_OR_WINDOW,
            "this aggregate or window function cannot stand in {clause}"
        ));
    }
    Ok(expr)
}
