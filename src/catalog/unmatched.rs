//! Patterns that match nothing, and so guard or offer nothing; and other things that people did not mean.

use schemars::JsonSchema;
use serde::Serialize;

use super::guards::Outline;
use super::{Pattern, Policy, Resource, ResourceSpec, Selector, Selects, Snapshot, Tool};
use crate::store::entries::Entry;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Unmatched {
    /// The entry's id.
    pub id: String,
    /// The kind of entry, such as `access rule`.
    pub kind: &'static str,
    pub tenant: String,
    pub name: String,
    /// The config file declares the entry.
    pub declared: bool,
    /// `tools`, `resources`, `methods`, `include`, `exclude` or `flow`.
    pub field: &'static str,
    pub pattern: String,
}

impl std::fmt::Display for Unmatched {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { kind, tenant, name, field, pattern, .. } = self;
        let of_tenant = if tenant == crate::store::tenants::DEFAULT {
            String::new()
        } else {
            format!(" of the tenant {tenant}")
        };
        let what = match *field {
            "flow" => {
                return write!(
                    formatter,
                    "The {kind} \"{name}\"{of_tenant} denies its calls, since there is no approval flow \"{pattern}\"."
                );
            }
            "resources" => "no resources",
            "methods" => "none of its tools",
            _ => "no tools",
        };
        write!(
            formatter,
            "In the {kind} \"{name}\"{of_tenant}, the pattern \"{pattern}\" matches {what}, so it has no effect."
        )
    }
}

/// A tool with every name that patterns may know it by.
type Named<'a> = (&'a Resource, &'a Tool, Vec<String>);

impl Snapshot {
    /// Of every entry, or of the one with the id `only`.
    pub fn unmatched_patterns(&self, only: Option<&str>) -> Vec<Unmatched> {
        let is_wanted = |id: &str| only.is_none_or(|only| only == id);
        let tools = self.named_tools();
        let of_selectors = self
            .outlines()
            .filter(|entry| is_wanted(entry.id))
            .flat_map(|entry| self.unmatched_in(entry, &tools));
        let resources = self.resources.iter().filter(|resource| is_wanted(&resource.id));
        of_selectors.chain(resources.flat_map(|resource| self.unmatched_choices(resource))).collect()
    }

    /// Where policies read what a call may lack. Of every policy, or of the one with the id `only`.
    pub fn policy_warnings(&self, only: Option<&str>, knows_countries: bool) -> Vec<String> {
        let wanted = self.guards.policies.iter().filter(|policy| only.is_none_or(|only| only == policy.id));
        wanted.flat_map(|policy| self.warnings_about(policy, &policy.tenant, knows_countries)).collect()
    }

    /// The same for a policy that need not be saved.
    pub fn warnings_about(&self, policy: &Policy, tenant: &str, knows_countries: bool) -> Vec<String> {
        let selected: Vec<_> = self.selected(tenant, policy.selector()).map(|(_, tool)| &**tool).collect();
        let mut warnings = policy.argument_warnings(&selected);
        if !knows_countries
            && policy.when.as_ref().is_some_and(|when| when.references().read.contains("request.country"))
        {
            let advice = "is never known, so it counts as matched. Set `country_header` or `geoip_file`";
            warnings.insert(0, format!("In the policy \"{}\", `request.country` {advice}.", policy.name));
        }
        warnings
    }

    /// The patterns that would match nothing in an entry of `tenant` that is not saved yet.
    pub fn unmatched_names(&self, tenant: &str, selector: Selector<'_>) -> Vec<String> {
        let entry = Outline { id: "", kind: "", tenant, name: "", declared: false, selector };
        self.unmatched_in(entry, &self.named_tools()).into_iter().map(|found| found.pattern).collect()
    }

    pub(super) fn named_tools(&self) -> Vec<Named<'_>> {
        self.all_tools().map(|(resource, tool)| (&**resource, &**tool, tool.names(resource))).collect()
    }

    fn unmatched_in(&self, entry: Outline<'_>, tools: &[Named<'_>]) -> Vec<Unmatched> {
        let Outline { id, kind, tenant, name, declared, selector } = entry;
        let tools = || tools.iter().filter(|(resource, ..)| resource.meets(tenant));
        let names_a_tool = |pattern: &&Pattern| tools().any(|(_, _, names)| pattern.matches_any(names));
        let names_a_resource = |pattern: &&Pattern| {
            self.all_resources().any(|resource| resource.meets(tenant) && pattern.matches_resource(resource))
        };
        let of_tools = selector
            .tools
            .iter()
            .filter(|pattern| !names_a_tool(pattern))
            .map(|pattern| ("tools", pattern.as_str().to_owned()));
        let of_resources = selector.resources.iter().filter(|pattern| !names_a_resource(pattern));
        let mut found: Vec<_> =
            of_tools.chain(of_resources.map(|pattern| ("resources", pattern.as_str().to_owned()))).collect();
        if found.is_empty()
            && !selector.methods.is_empty()
            && !tools().any(|(resource, tool, names)| selector.selects(resource, tool, names))
        {
            found.push(("methods", selector.methods.join(", ")));
        }
        let policy =
            self.guards.policies.iter().find(|policy| policy.id == id && self.flow_of(policy).is_none());
        found.extend(policy.and_then(|policy| policy.flow.clone()).map(|flow| ("flow", flow)));
        let describe = |(field, pattern)| Unmatched {
            id: id.into(),
            kind,
            tenant: tenant.into(),
            name: name.into(),
            declared,
            field,
            pattern,
        };
        found.into_iter().map(describe).collect()
    }

    /// A resource that has not been imported from yet has nothing to compare with.
    fn unmatched_choices(&self, resource: &Resource) -> Vec<Unmatched> {
        let own = self.tools.iter().chain(&self.left_out).filter(|(owner, _)| owner.id == resource.id);
        let names: Vec<_> =
            own.map(|(_, tool)| resource.operation_names(&tool.definition, &tool.imported_name)).collect();
        let choices = [("include", &resource.include), ("exclude", &resource.exclude)];
        let patterns = choices
            .into_iter()
            .flat_map(|(field, patterns)| patterns.iter().map(move |pattern| (field, pattern)));
        let unmatched = patterns.filter(|(_, pattern)| {
            !names.is_empty() && !names.iter().any(|names| pattern.matches_any(names))
        });
        let describe = |(field, pattern): (&'static str, &Pattern)| Unmatched {
            id: resource.id.clone(),
            kind: ResourceSpec::NOUN,
            tenant: resource.tenant.clone(),
            name: resource.name.clone(),
            declared: resource.declared,
            field,
            pattern: pattern.as_str().to_owned(),
        };
        unmatched.map(describe).collect()
    }
}
