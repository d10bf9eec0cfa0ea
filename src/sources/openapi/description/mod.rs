//! A description's documents, parsed and linked.
//!
//! Loading rewrites each `$ref` to name its document by number, so following one needs no context.

mod parse;
mod reader;

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use url::Url;

pub use self::reader::{Reader, entries, flag, is_set, items, text};
use crate::error::{Error, Result};
use crate::sources::Documents;

/// In all documents together, with YAML aliases written out.
const MAX_VALUES: usize = 8_000_000;
const MAX_UNREADABLE_DOCUMENTS: usize = 100;
const CONCURRENT_READS: usize = 8;
/// No tool needs what these refer to, which can be thousands of files.
const SAMPLES: [&str; 4] = ["example", "examples", "x-ms-examples", "x-codeSamples"];

pub struct Description {
    /// The root comes first.
    documents: Vec<Document>,
    values: usize,
}

struct Document {
    name: String,
    /// Or why it cannot be read, which matters only if a tool needs it.
    content: Result<Value, String>,
}

impl Description {
    pub fn of(root: Value) -> Result<Self> {
        check_version("The description", &root)?;
        Ok(Self { documents: vec![Document { name: String::new(), content: Ok(root) }], values: 0 })
    }

    pub async fn load(documents: &Documents) -> Result<Self> {
        let root = documents.root().ok_or_else(|| {
            Error::field(
                "spec",
                "There is no description to import. Set the resource's `spec`, or upload one.",
            )
        })?;
        let mut loader = Loader::default();
        loader.number(root.clone());
        while loader.documents.len() < loader.locations.len() {
            let wanted = loader.locations[loader.documents.len()..].to_vec();
            let read = |location: Url| async move { (documents.read(&location).await, location) };
            let mut texts = stream::iter(wanted).map(read).buffered(CONCURRENT_READS);
            while let Some((text, location)) = texts.next().await {
                loader = tokio::task::spawn_blocking(move || loader.add(&location, text)).await??;
            }
        }
        Ok(Self { documents: loader.documents, values: loader.values })
    }
}

#[derive(Default)]
struct Loader {
    /// Every document that is referred to. The first of them are in `documents`.
    locations: Vec<Url>,
    numbers: HashMap<Url, usize>,
    documents: Vec<Document>,
    unreadable: usize,
    values: usize,
}

impl Loader {
    fn number(&mut self, mut location: Url) -> usize {
        location.set_fragment(None);
        *self.numbers.entry(location).or_insert_with_key(|location| {
            self.locations.push(location.clone());
            self.locations.len() - 1
        })
    }

    fn add(mut self, location: &Url, text: Result<String>) -> Result<Self> {
        let name = Documents::name(location);
        let is_root = self.documents.is_empty();
        let content = match text.and_then(|text| parse::parse(&name, &text)) {
            Ok(mut value) => {
                if is_root {
                    check_version(&name, &value)?;
                }
                self.link(&mut value, location, false);
                Ok(value)
            }
            Err(error) if is_root || matches!(error, Error::TooLarge(_)) => return Err(error),
            Err(error) if self.unreadable == MAX_UNREADABLE_DOCUMENTS => {
                return Err(Error::invalid(format!(
                    "More than {MAX_UNREADABLE_DOCUMENTS} of the description's files cannot be read. {error}"
                )));
            }
            Err(error) => {
                self.unreadable += 1;
                Err(error.to_string())
            }
        };
        if self.values > MAX_VALUES {
            return Err(Error::TooLarge(format!("A description holds at most {MAX_VALUES} values.")));
        }
        self.documents.push(Document { name, content });
        Ok(self)
    }

    /// `keys_are_names` tells a property that is called `example` from the keyword.
    fn link(&mut self, value: &mut Value, location: &Url, keys_are_names: bool) {
        self.values += 1;
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.link(item, location, false)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    match (key.as_str(), field) {
                        ("$ref", Value::String(reference)) => self.rewrite(reference, location),
                        (key, _) if !keys_are_names && SAMPLES.contains(&key) => {}
                        (key, field) => {
                            let holds_names =
                                matches!(key, "properties" | "schemas" | "definitions" | "parameters");
                            self.link(field, location, holds_names && !keys_are_names);
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn rewrite(&mut self, reference: &mut String, location: &Url) {
        let (document, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let number = match document {
            "" => Some(self.documents.len()),
            _ => location.join(document).ok().map(|target| self.number(target)),
        };
        if let Some(number) = number {
            *reference = format!("{number}#{pointer}");
        }
    }
}

fn check_version(name: &str, root: &Value) -> Result<()> {
    let Some(version) = root.get("openapi").or(root.get("swagger")) else {
        return Err(Error::invalid(format!(
            "{name} is not an OpenAPI description: it has no `openapi` or `swagger` field."
        )));
    };
    // Unquoted in YAML, a version is a number.
    match version.to_string().trim_matches(['"', ' ']).split('.').next() {
        Some("2" | "3") => Ok(()),
        _ => Err(Error::invalid(format!(
            "{name} has a version that Toolgate does not read. It reads Swagger 2.0 and OpenAPI 3.0 to 3.2."
        ))),
    }
}
