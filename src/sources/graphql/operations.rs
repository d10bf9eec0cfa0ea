//! A team's own operations: each is checked against the schema, and gets the fragments that it uses.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use apollo_compiler::ast::{
    Definition, Document, FragmentDefinition, InputValueDefinition, OperationDefinition, Selection,
    VariableDefinition,
};
use apollo_compiler::collections::IndexMap;
use apollo_compiler::parser::{SourceMap, SourceSpan};
use apollo_compiler::validation::Valid;
use apollo_compiler::{Node, Schema};

use super::tools::Draft;
use super::{Source, comments, descriptions};
use crate::catalog::operation::graphql::{MAX_DOCUMENT_BYTES, MAX_NESTING, Target, parse, problems};
use crate::catalog::{Notes, Skipped};

const MAX_REPORTED_PROBLEMS: usize = 3;

struct File<'a> {
    name: &'a str,
    document: Document,
    notes: HashMap<usize, String>,
}

impl File<'_> {
    fn note(&self, place: Option<SourceSpan>) -> Option<&str> {
        self.notes.get(&place?.offset()).map(String::as_str)
    }
}

/// Every fragment by its name, with the file that defines it.
type Fragments<'a> = HashMap<&'a str, Vec<(&'a File<'a>, &'a Node<FragmentDefinition>)>>;

pub(super) fn read(schema: &Schema, sources: &[Source], notes: &mut Notes) -> Vec<Draft> {
    let mut files = Vec::new();
    for Source { name, text } in sources {
        let commented = comments::read(text);
        match parse(&commented.text, name) {
            Ok(document) => files.push(File { name, document, notes: commented.notes }),
            Err(reason) => notes.skipped.push(Skipped { operation: name.clone(), reason }),
        }
    }
    let mut fragments = Fragments::new();
    for file in &files {
        for fragment in file.document.definitions.iter().filter_map(Definition::as_fragment_definition) {
            fragments.entry(&fragment.name).or_default().push((file, fragment));
        }
        if !file.document.definitions.iter().all(Definition::is_executable_definition) {
            notes.warnings.push(format!("{} defines types, which are read only from the schema.", file.name));
        }
    }
    let mut drafts = Vec::new();
    for file in &files {
        let operations = file.document.definitions.iter().filter_map(Definition::as_operation_definition);
        for operation in operations.filter(|operation| !operation.operation_type.is_subscription()) {
            let stem = Path::new(file.name).file_stem().unwrap_or_default().to_string_lossy();
            let name = operation.name.as_deref().unwrap_or(&stem).to_owned();
            match assemble(schema, file, operation, &fragments) {
                Ok(text) => drafts.push(draft(schema, file, operation, name, text)),
                Err(reason) => notes.skipped.push(Skipped { operation: name, reason }),
            }
        }
    }
    drafts
}

/// The text to send for `operation`, if it is valid.
fn assemble(
    schema: &Schema,
    file: &File<'_>,
    operation: &Node<OperationDefinition>,
    fragments: &Fragments<'_>,
) -> Result<String, String> {
    let mut gathering =
        Gathering { file, fragments, used: IndexMap::default(), sources: file.document.sources.clone() };
    gathering.visit(&operation.selection_set, 0)?;
    let used = gathering.used.values().map(|(fragment, _)| Definition::from((*fragment).clone()));
    let definitions = std::iter::once(operation.clone().into()).chain(used).collect();
    let document = Document { sources: gathering.sources, definitions };
    let text = document.serialize().no_indent().to_string();
    if text.len() > MAX_DOCUMENT_BYTES {
        return Err(format!("With its fragments it has more than {MAX_DOCUMENT_BYTES} bytes."));
    }
    match document.to_executable_validate(Valid::assume_valid_ref(schema)) {
        Ok(_) => Ok(text),
        Err(invalid) => {
            Err(problems(&invalid.errors).take(MAX_REPORTED_PROBLEMS).collect::<Vec<_>>().join("; "))
        }
    }
}

/// Follows an operation's fragment spreads. Its bound on depth keeps validation from overflowing the stack.
struct Gathering<'a> {
    file: &'a File<'a>,
    fragments: &'a Fragments<'a>,
    /// Each with how deep it is nested.
    used: IndexMap<&'a str, (&'a Node<FragmentDefinition>, usize)>,
    /// The files that they come from, so that a problem names its place.
    sources: SourceMap,
}

