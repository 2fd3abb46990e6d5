//! Reading Parquet. A row group belongs to the task whose part of the file has its middle.

use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use arrow::array::{Array, ArrayRef, RecordBatch};
use arrow::datatypes::DataType;
use bytes::{Buf, Bytes};
use datafusion_common::ScalarValue;
use firesteel_engine::files::{Entry, Files};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder, RowSelection};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

use super::dictionary::Sought;
use super::{extremes, footer};
use crate::formats::conform::{self, import_batch};
use crate::formats::in_file;
use crate::formats::scan::{Part, Span};
use crate::operators::{BATCH_ROWS, Batches, Literal};
use crate::types::Field;
use crate::values::arrays::natives;
use crate::{Error, Result};

/// Before 1900, the calendar and the zones of Spark 2 differ from today's.
const FIRST_SAFE_DAY: i64 = -25_567;

fn byte_range(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()).max(0).cast_unsigned();
    start..start + chunk.compressed_size().max(0).cast_unsigned()
}

fn row_groups(footer: &ArrowReaderMetadata, part: &Part) -> Vec<usize> {
    let groups = footer.metadata().row_groups();
    let middle = |group: usize| {
        groups[group].columns().first().map_or(0, |first| byte_range(first).start)
            + groups[group].compressed_size().cast_unsigned() / 2
    };
    let mut kept = Vec::from_iter((0..groups.len()).filter(|group| part.range.contains(&middle(*group))));
    for Span { column, least, greatest } in part.spans {
        let Some([lows, highs]) = extremes(footer, &part.stored[*column]) else { continue };
        let is_beyond = |values: &ArrayRef, group, bound: &Option<Literal>, side| {
            let value = ScalarValue::try_from_array(values, group).ok().filter(|value| !value.is_null());
            value.zip(bound.as_ref()).is_some_and(|(value, bound)| value.partial_cmp(&bound.0) == Some(side))
        };
        kept.retain(|group| {
            !is_beyond(&highs, *group, least, std::cmp::Ordering::Less)
                && !is_beyond(&lows, *group, greatest, std::cmp::Ordering::Greater)
        });
    }
    kept
}

pub fn read(part: &Part) -> Result<Batches> {
    let footer = footer(&part.files, part.file)?;
    let wanted = Columns::new(&footer, part.fields());
    let probe = part.prober.clone().map(|prober| (Columns::new(&footer, prober.fields()), prober));
    let sought = Vec::from_iter(
        part.spans.iter().filter_map(|span| Sought::new(&footer, &part.stored[span.column], span)),
    );
    let (groups, files, file, task) =
        (row_groups(&footer, part), part.files.clone(), part.file.clone(), part.task.cloned());
    let open = move |index: usize| -> Batches {
        let group = RowGroup::new(&files, &file, &footer, index);
        let measure =
            |bytes| task.iter().for_each(|task| task.measure(|metrics| metrics.input_bytes += bytes));
        if let Some(bytes) =
            sought.iter().find_map(|sought| sought.missing_from(&group, footer.metadata().row_group(index)))
        {
            measure(bytes);
            return Box::new(std::iter::empty());
        }
        let worthwhile = probe.as_ref().filter(|(tested, _)| 2 * group.bytes(tested) < group.bytes(&wanted));
        let rows = worthwhile.and_then(|(tested, prober)| prober.few_rows(|| group.read(tested, None)));
        if let Some(((tested, _), [])) = worthwhile.zip(rows.as_deref()) {
            measure(group.bytes(tested));
            return Box::new(std::iter::empty());
        }
        measure(group.bytes(&wanted));
        group.read(&wanted, rows)
    };
    Ok(Box::new(groups.into_iter().flat_map(open)))
}

/// Some columns of a table, and where one file has them.
struct Columns {
    fields: Rc<[Field]>,
    mask: ProjectionMask,
}

impl Columns {
    fn new(footer: &ArrowReaderMetadata, fields: Vec<Field>) -> Self {
        let places = fields.iter().filter_map(|field| conform::find(footer.schema().fields(), &field.name));
        Self { mask: ProjectionMask::roots(footer.parquet_schema(), places), fields: fields.into() }
    }
}

