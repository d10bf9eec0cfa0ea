//! Roles: the built-in ones, and a team's own.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Permission::{self, *};
use super::accounts::links;
use super::{permission, users};
use crate::error::{Error, Result};
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Db, tenants};

/// Holds every permission and scope in its tenant.
pub(super) const ADMIN: &str = "admin";

const BUILT_IN: [&str; 6] = ["member", "operator", "workflow-author", "workflow-admin", "auditor", ADMIN];

/// Each built-in role's permissions, or None for a name that is the team's own.
pub(super) fn built_in(role: &str) -> Option<Vec<Permission>> {
    let (base, own): (Option<&str>, &[Permission]) = match role {
        "member" => (None, &[UseMcpServer, CallTools, UseChat]),
        "operator" => (Some("member"), &[RunWorkflowInstance, ViewWorkflowInstance]),
        "workflow-author" => (Some("operator"), &[ViewCatalog, ManageWorkflows]),
        "workflow-admin" => {
            (Some("workflow-author"), &[ManageAgents, ExposeWorkflows, ViewUsage, ViewAllRuns, ConfirmRuns])
        }
        "auditor" => {
            (None, &[ViewCatalog, ViewUsers, ViewActivities, ViewUsage, ViewWorkflowInstance, ViewAllRuns])
        }
        ADMIN => (None, Permission::ALL),
        _ => return None,
    };
    Some([&base.and_then(built_in).unwrap_or_default(), own].concat())
}

pub(super) fn exists(db: &Db<'_>, tenant: &str, name: &str) -> Result<bool> {
    Ok(built_in(name).is_some()
        || entries::find::<Role>(db, tenant, name)?.is_some()
        || entries::find::<Role>(db, tenants::SHARED, name)?.is_some())
}

pub(super) fn check_exists(db: &Db<'_>, tenant: &str, name: &str) -> Result<()> {
    if exists(db, tenant, name)? {
        return Ok(());
    }
    Err(Error::field("roles", format!("There is no role \"{name}\". Create it first.")))
}

pub fn check_scopes(scopes: &[String]) -> Result<()> {
    if scopes.iter().any(|scope| scope.is_empty() || scope.contains(char::is_whitespace)) {
        return Err(Error::field("scopes", "List each scope by itself, without spaces."));
    }
    Ok(())
}

/// A team's own role.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct Role {
    pub name: String,
    pub description: String,
    /// Toolgate's own, which start with `toolgate:`, or any that the team's access rules ask for.
    pub permissions: Vec<String>,
    /// OAuth scopes of the team's APIs.
    pub scopes: Vec<String>,
}

impl Role {
    pub fn all_built_in() -> Vec<Self> {
        let permissions = |name| built_in(name).iter().flatten().map(ToString::to_string).collect();
        BUILT_IN
            .map(|name| Self { name: name.into(), permissions: permissions(name), ..Self::default() })
            .into()
    }
}

impl Entry for Role {
    const NOUN: &str = "role";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        if built_in(&self.name).is_some() {
            return Err(Error::field(
                "name",
                format!("\"{}\" is a built-in role. Choose another name.", self.name),
            ));
        }
        for name in self.permissions.iter().filter(|name| name.starts_with(permission::PREFIX)) {
            name.parse::<Permission>().map_err(|error| Error::field("permissions", error.to_string()))?;
        }
        check_scopes(&self.scopes)
    }

    fn saved(_: &Db<'_>, role: &Stored<Self>, previous: Option<&Self>) -> Result<()> {
        if previous.is_some_and(|previous| previous.name != role.name) {
            return Err(Error::field(
                "name",
                "Users and rules refer to a role by name, so it cannot be renamed.",
            ));
        }
        Ok(())
    }

    /// Takes it from its users, where its name would still satisfy access rules, and ends the links that give it.
    fn deleted(db: &Db<'_>, role: &Stored<Self>) -> Result<()> {
        // A tenant may have both a shared role and its own of the same name.
        let is_gone_from = |tenant: &str| -> Result<bool> {
            Ok(tenants::reaches(&role.tenant, tenant) && !exists(db, tenant, &role.name)?)
        };
        let gone = BTreeSet::from([role.name.clone()]);
        for user in users::holding(db, &role.name)? {
            if is_gone_from(&user.tenant)? {
                users::set_roles(db, &user, &(&user.roles - &gone), false)?;
                users::set_roles(db, &user, &(&user.mapped_roles - &gone), true)?;
            }
        }
        for link in links::giving(db, &role.name)? {
            if is_gone_from(&link.tenant)? {
                link.withdraw(db)?;
            }
        }
        Ok(())
    }
}
