//! What a statement says.

use datafusion_common::ScalarValue;

use crate::types::{Field, Type};

/// A name with its qualifiers.
pub type Path = Vec<String>;
pub type Options = Vec<(String, String)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(ScalarValue, Type),
    /// Such as `DATE '2024-01-31'`. Its value can depend on the time zone.
    Typed(Type, String),
    Name(Path),
    Attribute(Reference),
    Star {
        qualifier: Path,
        except: Vec<Path>,
    },
    /// Operators are calls too.
    Call(Box<Call>),
    Cast {
        value: Box<Expr>,
        to: Type,
        is_try: bool,
    },
    Case {
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    Lambda(Vec<String>, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Member(Box<Expr>, String),
    /// A generator can have several names.
    Alias(Box<Expr>, Vec<String>),
    Subquery(Box<Query>),
    Exists(Box<Query>),
    In(Vec<Expr>, Box<Query>),
    /// `:name`, or the nth `?` as `n`.
    Parameter(String),
}

/// A column of a certain DataFrame.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    pub name: String,
    /// Its first name in plans.
    pub id: String,
    /// The DataFrame's number.
    pub frame: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    /// In lower case.
    pub name: String,
    pub args: Vec<Expr>,
    pub is_distinct: bool,
    pub ignores_nulls: bool,
    pub filter: Option<Expr>,
    pub within_group: Vec<SortKey>,
    pub over: Option<Window>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub value: Expr,
    pub is_descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// The name of one in the `WINDOW` clause, in place of the rest.
    pub name: Option<String>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<SortKey>,
    pub frame: Option<Frame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub counts_rows: bool,
    pub start: Bound,
    pub end: Bound,
}

/// With no distance, it is unbounded.
#[derive(Clone, Debug, PartialEq)]
pub enum Bound {
    Preceding(Option<Expr>),
    Current,
    Following(Option<Expr>),
}

/// Anything that gives rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Table(Path),
    Function(Call),
    Values(Vec<Vec<Expr>>),
    Alias {
        input: Box<Query>,
        name: Option<String>,
        columns: Vec<String>,
    },
    Join {
        left: Box<Query>,
        right: Box<Query>,
        kind: JoinKind,
        condition: JoinCondition,
        is_lateral: bool,
    },
    LateralView {
        input: Box<Query>,
        generator: Call,
        is_outer: bool,
        name: String,
        columns: Vec<String>,
    },
    Pivot {
        input: Box<Query>,
        aggregates: Vec<Expr>,
        key: Expr,
        values: Vec<Expr>,
    },
    Unpivot {
        input: Box<Query>,
        values: Vec<String>,
        key: String,
        sets: Vec<(Vec<Expr>, Option<String>)>,
        keeps_nulls: bool,
    },
    Sample {
        input: Box<Query>,
        fraction: f64,
        seed: Option<i64>,
    },
    Select(Box<Select>),
    Set {
        operator: SetOperator,
        is_all: bool,
        inputs: Vec<Query>,
    },
    Limit {
        input: Box<Query>,
        limit: Option<Expr>,
        offset: Option<Expr>,
    },
    With(Vec<(String, Query)>, Box<Query>),
}

/// Which rows a join gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    /// Each pair that matches.
    Inner,
    /// Those, and each left row that has no match.
    Left,
    /// Those, and each right row that has no match.
    Right,
    /// Those, and each row that has no match.
    Full,
    /// Each left row that has a match.
    Semi,
    /// Each left row that has none.
    Anti,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinCondition {
    None,
    On(Expr),
    Using(Vec<String>),
    Natural,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub is_distinct: bool,
    pub items: Vec<Expr>,
    pub from: Option<Query>,
    pub filter: Option<Expr>,
    pub grouping: Option<Grouping>,
    pub having: Option<Expr>,
    pub windows: Vec<(String, Window)>,
    pub arrangement: Arrangement,
}

/// Where a query's rows go, and in which order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    pub partitions: Option<usize>,
    pub spread: Spread,
    pub distribute_by: Vec<Expr>,
    pub order_by: Vec<SortKey>,
    /// With it, the order holds only within each partition.
    pub is_local: bool,
}

