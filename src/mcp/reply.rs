//! Writes results and errors in the form that a client's revision expects.

use std::convert::Infallible;

use actix_web::HttpResponse;
use actix_web::body::BoxBody;
use actix_web::http::StatusCode;
use actix_web::http::header::{self, HeaderValue};
use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::LocalBoxStream;
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::{Value, json};

use super::request::SESSION;
use super::request_state::Binding;
use crate::error::Result;
use crate::sources::mcp::wire::{self, Answer, IMPLEMENTATION, MODERN_VERSION, Members, Writer, meta};
use crate::sources::{Code, Failure, Output};
use crate::web::sse;

/// The first revision whose clients accept a `resource_link`.
const LINKS_SINCE: &str = "2025-06-18";

pub enum Response {
    Accepted,
    Json(Reply),
    Stream(LocalBoxStream<'static, Bytes>),
}

pub struct Reply {
    pub status: StatusCode,
    /// JSON text.
    pub body: Vec<u8>,
    /// The token of the session that this reply opens.
    pub session: Option<String>,
}

impl Reply {
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, body: body.into(), session: None }
    }

    pub fn error(status: StatusCode, id: &str, error: &ErrorData) -> Self {
        Self { status, ..Self::ok(Answer::error(error).to_response(id)) }
    }

    pub fn into_response<E>(self, send: impl FnOnce(Bytes) -> Result<BoxBody, E>) -> Result<HttpResponse, E> {
        let mut response = HttpResponse::with_body(self.status, send(self.body.into())?);
        let headers = response.headers_mut();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some(token) = self.session.and_then(|token| HeaderValue::try_from(token).ok()) {
            headers.insert(SESSION, token);
        }
        Ok(response)
    }
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        Self::Json(reply)
    }
}

impl From<Response> for HttpResponse {
    fn from(response: Response) -> Self {
        match response {
            Response::Accepted => Self::new(StatusCode::ACCEPTED),
            Response::Json(reply) => {
                let Ok(response) = reply.into_response(|body| Ok::<_, Infallible>(BoxBody::new(body)));
                response
            }
            Response::Stream(events) => sse::label(&mut Self::Ok())
                .insert_header((header::CACHE_CONTROL, "no-cache"))
                .streaming(events.map(Ok::<_, Infallible>)),
        }
    }
}

/// A request that is answered with a JSON-RPC error.
pub struct Refusal(Box<(StatusCode, ErrorData)>);

impl Refusal {
    pub fn new(status: StatusCode, error: ErrorData) -> Self {
        Self(Box::new((status, error)))
    }

    pub fn invalid_params(problem: impl Into<String>) -> Self {
        Self::new(StatusCode::OK, ErrorData::invalid_params(problem.into(), None))
    }

    /// Toolgate holds as many of something as it will.
    pub fn full(problem: String) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, ErrorData::internal_error(problem, None))
    }

    pub fn reply(&self, id: &str) -> Reply {
        Reply::error(self.0.0, id, &self.0.1)
    }
}

/// Answers one request.
pub struct Responder {
    /// As JSON text.
    pub id: Box<str>,
    pub version: &'static str,
}

impl Responder {
    pub fn is_modern(&self) -> bool {
        self.version == MODERN_VERSION
    }

    /// Starts a result, which `finish` or `finish_private` ends.
    pub fn start(&self, payload: usize) -> Writer {
        Writer::message(payload).raw("id", &self.id).open("result")
    }

    pub fn finish(&self, result: Writer) -> Reply {
        self.finish_as(result, "complete", &Members::default())
    }

    /// For a result that clients may cache. It depends on the caller, and a change holds at once.
    pub fn finish_private(&self, result: Writer) -> Reply {
        self.finish(self.private(result, 0))
    }

    fn private(&self, result: Writer, ttl_ms: u64) -> Writer {
        if self.is_modern() { result.value("ttlMs", &ttl_ms).value("cacheScope", "private") } else { result }
    }

    pub fn finish_as(&self, mut result: Writer, result_type: &str, meta: &Members<'_>) -> Reply {
        let mut others = meta.except(&[meta::SERVER_INFO]).peekable();
        if self.is_modern() {
            result =
                result.value("resultType", result_type).open("_meta").raw(meta::SERVER_INFO, IMPLEMENTATION);
        } else if others.peek().is_some() {
            result = result.open("_meta");
        }
        Reply::ok(result.members(others).into_bytes())
    }

    /// The reply to a request that went through the gateway.
    pub fn forwarded(&self, request: &Binding<'_>, result: Result<Output, Failure>) -> Reply {
        let failure = match result {
            Ok(Output::Text(text)) => return self.finish(self.start(0).text_content(&text)),
            Ok(Output::Result { json, .. }) => match self.adapt(request, &json) {
                Ok(reply) => return reply,
                Err(error) => error.into(),
            },
            Ok(Output::RpcError(error)) => return self.pass_error(error),
            Err(failure) => failure,
        };
        if request.method == "tools/call" {
            return self.finish(self.start(0).text_content(&failure.to_json()).value("isError", &true));
        }
        let is_resource = request.method.starts_with("resources/");
        let code = match failure.code {
            Code::NotFound if is_resource && !self.is_modern() => ErrorCode::RESOURCE_NOT_FOUND,
            Code::NotFound | Code::InvalidArguments => ErrorCode::INVALID_PARAMS,
            _ => ErrorCode::INTERNAL_ERROR,
        };
        let failure = if is_resource { failure.with("uri", request.name) } else { failure };
        Reply::error(
            StatusCode::OK,
            &self.id,
            &ErrorData::new(code, failure.error.clone(), Some(json!(failure))),
        )
    }

    fn pass_error(&self, error: String) -> Reply {
        let code = wire::error_code(&error);
        let lacks_capability =
            self.is_modern() && code == Some(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY);
        let status = if lacks_capability { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        Reply { status, ..Reply::ok(Answer::Error(error).to_response(&self.id)) }
    }

    /// Rewrites the fields that differ between revisions, and copies the rest.
    fn adapt(&self, request: &Binding<'_>, json: &str) -> Result<Reply> {
        const REWRITTEN: &[&str] =
            &["resultType", "ttlMs", "cacheScope", "requestState", "content", "structuredContent", "_meta"];
        let members = Members::parse(json)?;
        let mut result = self.start(json.len());
        result = match members.json("content") {
            Some(content) if self.version < LINKS_SINCE => result.value("content", &without_links(content)?),
            Some(content) => result.raw("content", content),
            None => result,
        };
        result = match members.json("structuredContent") {
            Some(value) if !self.is_modern() && !value.starts_with('{') => {
                result.open("structuredContent").raw("result", value).close()
            }
            Some(value) => result.raw("structuredContent", value),
            None => result,
        };
        let state = members.text("requestState").map(|state| request.seal(&state)).transpose()?;
        result = result.members(members.except(REWRITTEN)).optional("requestState", state);
        let result_type = members.text("resultType").unwrap_or("complete".into());
        if request.method == "resources/read" && result_type == "complete" {
            result = self.private(result, members.get("ttlMs").unwrap_or(0));
        }
        Ok(self.finish_as(result, &result_type, &members.object("_meta")))
    }
}

fn without_links(content: &str) -> Result<Vec<Value>> {
    let as_text = |block: Value| match block["type"] == "resource_link" {
        true => json!({ "type": "text", "text": block.to_string() }),
        false => block,
    };
    Ok(serde_json::from_str::<Vec<Value>>(content)?.into_iter().map(as_text).collect())
}
