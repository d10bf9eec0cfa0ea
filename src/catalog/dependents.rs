//! What refers to a resource, a tool, an approval flow or a role, for whoever is about to delete it.

use schemars::JsonSchema;
use serde::Serialize;

use super::guards::Outline;
use super::{Resource, Snapshot, Tool};
use crate::condition::Condition;
use crate::store::entries::{Entry, Stored};

#[derive(Serialize, JsonSchema)]
pub struct Dependent {
    /// Such as `access rule` or `user`.
    pub kind: &'static str,
    pub id: String,
    pub tenant: String,
    pub name: String,
    /// How it depends on it, as a sentence.
    pub reason: &'static str,
}

impl Dependent {
    pub fn of<T: Entry>(entry: &Stored<T>, reason: &'static str) -> Self {
        let (id, tenant, name) = (entry.id.clone(), entry.tenant.clone(), entry.name().to_owned());
        Self { kind: T::NOUN, id, tenant, name, reason }
    }
}

impl Snapshot {
    /// The rules and toolsets that select one of the tools that are `going`.
    pub fn selecting(&self, going: impl Fn(&Resource, &Tool) -> bool) -> Vec<Dependent> {
        let named = self.named_tools().into_iter();
        let (going, staying): (Vec<_>, Vec<_>) = named.partition(|(resource, tool, _)| going(resource, tool));
        let dependent = |Outline { id, kind, tenant, name, selector, .. }: Outline<'_>| {
            let [selects_going, selects_staying] = [&going, &staying].map(|tools| {
                let mut tools = tools.iter().filter(|(resource, ..)| resource.meets(tenant));
                tools.any(|(resource, tool, names)| selector.selects(resource, tool, names))
            });
            let reason =
                if selects_staying { "It selects other tools too." } else { "It selects nothing else." };
            selects_going.then(|| Dependent {
                kind,
                id: id.into(),
                tenant: tenant.into(),
                name: name.into(),
                reason,
            })
        };
        self.outlines().filter_map(dependent).collect()
    }

    pub fn using_flow(&self, flow_id: &str) -> Vec<Dependent> {
        let policies = self.guards.policies.iter();
        let using = policies.filter(|policy| self.flow_of(policy).is_some_and(|flow| flow.id == flow_id));
        using
            .map(|policy| Dependent::of(policy, "Without a flow, it denies the calls that it matches."))
            .collect()
    }

    /// In every tenant.
    pub fn naming_role(&self, role: &String) -> Vec<Dependent> {
        let quoted = [format!("'{role}'"), format!("\"{role}\"")];
        let mentions = |when: &Option<Condition>| {
            when.iter().any(|when| quoted.iter().any(|quoted| when.text().contains(quoted)))
        };
        let rules = self.guards.access_rules.iter().filter(|rule| rule.roles.contains(role));
        let flows =
            self.approval_flows.iter().filter(|flow| flow.steps.iter().any(|it| it.roles.contains(role)));
        let policies = self.guards.policies.iter().filter(|policy| mentions(&policy.when));
        let masks = self.guards.masks.iter().filter(|mask| mentions(&mask.rule.when));
        rules
            .map(|rule| Dependent::of(rule, "It admits those who hold the role."))
            .chain(flows.map(|flow| Dependent::of(flow, "Those who hold the role are its approvers.")))
            .chain(policies.map(|policy| Dependent::of(policy, "Its condition names the role.")))
            .chain(masks.map(|mask| Dependent::of(&mask.rule, "Its condition names the role.")))
            .collect()
    }
}
