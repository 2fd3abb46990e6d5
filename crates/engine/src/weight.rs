//! Learns about any record by walking it as serde would, and writing nothing.

use std::fmt;

use serde::ser::{self, Serialize, Serializer};

use crate::Error;

/// About how many bytes `records` take, with what they hold on the heap.
pub fn weigh<T: Serialize>(records: &[T]) -> usize {
    let mut scale = Scale::default();
    // A record that cannot be serialised is weighed as far as it went.
    let _ = records.iter().try_for_each(|record| record.serialize(&mut scale));
    // The walk sees neither padding nor skipped fields.
    scale.0.max(size_of_val(records))
}

/// Refuses a value that leaves out a field. The codec writes no names, so the fields after it would
/// be read back into the wrong places. For most types the compiler removes this walk.
pub fn check_fields<T: Serialize + ?Sized>(value: &T) -> crate::Result<()> {
    let mut scale = Scale::default();
    let _ = value.serialize(&mut scale);
    scale.1.map_or(Ok(()), |field| {
        let name = std::any::type_name::<T>();
        Err(Error::application(format!(
            "cannot serialise a {name}: its field {field} has skip_serializing_if"
        )))
    })
}

/// A string's or collection's pointer, length and capacity, and what the allocator loses to rounding.
const COLLECTION: usize = 32;
/// An option's or enum's tag, with its padding.
const TAG: usize = 8;

/// The bytes so far, and a field that was left out.
#[derive(Default)]
struct Scale(usize, Option<Name>);

type Weighed<T = ()> = Result<T, fmt::Error>;
type Name = &'static str;

macro_rules! numbers {
    ($($method:ident($type:ty)),*) => {$(
        fn $method(self, number: $type) -> Weighed {
            self.0 += size_of_val(&number);
            Ok(())
        }
    )*};
}

/// Methods that add a fixed weight and return `$result`.
macro_rules! fixed {
    ($self:ident -> $result:tt: $output:ty; $($method:ident($($type:ty),*) = $weight:expr),*) => {$(
        fn $method($self, $(_: $type),*) -> Weighed<$output> {
            $self.0 += $weight;
            Ok($result)
        }
    )*};
}

/// Methods that add a fixed weight, and then weigh their last argument.
macro_rules! nested {
    ($receiver:ty; $($method:ident($($type:ty),*) = $weight:expr),*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $type,)* value: &T) -> Weighed {
            let scale: &mut Scale = self;
            scale.0 += $weight;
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
        serialize_seq(Option<usize>) = COLLECTION, serialize_map(Option<usize>) = COLLECTION,
        serialize_tuple(usize) = 0, serialize_tuple_struct(Name, usize) = 0, serialize_struct(Name, usize) = 0,
        serialize_tuple_variant(Name, u32, Name, usize) = TAG, serialize_struct_variant(Name, u32, Name, usize) = TAG
    }
    nested! {
        Self;
        serialize_some() = TAG, serialize_newtype_struct(Name) = 0, serialize_newtype_variant(Name, u32, Name) = TAG
    }

    fn serialize_str(self, text: &str) -> Weighed {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Weighed {
        self.0 += COLLECTION + bytes.len();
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
            $(fn $skip(&mut self, field: Name) -> Weighed {
                self.1 = Some(field);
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