/// Each of its columns is fetched whole, when it is first needed.
#[derive(Clone)]
struct RowGroup {
    files: Files,
    file: Entry,
    footer: ArrowReaderMetadata,
    index: usize,
    chunks: Arc<[(Range<u64>, OnceLock<Bytes>)]>,
}

impl RowGroup {
    fn new(files: &Files, file: &Entry, footer: &ArrowReaderMetadata, index: usize) -> Self {
        let chunks = footer.metadata().row_group(index).columns().iter();
        let chunks = chunks.map(|chunk| (byte_range(chunk), OnceLock::new())).collect();
        Self { files: files.clone(), file: file.clone(), footer: footer.clone(), index, chunks }
    }

    fn bytes(&self, columns: &Columns) -> u64 {
        let chunks = self.chunks.iter().enumerate().filter(|(leaf, _)| columns.mask.leaf_included(*leaf));
        chunks.map(|(_, (range, _))| range.end - range.start).sum()
    }

    /// All its rows, or those of these numbers.
    fn read(&self, columns: &Columns, rows: Option<Vec<usize>>) -> Batches {
        let mut builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.clone(), self.footer.clone())
                .with_row_groups(vec![self.index])
                .with_projection(columns.mask.clone())
                .with_batch_size(BATCH_ROWS);
        if let Some(rows) = rows {
            let (ranges, all) = (
                rows.into_iter().map(|row| row..row + 1),
                self.footer.metadata().row_group(self.index).num_rows(),
            );
            builder = builder.with_row_selection(RowSelection::from_consecutive_ranges(ranges, all as usize));
        }
        let (fields, file, is_old) = (columns.fields.clone(), self.file.clone(), is_old(&self.footer));
        match builder.build() {
            Ok(reader) => Box::new(reader.map(move |batch| {
                let batch = batch.map_err(Error::from).and_then(|batch| import_batch(&batch, &fields));
                batch
                    .and_then(|batch| if is_old { checked_for_age(batch) } else { Ok(batch) })
                    .map_err(|error| in_file(&file, error))
            })),
            Err(error) => Box::new(std::iter::once(Err(in_file(&file, error)))),
        }
    }

    fn chunk_from(&self, start: u64) -> Result<Bytes, ParquetError> {
        let (range, fetched) = self
            .chunks
            .iter()
            .find(|(range, _)| range.contains(&start))
            .ok_or(ParquetError::EOF("a page lies outside its column".into()))?;
        let bytes = match fetched.get() {
            Some(bytes) => bytes,
            None => self
                .files
                .read(&self.file, range.clone())
                .map(|bytes| fetched.get_or_init(|| bytes))
                .map_err(|error| ParquetError::External(error.into()))?,
        };
        Ok(bytes.slice((start - range.start) as usize..))
    }
}

/// Whether it was written with the calendar of Spark 2.
fn is_old(footer: &ArrowReaderMetadata) -> bool {
    footer.metadata().file_metadata().key_value_metadata().into_iter().flatten().any(|mark| {
        mark.key.starts_with("org.apache.spark.legacy")
            || mark.key == "org.apache.spark.version"
                && mark.value.as_ref().is_some_and(|version| version.starts_with("2."))
    })
}

fn checked_for_age(batch: RecordBatch) -> Result<RecordBatch> {
    let is_ancient = |array: &ArrayRef| match array.data_type() {
        DataType::Date32 => natives::<i32>(array).iter().any(|day| i64::from(*day) < FIRST_SAFE_DAY),
        DataType::Timestamp(..) => {
            natives::<i64>(array).iter().any(|micros| *micros < FIRST_SAFE_DAY * crate::values::time::DAY)
        }
        _ => false,
    };
    if batch.columns().iter().any(is_ancient) {
        Err(Error::unsupported("a date before 1900 in Spark's legacy calendar"))
    } else {
        Ok(batch)
    }
}

impl Length for RowGroup {
    fn len(&self) -> u64 {
        self.file.len
    }
}

impl ChunkReader for RowGroup {
    type T = bytes::buf::Reader<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        self.chunk_from(start).map(Buf::reader)
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        let rest = if len == 0 { Bytes::new() } else { self.chunk_from(start)? };
        (len <= rest.len())
            .then(|| rest.slice(..len))
            .ok_or(ParquetError::EOF("a page is longer than its column".into()))
    }
}
