//! Expressions, for the methods of a DataFrame.

use std::{fmt, ops};

use arrow::array::ArrayRef;
use datafusion_common::ScalarValue;

use crate::analysis::spelled;
use crate::formats::conform::{import, type_of};
use crate::syntax::tree::{self, Bound, Expr, Frame, SortKey};
use crate::syntax::{Parser, parse};
use crate::{Error, Field, Result, Type};

/// An expression. `+ - * / %` are SQL's, and `& | !` are `AND`, `OR` and `NOT`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Column(pub(crate) Expr);

/// A key to sort by. A [`Column`] is one that ascends.
#[derive(Clone, Debug)]
pub struct Order(pub(super) SortKey);

/// What follows `OVER`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Window(tree::Window);

/// The column of this name, which may be `*`, or have a qualifier or members: `orders.address.city`.
pub fn col(name: &str) -> Column {
    let written =
        parse(name, Parser::expression).ok().filter(|expr| matches!(expr, Expr::Name(_) | Expr::Star { .. }));
    Column(written.unwrap_or_else(|| Expr::name(name)))
}

/// A constant: a `bool`, an `i32`, an `i64`, an `f64`, a string, or `()` for NULL.
#[allow(private_bounds, reason = "the tree of an expression is not for users")]
pub fn lit(value: impl Into<Expr>) -> Column {
    Column(value.into())
}

/// A constant of any type: the first value of an array that has one.
pub fn lit_of(values: &ArrayRef) -> Result<Column> {
    let field = Field::new("constant", type_of(values.data_type())?);
    Ok(Column(Expr::Literal(ScalarValue::try_from_array(&import(values, &field)?, 0)?, field.ty)))
}

/// The argument of a function such as `transform`. In its body, [`col`] gives a parameter.
pub fn lambda(parameters: impl IntoIterator<Item: Into<String>>, body: Column) -> Column {
    Column(Expr::Lambda(parameters.into_iter().map(Into::into).collect(), Box::new(body.0)))
}

/// An expression in SQL, which may have an alias.
pub fn expr(text: &str) -> Result<Column> {
    parse(text, Parser::named_expression).map(Column)
}

/// A call of any of SQL's functions.
pub fn call(function: &str, args: impl IntoIterator<Item = Column>) -> Column {
    Column(Expr::call(&function.to_lowercase(), super::exprs(args)))
}

/// `count(*)`.
pub fn count_rows() -> Column {
    call("count", [Column(Expr::star())])
}

/// `CASE WHEN`, with the value of the first test that passes.
pub fn when(branches: impl IntoIterator<Item = (Column, Column)>, otherwise: Option<Column>) -> Column {
    let branches = branches.into_iter().map(|(test, value)| (test.0, value.0)).collect();
    Column(Expr::Case { branches, otherwise: otherwise.map(|value| Box::new(value.0)) })
}

macro_rules! comparisons {
    ($($method:ident $operator:literal),*) => {$(
        #[doc = concat!("`", $operator, "`.")]
        pub fn $method(self, other: Self) -> Self {
            call($operator, [self, other])
        }
    )*};
}

impl Column {
    comparisons!(eq "=", eq_null_safe "<=>", lt "<", le "<=", gt ">", ge ">=", like "like");

    /// `IS NULL`.
    pub fn is_null(self) -> Self {
        call("isnull", [self])
    }

    /// `IN`.
    pub fn is_in(self, values: impl IntoIterator<Item = Self>) -> Self {
        call("in", [self].into_iter().chain(values))
    }

    /// What [`when`] made, with the value for where no test passes.
    pub fn otherwise(self, value: Self) -> Result<Self> {
        match self.0 {
            Expr::Case { branches, otherwise: None } => {
                Ok(Self(Expr::Case { branches, otherwise: Some(Box::new(value.0)) }))
            }
            _ => Err(Error::other("otherwise can only follow when, and only once")),
        }
    }

    /// `AS`.
    pub fn alias(self, name: &str) -> Self {
        Self(self.0.alias(name))
    }

