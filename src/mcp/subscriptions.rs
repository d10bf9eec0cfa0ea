//! A client's subscriptions to resources. A modern one's last as long as its stream, a legacy one's as long
//! as its session.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::methods::{Request, required_text};
use super::reply::{Refusal, Reply};
use super::request::Visit;
use crate::json::Object;
use crate::sources::mcp::Share;
use crate::sources::mcp::wire::Members;
use crate::sources::{Failure, Output, Peer};

const SUBSCRIBE: &str = "resources/subscribe";
/// A slower server's subscriptions are left out of the acknowledgement, and do not hold up the stream.
const PATIENCE: Duration = Duration::from_secs(10);

/// By URI. Dropping one ends it upstream.
#[derive(Default)]
pub struct Subscriptions(HashMap<String, (DropGuard, Share)>);

impl Subscriptions {
    pub fn has(&self, uri: &str) -> bool {
        self.0.contains_key(uri)
    }

    /// A server may report a part of what was subscribed to.
    pub fn cover(&self, uri: &str) -> bool {
        self.0.keys().any(|start| uri.starts_with(start))
    }
}

/// Those of `uris` that could be subscribed to.
pub async fn for_stream(request: &Request, uris: &[String]) -> Result<Subscriptions, Refusal> {
    let shares: Vec<Share> = uris.iter().map(|_| take_share(request)).collect::<Result<_, _>>()?;
    let open = async |(uri, share): (&String, Share)| {
        let (result, lease) = tokio::time::timeout(PATIENCE, subscribe(request, uri)).await.ok()?;
        matches!(result, Ok(Output::Result { .. })).then(|| (uri.clone(), (lease, share)))
    };
    Ok(Subscriptions(join_all(uris.iter().zip(shares).map(open)).await.into_iter().flatten().collect()))
}

pub async fn add_to_session(request: &Request, params: &Members<'_>) -> Result<Reply, Refusal> {
    let (uri, Visit { app, shelf, .. }) = (required_text(params, "uri")?, &request.visit);
    let needs_session =
        || Refusal::invalid_params("A subscription needs the Mcp-Session-Id from `initialize`.");
    let session = request.peer.session.ok_or_else(needs_session)?;
    app.mcp_clients.make_room_for_wishes(session, &shelf.caller.principal)?;
    let share = take_share(request)?;
    let (result, lease) = subscribe(request, &uri).await;
    if matches!(result, Ok(Output::Result { .. })) {
        app.mcp_clients.wishes(session, |wishes| wishes.subscriptions.0.insert(uri.clone(), (lease, share)));
    }
    Ok(request.responder.forwarded(&request.visit.binding(SUBSCRIBE, &uri), result))
}

pub fn remove_from_session(request: &Request, params: &Members<'_>) -> Result<Reply, Refusal> {
    let uri = required_text(params, "uri")?;
    if let Some(session) = request.peer.session {
        request.visit.app.mcp_clients.wishes(session, |wishes| wishes.subscriptions.0.remove(&uri));
    }
    Ok(request.empty())
}

fn take_share(request: &Request) -> Result<Share, Refusal> {
    let Visit { app, shelf, .. } = &request.visit;
    app.mcp_clients.subscriptions.take(&shelf.caller.principal.id).map_err(Refusal::full)
}

/// The subscription lasts until the guard is dropped.
async fn subscribe(request: &Request, uri: &str) -> (Result<Output, Failure>, DropGuard) {
    let lease = CancellationToken::new();
    let Peer { era, capabilities, session, .. } = request.peer;
    let peer = Peer { era, capabilities, session, lease: Some(lease.clone()), ..Peer::default() };
    let (Visit { app, shelf, .. }, guard) = (&request.visit, lease.drop_guard());
    let params = Object::from_iter([("uri".into(), uri.into())]);
    (app.gateway.relay(shelf, SUBSCRIBE, params, &peer).await, guard)
}
