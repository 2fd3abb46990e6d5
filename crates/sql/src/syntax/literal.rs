use datafusion_common::ScalarValue;

use super::Parser;
use super::lexer::Token;
use super::tree::Expr;
use crate::Result;
use crate::error::invalid;
use crate::types::Type;
use crate::values::{decimal, interval};

const TYPED: [(&str, Type); 4] = [
    ("DATE", Type::Date),
    ("TIMESTAMP", Type::Timestamp),
    ("TIMESTAMP_LTZ", Type::Timestamp),
    ("TIMESTAMP_NTZ", Type::TimestampNtz),
];

impl Parser<'_> {
    pub(super) fn literal(&mut self) -> Result<Option<Expr>> {
        let is_negative = self.sees("-");
        if self.token(is_negative.into()) == Some(&Token::Number) {
            let text = self.source(is_negative.into()).to_lowercase();
            self.at += 1 + usize::from(is_negative);
            return number(&if is_negative { format!("-{text}") } else { text }).map(Some);
        }
        let is_typed = self.sees_text(1);
        Ok(Some(match () {
            () if self.sees_text(0) => self.text()?.into(),
            () if self.eat("NULL") => Expr::null(),
            () if self.eat("TRUE") => true.into(),
            () if self.eat("FALSE") => false.into(),
            () if is_typed && self.eat("X") => Expr::call("to_binary", [self.text()?.into()]),
            () if is_typed && let Some((_, ty)) = TYPED.into_iter().find(|(word, _)| self.eat(word)) => {
                Expr::Typed(ty, self.text()?)
            }
            () if is_typed && self.sees("TIME") => return Err(crate::Error::unsupported("the type TIME")),
            () if self.sees("INTERVAL") && self.sees_quantity(1) => self.interval()?,
            () => return Ok(None),
        }))
    }

    fn sees_quantity(&self, ahead: usize) -> bool {
        let ahead = ahead + usize::from(self.sees_at(ahead, "-") || self.sees_at(ahead, "+"));
        matches!(self.token(ahead), Some(Token::Number | Token::Text(_)))
    }

    /// `INTERVAL '1-2' YEAR TO MONTH`, `INTERVAL 1 DAY 2 HOURS` or `INTERVAL '1 day'`.
    fn interval(&mut self) -> Result<Expr> {
        self.at += 1;
        let mut words = Vec::new();
        loop {
            let is_negative = self.eat_any(&["-", "+"]) == Some("-");
            let quantity = if self.sees_text(0) { self.text()? } else { self.number()? };
            if self.sees_at(1, "TO")
                && let Some(ty) = self.interval_type()?
            {
                let value = interval::parse_fields(&quantity, &ty)
                    .map(|value| if is_negative { -value } else { value });
                let value = value
                    .ok_or_else(|| invalid!(INVALID_INTERVAL_FORMAT, "'{quantity}' is no {}", ty.sql()))?;
                return Ok(Expr::Literal(interval::scalar(value, &ty)?, ty));
            }
            words.push(if is_negative { format!("-{quantity}").replace("--", "") } else { quantity });
            if !interval::is_unit(self.source(0)) {
                break;
            }
            words.push(self.name()?);
            let sign = usize::from(self.sees("-") || self.sees("+"));
            if !self.sees_quantity(0) || !interval::is_unit(self.source(sign + 1)) {
                break;
            }
        }
        let (value, ty) = interval::parse_units(&words.join(" "))?.ansi()?;
        Ok(Expr::Literal(interval::scalar(value, &ty)?, ty))
    }
}

fn number(text: &str) -> Result<Expr> {
    let (digits, suffix) =
        text.split_at(text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).len());
    let exact = || {
        let (value, precision, scale) = decimal::parse_exactly(digits)?;
        Some((
            ScalarValue::Decimal128(Some(value), precision, scale.cast_signed()),
            Type::Decimal(precision, scale),
        ))
    };
    let int = || Some((ScalarValue::from(digits.parse::<i32>().ok()?), Type::Int));
    let long = || Some((ScalarValue::from(digits.parse::<i64>().ok()?), Type::Long));
    let double =
        || Some((ScalarValue::from(digits.parse::<f64>().ok().filter(|x| x.is_finite())?), Type::Double));
    let literal = match suffix {
        "y" => digits.parse::<i8>().ok().map(|value| (value.into(), Type::Byte)),
        "s" => digits.parse::<i16>().ok().map(|value| (value.into(), Type::Short)),
        "f" => digits.parse::<f32>().ok().filter(|x| x.is_finite()).map(|value| (value.into(), Type::Float)),
        "l" => long(),
        "d" => double(),
        "bd" => exact(),
        _ if digits.contains('e') => double(),
        _ => int().or_else(long).or_else(exact),
    };
    let (value, ty) =
        literal.ok_or_else(|| invalid!(INVALID_NUMERIC_LITERAL_RANGE, "{text} does not fit its type"))?;
    Ok(Expr::Literal(value, ty))
}
