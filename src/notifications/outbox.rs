//! The queue of notices, and the loop that delivers them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures_util::future::join_all;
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

    /// Never returns.
    pub async fn run(&self) {
        loop {
            let pause = self.deliver_due().await.unwrap_or_else(|error| {
                tracing::error!("Cannot use the outbox: {error}");
                PAUSE_AFTER_ERROR
            });
            tokio::time::timeout(pause, self.queued.notified()).await.ok();
        }
    }

    /// Returns how long it is until more is due.
    async fn deliver_due(&self) -> Result<Duration> {
        let due = self.store.read(due).await?;
        join_all(due.into_iter().map(|queued| self.attempt(queued)))
            .await
            .into_iter()
            .collect::<Result<()>>()?;
        let next = |db: &Db<'_>| Ok(db.query_row("SELECT min(due_at) FROM outbox", [], |row| row.get(0))?);
        let next: Option<Timestamp> = self.store.read(next).await?;
        Ok(next.map_or(Duration::MAX, Timestamp::time_left))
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

fn due(db: &Db<'_>) -> Result<Vec<Queued>> {
    let query = "SELECT id, topic, failures, sealed FROM outbox WHERE due_at <= ? ORDER BY due_at LIMIT ?";
    let read = |row: &rusqlite::Row<'_>| {
        Ok(Queued { id: row.get(0)?, topic: row.get(1)?, failures: row.get(2)?, sealed: row.get(3)? })
    };
    db.prepare_cached(query)?.query_and_then((Timestamp::now(), MAX_AT_ONCE), read)?.collect()
}
