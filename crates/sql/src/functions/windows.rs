//! Functions that only a window has.

use std::sync::Arc;

use datafusion_expr::WindowUDF;
use datafusion_functions_window::all_default_window_functions;

use super::{Function, bind};
use crate::Result;
use crate::analysis::{Binder, Typed};
use crate::types::Type;

pub fn window_function(name: &str) -> Option<Arc<WindowUDF>> {
    all_default_window_functions().into_iter().find(|function| function.name() == name)
}

pub const FUNCTIONS: &[Function] = &[
    bind("row_number()", |binder, _| binder.ranking("row_number", Type::Int, Vec::new())),
    bind("rank(any...)", |binder, _| binder.ranking("rank", Type::Int, Vec::new())),
    bind("dense_rank(any...)", |binder, _| binder.ranking("dense_rank", Type::Int, Vec::new())),
    bind("percent_rank(any...)", |binder, _| binder.ranking("percent_rank", Type::Double, Vec::new())),
    bind("cume_dist()", |binder, _| binder.ranking("cume_dist", Type::Double, Vec::new())),
    bind("ntile(const bigint = 1)", |binder, args| binder.ranking("ntile", Type::Int, args)),
    bind("lag(any, const bigint = 1, any = null)", |binder, args| offset(binder, "lag", args)),
    bind("lead(any, const bigint = 1, any = null)", |binder, args| offset(binder, "lead", args)),
    bind("nth_value(any, const bigint)", |binder, args| {
        binder.windowed("nth_value", args[0].ty.clone(), args)
    }),
];

/// The default is for where there is no such row, and not for where its value is NULL.
fn offset(binder: &Binder, name: &str, mut args: Vec<Typed>) -> Result<Typed> {
    let ty = args[0].ty.clone();
    let default = binder.convert(args.remove(2), &ty)?;
    if let Ok(default) = binder.constant(&default) {
        args.push(default);
        return binder.ranking(name, ty, args);
    }
    let presence =
        binder.expand(if binder.ignores_nulls() { "if($1 is null, null, true)" } else { "true" }, &args)?;
    let is_there = binder.ranking(name, Type::Boolean, vec![presence, args[1].clone()])?;
    binder.case(vec![(is_there, binder.ranking(name, ty, args)?)], Some(default))
}
