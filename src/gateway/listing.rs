//! What one caller is offered, at `/mcp` or in a toolset.

use std::sync::{Arc, OnceLock};

use super::access::Denial;
use super::hooks::{Curation, list_hooks};
use super::{Gateway, access, search};
use crate::activity::{Decision, Kind};
use crate::catalog::{Auth, OfferedTool, Resource, Snapshot, Tool, Toolset, ToolsetMode, View};
use crate::error::{Error, Result};
use crate::identity::{Caller, Permission};
use crate::store::entries::Stored;

/// A caller before one state of the catalog. It lasts for one request, so a change holds for the next.
#[derive(Clone)]
pub struct Shelf {
    pub caller: Caller,
    snapshot: Arc<Snapshot>,
    toolset: Option<Arc<Stored<Toolset>>>,
    /// Set by [`Gateway::curate`].
    curation: OnceLock<Arc<Curation>>,
}

impl Gateway {
    pub async fn shelf(&self, caller: Caller, toolset: Option<&str>) -> Result<Shelf> {
        let snapshot = self.catalog.current().await?;
        let find = |name| snapshot.view(&caller.principal.tenant).toolset(name).cloned();
        let toolset =
            toolset.map(|name| find(name).ok_or_else(|| Error::not_found("toolset"))).transpose()?;
        Ok(Shelf { caller, snapshot, toolset, curation: OnceLock::new() })
    }

    /// Runs the caller's `list_tools` hooks, once. From then on the shelf has its tools as they left them.
    pub async fn curate(&self, shelf: &Shelf) {
        if shelf.curation.get().is_none() && list_hooks(&shelf.view().guards).next().is_some() {
            let curation = Box::pin(self.hooks.on_list(&shelf.caller, shelf.view())).await;
            shelf.curation.get_or_init(|| Arc::new(curation));
        }
    }

    /// The answer to `tools/list`. It goes on record only if a hook failed or logged something.
    pub async fn list_tools<'a>(&self, shelf: &'a Shelf) -> Vec<&'a str> {
        if !shelf.is_for_search() {
            self.curate(shelf).await;
        }
        if let Some(curation) = shelf.curation().filter(|curation| curation.is_worth_recording()) {
            let mut activity = shelf.caller.activity(Kind::Call, "tools/list");
            activity.facts.decisions.clone_from(&curation.decisions);
            // The log reports its own failures, and a list calls nothing.
            Box::pin(self.activities.record(activity)).await.ok();
        }
        shelf.listings()
    }
}

impl Shelf {
    pub fn toolset(&self) -> Option<&Toolset> {
        self.toolset.as_deref().map(|toolset| &toolset.value)
    }

    pub(super) fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub(super) fn view(&self) -> &View {
        self.snapshot.view(&self.caller.principal.tenant)
    }

    pub(super) fn is_for_search(&self) -> bool {
        self.toolset().is_some_and(|toolset| toolset.mode == ToolsetMode::Search)
    }

    pub(super) fn curation(&self) -> Option<&Curation> {
        self.curation.get().map(Arc::as_ref)
    }

    /// The name of the hook that dropped a tool, if one did.
    pub(super) fn dropped_by(&self, offered: &OfferedTool) -> Option<&str> {
        self.curation()?.dropped_by(&offered.tool)
    }

    fn admits(&self, offered: &OfferedTool) -> bool {
        access::admit_to_tool(&self.caller, self.toolset(), offered).is_ok()
            && self.dropped_by(offered).is_none()
    }

    /// What the access stage would record about a call to the tool of this name.
    pub fn access_to(&self, name: &str) -> Decision {
        let admit = || {
            let offered = self.view().tool(name).ok_or(Denial::Unknown)?;
            access::admit_to_tool(&self.caller, self.toolset(), offered)?;
            self.dropped_by(offered).map_or(Ok(&offered.guards), |hook| Err(Denial::Dropped(hook)))
        };
        admit().map_or_else(|denial| denial.decision(), |guards| access::allowed(guards))
    }

    /// A tool in the words that the caller is shown.
    pub fn worded<'a>(&'a self, offered: &'a OfferedTool) -> &'a Tool {
        self.curation().map_or(&offered.tool, |curation| curation.worded(&offered.tool))
    }

    /// The tool of this name, if the caller may call it.
    pub fn tool(&self, name: &str) -> Option<&OfferedTool> {
        self.view().tool(name).filter(|offered| self.admits(offered))
    }

    /// The tools that the caller may call, by name.
    pub fn tools(&self) -> impl Iterator<Item = &OfferedTool> {
        self.view().tools.iter().filter(|offered| self.admits(offered))
    }

    /// The tenant's resources at which people use their own accounts, by name, and whether the caller has a use for each.
    pub fn personal_resources(&self) -> impl Iterator<Item = (&Arc<Resource>, bool)> {
        let principal = &self.caller.principal;
        let is_personal = |resource: &&Arc<Resource>| {
            resource.auth() == Auth::UserOauth && resource.is_listed_in(&principal.tenant)
        };
        self.snapshot.resources.iter().filter(is_personal).map(|resource| {
            let mut offering =
                self.servers().map(|it| &it.resource).chain(self.tools().map(|it| &it.resource));
            (resource, principal.can(Permission::ImportMcpTools) || offering.any(|it| it.id == resource.id))
        })
    }

    /// The JSON of each tool in `tools/list`.
    pub fn listings(&self) -> Vec<&str> {
        if self.is_for_search() {
            return search::listings().collect();
        }
        self.tools().map(|offered| offered.listing(self.worded(offered))).collect()
    }
}
