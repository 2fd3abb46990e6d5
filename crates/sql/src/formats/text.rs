//! Files whose lines, or whose whole texts, are the values of one column.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringViewArray, StringViewBuilder};

use super::lines::{BATCH_BYTES, Text};
use super::scan::Part;
use crate::operators::{BATCH_ROWS, Batches, batch_of, produce};
use crate::types::Type;
use crate::{Error, Result};

pub fn read(part: &Part) -> Result<Batches> {
    if !matches!(part.stored, [only] if only.ty == Type::String) {
        return Err(Error::other("a text file has one column, of strings"));
    }
    let (text, width) = (Text::new(&part.files, part.file, part.options), part.wanted.len());
    let batch = move |values: StringViewArray| {
        batch_of(vec![Arc::new(values.clone()) as ArrayRef; width], values.views().len())
    };
    if part.options.given.is_multi_line {
        return Ok(Box::new(std::iter::once(batch(vec![text.whole()?].into()))));
    }
    let mut lines = text.lines(part.range.clone())?;
    Ok(produce(move || {
        let (mut values, mut rows, end) = (StringViewBuilder::new(), 0, lines.position() + BATCH_BYTES);
        while rows < BATCH_ROWS
            && lines.position() < end
            && let Some((_, line)) = lines.next()?
        {
            values.append_value(line);
            rows += 1;
        }
        (rows > 0).then(|| batch(values.finish())).transpose()
    }))
}
