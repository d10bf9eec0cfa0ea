//! Sends every finished Activity to a webhook or to standard output, at least once.
//!
//! The log is the queue: the stream only remembers how far it has come, so calls never wait for it.

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, ensure};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Method};
use rusqlite::Connection;
use schemars::JsonSchema;
use serde::Deserialize;

use super::position::{Follower, Position, newest_id};
use super::{Activities, Filter, Order, Outcome, Recorded, query};
use crate::error::Result;
use crate::notifications;
use crate::outbound::{self, Outbound, Reach, Request};
use crate::store::{Secret, sha256};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const MAX_BATCH_ROWS: usize = 1000;
/// A batch ends with the Activity that takes it past this.
const BATCH_BYTES: usize = 512 * 1024;
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(60);

/// Where Activities are sent as JSON Lines. Give `url` or `stdout`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StreamSettings {
    pub stdout: bool,
    pub url: Option<Secret>,
    /// Sent with each request, such as `Authorization`.
    pub headers: BTreeMap<String, Secret>,
    /// Signs each request: `whsec_` and a key in base64.
    pub secret: Option<Secret>,
}

pub struct Stream {
    activities: Activities,
    /// None for standard output.
    webhook: Option<Webhook>,
}

struct Webhook {
    outbound: Outbound,
    url: url::Url,
    headers: HeaderMap,
    secret: Option<Secret>,
}

impl Stream {
    pub fn new(
        settings: &StreamSettings,
        activities: &Activities,
        outbound: &Outbound,
    ) -> anyhow::Result<Self> {
        ensure!(settings.stdout != settings.url.is_some(), "give either `url` or `stdout = true`");
        if let Some(secret) = &settings.secret {
            notifications::signing_key(secret.expose()).map_err(anyhow::Error::msg)?;
        }
        let webhook = |url: &Secret| -> Result<Webhook> {
            Ok(Webhook {
                outbound: outbound.clone(),
                url: outbound::parse_url("url", url.expose())?,
                headers: outbound::secret_headers(&settings.headers)?,
                secret: settings.secret.clone(),
            })
        };
        Ok(Self { activities: activities.clone(), webhook: settings.url.as_ref().map(webhook).transpose()? })
    }

    /// Never returns.
    pub async fn run(&self) {
        let mut retry_in = None;
        loop {
            match self.catch_up().await {
                Ok(()) if retry_in.take().is_some() => tracing::info!("The Activity stream has caught up."),
                Ok(()) => {}
                Err(error) => {
                    if retry_in.is_none() {
                        tracing::warn!("Activities cannot be streamed, and wait until they can: {error:#}");
                    }
                    retry_in = Some(retry_in.map_or(FIRST_RETRY, |last| SLOWEST_RETRY.min(last * 2)));
                }
            }
            tokio::time::sleep(retry_in.unwrap_or(POLL_INTERVAL)).await;
        }
    }

    /// Sends what is waiting.
    pub async fn catch_up(&self) -> anyhow::Result<()> {
        loop {
            let Some(Batch { lines, end, is_last }) = self.activities.readers.read(next_batch).await? else {
                return Ok(());
            };
            match &self.webhook {
                _ if lines.is_empty() => {}
                Some(webhook) => webhook.send(lines).await?,
                None => print(lines).await?,
            }
            self.activities.maintain(move |connection| Follower::Stream.move_to(connection, &end)).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// How many Activities have yet to be sent.
    pub async fn backlog(&self) -> Result<i64> {
        let count = |connection: &Connection| {
            Ok(newest_id(connection)? - Follower::Stream.position(connection)?.after)
        };
        self.activities.readers.read(count).await
    }
}

/// On a thread that nothing joins, so that a reader who has stalled cannot keep the server from ending.
async fn print(lines: String) -> anyhow::Result<()> {
    let (done, printed) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || done.send(std::io::stdout().write_all(lines.as_bytes())))?;
    Ok(printed.await??)
}

impl Webhook {
    async fn send(&self, lines: String) -> anyhow::Result<()> {
        let mut request = Request::new(Method::POST, self.url.clone());
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-ndjson"));
        request.headers.extend(self.headers.clone());
        if let Some(secret) = &self.secret {
            let id = hex::encode(sha256(&lines));
            request.headers.extend(notifications::signature_headers(&id, secret.expose(), &lines)?);
        }
        request.body = Some(lines.into());
        let answer = tokio::time::timeout(SEND_TIMEOUT, self.outbound.send_once(request, Reach::Private));
        let status = answer.await.context("there was no answer")??.status();
        ensure!(status.is_success(), "the webhook answered {status}");
        Ok(())
    }
}

struct Batch {
    lines: String,
    end: Position,
    is_last: bool,
}

/// None if nothing has happened since the last one.
fn next_batch(connection: &Connection) -> Result<Option<Batch>> {
    let first_after = |id: i64| -> Result<Option<Recorded>> {
        Ok(query::page(connection, &Filter::default(), Order::OldestFirst, Some(id), 1)?.pop())
    };
    let mut is_running =
        connection.prepare_cached("SELECT 1 FROM activities WHERE id = ? AND outcome = 'in_progress'")?;
    let start = Follower::Stream.position(connection)?;
    let mut batch = Batch { lines: String::new(), end: start.clone(), is_last: false };
    for id in start.unfinished.iter().copied() {
        if batch.lines.len() < BATCH_BYTES && !is_running.exists([id])? {
            batch.end.unfinished.remove(&id);
            first_after(id - 1)?
                .iter()
                .filter(|found| found.id == id)
                .try_for_each(|found| batch.add(found))?;
        }
    }
    for _ in 0..MAX_BATCH_ROWS {
        if batch.lines.len() >= BATCH_BYTES {
            break;
        }
        let Some(activity) = first_after(batch.end.after)? else {
            batch.is_last = true;
            break;
        };
        batch.end.after = activity.id;
        batch.add(&activity)?;
    }
    Ok(Some(batch).filter(|batch| batch.end != start))
}

impl Batch {
    fn add(&mut self, activity: &Recorded) -> Result<()> {
        if activity.outcome == Outcome::InProgress {
            self.end.unfinished.insert(activity.id);
        } else {
            self.lines += &serde_json::to_string(activity)?;
            self.lines.push('\n');
        }
        Ok(())
    }
}
