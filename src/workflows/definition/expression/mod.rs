//! The CEL in a workflow: `when`, `for_each`, and what is inside `{{ }}`.
//!
//! An expression is parsed once, and gives the same value whenever a run is replayed. What it gives is
//! data, and is never evaluated again.

mod data;
mod json;
mod scope;
mod template;

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use cel::common::ast::{CallExpr, Expr};
use cel::common::types::DYN_TYPE;
use cel::{Context, Deadline, Env, ExecutionError, IdedExpr};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::data::Data;
pub use self::scope::{Outputs, Scope};
pub use self::template::{Arguments, Template};
use crate::condition::{self, References};

const MAX_LOOP_TIME: Duration = Duration::from_secs(2);

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = condition::environment();
    env.add_overload(json::FUNCTION, json::FUNCTION, vec![DYN_TYPE], json::to_text)
        .expect("no other function has this name");
    Arc::new(env)
});

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Expression {
    text: String,
    #[serde(skip)]
    program: Arc<OnceLock<Result<Program, String>>>,
}

#[derive(Debug)]
struct Program {
    /// Gives the value as JSON text.
    tree: IdedExpr,
    references: References,
}

impl Expression {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), program: Arc::default() }
    }

    /// Without the braces that people put around a `when` out of habit.
    pub fn text(&self) -> &str {
        let text = self.text.trim();
        text.strip_prefix("{{").and_then(|inner| inner.strip_suffix("}}")).map_or(text, str::trim)
    }

    fn program(&self) -> Result<&Program, String> {
        let compile = || {
            let (tree, references) = condition::parse(&ENV, self.text())?;
            let call = CallExpr { func_name: json::FUNCTION.into(), target: None, args: vec![tree] };
            Ok(Program { tree: IdedExpr { id: 0, expr: Expr::Call(call) }, references })
        };
        self.program.get_or_init(compile).as_ref().map_err(String::clone)
    }

    /// The dotted paths that it reads or tests, such as `steps.fetch.total`.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let references = self.program().into_iter().map(|program| &program.references);
        references.flat_map(|found| found.read.iter().chain(&found.tested)).map(String::as_str)
    }

    /// The names of the steps that it reads. Publishing refuses an expression that does not name them.
    pub fn steps(&self) -> impl Iterator<Item = &str> {
        self.paths().filter_map(|path| member("steps", path))
    }

    /// The inputs that it reads without a `has()`.
    pub(super) fn needed_inputs(&self) -> impl Iterator<Item = &str> {
        self.program().into_iter().flat_map(|Program { references, .. }| {
            let is_tested = |name: &str| references.tested.contains(&format!("input.{name}"));
            references
                .read
                .iter()
                .filter_map(|path| member("input", path))
                .filter(move |name| !is_tested(name))
        })
    }

    /// Finds what would make it fail in every run.
    pub fn check(&self) -> Result<(), String> {
        if self.text().starts_with("{{") {
            return Err("Close it with `}}`. For plain braces, write {{ '{{' }}.".into());
        }
        self.program()?.references.check(&ENV, &scope::VARIABLES, &scope::DATA_VARIABLES)
    }

    /// None for what is absent: an optional input that was not given, or an empty CEL optional.
    pub fn evaluate(&self, scope: &Scope<'_>) -> Result<Option<Value>, String> {
        let failed = |why: &str| format!("`{:.200}` cannot be worked out: {why}.", self.text());
        let program = self.program().map_err(|problem| failed(&problem))?;
        let deadline = Deadline::after(MAX_LOOP_TIME);
        let mut context = Context::with_env(ENV.clone());
        context.set_variable_resolver(scope);
        context.set_interrupt(&deadline);
        match context.resolve(&program.tree) {
            Ok(cel::Value::String(json)) => {
                serde_json::from_str(&json).map(Some).map_err(|_| failed("its value is nested too deeply"))
            }
            Ok(_) => Ok(None),
            Err(ExecutionError::NoSuchKey(key)) if self.is_only_input(&key) => Ok(None),
            Err(ExecutionError::FunctionError { function, message }) if function == json::FUNCTION => {
                Err(failed(&message))
            }
            Err(error) => Err(failed(&condition::explain(&error, self.text()))),
        }
    }

    fn is_only_input(&self, name: &str) -> bool {
        let text = self.text();
        text.strip_prefix("input.") == Some(name)
            || text.strip_prefix("input[").is_some_and(|key| key.trim_matches(['"', '\'', ']']) == name)
    }

    /// For `when`.
    pub fn holds(&self, scope: &Scope<'_>) -> Result<bool, String> {
        let value = self.evaluate(scope)?.unwrap_or(Value::Bool(false));
        value.as_bool().ok_or_else(|| format!("`{:.200}` is neither true nor false.", self.text()))
    }

    /// For `for_each`. The null of a skipped step has no items.
    pub fn items(&self, scope: &Scope<'_>, max_items: u32) -> Result<Vec<Data>, String> {
        match self.evaluate(scope)?.unwrap_or_default() {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) if items.len() <= max_items as usize => {
                Ok(items.into_iter().map(Data::new).collect())
            }
            Value::Array(items) => Err(format!(
                "`{:.200}` has {} items, and this step allows {max_items}. Raise its `max_items`.",
                self.text(),
                items.len()
            )),
            _ => Err(format!("`{:.200}` is not a list.", self.text())),
        }
    }
}

/// `b` of the path `a.b.c`, if `variable` is `a`.
pub(super) fn member<'a>(variable: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(variable)?.strip_prefix('.')?.split('.').next()
}
