use datafusion_common::{JoinConstraint, JoinType, NullEquality};
use datafusion_expr::{Expr as Planned, Join, LogicalPlan};

use super::select::checked;
use super::{Attribute, Binder, Relation};
use crate::Result;
use crate::syntax::tree::{JoinCondition, JoinKind};
use crate::types::same_name;

impl Binder<'_> {
    pub fn join(
        &self,
        left: Relation,
        right: Relation,
        kind: JoinKind,
        condition: &JoinCondition,
    ) -> Result<Relation> {
        match condition {
            JoinCondition::None => self.join_on(left, right, kind, None),
            JoinCondition::On(test) => {
                let test = self.test(self.over(&[&left.columns[..], &right.columns].concat()).bind(test)?)?;
                self.join_on(left, right, kind, Some(checked("ON", test)?))
            }
            JoinCondition::Using(names) => self.join_using(left, right, kind, names),
            JoinCondition::Natural => {
                let is_shared = |name: &String| right.visible().any(|column| same_name(&column.name, name));
                let names =
                    Vec::from_iter(left.visible().map(|column| column.name.clone()).filter(is_shared));
                self.join_using(left, right, kind, &names)
            }
        }
    }

    pub(super) fn join_on(
        &self,
        left: Relation,
        right: Relation,
        kind: JoinKind,
        test: Option<Planned>,
    ) -> Result<Relation> {
        let (planned, kept) = match kind {
            JoinKind::Inner => (JoinType::Inner, right.columns),
            JoinKind::Left => (JoinType::Left, right.columns),
            JoinKind::Right => (JoinType::Right, right.columns),
            JoinKind::Full => (JoinType::Full, right.columns),
            JoinKind::Semi => (JoinType::LeftSemi, Vec::new()),
            JoinKind::Anti => (JoinType::LeftAnti, Vec::new()),
        };
        let join = Join::try_new(
            left.plan,
            right.plan,
            Vec::new(),
            test,
            planned,
            JoinConstraint::On,
            NullEquality::NullEqualsNothing,
            false,
        )?;
        Ok(Relation::new(LogicalPlan::Join(join), [left.columns, kept].concat()))
    }

    /// Each key comes first, and once. Either side's own can still be named with its qualifier.
    fn join_using(
        &self,
        left: Relation,
        right: Relation,
        kind: JoinKind,
        names: &[String],
    ) -> Result<Relation> {
        let (mut tests, mut keys, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
        for name in names {
            let [a, b] = [&left, &right]
                .map(|side| self.context.binder().over(&side.columns).column(std::slice::from_ref(name)));
            let (a, b) = (a?, b?);
            tests.push(self.call("=", vec![a.clone(), b.clone()])?.expr);
            let own =
                |side: &Relation, value| side.columns.iter().find(|column| column.value == value).cloned();
            keys.extend(match kind {
                JoinKind::Right => own(&right, b.clone()),
                JoinKind::Full => {
                    Some(Attribute::new(name, self.call("coalesce", vec![a.clone(), b.clone()])?))
                }
                _ => own(&left, a.clone()),
            });
            hidden.extend([a, b]);
        }
        let joined = self.join_on(left, right, kind, tests.into_iter().reduce(Planned::and))?;
        let others = joined.columns.iter().filter(|column| !keys.iter().any(|key| key.value == column.value));
        let others = Vec::from_iter(others.map(|column| Attribute {
            is_hidden: column.is_hidden || hidden.contains(&column.value),
            ..column.clone()
        }));
        self.project(joined, [keys, others].concat())
    }
}
