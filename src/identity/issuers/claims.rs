//! From an outside token's claims to a principal.
//!
//! The roles and permissions that it claims are facts for access rules. Toolgate's own permissions come
//! only through `default_roles` and `role_map`: a customer's "admin" is not Toolgate's.

use super::Issuer;
use crate::error::Result;
use crate::identity::bearer::refused;
use crate::identity::claims::{self, names, words};
use crate::identity::oauth::Scope;
use crate::identity::{Directory, Principal, users};
use crate::json::Object;
use crate::store::Secret;
use crate::store::entries::Stored;

pub fn principal(
    directory: &Directory,
    issuer: &Stored<Issuer>,
    token: &str,
    claims: Object,
) -> Result<Principal> {
    let text = |name: &str| claims::text(&claims, name);
    let subject = text("sub").ok_or_else(|| refused("names nobody"))?;
    let tenant = claims::tenant(&issuer.tenant, &claims, &issuer.claims.tenant);
    let tenant = tenant.ok_or_else(|| refused("must name its tenant, which cannot be the default one"))?;
    let id = users::outside_id(&issuer.issuer, subject, tenant);
    if directory.disabled_outside.contains(&id) {
        return Err(refused("belongs to a user who is disabled"));
    }
    let claimed_roles = names(&claims, &issuer.claims.roles);
    let mut own_roles = issuer.role_map.apply(&claimed_roles);
    own_roles.extend(issuer.default_roles.iter().cloned());
    let mut grants = directory.grants(tenant, &own_roles);
    grants.scopes.extend(words(&claims, &issuer.claims.scope));
    Ok(Principal {
        id,
        name: text(&issuer.claims.name).unwrap_or(subject).to_owned(),
        tenant: tenant.to_owned(),
        roles: &claimed_roles | &own_roles,
        grants,
        claimed_permissions: words(&claims, &issuer.claims.permissions),
        client_id: text("client_id").or_else(|| text("azp")).map(str::to_owned),
        client_scope: Scope::All,
        claims,
        outside_token: Some(Secret::new(token)),
        ..Principal::default()
    })
}
