//! A resource as people declare it, in the config file or through the API.

use std::collections::BTreeMap;
use std::path::PathBuf;

use http::HeaderMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{ClientAuth, Definition, Pattern, names, resource_auth, tools};
use crate::error::{Error, Result};
use crate::json::Object;
use crate::outbound::parse_url;
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Db, Secret, text_enum};

const MAX_TIMEOUT_SECONDS: u32 = 3600;

text_enum! {
    #[derive(Default)]
    pub enum Kind {
        OpenApi = "openapi",
        Graphql = "graphql",
        #[default]
        Mcp = "mcp",
        /// Toolgate's own REST API.
        Platform = "platform",
    }
}

text_enum! {
    pub enum Auth {
        /// Only the resource's `headers`, if it has any.
        None = "none",
        /// A short-lived token for this resource and the calling user.
        Exchange = "exchange",
        /// One token for everyone, from an outside authorization server.
        ClientCredentials = "client_credentials",
        /// Each person connects their own account.
        UserOauth = "user_oauth",
    }
}

text_enum! {
    #[derive(Default)]
    pub enum Status {
        #[default]
        Active = "Active",
        Inactive = "Inactive",
        Deleted = "Deleted",
    }
}

text_enum! {
    #[derive(Default)]
    pub enum SyncMode {
        /// A change that Toolgate notices waits for an admin.
        #[default]
        Review = "review",
        /// Tools follow the upstream.
        Auto = "auto",
    }
}

/// An API that Toolgate can call.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Resource", extend("required" = ["name"]))]
pub struct ResourceSpec {
    pub name: String,
    pub description: String,
    pub kind: Kind,
    pub status: Status,
    /// Where calls go. For an OpenAPI resource it replaces the description's servers.
    #[serde(alias = "base_url")]
    pub base_url: Option<String>,
    /// Follows the base URL, such as `/mcp`.
    pub path: Option<String>,
    /// The URL of the API's description. In the config file, also a file.
    pub spec: Option<String>,
    /// GraphQL operation documents that become tools too, named like `spec`.
    pub operations: Vec<String>,
    /// Starts each tool's name. The default is the resource's name; empty means none.
    pub prefix: Option<String>,
    pub auth: Option<Auth>,
    /// Sent with every call. Stored sealed, and never returned.
    #[serde(skip_serializing)]
    pub headers: BTreeMap<String, Secret>,
    /// Added to every call's query, for an API that takes its key there. Stored sealed, and never returned.
    #[serde(skip_serializing)]
    pub query: BTreeMap<String, Secret>,
    /// The `aud` of its tokens, in place of its URL. For instance admins only. Its status shows the one in force.
    pub audience: Option<String>,
    /// The outside authorization server that its tokens come from. The endpoints are discovered.
    pub issuer: Option<String>,
    /// Where people sign in, at a server that has no metadata.
    #[serde(alias = "authorization_url")]
    pub authorization_url: Option<String>,
    /// Where tokens come from, at a server that has no metadata.
    #[serde(alias = "token_url")]
    pub token_url: Option<String>,
    /// Who Toolgate is at that server.
    #[serde(alias = "client_id")]
    pub client_id: Option<String>,
    /// Stored sealed, and never returned.
    #[serde(alias = "client_secret", skip_serializing)]
    pub client_secret: Option<Secret>,
    /// The default follows the server's metadata, and without any is `client_secret_post`.
    #[serde(alias = "client_auth")]
    pub client_auth: Option<ClientAuth>,
    /// What Toolgate's own client asks for, or with `user_oauth` what people are asked to grant.
    pub scopes: Vec<String>,
    /// More parameters for that server, such as `audience`. An empty `resource` leaves that one out.
    #[serde(alias = "oauth_parameters")]
    pub oauth_parameters: BTreeMap<String, String>,
    /// Offers only the operations that change nothing.
    #[serde(alias = "read_only")]
    pub read_only: bool,
    /// Offers only the operations with these names, with or without the prefix.
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
    #[serde(alias = "requires_dpop")]
    pub requires_dpop: bool,
    /// What its tools return, such as `pii`.
    pub labels: Vec<String>,
    pub sync: SyncMode,
    /// How long a call may take. The default is 60.
    #[serde(alias = "timeout_seconds")]
    pub timeout_seconds: Option<u32>,
    /// The program of a stdio MCP server. Config file only.
    pub command: Option<String>,
    /// Its arguments, stored sealed since they often hold a key.
    #[serde(skip_serializing)]
    pub args: Vec<Secret>,
    /// Its environment, stored sealed.
    #[serde(skip_serializing)]
    pub env: BTreeMap<String, Secret>,
    /// Its working directory. The default is the config file's folder.
    pub cwd: Option<PathBuf>,
}

