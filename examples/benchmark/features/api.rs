//! A client for the REST API and the pages, which fails on any answer that is not a success.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, ensure};
use reqwest::{Method, RequestBuilder, Response, redirect};
use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(300);

pub struct Api {
    pub client: reqwest::Client,
    pub url: String,
    pub token: String,
}

impl Api {
    pub fn new(address: SocketAddr, token: String) -> anyhow::Result<Self> {
        let client =
            reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none()).timeout(TIMEOUT);
        Ok(Self { client: client.build()?, url: format!("http://{address}"), token })
    }

    /// `path` follows `/api`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}/api{path}", self.url)).bearer_auth(&self.token)
    }

    pub async fn get(&self, path: &str) -> anyhow::Result<Value> {
        Ok(send(self.request(Method::GET, path)).await?.json().await?)
    }

    pub async fn post(&self, path: &str, body: Value) -> anyhow::Result<Value> {
        Ok(send(self.request(Method::POST, path).json(&body)).await?.json().await?)
    }

    pub async fn put(&self, path: &str, body: Value) -> anyhow::Result<Value> {
        Ok(send(self.request(Method::PUT, path).json(&body)).await?.json().await?)
    }

    pub async fn delete(&self, path: &str) -> anyhow::Result<()> {
        send(self.request(Method::DELETE, path)).await.map(drop)
    }

    /// Returns the path of the new thing.
    pub async fn create(&self, path: &str, body: Value) -> anyhow::Result<String> {
        Ok(format!("{path}/{}", id_of(&self.post(path, body).await?)?))
    }

    /// The path of the item of a list that has this name.
    pub async fn find(&self, list: &str, query: &str, name: &str) -> anyhow::Result<String> {
        let page = self.get(&format!("{list}?{query}")).await?;
        let found = items(&page)?.iter().find(|item| item["name"] == name);
        Ok(format!("{list}/{}", id_of(found.with_context(|| format!("{list} lacks {name}"))?)?))
    }

    /// Follows the cursor to the end of a list. `path` has a query.
    pub async fn count(&self, path: &str) -> anyhow::Result<usize> {
        let (mut next, mut count) = (path.to_owned(), 0);
        loop {
            let page = self.get(&next).await?;
            count += items(&page)?.len();
            let Some(cursor) = page["nextCursor"].as_str() else { return Ok(count) };
            next = format!("{path}&cursor={cursor}");
        }
    }

    /// Reads a stream of events to its end, and returns the last that has data.
    pub async fn last_event(&self, path: &str) -> anyhow::Result<Value> {
        let events = send(self.request(Method::GET, path)).await?.text().await?;
        let last = events.lines().rev().find_map(|line| line.strip_prefix("data: "));
        Ok(serde_json::from_str(last.context("a stream had no events")?)?)
    }
}

pub async fn send(request: RequestBuilder) -> anyhow::Result<Response> {
    let response = request.send().await?;
    let (status, path) = (response.status(), response.url().path().to_owned());
    ensure!(status.as_u16() < 400, "{path} answered {status}: {}", response.text().await?);
    Ok(response)
}

pub fn items(page: &Value) -> anyhow::Result<&Vec<Value>> {
    page["items"].as_array().context("a list has no items")
}

fn id_of(thing: &Value) -> anyhow::Result<&str> {
    thing["id"].as_str().with_context(|| format!("this has no id: {thing}"))
}
