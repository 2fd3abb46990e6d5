use std::str::FromStr;

use super::{Parser, parse};
use crate::error::invalid;
use crate::types::{Field, MAX_PRECISION, Type, Unit};
use crate::{Error, Result};

impl Parser<'_> {
    pub fn data_type(&mut self) -> Result<Type> {
        self.nested(|parser| {
            let name = parser.name()?.to_lowercase();
            let ty = match &*name {
                "void" => Type::Null,
                "boolean" => Type::Boolean,
                "tinyint" | "byte" => Type::Byte,
                "smallint" | "short" => Type::Short,
                "int" | "integer" => Type::Int,
                "bigint" | "long" => Type::Long,
                "float" | "real" => Type::Float,
                "double" => Type::Double,
                "decimal" | "dec" | "numeric" => parser.decimal_type()?,
                "string" => Type::String,
                "varchar" | "char" | "character" => {
                    parser.parenthesized(Self::number::<u32>).map(|_| Type::String)?
                }
                "binary" => Type::Binary,
                "date" => Type::Date,
                "timestamp" if parser.eat("WITHOUT TIME ZONE") => Type::TimestampNtz,
                "timestamp" | "timestamp_ltz" => Type::Timestamp,
                "timestamp_ntz" => Type::TimestampNtz,
                "interval" => parser.interval_type()?.unwrap_or(Type::CalendarInterval),
                "array" => Type::array(parser.angled(Self::data_type)?),
                "map" => parser.angled(|parser| {
                    let key = parser.data_type()?;
                    parser.expect(",")?;
                    Ok(Type::map(key, parser.data_type()?))
                })?,
                "struct" if parser.eat("<>") => Type::Struct(Vec::new()),
                "struct" => Type::Struct(parser.angled(|parser| parser.list(Self::field))?),
                "time" | "variant" | "geometry" | "geography" => {
                    return Err(Error::unsupported(format!("the type {}", name.to_uppercase())));
                }
                _ => {
                    return Err(invalid!(
                        UNSUPPORTED_DATATYPE,
                        "Unsupported data type \"{}\"",
                        name.to_uppercase()
                    ));
                }
            };
            parser.refuse(&["COLLATE"]).map(|()| ty)
        })
    }

    fn angled<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("<")?;
        let inner = rule(self)?;
        self.expect(">").map(|()| inner)
    }

    fn decimal_type(&mut self) -> Result<Type> {
        let digits = if self.sees("(") { self.tuple(Self::number::<u8>)? } else { vec![10] };
        match digits[..] {
            [precision @ 1..=MAX_PRECISION] => Ok(Type::Decimal(precision, 0)),
            [precision @ 1..=MAX_PRECISION, scale] if scale <= precision => {
                Ok(Type::Decimal(precision, scale))
            }
            _ => Err(invalid!(
                DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION,
                "a decimal has 1 to 38 digits, and no more after the point"
            )),
        }
    }

    /// Such as `DAY TO SECOND`.
    pub(super) fn interval_type(&mut self) -> Result<Option<Type>> {
        let unit = |parser: &mut Self| Unit::ALL.into_iter().find(|unit| parser.eat(unit.name()));
        let Some(first) = unit(self) else { return Ok(None) };
        let last = if self.eat("TO") { unit(self) } else { Some(first) };
        last.and_then(|last| first.to(last))
            .map(Some)
            .ok_or_else(|| self.fault("these units make no interval"))
    }

    pub(super) fn field(&mut self) -> Result<Field> {
        let name = self.name()?;
        self.eat(":");
        let ty = self.data_type()?;
        self.refuse(&["DEFAULT", "GENERATED"])?;
        self.eat("NOT NULL");
        self.after("COMMENT", Self::text)?;
        Ok(Field { name, ty })
    }
}

impl Field {
    /// The columns of a schema such as `id INT, name STRING`.
    pub fn list(text: &str) -> Result<Vec<Self>> {
        match text.parse()? {
            Type::Struct(fields) => Ok(fields),
            _ => Err(invalid!(INVALID_SCHEMA, "a schema lists names and types")),
        }
    }
}

/// A type, or the members of a struct alone: `id INT, name STRING`.
impl FromStr for Type {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_one_word = !text.trim().contains(char::is_whitespace);
        parse(text, Parser::data_type).or_else(|error| {
            parse(text, |parser| parser.list(Parser::field))
                .map(Self::Struct)
                .map_err(|other| if is_one_word { error } else { other })
        })
    }
}
