//! Where this server is, and whose word it takes about a request.

use std::net::{IpAddr, SocketAddr};

use actix_web::HttpRequest;
use actix_web::dev::RequestHead;
use actix_web::http::header;
use ipnet::IpNet;
use url::{Origin, Url};

use super::country::Countries;
use crate::config::Settings;
use crate::error::{Error, Result};

pub struct Site {
    /// Without a trailing slash.
    url: String,
    /// The host of `public_url`, if there is one.
    public_host: Option<String>,
    on_loopback: bool,
    origins: Vec<Origin>,
    trusted_proxies: Vec<IpNet>,
    countries: Countries,
}

impl Site {
    pub fn new(listening_on: SocketAddr, settings: &Settings) -> anyhow::Result<Self> {
        let public_url = settings.public_url.as_ref();
        Ok(Self {
            url: public_url.map_or_else(
                || format!("http://{listening_on}"),
                |url| url.as_str().trim_end_matches('/').into(),
            ),
            public_host: public_url.and_then(Url::host_str).map(str::to_owned),
            on_loopback: listening_on.ip().is_loopback(),
            origins: public_url.into_iter().chain(&settings.allowed_origins).map(Url::origin).collect(),
            trusted_proxies: settings.trusted_proxies.clone(),
            countries: Countries::new(settings)?,
        })
    }

    /// The server's own URL, without a trailing slash.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The same as the client knows it: on loopback, `localhost` and `127.0.0.1` are both right.
    pub fn url_for(&self, request: &HttpRequest) -> String {
        match authority(request.head()) {
            Some(authority) if self.public_host.is_none() => format!("http://{authority}"),
            _ => self.url.clone(),
        }
    }

    /// Whether `url` is on this server, by any of its names.
    pub fn is_own(&self, url: &Url) -> bool {
        let Ok(own) = Url::parse(&self.url) else { return false };
        let is_alias = self.public_host.is_none() && url.host_str().is_some_and(|host| self.is_local(host));
        url.origin() == own.origin() || is_alias && (url.scheme(), url.port()) == (own.scheme(), own.port())
    }

    /// Refuses what a browser sends for another site, directly or through a rebound DNS name.
    pub fn check(&self, request: &RequestHead, for_any_origin: bool) -> Result<()> {
        let is_ours = |host: &str| {
            self.is_local(host) || self.public_host.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(host))
        };
        if !authority(request).and_then(host_of).is_some_and(is_ours) {
            return Err(Error::Forbidden(
                "This server does not answer to that Host. Its name is set by `public_url`.".into(),
            ));
        }
        let Some(origin) = request.headers.get(header::ORIGIN).filter(|_| !for_any_origin) else {
            return Ok(());
        };
        match origin.to_str().ok().and_then(|origin| Url::parse(origin).ok()) {
            Some(url) if self.origins.contains(&url.origin()) => Ok(()),
            Some(url)
                if self.public_host.is_none() && url.host_str().is_some_and(|host| self.is_local(host)) =>
            {
                Ok(())
            }
            _ => Err(Error::Forbidden(
                "This Origin is not allowed. An admin can add it to `allowed_origins`.".into(),
            )),
        }
    }

    fn is_local(&self, host: &str) -> bool {
        let address = host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>();
        self.on_loopback
            && (host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback()))
    }

    pub fn knows_countries(&self) -> bool {
        self.countries.has_source()
    }

    pub fn country(&self, request: &HttpRequest) -> Option<String> {
        let is_from_proxy = request.peer_addr().is_some_and(|peer| self.is_proxy(&peer.ip().to_canonical()));
        self.countries.of(request, is_from_proxy, self.client_ip(request))
    }

    fn is_proxy(&self, address: &IpAddr) -> bool {
        self.trusted_proxies.iter().any(|proxy| proxy.contains(address))
    }

    /// The nearest address that is not a trusted proxy. Whatever lies beyond it, the client could have made up.
    pub fn client_ip(&self, request: &HttpRequest) -> Option<IpAddr> {
        let mut client = request.peer_addr()?.ip().to_canonical();

        if self.is_proxy(&client) {
            let lines: Vec<_> = request.headers().get_all(header::X_FORWARDED_FOR).collect();
            let hops = lines.iter().rev().flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
            for hop in hops.map_while(address_of) {
                client = hop.to_canonical();
                if !self.is_proxy(&client) {
                    break;
                }
            }
        }
        Some(client)
    }
}

/// Some proxies, such as Azure's, add the client's port.
fn address_of(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.trim_matches(['[', ']']).parse().or_else(|_| hop.parse().map(|both: SocketAddr| both.ip())).ok()
}

fn authority(request: &RequestHead) -> Option<&str> {
    let of_http2 = || request.uri.authority().map(|authority| authority.as_str());
    request.headers.get(header::HOST).map_or_else(of_http2, |host| host.to_str().ok())
}

/// None if anything but a port follows the host.
fn host_of(authority: &str) -> Option<&str> {
    match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => port.parse::<u16>().is_ok().then_some(host),
        _ => Some(authority),
    }
}
