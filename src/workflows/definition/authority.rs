//! Who may decide what a schedule does.
//!
//! A schedule uses its user's rights while they are away. So whoever makes one, or changes anything that one
//! runs, must be able to act as that user anyway.

use std::collections::BTreeSet;

use super::{Definitions, Schedule};
use crate::error::{Error, Result};
use crate::identity::oauth::Scope;
use crate::identity::users::{self, User, UserKind};
use crate::identity::{Permission, Principal};
use crate::store::entries::{self, Stored};
use crate::store::{Db, Load, tenants};

/// Something that a schedule's runs depend on, by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ingredient<'a> {
    Workflow(&'a str),
    Agent(&'a str),
    Skill(&'a str),
}

/// Returns the user that `schedule` runs as, if that is `principal` or a service account that they could make a
/// token for. An admin may name anyone.
pub fn check_may_schedule(db: &Db<'_>, principal: &Principal, schedule: &Stored<Schedule>) -> Result<User> {
    match users::find(db, &schedule.tenant, &schedule.run_as)? {
        Some(user) if may_act_as(db, principal, &user)? => Ok(user),
        None if principal.holds_everything() => {
            Err(Error::field("runAs", format!("There is no user \"{}\".", schedule.run_as)))
        }
        _ => Err(Error::Forbidden(
            "A schedule can run as you, or as a service account that you manage and whose roles you hold. For \
             anyone else, ask an admin."
                .into(),
        )),
    }
}

fn may_act_as(db: &Db<'_>, principal: &Principal, user: &User) -> Result<bool> {
    if principal.holds_everything() {
        return Ok(true);
    }
    // Not the principal's roles, which include whatever an outside token claims.
    let own = users::find(db, &principal.tenant, &principal.name)?.filter(|own| own.id == principal.id);
    let Some(own) = own.filter(|_| principal.client_scope == Scope::All) else { return Ok(false) };
    let manages = user.kind == UserKind::Service && principal.can(Permission::ManageUsers);
    Ok(own.id == user.id || manages && user.all_roles().is_subset(&own.all_roles()))
}

/// Call it after the change to `changed`, in the same transaction.
pub fn check_may_steer(
    db: &Db<'_>,
    principal: &Principal,
    tenant: &str,
    changed: Ingredient<'_>,
) -> Result<()> {
    let mut others = Vec::new();
    for schedule in entries::all::<Schedule>(db)? {
        let applies = schedule.enabled && tenants::reaches(tenant, &schedule.tenant);
        if applies && !principal.holds_everything() && check_may_schedule(db, principal, &schedule).is_err() {
            others.push(schedule);
        }
    }
    if others.is_empty() {
        return Ok(());
    }
    let definitions = Definitions::load(db, None)?;
    match others.iter().find(|schedule| ingredients(&definitions, schedule).contains(&changed)) {
        Some(schedule) => Err(Error::Forbidden(format!(
            "The schedule \"{}\" would use this change with the rights of {}. Pause the schedule first, or ask \
             them or an admin to make the change.",
            schedule.name, schedule.run_as
        ))),
        None => Ok(()),
    }
}

/// Its workflow, that one's agent and skills, and the same for each workflow that an orchestrator may start.
fn ingredients<'a>(definitions: &'a Definitions, schedule: &'a Stored<Schedule>) -> BTreeSet<Ingredient<'a>> {
    let (tenant, mut found) = (&schedule.tenant, BTreeSet::new());
    let mut pending = vec![schedule.workflow.as_str()];
    while let Some(name) = pending.pop() {
        let version = definitions.workflow_named(tenant, name).and_then(|listed| listed.latest.as_ref());
        let (true, Some(version)) = (found.insert(Ingredient::Workflow(name)), version) else { continue };
        let skills = version.workflow.steps.iter().flat_map(|step| &step.skills);
        found.extend(skills.map(|used| Ingredient::Skill(&used.skill)));
        let agent =
            version.workflow.default_agent.as_ref().filter(|name| found.insert(Ingredient::Agent(name)));
        if let Some(agent) = agent.and_then(|name| definitions.agent(tenant, name)) {
            found.extend(agent.skills.iter().map(|used| Ingredient::Skill(&used.skill)));
            let drafts = definitions.workflows_of(tenant).iter().map(|listed| &listed.entry);
            pending.extend(drafts.filter(|draft| agent.orchestrates(draft)).map(|draft| draft.name.as_str()));
        }
    }
    found
}
