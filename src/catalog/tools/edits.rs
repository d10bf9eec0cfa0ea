//! What people have changed about a tool. It is stored apart from the definition, so imports leave it be.

use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::catalog::operation::Operation;
use crate::catalog::schema_rules::{MAX_ARGUMENT_CHARS, is_argument_name, lacks_items, visit};
use crate::catalog::{Definition, InputSchema, MAX_DEFINITION_BYTES, MAX_DESCRIPTION_CHARS, names};
use crate::error::{Error, Result};

const DRAFT: &str = "https://json-schema.org/draft/2020-12/schema";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Edits {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<InputSchema>,
    /// OAuth scopes, separated by spaces. Empty for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    /// For a REST tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// For a REST tool, such as `/receipts/{id}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// For a GraphQL tool, such as `{ id name }`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,
    /// Whether a run may send a call again when it cannot tell what became of it. By default only a read is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub safe_to_repeat: Option<bool>,
}

impl Edits {
    pub(super) fn apply(&self, mut definition: Definition) -> Result<Definition> {
        let Self { description, input_schema, scope, method, path, selection, .. } = self.clone();
        let reshaped = input_schema.is_some() || method.is_some() || path.is_some();
        definition.description = description.unwrap_or(definition.description);
        definition.input_schema = input_schema.unwrap_or(definition.input_schema);
        definition.scope = scope.or(definition.scope).filter(|scope| !scope.trim().is_empty());
        match &mut definition.operation {
            Operation::Http(operation) if reshaped => {
                operation.method = method.as_deref().map_or(Ok(operation.method.clone()), parse_method)?;
                operation.path = path.unwrap_or(operation.path.clone());
                operation.rebind(&definition.input_schema.to_value()?);
            }
            Operation::Graphql(operation) if operation.selection.is_some() && selection.is_some() => {
                operation.selection = selection;
            }
            _ => {}
        }
        Ok(definition)
    }

    /// Checks that `definition` with these edits is a tool that clients accept and that can be called.
    pub(super) fn check(&self, definition: &Definition, name: &str) -> Result<()> {
        names::check(name)?;
        self.check_fit(&definition.operation)?;
        if let Some(schema) = &self.input_schema {
            check_schema(schema)?;
        }
        let edited = self.apply(definition.clone())?;
        if edited.description.trim().is_empty() || edited.description.chars().count() > MAX_DESCRIPTION_CHARS
        {
            return Err(Error::field(
                "description",
                format!("A description has 1 to {MAX_DESCRIPTION_CHARS} characters."),
            ));
        }
        if serde_json::to_string(&edited.listed(name))?.len() > MAX_DEFINITION_BYTES {
            return Err(Error::field(
                "inputSchema",
                format!("A tool's definition is at most {MAX_DEFINITION_BYTES} bytes."),
            ));
        }
        match &edited.operation {
            Operation::Http(operation) => operation.check(&edited.input_schema.to_value()?),
            Operation::Graphql(_) | Operation::Mcp(_) | Operation::Workflow(_) => Ok(()),
        }
    }

    fn check_fit(&self, operation: &Operation) -> Result<()> {
        if operation.as_http().is_none() && (self.method.is_some() || self.path.is_some()) {
            return Err(Error::field("method", "Only a REST tool has a method and a path."));
        }
        match (operation, &self.selection) {
            (Operation::Graphql(operation), Some(selection)) => operation.check_selection(selection),
            (_, Some(_)) => Err(Error::field("selection", "Only a GraphQL tool has a selection.")),
            (_, None) => Ok(()),
        }
    }
}

pub(super) fn parse_method(text: &str) -> Result<Method> {
    let method = text.to_ascii_uppercase().parse().ok().filter(|method| method != Method::CONNECT);
    method.ok_or_else(|| Error::field("method", "Give an HTTP method, such as GET or POST."))
}

pub(super) fn check_schema(schema: &InputSchema) -> Result<()> {
    let invalid =
        |problem: &str| Error::field("inputSchema", format!("The schema is not usable: {problem}."));
    let mut schema = schema.to_value().map_err(|error| invalid(&error.to_string()))?;
    if schema["type"] != "object"
        || ["oneOf", "anyOf", "allOf"].iter().any(|keyword| schema.get(keyword).is_some())
    {
        return Err(invalid(
            "clients need \"type\": \"object\" at its root, with no oneOf, anyOf or allOf there",
        ));
    }
    if schema
        .get("$schema")
        .is_some_and(|draft| draft.as_str().map(|uri| uri.trim_end_matches('#')) != Some(DRAFT))
    {
        return Err(invalid(
            "clients take only JSON Schema 2020-12, so write it in that and leave out \"$schema\"",
        ));
    }
    let mut arguments = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    if let Some(name) = arguments.find(|name| !is_argument_name(name)) {
        return Err(invalid(&format!(
            "clients reject the property \"{name:.100}\", so rename it with 1 to {MAX_ARGUMENT_CHARS} letters, digits, \
             dots, dashes or underscores"
        )));
    }
    let mut has_bare_array = false;
    visit(&mut schema, &mut |part| has_bare_array |= lacks_items(part));
    if has_bare_array {
        return Err(invalid(
            "clients reject an array without \"items\", so add them, or \"items\": {} for any",
        ));
    }
    InputSchema::compile(&schema).map(drop).map_err(|problem| invalid(&problem))
}
