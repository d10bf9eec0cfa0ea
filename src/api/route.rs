//! One operation of the REST API. None can be declared without saying who may use it.

use std::any::TypeId;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use http::{Method, StatusCode};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

use super::Api;
use super::input::{Input, InputSchemas, RawInput};
use super::reply::{Answer, Reply};
use crate::app::App;
use crate::error::{Error, Result};
use crate::identity::{Caller, Permission};
use crate::sources::platform::Exposure;
use crate::store::entries::Author;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Public,
    /// Anyone whose token is good for the API.
    SignedIn,
    Needs(Permission),
    /// For what would let its holder take every other permission.
    Admin,
    InstanceAdmin,
}

impl From<Permission> for Access {
    fn from(permission: Permission) -> Self {
        Self::Needs(permission)
    }
}

/// What a handler is given besides its input.
pub(super) struct Context {
    pub api: Arc<Api>,
    pub app: Arc<App>,
    /// None only on a public route.
    pub caller: Option<Caller>,
    /// The path's `{id}`, or empty.
    pub id: String,
}

impl Context {
    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().ok_or_else(|| Error::Unauthenticated("This needs a token.".into()))
    }

    pub fn author(&self) -> Result<Author> {
        Ok(self.caller()?.principal.author())
    }
}

/// What a deletion returns. The client gets 204; the Activity gets the name, which is nowhere else by then.
#[derive(Serialize, JsonSchema)]
pub(super) struct Deleted {
    pub name: String,
    pub tenant: Option<String>,
}

impl Deleted {
    pub fn named(name: String) -> Self {
        Self { name, tenant: None }
    }

    pub fn of_tenant(name: String, tenant: String) -> Self {
        Self { name, tenant: Some(tenant) }
    }
}

type Handler = dyn Fn(Context, &RawInput) -> Result<LocalBoxFuture<'static, Result<Reply>>> + Send + Sync;

pub(super) struct Route {
    pub method: Method,
    pub path: String,
    pub operation_id: String,
    pub summary: String,
    pub access: Access,
    pub exposure: Exposure,
    pub status: StatusCode,
    /// Whether each use goes on record as a change.
    pub is_change: bool,
    pub is_stream: bool,
    pub input_schemas: fn(&mut SchemaGenerator) -> InputSchemas,
    pub reply_content: fn(&mut SchemaGenerator) -> Value,
    pub handler: Box<Handler>,
}

impl Route {
    /// `request` is a method and a path, such as `GET /api/tools/{id}`. A handler that returns `()` or
    /// [`Deleted`] answers 204.
    pub fn new<I, O, F>(
        request: &str,
        operation_id: &str,
        access: impl Into<Access>,
        handler: fn(Context, I) -> F,
    ) -> Self
    where
        I: Input + 'static,
        O: Answer,
        F: Future<Output = Result<O>> + 'static,
    {
        let (method, path) = request.split_once(' ').expect("a route is a method and a path");
        Self {
            method: method.parse().expect("a route starts with a method"),
            path: path.to_owned(),
            operation_id: operation_id.to_owned(),
            summary: String::new(),
            access: access.into(),
            exposure: match method {
                _ if O::IS_STREAM => Exposure::Never,
                "GET" => Exposure::Offered,
                // Nearly any change can get an agent round a rule: a copy of a tool, a cleared scope, an import.
                _ => Exposure::OptIn,
            },
            is_stream: O::IS_STREAM,
            is_change: method != "GET",
            status: if [TypeId::of::<()>(), TypeId::of::<Deleted>()].contains(&TypeId::of::<O>()) {
                StatusCode::NO_CONTENT
            } else {
                StatusCode::OK
            },
            input_schemas: I::schemas,
            reply_content: O::content,
            handler: Box::new(move |context, raw| {
                let reply = handler(context, I::read(raw)?);
                Ok(Box::pin(async { reply.await?.into_reply() }))
            }),
        }
    }

    pub fn summary(self, summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// For a POST that only asks something, or that makes its own record.
    pub fn changes_nothing(self) -> Self {
        Self { is_change: false, ..self }
    }

    pub fn creates(self) -> Self {
        Self { status: StatusCode::CREATED, ..self }
    }

    /// With [`Exposure::Never`] the reply also stays out of the Activity, as it may be a credential.
    pub fn exposure(self, exposure: Exposure) -> Self {
        Self { exposure, ..self }
    }

    /// If `path` is this route's: its `{id}`, which is empty if the route has none.
    pub fn matches<'a>(&self, path: &'a str) -> Option<&'a str> {
        let Some((before, after)) = self.path.split_once("{id}") else {
            return (self.path == path).then_some("");
        };
        path.strip_prefix(before)?.strip_suffix(after).filter(|id| !id.is_empty() && !id.contains('/'))
    }
}