impl<'a> Gathering<'a> {
    /// Returns how deep `selections` are nested.
    fn visit(&mut self, selections: &'a [Selection], above: usize) -> Result<usize, String> {
        let too_deep =
            || format!("It is nested more than {MAX_NESTING} deep, or a fragment includes itself.");
        if above > MAX_NESTING {
            return Err(too_deep());
        }
        let mut depth = 0;
        for selection in selections {
            let below = match selection {
                Selection::Field(field) => self.visit(&field.selection_set, above + 1)?,
                Selection::InlineFragment(inline) => self.visit(&inline.selection_set, above + 1)?,
                Selection::FragmentSpread(spread) => self.spread(&spread.fragment_name, above + 1)?,
            };
            depth = depth.max(below + 1);
        }
        if above + depth > MAX_NESTING { Err(too_deep()) } else { Ok(depth) }
    }

    fn spread(&mut self, name: &'a str, above: usize) -> Result<usize, String> {
        if let Some((_, depth)) = self.used.get(name) {
            return Ok(*depth);
        }
        let (file, fragment) = self.find(name)?;
        let depth = self.visit(&fragment.selection_set, above)?;
        self.used.insert(name, (fragment, depth));
        Arc::make_mut(&mut self.sources).extend(file.document.sources.as_ref().clone());
        Ok(depth)
    }

    /// The operation's own file comes first.
    fn find(&self, name: &str) -> Result<(&'a File<'a>, &'a Node<FragmentDefinition>), String> {
        let all =
            self.fragments.get(name).ok_or_else(|| format!("No document defines the fragment {name}."))?;
        if let Some(own) = all.iter().find(|(file, _)| std::ptr::eq(*file, self.file)) {
            return Ok(*own);
        }
        let (file, fragment) = all[0];
        match all.iter().find(|(_, other)| *other != fragment) {
            Some((other, _)) => {
                Err(format!("{} and {} define the fragment {name} differently.", file.name, other.name))
            }
            None => Ok((file, fragment)),
        }
    }
}

/// What the document leaves undescribed is described as the schema describes the fields that it calls.
fn draft(
    schema: &Schema,
    file: &File<'_>,
    operation: &Node<OperationDefinition>,
    name: String,
    text: String,
) -> Draft {
    let root = schema.root_operation(operation.operation_type);
    let fields = operation.selection_set.iter().filter_map(Selection::as_field);
    let called: Vec<_> =
        fields.filter_map(|field| Some((field, schema.type_field(root?, &field.name).ok()?))).collect();
    let passed: HashMap<_, _> = called
        .iter()
        .flat_map(|(field, definition)| field.arguments.iter().map(move |argument| (argument, definition)))
        .filter_map(|(argument, definition)| {
            Some((
                argument.value.as_variable()?,
                definition.argument_by_name(&argument.name)?.description.clone()?,
            ))
        })
        .collect();
    let argument = |variable: &Node<VariableDefinition>| {
        Node::new(InputValueDefinition {
            description: file
                .note(variable.location())
                .map(Node::from)
                .or_else(|| passed.get(&variable.name).cloned()),
            name: variable.name.clone(),
            ty: variable.ty.clone(),
            default_value: variable.default_value.clone(),
            directives: Default::default(),
        })
    };
    let of_fields =
        || descriptions::lines(called.iter().filter_map(|(_, field)| field.description.as_deref()));
    Draft {
        name,
        description: file.note(operation.location()).map_or_else(of_fields, str::to_owned),
        kind: operation.operation_type,
        target: Target::Document(text),
        arguments: operation.variables.iter().map(argument).collect(),
        selection: None,
    }
}
