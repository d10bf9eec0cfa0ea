//! The config file's `[outbound]` table.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::store::Secret;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OutboundSettings {
    /// Such as `http://user:password@proxy.internal:3128`. The default comes from HTTPS_PROXY and HTTP_PROXY.
    pub proxy: Option<Secret>,
    /// Domains and networks that are reached directly. The default is loopback, and what NO_PROXY names.
    pub no_proxy: Option<Vec<String>>,
    /// The proxy itself refuses private addresses, so URLs from people other than instance admins may use it too.
    pub proxy_is_guarded: bool,
    /// PEM certificates of authorities to trust, besides the system's.
    pub ca_file: Option<PathBuf>,
}
