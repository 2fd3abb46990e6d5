//! The JVM classes that SparkR calls, as tables of methods. A call that has no row fails by name.

mod context;
mod java;
mod labels;
mod rdd;
mod session;
mod shared;
mod sql;
mod storage_level;
mod transform;

use crate::backend::{Class, Method};

/// The classes that R calls by name, for a static method or a constructor.
static NAMED: &[&Class] = &[
    &transform::RRDD,
    &transform::STRING_RRDD,
    &transform::PAIRWISE_RRDD,
    &transform::HASH_PARTITIONER,
    &context::R_UTILS,
    &java::CLASS,
    &storage_level::STORAGE_LEVEL,
    &shared::SPARK_FILES,
    &session::SQL_UTILS,
    &sql::column::COLUMN,
    &sql::functions::FUNCTIONS,
    &sql::functions::ML_FUNCTIONS,
    &sql::lambda::ARRAYS,
    &sql::lambda::PYTHON_SQL_UTILS,
    &sql::lambda::PYTHON_UTILS,
    &sql::schema::DATA_TYPES,
    &sql::schema::STRUCT_TYPE,
    &sql::window::WINDOW,
];

pub fn by_name(name: &str) -> Option<&'static Class> {
    NAMED.iter().copied().chain(sql::lambda::CATALYST).find(|class| class.name == name)
}

pub fn method(class: &Class, name: &str) -> Option<Method> {
    let find = |name| class.methods.iter().chain(java::OBJECT.methods).find(|(known, _)| *known == name);
    find(name).or_else(|| find("*")).map(|(_, method)| *method)
}
