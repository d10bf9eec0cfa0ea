//! For the commands that ask a running server, as the user whose token they are given.

use std::time::Duration;

use anyhow::{Context, bail};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Method};
use serde_json::Value;
use url::Url;

use crate::outbound::{self, Outbound, Reach, Request};

const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: usize = 256 << 20;

#[derive(clap::Args)]
pub(super) struct ServerFlags {
    /// The server's address
    #[arg(long, global = true, env = "TOOLGATE_URL", default_value = "http://127.0.0.1:8080")]
    url: Url,
    /// A token from `toolgate token --api`
    #[arg(long, global = true, env = "TOOLGATE_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

pub(super) struct Client {
    url: Url,
    authorization: HeaderValue,
    outbound: Outbound,
}

impl ServerFlags {
    pub fn client(self) -> anyhow::Result<Client> {
        let token = self.token.context(
            "set TOOLGATE_TOKEN or --token; `toolgate token --user NAME --role operator --api` prints one",
        )?;
        let authorization = format!("Bearer {}", token.trim()).try_into().context("this is not a token")?;
        Ok(Client { url: self.url, authorization, outbound: Outbound::new(&[], &Default::default())? })
    }
}

impl Client {
    /// The URL of `/api/` followed by these segments.
    pub fn url(&self, segments: &[&str]) -> anyhow::Result<Url> {
        let mut url = self.url.clone();
        let not_http = |()| anyhow::anyhow!("give --url an address such as http://127.0.0.1:8080");
        url.path_segments_mut().map_err(not_http)?.clear().push("api").extend(segments);
        Ok(url)
    }

    pub async fn get(&self, url: Url) -> anyhow::Result<Value> {
        self.send(Request::new(Method::GET, url)).await
    }

    pub async fn post(&self, url: Url, body: &Value) -> anyhow::Result<Value> {
        let mut request = Request { body: Some(body.to_string().into()), ..Request::new(Method::POST, url) };
        request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.send(request).await
    }

    async fn send(&self, mut request: Request) -> anyhow::Result<Value> {
        request.headers.insert(AUTHORIZATION, self.authorization.clone());
        let exchange = async {
            let response = self.outbound.send(request, Reach::Private).await?;
            anyhow::Ok((response.status(), outbound::read_body(response, MAX_REPLY_BYTES).await?))
        };
        let answered = async { tokio::time::timeout(TIMEOUT, exchange).await? };
        let (status, body) = answered
            .await
            .with_context(|| format!("no answer from {}; name the server with --url", self.url))?;
        let body: Value = serde_json::from_slice(&body)
            .with_context(|| format!("{} answered {status}, and does not seem to be Toolgate", self.url))?;
        if !status.is_success() {
            bail!("{}", super::printable(body["detail"].as_str().unwrap_or(status.as_str())));
        }
        Ok(body)
    }
}
