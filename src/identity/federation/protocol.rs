//! OpenID Connect's code flow, with PKCE and a nonce.
//!
//! The provider is discovered anew at each step, so a sign-in always sees its current keys.

use std::time::Duration;

use anyhow::{Context, ensure};
use http::{Method, header};
use openidconnect::core::{
    CoreAuthPrompt, CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata,
};
use openidconnect::{
    AuthType, AuthenticationContextClass, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce,
    OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use url::Url;

use super::IdentityProvider;
use crate::identity::accounts::sessions::{self, Authentication};
use crate::identity::claims;
use crate::json::Object;
use crate::outbound::{self, Outbound, Reach, Request, SendError};
use crate::store::Secret;
use crate::store::entries::Stored;
use crate::time::Timestamp;

const MAX_DOCUMENT_BYTES: usize = 1024 * 1024;
/// OpenID Connect's limit for a subject. No email address is longer either.
const MAX_NAME_BYTES: usize = 255;
const TIMEOUT: Duration = Duration::from_secs(15);
const CLOCK_SKEW: Duration = Duration::from_secs(30);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// What the provider's answer is checked against.
#[derive(Clone)]
pub(super) struct Attempt {
    pub redirect_uri: String,
    nonce: Secret,
    verifier: Secret,
    /// Set if the person must authenticate after this time, whatever session they have at the provider.
    fresh_since: Option<Timestamp>,
}

/// Who the provider says someone is.
pub(super) struct Assertion {
    pub subject: String,
    pub verified_email: Option<String>,
    /// Those of the ID token, over those of the UserInfo endpoint.
    pub claims: Object,
    pub authentication: Authentication,
}

impl Attempt {
    pub fn new(redirect_uri: String, fresh: bool) -> Self {
        let fresh_since = fresh.then(Timestamp::now);
        Self { redirect_uri, nonce: Secret::random(), verifier: Secret::random(), fresh_since }
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.verifier.expose().into())
    }

    fn nonce(&self) -> Nonce {
        Nonce::new(self.nonce.expose().into())
    }
}

pub(super) struct RelyingParty<'a> {
    pub provider: &'a Stored<IdentityProvider>,
    pub outbound: &'a Outbound,
    pub attempt: &'a Attempt,
}

impl RelyingParty<'_> {
    pub async fn authorization_url(&self, state: &Secret, acr: Option<String>) -> anyhow::Result<Url> {
        let client = self.discover().await?;
        let (state, nonce) = (CsrfToken::new(state.expose().into()), self.attempt.nonce());
        let mut request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(
                self.provider.scopes.iter().filter(|scope| *scope != "openid").cloned().map(Scope::new),
            )
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&self.attempt.verifier()));
        if self.attempt.fresh_since.is_some() {
            request = request.set_max_age(Duration::ZERO).add_prompt(CoreAuthPrompt::Login);
        }
        if let Some(acr) = acr {
            request = request.add_auth_context_value(AuthenticationContextClass::new(acr));
        }
        Ok(request.url().0)
    }

    pub async fn redeem(&self, code: &Secret) -> anyhow::Result<Assertion> {
        let client = self.discover().await?;
        let exchange = client.exchange_code(AuthorizationCode::new(code.expose().into()))?;
        let tokens = exchange
            .set_pkce_verifier(self.attempt.verifier())
            .request_async(&|request| self.send(request))
            .await?;
        let id_token = tokens.id_token().context("it sent no ID token")?;
        let verified = id_token.claims(&client.id_token_verifier(), &self.attempt.nonce())?;
        let time = verified.auth_time().map(Timestamp);
        let is_fresh = |since| time.is_some_and(|time| time + CLOCK_SKEW >= since);
        ensure!(
            self.attempt.fresh_since.is_none_or(is_fresh),
            "it did not authenticate the user again, as was asked"
        );

        // The typed claims leave out the provider's own, such as its groups.
        let signed = jsonwebtoken::dangerous::insecure_decode::<Object>(id_token.to_string())?.claims;
        let subject = verified.subject().to_string();
        ensure!(subject.len() <= MAX_NAME_BYTES, "its `sub` is longer than {MAX_NAME_BYTES} bytes");
        let mut claims = match client.user_info_url() {
            Some(url) => self.user_info(url.url(), tokens.access_token().secret(), &subject).await?,
            None => Object::new(),
        };
        let verified_email = verified_email(&signed).or_else(|| verified_email(&claims));
        claims.extend(signed);
        let acr = verified.auth_context_ref().map(|acr| acr.to_string());
        let authentication = Authentication { method: sessions::Method::Provider, time, acr };
        Ok(Assertion { subject, verified_email, claims, authentication })
    }

    async fn discover(&self) -> anyhow::Result<Client> {
        let IdentityProvider { issuer, client_id, client_secret, .. } = &self.provider.value;
        let metadata = CoreProviderMetadata::discover_async(IssuerUrl::new(issuer.clone())?, &|request| {
            self.send(request)
        })
        .await?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic =
            methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let secret = client_secret.as_ref().map(|secret| ClientSecret::new(secret.expose().into()));
        Ok(CoreClient::from_provider_metadata(metadata, ClientId::new(client_id.clone()), secret)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(RedirectUrl::new(self.attempt.redirect_uri.clone())?))
    }

    async fn user_info(&self, url: &Url, access_token: &str, subject: &str) -> anyhow::Result<Object> {
        let request = http::Request::builder().method(Method::GET).uri(url.as_str());
        let request =
            request.header(header::AUTHORIZATION, format!("Bearer {access_token}")).body(Vec::new())?;
        let response = self.send(request).await?;
        ensure!(response.status().is_success(), "its UserInfo endpoint answered {}", response.status());
        let info: Object = serde_json::from_slice(response.body()).context("its UserInfo is not JSON")?;
        ensure!(claims::text(&info, "sub") == Some(subject), "its UserInfo is about someone else");
        Ok(info)
    }

    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, SendError> {
        let (head, body) = request.into_parts();
        let url =
            Url::parse(&head.uri.to_string()).map_err(|error| SendError::Unreachable(error.to_string()))?;
        let body = (!body.is_empty()).then(|| body.into());
        let request = Request { method: head.method, url, headers: head.headers, body };
        let exchange = async {
            let received = self.outbound.send(request, Reach::of(self.provider.trusted)).await?;
            let mut response = HttpResponse::default();
            *response.status_mut() = received.status();
            *response.headers_mut() = received.headers().clone();
            *response.body_mut() = outbound::read_body(received, MAX_DOCUMENT_BYTES).await?;
            Ok(response)
        };
        let late = |_| SendError::Broken(format!("no answer within {} seconds", TIMEOUT.as_secs()));
        tokio::time::timeout(TIMEOUT, exchange).await.map_err(late)?
    }
}

fn verified_email(claims: &Object) -> Option<String> {
    let is_verified =
        claims.get("email_verified").is_some_and(|verified| *verified == true || *verified == "true");
    claims::text(claims, "email")
        .filter(|email| is_verified && email.len() <= MAX_NAME_BYTES)
        .map(str::to_owned)
}
