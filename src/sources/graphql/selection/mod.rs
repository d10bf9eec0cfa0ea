//! The default selection for a returned type: valid, of bounded size, and as full as that size allows.
//!
//! A type with an `id` is a *record*. The records that a field returns, directly or inside connections, payloads
//! and unions, are the result; the records that those point to are *related*, and end the descent.

mod groups;
mod outline;
mod walk;

use std::collections::{HashMap, HashSet};

use apollo_compiler::Schema;
use apollo_compiler::ast::FieldDefinition;

use self::outline::{Outline, Outlines};
pub(super) use self::outline::{fields, takes};
use self::walk::{Pick, braced};

/// Which of a record's scalars are selected.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Nothing,
    Labels,
    All,
}

struct Plan {
    max_fields: usize,
    depth: usize,
    results: Detail,
    related: Detail,
    connections: bool,
    /// Whether an interface or union gets a fragment for each of its types.
    members: bool,
}

/// The first that fits is taken. Leaving out a whole kind of field is less arbitrary than stopping midway.
#[rustfmt::skip]
const PLANS: [Plan; 8] = {
    use Detail::{All, Labels, Nothing};
    [
        Plan { max_fields: 100, depth: 4, results: All,    related: All,     connections: true,  members: true },
        Plan { max_fields: 200, depth: 4, results: All,    related: Labels,  connections: true,  members: true },
        Plan { max_fields: 250, depth: 4, results: All,    related: Labels,  connections: false, members: true },
        Plan { max_fields: 250, depth: 2, results: All,    related: Labels,  connections: false, members: true },
        Plan { max_fields: 250, depth: 1, results: All,    related: Labels,  connections: false, members: true },
        Plan { max_fields: 500, depth: 1, results: All,    related: Nothing, connections: false, members: true },
        Plan { max_fields: 500, depth: 1, results: Labels, related: Nothing, connections: false, members: true },
        Plan { max_fields: 500, depth: 2, results: All,    related: Nothing, connections: false, members: false },
    ]
};

pub(super) struct Selections<'s> {
    outlines: Outlines<'s>,
    groups: HashSet<&'s str>,
    made: HashMap<&'s str, String>,
}

impl<'s> Selections<'s> {
    pub fn new(schema: &'s Schema) -> Self {
        let mut outlines = outline::all(schema);
        let groups = groups::all(schema, &outlines);
        // So that nothing is selected from one, at any depth.
        outlines.extend(groups.iter().map(|name| (*name, Outline::default())));
        Self { outlines, groups, made: HashMap::new() }
    }

    pub fn is_group(&self, type_name: &str) -> bool {
        self.groups.contains(type_name)
    }

    pub fn is_connection(&self, type_name: &str) -> bool {
        self.outlines.get(type_name).is_some_and(|outline| outline.is_connection)
    }

    /// None for a scalar.
    pub fn of(&mut self, field: &'s FieldDefinition) -> Option<String> {
        let name = field.ty.inner_named_type().as_str();
        let outlines = &self.outlines;
        let outline = outlines.get(name)?;
        let attempt = |plan| walk::attempt(outlines, plan, name).filter(|picks| !picks.is_empty());
        let only_scalars = || {
            let typename = (outline.is_abstract || outline.scalars.is_empty()).then_some("__typename");
            let scalars = outline.scalars.iter().map(|field| field.name.as_str());
            typename.into_iter().chain(scalars).map(Pick::bare).collect()
        };
        let make = || braced(&PLANS.iter().find_map(attempt).unwrap_or_else(only_scalars));
        Some(self.made.entry(name).or_insert_with(make).clone())
    }
}

#[cfg(test)]
mod tests {
    use apollo_compiler::ExecutableDocument;
    use apollo_compiler::validation::Valid;

    use super::*;

    /// Few names and many types, so that fields often share a name and differ in type.
    fn random_schema(rng: &mut fastrand::Rng) -> String {
        const NAMES: [&str; 9] = ["id", "name", "a", "a_T1", "b", "nodes", "edges", "node", "pageInfo"];
        const TYPES: [&str; 9] = ["Int", "String", "T0", "T1", "T2", "T3", "Any", "Some", "Query"];
        let mut schema = "union Any = T0 | T1 | T2 interface Some { kind: Int }".to_owned();
        for number in 0..4 {
            schema += &format!(" type T{number} implements Some {{ kind: Int!");
            for name in NAMES {
                let arguments = ["", "", "(first: Int)", "(key: ID!)"][rng.usize(..4)];
                let (open, close) = [("", ""), ("", "!"), ("[", "]")][rng.usize(..3)];
                if rng.bool() {
                    schema +=
                        &format!(" {name}{arguments}: {open}{}{close}", TYPES[rng.usize(..TYPES.len())]);
                }
            }
            schema += " }";
        }
        schema + " type Query { object: T0 union: Any interface: Some }"
    }

    #[test]
    fn every_default_selection_is_valid() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let text = random_schema(&mut rng);
            let schema: Valid<Schema> = Schema::parse_and_validate(&text, "schema").unwrap();
            let mut selections = Selections::new(&schema);
            for field in fields(&schema.types["Query"]) {
                let query = format!("{{ {} {} }}", field.name, selections.of(field).unwrap());
                let checked = ExecutableDocument::parse_and_validate(&schema, &query, "query");
                assert_eq!(checked.err().map(|invalid| invalid.errors.to_string()), None, "{text}");
            }
        }
    }
}
