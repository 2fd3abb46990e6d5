//! Estimates the memory of any record by walking it as serde would, and writing nothing.

use std::fmt;

use serde::ser::{self, Serialize, Serializer};

/// About how many bytes `value` holds on the heap.
pub fn weigh<T: Serialize + ?Sized>(value: &T) -> usize {
    let mut scale = Scale(0);
    // A value that cannot be serialised is weighed as far as it went.
    let _ = value.serialize(&mut scale);
    scale.0
}

/// Allocators round sizes up; this is the usual loss.
const ALLOCATION_OVERHEAD: usize = 8;

struct Scale(usize);

type Weighed<T = ()> = Result<T, fmt::Error>;

impl Scale {
    fn allocation(&mut self, bytes: usize) -> Weighed {
        self.0 += bytes + ALLOCATION_OVERHEAD;
        Ok(())
    }

    /// An element of a collection lies on the heap, with whatever it holds in turn.
    fn element<T: Serialize + ?Sized>(&mut self, element: &T) -> Weighed {
        self.0 += size_of_val(element);
        element.serialize(self)
    }

    /// A field lies within its owner, which has been counted.
    fn field<T: Serialize + ?Sized>(&mut self, field: &T) -> Weighed {
        field.serialize(self)
    }
}

/// Methods that ignore their arguments and return `$result`.
macro_rules! pass {
    ($self:ident => $result:tt: $output:ty; $($method:ident($($type:ty),*)),*) => {$(
        fn $method($self, $(_: $type),*) -> Weighed<$output> {
            Ok($result)
        }
    )*};
}

/// Methods that hand their last argument to `Scale::$weigh`.
macro_rules! descend {
    ($receiver:ty, $weigh:ident; $($method:ident($($type:ty),*)),*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $type,)* value: &T) -> Weighed {
            self.$weigh(value)
        }
    )*};
}

type Name = &'static str;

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

    pass!(self => (): ();
        serialize_bool(bool), serialize_char(char), serialize_f32(f32), serialize_f64(f64),
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128),
        serialize_none(), serialize_unit(), serialize_unit_struct(Name), serialize_unit_variant(Name, u32, Name));
    pass!(self => self: Self;
        serialize_seq(Option<usize>), serialize_map(Option<usize>), serialize_tuple(usize),
        serialize_tuple_struct(Name, usize), serialize_tuple_variant(Name, u32, Name, usize),
        serialize_struct(Name, usize), serialize_struct_variant(Name, u32, Name, usize));
    descend!(Self, field;
        serialize_some(), serialize_newtype_struct(Name), serialize_newtype_variant(Name, u32, Name));

    fn serialize_str(self, text: &str) -> Weighed {
        self.allocation(text.len())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Weighed {
        self.allocation(bytes.len())
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! compounds {
    ($($trait:ident: $weigh:ident; $($method:ident($($type:ty),*)),*;)*) => {$(
        impl ser::$trait for &mut Scale {
            type Ok = ();
            type Error = fmt::Error;

            descend!(&mut Self, $weigh; $($method($($type),*)),*);
            pass!(self => (): (); end());
        }
    )*};
}

compounds! {
    SerializeSeq: element; serialize_element();
    SerializeMap: element; serialize_key(), serialize_value();
    SerializeTuple: field; serialize_element();
    SerializeTupleStruct: field; serialize_field();
    SerializeTupleVariant: field; serialize_field();
    SerializeStruct: field; serialize_field(Name);
    SerializeStructVariant: field; serialize_field(Name);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_numbers_weigh_their_width_and_not_their_encoding() {
        assert_eq!(weigh(&vec![(0u64, 1u64); 1000]), 16_000);
    }

    #[test]
    fn nested_collections_and_text_are_counted() {
        let records = vec![(7u64, vec!["x".repeat(92); 10]); 10];
        assert_eq!(weigh(&records), 10 * (32 + 10 * (24 + 100)));
    }
}
