//! Finds the row of the function tables that a call means, and builds what that row says.

use std::rc::Rc;

use datafusion_expr::expr::{AggregateFunction, NullTreatment};
use datafusion_expr::{Expr as Planned, lit};
use itertools::Itertools;

use super::scope::Layer;
use super::typed::{holds, is_aggregate, is_window};
use super::window::BoundWindow;
use super::{Attribute, Binder, Typed};
use crate::error::{invalid, suggestion};
use crate::functions::kernel::{Call, Lambda, Mode};
use crate::functions::signature::{Pattern, Signature, Variables};
use crate::functions::{self, Body, Kind, Overloads, REGISTRY, aggregator};
use crate::syntax::tree::{self, Expr};
use crate::syntax::{Parser, parse};
use crate::types::Type;
use crate::{Error, Result};

/// What follows the arguments of an aggregate or a window function. It holds for each one in the function's body.
#[derive(Clone, Default)]
pub struct Modifiers {
    pub is_distinct: bool,
    pub ignores_nulls: bool,
    pub filter: Option<Planned>,
    pub window: Option<BoundWindow>,
}

enum Argument<'a> {
    Value(Typed),
    Lambda(&'a [String], &'a Expr),
}

impl Binder<'_> {
    fn overloads(&self, name: &str) -> Result<&'static Overloads> {
        REGISTRY.get(name).filter(|_| self.is_internal || !name.starts_with('_')).ok_or_else(|| {
            invalid!(
                UNRESOLVED_ROUTINE,
                "the function {name} does not exist, or is not supported{}",
                suggestion(name, functions::names())
            )
        })
    }

    pub(super) fn bind_call(&self, call: &tree::Call, may_generate: bool) -> Result<Typed> {
        let (name, kind) = (&*call.name, self.overloads(&call.name)?.kind);
        let is_modified = call.is_distinct
            || call.ignores_nulls
            || call.filter.is_some()
            || call.over.is_some()
            || !call.within_group.is_empty();
        match kind {
            Kind::Generator if !may_generate => {
                return Err(invalid!(
                    UNSUPPORTED_GENERATOR,
                    "{name} makes rows, so it cannot stand inside an expression"
                ));
            }
            Kind::Window if call.over.is_none() => {
                return Err(invalid!(WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE, "{name} needs OVER"));
            }
            Kind::Aggregate | Kind::Window if !self.is_internal => {}
            _ if is_modified => {
                return Err(invalid!(
                    INVALID_SQL_SYNTAX,
                    "{name} is no aggregate or window function, so it takes only arguments"
                ));
            }
            _ => return self.call_with(self, name, &call.args, Vec::new()),
        }
        if call.is_distinct && call.over.is_some() {
            return Err(invalid!(
                DISTINCT_WINDOW_FUNCTION_UNSUPPORTED,
                "{name} cannot have both DISTINCT and OVER"
            ));
        }
        let inside = Self { is_in_aggregate: call.over.is_none(), ..self.clone() };
        let modifiers = Modifiers {
            is_distinct: call.is_distinct,
            ignores_nulls: call.ignores_nulls,
            filter: call.filter.as_ref().map(|test| inside.test(inside.bind(test)?)).transpose()?,
            window: call.over.as_ref().map(|window| self.window(window)).transpose()?,
        };
        let (inside, modified) = (
            Self { modifiers: Rc::new(modifiers.clone()), ..inside },
            Self { modifiers: Rc::new(modifiers), ..self.clone() },
        );
        match &call.within_group[..] {
            [] => modified.call_with(&inside, name, &call.args, Vec::new()),
            [key] if REGISTRY.contains_key(&*format!("_{name}_within")) => {
                let order = vec![
                    inside.bind(&key.value)?,
                    Typed::boolean(lit(!key.is_descending)),
                    Typed::boolean(lit(key.nulls_first)),
                ];
                modified.call_with(&inside, &format!("_{name}_within"), &call.args, order)
            }
            _ => Err(Error::unsupported(format!("{name} with this WITHIN GROUP"))),
        }
    }

    /// `inside` binds the arguments, which come after `leading`.
    fn call_with(&self, inside: &Binder, name: &str, args: &[Expr], leading: Vec<Typed>) -> Result<Typed> {
        if let Some(Body::Syntax(bind)) = REGISTRY.get(name).map(|overloads| &overloads.rows[0].body) {
            return bind(inside, args);
        }
        let mut all = Vec::from_iter(leading.into_iter().map(Argument::Value));
        for arg in args {
            match arg {
                Expr::Lambda(parameters, body) => all.push(Argument::Lambda(parameters, body)),
                _ => all.extend(
                    inside
                        .arguments(std::slice::from_ref(arg))?
                        .into_iter()
                        .map(|(_, value)| Argument::Value(value)),
                ),
            }
        }
        self.resolve(inside, name, all)
    }

    pub fn call(&self, name: &str, args: Vec<Typed>) -> Result<Typed> {
        self.resolve(self, name, args.into_iter().map(Argument::Value).collect())
    }

    fn resolve(&self, inside: &Binder, name: &str, args: Vec<Argument>) -> Result<Typed> {
        let internal = Self { is_internal: true, ..self.clone() };
        let (row, signature, mut variables) = self.choose(name, internal.overloads(name)?, &args)?;
        let defaults = signature.defaults(args.len()).unwrap_or_default();
        let mut args: Vec<Argument> = args;
        for default in &defaults {
            args.push(if let Expr::Lambda(parameters, body) = default {
                Argument::Lambda(parameters, body)
            } else {
                Argument::Value(internal.bind(default)?)
            });
        }
        let (mut values, mut lambdas) = (Vec::new(), Vec::new());
        for (arg, parameter) in args.into_iter().zip((0..).map_while(|index| signature.parameter(index))) {
            match (arg, &parameter.pattern) {
                (Argument::Value(value), pattern) => {
                    let value = match variables.resolve(pattern) {
                        // An interval keeps the units that it is written in.
                        Some(ty)
                            if !(ty.is_interval()
                                && value.ty.is_interval()
                                && matches!(pattern, Pattern::Exactly(_))) =>
                        {
                            self.convert(value, &ty)?
                        }
                        _ => value,
                    };
                    values.push(if parameter.is_constant { self.constant(&value)? } else { value });
                }
                (Argument::Lambda(names, body), Pattern::Lambda(inputs, output)) => {
                    lambdas.push(inside.lambda(names, body, inputs, output, &mut variables, &mut values)?);
                }
                _ => return Err(invalid!(INVALID_LAMBDA_FUNCTION_CALL, "{name} takes no lambda there")),
            }
        }
        match &REGISTRY[name].rows[row].body {
            Body::Kernel(_, rule) => {
                let ty = rule
                    .map(|rule| rule(&values))
                    .transpose()?
                    .or_else(|| variables.resolve(signature.returns.as_ref()?));
                self.instance(name, row, values, ty.unwrap_or(Type::Null), lambdas)
            }
            Body::Sql(text) => self.expand(text, &values),
            Body::Try(name) => Self { mode: Mode::Try, ..self.clone() }.call(name, values),
            Body::Bind(bind) => bind(self, values),
            Body::Syntax(_) => Err(Error::other(format!("{name} cannot be called with values"))),
        }
    }

    /// The row whose signature is nearest to the arguments, and of those the first.
    fn choose(
        &self,
        name: &str,
        overloads: &'static Overloads,
        args: &[Argument],
    ) -> Result<(usize, &'static Signature, Variables)> {
        let types = Vec::from_iter(
            args.iter().map(|arg| if let Argument::Value(value) = arg { Some(&value.ty) } else { None }),
        );
        let rated = overloads.signatures()?.iter().enumerate().filter_map(|(row, signature)| {
            Some((row, signature, signature.rate(&types, self.settings().is_ansi)?))
        });
        rated
            .min_by_key(|(.., (cost, _))| *cost)
            .map(|(row, signature, (_, variables))| (row, signature, variables))
            .ok_or_else(|| {
                let found = types.iter().map(|ty| ty.map_or("a lambda".into(), Type::sql)).join(", ");
                let wanted = overloads.rows.iter().map(|row| row.parameters()).join(" or ");
                invalid!(
                    DATATYPE_MISMATCH,
                    "{} takes {wanted}, and was given ({found})",
                    name.trim_start_matches('_')
                )
            })
    }

    /// SQL of our own, in which `$1` is the first of `args`.
    pub fn expand(&self, text: &str, args: &[Typed]) -> Result<Typed> {
        let named = |(value, position): (&Typed, _)| Attribute::new(format!("${position}"), value.clone());
        let args = Vec::from_iter(args.iter().zip(1..).map(named));
        let binder = Binder { is_internal: true, ..self.with(Layer::Body) };
        let bind = |text: &str| binder.over(&args).bind(&parse(text, Parser::expression)?);
        let pasted = bind(text)?;
        // A random argument is drawn once for each row, however often the text or a lambda in it uses the value.
        let is_redrawn = |arg: &&Attribute| {
            (text.matches(&arg.name).count() > 1 || text.contains("->")) && arg.value.expr.is_volatile()
        };
        let redrawn = Vec::from_iter(args.iter().filter(is_redrawn).map(|arg| &arg.name));
        // An aggregate's arguments are computed for every row, so their copies draw alike.
        if redrawn.is_empty() || holds(&pasted.expr, |expr| is_aggregate(expr) || is_window(expr)) {
            return Ok(pasted);
        }
        bind(&redrawn.iter().fold(text.to_owned(), |text, name| format!("_with({name}, `{name}` -> {text})")))
    }

    /// A call of the one kernel of this name, with no conversions.
    pub fn kernel(&self, name: &str, args: Vec<Typed>, returns: Type) -> Result<Typed> {
        self.instance(name, 0, args, returns, Vec::new())
    }

    fn instance(
        &self,
        name: &str,
        row: usize,
        args: Vec<Typed>,
        returns: Type,
        lambdas: Vec<Lambda>,
    ) -> Result<Typed> {
        let (types, zone) = (args.iter().map(|arg| arg.ty.clone()).collect(), self.settings().zone.clone());
        let call = Call {
            name: name.to_owned(),
            row,
            args: types,
            returns: returns.clone(),
            mode: self.mode,
            zone,
            lambdas,
        };
        Ok(self.planned_call(call.instantiate(0)?, args, returns))
    }

    fn modified(&self, change: impl FnOnce(&mut Modifiers)) -> Self {
        let mut modified = self.clone();
        change(Rc::make_mut(&mut modified.modifiers));
        modified
    }

    pub fn distinct(&self) -> Self {
        self.modified(|modifiers| modifiers.is_distinct = modifiers.window.is_none())
    }

    pub fn ignoring_nulls(&self) -> Self {
        self.modified(|modifiers| modifiers.ignores_nulls = true)
    }

    pub fn is_distinct(&self) -> bool {
        self.modifiers.is_distinct
    }

    pub fn ignores_nulls(&self) -> bool {
        self.modifiers.ignores_nulls
    }

    /// `first` or `last`, whose second argument says whether it passes over NULLs.
    pub fn at_edge(&self, name: &str, mut args: Vec<Typed>) -> Result<Typed> {
        let binder = if args.remove(1).expr == lit(true) { self.ignoring_nulls() } else { self.clone() };
        let is_plain_window = self.modifiers.window.is_some() && self.modifiers.filter.is_none();
        if is_plain_window {
            binder.windowed(name, args[0].ty.clone(), args)
        } else {
            binder.aggregate(name, args[0].ty.clone(), args)
        }
    }

    /// A call of one of the aggregates that accumulate.
    pub fn aggregate(&self, name: &str, ty: Type, mut args: Vec<Typed>) -> Result<Typed> {
        let Modifiers { is_distinct, ignores_nulls, filter, window } = (*self.modifiers).clone();
        if let Some(window) = window {
            return window.apply(aggregator(name)?.into(), args, ty, filter, ignores_nulls);
        }
        if args.iter().any(|arg| holds(&arg.expr, |expr| is_aggregate(expr) || is_window(expr))) {
            return Err(invalid!(
                NESTED_AGGREGATE_FUNCTION,
                "an aggregate cannot have another, or a window function, among its arguments"
            ));
        }
        let is_distinct = is_distinct && !matches!(name, "min" | "max");
        if is_distinct {
            args = args.into_iter().map(|arg| self.key(arg)).collect::<Result<_>>()?;
        }
        let (args, nulls) = (
            args.into_iter().map(|arg| arg.expr).collect(),
            ignores_nulls.then_some(NullTreatment::IgnoreNulls),
        );
        let call = AggregateFunction::new_udf(
            aggregator(name)?,
            args,
            is_distinct,
            filter.map(Box::new),
            Vec::new(),
            nulls,
        );
        Ok(Typed { expr: Planned::AggregateFunction(call), ty })
    }
}
