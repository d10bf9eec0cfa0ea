//! A resource's outside authorization server: as configured, or found through metadata (RFC 9728, RFC 8414).

use std::sync::LazyLock;
use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::{HeaderValue, Method};
use regex::Regex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::Credentials;
use super::endpoint::{ANSWER_TIMEOUT, Client, MAX_ANSWER_BYTES, TokenEndpoint, quote};
use crate::catalog::{Auth, ClientAuth, Kind, Resource};
use crate::error::{Error, Result};
use crate::outbound::{Request, parse_url};
use crate::time::Timestamp;

pub(super) const PKCE: &str = "S256";
pub(super) const OFFLINE_ACCESS: &str = "offline_access";
pub(super) const MAX_KEPT: usize = 1000;
const KEEP_FOR: Duration = Duration::from_secs(60 * 60);

/// By the resource's id and version, with the time until which each is good.
pub(super) type Authorities = quick_cache::sync::Cache<(String, i64), (TokenEndpoint, Timestamp)>;

pub(super) struct Authority {
    pub server: Server,
    /// What the server knows the resource as.
    target: Option<String>,
    /// The scopes to ask a person for.
    pub scopes: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Server {
    pub issuer: Option<String>,
    pub authorization_endpoint: Option<Url>,
    pub token_endpoint: Url,
    pub registration_endpoint: Option<Url>,
    revocation_endpoint: Option<Url>,
    code_challenge_methods_supported: Option<Vec<String>>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    scopes_supported: Option<Vec<String>>,
    #[serde(default)]
    pub authorization_response_iss_parameter_supported: bool,
    #[serde(default)]
    pub client_id_metadata_document_supported: bool,
}

fn lists(listed: &Option<Vec<String>>, name: &str) -> bool {
    listed.iter().flatten().any(|found| found == name)
}

/// What a resource says of itself.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Protected {
    resource: Option<String>,
    authorization_servers: Vec<String>,
    scopes_supported: Vec<String>,
}

impl Authority {
    pub fn endpoint(&self, client: Client) -> TokenEndpoint {
        let Server { token_endpoint, revocation_endpoint, .. } = &self.server;
        let (url, revocation_url) = (token_endpoint.clone(), revocation_endpoint.clone());
        TokenEndpoint { url, revocation_url, client, target: self.target.clone() }
    }

    pub fn configured_client(&self, resource: &Resource) -> Option<Client> {
        let auth = resource.client_auth.unwrap_or_else(|| self.server.client_auth());
        Some(Client { id: resource.client_id.clone()?, secret: None, auth })
    }
}

impl Server {
    /// Servers that have no metadata mostly document a secret in the body, and ignore PKCE if they lack it.
    fn configured(resource: &Resource, token_url: &str) -> Result<Self> {
        let authorization_url = resource.authorization_url.as_deref();
        Ok(Self {
            issuer: resource.issuer.clone(),
            authorization_endpoint: authorization_url
                .map(|url| parse_url("authorizationUrl", url))
                .transpose()?,
            token_endpoint: parse_url("tokenUrl", token_url)?,
            registration_endpoint: None,
            revocation_endpoint: None,
            code_challenge_methods_supported: Some(vec![PKCE.into()]),
            token_endpoint_auth_methods_supported: Some(vec![ClientAuth::Post.to_string()]),
            scopes_supported: None,
            authorization_response_iss_parameter_supported: false,
            client_id_metadata_document_supported: false,
        })
    }

    /// Basic is the default of RFC 8414.
    pub fn client_auth(&self) -> ClientAuth {
        let takes = |auth: &ClientAuth| self.takes(auth.as_str());
        [ClientAuth::Basic, ClientAuth::Post].into_iter().find(takes).unwrap_or(ClientAuth::Basic)
    }

    pub fn takes(&self, auth_method: &str) -> bool {
        lists(&self.token_endpoint_auth_methods_supported, auth_method)
    }

    pub fn has_pkce(&self) -> bool {
        lists(&self.code_challenge_methods_supported, PKCE)
    }

