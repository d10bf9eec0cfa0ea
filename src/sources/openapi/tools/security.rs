//! What a description's security schemes mean for its tools: scopes to ask for, and parameters not to.

use std::collections::HashSet;

use serde_json::Value;

use super::parameters::place_named;
use crate::catalog::operation::http::Place;
use crate::sources::openapi::description::{Reader, entries, items, text};

/// Credentials, and what belongs to Toolgate or to the connection.
const RESERVED_HEADERS: [&str; 18] = [
    "accept",
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "dpop",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "x-http-method-override",
];

pub struct Security<'d> {
    reader: &'d Reader<'d>,
    /// The names of the schemes whose requirements are OAuth scopes.
    scoped: HashSet<&'d str>,
    /// The parameters that carry API keys, in lower case.
    keys: HashSet<(Place, String)>,
}

impl<'d> Security<'d> {
    pub fn new(reader: &'d Reader<'d>) -> Self {
        let mut security = Self { reader, scoped: HashSet::new(), keys: HashSet::new() };
        let schemes = entries(reader.field(reader.field(reader.root(), "components"), "securitySchemes"));
        for (name, scheme) in schemes.chain(entries(reader.field(reader.root(), "securityDefinitions"))) {
            let scheme = reader.follow(scheme);
            if matches!(text(&scheme["type"]), "oauth2" | "openIdConnect") {
                security.scoped.insert(name);
            } else if let Some(place) = place_named(text(&scheme["in"])) {
                security.keys.insert((place, text(&scheme["name"]).to_ascii_lowercase()));
            }
        }
        security
    }

    /// Whether a caller must never be the one to set this parameter.
    pub fn reserves(&self, place: Place, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        place == Place::Header && RESERVED_HEADERS.contains(&name.as_str())
            || self.keys.contains(&(place, name))
    }

    /// The scopes of the alternative that needs the fewest.
    pub fn scope(&self, operation: &'d Value) -> Option<String> {
        let scopes_of = |alternative: &'d Value| {
            let scoped = entries(alternative).filter(|(scheme, _)| self.scoped.contains(scheme));
            let mut seen = HashSet::new();
            let scopes = scoped.flat_map(|(_, scopes)| items(scopes)).map(text);
            let scopes: Vec<&str> = scopes.filter(|scope| !scope.is_empty() && seen.insert(*scope)).collect();
            self.reader.spend(1 + scopes.len(), scopes.iter().map(|scope| scope.len()).sum());
            scopes
        };
        let alternatives = items(operation.get("security").unwrap_or(&self.reader.root()["security"]));
        let fewest = alternatives.iter().map(scopes_of).min_by_key(Vec::len)?;
        (!fewest.is_empty()).then(|| fewest.join(" "))
    }
}
