//! Clients' metadata documents and key sets: fetched within limits, and kept as long as their headers allow.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http::header::{ACCEPT, AGE, CACHE_CONTROL};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use serde_json::Value;
use tokio::sync::Semaphore;
use url::Url;

use crate::identity::oauth::Code;
use crate::identity::oauth::error::Result;
use crate::outbound::{self, Outbound, Reach, Request, SendError};

const MAX_BYTES: usize = 64 * 1024;
const MAX_KEPT: usize = 256;
const MAX_FETCHES_AT_ONCE: usize = 32;
/// Including the wait for a turn.
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_LIFETIME: Duration = Duration::from_secs(5 * 60);
const MAX_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Documents {
    outbound: Outbound,
    /// By reach too, so that what one client may fetch is not handed to another.
    kept: quick_cache::sync::Cache<(Url, bool), Fetched>,
    turns: Semaphore,
}

#[derive(Clone)]
struct Fetched {
    document: Arc<Value>,
    at: Instant,
    lifetime: Duration,
}

impl Documents {
    pub fn new(outbound: Outbound) -> Self {
        Self {
            outbound,
            kept: quick_cache::sync::Cache::new(MAX_KEPT),
            turns: Semaphore::new(MAX_FETCHES_AT_ONCE),
        }
    }

    /// `max_age` asks for a newer copy than the headers would.
    pub async fn get(&self, url: &Url, reach: Reach, max_age: Option<Duration>) -> Result<Arc<Value>> {
        let key = (url.clone(), reach == Reach::Public);
        let is_fresh =
            |kept: &Fetched| kept.at.elapsed() < kept.lifetime.min(max_age.unwrap_or(MAX_LIFETIME));
        if let Some(kept) = self.kept.get(&key).filter(is_fresh) {
            return Ok(kept.document);
        }
        let fetched = tokio::time::timeout(FETCH_TIMEOUT, self.fetch(url, reach)).await;
        let fetched =
            fetched.unwrap_or_else(|_| Err((Code::TemporarilyUnavailable, "no answer in time".into())));
        let fetched =
            fetched.map_err(|(code, problem)| code.because(format!("Cannot read {url}: {problem}.")))?;
        self.kept.insert(key, fetched.clone());
        Ok(fetched.document)
    }

    /// Follows no redirect: the URL is the client's identity.
    async fn fetch(&self, url: &Url, reach: Reach) -> std::result::Result<Fetched, (Code, String)> {
        let failed = |error: SendError| match error {
            SendError::TooLarge(_) => (Code::InvalidClient, error.to_string()),
            _ => (Code::TemporarilyUnavailable, error.to_string()),
        };
        let _turn = self.turns.acquire().await;
        let mut request = Request::new(Method::GET, url.clone());
        request.headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        let response = self.outbound.send_once(request, reach).await.map_err(failed)?;
        let status = response.status();
        if status != StatusCode::OK {
            let may_pass = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
            let code = if may_pass { Code::TemporarilyUnavailable } else { Code::InvalidClient };
            return Err((code, format!("the server answered {status}")));
        }
        let lifetime = lifetime(response.headers());
        let body = outbound::read_body(response, MAX_BYTES).await.map_err(failed)?;
        let document = crate::text::decode(&body).and_then(|text| serde_json::from_str(&text).ok());
        let document = document.ok_or_else(|| (Code::InvalidClient, "it is not JSON".into()))?;
        Ok(Fetched { document, at: Instant::now(), lifetime })
    }
}

fn lifetime(headers: &HeaderMap) -> Duration {
    let seconds = |text: &str| text.trim_matches('"').parse().ok().map(Duration::from_secs);
    let lines = headers.get_all(CACHE_CONTROL).iter().filter_map(|line| line.to_str().ok());
    let limits = lines.flat_map(|line| line.split(',')).filter_map(|directive| {
        match directive.trim().to_ascii_lowercase().as_str() {
            "no-store" | "no-cache" => Some(Duration::ZERO),
            other => seconds(other.strip_prefix("max-age=")?),
        }
    });
    let age = headers.get(AGE).and_then(|age| seconds(age.to_str().ok()?)).unwrap_or_default();
    limits.min().unwrap_or(DEFAULT_LIFETIME).saturating_sub(age)
}
