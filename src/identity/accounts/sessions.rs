//! Browser sessions. The cookie is random, and stored only as a digest.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use super::{Accounts, familiar};
use crate::activity::{Kind, Via};
use crate::error::{Error, Result};
use crate::identity::{Caller, Principal, users};
use crate::store::{Db, Json, Secret, new_id, sha256, text_enum};
use crate::time::Timestamp;

pub const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// Past this, a user's oldest session ends.
const MAX_PER_USER: u32 = 50;

text_enum! {
    pub enum Method {
        Password = "password",
        /// The password, and a code from an authenticator app.
        Totp = "totp",
        /// The password, and a recovery code.
        RecoveryCode = "recovery_code",
        /// At an identity provider.
        Provider = "provider",
        /// The link that `toolgate demo` prints.
        DemoLink = "demo_link",
    }
}

/// When and how someone last proved who they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Authentication {
    pub method: Method,
    /// None if an identity provider did not say.
    pub time: Option<Timestamp>,
    /// The strength that an identity provider reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acr: Option<String>,
}

impl Authentication {
    pub fn now(method: Method) -> Self {
        Self { method, time: Some(Timestamp::now()), acr: None }
    }
}

/// Someone who has just authenticated, and may be given a session.
pub struct Authenticated {
    pub(in crate::identity) user_id: String,
    pub(in crate::identity) authentication: Authentication,
}

#[derive(Clone, Debug)]
pub struct Session {
    /// It stays the same when the same person authenticates again.
    pub id: String,
    pub principal: Arc<Principal>,
    pub authentication: Authentication,
    /// Where this request came from.
    pub ip: Option<IpAddr>,
    pub csrf: Csrf,
}

impl Session {
    pub fn caller(&self) -> Caller {
        Caller {
            principal: self.principal.clone(),
            via: Via::Browser,
            client_name: None,
            ip: self.ip,
            country: None,
        }
    }
}

/// What a form must carry to show that it came from one of Toolgate's pages. It is derived from a cookie.
#[derive(Clone, Debug)]
pub struct Csrf(Secret);

impl Csrf {
    pub fn of(cookie: &Secret) -> Self {
        Self(Secret::new(hex::encode(sha256(format!("csrf {}", cookie.expose())))))
    }

    pub fn token(&self) -> &str {
        self.0.expose()
    }

    pub fn check(&self, posted: &str) -> Result<()> {
        aws_lc_rs::constant_time::verify_slices_are_equal(self.token().as_bytes(), posted.as_bytes()).map_err(
            |_| {
                Error::Forbidden(
                    "This request has no valid CSRF token. Reload the page, and try again.".into(),
                )
            },
        )
    }
}

impl Accounts {
    pub async fn session(&self, cookie: &Secret, ip: Option<IpAddr>) -> Result<Option<Session>> {
        let digest = sha256(cookie.expose());
        let find = move |db: &Db<'_>| {
            let select =
                "SELECT id, user_id, authentication FROM sessions WHERE digest = ? AND expires_at > ?";
            Ok(db
                .query_row(select, (digest, Timestamp::now()), |row| {
                    <(String, String, Json<_>)>::try_from(row)
                })
                .optional()?)
        };
        let Some((id, user_id, Json(authentication))) = self.store().read(find).await? else {
            return Ok(None);
        };
        let principal = self.directory.current().await?.principal_of(&user_id);
        Ok(principal.map(|principal| Session { id, principal, authentication, ip, csrf: Csrf::of(cookie) }))
    }

    /// Returns the new cookie. The browser's `current` session goes on if it is the same person's, and otherwise ends.
    pub async fn start_session(
        &self,
        who: Authenticated,
        current: Option<Session>,
        ip: Option<IpAddr>,
    ) -> Result<Secret> {
        let cookie = Secret::random();
        let digest = sha256(cookie.expose());
        let start = move |db: &Db<'_>| {
            if users::get(db, &who.user_id)?.disabled {
                return Err(Error::Forbidden("This account is disabled. Ask an admin.".into()));
            }
            let now = Timestamp::now();
            db.execute(
                "DELETE FROM sessions WHERE id = ? OR expires_at <= ?
                 OR id IN (SELECT id FROM sessions WHERE user_id = ? ORDER BY expires_at DESC LIMIT -1 OFFSET ?)",
                (current.as_ref().map(|current| &current.id), now, &who.user_id, MAX_PER_USER - 1),
            )?;
            let id = current
                .filter(|current| current.principal.id == who.user_id)
                .map_or_else(new_id, |same| same.id);
            let row = (id, &who.user_id, digest, Json(&who.authentication), now + LIFETIME);
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?)", row)?;
            ip.map_or(Ok(()), |ip| familiar::remember(db, &who.user_id, ip))
        };
        self.store().write(start).await?;
        let session = self.session(&cookie, ip).await?.ok_or_else(|| Error::not_found("user"))?;
        self.record(&session, "signIn").await?;
        Ok(cookie)
    }

    pub async fn end_session(&self, session: &Session) -> Result<()> {
        let id = session.id.clone();
        self.store().write(move |db| Ok(db.execute("DELETE FROM sessions WHERE id = ?", [id])?)).await?;
        self.record(session, "signOut").await
    }

    async fn record(&self, session: &Session, action: &'static str) -> Result<()> {
        let mut activity = session.caller().activity(Kind::SignIn, action);
        activity.facts.target_id = Some(session.id.clone());
        self.activities.set_arguments(&mut activity, &serde_json::to_string(&session.authentication)?);
        self.activities.record(activity).await
    }
}

pub(in crate::identity) fn end_all(db: &Db<'_>, user_id: &str, keep: Option<&str>) -> Result<()> {
    db.execute("DELETE FROM sessions WHERE user_id = ? AND id IS NOT ?", (user_id, keep))?;
    Ok(())
}
