//! A model's answer as a step's output.

use jsonschema::Validator;
use serde_json::Value;

use crate::catalog::InputSchema;
use crate::workflows::definition::Data;
use crate::workflows::runs::Stop;

const MAX_PROBLEMS: usize = 10;
const MAX_PROBLEM_CHARS: usize = 300;

pub(super) enum Expected<'a> {
    Text,
    Json(&'a Value, Box<Validator>),
}

impl<'a> Expected<'a> {
    pub fn new(schema: Option<&'a Value>) -> Result<Self, Stop> {
        let Some(schema) = schema else { return Ok(Self::Text) };
        let unusable = |problem| Stop::failed(format!("Its `output_schema` cannot be used: {problem}"));
        Ok(Self::Json(schema, InputSchema::compile(schema).map_err(unusable)?.into()))
    }

    pub fn instructions(&self) -> Option<String> {
        let Self::Json(schema, _) = self else { return None };
        Some(format!(
            "Your final reply is read by a program. It must be only JSON that fits this schema:\n{schema}"
        ))
    }

    /// The error is for the model and for people alike.
    pub fn read(&self, text: &str, cut_off: bool) -> Result<Data, String> {
        if cut_off {
            return Err("The reply was cut off at `max_output_tokens`, and must be shorter.".into());
        }
        let Self::Json(_, validator) = self else { return Ok(Data::new(text.trim().into())) };
        let value = json_in(text).map_err(|error| format!("The reply is not JSON: {error}."))?;
        let describe = |error: jsonschema::ValidationError<'_>| {
            let problem = format!("at ${}: {}", error.instance_path(), error.masked_with("the value"));
            format!("{problem:.MAX_PROBLEM_CHARS$}")
        };
        match validator.iter_errors(&value).take(MAX_PROBLEMS).map(describe).collect::<Vec<_>>().join("; ") {
            problems if problems.is_empty() => Ok(Data::new(value)),
            problems => Err(format!("The reply does not fit the schema: {problems}.")),
        }
    }
}

/// Models like to put JSON in a code fence, with a sentence before it.
fn json_in(text: &str) -> serde_json::Result<Value> {
    let fenced = text.split_once("```").and_then(|(_, rest)| rest.split_once('\n')?.1.rsplit_once("```"));
    serde_json::from_str(text).or_else(|error| serde_json::from_str(fenced.ok_or(error)?.0))
}
