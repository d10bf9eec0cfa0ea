//! What happens when someone opens a link, and chooses a password.

use std::net::IpAddr;

use super::links::{self, Issued, Link, Purpose};
use super::sessions::{Authenticated, Authentication, Method};
use super::{Accounts, passwords, totp};
use crate::activity::{Activity, Kind, Via};
use crate::error::{Error, Result};
use crate::identity::oauth::consents;
use crate::identity::users::{self, User, UserKind};
use crate::identity::{Owner, admins, role};
use crate::store::{Db, Secret, tenants};

impl Accounts {
    /// A link that makes the first admin, unless an instance admin can already sign in.
    pub async fn offer_setup(&self) -> Result<Option<Issued>> {
        let link =
            Link { roles: [role::ADMIN.into()].into(), ..Link::new(Purpose::Setup, tenants::DEFAULT, "") };
        self.store().write(|db| (!admins::any_can_sign_in(db)?).then(|| link.issue(db)).transpose()).await
    }

    pub async fn link(&self, secret: Secret) -> Result<Link> {
        self.store().read(move |db| usable(db, &secret)).await
    }

    /// Uses the link up. `name` counts only at setup, since the other links say whose they are.
    pub async fn accept_link(
        &self,
        secret: Secret,
        name: String,
        password: Secret,
        ip: Option<IpAddr>,
    ) -> Result<Authenticated> {
        // Before hashing, so that a stranger cannot make the server do that.
        self.link(secret.clone()).await?;
        let hash = self.hasher.hash_new(password).await?;
        let accept = move |db: &Db<'_>| {
            let link = usable(db, &secret)?;
            link.withdraw(db)?;
            let id = match link.purpose {
                Purpose::Setup => first_admin(db, &name)?,
                Purpose::Invitation => users::create(db, &link.tenant, &link.name, UserKind::Person)?,
                Purpose::Recovery => recover(db, &link)?,
            };
            users::add_roles(db, &id, &link.roles)?;
            passwords::replace(db, &id, &hash, None)?;
            Ok((link, users::get(db, &id)?))
        };
        let (link, user) = self.directory.change(accept).await?;
        self.record_use(&link, &user, ip).await?;
        Ok(Authenticated { user_id: user.id, authentication: Authentication::now(Method::Password) })
    }

    pub(in crate::identity) async fn record_use(
        &self,
        link: &Link,
        user: &User,
        ip: Option<IpAddr>,
    ) -> Result<()> {
        let action = match link.purpose {
            Purpose::Setup => "createFirstAdmin",
            Purpose::Invitation => "acceptInvitation",
            Purpose::Recovery => "recoverAccount",
        };
        let mut activity = Activity::new(Kind::Change, action, Via::Browser, &user.tenant, &user.name);
        activity.facts.user_id = Some(user.id.clone());
        activity.facts.target_id = Some(link.id.clone());
        activity.facts.ip = ip;
        self.activities.set_reply(&mut activity, &serde_json::to_string(user)?);
        self.activities.record(activity).await
    }
}

fn usable(db: &Db<'_>, secret: &Secret) -> Result<Link> {
    let link = links::find(db, secret)?;
    if link.purpose == Purpose::Setup && admins::any_can_sign_in(db)? {
        return Err(links::gone());
    }
    Ok(link)
}

/// An admin that `toolgate token` made may take its own name. Anyone else's tokens must not become an admin's.
fn first_admin(db: &Db<'_>, name: &str) -> Result<String> {
    match admins::all(db)?.into_iter().find(|admin| admin.name.eq_ignore_ascii_case(name)) {
        Some(admin) => Ok(admin.id),
        None => users::create(db, tenants::DEFAULT, name, UserKind::Person),
    }
}

/// Whoever needs the link may have lost their authenticator too. Whoever made it could have used it, so
/// it must not lead to the user's own accounts at resources.
fn recover(db: &Db<'_>, link: &Link) -> Result<String> {
    let user = users::find(db, &link.tenant, &link.name)?.ok_or_else(|| Error::not_found("user"))?;
    totp::remove(db, &user.id)?;
    consents::withdraw_all(db, &user.id)?;
    for Owner { tenant, id } in (Owner { tenant: user.tenant, id: user.id.clone() }).with_aliases(db)? {
        db.execute("DELETE FROM connections WHERE tenant = ? AND owner = ?", [tenant, id])?;
    }
    Ok(user.id)
}
