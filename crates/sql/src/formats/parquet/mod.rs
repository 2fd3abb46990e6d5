//! Parquet, and what its footers tell.

mod dictionary;
mod read;
mod write;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, FieldRef, Schema, TimeUnit};
use firesteel_engine::files::{Entry, Files};
use parking_lot::Mutex;
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type as Physical;
use parquet::file::metadata::{FooterTail, ParquetMetaDataReader};

use super::conform::{self, import};
use super::in_file;
use crate::Result;
use crate::types::Field;

pub use read::read;
pub use write::{can_hold, codec, write};

/// Most footers are smaller, so one request gets them.
const FOOTER_GUESS: u64 = 64 << 10;
const KEPT_FOOTER_BYTES: usize = 64 << 20;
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
