//! The little that must be remembered about clients: what is under way, and what a legacy one asked for.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use futures_util::future::AbortHandle;
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::oneshot;

use super::reply::Refusal;
use super::session::Session;
use super::subscriptions::Subscriptions;
use crate::identity::Principal;
use crate::sources::mcp::wire::{Answer, LogLevel};
use crate::sources::mcp::{Quota, Share};
use crate::store::Sealer;

/// For a legacy client that has set none.
pub(super) const DEFAULT_LOG_LEVEL: LogLevel = LogLevel::Info;
/// Each for one user, and for all.
const MAX_STREAMS: (usize, usize) = (256, 10_000);
const MAX_SUBSCRIPTIONS: (usize, usize) = (256, 10_000);
const MAX_SESSIONS_WITH_WISHES: (usize, usize) = (10_000, 100_000);
const WISH_LIFETIME: Duration = Duration::from_secs(60 * 60);
/// An older one's id works again, for its own user, as a new session would.
const REMEMBERED_ENDINGS: usize = 10_000;

/// A session's id, and the JSON text of a request's.
pub(super) type RequestKey = (u128, Box<str>);

pub struct Clients {
    session_key: hmac::Key,
    ended: Cache<u128, ()>,
    /// Legacy requests under way, for `notifications/cancelled`.
    pub(super) calls: Mutex<HashMap<RequestKey, AbortHandle>>,
    /// Questions that legacy clients have yet to answer. Each lasts no longer than its call.
    pub(super) questions: Mutex<HashMap<RequestKey, oneshot::Sender<Answer>>>,
    wishes: Arc<Mutex<HashMap<u128, Wishes>>>,
    wishing_sessions: Quota,
    pub(super) streams: Quota,
    turns: Arc<tokio::sync::Mutex<()>>,
    pub(super) subscriptions: Quota,
}

/// What `logging/setLevel` and `resources/subscribe` leave behind.
pub(super) struct Wishes {
    pub log_level: LogLevel,
    pub subscriptions: Subscriptions,
    recently_used: bool,
    _share: Share,
}

impl Clients {
    pub fn new(sealer: &Sealer) -> Self {
        let quota = |things, (for_each_user, in_all)| Quota::new(things, for_each_user, in_all);
        Self {
            session_key: sealer.signing_key("MCP sessions"),
            ended: Cache::new(REMEMBERED_ENDINGS),
            calls: Mutex::default(),
            questions: Mutex::default(),
            wishes: Arc::default(),
            wishing_sessions: quota("sessions with a log level or subscriptions", MAX_SESSIONS_WITH_WISHES),
            turns: Arc::default(),
            streams: quota("open streams", MAX_STREAMS),
            subscriptions: quota("subscriptions", MAX_SUBSCRIPTIONS),
        }
    }

    /// A change wakes every stream at once. This lets them go on one by one, with requests served in between.
    pub(super) async fn take_turn(&self) {
        let turns = self.turns.clone();
        // A task of its own, so that a stream that is no longer polled holds up no other.
        let turn = actix_web::rt::spawn(async move {
            let _own = turns.lock().await;
            tokio::task::yield_now().await;
        });
        turn.await.ok();
    }

    pub(super) fn token(&self, session: &Session, user: &Principal) -> String {
        session.to_token(&self.session_key, user)
    }

    pub(super) fn session(&self, token: &str, user: &Principal) -> Option<Session> {
        Session::from_token(token, &self.session_key, user).filter(|session| !self.has_ended(session.id))
    }

    pub(super) fn end(&self, session: u128) {
        self.ended.insert(session, ());
        self.wishes.lock().remove(&session);
    }

    pub(super) fn has_ended(&self, session: u128) -> bool {
        self.ended.contains_key(&session)
    }

    /// Uses a session's wishes, if it has any, which also keeps them.
    pub(super) fn wishes<T>(&self, session: u128, using: impl FnOnce(&mut Wishes) -> T) -> Option<T> {
        let mut all = self.wishes.lock();
        let wishes = all.get_mut(&session)?;
        wishes.recently_used = true;
        Some(using(wishes))
    }

    pub(super) fn make_room_for_wishes(&self, session: u128, user: &Principal) -> Result<(), Refusal> {
        if let Entry::Vacant(room) = self.wishes.lock().entry(session) {
            room.insert(Wishes {
                _share: self.wishing_sessions.take(&user.id).map_err(Refusal::full)?,
                log_level: DEFAULT_LOG_LEVEL,
                subscriptions: Subscriptions::default(),
                recently_used: true,
            });
            tokio::spawn(forget_when_unused(self.wishes.clone(), session));
        }
        Ok(())
    }
}

/// Most clients leave without ending their session.
async fn forget_when_unused(all: Arc<Mutex<HashMap<u128, Wishes>>>, session: u128) {
    while all.lock().get_mut(&session).is_some_and(|wishes| std::mem::take(&mut wishes.recently_used)) {
        tokio::time::sleep(WISH_LIFETIME).await;
    }
    all.lock().remove(&session);
}
