//! What names mean at one place in a statement.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use arrow::datatypes::Field;
use datafusion_common::tree_node::{Transformed, TreeNode};
use datafusion_expr::Expr;
use itertools::Itertools;

use super::calls::Modifiers;
use super::nodes::FILE_NAME;
use super::{Attribute, Relation, Typed};
use crate::error::{invalid, suggestion};
use crate::functions::kernel::Mode;
use crate::session::Settings;
use crate::syntax::tree::{self, Reference, Window};
use crate::types::same_name;
use crate::values::time;
use crate::{Error, Result, Session};

/// Functions that need no parentheses.
const BARE_FUNCTIONS: [&str; 6] =
    ["current_date", "current_timestamp", "current_user", "user", "session_user", "grouping__id"];

/// What holds for a whole statement.
pub struct Context<'a> {
    session: &'a Session,
    settings: Arc<Settings>,
    parameters: &'a [(String, tree::Expr)],
    has_used_parameters: Cell<bool>,
    now: i64,
}

/// Analyses the parts of a statement. It adds one layer of names to those of the binder around it.
#[derive(Clone)]
pub struct Binder<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) layer: Layer<'a>,
    pub(super) outer: Option<&'a Binder<'a>>,
    pub(super) mode: Mode,
    /// Whether it is in the body of one of our functions, and not in the user's text.
    pub(super) is_internal: bool,
    pub(super) is_in_aggregate: bool,
    pub(super) modifiers: Rc<Modifiers>,
}

