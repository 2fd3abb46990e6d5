//! ORC, through `orc-rust`. That is built on an older Arrow, so batches cross over in the IPC format.
//!
//! ORC's timestamps are what clocks show. As in Spark, they are taken to be in the session's zone.

use std::io::{self, Write};

use arrow::array::{Array, ArrayRef, RecordBatch};
use arrow::datatypes::DataType;
use bytes::{Buf, Bytes};
use firesteel_engine::files::{Entry, Files};
use orc_arrow::array::RecordBatch as OldBatch;
use orc_arrow::ipc::{reader::StreamReader, writer::StreamWriter};
use orc_rust::compression::CompressionType;
use orc_rust::projection::ProjectionMask;
use orc_rust::reader::ChunkReader;
use orc_rust::{ArrowReaderBuilder, ArrowWriterBuilder, TimestampPrecision};

use super::conform::{self, import_batch};
use super::scan::Part;
use super::{Options, in_file};
use crate::functions::cast::Cast;
use crate::functions::kernel::Mode;
use crate::operators::{Batches, batch_of, decode, encode};
use crate::types::{Field, Type, arrow_schema, same_name};
use crate::{Error, Result};

struct Source(Files, Entry);

impl ChunkReader for Source {
    type T = bytes::buf::Reader<Bytes>;

    fn len(&self) -> u64 {
        self.1.len
    }

    fn get_read(&self, start: u64) -> io::Result<Self::T> {
        self.get_bytes(start, self.1.len.saturating_sub(start)).map(Buf::reader)
    }

    fn get_bytes(&self, start: u64, len: u64) -> io::Result<Bytes> {
        self.0.read(&self.1, start..start.saturating_add(len)).map_err(io::Error::other)
    }
}

fn open(files: &Files, file: &Entry) -> Result<ArrowReaderBuilder<Source>> {
    let builder = ArrowReaderBuilder::try_new(Source(files.clone(), file.clone()));
    Ok(builder
        .map_err(|error| in_file(file, format!("this is not ORC, or it is damaged: {error}")))?
        .with_timestamp_precision(TimestampPrecision::Microsecond))
}

fn from_old(batch: &OldBatch) -> Result<RecordBatch> {
    let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref()).map_err(Error::other)?;
    decode(writer.write(batch).and_then(|()| writer.into_inner()).map_err(Error::other)?.into())
}

fn to_old(batch: &RecordBatch) -> Result<OldBatch> {
    let first = StreamReader::try_new(&encode(batch)?[..], None).map_err(Error::other)?.next();
    first.ok_or_else(|| Error::other("a batch of rows is cut short"))?.map_err(Error::other)
}

/// The type with each timestamp of the one kind made the other.
fn with_timestamps(ty: &Type, to: &Type) -> Type {
    match ty {
        Type::Timestamp | Type::TimestampNtz => to.clone(),
        Type::Array(element) => Type::array(with_timestamps(element, to)),
        Type::Map(key, value) => Type::map(with_timestamps(key, to), with_timestamps(value, to)),
        Type::Struct(fields) => Type::Struct(
            fields.iter().map(|field| Field::new(&field.name, with_timestamps(&field.ty, to))).collect(),
        ),
        _ => ty.clone(),
    }
}

pub fn fields(files: &Files, file: &Entry) -> Result<Vec<Field>> {
    let fields =
        conform::fields_of(from_old(&OldBatch::new_empty(open(files, file)?.schema()))?.schema().fields())?;
    Ok(fields
        .into_iter()
        .map(|field| Field { ty: with_timestamps(&field.ty, &Type::Timestamp), ..field })
        .collect())
}

pub fn read(part: &Part) -> Result<Batches> {
    let (builder, fields) = (open(&part.files, part.file)?, part.fields());
    let root = builder.file_metadata().root_data_type();
    let names = Vec::from_iter(
        root.children()
            .iter()
            .map(|column| column.name())
            .filter(|name| fields.iter().any(|field| same_name(&field.name, name))),
    );
    let (mask, file, zone) =
        (ProjectionMask::named_roots(root, &names), part.file.clone(), part.options.zone.clone());
    let reader = builder
        .with_projection(mask)
        .with_file_byte_range(part.range.start as usize..part.range.end as usize)
        .build();
    let convert = move |old: OldBatch| {
        let stored = from_old(&old)?;
        let batch = import_batch(&stored, &fields)?;
        let placed = |(array, field): (&ArrayRef, &Field)| {
            let is_instant = conform::find(stored.schema_ref().fields(), &field.name).is_some_and(|index| {
                matches!(stored.column(index).data_type(), DataType::Timestamp(_, Some(_)))
            });
            let from = if is_instant { &field.ty } else { &with_timestamps(&field.ty, &Type::TimestampNtz) };
            Cast { from, to: &field.ty, mode: Mode::Ansi, zone: &zone }.of(array)
        };
        batch_of(batch.columns().iter().zip(&fields).map(placed).collect::<Result<_>>()?, batch.num_rows())
    };
    Ok(Box::new(reader.map(move |batch| {
        batch.map_err(Error::other).and_then(&convert).map_err(|error| in_file(&file, error))
    })))
}

pub fn codec(name: &str) -> Result<Option<CompressionType>> {
    Ok(Some(match name {
        "none" | "uncompressed" => return Ok(None),
        "zstd" => CompressionType::Zstd,
        "snappy" => CompressionType::Snappy,
        "zlib" => CompressionType::Zlib,
        _ => return Err(Error::unsupported(format!("the compression {name} for ORC"))),
    }))
}

pub fn can_hold(ty: &Type) -> bool {
    ty.is_integral()
        || ty.is_floating()
        || matches!(ty, Type::Boolean | Type::String | Type::Binary | Type::Date | Type::Timestamp)
}

pub fn write(
    file: &mut dyn Write,
    fields: &[Field],
    options: &Options,
    batches: &mut dyn Iterator<Item = Result<RecordBatch>>,
) -> Result<()> {
    let plain = |(array, field): (&ArrayRef, &Field)| {
        let array = match field.ty {
            Type::String => arrow::compute::cast(array, &DataType::Utf8)?,
            Type::Binary => arrow::compute::cast(array, &DataType::Binary)?,
            _ => Cast {
                from: &field.ty,
                to: &with_timestamps(&field.ty, &Type::TimestampNtz),
                mode: Mode::Ansi,
                zone: &options.zone,
            }
            .of(array)?,
        };
        Ok((field.name.clone(), array, true))
    };
    let old = |batch: RecordBatch| {
        to_old(&RecordBatch::try_from_iter_with_nullable(
            batch.columns().iter().zip(fields).map(plain).collect::<Result<Vec<_>>>()?,
        )?)
    };
    let builder = ArrowWriterBuilder::new(file, old(RecordBatch::new_empty(arrow_schema(fields)))?.schema());
    let builder = codec(options.given.compression.as_deref().unwrap_or("zstd"))?
        .into_iter()
        .fold(builder, ArrowWriterBuilder::with_compression);
    let mut writer = builder.try_build().map_err(Error::other)?;
    for batch in batches {
        writer.write(&old(batch?)?).map_err(Error::other)?;
    }
    writer.close().map_err(Error::other)
}
