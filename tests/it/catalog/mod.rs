//! Looking after the catalog through the REST API: previews, searches, trials, and what depends on what.

mod deleting;
mod previews;
mod reach;
mod search;
mod trying;

use serde_json::Value;

/// What `pointer` leads to in each item of a list.
fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().as_str().unwrap()).collect()
}