    /// Plain HTTP is good only on a host that an admin named so.
    fn unsafe_endpoint(&self, resource: &Resource) -> Option<&Url> {
        let optional = [&self.authorization_endpoint, &self.registration_endpoint, &self.revocation_endpoint];
        let is_safe = |url: &Url| {
            url.scheme() == "https"
                || resource
                    .named_urls()
                    .any(|named| (named.scheme(), named.host()) == (url.scheme(), url.host()))
        };
        optional.into_iter().flatten().chain([&self.token_endpoint]).find(|url| !is_safe(url))
    }
}

impl Credentials {
    /// For a resource that names its server and its client.
    pub(super) async fn configured_endpoint(&self, resource: &Resource) -> Result<TokenEndpoint> {
        let key = (resource.id.clone(), resource.version);
        if let Some((endpoint, _)) = self.authorities.get(&key).filter(|(_, until)| Timestamp::now() < *until)
        {
            return Ok(endpoint);
        }
        let authority = self.authority(resource).await?;
        let client = authority.configured_client(resource).ok_or_else(|| Error::not_found("client"))?;
        let endpoint = authority.endpoint(client);
        self.authorities.insert(key, (endpoint.clone(), Timestamp::now() + KEEP_FOR));
        Ok(endpoint)
    }

    pub(super) async fn authority(&self, resource: &Resource) -> Result<Authority> {
        let asks_resource = resource.auth() == Auth::UserOauth && resource.token_url.is_none();
        let protected = match resource.endpoint.as_ref().filter(|_| asks_resource) {
            Some(endpoint) => self.ask_resource(resource, endpoint).await?,
            None => Protected::default(),
        };
        let server = match &resource.token_url {
            Some(token_url) => Server::configured(resource, token_url)?,
            None => {
                let named = resource.issuer.as_ref().or(protected.authorization_servers.first()).cloned();
                // Before RFC 9728, an MCP server was its own authorization server.
                let own = || resource.endpoint.as_ref().map(|url| url.origin().ascii_serialization());
                self.ask_server(resource, &named.or_else(own).unwrap_or_default()).await?
            }
        };
        let mut scopes = resource.scopes.clone();
        if scopes.is_empty() {
            scopes = protected.scopes_supported;
            // By itself it would take the place of the server's default scopes.
            let lacks_offline = !scopes.is_empty() && !scopes.iter().any(|scope| scope == OFFLINE_ACCESS);
            if lacks_offline && lists(&server.scopes_supported, OFFLINE_ACCESS) {
                scopes.push(OFFLINE_ACCESS.into());
            }
        }
        let target = resource.audience.clone().or(protected.resource).or_else(|| resource.url());
        Ok(Authority { server, target, scopes })
    }

    /// The location in its challenge wins, then the one for its path, then the one for its host.
    async fn ask_resource(&self, resource: &Resource, endpoint: &Url) -> Result<Protected> {
        let challenge = self.challenge(resource, endpoint).await;
        let announced = parameter(&challenge, "resource_metadata").and_then(|url| endpoint.join(url).ok());
        let guessed =
            [endpoint.path(), ""].map(|path| well_known(endpoint, "", "oauth-protected-resource", path));
        let found = self.first_document::<Protected>(resource, announced.into_iter().chain(guessed)).await;
        let mut protected = found.unwrap_or_default();
        if let Some(claimed) = protected.resource.as_ref().filter(|claimed| !covers(claimed, endpoint)) {
            return Err(Error::Upstream(format!(
                "The metadata of {} describes another resource, {}. An admin should correct its `base_url`.",
                resource.name,
                quote(claimed)
            )));
        }
        if let Some(scope) = parameter(&challenge, "scope") {
            protected.scopes_supported = scope.split_whitespace().map(str::to_owned).collect();
        }
        Ok(protected)
    }

