//! Reads an operation's parameters.

use std::collections::HashSet;
use std::sync::LazyLock;

use http::HeaderName;
use serde_json::{Value, json};

use super::Maker;
use super::operations::Found;
use super::path::Path;
use crate::catalog::operation::http::{Notation, Parameter, Place, Style, template};
use crate::sources::openapi::description::{Reader, entries, flag, is_set, items, text};
use crate::sources::openapi::media;
use crate::sources::openapi::schema::Id;

pub static STRING: LazyLock<Value> = LazyLock::new(|| json!({ "type": "string" }));

/// A parameter that becomes an argument.
pub struct Input<'d> {
    pub parameter: Parameter,
    pub schema: Id,
    pub description: &'d str,
    pub required: bool,
    pub deprecated: bool,
}

pub struct Declared<'d> {
    pub name: &'d str,
    /// Its `in`, in lower case.
    pub location: String,
    pub value: &'d Value,
}

/// The operation's parameters, and those of its path that it does not replace.
pub fn declared<'d>(reader: &Reader<'d>, found: &Found<'d>) -> Vec<Declared<'d>> {
    let lists = [found.operation, found.item].map(|holder| items(reader.field(holder, "parameters")));
    let values =
        lists.into_iter().flatten().map(|value| reader.follow(value)).filter(|value| !value.is_null());
    let mut seen = HashSet::new();
    let read = |value: &'d Value| {
        let (name, location) = (text(&value["name"]), text(&value["in"]).to_ascii_lowercase());
        reader.spend(1, name.len() + location.len());
        let key = if location == "header" { name.to_ascii_lowercase() } else { name.to_owned() };
        seen.insert((location.clone(), key)).then_some(Declared { name, location, value })
    };
    values.filter_map(read).collect()
}

/// What a required `Accept` parameter must be, or is by default. It is never an argument.
pub fn required_accept<'d>(reader: &Reader<'d>, declared: &[Declared<'d>]) -> Option<String> {
    let is_accept =
        |known: &&Declared<'_>| known.location == "header" && known.name.eq_ignore_ascii_case("accept");
    let parameter = declared.iter().find(is_accept).map(|known| known.value)?;
    let schema = reader.follow(parameter.get("schema").unwrap_or(parameter));
    let value = match items(&schema["enum"]) {
        [only] => text(only),
        _ => text(schema.get("const").unwrap_or(&schema["default"])),
    };
    reader.spend(0, value.len());
    (is_set(&parameter["required"]) && !value.is_empty()).then(|| value.to_owned())
}

pub fn place_named(location: &str) -> Option<Place> {
    serde_json::from_value(location.into()).ok()
}

impl<'d> Maker<'d> {
    /// The path template, and the parameters that a caller gives, the path's first.
    pub(super) fn read_parameters(
        &mut self,
        found: &Found<'d>,
        declared: &[Declared<'d>],
    ) -> Result<(String, Vec<Input<'d>>), String> {
        let find = |location: &str, name: &str| {
            declared.iter().find(|known| known.location == location && known.name == name)
        };
        let path = Path::read(found.path);
        let template = path.to_template(|name| find("path", name).map(|known| known.value))?;

        let mut inputs: Vec<Input<'d>> = Vec::new();
        let in_path = template::placeholders(&template).map(|name| (Place::Path, name, name));
        let in_query = path.variable.iter().filter(|(key, _)| find("query", key).is_none());
        let mut placeholders = HashSet::new();
        for (place, key, name) in in_path.chain(in_query.map(|&(key, name)| (Place::Query, key, name))) {
            if placeholders.insert(name) && !self.is_withheld(place, key) {
                let value = find("path", name).map(|known| known.value).unwrap_or_else(|| {
                    self.reader
                        .warn(format!("No parameter describes {{{name}}}, so it is taken as a string."));
                    &STRING
                });
                inputs.push(Input { required: true, ..self.input(key, place, value) });
            }
        }

        for Declared { name, location, value } in declared {
            let leave_out =
                |why: &str| self.reader.warn(format!("The parameter \"{name}\" is left out: {why}."));
            match place_named(location) {
                None if matches!(location.as_str(), "body" | "formdata") => {}
                None => leave_out("it does not say where it goes"),
                Some(_) if name.is_empty() => leave_out("it has no name"),
                Some(Place::Path) if placeholders.contains(name) => {}
                Some(Place::Path) => leave_out("the path has no place for it"),
                Some(Place::Header) if HeaderName::try_from(*name).is_err() => {
                    leave_out("no header can have that name")
                }
                Some(place) if self.is_withheld(place, name) || place == Place::Query && path.fixes(name) => {
                }
                Some(place) => inputs.push(self.input(name, place, value)),
            }
        }
        inputs.sort_by_key(|input| input.parameter.place);
        Ok((template, inputs))
    }

    fn is_withheld(&self, place: Place, name: &str) -> bool {
        self.security.reserves(place, name) || self.setting.sets(place, name)
    }

    fn input(&mut self, name: &str, place: Place, value: &'d Value) -> Input<'d> {
        let mut parameter = Parameter::new(name, place);
        // In Swagger 2.0, a parameter is its own schema.
        let mut schema = value.get("schema").unwrap_or(value);
        if let Some((media_type, content)) = entries(&value["content"]).next() {
            schema = &self.reader.follow(content)["schema"];
            match media::parse(media_type) {
                Some(media_type) if media::is_json(&media_type) => {
                    parameter.notation = Notation::of(Style::Json)
                }
                Some(media_type) if media::is_form(&media_type) && place == Place::QueryString => {
                    parameter.place = Place::Query;
                }
                _ => schema = &STRING,
            }
        } else {
            parameter.notation = notation(self.reader, value, parameter.notation.style);
        }
        let description = text(&value["description"]);
        self.reader.spend(0, description.len());
        Input {
            parameter,
            schema: self.schemas.add(schema),
            description,
            required: is_set(&value["required"]),
            deprecated: is_set(&value["deprecated"]),
        }
    }
}

/// Reads how a parameter or a form's field is written.
pub fn notation(reader: &Reader<'_>, value: &Value, default: Style) -> Notation {
    let is_swagger = reader.is_swagger() && value["type"] != "object";
    let name = text(&value[if is_swagger { "collectionFormat" } else { "style" }]);
    let style = match name {
        "" | "csv" | "multi" | "form" | "cookie" => default,
        "simple" => Style::Simple,
        "label" => Style::Label,
        "matrix" => Style::Matrix,
        "ssv" | "spaceDelimited" => Style::SpaceDelimited,
        "pipes" | "pipeDelimited" => Style::PipeDelimited,
        "tsv" => Style::TabDelimited,
        "deepObject" | "brackets" => Style::DeepObject,
        _ => {
            reader.warn(format!("There is no style \"{name}\", so the default is used."));
            default
        }
    };
    let explodes = if is_swagger { name == "multi" } else { style == Style::Form };
    Notation {
        style,
        explode: flag(&value["explode"]).unwrap_or(explodes),
        allow_reserved: is_set(&value["allowReserved"]) || name == "cookie",
    }
}
