//! Puts together the descriptions of tools and arguments.

use apollo_compiler::Node;
use apollo_compiler::ast::DirectiveList;

/// A description, after the deprecation if there is one.
pub(super) fn describe(description: &Option<Node<str>>, directives: &DirectiveList) -> String {
    let deprecation = directives.get("deprecated").map(|deprecated| {
        let reason = deprecated.specified_argument_by_name("reason").and_then(|reason| reason.as_str());
        reason.map_or("Deprecated.".into(), |reason| format!("Deprecated: {}", reason.trim()))
    });
    lines([deprecation.as_deref().unwrap_or_default(), description.as_deref().unwrap_or_default()])
}

/// Those of `parts` that are not empty, one below the other, without trailing spaces.
pub(super) fn lines<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let lines = parts.into_iter().flat_map(|part| part.trim().lines());
    lines.map(str::trim_end).collect::<Vec<_>>().join("\n")
}
