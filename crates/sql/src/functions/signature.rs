//! What a function takes and gives, written as `name alias(array<T>, const int = 0, string...) -> T`.
//!
//! A capital letter stands for the one type that its arguments have in common: `N` for a number, `I` for an
//! integer, `D` for a decimal, `S` for either kind of timestamp, and `A K R T U V` for any type. `any` converts
//! nothing, and `(T, int) -> U` is a lambda.

use std::collections::BTreeMap;

use crate::Result;
use crate::syntax::tree::Expr;
use crate::syntax::{Parser, parse};
use crate::types::Type;
use crate::types::coercion::{common, distance};

pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// Whether the last parameter takes any number of arguments, even none.
    is_variadic: bool,
    pub returns: Option<Pattern>,
}

pub struct Parameter {
    pub pattern: Pattern,
    pub is_constant: bool,
    pub default: Option<Expr>,
}

pub enum Pattern {
    Any,
    Exactly(Type),
    Variable(char),
    Array(Box<Pattern>),
    Map(Box<Pattern>, Box<Pattern>),
    Lambda(Vec<Pattern>, Box<Pattern>),
}

/// The types that a signature's letters stand for in one call.
#[derive(Default)]
pub struct Variables(BTreeMap<char, Type>);

impl Signature {
    pub fn parse(text: &str) -> Result<Self> {
        parse(&text[text.find('(').unwrap_or(0)..], |parser| {
            parser.expect("(")?;
            let parameter = |parser: &mut Parser| {
                let (is_constant, pattern) = (parser.eat("const"), pattern(parser)?);
                Ok(Parameter {
                    pattern,
                    is_constant,
                    default: parser.eat("=").then(|| parser.expression()).transpose()?,
                })
            };
            let is_empty = parser.eat(")");
            let parameters = if is_empty { Vec::new() } else { parser.list(parameter)? };
            let is_variadic = parser.eat(". . .");
            if !is_empty {
                parser.expect(")")?;
            }
            Ok(Self {
                parameters,
                is_variadic,
                returns: parser.eat("->").then(|| pattern(parser)).transpose()?,
            })
        })
    }

    pub fn parameter(&self, index: usize) -> Option<&Parameter> {
        self.parameters.get(index).or(self.parameters.last().filter(|_| self.is_variadic))
    }

    /// What stands for the arguments after the first `given`, unless some cannot be left out.
    pub fn defaults(&self, given: usize) -> Option<Vec<Expr>> {
        let fixed = &self.parameters[..self.parameters.len() - usize::from(self.is_variadic)];
        let is_too_many = given > fixed.len() && !self.is_variadic;
        fixed
            .iter()
            .skip(given)
            .map(|parameter| parameter.default.clone())
            .collect::<Option<_>>()
            .filter(|_| !is_too_many)
    }

    /// How far the arguments are from what it takes, if they will do. A lambda has no type yet.
    pub fn rate(&self, args: &[Option<&Type>], is_ansi: bool) -> Option<(u32, Variables)> {
        self.defaults(args.len())?;
        let (mut cost, mut variables) = (0, Variables::default());
        for (index, ty) in args.iter().enumerate() {
            cost += match (&self.parameter(index)?.pattern, ty) {
                (Pattern::Lambda(..), None) => 0,
                (pattern, ty) => variables.admit(pattern, (*ty)?, is_ansi)?,
            };
        }
        Some((cost, variables))
    }
}

fn pattern(parser: &mut Parser) -> Result<Pattern> {
    if parser.eat("(") {
        let parameters = parser.list(pattern)?;
        parser.expect(") ->")?;
        return Ok(Pattern::Lambda(parameters, Box::new(pattern(parser)?)));
    }
    if let Some(letter) = "ADIKNRSTUV".chars().find(|letter| parser.eat(letter.encode_utf8(&mut [0; 4]))) {
        return Ok(Pattern::Variable(letter));
    }
    let nested = if parser.eat("array <") {
        Pattern::Array(Box::new(pattern(parser)?))
    } else if parser.eat("map <") {
        let key = pattern(parser)?;
        parser.expect(",")?;
        Pattern::Map(Box::new(key), Box::new(pattern(parser)?))
    } else {
        return if parser.eat("any") { Ok(Pattern::Any) } else { parser.data_type().map(Pattern::Exactly) };
    };
    parser.expect(">").map(|()| nested)
}

impl Variables {
    fn admit(&mut self, pattern: &Pattern, ty: &Type, is_ansi: bool) -> Option<u32> {
        match (pattern, ty) {
            (Pattern::Any, _) => Some(1),
            (Pattern::Exactly(wanted), _) => distance(ty, wanted),
            (Pattern::Array(_) | Pattern::Map(..), Type::Null) => Some(2),
            (Pattern::Array(pattern), Type::Array(element)) => self.admit(pattern, element, is_ansi),
            (Pattern::Map(keys, values), Type::Map(key, value)) => {
                Some(self.admit(keys, key, is_ansi)? + self.admit(values, value, is_ansi)?)
            }
            (Pattern::Variable(letter), _) => {
                let member = nearest_member(*letter, ty)?;
                let cost = distance(ty, &member)?;
                let known = self.0.entry(*letter).or_insert(Type::Null);
                *known = common(known, &member, is_ansi)?;
                Some(cost)
            }
            _ => None,
        }
    }

    /// Gives a letter its type, unless it has one.
    pub fn learn(&mut self, pattern: &Pattern, ty: &Type) {
        if let Pattern::Variable(letter) = pattern {
            self.0.entry(*letter).or_insert_with(|| ty.clone());
        }
    }

    /// The type that a pattern stands for, if it is one type.
    pub fn resolve(&self, pattern: &Pattern) -> Option<Type> {
        Some(match pattern {
            Pattern::Any | Pattern::Lambda(..) => return None,
            Pattern::Exactly(ty) => ty.clone(),
            Pattern::Variable(letter) => {
                self.0.get(letter).cloned().or_else(|| nearest_member(*letter, &Type::Null))?
            }
            Pattern::Array(element) => Type::array(self.resolve(element)?),
            Pattern::Map(key, value) => Type::map(self.resolve(key)?, self.resolve(value)?),
        })
    }
}

/// The type of a letter's class that `ty` would be converted to.
fn nearest_member(letter: char, ty: &Type) -> Option<Type> {
    Some(match letter {
        'N' if !ty.is_numeric() => Type::Double,
        'I' if matches!(ty, Type::Null | Type::String) => Type::Int,
        'I' if !ty.is_integral() => return None,
        'D' => ty.digits().map(|(precision, scale)| Type::Decimal(precision, scale))?,
        'S' if !ty.is_timestamp() => Type::Timestamp,
        _ => ty.clone(),
    })
}
