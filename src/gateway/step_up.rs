//! Step-up: some calls need a recent, stronger sign-in, which their caller makes in a browser.
//!
//! What people have confirmed is kept in memory, so a restart asks them again.

use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::policies::Match;
use crate::activity::Outcome;
use crate::identity::{Caller, Owner, Principal};
use crate::sources::mcp::wire::{Era, Members};
use crate::sources::{Code, Failure, Output, Peer};
use crate::store::Sealer;
use crate::time::Timestamp;

const QUESTION: &str = "toolgate_step_up";
/// How the revision 2025-11-25 says that the user must first open a link.
const LINKS_REQUIRED: i32 = -32042;
/// Well inside the minute after which clients give up.
const CONFIRMATION_PATIENCE: Duration = Duration::from_secs(40);
const MAX_REMEMBERED: usize = 10_000;
pub const LINK_LIFETIME: Duration = Duration::from_secs(30 * 60);

pub struct StepUps {
    site_url: String,
    key: hmac::Key,
    /// When each person last confirmed, by the `acr` that was asked for.
    confirmed: Cache<(Owner, Option<String>), Timestamp>,
    confirmations: broadcast::Sender<Owner>,
}

/// What a link asks for. It names nobody: its signature fits only the person that it was made for.
#[derive(Serialize, Deserialize)]
pub struct Challenge {
    pub policy: String,
    pub acr: Option<String>,
    /// The sign-in must be newer than this.
    pub asked_at: Timestamp,
}

impl StepUps {
    pub fn new(site_url: &str, sealer: &Sealer) -> Self {
        Self {
            site_url: site_url.to_owned(),
            key: sealer.signing_key("step-up"),
            confirmed: Cache::new(MAX_REMEMBERED),
            confirmations: broadcast::Sender::new(64),
        }
    }

    pub(super) fn check(&self, caller: &Caller, found: &Match<'_>) -> Result<(), Failure> {
        let (principal, policy, now) = (&caller.principal, found.policy, Timestamp::now());
        let owner = Owner::of(principal);
        let in_browser = self.confirmed.get(&(owner.clone(), policy.acr.clone()));
        if in_browser
            .into_iter()
            .chain(confirmed_by_token(principal, policy.acr.as_deref()))
            .any(|at| now < at + policy.max_age())
        {
            return Ok(());
        }
        let challenge = Challenge { policy: policy.name.clone(), acr: policy.acr.clone(), asked_at: now };
        let payload =
            BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&challenge).map_err(crate::error::Error::from)?);
        let signature = BASE64_URL_SAFE_NO_PAD.encode(hmac::sign(&self.key, &signed(&owner, &payload)));
        let url = format!("{}/step-up/{payload}.{signature}", self.site_url);
        let mut failure = found.failure(Code::StepUpRequired, "needs you to confirm that it is you");
        failure.error += &format!(" Open {url} and then repeat the call.");
        Err(failure.with("url", url))
    }

    /// The challenge in a link, if it was made for `owner` and has not expired.
    pub fn challenge(&self, link: &str, owner: &Owner) -> Option<Challenge> {
        let (payload, signature) = link.split_once('.')?;
        hmac::verify(&self.key, &signed(owner, payload), &BASE64_URL_SAFE_NO_PAD.decode(signature).ok()?)
            .ok()?;
        let challenge: Challenge =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()?;
        (Timestamp::now() < challenge.asked_at + LINK_LIFETIME).then_some(challenge)
    }

    /// Notes that `owner` met `challenge` with a sign-in at the time `at`.
    pub fn confirm(&self, owner: Owner, challenge: Challenge, at: Timestamp) {
        self.confirmed.insert((owner.clone(), challenge.acr), at);
        self.confirmations.send(owner).ok();
    }

    /// Everyone who confirms from now on.
    pub fn confirmations(&self) -> broadcast::Receiver<Owner> {
        self.confirmations.subscribe()
    }

    /// A client repeats its call as soon as the link is opened, so give the person time. Returns whether they confirmed.
    pub(super) async fn await_confirmation(&self, caller: &Caller) -> bool {
        let (owner, mut confirmations) = (Owner::of(&caller.principal), self.confirmations.subscribe());
        let confirmed = async { while confirmations.recv().await.is_ok_and(|someone| someone != owner) {} };
        tokio::time::timeout(CONFIRMATION_PATIENCE, confirmed).await.is_ok()
    }
}

/// What the client answered when it was asked to open the link.
fn answer(peer: &Peer) -> Option<&Value> {
    peer.round.answers.as_ref()?.get(QUESTION)
}

pub(super) fn link_was_opened(peer: &Peer) -> bool {
    answer(peer).is_some_and(|answer| answer["action"] == "accept")
}

/// Asks a client that can open links to open this one. Any other, or one that was asked before, gets the error.
pub(super) fn elicit(failure: Failure, peer: &Peer) -> Result<Output, Failure> {
    const METHOD: &str = "elicitation/create";
    let mut params = json!({ "mode": "url", "message": failure.error, "url": failure.details.get("url") });
    let can_open =
        Members::parse(&params.to_string()).is_ok_and(|params| peer.capabilities.can_answer(METHOD, &params));
    match peer.era.filter(|_| can_open && answer(peer).is_none()) {
        Some(Era::Modern) => {
            let result = json!({ "resultType": "input_required", "inputRequests": { QUESTION: { "method": METHOD, "params": params } } });
            Ok(Output::Result { json: result.to_string(), outcome: Outcome::InputRequired })
        }
        Some(Era::Legacy) => {
            params["elicitationId"] = crate::store::new_id().into();
            let error = json!({ "code": LINKS_REQUIRED, "message": failure.error, "data": { "elicitations": [params] } });
            Ok(Output::RpcError(error.to_string()))
        }
        None => Err(failure),
    }
}

fn signed(owner: &Owner, payload: &str) -> Vec<u8> {
    json!([payload, owner.tenant, owner.id]).to_string().into_bytes()
}

/// An outside issuer can vouch for the sign-in in the token itself, as RFC 9470 describes.
fn confirmed_by_token(principal: &Principal, acr: Option<&str>) -> Option<Timestamp> {
    let claims = &principal.claims;
    let is_strong = match acr {
        Some(acr) => claims.get("acr")? == acr,
        None => claims.get("amr")?.as_array()?.iter().any(|method| method == "mfa"),
    };
    chrono::DateTime::from_timestamp(claims.get("auth_time")?.as_i64()?, 0)
        .map(Timestamp)
        .filter(|_| is_strong)
}
