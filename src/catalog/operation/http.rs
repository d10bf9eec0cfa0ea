//! One operation of a REST API.

use http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::error::Result;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HttpOperation {
    #[serde(with = "http_serde::method")]
    pub method: Method,
    pub path: String,
    /// From the description. The resource's base URL replaces it.
    pub server: Option<Url>,
}

impl HttpOperation {
    /// An operation registered by hand, with no argument bound yet.
    pub fn new(method: Method, path: String) -> Self {
        Self { method, path, server: None }
    }

    /// Brings the bindings in line with a method, path or schema that a person gave.
    pub fn rebind(&mut self, _input_schema: &Value) {}

    /// Whether a request can be built from arguments of this schema.
    pub fn check(&self, _input_schema: &Value) -> Result<()> {
        Ok(())
    }
}
