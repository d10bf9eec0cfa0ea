//! The config file's top-level keys. They are read at start; flags override them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use ipnet::IpNet;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::Url;

use super::entries::SECTIONS;
use super::source::{ConfigError, Table};
use crate::activity::ActivitySettings;
use crate::identity::oauth::OAuthSettings;
use crate::notifications::Smtp;
use crate::workflows::offer::McpServerSettings;
use crate::workflows::runs::RunSettings;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "listen")]
    pub listen: SocketAddr,
    pub public_url: Option<Url>,
    pub data_dir: Option<PathBuf>,
    /// The default is one for each core.
    pub workers: Option<NonZeroU16>,
    /// Other sites whose pages may call this server.
    pub allowed_origins: Vec<Url>,
    /// Whose `X-Forwarded-For` is believed.
    #[serde(deserialize_with = "networks")]
    pub trusted_proxies: Vec<IpNet>,
    /// The header in which a trusted proxy names the client's country.
    pub country_header: Option<String>,
    /// A MaxMind database that has countries.
    pub geoip_file: Option<PathBuf>,
    /// Private networks that a URL may name even if no instance admin supplied it.
    #[serde(deserialize_with = "networks")]
    pub allowed_networks: Vec<IpNet>,
    /// How often resources are looked at for changes.
    pub sync_interval_seconds: NonZeroU32,
    pub smtp: Option<Smtp>,
    pub activities: ActivitySettings,
    pub oauth: OAuthSettings,
    pub runs: RunSettings,
    pub mcp_server: McpServerSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            public_url: None,
            data_dir: None,
            workers: None,
            allowed_origins: Vec::new(),
            trusted_proxies: Vec::new(),
            country_header: None,
            geoip_file: None,
            allowed_networks: Vec::new(),
            sync_interval_seconds: const { NonZeroU32::new(300).unwrap() },
            smtp: None,
            activities: ActivitySettings::default(),
            oauth: OAuthSettings::default(),
            runs: RunSettings::default(),
            mcp_server: McpServerSettings::default(),
        }
    }
}

impl Settings {
    pub(super) fn from_table(root: Table<'_>) -> Result<Self, ConfigError> {
        let mut settings: Self = root.read(&SECTIONS.map(|(key, _)| key))?;
        let is_site = |url: &Url| url.as_str().trim_end_matches('/') == url.origin().ascii_serialization();
        let advice = "Give a scheme and a host, with no path, such as \"https://tools.example.com\".";
        if !settings.public_url.iter().all(is_site) {
            return Err(root.error_at("public_url", advice.into()));
        }
        if !settings.allowed_origins.iter().all(is_site) {
            return Err(root.error_at("allowed_origins", advice.into()));
        }
        if settings.country_header.is_some() && settings.trusted_proxies.is_empty() {
            return Err(
                root.error_at("country_header", "Name the proxy that sets it in `trusted_proxies`.".into())
            );
        }
        settings.geoip_file = settings.geoip_file.map(|file| root.folder().join(file));
        settings.data_dir = settings.data_dir.map(|dir| root.folder().join(dir));
        Ok(settings)
    }

    /// Checks the settings as they stand after flags have overridden them.
    pub fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.listen.ip().is_loopback() || self.public_url.is_some(),
            "to listen on {}, which is not loopback, set `public_url` to the address that clients will use",
            self.listen
        );
        Ok(())
    }
}

/// Takes a name too, such as `localhost:8080`, and prefers its IPv4 address.
pub fn parse_listen(text: &str) -> Result<SocketAddr, String> {
    let address = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    address.ok_or_else(|| "Give an address and a port, such as \"127.0.0.1:8080\".".into())
}

fn listen<'de, D: Deserializer<'de>>(input: D) -> Result<SocketAddr, D::Error> {
    parse_listen(&String::deserialize(input)?).map_err(D::Error::custom)
}

fn networks<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<IpNet>, D::Error> {
    let parse = |text: &String| {
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map_err(|_| {
            D::Error::custom(format!("\"{text}\" is not an address or a network, such as \"10.0.0.0/8\"."))
        })
    };
    Vec::<String>::deserialize(input)?.iter().map(parse).collect()
}
