//! JSON or YAML text as a JSON value.

use serde_json::Value;
use serde_saphyr::UserMessageFormatter;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::options::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use super::MAX_VALUES;
use crate::error::{Error, Result};

/// The same as the JSON parser's own limit.
const MAX_DEPTH: usize = 127;
/// The YAML parser recurses with large frames, and at `MAX_DEPTH` can outgrow an ordinary thread's stack.
const YAML_STACK_BYTES: usize = 32 * 1024 * 1024;
/// How much YAML aliases may repeat, in values for each byte of the text and in all.
const MAX_REPEATS_PER_BYTE: usize = 32;
const MAX_REPEATS: usize = 2_000_000;

pub fn parse(name: &str, text: &str) -> Result<Value> {
    let unreadable = |problem: String| Error::invalid(format!("Cannot read {name}: {problem}."));
    if !text.trim_start().starts_with('{') {
        return parse_yaml(text).map_err(unreadable);
    }
    serde_json::from_str(text).or_else(|error| match error.to_string() {
        problem if problem.starts_with("recursion limit") => Err(unreadable(too_deep())),
        // YAML in flow style starts with a brace too.
        problem => parse_yaml(text).map_err(|_| unreadable(format!("it is not valid JSON: {problem}"))),
    })
}

fn parse_yaml(text: &str) -> Result<Value, String> {
    std::thread::scope(|scope| {
        let parser =
            std::thread::Builder::new().stack_size(YAML_STACK_BYTES).spawn_scoped(scope, || read_yaml(text));
        parser
            .map_err(|error| error.to_string())?
            .join()
            .unwrap_or_else(|_| Err("the YAML parser failed".into()))
    })
}

fn read_yaml(text: &str) -> Result<Value, String> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        null_as_string: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        ignore_binary_tag_for_string: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        // The last one stays, as in JSON.
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        // A snippet could show a secret from a file that is no description at all.
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! {
            max_total_replayed_events: (text.len() * MAX_REPEATS_PER_BYTE).min(MAX_REPEATS),
        },
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: 2 * MAX_VALUES,
            max_events: 4 * MAX_VALUES,
            max_aliases: MAX_REPEATS,
            max_anchors: MAX_REPEATS,
            max_merge_keys: MAX_REPEATS,
            max_recorded_anchor_events: MAX_REPEATS,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| explain(&error))
}

fn explain(error: &serde_saphyr::Error) -> String {
    use serde_saphyr::Error::{AliasError, AliasReplayLimitExceeded, Budget};
    match error {
        AliasError { error, .. } => explain(error),
        Budget { breach: BudgetBreach::Depth { .. }, .. } => too_deep(),
        Budget { .. } | AliasReplayLimitExceeded { .. } => {
            "it is too large with its YAML aliases written out. Use `$ref` for what repeats".into()
        }
        _ if error.to_string().contains("recursion limit") => too_deep(),
        _ => format!(
            "it is neither JSON nor valid YAML: {}",
            error.render_with_formatter(&UserMessageFormatter)
        ),
    }
}

fn too_deep() -> String {
    format!("it is nested more than {MAX_DEPTH} deep")
}
