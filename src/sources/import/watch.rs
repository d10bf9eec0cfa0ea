//! Imports what the config file declares, and watches resources for changes.
//!
//! Each resource has a task of its own, so a dead or slow one delays no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::Notify;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::{Importer, READER, settings_digest};
use crate::activity::{Activity, Via};
use crate::catalog::imports::{self, LastImport};
use crate::catalog::{Kind, Resource, Status};
use crate::error::{Error, Result};
use crate::sources::{Documents, Upload};
use crate::store::entries::Author;
use crate::text::counted;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_secs(30);
/// However often a server announces changes, it is asked no more often than this.
const MIN_INTERVAL: Duration = Duration::from_millis(250);

pub struct Watcher {
    importer: Importer,
    interval: Duration,
    watches: HashMap<String, Watch>,
}

struct Watch {
    version: i64,
    wake: Arc<Notify>,
    _task: AbortOnDropHandle<()>,
}

impl Importer {
    /// Imports the declared resources that are described on this machine, unless nothing about them has changed.
    pub async fn import_local(&self) -> Result<()> {
        for resource in self.catalog.current().await?.resources.iter().filter(|resource| is_local(resource)) {
            let imported = self.import_if_outdated(resource).await;
            imported.map_err(|error| {
                Error::invalid(format!("Cannot import the resource {}. {error}", resource.name))
            })?;
        }
        Ok(())
    }

    /// Returns whether it imported. What the config file says counts as asked for.
    pub async fn import_if_outdated(&self, resource: &Arc<Resource>) -> Result<bool> {
        let last = self.last(resource).await?;
        let asked_by = last.as_ref().and_then(|last| last.inputs.asked_by.clone());
        if !self.is_outdated(resource, last).await? {
            return Ok(false);
        }
        let report = self.import(resource, Upload::default(), Author::ConfigFile, asked_by).await?;
        for skipped in &report.notes.skipped {
            tracing::warn!("{}: {} is left out. {}", resource.name, skipped.operation, skipped.reason);
        }
        if !report.notes.warnings.is_empty() {
            let (name, count, id) = (&resource.name, report.notes.warnings.len(), &resource.id);
            tracing::info!("{name}: the import gave {count} warnings. See /api/resources/{id}/status");
        }
        if !report.changes.is_empty() {
            tracing::info!(
                "{}: {} added, {} changed, {} removed.",
                resource.name,
                counted(report.changes.added.len(), "tool"),
                report.changes.changed.len(),
                report.changes.removed.len()
            );
            let activity = Activity::unattended("importTools", Via::Config, &resource.tenant);
            self.record(activity, resource, &report.changes).await?;
        }
        Ok(true)
    }

    /// The remote resources that have yet to be imported from as the config file says.
    pub async fn outdated(&self) -> Result<Vec<Arc<Resource>>> {
        let mut outdated = Vec::new();
        for resource in self.catalog.current().await?.resources.iter().filter(|resource| !is_local(resource))
        {
            if self.is_outdated(resource, self.last(resource).await?).await? {
                outdated.push(resource.clone());
            }
        }
        Ok(outdated)
    }

    async fn is_outdated(&self, resource: &Arc<Resource>, last: Option<LastImport>) -> Result<bool> {
        Ok(resource.declared && resource.status == Status::Active && !self.is_current(resource, last).await?)
    }

    pub(super) async fn last(&self, resource: &Resource) -> Result<Option<LastImport>> {
        let id = resource.id.clone();
        self.catalog.store().read(move |db| imports::last(db, &id)).await
    }

    async fn is_current(&self, resource: &Arc<Resource>, last: Option<LastImport>) -> Result<bool> {
        let Some(LastImport { inputs, .. }) = last else { return Ok(false) };
        let same_reader = inputs.reader == READER || !is_local(resource);
        if inputs.settings != settings_digest(resource) || !same_reader || resource.kind == Kind::Platform {
            return Ok(false);
        }
        let documents = Documents::new(self.sources.own_link(resource, None).await?, Upload::default())?;
        let files = inputs.documents.iter().filter(|(location, _)| location.starts_with("file:"));
        for location in files.clone().filter_map(|(location, _)| Url::parse(location).ok()) {
            // One that cannot be read has no digest, which is a difference too.
            documents.read(&location).await.ok();
        }
        Ok(documents.digests().iter().eq(files))
    }

