//! The built-in OAuth 2.1 authorization server, apart from HTTP.
//!
//! A user's consent to a client holds grants, one for each sign-in, and a grant yields access tokens. Deleting
//! any link of that chain ends what hangs from it, for the very next call. A token never carries rights: it
//! names a user, whose roles are read when it is used.

pub(super) mod access;
mod authorize;
mod clients;
pub mod consents;
mod endpoint;
mod error;
mod grants;
mod inspect;
mod issue;
mod redirect;
mod scope;
mod settings;
mod ticket;

use std::net::IpAddr;
use std::time::Duration;

use serde_json::Value;

pub use self::authorize::Authorization;
use self::clients::Documents;
pub use self::clients::{Client, Credentials, Metadata, OAuthClient, Source, registrations};
use self::consents::Consent;
pub use self::endpoint::Endpoint;
pub use self::error::{Code, Refusal};
pub use self::issue::{GrantType, TokenRequest};
pub use self::redirect::Redirect;
pub use self::scope::Scope;
pub use self::settings::OAuthSettings;
use super::Identity;
use crate::activity::{Activities, Activity, Kind, Via};
use crate::error::Result;
use crate::store::{Db, Store};
use crate::time::Timestamp;

const SWEEP_INTERVAL: Duration = Duration::from_secs(15 * 60);
/// A consent or a registration that nothing has used for this long is forgotten.
const MAX_IDLE: Duration = Duration::from_secs(366 * 24 * 60 * 60);

pub struct AuthorizationServer {
    pub settings: OAuthSettings,
    /// As tokens name it, without a trailing slash.
    issuer: String,
    identity: Identity,
    activities: Activities,
    documents: Documents,
    tickets: ticket::Key,
}

impl AuthorizationServer {
    pub fn new(issuer: &str, settings: &OAuthSettings, identity: &Identity, activities: &Activities) -> Self {
        Self {
            settings: settings.clone(),
            issuer: issuer.to_owned(),
            documents: Documents::new(identity.outbound.clone()),
            tickets: ticket::Key::new(identity.directory.store().sealer()),
            identity: identity.clone(),
            activities: activities.clone(),
        }
    }

    /// Deletes what has expired, now and from time to time. It never returns.
    pub async fn keep_sweeping(&self) {
        loop {
            if let Err(error) = self.store().write(sweep).await {
                tracing::error!("Cannot delete expired OAuth grants: {error}");
            }
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }

    fn store(&self) -> &Store {
        self.identity.directory.store()
    }

    async fn record(&self, mut activity: Activity, details: Value) -> Result<()> {
        self.activities.set_arguments(&mut activity, &details.to_string());
        self.activities.record(activity).await
    }
}

fn activity(action: &'static str, consent: &Consent, ip: Option<IpAddr>) -> Activity {
    let mut activity = Activity::new(Kind::SignIn, action, Via::OAuth, &consent.tenant, &consent.user);
    activity.client = Some(consent.client_id.clone());
    activity.facts.user_id = Some(consent.user_id.clone());
    activity.facts.target_id = Some(consent.id.clone());
    activity.facts.ip = ip;
    activity
}

fn sweep(db: &Db<'_>) -> Result<()> {
    let now = Timestamp::now();
    let idle_since = Timestamp(now.0 - MAX_IDLE);
    db.execute("DELETE FROM oauth_grants WHERE expires_at <= ?", [now])?;
    db.execute("DELETE FROM oauth_revocations WHERE expires_at <= ?", [now])?;
    db.execute("DELETE FROM oauth_consents WHERE used_at <= ?", [idle_since])?;
    registrations::sweep(db, idle_since)
}
