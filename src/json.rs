//! Small JSON helpers that several layers share.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};

pub type Object = serde_json::Map<String, Value>;

/// Reads something that a person wrote, naming the field that is wrong.
pub fn from_input<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().iter().next() {
        Some(_) => Error::field(error.path().to_string(), error.to_string()),
        None => Error::invalid(error.inner().to_string()),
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

/// The fields of a struct.
pub fn to_object(value: &impl serde::Serialize) -> Result<Object> {
    Ok(serde_json::from_value(serde_json::to_value(value)?)?)
}
