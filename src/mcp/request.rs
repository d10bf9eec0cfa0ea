//! Which revision a request speaks, whether it keeps that revision's rules, and what it says about its client.

use std::rc::Rc;

use actix_web::HttpRequest;
use actix_web::http::StatusCode;
use actix_web::http::header::{ACCEPT, HeaderName};
use rmcp::model::{ErrorCode, ErrorData};
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::clients::DEFAULT_LOG_LEVEL;
use super::reply::Refusal;
use super::session::Session;
use crate::activity::TRACEPARENT;
use crate::gateway::Shelf;
use crate::json::Object;
use crate::sources::Peer;
use crate::sources::mcp::wire::{
    Capabilities, Era, LEGACY_VERSIONS, MODERN_VERSION, Members, Message, headers, meta,
};
use crate::web::{AppData, Place};

/// The one from before the version header, and the last with batches.
const ASSUMED_VERSION: &str = "2025-03-26";
const MAX_CLIENT_NAME_BYTES: usize = 100;
const VERSION: HeaderName = HeaderName::from_static(headers::VERSION);
const METHOD: HeaderName = HeaderName::from_static(headers::METHOD);
const NAME: HeaderName = HeaderName::from_static(headers::NAME);
pub const SESSION: HeaderName = HeaderName::from_static(headers::SESSION);

/// An HTTP request from someone who may use the endpoint.
#[derive(Clone)]
pub struct Visit {
    pub app: AppData,
    pub http: HttpRequest,
    pub shelf: Shelf,
    pub may_stream: bool,
    /// Held for as long as its work goes on. A stream that only listens has none.
    pub place: Option<Rc<Place>>,
}

fn header<'a>(http: &'a HttpRequest, name: &HeaderName) -> Option<&'a str> {
    http.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

pub fn accepts_streams(http: &HttpRequest) -> bool {
    header(http, &ACCEPT)
        .is_none_or(|accepted| accepted.contains("text/event-stream") || accepted.contains("*/*"))
}

pub fn allows_batches(http: &HttpRequest) -> bool {
    header(http, &VERSION).is_none_or(|version| version <= ASSUMED_VERSION)
}

pub fn supported_versions() -> Vec<&'static str> {
    [MODERN_VERSION].into_iter().chain(LEGACY_VERSIONS).collect()
}

pub fn legacy_version(version: &str) -> Option<&'static str> {
    LEGACY_VERSIONS.into_iter().find(|known| *known == version)
}

pub fn client_name(client_info: &Members<'_>) -> Option<String> {
    let name = client_info.text("name").filter(|name| !name.is_empty())?;
    Some(name[..name.floor_char_boundary(MAX_CLIENT_NAME_BYTES)].to_owned())
}

/// Parses a part of the request that goes upstream, which also bounds its depth.
pub fn parse<T: DeserializeOwned>(name: &str, json: &str) -> Result<T, Refusal> {
    serde_json::from_str(json).map_err(|error| {
        Refusal::invalid_params(match error.to_string() {
            cause if cause.starts_with("recursion limit") => {
                format!("`{name:.100}` is nested more than 127 deep.")
            }
            cause => format!("`{name:.100}` cannot be read: {cause:.200}."),
        })
    })
}

impl Visit {
    pub fn session(&self) -> Result<Option<Session>, Refusal> {
        let Some(token) = header(&self.http, &SESSION) else { return Ok(None) };
        self.app.mcp_clients.session(token, &self.shelf.caller.principal).map(Some).ok_or_else(|| {
            let problem = "This session has ended, or is not yours. Send `initialize` again.";
            Refusal::new(StatusCode::NOT_FOUND, ErrorData::invalid_request(problem, None))
        })
    }

    /// Checks a request, and returns its revision and its client.
    pub fn examine(&mut self, message: &Message<'_>) -> Result<(&'static str, Peer), Refusal> {
        let meta = message.params.object("_meta");
        let (in_header, in_body) = (header(&self.http, &VERSION), meta.text(meta::VERSION));
        let legacy = match (in_header, in_body.as_deref()) {
            (_, None) if message.method == "initialize" => Some(ASSUMED_VERSION),
            (None, None) => Some(ASSUMED_VERSION),
            (Some(MODERN_VERSION), _) => None,
            (Some(version), None) => Some(legacy_version(version).ok_or_else(|| unsupported(version))?),
            (in_header, Some(version)) => legacy_version(version).filter(|_| in_header == Some(version)),
        };
        let (mut peer, name) = match legacy {
            Some(_) => self.legacy_client(message)?,
            None => self.modern_client(message, &meta)?,
        };
        if name.is_some() {
            self.shelf.caller.client_name = name;
        }
        if self.may_stream {
            peer.outbox = Some(Default::default());
            peer.progress_token = meta.raw(meta::PROGRESS_TOKEN).map(ToOwned::to_owned);
        }
        for (key, value) in
            meta.except(&[meta::PROGRESS_TOKEN]).filter(|(key, _)| !key.starts_with(meta::PREFIX))
        {
            peer.meta.insert(key.to_owned(), parse(key, value)?);
        }
        if self.app.activities.traces().is_some() {
            let in_header = || self.http.headers().get(TRACEPARENT)?.to_str().ok();
            peer.traceparent = meta.text(TRACEPARENT).as_deref().or_else(in_header).map(Into::into);
        }
        Ok((legacy.unwrap_or(MODERN_VERSION), peer))
    }

