//! How Toolgate signs in to a resource: the rules for its settings, and the audience that they bind.

use serde_json::json;
use url::{Position, Url};

use super::{Auth, Resource, ResourceSpec};
use crate::error::{Error, Result};
use crate::outbound::{Reach, parse_url};
use crate::store::entries::Stored;
use crate::store::{Db, sha256, text_enum};

/// What the protocol itself sets, and so `oauth_parameters` cannot.
const OWN_PARAMETERS: &str = "client_id client_secret code code_challenge code_challenge_method code_verifier \
    grant_type redirect_uri refresh_token requested_token_type response_type scope state subject_token \
    subject_token_type";

text_enum! {
    /// Where a client's secret goes in a request for a token.
    pub enum ClientAuth {
        Basic = "client_secret_basic",
        Post = "client_secret_post",
    }
}

impl ResourceSpec {
    /// Whether Toolgate is the one to issue its tokens.
    pub fn takes_own_tokens(&self) -> bool {
        self.auth() == Auth::Exchange && !self.names_server()
    }

    fn names_server(&self) -> bool {
        self.issuer.is_some() || self.token_url.is_some()
    }

    /// Its URL in the form that RFC 8707 and MCP use.
    pub fn url(&self) -> Option<String> {
        let url = self.endpoint().ok()??;
        Some(url[..if url.path() == "/" { Position::BeforePath } else { Position::AfterPath }].to_owned())
    }

    fn wanted_audience(&self) -> Option<String> {
        self.audience.clone().or_else(|| self.url())
    }

    /// Whom its tokens are for and whom they come from, in full: on one origin there may be several of each.
    pub(super) fn token_destinations(&self) -> impl Iterator<Item = String> {
        let needs_no_consent = matches!(self.auth(), Auth::Exchange | Auth::ClientCredentials);
        let audience = if needs_no_consent { self.wanted_audience() } else { self.audience.clone() };
        let servers = [&self.issuer, &self.authorization_url, &self.token_url].into_iter().flatten().cloned();
        // Any parameter may name an audience.
        let parameters = self.oauth_parameters.iter().map(|(name, value)| format!("{name}={value}"));
        audience.into_iter().chain(servers).chain(parameters)
    }

    /// A digest of what people agreed to when they connected their accounts.
    pub fn connection_terms(&self) -> String {
        let origin = self.endpoint().ok().flatten().map(|url| url.origin().ascii_serialization());
        let Self { issuer, token_url, client_id, requires_dpop, .. } = self;
        hex::encode(sha256(
            json!([self.auth(), origin, issuer, token_url, client_id, requires_dpop]).to_string(),
        ))
    }

    pub(super) fn check_auth(&self) -> Result<()> {
        let urls = [
            ("issuer", &self.issuer),
            ("authorizationUrl", &self.authorization_url),
            ("tokenUrl", &self.token_url),
        ];
        for (field, url) in urls {
            url.iter().try_for_each(|url| parse_url(field, url).map(drop))?;
        }
        if let Some(name) =
            self.oauth_parameters.keys().find(|name| OWN_PARAMETERS.split(' ').any(|own| own == *name))
        {
            return Err(Error::field("oauthParameters", format!("Toolgate sets `{name}` itself.")));
        }
        self.auth_problem().map_or(Ok(()), |(field, message)| Err(Error::field(field, message)))
    }

    fn auth_problem(&self) -> Option<(&'static str, &'static str)> {
        let (auth, has_client) = (self.auth(), self.client_id.is_some());
        let is_outside = auth == Auth::ClientCredentials || auth == Auth::Exchange && self.names_server();
        let has_endpoints = self.token_url.is_some() || self.authorization_url.is_some();
        Some(match auth {
            Auth::None => return None,
            _ if self.command.is_some() || self.kind == super::Kind::Platform => {
                ("auth", "Only a resource that is reached over HTTP is sent a token. Leave `auth` out.")
            }
            _ if self.audience.as_ref().is_some_and(|audience| audience.trim().is_empty()) => {
                ("audience", "An audience cannot be empty. Leave it out to use the resource's URL.")
            }
            _ if self.scopes.iter().any(|scope| scope.is_empty() || scope.contains(char::is_whitespace)) => {
                ("scopes", "List each scope by itself, without spaces.")
            }
            // Otherwise the resource could name the server that the secret is sent to.
            _ if (is_outside || self.client_secret.is_some()) && !self.names_server() => {
                ("issuer", "Name the authorization server, by its `issuer` or its `token_url`.")
            }
            _ if (is_outside || has_endpoints || self.client_secret.is_some()) && !has_client => {
                ("clientId", "Give the `client_id` that Toolgate has at the authorization server.")
            }
            Auth::UserOauth if self.base_url.is_none() => {
                ("baseUrl", "People's tokens go to one origin only, so name it in `base_url`.")
            }
            Auth::UserOauth if self.token_url.is_some() != self.authorization_url.is_some() => (
                "authorizationUrl",
                "Give both `authorization_url` and `token_url`, or neither to have them discovered.",
            ),
            _ => return None,
        })
    }
}

/// Runs in the transaction that saved `resource`.
pub(super) fn saved(db: &Db<'_>, resource: &Stored<ResourceSpec>) -> Result<()> {
    if resource.audience.is_some() && !resource.trusted {
        let message =
            "Only an instance admin can name an audience, or move a resource that has one. Set it to null.";
        return Err(Error::field("audience", message));
    }
    let outdated = "DELETE FROM connections WHERE resource_id = ? AND terms != ?";
    db.execute(outdated, [&resource.id, &resource.connection_terms()])?;
    Ok(())
}

impl Resource {
    /// The `aud` of the tokens that Toolgate issues for it.
    pub fn own_token_audience(&self) -> String {
        self.audience_or_own(self.wanted_audience().as_deref())
    }

    /// Anyone can type another's URL, so only an instance admin's word makes one an audience. Otherwise it is
    /// a name that no other resource can have.
    pub fn audience_or_own(&self, wanted: Option<&str>) -> String {
        wanted
            .filter(|_| self.trusted)
            .map_or_else(|| format!("urn:toolgate:resource:{}", self.id), str::to_owned)
    }

    /// The URLs of the resource and of its authorization server that its admin gave.
    pub fn named_urls(&self) -> impl Iterator<Item = Url> {
        let named = [&self.base_url, &self.issuer, &self.token_url];
        named.into_iter().flatten().filter_map(|url| Url::parse(url).ok())
    }

    /// How far a request may go to a URL that metadata gave.
    pub fn reach_of(&self, url: &Url) -> Reach {
        if self.named_urls().any(|named| named.host() == url.host()) { self.reach() } else { Reach::Public }
    }
}
