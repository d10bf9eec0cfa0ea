//! Toolgate's own REST API as a resource. Its tools run in this process, with the caller's permissions.

use std::sync::OnceLock;

use futures_util::future::LocalBoxFuture;
use http::StatusCode;
use serde_json::Value;
use url::Url;

use super::link::error_body;
use super::{Failure, Output, openapi};
use crate::catalog::Discovery;
use crate::catalog::operation::HttpOperation;
use crate::error::{Error, Result};
use crate::identity::Caller;
use crate::json::Object;
use crate::outbound::Request;
use crate::store::text_enum;

text_enum! {
    /// Whether an API operation may become a tool.
    pub enum Exposure {
        Offered = "offered",
        /// It changes who may do what, so the resource's `include` must name it.
        OptIn = "opt-in",
        /// It decides approvals or makes credentials: an agent must not be able to approve itself.
        Never = "never",
    }
}

/// The REST API, which lives in a layer above this one.
pub trait OwnApi: Send + Sync {
    /// The OpenAPI document.
    fn description(&self) -> Value;

    fn exposure(&self, operation_id: &str) -> Exposure;

    /// Answers with a status and a body. `request` reaches that operation or none.
    fn call<'a>(
        &'a self,
        caller: &'a Caller,
        operation_id: &'a str,
        request: Request,
    ) -> LocalBoxFuture<'a, (StatusCode, String)>;
}

#[derive(Default)]
pub struct Platform(OnceLock<Box<dyn OwnApi>>);

impl Platform {
    pub fn attach(&self, api: impl OwnApi + 'static) {
        self.0.get_or_init(|| Box::new(api));
    }

    fn api(&self) -> Result<&dyn OwnApi> {
        self.0.get().map(Box::as_ref).ok_or_else(|| Error::Unavailable("The REST API is not running.".into()))
    }

    pub(super) fn discover(&self) -> Result<Discovery> {
        let api = self.api()?;
        let mut discovery = openapi::discover_in(api.description())?;
        discovery.tools.retain(|tool| api.exposure(&tool.name) != Exposure::Never);
        for tool in &mut discovery.tools {
            tool.opt_in = api.exposure(&tool.name) == Exposure::OptIn;
            tool.scope = None;
        }
        Ok(discovery)
    }

    pub(super) async fn call(
        &self,
        caller: &Caller,
        operation_id: &str,
        operation: &HttpOperation,
        arguments: &Object,
    ) -> Result<Output, Failure> {
        let nowhere = Url::parse("http://toolgate.invalid").expect("this is a URL");
        let request = openapi::build_request(&nowhere, operation, arguments)?;
        match self.api()?.call(caller, operation_id, request).await {
            (StatusCode::NO_CONTENT, _) => Ok(Output::Text(StatusCode::NO_CONTENT.to_string())),
            (status, body) if status.is_success() => Ok(Output::Text(body)),
            (status, body) => Err(Failure::upstream(format!("Toolgate answered {status}."))
                .with("status", status.as_u16())
                .with("body", error_body(&body))
                .fated(super::Fate::Answered)),
        }
    }
}
