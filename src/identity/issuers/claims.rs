//! From an outside token's claims to a principal.
//!
//! The roles and permissions that it claims are facts for access rules. Toolgate's own permissions come
//! only through `default_roles` and `role_map`: a customer's "admin" is not Toolgate's.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Issuer;
use super::verify::refused;
use crate::error::Result;
use crate::identity::{Directory, Principal};
use crate::json::Object;
use crate::store::entries::Stored;
use crate::store::{Secret, tenants};

pub(super) fn principal(
    directory: &Directory,
    issuer: &Stored<Issuer>,
    token: &str,
    claims: Object,
) -> Result<Principal> {
    let text = |name: &str| find(&claims, name).and_then(Value::as_str);
    let subject = text("sub").filter(|subject| !subject.is_empty()).ok_or_else(|| refused("names nobody"))?;
    let tenant = match (issuer.tenant.as_str(), text(&issuer.claims.tenant)) {
        (tenants::SHARED, Some(named)) if named != tenants::DEFAULT && tenants::check_name(named).is_ok() => {
            named
        }
        (tenants::SHARED, _) => return Err(refused("must name its tenant, which cannot be the default one")),
        (own, _) => own,
    };
    let claimed_roles = names(find(&claims, &issuer.claims.roles));
    let mapped =
        claimed_roles.iter().filter_map(|role| issuer.role_map.get(role)).flat_map(|roles| roles.as_slice());
    let own_roles: BTreeSet<String> = issuer.default_roles.iter().chain(mapped).cloned().collect();
    let mut grants = directory.grants(tenant, &own_roles);
    grants.scopes.extend(words(find(&claims, &issuer.claims.scope)));
    Ok(Principal {
        id: format!("{}#{subject}", issuer.issuer),
        name: text(&issuer.claims.name).unwrap_or(subject).to_owned(),
        tenant: tenant.to_owned(),
        roles: &claimed_roles | &own_roles,
        grants,
        claimed_permissions: words(find(&claims, &issuer.claims.permissions)),
        client_id: text("client_id").or_else(|| text("azp")).map(str::to_owned),
        claims,
        outside_token: Some(Secret::new(token)),
    })
}

/// The whole name first, since claims that are named by URL have dots of their own.
fn find<'a>(claims: &'a Object, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| {
        let (outer, inner) = name.split_once('.')?;
        find(claims.get(outer)?.as_object()?, inner)
    })
}

/// A list of names, or one name.
fn names(claim: Option<&Value>) -> BTreeSet<String> {
    let values =
        claim.map_or(&[][..], |claim| claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice));
    values.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// A list of names, or names separated by spaces.
fn words(claim: Option<&Value>) -> BTreeSet<String> {
    names(claim).iter().flat_map(|text| text.split_whitespace()).map(str::to_owned).collect()
}
