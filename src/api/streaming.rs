//! Sends a streamed reply, no faster than the client reads it.
//!
//! A stream ends when the server stops, when the caller's token or session does, and when their rights change.

use std::sync::Arc;

use actix_web::http::header::ContentDisposition;
use actix_web::{HttpRequest, HttpResponse, HttpResponseBuilder};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tokio::sync::watch;
use tokio::time::Interval;

use super::dispatch::identify;
use super::reply::{Form, Streamed};
use crate::error::{Error, Result};
use crate::identity::Principal;
use crate::sources::mcp::{Quota, Share};
use crate::web::{AppData, Problem, sse};

const MAX_STREAMS_FOR_EACH_USER: usize = 64;
const MAX_STREAMS: usize = 10_000;

pub(super) fn quota() -> Quota {
    Quota::new("open streams", MAX_STREAMS_FOR_EACH_USER, MAX_STREAMS)
}

/// Room for one stream. It is taken before the handler runs, so that a refusal changes nothing.
pub(super) struct Opening {
    app: AppData,
    request: HttpRequest,
    /// None on a public route.
    principal: Option<Arc<Principal>>,
    changes: watch::Receiver<()>,
    pulse: Interval,
    _share: Share,
}

impl Opening {
    pub fn new(
        quota: &Quota,
        app: AppData,
        request: HttpRequest,
        principal: Option<Arc<Principal>>,
    ) -> Result<Self> {
        let user_id = principal.as_ref().map_or("", |principal| &principal.id);
        let _share = quota.take(user_id).map_err(Error::Throttled)?;
        Ok(Self { changes: app.store.changes(), pulse: sse::pulse(), app, request, principal, _share })
    }

    pub fn respond(self, mut response: HttpResponseBuilder, streamed: Streamed) -> HttpResponse {
        let greeting = match &streamed.form {
            Form::Events => {
                sse::label(&mut response);
                // Some clients and proxies wait for the first byte.
                Some(Ok(sse::HEARTBEAT))
            }
            Form::Download { file_name, media_type } => {
                response.content_type(*media_type).insert_header(ContentDisposition::attachment(file_name));
                None
            }
        };
        let chunks = stream::unfold(Some((self, streamed)), async |open| {
            let (mut opening, mut streamed) = open?;
            match (opening.next(&mut streamed).await.transpose()?, &streamed.form) {
                (Ok(chunk), _) => Some((Ok(chunk), Some((opening, streamed)))),
                (Err(error), Form::Events) => Some((problem_event(&error), None)),
                (Err(error), Form::Download { .. }) => Some((Err(error), None)),
            }
        });
        response.streaming(stream::iter(greeting).chain(chunks))
    }

    async fn next(&mut self, streamed: &mut Streamed) -> Result<Option<Bytes>> {
        loop {
            tokio::select! {
                biased;
                () = self.app.stopping.cancelled() => {
                    return Err(Error::Unavailable("The server is stopping.".into()));
                }
                _ = self.changes.changed() => self.readmit().await?,
                _ = self.pulse.tick() => {
                    self.readmit().await?;
                    if matches!(streamed.form, Form::Events) {
                        return Ok(Some(sse::HEARTBEAT));
                    }
                }
                chunk = streamed.chunks.next() => return chunk.transpose(),
            }
        }
    }

    /// The handler chose what to send by the rights that the caller had then.
    async fn readmit(&self) -> Result<()> {
        let Some(before) = &self.principal else { return Ok(()) };
        let ended = |_| Error::Unauthenticated("The token or session has ended.".into());
        let (now, _) = identify(&self.app, &self.request).await.map_err(ended)?;
        if (&now.principal.roles, &now.principal.grants) != (&before.roles, &before.grants) {
            return Err(Error::Conflict("Your rights have changed. Send the request again.".into()));
        }
        Ok(())
    }
}

fn problem_event(error: &Error) -> Result<Bytes> {
    Ok(sse::named_event("problem", serde_json::to_string(&Problem::from(error))?))
}
