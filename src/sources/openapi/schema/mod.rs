//! A description's schemas, as self-contained JSON Schema 2020-12.
//!
//! The gateway validates calls against the result, so wherever it differs from the original it is looser.
//! Each schema is converted once, into a [`Node`] that names its subschemas by id, and only when a tool
//! reaches it. A tool's own schema is then an `outline` of that graph, pieced together from ready text.

mod keywords;
mod members;
mod outline;
mod parts;
mod types;
mod xml;

use std::collections::{HashMap, HashSet};
use std::ptr;
use std::rc::Rc;

use serde_json::Value;

pub use self::members::Others;
use self::members::{Layout, Members};
pub use self::outline::{Argument, Outline, Root};
use self::parts::Parts;
pub use self::types::Types;
use super::description::{Reader, items, text};
use crate::catalog::Definition;

/// How far down unions of unions are looked into for their types.
const MAX_LOOK_AHEAD: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub struct Id(usize);

pub struct Schemas<'d> {
    reader: &'d Reader<'d>,
    /// By the addresses of the schemas that a node combines.
    ids: HashMap<Vec<*const Value>, Id>,
    nodes: Vec<Node<'d>>,
    patterns: keywords::Patterns<'d>,
}

pub struct Node<'d> {
    pub types: Types,
    pub description: String,
    parts: Parts<'d>,
    /// These three are members of a JSON object, as text, each with a comma before it.
    type_text: String,
    keyword_text: String,
    description_text: String,
    members: Option<Rc<Members<'d>>>,
    layout: Option<Rc<Layout>>,
}

impl Node<'_> {
    /// Whether a request has no place for it.
    fn is_output(&self) -> bool {
        self.parts.says("readOnly") || self.parts.all.iter().any(|part| **part == false)
    }

    /// Whether it is text that stands for bytes.
    pub fn is_encoded(&self) -> bool {
        self.parts.has("contentEncoding")
            || self.parts.each("format").any(|name| name == "byte" || name == "base64")
    }

    /// Whether the schema itself says that it can be left out.
    pub fn is_optional(&self) -> bool {
        self.parts.nullable || self.parts.has("default")
    }
}

impl<'d> Schemas<'d> {
    pub fn new(reader: &'d Reader<'d>) -> Self {
        Self { reader, ids: HashMap::new(), nodes: Vec::new(), patterns: HashMap::new() }
    }

    pub fn node(&self, id: Id) -> &Node<'d> {
        &self.nodes[id.0]
    }

    pub fn add(&mut self, schema: &'d Value) -> Id {
        self.combine(&[schema], 0)
    }

    /// The node for values that fit all of `schemas`.
    fn combine(&mut self, schemas: &[&'d Value], depth: usize) -> Id {
        let is_bare = |schema: &Value| schema.as_object().is_some_and(|keywords| keywords.len() == 1);
        let past_reference =
            |&schema| self.reader.target(schema).filter(|_| is_bare(schema)).unwrap_or(schema);
        let schemas: Vec<&Value> = schemas.iter().map(past_reference).collect();
        let key: Vec<_> = schemas.iter().copied().map(ptr::from_ref).collect();
        if let Some(&id) = self.ids.get(&key) {
            return id;
        }
        let node = self.convert(Parts::gather(self.reader, &schemas), depth);
        let id = Id(self.nodes.len());
        self.nodes.push(node);
        self.ids.insert(key, id);
        id
    }

    fn convert(&mut self, parts: Parts<'d>, depth: usize) -> Node<'d> {
        let mut types = self.types_of(&parts, depth);
        if types != Types::ANY && (parts.nullable || parts.each("enum").flat_map(items).any(Value::is_null)) {
            types = types | Types::NULL;
        }
        let keywords = keywords::convert(self.reader, &mut self.patterns, &parts, types);
        let description = parts.each("description").map(text).find(|text| !text.is_empty());
        let description = Definition::fit_description(description.unwrap_or_default(), "");
        self.reader.spend(parts.all.len(), description.len());
        Node {
            types,
            type_text: types.keyword().map(|keyword| member("type", &keyword)).unwrap_or_default(),
            keyword_text: keywords.iter().map(|(keyword, value)| member(keyword, value)).collect(),
            description_text: description_member(&description),
            description,
            parts,
            members: None,
            layout: None,
        }
    }

    /// Clients send a value of no stated type as a string, so one is worked out wherever it can be.
    fn types_of(&mut self, parts: &Parts<'d>, depth: usize) -> Types {
        let declared = parts.declared_types(self.reader);
        if let Some(union) = parts.unions.first() {
            // The branches know better: `type: object` often stands over a union of strings and lists.
            let of_branches = union.iter().try_fold(declared & Types::NULL, |all, branch| {
                let id = (depth < MAX_LOOK_AHEAD).then(|| self.combine(&[branch], depth + 1))?;
                Some(self.node(id).types).filter(|types| *types != Types::ANY).map(|types| all | types)
            });
            return of_branches.unwrap_or(declared);
        }
        match declared {
            Types::ANY if parts.has("properties") => Types::OBJECT,
            Types::ANY if parts.has("items") => Types::ARRAY,
            Types::ANY if parts.is_binary() => Types::STRING,
            Types::ANY => {
                let choices = parts.each("enum").flat_map(items).chain(parts.each("const"));
                choices.fold(Types::ANY, |all, choice| all | Types::of(choice))
            }
            declared => declared,
        }
    }

    /// Whether every string that fits, by itself or in a list, is a file.
    pub fn is_file(&mut self, id: Id) -> bool {
        let (mut waiting, mut seen) = (vec![id], HashSet::new());
        let mut found = false;
        while let Some(id) = waiting.pop().filter(|_| !self.reader.is_exhausted()) {
            self.reader.spend(1, 0);
            let node = self.node(id);
            if node.parts.is_file() {
                found = true;
            } else if node.parts.unions.is_empty() && node.types.has(Types::STRING) {
                return false;
            } else if seen.insert(id.0) {
                let members = self.members(id);
                waiting.extend(members.unions.iter().flatten().chain(&members.items));
            }
        }
        found
    }
}

fn member(keyword: &str, value: &Value) -> String {
    format!(r#","{keyword}":{value}"#)
}

fn description_member(description: &str) -> String {
    if description.is_empty() { String::new() } else { member("description", &description.into()) }
}
