use datafusion_common::Column;
use datafusion_common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion_expr::Expr as Planned;

use super::{Attribute, Binder, Typed};
use crate::Result;
use crate::error::invalid;
use crate::functions::kernel::Lambda;
use crate::functions::signature::{Pattern, Variables};
use crate::operators::Scalar;
use crate::syntax::tree::Expr;
use crate::types::Type;

/// Whether only the plan around an expression can give this part of it a value.
pub fn is_captured(expr: &Planned) -> bool {
    use Planned::*;
    matches!(
        expr,
        Column(_)
            | OuterReferenceColumn(..)
            | AggregateFunction(_)
            | WindowFunction(_)
            | ScalarSubquery(_)
            | Exists(_)
    )
}

impl Binder<'_> {
    /// What the body captures is added to `args`, so that the plan sees those as the call's own arguments.
    pub(super) fn lambda(
        &self,
        names: &[String],
        body: &Expr,
        inputs: &[Pattern],
        output: &Pattern,
        variables: &mut Variables,
        args: &mut Vec<Typed>,
    ) -> Result<Lambda> {
        let types =
            Vec::from_iter(inputs.iter().map(|pattern| variables.resolve(pattern).unwrap_or(Type::Null)));
        let least = types.len() - usize::from(matches!(inputs, [_, Pattern::Exactly(Type::Int)]));
        if !(least..=types.len()).contains(&names.len()) {
            return Err(invalid!(
                INVALID_LAMBDA_FUNCTION_CALL,
                "the lambda has {} parameters, and needs {least}",
                names.len()
            ));
        }
        let mut columns = Vec::from_iter(types.iter().map(|_| Column::new_unqualified(self.fresh(""))));
        let parameter = |((name, column), ty): ((&String, &Column), &Type)| {
            Attribute::new(name, Typed::column(&column.name, ty.clone()))
        };
        let body =
            self.over(&Vec::from_iter(names.iter().zip(&columns).zip(&types).map(parameter))).bind(body)?;
        variables.learn(output, &body.ty);
        let body = match variables.resolve(output) {
            Some(ty) if crate::types::coercion::common(&body.ty, &ty, false).as_ref() == Some(&ty) => {
                self.convert(body, &ty)?
            }
            ty => {
                return Err(self.mismatch(
                    "this function",
                    &[body],
                    &format!("a lambda that gives {}", ty.unwrap_or(Type::Null).sql()),
                ));
            }
        };
        let first = args.len();
        let body = body.expr.transform_down(|expr| {
            if !is_captured(&expr) || expr.try_as_col().is_some_and(|column| columns.contains(column)) {
                return Ok(Transformed::no(expr));
            }
            // Only its layout matters, and the kernel sees that.
            args.push(Typed { expr, ty: Type::Null });
            let column = columns.push_mut(Column::new_unqualified(self.fresh("")));
            Ok(Transformed::new(Planned::Column(column.clone()), true, TreeNodeRecursion::Jump))
        })?;
        Ok(Lambda {
            parameters: types,
            captures: first..args.len(),
            body: Scalar::new(&body.data, &columns)?,
        })
    }
}
