//! Which requests go through a proxy.
//!
//! A proxy resolves names itself, and may get another answer than the guard did. So a URL that must stay
//! on public addresses goes directly, unless the config says that the proxy sees to that.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use quick_cache::sync::Cache;
use url::Url;

use super::guard::Guard;
use super::{OutboundSettings, Reach, is_web_url};

const LOOPBACK: &str = "localhost,127.0.0.0/8,::1";
/// Behind some proxies no outside name resolves, and asking takes long.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(2);
const LOOKUP_LIFETIME: Duration = Duration::from_secs(60);
const MAX_REMEMBERED_NAMES: usize = 1024;

pub(super) struct Proxies {
    matcher: Matcher,
    is_guarded: bool,
    /// When each name last passed the guard.
    passed: Cache<(Reach, String), Instant>,
}

impl Proxies {
    /// None if there is no proxy.
    pub fn new(settings: &OutboundSettings) -> anyhow::Result<Option<Self>> {
        let named = settings.proxy.as_ref().map(|url| url.expose().to_owned());
        ensure!(
            named.iter().all(|url| is_web_url(url) && Url::parse(url).is_ok()),
            "give `proxy` as a URL, such as \"http://proxy.internal:3128\""
        );
        let [http, https] =
            ["http_proxy", "https_proxy"].map(|name| named.clone().or_else(|| variable(name)));
        if http.is_none() && https.is_none() {
            return Ok(None);
        }
        let direct = match &settings.no_proxy {
            Some(list) => list.join(","),
            None => format!("{LOOPBACK},{}", variable("no_proxy").unwrap_or_default()),
        };
        let matcher = Matcher::builder().http(http.unwrap_or_default()).https(https.unwrap_or_default());
        Ok(Some(Self {
            matcher: matcher.no(direct).build_strict().context("the proxy's URL cannot be read")?,
            is_guarded: settings.proxy_is_guarded,
            passed: Cache::new(MAX_REMEMBERED_NAMES),
        }))
    }

    pub fn route(&self, url: &Url, reach: Reach) -> Option<Intercept> {
        if reach == Reach::Public && !self.is_guarded {
            return None;
        }
        self.matcher.intercept(&url.origin().ascii_serialization().parse().ok()?)
    }

    pub async fn checked_route(&self, url: &Url, guard: Guard<'_>) -> Result<Option<Intercept>, String> {
        let Some(proxy) = self.route(url, guard.reach) else { return Ok(None) };
        self.check_name(url, guard).await.map(|()| Some(proxy))
    }

    /// Refuses a name that resolves here to any address that the guard refuses. One that does not resolve passes.
    async fn check_name(&self, url: &Url, guard: Guard<'_>) -> Result<(), String> {
        let Some(name) = url.domain() else { return Ok(()) };
        let key = (guard.reach, name.to_owned());
        if self.passed.get(&key).is_some_and(|at| at.elapsed() < LOOKUP_LIFETIME) {
            return Ok(());
        }
        if let Ok(Ok(mut found)) =
            tokio::time::timeout(LOOKUP_TIMEOUT, tokio::net::lookup_host((name, 0))).await
        {
            found.try_for_each(|address| guard.check(address.ip()))?;
        }
        self.passed.insert(key, Instant::now());
        Ok(())
    }
}

fn variable(name: &str) -> Option<String> {
    let read = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    read(name).or_else(|| read(&name.to_uppercase()))
}
