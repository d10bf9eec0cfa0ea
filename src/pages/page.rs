//! Renders a template, with the headers that every page has.

use std::sync::LazyLock;

use actix_web::http::{StatusCode, header};
use actix_web::{HttpResponse, ResponseError};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;

use crate::assets;
use crate::error::{Error, Result};

const POLICY: &str = "default-src 'none'; style-src 'self'; font-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

/// Each template is compiled when it is first used.
static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_loader(|name| Ok(assets::text(&format!("pages/{name}")).ok()));
    templates
});

#[must_use]
pub struct Page {
    template: &'static str,
    values: Value,
    status: StatusCode,
    problem: Option<String>,
    forms_may_leave: bool,
}

impl Page {
    /// `template` is a file in `assets/pages/`. Numbers print properly from a struct, but not from `json!`.
    pub fn new(template: &'static str, values: impl Serialize) -> Self {
        Self {
            template,
            values: Serde(values).into(),
            status: StatusCode::OK,
            problem: None,
            forms_may_leave: false,
        }
    }

    pub fn message(title: &str, text: &str) -> Self {
        Self::new("message.html", serde_json::json!({ "title": title, "text": text }))
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Shows what went wrong above the page's content.
    pub fn problem(self, error: &Error) -> Self {
        Self { problem: Some(error.public_message()), ..self.status(error.status_code()) }
    }

    /// Lets the answer to a form redirect to another origin or scheme. None can be named, since browsers hold
    /// every later redirect to the same list, and an OAuth client's callback often redirects again.
    pub fn forms_may_leave(self) -> Self {
        Self { forms_may_leave: true, ..self }
    }

    pub fn respond(self) -> HttpResponse {
        let values = context! { problem => self.problem, ..self.values };
        let html = match TEMPLATES.get_template(self.template).and_then(|template| template.render(values)) {
            Ok(html) => html,
            Err(error) => return Error::Internal(error.into()).error_response(),
        };
        let forms = if self.forms_may_leave { "" } else { "; form-action 'self'" };
        HttpResponse::build(self.status)
            .content_type(mime::TEXT_HTML_UTF_8)
            .insert_header((header::CONTENT_SECURITY_POLICY, format!("{POLICY}{forms}")))
            .insert_header((header::X_FRAME_OPTIONS, "DENY"))
            .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
            // With `no-referrer`, a browser would post forms with `Origin: null`.
            .insert_header((header::REFERRER_POLICY, "same-origin"))
            .insert_header((header::CACHE_CONTROL, "no-store"))
            .body(html)
    }
}

pub(super) async fn stylesheet() -> Result<HttpResponse> {
    Ok(HttpResponse::Ok()
        .content_type(mime::TEXT_CSS_UTF_8)
        .insert_header((header::CACHE_CONTROL, "max-age=300"))
        .body(assets::text("pages/style.css")?))
}
