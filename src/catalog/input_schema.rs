//! A tool's JSON Schema. It is kept as text, since most tools are listed often and called never.

use std::borrow::Cow;
use std::collections::HashMap;

use jsonschema::{PatternOptions, Validator};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InputSchema(Box<RawValue>);

impl InputSchema {
    pub fn new(schema: &Value) -> Self {
        Self(serde_json::value::to_raw_value(schema).expect("a JSON value serializes"))
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// Fails only if the schema is nested more deeply than JSON may be.
    pub fn to_value(&self) -> serde_json::Result<Value> {
        serde_json::from_str(self.as_str())
    }

    /// Its top-level arguments. A schema that cannot be read has none.
    pub fn argument_names(&self) -> ArgumentNames {
        serde_json::from_str(self.as_str()).unwrap_or_default()
    }

    /// The one place that says how schemas are read: nothing is fetched, formats are hints, and patterns
    /// run in linear time.
    pub fn compile(schema: &Value) -> Result<Validator, String> {
        let options = jsonschema::options()
            .should_validate_formats(false)
            .with_pattern_options(PatternOptions::regex());
        options.build(schema).map_err(|error| error.to_string())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ArgumentNames {
    pub properties: HashMap<String, IgnoredAny>,
    pub required: Vec<String>,
}

impl PartialEq for InputSchema {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl JsonSchema for InputSchema {
    fn schema_name() -> Cow<'static, str> {
        "InputSchema".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object", "description": "A JSON Schema (2020-12) for the tool's arguments." })
    }
}
