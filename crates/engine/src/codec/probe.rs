//! Finds out whether a type can be read by position alone, before any value of it is written.
//!
//! Writing does not show it: an untagged enum writes just what its variant would. So the type is made to
//! read made-up input, once for each variant, option and collection in it. Any doubt counts as no.

use std::any::{TypeId, type_name};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::panic;

use serde::de::value::Error;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, Visitor};

use crate::Data;

/// An enum whose first variant holds itself would be followed for ever.
const MAX_DEPTH: usize = 64;

pub fn is_positional<T: Data>() -> bool {
    thread_local! {
        static KNOWN: RefCell<BTreeMap<TypeId, bool>> = const { RefCell::new(BTreeMap::new()) };
    }
    KNOWN.with_borrow(|known| known.get(&TypeId::of::<T>()).copied()).unwrap_or_else(|| {
        let verdict = panic::catch_unwind(explore::<T>).unwrap_or(false);
        KNOWN.with_borrow_mut(|known| known.insert(TypeId::of::<T>(), verdict));
        verdict
    })
}

/// Whether the type reads just the bytes that it writes, which one with `skip_serializing` does not.
pub fn reads_back<T: Data>(value: &T) -> bool {
    postcard::to_stdvec(value)
        .is_ok_and(|bytes| postcard::take_from_bytes::<T>(&bytes).is_ok_and(|(_, rest)| rest.is_empty()))
}

fn explore<T: Data>() -> bool {
    let mut probe = Probe { untried: vec![Vec::new()], ..Probe::default() };
    while let Some(path) = probe.untried.pop() {
        (probe.path, probe.steps) = (path, 0);
        if !T::deserialize(&mut probe).is_ok_and(|value| reads_back(&value)) {
            return false;
        }
    }
    true
}

#[derive(Default)]
struct Probe {
    /// The way to go at each fork. Beyond its end, the first.
    path: Vec<usize>,
    steps: usize,
    depth: usize,
    /// The forks whose other ways are in `untried`, each known by the type that reads it.
    forks: HashSet<&'static str>,
    untried: Vec<Vec<usize>>,
}

impl Probe {
    fn fork<V>(&mut self, ways: usize) -> usize {
        if self.steps == self.path.len() {
            if self.forks.insert(type_name::<V>()) {
                self.untried.extend((1..ways).map(|way| [&self.path[..], &[way]].concat()));
            }
            self.path.push(0);
        }
        self.steps += 1;
        self.path[self.steps - 1]
    }
}

type Name = &'static str;
type Read<T> = Result<T, Error>;

macro_rules! methods {
    (|$probe:ident, $visitor:ident| $($($method:ident)|+: $arguments:tt => $body:expr;)*) => {
        $($(methods!(@one $probe, $visitor, $method $arguments $body);)+)*
    };
    (@one $probe:ident, $visitor:ident, $method:ident ($($name:tt: $type:ty),*) $body:expr) => {
        #[allow(unused_variables)]
        fn $method<V: Visitor<'de>>(self, $($name: $type,)* $visitor: V) -> Read<V::Value> {
            let $probe = self;
            $body
        }
    };
}

impl<'de> Deserializer<'de> for &mut Probe {
    type Error = Error;

    methods! { |probe, visitor|
        deserialize_any | deserialize_identifier | deserialize_ignored_any: () => Err(Error::custom("needs names"));
        deserialize_u8 | deserialize_u16 | deserialize_u32 | deserialize_u64 | deserialize_u128 |
        deserialize_i8 | deserialize_i16 | deserialize_i32 | deserialize_i64 | deserialize_i128 |
        deserialize_f32 | deserialize_f64: () => visitor.visit_u8(1);
        deserialize_bool: () => visitor.visit_bool(true);
        deserialize_char | deserialize_str | deserialize_string: () => visitor.visit_str("1");
        deserialize_bytes | deserialize_byte_buf: () => visitor.visit_bytes(&[1; 16]);
        deserialize_unit: () => visitor.visit_unit();
        deserialize_unit_struct: (_: Name) => visitor.visit_unit();
        deserialize_newtype_struct: (name: Name) => match name {
            // Reading one fetches its value.
            "BroadcastId" => Err(Error::custom("has an effect")),
            _ => visitor.visit_newtype_struct(probe),
        };
        deserialize_option: () => match probe.fork::<V>(2) {
            0 => visitor.visit_none(),
            _ => visitor.visit_some(probe),
        };
        deserialize_seq: () => visitor.visit_seq(Items(probe.fork::<V>(2), probe));
        deserialize_map: () => visitor.visit_map(Items(probe.fork::<V>(2), probe));
        deserialize_tuple: (len: usize) => visitor.visit_seq(Items(len, probe));
        deserialize_tuple_struct: (_: Name, len: usize) => visitor.visit_seq(Items(len, probe));
        deserialize_struct: (_: Name, fields: &'static [Name]) => visitor.visit_seq(Items(fields.len(), probe));
        deserialize_enum: (_: Name, variants: &'static [Name]) => {
            if probe.depth == MAX_DEPTH {
                return Err(Error::custom("has no end"));
            }
            probe.depth += 1;
            let value = visitor.visit_enum(Variant(probe.fork::<V>(variants.len()), probe));
            probe.depth -= 1;
            value
        };
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// This many elements or entries.
struct Items<'a>(usize, &'a mut Probe);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        let Some(left) = self.0.checked_sub(1) else { return Ok(None) };
        self.0 = left;
        seed.deserialize(&mut *self.1).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Read<S::Value> {
        seed.deserialize(&mut *self.1)
    }
}

/// The variant of this index.
struct Variant<'a>(usize, &'a mut Probe);

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a> {
    type Error = Error;
    type Variant = &'a mut Probe;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<(S::Value, Self::Variant)> {
        Ok((seed.deserialize((self.0 as u32).into_deserializer())?, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Probe {
    type Error = Error;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Read<S::Value> {
        seed.deserialize(self)
    }

    methods! { |probe, visitor|
        tuple_variant: (len: usize) => visitor.visit_seq(Items(len, probe));
        struct_variant: (fields: &'static [Name]) => visitor.visit_seq(Items(fields.len(), probe));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::net::SocketAddr;
    use std::time::SystemTime;

    use serde::{Deserialize, Serialize};
    use serde_json::Value;

    use super::*;

    #[derive(Clone, Serialize, Deserialize)]
    enum Tree<T> {
        Leaf,
        Pair(Box<Self>, Box<Self>),
        Node { children: Vec<Self>, label: Option<T> },
    }

    #[test]
    fn ordinary_types_get_the_fast_format() {
        assert!(is_positional::<(String, Vec<[f32; 3]>, i128, char, bool, (), bytes::Bytes)>());
        assert!(is_positional::<HashMap<SocketAddr, Result<Tree<u8>, SystemTime>>>());
    }

    #[test]
    fn a_need_for_names_is_found_however_deep_it_lies() {
        assert!(!is_positional::<(Tree<u8>, HashMap<u8, Result<u8, Tree<Value>>>)>());
    }
}
