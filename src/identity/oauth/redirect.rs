//! Where an authorization code may be sent.
//!
//! URIs are compared as text, so no parser's leniency can make two of them equal. Only a loopback port may vary.

use url::Url;

use crate::error::{Error, Result};

const MAX_URIS: usize = 20;
const MAX_URI_BYTES: usize = 1000;
const LOOPBACK_ORIGINS: [&str; 3] = ["http://localhost", "http://127.0.0.1", "http://[::1]"];
/// A browser runs these, reads them itself, or sends them over the network in the clear.
const REFUSED_SCHEMES: [&str; 12] = [
    "http",
    "javascript",
    "vbscript",
    "data",
    "file",
    "filesystem",
    "blob",
    "about",
    "view-source",
    "ftp",
    "ws",
    "wss",
];

/// One of a client's redirect URIs, as a request named it.
pub struct Redirect {
    pub url: Url,
}

impl Redirect {
    /// Without `requested`, the client must have only one.
    pub fn choose(registered: &[String], requested: Option<&str>) -> Option<Self> {
        let uri = match (requested, registered) {
            (Some(uri), _) => registered.iter().any(|known| matches(known, uri)).then_some(uri)?,
            (None, [only]) => only,
            (None, _) => return None,
        };
        Some(Self { url: parse(uri)? })
    }

    /// It leads to a program on the user's own computer, where any program could be listening.
    pub fn is_local(&self) -> bool {
        self.url.scheme() != "https"
    }

    /// What a person is shown: the host, with the scheme where that chooses the program.
    pub fn destination(&self) -> String {
        let host = self.url.host_str().unwrap_or_default();
        match self.url.scheme() {
            "http" => host.to_owned(),
            "https" => self.url.authority().to_owned(),
            scheme => format!("{scheme}://{host}"),
        }
    }
}

pub(super) fn check_all(field: &str, uris: &[String]) -> Result<()> {
    if uris.len() > MAX_URIS {
        return Err(Error::field(field, format!("A client has at most {MAX_URIS} redirect URIs.")));
    }
    if uris.iter().any(|uri| uri.len() > MAX_URI_BYTES) {
        return Err(Error::field(field, format!("A redirect URI has at most {MAX_URI_BYTES} bytes.")));
    }
    let Some(refused) = uris.iter().find(|uri| parse(uri).is_none()) else { return Ok(()) };
    let rule = "Use https, http on localhost, 127.0.0.1 or [::1], or the app's own scheme, with no fragment.";
    Err(Error::field(field, format!("{refused:.200} cannot be a redirect URI. {rule}")))
}

fn parse(uri: &str) -> Option<Url> {
    let is_plain = uri.len() <= MAX_URI_BYTES && uri.bytes().all(|byte| byte.is_ascii_graphic());
    Url::parse(uri).ok().filter(|url| {
        let is_safe = without_loopback_port(uri).is_some() || !REFUSED_SCHEMES.contains(&url.scheme());
        is_plain && is_safe && url.fragment().is_none() && !url.authority().contains('@')
    })
}

fn matches(known: &str, uri: &str) -> bool {
    known == uri
        || without_loopback_port(known).is_some_and(|known| Some(known) == without_loopback_port(uri))
}

/// What comes before and after the port, if `uri` is on loopback.
pub(super) fn without_loopback_port(uri: &str) -> Option<(&str, &str)> {
    let (origin, rest) =
        LOOPBACK_ORIGINS.iter().find_map(|origin| Some((*origin, uri.strip_prefix(origin)?)))?;
    let rest =
        rest.strip_prefix(':').map_or(rest, |port| port.trim_start_matches(|c: char| c.is_ascii_digit()));
    (rest.is_empty() || rest.starts_with(['/', '?'])).then_some((origin, rest))
}
