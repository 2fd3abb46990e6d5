//! The resources of `sparkoperator.k8s.io/v1beta2`. Their doc comments are the schema's descriptions
//! and the manual's field reference.

/// Declares a part of a resource: named in camel case, with nothing written for what is absent or empty.
macro_rules! object {
    ($($(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        #[serde_with::apply(
            Option => #[serde(default, skip_serializing_if = "Option::is_none")],
            Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")],
            StringMap => #[serde(default, skip_serializing_if = "StringMap::is_empty")],
        )]
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$attribute])*
        #[serde(rename_all = "camelCase")]
        pub struct $name { $($fields)* }
    )*};
}

/// Declares a field's fixed values. The field's own description says what they mean.
macro_rules! choice {
    ($($(#[$attribute:meta])* pub enum $name:ident { $($variants:tt)* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$attribute])*
        #[allow(missing_docs)]
        pub enum $name { #[default] $($variants)* }
    )*};
}

mod exposure;
mod restart;
mod role;
mod schedule;
mod spec;
mod status;

pub use exposure::*;
pub use restart::*;
pub use role::*;
pub use schedule::*;
pub use spec::*;
pub use status::*;

/// Labels, annotations and settings.
pub type StringMap = std::collections::BTreeMap<String, String>;

/// Admits all that `ByteSize` reads, so that the API server can refuse most of the rest.
const SIZE_PATTERN: &str = r"^ *[0-9.]+ *([bB]|[kKmMgGtTpP][iI]?[bB]?)? *$";
