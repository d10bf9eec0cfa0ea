//! From a provider's word to an account.
//!
//! An account is found by issuer and subject, never by name or email. A newcomer needs an invitation, an
//! allowed domain or a mapped claim.

use std::collections::BTreeSet;

use super::IdentityProvider;
use super::protocol::Assertion;
use crate::error::{Error, Result};
use crate::identity::accounts::links::{self, Link, Purpose};
use crate::identity::claims;
use crate::identity::users::{self, User, UserKind};
use crate::store::entries::{self, Author, Stored};
use crate::store::{Db, Secret, sha256, tenants};

const MAX_CHOSEN_NAME_CHARS: usize = 100;

/// Also returns the invitation that was used up.
pub(super) fn admit(
    db: &Db<'_>,
    provider: &Stored<IdentityProvider>,
    assertion: &Assertion,
    invitation: Option<&Secret>,
) -> Result<(User, Option<Link>)> {
    let refused = |reason: &str| Error::Forbidden(reason.into());
    if entries::get::<IdentityProvider>(db, &Author::InstanceAdmin, &provider.id)?.version != provider.version
    {
        return Err(refused("The provider's settings have just changed. Sign in again."));
    }
    let tenant = claims::tenant(&provider.tenant, &assertion.claims, &provider.claims.tenant);
    let tenant = tenant
        .ok_or_else(|| refused("The provider must name your tenant, which cannot be the default one."))?;
    let link = invitation.map(|secret| links::find(db, secret)).transpose()?;
    if link.as_ref().is_some_and(|link| link.purpose != Purpose::Invitation || link.tenant != tenant) {
        return Err(refused("This link is not an invitation to the tenant that you signed in to."));
    }
    let at_allowed_domain = at_allowed_domain(provider, assertion);
    let mut mapped: BTreeSet<String> =
        provider.role_map.apply(&claims::names(&assertion.claims, &provider.claims.roles));
    mapped.extend(provider.default_roles.iter().filter(|_| at_allowed_domain).cloned());

    let key = [tenant, &provider.issuer, &assertion.subject];
    let user = match (users::select(db, "tenant = ? AND issuer = ? AND subject = ?", key)?.pop(), &link) {
        (Some(user), _) if user.disabled => return Err(refused("This account is disabled. Ask an admin.")),
        (Some(user), _) => user,
        (None, Some(link)) => create(db, &link.name, key)?,
        (None, None) if at_allowed_domain || !mapped.is_empty() => {
            create(db, &name_for(db, assertion, key), key)?
        }
        (None, None) => return Err(refused("You have no account here. Ask an admin for an invitation.")),
    };
    users::set_roles(db, &user, &mapped, true)?;
    if let Some(link) = &link {
        users::add_roles(db, &user.id, &link.roles)?;
        link.withdraw(db)?;
    }
    Ok((users::get(db, &user.id)?, link))
}

/// Takes from everyone the mapped roles that no provider of theirs can give any longer. Run it in the
/// transaction that changes or deletes a provider.
pub fn withdraw_unmapped_roles(db: &Db<'_>) -> Result<()> {
    let providers = entries::all::<IdentityProvider>(db)?;
    for user in users::select(db, "id IN (SELECT user_id FROM user_roles WHERE mapped)", [])? {
        let theirs = providers.iter().filter(|provider| signs_in_at(&user, provider));
        let offered = theirs.flat_map(|provider| provider.role_map.roles().chain(&provider.default_roles));
        let kept: BTreeSet<String> =
            offered.filter(|role| user.mapped_roles.contains(*role)).cloned().collect();
        users::set_roles(db, &user, &kept, true)?;
    }
    Ok(())
}

fn signs_in_at(user: &User, provider: &Stored<IdentityProvider>) -> bool {
    let is_shared_with_them = provider.tenant == tenants::SHARED && user.tenant != tenants::DEFAULT;
    user.issuer.as_ref() == Some(&provider.issuer) && (provider.tenant == user.tenant || is_shared_with_them)
}

fn at_allowed_domain(provider: &IdentityProvider, assertion: &Assertion) -> bool {
    let domain = assertion.verified_email.as_ref().and_then(|email| email.rsplit_once('@'));
    domain.is_some_and(|(_, domain)| {
        provider.allowed_domains.iter().any(|allowed| allowed.eq_ignore_ascii_case(domain))
    })
}

fn create(db: &Db<'_>, name: &str, [tenant, issuer, subject]: [&str; 3]) -> Result<User> {
    let id = users::create(db, tenant, name, UserKind::Person)?;
    db.execute("UPDATE users SET issuer = ?, subject = ? WHERE id = ?", [issuer, subject, &id])?;
    users::get(db, &id)
}

/// The verified email address. A name that people choose for themselves is marked, so that nobody can pose as another.
fn name_for(db: &Db<'_>, assertion: &Assertion, key @ [tenant, _, subject]: [&str; 3]) -> String {
    let is_free = |email: &String| users::check_name_is_free(db, tenant, email).is_ok();
    if let Some(email) = assertion.verified_email.clone().filter(is_free) {
        return email;
    }
    let chosen =
        ["preferred_username", "email"].iter().find_map(|claim| claims::text(&assertion.claims, claim));
    let printable = chosen.unwrap_or(subject).chars().filter(|character| !character.is_control());
    let marked = format!(
        "{} ({})",
        String::from_iter(printable.take(MAX_CHOSEN_NAME_CHARS)),
        hex::encode(&sha256(key.join(" "))[..4])
    );
    marked.trim_start().into()
}
