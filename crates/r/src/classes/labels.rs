//! Job groups, descriptions and tags. As in Spark, all are local properties of the context.

use std::collections::BTreeSet;

use crate::backend::{Call, Reply, Value};
use crate::{Error, Result};

pub const DESCRIPTION: &str = "spark.job.description";
pub const INTERRUPT: &str = "spark.job.interruptOnCancel";
const GROUP: &str = "spark.jobGroup.id";
const TAGS: &str = "spark.job.tags";

pub fn get(call: &Call) -> Result<Reply> {
    let value = call.session.properties.lock().get(&call.argument::<String>(0)?).cloned();
    Ok(value.map_or(Value::Null, Value::Text).into())
}

/// Gives each key the next argument from `first` on. One that is NULL or missing removes its key.
pub fn set(call: &Call, keys: &[&str], first: usize) -> Result<Reply> {
    let mut properties = call.session.properties.lock();
    for (key, index) in keys.iter().zip(first..) {
        match call.arguments.get(index).and_then(Value::to_text) {
            Some(value) => properties.insert((*key).to_owned(), value),
            None => properties.remove(*key),
        };
    }
    Ok(().into())
}

pub fn set_group(call: &Call) -> Result<Reply> {
    set(call, &[GROUP, DESCRIPTION, INTERRUPT], 0)
}

pub fn tags(call: &Call) -> BTreeSet<String> {
    let properties = call.session.properties.lock();
    properties.get(TAGS).iter().flat_map(|tags| tags.split_terminator(',')).map(String::from).collect()
}

pub fn clear_tags(call: &Call) -> Result<Reply> {
    set(call, &[TAGS], 0)
}

pub fn change_tags(call: &Call, change: fn(&mut BTreeSet<String>, String) -> bool) -> Result<Reply> {
    let (mut tags, tag) = (tags(call), call.argument::<String>(0)?);
    if tag.is_empty() || tag.contains(',') {
        return Err(Error::BadCall("a job tag cannot be empty or have a comma".into()));
    }
    change(&mut tags, tag);
    call.session.properties.lock().insert(TAGS.into(), Vec::from_iter(tags).join(","));
    Ok(().into())
}
