//! How each kind of resource is imported and called.

mod documents;
mod failure;
pub mod graphql;
pub mod import;
mod link;
pub mod mcp;
pub mod openapi;
mod output;
pub mod platform;

use std::sync::Arc;

pub use self::documents::{Documents, MAX_DESCRIPTION_BYTES, Upload};
pub use self::failure::{Code, Failure};
pub use self::link::{Link, MAX_REPLY_BYTES};
pub use self::mcp::Peer;
pub use self::output::Output;
use crate::catalog::operation::Operation;
use crate::catalog::{Discovery, Kind, Resource};
use crate::error::Result;
// The one import from a layer above: it is what keeps anything but the pipeline from forwarding a call.
use crate::gateway::{Action, Permit};
use crate::outbound::Outbound;

pub struct Sources {
    outbound: Outbound,
    pub mcp: mcp::Upstreams,
    pub platform: platform::Platform,
}

impl Sources {
    pub fn new(outbound: Outbound) -> Self {
        Self { outbound, mcp: mcp::Upstreams::default(), platform: platform::Platform::default() }
    }

    /// The way to a resource for Toolgate's own requests, such as for its description.
    pub async fn own_link(&self, resource: &Arc<Resource>) -> Result<Link> {
        Ok(Link::new(self.outbound.clone(), resource.clone()))
    }

    /// The way to a resource for one permitted call, with the credential that goes with it.
    pub async fn link(&self, permit: &Permit<'_>) -> Result<Link, Failure> {
        Ok(Link::new(self.outbound.clone(), permit.resource().clone()))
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

    pub async fn forward(&self, permit: Permit<'_>, link: &Link, peer: &Peer) -> Result<Output, Failure> {
        let Action::Call { tool, arguments } = permit.action() else {
            return Box::pin(self.mcp.forward(&permit, link, peer)).await;
        };
        match &tool.definition.operation {
            Operation::Http(operation) if link.resource.kind == Kind::Platform => {
                Box::pin(self.platform.call(permit.caller(), &tool.definition.name, operation, arguments))
                    .await
            }
            Operation::Http(operation) => link.in_time(openapi::call(link, operation, arguments)).await,
            Operation::Graphql(operation) => {
                link.in_time(Box::pin(graphql::call(link, operation, arguments))).await
            }
            // It keeps its own time, since waiting for a person's answer does not count.
            Operation::Mcp(_) => Box::pin(self.mcp.forward(&permit, link, peer)).await,
        }
    }
}
