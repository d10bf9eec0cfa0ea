//! Fills in a path template.

use serde_json::Value;

use super::style::{self, Escape};
use super::{check_names, invalid};
use crate::catalog::operation::HttpOperation;
use crate::catalog::operation::http::template::{self, Piece};
use crate::catalog::operation::http::{Notation, Parameter, Place, Style};
use crate::json::Object;
use crate::sources::Failure;

const ROOM_FOR_VALUES: usize = 64;

pub fn fill(
    base: &str,
    template: &str,
    parameters: &[Parameter],
    arguments: &Object,
) -> Result<String, Failure> {
    let mut path = String::with_capacity(base.len() + template.len() + ROOM_FOR_VALUES);
    path += base.trim_end_matches('/');
    let mut last_argument = "";
    for piece in template::pieces(template) {
        match piece {
            Piece::Text(text) => path += text,
            Piece::Placeholder { name, keeps_slashes } => {
                let parameter =
                    parameters.iter().find(|known| known.place == Place::Path && known.name == name);
                let Parameter { argument, notation, .. } =
                    parameter.ok_or_else(|| invalid(name, "it is required"))?;
                let value = arguments.get(argument).unwrap_or(&Value::Null);
                check_names(argument, value)?;
                add_value(&mut path, name, value, *notation, keeps_slashes)
                    .map_err(|problem| invalid(argument, problem))?;
                last_argument = argument;
            }
        }
    }
    // Values can also spell `..` together with what stands beside them.
    if template::has_dot_segment(&path) {
        return Err(invalid(last_argument, DOTS));
    }
    Ok(path)
}

/// The API would run the rival, and whatever guards the rival's own tool would not have been asked.
pub fn check_rivals(operation: &HttpOperation, base: &str, filled: &str) -> Result<(), Failure> {
    if operation.rivals.is_empty() {
        return Ok(());
    }
    let path = template::comparable(filled.strip_prefix(base.trim_end_matches('/')).unwrap_or(filled));
    let in_path = operation.parameters.iter().filter(|parameter| parameter.place == Place::Path);
    let arguments: Vec<&str> = in_path.map(|parameter| parameter.argument.as_str()).collect();
    // A person may have edited the path to one without placeholders.
    if !arguments.is_empty() && operation.rivals.iter().any(|rival| template::matches(rival, &path)) {
        return Err(invalid(
            &arguments.join(", "),
            "this makes the path of another operation. Use that one's tool",
        ));
    }
    Ok(())
}

const DOTS: &str = "a path cannot have . or .. as a segment";

fn add_value(
    path: &mut String,
    name: &str,
    value: &Value,
    notation: Notation,
    keeps_slashes: bool,
) -> Result<(), &'static str> {
    let escape = if keeps_slashes { Escape::SEGMENTS } else { Escape::COMPONENT };
    let text = style::joined(value, notation, escape);
    // Ids such as Azure's start with the slash that the template already has.
    let text = text.strip_prefix('/').unwrap_or(&text);
    if value.is_null() || text.is_empty() || text.starts_with('/') || text.contains("//") {
        return Err("it is part of the path, so it cannot be missing or empty");
    }
    if template::has_dot_segment(text) {
        return Err(DOTS);
    }
    match notation.style {
        Style::Matrix => style::pairs(name, value, notation, escape, &mut |name, value| {
            path.extend([";", &Escape::COMPONENT.apply(name), "=", value]);
        }),
        Style::Label => path.extend([".", text]),
        _ => *path += text,
    }
    Ok(())
}
