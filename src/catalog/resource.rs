//! A resource made ready for calls.

use std::time::Duration;

use http::HeaderMap;
use url::Url;

use super::{Kind, ResourceSpec, Telltale};
use crate::error::Result;
use crate::outbound::Reach;
use crate::store::entries::{Author, Stored};
use crate::store::{Db, new_id, tenants};
use crate::time::Timestamp;

const DEFAULT_TIMEOUT_SECONDS: u32 = 60;
/// What tells a credential from a header such as `Notion-Version`, whose value replies may rightly hold.
const CREDENTIAL_WORDS: [&str; 9] =
    ["auth", "key", "token", "secret", "pass", "cookie", "credential", "session", "sign"];

pub struct Resource {
    entry: Stored<ResourceSpec>,
    /// The base URL with the path after it.
    pub endpoint: Option<Url>,
    pub header_map: HeaderMap,
    /// Its prefix, and those that it has had.
    pub(super) prefixes: Vec<String>,
    /// The secrets among its headers and environment, as they would show in a reply.
    pub credentials: Vec<Telltale>,
}

impl std::ops::Deref for Resource {
    type Target = Stored<ResourceSpec>;

    fn deref(&self) -> &Self::Target {
        &self.entry
    }
}

impl Resource {
    pub fn new(entry: Stored<ResourceSpec>) -> Result<Self> {
        Ok(Self {
            endpoint: entry.endpoint()?,
            header_map: entry.header_map()?,
            prefixes: vec![entry.prefix()],
            credentials: credentials(&entry),
            entry,
        })
    }

    pub(super) fn load(db: &Db<'_>, entry: Stored<ResourceSpec>) -> Result<Self> {
        let mut resource = Self::new(entry)?;
        resource.prefixes.extend(super::tools::former_prefixes(db, &resource.id)?);
        Ok(resource)
    }

    /// A resource that is stored nowhere, for looking at its tools. It reaches what one of `author`'s would.
    pub fn unsaved(spec: ResourceSpec, author: &Author) -> Result<Self> {
        Self::unstored(spec, new_id(), author.tenant(None)?, author)
    }

    /// For tools that Toolgate answers itself.
    pub(super) fn built_in(name: &str, tenant: &str) -> Result<Self> {
        let (name, prefix) = (name.into(), Some(String::new()));
        let spec = ResourceSpec { name, prefix, kind: Kind::Platform, ..ResourceSpec::default() };
        Self::unstored(spec, String::new(), tenant, &Author::ConfigFile)
    }

    fn unstored(spec: ResourceSpec, id: String, tenant: &str, author: &Author) -> Result<Self> {
        Self::new(Stored {
            id,
            tenant: tenant.into(),
            former_names: Vec::new(),
            value: spec,
            declared: *author == Author::ConfigFile,
            version: 0,
            created_at: Timestamp::now(),
            updated_at: Timestamp::now(),
            trusted: author.is_trusted(),
        })
    }

    /// Whether it is `tenant`'s own, or shared.
    pub fn is_listed_in(&self, tenant: &str) -> bool {
        tenants::reaches(&self.tenant, tenant)
    }

    /// Whether an entry of `tenant` can ever apply to it.
    pub fn meets(&self, tenant: &str) -> bool {
        tenant == tenants::SHARED || self.is_listed_in(tenant)
    }

    pub fn reach(&self) -> Reach {
        Reach::of(self.trusted)
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).into())
    }
}

fn credentials(spec: &ResourceSpec) -> Vec<Telltale> {
    let values =
        spec.headers.iter().chain(&spec.env).filter(|(name, _)| names_a_credential(name)).chain(&spec.query);
    // The last word, so that `Bearer abc` is recognised without its scheme.
    let words = values.filter_map(|(_, value)| value.expose().split_whitespace().next_back());
    words.flat_map(Telltale::all_of).collect()
}

pub fn names_a_credential(name: &str) -> bool {
    CREDENTIAL_WORDS.iter().any(|word| name.to_ascii_lowercase().contains(word))
}
