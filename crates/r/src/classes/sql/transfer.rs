//! Rows on their way between the script and a DataFrame.

use bytes::Bytes;
use firesteel_engine::Rdd;
use firesteel_sql::arrow::array::{ArrayRef, RecordBatch};
use firesteel_sql::arrow::compute::concat;
use firesteel_sql::{Batch, DataFrame, Field};

use super::frame::{self, derived};
use super::schema::Schema;
use crate::Result;
use crate::backend::{Call, Reply, Value};
use crate::classes::rdd::Dataset;
use crate::values::{Manner, Stream, Vector, batch_of};
use crate::worker::Format;

/// R's columns go by position, and several may have one name.
pub fn by_position(fields: &[Field]) -> Vec<Field> {
    fields
        .iter()
        .enumerate()
        .map(|(position, field)| Field::new(position.to_string(), field.ty.clone()))
        .collect()
}

pub fn named(frame: DataFrame, fields: &[Field]) -> firesteel_sql::Result<DataFrame> {
    frame.with_names(&Vec::from_iter(fields.iter().map(|field| field.name.clone())))
}

pub fn from_batches(call: &Call, batches: &Rdd<Batch>, fields: &[Field]) -> Result<Reply> {
    derived(named(call.session.sql().from_rdd(batches, &by_position(fields))?, fields))
}

/// Takes an RDD of packed rows or columns, and their schema.
pub fn from_rdd(call: &Call) -> Result<Reply> {
    let (records, fields) = (&call.object::<Dataset>(0)?.records, call.object::<Schema>(1)?.fields());
    let batches = records.map_chunks("from R", fields.clone(), |fields, _, _, input| {
        let pieces =
            move |packed: Bytes| batch_of(&packed, &fields, Manner::Rows).map(|batch| Batch(batch).pieces());
        Ok(Box::new(
            input.map(move |chunk| Ok(chunk?.into_iter().map(&pieces).collect::<Result<Vec<_>>>()?.concat())),
        ))
    });
    from_batches(call, &batches, &fields)
}

/// Each row is a list.
pub fn to_rdd(frame: &DataFrame) -> Result<Reply> {
    fn serialised(Batch(batch): Batch) -> Result<Bytes> {
        let (columns, mut stream) =
            (batch.columns().iter().map(Vector::new).collect::<Result<Vec<_>>>()?, Stream::new(Vec::new()));
        stream.list(batch.num_rows());
        for row in 0..batch.num_rows() {
            stream.list(columns.len());
            columns.iter().for_each(|column| stream.value(&column.cell(row)));
        }
        Ok(stream.finish())
    }
    Ok(Dataset { records: frame.to_rdd()?.try_map(serialised), format: Format::Lists }.into_object())
}

/// Each column's values in one array, or none if there are no rows.
fn arrays(frame: &DataFrame) -> Result<Vec<ArrayRef>> {
    let batches = frame.collect()?;
    let joined = |column: usize| concat(&Vec::from_iter(batches.iter().map(|batch| &**batch.column(column))));
    Ok((0..batches.first().map_or(0, RecordBatch::num_columns))
        .map(joined)
        .collect::<std::result::Result<_, _>>()?)
}

/// The columns, and how many rows they have.
pub fn vectors(frame: &DataFrame) -> Result<(Vec<Vector>, usize)> {
    let arrays = arrays(frame)?;
    let (rows, mut vectors) = (
        arrays.first().map_or(0, |array| array.len()),
        arrays.iter().map(Vector::new).collect::<Result<Vec<_>>>()?,
    );
    vectors.resize_with(frame.schema().len(), || Vector::List(Vec::new()));
    Ok((vectors, rows))
}

pub fn columns(call: &Call) -> Result<Reply> {
    let (vectors, rows) = vectors(&frame::argument(call, 0)?)?;
    Ok(Reply::Value(if call.session.client.get().is_some_and(|client| client.reads_whole_columns) {
        Value::Columns(vectors, rows)
    } else {
        Value::List(vectors.into_iter().map(|vector| vector.into_reply(rows)).collect())
    }))
}

pub fn rows(frame: &DataFrame) -> Result<Reply> {
    let ((vectors, rows), fields) = (vectors(frame)?, frame.schema());
    let row = |row| {
        Value::Struct(
            fields
                .iter()
                .zip(&vectors)
                .map(|(field, vector)| (field.name.clone(), vector.cell(row)))
                .collect(),
        )
    };
    Ok(Value::List((0..rows).map(row).collect()).into())
}
