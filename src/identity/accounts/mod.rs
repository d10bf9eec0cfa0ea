//! How people prove who they are: passwords, TOTP, single-use links, and the browser sessions that follow.
//!
//! Every guess at a secret is throttled and recorded, and its answer says nothing of who exists.

pub mod links;
mod passwords;
pub mod sessions;
mod sign_in;
mod throttle;
mod welcome;

use std::net::IpAddr;

use self::passwords::Hasher;
use self::throttle::Throttle;
use super::Directory;
use super::users::User;
use crate::activity::{Activities, Activity, Kind, Outcome, Via};
use crate::error::Result;
use crate::store::{Cached, Store, tenants};

pub struct Accounts {
    directory: Cached<Directory>,
    activities: Activities,
    hasher: Hasher,
    throttle: Throttle,
}

impl Accounts {
    pub fn new(directory: Cached<Directory>, activities: Activities) -> Self {
        Self { directory, activities, hasher: Hasher::default(), throttle: Throttle::default() }
    }

    fn store(&self) -> &Store {
        self.directory.store()
    }

    /// A name that belongs to nobody is left out, since it may be a password typed in the wrong box.
    pub(super) async fn record_refusal(
        &self,
        user: Option<&User>,
        ip: Option<IpAddr>,
        reason: &str,
    ) -> Result<()> {
        let (tenant, name) = user.map_or((tenants::DEFAULT, "(unknown)"), |user| (&user.tenant, &user.name));
        let mut activity = Activity::new(Kind::SignIn, "signIn", Via::Browser, tenant, name);
        activity.outcome = Outcome::Denied;
        activity.facts.user_id = user.map(|user| user.id.clone());
        activity.facts.ip = ip;
        self.activities.set_reply(&mut activity, reason);
        self.activities.record(activity).await
    }
}