    /// What the resource says to a request without a token.
    async fn challenge(&self, resource: &Resource, endpoint: &Url) -> String {
        let mut request = Request::new(Method::GET, endpoint.clone());
        if resource.kind == Kind::Mcp {
            request.method = Method::POST;
            request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            request.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
            request.body = Some(r#"{"jsonrpc":"2.0","id":0,"method":"ping"}"#.into());
        }
        let sent = tokio::time::timeout(ANSWER_TIMEOUT, self.outbound.send(request, resource.reach())).await;
        let Ok(Ok(response)) = sent else { return String::new() };
        let challenges = response.headers().get_all(WWW_AUTHENTICATE).iter();
        challenges.filter_map(|challenge| challenge.to_str().ok()).collect::<Vec<_>>().join(", ")
    }

    async fn ask_server(&self, resource: &Resource, issuer: &str) -> Result<Server> {
        let problem = |problem: String| {
            Error::Upstream(format!(
                "The authorization server of {}, {}, {problem}",
                resource.name,
                quote(issuer)
            ))
        };
        let url = parse_url("issuer", issuer).map_err(|_| problem("is not a URL.".into()))?;
        let locations = [
            well_known(&url, "", "oauth-authorization-server", url.path()),
            well_known(&url, "", "openid-configuration", url.path()),
            well_known(&url, url.path(), "openid-configuration", ""),
        ];
        let server: Server = self.first_document(resource, locations).await.map_err(|cause| {
            problem(format!(
                "has no metadata ({cause}). An admin can set the resource's `issuer`, or its `token_url`."
            ))
        })?;
        let claimed = server.issuer.as_deref().unwrap_or_default();
        if claimed.trim_end_matches('/') != issuer.trim_end_matches('/') {
            return Err(problem(format!(
                "calls itself \"{}\". If that is right, an admin can set it as the resource's `issuer`.",
                quote(claimed)
            )));
        }
        match server.unsafe_endpoint(resource) {
            Some(url) => Err(problem(format!("has an endpoint without HTTPS, {}.", quote(url.as_str())))),
            None => Ok(server),
        }
    }

    /// The error says why the last location would not do.
    async fn first_document<T: DeserializeOwned>(
        &self,
        resource: &Resource,
        locations: impl IntoIterator<Item = Url>,
    ) -> Result<T, String> {
        let mut locations: Vec<Url> = locations.into_iter().collect();
        locations.dedup();
        let mut cause = String::new();
        for location in locations {
            let reach = resource.reach_of(&location);
            let body =
                self.outbound.fetch(Request::new(Method::GET, location), reach, MAX_ANSWER_BYTES).await;
            cause = match body.map(|body| serde_json::from_slice(&body)) {
                Ok(Ok(document)) => return Ok(document),
                Ok(Err(error)) => quote(&error.to_string()),
                Err(error) => error.to_string(),
            };
        }
        Err(cause)
    }
}

fn well_known(host: &Url, before: &str, name: &str, after: &str) -> Url {
    let mut url = host.clone();
    url.set_path(&format!(
        "{}/.well-known/{name}{}",
        before.trim_end_matches('/'),
        after.trim_end_matches('/')
    ));
    url.set_query(None);
    url
}

/// Whether `endpoint` is, or lies under, the resource that metadata names.
fn covers(claimed: &str, endpoint: &Url) -> bool {
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    Url::parse(claimed).is_ok_and(|claimed| {
        claimed.origin() == endpoint.origin() && folder(endpoint).starts_with(&folder(&claimed))
    })
}

/// A parameter of a `WWW-Authenticate` header.
fn parameter<'a>(challenge: &'a str, name: &str) -> Option<&'a str> {
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([A-Za-z_-]+) *= *(?:"((?:[^"\\]|\\.)*)"|([^ ,]+))"#)
            .expect("the pattern is well formed")
    });
    let mut parameters = PARAMETER.captures_iter(challenge).map(|found| found.extract());
    parameters.find_map(|(_, [found, value])| found.eq_ignore_ascii_case(name).then_some(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_challenge_is_read_by_parameter_and_not_by_substring() {
        let challenge = r#"Bearer error_description="no \"scope=all\" here", Scope="a b", realm=x"#;
        assert_eq!(parameter(challenge, "scope"), Some("a b"));
        assert_eq!(parameter(challenge, "realm"), Some("x"));
        assert_eq!(parameter(challenge, "description"), None);
    }

    #[test]
    fn metadata_covers_its_own_path_and_what_lies_under_it() {
        let endpoint = "https://api.test/v1/mcp".parse().unwrap();
        for claimed in ["https://api.test", "HTTPS://API.test/v1/", "https://api.test/v1/mcp"] {
            assert!(covers(claimed, &endpoint), "{claimed}");
        }
        for claimed in ["https://api.test/v", "https://api.test:444/v1/mcp", "https://other.test", "api"] {
            assert!(!covers(claimed, &endpoint), "{claimed}");
        }
    }
}
