//! The way that rows take for a script that turns SparkR's Arrow setting on, where R's `arrow` package makes the values.

use std::fs::File;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::thread;

use firesteel_sql::arrow::array::{ArrayRef, RecordBatch};
use firesteel_sql::arrow::compute::{CastOptions, cast_with_options};
use firesteel_sql::arrow::datatypes::{DataType, TimeUnit};
use firesteel_sql::arrow::ipc::reader::StreamReader;
use firesteel_sql::arrow::ipc::writer::StreamWriter;
use firesteel_sql::{Batch, Type};

use super::schema::Schema;
use super::{frame, transfer};
use crate::Result;
use crate::backend::{Call, Class, Reply, Value, with_length};
use crate::secret::Secret;

static BATCHES: Class = Class { name: "org.apache.spark.api.java.JavaRDD", methods: &[] };

/// R deletes the file on return.
pub fn read_file(call: &Call) -> Result<Reply> {
    let batches = StreamReader::try_new_buffered(File::open(call.argument::<String>(1)?)?, None)?;
    Ok(BATCHES.object(batches.collect::<std::result::Result<Vec<_>, _>>()?))
}

/// Each batch is a partition.
pub fn to_frame(call: &Call) -> Result<Reply> {
    let (batches, fields) = (call.object::<Vec<RecordBatch>>(0)?, call.object::<Schema>(1)?.fields());
    let numbered = |batch: &RecordBatch| {
        let columns = batch
            .columns()
            .iter()
            .enumerate()
            .map(|(position, column)| (position.to_string(), column.clone()));
        Ok(Batch(RecordBatch::try_from_iter(columns)?))
    };
    let batches = call
        .session
        .spark
        .parallelize(batches.iter().map(numbered).collect::<Result<Vec<_>>>()?, batches.len())?;
    transfer::from_batches(call, &batches, &fields)
}

/// Collects the rows, and returns the port and the secret with which R fetches them.
pub fn serve(call: &Call) -> Result<Reply> {
    let (frame, zone) = (frame::this(call)?, call.session.sql().time_zone());
    let (fields, mut batches) = (frame.schema(), frame.collect()?);
    if batches.is_empty() {
        batches.push(frame.empty_batch()?);
    }
    let for_r = |(array, field): (&ArrayRef, &firesteel_sql::Field)| {
        let array = match field.ty {
            Type::String => cast_with_options(array, &DataType::Utf8, &CastOptions::default())?,
            Type::Timestamp => {
                let data = array
                    .to_data()
                    .into_builder()
                    .data_type(DataType::Timestamp(TimeUnit::Microsecond, Some((*zone).into())));
                firesteel_sql::arrow::array::make_array(data.build()?)
            }
            _ => array.clone(),
        };
        Ok((field.name.clone(), array, true))
    };
    let convert = |batch: &RecordBatch| {
        Ok(RecordBatch::try_from_iter_with_nullable(
            batch.columns().iter().zip(&fields).map(for_r).collect::<Result<Vec<_>>>()?,
        )?)
    };
    let batches = batches.iter().map(convert).collect::<Result<Vec<_>>>()?;
    let mut writer = StreamWriter::try_new(Vec::new(), batches[0].schema_ref())?;
    batches.iter().try_for_each(|batch| writer.write(batch))?;
    let message = with_length(&writer.into_inner()?)?;

    let (listener, secret) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, Secret::generate());
    let address = vec![usize::from(listener.local_addr()?.port()).into(), secret.reveal().to_owned().into()];
    thread::spawn(move || {
        let stream = listener.incoming().flatten().find(|stream| secret.greets(stream).unwrap_or(false));
        stream.map(|mut stream| stream.write_all(&message))
    });
    Ok(Value::List(address).into())
}
