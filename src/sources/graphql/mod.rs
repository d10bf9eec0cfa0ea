//! GraphQL resources: each query and mutation is a tool, and so is each of a team's own operations.

mod call;
mod comments;
mod descriptions;
mod input;
mod introspection;
mod live;
mod operations;
mod scalars;
mod schema;
mod selection;
mod tools;

pub(super) use self::call::call;
pub use self::schema::is_schema;
use super::Documents;
use crate::catalog::Discovery;
use crate::error::Result;

/// A document's text, and what to call it in a message.
struct Source {
    name: String,
    text: String,
}

impl Source {
    async fn read(documents: &Documents, location: &url::Url) -> Result<Self> {
        Ok(Self { name: Documents::name(location), text: documents.read(location).await? })
    }
}

pub(super) async fn discover(documents: &Documents) -> Result<Discovery> {
    let link = documents.link();
    let schema = match documents.root() {
        Some(root) if Some(root) != link.resource.endpoint.as_ref() => Source::read(documents, root).await?,
        _ => link.in_time(live::introspect(link)).await?,
    };
    let mut operations = Vec::new();
    for location in documents.operations() {
        operations.push(Source::read(documents, location).await?);
    }
    let read_only = link.resource.read_only;
    tokio::task::spawn_blocking(move || tools::convert(&schema, &operations, read_only)).await?
}
