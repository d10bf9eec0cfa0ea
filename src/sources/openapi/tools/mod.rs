//! Makes a tool of each operation in a description.
//!
//! A flaw costs only the part that has it, and leaves a warning. An operation is skipped only if no
//! request could be made for it.

mod arguments;
mod body;
mod names;
mod operations;
mod parameters;
mod path;
mod rivals;
mod security;
mod setting;

use self::arguments::Signature;
use self::body::Offer;
pub use self::names::for_arguments as argument_names;
use self::operations::Found;
use self::security::Security;
pub use self::setting::Setting;
use super::description::{Description, Reader, entries, is_set, items, text};
use super::media;
use super::schema::Schemas;
use crate::catalog::operation::{HttpOperation, Operation};
use crate::catalog::{Definition, Discovery, MAX_DEFINITION_BYTES, Skipped};
use crate::error::{Error, Result};
use crate::json::Object;

/// For the keys of a listed tool, its name and its hints.
const LISTING_BYTES: usize = 256;
/// Once a description's schemas are this large together, each further one gets `LEAN_SCHEMA_BYTES`.
const AMPLE_TOTAL_BYTES: usize = 64 * 1024 * 1024;
const LEAN_SCHEMA_BYTES: usize = 8 * 1024;
const MAX_TOTAL_BYTES: usize = 256 * 1024 * 1024;
const MAX_ACCEPTED_TYPES: usize = 8;

pub fn discover(description: &Description, setting: &Setting) -> Result<Discovery> {
    let reader = &Reader::new(description);
    let mut discovery = Discovery::default();
    let operations = operations::find(reader, &mut discovery.notes.skipped)?;
    let mut maker = Maker {
        reader,
        setting,
        security: Security::new(reader),
        schemas: Schemas::new(reader),
        total_bytes: 0,
    };
    for (found, name) in operations.iter().zip(names::for_operations(reader, &operations)) {
        reader.turn_to(&name);
        match maker.define(found, &name) {
            Ok(definition) => discovery.tools.push(definition),
            Err(reason) => discovery.notes.skipped.push(Skipped { operation: name, reason }),
        }
        reader.check_work()?;
        if maker.total_bytes > MAX_TOTAL_BYTES {
            return Err(Error::TooLarge(format!(
                "The description's tools come to more than {} MiB. Split it into several resources.",
                MAX_TOTAL_BYTES >> 20
            )));
        }
    }
    rivals::mark(&mut discovery.tools)?;
    discovery.notes.warnings = reader.warnings();
    Ok(discovery)
}

struct Maker<'d> {
    reader: &'d Reader<'d>,
    setting: &'d Setting,
    security: Security<'d>,
    schemas: Schemas<'d>,
    total_bytes: usize,
}

impl<'d> Maker<'d> {
    /// The error is the reason to skip the operation.
    fn define(&mut self, found: &Found<'d>, name: &str) -> Result<Definition, String> {
        let description = self.describe(found);
        let listed_bytes = LISTING_BYTES + serde_json::Value::from(description.as_str()).to_string().len();
        let max_bytes = MAX_DEFINITION_BYTES - listed_bytes;

        let declared = parameters::declared(self.reader, found);
        let (path, inputs) = self.read_parameters(found, &declared)?;
        let offer = Offer::find(self.reader, &mut self.schemas, found, &declared);
        let mut signature = Signature::new(&self.schemas, &inputs, offer.as_ref(), true);
        if signature.outline.bytes > max_bytes {
            self.reader.spend(0, signature.outline.bytes);
            self.reader.warn("There are too many arguments for one tool, so the body is one argument.");
            signature = Signature::new(&self.schemas, &inputs, offer.as_ref(), false);
        }
        let Signature { parameters, body, mut outline } = signature;
        if outline.bytes > max_bytes {
            return Err(format!(
                "Its parameters alone make a tool of more than {MAX_DEFINITION_BYTES} bytes."
            ));
        }
        let room = if self.total_bytes < AMPLE_TOTAL_BYTES { max_bytes } else { LEAN_SCHEMA_BYTES };
        outline.grow(&mut self.schemas, room);
        if outline.is_cut {
            self.reader.warn(
                "The schema is too large to list whole. Its deepest parts are left for the API to check.",
            );
        }
        self.total_bytes += listed_bytes + outline.bytes;

        Ok(Definition {
            name: name.to_owned(),
            description,
            input_schema: serde_json::from_str(&outline.to_json(&self.schemas))
                .map_err(|error| error.to_string())?,
            scope: self.security.scope(found.operation),
            extra: Object::new(),
            opt_in: false,
            operation: Operation::Http(HttpOperation {
                method: found.method.clone(),
                path,
                server: self.setting.server(self.reader, found),
                parameters,
                body,
                accept: parameters::required_accept(self.reader, &declared).or_else(|| self.accept(found)),
                rivals: Vec::new(),
            }),
        })
    }

    fn describe(&self, found: &Found<'d>) -> String {
        let about =
            |holder| ["summary", "description"].map(|key| text(self.reader.field(holder, key)).trim());
        let own = about(found.operation);
        let [summary, details] = if own == ["", ""] { about(found.item) } else { own };
        self.reader.spend(0, summary.len() + details.len());
        let description = match (summary, details) {
            ("", "") => format!("{} {}", found.method, found.path),
            (_, "") => summary.to_owned(),
            _ if details.starts_with(summary) => details.to_owned(),
            _ => format!("{summary}\n\n{details}"),
        };
        let mark = if is_set(&found.operation["deprecated"]) { "Deprecated. " } else { "" };
        Definition::fit_description(&format!("{mark}{description}"), "")
    }

    /// JSON if a successful answer can be that, and otherwise whatever it can be.
    fn accept(&self, found: &Found<'d>) -> Option<String> {
        let reader = self.reader;
        let responses = entries(reader.field(found.operation, "responses"));
        let successes = responses.filter(|(status, _)| status.starts_with('2'));
        let contents = successes.flat_map(|(_, response)| entries(&reader.follow(response)["content"]));
        let produced = items(found.inherited(reader, "produces")).iter().map(text);
        let names = contents.map(|(name, _)| name).chain(produced).take(MAX_ACCEPTED_TYPES);
        let mut offered: Vec<mime::Mime> = names.filter_map(media::parse).collect();
        if let Some(json) = offered
            .iter()
            .filter(|offer| media::is_json(offer))
            .min_by_key(|offer| offer.essence_str() != media::JSON)
        {
            return Some(if media::is_range(json) { media::JSON.into() } else { json.to_string() });
        }
        offered.dedup();
        let names: Vec<&str> = offered.iter().map(AsRef::as_ref).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }
}
