//! How each kind of resource is imported and called.

pub mod credentials;
mod documents;
mod failure;
pub mod graphql;
pub mod import;
mod link;
pub mod mcp;
pub mod openapi;
mod output;
mod pattern;
pub mod platform;
pub mod workflows;

use std::sync::Arc;

use self::credentials::{Credential, Credentials, Delegation, StepTokens, Subject, TokenRequest};
pub use self::documents::{Documents, MAX_DESCRIPTION_BYTES, Upload};
pub use self::failure::{Code, Failure, Fate};
pub use self::link::{Link, MAX_REPLY_BYTES};
pub use self::mcp::Peer;
pub use self::output::Output;
use self::workflows::{Frame, WorkflowCall};
use crate::catalog::operation::Operation;
use crate::catalog::{Auth, Discovery, Kind, Resource};
use crate::error::Result;
// The one import from a layer above: it is what keeps anything but the pipeline from forwarding a call.
use crate::gateway::{Action, Permit};
use crate::identity::Owner;
use crate::outbound::Outbound;

pub struct Sources {
    outbound: Outbound,
    /// None where there is no server, and so no token is sent.
    credentials: Option<Arc<Credentials>>,
    pub mcp: mcp::Upstreams,
    pub platform: platform::Platform,
    pub workflows: workflows::Workflows,
}

/// What a run's step adds to one of its calls.
pub struct StepTerms<'a> {
    pub tokens: &'a StepTokens,
    /// Those of all the step's tools on the call's resource.
    pub scopes: Vec<&'a str>,
    pub idempotency_key: Option<&'a str>,
    pub is_safe_to_repeat: bool,
}

impl Sources {
    pub fn new(outbound: Outbound, credentials: Option<Arc<Credentials>>) -> Self {
        Self {
            outbound,
            credentials,
            mcp: mcp::Upstreams::default(),
            platform: platform::Platform::default(),
            workflows: workflows::Workflows::default(),
        }
    }

    /// The way to a resource for Toolgate's own requests, such as for its description. Where people use their
    /// own accounts, it is that of `reader`. No token is fetched until one is to be sent.
    pub async fn own_link(&self, resource: &Arc<Resource>, reader: Option<&Owner>) -> Result<Link> {
        let reader = match (reader, &self.credentials) {
            (Some(reader), Some(credentials)) if credentials.is_active(reader).await? => Some(reader.clone()),
            _ => None,
        };
        let subject = match resource.auth() {
            Auth::None => None,
            Auth::Exchange | Auth::ClientCredentials => Some(Subject::Toolgate),
            Auth::UserOauth => Some(Subject::Account(reader)),
        };
        Ok(Link::new(self.outbound.clone(), resource.clone(), self.credential(resource, subject)))
    }

    /// The way to a resource for one permitted call, with the credential that goes with it.
    pub async fn link(&self, permit: &Permit<'_>) -> Result<Link, Failure> {
        let (resource, user) = (permit.resource(), &permit.caller().principal);
        let subject = match resource.auth() {
            Auth::None => None,
            Auth::Exchange => Some(Subject::User(Delegation::new(user, permit.scopes()))),
            Auth::ClientCredentials => Some(Subject::Toolgate),
            Auth::UserOauth => Some(Subject::Account(Some(Owner::of(user)))),
        };
        self.ready_link(resource, self.credential(resource, subject)).await
    }

    /// The same for a call that a step makes, whose exchanged token is the step's own.
    pub async fn step_link(&self, permit: &Permit<'_>, terms: StepTerms<'_>) -> Result<Link, Failure> {
        let resource = permit.resource();
        let mut link = match self.credentials.as_ref().filter(|_| resource.auth() == Auth::Exchange) {
            Some(credentials) => {
                let delegation = Delegation::new(&permit.caller().principal, terms.scopes.into_iter());
                let request = terms.tokens.request(credentials, resource, delegation)?;
                self.ready_link(resource, Some(Credential::new(credentials.clone(), request))).await?
            }
            None => self.link(permit).await?,
        };
        // An MCP server's link carries more than the call.
        if resource.kind != Kind::Mcp {
            link.idempotency_key = terms.idempotency_key.and_then(|key| key.parse().ok());
            link.resends_once = terms.is_safe_to_repeat;
        }
        Ok(link)
    }

    async fn ready_link(
        &self,
        resource: &Arc<Resource>,
        credential: Option<Credential>,
    ) -> Result<Link, Failure> {
        if let Some(credential) = &credential {
            credential.prepare().await?;
        }
        Ok(Link::new(self.outbound.clone(), resource.clone(), credential))
    }

    fn credential(&self, resource: &Arc<Resource>, subject: Option<Subject>) -> Option<Credential> {
        let request = subject.map(|subject| TokenRequest::new(resource.clone(), subject))?;
        Some(Credential::new(self.credentials.clone()?, request))
    }

    /// Finds out which tools the resource of `documents` has.
    pub async fn discover(&self, documents: &Documents) -> Result<Discovery> {
        match documents.link().resource.kind {
            Kind::OpenApi => openapi::discover(documents).await,
            Kind::Graphql => graphql::discover(documents).await,
            Kind::Mcp => self.mcp.discover(documents.link()).await,
            Kind::Platform => self.platform.discover(),
        }
    }

    pub async fn forward(
        &self,
        permit: Permit<'_>,
        link: &Link,
        peer: &Peer,
    ) -> (Result<Output, Failure>, Option<Frame>) {
        let Action::Call { tool, arguments } = permit.action() else {
            return (Box::pin(self.mcp.forward(&permit, link, peer)).await, None);
        };
        let result = match &tool.definition.operation {
            Operation::Http(operation) if link.resource.kind == Kind::Platform => {
                Box::pin(self.platform.call(permit.caller(), &tool.definition.name, operation, arguments))
                    .await
            }
            Operation::Http(operation) => {
                link.in_time(Box::pin(openapi::call(link, operation, arguments))).await
            }
            Operation::Graphql(operation) => {
                link.in_time(Box::pin(graphql::call(link, operation, arguments))).await
            }
            // It keeps its own time, since waiting for a person's answer does not count.
            Operation::Mcp(_) => Box::pin(self.mcp.forward(&permit, link, peer)).await,
            Operation::Workflow(operation) => {
                let call = WorkflowCall { caller: permit.caller(), operation, arguments, link, peer };
                return Box::pin(self.workflows.call(call)).await;
            }
        };
        (result, None)
    }
}
