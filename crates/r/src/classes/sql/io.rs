//! Readers and writers.

use firesteel_engine::{Conf, keys};
use firesteel_sql::{DataFrame, Field, Reader, SaveMode, Writer, is_meaningless};

use super::borrowed;
use super::frame::derived;
use super::schema::Schema;
use crate::backend::{Call, Class, Reply};
use crate::{Error, Result};

/// What a reader or a writer has been told so far.
#[derive(Clone, Default)]
pub struct Settings {
    pub format: Option<String>,
    pub options: Conf,
    pub fields: Vec<Field>,
    partition_by: Vec<String>,
    mode: SaveMode,
    frame: Option<DataFrame>,
}

static READER: Class = Class {
    name: "org.apache.spark.sql.DataFrameReader",
    methods: &[
        ("format", format),
        ("options", options),
        ("schema", |call| {
            let fields = match call.argument::<String>(0) {
                Ok(text) => Field::list(&text)?,
                Err(_) => call.object::<Schema>(0)?.fields(),
            };
            changed(call, Settings { fields, ..this(call)? })
        }),
        ("load", |call| derived(this(call)?.reader(call)?.load_all(this(call)?.options.0.get("path")))),
        ("json", load),
        ("orc", load),
        ("parquet", load),
        ("text", load),
    ],
};

static WRITER: Class = Class {
    name: "org.apache.spark.sql.DataFrameWriter",
    methods: &[
        ("format", format),
        ("options", options),
        ("mode", |call| changed(call, Settings { mode: mode(&call.argument::<String>(0)?)?, ..this(call)? })),
        ("partitionBy", |call| changed(call, Settings { partition_by: call.argument(0)?, ..this(call)? })),
        ("save", |call| {
            let path = this(call)?.options.0.remove("path");
            Ok(this(call)?
                .writer(call)?
                .save(path.ok_or_else(|| Error::BadCall("saving needs a path".into()))?)?
                .into())
        }),
        ("json", save),
        ("orc", save),
        ("parquet", save),
        ("text", save),
        ("saveAsTable", |call| {
            Ok(this(call)?.writer(call)?.save_as_table(&call.argument::<String>(0)?)?.into())
        }),
        ("insertInto", |call| {
            Ok(this(call)?.writer(call)?.insert_into(&call.argument::<String>(0)?)?.into())
        }),
    ],
};

pub fn reader() -> Reply {
    READER.object(Settings::default())
}

pub fn writer(frame: DataFrame) -> Reply {
    WRITER.object(Settings { frame: Some(frame), ..Settings::default() })
}

impl Settings {
    /// SparkR's name for the default has Spark's package before it.
    fn format(&self, call: &Call) -> Result<String> {
        let format = self.format.clone().map_or_else(|| call.session.conf().get(keys::DEFAULT_FORMAT), Ok)?;
        Ok(format.trim_start_matches("org.apache.spark.sql.").replace("com.databricks.spark.csv", "csv"))
    }

    /// Scripts are full of options for other readers, such as `stringsAsFactors`.
    fn options(&self, format: &str) -> impl Iterator<Item = (&String, &String)> {
        let (ignored, meant): (Vec<_>, _) =
            self.options.0.iter().partition(|(key, _)| is_meaningless(format, key));
        ignored.iter().for_each(|(key, _)| tracing::warn!("{format} has no option {key}, so it is ignored"));
        meant.into_iter()
    }

    pub fn reader(self, call: &Call) -> Result<Reader> {
        let format = self.format(call)?;
        let reader = call.session.sql().read(&format).fields(self.fields.clone());
        // Both Spark and R's own read.csv take a short row's last values for missing.
        let fills = format == "csv" && !self.options.0.keys().any(|key| key.eq_ignore_ascii_case("mode"));
        let reader = if fills { reader.option("fill", true) } else { reader };
        Ok(self.options(&format).fold(reader, |reader, (key, value)| reader.option(key, value)))
    }

    fn writer(self, call: &Call) -> Result<Writer> {
        let (frame, format) =
            (self.frame.as_ref().ok_or_else(|| Error::Unsupported(call.name.clone()))?, self.format(call)?);
        let writer = frame.write(&format).mode(self.mode).partition_by(&borrowed(&self.partition_by));
        Ok(self.options(&format).fold(writer, |writer, (key, value)| writer.option(key, value)))
    }
}

fn this(call: &Call) -> Result<Settings> {
    call.this().cloned()
}

fn changed(call: &Call, settings: Settings) -> Result<Reply> {
    Ok(call.receiver()?.class.object(settings))
}

fn format(call: &Call) -> Result<Reply> {
    changed(call, Settings { format: Some(call.argument(0)?), ..this(call)? })
}

fn options(call: &Call) -> Result<Reply> {
    let mut settings = this(call)?;
    settings.options.0.extend(call.argument::<Conf>(0)?.0);
    changed(call, settings)
}

/// The method's name is the format's.
fn in_own_format(call: &Call) -> Result<Settings> {
    Ok(Settings { format: Some(call.method().into()), ..this(call)? })
}

fn load(call: &Call) -> Result<Reply> {
    derived(in_own_format(call)?.reader(call)?.load_all(call.spread(0).filter_map(|path| path.to_text())))
}

fn save(call: &Call) -> Result<Reply> {
    Ok(in_own_format(call)?.writer(call)?.save(call.argument::<String>(0)?)?.into())
}

fn mode(name: &str) -> Result<SaveMode> {
    Ok(match &*name.to_lowercase() {
        "error" | "errorifexists" | "default" => SaveMode::ErrorIfExists,
        "ignore" => SaveMode::Ignore,
        "append" => SaveMode::Append,
        "overwrite" => SaveMode::Overwrite,
        _ => {
            return Err(Error::BadCall(format!(
                "Unknown save mode: {name}. It is error, ignore, append or overwrite"
            )));
        }
    })
}
