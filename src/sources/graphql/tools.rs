//! Turns a schema's fields and a team's operations into tools.

use std::collections::HashMap;

use apollo_compiler::ast::{FieldDefinition, InputValueDefinition, OperationType};
use apollo_compiler::{Node, Schema};
use serde_json::json;

use super::descriptions::{describe, lines};
use super::input::{self, Inputs};
use super::selection::{self, Selections};
use super::{Source, operations, schema};
use crate::catalog::operation::graphql::{Target, Variable};
use crate::catalog::operation::{GraphqlOperation, Operation};
use crate::catalog::{Definition, Discovery, InputSchema, MAX_DEFINITION_BYTES, Notes, Skipped, names};
use crate::error::Result;
use crate::json::Object;

const MAX_WARNINGS: usize = 100;

/// A tool before it has a unique name and an input schema.
pub(super) struct Draft {
    pub name: String,
    pub description: String,
    pub kind: OperationType,
    pub target: Target,
    pub arguments: Vec<Node<InputValueDefinition>>,
    pub selection: Option<String>,
}

/// `read_only` only words a warning. The catalog is what leaves mutations out.
pub(super) fn convert(source: &Source, documents: &[Source], read_only: bool) -> Result<Discovery> {
    let mut notes = Notes::default();
    let schema = schema::read(source, &mut notes.warnings)?;
    let mut drafts = root_fields(&schema, &mut notes.warnings);
    let own = operations::read(&schema, documents, &mut notes);
    for mutation in own.iter().filter(|draft| read_only && draft.kind.is_mutation()) {
        notes
            .warnings
            .push(format!("{} is a mutation, which a read-only resource does not offer.", mutation.name));
    }
    drafts.extend(own);
    make_names_unique(&mut drafts);

    let inputs = Inputs::new(&schema);
    let mut scratch = vec![0; MAX_DEFINITION_BYTES];
    let mut tools = Vec::with_capacity(drafts.len());
    for draft in drafts {
        let (mut tool, arguments) = draft.into_definition();
        let taken = serde_json::to_string(&tool.listed(&"n".repeat(names::MAX_CHARS)))?.len();
        let Some(fitted) = inputs.fit(&arguments, &mut scratch[taken..]) else {
            let reason =
                format!("Its {} arguments do not fit in {MAX_DEFINITION_BYTES} bytes.", arguments.len());
            notes.skipped.push(Skipped { operation: tool.name, reason });
            continue;
        };
        if fitted.shortened {
            notes.warnings.push(format!("The arguments of {} are too large to describe in full.", tool.name));
        }
        if inputs.need_upload(&arguments) {
            notes.warnings.push(format!(
                "{} requires an Upload, and Toolgate cannot send files to GraphQL.",
                tool.name
            ));
        }
        tool.input_schema = fitted.schema;
        tools.push(tool);
    }
    if notes.warnings.len() > MAX_WARNINGS {
        let more = notes.warnings.drain(MAX_WARNINGS..).count();
        notes.warnings.push(format!("There are {more} more warnings."));
    }
    Ok(Discovery { tools, notes })
}

fn root_fields(schema: &Schema, warnings: &mut Vec<String>) -> Vec<Draft> {
    let mut selections = Selections::new(schema);
    let mut drafts = Vec::new();
    for kind in [OperationType::Query, OperationType::Mutation] {
        let root = schema.root_operation(kind).and_then(|root| schema.types.get(root));
        for field in root.into_iter().flat_map(selection::fields) {
            let is_paged =
                selection::takes(field, "first") && selections.is_connection(field.ty.inner_named_type());
            let paging = if is_paged { "Results come in pages: give a page size in `first`." } else { "" };
            let description = describe(&field.description, &field.directives);
            let selection = if kind.is_mutation() && groups_mutations(schema, &selections, field) {
                warnings.push(format!(
                    "{} only groups other mutations, so its tool runs none. Write operations for those.",
                    field.name
                ));
                Some("{ __typename }".into())
            } else {
                selections.of(field)
            };
            drafts.push(Draft {
                name: field.name.to_string(),
                description: lines([&description, paging]),
                kind,
                target: Target::Field(field.name.to_string()),
                arguments: field.arguments.clone(),
                selection,
            });
        }
    }
    drafts
}

/// As in `users: UserMutations`, where to select a field is to run it.
fn groups_mutations(schema: &Schema, selections: &Selections<'_>, field: &FieldDefinition) -> bool {
    let name = field.ty.inner_named_type();
    let Some(returned) = schema.get_object(name) else { return false };
    // Graphene names a payload after its mutation, but a payload's fields take no arguments.
    let acts = || returned.fields.values().any(|field| !field.arguments.is_empty());
    selections.is_group(name)
        || name.ends_with("Mutations")
        || schema.root_operation(OperationType::Mutation) == Some(name)
        || (name.contains("Mutation") && acts())
        || (field.arguments.is_empty() && !returned.fields.contains_key("id") && acts())
}

/// Queries come first and a team's operations last, so adding a document renames no field's tool.
fn make_names_unique(drafts: &mut [Draft]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for draft in drafts {
        let uses = uses.entry(draft.name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        // No GraphQL name has a dash.
        match (&draft.target, *uses) {
            (_, 1) => {}
            (Target::Field(_), _) => draft.name += "-mutation",
            (Target::Document(_), nth) => draft.name += &format!("-{nth}"),
        }
    }
}

impl Draft {
    /// The tool with an empty input schema, and the arguments that belong in it.
    fn into_definition(self) -> (Definition, Vec<Node<InputValueDefinition>>) {
        let Self { name, description, kind, target, arguments, selection } = self;
        let variable = |argument: &Node<InputValueDefinition>| Variable {
            argument: input::argument_name(&argument.name),
            name: argument.name.to_string(),
            ty: argument.ty.to_string(),
        };
        let variables = arguments.iter().map(variable).collect();
        let own_name = match &target {
            Target::Field(field) => field,
            Target::Document(_) => &name,
        };
        let fallback = format!("Runs the GraphQL {kind} {own_name}.");
        let definition = Definition {
            description: Definition::fit_description(&description, &fallback),
            name,
            input_schema: InputSchema::new(&json!({})),
            scope: None,
            extra: Object::new(),
            opt_in: false,
            operation: Operation::Graphql(GraphqlOperation {
                mutation: kind.is_mutation(),
                target,
                variables,
                selection,
            }),
        };
        (definition, arguments)
    }
}
