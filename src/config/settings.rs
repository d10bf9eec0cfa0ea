//! The config file's top-level keys. They are read at start; flags override them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use url::Url;

use super::entries::SECTIONS;
use super::source::{ConfigError, Table};
use crate::activity::{ActivitySettings, StreamSettings, TraceSettings};
use crate::identity::oauth::OAuthSettings;
use crate::notifications::Smtp;
use crate::outbound::OutboundSettings;
use crate::store::{Retention, Secret};
use crate::web::LoadSettings;
use crate::workflows::offer::McpServerSettings;
use crate::workflows::runs::RunSettings;

const MIN_TOKEN_BYTES: usize = 16;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "listen")]
    #[schemars(with = "String")]
    pub listen: SocketAddr,
    /// The scheme and host that clients use. Required unless `listen` is on loopback.
    pub public_url: Option<Url>,
    pub data_dir: Option<PathBuf>,
    /// The default is one for each core.
    pub workers: Option<NonZeroU16>,
    /// Other sites whose pages may call this server.
    pub allowed_origins: Vec<Url>,
    /// Whose `X-Forwarded-For` is believed.
    #[serde(deserialize_with = "networks")]
    #[schemars(with = "Vec<String>", skip_serializing)]
    pub trusted_proxies: Vec<IpNet>,
    /// The header in which a trusted proxy names the client's country.
    pub country_header: Option<String>,
    /// A MaxMind database that has countries.
    pub geoip_file: Option<PathBuf>,
    /// Private networks that a URL may name even if no instance admin supplied it.
    #[serde(deserialize_with = "networks")]
    #[schemars(with = "Vec<String>", skip_serializing)]
    pub allowed_networks: Vec<IpNet>,
    /// How often resources are looked at for changes.
    pub sync_interval_seconds: NonZeroU32,
    pub smtp: Option<Smtp>,
    pub activities: ActivitySettings,
    pub oauth: OAuthSettings,
    pub runs: RunSettings,
    pub mcp_server: McpServerSettings,
    pub tls: Option<TlsSettings>,
    pub acme: Option<AcmeSettings>,
    pub outbound: OutboundSettings,
    pub load: LoadSettings,
    pub retention: Retention,
    pub metrics: MetricsSettings,
    pub traces: Option<TraceSettings>,
    pub activity_stream: Option<StreamSettings>,
}

/// HTTPS from PEM files, which are read again when they change.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TlsSettings {
    /// The server's certificate, followed by the rest of its chain.
    pub certificate_file: PathBuf,
    pub key_file: PathBuf,
}

/// HTTPS with a certificate for `public_url` that Toolgate orders and renews.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AcmeSettings {
    /// You agree to the authority's terms of service.
    pub accept_terms: bool,
    /// Where the authority may write to you.
    pub email: Option<String>,
    /// The default is Let's Encrypt.
    directory: Option<Url>,
}

impl AcmeSettings {
    pub fn directory(&self) -> &str {
        self.directory.as_ref().map_or(instant_acme::LetsEncrypt::Production.url(), Url::as_str)
    }
}

/// Who may read `/metrics`, besides instance admins.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MetricsSettings {
    /// A bearer token that is good for nothing else.
    pub token: Option<Secret>,
    pub public: bool,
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
            tls: None,
            acme: None,
            outbound: OutboundSettings::default(),
            load: LoadSettings::default(),
            retention: Retention::default(),
            metrics: MetricsSettings::default(),
            traces: None,
            activity_stream: None,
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
        if settings.metrics.token.as_ref().is_some_and(|token| token.expose().len() < MIN_TOKEN_BYTES) {
            return Err(
                root.error_at("metrics", format!("Give a `token` of at least {MIN_TOKEN_BYTES} characters."))
            );
        }
        if let Some((key, problem)) = settings.https_problem() {
            return Err(root.error_at(key, problem.into()));
        }
        let of_tls = settings.tls.iter_mut().flat_map(|tls| [&mut tls.certificate_file, &mut tls.key_file]);
        let others = [&mut settings.geoip_file, &mut settings.data_dir, &mut settings.outbound.ca_file];
        of_tls.chain(others.into_iter().flatten()).for_each(|path| *path = root.folder().join(&*path));
        Ok(settings)
    }

    fn https_problem(&self) -> Option<(&'static str, &'static str)> {
        let is_https = self.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
        let needs_url = "Set `public_url` to the https:// address that clients will use.";
        match (&self.tls, &self.acme) {
            (Some(_), Some(_)) => Some(("acme", "Give [tls] or [acme], not both.")),
            (Some(_), None) if !is_https => Some(("tls", needs_url)),
            (None, Some(_)) if !is_https => Some(("acme", needs_url)),
            (None, Some(acme)) if !acme.accept_terms => {
                Some(("acme", "Read the authority's terms of service, and set `accept_terms = true`."))
            }
            _ => None,
        }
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
