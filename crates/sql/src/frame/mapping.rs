//! A program's own operator, as a step of a query.

use std::sync::Arc;

use firesteel_engine::Rdd;

use super::actions::exported;
use super::io::imported;
use super::{DataFrame, Grouped};
use crate::analysis::Attribute;
use crate::operators::Batch;
use crate::planner::{Mapped, Source};
use crate::syntax::tree::{Arrangement, Expr, SortKey, Spread};
use crate::{Error, Field, Result};

impl DataFrame {
    /// As [`to_rdd`](Self::to_rdd), `apply` and [`from_rdd`](crate::Session::from_rdd), but nothing runs until an action.
    pub fn map_batches(
        &self,
        fields: &[Field],
        apply: impl Fn(&Rdd<Batch>) -> Rdd<Batch> + Send + Sync + 'static,
    ) -> Result<Self> {
        let (before, after) = (self.schema(), fields.to_vec());
        let apply = Box::new(move |input: &Rdd<Batch>| imported(&apply(&exported(input, &before)), &after));
        self.derive(|binder, input| binder.read(Source::Mapped(Arc::new(Mapped { input, apply })), fields))
    }
}

impl Grouped {
    /// The frame's columns and then the keys, in the order of the keys. A group is in one partition, and its rows are
    /// in the order that they had.
    pub fn sorted(&self) -> Result<DataFrame> {
        if !self.is_plain() {
            return Err(Error::unsupported(
                "applying a function to the groups of a pivot, a rollup or a cube",
            ));
        }
        if self.keys.is_empty() {
            return self.frame.coalesce(1);
        }
        let keyed = self.frame.derive(|binder, input| {
            let key = |key| Ok(Attribute::new("key", binder.key(binder.over(&input.columns).bind(key)?)?));
            let columns =
                input.visible().cloned().map(Ok).chain(self.keys.iter().map(key)).collect::<Result<_>>()?;
            binder.project(input, columns)
        })?;
        let positions = (self.frame.schema().len() as i32 + 1..).take(self.keys.len());
        let order_by = positions.map(Expr::from).map(SortKey::ascending).collect();
        keyed.arranged(Arrangement {
            order_by,
            spread: Spread::Range,
            is_local: true,
            ..Arrangement::default()
        })
    }
}
