//! What a client says about itself (RFC 7591), when it registers or in its metadata document.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Client, Keys, Source, document_url};
use crate::identity::issuers::parse_keys;
use crate::identity::oauth::error::Result;
use crate::identity::oauth::{Code, Scope, redirect};
use crate::json;
use crate::outbound::Reach;
use crate::store::tenants::SHARED;
use crate::store::text_enum;

const MAX_NAME_CHARS: usize = 80;
const CODE_GRANT: &str = "authorization_code";
const REFRESH_GRANT: &str = "refresh_token";

text_enum! {
    pub enum AuthMethod {
        None = "none",
        SecretBasic = "client_secret_basic",
        SecretPost = "client_secret_post",
        PrivateKeyJwt = "private_key_jwt",
    }
}

/// The fields that Toolgate acts on. `scope` is not one: clients register with one, and then ask for another.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) client_name: Option<String>,
    pub(super) redirect_uris: Vec<String>,
    pub(super) token_endpoint_auth_method: Option<AuthMethod>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    jwks: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    jwks_uri: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dpop_bound_access_tokens: Option<bool>,
}

impl Metadata {
    pub const AUTH_METHODS: &[AuthMethod] = AuthMethod::ALL;

    /// Checks it, and drops what Toolgate does not offer.
    pub fn read(document: Value) -> Result<Self> {
        let refuse = |problem: &str| Code::InvalidClientMetadata.because(problem);
        let mut metadata: Self =
            json::from_input(document).map_err(|error| Code::InvalidClientMetadata.blame(error))?;
        if metadata.redirect_uris.is_empty() {
            return Err(Code::InvalidRedirectUri.because("A client needs `redirect_uris`."));
        }
        redirect::check_all("redirect_uris", &metadata.redirect_uris)
            .map_err(|error| Code::InvalidRedirectUri.blame(error))?;
        if !metadata.asks_for(CODE_GRANT) {
            return Err(refuse(
                "`grant_types` must have authorization_code. An admin makes any other client.",
            ));
        }
        let grants = [CODE_GRANT, REFRESH_GRANT].into_iter().filter(|grant| metadata.asks_for(grant));
        metadata.grant_types = Some(grants.map(str::to_owned).collect());
        metadata.client_name = metadata.client_name.as_deref().map(readable).filter(|name| !name.is_empty());
        let has_keys = match (&metadata.jwks, &metadata.jwks_uri) {
            (Some(jwks), _) => parse_keys(jwks).is_ok(),
            (None, url) => url.as_deref().and_then(document_url).is_some(),
        };
        if metadata.uses_keys() && !has_keys {
            return Err(refuse("`private_key_jwt` needs public keys in `jwks`, or an https `jwks_uri`."));
        }
        Ok(metadata)
    }

    fn asks_for(&self, grant: &str) -> bool {
        self.grant_types.as_ref().is_none_or(|grants| grants.iter().any(|asked| asked == grant))
    }

    fn uses_keys(&self) -> bool {
        self.token_endpoint_auth_method == Some(AuthMethod::PrivateKeyJwt)
    }

    pub(super) fn uses_secret(&self) -> bool {
        matches!(self.token_endpoint_auth_method, Some(AuthMethod::SecretBasic | AuthMethod::SecretPost))
    }

    pub(super) fn client(self, id: &str, secret_digest: Option<[u8; 32]>) -> Client {
        let mut also_supported = self.token_endpoint_auth_methods_supported.iter().flatten();
        let may_skip_keys =
            !self.uses_keys() || also_supported.any(|method| method == AuthMethod::None.as_str());
        Client {
            id: id.to_owned(),
            source: Source::of(id),
            is_public: secret_digest.is_none() && may_skip_keys,
            tenant: SHARED.into(),
            scope: Scope::All,
            requires_dpop: self.dpop_bound_access_tokens == Some(true),
            refreshes: self.asks_for(REFRESH_GRANT),
            service_account: None,
            secret_digest,
            name: self.client_name.unwrap_or_else(|| "Unnamed app".into()),
            redirect_uris: self.redirect_uris,
            keys: Keys::of(self.jwks, self.jwks_uri, Reach::Public),
        }
    }
}

/// One short line, without the invisible characters that could disguise it or the text around it.
fn readable(name: &str) -> String {
    let is_visible = |c: &char| c.is_alphanumeric() || c.is_ascii_graphic() || c.is_whitespace();
    let visible: String = name.chars().filter(is_visible).take(MAX_NAME_CHARS).collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}
