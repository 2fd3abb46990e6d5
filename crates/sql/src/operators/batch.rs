//! Arrow's batches as the engine's records. They are stored and sent in Arrow's IPC format.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, RecordBatchOptions, StructArray};
use arrow::buffer::Buffer;
use arrow::compute::concat_batches;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamDecoder;
use arrow::ipc::writer::StreamWriter;
use bytes::Bytes;
use datafusion_common::ScalarValue;
use firesteel_engine::{Block, Size};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{BATCH_ROWS, Batches};
use crate::values::arrays::Lists;
use crate::{Error, Result};

/// Batches are joined up to about this size.
const GATHERED_BYTES: u64 = 8 << 20;

/// Some rows. Checkpoints record this type's name.
#[derive(Clone, Debug)]
pub struct Batch(pub RecordBatch);

/// The types of some columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout(Batch);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Literal(pub ScalarValue);

impl Batch {
    /// The same rows, in batches of the size that operators work best with.
    pub fn pieces(&self) -> Vec<Self> {
        let (rows, size) = (self.0.num_rows(), BATCH_ROWS);
        (0..rows).step_by(size).map(|first| Self(self.0.slice(first, size.min(rows - first)))).collect()
    }
}

impl Layout {
    pub fn new<'a>(types: impl IntoIterator<Item = &'a DataType>) -> Self {
        Self(Batch(RecordBatch::new_empty(schema_of(types))))
    }

    pub fn schema(&self) -> SchemaRef {
        self.0.0.schema()
    }
}

fn schema_of<'a>(types: impl IntoIterator<Item = &'a DataType>) -> SchemaRef {
    let fields =
        types.into_iter().enumerate().map(|(index, ty)| Field::new(index.to_string(), ty.clone(), true));
    Arc::new(Schema::new(Vec::from_iter(fields)))
}

pub fn batch_of(columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let schema = schema_of(columns.iter().map(|column| column.data_type()));
    Ok(assemble(schema, columns, rows)?)
}

/// A batch with no columns still has its count of rows.
pub fn assemble(schema: SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch, ArrowError> {
    RecordBatch::try_new_with_options(schema, columns, &RecordBatchOptions::new().with_row_count(Some(rows)))
}

/// Lets go of the strings that none of the batch's rows have.
pub fn compact(batch: &RecordBatch) -> Result<RecordBatch> {
    let columns = batch.columns().iter().map(compact_array).collect::<Result<_>>()?;
    Ok(assemble(batch.schema(), columns, batch.num_rows())?)
}

fn compact_array(array: &ArrayRef) -> Result<ArrayRef> {
    let is_sparse = |buffers: &[Buffer], used: usize| {
        buffers.iter().map(Buffer::capacity).sum::<usize>() > used + used / 2
    };
    Ok(match array.data_type() {
        DataType::Utf8View
            if let views = array.as_string_view()
                && is_sparse(views.data_buffers(), views.total_buffer_bytes_used()) =>
        {
            Arc::new(views.gc())
        }
        DataType::BinaryView
            if let views = array.as_binary_view()
                && is_sparse(views.data_buffers(), views.total_buffer_bytes_used()) =>
        {
            Arc::new(views.gc())
        }
        DataType::List(field) if field.name() == Field::LIST_FIELD_DEFAULT_NAME && field.is_nullable() => {
            let lists = Lists::new(array)?;
            lists.with_elements(compact_array(&lists.elements)?)?
        }
        DataType::Struct(fields) => {
            let members = array.as_struct().columns().iter().map(compact_array).collect::<Result<_>>()?;
            Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                members,
                array.nulls().cloned(),
                array.len(),
            )?)
        }
        _ => array.clone(),
    })
}

/// What the rows take, without any buffers that they share with others.
pub fn size_of(batch: &RecordBatch) -> Size {
    fn bytes(array: &ArrayRef) -> usize {
        let rows = array.len();
        match array.data_type() {
            DataType::Utf8View => 16 * rows + array.as_string_view().total_buffer_bytes_used(),
            DataType::BinaryView => 16 * rows + array.as_binary_view().total_buffer_bytes_used(),
            DataType::List(_) => 4 * rows + Lists::new(array).map_or(0, |lists| bytes(&lists.elements)),
            DataType::Struct(_) => array.as_struct().columns().iter().map(bytes).sum(),
            other => rows * other.primitive_width().unwrap_or(1),
        }
    }
    Size { rows: batch.num_rows() as u64, bytes: batch.columns().iter().map(bytes).sum::<usize>() as u64 }
}

/// About `wanted` rows as one batch, or fewer if they are large.
pub fn gather(input: &mut Batches, wanted: usize) -> Result<Option<RecordBatch>> {
    let (mut batches, mut size) = (Vec::new(), Size::default());
    while size.rows < (wanted - wanted / 8) as u64
        && size.bytes < GATHERED_BYTES
        && let Some(batch) = input.next().transpose()?
    {
        size += size_of(&batch);
        // A few rows of each of many batches would keep all of those alive.
        batches.push(if batch.num_rows() < BATCH_ROWS / 8 { compact(&batch)? } else { batch });
    }
    concatenate(&batches)
}

pub fn concatenate(batches: &[RecordBatch]) -> Result<Option<RecordBatch>> {
    let Some(first) = batches.iter().find(|batch| batch.num_rows() > 0) else { return Ok(None) };
    Ok(Some(concat_batches(batch_of(first.columns().to_vec(), first.num_rows())?.schema_ref(), batches)?))
}

pub fn encode(batch: &RecordBatch) -> Result<Vec<u8>> {
    let mut writer = StreamWriter::try_new(
        Vec::with_capacity(1024 + size_of(batch).bytes as usize * 17 / 16),
        batch.schema_ref(),
    )?;
    writer.write(batch)?;
    Ok(writer.into_inner()?)
}

pub fn decode(bytes: Bytes) -> Result<RecordBatch> {
    StreamDecoder::new()
        .decode(&mut bytes.into())?
        .ok_or_else(|| Error::other("a batch of rows is cut short"))
}

impl Block for Batch {
    fn size(&self) -> Size {
        size_of(&self.0)
    }

    fn encode(&self) -> firesteel_engine::Result<Vec<u8>> {
        Ok(encode(&self.0)?)
    }

    fn decode(bytes: Bytes) -> firesteel_engine::Result<Self> {
        Ok(Self(decode(bytes)?))
    }
}

/// A batch of nothing has no bytes, which lets the engine see that the type needs no field names.
impl Serialize for Batch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_nothing = self.0.num_columns() == 0 && self.0.num_rows() == 0;
        let bytes =
            if is_nothing { Ok(Vec::new()) } else { compact(&self.0).and_then(|batch| encode(&batch)) };
        serializer.serialize_bytes(&bytes.map_err(ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Batch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = Bytes::deserialize(deserializer)?;
        if bytes.is_empty() { batch_of(Vec::new(), 0) } else { decode(bytes) }
            .map(Self)
            .map_err(de::Error::custom)
    }
}

impl Serialize for Literal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let batch = self.0.to_array().map_err(Error::from).and_then(|array| batch_of(vec![array], 1));
        Batch(batch.map_err(ser::Error::custom)?).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Batch(batch) = Batch::deserialize(deserializer)?;
        let value = batch
            .columns()
            .first()
            .map_or(Ok(ScalarValue::Null), |array| ScalarValue::try_from_array(array, 0));
        value.map(Self).map_err(de::Error::custom)
    }
}
