//! Builds the HTTP request for a call.
//!
//! An argument fills its own place and no other: it cannot leave its path segment, add a header, stand in for
//! another parameter, or reach another operation. The origin is always that of the base URL.

mod body;
mod multipart;
mod path;
mod style;

use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, COOKIE};
use http::{HeaderName, HeaderValue, Method};
use serde_json::Value;
use url::{Url, form_urlencoded};

use self::style::Escape;
use crate::catalog::operation::HttpOperation;
use crate::catalog::operation::http::{Notation, Parameter, Place, Style, template};
use crate::json::Object;
use crate::outbound::Request;
use crate::sources::Failure;

const MAX_URL_BYTES: usize = 65_000;
const MAX_NAME_BYTES: usize = 4 * 1024 * 1024;

pub fn build_request(base: &Url, operation: &HttpOperation, arguments: &Object) -> Result<Request, Failure> {
    let mut request = Request::new(operation.method.clone(), base.clone());
    let (path, fixed_query) = template::split(&operation.path);
    request.url.set_path(&path::fill(base.path(), path, &operation.parameters, arguments)?);

    let mut query =
        Query { operation, fixed: [base.query().unwrap_or_default(), fixed_query], text: String::new() };
    query.fixed.into_iter().for_each(|fixed| query.add_text(fixed));
    let mut cookies = String::new();
    for parameter in &operation.parameters {
        let Some(value) = arguments.get(&parameter.argument) else { continue };
        let Parameter { argument, name, place, notation } = parameter;

        match place {
            _ if value.is_null() || style::is_empty(value) && notation.style != Style::Json => {}
            Place::Path => {}
            Place::Query => query.add(argument, name, value, *notation)?,
            Place::QueryString => query.add_text(&style::joined(value, *notation, Escape::COMPONENT)),
            Place::Header => {
                let name = HeaderName::try_from(name).map_err(|_| invalid(argument, "it is not a header"))?;
                let value =
                    HeaderValue::from_bytes(style::joined(value, *notation, Escape::NOTHING).as_bytes());
                let problem = "a header cannot hold a line break or another control character";
                request.headers.insert(name, value.map_err(|_| invalid(argument, problem))?);
            }
            Place::Cookie => {
                check_names(argument, value)?;
                style::pairs(name, value, *notation, Escape::cookie(*notation), &mut |name, value| {
                    style::append(&mut cookies, "; ", name, value);
                });
            }
        }
    }

    let mut unbound: Vec<_> = arguments.iter().filter(|(argument, _)| !operation.binds(argument)).collect();
    if !operation.body_takes_unbound() {
        for (argument, value) in unbound.drain(..).filter(|(_, value)| !value.is_null()) {
            query.add(argument, argument, value, Notation::of(Style::Form))?;
        }
    }
    request.url.set_query(Some(query.text.as_str()).filter(|text| !text.is_empty()));
    if request.url.as_str().len() > MAX_URL_BYTES {
        return Err(Failure::invalid_arguments(format!(
            "The arguments make a URL of more than {MAX_URL_BYTES} bytes. Send fewer or shorter ones."
        )));
    }
    path::check_rivals(operation, base.path(), request.url.path())?;

    let (media_type, bytes) = body::build(operation.body.as_ref(), arguments, &unbound)?.unzip();
    let cookies = Some(cookies.as_str()).filter(|cookies| !cookies.is_empty());
    // Some servers answer 411 to these methods unless they are told that there is no body.
    let lacks_body = bytes.as_ref().is_none_or(Vec::is_empty)
        && matches!(operation.method, Method::POST | Method::PUT | Method::PATCH);
    let headers = [
        (ACCEPT, operation.accept.as_deref()),
        (COOKIE, cookies),
        (CONTENT_TYPE, media_type.as_deref()),
        (CONTENT_LENGTH, lacks_body.then_some("0")),
    ];
    for (name, value) in headers {
        if let Some(value) = value.and_then(|value| HeaderValue::from_str(value).ok()) {
            request.headers.insert(name, value);
        }
    }
    request.body = bytes.map(Into::into);
    Ok(request)
}

struct Query<'a> {
    operation: &'a HttpOperation,
    /// The queries of the base URL and of the path.
    fixed: [&'a str; 2],
    text: String,
}

impl Query<'_> {
    fn add_text(&mut self, text: &str) {
        let separator = if self.text.is_empty() || text.is_empty() { "" } else { "&" };
        self.text.extend([separator, text]);
    }

    fn add(&mut self, argument: &str, name: &str, value: &Value, notation: Notation) -> Result<(), Failure> {
        check_names(argument, value)?;
        let mut stolen = None;
        style::pairs(name, value, notation, Escape::query(notation), &mut |key, value| {
            if self.is_anothers(key, argument, name) {
                stolen = Some(key.to_owned());
            }
            style::append(&mut self.text, "&", key, value);
        });
        stolen.map_or(Ok(()), |key| Err(sets_another(argument, &key)))
    }

    /// A caller chooses the keys of an exploded object, and the names of unbound arguments.
    fn is_anothers(&self, key: &str, argument: &str, name: &str) -> bool {
        let in_query =
            || self.operation.parameters.iter().filter(|parameter| parameter.place == Place::Query);
        let is_own = key == name && in_query().any(|parameter| parameter.argument == argument);
        let mut fixed = self.fixed.iter().flat_map(|fixed| form_urlencoded::parse(fixed.as_bytes()));
        fixed.any(|(fixed, _)| fixed.eq_ignore_ascii_case(key))
            || !is_own
                && in_query().any(|other| other.argument != argument && other.name.eq_ignore_ascii_case(key))
    }
}

/// Outside JSON, each value repeats all the keys above it, so a small argument could make a vast request.
fn check_names(argument: &str, value: &Value) -> Result<(), Failure> {
    fn name_bytes(above: usize, value: &Value) -> usize {
        match value {
            Value::Array(items) => items
                .iter()
                .map(|item| name_bytes(above + "[]".len(), item))
                .fold(above, usize::saturating_add),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| name_bytes(above + key.len(), field))
                .fold(above, usize::saturating_add),
            _ => above,
        }
    }
    if name_bytes(argument.len(), value) > MAX_NAME_BYTES {
        return Err(invalid(
            argument,
            &format!("its keys, repeated for each value, come to more than {MAX_NAME_BYTES} bytes"),
        ));
    }
    Ok(())
}

fn invalid(argument: &str, problem: &str) -> Failure {
    Failure::invalid_arguments(format!("The arguments do not fit the tool. {argument}: {problem}"))
}

/// What a policy read under one name must not reach the API under another.
fn sets_another(argument: &str, key: &str) -> Failure {
    invalid(argument, &format!("it cannot set \"{key}\", which is set by another argument or by Toolgate"))
}

#[cfg(test)]
mod tests;
