//! A sketch of the XML that a schema describes, for a caller who has to write it.

use super::{Id, Schemas};
use crate::sources::openapi::description::{is_set, text};

const MAX_DEPTH: usize = 5;
const MAX_NAME_CHARS: usize = 100;
/// Past this, elements are only closed.
const AMPLE_BYTES: usize = 1000;

impl<'d> Schemas<'d> {
    /// Such as `<pet id="…"><name>…</name></pet>`. `name` is the root's, unless the schema gives one.
    pub fn sketch_xml(&mut self, id: Id, name: &'d str) -> String {
        let mut sketch = String::new();
        self.sketch_element(id, name, 0, &mut sketch);
        sketch
    }

    fn xml_says(&self, id: Id, flag: &str, node_type: &str) -> bool {
        self.node(id).parts.each("xml").any(|xml| is_set(&xml[flag]) || xml["nodeType"] == node_type)
    }

    fn xml_name(&self, id: Id, default: &'d str) -> &'d str {
        let mut names = self.node(id).parts.each("xml").map(|xml| text(&xml["name"]));
        names.find(|name| !name.is_empty()).unwrap_or(default)
    }

    fn sketch_element(&mut self, id: Id, default: &'d str, depth: usize, sketch: &mut String) {
        let members = self.members(id);
        self.reader.spend(1 + members.properties.len(), 0);
        let has_room = |sketch: &str| depth < MAX_DEPTH && sketch.len() < AMPLE_BYTES;
        if let Some(items) = members.items
            && (1..MAX_DEPTH).contains(&depth)
            && !self.xml_says(id, "wrapped", "element")
        {
            return self.sketch_element(items, default, depth + 1, sketch);
        }
        let name = self.xml_name(id, default);
        let (attributes, mut children): (Vec<_>, Vec<_>) = members
            .properties
            .iter()
            .copied()
            .partition(|(_, id)| self.xml_says(*id, "attribute", "attribute"));
        children.extend(members.items.map(|items| (name, items)));

        *sketch += &format!("<{name:.MAX_NAME_CHARS$}");
        for (attribute, id) in attributes {
            if has_room(sketch) {
                *sketch += &format!(r#" {:.MAX_NAME_CHARS$}="…""#, self.xml_name(id, attribute));
            }
        }
        *sketch += if children.is_empty() { ">…" } else { ">" };
        for (child, id) in children {
            if !has_room(sketch) {
                *sketch += "…";
                break;
            }
            self.sketch_element(id, child, depth + 1, sketch);
        }
        *sketch += &format!("</{name:.MAX_NAME_CHARS$}>");
    }
}
