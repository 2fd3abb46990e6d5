//! Parquet. A row group belongs to the task whose part of the file has its middle.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use arrow::array::{Array, ArrayRef, RecordBatch};
use arrow::datatypes::{DataType, FieldRef, Schema, TimeUnit};
use bytes::{Buf, Bytes};
use datafusion_common::ScalarValue;
use firesteel_engine::files::{Entry, Files};
use parking_lot::Mutex;
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::{Compression, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, FooterTail, ParquetMetaDataReader};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{ChunkReader, Length};

use super::conform::{self, export_batch, import, import_batch};
use super::in_file;
use super::scan::{Part, Span};
use crate::operators::{BATCH_ROWS, Batches, Literal};
use crate::types::{Field, Type, arrow_schema};
use crate::values::arrays::natives;
use crate::{Error, Result};

/// Most footers are smaller, so one request gets them.
const FOOTER_GUESS: u64 = 64 << 10;
const KEPT_FOOTER_BYTES: usize = 64 << 20;
const ROW_GROUP_BYTES: usize = 64 << 20;
/// Before 1900, the calendar and the zones of Spark 2 differ from today's.
const FIRST_SAFE_DAY: i64 = -25_567;

/// The footers that this process has read, and their bytes.
type Footers = (HashMap<Entry, ArrowReaderMetadata>, usize);

pub fn footer(files: &Files, file: &Entry) -> Result<ArrowReaderMetadata> {
    static KNOWN: LazyLock<Mutex<Footers>> = LazyLock::new(Mutex::default);
    if let Some(known) = KNOWN.lock().0.get(file) {
        return Ok(known.clone());
    }
    let footer = read_footer(files, file)
        .map_err(|error| in_file(file, format!("this is not Parquet, or it is damaged: {error}")))?;
    let (known, bytes) = &mut *KNOWN.lock();
    if *bytes > KEPT_FOOTER_BYTES {
        (*known, *bytes) = Footers::default();
    }
    *bytes += footer.metadata().memory_size();
    Ok(known.entry(file.clone()).or_insert(footer).clone())
}

fn read_footer(files: &Files, file: &Entry) -> Result<ArrowReaderMetadata, Box<dyn std::error::Error>> {
    let mut tail = files.read(file, file.len.saturating_sub(FOOTER_GUESS)..file.len)?;
    let len = FooterTail::try_new(tail.last_chunk().ok_or("it is too short")?)?.metadata_length() + 8;
    if len > tail.len() {
        tail = files
            .read(file, file.len.checked_sub(len as u64).ok_or("its footer is longer than it")?..file.len)?;
    }
    let metadata = Arc::new(ParquetMetaDataReader::decode_metadata(&tail[tail.len() - len..tail.len() - 8])?);
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let plain = ArrowReaderMetadata::try_new(metadata.clone(), options.clone())?;
    let mut leaves = plain.parquet_schema().columns().iter().map(|leaf| leaf.physical_type());
    let fields = Vec::from_iter(plain.schema().fields().iter().map(|field| as_decoded(field, &mut leaves)));
    Ok(ArrowReaderMetadata::try_new(metadata, options.with_schema(Arc::new(Schema::new(fields))))?)
}

/// Strings are decoded as views into their pages, and INT96 as the instant that Spark means by it.
fn as_decoded(field: &FieldRef, leaves: &mut dyn Iterator<Item = Physical>) -> FieldRef {
    let ty = match field.data_type() {
        DataType::List(element) => DataType::List(as_decoded(element, leaves)),
        DataType::Map(entries, is_sorted) => DataType::Map(as_decoded(entries, leaves), *is_sorted),
        DataType::Struct(members) => {
            DataType::Struct(members.iter().map(|member| as_decoded(member, leaves)).collect())
        }
        leaf => match (leaves.next(), leaf) {
            (Some(Physical::INT96), _) => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
            (_, DataType::Utf8) => DataType::Utf8View,
            (_, DataType::Binary) => DataType::BinaryView,
            _ => leaf.clone(),
        },
    };
    Arc::new((**field).clone().with_data_type(ty))
}

