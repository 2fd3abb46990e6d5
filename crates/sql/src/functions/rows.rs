//! Makes a kernel of a closure over one row's values.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BinaryViewBuilder, BooleanArray, BooleanBuilder, NullArray,
    NullBufferBuilder, StringViewArray, StringViewBuilder,
};
use arrow::buffer::{NullBuffer, ScalarBuffer};
use arrow::datatypes::{ArrowNativeType, IntervalMonthDayNano};

use super::kernel::{Args, Call};
use crate::Result;
use crate::types::Type;
use crate::values::arrays::{Shape, natives, of_natives};
use crate::values::pattern::Pattern;
use crate::values::regex::JavaRegex;
use crate::values::time::Zone;

/// The kernel that computes the closure's body for each row, and is NULL where an argument is, unless the closure
/// takes that as an `Option`. The body may use `?`, and may be an `Option`.
macro_rules! each {
    (|$($name:ident: $type:ty),*| $body:expr) => {
        |args: &$crate::functions::kernel::Args| {
            #[allow(unused_mut, unused_variables)]
            let mut next = 0;
            $(let mut $name = <$type as $crate::functions::rows::Input>::column(args, &mut next);)*
            $crate::functions::rows::build(args, |_row| {
                $(let Some($name) = <$type as $crate::functions::rows::Input>::read(&mut $name, _row)? else { return Ok(None) };)*
                Ok(Some($body))
            })
        }
    };
}

/// A row of a table of functions, whose kernel is [`each`].
macro_rules! rows {
    ($signature:literal, $($closure:tt)+) => {
        $crate::functions::kernel($signature, $crate::functions::rows::each!($($closure)+))
    };
}

pub(super) use {each, rows};

pub fn build<R: Output>(args: &Args, mut value: impl FnMut(usize) -> Result<Option<R>>) -> Result<ArrayRef> {
    let mut sink = R::Sink::new(args.rows);
    for row in 0..args.rows {
        args.call.mode.absorb(value(row))?.push(&mut sink);
    }
    sink.finish(&args.call.returns)
}

pub trait Input<'a>: Sized {
    type Column;

    /// `next` is the first argument that is not yet taken.
    fn column(args: &'a Args, next: &mut usize) -> Self::Column;

    fn read(column: &mut Self::Column, row: usize) -> Result<Option<Self>>;
}

pub struct Column<V> {
    values: V,
    nulls: Option<NullBuffer>,
    /// Takes every row to the first, if there is one value for all.
    mask: usize,
}

impl<V> Column<V> {
    fn new<'a>(args: &'a Args, next: &mut usize, values: impl FnOnce(&'a ArrayRef) -> V) -> Self {
        let array = &args.arrays[*next];
        *next += 1;
        Self {
            values: values(array),
            nulls: array.nulls().cloned(),
            mask: if array.len() == args.rows { usize::MAX } else { 0 },
        }
    }

    #[inline]
    fn index(&self, row: usize) -> Option<usize> {
        Some(row & self.mask).filter(|index| self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(*index)))
    }
}

macro_rules! inputs {
    ($($($type:ty),+ => $values:ty, |$array:ident| $open:expr, |$column:ident, $index:ident| $read:expr;)*) => {$($(
        impl<'a> Input<'a> for $type {
            type Column = Column<$values>;

            fn column(args: &'a Args, next: &mut usize) -> Self::Column {
                Column::new(args, next, |$array| $open)
            }

            #[inline]
            fn read($column: &mut Self::Column, row: usize) -> Result<Option<Self>> {
                Ok($column.index(row).map(|$index| $read))
            }
        }
    )+)*};
}

inputs! {
    i8, i16, i32, i64, i128, f32, f64, IntervalMonthDayNano => ScalarBuffer<Self>, |array| natives(array), |column, index| column.values[index];
    bool => &'a BooleanArray, |array| array.as_boolean(), |column, index| column.values.value(index);
    &'a str => &'a StringViewArray, |array| array.as_string_view(), |column, index| column.values.value(index);
    &'a [u8] => &'a BinaryViewArray, |array| array.as_binary_view(), |column, index| column.values.value(index);
}

impl<'a, T: Input<'a>> Input<'a> for Option<T> {
    type Column = T::Column;

    fn column(args: &'a Args, next: &mut usize) -> Self::Column {
        T::column(args, next)
    }

    fn read(column: &mut Self::Column, row: usize) -> Result<Option<Self>> {
        T::read(column, row).map(Some)
    }
}

/// The call itself, which takes up no argument.
impl<'a> Input<'a> for &'a Call {
    type Column = Self;

    fn column(args: &'a Args, _: &mut usize) -> Self {
        args.call
    }

    fn read(call: &mut Self, _: usize) -> Result<Option<Self>> {
        Ok(Some(call))
    }
}

/// The zone of the call's timestamps, which takes up no argument.
pub type Here = Rc<Ambient>;

pub struct Ambient(Zone);

impl std::ops::Deref for Ambient {
    type Target = Zone;

    fn deref(&self) -> &Zone {
        &self.0
    }
}

impl Input<'_> for Here {
    type Column = Self;

    fn column(args: &Args, _: &mut usize) -> Self {
        Rc::new(Ambient(args.zone()))
    }

    fn read(zone: &mut Self, _: usize) -> Result<Option<Self>> {
        Ok(Some(zone.clone()))
    }
}

