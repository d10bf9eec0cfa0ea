//! Argument validation.
//!
//! Arguments are parsed once. What is checked, recorded and forwarded is that one value, never the
//! caller's text, so no trick of JSON can show the gateway one thing and the API another.

mod conform;
mod shape;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::access::Admitted;
use super::record::Record;
use super::subject::Subject;
use crate::activity::{Decision, Stage, Verdict};
use crate::catalog::operation::Operation;
use crate::catalog::{OfferedTool, Tool, View};
use crate::heavy;
use crate::json::Object;
use crate::masking::holds_placeholder;
use crate::sources::{Code, Failure};

const MAX_REPORTED_PROBLEMS: usize = 10;
const MAX_PROBLEM_BYTES: usize = 500;
const MASKED_VALUE: &str =
    "it holds the placeholder of a masked value, which would overwrite the real one; leave it out";

/// The proof that a caller may use a tool, and that these arguments fit it.
pub(super) struct Validated<'a> {
    admitted: Admitted<'a, OfferedTool>,
    arguments: Object,
    /// As in [`Subject`].
    pub run_tool: Option<&'a OfferedTool>,
}

impl<'a> Validated<'a> {
    pub fn subject(&self) -> Subject<'_> {
        let OfferedTool { tool, resource, guards, .. } = self.admitted.offered();
        Subject {
            caller: self.admitted.caller(),
            resource,
            tool: Some(tool),
            guards,
            arguments: &self.arguments,
            run_tool: self.run_tool,
        }
    }

    pub fn into_parts(self) -> (Admitted<'a, OfferedTool>, Object) {
        (self.admitted, self.arguments)
    }
}

struct Problem {
    /// The path to the value, such as `items.0.amount`. Empty for the arguments as a whole.
    argument: String,
    message: String,
}

pub(super) async fn validate<'a>(
    admitted: Admitted<'a, OfferedTool>,
    sent: Option<&RawValue>,
    view: &View,
    record: &mut Record<'_>,
) -> Result<Validated<'a>, Failure> {
    let tool = &admitted.offered().tool;
    let may_write_back = !view.guards.masks.is_empty() && !tool.definition.operation.is_safe();
    let (tool, sent) = (tool.clone(), sent.map(ToOwned::to_owned));
    let bytes = sent.as_ref().map_or(0, |sent| sent.get().len());
    let examine = move || {
        let arguments = check(&tool, sent.as_deref())?;
        if let Some((name, _)) = arguments.iter().find(|(_, value)| may_write_back && is_masked(value)) {
            return Err(refuse(vec![Problem { argument: name.clone(), message: MASKED_VALUE.into() }]));
        }
        Ok((serde_json::to_string(&arguments).map_err(crate::error::Error::from)?, arguments))
    };
    let checked = heavy::run(bytes, examine).await?;
    record.decide(Decision::new(
        Stage::Validation,
        if checked.is_ok() { Verdict::Allow } else { Verdict::Deny },
    ));
    let (json, arguments) = checked?;
    record.set_arguments(json).await;
    Ok(Validated { admitted, arguments, run_tool: None })
}

pub(super) fn check(tool: &Tool, sent: Option<&RawValue>) -> Result<Object, Failure> {
    let compiled = tool.compiled_schema().map_err(|problem| {
        Failure::new(
            Code::Unavailable,
            format!("This tool's schema cannot be used until an admin corrects it: {problem}"),
        )
    })?;
    let mut arguments = parse(sent)?;
    match &tool.definition.operation {
        Operation::Http(operation) => operation.omit_null_parameters(&mut arguments),
        Operation::Workflow(operation) => operation.make_inputs_text(&mut arguments),
        Operation::Graphql(_) | Operation::Mcp(_) => {}
    }
    let mut arguments = Value::Object(arguments);
    conform::conform(&mut arguments, &compiled.schema, &tool.definition.operation)
        .map_err(|problem| refuse(vec![problem]))?;
    if !compiled.validator.is_valid(&arguments) {
        let describe = |error: jsonschema::ValidationError<'_>| Problem {
            argument: error.instance_path().as_str().trim_start_matches('/').replace('/', "."),
            // Masked: the value may be a secret, and the caller has it anyway.
            message: error.masked_with("the value").to_string(),
        };
        return Err(refuse(
            compiled.validator.iter_errors(&arguments).take(MAX_REPORTED_PROBLEMS).map(describe).collect(),
        ));
    }
    Ok(arguments.as_object_mut().map(std::mem::take).unwrap_or_default())
}

fn is_masked(value: &Value) -> bool {
    match value {
        Value::String(text) => holds_placeholder(text),
        Value::Array(items) => items.iter().any(is_masked),
        Value::Object(fields) => {
            fields.iter().any(|(name, field)| holds_placeholder(name) || is_masked(field))
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => false,
    }
}

fn parse(sent: Option<&RawValue>) -> Result<Object, Failure> {
    let Some(sent) = sent else { return Ok(Object::new()) };
    serde_json::from_str(sent.get()).map_err(|error| {
        Failure::invalid_arguments(match error.classify() {
            serde_json::error::Category::Data => "The arguments must be a JSON object.".to_owned(),
            _ if error.to_string().starts_with("recursion limit") => {
                "The arguments are nested more than 127 deep.".into()
            }
            _ => format!("The arguments cannot be read: {error}."),
        })
    })
}

fn refuse(mut problems: Vec<Problem>) -> Failure {
    for text in problems.iter_mut().flat_map(|problem| [&mut problem.argument, &mut problem.message]) {
        text.truncate(text.floor_char_boundary(MAX_PROBLEM_BYTES));
    }
    let sentence = |problem: &Problem| match problem.argument.as_str() {
        "" => problem.message.clone(),
        argument => format!("{argument}: {}", problem.message),
    };
    let summary = problems.iter().map(sentence).collect::<Vec<_>>().join("; ");
    let details: Value = problems
        .iter()
        .map(|problem| json!({ "argument": problem.argument, "problem": problem.message }))
        .collect();
    Failure::invalid_arguments(format!("The arguments do not fit the tool. {summary}"))
        .with("problems", details)
}
