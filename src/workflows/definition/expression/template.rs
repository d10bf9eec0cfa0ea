//! Text with `{{ }}` placeholders, and arguments that are made of such text.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use super::json::MAX_VALUE_BYTES;
use super::{Expression, Scope};
use crate::json::Object;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
#[schemars(inline)]
pub struct Template {
    text: String,
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Placeholder(Expression),
}

impl From<String> for Template {
    /// A `{{` that is never closed stays in its expression, which then says that it cannot be parsed.
    fn from(text: String) -> Self {
        let (mut parts, mut rest) = (Vec::new(), text.as_str());
        while !rest.is_empty() {
            let (before, from_braces) = rest.split_at(rest.find("{{").unwrap_or(rest.len()));
            let (placeholder, after) = from_braces.split_at(placeholder_length(from_braces));
            parts.extend((!before.is_empty()).then(|| Part::Text(before.to_owned())));
            parts.extend((!placeholder.is_empty()).then(|| Part::Placeholder(Expression::new(placeholder))));
            rest = after;
        }
        Self { text, parts }
    }
}

impl From<Template> for String {
    fn from(template: Template) -> Self {
        template.text
    }
}

/// Up to the brace that closes the first, passing over those in CEL's strings.
fn placeholder_length(text: &str) -> usize {
    let (mut depth, mut quote) = (0, None);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => drop(bytes.next()),
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') if depth == 1 => return at + 1,
            (None, b'}') => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

impl Template {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.parts.iter().filter_map(|part| match part {
            Part::Placeholder(expression) => Some(expression),
            Part::Text(_) => None,
        })
    }

    /// If it is one placeholder and nothing else.
    pub fn sole_expression(&self) -> Option<&Expression> {
        self.expressions().next().filter(|_| self.parts.len() == 1)
    }

    /// A template that is one placeholder keeps its value's type, and is None if that is absent.
    pub fn render(&self, scope: &Scope<'_>) -> Result<Option<Value>, String> {
        match self.sole_expression() {
            Some(expression) => expression.evaluate(scope),
            None => self.render_text(scope, |_, text| text).map(|text| Some(text.into())),
        }
    }

    /// `show` gets each placeholder and its value as text (JSON, unless it is text), and returns what to put there.
    pub fn render_text(
        &self,
        scope: &Scope<'_>,
        mut show: impl FnMut(&Expression, String) -> String,
    ) -> Result<String, String> {
        let mut rendered = String::new();
        for part in &self.parts {
            match part {
                Part::Text(text) => rendered += text,
                Part::Placeholder(expression) => match expression.evaluate(scope)? {
                    Some(Value::String(text)) => rendered += &show(expression, text),
                    Some(other) => rendered += &show(expression, other.to_string()),
                    None => {}
                },
            }
            if rendered.len() > MAX_VALUE_BYTES {
                return Err(format!("A text is larger than {} MiB once filled in.", MAX_VALUE_BYTES >> 20));
            }
        }
        Ok(rendered)
    }
}

/// JSON in which each text is a template. Names of fields are not.
#[derive(Clone, Debug)]
pub enum Arguments {
    Fields(Vec<(String, Arguments)>),
    List(Vec<Arguments>),
    Text(Template),
    Fixed(Value),
}

impl Default for Arguments {
    fn default() -> Self {
        Self::Fields(Vec::new())
    }
}

impl From<Value> for Arguments {
    fn from(value: Value) -> Self {
        match value {
            Value::Object(fields) => {
                Self::Fields(fields.into_iter().map(|(name, value)| (name, value.into())).collect())
            }
            Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::String(text) => Self::Text(text.into()),
            other => Self::Fixed(other),
        }
    }
}

impl Arguments {
    /// The arguments of a call. A field or an element whose value is absent is left out.
    pub fn render(&self, scope: &Scope<'_>) -> Result<Object, String> {
        match self.value(scope)? {
            Some(Value::Object(arguments)) => Ok(arguments),
            _ => Err("A tool's arguments must come out as an object.".into()),
        }
    }

    fn value(&self, scope: &Scope<'_>) -> Result<Option<Value>, String> {
        match self {
            Self::Fields(fields) => fields
                .iter()
                .filter_map(|(name, field)| {
                    Some(field.value(scope).transpose()?.map(|it| (name.clone(), it)))
                })
                .collect::<Result<Object, _>>()
                .map(|fields| Some(fields.into())),
            Self::List(items) => items
                .iter()
                .filter_map(|item| item.value(scope).transpose())
                .collect::<Result<_, _>>()
                .map(Some),
            Self::Text(template) => template.render(scope),
            Self::Fixed(value) => Ok(Some(value.clone())),
        }
    }

    /// Adds its expressions to `found`, each with its path, which starts with `path`.
    pub(crate) fn collect<'a>(&'a self, path: String, found: &mut Vec<(String, &'a Expression)>) {
        match self {
            Self::Fields(fields) => {
                fields.iter().for_each(|(name, field)| field.collect(format!("{path}.{name:.100}"), found));
            }
            Self::List(items) => {
                items.iter().enumerate().for_each(|(at, item)| item.collect(format!("{path}[{at}]"), found));
            }
            Self::Text(template) => found.extend(template.expressions().map(|inner| (path.clone(), inner))),
            Self::Fixed(_) => {}
        }
    }
}

impl<'de> Deserialize<'de> for Arguments {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Value::deserialize(input)? {
            whole @ (Value::Object(_) | Value::String(_)) => Ok(whole.into()),
            _ => Err(de::Error::custom("give named arguments, or one placeholder that holds them all")),
        }
    }
}

impl Serialize for Arguments {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fields(fields) => output.collect_map(fields.iter().map(|(name, field)| (name, field))),
            Self::List(items) => items.serialize(output),
            Self::Text(template) => template.text.serialize(output),
            Self::Fixed(value) => value.serialize(output),
        }
    }
}

impl JsonSchema for Arguments {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Arguments".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "object", "additionalProperties": true }, { "type": "string" }] })
    }
}
