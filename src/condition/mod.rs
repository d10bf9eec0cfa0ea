//! Conditions on a call, written in CEL.

mod facts;
mod json;
mod matches;
mod paths;
mod references;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, OnceLock};

use cel::common::types::CelBool;
use cel::{Context, Env, ExecutionError, IdedExpr, RuntimeOptions, Value};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

pub use self::facts::{Facts, ToolFacts, WorkflowFacts};
pub use self::json::Conversion;
pub use self::references::References;
use crate::error::{Error, Result};

const MAX_BYTES: usize = 4096;
/// Evaluation recurses, on a worker's stack.
const MAX_DEPTH: usize = 32;
/// Enough for the parser to recurse once for each of `MAX_BYTES`. Only the part that is used takes memory.
const PARSER_STACK_BYTES: usize = 512 << 20;
/// Of all the loops of one evaluation together, since callers choose how long the lists are.
const MAX_ITERATIONS: u64 = 100_000;

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(environment()));

/// The functions and limits of all CEL in Toolgate.
pub fn environment() -> Env {
    let mut env = Env::stdlib();
    env.set_options(RuntimeOptions::default().with_max_iterations(MAX_ITERATIONS));
    cel::extensions::strings(&mut env)
        .and_then(|()| cel::extensions::network(&mut env))
        .expect("the libraries do not clash");
    matches::declare(&mut env);
    env
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Condition {
    text: String,
    #[serde(skip)]
    program: Arc<OnceLock<Result<Program, String>>>,
}

#[derive(Debug)]
struct Program {
    expression: IdedExpr,
    has_loops: bool,
}

impl Program {
    /// None if the result is not a boolean.
    fn run(&self, scope: &Scope<'_>) -> Result<Option<bool>, ExecutionError> {
        // `resolve` sets up the limits on loops, which costs as much as a short condition does.
        if self.has_loops {
            return Ok(if let Value::Bool(holds) = scope.0.resolve(&self.expression)? {
                Some(holds)
            } else {
                None
            });
        }
        Ok(Value::resolve_val(&self.expression, &scope.0)?
            .downcast_ref::<CelBool>()
            .map(|holds| *holds.inner()))
    }
}

impl Condition {
    fn program(&self) -> Result<&Program, String> {
        self.program.get_or_init(|| compile(&self.text)).as_ref().map_err(String::clone)
    }

    /// Compiles it now, so that no call has to. A condition that does not compile says so when it is evaluated.
    pub fn prepare(&self) {
        self.program().ok();
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn references(&self) -> References {
        self.program().map(|program| References::of(&program.expression)).unwrap_or_default()
    }

    /// Finds what would make it fail on every call.
    pub fn validate(&self) -> Result<()> {
        let invalid =
            |problem: String| Error::field("when", format!("The condition is not usable. {problem}"));
        let program = self.program().map_err(invalid)?;
        self.references().check(&ENV, &facts::VARIABLES, &["args", "claims"]).map_err(invalid)?;
        match Facts::sample(|facts| program.run(&Scope::new(facts))) {
            Ok(Some(_)) => Ok(()),
            Ok(None) => Err(invalid("It must come out as true or false.".into())),
            Err(error @ (ExecutionError::NoSuchOverload(_) | ExecutionError::FunctionError { .. })) => {
                Err(invalid(format!("{error}.")))
            }
            // The sample has no arguments and no claims.
            Err(_) => Ok(()),
        }
    }

    /// The error says why it cannot be evaluated, and quotes no value.
    pub fn evaluate(&self, scope: &Scope<'_>) -> Result<bool, String> {
        let holds = self.program()?.run(scope).map_err(|error| explain(&error, &self.text))?;
        holds.ok_or_else(|| "it is neither true nor false".into())
    }
}

/// Why the expression `text` failed. It quotes no value.
pub fn explain(error: &ExecutionError, text: &str) -> String {
    match error {
        ExecutionError::NoSuchKey(key) if text.contains(key.as_str()) => format!("`{key}` is missing"),
        ExecutionError::UndeclaredReference(name) => match name.strip_prefix("args.") {
            Some(argument) => format!("`{argument}` is missing"),
            None => format!("`{name}` is not known for this call"),
        },
        ExecutionError::NoSuchOverload(_) | ExecutionError::IterationBudgetExceeded { .. } => {
            error.to_string()
        }
        ExecutionError::Interrupted => "its loops take too long for these arguments".into(),
        ExecutionError::IndexOutOfBounds(_) => "a list has no element at that index".into(),
        ExecutionError::UnsupportedBinaryOperator(operator, left, right) => {
            format!(
                "it cannot {operator} {} and {}; convert one to the other's type",
                left.type_of(),
                right.type_of()
            )
        }
        _ => "a value is missing, or is not of the kind that it expects".into(),
    }
}

fn compile(text: &str) -> Result<Program, String> {
    let (mut expression, References { has_loops, .. }) = parse(&ENV, text)?;
    paths::join(&mut expression);
    Ok(Program { expression, has_loops })
}

/// Refuses what is too long or too deep to evaluate safely.
pub fn parse(env: &Env, text: &str) -> Result<(IdedExpr, References), String> {
    if text.len() > MAX_BYTES {
        return Err(format!("It is longer than {MAX_BYTES} bytes."));
    }
    let parse = || {
        let parsed = env.compile(text).map_err(|errors| format!("{:.500}", errors.to_string()))?;
        let references = References::of(parsed.expression());
        if references.depth > MAX_DEPTH {
            return Err(format!("It is nested, or chains operators, more than {MAX_DEPTH} deep."));
        }
        Ok((parsed.expression().clone(), references))
    };
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES).spawn_scoped(scope, parse);
        parser
            .map_err(|error| error.to_string())?
            .join()
            .unwrap_or_else(|_| Err("It cannot be parsed.".into()))
    })
}

/// The facts of one call, ready for any number of conditions.
pub struct Scope<'a>(Context<'a, 'a>);

impl<'a> Scope<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        let mut context = Context::with_env(ENV.clone());
        context.set_variable_resolver(facts);
        context.set_interrupt(&facts.workspace.deadline);
        Self(context)
    }
}

impl JsonSchema for Condition {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Condition".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
