//! Turns each `args.a.b` into one variable of that name.
//!
//! CEL would otherwise join the parts and try each shorter name on every evaluation, which is most of
//! what a short condition costs.

use cel::IdedExpr;
use cel::common::ast::Expr;

use super::facts::VARIABLES;

pub(super) fn join(expression: &mut IdedExpr) {
    if let Some(path) = variable(expression) {
        expression.expr = Expr::Ident(path);
        return;
    }
    match &mut expression.expr {
        Expr::Select(select) => join(&mut select.operand),
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).for_each(join),
        // A loop's own variable may hide one of the call's, so its body is left as it is.
        Expr::Comprehension(each) => join(&mut each.iter_range),
        _ => {}
    }
}

fn variable(expression: &IdedExpr) -> Option<String> {
    let path = dotted(expression)?;
    (path.starts_with("args.") || path.starts_with("claims.") || VARIABLES.contains(&path.as_str()))
        .then_some(path)
}

fn dotted(expression: &IdedExpr) -> Option<String> {
    match &expression.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) if !select.test && !select.field.contains('.') => {
            Some(format!("{}.{}", dotted(&select.operand)?, select.field))
        }
        _ => None,
    }
}
