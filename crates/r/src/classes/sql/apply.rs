//! `dapply` and `gapply`. Each takes its input, the closure, the packages, the broadcasts and the result's schema.

use firesteel_sql::{DataFrame, Field, Grouped, Type};

use super::frame::{self, derived};
use super::schema::Schema;
use super::transfer::{by_position, named};
use crate::Result;
use crate::backend::{Call, Reply, Value};
use crate::classes::transform::function;
use crate::worker::{Format, FrameFunction, Output};

pub fn to_partitions(call: &Call) -> Result<Reply> {
    let frame = frame::argument(call, 0)?;
    apply(call, &frame, &frame, false)
}

pub fn to_groups(call: &Call) -> Result<Reply> {
    let groups = call.object::<Grouped>(0)?;
    apply(call, groups.frame(), &groups.sorted()?, true)
}

/// With no schema, as for `dapplyCollect`, the results stay serialised in one column.
fn apply(call: &Call, frame: &DataFrame, input: &DataFrame, is_grouped: bool) -> Result<Reply> {
    let (output, fields) = match call.argument(4)? {
        Value::Null => (Output::Objects, vec![Field::new("R", Type::Binary)]),
        _ => (Output::Columns, call.object::<Schema>(4)?.fields()),
    };
    let function = FrameFunction {
        function: function(call, 1, 2, Format::Lists, output)?,
        names: frame.schema().into_iter().map(|field| field.name).collect(),
        is_grouped,
        fields: fields.clone(),
        manner: call.session.manner(),
    };
    derived(named(input.map_batches(&by_position(&fields), move |input| function.apply(input))?, &fields))
}
