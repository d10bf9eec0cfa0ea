//! The catalog as one tenant's callers meet it: what is Active, with the rules on each thing worked out.

use std::collections::HashMap;
use std::sync::Arc;

use super::{AccessRule, Auth, Resource, Selector, Snapshot, Status, Tool, Toolset};
use crate::store::entries::Stored;
use crate::store::tenants::SHARED;

#[derive(Default)]
pub struct View {
    /// By name.
    pub tools: Vec<OfferedTool>,
    pub resources: Vec<OfferedResource>,
    tool_positions: HashMap<String, usize>,
    toolsets: Vec<Arc<Stored<Toolset>>>,
}

pub struct OfferedTool {
    pub tool: Arc<Tool>,
    pub resource: Arc<Resource>,
    pub guards: Guards,
}

/// A resource as a whole, for an MCP server's prompts and resources.
pub struct OfferedResource {
    pub resource: Arc<Resource>,
    pub guards: Guards,
}

/// The tenant's own and the shared entries that select one thing.
pub struct Guards {
    pub access_rules: Box<[Arc<Stored<AccessRule>>]>,
}

impl Guards {
    fn new(snapshot: &Snapshot, tenant: &str, selects: impl Fn(Selector<'_>) -> bool) -> Self {
        let rules = snapshot.access_rules.iter();
        Self {
            access_rules: rules
                .filter(|rule| applies(&rule.tenant, tenant) && selects(rule.selector()))
                .cloned()
                .collect(),
        }
    }
}

impl OfferedTool {
    /// A description's scopes mean something only to an API that takes tokens. A person's always count.
    pub fn scopes(&self) -> impl Iterator<Item = &str> {
        self.tool.scope(self.resource.auth() != Auth::None).unwrap_or_default().split_whitespace()
    }
}

impl View {
    pub(super) fn new(snapshot: &Snapshot, tenant: &str) -> Self {
        let is_served =
            |resource: &Resource| resource.status == Status::Active && applies(&resource.tenant, tenant);
        let offer_tool = |(resource, tool): &(Arc<Resource>, Arc<Tool>)| OfferedTool {
            guards: Guards::new(snapshot, tenant, |selector| selector.selects(resource, tool)),
            tool: tool.clone(),
            resource: resource.clone(),
        };
        let offer_resource = |resource: &Arc<Resource>| OfferedResource {
            guards: Guards::new(snapshot, tenant, |selector| selector.selects_resource(resource)),
            resource: resource.clone(),
        };
        let active = snapshot
            .tools
            .iter()
            .filter(|(resource, tool)| is_served(resource) && tool.status == Status::Active);
        let tools: Vec<OfferedTool> = active.map(offer_tool).collect();
        let mut toolsets: Vec<_> =
            snapshot.toolsets.iter().filter(|set| applies(&set.tenant, tenant)).cloned().collect();
        toolsets.sort_by_key(|toolset| toolset.tenant == SHARED);
        Self {
            tool_positions: tools
                .iter()
                .enumerate()
                .map(|(at, offered)| (offered.tool.name.clone(), at))
                .collect(),
            tools,
            resources: snapshot
                .resources
                .iter()
                .filter(|resource| is_served(resource))
                .map(offer_resource)
                .collect(),
            toolsets,
        }
    }

    pub fn tool(&self, name: &str) -> Option<&OfferedTool> {
        self.tools.get(*self.tool_positions.get(name)?)
    }

    /// The tenant's own toolset of this name, or else the shared one.
    pub fn toolset(&self, name: &str) -> Option<&Arc<Stored<Toolset>>> {
        self.toolsets.iter().find(|toolset| toolset.name == name)
    }
}

fn applies(owner: &str, tenant: &str) -> bool {
    owner == tenant || owner == SHARED
}
