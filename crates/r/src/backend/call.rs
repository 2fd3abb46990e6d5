//! What a method is given, and what it gives back.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use firesteel_engine::Conf;

use super::{Session, Value};
use crate::{Error, Result};

/// A JVM class as far as SparkR uses it. A constructor is the method `<init>`, and `*` stands for any method.
pub struct Class {
    pub name: &'static str,
    pub methods: &'static [(&'static str, Method)],
}

pub type Method = fn(&Call) -> Result<Reply>;

#[derive(Clone)]
pub struct Object {
    pub class: &'static Class,
    state: Arc<dyn Any + Send + Sync>,
}

pub enum Reply {
    Value(Value),
    Object(Object),
    List(Vec<Reply>),
    /// The session has ended, and R has forgotten all its objects.
    Stopped,
}

impl Class {
    /// A new object of this class. Its methods get `state` back from [`Call::this`].
    pub fn object(&'static self, state: impl Any + Send + Sync) -> Reply {
        Reply::Object(Object { class: self, state: Arc::new(state) })
    }
}

impl<T: Into<Value>> From<T> for Reply {
    fn from(value: T) -> Self {
        Self::Value(value.into())
    }
}

pub struct Call<'a> {
    /// The class and the method, for errors.
    pub name: String,
    pub session: &'a Session,
    pub objects: &'a HashMap<String, Object>,
    pub this: Option<&'a Object>,
    pub arguments: Vec<Value>,
}

pub fn find<'a>(objects: &'a HashMap<String, Object>, id: &str) -> Result<&'a Object> {
    objects
        .get(id)
        .ok_or_else(|| Error::BadCall(format!("object {id} is gone; it may belong to a stopped session")))
}

impl Call<'_> {
    /// The object that the method was called on.
    pub fn receiver(&self) -> Result<&Object> {
        self.this.ok_or_else(|| Error::BadCall(format!("{} is not static", self.name)))
    }

    /// That object's state.
    pub fn this<T: Any>(&self) -> Result<&T> {
        self.receiver()?.state.downcast_ref().ok_or_else(|| Error::Unsupported(self.name.clone()))
    }

    /// The state of the object that is argument `index`.
    pub fn object<T: Any>(&self, index: usize) -> Result<&T> {
        self.state_of(self.arguments.get(index), index)
    }

    /// The states of the objects in the list that is argument `index`.
    pub fn each_object<T: Any + Clone>(&self, index: usize) -> Result<Vec<T>> {
        let Some(Value::List(values)) = self.arguments.get(index) else {
            return Err(self.bad_argument(index));
        };
        values.iter().map(|value| self.state_of(Some(value), index).cloned()).collect()
    }

    pub fn class_of(&self, index: usize) -> Result<&'static Class> {
        Ok(self.look_up(self.arguments.get(index), index)?.class)
    }

    pub fn state_of<T: Any>(&self, value: Option<&Value>, index: usize) -> Result<&T> {
        self.look_up(value, index)?.state.downcast_ref().ok_or_else(|| self.bad_argument(index))
    }

    fn look_up(&self, value: Option<&Value>, index: usize) -> Result<&Object> {
        let Some(Value::Object(id)) = value else { return Err(self.bad_argument(index)) };
        find(self.objects, id)
    }

    pub fn argument<T: FromValue>(&self, index: usize) -> Result<T> {
        self.arguments.get(index).and_then(T::from_value).ok_or_else(|| self.bad_argument(index))
    }

    /// An argument that may be left out, or be NULL.
    pub fn optional<T: FromValue>(&self, index: usize) -> Result<Option<T>> {
        self.arguments
            .get(index)
            .filter(|value| **value != Value::Null)
            .map(|_| self.argument(index))
            .transpose()
    }

    /// The arguments from `first` on, with the elements of each list in its place.
    pub fn spread(&self, first: usize) -> impl Iterator<Item = &Value> {
        let arguments = self.arguments.iter().skip(first);
        arguments.flat_map(
            |value| if let Value::List(values) = value { values } else { std::slice::from_ref(value) },
        )
    }

    pub fn method(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn bad_argument(&self, index: usize) -> Error {
        Error::BadCall(format!("argument {} of {} is missing or not what it takes", index + 1, self.name))
    }
}

/// A type that an argument can be read as.
pub trait FromValue: Sized {
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! from_value {
    ($($type:ty: $pattern:pat => $result:expr;)*) => {$(
        impl FromValue for $type {
            fn from_value(value: &Value) -> Option<Self> {
                if let $pattern = value { $result } else { None }
            }
        }
    )*};
}

from_value! {
    bool: Value::Bool(value) => Some(*value);
    String: Value::Text(text) => Some(text.clone());
    Bytes: Value::Raw(bytes) => Some(bytes.clone());
    i64: Value::Int(number) => Some((*number).into());
    f64: value @ (Value::Int(_) | Value::Double(_)) => value.to_text()?.parse().ok();
    Vec<(String, f64)>: Value::Map(entries) => entries.iter().map(|(key, value)| Some((key.clone(), f64::from_value(value)?))).collect();
    usize: Value::Int(number) => usize::try_from(*number).ok();
    Conf: Value::Map(entries) => entries.iter().map(|(key, value)| Some((key.clone(), value.to_text()?))).collect();
}

impl FromValue for Value {
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.clone())
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: &Value) -> Option<Self> {
        if let Value::List(values) = value { values.iter().map(T::from_value).collect() } else { None }
    }
}
