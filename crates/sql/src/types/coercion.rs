//! Which types meet in which, and which casts exist.

use super::{Field, MAX_PRECISION, Type, same_name};

const NUMBERS: [Type; 6] = [Type::Byte, Type::Short, Type::Int, Type::Long, Type::Float, Type::Double];

/// The type that values of both types are converted to, where they stand in one column.
pub fn common(a: &Type, b: &Type, is_ansi: bool) -> Option<Type> {
    use Type::*;
    let inner = |a, b| common(a, b, is_ansi);
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Null, other) | (other, Null) => other.clone(),
        (String, other) | (other, String) => return with_string(other, is_ansi),
        _ if a.is_numeric() && b.is_numeric() => numeric(a, b, is_ansi),
        _ if a.is_datetime() && b.is_datetime() => {
            if [a, b].contains(&&Timestamp) {
                Timestamp
            } else {
                TimestampNtz
            }
        }
        (YearMonth(a, x), YearMonth(b, y)) | (DayTime(a, x), DayTime(b, y)) => a.min(b).to(*x.max(y))?,
        (Array(a), Array(b)) => Type::array(inner(a, b)?),
        (Map(a, x), Map(b, y)) => Type::map(inner(a, b)?, inner(x, y)?),
        (Struct(a), Struct(b)) if a.len() == b.len() => {
            let field = |(a, b): (&Field, &Field)| {
                let ty = common(&a.ty, &b.ty, is_ansi).filter(|_| same_name(&a.name, &b.name))?;
                Some(Field::new(&a.name, ty))
            };
            Struct(a.iter().zip(b).map(field).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

fn with_string(other: &Type, is_ansi: bool) -> Option<Type> {
    match other {
        _ if other.is_nested() || *other == Type::CalendarInterval => None,
        Type::Boolean | Type::Binary if !is_ansi => None,
        _ if !is_ansi => Some(Type::String),
        _ if other.is_integral() => Some(Type::Long),
        _ if other.is_numeric() => Some(Type::Double),
        _ if other.is_interval() => None,
        _ => Some(other.clone()),
    }
}

fn numeric(a: &Type, b: &Type, is_ansi: bool) -> Type {
    let rank = |ty| NUMBERS.iter().position(|number| number == ty);
    match (rank(a).zip(rank(b)), a.digits().zip(b.digits())) {
        (Some((a, b)), _) if is_ansi && NUMBERS[a.max(b)] == Type::Float => Type::Double,
        (Some((a, b)), _) => NUMBERS[a.max(b)].clone(),
        (_, Some((a, b))) => wider_decimal(a, b),
        _ => Type::Double,
    }
}

/// Digits before the point are kept at the cost of those after it.
pub fn wider_decimal((p1, s1): (u8, u8), (p2, s2): (u8, u8)) -> Type {
    let (whole, scale) = ((p1 - s1).max(p2 - s2), s1.max(s2));
    Type::Decimal((whole + scale).min(MAX_PRECISION), scale.min(MAX_PRECISION - whole))
}

/// The type in which values of the two types are compared.
pub fn comparison(a: &Type, b: &Type, is_ansi: bool) -> Option<Type> {
    match (a, b) {
        (Type::String, other) | (other, Type::String) if !is_ansi && *other != Type::Null => match other {
            Type::Decimal(..) => Some(Type::Double),
            _ => Some(other.clone()).filter(|other| !other.is_nested()),
        },
        (Type::Struct(a), Type::Struct(b)) if a.len() == b.len() => {
            let field = |(a, b): (&Field, &Field)| Some(Field::new(&a.name, common(&a.ty, &b.ty, is_ansi)?));
            a.iter().zip(b).map(field).collect::<Option<_>>().map(Type::Struct)
        }
        _ => common(a, b, is_ansi),
    }
}

/// How far a function's argument is from the type that it wants, if it is converted without a cast.
pub fn distance(from: &Type, to: &Type) -> Option<u32> {
    use Type::*;
    match (from, to) {
        _ if from == to => Some(0),
        (Null, _) | (YearMonth(..), YearMonth(..)) | (DayTime(..), DayTime(..)) => Some(1),
        _ if from.is_numeric() && to.is_numeric() => {
            Some(if numeric(from, to, false) == *to { 1 } else { 2 })
        }
        _ if from.is_datetime() && to.is_datetime() => Some(2),
        _ if from.is_nested() || to.is_nested() => None,
        (String, _) if !to.is_interval() && *to != CalendarInterval => Some(3),
        (_, String) => Some(3),
        _ => None,
    }
}

/// Whether `CAST` takes values of one type to the other.
pub fn can_cast(from: &Type, to: &Type, is_ansi: bool) -> bool {
    use Type::*;
    let is_exact = |ty: &Type| ty.digits().is_some();
    match (from, to) {
        (Null, _) | (_, String) => true,
        (String, _) => !to.is_nested() && *to != Null,
        (Timestamp, other) | (other, Timestamp) if other.is_numeric() => true,
        (Boolean, other) | (other, Boolean) if other.is_numeric() => true,
        (Boolean, Timestamp) | (Timestamp | Date, Boolean) => !is_ansi,
        (Date, _) if to.is_numeric() => !is_ansi,
        (_, Binary) if from.is_integral() => !is_ansi,
        _ if from.is_interval() && is_exact(to) || is_exact(from) && to.is_interval() => true,
        _ => nested(from, to, &|from, to| can_cast(from, to, is_ansi))
            .unwrap_or_else(|| is_same_kind(from, to)),
    }
}

/// Whether `INSERT` puts values of one type into a column of the other.
pub fn can_store(from: &Type, to: &Type) -> bool {
    nested(from, to, &can_store).unwrap_or_else(|| {
        *from == Type::Null || is_same_kind(from, to) || *to == Type::String && !from.is_nested()
    })
}

fn is_same_kind(from: &Type, to: &Type) -> bool {
    std::mem::discriminant(from) == std::mem::discriminant(to)
        || from.is_numeric() && to.is_numeric()
        || from.is_datetime() && to.is_datetime()
}

/// For two nested types of one kind, whether all their parts pass `test`.
fn nested(from: &Type, to: &Type, test: &dyn Fn(&Type, &Type) -> bool) -> Option<bool> {
    match (from, to) {
        (Type::Array(from), Type::Array(to)) => Some(test(from, to)),
        (Type::Map(a, x), Type::Map(b, y)) => Some(test(a, b) && test(x, y)),
        (Type::Struct(from), Type::Struct(to)) => {
            Some(from.len() == to.len() && from.iter().zip(to).all(|(from, to)| test(&from.ty, &to.ty)))
        }
        _ => None,
    }
}
