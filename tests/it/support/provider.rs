//! An outside OpenID provider: `tests/peers/oidc-provider.mjs`.

use serde_json::Value;

use super::{Answer, peers};

pub struct OidcProvider {
    /// Also its issuer.
    pub url: String,
    _server: peers::Server,
}

impl OidcProvider {
    pub fn start() -> Self {
        let server = peers::Server::start(&mut peers::node("oidc-provider.mjs"));
        Self { url: server.url.clone(), _server: server }
    }

    /// Changes the script's `settings`. Returns how many grants of each type it has made.
    pub async fn control(&self, settings: Value) -> Value {
        Answer::of(super::http_client().post(format!("{}/control", self.url)).body(settings.to_string()))
            .await
            .ok()
    }
}
