//! Importing a resource's tools.
//!
//! An import that someone asks for applies at once. A change that Toolgate notices by itself waits for
//! review, unless the resource says `sync = "auto"`.

mod preview;
mod progress;
mod review;
mod watch;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

pub use self::preview::Preview;
pub use self::progress::ImportProgress;
use self::progress::UnderWay;
pub use self::review::PendingChanges;
pub use self::watch::Watcher;
use super::{Documents, Sources, Upload};
use crate::activity::{self, Activities, Activity};
use crate::catalog::imports::{self, Changes, Inputs, Pending, Plan};
use crate::catalog::{Catalog, Kind, Notes, Resource, ResourceSpec, Status};
use crate::error::{Error, Result};
use crate::identity::{Caller, Owner};
use crate::store::entries::{self, Author, Stored};
use crate::store::{Db, sha256};

pub(super) const MAX_TOOLS: usize = 50_000;
/// A new version may read the same description differently.
const READER: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone)]
pub struct Importer {
    catalog: Catalog,
    sources: Arc<Sources>,
    activities: Activities,
    /// Why the latest look at a resource failed, by the resource's id.
    problems: Arc<Mutex<HashMap<String, String>>>,
    under_way: UnderWay,
}

#[derive(Serialize, JsonSchema)]
pub struct ImportReport {
    #[serde(flatten)]
    pub changes: Changes,
    #[serde(flatten)]
    pub notes: Notes,
}

impl Importer {
    pub fn new(catalog: Catalog, sources: Arc<Sources>, activities: Activities) -> Self {
        Self { catalog, sources, activities, problems: Arc::default(), under_way: UnderWay::default() }
    }

    /// Imports now. New tools are enabled, and people's edits stay.
    pub async fn import(
        &self,
        resource: &Arc<Resource>,
        upload: Upload,
        author: Author,
        asked_by: Option<Owner>,
    ) -> Result<ImportReport> {
        author.check_owns(resource)?;
        if resource.declared
            && resource.spec.is_some()
            && (upload.spec_text.is_some() || !upload.files.is_empty())
        {
            return Err(Error::Conflict(
                "The config file names this resource's description, so change it there.".into(),
            ));
        }
        let tracked = self.under_way.track(&resource.id);
        let found = self.look(resource, upload, asked_by).await?;
        tracked.set(ImportProgress::Saving { tools: found.discovery.tools.len() });
        let resource = resource.clone();
        self.catalog.change_much(move |db| apply(db, &author, &unchanged(db, &resource)?, found)).await
    }

    /// For when an admin has connected their account, through which the resource can now be read.
    pub async fn import_first(
        &self,
        resource: &Arc<Resource>,
        admin: &Caller,
        account: &Owner,
    ) -> Result<()> {
        let awaits_upload = resource.kind == Kind::OpenApi && resource.spec.is_none();
        if awaits_upload || self.last(resource).await?.is_some() {
            return Ok(());
        }
        let report =
            self.import(resource, Upload::default(), admin.principal.author(), Some(account.clone())).await?;
        self.record(admin.activity(activity::Kind::Change, "importTools"), resource, &report.changes).await
    }

    pub fn progress(&self, resource_id: &str) -> Option<ImportProgress> {
        self.under_way.of(resource_id)
    }

    pub fn problem(&self, resource_id: &str) -> Option<String> {
        self.problems.lock().get(resource_id).cloned()
    }

    async fn look(
        &self,
        resource: &Arc<Resource>,
        upload: Upload,
        asked_by: Option<Owner>,
    ) -> Result<Pending> {
        if resource.status != Status::Active {
            return Err(Error::Conflict("Tools can be imported only from an Active resource.".into()));
        }
        let found = self.discover(resource, upload, asked_by).await;
        match &found {
            Ok(_) => self.problems.lock().remove(&resource.id),
            Err(error) => self.problems.lock().insert(resource.id.clone(), error.public_message()),
        };
        found
    }

