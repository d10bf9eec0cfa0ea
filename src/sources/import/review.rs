//! Changes that Toolgate noticed by itself: holding them, showing them, and accepting them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{ImportReport, Importer, apply, settings_digest, unchanged};
use crate::activity::{Activity, Via};
use crate::catalog::imports::{self, Changes, Pending, Plan, ToolDiff};
use crate::catalog::{Resource, ResourceSpec, SyncMode};
use crate::error::{Error, Result};
use crate::identity::Owner;
use crate::sources::Upload;
use crate::store::entries::{self, Author, Stored};
use crate::store::{Db, sha256};

#[derive(Serialize, JsonSchema)]
pub struct PendingChanges {
    /// Names exactly these changes. Accepting takes it, so that nothing unseen is accepted.
    pub digest: String,
    #[serde(flatten)]
    pub changes: Changes,
    pub diff: Vec<ToolDiff>,
}

enum Noticed {
    Nothing,
    Applied(Changes),
    Held(Changes),
}

impl Importer {
    /// Looks at the resource, and holds or follows whatever has changed there.
    pub async fn check(&self, resource: &Arc<Resource>, asked_by: Option<Owner>) -> Result<()> {
        let found = self.look(resource, Upload::default(), asked_by).await?;
        let unattended = |action| Activity::unattended(action, Via::System, &resource.tenant);
        // Most looks find nothing, and those must not count as a change of the catalog.
        let (looked_at, tools) = (resource.clone(), found.discovery.tools.clone());
        let is_as_stored = move |db: &Db<'_>| {
            let has_pending = imports::last(db, &looked_at.id)?.is_some_and(|last| last.has_pending);
            Ok(!has_pending && Plan::new(db, &looked_at, tools)?.changes().is_empty())
        };
        if self.catalog.store().read(is_as_stored).await? {
            return Ok(());
        }
        let looked_at = resource.clone();
        match self.catalog.change_much(move |db| notice(db, &unchanged(db, &looked_at)?, found)).await? {
            Noticed::Nothing => Ok(()),
            Noticed::Applied(changes) => {
                self.record(unattended("followUpstreamChanges"), resource, &changes).await
            }
            Noticed::Held(changes) => {
                let (name, id) = (&resource.name, &resource.id);
                tracing::warn!(
                    "The tools of {name} have changed upstream. Review them at /api/resources/{id}/pending-changes"
                );
                self.record(unattended("holdUpstreamChanges"), resource, &changes).await
            }
        }
    }

    pub async fn pending(&self, author: Author, resource_id: String) -> Result<PendingChanges> {
        let show = move |db: &Db<'_>| {
            let (resource, pending) = waiting(db, &author, &resource_id)?;
            let digest = digest(&pending)?;
            let plan = Plan::new(db, &resource, pending.discovery.tools)?;
            Ok(PendingChanges { digest, changes: plan.changes(), diff: plan.diff()? })
        };
        self.catalog.store().read(show).await
    }

    pub async fn accept(
        &self,
        author: Author,
        resource_id: String,
        reviewed: String,
    ) -> Result<ImportReport> {
        let accept = move |db: &Db<'_>| {
            let (resource, pending) = waiting(db, &author, &resource_id)?;
            author.check_owns(&resource)?;
            if digest(&pending)? != reviewed {
                return Err(Error::Conflict(
                    "The upstream has changed again since you looked. Review it again.".into(),
                ));
            }
            apply(db, &author, &resource, pending)
        };
        self.catalog.change_much(accept).await
    }
}

fn notice(db: &Db<'_>, resource: &Stored<ResourceSpec>, found: Pending) -> Result<Noticed> {
    let plan = Plan::new(db, resource, found.discovery.tools.clone())?;
    let changes = plan.changes();
    if changes.is_empty() {
        // Changes to operations that the resource leaves out are left for the next import.
        imports::set_pending(db, &resource.id, None)?;
        return Ok(Noticed::Nothing);
    }
    // Following a description to a new server would hand it the credentials.
    if resource.sync == SyncMode::Auto && plan.new_origins.is_empty() {
        return Ok(Noticed::Applied(apply(db, &Author::InstanceAdmin, resource, found)?.changes));
    }
    if imports::pending(db, &resource.id)?.as_ref() == Some(&found) {
        return Ok(Noticed::Nothing);
    }
    imports::set_pending(db, &resource.id, Some(&found))?;
    Ok(Noticed::Held(changes))
}

fn waiting(db: &Db<'_>, author: &Author, resource_id: &str) -> Result<(Stored<ResourceSpec>, Pending)> {
    let resource = entries::get::<ResourceSpec>(db, author, resource_id)?;
    let pending = imports::pending(db, resource_id)?
        .filter(|pending| pending.inputs.settings == settings_digest(&resource));
    Ok((resource, pending.ok_or_else(|| Error::NotFound("No changes are waiting for review.".into()))?))
}

fn digest(pending: &Pending) -> Result<String> {
    Ok(hex::encode(&sha256(serde_json::to_vec(&pending.discovery.tools)?)[..16]))
}
