//! A node's subschemas: its properties, items and alternatives.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::parts::Parts;
use super::{Id, Node, Schemas, Types, member};
use crate::sources::openapi::description::entries;

/// Each of these admits properties that `properties` does not list.
const OPENING_KEYWORDS: [&str; 4] = ["patternProperties", "then", "else", "dependentSchemas"];
/// Some clients reject a list whose items are not described.
pub(super) const ANY_ITEMS: &str = r#","items":{}"#;

pub struct Members<'d> {
    /// Without the read-only ones.
    pub properties: Vec<(&'d str, Id)>,
    pub required: Vec<&'d str>,
    /// It has properties, and all are read-only.
    pub lists_only_output: bool,
    pub others: Others,
    pub(super) unions: Vec<Vec<Id>>,
    pub(super) items: Option<Id>,
    prefix_items: Vec<Id>,
}

/// What a schema says of properties that it does not list.
#[derive(Clone, Copy, PartialEq)]
pub enum Others {
    Unsaid,
    Refused,
    Allowed,
    Typed(Id),
}

impl<'d> Schemas<'d> {
    pub fn members(&mut self, id: Id) -> Rc<Members<'d>> {
        if let Some(members) = &self.node(id).members {
            return members.clone();
        }
        let parts = self.node(id).parts.clone();
        let members = Rc::new(self.find_members(&parts));
        self.nodes[id.0].members.insert(members).clone()
    }

    /// The properties that its branches list, and their branches in turn.
    pub fn properties_of_branches(&mut self, id: Id) -> Vec<(&'d str, Id)> {
        let mut properties = Vec::new();
        let mut waiting = self.members(id).unions.concat();
        let mut seen = HashSet::new();
        while let Some(branch) = waiting.pop().filter(|_| !self.reader.is_exhausted()) {
            if seen.insert(branch.0) {
                let members = self.members(branch);
                self.reader.spend(
                    1 + members.properties.len() + members.unions.iter().map(Vec::len).sum::<usize>(),
                    0,
                );
                properties.extend(&members.properties);
                waiting.extend(members.unions.iter().flatten());
            }
        }
        properties
    }

    fn find_members(&mut self, parts: &Parts<'d>) -> Members<'d> {
        let mut properties = Vec::new();
        let mut left_out = HashSet::new();
        for (name, schemas) in self.properties_of(parts) {
            let id = self.combine(&schemas, 0);
            if self.node(id).is_output() {
                left_out.insert(name);
            } else {
                properties.push((name, id));
            }
        }
        let mut others = self.others_of(parts, left_out.is_empty());
        let lists_only_output = properties.is_empty() && !left_out.is_empty();
        let unions = self.unions_of(parts, &mut left_out);
        let mut required = parts.required(self.reader);
        required.retain(|name| !name.is_empty() && left_out.insert(name));
        if others == Others::Refused {
            let listed: HashSet<&str> = properties.iter().map(|(name, _)| *name).collect();
            if required.extract_if(.., |name| !listed.contains(name)).count() > 0 {
                self.reader.warn("A schema requires a property that it also forbids, so neither is checked.");
                others = Others::Allowed;
            }
        }

        // Before 2020-12, a tuple was written as a list under `items`.
        let tuple = parts.each("prefixItems").chain(parts.each("items")).find_map(Value::as_array);
        let item_schemas: Vec<&Value> = parts.each("items").filter(|schema| schema.is_object()).collect();
        Members {
            properties,
            required,
            lists_only_output,
            others,
            unions,
            items: (!item_schemas.is_empty()).then(|| self.combine(&item_schemas, 0)),
            prefix_items: tuple.into_iter().flatten().map(|schema| self.add(schema)).collect(),
        }
    }

    /// One side of a union can require what the other makes read-only. A union that requires any of `read_only`
    /// is dropped, and what its branches make read-only is added.
    fn unions_of(&mut self, parts: &Parts<'d>, read_only: &mut HashSet<&'d str>) -> Vec<Vec<Id>> {
        let mut unions: Vec<Vec<Id>> =
            parts.unions.iter().map(|union| union.iter().map(|branch| self.add(branch)).collect()).collect();
        let requires_output = |branch: &Id| {
            self.node(*branch).parts.required(self.reader).iter().any(|name| read_only.contains(name))
        };
        unions.retain(|union| !union.iter().any(requires_output));
        if parts.has("required") {
            for branch in unions.concat() {
                for (name, schemas) in self.properties_of(&self.node(branch).parts) {
                    let id = self.combine(&schemas, 0);
                    read_only.extend(self.node(id).is_output().then_some(name));
                }
            }
        }
        unions
    }

    /// Each property, with what every part says of it.
    fn properties_of(&self, parts: &Parts<'d>) -> Vec<(&'d str, Vec<&'d Value>)> {
        let mut properties: Vec<(&str, Vec<&Value>)> = Vec::new();
        let mut positions = HashMap::new();
        let listed = parts.each("properties").flat_map(|listed| entries(self.reader.follow(listed)));
        for (name, schema) in listed.take_while(|_| !self.reader.is_exhausted()) {
            self.reader.spend(1, name.len());
            let position = *positions.entry(name).or_insert(properties.len());
            match properties.get_mut(position) {
                Some((_, schemas)) => schemas.push(schema),
                None => properties.push((name, vec![schema])),
            }
        }
        properties
    }

    fn others_of(&mut self, parts: &Parts<'d>, lists_all: bool) -> Others {
        // With no union beside it, a discriminator stands for subtypes that are described elsewhere.
        let has_subtypes = parts
            .all
            .iter()
            .find(|part| part.get("properties").is_some())
            .is_some_and(|part| part.get("discriminator").is_some() && parts.unions.is_empty());
        if parts.incomplete && parts.has("properties")
            || has_subtypes
            || OPENING_KEYWORDS.iter().any(|keyword| parts.has(keyword))
        {
            return Others::Allowed;
        }
        match parts.each("additionalProperties").chain(parts.each("unevaluatedProperties")).next() {
            // It would also refuse the read-only properties, and those of the branches.
            Some(Value::Bool(false)) if lists_all && parts.unions.is_empty() => Others::Refused,
            Some(Value::Bool(true)) => Others::Allowed,
            Some(schema @ Value::Object(_)) if lists_all && parts.unions.is_empty() => {
                Others::Typed(self.add(schema))
            }
            Some(Value::Object(_)) => Others::Allowed,
            _ => Others::Unsaid,
        }
    }

    pub(super) fn layout(&mut self, id: Id) -> Rc<Layout> {
        if let Some(layout) = &self.node(id).layout {
            return layout.clone();
        }
        let members = self.members(id);
        let mut layout = Layout::of(&members, self.node(id));
        layout.bytes =
            layout.text.len() + layout.holes.iter().map(|hole| self.bare_bytes(hole.id)).sum::<usize>();
        self.nodes[id.0].layout.insert(Rc::new(layout)).clone()
    }
}

