//! The one access decision, which listing and calling share.

use crate::activity::{Decision, Stage, Verdict};
use crate::catalog::{AccessRule, Guards, OfferedResource, OfferedTool, Selects, Toolset};
use crate::identity::{Caller, Permission, Principal};

/// The proof that a caller may use a tool, or a resource's prompts and resources.
pub(super) struct Admitted<'a, T> {
    caller: &'a Caller,
    offered: &'a T,
}

impl<'a, T> Admitted<'a, T> {
    pub fn caller(&self) -> &'a Caller {
        self.caller
    }

    pub fn offered(&self) -> &'a T {
        self.offered
    }
}

/// Why not. It goes on record; the caller learns only that there is no such thing.
pub(super) enum Denial<'a> {
    Unknown,
    OutsideToolset,
    Permission(Permission),
    Rule(&'a AccessRule),
    Scope(&'a str),
    /// By the `list_tools` hook of this name.
    Dropped(&'a str),
}

pub(super) fn admit_to_tool<'a>(
    caller: &'a Caller,
    toolset: Option<&Toolset>,
    offered: &'a OfferedTool,
) -> Result<Admitted<'a, OfferedTool>, Denial<'a>> {
    if toolset.is_some_and(|toolset| !toolset.selector().selects_offered(offered)) {
        return Err(Denial::OutsideToolset);
    }
    check_guards(&caller.principal, offered.tool.definition.operation.permission(), &offered.guards)?;
    match offered.scopes().find(|scope| !caller.principal.has_scope(scope)) {
        Some(missing) => Err(Denial::Scope(missing)),
        None => Ok(Admitted { caller, offered }),
    }
}

pub(super) fn admit_to_resource<'a>(
    caller: &'a Caller,
    toolset: Option<&Toolset>,
    offered: &'a OfferedResource,
) -> Result<Admitted<'a, OfferedResource>, Denial<'a>> {
    if toolset.is_some_and(|toolset| !toolset.selector().selects_resource(&offered.resource)) {
        return Err(Denial::OutsideToolset);
    }
    check_guards(&caller.principal, Permission::CallTools, &offered.guards)?;
    Ok(Admitted { caller, offered })
}

fn check_guards<'a>(principal: &Principal, needed: Permission, guards: &'a Guards) -> Result<(), Denial<'a>> {
    if !principal.can(needed) {
        return Err(Denial::Permission(needed));
    }
    let holds = |rule: &AccessRule| {
        (rule.roles.is_empty() || rule.roles.iter().any(|role| principal.roles.contains(role)))
            && rule.permissions.iter().all(|permission| principal.shows_permission(permission))
    };
    guards.access_rules.iter().find(|rule| !holds(rule)).map_or(Ok(()), |rule| Err(Denial::Rule(rule)))
}

pub(super) fn allowed(guards: &Guards) -> Decision {
    let rules = guards.access_rules.iter().map(|rule| rule.name.clone()).collect();
    Decision { rules, ..Decision::new(Stage::Access, Verdict::Allow) }
}

impl Denial<'_> {
    pub fn decision(&self) -> Decision {
        let mut decision = Decision::new(Stage::Access, Verdict::Deny);
        decision.reason = Some(match self {
            Self::Unknown => "Nothing of this name is Active in the caller's tenant.".into(),
            Self::OutsideToolset => "It is not in the toolset.".into(),
            Self::Permission(needed) => format!("The caller lacks the permission {needed}."),
            Self::Scope(scope) => format!("The caller lacks the scope {scope}."),
            Self::Dropped(hook) => format!("The hook \"{hook}\" dropped it from the caller's tools."),
            Self::Rule(rule) => {
                decision.rules.push(rule.name.clone());
                "The caller lacks a role or permission that the rule asks for.".into()
            }
        });
        decision
    }
}
