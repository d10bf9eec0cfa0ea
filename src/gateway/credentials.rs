//! Keeps a resource's credentials out of its replies, where an API echoes them or quotes them in an error.

use serde_json::Value;

use crate::sources::{Failure, Link, Output};

const PLACEHOLDER: &str = "[credential]";

pub(super) fn hide(link: &Link, mut result: Result<Output, Failure>) -> Result<Output, Failure> {
    for credential in link.credentials() {
        match &mut result {
            Ok(output) => hide_in_text(credential, output.text_mut()),
            Err(failure) => {
                hide_in_text(credential, &mut failure.error);
                failure.details.values_mut().for_each(|value| hide_in_value(credential, value));
            }
        }
    }
    result
}

fn hide_in_text(credential: &str, text: &mut String) {
    if memchr::memmem::find(text.as_bytes(), credential.as_bytes()).is_some() {
        *text = text.replace(credential, PLACEHOLDER);
    }
}

fn hide_in_value(credential: &str, value: &mut Value) {
    match value {
        Value::String(text) => hide_in_text(credential, text),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_in_value(credential, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| hide_in_value(credential, field)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
