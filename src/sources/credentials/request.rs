//! What a token is asked for. Two requests share a token only if all that goes into it is the same.

use std::sync::Arc;

use crate::catalog::Resource;
use crate::identity::signing::KeyPair;
use crate::identity::{Owner, Principal};

/// The `client_id` of the tokens that Toolgate issues to itself.
pub(super) const OWN_CLIENT: &str = "toolgate";

#[derive(Clone)]
pub struct TokenRequest {
    pub(super) resource: Arc<Resource>,
    pub(super) subject: Subject,
    pub(super) key: CacheKey,
}

/// Whom a token speaks for.
#[derive(Clone)]
pub enum Subject {
    /// Toolgate's own client.
    Toolgate,
    User(Delegation),
    /// A person's own account at the resource. None for an import that no person asked for.
    Account(Option<Owner>),
}

/// A user, with someone who acts for them.
#[derive(Clone)]
pub struct Delegation {
    pub(super) user: Arc<Principal>,
    /// A client or an agent.
    pub(super) actor: String,
    /// Sorted, and separated by spaces.
    pub(super) scope: String,
    /// None for a token that all such calls share, and that gets a DPoP key of its own.
    pub(super) step: Option<StepHolder>,
}

#[derive(Clone)]
pub(super) struct StepHolder {
    pub id: String,
    pub proof_key: Option<Arc<KeyPair>>,
}

impl Delegation {
    /// The user's agent or client acts. Of `wanted` it gets what the principal holds, which is what all of them do.
    pub fn new<'a>(user: &Arc<Principal>, wanted: impl Iterator<Item = &'a str>) -> Self {
        let mut scopes: Vec<&str> = wanted.filter(|scope| user.has_scope(scope)).collect();
        scopes.sort_unstable();
        scopes.dedup();
        let actor = user.acting.as_ref().map(|acting| &acting.agent).or(user.client_id.as_ref());
        Self {
            user: user.clone(),
            actor: actor.map_or(OWN_CLIENT, String::as_str).to_owned(),
            scope: scopes.join(" "),
            step: None,
        }
    }
}

/// Names a person's connection to a resource, whatever the resource's version.
pub(super) fn account_holder(resource: &Resource, owner: &Owner) -> Vec<u8> {
    joined([&resource.id, "account", &owner.tenant, &owner.id])
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct CacheKey {
    /// The resource and the subject.
    pub holder: Vec<u8>,
    version: i64,
}

impl TokenRequest {
    pub fn new(resource: Arc<Resource>, subject: Subject) -> Self {
        let holder = match &subject {
            Subject::Toolgate | Subject::Account(None) => joined([&resource.id]),
            Subject::Account(Some(owner)) => account_holder(&resource, owner),
            Subject::User(Delegation { user, actor, scope, step }) => {
                let step = step.as_ref().map_or("", |step| &step.id);
                joined([&resource.id, "user", &user.tenant, &user.id, &user.name, actor, scope, step])
            }
        };
        Self { key: CacheKey { holder, version: resource.version }, resource, subject }
    }
}

/// The separator is a byte that UTF-8 never holds, so no text in a claim can pass for a border.
fn joined<const N: usize>(parts: [&str; N]) -> Vec<u8> {
    parts.map(str::as_bytes).join(&0xff)
}
