//! Reads a path as descriptions write it, which is often more than a path.

use serde_json::Value;
use url::form_urlencoded;

use crate::catalog::operation::http::template::{self, Piece};
use crate::sources::openapi::description::is_set;

/// The ways in which a description says that a path parameter keeps its slashes.
const MULTI_SEGMENT_FLAGS: [&str; 3] = ["allowReserved", "x-multi-segment", "x-ms-skip-url-encoding"];

pub struct Path<'d> {
    path: &'d str,
    /// The pairs of its query that hold no placeholder.
    fixed: Vec<&'d str>,
    /// The others: each key, and its placeholder's name.
    pub variable: Vec<(&'d str, &'d str)>,
}

impl<'d> Path<'d> {
    pub fn read(written: &'d str) -> Self {
        // A fragment only tells two operations apart, and `{?a,b}` repeats the query parameters.
        let written = written.split('#').next().unwrap_or_default().trim();
        let (path, query) = template::split(written.split("{?").next().unwrap_or_default());
        let mut read = Self { path, fixed: Vec::new(), variable: Vec::new() };
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once("={") {
                Some((key, name)) => read.variable.push((key, name.trim_end_matches('}'))),
                None if pair.contains('{') => {}
                None => read.fixed.push(pair),
            }
        }
        read
    }

    pub fn fixes(&self, name: &str) -> bool {
        let mut pairs = self.fixed.iter().flat_map(|pair| form_urlencoded::parse(pair.as_bytes()));
        pairs.any(|(key, _)| key.eq_ignore_ascii_case(name))
    }

    /// `declared` finds a path parameter by its name.
    pub fn to_template(&self, declared: impl Fn(&str) -> Option<&'d Value>) -> Result<String, String> {
        let keeps_slashes = |name| {
            declared(name)
                .is_some_and(|parameter| MULTI_SEGMENT_FLAGS.iter().any(|key| is_set(&parameter[key])))
        };
        // `/users/:id` is how a router writes it.
        let with_braces = |segment: &str| match segment.strip_prefix(':') {
            Some(name) if declared(name).is_some() => format!("{{{name}}}"),
            _ => segment.to_owned(),
        };
        let path =
            self.path.trim_start_matches('/').split('/').map(with_braces).collect::<Vec<_>>().join("/");
        let mut template = String::from("/");
        for piece in template::pieces(&path) {
            match piece {
                Piece::Text(text) => template += text,
                Piece::Placeholder { name: written, keeps_slashes: marked } => {
                    // `{proxy+}` and `{*rest}` are how some frameworks mark it, and `{id:[0-9]+}` has their regex.
                    let written = written.split(':').next().unwrap_or_default();
                    let name = written.trim_matches(['*', '+']);
                    let mark = if marked || name != written || keeps_slashes(name) { "+" } else { "" };
                    template.extend(["{", mark, name, "}"]);
                }
            }
        }
        if !self.fixed.is_empty() {
            template.extend(["?", &self.fixed.join("&")]);
        }
        template::check(&template).map(|()| template)
    }
}
