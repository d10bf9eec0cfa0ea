//! Who Toolgate is at the server where people connect their accounts: a configured client, a client ID
//! metadata document, or a client that it registers (RFC 7591), in that order.

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method};
use rusqlite::OptionalExtension;
use serde_json::{Value, json};
use url::Url;

use super::Credentials;
use super::authority::Authority;
use super::endpoint::Client;
use crate::catalog::{ClientAuth, Resource};
use crate::error::{Error, Result};
use crate::outbound::Request;
use crate::store::Db;

/// Each server has a redirect URI of its own, so that one cannot pass off another's answer (RFC 9700, 4.4.2).
pub(super) fn server_name(token_url: &Url) -> String {
    token_url.host_str().unwrap_or_default().replace(['[', ':', ']'], "-")
}

impl Credentials {
    pub(super) fn redirect_uri(&self, server: &str) -> String {
        format!("{}/connect/callback/{server}", self.site_url)
    }

    /// Toolgate's client ID metadata document for one server.
    pub fn client_document(&self, server: &str) -> Value {
        let mut document = self.client_metadata(server, "none");
        document["client_id"] = self.document_url(server).into();
        document
    }

    fn document_url(&self, server: &str) -> String {
        format!("{}/connect/client/{server}", self.site_url)
    }

    fn is_on_https(&self) -> bool {
        self.site_url.starts_with("https:")
    }

    fn client_metadata(&self, server: &str, auth_method: &str) -> Value {
        json!({
            "client_name": "Toolgate",
            "application_type": if self.is_on_https() { "web" } else { "native" },
            "redirect_uris": [self.redirect_uri(server)],
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
            "token_endpoint_auth_method": auth_method,
        })
    }

    /// A server that does not know a client tells only the browser. So when someone `came_back` without
    /// an answer, a new client is registered where that is possible.
    pub(super) async fn client_at(
        &self,
        resource: &Resource,
        authority: &Authority,
        came_back: bool,
    ) -> Result<Client> {
        if let Some(client) = authority.configured_client(resource) {
            return Ok(client);
        }
        let (server, name) = (&authority.server, server_name(&authority.server.token_endpoint));
        let starts_over = came_back && server.registration_endpoint.is_some();
        if server.client_id_metadata_document_supported && self.is_on_https() && !starts_over {
            return Ok(Client { id: self.document_url(&name), secret: None, auth: ClientAuth::Post });
        }
        let Some(url) = &server.registration_endpoint else {
            return Err(Error::Upstream(format!(
                "The authorization server of {} lets no client register itself. An admin must register one with \
                 the redirect URI {}, and set the resource's `issuer`, `client_id` and `client_secret`.",
                resource.name,
                self.redirect_uri(&name)
            )));
        };
        let _turn = self.turns.wait(resource.id.as_bytes()).await;
        let terms =
            json!([server.issuer, server.token_endpoint, self.site_url, authority.scopes]).to_string();
        let row = Row { resource_id: resource.id.clone(), terms };
        let stored = row.clone();
        match self.store.read(move |db| stored.load(db)).await? {
            Some(client) if !starts_over => Ok(client),
            _ => {
                let client = self.register(resource, authority, url).await?;
                self.store.write(move |db| row.save(db, &client).map(|()| client)).await
            }
        }
    }

    async fn register(&self, resource: &Resource, authority: &Authority, url: &Url) -> Result<Client> {
        let server = &authority.server;
        let method = if server.takes("none") { "none" } else { server.client_auth().as_str() };
        let mut metadata = self.client_metadata(&server_name(&server.token_endpoint), method);
        if !authority.scopes.is_empty() {
            metadata["scope"] = authority.scopes.join(" ").into();
        }
        let mut request = Request::new(Method::POST, url.clone());
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        request.body = Some(metadata.to_string().into());
        let answer = self.ask(resource, request).await?;
        let text = |field: &str| answer.body[field].as_str();
        let Some(id) = text("client_id").filter(|_| answer.status.is_success()) else {
            return Err(answer.refusal(resource, "to register Toolgate", std::iter::empty()).into());
        };
        let auth = text("token_endpoint_auth_method").unwrap_or(method).parse().ok();
        Ok(Client {
            id: id.to_owned(),
            secret: text("client_secret").filter(|_| auth.is_some()).map(str::to_owned),
            auth: auth.unwrap_or(ClientAuth::Post),
        })
    }

    /// For when the server has answered `invalid_client`. The next person to connect gets a new one.
    pub(super) async fn forget_client(&self, resource: &Resource, client: &Client) -> Result<()> {
        let key = [resource.id.clone(), client.id.clone()];
        let delete = "DELETE FROM upstream_clients WHERE resource_id = ? AND client_id = ?";
        self.store.write(move |db| Ok(db.execute(delete, key).map(drop)?)).await
    }
}

#[derive(Clone)]
struct Row {
    resource_id: String,
    terms: String,
}

impl Row {
    fn load(&self, db: &Db<'_>) -> Result<Option<Client>> {
        let query = "SELECT sealed FROM upstream_clients WHERE resource_id = ? AND terms = ?";
        let sealed: Option<Vec<u8>> =
            db.query_row(query, [&self.resource_id, &self.terms], |row| row.get(0)).optional()?;
        sealed
            .map(|sealed| Ok(serde_json::from_slice(&db.sealer.unseal(&self.context(), &sealed)?)?))
            .transpose()
    }

    fn save(&self, db: &Db<'_>, client: &Client) -> Result<()> {
        let sealed = db.sealer.seal(&self.context(), &serde_json::to_vec(client)?)?;
        let insert = "INSERT OR REPLACE INTO upstream_clients VALUES (?, ?, ?, ?)";
        db.execute(insert, (&self.resource_id, &self.terms, &client.id, sealed))?;
        Ok(())
    }

    fn context(&self) -> String {
        format!("upstream client {}", self.resource_id)
    }
}
