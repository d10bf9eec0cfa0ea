//! From a user's yes to an authorization code.

use std::net::IpAddr;
use std::sync::Arc;

use serde_json::json;

use super::consents::{self, Consent, Subject};
use super::error::Result;
use super::grants::{self, Terms};
use super::{AuthorizationServer, Client, Endpoint, Redirect, Scope, Source, activity};
use crate::activity::{Activity, Kind, Outcome, Via};
use crate::identity::Principal;

/// A well-formed authorization request of a signed-in user.
pub struct Authorization<'a> {
    pub user: Arc<Principal>,
    pub ip: Option<IpAddr>,
    pub client: &'a Client,
    pub redirect: &'a Redirect,
    /// As the request spelled it, if it did.
    pub redirect_uri: Option<String>,
    pub endpoint: Endpoint,
    pub requested: Scope,
    pub code_challenge: String,
    /// `dpop_jkt`.
    pub key: Option<String>,
}

impl Authorization<'_> {
    /// What can be granted of what was asked for.
    pub fn scope(&self) -> Scope {
        self.client.grantable(&self.requested, &self.user)
    }

    fn subject(&self) -> Subject {
        Subject::new(&self.user.id, self.client, self.redirect.destination(), self.endpoint.clone())
    }

    fn terms(&self) -> Terms {
        Terms {
            scope: self.scope(),
            redirect_uri: self.redirect_uri.clone(),
            code_challenge: self.code_challenge.clone(),
            key: self.key.clone(),
        }
    }

    /// Any program on the user's computer could send this request: the id is no secret, and proves nothing.
    fn could_be_anyones(&self) -> bool {
        self.client.source != Source::Registered && self.client.is_public && self.redirect.is_local()
    }

    fn details(&self) -> serde_json::Value {
        json!({
            "clientName": self.client.name,
            "destination": self.redirect.destination(),
            "endpoint": self.endpoint,
            "scope": self.scope(),
        })
    }
}

impl AuthorizationServer {
    /// A code, if the user has already allowed all of this.
    pub async fn recall(&self, request: &Authorization<'_>) -> Result<Option<String>> {
        if request.could_be_anyones() {
            return Ok(None);
        }
        let (subject, terms) = (request.subject(), request.terms());
        let opened = self.store().write(move |db| {
            let consent = consents::find(db, &subject)?.filter(|it| it.scope().covers(&terms.scope));
            consent.map(|consent| grants::open(db, &consent, &terms)).transpose()
        });
        Ok(opened.await?.map(|id| self.tickets.write(&id, 0)))
    }

    /// Remembers the user's consent, and returns a code.
    pub async fn allow(&self, request: &Authorization<'_>) -> Result<String> {
        let (subject, terms) = (request.subject(), request.terms());
        let opened = self.store().write(move |db| {
            let consent = consents::give(db, &subject, &terms.scope)?;
            Ok((grants::open(db, &consent, &terms)?, consent))
        });
        let (id, consent) = opened.await?;
        self.record(activity("giveConsent", &consent, request.ip), request.details()).await?;
        Ok(self.tickets.write(&id, 0))
    }

    pub async fn deny(&self, request: &Authorization<'_>) -> Result<()> {
        let Principal { id, tenant, name, .. } = &*request.user;
        let mut activity = Activity::new(Kind::SignIn, "giveConsent", Via::OAuth, tenant, name);
        activity.outcome = Outcome::Denied;
        activity.client = Some(request.client.id.clone());
        activity.facts.user_id = Some(id.clone());
        activity.facts.ip = request.ip;
        Ok(self.record(activity, request.details()).await?)
    }

    pub async fn consents_of(&self, user_id: &str) -> crate::error::Result<Vec<Consent>> {
        let user_id = user_id.to_owned();
        self.store().read(move |db| consents::of_user(db, &user_id)).await
    }

    /// Ends one of a user's own consents.
    pub async fn withdraw(
        &self,
        user_id: String,
        id: String,
        ip: Option<IpAddr>,
    ) -> crate::error::Result<()> {
        let is_own = move |consent: &Consent| consent.user_id == user_id;
        let consent = self.identity.directory.change(move |db| consents::withdraw(db, &id, is_own)).await?;
        self.record(activity("withdrawConsent", &consent, ip), json!({ "clientName": consent.client_name }))
            .await
    }
}
