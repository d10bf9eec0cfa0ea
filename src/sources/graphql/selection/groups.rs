//! Types that group mutations, as in `user(id: ID!): UserOps`, where to select a field is to run it.
//!
//! A schema does not mark them, so names decide. A wrong guess here costs a default selection.

use std::collections::HashSet;

use apollo_compiler::Schema;
use apollo_compiler::ast::FieldDefinition;
use apollo_compiler::schema::ExtendedType;
use heck::ToSnakeCase;

use super::outline::{Outlines, fields};

const GROUP_ENDINGS: [&str; 4] = ["Mutations", "Ops", "Operations", "Actions"];
const PAYLOAD_ENDINGS: [&str; 3] = ["Payload", "Result", "Response"];
const PAYLOAD_FIELDS: [&str; 3] = ["errors", "userErrors", "clientMutationId"];
const PAGING: [&str; 9] = ["first", "last", "after", "before", "limit", "offset", "skip", "take", "orderBy"];
const VERBS: &str = "accept activate add approve archive assign ban block cancel clear close confirm create \
    deactivate delete deploy destroy disable drop enable erase execute invite leave lock log login logout mark \
    merge pause publish purge refresh refund reject remove rename reopen resend reset restart restore resume \
    retry revoke rotate run save send set sign start stop submit subscribe suspend sync terminate toggle \
    trigger unarchive unblock unlock unpublish unsubscribe update upsert wipe";
/// They make a noun of what starts like a verb, as in `refreshToken`.
const NOUN_ENDINGS: [&str; 8] = ["at", "count", "date", "id", "status", "time", "token", "url"];

/// What only a mutation can return, and looks like a group. What a payload holds is data, whatever its fields.
pub(super) fn all<'s>(schema: &'s Schema, outlines: &Outlines<'s>) -> HashSet<&'s str> {
    let reached = |from_mutation: bool| {
        let roots = schema.schema_definition.iter_root_operations();
        let roots = roots.filter(|(kind, _)| kind.is_mutation() == from_mutation);
        let mut waiting: Vec<&str> = roots.map(|(_, root)| root.as_str()).collect();
        let mut reached = HashSet::new();
        while let Some(name) = waiting.pop() {
            let Some(outline) = outlines.get(name) else { continue };
            let definition = &schema.types[name];
            if !(from_mutation && is_payload(definition)) && reached.insert(name) {
                waiting.extend(&outline.members);
                waiting.extend(fields(definition).map(|field| field.ty.inner_named_type().as_str()));
            }
        }
        reached
    };
    let (readable, outside_payloads) = (reached(false), reached(true));
    let is_group = |name: &str| {
        GROUP_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || outside_payloads.contains(name) && fields(&schema.types[name]).any(acts)
    };
    outlines.keys().copied().filter(|name| !readable.contains(name) && is_group(name)).collect()
}

fn is_payload(definition: &ExtendedType) -> bool {
    PAYLOAD_ENDINGS.iter().any(|ending| definition.name().ends_with(ending))
        || fields(definition).any(|field| PAYLOAD_FIELDS.contains(&field.name.as_str()))
}

fn acts(field: &FieldDefinition) -> bool {
    let name = field.name.to_snake_case();
    let mut words = name.split('_');
    let is_verb = words.next().is_some_and(|first| VERBS.split(' ').any(|verb| verb == first))
        && words.next_back().is_none_or(|last| !NOUN_ENDINGS.contains(&last));
    is_verb || field.arguments.iter().any(|argument| !PAGING.contains(&argument.name.as_str()))
}
