//! The queue of notices, and the loop that delivers them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Method};
use tokio::sync::Notify;

use super::{Notice, Recipient, Smtp, slack, webhook};
use crate::error::Result;
use crate::outbound::{Outbound, Reach, Request};
use crate::store::{Db, Store, new_id};
use crate::time::Timestamp;

const MAX_AT_ONCE: u32 = 32;
const SEND_TIMEOUT: Duration = Duration::from_secs(15);
/// The wait after each failed attempt. One more failure ends it, after about a day.
const RETRY_SECONDS: [u64; 10] = [1, 5, 30, 120, 600, 1800, 3600, 10_800, 21_600, 43_200];
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(5);

/// Queues a notice about `topic`. Call [`Outbox::wake`] after the commit.
pub fn enqueue(db: &Db<'_>, topic: &str, recipient: &Recipient, notice: &Notice) -> Result<()> {
    let id = new_id();
    let sealed = db.sealer.seal(&id, &serde_json::to_vec(&(recipient, notice))?)?;
    let insert = "INSERT INTO outbox (id, topic, sealed, failures, due_at) VALUES (?, ?, ?, 0, ?)";
    db.execute(insert, (&id, topic, sealed, Timestamp::now()))?;
    Ok(())
}

/// Drops what has not been delivered yet, since `topic` no longer waits for anyone.
pub fn withdraw(db: &Db<'_>, topic: &str) -> Result<()> {
    db.execute("DELETE FROM outbox WHERE topic = ?", [topic])?;
    Ok(())
}

#[derive(Clone)]
pub struct Outbox {
    store: Store,
    outbound: Outbound,
    smtp: Option<Arc<Smtp>>,
    queued: Arc<Notify>,
}

struct Queued {
    id: String,
    topic: String,
    failures: u8,
    sealed: Vec<u8>,
}

impl Outbox {
    pub fn new(store: Store, outbound: Outbound, smtp: Option<Smtp>) -> Self {
        Self { store, outbound, smtp: smtp.map(Arc::new), queued: Arc::default() }
    }

    pub fn sends_mail(&self) -> bool {
        self.smtp.is_some()
    }

    pub fn wake(&self) {
        self.queued.notify_one();
    }

    /// Never returns. A notice whose receiver hangs keeps its place, and the other places go on.
    pub async fn run(&self) {
        let (mut sending, mut started) = (FuturesUnordered::new(), HashSet::new());
        loop {
            // An id leaves `started` only between two reads, so a notice that has just been sent is not sent again.
            let (due, pause) = self.store.read(due).await.unwrap_or_else(|error| {
                tracing::error!("Cannot read the outbox: {error}");
                (Vec::new(), PAUSE_AFTER_ERROR)
            });
            for queued in due {
                if started.len() < MAX_AT_ONCE as usize && started.insert(queued.id.clone()) {
                    sending.push(self.attempt_and_report(queued));
                }
            }
            tokio::select! {
                Some(id) = sending.next() => { started.remove(&id); }
                _ = tokio::time::timeout(pause, self.queued.notified()) => {}
            }
        }
    }

    async fn attempt_and_report(&self, queued: Queued) -> String {
        let id = queued.id.clone();
        if let Err(error) = self.attempt(queued).await {
            tracing::error!("Cannot write to the outbox: {error}");
            tokio::time::sleep(PAUSE_AFTER_ERROR).await;
        }
        id
    }

    async fn attempt(&self, queued: Queued) -> Result<()> {
        let sent =
            tokio::time::timeout(SEND_TIMEOUT, self.send(&queued)).await.context("there was no answer");
        let Queued { id, topic, failures, .. } = queued;
        let retry_in = sent.flatten().err().and_then(|error| {
            let seconds = RETRY_SECONDS.get(usize::from(failures));
            let next = seconds.map_or("is given up".into(), |seconds| format!("is retried in {seconds} s"));
            tracing::warn!("A notice about {topic} was not delivered, and {next}: {error:#}");
            seconds.copied().map(Duration::from_secs)
        });
        let postpone = "UPDATE outbox SET failures = failures + 1, due_at = ? WHERE id = ?";
        let note = move |db: &Db<'_>| match retry_in {
            Some(wait) => Ok(db.execute(postpone, (Timestamp::now() + wait, id))?),
            None => Ok(db.execute("DELETE FROM outbox WHERE id = ?", [id])?),
        };
        self.store.write(note).await.map(drop)
    }

    async fn send(&self, Queued { id, sealed, .. }: &Queued) -> anyhow::Result<()> {
        let (recipient, notice): (Recipient, Notice) =
            serde_json::from_slice(&self.store.sealer().unseal(id, sealed)?)?;
        match recipient {
            Recipient::Mail { address } => {
                let smtp = self.smtp.as_ref().context("the config file has no [smtp] section")?;
                smtp.send(id, &address, &notice).await.with_context(|| format!("mail to {address}"))
            }
            Recipient::Slack { url, trusted } => {
                self.post(&url, trusted, HeaderMap::new(), slack::body(&notice)).await.context("Slack")
            }
            Recipient::Webhook { url, secret, trusted } => {
                let body = webhook::body(&notice);
                self.post(&url, trusted, webhook::headers(id, &secret, &body)?, body).await.context("webhook")
            }
        }
    }

    async fn post(
        &self,
        url: &str,
        trusted: bool,
        mut headers: HeaderMap,
        body: String,
    ) -> anyhow::Result<()> {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let request = Request { method: Method::POST, url: url.parse()?, headers, body: Some(body.into()) };
        let status = self.outbound.send_once(request, Reach::of(trusted)).await?.status();
        ensure!(status.is_success(), "the server answered {status}");
        Ok(())
    }
}

/// The notices that are due, and how long it is until another is.
fn due(db: &Db<'_>) -> Result<(Vec<Queued>, Duration)> {
    let now = Timestamp::now();
    let query = "SELECT id, topic, failures, sealed FROM outbox WHERE due_at <= ? ORDER BY due_at LIMIT ?";
    let read = |row: &rusqlite::Row<'_>| {
        Ok(Queued { id: row.get(0)?, topic: row.get(1)?, failures: row.get(2)?, sealed: row.get(3)? })
    };
    let due = db.prepare_cached(query)?.query_and_then((now, MAX_AT_ONCE), read)?.collect::<Result<_>>()?;
    let next: Option<Timestamp> =
        db.query_row("SELECT min(due_at) FROM outbox WHERE due_at > ?", [now], |row| row.get(0))?;
    Ok((due, next.map_or(Duration::MAX, Timestamp::time_left)))
}
