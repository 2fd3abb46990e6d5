//! Expressions other than calls and subqueries, and conversions between types.

use std::sync::Arc;

use datafusion_expr::{Case, Expr as Planned, expr::ScalarFunction};
use itertools::Itertools;

use super::scope::is_qualified;
use super::typed::holds;
use super::{Attribute, Binder, Typed};
use crate::error::{invalid, suggestion};
use crate::functions::kernel::Mode;
use crate::operators::Scalar;
use crate::syntax::tree::{Expr, Path};
use crate::types::coercion::{can_cast, common};
use crate::types::{Field, Type, same_name};
use crate::values::decimal;
use crate::{Error, Result};

/// Words that a literal may have in place of a date.
const SPECIAL_TIMES: [(&str, &str); 5] = [
    ("epoch", "timestamp_micros(0)"),
    ("now", "now()"),
    ("today", "current_date()"),
    ("tomorrow", "current_date() + 1"),
    ("yesterday", "current_date() - 1"),
];

impl Binder<'_> {
    pub fn bind(&self, expr: &Expr) -> Result<Typed> {
        match expr {
            Expr::Literal(value, ty) => Ok(Typed::literal(value.clone(), ty.clone())),
            Expr::Typed(ty, text) => self.constant(&self.strictly().cast(Typed::string(text), ty)?),
            Expr::Name(path) => self.column(path),
            Expr::Attribute(reference) => self.attribute(reference),
            Expr::Call(call) if let ("not", [Expr::In(values, query)]) = (&*call.name, &call.args[..]) => {
                self.in_subquery(values, query, true)
            }
            Expr::Call(call) => self.bind_call(call, false),
            Expr::Cast { value, to, is_try: true } => {
                Self { mode: Mode::Try, ..self.clone() }.cast(self.bind(value)?, to)
            }
            Expr::Cast { value, to, .. } => self.cast(self.bind(value)?, to),
            Expr::Case { branches, otherwise } => {
                let branches = branches.iter().map(|(test, value)| Ok((self.bind(test)?, self.bind(value)?)));
                self.case(
                    branches.collect::<Result<_>>()?,
                    otherwise.as_ref().map(|value| self.bind(value)).transpose()?,
                )
            }
            Expr::Index(value, index) => {
                let (value, index) = (self.bind(value)?, self.bind(index)?);
                match index.as_string().filter(|_| !matches!(value.ty, Type::Map(..))) {
                    Some(name) => self.member(value, name),
                    None => self.call("_index", vec![value, index]),
                }
            }
            Expr::Member(value, name) => self.member(self.bind(value)?, name),
            Expr::Alias(value, _) => self.bind(value),
            Expr::Subquery(query) => self.scalar_subquery(query),
            Expr::Exists(query) => self.exists(query),
            Expr::In(values, query) => self.in_subquery(values, query, false),
            Expr::Parameter(name) => self.bind(self.parameter(name)?),
            Expr::Star { .. } => Err(invalid!(INVALID_USAGE_OF_STAR_OR_REGEX, "* cannot stand here")),
            Expr::Lambda(..) => Err(invalid!(INVALID_LAMBDA_FUNCTION_CALL, "a lambda cannot stand here")),
        }
    }

    /// The values of a function's arguments, with `*` spread out, and the name of each that has one.
    pub fn arguments(&self, args: &[Expr]) -> Result<Vec<(Option<String>, Typed)>> {
        let spread = |arg: &Expr| match arg {
            Expr::Star { qualifier, except } => Ok(self
                .star(qualifier, except)?
                .into_iter()
                .map(|column| (Some(column.name), column.value))
                .collect()),
            Expr::Name(all) if self.is_internal && all == &["$0"] => {
                let numbered = (1..).map_while(|position| self.column(&[format!("${position}")]).ok());
                Ok(numbered.map(|value| (None, value)).collect())
            }
            Expr::Name(_) | Expr::Attribute(..) | Expr::Alias(..) | Expr::Member(..) => {
                Ok(vec![(Some(super::name_of(arg)), self.bind(arg)?)])
            }
            _ => Ok(vec![(None, self.bind(arg)?)]),
        };
        args.iter().map(spread).flatten_ok().collect()
    }

    pub(super) fn star(&self, qualifier: &Path, except: &[Path]) -> Result<Vec<Attribute>> {
        let is_shown = |column: &&Attribute| {
            is_qualified(column, qualifier)
                && (!column.is_hidden || !qualifier.is_empty() && column.name != super::nodes::FILE_NAME)
        };
        let mut columns = Vec::from_iter(
            self.nearest_columns()
                .iter()
                .filter(is_shown)
                .map(|column| Attribute { is_hidden: false, ..column.clone() }),
        );
        let hidden = Vec::from_iter(self.nearest_columns().iter().filter(|own| own.is_hidden));
        columns.sort_by_cached_key(|column| !hidden.iter().any(|own| own.value == column.value));
        if columns.is_empty() && !qualifier.is_empty() {
            columns = self.members(&self.column(qualifier)?)?;
        }
        for path in except {
            let (unwanted, before) = (self.over(&columns).column(path)?, columns.len());
            columns.retain(|column| column.value != unwanted);
            if columns.len() == before {
                return Err(Error::unsupported("leaving a member of a struct out of *"));
            }
        }
        Ok(columns)
    }

    pub fn members(&self, value: &Typed) -> Result<Vec<Attribute>> {
        let Type::Struct(fields) = &value.ty else {
            return Err(invalid!(
                INVALID_USAGE_OF_STAR_OR_REGEX,
                "only a struct has members, and this is {}",
                value.ty.sql()
            ));
        };
        let member = |(index, field): (usize, &Field)| {
            self.kernel("_member", vec![value.clone(), Typed::int(index as i32)], field.ty.clone())
        };
        fields
            .iter()
            .enumerate()
            .map(member)
            .zip(fields)
            .map(|(value, field)| Ok(Attribute::new(&field.name, value?)))
            .collect()
    }

    pub fn member(&self, value: Typed, name: &str) -> Result<Typed> {
        let (kernel, fields) = match (&value.ty, value.ty.element()) {
            (Type::Map(..), _) => return self.call("_index", vec![value, Typed::string(name)]),
            (Type::Struct(fields), _) => ("_member", fields.clone()),
            (_, Some(Type::Struct(fields))) => ("_members", fields),
            (ty, _) => {
                return Err(invalid!(
                    INVALID_EXTRACT_BASE_FIELD_TYPE,
                    "{} has no members, so none is `{name}`",
                    ty.sql()
                ));
            }
        };
        let index = match fields.iter().positions(|field| same_name(&field.name, name)).at_most_one() {
            Ok(Some(index)) => index,
            Ok(None) => {
                return Err(invalid!(
                    FIELD_NOT_FOUND,
                    "there is no member `{name}`{}",
                    suggestion(name, fields.iter().map(|field| &*field.name))
                ));
            }
            Err(_) => {
                return Err(invalid!(AMBIGUOUS_REFERENCE_TO_FIELDS, "several members are called `{name}`"));
            }
        };
        let ty = fields[index].ty.clone();
        self.kernel(
            kernel,
            vec![value, Typed::int(index as i32)],
            if kernel == "_members" { Type::array(ty) } else { ty },
        )
    }

    pub fn structure(&self, members: impl IntoIterator<Item = (String, Typed)>) -> Result<Typed> {
        let (fields, values) =
            members.into_iter().map(|(name, value)| (Field::new(name, value.ty.clone()), value)).unzip();
        self.kernel("_struct", values, Type::Struct(fields))
    }

    pub fn case(&self, branches: Vec<(Typed, Typed)>, otherwise: Option<Typed>) -> Result<Typed> {
        let (tests, values): (Vec<_>, Vec<_>) = branches.into_iter().unzip();
        let values = Vec::from_iter(values.into_iter().chain(otherwise));
        let ty = self.common_type("CASE", &values)?;
        let mut values =
            values.into_iter().map(|value| self.convert(value, &ty).map(|value| Box::new(value.expr)));
        let branches = tests
            .into_iter()
            .zip(values.by_ref())
            .map(|(test, value)| Ok((Box::new(self.test(test)?), value?)));
        Ok(Typed {
            expr: Planned::Case(Case::new(
                None,
                branches.collect::<Result<_>>()?,
                values.next().transpose()?,
            )),
            ty,
        })
    }

    pub(super) fn common_type(&self, place: &str, values: &[Typed]) -> Result<Type> {
        // A string is converted last, so that it does not make the others look for a type between them.
        let types = values
            .iter()
            .map(|value| &value.ty)
            .sorted_by_key(|ty| (**ty == Type::String) == self.settings().is_ansi);
        let ty =
            types.into_iter().try_fold(Type::Null, |ty, next| common(&ty, next, self.settings().is_ansi));
        ty.ok_or_else(|| self.mismatch(place, values, "values of one type"))
    }

    /// A condition.
    pub(super) fn test(&self, value: Typed) -> Result<Planned> {
        match value.ty {
            Type::Boolean | Type::Null => Ok(self.convert(value, &Type::Boolean)?.expr),
            _ => Err(self.mismatch("a condition", &[value], "a BOOLEAN")),
        }
    }

    pub fn mismatch(&self, place: &str, values: &[Typed], wanted: &str) -> Error {
        let found = values.iter().map(|value| value.ty.sql()).dedup().take(12).join(", ");
        invalid!(DATATYPE_MISMATCH, "{place} takes {wanted}, and was given ({found})")
    }

    /// A cast that the statement does not spell out.
    pub fn convert(&self, value: Typed, to: &Type) -> Result<Typed> {
        if value.ty == *to { Ok(value) } else { self.context.binder().cast(value, to) }
    }

    pub fn cast(&self, value: Typed, to: &Type) -> Result<Typed> {
        let special =
            |text: &str| SPECIAL_TIMES.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim()));
        match &value.ty {
            from if from == to => Ok(value),
            from if !can_cast(from, to, self.mode != Mode::Legacy) => {
                Err(invalid!(DATATYPE_MISMATCH, "{} cannot be cast to {}", from.sql(), to.sql()))
            }
            _ if to.is_datetime()
                && let Some((_, text)) = value.as_string().and_then(special) =>
            {
                self.cast(self.expand(text, &[])?, to)
            }
            // DataFusion can move this kind to the other side of a comparison.
            from if from.is_integral()
                && to.is_integral()
                && from.digits() < to.digits()
                && value.as_literal().is_none() =>
            {
                Ok(Typed { expr: datafusion_expr::cast(value.expr, to.arrow()), ty: to.clone() })
            }
            _ => self.kernel("_cast", vec![value], to.clone()),
        }
    }

    /// Beside a decimal, a literal integer has only as many digits as it is written with.
    pub fn narrowed_beside(&self, value: Typed, other: &Type) -> Result<Typed> {
        match (value.as_integer(), other) {
            (Some(integer), Type::Decimal(..)) if value.ty != Type::Byte => {
                self.convert(value, &Type::Decimal(decimal::digits(integer.into()), 0))
            }
            _ => Ok(value),
        }
    }

    /// The value as it is compared, ordered and grouped.
    pub fn key(&self, value: Typed) -> Result<Typed> {
        match &value.ty {
            ty if ty.holds(&|ty| matches!(ty, Type::Map(..))) => {
                Err(Error::unsupported("comparing, ordering or grouping by maps"))
            }
            ty if ty.holds(&Type::is_floating) => self.call("_normal", vec![value]),
            _ => Ok(value),
        }
    }

    /// The value as a literal. It must not depend on any row.
    pub fn constant(&self, value: &Typed) -> Result<Typed> {
        if value.as_literal().is_some() {
            return Ok(value.clone());
        }
        if holds(&value.expr, super::lambda::is_captured) {
            return Err(invalid!(NON_FOLDABLE_INPUT, "a constant is needed here, and not {}", value.expr));
        }
        Ok(Typed::literal(Scalar::new(&value.expr, &[])?.constant()?, value.ty.clone()))
    }

    /// A call of DataFusion's kind. One that is constant is computed now, unless it fails, since it may never be reached.
    pub(super) fn planned_call(
        &self,
        function: Arc<datafusion_expr::ScalarUDF>,
        args: Vec<Typed>,
        ty: Type,
    ) -> Typed {
        let is_constant = args.iter().all(|arg| arg.as_literal().is_some());
        let call = Typed {
            expr: Planned::ScalarFunction(ScalarFunction::new_udf(
                function,
                args.into_iter().map(|arg| arg.expr).collect(),
            )),
            ty,
        };
        (is_constant && !call.expr.is_volatile_node())
            .then(|| self.constant(&call).ok())
            .flatten()
            .unwrap_or(call)
    }
}