/// How rows come to their partitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Hash)]
pub enum Spread {
    /// By the hash of their keys, or with no keys in turn.
    #[default]
    Hash,
    /// By ranges of the order.
    Range,
    /// Partitions are joined, and no row moves.
    Coalesce,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Grouping {
    All,
    Keys(Vec<Expr>),
    /// Every key, and the sets of them.
    Sets(Vec<Expr>, Vec<Vec<Expr>>),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Query(Query),
    Explain {
        query: Query,
        runs: bool,
    },
    CreateView {
        name: Path,
        replaces: bool,
        if_absent: bool,
        query: Query,
    },
    CreateTable {
        name: Path,
        is_view: bool,
        replaces: bool,
        if_absent: bool,
        definition: TableDefinition,
        query: Option<Query>,
    },
    CreateDatabase {
        name: String,
        if_absent: bool,
    },
    Insert(Insert),
    WriteDirectory {
        definition: TableDefinition,
        query: Query,
    },
    Truncate(Path),
    Drop {
        name: Path,
        is_view: bool,
        if_present: bool,
    },
    DropDatabase {
        name: String,
        if_present: bool,
        cascades: bool,
    },
    Cache {
        name: Path,
        is_lazy: bool,
        query: Option<Query>,
    },
    Uncache {
        name: Path,
        if_present: bool,
    },
    ClearCache,
    Refresh(Path),
    Set(Option<String>, Option<String>),
    Reset(Option<String>),
    Use(String),
    Show(Listing),
    Describe(Query),
}

#[derive(Clone, Debug, Default)]
pub struct TableDefinition {
    pub columns: Vec<Field>,
    pub format: Option<String>,
    pub options: Options,
    pub partition_by: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Insert {
    pub table: Path,
    pub overwrites: bool,
    /// A partition column with no value takes its values from the query.
    pub partition: Vec<(String, Option<Expr>)>,
    pub columns: Vec<String>,
    pub by_name: bool,
    pub query: Query,
}

#[derive(Clone, Debug)]
pub enum Listing {
    Databases,
    Tables(Option<String>),
    Columns(Path),
    Functions,
}

impl Expr {
    pub fn call(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::Call(Box::new(Call {
            name: name.to_owned(),
            args: args.into_iter().collect(),
            ..Call::default()
        }))
    }

    pub fn name(name: impl Into<String>) -> Self {
        Self::Name(vec![name.into()])
    }

    pub fn star() -> Self {
        Self::Star { qualifier: Vec::new(), except: Vec::new() }
    }

    pub fn alias(self, name: impl Into<String>) -> Self {
        Self::Alias(Box::new(self.unaliased().clone()), vec![name.into()])
    }

    pub fn unaliased(&self) -> &Self {
        if let Self::Alias(inner, _) = self { inner } else { self }
    }

    pub fn null() -> Self {
        Self::Literal(ScalarValue::Null, Type::Null)
    }

    /// The terms joined by `and` or `or`, in a tree that is no deeper than it must be.
    pub fn balanced(operator: &str, mut terms: Vec<Self>) -> Self {
        if terms.len() <= 1 {
            return terms.pop().unwrap_or_else(|| (operator == "and").into());
        }
        let later = terms.split_off(terms.len().div_ceil(2));
        Self::call(operator, [Self::balanced(operator, terms), Self::balanced(operator, later)])
    }
}

macro_rules! literals {
    ($($rust:ty => $scalar:ident, $ty:ident;)*) => {$(
        impl From<$rust> for Expr {
            fn from(value: $rust) -> Self {
                Self::Literal(ScalarValue::$scalar(Some(value.into())), Type::$ty)
            }
        }
    )*};
}

literals! {
    bool => Boolean, Boolean;
    i32 => Int32, Int;
    i64 => Int64, Long;
    f64 => Float64, Double;
    &str => Utf8View, String;
    String => Utf8View, String;
}

impl From<()> for Expr {
    fn from((): ()) -> Self {
        Self::null()
    }
}

impl SortKey {
    pub fn ascending(value: Expr) -> Self {
        Self { value, is_descending: false, nulls_first: true }
    }
}

impl Select {
    pub fn of(items: Vec<Expr>) -> Self {
        Self { items, ..Self::default() }
    }
}

impl Grouping {
    /// Each leading part of `parts`, longest first.
    pub fn rollup(parts: &[Vec<Expr>]) -> Vec<Vec<Expr>> {
        (0..=parts.len()).rev().map(|len| parts[..len].concat()).collect()
    }

    /// Each choice among `parts`.
    pub fn cube(parts: &[Vec<Expr>]) -> crate::Result<Vec<Vec<Expr>>> {
        if parts.len() > 12 {
            return Err(crate::Error::unsupported("a CUBE of more than 12 keys"));
        }
        Ok(parts.iter().rev().fold(vec![Vec::new()], |sets, part| {
            sets.iter().map(|set| [part.clone(), set.clone()].concat()).chain(sets.clone()).collect()
        }))
    }
}
