//! Keeps a resource's credentials out of its replies, where an API echoes them or quotes them in an error.

use serde_json::Value;

use crate::sources::{Failure, Link, Output};

pub(super) fn hide(link: &Link, mut result: Result<Output, Failure>) -> Result<Output, Failure> {
    match &mut result {
        Ok(output) => link.hide_credentials(output.text_mut()),
        Err(failure) => {
            link.hide_credentials(&mut failure.error);
            failure.details.values_mut().for_each(|value| hide_in_value(link, value));
        }
    }
    result
}

fn hide_in_value(link: &Link, value: &mut Value) {
    match value {
        Value::String(text) => link.hide_credentials(text),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_in_value(link, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide_in_value(link, field)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
