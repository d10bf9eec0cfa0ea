//! The whole catalog in memory. It is immutable, and replaced on every change.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{AccessRule, Resource, ResourceSpec, Selector, Tool, Toolset, Unmatched, View, tools};
use crate::error::Result;
use crate::store::entries::{self, Entry, Stored};
use crate::store::tenants::SHARED;
use crate::store::{Db, Load};

pub struct Snapshot {
    pub resources: Vec<Arc<Resource>>,
    /// The tools that the resources offer, Active or not, by name.
    pub tools: Vec<(Arc<Resource>, Arc<Tool>)>,
    pub access_rules: Vec<Arc<Stored<AccessRule>>>,
    pub toolsets: Vec<Arc<Stored<Toolset>>>,
    /// Also those that a resource's settings leave out, so that the next load need not read them again.
    tools_by_id: HashMap<String, Arc<Tool>>,
    views: HashMap<String, View>,
    /// For a tenant that has nothing of its own.
    shared_view: View,
}

impl Snapshot {
    pub fn view(&self, tenant: &str) -> &View {
        self.views.get(tenant).unwrap_or(&self.shared_view)
    }

    pub fn resource(&self, id: &str) -> Option<&Arc<Resource>> {
        self.resources.iter().find(|resource| resource.id == id)
    }

    pub fn unmatched_patterns(&self) -> Vec<Unmatched> {
        let of_rules = self.access_rules.iter().flat_map(|rule| self.unmatched_in(rule, rule.selector()));
        of_rules.chain(self.toolsets.iter().flat_map(|set| self.unmatched_in(set, set.selector()))).collect()
    }

    fn unmatched_in<T: Entry>(&self, entry: &Stored<T>, selector: Selector<'_>) -> Vec<Unmatched> {
        let applies = |resource: &Resource| {
            entry.tenant == SHARED || [&entry.tenant, SHARED].contains(&&*resource.tenant)
        };
        let resources: Vec<&Resource> =
            self.resources.iter().map(Arc::as_ref).filter(|found| applies(found)).collect();
        let tools: Vec<&Tool> =
            self.tools.iter().filter(|(owner, _)| applies(owner)).map(|(_, tool)| &**tool).collect();
        let describe = |(field, pattern): (&'static str, &super::Pattern)| Unmatched {
            kind: T::NOUN,
            tenant: entry.tenant.clone(),
            name: entry.name().to_owned(),
            field,
            pattern: pattern.as_str().to_owned(),
        };
        selector.unmatched(&resources, &tools).into_iter().map(describe).collect()
    }

    fn tenants(&self) -> BTreeSet<&str> {
        let of_resources = self.resources.iter().map(|resource| resource.tenant.as_str());
        let of_rules = self.access_rules.iter().map(|rule| rule.tenant.as_str());
        let of_toolsets = self.toolsets.iter().map(|toolset| toolset.tenant.as_str());
        of_resources.chain(of_rules).chain(of_toolsets).filter(|tenant| *tenant != SHARED).collect()
    }
}

impl Load for Snapshot {
    const NAME: &str = "catalog";

    fn load(db: &Db<'_>, previous: Option<&Self>) -> Result<Self> {
        let mut snapshot = Self {
            resources: Vec::new(),
            tools: Vec::new(),
            access_rules: entries::all(db)?.into_iter().map(Arc::new).collect(),
            toolsets: entries::all(db)?.into_iter().map(Arc::new).collect(),
            tools_by_id: HashMap::new(),
            views: HashMap::new(),
            shared_view: View::default(),
        };
        for entry in entries::all::<ResourceSpec>(db)? {
            let unchanged =
                previous.and_then(|old| old.resource(&entry.id)).filter(|old| old.version == entry.version);
            let resource = match unchanged {
                Some(resource) => resource.clone(),
                None => Arc::new(Resource::new(entry)?),
            };
            for tool in tools::load_offered(db, &resource.id, previous.map(|old| &old.tools_by_id))? {
                if !tool.imported || resource.selects(&tool.definition, &tool.imported_name) {
                    snapshot.tools.push((resource.clone(), tool.clone()));
                }
                snapshot.tools_by_id.insert(tool.id.clone(), tool);
            }
            snapshot.resources.push(resource);
        }
        snapshot.tools.sort_by(|(_, a), (_, b)| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        snapshot.views = snapshot
            .tenants()
            .into_iter()
            .map(|tenant| (tenant.to_owned(), View::new(&snapshot, tenant)))
            .collect();
        snapshot.shared_view = View::new(&snapshot, SHARED);
        Ok(snapshot)
    }
}
