//! Caches and checkpoints of a DataFrame's rows.

use std::fmt::Write;

use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use firesteel_engine::StorageLevel;
use itertools::Itertools;

use super::DataFrame;
use crate::analysis::nodes::{Read, downcast};
use crate::functions::kernel::Instance;
use crate::operators::encode;
use crate::planner::{Cached, Source, sources};
use crate::{Result, with_deep_stack};

impl DataFrame {
    /// The same rows, which executors keep in memory or on disk from their first use until no DataFrame needs them.
    pub fn cache(&self) -> Result<Self> {
        self.persist(StorageLevel::MemoryAndDisk)
    }

    /// As [`cache`](Self::cache), at this level.
    pub fn persist(&self, level: StorageLevel) -> Result<Self> {
        self.reading(Source::Cached(self.session.new_cache(self.relation.clone(), level)))
    }

    /// Frees the rows, if this is what [`cache`](Self::cache) gave. Their next use computes them again.
    pub fn unpersist(&self) {
        if let Some(Read { source: Source::Cached(cached), .. }) = downcast(&self.relation.plan) {
            cached.clear();
        }
    }

    /// Caches its rows now, and gives a DataFrame whose plan starts with them.
    pub fn local_checkpoint(&self) -> Result<Self> {
        let cached = Cached::new(self.relation.clone(), StorageLevel::MemoryAndDisk);
        self.reading(Source::Rdd(self.execute("checkpoint", |planner| planner.fill(&cached))?, cached.size()))
    }

    /// Saves its rows now, and gives a DataFrame that reads them. A later attempt of the application does not compute
    /// them again, unless the query or its input has changed.
    pub fn checkpoint(&self) -> Result<Self> {
        let (name, version) =
            (format!("frame-{}", self.session.next_id()), with_deep_stack(|| self.version())?);
        let compute = || self.execute("checkpoint", |planner| planner.packed(&self.relation));
        self.reading(Source::Rdd(
            self.session.context().checkpoint_of(
                &name,
                version.as_deref().ok_or("it reads an RDD"),
                compute,
            )?,
            None,
        ))
    }

    fn reading(&self, source: Source) -> Result<Self> {
        let read = self.derive(|binder, input| binder.read(source, &input.fields()))?;
        Ok(Self { number: self.number, ..read.in_place_of(self) })
    }

    /// All that its rows depend on, unless that cannot be told.
    fn version(&self) -> Result<Option<String>> {
        let (mut text, mut plans) = (
            format!("{:?}", self.relation.visible().map(|column| column.id()).collect_vec()),
            vec![self.relation.plan.clone()],
        );
        for source in sources(&self.relation.plan) {
            let _ = match source {
                Source::Files(table) => write!(
                    text,
                    "{:?}",
                    (&table.options.given, &table.options.zone.name, table.fields(), &table.listing().files)
                ),
                Source::Local(batch) => write!(text, "{:x}", xxhash_rust::xxh3::xxh3_128(&encode(&batch)?)),
                Source::Rdd(rdd, _) if rdd.checkpoint_path().is_none() => return Ok(None),
                Source::Mapped(_) => return Ok(None),
                Source::Cached(cached) => {
                    write!(text, "{}", plans.push_mut(cached.relation.plan.clone()).display())
                }
                _ => Ok(()),
            };
        }
        for plan in plans {
            // The text of a plan leaves out what is inside a call: its types, its mode and its lambdas.
            let _ = write!(text, "{}", plan.display_indent_schema());
            plan.apply_with_subqueries(|node| {
                node.apply_expressions(|expr| {
                    expr.apply(|expr| {
                        let own = if let datafusion_expr::Expr::ScalarFunction(call) = expr {
                            call.func.inner().downcast_ref::<Instance>()
                        } else {
                            None
                        };
                        text.extend(
                            own.map(|own| format!("{:?}", own.call))
                                .or(expr.as_literal().map(|value| format!("{value:?}"))),
                        );
                        Ok(TreeNodeRecursion::Continue)
                    })
                })
            })?;
        }
        Ok(Some(text))
    }
}
