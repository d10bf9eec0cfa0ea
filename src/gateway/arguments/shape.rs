//! What a schema could allow at one place in a value, across its references and alternatives.

use serde_json::Value;

use crate::json::Object;

/// How many subschemas are followed for one place, which also ends a cycle of references.
const MAX_SUBSCHEMAS: usize = 2048;
const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub(super) struct Shape<'s> {
    root: &'s Value,
    /// The schemas that speak of this place directly.
    direct: Vec<&'s Object>,
    /// Those, and all that they refer to or combine.
    all: Vec<&'s Object>,
}

impl<'s> Shape<'s> {
    pub fn of(root: &'s Value) -> Self {
        Self::new(root, [root])
    }

    fn new(root: &'s Value, schemas: impl IntoIterator<Item = &'s Value>) -> Self {
        let direct: Vec<&Object> = schemas.into_iter().filter_map(Value::as_object).collect();
        let mut all = direct.clone();
        let mut next = 0;
        while let Some(&schema) = all.get(next).filter(|_| next < MAX_SUBSCHEMAS) {
            let combined = COMBINATORS.iter().flat_map(|name| branches(schema, name));
            for found in combined.chain(referent(root, schema)).filter_map(Value::as_object) {
                if !all.iter().any(|known| std::ptr::eq(*known, found)) {
                    all.push(found);
                }
            }
            next += 1;
        }
        Self { root, direct, all }
    }

    fn properties(&self) -> impl Iterator<Item = &'s Object> {
        self.all.iter().filter_map(|schema| keyword(schema, "properties")?.as_object())
    }

    pub fn declared_names(&self) -> impl Iterator<Item = &'s String> {
        self.properties().flat_map(Object::keys)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.properties().any(|properties| properties.contains_key(name))
    }

    /// Whether the schema says outright that it takes names other than the declared ones.
    pub fn takes_other_names(&self) -> bool {
        let is_open = |schema: &&Object| {
            keyword(schema, "additionalProperties").is_some_and(|other| other != false)
                || keyword(schema, "patternProperties").is_some()
        };
        self.all.iter().any(is_open)
    }

    pub fn property(&self, name: &str) -> Self {
        let of = |schema: &&'s Object| {
            let declared = keyword(schema, "properties").and_then(|properties| properties.get(name));
            declared.or_else(|| keyword(schema, "additionalProperties"))
        };
        Self::new(self.root, self.all.iter().filter_map(of))
    }

    pub fn items(&self) -> Self {
        let of =
            |schema: &&'s Object| keyword(schema, "items").into_iter().chain(branches(schema, "prefixItems"));
        Self::new(self.root, self.all.iter().flat_map(of))
    }

    /// Whether only a list fits here, or null.
    pub fn is_list(&self) -> bool {
        let others = ["object", "string", "integer", "number", "boolean"];
        self.may_be("array") && !others.iter().any(|other| self.may_be(other))
    }

    /// False only if it is certain that no value of the JSON type `name` fits here.
    pub fn may_be(&self, name: &str) -> bool {
        let mut budget = MAX_SUBSCHEMAS;
        self.direct.is_empty() || self.direct.iter().any(|schema| self.allows(schema, name, &mut budget))
    }

    fn allows(&self, schema: &Object, name: &str, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return true };
        *budget = left;
        let mut allows =
            |schema: &Value| schema.as_object().is_none_or(|schema| self.allows(schema, name, budget));
        let by_type = match keyword(schema, "type") {
            Some(Value::Array(types)) => types.iter().any(|listed| listed == name),
            Some(only) => only == name,
            None => true,
        };
        by_type
            && branches(schema, "allOf").iter().chain(referent(self.root, schema)).all(&mut allows)
            && ["anyOf", "oneOf"]
                .iter()
                .map(|name| branches(schema, name))
                .all(|any| any.is_empty() || any.iter().any(&mut allows))
    }
}

/// A schema has so few keywords that reading them all is quicker than hashing one.
fn keyword<'s>(schema: &'s Object, name: &str) -> Option<&'s Value> {
    schema.iter().find_map(|(keyword, value)| (keyword == name).then_some(value))
}

fn branches<'s>(schema: &'s Object, name: &str) -> &'s [Value] {
    keyword(schema, name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn referent<'s>(root: &'s Value, schema: &Object) -> Option<&'s Value> {
    let pointer = keyword(schema, "$ref")?.as_str()?.strip_prefix('#')?;
    root.pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8().ok()?)
}
