//! Unique names for operations, and names for arguments that every client accepts.

use std::collections::HashSet;

use super::operations::Found;
use crate::catalog::names::sanitize;
use crate::sources::openapi::description::{Reader, text};
use crate::store::sha256;

const MAX_ARGUMENT_CHARS: usize = 64;
const HASH_BYTES: usize = 3;
/// So that `StartTime<` and `StartTime>` stay apart, and keep their meaning.
const SIGNS: [(&str, &str); 5] =
    [("<=", " lte "), (">=", " gte "), ("!=", " ne "), ("<", " lt "), (">", " gt ")];

/// Each operation's id. One that has none, or repeats one, is named after its method and path.
pub fn for_operations(reader: &Reader<'_>, operations: &[Found<'_>]) -> Vec<String> {
    let ids: Vec<&str> =
        operations.iter().map(|found| text(&found.operation["operationId"]).trim()).collect();
    let mut taken = HashSet::new();
    let keeps_id: Vec<bool> = ids.iter().map(|id| !id.is_empty() && taken.insert(id.to_string())).collect();
    let name = |((found, id), keeps_id): ((&Found<'_>, &str), bool)| {
        if keeps_id {
            return id.to_owned();
        }
        let route = format!("{} {}", found.method, found.path);
        let method = found.method.as_str().to_ascii_lowercase();
        let made = sanitize(&format!("{id} {method} {}", found.path.replace('{', "by ")));
        let name = claim(&mut taken, [made.clone()].into_iter().chain(hashed(&made, &route)));
        reader.turn_to(&name);
        reader.warn(match id {
            "" => "There is no operationId, so the name is made from the method and path.",
            _ => "Another operation has the same operationId, so the method and path are added to the name.",
        });
        name
    };
    operations.iter().zip(ids).zip(keeps_id).map(name).collect()
}

/// Takes what the API calls each argument, with the word for its place. On a clash the earlier one keeps its
/// name and the later gets that word in front. A name that needs no rewriting is never displaced by one that does.
pub fn for_arguments(wanted: &[(&str, &str)]) -> Vec<String> {
    let mut taken = HashSet::new();
    let keeps_name: Vec<bool> =
        wanted.iter().map(|(name, _)| is_legal(name) && taken.insert(name.to_string())).collect();
    let name = |(&(name, place), keeps_name): (&(&str, &str), bool)| {
        if keeps_name {
            return name.to_owned();
        }
        let rewritten = rewrite(name);
        let placed = format!("{place}_{rewritten}");
        let plain = [rewritten.clone(), placed].into_iter().filter(|_| !rewritten.is_empty());
        let stem = if rewritten.is_empty() { place } else { &rewritten };
        let stem = &stem[..stem.len().min(MAX_ARGUMENT_CHARS - 1 - 2 * HASH_BYTES)];
        claim(&mut taken, plain.filter(|name| is_legal(name)).chain(hashed(stem, name)))
    };
    wanted.iter().zip(keeps_name).map(name).collect()
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '-')
}

fn is_legal(name: &str) -> bool {
    (1..=MAX_ARGUMENT_CHARS).contains(&name.len()) && name.chars().all(is_allowed)
}

fn rewrite(name: &str) -> String {
    let worded = SIGNS.iter().fold(name.to_owned(), |name, (sign, word)| name.replace(sign, word));
    worded
        .split(|character| !is_allowed(character))
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// Endless names that stay the same from one import to the next.
fn hashed(stem: &str, source: &str) -> impl Iterator<Item = String> {
    (0..).map(move |attempt| {
        format!("{stem}_{}", hex::encode(&sha256(format!("{attempt} {source}"))[..HASH_BYTES]))
    })
}

fn claim(taken: &mut HashSet<String>, mut candidates: impl Iterator<Item = String>) -> String {
    candidates.find(|name| taken.insert(name.clone())).unwrap_or_default()
}
