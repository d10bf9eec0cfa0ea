//! Server-sent events from a server, and the older HTTP+SSE transport that is made of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use http::header::CONTENT_TYPE;
use sse_stream::{Sse, SseByteStream};

use super::{Background, Fault, Line, Outlet};
use crate::outbound::{Response, SendError};
use crate::sources::mcp::notices::Herald;
use crate::sources::{Failure, Link, MAX_REPLY_BYTES};

pub const MEDIA_TYPE: &str = "text/event-stream";
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
const RETRY_MILLIS: (u64, u64) = (50, 30_000);

pub struct Events {
    stream: BoxStream<'static, Result<Sse, SendError>>,
    pub position: Position,
}

/// Where to resume a stream, and after what pause.
#[derive(Clone)]
pub struct Position {
    pub last_id: Option<String>,
    pub retry: Duration,
}

impl Default for Position {
    fn default() -> Self {
        Self { last_id: None, retry: DEFAULT_RETRY }
    }
}

pub fn is_stream(response: &Response) -> bool {
    let media_type =
        response.headers().get(CONTENT_TYPE).and_then(|value| value.as_bytes().get(..MEDIA_TYPE.len()));
    response.status().is_success()
        && media_type.is_some_and(|start| start.eq_ignore_ascii_case(MEDIA_TYPE.as_bytes()))
}

impl Events {
    pub fn new(response: Response, position: Position) -> Self {
        let since_event = Arc::new(AtomicUsize::new(0));
        let counter = since_event.clone();
        let chunks = response.bytes_stream().map(move |chunk| match chunk? {
            chunk if counter.fetch_add(chunk.len(), Relaxed) > MAX_REPLY_BYTES => {
                Err(SendError::TooLarge(MAX_REPLY_BYTES))
            }
            chunk => Ok(chunk),
        });
        let events = SseByteStream::new(chunks).map(move |event| {
            since_event.store(0, Relaxed);
            event.map_err(SendError::from)
        });
        Self { stream: events.boxed(), position }
    }

    /// The data of the next event of this kind. One without a kind is a `message`.
    async fn next_of(&mut self, kind: &str) -> Result<Option<String>, SendError> {
        while let Some(Sse { event, data, id, retry }) = self.stream.next().await.transpose()? {
            self.position.last_id = id.or(self.position.last_id.take());
            if let Some(millis) = retry {
                self.position.retry = Duration::from_millis(millis.clamp(RETRY_MILLIS.0, RETRY_MILLIS.1));
            }
            let is_wanted = event.as_deref().filter(|event| !event.is_empty()).unwrap_or("message") == kind;
            if let Some(data) = data.filter(|data| is_wanted && !data.is_empty()) {
                return Ok(Some(data));
            }
        }
        Ok(None)
    }

    pub async fn next(&mut self) -> Result<Option<String>, SendError> {
        self.next_of("message").await
    }

    /// Hands every message to `line`, until the stream ends or breaks.
    pub async fn drain_into(&mut self, line: &Line) {
        while let Ok(Some(message)) = self.next().await {
            line.receive(message).await;
        }
    }
}

/// Opens an HTTP+SSE connection: one stream for all that the server sends, which first says where to post.
pub async fn open(link: &Link, herald: Herald, background: Background) -> Result<Arc<Line>, Fault> {
    let mut events = super::http::open_stream(link, None, Position::default()).await?;
    let base = super::http::endpoint(link)?;
    let named = events.next_of("endpoint").await.map_err(|error| link.failure(error))?;
    // Credentials go with every post, so the server cannot send them elsewhere.
    let url = named.and_then(|url| base.join(url.trim()).ok()).filter(|url| url.origin() == base.origin());
    let url = url.ok_or_else(|| {
        Failure::upstream(format!("{} named no endpoint on its own origin to post to.", link.resource.name))
    })?;
    let line = Arc::new(Line::new(Outlet::Sse(url), link, herald, background));
    let reader = line.clone();
    tokio::task::spawn_local(async move {
        reader.closed.run_until_cancelled(events.drain_into(&reader)).await;
        reader.closed.cancel();
    });
    Ok(line)
}
