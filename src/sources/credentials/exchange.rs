//! Tokens for a user (RFC 8693) and for Toolgate's own client, from Toolgate itself or from an outside server.

use std::sync::Arc;

use jsonwebtoken::dangerous::insecure_decode_claims;
use serde_json::{Value, json};
use url::{Host, Url};

use super::endpoint::{Grant, quote, texts, words};
use super::request::OWN_CLIENT;
use super::token::{LIFETIME, renew_at};
use super::{Credentials, Delegation, Token, dpop};
use crate::catalog::Resource;
use crate::error::{Error, Result};
use crate::identity::Principal;
use crate::identity::signing::{ACCESS_TOKEN, KeyPair};
use crate::store::new_id;
use crate::time::Timestamp;

const EXCHANGE_GRANT: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN_TYPE: &str = "urn:ietf:params:oauth:token-type:access_token";
const JWT_TYPE: &str = "urn:ietf:params:oauth:token-type:jwt";

impl Credentials {
    pub(super) async fn own_token(&self, resource: &Resource) -> Result<Token> {
        let (scope, key) = (resource.scopes.join(" "), dpop::key_for(resource, None)?);
        if resource.takes_own_tokens() {
            let claims = json!({ "sub": OWN_CLIENT, "client_id": OWN_CLIENT, "tenant": resource.tenant });
            return self.issue(resource, claims, &scope, key).await;
        }
        let endpoint = self.configured_endpoint(resource).await?;
        let grant = [("grant_type", "client_credentials"), ("scope", &scope)];
        self.ask_for_token(resource, &endpoint, &grant, key.as_ref()).await?.into_token(key)
    }

    pub(super) async fn exchange(&self, resource: &Resource, delegation: &Delegation) -> Result<Token> {
        let Delegation { user, actor, scope, step } = delegation;
        let key = dpop::key_for(resource, step.as_ref().and_then(|step| step.proof_key.clone()))?;
        let claims = json!({
            "sub": user.id,
            "preferred_username": user.name,
            "tenant": user.tenant,
            "client_id": user.client_id.as_deref().unwrap_or(OWN_CLIENT),
            "act": { "sub": actor },
        });
        if resource.takes_own_tokens() {
            return self.issue(resource, claims, scope, key).await;
        }
        let endpoint = self.configured_endpoint(resource).await?;
        let (subject_token, subject_type) = match token_from_same_server(resource, user) {
            Some(token) => (token.to_owned(), ACCESS_TOKEN_TYPE),
            None => {
                let server = resource.issuer.as_deref().unwrap_or(endpoint.url.as_str());
                (self.sign("JWT", claims, &resource.audience_or_own(Some(server)), scope).await?, JWT_TYPE)
            }
        };
        let grant = [
            ("grant_type", EXCHANGE_GRANT),
            ("subject_token", &subject_token),
            ("subject_token_type", subject_type),
            ("requested_token_type", ACCESS_TOKEN_TYPE),
            ("scope", scope),
        ];
        let grant = self.ask_for_token(resource, &endpoint, &grant, key.as_ref()).await?;
        if let Some(extra) = grant.scope_beyond(scope) {
            return Err(Error::Upstream(format!(
                "The authorization server of {} issued a token with the scope \"{}\", which was not asked for, \
                 so the token was not used. An admin should remove the client's default scopes there.",
                resource.name,
                quote(&extra)
            )));
        }
        let targets: Vec<&str> = endpoint.targets(resource).collect();
        if !targets.is_empty() && grant.is_for_none_of(&targets) {
            return Err(Error::Upstream(format!(
                "The authorization server of {} issued a token whose `aud` lacks \"{}\", so the token was not \
                 used. An admin should set the resource's `audience` to the name that it has there.",
                resource.name,
                targets.join("\" or \"")
            )));
        }
        grant.into_token(key)
    }

