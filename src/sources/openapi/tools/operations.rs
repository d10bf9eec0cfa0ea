//! Finds a description's operations.

use http::Method;
use serde_json::Value;

use crate::catalog::Skipped;
use crate::error::{Error, Result};
use crate::sources::import::MAX_TOOLS;
use crate::sources::openapi::description::{Reader, entries};

const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

pub struct Found<'d> {
    pub method: Method,
    /// As the description writes it.
    pub path: &'d str,
    /// The path item, which has what the path's operations share.
    pub item: &'d Value,
    pub operation: &'d Value,
}

impl<'d> Found<'d> {
    /// A field of the operation, or else of the description.
    pub fn inherited(&self, reader: &Reader<'d>, key: &str) -> &'d Value {
        self.operation.get(key).unwrap_or(&reader.root()[key])
    }
}

pub fn find<'d>(reader: &Reader<'d>, skipped: &mut Vec<Skipped>) -> Result<Vec<Found<'d>>> {
    let mut found = Vec::new();
    // Azure lists there the operations that differ only in their query.
    let paths = ["paths", "x-ms-paths"].into_iter().flat_map(|key| entries(reader.field(reader.root(), key)));
    for (path, written) in paths.filter(|(path, _)| !path.starts_with("x-")) {
        reader.turn_to(path);
        let referred = reader.target(written).map(|target| reader.follow(target));
        if referred.is_some_and(Value::is_null) {
            skipped.push(Skipped { operation: path.into(), reason: "Its reference leads nowhere.".into() });
        }
        for item in [written].into_iter().chain(referred) {
            for (method, operation) in operations_of(reader, item) {
                let operation = reader.follow(operation);
                let mut skip = |reason: &str| {
                    skipped.push(Skipped { operation: format!("{method} {path}"), reason: reason.into() });
                };
                reader.spend(1, path.len() + method.len());
                match method.parse() {
                    Err(_) | Ok(Method::CONNECT) => skip("Toolgate cannot send this method."),
                    Ok(_) if !operation.is_object() => skip("It is empty, or its reference leads nowhere."),
                    Ok(method) => found.push(Found { method, path, item, operation }),
                }
                reader.check_work()?;
            }
        }
        if found.len() + skipped.len() > MAX_TOOLS {
            return Err(Error::TooLarge(format!("A description has at most {MAX_TOOLS} operations.")));
        }
    }
    reader.turn_to("");
    if found.is_empty() && skipped.is_empty() {
        reader.warn("The description has no operations under `paths`.");
    }
    Ok(found)
}

fn operations_of<'d>(reader: &Reader<'d>, item: &'d Value) -> impl Iterator<Item = (String, &'d Value)> {
    let is_method = |key: &str| METHODS.iter().any(|method| method.eq_ignore_ascii_case(key));
    let standard = entries(item).inspect(|_| reader.spend(1, 0)).filter(move |(key, _)| is_method(key));
    let additional =
        entries(&item["additionalOperations"]).map(|(method, operation)| (method.into(), operation));
    standard.map(|(method, operation)| (method.to_ascii_uppercase(), operation)).chain(additional)
}
