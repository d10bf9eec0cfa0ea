//! Signing in through an outside OpenID provider.
//!
//! A sign-in can be finished once, by the browser that began it, at the redirect URI of the provider that it
//! was sent to. Signing in there gives no role by itself.

mod admission;
mod protocol;
mod provider;

use std::net::IpAddr;

use serde::Deserialize;
use url::Url;

pub use self::admission::withdraw_unmapped_roles;
use self::protocol::{Attempt, RelyingParty};
pub use self::provider::IdentityProvider;
use super::Directory;
use super::accounts::Accounts;
use super::accounts::pending::Pending;
use super::accounts::sessions::Authenticated;
use crate::error::{Error, Result};
use crate::outbound::Outbound;
use crate::store::entries::{self, Author, Stored};
use crate::store::{Cached, Secret, tenants};

pub const CALLBACK_PATH: &str = "/sign-in/callback";
const MAX_NEXT_BYTES: usize = 8 * 1024;
const MAX_ERROR_CHARS: usize = 300;

/// What a person set out to do.
#[derive(Clone, Deserialize)]
pub struct Intent {
    /// The local path to go on to.
    #[serde(default)]
    pub next: String,
    /// The secret of an invitation that they are accepting.
    invitation: Option<Secret>,
    /// The strength of authentication to ask the provider for.
    acr: Option<String>,
}

/// What the provider sends the browser back with.
#[derive(Deserialize)]
pub struct Callback {
    state: Secret,
    code: Option<Secret>,
    error: Option<String>,
}

/// The browser, and how it reached this server.
pub struct Arrival<'a> {
    /// The visitor's cookie.
    pub browser: &'a Secret,
    pub site: &'a str,
    pub ip: Option<IpAddr>,
}

#[derive(Clone)]
struct Flow {
    provider_id: String,
    attempt: Attempt,
    intent: Intent,
}

pub struct Federation {
    directory: Cached<Directory>,
    outbound: Outbound,
    flows: Pending<Flow>,
}

impl Federation {
    pub fn new(directory: Cached<Directory>, outbound: Outbound) -> Self {
        Self { directory, outbound, flows: Pending::default() }
    }

    /// Those that a tenant's sign-in page offers.
    pub async fn providers(&self, tenant: &str) -> Result<Vec<Stored<IdentityProvider>>> {
        let mut providers = self.directory.store().read(entries::all::<IdentityProvider>).await?;
        providers.retain(|provider| tenants::reaches(&provider.tenant, tenant));
        Ok(providers)
    }

    /// Where to send the browser. With `fresh`, a session at the provider is not enough.
    pub async fn begin(
        &self,
        accounts: &Accounts,
        arrival: &Arrival<'_>,
        provider_id: String,
        intent: Intent,
        fresh: bool,
    ) -> Result<Url> {
        let lengths =
            [Some(&*intent.next), intent.invitation.as_ref().map(Secret::expose), intent.acr.as_deref()];
        if lengths.into_iter().flatten().map(str::len).sum::<usize>() > MAX_NEXT_BYTES {
            return Err(Error::invalid(format!(
                "The address to return to is over the limit of {MAX_NEXT_BYTES} bytes."
            )));
        }
        accounts.throttle.provider(arrival.ip)?;
        let provider = self.provider(provider_id.clone()).await?;
        let attempt = Attempt::new(format!("{}{}", arrival.site, provider.callback_path()), fresh);
        let party = RelyingParty { provider: &provider, outbound: &self.outbound, attempt: &attempt };
        let state = Secret::random();
        let url = party
            .authorization_url(&state, intent.acr.clone())
            .await
            .map_err(|cause| failed(&provider, &cause))?;
        self.flows.put(arrival.browser, &state, Flow { provider_id, attempt, intent });
        Ok(url)
    }

    /// `path` is where the browser came back to. Also returns the path to go on to.
    pub async fn finish(
        &self,
        accounts: &Accounts,
        arrival: &Arrival<'_>,
        path: &str,
        callback: Callback,
    ) -> Result<(Authenticated, String)> {
        let Flow { provider_id, attempt, intent } = self.flows.take(arrival.browser, &callback.state)?;
        let provider = self.provider(provider_id).await?;
        let (tenant, mut name) = (provider.tenant.replace(tenants::SHARED, tenants::DEFAULT), None);
        let admit = async {
            if path != provider.callback_path() {
                return Err(Error::Forbidden(
                    "The answer came from another provider than the one that was asked.".into(),
                ));
            }
            let code =
                callback.code.ok_or_else(|| declined(callback.error.as_deref().unwrap_or("no code")))?;
            let party = RelyingParty { provider: &provider, outbound: &self.outbound, attempt: &attempt };
            let assertion = party.redeem(&code).await.map_err(|cause| failed(&provider, &cause))?;
            name = Some(assertion.verified_email.clone().unwrap_or_else(|| assertion.subject.clone()));
            let authentication = assertion.authentication.clone();
            let admit = self
                .directory
                .change(move |db| admission::admit(db, &provider, &assertion, intent.invitation.as_ref()));
            Ok((admit.await?, authentication))
        };
        match admit.await {
            Ok(((user, invitation), authentication)) => {
                if let Some(link) = invitation {
                    accounts.record_use(&link, &user, arrival.ip).await?;
                }
                Ok((Authenticated { user_id: user.id, authentication }, intent.next))
            }
            Err(error) => {
                accounts.record_refusal(&tenant, name.as_deref(), arrival.ip, &error.to_string()).await?;
                Err(error)
            }
        }
    }

    async fn provider(&self, id: String) -> Result<Stored<IdentityProvider>> {
        self.directory.store().read(move |db| entries::get(db, &Author::InstanceAdmin, &id)).await
    }
}

fn failed(provider: &IdentityProvider, cause: &anyhow::Error) -> Error {
    // A provider's complaint may quote what it was sent.
    let hide = |cause: String, secret: &Secret| cause.replace(secret.expose(), "[secret]");
    let cause = provider.client_secret.iter().fold(format!("{cause:#}"), hide);
    Error::Upstream(format!("Signing in with {} failed: {cause:.MAX_ERROR_CHARS$}.", provider.name))
}

fn declined(error: &str) -> Error {
    Error::Forbidden(format!("The provider did not sign you in ({error:.MAX_ERROR_CHARS$})."))
}
