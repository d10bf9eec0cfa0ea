//! Load shedding: how many requests are served at once, and how many bytes their bodies and replies hold.
//!
//! A tenant may use three quarters of what the other tenants leave, so there is always room for one more.

use std::cell::Cell;
use std::convert::Infallible;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use actix_web::ResponseError;
use actix_web::body::{BoxBody, SizedStream};
use actix_web::error::InternalError;
use actix_web::http::header::{HeaderValue, RETRY_AFTER};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Error;
use crate::identity::Principal;

/// A request that holds no more than this is bounded by the number of requests alone.
const SMALL_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LoadSettings {
    /// Requests to `/mcp` that are served at once.
    pub max_requests: NonZeroU32,
    /// For large request bodies, and large replies that their clients have yet to read.
    pub max_megabytes: NonZeroU32,
}

impl Default for LoadSettings {
    fn default() -> Self {
        const {
            Self {
                max_requests: NonZeroU32::new(4096).unwrap(),
                max_megabytes: NonZeroU32::new(512).unwrap(),
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Amount {
    pub requests: usize,
    pub bytes: usize,
}

pub struct Load {
    most: Amount,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    total: Amount,
    /// Only of those that hold something.
    tenants: FxHashMap<String, Amount>,
    refused: u64,
}

/// What one request holds, until it is dropped.
pub struct Place {
    load: Arc<Load>,
    principal: Arc<Principal>,
    held: Cell<Amount>,
}

impl Load {
    pub fn new(settings: LoadSettings) -> Arc<Self> {
        let (requests, megabytes) =
            (settings.max_requests.get() as usize, settings.max_megabytes.get() as usize);
        Arc::new(Self { most: Amount { requests, bytes: megabytes << 20 }, state: Mutex::default() })
    }

    pub fn admit(self: &Arc<Self>, principal: &Arc<Principal>) -> actix_web::Result<Place> {
        let place = self.admit_uncounted(principal);
        place.take(Amount { requests: 1, bytes: 0 }).map_err(try_again)?;
        Ok(place)
    }

    /// For the REST API, through which an admin must still be able to stop whoever causes the load.
    pub fn admit_uncounted(self: &Arc<Self>, principal: &Arc<Principal>) -> Place {
        Place { load: self.clone(), principal: principal.clone(), held: Cell::default() }
    }

    /// What is held now, and how many requests have been refused.
    pub fn measure(&self) -> (Amount, u64) {
        let state = self.state.lock();
        (state.total, state.refused)
    }
}

impl Place {
    /// Notes that the request is a batch, each of whose `messages` is served like a request.
    pub fn divide(&self, messages: usize) -> actix_web::Result<()> {
        self.take(Amount { requests: messages - 1, bytes: 0 }).map_err(try_again)
    }

    /// Notes that `length` bytes of the request's body have arrived.
    pub fn receive(&self, length: usize) -> actix_web::Result<()> {
        if length <= SMALL_BYTES {
            return Ok(());
        }
        self.take(Amount { requests: 0, bytes: length - self.held.get().bytes }).map_err(try_again)
    }

    /// A large reply holds this place until its client has read it.
    pub fn reply(self: Rc<Self>, body: Bytes) -> Result<BoxBody, Error> {
        if body.len() <= SMALL_BYTES {
            return Ok(BoxBody::new(body));
        }
        let length = body.len() as u64;
        Ok(BoxBody::new(SizedStream::new(length, self.hand_over(body)?.map(Ok::<_, Infallible>))))
    }

    /// In pieces, since the server takes each only once the one before has left.
    pub fn hand_over(self: Rc<Self>, mut body: Bytes) -> Result<impl Stream<Item = Bytes>, Error> {
        if body.len() > SMALL_BYTES {
            self.take(Amount { requests: 0, bytes: body.len() }).map_err(|_| {
                let problem = "The request was carried out, but too many large replies are waiting to be read, \
                               so its reply was dropped. Do not repeat it if it changes something.";
                Error::Unavailable(problem.into())
            })?;
        }
        Ok(stream::iter(std::iter::from_fn(move || {
            let _held = &self;
            (!body.is_empty()).then(|| body.split_to(body.len().min(SMALL_BYTES)))
        })))
    }

    /// It goes by what the tenant's other requests hold, so that a request on its own is never too large.
    fn take(&self, more: Amount) -> Result<(), Error> {
        let (most, held, tenant) = (self.load.most, self.held.get(), &self.principal.tenant);
        let state = &mut *self.load.state.lock();
        let own = state.tenants.get(tenant).copied().unwrap_or_default();
        let is_full = |of: fn(Amount) -> usize| {
            let left_by_others = of(most).saturating_sub(of(state.total) - of(own));
            (of(own) - of(held)) * 4 >= left_by_others * 3
        };
        if is_full(|amount| amount.bytes) || more.requests > 0 && is_full(|amount| amount.requests) {
            state.refused += 1;
            return Err(match own == held {
                true => Error::Unavailable("Toolgate is too busy to take this request. Try again.".into()),
                false => {
                    Error::Throttled("Too many of your tenant's requests are in progress. Try again.".into())
                }
            });
        }
        self.held.set(held + more);
        state.total = state.total + more;
        state.tenants.insert(tenant.clone(), own + more);
        Ok(())
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let (held, tenant) = (self.held.get(), &self.principal.tenant);
        let state = &mut *self.load.state.lock();
        state.total = state.total - held;
        match state.tenants.get_mut(tenant) {
            Some(own) if *own != held => *own = *own - held,
            _ => drop(state.tenants.remove(tenant)),
        }
    }
}

impl std::ops::Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { requests: self.requests + other.requests, bytes: self.bytes + other.bytes }
    }
}

impl std::ops::Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { requests: self.requests - other.requests, bytes: self.bytes - other.bytes }
    }
}

fn try_again(refusal: Error) -> actix_web::Error {
    let mut response = refusal.error_response();
    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
    InternalError::from_response(refusal, response).into()
}