    async fn issue(
        &self,
        resource: &Resource,
        mut claims: Value,
        scope: &str,
        key: Option<Arc<KeyPair>>,
    ) -> Result<Token> {
        if let Some(key) = &key {
            claims["cnf"] = json!({ "jkt": key.thumbprint });
        }
        let token = self.sign(ACCESS_TOKEN, claims, &resource.own_token_audience(), scope).await?;
        Token::new(&token, renew_at(LIFETIME), key)
    }

    async fn sign(&self, typ: &str, mut claims: Value, audience: &str, scope: &str) -> Result<String> {
        if is_within(audience, &self.site_url) {
            return Err(Error::Upstream(format!(
                "The resource's audience, {audience}, is Toolgate itself, which issues no such token. \
                 A resource of the kind \"platform\" offers Toolgate's own API."
            )));
        }
        let now = Timestamp::now();
        claims["iss"] = self.site_url.as_str().into();
        claims["aud"] = audience.into();
        claims["iat"] = now.0.timestamp().into();
        claims["exp"] = (now + LIFETIME).0.timestamp().into();
        claims["jti"] = new_id().into();
        if !scope.is_empty() {
            claims["scope"] = scope.into();
        }
        self.identity.signer.sign(typ, &claims).await
    }
}

/// A caller's own token goes back to the server that issued it, and nowhere else. That a `token_url`
/// belongs to that server is believed only from an instance admin.
fn token_from_same_server<'a>(resource: &Resource, user: &'a Principal) -> Option<&'a str> {
    let is_its_issuer = user.claims.get("iss")? == resource.issuer.as_ref()?;
    let token = user.outside_token.as_ref()?.expose();
    (is_its_issuer && (resource.trusted || resource.token_url.is_none())).then_some(token)
}

/// Whether `audience` names Toolgate or one of its MCP endpoints. On loopback it has several names.
fn is_within(audience: &str, site_url: &str) -> bool {
    let (Ok(audience), Ok(site)) = (Url::parse(audience), Url::parse(site_url)) else { return false };
    let is_loopback = |url: &Url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    let same_host = audience.host() == site.host() || is_loopback(&audience) && is_loopback(&site);
    let path = audience.path().strip_prefix(site.path().trim_end_matches('/'));
    same_host
        && audience.port() == site.port()
        && path.is_some_and(|path| matches!(path.split('/').nth(1), None | Some("" | "mcp")))
}

impl Grant {
    /// Reads the token too, if it is a JWT, since not every server says what it granted.
    fn scope_beyond(&self, asked: &str) -> Option<String> {
        let claims: Value = insecure_decode_claims(&self.access_token).unwrap_or_default();
        let mut granted =
            [self.scopes.clone(), words(&claims["scope"]), words(&claims["scp"])].into_iter().flatten();
        granted.find(|scope| !asked.split(' ').any(|wanted| wanted == scope))
    }

    /// False for a token that is not a JWT, since nothing can tell. Servers differ over a URL's last slash.
    fn is_for_none_of(&self, targets: &[&str]) -> bool {
        let Ok(claims) = insecure_decode_claims::<Value>(&self.access_token) else { return false };
        let mut audiences = texts(&claims["aud"]).map(|audience| audience.trim_end_matches('/'));
        !audiences.any(|audience| targets.iter().any(|target| target.trim_end_matches('/') == audience))
    }

    fn into_token(self, key: Option<Arc<KeyPair>>) -> Result<Token> {
        Token::new(&self.access_token, renew_at(self.lifetime.unwrap_or(LIFETIME)), key)
    }
}

#[cfg(test)]
mod tests {
    use super::is_within;

    #[test]
    fn toolgate_is_known_by_all_its_names_but_not_mistaken_for_a_neighbour() {
        for own in ["http://127.0.0.1:8080", "http://localhost:8080/mcp", "HTTP://[::1]:8080/mcp/reports"] {
            assert!(is_within(own, "http://127.0.0.1:8080"), "{own}");
        }
        assert!(is_within("https://TOOLS.test:443/mcp/", "https://tools.test"));
        for other in ["http://127.0.0.1:9000/mcp", "http://127.0.0.1:8080/expenses", "urn:expenses"] {
            assert!(!is_within(other, "http://127.0.0.1:8080"), "{other}");
        }
    }
}
