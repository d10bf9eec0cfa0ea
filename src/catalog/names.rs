//! Tool names that every client accepts: `[A-Za-z0-9_-]`, short, unique and stable.

use std::collections::HashSet;

use super::Definition;
use super::operation::Operation;
use crate::error::{Error, Result};
use crate::store::sha256;

/// Leaves room for the server's name, which clients put in front inside their own limit of 60 or 64.
const MAX_GENERATED_CHARS: usize = 48;
pub const MAX_CHARS: usize = 64;
const MAX_PREFIX_CHARS: usize = 32;
const HASH_BYTES: usize = 3;

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '-'
}

/// Turns each run of other characters into one underscore, and drops those at the ends.
pub fn sanitize(text: &str) -> String {
    text.split(|character| !is_allowed(character))
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

pub fn check(name: &str) -> Result<()> {
    if (1..=MAX_CHARS).contains(&name.len()) && name.chars().all(is_allowed) {
        return Ok(());
    }
    Err(Error::field(
        "name",
        format!("The name must have 1 to {MAX_CHARS} letters, digits, dashes or underscores."),
    ))
}

pub(super) fn default_prefix(resource_name: &str) -> String {
    sanitize(resource_name).chars().take(MAX_PREFIX_CHARS).collect()
}

pub(super) fn check_prefix(prefix: &str) -> Result<()> {
    if prefix.len() <= MAX_PREFIX_CHARS && prefix.chars().all(is_allowed) {
        return Ok(());
    }
    Err(Error::field(
        "prefix",
        format!("A prefix has at most {MAX_PREFIX_CHARS} letters, digits, dashes or underscores."),
    ))
}

/// Names `definitions`, in order, avoiding the names in `taken` and adding to them.
pub fn assign(prefix: &str, definitions: &[&Definition], taken: &mut HashSet<String>) -> Vec<String> {
    let mut order: Vec<usize> = (0..definitions.len()).collect();
    // So that the description's order does not matter, and `a_b` keeps its name beside `a.b`.
    order.sort_by_key(|&index| (!definitions[index].name.chars().all(is_allowed), &definitions[index].name));
    let mut names = vec![String::new(); definitions.len()];
    for index in order {
        let definition = definitions[index];
        names[index] = (0..)
            .map(|attempt| candidate(prefix, definition, attempt))
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default();
    }
    names
}

/// The name that a tool gets unless another has it.
pub fn preferred(prefix: &str, definition: &Definition) -> String {
    candidate(prefix, definition, 0)
}

/// The name that people would expect, before it is cut or made unique.
pub(super) fn uncut(prefix: &str, definition: &Definition) -> String {
    let own = sanitize(&definition.name);
    [prefix, &own].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_")
}

fn candidate(prefix: &str, definition: &Definition, attempt: u32) -> String {
    let mut name = uncut(prefix, definition);
    // A name that an MCP server chose, and that we pass on untouched, is not ours to shorten.
    let untouched = name == definition.name && matches!(definition.operation, Operation::Mcp(_));
    let limit = if untouched { MAX_CHARS } else { MAX_GENERATED_CHARS };
    if attempt == 0 && name.len() <= limit && name != prefix {
        return name;
    }
    let hash = sha256(format!("{attempt} {}", definition.name));
    name.truncate(MAX_GENERATED_CHARS - 1 - 2 * HASH_BYTES);
    format!("{}_{}", if name.is_empty() { "tool" } else { &name }, hex::encode(&hash[..HASH_BYTES]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::catalog::InputSchema;
    use crate::catalog::operation::HttpOperation;

    fn definition(name: &str) -> Definition {
        Definition {
            name: name.into(),
            description: String::new(),
            input_schema: InputSchema::new(&json!({})),
            scope: None,
            extra: Default::default(),
            opt_in: false,
            operation: Operation::Http(HttpOperation::new(http::Method::GET, "/".into())),
        }
    }

    fn names_of(prefix: &str, names: &[String]) -> Vec<String> {
        let definitions: Vec<_> = names.iter().map(|name| definition(name)).collect();
        assign(prefix, &definitions.iter().collect::<Vec<_>>(), &mut HashSet::new())
    }

    #[test]
    fn a_name_that_needs_no_rewriting_wins_a_clash() {
        let names = names_of("api", &["a.b".into(), "a_b".into()]);
        assert_eq!(names[1], "api_a_b");
        assert!(names[0].starts_with("api_a_b_"));
    }

    #[test]
    fn any_names_become_legal_unique_and_independent_of_order() {
        let pieces =
            ["list", "Users", ".", "/", "_", "-", " ", "{id}", "é", "名前", "aVeryLongPieceOfAnOperationId"];
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let prefix = ["", "api", "a_prefix_of_thirty_two_letters__"][random.usize(..3)];
            let mut source: Vec<String> = (0..40)
                .map(|_| (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect())
                .collect();
            source.sort();
            source.dedup();

            let names = names_of(prefix, &source);
            for name in &names {
                assert!(
                    check(name).is_ok() && name.len() <= 48 && name.starts_with(prefix),
                    "seed {seed}: {name}"
                );
            }
            assert_eq!(names.iter().collect::<HashSet<_>>().len(), source.len(), "seed {seed}");
            source.reverse();
            assert!(names_of(prefix, &source).iter().rev().eq(&names), "seed {seed}");
        }
    }
}
