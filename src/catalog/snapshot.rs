//! The whole catalog in memory. It is immutable, and replaced on every change.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::guards::{self, Guards, Outline};
use super::{
    ApprovalFlow, Policy, Resource, ResourceSpec, Selector, Tool, Toolset, View, tools, workflow_tools,
};
use crate::error::Result;
use crate::store::entries::Stored;
use crate::store::tenants::SHARED;
use crate::store::{Db, Load};

#[derive(Default)]
pub struct Snapshot {
    pub resources: Vec<Arc<Resource>>,
    /// The tools that the resources offer, Active or not, by name.
    pub tools: Vec<(Arc<Resource>, Arc<Tool>)>,
    /// Those that run exposed workflows and read their runs.
    pub workflow_tools: Vec<(Arc<Resource>, Arc<Tool>)>,
    pub guards: Guards,
    pub approval_flows: Vec<Arc<Stored<ApprovalFlow>>>,
    pub toolsets: Vec<Arc<Stored<Toolset>>>,
    /// Those that their resource's settings leave out.
    pub(super) left_out: Vec<(Arc<Resource>, Arc<Tool>)>,
    /// Each is worked out at its tenant's first call, so that a change costs no more with many tenants.
    views: HashMap<String, OnceLock<View>>,
    /// For a tenant that has nothing of its own.
    shared_view: OnceLock<View>,
}

impl Snapshot {
    pub fn view(&self, tenant: &str) -> &View {
        let (view, owner) = self.views.get(tenant).map_or((&self.shared_view, SHARED), |own| (own, tenant));
        view.get_or_init(|| View::new(self, owner))
    }

    pub fn all_tools(&self) -> impl Iterator<Item = &(Arc<Resource>, Arc<Tool>)> {
        self.tools.iter().chain(&self.workflow_tools)
    }

    /// With the built-in one, once for each of its tools.
    pub(super) fn all_resources(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.resources.iter().chain(self.workflow_tools.iter().map(|(resource, _)| resource))
    }

    pub fn resource(&self, id: &str) -> Option<&Arc<Resource>> {
        self.resources.iter().find(|resource| resource.id == id)
    }

    pub fn tool(&self, id: &str) -> Option<&(Arc<Resource>, Arc<Tool>)> {
        self.tools.iter().find(|(_, tool)| tool.id == id)
    }

    /// The tools, Active or not, that an entry of `tenant` would choose with `selector`.
    pub fn selected<'a>(
        &'a self,
        tenant: &'a str,
        selector: Selector<'a>,
    ) -> impl Iterator<Item = &'a (Arc<Resource>, Arc<Tool>)> {
        self.all_tools().filter(move |(resource, tool)| {
            resource.meets(tenant) && selector.selects(resource, tool, &tool.names(resource))
        })
    }

    /// The flow that `policy` names: its own tenant's, or else a shared one, which come last.
    pub fn flow_of(&self, policy: &Stored<Policy>) -> Option<&Stored<ApprovalFlow>> {
        self.flow_named(&policy.tenant, policy.flow.as_ref()?)
    }

    pub fn flow_named(&self, tenant: &str, name: &str) -> Option<&Stored<ApprovalFlow>> {
        let owners = [tenant, SHARED];
        self.approval_flows
            .iter()
            .map(Arc::as_ref)
            .find(|flow| flow.name == name && owners.contains(&&*flow.tenant))
    }

    pub(super) fn outlines(&self) -> impl Iterator<Item = Outline<'_>> {
        self.guards.outlines().chain(self.toolsets.iter().map(|toolset| Outline::of(toolset)))
    }
}

impl Load for Snapshot {
    const NAME: &str = "catalog";

    fn load(db: &Db<'_>, previous: Option<&Self>) -> Result<Self> {
        let empty = Self::default();
        let previous = previous.unwrap_or(&empty);
        let mut snapshot = Self {
            resources: guards::load::<ResourceSpec, Resource>(
                db,
                &previous.resources,
                |resource| resource,
                |entry| Resource::load(db, entry),
            )?,
            workflow_tools: workflow_tools::load(db)?,
            guards: Guards::load(db, &previous.guards)?,
            approval_flows: guards::load(db, &previous.approval_flows, |entry| entry, Ok)?,
            toolsets: guards::load(db, &previous.toolsets, |entry| entry, Ok)?,
            ..Self::default()
        };
        let known = previous
            .tools
            .iter()
            .chain(&previous.left_out)
            .map(|(_, tool)| (tool.id.as_str(), tool))
            .collect();
        for resource in &snapshot.resources {
            for tool in tools::load_offered(db, &resource.id, &known)? {
                let is_selected = resource.selects(&tool.definition, &tool.imported_name, tool.imported);
                if is_selected { &mut snapshot.tools } else { &mut snapshot.left_out }
                    .push((resource.clone(), tool));
            }
        }
        snapshot.tools.sort_by(|(_, a), (_, b)| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        let tenants = snapshot.all_resources().map(|resource| resource.tenant.as_str());
        let tenants = tenants.chain(snapshot.outlines().map(|entry| entry.tenant));
        snapshot.views = tenants.map(|tenant| (tenant.to_owned(), OnceLock::new())).collect();
        Ok(snapshot)
    }
}
