//! Window functions.

use datafusion_common::ScalarValue;
use datafusion_common::tree_node::{Transformed, TreeNode};
use datafusion_expr::expr::{NullTreatment, WindowFunction};
use datafusion_expr::{
    Expr as Planned, LogicalPlan, SortExpr, WindowFrame, WindowFrameBound, WindowFrameUnits,
    WindowFunctionDefinition,
};
use itertools::Itertools;

use super::typed::{holds, is_window};
use super::{Binder, Relation, Typed};
use crate::error::invalid;
use crate::functions::window_function;
use crate::syntax::tree::{Bound, Frame, SortKey, Window};
use crate::types::{Type, Unit};
use crate::{Error, Result};

#[derive(Clone)]
pub struct BoundWindow {
    partition_by: Vec<Planned>,
    order_by: Vec<SortExpr>,
    frame: WindowFrame,
}

impl BoundWindow {
    pub fn apply(
        self,
        function: WindowFunctionDefinition,
        args: Vec<Typed>,
        ty: Type,
        filter: Option<Planned>,
        ignores_nulls: bool,
    ) -> Result<Typed> {
        let mut call = WindowFunction::new(function, args.into_iter().map(|arg| arg.expr).collect());
        let params = &mut call.params;
        (params.partition_by, params.order_by, params.window_frame) =
            (self.partition_by, self.order_by, self.frame);
        (params.filter, params.null_treatment) =
            (filter.map(Box::new), ignores_nulls.then_some(NullTreatment::IgnoreNulls));
        Ok(Typed { expr: call.into(), ty })
    }
}

