//! OpenAPI resources: Swagger 2.0 and OpenAPI 3.0 to 3.2.
//!
//! An import reads the `description` and makes `tools` of it, each with a `schema` and with bindings. A call
//! needs only the bindings, to build its `request`, and passes the `reply` on.

mod description;
mod media;
mod reply;
mod request;
mod schema;
mod tools;

use serde_json::Value;

use self::description::Description;
pub(super) use self::request::build_request;
use self::tools::Setting;
pub(super) use self::tools::argument_names;
use super::{Documents, Failure, Link, Output};
use crate::catalog::Discovery;
use crate::catalog::operation::HttpOperation;
use crate::error::Result;
use crate::json::Object;

pub(super) async fn discover(documents: &Documents) -> Result<Discovery> {
    let description = Description::load(documents).await?;
    let setting = Setting::of(&documents.link().resource, documents.root());
    tokio::task::spawn_blocking(move || tools::discover(&description, &setting)).await?
}

/// The tools of a description that is already in memory, and refers to no other.
pub(super) fn discover_in(description: Value) -> Result<Discovery> {
    tools::discover(&Description::of(description)?, &Setting::default())
}

pub(super) async fn call(
    link: &Link,
    operation: &HttpOperation,
    arguments: &Object,
) -> Result<Output, Failure> {
    let base = link.resource.endpoint.as_ref().or(operation.server.as_ref()).ok_or_else(|| {
        let name = &link.resource.name;
        Failure::upstream(format!(
            "Nothing says where {name} is. An admin must set the resource's `base_url`."
        ))
    })?;
    let response = link.send(build_request(base, operation, arguments)?).await?;
    reply::read(link, response).await
}
