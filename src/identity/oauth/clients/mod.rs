//! The three ways to be a client, which their ids tell apart: an admin's choice is a plain name, a metadata
//! document's is its URL, and a dynamic registration's has a dot. So no client can take another kind's id.

mod configured;
mod credentials;
mod documents;
mod metadata;
pub mod registrations;

use serde::Serialize;
use serde_json::Value;
use url::Url;
use wildmatch::WildMatch;

pub use self::configured::OAuthClient;
pub use self::credentials::Credentials;
pub(super) use self::documents::Documents;
pub use self::metadata::Metadata;
use super::error::Result;
use super::redirect::without_loopback_port;
use super::{AuthorizationServer, Code, Refusal, Scope};
use crate::identity::Principal;
use crate::outbound::Reach;
use crate::store::tenants::SHARED;

const MAX_URL_BYTES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Configured,
    Document,
    Registered,
}

impl Source {
    pub fn of(client_id: &str) -> Self {
        match client_id {
            id if id.contains(':') => Self::Document,
            id if id.contains('.') => Self::Registered,
            _ => Self::Configured,
        }
    }
}

pub struct Client {
    pub id: String,
    pub name: String,
    pub source: Source,
    pub redirect_uris: Vec<String>,
    /// It may come without credentials.
    pub is_public: bool,
    pub(super) tenant: String,
    pub(super) scope: Scope,
    pub(super) requires_dpop: bool,
    pub(super) refreshes: bool,
    pub(super) service_account: Option<String>,
    secret_digest: Option<[u8; 32]>,
    keys: Option<Keys>,
}

enum Keys {
    Given(Value),
    At(String, Reach),
}

impl Keys {
    fn of(jwks: Option<Value>, url: Option<String>, reach: Reach) -> Option<Self> {
        jwks.map(Self::Given).or(url.map(|url| Self::At(url, reach)))
    }
}

impl Client {
    pub fn serves(&self, tenant: &str) -> bool {
        [SHARED, tenant].contains(&self.tenant.as_str())
    }

    /// The part of `requested` that both this client and `user` hold.
    pub(super) fn grantable(&self, requested: &Scope, user: &Principal) -> Scope {
        requested.intersect(&self.scope).held_by(user)
    }
}

impl AuthorizationServer {
    pub async fn client(&self, id: &str) -> Result<Client> {
        let found = match Source::of(id) {
            Source::Configured => {
                self.identity.directory.current().await?.oauth.clients.get(id).map(Client::from)
            }
            Source::Registered => {
                let id = id.to_owned();
                self.store().read(move |db| registrations::client(db, &id)).await?
            }
            Source::Document => Some(self.described_by(id).await?),
        };
        found.ok_or_else(unknown)
    }

    async fn described_by(&self, id: &str) -> Result<Client> {
        let refuse = |problem: &str| Code::InvalidClient.because(problem);
        // Parsing removes dot segments and the like, so an id that reads the same afterwards has none.
        let url = document_url(id).filter(|url| url.as_str() == id && url.path() != "/");
        let url =
            url.ok_or_else(|| refuse("A client id that is a URL needs https and a path, in normal form."))?;
        if !self.settings.metadata_documents.iter().any(|pattern| WildMatch::new(pattern).matches(id)) {
            return Err(refuse(
                "This client is not allowed here. An admin can add it to `metadata_documents`.",
            ));
        }
        let document = self.documents.get(&url, Reach::Public, None).await?;
        if document["client_id"] != id {
            return Err(refuse("The client's metadata document must give its own URL as `client_id`."));
        }
        let metadata = Metadata::read((*document).clone()).map_err(|it| refuse(&it.description))?;
        if metadata.uses_secret() {
            return Err(refuse(
                "A client with a metadata document has no secret. Use `none` or `private_key_jwt`.",
            ));
        }
        Ok(metadata.client(id, None))
    }
}

/// Loopback may do without TLS. It is out of reach unless `allowed_networks` has it.
fn document_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| {
        let is_secure = url.scheme() == "https" || without_loopback_port(text).is_some();
        is_secure && text.len() <= MAX_URL_BYTES && url.fragment().is_none() && !url.authority().contains('@')
    })
}

fn unknown() -> Refusal {
    Code::InvalidClient
        .because("This client is not known here. Remove the server from the app, and add it again.")
}
