use datafusion_common::tree_node::TreeNode;
use datafusion_common::{Column, ScalarValue};
use datafusion_expr::{Expr, lit};

use crate::types::Type;

/// An expression of a plan, and its type in Spark's terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub expr: Expr,
    pub ty: Type,
}

impl Typed {
    pub fn column(id: &str, ty: Type) -> Self {
        Self { expr: Expr::Column(Column::new_unqualified(id)), ty }
    }

    pub fn literal(value: ScalarValue, ty: Type) -> Self {
        Self { expr: lit(value), ty }
    }

    pub fn null(ty: Type) -> Self {
        Self::literal(ScalarValue::try_new_null(&ty.arrow()).unwrap_or(ScalarValue::Null), ty)
    }

    pub fn boolean(expr: Expr) -> Self {
        Self { expr, ty: Type::Boolean }
    }

    pub fn int(value: i32) -> Self {
        Self::literal(value.into(), Type::Int)
    }

    pub fn double(value: f64) -> Self {
        Self::literal(value.into(), Type::Double)
    }

    pub fn string(value: impl Into<String>) -> Self {
        Self::literal(ScalarValue::Utf8View(Some(value.into())), Type::String)
    }

    pub fn as_literal(&self) -> Option<&ScalarValue> {
        self.expr.as_literal()
    }

    pub fn as_string(&self) -> Option<&str> {
        self.as_literal()?.try_as_str()?
    }

    pub fn as_integer(&self) -> Option<i64> {
        match *self.as_literal()? {
            ScalarValue::Int8(value) => value.map(i64::from),
            ScalarValue::Int16(value) => value.map(i64::from),
            ScalarValue::Int32(value) => value.map(i64::from),
            ScalarValue::Int64(value) => value,
            _ => None,
        }
    }
}

/// Whether the expression, or one inside it, passes `test`.
pub fn holds(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    expr.exists(|inner| Ok(test(inner))).unwrap_or(false)
}

pub fn is_aggregate(expr: &Expr) -> bool {
    matches!(expr, Expr::AggregateFunction(_))
}

pub fn is_window(expr: &Expr) -> bool {
    matches!(expr, Expr::WindowFunction(_))
}
