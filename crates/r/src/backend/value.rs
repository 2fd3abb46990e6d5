//! What passes between SparkR and its backend.

use bytes::Bytes;

use crate::values::Vector;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i32),
    Double(f64),
    Text(String),
    Raw(Bytes),
    /// Days since 1970.
    Date(i32),
    /// Seconds since 1970.
    Time(f64),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    /// An object's id.
    Object(String),
    /// The rest go only to R.
    Struct(Vec<(String, Value)>),
    /// With the tag of integers or of booleans.
    Integers(u8, Vec<i32>),
    Doubles(Vec<f64>),
    /// With their number of rows. It is only ever a whole reply, and only our load hook knows its tag.
    Columns(Vec<Vector>, usize),
}

impl Value {
    /// A scalar as the JVM would print it, which is how settings are stored.
    pub fn to_text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Bool(value) => Some(value.to_string()),
            Self::Int(value) => Some(value.to_string()),
            Self::Double(value) => Some(value.to_string()),
            _ => None,
        }
    }
}

macro_rules! into_value {
    ($($type:ty: $convert:expr;)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )*};
}

into_value! {
    (): |()| Self::Null;
    bool: Self::Bool;
    String: Self::Text;
    usize: |count| i32::try_from(count).map_or(Self::Double(count as f64), Self::Int);
}
