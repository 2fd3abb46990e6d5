//! The JVM classes that SparkR calls, as tables of methods. A call that has no row fails by name.

mod context;
mod java;
mod labels;
mod rdd;
mod session;
mod shared;
mod transform;

use crate::backend::{Class, Method};

/// The classes that R calls by name, for a static method or a constructor.
static NAMED: [&Class; 9] = [
    &transform::RRDD,
    &transform::STRING_RRDD,
    &transform::PAIRWISE_RRDD,
    &transform::HASH_PARTITIONER,
    &context::R_UTILS,
    &java::CLASS,
    &rdd::STORAGE_LEVEL,
    &shared::SPARK_FILES,
    &session::SQL_UTILS,
];

pub fn by_name(name: &str) -> Option<&'static Class> {
    NAMED.into_iter().find(|class| class.name == name)
}

pub fn method(class: &Class, name: &str) -> Option<Method> {
    class
        .methods
        .iter()
        .chain(java::OBJECT.methods)
        .find(|(known, _)| *known == name)
        .map(|(_, method)| *method)
}
