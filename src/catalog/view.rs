//! The catalog as one tenant's callers meet it: what is Active, with the rules on each thing worked out.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Auth, Guards, Kind, Resource, Selector, Snapshot, Status, Tool, Toolset};
use crate::store::entries::Stored;
use crate::store::tenants::{self, DEFAULT};

/// The operations of a `platform` resource that return the arguments and results of other tools.
const ACTIVITY_READERS: [&str; 2] = ["listActivities", "getActivity"];

pub struct View {
    /// By name.
    pub tools: Vec<OfferedTool>,
    pub resources: Vec<OfferedResource>,
    /// The tenant's own and the shared ones, whatever they select.
    pub guards: Guards,
    tool_positions: HashMap<String, usize>,
    /// Of the tools that run workflows, by the workflow's id.
    workflow_positions: HashMap<String, usize>,
    toolsets: Vec<Arc<Stored<Toolset>>>,
}

pub struct OfferedTool {
    pub tool: Arc<Tool>,
    pub resource: Arc<Resource>,
    pub guards: Arc<Guards>,
    /// The sensitivity labels of what it returns.
    pub labels: BTreeSet<String>,
    pub(super) names: Vec<String>,
}

/// A resource as a whole, for an MCP server's prompts and resources.
pub struct OfferedResource {
    pub resource: Arc<Resource>,
    pub guards: Arc<Guards>,
}

impl OfferedTool {
    /// A description's scopes mean something only to an API that takes tokens. A person's always count.
    pub fn scopes(&self) -> impl Iterator<Item = &str> {
        self.tool.scope(self.resource.auth() != Auth::None).unwrap_or_default().split_whitespace()
    }

    /// The JSON that `tools/list` sends for it. `worded` is its tool, perhaps as hooks reworded it.
    pub fn listing<'a>(&self, worded: &'a Tool) -> &'a str {
        worded.listing(!self.guards.masks.is_empty())
    }
}

impl View {
    pub(super) fn new(snapshot: &Snapshot, tenant: &str) -> Self {
        let applies = |owner: &str| tenants::reaches(owner, tenant);
        let is_served = |resource: &Resource| resource.status == Status::Active && applies(&resource.tenant);
        let guards = snapshot.guards.filter(|owner, _| applies(owner));
        let selectors: Vec<Selector<'_>> = guards.outlines().map(|entry| entry.selector).collect();
        // Most tools have the same guards, and share one list of them.
        let mut distinct: HashMap<Vec<bool>, Arc<Guards>> = HashMap::new();
        let mut guards_where = |selects: &dyn Fn(Selector<'_>) -> bool| {
            let choose = |chosen: &Vec<bool>| {
                let mut chosen = chosen.iter();
                Arc::new(guards.filter(|_, _| chosen.next() == Some(&true)))
            };
            distinct
                .entry(selectors.iter().copied().map(selects).collect())
                .or_insert_with_key(choose)
                .clone()
        };

        // Where no workflow is exposed, there are no runs to read.
        let has_workflows = snapshot
            .workflow_tools
            .iter()
            .any(|(resource, tool)| is_served(resource) && tool.definition.operation.workflow().is_some());
        let mut tools = Vec::new();
        for (resource, tool) in snapshot
            .tools
            .iter()
            .chain(snapshot.workflow_tools.iter().filter(|_| has_workflows))
            .filter(|(resource, tool)| is_served(resource) && tool.status == Status::Active)
        {
            let names = tool.names(resource);
            let guards = guards_where(&|selector| selector.selects(resource, tool, &names));
            let mut labels: BTreeSet<String> = resource.labels.iter().cloned().collect();
            if resource.kind == Kind::Platform && ACTIVITY_READERS.contains(&tool.definition.name.as_str()) {
                // An admin of the default tenant can read every tenant's.
                let recorded =
                    snapshot.resources.iter().filter(|it| tenant == DEFAULT || applies(&it.tenant));
                labels.extend(recorded.flat_map(|resource| resource.labels.iter().cloned()));
            }
            tools.push(OfferedTool { tool: tool.clone(), resource: resource.clone(), guards, labels, names });
        }
        tools.sort_by(|a, b| a.tool.name.cmp(&b.tool.name));
        let offer_resource = |resource: &Arc<Resource>| OfferedResource {
            guards: guards_where(&|selector| selector.selects_resource(resource)),
            resource: resource.clone(),
        };
        Self {
            resources: snapshot
                .resources
                .iter()
                .filter(|resource| is_served(resource))
                .map(offer_resource)
                .collect(),
            tool_positions: tools
                .iter()
                .enumerate()
                .map(|(at, offered)| (offered.tool.name.clone(), at))
                .collect(),
            workflow_positions: tools
                .iter()
                .enumerate()
                .filter_map(|(at, offered)| {
                    Some((offered.tool.definition.operation.workflow()?.id.clone(), at))
                })
                .collect(),
            toolsets: snapshot.toolsets.iter().filter(|toolset| applies(&toolset.tenant)).cloned().collect(),
            tools,
            guards,
        }
    }

    pub fn tool(&self, name: &str) -> Option<&OfferedTool> {
        self.tools.get(*self.tool_positions.get(name)?)
    }

    /// The tool that runs a workflow, if that is exposed.
    pub fn run_tool(&self, workflow_id: &str) -> Option<&OfferedTool> {
        self.tools.get(*self.workflow_positions.get(workflow_id)?)
    }

    /// The tenant's own toolset of this name, or else the shared one.
    pub fn toolset(&self, name: &str) -> Option<&Arc<Stored<Toolset>>> {
        self.toolsets.iter().find(|toolset| toolset.name == name)
    }
}
