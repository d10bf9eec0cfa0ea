//! Workflows and what they use, in memory. It is immutable, and replaced on every change.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Agent, Assistant, McpExposure, Schedule, Version, Workflow};
use crate::error::{Error, Result};
use crate::store::entries::{self, Stored};
use crate::store::tenants::SHARED;
use crate::store::{Db, Load, Store, text_enum};
use crate::workflows::models::Model;
use crate::workflows::skills::Skill;

const MAX_REMEMBERED_VERSIONS: usize = 256;

text_enum! {
    pub enum WorkflowStatus {
        Draft = "Draft",
        Published = "Published",
    }
}

/// A workflow's draft, and its latest published version.
pub struct Listed {
    pub entry: Stored<Workflow>,
    pub latest: Option<Arc<Version>>,
}

impl Listed {
    /// For a transaction, which cannot go by the snapshot.
    pub fn read(db: &Db<'_>, entry: Stored<Workflow>) -> Result<Self> {
        Ok(Self { latest: Version::latest(db, &entry.id)?.map(Arc::new), entry })
    }

    pub fn status(&self) -> WorkflowStatus {
        if self.latest.is_some() { WorkflowStatus::Published } else { WorkflowStatus::Draft }
    }

    pub fn published(&self) -> Result<&Arc<Version>> {
        self.latest.as_ref().ok_or_else(|| {
            Error::Conflict(format!(
                "The workflow \"{}\" has no version yet. Publish it first.",
                self.entry.name
            ))
        })
    }
}

#[derive(Default)]
pub struct Definitions {
    /// By id.
    workflows: HashMap<String, Arc<Listed>>,
    /// Each tenant's, by name.
    by_tenant: HashMap<String, Vec<Arc<Listed>>>,
    pub agents: Vec<Arc<Stored<Agent>>>,
    assistants: Vec<Arc<Stored<Assistant>>>,
    models: Vec<Arc<Stored<Model>>>,
    skills: Vec<Arc<Stored<Skill>>>,
    pub schedules: Vec<Stored<Schedule>>,
    /// Those that runs are still on, by workflow and number.
    earlier_versions: Arc<Earlier>,
}

struct Earlier(quick_cache::sync::Cache<(String, u32), Arc<Version>>);

impl Default for Earlier {
    fn default() -> Self {
        Self(quick_cache::sync::Cache::new(MAX_REMEMBERED_VERSIONS))
    }
}

impl Definitions {
    /// In any tenant.
    pub fn workflow(&self, id: &str) -> Option<&Arc<Listed>> {
        self.workflows.get(id)
    }

    pub fn all_workflows(&self) -> impl Iterator<Item = &Arc<Listed>> {
        self.workflows.values()
    }

    /// By name.
    pub fn workflows_of(&self, tenant: &str) -> &[Arc<Listed>] {
        self.by_tenant.get(tenant).map_or(&[], Vec::as_slice)
    }

    pub fn workflow_named(&self, tenant: &str, name: &str) -> Option<&Arc<Listed>> {
        let all = self.workflows_of(tenant);
        all.binary_search_by(|listed| listed.entry.name.as_str().cmp(name)).ok().map(|at| &all[at])
    }

    /// The tenant's workflows that are MCP tools. All are published.
    pub fn exposed(&self, tenant: &str) -> impl Iterator<Item = (&Arc<Listed>, &McpExposure)> + use<'_> {
        self.workflows_of(tenant).iter().filter_map(|listed| Some((listed, listed.entry.expose.as_ref()?)))
    }

    /// The tenant's own agent of this name, or else the shared one.
    pub fn agent(&self, tenant: &str, name: &str) -> Option<&Arc<Stored<Agent>>> {
        seen_by(&self.agents, tenant).find(|agent| agent.name == name)
    }

    /// The tenant's own, and then the shared ones.
    pub fn assistants<'a>(&'a self, tenant: &str) -> impl Iterator<Item = &'a Arc<Stored<Assistant>>> {
        seen_by(&self.assistants, tenant)
    }

    pub fn skill(&self, tenant: &str, name: &str) -> Option<&Arc<Stored<Skill>>> {
        seen_by(&self.skills, tenant).find(|skill| skill.name == name)
    }

    /// The tenant's own, and then the shared ones.
    pub fn models<'a>(&'a self, tenant: &str) -> impl Iterator<Item = &'a Arc<Stored<Model>>> {
        seen_by(&self.models, tenant)
    }

    /// Any version that has been published, also of a workflow that has since been deleted.
    pub async fn version(&self, store: &Store, workflow_id: &str, number: u32) -> Result<Arc<Version>> {
        let latest = self.workflow(workflow_id).and_then(|listed| listed.latest.as_ref());
        if let Some(latest) = latest.filter(|latest| latest.number == number) {
            return Ok(latest.clone());
        }
        let key = (workflow_id.to_owned(), number);
        let id = key.0.clone();
        let read = store.read(move |db| {
            let found = Version::before(db, &id, number.saturating_add(1), 1)?.pop();
            found
                .filter(|version| version.number == number)
                .map(Arc::new)
                .ok_or_else(|| Error::not_found("version"))
        });
        self.earlier_versions.0.get_or_insert_async(&key, read).await
    }

    /// A version that was known before keeps its compiled expressions.
    fn list(&self, db: &Db<'_>, entry: Stored<Workflow>) -> Result<Listed> {
        let mut newest =
            db.prepare_cached("SELECT max(number) FROM workflow_versions WHERE workflow_id = ?")?;
        let number: Option<u32> = newest.query_row([&entry.id], |row| row.get(0))?;
        match self.workflow(&entry.id).and_then(|listed| listed.latest.as_ref()) {
            Some(known) if Some(known.number) == number => Ok(Listed { entry, latest: Some(known.clone()) }),
            _ => Listed::read(db, entry),
        }
    }
}

/// The tenant's own entries, and then the shared ones.
fn seen_by<'a, T>(entries: &'a [Arc<Stored<T>>], tenant: &str) -> impl Iterator<Item = &'a Arc<Stored<T>>> {
    let owners = [tenant].into_iter().chain((tenant != SHARED).then_some(SHARED));
    owners.flat_map(move |owner| entries.iter().filter(move |entry| entry.tenant == owner))
}

impl Load for Definitions {
    /// It changes with the catalog, which holds the exposed workflows as tools.
    const NAME: &str = crate::catalog::Snapshot::NAME;

    fn load(db: &Db<'_>, previous: Option<&Self>) -> Result<Self> {
        let empty = Self::default();
        let previous = previous.unwrap_or(&empty);
        let mut definitions = Self {
            agents: entries::all(db)?.into_iter().map(Arc::new).collect(),
            assistants: entries::all(db)?.into_iter().map(Arc::new).collect(),
            models: entries::all(db)?.into_iter().map(Arc::new).collect(),
            skills: entries::all(db)?.into_iter().map(Arc::new).collect(),
            schedules: entries::all(db)?,
            earlier_versions: previous.earlier_versions.clone(),
            ..Self::default()
        };
        for entry in entries::all::<Workflow>(db)? {
            let listed = Arc::new(previous.list(db, entry)?);
            definitions.by_tenant.entry(listed.entry.tenant.clone()).or_default().push(listed.clone());
            definitions.workflows.insert(listed.entry.id.clone(), listed);
        }
        Ok(definitions)
    }
}
