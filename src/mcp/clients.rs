//! The little that must be remembered about clients: what is under way, and what a legacy one asked for.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::hmac;
use futures_util::future::AbortHandle;
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use tokio::sync::oneshot;
use tokio_util::sync::DropGuard;

use super::reply::Refusal;
use super::session::Session;
use crate::identity::Principal;
use crate::sources::mcp::wire::{Answer, LogLevel};
use crate::store::Sealer;

const MAX_STREAMS: usize = 10_000;
const MAX_STREAMS_PER_USER: usize = 256;
const MAX_SESSIONS_WITH_WISHES: usize = 100_000;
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
    streams: Arc<Mutex<OpenStreams>>,
}

/// What `logging/setLevel` and `resources/subscribe` leave behind.
pub(super) struct Wishes {
    pub log_level: LogLevel,
    /// By URI. Dropping one ends the subscription upstream.
    pub subscriptions: HashMap<String, DropGuard>,
    recently_used: bool,
}

#[derive(Default)]
struct OpenStreams {
    total: usize,
    by_user: HashMap<String, usize>,
}

/// Counts as one open stream until it is dropped.
pub(super) struct Seat {
    streams: Arc<Mutex<OpenStreams>>,
    user: String,
}

impl Clients {
    pub fn new(sealer: &Sealer) -> Self {
        Self {
            session_key: sealer.signing_key("MCP sessions"),
            ended: Cache::new(REMEMBERED_ENDINGS),
            calls: Mutex::default(),
            questions: Mutex::default(),
            wishes: Arc::default(),
            streams: Arc::default(),
        }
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

    pub(super) fn make_room_for_wishes(&self, session: u128) -> Result<(), Refusal> {
        let mut all = self.wishes.lock();
        if all.contains_key(&session) {
            return Ok(());
        }
        if all.len() >= MAX_SESSIONS_WITH_WISHES {
            return Err(Refusal::full(
                "Too many sessions have subscriptions or log levels. Try later.".into(),
            ));
        }
        all.insert(
            session,
            Wishes { log_level: LogLevel::Info, subscriptions: HashMap::new(), recently_used: true },
        );
        tokio::spawn(forget_when_unused(self.wishes.clone(), session));
        Ok(())
    }

    pub(super) fn take_seat(&self, user: &Principal) -> Result<Seat, Refusal> {
        let mut streams = self.streams.lock();
        if streams.total >= MAX_STREAMS || streams.by_user.get(&user.id) >= Some(&MAX_STREAMS_PER_USER) {
            return Err(Refusal::full(format!(
                "Too many streams are open: the limit is {MAX_STREAMS_PER_USER} for each user and {MAX_STREAMS} in all."
            )));
        }
        streams.total += 1;
        *streams.by_user.entry(user.id.clone()).or_default() += 1;
        Ok(Seat { streams: self.streams.clone(), user: user.id.clone() })
    }
}

/// Most clients leave without ending their session.
async fn forget_when_unused(all: Arc<Mutex<HashMap<u128, Wishes>>>, session: u128) {
    while all.lock().get_mut(&session).is_some_and(|wishes| std::mem::take(&mut wishes.recently_used)) {
        tokio::time::sleep(WISH_LIFETIME).await;
    }
    all.lock().remove(&session);
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut streams = self.streams.lock();
        streams.total -= 1;
        if let Some(open @ 2..) = streams.by_user.remove(&self.user) {
            streams.by_user.insert(std::mem::take(&mut self.user), open - 1);
        }
    }
}
