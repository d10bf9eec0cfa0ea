//! Sends an operation and reads its reply. The data stays the text that arrived.

use std::borrow::Cow;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderValue, Method};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::catalog::operation::GraphqlOperation;
use crate::catalog::operation::graphql::{Target, Variable};
use crate::json::Object;
use crate::outbound::Request;
use crate::sources::link::error_body;
use crate::sources::{Failure, Fate, Link, Output};

const MAX_REPORTED_ERRORS: usize = 20;
const MAX_MESSAGE_BYTES: usize = 2000;
/// A failure holds its data as a JSON tree, which is many times larger than the text.
const MAX_PARTIAL_DATA_BYTES: usize = 4 * 1024 * 1024;

/// The variables that have a value. A null is a value.
type Given<'a> = [(&'a Variable, &'a Value)];

pub(in crate::sources) async fn call(
    link: &Link,
    operation: &GraphqlOperation,
    arguments: &Object,
) -> Result<Output, Failure> {
    let variables = operation.variables.iter();
    let given: Vec<_> =
        variables.filter_map(|variable| Some((variable, arguments.get(&variable.argument)?))).collect();
    execute(link, &document(operation, &given), &given).await.map(Output::Text)
}

/// A field gets only the arguments that were given: servers differ on a variable that has no value.
fn document<'a>(operation: &'a GraphqlOperation, given: &Given<'_>) -> Cow<'a, str> {
    let field = match &operation.target {
        Target::Document(document) => return document.into(),
        Target::Field(field) => field.as_str(),
    };
    let mut parts = vec![if operation.mutation { "mutation " } else { "query " }, field];
    push_list(&mut parts, given, |variable| ["$", &variable.name, ": ", &variable.ty]);
    parts.extend([" { ", field]);
    push_list(&mut parts, given, |variable| ["", &variable.name, ": $", &variable.name]);
    // On a line of its own, since an admin's selection may end in a comment.
    parts.extend([" ", operation.selection.as_deref().unwrap_or_default(), "\n}"]);
    parts.concat().into()
}

fn push_list<'a>(parts: &mut Vec<&'a str>, given: &Given<'a>, item: fn(&Variable) -> [&str; 4]) {
    for (at, (variable, _)) in given.iter().enumerate() {
        parts.push(if at == 0 { "(" } else { ", " });
        parts.extend(item(variable));
    }
    parts.extend(given.first().map(|_| ")"));
}

#[derive(Serialize)]
struct Body<'a> {
    query: &'a str,
    #[serde(serialize_with = "by_name")]
    variables: &'a Given<'a>,
}

fn by_name<S: Serializer>(given: &Given<'_>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(given.iter().map(|(variable, value)| (&variable.name, value)))
}

#[derive(Default, Deserialize)]
struct Reply<'a> {
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    #[serde(borrow)]
    errors: Option<&'a RawValue>,
}

/// The JSON text of the reply's `data`. A failure has the detail `errors` if the API itself objected.
pub(super) async fn execute(link: &Link, query: &str, variables: &Given<'_>) -> Result<String, Failure> {
    let name = &link.resource.name;
    let endpoint = link.resource.endpoint.clone();
    let endpoint = endpoint.ok_or_else(|| Failure::upstream(format!("{name} has no base URL.")))?;
    let mut request = Request::new(Method::POST, endpoint);
    request.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    request
        .headers
        .insert(ACCEPT, HeaderValue::from_static("application/graphql-response+json, application/json"));
    request.body =
        Some(serde_json::to_vec(&Body { query, variables }).expect("JSON values serialize").into());

    let response = link.send(request).await?;
    let status = response.status();
    let body = link.read_body(response).await?;
    let (body, _) = encoding_rs::UTF_8.decode_with_bom_removal(&body);
    let Reply { data, errors } = serde_json::from_str(&body).unwrap_or_default();
    // Some servers send a lone error, or an empty list on success.
    let errors = errors.map(|errors| serde_json::from_str(errors.get()).unwrap_or_else(|_| vec![errors]));
    let failure = match (data, errors.filter(|errors| !errors.is_empty())) {
        (Some(data), None) if status.is_success() => return Ok(data.get().to_owned()),
        (_, None) if status.is_success() => Failure::upstream(format!(
            "{name} did not answer with GraphQL data. Is its base URL the endpoint?"
        ))
        .with("body", error_body(&body)),
        (_, None) => link.refusal(status, &body),
        (_, Some(errors)) if status.is_success() => with_errors(
            Failure::upstream(format!("{name} reported an error.")).fated(Fate::Answered),
            &errors,
            data,
        ),
        (_, Some(errors)) => with_errors(link.refusal(status, &body), &errors, data),
    };
    Err(failure)
}

fn with_errors(mut failure: Failure, errors: &[&RawValue], data: Option<&RawValue>) -> Failure {
    let reported: Vec<Value> =
        errors.iter().take(MAX_REPORTED_ERRORS).map(|error| error_body(error.get())).collect();
    let mut messages: Vec<&str> =
        reported.iter().filter_map(|error| error.get("message").unwrap_or(error).as_str()).collect();
    messages.dedup();
    let messages = messages.join("; ");
    failure.error =
        format!("{} {}", failure.error, &messages[..messages.floor_char_boundary(MAX_MESSAGE_BYTES)]);
    failure.details.shift_remove("body");
    failure = failure.with("errors", reported);
    if errors.len() > MAX_REPORTED_ERRORS {
        failure = failure.with("errorCount", errors.len());
    }
    match data.map(RawValue::get) {
        Some(data) => failure.with("data", partial(data)),
        None => failure,
    }
}

/// As JSON if it can be, and otherwise its start as text.
fn partial(data: &str) -> Value {
    let start = &data[..data.floor_char_boundary(MAX_PARTIAL_DATA_BYTES)];
    serde_json::from_str(start).unwrap_or_else(|_| start.into())
}
