//! Asking an outside authorization server for a token.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::Credentials;
use super::dpop::{self, Prover};
use crate::catalog::{ClientAuth, Resource};
use crate::error::Error;
use crate::identity::signing::KeyPair;
use crate::outbound::{self, Request};
use crate::sources::Failure;

pub(super) const MAX_ANSWER_BYTES: usize = 1024 * 1024;
pub(super) const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_LIFETIME_SECONDS: u64 = 365 * 24 * 60 * 60;
const MAX_QUOTED_BYTES: usize = 300;
const SECRET_PARAMETERS: [&str; 4] = ["code", "code_verifier", "refresh_token", "subject_token"];

/// Where tokens for one resource come from, and as whom Toolgate asks for them.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct TokenEndpoint {
    pub url: Url,
    pub revocation_url: Option<Url>,
    pub client: Client,
    /// The `resource` parameter (RFC 8707).
    pub target: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Client {
    pub id: String,
    /// Only of a client that Toolgate registered. A configured one's is read from the resource.
    pub secret: Option<String>,
    pub auth: ClientAuth,
}

pub(super) struct Grant {
    pub access_token: String,
    pub refresh_token: Option<String>,
    pub lifetime: Option<Duration>,
    pub scopes: Vec<String>,
}

/// Why there is no token.
pub(super) struct Refusal {
    /// The server's error code, or empty if it gave none.
    pub code: String,
    pub message: String,
}

pub(super) struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null if it is neither JSON nor a form.
    pub body: Value,
}

impl TokenEndpoint {
    /// `own`, with the parameters that every request about this resource has. An empty one is left out.
    pub fn parameters<'a>(
        &'a self,
        resource: &'a Resource,
        own: &[(&'a str, &'a str)],
    ) -> Vec<(&'a str, &'a str)> {
        let configured = &resource.oauth_parameters;
        let target = self.target.as_deref().filter(|_| !configured.contains_key("resource"));
        let configured = configured.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let all = own.iter().copied().chain(target.map(|target| ("resource", target))).chain(configured);
        all.filter(|(_, value)| !value.is_empty()).collect()
    }

    /// What a request names the resource as (RFC 8693).
    pub fn targets<'a>(&'a self, resource: &'a Resource) -> impl Iterator<Item = &'a str> {
        let sent = self.parameters(resource, &[]).into_iter();
        sent.filter(|(name, _)| ["resource", "audience"].contains(name)).map(|(_, value)| value)
    }

    fn secret<'a>(&'a self, resource: &'a Resource) -> Option<&'a str> {
        self.client.secret.as_deref().or(resource.client_secret.as_ref().map(|secret| secret.expose()))
    }

    /// A form that the client posts as itself.
    pub fn post(&self, resource: &Resource, url: &Url, parameters: &[(&str, &str)]) -> Request {
        let mut request = Request::new(Method::POST, url.clone());
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs(parameters);
        match (self.secret(resource), self.client.auth) {
            (Some(secret), ClientAuth::Basic) => {
                let encode =
                    |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                let pair = BASE64_STANDARD.encode(format!("{}:{}", encode(&self.client.id), encode(secret)));
                let mut header =
                    HeaderValue::try_from(format!("Basic {pair}")).expect("base64 fits in a header");
                header.set_sensitive(true);
                request.headers.insert(AUTHORIZATION, header);
            }
            (secret, _) => {
                form.append_pair("client_id", &self.client.id);
                form.extend_pairs(secret.map(|secret| ("client_secret", secret)));
            }
        }
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
        request.body = Some(form.finish().into());
        request
    }
}

