//! GraphQL resources.

use super::{Documents, Failure, Link, Output};
use crate::catalog::Discovery;
use crate::catalog::operation::GraphqlOperation;
use crate::error::{Error, Result};
use crate::json::Object;

/// Whether `text` is a GraphQL schema (SDL or introspection JSON) rather than an OpenAPI description.
pub fn is_schema(_text: &str) -> bool {
    false
}

pub(super) async fn discover(_documents: &Documents) -> Result<Discovery> {
    Err(Error::invalid("GraphQL is not supported."))
}

pub(super) async fn call(
    _link: &Link,
    _operation: &GraphqlOperation,
    _arguments: &Object,
) -> Result<Output, Failure> {
    Err(Failure::upstream("GraphQL is not supported."))
}
