//! What a script shares with its functions: broadcasts and files.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::backend::{Call, Class, Reply};
use crate::worker::Variable;
use crate::{Error, Result};

static BROADCAST: Class = Class {
    name: "org.apache.spark.broadcast.Broadcast",
    methods: &[("id", |call| Ok(call.this::<Variable>()?.id.into()))],
};

pub static SPARK_FILES: Class = Class {
    name: "org.apache.spark.SparkFiles",
    methods: &[
        ("getRootDirectory", |call| Ok(root(call).into())),
        ("get", |call| Ok(format!("{}/{}", root(call), call.argument::<String>(0)?).into())),
    ],
};

pub fn broadcast(call: &Call) -> Result<Reply> {
    static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
    let value = call.session.spark.broadcast(call.argument(0)?)?;
    Ok(BROADCAST.object(Variable { id: NEXT_ID.fetch_add(1, Relaxed), value }))
}

pub fn add_file(call: &Call) -> Result<Reply> {
    let (source, may_be_folder) = (call.argument::<String>(0)?, call.argument::<bool>(1)?);
    if !may_be_folder && firesteel_contract::local_path(&source).is_ok_and(|path| Path::new(path).is_dir()) {
        return Err(Error::BadCall(format!("cannot add {source}: a folder needs recursive = TRUE")));
    }
    Ok(call.session.spark.add_file(source)?.into())
}

fn root(call: &Call) -> String {
    call.session.spark.files_dir().display().to_string()
}
