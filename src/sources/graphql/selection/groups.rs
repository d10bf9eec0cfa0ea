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

/// What only a mutation can return, and looks like a group.
pub(super) fn all<'s>(schema: &'s Schema, outlines: &Outlines<'s>) -> HashSet<&'s str> {
    let roots = schema.schema_definition.iter_root_operations().filter(|(kind, _)| !kind.is_mutation());
    let mut waiting: Vec<&str> = roots.map(|(_, root)| root.as_str()).collect();
    let mut readable = HashSet::new();
    while let Some(name) = waiting.pop() {
        if let Some(outline) = outlines.get(name).filter(|_| readable.insert(name)) {
            waiting.extend(&outline.members);
            waiting.extend(fields(&schema.types[name]).map(|field| field.ty.inner_named_type().as_str()));
        }
    }
    let names = outlines.keys().copied();
    names.filter(|name| !readable.contains(name) && is_group(&schema.types[*name])).collect()
}

fn is_group(definition: &ExtendedType) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| definition.name().ends_with(ending));
    let is_payload = ends_in(&PAYLOAD_ENDINGS)
        || fields(definition).any(|field| PAYLOAD_FIELDS.contains(&field.name.as_str()));
    ends_in(&GROUP_ENDINGS) || !is_payload && fields(definition).any(acts)
}

fn acts(field: &FieldDefinition) -> bool {
    let name = field.name.to_snake_case();
    let mut words = name.split('_');
    let is_verb = words.next().is_some_and(|first| VERBS.split(' ').any(|verb| verb == first))
        && words.next_back().is_none_or(|last| !NOUN_ENDINGS.contains(&last));
    is_verb || field.arguments.iter().any(|argument| !PAGING.contains(&argument.name.as_str()))
}
