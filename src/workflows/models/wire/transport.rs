//! A POST to a model's server through the guarded client, and its answer as a bounded stream of JSON events.

use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::{Instant, timeout_at};

use crate::outbound::{self, Outbound, Reach, Response, SendError};
use crate::store::entries::Stored;
use crate::time::Timestamp;
use crate::workflows::models::{Model, Provider};

/// A stream spends some 300 bytes on each token.
const MAX_REPLY_BYTES: usize = 64 << 20;
const MAX_ERROR_BYTES: usize = 1 << 20;
const MAX_REPLY_TIME: Duration = Duration::from_secs(3600);
const ANTHROPIC_VERSION: &str = "2023-06-01";

#[derive(Debug)]
pub struct Fault {
    /// Continues "The model ...". After a colon it may quote the server.
    pub problem: String,
    /// Whether the same request may succeed later.
    pub is_passing: bool,
    pub retry_after: Option<Duration>,
}

impl Fault {
    pub fn passing(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), is_passing: true, retry_after: None }
    }

    pub fn lasting(problem: impl Into<String>) -> Self {
        Self { is_passing: false, ..Self::passing(problem) }
    }

    async fn of_refusal(response: Response) -> Self {
        let (status, retry_after) = (response.status(), retry_after(response.headers()));
        let body = outbound::read_body(response, MAX_ERROR_BYTES).await.unwrap_or_default();
        let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        // Gemini wraps its error in a list.
        let reply = reply.get(0).unwrap_or(&reply);
        let advice = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => " (check its `api_key`)",
            StatusCode::NOT_FOUND => " (check its `model` and `base_url`, which mostly ends in /v1)",
            _ => "",
        };
        let said = explanation(reply).map(|said| format!(": {said}")).unwrap_or_default();
        // OpenAI answers 429 to an account without credit too.
        let is_busy =
            matches!(status.as_u16(), 408 | 409 | 429) && reply["error"]["code"] != "insufficient_quota";
        Self {
            problem: format!("answered {}{advice}{said}", status.as_u16()),
            is_passing: is_busy || status.is_server_error(),
            retry_after,
        }
    }
}

impl From<SendError> for Fault {
    fn from(error: SendError) -> Self {
        match error {
            SendError::Unreachable(cause) => Self::passing(format!("could not be reached: {cause}")),
            SendError::Broken(cause) => Self::passing(format!("did not finish: {cause}")),
            SendError::TooLarge(limit) => Self::lasting(format!("sent more than {} MiB", limit >> 20)),
        }
    }
}

fn explanation(reply: &Value) -> Option<&str> {
    [&reply["error"]["message"], &reply["error"], &reply["message"], &reply["detail"]]
        .into_iter()
        .find_map(Value::as_str)
}

/// As the providers' own SDKs read it: in milliseconds, in seconds, or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
    let until = |text| Some(Timestamp(chrono::DateTime::parse_from_rfc2822(text).ok()?.to_utc()).time_left());
    let standard = || text(RETRY_AFTER.as_str()).and_then(|text| seconds(text, 1.0).or_else(|| until(text)));
    text("retry-after-ms").and_then(|text| seconds(text, 0.001)).or_else(standard)
}

/// The answer's events. None stands for OpenAI's `[DONE]`.
pub(super) async fn post(
    outbound: &Outbound,
    model: &Stored<Model>,
    path: &str,
    body: &Value,
) -> Result<impl Stream<Item = Result<Option<Value>, Fault>> + use<>, Fault> {
    let request =
        request(model, path, body).map_err(|error| Fault::lasting(format!("is set up wrongly: {error}")))?;
    let patience = Patience {
        silence: Duration::from_secs(model.timeout_seconds.into()),
        end: Instant::now() + MAX_REPLY_TIME,
    };
    // A redirect is not followed: it would take the data to a server that nobody cleared.
    let response = patience.wait(outbound.send_once(request, Reach::of(model.trusted))).await??;
    if !response.status().is_success() {
        return Err(patience.wait(Fault::of_refusal(response)).await?);
    }
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse().ok());
    if media_type.is_none_or(|found: mime::Mime| found.essence_str() != "text/event-stream") {
        let body = patience.wait(outbound::read_body(response, MAX_REPLY_BYTES)).await??;
        return Ok(stream::iter([parse(&body)]).left_stream());
    }
    let chunks = stream::try_unfold((response, 0), move |(mut response, before)| async move {
        let Some(chunk) = patience.wait(response.chunk()).await?? else { return Ok(None) };
        match before + chunk.len() {
            total if total > MAX_REPLY_BYTES => Err(SendError::TooLarge(MAX_REPLY_BYTES)),
            total => Ok(Some((chunk, (response, total)))),
        }
    });
    let events = SseByteStream::new(chunks).map_err(|error| Fault::from(SendError::from(error)));
    let data = events.try_filter_map(async |event| Ok(event.data.filter(|data| !data.trim().is_empty())));
    Ok(data.map(|data| parse(data?.trim().as_bytes())).right_stream())
}

fn request(model: &Model, path: &str, body: &Value) -> crate::error::Result<outbound::Request> {
    let mut url = model.base_url()?;
    let base = match url.path().trim_end_matches('/') {
        // Anthropic's own SDKs take a base URL without the version.
        base if model.provider == Provider::Anthropic && !base.ends_with("/v1") => format!("{base}/v1"),
        base => base.to_owned(),
    };
    url.set_path(&format!("{base}/{path}"));
    let mut headers = model.header_map()?;
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if model.provider == Provider::Anthropic {
        headers.entry("anthropic-version").or_insert(HeaderValue::from_static(ANTHROPIC_VERSION));
    }
    Ok(outbound::Request { method: Method::POST, url, headers, body: Some(body.to_string().into()) })
}

fn parse(data: &[u8]) -> Result<Option<Value>, Fault> {
    if data == b"[DONE]" {
        return Ok(None);
    }
    let event = serde_json::from_slice(data).ok().filter(Value::is_object);
    let event = event
        .ok_or_else(|| Fault::lasting("answered with something other than JSON (check its `base_url`)"))?;
    if event["error"].is_null() {
        return Ok(Some(event));
    }
    Err(Fault::passing(format!(
        "failed while answering: {}",
        explanation(&event).unwrap_or("no reason given")
    )))
}

#[derive(Clone, Copy)]
struct Patience {
    silence: Duration,
    end: Instant,
}

impl Patience {
    async fn wait<T>(self, next: impl Future<Output = T>) -> Result<T, SendError> {
        timeout_at(self.end.min(Instant::now() + self.silence), next).await.map_err(|_| {
            SendError::Broken(format!(
                "no answer in time (its `timeout_seconds` is {})",
                self.silence.as_secs()
            ))
        })
    }
}
