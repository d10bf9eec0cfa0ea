//! OpenAPI resources.

use serde_json::Value;
use url::Url;

use super::{Documents, Failure, Link, Output};
use crate::catalog::Discovery;
use crate::catalog::operation::HttpOperation;
use crate::error::{Error, Result};
use crate::json::Object;
use crate::outbound::Request;

pub(super) async fn discover(_documents: &Documents) -> Result<Discovery> {
    Err(Error::invalid("OpenAPI is not supported."))
}

/// The tools of a description that is already in memory, and refers to no other.
pub(super) fn discover_in(_description: Value) -> Result<Discovery> {
    Err(Error::invalid("OpenAPI is not supported."))
}

pub(super) fn build_request(
    _base: &Url,
    _operation: &HttpOperation,
    _arguments: &Object,
) -> Result<Request, Failure> {
    Err(Failure::upstream("OpenAPI is not supported."))
}

pub(super) async fn call(
    _link: &Link,
    _operation: &HttpOperation,
    _arguments: &Object,
) -> Result<Output, Failure> {
    Err(Failure::upstream("OpenAPI is not supported."))
}