/// Members as JSON text, with a hole for each subschema.
#[derive(Default)]
pub(super) struct Layout {
    pub text: String,
    pub holes: Vec<Hole>,
    /// How much of `text` comes before `additionalProperties`, which is last.
    pub others_start: usize,
    /// Its branches each describe only some of an object's properties, and so must not refuse the others.
    pub has_partial_branches: bool,
    /// With a bare schema in each hole.
    pub bytes: usize,
}

pub(super) struct Hole {
    pub at: usize,
    pub id: Id,
    /// It describes the same value as the schema around it.
    pub is_branch: bool,
}

impl Layout {
    fn of(members: &Members<'_>, node: &Node<'_>) -> Self {
        let mut layout = Self::default();
        if !members.properties.is_empty() {
            layout.add_properties(members.properties.iter().copied());
        }
        if !members.required.is_empty() {
            layout.text += &member("required", &members.required.as_slice().into());
        }
        if !members.prefix_items.is_empty() {
            layout.text += r#","prefixItems":["#;
            layout.add_list(&members.prefix_items, false);
            layout.text += "]";
        }
        match members.items {
            Some(id) => layout.add_hole(r#","items":"#, id, false),
            None if node.types.has(Types::ARRAY) => layout.text += ANY_ITEMS,
            None => {}
        }
        let is_nullable = node.parts.nullable || node.types.has(Types::NULL);
        layout.has_partial_branches = !members.properties.is_empty() || members.unions.len() > 1;
        for (at, union) in members.unions.iter().enumerate() {
            layout.text += [r#","anyOf":["#, r#","allOf":[{"anyOf":["#, r#"},{"anyOf":["#][at.min(2)];
            layout.add_list(union, true);
            layout.text += if is_nullable { r#",{"type":"null"}]"# } else { "]" };
        }
        if members.unions.len() > 1 {
            layout.text += "}]";
        }
        layout.add_others(members.others);
        layout
    }

    pub fn add_properties<'a>(&mut self, properties: impl Iterator<Item = (&'a str, Id)>) {
        self.text += r#","properties":{"#;
        for (at, (name, id)) in properties.enumerate() {
            self.add_hole(&format!("{}{}:", if at == 0 { "" } else { "," }, Value::from(name)), id, false);
        }
        self.text += "}";
    }

    pub fn add_others(&mut self, others: Others) {
        self.others_start = self.text.len();
        match others {
            Others::Unsaid => {}
            Others::Refused => self.text += r#","additionalProperties":false"#,
            Others::Allowed => self.text += r#","additionalProperties":true"#,
            Others::Typed(id) => self.add_hole(r#","additionalProperties":"#, id, false),
        }
    }

    fn add_list(&mut self, ids: &[Id], is_branch: bool) {
        for (at, &id) in ids.iter().enumerate() {
            self.add_hole(if at == 0 { "" } else { "," }, id, is_branch);
        }
    }

    fn add_hole(&mut self, before: &str, id: Id, is_branch: bool) {
        self.text += before;
        self.holes.push(Hole { at: self.text.len(), id, is_branch });
    }
}
