//! What a server does besides answering: it renews its certificate, prunes, and tells others what happens.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use futures_util::future::OptionFuture;

use super::tls::Tls;
use crate::activity::{Stream, Traces};
use crate::app::App;
use crate::config::Settings;
use crate::store::Retention;
use crate::workflows::results;

const ACTIVITY_PRUNE_INTERVAL: Duration = Duration::from_secs(5);
const RUN_PRUNE_INTERVAL: Duration = Duration::from_secs(60);
const WARNING_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) struct Upkeep {
    app: Arc<App>,
    pub tls: Option<Tls>,
    pub stream: Option<Stream>,
}

impl Upkeep {
    /// Finds what is wrong with the settings, and sends nothing yet.
    pub async fn prepare(app: &Arc<App>, settings: &Settings) -> anyhow::Result<Arc<Self>> {
        if let Some(traces) = settings.traces.clone() {
            let outbound = app.outbound.clone();
            let traces = tokio::task::spawn_blocking(move || Traces::start(&traces, &outbound)).await?;
            app.activities.start_tracing(traces.context("in [traces]")?);
        }
        let stream = settings.activity_stream.as_ref();
        let stream = stream.map(|stream| Stream::new(stream, &app.activities, &app.outbound)).transpose();
        Ok(Arc::new(Self {
            app: app.clone(),
            stream: stream.context("in [activity_stream]")?,
            tls: Tls::new(settings, app).await?,
        }))
    }

    pub fn state_retention(&self) {
        let (Retention { activities, runs, chats }, dir) = (self.app.retention, self.app.store.dir());
        tracing::info!(
            "Activities are kept for {activities}. Ended runs are kept for {runs}. Idle chats are kept for {chats}."
        );
        let wanted = (activities.bytes() + runs.bytes() + chats.bytes())
            .unsigned_abs()
            .saturating_sub(dir.bytes_of_history());
        if let Some(free) = dir.free_bytes().filter(|free| *free < wanted) {
            tracing::warn!(
                "They may grow by {} MiB, and the disk has {} MiB free. A full disk stops calls, so make room or \
                 lower the `megabytes` in [retention].",
                wanted >> 20,
                free >> 20
            );
        }
    }

    /// Never returns.
    pub async fn run(&self) {
        tokio::join!(
            OptionFuture::from(self.tls.as_ref().map(Tls::keep_fresh)),
            OptionFuture::from(self.stream.as_ref().map(Stream::run)),
            self.prune_activities(),
            self.prune_runs(),
        );
    }

    /// Sends what is left, waiting at most `timeout` for each receiver. The next start streams the rest.
    pub async fn finish(&self, timeout: Duration) {
        if let Some(stream) = &self.stream {
            tokio::time::timeout(timeout, stream.catch_up()).await.ok();
        }
        let activities = self.app.activities.clone();
        tokio::task::spawn_blocking(move || activities.traces().map(|traces| traces.stop(timeout)))
            .await
            .ok();
    }

    async fn prune_runs(&self) {
        let keep = self.app.retention.runs;
        let prune = async || -> crate::error::Result<()> {
            // The turns of chats are in the same database, and have a limit of their own.
            let limit = keep.bytes() + self.app.runs.bytes_of_chats().await?.values().sum::<i64>();
            loop {
                let room = limit - self.app.store.read(results::bytes_of_runs).await?;
                if self.app.runs.prune(keep.cutoff(), room.try_into().unwrap_or(0)).await? == 0 {
                    return Ok(());
                }
            }
        };
        loop {
            let chats = self.app.chats.prune(self.app.retention.chats).await;
            chats.unwrap_or_else(|error| tracing::error!("Cannot prune the chats: {error}"));
            prune().await.unwrap_or_else(|error| tracing::error!("Cannot prune the runs: {error}"));
            tokio::time::sleep(RUN_PRUNE_INTERVAL).await;
        }
    }

    async fn prune_activities(&self) {
        let keep = self.app.retention.activities;
        let mut warned_at: Option<Instant> = None;
        loop {
            match self.app.activities.prune(keep, self.stream.is_some()).await {
                Ok(pruned)
                    if pruned.for_size > 0 && warned_at.is_none_or(|at| at.elapsed() > WARNING_INTERVAL) =>
                {
                    tracing::warn!(
                        "Activities have filled their {} MiB, so the oldest are deleted whatever their age. \
                         `retention.activities.megabytes` sets the size.",
                        keep.megabytes
                    );
                    warned_at = Some(Instant::now());
                }
                Ok(_) => {}
                Err(error) => tracing::error!("Cannot prune the Activities: {error}"),
            }
            tokio::time::sleep(ACTIVITY_PRUNE_INTERVAL).await;
        }
    }
}
