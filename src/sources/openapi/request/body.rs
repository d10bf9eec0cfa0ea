//! A request's body.

use std::borrow::Cow;

use serde::Serializer;
use serde_json::Value;

use super::multipart::{self, File};
use super::style::{self, Escape};
use super::{check_names, invalid, sets_another};
use crate::catalog::operation::http::{Body, Field, Format};
use crate::json::Object;
use crate::sources::Failure;
use crate::sources::openapi::media;

/// The media type and the bytes.
type Payload<'a> = (Cow<'a, str>, Vec<u8>);

/// One property of the body.
pub struct Entry<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    pub field: Option<&'a Field>,
}

impl Entry<'_> {
    pub fn argument(&self) -> &str {
        self.field.map_or(self.name, |field| &field.argument)
    }
}

/// Unbound arguments make a JSON body where there would be none.
pub fn build<'a>(
    body: Option<&'a Body>,
    arguments: &Object,
    unbound: &[(&String, &Value)],
) -> Result<Option<Payload<'a>>, Failure> {
    let (media_type, format) =
        body.map_or((media::JSON, Format::Json), |body| (&body.media_type, body.format));
    let fields = body.map_or(&[][..], Body::fields);
    if let Some(argument) = body.and_then(Body::whole) {
        let Some(value) = arguments.get(argument) else { return Ok(None) };
        let bytes = match (format, value) {
            (Format::Json, _) => value.to_string().into_bytes(),
            (_, Value::Null) => return Ok(None),
            (Format::Form | Format::Multipart, Value::Object(properties)) => {
                let field = |name: &str| fields.iter().find(|field| field.name == name);
                let entries =
                    properties.iter().map(|(name, value)| Entry { name, value, field: field(name) });
                return encode(media_type, format, &entries.collect::<Vec<_>>(), fields).map(Some);
            }
            (Format::Multipart, _) => return Err(invalid(argument, "it must be an object")),
            (Format::Binary, _) => {
                let file = File::read(argument, &style::plain(value))?;
                // A file's own type counts only where the description leaves the choice open.
                let own_type = file.media_type.filter(|_| media_type.contains('*'));
                let declared = if media_type.contains('*') { media::BYTES } else { media_type };
                return Ok(Some((own_type.map_or(declared.into(), Cow::Owned), file.bytes)));
            }
            (Format::Form | Format::Text, _) => style::plain(value).into_owned().into_bytes(),
        };
        return Ok(Some((media_type.into(), bytes)));
    }
    let bound = fields.iter().filter_map(|field| {
        Some(Entry { name: &field.name, value: arguments.get(&field.argument)?, field: Some(field) })
    });
    let entries: Vec<Entry<'_>> =
        bound.chain(unbound.iter().map(|(name, value)| Entry { name, value, field: None })).collect();
    if let Some((name, _)) = unbound.iter().find(|(name, _)| is_among(fields, name)) {
        return Err(sets_another(name, name));
    }
    if entries.is_empty() && !body.is_some_and(|body| body.required) {
        return Ok(None);
    }
    encode(media_type, format, &entries, fields).map(Some)
}

fn is_among(fields: &[Field], name: &str) -> bool {
    fields.iter().any(|field| field.name.eq_ignore_ascii_case(name))
}

fn encode<'a>(
    media_type: &'a str,
    format: Format,
    entries: &[Entry<'_>],
    fields: &[Field],
) -> Result<Payload<'a>, Failure> {
    if format == Format::Json {
        let mut json = Vec::new();
        let properties = entries.iter().map(|entry| (entry.name, entry.value));
        serde_json::Serializer::new(&mut json).collect_map(properties).map_err(crate::error::Error::from)?;
        return Ok((media_type.into(), json));
    }
    for entry in entries {
        check_names(entry.argument(), entry.value)?;
        let is_exploded =
            entry.field.and_then(|field| field.notation).is_some_and(|notation| notation.spreads_objects());
        let mut keys = entry.value.as_object().filter(|_| is_exploded).into_iter().flat_map(Object::keys);
        if let Some(key) = keys.find(|key| *key != entry.name && is_among(fields, key)) {
            return Err(sets_another(entry.argument(), key));
        }
    }
    if format == Format::Multipart {
        return multipart::encode(media_type, entries).map(|(media_type, bytes)| (media_type.into(), bytes));
    }
    let mut form = String::new();
    let mut append = |name: &str, value: &str| style::append(&mut form, "&", name, value);
    for &Entry { name, value, field } in entries {
        match field.and_then(|field| field.notation) {
            Some(notation) => style::pairs(name, value, notation, Escape::query(notation), &mut append),
            None => style::each(value)
                .iter()
                .for_each(|item| append(name, &Escape::COMPONENT.apply(&style::plain(item)))),
        }
    }
    Ok((media_type.into(), form.into_bytes()))
}