/// Each row group's least and greatest value of a column, where the file's order is Spark's.
pub fn extremes(footer: &ArrowReaderMetadata, field: &Field) -> Option<[ArrayRef; 2]> {
    let stored = footer.schema().field(
        conform::find(footer.schema().fields(), &field.name)
            .filter(|_| !field.ty.is_nested() && !field.ty.is_floating())?,
    );
    let (converter, groups) = (
        StatisticsConverter::try_new(stored.name(), footer.schema(), footer.parquet_schema()).ok()?,
        footer.metadata().row_groups(),
    );
    let is_deprecated = |group: &parquet::file::metadata::RowGroupMetaData| {
        converter
            .parquet_column_index()
            .and_then(|leaf| group.column(leaf).statistics())
            .is_some_and(|statistics| statistics.is_min_max_deprecated())
    };
    (!groups.iter().any(is_deprecated)).then_some(())?;
    Some([
        import(&converter.row_group_mins(groups).ok()?, field).ok()?,
        import(&converter.row_group_maxes(groups).ok()?, field).ok()?,
    ])
}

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
    let (footer, fields) = (
        footer(&part.files, part.file)?,
        Vec::from_iter(part.wanted.iter().map(|index| part.stored[*index].clone())),
    );
    let mask = ProjectionMask::roots(
        footer.parquet_schema(),
        fields.iter().filter_map(|field| conform::find(footer.schema().fields(), &field.name)),
    );
    let marks = footer.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let is_old = marks.into_iter().any(|mark| {
        mark.key.starts_with("org.apache.spark.legacy")
            || mark.key == "org.apache.spark.version"
                && mark.value.as_ref().is_some_and(|version| version.starts_with("2."))
    });
    let (groups, files, file, task) =
        (row_groups(&footer, part), part.files.clone(), part.file.clone(), part.task.cloned());
    let open = move |group: usize| -> Batches {
        let ranges = Vec::from_iter(footer.metadata().row_group(group).columns().iter().map(byte_range));
        let bytes: u64 = ranges
            .iter()
            .enumerate()
            .filter(|(leaf, _)| mask.leaf_included(*leaf))
            .map(|(_, range)| range.end - range.start)
            .sum();
        task.iter().for_each(|task| task.measure(|metrics| metrics.input_bytes += bytes));
        let chunks = Chunks {
            files: files.clone(),
            file: file.clone(),
            chunks: ranges.into_iter().map(|range| (range, OnceLock::new())).collect(),
        };
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(chunks, footer.clone());
        let (fields, file) = (fields.clone(), file.clone());
        match builder
            .with_row_groups(vec![group])
            .with_projection(mask.clone())
            .with_batch_size(BATCH_ROWS)
            .build()
        {
            Ok(reader) => Box::new(reader.map(move |batch| {
                let batch = batch.map_err(Error::from).and_then(|batch| import_batch(&batch, &fields));
                batch
                    .and_then(|batch| if is_old { checked_for_age(batch) } else { Ok(batch) })
                    .map_err(|error| in_file(&file, error))
            })),
            Err(error) => Box::new(std::iter::once(Err(in_file(&file, error)))),
        }
    };
    Ok(Box::new(groups.into_iter().flat_map(open)))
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

/// The columns of one row group. Each is fetched whole, when it is first needed.
struct Chunks {
    files: Files,
    file: Entry,
    chunks: Vec<(Range<u64>, OnceLock<Bytes>)>,
}

impl Chunks {
    fn from(&self, start: u64) -> Result<Bytes, ParquetError> {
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

impl Length for Chunks {
    fn len(&self) -> u64 {
        self.file.len
    }
}

impl ChunkReader for Chunks {
    type T = bytes::buf::Reader<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        self.from(start).map(Buf::reader)
    }

    fn get_bytes(&self, start: u64, len: usize) -> Result<Bytes, ParquetError> {
        let rest = if len == 0 { Bytes::new() } else { self.from(start)? };
        (len <= rest.len())
            .then(|| rest.slice(..len))
            .ok_or(ParquetError::EOF("a page is longer than its column".into()))
    }
}

/// The codec of this name, and what it adds to a file's name.
pub fn codec(name: &str) -> Result<(Compression, &'static str)> {
    Ok(match &*name.to_lowercase() {
        "none" | "uncompressed" => (Compression::UNCOMPRESSED, ""),
        "snappy" => (Compression::SNAPPY, ".snappy"),
        "gzip" => (Compression::GZIP(Default::default()), ".gz"),
        "zstd" => (Compression::ZSTD(Default::default()), ".zstd"),
        "lz4" => (Compression::LZ4, ".lz4hadoop"),
        "lz4_raw" => (Compression::LZ4_RAW, ".lz4raw"),
        _ => return Err(Error::unsupported(format!("the compression {name} for Parquet"))),
    })
}

pub fn can_hold(ty: &Type) -> bool {
    !ty.holds(&|ty| {
        ty.is_interval()
            || matches!(ty, Type::Null | Type::CalendarInterval)
            || *ty == Type::Struct(Vec::new())
    })
}

pub fn write(
    file: &mut dyn Write,
    fields: &[Field],
    codec_name: &str,
    batches: &mut dyn Iterator<Item = Result<RecordBatch>>,
) -> Result<()> {
    let properties = WriterProperties::builder()
        .set_compression(codec(codec_name)?.0)
        .set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
    let options =
        ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
    let schema = export_batch(&RecordBatch::new_empty(arrow_schema(fields)), fields)?.schema();
    // The writer wants a sink that can change threads, which a draft cannot.
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), schema, options).map_err(Error::other)?;
    for batch in batches {
        writer.write(&export_batch(&batch?, fields)?).map_err(Error::other)?;
        file.write_all(&std::mem::take(writer.inner_mut())).map_err(Error::other)?;
    }
    file.write_all(&writer.into_inner().map_err(Error::other)?).map_err(Error::other)
}