impl ResourceSpec {
    pub fn prefix(&self) -> String {
        self.prefix.clone().unwrap_or_else(|| names::default_prefix(&self.name))
    }

    pub fn auth(&self) -> Auth {
        self.auth.or_else(|| self.implied_auth()).unwrap_or(Auth::None)
    }

    fn implied_auth(&self) -> Option<Auth> {
        if !self.headers.is_empty()
            || !self.query.is_empty()
            || self.command.is_some()
            || self.kind == Kind::Platform
        {
            return Some(Auth::None);
        }
        (self.kind == Kind::Mcp).then_some(Auth::Exchange)
    }

    /// What `include` and `exclude` may call an operation whose tool was imported as `tool_name`.
    pub(super) fn operation_names(&self, definition: &Definition, tool_name: &str) -> [String; 3] {
        [definition.name.clone(), tool_name.to_owned(), names::uncut(&self.prefix(), definition)]
    }

    /// Whether this may be a tool. `read_only` binds all tools; `include` and `exclude` choose among `imported` ones.
    pub(super) fn selects(&self, definition: &Definition, tool_name: &str, imported: bool) -> bool {
        let names = std::cell::LazyCell::new(|| self.operation_names(definition, tool_name));
        let any = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches_any(&*names));
        let included = if definition.opt_in {
            self.include.iter().any(|pattern| names.iter().any(|name| name == pattern.as_str()))
        } else {
            self.include.is_empty() || any(&self.include)
        };
        (!imported || (included && !any(&self.exclude))) && (!self.read_only || definition.is_read_only())
    }

    /// The base URL with the path after it.
    pub(super) fn endpoint(&self) -> Result<Option<Url>> {
        let Some(base_url) = &self.base_url else { return Ok(None) };
        let mut url = parse_url("baseUrl", base_url)?;
        if let Some(path) = self.path.as_deref().filter(|path| !path.is_empty()) {
            url.set_path(&format!("{}/{}", url.path().trim_end_matches('/'), path.trim_start_matches('/')));
        }
        Ok(Some(url))
    }

    pub(super) fn header_map(&self) -> Result<HeaderMap> {
        crate::outbound::secret_headers(&self.headers)
    }

    fn check_location(&self) -> Result<()> {
        let endpoint = self.endpoint()?;
        let problem = match (self.kind, &self.command, endpoint) {
            (Kind::Mcp, None, None) => {
                ("baseUrl", "An MCP resource needs a base URL, or a `command` to run.")
            }
            (Kind::Mcp, Some(_), Some(_)) => ("command", "Give either a base URL or a `command`, not both."),
            (Kind::Mcp, ..) if self.spec.is_some() => {
                ("spec", "An MCP server has no `spec`. Set `kind` to \"openapi\" or \"graphql\".")
            }
            (Kind::Mcp, ..) => return Ok(()),
            (_, Some(_), _) => ("command", "Only an MCP resource has a `command`."),
            (Kind::Graphql, _, None) => ("baseUrl", "A GraphQL resource needs a base URL: its endpoint."),
            (Kind::Platform, _, Some(_)) => {
                ("baseUrl", "A platform resource is Toolgate itself, and has no URL.")
            }
            _ => return Ok(()),
        };
        Err(Error::field(problem.0, problem.1))
    }

    fn check_no_key_in_urls(&self) -> Result<()> {
        for (field, text) in [("baseUrl", &self.base_url), ("spec", &self.spec)] {
            let url = text.as_deref().and_then(|text| Url::parse(text).ok());
            if let Some((name, _)) = url
                .iter()
                .flat_map(Url::query_pairs)
                .find(|(name, _)| super::resource::names_a_credential(name))
            {
                return Err(Error::field(
                    field,
                    format!("A URL is not kept secret. Move \"{name}\" from it to `query`."),
                ));
            }
        }
        Ok(())
    }

    /// Whoever could name a file or a command through the API could read or run anything on the server.
    fn check_nothing_local(&self) -> Result<()> {
        if self.command.is_some() || self.cwd.is_some() || !self.args.is_empty() || !self.env.is_empty() {
            return Err(Error::field("command", "A command can be named in the config file only."));
        }
        self.spec.iter().try_for_each(|spec| parse_url("spec", spec).map(drop))?;
        self.operations.iter().try_for_each(|document| parse_url("operations", document).map(drop))
    }
}

