//! Spark SQL's grammar: text becomes tokens (`lexer`), and tokens a `tree` in which no name is yet resolved.
//! The DataFrame API builds the same trees.

mod call;
mod expression;
mod lexer;
mod literal;
mod parser;
mod query;
mod relation;
mod statement;
pub mod tree;
mod types;

pub use lexer::split_statements;
pub use parser::Parser;

use crate::Result;

/// All of `text`, as what `rule` reads.
pub fn parse<'a, T>(text: &'a str, rule: impl FnOnce(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let mut parser = Parser::new(text)?;
    let parsed = crate::with_deep_stack(|| rule(&mut parser))?;
    while parser.eat(";") {}
    parser.finish().map(|()| parsed)
}