/// What a string argument is compiled to, once for as long as it stays the same.
pub trait Compiled: Sized + 'static {
    fn compile(text: &str) -> Result<Self>;
}

/// A [`Pattern`] that reads.
pub struct Reading(pub Pattern);

impl Compiled for JavaRegex {
    fn compile(text: &str) -> Result<Self> {
        Self::new(text)
    }
}

impl Compiled for Pattern {
    fn compile(text: &str) -> Result<Self> {
        Self::new(text)
    }
}

impl Compiled for Reading {
    fn compile(text: &str) -> Result<Self> {
        Pattern::new(text)?.for_reading().map(Self)
    }
}

impl Compiled for Zone {
    fn compile(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl<'a, T: Compiled> Input<'a> for Rc<T> {
    type Column = (Column<&'a StringViewArray>, Option<(&'a str, Self)>);

    fn column(args: &'a Args, next: &mut usize) -> Self::Column {
        (<&str>::column(args, next), None)
    }

    fn read((texts, last): &mut Self::Column, row: usize) -> Result<Option<Self>> {
        let Some(text) = <&str>::read(texts, row)? else { return Ok(None) };
        if last.as_ref().is_none_or(|(known, _)| *known != text) {
            *last = Some((text, compiled(text)?));
        }
        Ok(last.as_ref().map(|(_, compiled)| compiled.clone()))
    }
}

fn compiled<T: Compiled>(text: &str) -> Result<Rc<T>> {
    const KEPT: usize = 64;
    type Known = HashMap<(TypeId, String), Rc<dyn Any>>;
    thread_local! {
        static KNOWN: RefCell<Known> = RefCell::default();
    }
    let key = (TypeId::of::<T>(), text.to_owned());
    if let Some(known) = KNOWN.with_borrow(|known| known.get(&key)?.clone().downcast().ok()) {
        return Ok(known);
    }
    let new = Rc::new(T::compile(text)?);
    KNOWN.with_borrow_mut(|known| {
        if known.len() == KEPT {
            known.clear();
        }
        known.insert(key, new.clone());
    });
    Ok(new)
}

pub trait Output {
    type Sink: Sink;

    fn push(self, sink: &mut Self::Sink);
}

pub trait Sink {
    fn new(rows: usize) -> Self;

    fn push_null(&mut self);

    fn finish(self, ty: &Type) -> Result<ArrayRef>;
}

pub struct Natives<T>(Vec<T>, NullBufferBuilder);

impl<T: ArrowNativeType> Sink for Natives<T> {
    fn new(rows: usize) -> Self {
        Self(Vec::with_capacity(rows), NullBufferBuilder::new(rows))
    }

    fn push_null(&mut self) {
        self.0.push(T::default());
        self.1.append_null();
    }

    fn finish(mut self, ty: &Type) -> Result<ArrayRef> {
        of_natives(self.0, self.1.finish(), ty)
    }
}

macro_rules! builders {
    ($($builder:ty),*) => {$(
        impl Sink for $builder {
            fn new(rows: usize) -> Self {
                Self::with_capacity(rows)
            }

            fn push_null(&mut self) {
                self.append_null();
            }

            fn finish(mut self, ty: &Type) -> Result<ArrayRef> {
                let array = <$builder>::finish(&mut self);
                Ok(if *ty == Type::Null { Arc::new(NullArray::new(array.len())) } else { Arc::new(array) })
            }
        }
    )*};
}

builders!(BooleanBuilder, StringViewBuilder, BinaryViewBuilder);

macro_rules! outputs {
    ($($($type:ty),+ => $sink:ty, |$value:ident, $to:ident| $push:expr;)*) => {$($(
        impl Output for $type {
            type Sink = $sink;

            #[inline]
            fn push(self, $to: &mut Self::Sink) {
                let $value = self;
                $push;
            }
        }
    )+)*};
}

outputs! {
    i8, i16, i32, i64, i128, f32, f64, IntervalMonthDayNano => Natives<Self>, |value, sink| (sink.0.push(value), sink.1.append_non_null());
    bool => BooleanBuilder, |value, sink| sink.append_value(value);
    &str, String, Cow<'_, str> => StringViewBuilder, |value, sink| sink.append_value(value);
    &[u8], Vec<u8> => BinaryViewBuilder, |value, sink| sink.append_value(value);
}

impl<T: Output> Output for Option<T> {
    type Sink = T::Sink;

    #[inline]
    fn push(self, sink: &mut Self::Sink) {
        match self {
            Some(value) => value.push(sink),
            None => sink.push_null(),
        }
    }
}

/// The elements of an array.
pub struct Elements<T>(pub Vec<T>);

impl<T: Output> Output for Elements<T> {
    type Sink = (Shape, T::Sink);

    fn push(self, (shape, elements): &mut Self::Sink) {
        shape.push(shape.end() + self.0.len(), true);
        self.0.into_iter().for_each(|element| element.push(elements));
    }
}

impl<S: Sink> Sink for (Shape, S) {
    fn new(rows: usize) -> Self {
        (Shape::new(), S::new(rows))
    }

    fn push_null(&mut self) {
        self.0.push(self.0.end(), false);
    }

    fn finish(self, ty: &Type) -> Result<ArrayRef> {
        self.0.finish(self.1.finish(&ty.element().unwrap_or(Type::Null))?)
    }
}
