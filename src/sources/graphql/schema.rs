//! Reads a schema from SDL or an introspection result.
//!
//! Only a syntax error refuses one. Real schemas break GraphQL's other rules and their servers run all the same.

use std::collections::BTreeSet;

use apollo_compiler::schema::{ExtendedType, ScalarType};
use apollo_compiler::{Name, Schema};
use apollo_parser::{Lexer, TokenKind};
use serde::de::IgnoredAny;

use super::introspection::{self, Saved};
use super::{Source, scalars};
use crate::catalog::operation::graphql::{parse, problems};
use crate::error::{Error, Result};

const KEYWORDS: [&str; 12] = [
    "schema",
    "type",
    "interface",
    "union",
    "enum",
    "input",
    "scalar",
    "directive",
    "extend",
    "query",
    "mutation",
    "fragment",
];

/// Whether `text` is a GraphQL schema (SDL or introspection JSON) rather than an OpenAPI description.
pub fn is_schema(text: &str) -> bool {
    let text = text.trim_start_matches('\u{feff}');
    if is_json(text) {
        // One that is broken counts, so that its error is the one reported.
        let is_result = |saved: Saved<IgnoredAny>| saved.schema().is_some();
        return text.contains("\"__schema\"") && serde_json::from_str(text).map_or(true, is_result);
    }
    let is_prose = |kind| matches!(kind, TokenKind::Whitespace | TokenKind::Comment | TokenKind::StringValue);
    let mut tokens = Lexer::new(text).map_while(Result::ok).filter(|token| !is_prose(token.kind()));
    // In YAML a colon follows the first word.
    tokens.next().is_some_and(|first| KEYWORDS.contains(&first.data()))
        && tokens.next().is_some_and(|second| second.kind() != TokenKind::Colon)
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

pub(super) fn read(source: &Source, warnings: &mut Vec<String>) -> Result<Schema> {
    let document =
        if is_json(&source.text) { introspection::read(source) } else { parse(&source.text, &source.name) };
    let document =
        document.map_err(|problem| Error::invalid(format!("Cannot read the GraphQL schema. {problem}.")))?;
    let builder = Schema::builder().adopt_orphan_extensions().ignore_builtin_redefinitions();
    let mut schema = builder.add_ast(&document).build().unwrap_or_else(|flawed| {
        warnings.extend(problems(&flawed.errors).map(|problem| format!("{problem}. That part is ignored.")));
        flawed.partial
    });
    if !schema.schema_definition.iter_root_operations().any(|(_, root)| schema.get_object(root).is_some()) {
        return Err(Error::invalid(format!(
            "{} has no Query or Mutation type. Give the API's schema as `spec`, and documents as `operations`.",
            source.name
        )));
    }
    for name in undefined_types(&schema) {
        // Some frameworks, such as AppSync, leave their own scalars undeclared.
        if scalars::is_known(&name) {
            let scalar = ScalarType { description: None, name: name.clone(), directives: Default::default() };
            schema.types.insert(name, scalar.into());
        } else {
            warnings.push(format!(
                "The type {name} is not defined. An argument of it takes any value, and nothing is selected from it."
            ));
        }
    }
    Ok(schema)
}

fn undefined_types(schema: &Schema) -> BTreeSet<Name> {
    let mut used = Vec::new();
    for definition in schema.types.values() {
        for field in super::selection::fields(definition) {
            used.push(&field.ty);
            used.extend(field.arguments.iter().map(|argument| &*argument.ty));
        }
        if let ExtendedType::InputObject(input) = definition {
            used.extend(input.fields.values().map(|field| &*field.ty));
        }
    }
    let names = used.into_iter().map(|ty| ty.inner_named_type());
    names.filter(|name| !schema.types.contains_key(*name)).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::is_schema;

    #[test]
    fn a_schema_is_told_from_an_openapi_description() {
        let schemas = [
            "type Query { a: Int }",
            "\u{feff}# Generated\r\n\"\"\"The API: all of it\"\"\" schema { query: Root }",
            "directive @key on OBJECT",
            r#" {"__schema": {"types": []}}"#,
            r#"{"extensions": {}, "data": {"__schema": {}}}"#,
        ];
        let others = [
            "",
            "# A comment\nopenapi: 3.1.0",
            "---\nswagger: '2.0'",
            "\"openapi\": \"3.0.0\"",
            "type: object",
            r#"{"openapi": "3.1.0", "components": {"schemas": {"__schema": {}}}}"#,
        ];
        assert_eq!(schemas.map(is_schema), [true; 5]);
        assert_eq!(others.map(is_schema), [false; 6]);
    }
}
