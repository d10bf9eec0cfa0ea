//! What every event says. `assets/hooks.d.ts` describes it to scripts' authors.

use std::collections::BTreeSet;
use std::net::IpAddr;

use serde::Serialize;

use crate::activity::Via;
use crate::catalog::{Resource, Tool};
use crate::identity::Caller;
use crate::json::Object;

#[derive(Serialize)]
pub(super) struct Event<'a, T> {
    #[serde(flatten)]
    about: T,
    user: User<'a>,
    tenant: &'a str,
    /// None unless a run makes the call.
    agent: Option<&'a str>,
    request: Request<'a>,
}

#[derive(Serialize)]
struct User<'a> {
    id: &'a str,
    name: &'a str,
    roles: &'a BTreeSet<String>,
    claims: &'a Object,
}

#[derive(Serialize)]
struct Request<'a> {
    ip: Option<IpAddr>,
    country: Option<&'a str>,
    via: Via,
    /// From the token, unlike the name that a client gives itself.
    client: Option<&'a str>,
}

impl<'a, T> Event<'a, T> {
    pub fn new(caller: &'a Caller, about: T) -> Self {
        let user = &*caller.principal;
        Self {
            about,
            user: User { id: &user.id, name: &user.name, roles: &user.roles, claims: &user.claims },
            tenant: &user.tenant,
            agent: user.acting.as_ref().map(|acting| acting.agent.as_str()),
            request: Request {
                ip: caller.ip,
                country: caller.country.as_deref(),
                via: caller.via,
                client: user.client_id.as_deref(),
            },
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolFacts<'a> {
    name: &'a str,
    resource: &'a str,
    method: Option<String>,
    read_only: bool,
}

impl<'a> ToolFacts<'a> {
    pub fn new(resource: &'a Resource, tool: &'a Tool) -> Self {
        Self {
            name: &tool.name,
            resource: &resource.name,
            method: tool.definition.operation.method().map(|method| method.to_string()),
            read_only: tool.definition.is_read_only(),
        }
    }
}
