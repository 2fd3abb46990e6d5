//! Writing Parquet.

use std::io::Write;

use arrow::array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::formats::conform::export_batch;
use crate::types::{Field, Type, arrow_schema};
use crate::{Error, Result};

const ROW_GROUP_BYTES: usize = 64 << 20;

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
