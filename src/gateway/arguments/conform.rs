//! What JSON Schema leaves open and a gateway cannot: undeclared and look-alike names, and JSON sent as a string.

use serde_json::{Number, Value};

use super::Problem;
use super::shape::Shape;
use crate::catalog::operation::Operation;
use crate::json::Object;
use crate::json::{MAX_NUMBER_CHARS, is_extreme};

/// The same as the JSON parser's own limit, which strings that hold JSON could otherwise multiply.
const MAX_DEPTH: usize = 128;

/// A generated tool refuses top-level arguments that its schema does not declare.
pub(super) fn conform(arguments: &mut Value, schema: &Value, operation: &Operation) -> Result<(), Problem> {
    let shape = Shape::of(schema);
    let closed = !matches!(operation, Operation::Mcp(_));
    walk(arguments, &shape, matches!(operation, Operation::Graphql(_)), 0)?;
    let undeclared =
        arguments.as_object().into_iter().flat_map(Object::keys).find(|name| !shape.declares(name));
    match undeclared {
        Some(name) if closed && !shape.takes_other_names() => {
            let declared = shape.declared_names().map(String::as_str).collect::<Vec<_>>().join(", ");
            Err(problem(format!("the tool has no such argument; it takes [{declared}]")).under(name))
        }
        _ => Ok(()),
    }
}

fn walk(value: &mut Value, shape: &Shape<'_>, wraps: bool, depth: usize) -> Result<(), Problem> {
    if depth > MAX_DEPTH {
        return Err(problem(format!("it is nested more than {MAX_DEPTH} deep")));
    }
    // Some clients send objects, lists and long integers as strings.
    if let Value::String(text) = value
        && !shape.may_be("string")
        && let Ok(parsed) = serde_json::from_str::<Value>(text)
        && (!wraps || parsed.is_array() || !shape.is_list())
    {
        *value = parsed;
    }
    // GraphQL reads a lone value as a list of one, and so must a policy.
    if wraps && !value.is_array() && !value.is_null() && shape.is_list() {
        *value = Value::Array(vec![value.take()]);
    }
    match value {
        Value::Object(fields) => fields.iter_mut().try_for_each(|(name, field)| {
            check_letter_case(name, shape)
                .and_then(|()| walk(field, &shape.property(name), wraps, depth + 1))
                .map_err(|found| found.under(name))
        }),
        Value::Array(items) => {
            let shape = shape.items();
            let mut items = items.iter_mut().enumerate();
            items.try_for_each(|(at, item)| {
                walk(item, &shape, wraps, depth + 1).map_err(|found| found.under(&at.to_string()))
            })
        }
        Value::Number(number) => check_size(number),
        Value::Null | Value::Bool(_) | Value::String(_) => Ok(()),
    }
}

/// Many APIs match names without regard to case, and would read `Amount` where a policy read `amount`.
fn check_letter_case(name: &str, shape: &Shape<'_>) -> Result<(), Problem> {
    if shape.declares(name) {
        return Ok(());
    }
    match shape.declared_names().find(|declared| unicase::eq(declared.as_str(), name)) {
        Some(declared) => Err(problem(format!("names are case-sensitive, and this one is \"{declared}\""))),
        None => Ok(()),
    }
}

fn check_size(number: &Number) -> Result<(), Problem> {
    if is_extreme(number) {
        return Err(problem(format!(
            "a number has at most {MAX_NUMBER_CHARS} digits, and 3 in its exponent"
        )));
    }
    Ok(())
}

fn problem(message: String) -> Problem {
    Problem { argument: String::new(), message }
}

impl Problem {
    fn under(self, name: &str) -> Self {
        let argument =
            if self.argument.is_empty() { name.to_owned() } else { format!("{name}.{}", self.argument) };
        Self { argument, ..self }
    }
}
