//! One tool's input schema: the graph of nodes written out as a tree, within a size.
//!
//! Every place starts bare, with only its type, and gains detail while there is room: first the arguments'
//! descriptions, then constraints and subschemas from the top down, then the other descriptions. So the work
//! follows the size of the result, however the graph recurses or multiplies.

use std::rc::Rc;

use serde_json::Value;

use super::members::{ANY_ITEMS, Layout};
use super::{Id, Others, Schemas, Types, description_member, member};
use crate::catalog::Definition;

/// In subschemas. Each is at most four levels of JSON.
const MAX_DEPTH: usize = 20;

pub struct Argument {
    pub name: String,
    pub schema: Id,
    pub description: String,
    pub required: bool,
}

pub struct Root<'a> {
    pub arguments: &'a [Argument],
    pub others: Others,
    /// The value of `dependentRequired`.
    pub dependencies: Option<Value>,
}

pub struct Outline {
    /// The root, then each level in turn.
    places: Vec<Place>,
    /// Of the arguments, as members.
    descriptions: Vec<String>,
    /// No less than the length of the text.
    pub bytes: usize,
    /// Something was left out for want of room.
    pub is_cut: bool,
}

#[derive(Default)]
struct Place {
    /// None for the root.
    id: Option<Id>,
    parent: usize,
    depth: usize,
    is_partial: bool,
    has_keywords: bool,
    has_description: bool,
    /// With the place that fills its first hole.
    layout: Option<(Rc<Layout>, usize)>,
}

impl Schemas<'_> {
    pub(super) fn bare_bytes(&self, id: Id) -> usize {
        let node = self.node(id);
        "{}".len() + node.type_text.len() + if node.types.has(Types::ARRAY) { ANY_ITEMS.len() } else { 0 }
    }
}

impl Outline {
    const ROOT_TYPE: &str = r#","type":"object""#;

    /// The least that a tool can have: each argument's name and type.
    pub fn new(schemas: &Schemas<'_>, root: Root<'_>) -> Self {
        let mut layout = Layout::default();
        layout
            .add_properties(root.arguments.iter().map(|argument| (argument.name.as_str(), argument.schema)));
        let required = root.arguments.iter().filter(|argument| argument.required);
        let required: Vec<&str> = required.map(|argument| argument.name.as_str()).collect();
        if !required.is_empty() {
            layout.text += &member("required", &required.into());
        }
        layout.text.extend(root.dependencies.map(|dependencies| member("dependentRequired", &dependencies)));
        layout.add_others(root.others);

        let bare: usize = layout.holes.iter().map(|hole| schemas.bare_bytes(hole.id)).sum();
        let describe =
            |argument: &Argument| description_member(&Definition::fit_description(&argument.description, ""));
        let mut outline = Self {
            places: vec![Place::default()],
            descriptions: root.arguments.iter().map(describe).collect(),
            bytes: "{}".len() + Self::ROOT_TYPE.len() + layout.text.len() + bare,
            is_cut: false,
        };
        outline.open(0, Rc::new(layout));
        outline
    }

    pub fn grow(&mut self, schemas: &mut Schemas<'_>, max_bytes: usize) {
        let arguments = self.descriptions.len();
        for at in 1..=arguments {
            self.places[at].has_description = self.take(self.descriptions[at - 1].len(), max_bytes);
        }
        let mut at = 1;
        while let Some(id) = self.places.get(at).and_then(|place| place.id) {
            self.places[at].has_keywords = self.take(schemas.node(id).keyword_text.len(), max_bytes);
            if !self.recurs(at) && !schemas.reader.is_exhausted() {
                let layout = schemas.layout(id);
                if self.places[at].depth == MAX_DEPTH {
                    self.is_cut |= !layout.holes.is_empty();
                } else if self.take(layout.bytes, max_bytes) {
                    self.open(at, layout);
                }
            }
            at += 1;
        }
        for at in arguments + 1..self.places.len() {
            let bytes = self.places[at].id.map_or(0, |id| schemas.node(id).description_text.len());
            self.places[at].has_description = self.take(bytes, max_bytes);
        }
    }

    fn take(&mut self, bytes: usize, max_bytes: usize) -> bool {
        let fits = bytes == 0 || self.bytes + bytes <= max_bytes;
        self.bytes += if fits { bytes } else { 0 };
        self.is_cut |= !fits;
        fits
    }

    fn open(&mut self, parent: usize, layout: Rc<Layout>) {
        let (first, depth) = (self.places.len(), self.places[parent].depth + 1);
        let branches_are_partial = layout.has_partial_branches || self.places[parent].is_partial;
        for hole in &layout.holes {
            let is_partial = hole.is_branch && branches_are_partial;
            self.places.push(Place { id: Some(hole.id), parent, depth, is_partial, ..Place::default() });
        }
        self.places[parent].layout = Some((layout, first));
    }

    /// Whether the same schema is already written out around this place.
    fn recurs(&self, at: usize) -> bool {
        let around = |place: &&Place| place.id.map(|_| &self.places[place.parent]);
        let mut places = std::iter::successors(Some(&self.places[at]), around).skip(1);
        places.any(|place| place.id == self.places[at].id)
    }

    pub fn to_json(&self, schemas: &Schemas<'_>) -> String {
        let mut json = String::with_capacity(self.bytes);
        self.write(schemas, 0, &mut json);
        json
    }

    fn write(&self, schemas: &Schemas<'_>, at: usize, json: &mut String) {
        let (place, start) = (&self.places[at], json.len());
        let node = place.id.map(|id| schemas.node(id));
        *json += node.map_or(Self::ROOT_TYPE, |node| &node.type_text);
        if let Some(node) = node {
            if place.has_description {
                *json += self.descriptions.get(at - 1).unwrap_or(&node.description_text);
            }
            if place.has_keywords {
                *json += &node.keyword_text;
            }
            if place.layout.is_none() && node.types.has(Types::ARRAY) {
                *json += ANY_ITEMS;
            }
        }
        if let Some((layout, first)) = &place.layout {
            let end = if place.is_partial { layout.others_start } else { layout.text.len() };
            let mut written = 0;
            for (hole, child) in layout.holes.iter().take_while(|hole| hole.at <= end).zip(*first..) {
                *json += &layout.text[written..hole.at];
                self.write(schemas, child, json);
                written = hole.at;
            }
            *json += &layout.text[written..end];
        }
        // The first member's comma becomes the opening brace.
        json.replace_range(start..json.len().min(start + 1), "{");
        json.push('}');
    }
}
