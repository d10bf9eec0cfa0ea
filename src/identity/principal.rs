//! Someone whose token has been checked.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;

use super::Permission;
use super::oauth::Scope;
use crate::activity::{Activity, Kind, Via};
use crate::error::{Error, Result};
use crate::json::Object;
use crate::store::entries::Author;
use crate::store::{Secret, tenants};
use crate::time::Timestamp;

#[derive(Clone, Debug, Default)]
pub struct Principal {
    /// Never shared by two people, unlike a name.
    pub id: String,
    pub name: String,
    pub tenant: String,
    /// What access rules compare with: Toolgate's roles, and those that an outside token claims.
    pub roles: BTreeSet<String>,
    pub grants: Grants,
    /// Permissions that an outside token claims. They count for access rules, and for nothing else.
    pub claimed_permissions: BTreeSet<String>,
    /// The OAuth client that the token was issued to.
    pub client_id: Option<String>,
    /// How much of the user's scopes that client may use.
    pub client_scope: Scope,
    /// An outside token's claims.
    pub claims: Object,
    /// The outside token itself, which may go back to its issuer to be exchanged, and nowhere else.
    pub outside_token: Option<Secret>,
    /// When their token ends, if it is good for the REST API. No token that it makes lasts longer.
    pub api_token_expires_at: Option<Timestamp>,
    /// Set while a run acts for them.
    pub acting: Option<super::Acting>,
}

/// What Toolgate's own roles give, and the scopes of an outside token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grants {
    /// Every permission and every scope.
    pub admin: bool,
    pub permissions: BTreeSet<String>,
    pub scopes: BTreeSet<String>,
}

impl Principal {
    pub fn can(&self, permission: Permission) -> bool {
        self.grants.admin || self.grants.permissions.contains(permission.as_str())
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.can(permission) {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "This needs the permission {permission}, which none of your roles has."
        )))
    }

    /// Whether an access rule that asks for `permission` is met.
    pub fn shows_permission(&self, permission: &str) -> bool {
        self.grants.admin
            || self.grants.permissions.contains(permission)
            || self.claimed_permissions.contains(permission)
    }

    pub fn has_scope(&self, scope: &str) -> bool {
        (self.grants.admin || self.grants.scopes.contains(scope)) && self.client_scope.allows(scope)
    }

    /// An admin, and not through an OAuth client that was allowed only some of their scopes.
    pub fn holds_everything(&self) -> bool {
        self.grants.admin && self.client_scope == Scope::All
    }

    pub fn is_instance_admin(&self) -> bool {
        self.grants.admin && self.tenant == tenants::DEFAULT
    }

    pub fn author(&self) -> Author {
        if self.is_instance_admin() {
            return Author::InstanceAdmin;
        }
        Author::Tenant(self.tenant.clone())
    }
}

/// A principal, with where this request came from.
#[derive(Clone, Debug)]
pub struct Caller {
    pub principal: Arc<Principal>,
    pub via: Via,
    /// What the client calls itself. It is recorded, and never trusted.
    pub client_name: Option<String>,
    pub ip: Option<IpAddr>,
    /// None if nothing can tell.
    pub country: Option<String>,
}

impl Caller {
    /// An MCP client or a run, however that was started: not a person at the REST API.
    pub fn is_agent(&self) -> bool {
        self.via == Via::Mcp || self.principal.acting.is_some()
    }

    pub fn activity(&self, kind: Kind, action: impl Into<Cow<'static, str>>) -> Activity {
        let principal = &self.principal;
        let mut activity = Activity::new(kind, action, self.via, &principal.tenant, &principal.name);
        activity.client = principal.client_id.as_ref().or(self.client_name.as_ref()).cloned();
        activity.facts.user_id = Some(principal.id.clone());
        if let Some(super::Acting { run_id, conversation_id, step, agent, .. }) = principal.acting.clone() {
            let facts = &mut activity.facts;
            facts.agent = Some(agent);
            match conversation_id {
                // A chat's turns are not among the runs that people can open.
                Some(id) => facts.conversation_id = Some(id),
                None => (facts.run_id, facts.step) = (Some(run_id), Some(step)),
            }
        }
        activity.facts.ip = self.ip;
        activity.facts.country = self.country.clone();
        activity
    }
}
