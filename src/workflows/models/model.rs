//! A configured LLM or embedding endpoint, with the sensitivity labels that it may see.

use std::collections::BTreeMap;

use http::{HeaderMap, HeaderName, HeaderValue};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::Labels;
use crate::error::{Error, Result};
use crate::json::Object;
use crate::outbound::parse_url;
use crate::store::entries::{self, Author, Entry};
use crate::store::{Secret, text_enum};
use crate::workflows::usage::{Cost, Usage};

/// Fewer than prose has, since much of what models are sent here is JSON.
pub const BYTES_PER_TOKEN: usize = 3;
const MIN_WINDOW: u32 = 128;
const DEFAULT_MAX_OUTPUT_TOKENS: u32 = 8192;
const MAX_TIMEOUT_SECONDS: u32 = 3600;
const MAX_RETRIES: u32 = 10;
const MAX_PRICE: f64 = 1e6;
/// What `options` cannot set, since the loop and the usage limits depend on it.
const OWN_FIELDS: [&str; 9] =
    ["model", "messages", "system", "tools", "input", "stream", "n", "max_tokens", "max_completion_tokens"];

text_enum! {
    pub enum Provider {
        /// Any OpenAI-compatible server.
        OpenAi = "openai",
        Anthropic = "anthropic",
    }
}

text_enum! {
    pub enum ModelKind {
        Chat = "chat",
        Embedding = "embedding",
    }
}

text_enum! {
    pub enum Dialect {
        /// OpenAI's and Azure's own servers.
        OpenAi = "openai",
        Gemini = "gemini",
        /// Any other, such as Ollama, vLLM and llama.cpp.
        Generic = "generic",
    }
}

/// An LLM or embedding endpoint.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name", "model"]))]
pub struct Model {
    pub name: String,
    pub description: String,
    pub kind: ModelKind,
    pub provider: Provider,
    /// Such as `http://127.0.0.1:11434/v1`. The default is the provider's own.
    #[serde(alias = "base_url")]
    pub base_url: Option<String>,
    /// What the server calls it.
    pub model: String,
    /// Stored sealed, and never returned.
    #[serde(alias = "api_key", skip_serializing)]
    pub api_key: Option<Secret>,
    /// Added to every request. Stored sealed, and never returned.
    #[serde(skip_serializing)]
    pub headers: BTreeMap<String, Secret>,
    /// The sensitivity labels of the data that it may see, or `*` for all.
    #[serde(alias = "allowed_labels")]
    pub allowed_labels: Vec<String>,
    /// Whether to use it where no model of its kind is named, if there are several.
    pub default: bool,
    /// The name of the model to ask when this one fails.
    pub fallback: Option<String>,
    /// In tokens, input and output together.
    #[serde(alias = "context_window")]
    pub context_window: u32,
    /// For one reply. The default is 8192, or a quarter of the window if that is less.
    #[serde(alias = "max_output_tokens")]
    pub max_output_tokens: Option<u32>,
    /// Per million tokens.
    #[serde(alias = "input_price")]
    pub input_price: f64,
    /// Per million tokens read from the provider's cache. The default is the input price.
    #[serde(alias = "cached_input_price")]
    pub cached_input_price: Option<f64>,
    /// Per million tokens.
    #[serde(alias = "output_price")]
    pub output_price: f64,
    /// How long the server may be silent.
    #[serde(alias = "timeout_seconds")]
    pub timeout_seconds: u32,
    #[serde(alias = "max_retries")]
    pub max_retries: u32,
    /// Which kind of OpenAI-compatible server it is. The default follows from the base URL.
    pub dialect: Option<Dialect>,
    /// Runs a tool call that the server left in the reply's text.
    #[serde(alias = "calls_in_text")]
    pub calls_in_text: bool,
    /// More fields for each request's body, such as `temperature`.
    pub options: Object,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            kind: ModelKind::Chat,
            provider: Provider::OpenAi,
            base_url: None,
            model: String::new(),
            api_key: None,
            headers: BTreeMap::new(),
            allowed_labels: Vec::new(),
            default: false,
            fallback: None,
            context_window: 128_000,
            max_output_tokens: None,
            input_price: 0.0,
            cached_input_price: None,
            output_price: 0.0,
            timeout_seconds: 300,
            max_retries: 3,
            dialect: None,
            calls_in_text: false,
            options: Object::new(),
        }
    }
}

