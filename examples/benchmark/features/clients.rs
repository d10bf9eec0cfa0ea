//! Callers that must first be let in: legacy sessions, a client with a DPoP key, and a person with a password.

use anyhow::{Context, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::{Algorithm, Header};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::api::send;
use super::stage::Stage;
use crate::fixtures::Issuer;
use crate::load::{Exchange, JSON_HEADERS, LEGACY_VERSION, bearer};

const SECRET: &str = "a-secret-that-only-the-benchmark-has";

pub struct Session {
    headers: String,
}

impl Session {
    pub async fn open(stage: &Stage<'_>, token: &str) -> anyhow::Result<Self> {
        let client = json!({ "name": "benchmark", "version": "1" });
        let params = json!({ "protocolVersion": LEGACY_VERSION, "capabilities": {}, "clientInfo": client });
        let request = stage.api.client.post(format!("{}/mcp", stage.api.url)).bearer_auth(token);
        let answer = send(request.json(&message("initialize", params))).await?;
        let id = answer.headers().get("mcp-session-id").context("no session")?.to_str()?;
        let headers = format!(
            "{}{JSON_HEADERS}mcp-protocol-version: {LEGACY_VERSION}\r\nmcp-session-id: {id}\r\n",
            bearer(token)
        );
        Ok(Self { headers })
    }

    pub fn request(&self, method: &str, params: Value) -> Exchange {
        Exchange::http("POST /mcp", &self.headers, &message(method, params).to_string())
    }

    pub fn stream(&self) -> Exchange {
        Exchange::http("GET /mcp", &self.headers, "").expecting("text/event-stream".into(), 0)
    }
}

fn message(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params })
}

/// A service account's client, whose token from Toolgate is bound to its key.
pub struct BoundClient {
    key: Issuer,
    token: String,
}

impl BoundClient {
    pub async fn sign_in(stage: &Stage<'_>) -> anyhow::Result<Self> {
        let (api, mut client) = (&stage.api, Self { key: Issuer::new()?, token: String::new() });
        api.post("/service-accounts", json!({ "name": "robot", "roles": ["member", "clerk"] })).await?;
        api.post("/oauth-clients", json!({ "name": "robot", "serviceAccount": "robot", "secret": SECRET }))
            .await?;
        let url = format!("{}/oauth/token", api.url);
        let fields =
            [("grant_type", "client_credentials"), ("client_id", "robot"), ("client_secret", SECRET)];
        let request = with_form(api.client.post(&url).header("dpop", client.proof(&url)?), &fields)?;
        let issued: Value = send(request).await?.json().await?;
        ensure!(issued["token_type"] == "DPoP", "the token is not bound");
        client.token = issued["access_token"].as_str().context("no token")?.into();
        Ok(client)
    }

    /// The header lines of one request.
    pub fn credentials(&self) -> anyhow::Result<String> {
        Ok(format!("authorization: DPoP {}\r\ndpop: {}\r\n", self.token, self.proof("http://localhost/mcp")?))
    }

    fn proof(&self, url: &str) -> anyhow::Result<String> {
        let jwk = serde_json::from_value(self.key.jwks["keys"][0].clone())?;
        let header = Header { typ: Some("dpop+jwt".into()), jwk, ..Header::new(Algorithm::ES256) };
        let hash = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, self.token.as_bytes()));
        let (id, now) = (uuid::Uuid::new_v4().to_string(), jsonwebtoken::get_current_timestamp());
        self.key.sign(&header, &json!({ "jti": id, "htm": "POST", "htu": url, "iat": now, "ath": hash }))
    }
}

pub async fn choose_password(stage: &Stage<'_>) -> anyhow::Result<()> {
    let (_, link) = stage.command(&["recover", "--user", "admin"]).await?;
    submit_password(stage, &link).await
}

pub async fn sign_in(stage: &Stage<'_>) -> anyhow::Result<()> {
    submit_password(stage, &format!("{}/sign-in", stage.api.url)).await
}

async fn submit_password(stage: &Stage<'_>, url: &str) -> anyhow::Result<()> {
    let page = send(stage.api.client.get(url)).await?;
    let cookie =
        page.headers().get("set-cookie").context("no cookie")?.to_str()?.split(';').next().map(str::to_owned);
    let html = page.text().await?;
    let csrf = html.split_once(r#"name="csrf" value=""#).and_then(|(_, rest)| rest.split('"').next());
    let fields = [("csrf", csrf.context("no form")?), ("name", "admin"), ("password", SECRET)];
    let request = stage.api.client.post(url).header("cookie", cookie.unwrap_or_default());
    ensure!(send(with_form(request, &fields)?).await?.status().is_redirection(), "the password was refused");
    Ok(())
}

fn with_form(request: RequestBuilder, fields: &[(&str, &str)]) -> anyhow::Result<RequestBuilder> {
    let form = serde_urlencoded::to_string(fields)?;
    Ok(request.header("content-type", "application/x-www-form-urlencoded").body(form))
}
