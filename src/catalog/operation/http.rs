//! One operation of a REST API, and where each of a tool's arguments goes in its request.

mod binding;
pub mod template;

use http::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

pub use self::binding::{Body, Content, Field, Format, Notation, Parameter, Place, Style};
use crate::error::{Error, Result};
use crate::json::Object;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HttpOperation {
    #[serde(with = "http_serde::method")]
    pub method: Method,
    /// A [`template`].
    pub path: String,
    /// From the description. The resource's base URL replaces it.
    pub server: Option<Url>,
    pub parameters: Vec<Parameter>,
    pub body: Option<Body>,
    /// The media types to ask for.
    pub accept: Option<String>,
    /// The more literal paths of other operations, which values must not make this one into. Each is a
    /// [`template::comparable`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<String>,
}

impl HttpOperation {
    /// An operation registered by hand, with no argument bound yet.
    pub fn new(method: Method, path: String) -> Self {
        Self {
            method,
            path,
            server: None,
            parameters: Vec::new(),
            body: None,
            accept: None,
            rivals: Vec::new(),
        }
    }

    /// Brings the bindings in line with a method, path or schema that a person gave.
    pub fn rebind(&mut self, input_schema: &Value) {
        let placeholders: Vec<&str> = template::placeholders(&self.path).collect();
        self.parameters.retain(|parameter| {
            declares(input_schema, &parameter.argument)
                && (parameter.place != Place::Path || placeholders.contains(&parameter.name.as_str()))
        });
        for name in placeholders {
            if !self.parameters.iter().any(|known| known.place == Place::Path && known.name == name) {
                self.parameters.retain(|parameter| parameter.argument != name);
                self.parameters.push(Parameter::new(name, Place::Path));
            }
        }
        let stays = |argument: &str| {
            declares(input_schema, argument) && self.parameters.iter().all(|known| known.argument != argument)
        };
        match self.body.as_mut().map(|body| &mut body.content) {
            Some(Content::Fields { fields, .. }) => fields.retain(|field| stays(&field.argument)),
            Some(Content::Whole { argument, .. }) if !stays(argument) => self.body = None,
            _ => {}
        }
    }

    /// Whether a request can be built from arguments of this schema.
    pub fn check(&self, input_schema: &Value) -> Result<()> {
        template::check(&self.path).map_err(|problem| Error::field("path", problem))?;
        let mut in_path = self.parameters.iter().filter(|parameter| parameter.place == Place::Path);
        match in_path.find(|parameter| !declares(input_schema, &parameter.argument)) {
            Some(Parameter { name, .. }) => Err(Error::field(
                "path",
                format!("The path has {{{name}}}, so the input schema needs a property \"{name}\"."),
            )),
            None => Ok(()),
        }
    }

    pub fn binds(&self, argument: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.argument == argument)
            || self.body.as_ref().is_some_and(|body| body.binds(argument))
    }

    /// Whether an argument that has no binding goes to the body, rather than to the query.
    pub fn body_takes_unbound(&self) -> bool {
        match self.body.as_ref().map(|body| &body.content) {
            Some(Content::Whole { .. }) => false,
            Some(Content::Fields { open: true, .. }) => true,
            _ => !matches!(self.method, Method::GET | Method::HEAD | Method::DELETE),
        }
    }

    /// Only a body can carry a null. Anywhere else it means that the argument is not given.
    pub fn omit_null_parameters(&self, arguments: &mut Object) {
        if arguments.values().any(Value::is_null) {
            arguments.retain(|argument, value| {
                !value.is_null()
                    || self.parameters.iter().all(|parameter| parameter.argument != *argument)
                        && (self.body_takes_unbound() || self.binds(argument))
            });
        }
    }
}

fn declares(input_schema: &Value, argument: &str) -> bool {
    input_schema["properties"].get(argument).is_some()
}