impl Model {
    /// Those of `labels` that it may not see.
    pub fn uncleared<'a>(&self, labels: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
        let allows = |label: &str| {
            self.allowed_labels.iter().any(|allowed| allowed == "*" || unicase::eq(allowed.as_str(), label))
        };
        labels.into_iter().map(String::as_str).filter(|label| !allows(label)).collect()
    }

    pub fn check_cleared(&self, labels: &Labels) -> Result<()> {
        match self.uncleared(labels).join(", ") {
            uncleared if uncleared.is_empty() => Ok(()),
            uncleared => Err(Error::Forbidden(format!(
                "The model \"{}\" is not cleared for data labelled {uncleared}. Add that to its \
                 `allowed_labels`, or use another model.",
                self.name
            ))),
        }
    }

    /// About how much text fits in one request, with room left for the reply.
    pub fn input_bytes(&self) -> usize {
        self.context_window.saturating_sub(self.output_tokens()) as usize * BYTES_PER_TOKEN
    }

    pub(super) fn output_tokens(&self) -> u32 {
        match self.kind {
            ModelKind::Embedding => 0,
            ModelKind::Chat => {
                self.max_output_tokens.unwrap_or(DEFAULT_MAX_OUTPUT_TOKENS.min(self.context_window / 4))
            }
        }
    }

    /// One request's usage. `cached` tokens are among those of `input`.
    pub fn price(&self, input: u32, cached: u32, output: u32) -> Usage {
        let cached = cached.min(input);
        let cost = Cost::of(input - cached, self.input_price)
            + Cost::of(cached, self.cached_input_price.unwrap_or(self.input_price))
            + Cost::of(output, self.output_price);
        Usage { requests: 1, input_tokens: input.into(), output_tokens: output.into(), cost }
    }

    pub(super) fn base_url(&self) -> Result<Url> {
        let own = match self.provider {
            Provider::OpenAi => "https://api.openai.com/v1",
            Provider::Anthropic => "https://api.anthropic.com/v1",
        };
        parse_url("baseUrl", self.base_url.as_deref().unwrap_or(own))
    }

    pub(super) fn dialect(&self) -> Dialect {
        let url = self.base_url().ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        self.dialect.unwrap_or(match host {
            _ if host.ends_with(".openai.com") || host.ends_with(".azure.com") => Dialect::OpenAi,
            _ if host.ends_with(".googleapis.com") || self.model.contains("gemini") => Dialect::Gemini,
            _ => Dialect::Generic,
        })
    }

    pub(super) fn key(&self) -> Option<&str> {
        self.api_key.as_ref().map(|key| key.expose().trim()).filter(|key| !key.is_empty())
    }

    pub(super) fn header_map(&self) -> Result<HeaderMap> {
        let mut headers = crate::outbound::secret_headers(&self.headers)?;
        let Some(key) = self.key() else { return Ok(headers) };
        let is_azure = self.base_url()?.host_str().is_some_and(|host| host.ends_with(".azure.com"));
        let (name, value) = match self.provider {
            Provider::Anthropic => ("x-api-key", key.to_owned()),
            Provider::OpenAi if is_azure => ("api-key", key.to_owned()),
            Provider::OpenAi => ("authorization", format!("Bearer {key}")),
        };
        let mut value =
            HeaderValue::try_from(value).map_err(|_| Error::field("apiKey", "A key is one line of text."))?;
        value.set_sensitive(true);
        headers.insert(HeaderName::from_static(name), value);
        Ok(headers)
    }

    fn check_numbers(&self) -> Result<()> {
        let prices = [
            ("inputPrice", self.input_price),
            ("cachedInputPrice", self.cached_input_price.unwrap_or_default()),
            ("outputPrice", self.output_price),
        ];
        if let Some((field, _)) = prices.iter().find(|(_, price)| !(0.0..=MAX_PRICE).contains(price)) {
            return Err(Error::field(
                *field,
                format!("Give a price of 0 to {MAX_PRICE} per million tokens."),
            ));
        }
        if self.context_window < MIN_WINDOW {
            return Err(Error::field("contextWindow", format!("Give at least {MIN_WINDOW} tokens.")));
        }
        if self.max_output_tokens.is_some_and(|tokens| !(1..self.context_window).contains(&tokens)) {
            return Err(Error::field(
                "maxOutputTokens",
                "Give at least 1, and less than the context window.",
            ));
        }
        if !(1..=MAX_TIMEOUT_SECONDS).contains(&self.timeout_seconds) {
            return Err(Error::field("timeoutSeconds", format!("Give 1 to {MAX_TIMEOUT_SECONDS} seconds.")));
        }
        if self.max_retries > MAX_RETRIES {
            return Err(Error::field("maxRetries", format!("Give at most {MAX_RETRIES} retries.")));
        }
        Ok(())
    }
}

impl Entry for Model {
    const NOUN: &str = "model";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        if self.model.trim().is_empty() {
            return Err(Error::field("model", "Give the `model`: what the server calls it, such as qwen3."));
        }
        if self.base_url()?.query_pairs().any(|(name, _)| crate::catalog::names_a_credential(&name)) {
            return Err(Error::field("baseUrl", "A URL is not kept secret. Put the key in `api_key`."));
        }
        self.header_map()?;
        if self.kind == ModelKind::Embedding && self.provider == Provider::Anthropic {
            return Err(Error::field(
                "kind",
                "Anthropic has no embeddings. Use an OpenAI-compatible server.",
            ));
        }
        if self.fallback.as_ref() == Some(&self.name) {
            return Err(Error::field("fallback", "A model cannot be its own fallback."));
        }
        if self.fallback.is_some() && self.kind == ModelKind::Embedding {
            return Err(Error::field(
                "fallback",
                "Only chat models fall back: two models' vectors do not compare.",
            ));
        }
        if let Some(field) = OWN_FIELDS.iter().find(|field| self.options.contains_key(**field)) {
            return Err(Error::field("options", format!("Toolgate sets `{field}` itself. Take it out.")));
        }
        self.check_numbers()
    }

    fn secrets(&self) -> Object {
        let headers: Value =
            self.headers.iter().map(|(name, value)| (name.as_str(), value.expose())).collect();
        Object::from_iter([("apiKey".into(), self.key().into()), ("headers".into(), headers)])
    }

    fn destinations(&self) -> Vec<String> {
        self.base_url().iter().map(|url| url.origin().ascii_serialization()).collect()
    }
}