    async fn discover(
        &self,
        resource: &Arc<Resource>,
        upload: Upload,
        asked_by: Option<Owner>,
    ) -> Result<Pending> {
        let documents = Documents::new(self.sources.own_link(resource, asked_by.as_ref()).await?, upload)?;
        let discovery = self.sources.discover(&documents).await?;
        if discovery.tools.len() > MAX_TOOLS {
            return Err(Error::TooLarge(format!("A resource has at most {MAX_TOOLS} tools.")));
        }
        let inputs = Inputs {
            settings: settings_digest(resource),
            reader: READER.into(),
            documents: documents.digests(),
            asked_by,
        };
        Ok(Pending { discovery, inputs })
    }

    /// Puts on record a change that no request to the API made.
    async fn record(&self, mut activity: Activity, resource: &Resource, changes: &Changes) -> Result<()> {
        activity.resource = Some(resource.name.clone());
        activity.facts.target_id = Some(resource.id.clone());
        self.activities.set_reply(&mut activity, &serde_json::to_string(changes)?);
        self.activities.record(activity).await
    }
}

/// For a resource whose tools an export brought: they stand for an upload, so nothing is left to import.
pub fn note_upload(db: &Db<'_>, resource: &Stored<ResourceSpec>) -> Result<()> {
    if imports::last(db, &resource.id)?.is_some() {
        return Ok(());
    }
    let documents = [("upload:///description".into(), String::new())].into();
    let inputs = Inputs { settings: settings_digest(resource), documents, ..Inputs::default() };
    imports::record(db, &resource.id, &inputs, &Notes::default())
}

/// Covers the settings that decide which description is read.
fn settings_digest(resource: &ResourceSpec) -> String {
    let ResourceSpec { kind, base_url, path, spec, operations, command, args, .. } = resource;
    let args: Vec<&str> = args.iter().map(|argument| argument.expose()).collect();
    hex::encode(sha256(json!([kind, base_url, path, spec, operations, command, args]).to_string()))
}

/// The resource as stored, provided that what was read from it still speaks for it.
fn unchanged(db: &Db<'_>, resource: &Resource) -> Result<Stored<ResourceSpec>> {
    let stored = entries::get::<ResourceSpec>(db, &Author::InstanceAdmin, &resource.id)?;
    if settings_digest(&stored) != settings_digest(resource) {
        return Err(Error::Conflict("The resource changed during the import. Try again.".into()));
    }
    Ok(stored)
}

fn apply(
    db: &Db<'_>,
    author: &Author,
    resource: &Stored<ResourceSpec>,
    found: Pending,
) -> Result<ImportReport> {
    let Pending { discovery, inputs } = found;
    let mut notes = discovery.notes;
    let mut plan = Plan::new(db, resource, discovery.tools)?;
    notes.warnings.append(&mut plan.warnings);
    if !plan.new_origins.is_empty() {
        let first = imports::last(db, &resource.id)?.is_none();
        notes.warnings.extend(move_to_new_origins(db, author, resource, &plan, first)?);
    }
    let changes = plan.changes();
    plan.apply(db)?;
    imports::record(db, &resource.id, &inputs, &notes)?;
    Ok(ImportReport { changes, notes })
}

/// Without a base URL the description says where calls go, so a new server in it is a change of origin.
fn move_to_new_origins(
    db: &Db<'_>,
    author: &Author,
    resource: &Stored<ResourceSpec>,
    plan: &Plan,
    first: bool,
) -> Result<Option<String>> {
    let origins = plan.new_origins.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    if *author == Author::ConfigFile || (first && (author.is_trusted() || !resource.trusted)) {
        return Ok(None);
    }
    if resource.declared {
        let advice = "Set the resource's `base_url` in the config file";
        return Err(Error::Conflict(format!(
            "The description now sends calls to {origins}. {advice}, to there or elsewhere."
        )));
    }
    entries::forget_secrets(db, author, &resource.id)?;
    Ok(Some(format!("The description now sends calls to {origins}, so any stored credentials were cleared.")))
}