impl Entry for ResourceSpec {
    const NOUN: &str = "resource";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, author: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        if *author != Author::ConfigFile {
            self.check_nothing_local()?;
        }
        self.check_location()?;
        self.check_no_key_in_urls()?;
        self.header_map()?;
        names::check_prefix(self.prefix.as_deref().unwrap_or_default())?;
        if self.auth.is_none() && self.implied_auth().is_none() {
            return Err(Error::field(
                "auth",
                format!("Say how Toolgate signs in to this API. {}", Auth::CHOICES),
            ));
        }
        self.check_auth()?;
        if self.status == Status::Deleted {
            return Err(Error::field("status", "A resource is Active or Inactive until it is deleted."));
        }
        if self.timeout_seconds.is_some_and(|seconds| !(1..=MAX_TIMEOUT_SECONDS).contains(&seconds)) {
            return Err(Error::field(
                "timeoutSeconds",
                format!("A timeout is 1 to {MAX_TIMEOUT_SECONDS} seconds."),
            ));
        }
        Ok(())
    }

    /// So that losing its headers does not change how it signs in, and a new name does not rename its tools.
    fn settle(&mut self) {
        self.auth = self.auth.or_else(|| self.implied_auth());
        self.prefix = Some(self.prefix());
    }

    fn secrets(&self) -> Object {
        let map = |secrets: &BTreeMap<String, Secret>| -> Value {
            secrets.iter().map(|(name, value)| (name.as_str(), value.expose())).collect()
        };
        let args = self.args.iter().map(Secret::expose).collect();
        Object::from_iter([
            ("headers".into(), map(&self.headers)),
            ("query".into(), map(&self.query)),
            ("env".into(), map(&self.env)),
            ("args".into(), args),
            ("clientSecret".into(), self.client_secret.as_ref().map(Secret::expose).into()),
        ])
    }

    fn destinations(&self) -> Vec<String> {
        // With what each is for: calls go elsewhere when the base URL is dropped, whatever `spec` names.
        let documents = self.spec.iter().chain(&self.operations).map(|url| ("documents", url));
        let urls = self.base_url.iter().map(|url| ("calls", url)).chain(documents);
        let describe = |(purpose, url): (&str, &String)| {
            Some(format!("{purpose} {}", Url::parse(url).ok()?.origin().ascii_serialization()))
        };
        let mut origins: Vec<String> = urls.filter_map(describe).collect();
        origins.dedup();
        origins.extend(self.token_destinations());
        origins
    }

    fn saved(db: &Db<'_>, resource: &Stored<Self>, previous: Option<&Self>) -> Result<()> {
        resource_auth::saved(db, resource)?;
        match previous {
            Some(previous) if previous.kind != resource.kind && !resource.declared => {
                Err(Error::field("kind", "A resource keeps its kind. Register another instead."))
            }
            Some(previous) => tools::rename_all(db, resource, previous),
            None => Ok(()),
        }
    }
}

impl Auth {
    pub const CHOICES: &str = "Set `auth` to \"none\" (send nothing, or a fixed key from `headers`), \"exchange\" (a \
        token that Toolgate issues for each user, which the API must trust), \"client_credentials\" (one token from \
        the API's own authorization server) or \"user_oauth\" (each person connects their own account).";
}
