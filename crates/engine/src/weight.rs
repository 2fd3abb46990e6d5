//! Learns about any record by walking it as serde would, and writing nothing.

use std::fmt;

use serde::ser::{self, Serialize, Serializer};

/// About how many bytes `records` take, with what they hold on the heap.
pub fn weigh<T: Serialize>(records: &[T]) -> usize {
    // The walk sees neither padding nor skipped fields.
    Scale::default().walk(records).bytes.max(size_of_val(records))
}

/// Whether a field is left out, or a collection does not tell its length. For most types the compiler
/// removes this walk.
pub fn is_irregular<T: Serialize>(records: &[T]) -> bool {
    Scale::default().walk(records).is_irregular
}

/// Whether there is a `Some` that MessagePack cannot tell from `None`.
pub fn has_hollow_option<T: Serialize>(records: &[T]) -> bool {
    Scale { has_hollow_option: Some(false), ..Scale::default() }.walk(records).has_hollow_option == Some(true)
}

/// A string's or collection's pointer, length and capacity, and what the allocator loses to rounding.
const COLLECTION: usize = 32;
/// An option's or enum's tag, with its padding.
const TAG: usize = 8;
/// MessagePack's byte for `None` and `()`.
const NIL: u8 = 0xc0;

#[derive(Default)]
struct Scale {
    bytes: usize,
    is_irregular: bool,
    /// Looked for only if it starts as `Some`.
    has_hollow_option: Option<bool>,
}

impl Scale {
    /// A record that cannot be serialised is walked as far as it goes.
    #[inline]
    fn walk<T: Serialize>(mut self, records: &[T]) -> Self {
        let _ = records.iter().try_for_each(|record| record.serialize(&mut self));
        self
    }
}

type Weighed<T = ()> = Result<T, fmt::Error>;
type Name = &'static str;

macro_rules! numbers {
    ($($method:ident($type:ty)),*) => {$(
        #[inline]
        fn $method(self, number: $type) -> Weighed {
            self.bytes += size_of_val(&number);
            Ok(())
        }
    )*};
}

/// Methods that add a fixed weight and return `$result`.
macro_rules! fixed {
    ($self:ident -> $result:tt: $output:ty; $($method:ident($($type:ty),*) = $weight:expr),*) => {$(
        #[inline]
        fn $method($self, $(_: $type),*) -> Weighed<$output> {
            $self.bytes += $weight;
            Ok($result)
        }
    )*};
}

/// Methods that add a fixed weight, and then weigh their last argument.
macro_rules! nested {
    ($receiver:ty; $($method:ident($($type:ty),*) = $weight:expr),*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $type,)* value: &T) -> Weighed {
            let scale: &mut Scale = self;
            scale.bytes += $weight;
            value.serialize(scale)
        }
    )*};
}

impl Serializer for &mut Scale {
    type Ok = ();
    type Error = fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers! {
        serialize_bool(bool), serialize_char(char), serialize_f32(f32), serialize_f64(f64),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128)
    }
    fixed! {
        self -> (): ();
        serialize_unit() = 0, serialize_unit_struct(Name) = 0,
        serialize_none() = TAG, serialize_unit_variant(Name, u32, Name) = TAG
    }
    fixed! {
        self -> self: Self;
        serialize_tuple(usize) = 0, serialize_tuple_struct(Name, usize) = 0, serialize_struct(Name, usize) = 0,
        serialize_tuple_variant(Name, u32, Name, usize) = TAG, serialize_struct_variant(Name, u32, Name, usize) = TAG
    }
    nested! {
        Self;
        serialize_newtype_struct(Name) = 0, serialize_newtype_variant(Name, u32, Name) = TAG
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Weighed {
        if let Some(is_hollow) = &mut self.has_hollow_option {
            let mut first = [0];
            *is_hollow |= rmp_serde::encode::write(&mut &mut first[..], value).is_ok() && first == [NIL];
        }
        self.bytes += TAG;
        value.serialize(self)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Weighed<Self> {
        self.is_irregular |= len.is_none();
        self.bytes += COLLECTION;
        Ok(self)
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Weighed<Self> {
        self.serialize_seq(len)
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Weighed {
        self.serialize_bytes(text.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, bytes: &[u8]) -> Weighed {
        self.bytes += COLLECTION + bytes.len();
        Ok(())
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, _: &T) -> Weighed {
        self.serialize_str("")
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! compounds {
    ($($trait:ident: $($method:ident($($type:ty),*)),* $(=> $skip:ident)?;)*) => {$(
        impl ser::$trait for &mut Scale {
            type Ok = ();
            type Error = fmt::Error;

            nested! { &mut Self; $($method($($type),*) = 0),* }
            fixed! { self -> (): (); end() = 0 }
            $(fn $skip(&mut self, _: Name) -> Weighed {
                self.is_irregular = true;
                Ok(())
            })?
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeMap: serialize_key(), serialize_value();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(Name) => skip_field;
    SerializeStructVariant: serialize_field(Name) => skip_field;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_numbers_weigh_their_width_and_not_their_encoding() {
        assert_eq!(weigh(&[(0u64, 1u8); 1000]), 16_000);
        assert_eq!(weigh(&[vec![0u64; 1000]]), 32 + 8000);
    }

    #[test]
    fn nested_collections_and_text_are_counted() {
        let records = vec![(7u64, vec!["x".repeat(68); 10]); 10];
        assert_eq!(weigh(&records), 10 * (8 + 32 + 10 * 100));
    }
}
