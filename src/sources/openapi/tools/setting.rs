//! What an import needs to know of the resource, and where the description sends calls.

use std::collections::HashSet;

use serde_json::Value;
use url::Url;

use super::operations::Found;
use crate::catalog::Resource;
use crate::catalog::operation::http::Place;
use crate::outbound::parse_url;
use crate::sources::openapi::description::{Reader, entries, items, text};

const MAX_SERVERS: usize = 16;
const MAX_SERVER_VARIABLES: usize = 16;
const MAX_SERVER_BYTES: usize = 2048;

#[derive(Default)]
pub struct Setting {
    /// Where the description was downloaded from, which is what relative servers start at.
    location: Option<Url>,
    /// Calls will be made, and only the description can say where to.
    needs_server: bool,
    /// Both in lower case.
    headers: HashSet<String>,
    query: HashSet<String>,
}

impl Setting {
    pub fn of(resource: &Resource, location: Option<&Url>) -> Self {
        let query = resource.endpoint.iter().flat_map(Url::query_pairs);
        Self {
            location: location.filter(|url| matches!(url.scheme(), "http" | "https")).cloned(),
            needs_server: resource.endpoint.is_none() && !resource.id.is_empty(),
            headers: resource.header_map.keys().map(ToString::to_string).collect(),
            query: query.map(|(name, _)| name.to_ascii_lowercase()).collect(),
        }
    }

    /// Whether the resource itself sends this parameter.
    pub(super) fn sets(&self, place: Place, name: &str) -> bool {
        match place {
            Place::Header => self.headers.contains(&name.to_ascii_lowercase()),
            Place::Query => self.query.contains(&name.to_ascii_lowercase()),
            Place::Cookie => self.headers.contains("cookie"),
            Place::Path | Place::QueryString => false,
        }
    }

    /// The first usable server of the operation, its path or the description.
    pub(super) fn server<'d>(&self, reader: &Reader<'d>, found: &Found<'d>) -> Option<Url> {
        let mut lists = [found.operation, found.item, reader.root()]
            .into_iter()
            .map(|holder| items(reader.field(holder, "servers")));
        let server = match lists.find(|servers| !servers.is_empty()) {
            Some(servers) => {
                servers.iter().take(MAX_SERVERS).find_map(|server| self.resolve(&with_defaults(server)?))
            }
            None => self.resolve(&self.swagger_server(reader, found)),
        };
        if server.is_none() && self.needs_server {
            reader.warn("The description gives no full server URL, so calls fail until the resource has a `base_url`.");
        }
        server
    }

    /// `/` for a description that says nothing, which is also what OpenAPI 3 means by that.
    fn swagger_server<'d>(&self, reader: &Reader<'d>, found: &Found<'d>) -> String {
        let base_path = text(&reader.root()["basePath"]).trim_start_matches('/');
        let offers =
            |scheme| items(found.inherited(reader, "schemes")).iter().any(|offered| offered == scheme);
        let scheme = ["https", "http"].into_iter().find(|scheme| offers(*scheme));
        let scheme = scheme.or(self.location.as_ref().map(Url::scheme)).unwrap_or("https");
        match text(&reader.root()["host"]).trim_end_matches('/') {
            "" => format!("/{base_path}"),
            host if host.contains("://") => format!("{host}/{base_path}"),
            host => format!("{scheme}://{host}/{base_path}"),
        }
    }

    fn resolve(&self, server: &str) -> Option<Url> {
        if server.len() > MAX_SERVER_BYTES || server.contains('{') {
            return None;
        }
        // An empty reference would be the description's own URL.
        let url = Url::options().base_url(self.location.as_ref()).parse(if server.is_empty() {
            "/"
        } else {
            server
        });
        parse_url("servers", url.ok()?.as_str()).ok()
    }
}

fn with_defaults(server: &Value) -> Option<String> {
    let mut variables = entries(&server["variables"]).take(MAX_SERVER_VARIABLES);
    variables.try_fold(server["url"].as_str()?.trim().to_owned(), |url, (name, variable)| {
        let value = text(variable.get("default").unwrap_or(&variable["enum"][0]));
        (url.len() + value.len() <= MAX_SERVER_BYTES).then(|| url.replace(&format!("{{{name}}}"), value))
    })
}
