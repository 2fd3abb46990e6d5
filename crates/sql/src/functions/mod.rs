//! Spark's functions, as rows of tables. A row is a `signature` and a [`Body`]: a kernel that computes it over
//! Arrow arrays, other SQL or another function that it stands for, or code that builds its expression.
//!
//! No function of DataFusion's has a Spark name unless a row gives it one. Names that start with `_`
//! are for other rows to use.

mod aggregates;
mod arithmetic;
mod arrays;
mod bits;
mod calendar;
pub mod cast;
mod conditions;
mod dates;
mod documents;
mod encodings;
mod generators;
mod hashes;
pub mod kernel;
mod lambdas;
mod maps;
mod math;
mod rounding;
mod rows;
mod runtime;
pub mod signature;
mod statistics;
mod strings;
mod structs;
mod sum;
mod text_patterns;
mod timestamps;
mod windows;

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use arrow::array::ArrayRef;

use crate::Result;
use crate::analysis::{Binder, Typed};
use crate::syntax::tree;
use crate::types::Type;
use kernel::Args;
use signature::Signature;

pub use aggregates::aggregator;
pub use windows::window_function;

pub type Kernel = fn(&Args) -> Result<ArrayRef>;
type Returns = fn(&[Typed]) -> Result<Type>;

pub struct Function {
    pub signature: &'static str,
    pub body: Body,
}

impl Function {
    /// The part of its signature that is in parentheses.
    pub fn parameters(&self) -> &'static str {
        let text = &self.signature[self.signature.find('(').unwrap_or(0)..];
        let mut depth = 0;
        let is_last = |letter| {
            depth += i32::from(letter == '(') - i32::from(letter == ')');
            depth == 0
        };
        text.split_inclusive(is_last).next().unwrap_or(text)
    }
}

pub enum Body {
    /// With the rule for its type, where the signature does not give it.
    Kernel(Kernel, Option<Returns>),
    /// `$1` is the first argument, and `$0` all of them.
    Sql(&'static str),
    /// The function of this name, with NULL in place of its errors.
    Try(&'static str),
    Bind(fn(&Binder, Vec<Typed>) -> Result<Typed>),
    /// For a function to which it matters how its arguments are written.
    Syntax(fn(&Binder, &[tree::Expr]) -> Result<Typed>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Scalar,
    /// It may give another value for the same arguments.
    Volatile,
    Aggregate,
    Window,
    /// It gives an array of structs, which become rows.
    Generator,
}

/// All the rows for one name.
pub struct Overloads {
    pub kind: Kind,
    pub rows: Vec<&'static Function>,
    signatures: OnceLock<Vec<Signature>>,
}

impl Overloads {
    pub fn signatures(&self) -> Result<&[Signature]> {
        if let Some(known) = self.signatures.get() {
            return Ok(known);
        }
        let parsed = self.rows.iter().map(|row| Signature::parse(row.signature)).collect::<Result<_>>()?;
        Ok(self.signatures.get_or_init(|| parsed))
    }
}

const TABLES: [(Kind, &[Function]); 24] = [
    (Kind::Scalar, arithmetic::FUNCTIONS),
    (Kind::Scalar, arrays::FUNCTIONS),
    (Kind::Scalar, bits::FUNCTIONS),
    (Kind::Scalar, calendar::FUNCTIONS),
    (Kind::Scalar, cast::FUNCTIONS),
    (Kind::Scalar, conditions::FUNCTIONS),
    (Kind::Scalar, dates::FUNCTIONS),
    (Kind::Scalar, documents::FUNCTIONS),
    (Kind::Scalar, encodings::FUNCTIONS),
    (Kind::Scalar, hashes::FUNCTIONS),
    (Kind::Scalar, lambdas::FUNCTIONS),
    (Kind::Scalar, maps::FUNCTIONS),
    (Kind::Scalar, math::FUNCTIONS),
    (Kind::Scalar, rounding::FUNCTIONS),
    (Kind::Scalar, runtime::FUNCTIONS),
    (Kind::Scalar, statistics::FUNCTIONS),
    (Kind::Scalar, strings::FUNCTIONS),
    (Kind::Scalar, structs::FUNCTIONS),
    (Kind::Scalar, text_patterns::FUNCTIONS),
    (Kind::Scalar, timestamps::FUNCTIONS),
    (Kind::Volatile, runtime::VOLATILE),
    (Kind::Aggregate, aggregates::FUNCTIONS),
    (Kind::Window, windows::FUNCTIONS),
    (Kind::Generator, generators::FUNCTIONS),
];

pub static REGISTRY: LazyLock<BTreeMap<&'static str, Overloads>> = LazyLock::new(|| {
    let mut registry = BTreeMap::new();
    for (kind, table) in TABLES {
        for function in table {
            for name in function.signature.split('(').next().unwrap_or_default().split(' ') {
                registry
                    .entry(name)
                    .or_insert_with(|| Overloads { kind, rows: Vec::new(), signatures: OnceLock::new() })
                    .rows
                    .push(function);
            }
        }
    }
    registry
});

/// The names that statements may use.
pub fn names() -> impl Iterator<Item = &'static str> {
    REGISTRY.keys().copied().filter(|name| !name.starts_with('_'))
}

const fn kernel(signature: &'static str, kernel: Kernel) -> Function {
    Function { signature, body: Body::Kernel(kernel, None) }
}

const fn typed(signature: &'static str, returns: Returns, kernel: Kernel) -> Function {
    Function { signature, body: Body::Kernel(kernel, Some(returns)) }
}

const fn sql(signature: &'static str, text: &'static str) -> Function {
    Function { signature, body: Body::Sql(text) }
}

const fn trying(signature: &'static str, name: &'static str) -> Function {
    Function { signature, body: Body::Try(name) }
}

const fn bind(signature: &'static str, bind: fn(&Binder, Vec<Typed>) -> Result<Typed>) -> Function {
    Function { signature, body: Body::Bind(bind) }
}

const fn syntax(signature: &'static str, bind: fn(&Binder, &[tree::Expr]) -> Result<Typed>) -> Function {
    Function { signature, body: Body::Syntax(bind) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_signature_and_every_body_in_sql_parses() {
        for function in REGISTRY.values().flat_map(|overloads| &overloads.rows) {
            assert_eq!(
                Signature::parse(function.signature).err().map(|error| error.to_string()),
                None,
                "{}",
                function.signature
            );
            if let Body::Sql(text) = function.body {
                assert!(crate::syntax::parse(text, crate::syntax::Parser::expression).is_ok(), "{text}");
            }
        }
    }
}