    fn legacy_client(&self, message: &Message<'_>) -> Result<(Peer, Option<String>), Refusal> {
        let mut peer = Peer { era: Some(Era::Legacy), log_level: Some(DEFAULT_LOG_LEVEL), ..Peer::default() };
        let session = if message.method == "initialize" { None } else { self.session()? };
        let Some(session) = session else { return Ok((peer, None)) };
        peer.session = Some(session.id);
        peer.capabilities = session.capabilities;
        peer.log_level =
            self.app.mcp_clients.wishes(session.id, |wishes| wishes.log_level).or(peer.log_level);
        Ok((peer, session.client_name))
    }

    fn modern_client(
        &self,
        message: &Message<'_>,
        meta: &Members<'_>,
    ) -> Result<(Peer, Option<String>), Refusal> {
        let missing = |key| {
            let error = ErrorData::invalid_params(format!("`params._meta` needs `{key}`."), None);
            Refusal::new(StatusCode::BAD_REQUEST, error)
        };
        let version = meta.text(meta::VERSION).ok_or_else(|| missing(meta::VERSION))?;
        self.check_header(&VERSION, |sent| sent == Some(&version))?;
        if version != MODERN_VERSION {
            return Err(unsupported(&version));
        }
        let capabilities = meta.json(meta::CAPABILITIES).and_then(|json| Members::parse(json).ok());
        let capabilities = capabilities.ok_or_else(|| missing(meta::CAPABILITIES))?;
        self.check_header(&METHOD, |sent| sent == Some(&message.method))?;
        if let Some(name) = headers::named_by(&message.method).and_then(|key| message.params.text(key)) {
            self.check_header(&NAME, |sent| sent == Some(&name))?;
        }
        let peer = Peer {
            era: Some(Era::Modern),
            capabilities: Capabilities::read(&capabilities),
            takes_tasks: super::tasks::is_declared(&capabilities),
            log_level: meta.json(meta::LOG_LEVEL).map(|level| parse(meta::LOG_LEVEL, level)).transpose()?,
            ..Peer::default()
        };
        Ok((peer, client_name(&meta.object(meta::CLIENT_INFO))))
    }

    /// A tool that the caller may not use has no headers to check, just like one that does not exist.
    pub fn check_mirrored_arguments(&self, tool: &str, arguments: Option<&RawValue>) -> Result<(), Refusal> {
        let mirrors =
            self.shelf.tool(tool).map(|offered| headers::mirrors(&offered.tool)).unwrap_or_default();
        if mirrors.is_empty() {
            return Ok(());
        }
        // Arguments that cannot be read are the pipeline's to refuse.
        let Ok(arguments) = serde_json::from_str::<Object>(arguments.map_or("{}", RawValue::get)) else {
            return Ok(());
        };
        mirrors.iter().try_for_each(|mirror| match HeaderName::try_from(&mirror.header) {
            Ok(name) => self.check_header(&name, |sent| mirror.agrees(&arguments, sent)),
            Err(_) => Ok(()),
        })
    }

    fn check_header(&self, name: &HeaderName, agrees: impl Fn(Option<&str>) -> bool) -> Result<(), Refusal> {
        let mut values = self.http.headers().get_all(name);
        let sent = values.next().map(|value| value.to_str().ok().and_then(headers::decode));
        let is_readable = sent != Some(None) && values.next().is_none();
        if is_readable && agrees(sent.as_ref().and_then(Option::as_deref)) {
            return Ok(());
        }
        let problem = match sent {
            Some(_) => format!("The header {name} does not match the body."),
            None => format!("The header {name} is missing."),
        };
        Err(Refusal::new(StatusCode::BAD_REQUEST, ErrorData::new(ErrorCode::HEADER_MISMATCH, problem, None)))
    }
}

fn unsupported(version: &str) -> Refusal {
    let data = json!({ "supported": supported_versions(), "requested": version });
    let problem = "This protocol version is not supported.";
    Refusal::new(
        StatusCode::BAD_REQUEST,
        ErrorData::new(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, problem, Some(data)),
    )
}
