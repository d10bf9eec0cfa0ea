//! Small JSON helpers that several layers share.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};

pub type Object = serde_json::Map<String, Value>;

pub const MAX_NUMBER_CHARS: usize = 400;

/// Numbers are exact, so comparing `1e999999999` with another would take as many digits.
pub fn is_extreme(number: &serde_json::Number) -> bool {
    let text = number.as_str();
    let exponent = text.split_once(['e', 'E']).map_or("", |(_, exponent)| exponent);
    text.len() > MAX_NUMBER_CHARS || exponent.trim_start_matches(['+', '-']).len() > 3
}

/// Reads something that a person wrote, naming the field that is wrong.
pub fn from_input<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let mut problem = error.inner().to_string();
        // Without the value that serde quotes, which may be a credential.
        if let Some((_, expected)) =
            problem.rsplit_once(", expected ").filter(|_| problem.starts_with("invalid type"))
        {
            problem = format!("expected {expected}");
        }
        match error.path().iter().next() {
            Some(_) => Error::field(error.path().to_string(), format!("{}: {problem}", error.path())),
            None => Error::invalid(problem),
        }
    })
}

/// Sets each field of `changes` on `target`; a null removes the field.
pub fn patch(target: &mut Object, changes: Object) {
    for (field, value) in changes {
        match value {
            Value::Null => target.shift_remove(&field),
            value => target.insert(field, value),
        };
    }
}

/// Reads a `T` from `fields` as a person's `changes` leave them.
pub fn patched<T: DeserializeOwned + JsonSchema>(mut fields: Object, changes: Object) -> Result<T> {
    let schema = schemars::schema_for!(T);
    let is_known = |field: &str| schema.as_value()["properties"].get(field).is_some();
    // Otherwise a misspelt null would leave in place what it was meant to clear.
    if let Some((field, _)) = changes.iter().find(|(field, value)| value.is_null() && !is_known(field)) {
        return Err(Error::field(field, format!("There is no field `{field}` to clear.")));
    }
    patch(&mut fields, changes);
    from_input(Value::Object(fields))
}

/// Calls `change` on everything in `value` that is neither a list nor an object.
pub fn for_each_scalar(value: &mut Value, change: &impl Fn(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_scalar(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| for_each_scalar(field, change)),
        scalar => change(scalar),
    }
}

/// The fields of a struct.
pub fn to_object(value: &impl serde::Serialize) -> Result<Object> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}
