//! Joins an operation's parameters and its body into one list of arguments.

use serde_json::Value;

use super::body::{Offer, Property};
use super::names;
use super::parameters::Input;
use crate::catalog::operation::http::{Body, Content, Field, Format, Parameter, Place};
use crate::sources::openapi::schema::{Argument, Id, Others, Outline, Root, Schemas};

const FILE_NOTE: &str =
    "A file's content in base64, or with its type and name as data:<type>;name=<name>;base64,<content>.";
/// `dependentRequired` grows with the product of all properties and the required ones.
const MAX_DEPENDENCIES: usize = 128;

pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub body: Option<Body>,
    pub outline: Outline,
}

impl Signature {
    /// With `spread`, the properties of an object body are arguments of their own.
    pub fn new(schemas: &Schemas<'_>, inputs: &[Input<'_>], offer: Option<&Offer<'_>>, spread: bool) -> Self {
        let properties = offer.and_then(|offer| offer.properties.as_deref()).filter(|_| spread);
        let mut wanted: Vec<_> =
            inputs.iter().map(|input| (input.parameter.name.as_str(), word(input.parameter.place))).collect();
        match properties {
            Some(properties) => {
                wanted.extend(properties.iter().map(|property| (property.field.name.as_str(), "body")))
            }
            None => wanted.extend(offer.map(|_| ("body", "body"))),
        }
        let names = names::for_arguments(&wanted);
        let (parameter_names, body_names) = names.split_at(inputs.len());

        let mut list = List { schemas, arguments: Vec::new(), others: Others::Unsaid, dependencies: None };
        let parameters =
            inputs.iter().zip(parameter_names).map(|(input, name)| list.add_parameter(input, name)).collect();
        let body = offer.map(|offer| Body {
            media_type: offer.media_type.clone(),
            format: offer.format,
            required: offer.required == Some(true),
            content: match properties {
                Some(properties) => list.add_properties(offer, properties, body_names),
                None => list.add_whole(offer, &body_names[0]),
            },
        });
        let List { arguments, others, dependencies, .. } = list;
        Self {
            parameters,
            body,
            outline: Outline::new(schemas, Root { arguments: &arguments, others, dependencies }),
        }
    }
}

struct List<'a, 'd> {
    schemas: &'a Schemas<'d>,
    arguments: Vec<Argument>,
    others: Others,
    dependencies: Option<Value>,
}

impl List<'_, '_> {
    /// The `notes` come before the description, where no cut reaches them.
    fn add(&mut self, name: &str, schema: Id, required: bool, notes: &[&str], description: &str) {
        let description =
            if description.is_empty() { &self.schemas.node(schema).description } else { description };
        let sentences: Vec<&str> =
            notes.iter().copied().chain([description]).filter(|text| !text.is_empty()).collect();
        self.arguments.push(Argument {
            name: name.into(),
            schema,
            description: sentences.join(" "),
            required,
        });
    }

    fn add_parameter(&mut self, input: &Input<'_>, name: &str) -> Parameter {
        let notes =
            [if input.deprecated { "Deprecated." } else { "" }, &renaming(name, &input.parameter.name)];
        self.add(name, input.schema, input.required, &notes, input.description);
        Parameter { argument: name.into(), ..input.parameter.clone() }
    }

    fn add_whole(&mut self, offer: &Offer<'_>, name: &str) -> Content {
        let spread = offer.properties.iter().flatten().map(|property| &property.field);
        let fields: Vec<Field> =
            offer.encodings.iter().chain(spread).filter(|_| offer.format != Format::Json).cloned().collect();
        let note = match offer.format {
            Format::Text if !offer.sketch.is_empty() => {
                format!("The request's body, as {}: {}", offer.media_type, offer.sketch)
            }
            Format::Text => format!("The request's body, as {}.", offer.media_type),
            Format::Binary => format!("The request's body ({}), in base64.", offer.media_type),
            Format::Multipart => format!("For a field that is a file: {FILE_NOTE}"),
            Format::Json | Format::Form => String::new(),
        };
        self.add(name, offer.schema, offer.required == Some(true), &[&note], offer.description);
        Content::Whole { argument: name.into(), fields }
    }

    fn add_properties(&mut self, offer: &Offer<'_>, properties: &[Property], names: &[String]) -> Content {
        // Descriptions often leave out that the body is required, and seldom mean that it is not.
        let is_needed = offer.required.unwrap_or(!self.schemas.node(offer.schema).is_optional());
        let mut fields = Vec::with_capacity(names.len());
        let mut required = Vec::new();
        for (property, name) in properties.iter().zip(names) {
            let notes =
                [if property.field.file { FILE_NOTE } else { "" }, &renaming(name, &property.field.name)];
            self.add(name, property.schema, property.required && is_needed, &notes, "");
            fields.push(Field { argument: name.clone(), ..property.field.clone() });
            required.extend(property.required.then_some(name.as_str()));
        }
        if !is_needed && (1..=MAX_DEPENDENCIES).contains(&(required.len() * names.len())) {
            self.dependencies = Some(names.iter().map(|name| (name.as_str(), required.as_slice())).collect());
        }
        // The gateway refuses undeclared arguments by itself, and with a better message.
        self.others = if offer.others == Others::Refused { Others::Unsaid } else { offer.others };
        Content::Fields { fields, open: self.others != Others::Unsaid }
    }
}

fn renaming(argument: &str, name: &str) -> String {
    if argument == name { String::new() } else { format!("Sent as \"{name}\".") }
}

fn word(place: Place) -> &'static str {
    match place {
        Place::Path => "path",
        Place::Query | Place::QueryString => "query",
        Place::Header => "header",
        Place::Cookie => "cookie",
    }
}
