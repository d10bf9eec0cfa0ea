//! What a condition refers to.

use std::collections::BTreeSet;

use cel::common::ast::{EntryExpr, Expr, LiteralValue, operators};
use cel::{Env, IdedExpr};

#[derive(Debug, Default)]
pub struct References {
    /// Dotted paths, such as `args.items` or `user.roles`.
    pub read: BTreeSet<String>,
    /// The paths inside a `has(...)`.
    pub tested: BTreeSet<String>,
    functions: BTreeSet<String>,
    /// Of the expression's tree.
    pub(super) depth: usize,
    pub(super) has_loops: bool,
}

impl References {
    pub(super) fn of(expression: &IdedExpr) -> Self {
        let mut references = Self::default();
        references.visit(expression, &[], 0);
        references
    }

    /// The top-level arguments that it reads.
    pub fn arguments(&self) -> BTreeSet<&str> {
        self.read.iter().filter_map(|path| path.strip_prefix("args.")?.split('.').next()).collect()
    }

    /// `open` are the variables whose fields may have any name.
    pub fn check(&self, env: &Env, variables: &[&str], open: &[&str]) -> Result<(), String> {
        let is_known = |path: &&String| {
            let root = path.split('.').next().unwrap_or_default();
            variables.contains(&path.as_str())
                || open.contains(&root)
                || env.types().find_type(path).is_some()
        };
        if let Some(unknown) = self.read.iter().chain(&self.tested).find(|path| !is_known(path)) {
            return Err(format!("There is no `{unknown}`. The variables are {}.", variables.join(", ")));
        }
        let is_operator = |name: &str| !name.starts_with(char::is_alphabetic);
        match self.functions.iter().find(|name| !is_operator(name) && env.function(name).is_none()) {
            Some(unknown) => Err(format!("There is no function `{unknown}`.")),
            None => Ok(()),
        }
    }

    /// `bound` are the loop variables in scope.
    fn visit(&mut self, expression: &IdedExpr, bound: &[&str], above: usize) {
        let depth = above + 1;
        self.depth = self.depth.max(depth);
        if let Some(path) = path_of(expression) {
            self.depth = self.depth.max(above + path.split('.').count());
            if !bound.contains(&path.split('.').next().unwrap_or_default()) {
                let is_test = matches!(&expression.expr, Expr::Select(select) if select.test);
                if is_test { &mut self.tested } else { &mut self.read }.insert(path);
            }
            return;
        }
        match &expression.expr {
            Expr::Select(select) => self.visit(&select.operand, bound, depth),
            Expr::Call(call) => {
                self.functions.insert(call.func_name.clone());
                call.target
                    .as_deref()
                    .into_iter()
                    .chain(&call.args)
                    .for_each(|operand| self.visit(operand, bound, depth));
            }
            Expr::List(list) => list.elements.iter().for_each(|element| self.visit(element, bound, depth)),
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.visit(&entry.key, bound, depth);
                        self.visit(&entry.value, bound, depth);
                    }
                }
            }
            Expr::Struct(message) => {
                self.read.insert(format!("{}{{}}", message.type_name));
            }
            Expr::Comprehension(each) => {
                self.has_loops = true;
                self.visit(&each.iter_range, bound, depth);
                let inside = [bound, &[&each.iter_var, &each.accu_var]].concat();
                self.visit(&each.loop_step, &inside, depth);
            }
            _ => {}
        }
    }
}

/// `args.a.b` and `args["a"].b` alike.
fn path_of(expression: &IdedExpr) -> Option<String> {
    match &expression.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) => Some(format!("{}.{}", path_of(&select.operand)?, select.field)),
        Expr::Call(call) if call.func_name == operators::INDEX => match &call.args[..] {
            [operand, IdedExpr { expr: Expr::Literal(LiteralValue::String(key)), .. }] => {
                Some(format!("{}.{}", path_of(operand)?, key.inner()))
            }
            _ => None,
        },
        _ => None,
    }
}
