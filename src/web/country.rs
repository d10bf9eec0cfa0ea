//! Which country a request comes from: by a trusted proxy's header, or by a MaxMind database.

use std::net::IpAddr;

use actix_web::HttpRequest;
use anyhow::Context;
use maxminddb::{Reader, geoip2};

use crate::config::Settings;

pub(super) struct Countries {
    header: Option<String>,
    database: Option<Reader<Vec<u8>>>,
}

impl Countries {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let open = |path: &std::path::PathBuf| {
            Reader::open_readfile(path)
                .with_context(|| format!("cannot read `geoip_file`, {}", path.display()))
        };
        Ok(Self {
            header: settings.country_header.clone(),
            database: settings.geoip_file.as_ref().map(open).transpose()?,
        })
    }

    pub fn has_source(&self) -> bool {
        self.header.is_some() || self.database.is_some()
    }

    /// Two capital letters. Empty if the database has no country for `ip`, and None if nothing can tell.
    pub fn of(&self, request: &HttpRequest, is_from_proxy: bool, ip: Option<IpAddr>) -> Option<String> {
        let header = self
            .header
            .as_ref()
            .filter(|_| is_from_proxy)
            .and_then(|name| request.headers().get(name)?.to_str().ok());
        if let Some(code) = header.filter(|code| code.len() == 2) {
            return Some(code.to_ascii_uppercase());
        }
        let found = self.database.as_ref()?.lookup(ip?).ok()?.decode::<geoip2::Country<'_>>().ok()?;
        Some(found.and_then(|record| record.country.iso_code).unwrap_or_default().to_owned())
    }
}
