//! One query or mutation of a GraphQL API. No argument's value is ever part of its document.

use apollo_compiler::Node;
use apollo_compiler::ast::{Argument, Definition, DirectiveList, Document, Selection, Value};
use apollo_compiler::diagnostic::ToCliReport;
use apollo_compiler::parser::Parser;
use apollo_compiler::validation::DiagnosticList;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// Of selections, lists and values, in a schema or a document.
pub const MAX_NESTING: usize = 64;
/// For a selection, and for a team's operation with its fragments.
pub const MAX_DOCUMENT_BYTES: usize = 256 * 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GraphqlOperation {
    pub mutation: bool,
    pub target: Target,
    pub variables: Vec<Variable>,
    /// What is asked of the result, which an admin can replace. None for a scalar or a team's own document.
    pub selection: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    /// The field of this name on the query or mutation type. Each variable is named after its argument.
    Field(String),
    /// A team's own operation, with the fragments that it uses.
    Document(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// The tool's argument that holds its value.
    pub argument: String,
    pub name: String,
    /// As GraphQL writes it, such as `[ID!]!`.
    #[serde(rename = "type")]
    pub ty: String,
}

impl GraphqlOperation {
    /// Whether `selection` can stand in for this operation's own.
    ///
    /// It must be one selection set and nothing more, so that it cannot reach beyond the tool's field.
    pub fn check_selection(&self, selection: &str) -> Result<()> {
        match self.target {
            Target::Document(_) => {
                Err("This tool comes from an operation document. Edit that instead.".into())
            }
            Target::Field(_) if self.selection.is_none() => {
                Err("This tool returns a scalar, which has no fields to select.".into())
            }
            Target::Field(_) => check_selection_set(selection),
        }
        .map_err(|problem| Error::field("selection", problem))
    }
}

fn check_selection_set(text: &str) -> Result<(), String> {
    if text.len() > MAX_DOCUMENT_BYTES {
        return Err(format!("A selection has at most {MAX_DOCUMENT_BYTES} bytes."));
    }
    let advice = "Give one selection set in braces, such as { id name }.";
    // Only a query without a name or variables opens with a brace.
    if !text.trim_start().starts_with('{') {
        return Err(advice.into());
    }
    let document = parse(text, "selection").map_err(|problem| format!("{problem}. {advice}"))?;
    match &document.definitions[..] {
        [Definition::OperationDefinition(only)] if stands_alone(&only.selection_set) => Ok(()),
        [_] => Err("A selection cannot use variables or named fragments. An operation document can.".into()),
        _ => Err(advice.into()),
    }
}

fn stands_alone(selections: &[Selection]) -> bool {
    fn is_constant(value: &Value) -> bool {
        match value {
            Value::List(items) => items.iter().all(|item| is_constant(item)),
            Value::Object(fields) => fields.iter().all(|(_, field)| is_constant(field)),
            value => value.as_variable().is_none(),
        }
    }
    let constant =
        |arguments: &[Node<Argument>]| arguments.iter().all(|argument| is_constant(&argument.value));
    let plain =
        |directives: &DirectiveList| directives.iter().all(|directive| constant(&directive.arguments));
    selections.iter().all(|selection| match selection {
        Selection::Field(field) => {
            constant(&field.arguments) && plain(&field.directives) && stands_alone(&field.selection_set)
        }
        Selection::InlineFragment(inline) => plain(&inline.directives) && stands_alone(&inline.selection_set),
        Selection::FragmentSpread(_) => false,
    })
}

/// Reads any GraphQL text. The error is its first mistake, with `name` and the place.
pub fn parse(text: &str, name: &str) -> Result<Document, String> {
    let mut parser = Parser::new().recursion_limit(MAX_NESTING);
    parser.parse_ast(text, name).map_err(|invalid| match parser.recursion_reached() {
        ..=MAX_NESTING => problems(&invalid.errors).next().unwrap_or_default(),
        _ => format!("{name} is nested more than {MAX_NESTING} deep"),
    })
}

/// Each as `file:line:column: message`.
pub fn problems(errors: &DiagnosticList) -> impl Iterator<Item = String> {
    errors.iter().map(|problem| {
        let file = problem.error.location().and_then(|span| problem.sources.get(&span.file_id()));
        match file.zip(problem.line_column_range()) {
            Some((file, place)) => format!("{}:{:?}: {}", file.path().display(), place.start, problem.error),
            None => problem.error.to_string(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selection_is_exactly_one_selection_set() {
        let accepted = [
            "{ id }",
            "\r\n{ id ... on Dog { name } posts(first: 3, where: { tag: [\"$a }\"] }) { id } } # mine",
        ];
        for text in accepted {
            assert_eq!(check_selection_set(text), Ok(()), "{text}");
        }
        let deep = "{ a ".repeat(10_000) + &"}".repeat(10_000);
        let refused = [
            "",
            "id name",
            "{}",
            "{ id",
            "{ id } }",
            "{ id } deleteAll { id }",
            "{ id } } mutation Other { deleteAll",
            "{ id } { name }",
            "query { id }",
            "(id: 2) { id }",
            "{ ...Parts } fragment Parts on Dog { id }",
            "{ ...Parts }",
            "{ posts(where: { tag: [$tag] }) { id } }",
            "{ ... @skip(if: $short) { id } }",
            &deep,
        ];
        for text in refused {
            assert!(check_selection_set(text).is_err(), "{text}");
        }
    }
}