impl Credentials {
    /// With a `key`, only a token that is bound to it is accepted.
    pub(super) async fn ask_for_token(
        &self,
        resource: &Resource,
        endpoint: &TokenEndpoint,
        grant: &[(&str, &str)],
        key: Option<&Arc<KeyPair>>,
    ) -> Result<Grant, Refusal> {
        let prover = key.map(|key| Prover::new(key.clone(), None));
        let ask = async || {
            let mut request = endpoint.post(resource, &endpoint.url, &endpoint.parameters(resource, grant));
            prover.iter().try_for_each(|prover| prover.prove(&mut request))?;
            self.ask(resource, request).await
        };
        let mut answer = ask().await?;
        if let Some(prover) = prover.as_ref().filter(|_| answer.body["error"] == dpop::USE_NONCE) {
            prover.learn_nonce(&answer.headers);
            answer = ask().await?;
        }
        let text = |field: &str| answer.body[field].as_str().filter(|text| !text.is_empty());
        // GitHub reports an error with the status 200.
        let Some(access_token) = text("access_token").filter(|_| answer.status.is_success()) else {
            let sent = grant.iter().filter(|(name, _)| SECRET_PARAMETERS.contains(name));
            let secrets = sent.map(|(_, value)| *value).chain(endpoint.secret(resource));
            return Err(answer.refusal(resource, "a token", secrets));
        };
        if key.is_some() && !text("token_type").is_some_and(|kind| kind.eq_ignore_ascii_case("dpop")) {
            let name = &resource.name;
            return Err(Error::Upstream(format!(
                "{name} requires DPoP, but its authorization server issued a bearer token, which was not used."
            ))
            .into());
        }
        let seconds = answer.body["expires_in"].as_u64().or_else(|| text("expires_in")?.parse().ok());
        Ok(Grant {
            access_token: access_token.to_owned(),
            refresh_token: text("refresh_token").map(str::to_owned),
            lifetime: seconds.map(|seconds| Duration::from_secs(seconds.min(MAX_LIFETIME_SECONDS))),
            scopes: words(&answer.body["scope"]),
        })
    }

    /// One request to an authorization server. No redirect is followed, since the body may hold a secret.
    pub(super) async fn ask(&self, resource: &Resource, mut request: Request) -> Result<Answer, Error> {
        request.headers.insert(ACCEPT, HeaderValue::from_static("application/json"));
        let reach = resource.reach_of(&request.url);
        let exchange = async {
            let response = self.outbound.send_once(request, reach).await?;
            let (status, headers) = (response.status(), response.headers().clone());
            let body = parse(&headers, &outbound::read_body(response, MAX_ANSWER_BYTES).await?);
            Ok::<_, outbound::SendError>(Answer { status, headers, body })
        };
        let cause = match tokio::time::timeout(ANSWER_TIMEOUT, exchange).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer within {} seconds", ANSWER_TIMEOUT.as_secs()),
        };
        Err(Error::Upstream(format!(
            "The authorization server of {} cannot be reached: {cause}.",
            resource.name
        )))
    }
}

impl Answer {
    /// Quotes the server's reason, without any of the `secrets` that it was sent.
    pub fn refusal<'a>(
        &self,
        resource: &Resource,
        wanted: &str,
        secrets: impl Iterator<Item = &'a str>,
    ) -> Refusal {
        let [code, description] = ["error", "error_description"].map(|field| self.body[field].as_str());
        let reason = code.into_iter().chain(description).collect::<Vec<_>>().join(": ");
        let reason = secrets.fold(reason, |reason, secret| reason.replace(secret, "[credential]"));
        let reason = if reason.is_empty() { self.status.to_string() } else { quote(&reason) };
        let mut message =
            format!("The authorization server of {} refused {wanted} ({reason}).", resource.name);
        if code == Some("invalid_client") && resource.client_id.is_some() {
            message +=
                " An admin should check the resource's `client_id`, `client_secret` and `client_auth`.";
        }
        Refusal { code: code.unwrap_or_default().to_owned(), message }
    }
}

/// Another server's words, fit for a message or a log line.
pub(super) fn quote(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_QUOTED_BYTES)].replace(char::is_control, " ")
}

/// A list of scopes, or scopes separated by spaces.
pub(super) fn words(scopes: &Value) -> Vec<String> {
    texts(scopes).flat_map(str::split_whitespace).map(str::to_owned).collect()
}

/// A list of strings, or one.
pub(super) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn parse(headers: &HeaderMap, body: &[u8]) -> Value {
    let media_type = headers.get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
    if media_type.starts_with(b"application/x-www-form-urlencoded") {
        return form_urlencoded::parse(body).collect();
    }
    serde_json::from_slice(body).unwrap_or_default()
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { code: String::new(), message: error.public_message() }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Upstream(refusal.message)
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::upstream(refusal.message)
    }
}