#[derive(Clone, Copy)]
pub enum Layer<'a> {
    Columns(&'a [Attribute]),
    /// The items of a `SELECT`, as its `HAVING` and `ORDER BY` see them. An aggregate's arguments do not.
    Outputs(&'a [Attribute]),
    /// Columns beyond this belong to an outer query.
    Subquery,
    /// A view's name, and the database that was current when it was made. Nothing beyond this is seen.
    View(&'a [String], &'a str),
    /// The body of one of our functions starts here, and likewise sees nothing beyond.
    Body,
    Table(&'a str, &'a Relation),
    Windows(&'a [(String, Window)]),
}

impl<'a> Context<'a> {
    pub fn new(session: &'a Session, parameters: &'a [(String, tree::Expr)]) -> Self {
        Self {
            session,
            settings: session.settings(),
            parameters,
            has_used_parameters: Cell::new(false),
            now: time::now(),
        }
    }

    pub fn binder(&self) -> Binder<'_> {
        let mode = if self.settings.is_ansi { Mode::Ansi } else { Mode::Legacy };
        let (layer, modifiers) = (Layer::Columns(&[]), Rc::default());
        Binder {
            context: self,
            layer,
            outer: None,
            mode,
            is_internal: false,
            is_in_aggregate: false,
            modifiers,
        }
    }
}

impl<'a> Binder<'a> {
    pub(super) fn with(&'a self, layer: Layer<'a>) -> Self {
        Self { layer, outer: Some(self), ..self.clone() }
    }

    /// A binder that sees these columns.
    pub fn over(&'a self, columns: &'a [Attribute]) -> Self {
        self.with(Layer::Columns(columns))
    }

    pub fn session(&self) -> &Session {
        self.context.session
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    /// When the statement began.
    pub fn now(&self) -> i64 {
        self.context.now
    }

    pub fn leniently(&self) -> Self {
        Self { mode: Mode::Legacy, ..self.clone() }
    }

    pub fn strictly(&self) -> Self {
        Self { mode: if self.mode == Mode::Legacy { Mode::Ansi } else { self.mode }, ..self.clone() }
    }

    /// A name for a new column of a plan.
    pub fn fresh(&self, name: &str) -> String {
        let stem = name.chars().take_while(|letter| letter.is_alphanumeric() || *letter == '_').take(40);
        format!("{}#{}", String::from_iter(stem), self.session().next_id())
    }

    fn all_layers(&self) -> impl Iterator<Item = Layer<'a>> {
        std::iter::successors(Some(self), |binder| binder.outer).map(|binder| binder.layer)
    }

    fn layers(&self) -> impl Iterator<Item = Layer<'a>> {
        self.all_layers().take_while(|layer| !matches!(layer, Layer::View(..) | Layer::Body))
    }

    pub(super) fn is_in_view(&self, name: &[String]) -> bool {
        self.all_layers().any(|layer| matches!(layer, Layer::View(view, _) if view == name))
    }

    /// Where a table with no qualifier is looked for.
    pub(super) fn database(&self) -> String {
        let of_view = self.all_layers().find_map(|layer| {
            if let Layer::View(_, database) = layer { Some(database.to_owned()) } else { None }
        });
        of_view.unwrap_or_else(|| self.session().database())
    }

    pub(super) fn common_table(&self, name: &str) -> Option<&'a Relation> {
        self.layers().find_map(|layer| {
            if let Layer::Table(own, table) = layer { same_name(own, name).then_some(table) } else { None }
        })
    }

    pub(super) fn named_window(&self, name: &str) -> Result<&'a Window> {
        let mut windows =
            self.layers().flat_map(|layer| if let Layer::Windows(windows) = layer { windows } else { &[] });
        let found = windows.find(|(own, _)| same_name(own, name)).map(|(_, window)| window);
        found.ok_or_else(|| invalid!(MISSING_WINDOW_SPECIFICATION, "no WINDOW clause defines {name}"))
    }

    pub fn has_used_parameters(&self) -> bool {
        self.context.has_used_parameters.get()
    }

    pub(super) fn parameter(&self, name: &str) -> Result<&tree::Expr> {
        self.context.has_used_parameters.set(true);
        let found = self.context.parameters.iter().find(|(own, _)| own == name).map(|(_, value)| value);
        found.ok_or_else(|| invalid!(UNBOUND_SQL_PARAMETER, "the parameter {name} has no value"))
    }

    /// The columns that `*` means here.
    pub(super) fn nearest_columns(&self) -> &'a [Attribute] {
        self.layers()
            .find_map(|layer| if let Layer::Columns(columns) = layer { Some(columns) } else { None })
            .unwrap_or_default()
    }

    pub fn input_file_name(&self) -> Result<Typed> {
        let found =
            self.find(|columns| unique(FILE_NAME, columns.iter().filter(|column| column.name == FILE_NAME)))?;
        found.ok_or_else(|| Error::unsupported("input_file_name() outside the SELECT that reads the files"))
    }

    pub(super) fn attribute(&self, Reference { name, id, frame }: &Reference) -> Result<Typed> {
        let found = self.find(|columns| {
            let meant = columns
                .iter()
                .filter(|column| column.first_id() == Some(id) && same_name(&column.name, name));
            unique(
                name,
                meant.min_set_by_key(|column| (!column.sides.contains(frame), column.is_hidden)).into_iter(),
            )
        })?;
        found.ok_or_else(|| invalid!(MISSING_ATTRIBUTES, "the column `{name}` is of another DataFrame"))
    }

    /// A column, after as much of the path as is its qualifier, and then its members.
    pub(super) fn column(&self, path: &[String]) -> Result<Typed> {
        let found = self.find(|columns| {
            for at in (0..path.len().min(4)).rev() {
                let is_named = |column: &&Attribute| {
                    same_name(&column.name, &path[at]) && is_qualified(column, &path[..at])
                };
                let of = |is_hidden| {
                    unique(
                        &path[..=at].join("."),
                        columns.iter().filter(is_named).filter(|column| column.is_hidden == is_hidden),
                    )
                };
                if let Some(value) = of(false)?.map_or_else(|| of(true), |value| Ok(Some(value)))? {
                    return path[at + 1..]
                        .iter()
                        .try_fold(value, |value, name| self.member(value, name))
                        .map(Some);
                }
            }
            Ok(None)
        })?;
        match (found, path) {
            (Some(value), _) => Ok(value),
            (None, [name]) if BARE_FUNCTIONS.iter().any(|bare| same_name(bare, name)) => {
                self.call(&name.to_lowercase().replace("__", "_"), Vec::new())
            }
            (None, _) => {
                let hint = suggestion(
                    path.last().map_or("", String::as_str),
                    self.nearest_columns().iter().map(|column| &*column.name),
                );
                Err(invalid!(UNRESOLVED_COLUMN, "there is no column `{}`{hint}", path.join(".")))
            }
        }
    }

    /// What `look` finds in the innermost layer where it finds anything.
    fn find(&self, look: impl Fn(&[Attribute]) -> Result<Option<Typed>>) -> Result<Option<Typed>> {
        let mut depth = 0;
        for layer in self.layers() {
            let found = match layer {
                Layer::Columns(columns) => look(columns)?,
                Layer::Outputs(columns) if !self.is_in_aggregate => look(columns)?,
                Layer::Subquery => {
                    depth += 1;
                    None
                }
                _ => None,
            };
            match (found, depth) {
                (None, _) => {}
                (found, 0) => return Ok(found),
                (Some(value), 1) => {
                    return Ok(Some(Typed { expr: self.outer_reference(value.expr)?, ..value }));
                }
                _ => return Err(Error::unsupported("a reference to a query that is two levels out")),
            }
        }
        Ok(None)
    }

    /// The expression as a subquery sees it.
    pub(super) fn outer_reference(&self, expr: Expr) -> Result<Expr> {
        let columns = || {
            self.layers().flat_map(|layer| if let Layer::Columns(columns) = layer { columns } else { &[] })
        };
        let outward = expr.transform_up(|expr| match expr {
            Expr::Column(column)
                if let Some(known) = columns().find(|known| known.id() == Some(&column.name)) =>
            {
                Ok(Transformed::yes(Expr::OuterReferenceColumn(
                    Field::new("", known.value.ty.arrow(), true).into(),
                    column,
                )))
            }
            Expr::Column(_)
            | Expr::OuterReferenceColumn(..)
            | Expr::AggregateFunction(_)
            | Expr::WindowFunction(_) => Err(Error::unsupported(
                "a subquery that refers to an aggregate, a window or a query two levels out",
            )
            .into()),
            _ => Ok(Transformed::no(expr)),
        });
        Ok(outward?.data)
    }
}

pub fn is_qualified(column: &Attribute, qualifier: &[String]) -> bool {
    qualifier.len() <= column.qualifier.len()
        && qualifier.iter().rev().zip(column.qualifier.iter().rev()).all(|(a, b)| same_name(a, b))
}

fn unique<'a>(name: &str, candidates: impl Iterator<Item = &'a Attribute>) -> Result<Option<Typed>> {
    match candidates.map(|column| &column.value).all_equal_value() {
        Ok(value) => Ok(Some(value.clone())),
        Err(None) => Ok(None),
        Err(_) => Err(invalid!(
            AMBIGUOUS_REFERENCE,
            "`{name}` could be several columns; give each table an alias, and name the one you mean"
        )),
    }
}