impl Binder<'_> {
    pub(super) fn sort_key(&self, value: Typed, key: &SortKey) -> Result<SortExpr> {
        Ok(self.key(value)?.expr.sort(!key.is_descending, key.nulls_first))
    }

    pub(super) fn window(&self, window: &Window) -> Result<BoundWindow> {
        let window = window.name.as_ref().map_or(Ok(window), |name| self.named_window(name))?;
        if window.name.is_some() {
            return Err(Error::unsupported("a window that is only another's name"));
        }
        let mut keys = window.order_by.iter().map(|key| self.bind(&key.value)).collect::<Result<Vec<_>>>()?;
        let end = if keys.is_empty() { Bound::Following(None) } else { Bound::Current };
        let Frame { counts_rows, start, end } = window.frame.clone().unwrap_or(Frame {
            counts_rows: keys.is_empty(),
            start: Bound::Preceding(None),
            end,
        });
        let counts_rows = counts_rows || (&start, &end) == (&Bound::Preceding(None), &Bound::Following(None));
        let has_distance = [&start, &end]
            .iter()
            .any(|bound| matches!(bound, Bound::Preceding(Some(_)) | Bound::Following(Some(_))));
        if !counts_rows && (keys.is_empty() || has_distance && keys.len() > 1) {
            return Err(invalid!(DATATYPE_MISMATCH, "this RANGE needs an ORDER BY of one key"));
        }
        let key = keys.first().map(|key| key.ty.clone()).filter(|_| !counts_rows);
        let (start, end) = (self.bound(&start, key.as_ref())?, self.bound(&end, key.as_ref())?);
        if !counts_rows && has_distance {
            keys[0] = self.on_a_line(keys[0].clone())?;
        }
        Ok(BoundWindow {
            partition_by: window
                .partition_by
                .iter()
                .map(|key| Ok(self.key(self.bind(key)?)?.expr))
                .collect::<Result<_>>()?,
            order_by: keys
                .into_iter()
                .zip(&window.order_by)
                .map(|(value, key)| self.sort_key(value, key))
                .collect::<Result<_>>()?,
            frame: WindowFrame::new_bounds(
                if counts_rows { WindowFrameUnits::Rows } else { WindowFrameUnits::Range },
                start,
                end,
            ),
        })
    }

    /// `key` is the type of the values that a `RANGE` measures.
    fn bound(&self, bound: &Bound, key: Option<&Type>) -> Result<WindowFrameBound> {
        let (distance, mut is_before) = match bound {
            Bound::Current => return Ok(WindowFrameBound::CurrentRow),
            Bound::Preceding(distance) => (distance, true),
            Bound::Following(distance) => (distance, false),
        };
        let mut value = ScalarValue::UInt64(None);
        if let Some(distance) = distance {
            let distance = self.bind(distance)?;
            is_before ^= self.constant(&self.expand("sign($1) < 0", std::slice::from_ref(&distance))?)?.expr
                == datafusion_expr::lit(true);
            let distance = self.call("abs", vec![distance])?;
            let distance = match (key, &distance.ty) {
                (None | Some(Type::Date), Type::Byte | Type::Short | Type::Int | Type::Long)
                | (Some(Type::Date), Type::DayTime(_, Unit::Day)) => self.cast(distance, &Type::Long)?,
                (Some(Type::Timestamp | Type::TimestampNtz), Type::DayTime(..)) => {
                    self.expand("_count($1, $1)", &[distance])?
                }
                (Some(key), _) if key.is_numeric() => self.on_a_line(self.convert(distance, key)?)?,
                _ => {
                    return Err(Error::unsupported(format!("a frame that reaches by {}", distance.ty.sql())));
                }
            };
            value = self.constant(&distance)?.as_literal().cloned().unwrap_or(value);
            value = if key.is_none() { value.cast_to(&arrow::datatypes::DataType::UInt64)? } else { value };
        }
        Ok(if is_before { WindowFrameBound::Preceding(value) } else { WindowFrameBound::Following(value) })
    }

    /// A number that is as far from the others as the value is.
    fn on_a_line(&self, value: Typed) -> Result<Typed> {
        match value.ty {
            Type::Date => self.expand("bigint(unix_date($1))", &[value]),
            Type::Timestamp | Type::TimestampNtz => self.expand(
                "timestampdiff(microsecond, timestamp_ntz '1970-01-01', cast($1 as timestamp_ntz))",
                &[value],
            ),
            _ if value.ty.is_integral() => self.convert(value, &Type::Long),
            _ => Ok(value),
        }
    }

    /// A call of one of DataFusion's window functions.
    pub fn windowed(&self, name: &str, ty: Type, args: Vec<Typed>) -> Result<Typed> {
        let found = window_function(name)
            .zip(self.modifiers.window.clone())
            .filter(|_| self.modifiers.filter.is_none());
        let (function, window) =
            found.ok_or_else(|| invalid!(INVALID_SQL_SYNTAX, "{name} needs OVER, and takes no FILTER"))?;
        window.apply(function.into(), args, ty, None, self.ignores_nulls())
    }

    /// One that needs an order, and has no use for a frame.
    pub fn ranking(&self, name: &str, ty: Type, args: Vec<Typed>) -> Result<Typed> {
        if self.modifiers.window.as_ref().is_some_and(|window| window.order_by.is_empty()) {
            return Err(invalid!(WINDOW_FUNCTION_FRAME_NOT_ORDERED, "the window of {name} needs ORDER BY"));
        }
        let ranked = self.windowed(name, ty, args)?;
        Ok(if matches!(name, "lag" | "lead") {
            ranked
        } else {
            Typed { expr: datafusion_expr::cast(ranked.expr, ranked.ty.arrow()), ..ranked }
        })
    }

    /// Numbers the rows that have the same `keys`, from 1.
    pub(super) fn occurrence(&self, keys: Vec<Planned>) -> Result<Typed> {
        let window = BoundWindow { partition_by: keys, order_by: Vec::new(), frame: WindowFrame::new(None) };
        let function = window_function("row_number").ok_or_else(|| Error::unsupported("row_number"))?;
        let number = window.apply(function.into(), Vec::new(), Type::Long, None, false)?;
        Ok(Typed { expr: datafusion_expr::cast(number.expr, number.ty.arrow()), ..number })
    }

    /// Has the plan compute the window functions in `exprs`, which then refer to its columns.
    pub(super) fn compute_windows(
        &self,
        mut input: Relation,
        exprs: &mut [&mut Planned],
    ) -> Result<Relation> {
        let spec = |expr: &Planned| match expr {
            Planned::WindowFunction(call) => {
                Some((call.params.partition_by.clone(), call.params.order_by.clone()))
            }
            _ => None,
        };
        loop {
            let (mut wanted, mut found) = (None, Vec::<(Planned, String)>::new());
            let mut replace = |expr: Planned| {
                let is_innermost = is_window(&expr)
                    && !holds(&expr, |inner| is_window(inner) && !std::ptr::eq(inner, &expr));
                if !is_innermost || *wanted.get_or_insert_with(|| spec(&expr)) != spec(&expr) {
                    return Ok(Transformed::no(expr));
                }
                let index = found.iter().position(|(known, _)| *known == expr).unwrap_or(found.len());
                found.extend((index == found.len()).then(|| (expr, self.fresh("window"))));
                Ok(Transformed::yes(Typed::column(&found[index].1, Type::Null).expr))
            };
            for expr in exprs.iter_mut() {
                **expr = std::mem::take(*expr).transform_down(&mut replace)?.data;
            }
            if found.is_empty() {
                return Ok(input);
            }
            let calls = found.into_iter().map(|(call, id)| call.alias(id)).collect_vec();
            input = Relation::new(
                LogicalPlan::Window(datafusion_expr::Window::try_new(calls, input.plan)?),
                input.columns,
            );
        }
    }
}
