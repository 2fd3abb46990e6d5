use datafusion_common::{Column, ScalarValue};
use datafusion_expr::{Expr, Operator};

/// The least and the greatest value that a column can have where a test passes. Either may itself fail the test.
#[derive(Clone)]
pub struct Bounds<'a> {
    pub column: &'a Column,
    pub least: Option<&'a ScalarValue>,
    pub greatest: Option<&'a ScalarValue>,
}

impl<'a> Bounds<'a> {
    pub fn of(test: &'a Expr) -> Option<Self> {
        let value = |expr: &'a Expr| expr.as_literal().filter(|value| !value.is_null());
        match test {
            Expr::BinaryExpr(binary) if binary.op == Operator::Or => {
                Self::of(&binary.left)?.or(Self::of(&binary.right)?)
            }
            Expr::BinaryExpr(binary) => {
                let (column, operator, value) = match binary.left.try_as_col() {
                    Some(column) => (column, binary.op, value(&binary.right)?),
                    None => (binary.right.try_as_col()?, binary.op.swap()?, value(&binary.left)?),
                };
                let least = matches!(operator, Operator::Eq | Operator::Gt | Operator::GtEq).then_some(value);
                let greatest =
                    matches!(operator, Operator::Eq | Operator::Lt | Operator::LtEq).then_some(value);
                least.or(greatest).map(|_| Self { column, least, greatest })
            }
            Expr::InList(list) if !list.negated => {
                let column = list.expr.try_as_col()?;
                let points = list.list.iter().map(|item| {
                    value(item).map(|value| Self { column, least: Some(value), greatest: Some(value) })
                });
                points.reduce(|a, b| a?.or(b?))?
            }
            _ => None,
        }
    }

    fn or(self, other: Self) -> Option<Self> {
        let least = self.least.zip(other.least).map(|(a, b)| if a <= b { a } else { b });
        let greatest = self.greatest.zip(other.greatest).map(|(a, b)| if a >= b { a } else { b });
        (self.column == other.column).then_some(Self { least, greatest, ..self })
    }
}
