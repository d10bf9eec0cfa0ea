//! The inputs that a workflow declares, and how the ones given to a run are read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{MAX_DESCRIPTION_CHARS, check_length, within};
use crate::catalog::names;
use crate::error::{Error, Result};
use crate::store::text_enum;

text_enum! {
    pub enum InputType {
        String = "string",
        Number = "number",
        Boolean = "boolean",
        /// Any JSON value.
        Json = "json",
    }
}

/// A value that a run is given, and that its steps read as `input.<name>`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "WorkflowInput", extend("required" = ["name"]))]
pub struct Input {
    pub name: String,
    pub description: String,
    pub required: bool,
    /// What it is read as, also if it comes as text. Without a type it stays as it was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<InputType>,
    /// For a run that is not given it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

impl Input {
    /// `given` as a value of this input's type. MCP clients and the command line give every value as text.
    pub(super) fn read(&self, given: Value) -> Result<Value, String> {
        let Some(expected) = self.r#type else { return Ok(given) };
        let value = match (expected, given) {
            (InputType::String, text @ Value::String(_)) => Some(text),
            (InputType::String, other) => Some(other.to_string().into()),
            (_, Value::String(text)) => serde_json::from_str(&text).ok(),
            (_, other) => Some(other),
        };
        let (fits, kind): (fn(&Value) -> bool, _) = match expected {
            InputType::Number => (Value::is_number, "a number"),
            InputType::Boolean => (Value::is_boolean, "true or false"),
            InputType::String | InputType::Json => (|_| true, "JSON"),
        };
        value.filter(fits).ok_or_else(|| format!("The input `{}` must be {kind}.", self.name))
    }

    fn validate(&self, earlier: &[Self]) -> Result<()> {
        names::check(&self.name)?;
        if earlier.iter().any(|other| other.name.eq_ignore_ascii_case(&self.name)) {
            return Err(Error::field("name", format!("An earlier input is named `{}` too.", self.name)));
        }
        check_length("description", &self.description, MAX_DESCRIPTION_CHARS)?;
        match &self.default {
            Some(_) if self.required => {
                Err(Error::field("default", "A required input has no default. Choose one of the two."))
            }
            Some(default) => self.read(default.clone()).map(drop).map_err(|why| Error::field("default", why)),
            None => Ok(()),
        }
    }
}

pub(super) fn validate(inputs: &[Input]) -> Result<()> {
    inputs.iter().enumerate().try_for_each(|(at, input)| {
        input.validate(&inputs[..at]).map_err(|error| within(&format!("inputs[{at}]"), error))
    })
}
