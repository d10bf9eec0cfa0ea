//! All the schemas that hold for one value, gathered from across `$ref` and `allOf`.

use std::ptr;

use mime::Mime;
use serde_json::Value;

use super::Types;
use crate::sources::openapi::description::{Reader, is_set, items, text};
use crate::sources::openapi::media;

const MAX_PARTS: usize = 256;

#[derive(Clone, Default)]
pub struct Parts<'d> {
    /// The outermost first.
    pub all: Vec<&'d Value>,
    /// The value fits one branch of each. `oneOf` counts as `anyOf`, since real branches overlap, and
    /// loosening them makes more do so.
    pub unions: Vec<Vec<&'d Value>>,
    pub nullable: bool,
    /// Some part could not be read, so the others are not the whole story.
    pub incomplete: bool,
}

impl<'d> Parts<'d> {
    pub fn gather(reader: &Reader<'d>, schemas: &[&'d Value]) -> Self {
        let mut parts = Self::default();
        let mut waiting: Vec<&Value> = schemas.iter().rev().copied().collect();
        while let Some(schema) = waiting.pop() {
            if parts.all.len() == MAX_PARTS || reader.is_exhausted() {
                reader.warn(format!(
                    "A schema combines more than {MAX_PARTS} others. The rest are not checked."
                ));
                parts.incomplete = true;
                break;
            }
            if parts.includes(schema) {
                continue;
            }
            parts.all.push(schema);
            parts.incomplete |= schema.is_null();
            parts.nullable |= is_set(&schema["nullable"]) || is_set(&schema["x-nullable"]);
            for keyword in ["oneOf", "anyOf"] {
                let all = items(&schema[keyword]);
                let branches: Vec<&Value> = all.iter().filter(|branch| !is_null(branch)).collect();
                reader.spend(all.len(), 0);
                parts.nullable |= branches.len() < all.len();
                match branches[..] {
                    [] => {}
                    [only] => waiting.push(only),
                    _ => parts.unions.push(branches),
                }
            }
            let combined = items(&schema["allOf"]);
            reader.spend(1 + combined.len(), 0);
            waiting.extend(combined.iter().rev().chain(reader.target(schema)));
        }
        // A subtype that extends the union that lists it has already chosen its branch.
        let mut unions = std::mem::take(&mut parts.unions);
        unions.retain(|union| {
            !union.iter().any(|branch| reader.target(branch).is_some_and(|to| parts.includes(to)))
        });
        Self { unions, ..parts }
    }

    fn includes(&self, schema: &Value) -> bool {
        self.all.iter().any(|part| ptr::eq(*part, schema))
    }

    pub fn each(&self, keyword: &str) -> impl Iterator<Item = &'d Value> {
        self.all.iter().filter_map(move |part| part.get(keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.each(keyword).next().is_some()
    }

    pub fn says(&self, keyword: &str) -> bool {
        self.each(keyword).any(is_set)
    }

    pub fn required(&self, reader: &Reader<'_>) -> Vec<&'d str> {
        let names: Vec<&str> = self.each("required").flat_map(items).map(text).collect();
        reader.spend(names.len(), names.iter().map(|name| name.len()).sum());
        names
    }

    /// The types that the parts agree on. Where they contradict each other, any that one of them names.
    pub fn declared_types(&self, reader: &Reader<'_>) -> Types {
        let each = self.each("type").map(|keyword| Types::declared(reader, keyword));
        let declared: Vec<Types> = each.filter(|types| *types != Types::ANY).collect();
        let shared = declared.iter().copied().reduce(|all, types| all & types);
        shared
            .filter(|shared| *shared != Types::ANY)
            .unwrap_or_else(|| declared.into_iter().fold(Types::ANY, |all, types| all | types))
    }

    /// Whether it describes a file's bytes, as Swagger 2.0, OpenAPI 3.0 or OpenAPI 3.1 does.
    pub fn is_binary(&self) -> bool {
        self.each("type").any(|name| name == "file")
            || self.each("format").any(|format| format == "binary" || format == "file")
            || self.raw_media_type().is_some_and(|media_type| !media::is_text(&media_type))
    }

    /// Whether it is a file where a part can be one. Elsewhere, one such as `text/csv` is just a string.
    pub fn is_file(&self) -> bool {
        self.is_binary() || self.raw_media_type().is_some_and(|media_type| !media::is_json(&media_type))
    }

    fn raw_media_type(&self) -> Option<Mime> {
        self.each("contentMediaType")
            .find_map(|name| media::parse(text(name)))
            .filter(|_| !self.has("contentEncoding"))
    }
}

fn is_null(schema: &Value) -> bool {
    schema.get("type").is_some_and(|name| name == "null" || name.is_null())
        || matches!(items(&schema["enum"]), [Value::Null])
}
