//! What ties an argument to its place in a request.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub argument: String,
    /// What the API calls it.
    pub name: String,
    pub place: Place,
    pub notation: Notation,
}

impl Parameter {
    /// A parameter with its place's default notation, and an argument of the same name.
    pub fn new(name: &str, place: Place) -> Self {
        let style = if matches!(place, Place::Path | Place::Header) { Style::Simple } else { Style::Form };
        Self { argument: name.into(), name: name.into(), place, notation: Notation::of(style) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Path,
    Query,
    /// The whole query, with no name.
    QueryString,
    Header,
    Cookie,
}

/// How a value is written as text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notation {
    pub style: Style,
    /// Each item of a list, or property of an object, stands by itself.
    pub explode: bool,
    /// Reserved characters stay as they are, other than those that would end the value.
    pub allow_reserved: bool,
}

impl Notation {
    pub const fn of(style: Style) -> Self {
        Self { style, explode: matches!(style, Style::Form), allow_reserved: false }
    }

    /// Whether an object's properties are sent under their own names.
    pub fn spreads_objects(self) -> bool {
        self.explode && !matches!(self.style, Style::DeepObject | Style::Json)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    Json,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    pub media_type: String,
    pub format: Format,
    /// It is sent even if no argument goes into it.
    pub required: bool,
    pub content: Content,
}

impl Body {
    pub fn fields(&self) -> &[Field] {
        let (Content::Whole { fields, .. } | Content::Fields { fields, .. }) = &self.content;
        fields
    }

    pub fn whole(&self) -> Option<&str> {
        match &self.content {
            Content::Whole { argument, .. } => Some(argument),
            Content::Fields { .. } => None,
        }
    }

    pub fn binds(&self, argument: &str) -> bool {
        self.whole().map_or_else(
            || self.fields().iter().any(|field| field.argument == argument),
            |whole| whole == argument,
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Json,
    Form,
    Multipart,
    Text,
    /// The argument holds it in base64.
    Binary,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Content {
    /// One argument is the body. For a form, `fields` says how its properties are written.
    Whole { argument: String, fields: Vec<Field> },
    /// The body is an object made of arguments. If it is `open`, it also takes undeclared ones.
    Fields { fields: Vec<Field>, open: bool },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    pub argument: String,
    /// What the API calls it.
    pub name: String,
    /// In a form. Without one, a list repeats the field and an object is JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notation: Option<Notation>,
    /// Of its part in a multipart body.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
    /// Its strings are files in base64.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub file: bool,
}