    /// One round of watching: the import that the config file asks for, or else a look for changes.
    async fn visit(&self, resource: &Arc<Resource>) -> Result<()> {
        if self.import_if_outdated(resource).await? {
            return Ok(());
        }
        match self.last(resource).await? {
            Some(last) if !last.inputs.were_uploaded() => self.check(resource, last.inputs.asked_by).await,
            _ => Ok(()),
        }
    }

    /// The look for changes, for someone who does not want to wait for it.
    pub async fn check_now(&self, resource: &Arc<Resource>) -> Result<()> {
        let problem = match self.last(resource).await? {
            None => "There is nothing to compare with yet. Import its tools first.",
            Some(last) if last.inputs.were_uploaded() => {
                "Its description was uploaded. Upload the new one to update it."
            }
            Some(last) => return self.check(resource, last.inputs.asked_by).await,
        };
        Err(Error::Conflict(problem.into()))
    }
}

fn is_local(resource: &Resource) -> bool {
    let is_file = |location: &String| !crate::outbound::is_web_url(location);
    resource.kind == Kind::Platform
        || (resource.spec.is_some() && resource.spec.iter().chain(&resource.operations).all(is_file))
}

impl Watcher {
    pub fn new(importer: Importer, interval: Duration) -> Self {
        Self { importer, interval, watches: HashMap::new() }
    }

    /// Starts watching, and waits up to `patience` for the first import of resources that have no tools yet.
    pub async fn start(&mut self, patience: Duration) -> Result<()> {
        let mut first_visits = Vec::new();
        for (resource, visited) in self.follow_catalog().await? {
            if resource.declared && self.importer.last(&resource).await?.is_none() {
                first_visits.push(visited);
            }
        }
        tokio::time::timeout(patience, join_all(first_visits.iter().map(|visited| visited.notified())))
            .await
            .ok();
        Ok(())
    }

    /// Keeps one task for each Active resource, for as long as this future lives.
    pub async fn run(mut self) {
        let mut catalog_changes = self.importer.catalog.store().changes();
        let mut tool_changes = self.importer.sources.mcp.tool_changes();
        catalog_changes.mark_changed();
        loop {
            tokio::select! {
                _ = catalog_changes.changed() => if let Err(error) = self.follow_catalog().await {
                    tracing::error!("Cannot watch the resources: {error}");
                },
                announced = tool_changes.recv() => match announced {
                    Ok(id) => self.watches.get(&id).into_iter().for_each(|watch| watch.wake.notify_one()),
                    Err(RecvError::Lagged(_)) => self.watches.values().for_each(|watch| watch.wake.notify_one()),
                    Err(RecvError::Closed) => return,
                },
            }
        }
    }

    /// Returns the resources that are newly watched, each with a signal that its first visit is over.
    async fn follow_catalog(&mut self) -> Result<Vec<(Arc<Resource>, Arc<Notify>)>> {
        let snapshot = self.importer.catalog.current().await?;
        self.importer.sources.mcp.retain(&snapshot);
        self.watches.retain(|id, watch| {
            snapshot.resource(id).is_some_and(|resource| resource.version == watch.version)
        });
        let mut started = Vec::new();
        for resource in &snapshot.resources {
            if resource.status == Status::Active
                && !is_local(resource)
                && !self.watches.contains_key(&resource.id)
            {
                let (wake, visited) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
                let watching = watch(
                    self.importer.clone(),
                    resource.clone(),
                    self.interval,
                    wake.clone(),
                    visited.clone(),
                );
                let _task = AbortOnDropHandle::new(tokio::task::spawn_local(watching));
                self.watches.insert(resource.id.clone(), Watch { version: resource.version, wake, _task });
                started.push((resource.clone(), visited));
            }
        }
        Ok(started)
    }
}

async fn watch(
    importer: Importer,
    resource: Arc<Resource>,
    interval: Duration,
    wake: Arc<Notify>,
    visited: Arc<Notify>,
) {
    let mut retry = FIRST_RETRY;
    loop {
        let pause = match importer.visit(&resource).await {
            Ok(()) => {
                retry = FIRST_RETRY;
                interval
            }
            Err(error) => {
                if retry == FIRST_RETRY {
                    tracing::warn!(
                        "Cannot read the tools of {}, and will keep trying. {error}",
                        resource.name
                    );
                }
                let next = (retry * 2).min(SLOWEST_RETRY);
                std::mem::replace(&mut retry, next).min(interval)
            }
        };
        visited.notify_one();
        tokio::time::sleep(MIN_INTERVAL).await;
        // With jitter, so that many resources on one server are not all asked at once.
        tokio::time::timeout(pause.mul_f64(0.75 + fastrand::f64() / 4.0), wake.notified()).await.ok();
    }
}
