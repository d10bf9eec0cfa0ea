//! A principal put aside, so that something can be done for them later, with what they hold by then.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::oauth::Scope;
use super::{Directory, Principal, issuers};
use crate::json::Object;

/// Store it sealed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Remembered {
    id: String,
    client_id: Option<String>,
    client_scope: Scope,
    claims: Object,
    outside_token: Option<String>,
}

impl Remembered {
    pub fn of(principal: &Principal) -> Self {
        Self {
            id: principal.id.clone(),
            client_id: principal.client_id.clone(),
            client_scope: principal.client_scope.clone(),
            claims: principal.claims.clone(),
            outside_token: principal.outside_token.as_ref().map(|token| token.expose().to_owned()),
        }
    }

    /// How much of their scopes they had come with.
    pub fn scope(&self) -> &Scope {
        &self.client_scope
    }

    /// For when nothing more will be done for them.
    pub fn forget_token(&mut self) {
        self.outside_token = None;
    }
}

impl Directory {
    /// A user as they are now, or an outside token's claims as its issuer now maps them. None for a user who
    /// is disabled or gone, and for an issuer that is no longer trusted.
    pub fn recall(&self, who: &Remembered) -> Option<Arc<Principal>> {
        let principal = match &who.outside_token {
            Some(token) => {
                let named = who.claims.get("iss")?;
                let issuer = self.issuers.iter().find(|issuer| *named == issuer.entry.issuer)?;
                issuers::principal(self, &issuer.entry, token, who.claims.clone()).ok()?
            }
            None => Principal {
                client_id: who.client_id.clone(),
                client_scope: who.client_scope.clone(),
                ..Arc::unwrap_or_clone(self.principal_of(&who.id)?)
            },
        };
        (principal.id == who.id).then(|| Arc::new(principal))
    }
}
