//! Unique names for operations, and names for arguments that every client accepts.

use std::collections::{HashMap, HashSet};

use super::operations::Found;
use crate::catalog::names::sanitize;
use crate::catalog::schema_rules::{MAX_ARGUMENT_CHARS, is_argument_character, is_argument_name};
use crate::sources::openapi::description::{Reader, text};
use crate::store::sha256;

const HASH_BYTES: usize = 3;
/// So that `StartTime<` and `StartTime>` stay apart, and keep their meaning.
const SIGNS: [(&str, &str); 5] =
    [("<=", " lte "), (">=", " gte "), ("!=", " ne "), ("<", " lt "), (">", " gt ")];

/// Each operation's id. One that has none, or shares it, is named after its method and path.
///
/// A name that two operations want goes to neither. Were it the first one's, a new operation could take it,
/// and with it the rules that were written for the other.
pub fn for_operations(reader: &Reader<'_>, operations: &[Found<'_>]) -> Vec<String> {
    let ids: Vec<&str> =
        operations.iter().map(|found| text(&found.operation["operationId"]).trim()).collect();
    let id_uses = count(ids.iter().copied());
    let is_own = |id: &str| !id.is_empty() && id_uses[id] == 1;
    let wish = |(found, &id): (&Found<'_>, &&str)| {
        if is_own(id) {
            return id.to_owned();
        }
        let method = found.method.as_str().to_ascii_lowercase();
        sanitize(&format!("{id} {method} {}", found.path.replace('{', "by ")))
    };
    let wishes: Vec<String> = operations.iter().zip(&ids).map(wish).collect();
    let wish_uses = count(wishes.iter().map(String::as_str));
    let mut taken: HashSet<String> = wishes.iter().cloned().collect();
    let name = |((found, &id), wish): ((&Found<'_>, &&str), &String)| {
        if is_own(id) {
            return wish.clone();
        }
        let name = match wish_uses[wish.as_str()] {
            1 => wish.clone(),
            _ => claim(&mut taken, hashed(wish, &format!("{} {}", found.method, found.path))),
        };
        reader.turn_to(&name);
        reader.warn(match id {
            "" => "There is no operationId, so the name is made from the method and path.",
            _ => "Another operation has the same operationId, so the method and path are added to the name.",
        });
        name
    };
    operations.iter().zip(&ids).zip(&wishes).map(name).collect()
}

fn count<'n>(names: impl Iterator<Item = &'n str>) -> HashMap<&'n str, usize> {
    let mut uses = HashMap::new();
    names.for_each(|name| *uses.entry(name).or_default() += 1);
    uses
}

/// Takes what the API calls each argument, with the word for its place. On a clash the earlier one keeps its
/// name and the later gets that word in front. A name that needs no rewriting is never displaced by one that does.
pub fn for_arguments(wanted: &[(&str, &str)]) -> Vec<String> {
    let mut taken = HashSet::new();
    let keeps_name: Vec<bool> =
        wanted.iter().map(|(name, _)| is_argument_name(name) && taken.insert(name.to_string())).collect();
    let name = |(&(name, place), keeps_name): (&(&str, &str), bool)| {
        if keeps_name {
            return name.to_owned();
        }
        let rewritten = rewrite(name);
        let placed = format!("{place}_{rewritten}");
        let plain = [rewritten.clone(), placed].into_iter().filter(|_| !rewritten.is_empty());
        let stem = if rewritten.is_empty() { place } else { &rewritten };
        let stem = &stem[..stem.len().min(MAX_ARGUMENT_CHARS - 1 - 2 * HASH_BYTES)];
        claim(&mut taken, plain.filter(|name| is_argument_name(name)).chain(hashed(stem, name)))
    };
    wanted.iter().zip(keeps_name).map(name).collect()
}

fn rewrite(name: &str) -> String {
    let worded = SIGNS.iter().fold(name.to_owned(), |name, (sign, word)| name.replace(sign, word));
    worded
        .split(|character| !is_argument_character(character))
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