    /// `CAST`.
    pub fn cast(self, to: Type) -> Self {
        Self(Expr::Cast { value: Box::new(self.0), to, is_try: false })
    }

    /// An element of an array, from 0, a value of a map, or a member of a struct.
    pub fn get(self, index: Self) -> Self {
        Self(Expr::Index(Box::new(self.0), Box::new(index.0)))
    }

    /// A member of a struct.
    pub fn member(self, name: &str) -> Self {
        Self(Expr::Member(Box::new(self.0), name.into()))
    }

    /// The aggregate, of distinct values only.
    pub fn distinct(self) -> Self {
        self.modified(|call| call.is_distinct = true)
    }

    /// The aggregate or window function, with `IGNORE NULLS`.
    pub fn ignoring_nulls(self) -> Self {
        self.modified(|call| call.ignores_nulls = true)
    }

    /// The aggregate or window function, over a window.
    pub fn over(self, window: &Window) -> Self {
        self.modified(|call| call.over = Some(window.0.clone()))
    }

    /// What is no call becomes one that analysis refuses.
    fn modified(self, change: impl FnOnce(&mut tree::Call)) -> Self {
        let mut call = match self.0 {
            Expr::Call(call) => *call,
            other => tree::Call { name: "coalesce".into(), args: vec![other], ..tree::Call::default() },
        };
        change(&mut call);
        Self(Expr::Call(Box::new(call)))
    }

    /// Descending, with NULL last.
    pub fn desc(self) -> Order {
        Order(SortKey { value: self.0, is_descending: true, nulls_first: false })
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::with_deep_stack(|| spelled(&self.0)))
    }
}

impl Order {
    /// Says whether NULL comes first.
    pub fn nulls_first(self, nulls_first: bool) -> Self {
        Self(SortKey { nulls_first, ..self.0 })
    }
}

impl From<Column> for Order {
    fn from(column: Column) -> Self {
        Self(SortKey::ascending(column.0))
    }
}

impl Window {
    /// `PARTITION BY`.
    pub fn partition_by(keys: impl IntoIterator<Item = Column>) -> Self {
        Self::default().partitioned_by(keys)
    }

    /// The same window, with this `PARTITION BY`.
    pub fn partitioned_by(self, keys: impl IntoIterator<Item = Column>) -> Self {
        Self(tree::Window { partition_by: super::exprs(keys), ..self.0 })
    }

    /// `ORDER BY`.
    pub fn order_by<K: Into<Order>>(self, keys: impl IntoIterator<Item = K>) -> Self {
        Self(tree::Window { order_by: super::sort_keys(keys), ..self.0 })
    }

    /// `ROWS BETWEEN`. A row before the current one is negative, and none is unbounded.
    pub fn rows_between(self, start: Option<i64>, end: Option<i64>) -> Self {
        self.between(true, start, end)
    }

    /// `RANGE BETWEEN`, with bounds as for [`rows_between`](Self::rows_between).
    pub fn range_between(self, start: Option<i64>, end: Option<i64>) -> Self {
        self.between(false, start, end)
    }

    fn between(self, counts_rows: bool, start: Option<i64>, end: Option<i64>) -> Self {
        let bound =
            |offset: i64| if offset == 0 { Bound::Current } else { Bound::Following(Some(offset.into())) };
        let (start, end) =
            (start.map_or(Bound::Preceding(None), bound), end.map_or(Bound::Following(None), bound));
        Self(tree::Window { frame: Some(Frame { counts_rows, start, end }), ..self.0 })
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operator:literal),*) => {$(
        impl ops::$trait for Column {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                call($operator, [self, other])
            }
        }
    )*};
}

operators!(Add add "+", Sub sub "-", Mul mul "*", Div div "/", Rem rem "%", BitAnd bitand "and", BitOr bitor "or");

impl ops::Not for Column {
    type Output = Self;

    fn not(self) -> Self {
        call("not", [self])
    }
}
