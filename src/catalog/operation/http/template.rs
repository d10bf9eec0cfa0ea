//! An operation's path, such as `/repos/{repo}/files/{+path}?raw=true`.
//!
//! A `{name}` takes one segment's worth of text, and a `{+name}` keeps its slashes. A query is fixed text.

use percent_encoding::percent_decode_str;

const MAX_BYTES: usize = 2048;

pub enum Piece<'a> {
    Text(&'a str),
    Placeholder { name: &'a str, keeps_slashes: bool },
}

/// The path and the query.
pub fn split(template: &str) -> (&str, &str) {
    template.split_once('?').unwrap_or((template, ""))
}

pub fn pieces(mut path: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        if let Some((inside, rest)) = path.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            path = rest;
            let name = inside.trim_start_matches('+');
            return Some(Piece::Placeholder { name, keeps_slashes: name.len() < inside.len() });
        }
        let end = path.bytes().skip(1).position(|byte| byte == b'{').map_or(path.len(), |at| at + 1);
        let text;
        (text, path) = path.split_at(end);
        (!text.is_empty()).then_some(Piece::Text(text))
    })
}

pub fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    pieces(split(template).0).filter_map(|piece| match piece {
        Piece::Placeholder { name, .. } => Some(name),
        Piece::Text(_) => None,
    })
}

/// Whether a URL parser would resolve part of `path` away, and so reach another operation.
pub fn has_dot_segment(path: &str) -> bool {
    let mut suspects = path.split('/').filter(|segment| segment.starts_with(['.', '%']));
    suspects.any(|segment| matches!(&*percent_decode_str(segment).decode_utf8_lossy(), "." | ".."))
}

/// A path as a lenient router sees it: decoded, in lower case, and without a slash at the end.
pub fn comparable(path: &str) -> String {
    let decoded =
        |segment| percent_decode_str(segment).decode_utf8_lossy().to_lowercase().replace('/', "%2f");
    path.trim_end_matches('/').split('/').map(decoded).collect::<Vec<_>>().join("/")
}

/// Whether some values make `template` into `path`.
pub fn matches(template: &str, path: &str) -> bool {
    let path = path.as_bytes();
    // Every offset at which the pieces so far can end, in order.
    let mut ends = vec![0];
    for piece in pieces(template) {
        let starts = std::mem::take(&mut ends);
        for start in starts {
            let rest = &path[start..];
            match piece {
                Piece::Text(text) => {
                    ends.extend(rest.starts_with(text.as_bytes()).then_some(start + text.len()))
                }
                Piece::Placeholder { .. } if ends.last().is_some_and(|end| *end > start) => {}
                Piece::Placeholder { keeps_slashes, .. } => {
                    let longest = rest.iter().take_while(|byte| keeps_slashes || **byte != b'/').count();
                    ends.extend(start + 1..=start + longest);
                }
            }
        }
    }
    ends.last() == Some(&path.len())
}

pub fn check(template: &str) -> Result<(), String> {
    let (path, query) = split(template);
    let is_malformed = |piece| match piece {
        Piece::Text(text) => text.contains(['{', '}']),
        Piece::Placeholder { name, .. } => name.is_empty() || name.contains(['{', '/']),
    };
    let problem = if template.len() > MAX_BYTES {
        return Err(format!("A path has at most {MAX_BYTES} bytes."));
    } else if !path.starts_with('/') || path.starts_with("//") {
        "A path starts with one slash, as in /receipts/{id}. The resource's base URL goes before it."
    } else if template.contains(|character: char| character.is_control() || matches!(character, '\\' | '#')) {
        "A path cannot hold a backslash, a # or a control character."
    } else if has_dot_segment(path) {
        "A path cannot have . or .. as a segment."
    } else if pieces(path).any(is_malformed) {
        "Each placeholder in a path is a name in braces, as in /receipts/{id}."
    } else if query.contains(['{', '}']) {
        "A path's query cannot hold a placeholder. Add the argument to the input schema instead."
    } else {
        return Ok(());
    };
    Err(problem.into())
}
