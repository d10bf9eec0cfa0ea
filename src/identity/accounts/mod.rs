//! How people prove who they are: passwords, TOTP, single-use links, and the browser sessions that follow.
//!
//! Every guess at a secret is throttled and recorded, and its answer says nothing of who exists.

mod demo;
mod familiar;
pub mod links;
mod own;
mod passwords;
pub(super) mod pending;
pub mod sessions;
mod sign_in;
pub(super) mod throttle;
mod totp;
mod welcome;

use std::net::IpAddr;

use parking_lot::Mutex;

use self::demo::DemoLink;
pub use self::own::{PasswordChange, RecoveryCodes, TotpConfirmation, TotpRemoval, TotpStart};
use self::passwords::Hasher;
use self::pending::Pending;
pub use self::sign_in::Progress;
use self::throttle::Throttle;
pub use self::totp::Enrolment;
use super::Directory;
use super::users::User;
use crate::activity::{Activities, Activity, Kind, Outcome, Via};
use crate::error::Result;
use crate::store::{Cached, Store};

pub struct Accounts {
    directory: Cached<Directory>,
    activities: Activities,
    hasher: Hasher,
    pub(super) throttle: Throttle,
    awaiting_code: Pending<User>,
    demo_link: Mutex<Option<DemoLink>>,
}

impl Accounts {
    pub fn new(directory: Cached<Directory>, activities: Activities) -> Self {
        Self {
            directory,
            activities,
            hasher: Hasher::default(),
            throttle: Throttle::default(),
            awaiting_code: Pending::default(),
            demo_link: Mutex::default(),
        }
    }

    fn store(&self) -> &Store {
        self.directory.store()
    }

    pub(super) async fn record_refusal(
        &self,
        tenant: &str,
        user: Option<&str>,
        ip: Option<IpAddr>,
        reason: &str,
    ) -> Result<()> {
        let mut activity =
            Activity::new(Kind::SignIn, "signIn", Via::Browser, tenant, user.unwrap_or("(unknown)"));
        activity.outcome = Outcome::Denied;
        activity.facts.ip = ip;
        self.activities.set_reply(&mut activity, reason);
        self.activities.record(activity).await
    }
}
