//! The snapshot of users, roles, tokens and issuers that authentication reads.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::issuers::TrustedIssuer;
use super::oauth::access::Standing;
use super::{Bearer, Grants, Principal, Role, role, tokens, users};
use crate::error::Result;
use crate::store::entries;
use crate::store::tenants::{DEFAULT, SHARED};
use crate::store::{Db, Load};

const MAX_REMEMBERED_TOKENS: usize = 10_000;

type Digest = [u8; 32];

pub struct Directory {
    /// By tenant and name.
    roles: HashMap<(String, String), Role>,
    /// Of the users who are not disabled, by id.
    principals: HashMap<String, Arc<Principal>>,
    /// The ids that disabled users would have with an access token from their identity provider.
    pub(super) disabled_outside: HashSet<String>,
    own_tokens: HashMap<Digest, Bearer>,
    /// Signed tokens that have been verified. They go with this snapshot, so a change reaches them all.
    verified_tokens: quick_cache::sync::Cache<Digest, Bearer>,
    pub(super) issuers: Vec<Arc<TrustedIssuer>>,
    pub(super) oauth: Standing,
}

impl Directory {
    pub(super) fn known_token(&self, digest: &Digest) -> Option<Bearer> {
        self.own_tokens.get(digest).cloned().or_else(|| self.verified_tokens.get(digest))
    }

    pub(super) fn remember_token(&self, digest: Digest, bearer: Bearer) {
        self.verified_tokens.insert(digest, bearer);
    }

    /// None for a user who is disabled or does not exist.
    pub fn principal_of(&self, user_id: &str) -> Option<Arc<Principal>> {
        self.principals.get(user_id).cloned()
    }

    /// By name or by id.
    pub fn principal_named(&self, tenant: &str, user: &str) -> Option<Arc<Principal>> {
        self.principals
            .values()
            .find(|found| found.tenant == tenant && (found.name == user || found.id == user))
            .cloned()
    }

    /// The issuers that a stranger may learn of: not those of other tenants.
    pub fn advertised_issuers(&self) -> impl Iterator<Item = &str> {
        let entries = self.issuers.iter().map(|issuer| &issuer.entry);
        entries
            .filter(|entry| [DEFAULT, SHARED].contains(&entry.tenant.as_str()))
            .map(|entry| entry.issuer.as_str())
    }

    /// What `roles` give in `tenant`.
    pub fn grants(&self, tenant: &str, roles: &BTreeSet<String>) -> Grants {
        let mut grants = Grants { admin: roles.contains(role::ADMIN), ..Grants::default() };
        for name in roles {
            grants.permissions.extend(role::built_in(name).iter().flatten().map(ToString::to_string));
            for role in
                [tenant, SHARED].iter().filter_map(|owner| self.roles.get(&(owner.to_string(), name.clone())))
            {
                grants.permissions.extend(role.permissions.iter().cloned());
                grants.scopes.extend(role.scopes.iter().cloned());
            }
        }
        grants
    }

    fn principal(&self, user: users::User) -> Principal {
        let roles = user.all_roles();
        let users::User { id, tenant, name, .. } = user;
        Principal { grants: self.grants(&tenant, &roles), id, name, tenant, roles, ..Principal::default() }
    }
}

impl Load for Directory {
    const NAME: &str = "identity";

    fn load(db: &Db<'_>, previous: Option<&Self>) -> Result<Self> {
        let roles = entries::all::<Role>(db)?.into_iter();
        let known_issuers = previous.map_or(&[][..], |previous| &previous.issuers);
        let mut directory = Self {
            roles: roles.map(|role| ((role.tenant, role.value.name.clone()), role.value)).collect(),
            principals: HashMap::new(),
            disabled_outside: users::disabled_outside_ids(db)?,
            own_tokens: HashMap::new(),
            oauth: Standing::load(db)?,
            verified_tokens: quick_cache::sync::Cache::new(MAX_REMEMBERED_TOKENS),
            issuers: entries::all(db)?
                .into_iter()
                .map(|issuer| TrustedIssuer::reusing(issuer, known_issuers))
                .collect(),
        };
        directory.principals = users::all(db)?
            .into_iter()
            .filter(|user| !user.disabled)
            .map(|user| (user.id.clone(), Arc::new(directory.principal(user))))
            .collect();
        for token in tokens::unexpired(db)? {
            if let Some(principal) = directory.principal_of(&token.user_id) {
                let bearer = Bearer::new(principal, token.api, token.expires_at);
                directory.own_tokens.insert(token.digest, bearer);
            }
        }
        Ok(directory)
    }
}
