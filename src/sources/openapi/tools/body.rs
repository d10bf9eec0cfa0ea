//! Chooses among the bodies that an operation takes, and reads the chosen one.

use std::collections::HashSet;
use std::sync::LazyLock;

use mime::Mime;
use serde_json::{Value, json};

use super::operations::Found;
use super::parameters::{Declared, STRING, notation};
use crate::catalog::operation::http::{Field, Format, Notation, Style};
use crate::sources::openapi::description::{Reader, entries, flag, is_set, items, text};
use crate::sources::openapi::media;
use crate::sources::openapi::schema::{Id, Others, Schemas, Types};

static FILE: LazyLock<Value> = LazyLock::new(|| json!({ "type": "file" }));
static OBJECT: LazyLock<Value> = LazyLock::new(|| json!({ "type": "object" }));
static DOCUMENT: LazyLock<Value> = LazyLock::new(|| json!({ "type": ["object", "array", "string"] }));
const MAX_MEDIA_TYPES: usize = 64;
/// More cannot fit in one tool as arguments.
const MAX_PROPERTIES: usize = 4096;

pub struct Offer<'d> {
    pub media_type: String,
    pub format: Format,
    pub schema: Id,
    pub description: &'d str,
    /// The elements of an XML body. Empty for any other.
    pub sketch: String,
    /// None if the description does not say.
    pub required: Option<bool>,
    /// Its top-level properties, if it is an object that can be spread into arguments.
    pub properties: Option<Vec<Property>>,
    pub others: Others,
    /// How a form's fields are written, whether or not they are spread.
    pub encodings: Vec<Field>,
}

pub struct Property {
    pub field: Field,
    pub schema: Id,
    pub required: bool,
}

impl<'d> Offer<'d> {
    pub fn find(
        reader: &Reader<'d>,
        schemas: &mut Schemas<'d>,
        found: &Found<'d>,
        declared: &[Declared<'d>],
    ) -> Option<Self> {
        let consumed = items(found.inherited(reader, "consumes")).iter().map(text);
        if let Some(Declared { value, .. }) = declared.iter().find(|known| known.location == "body") {
            let mut contents: Vec<_> = consumed.take(MAX_MEDIA_TYPES).map(|name| (name, *value)).collect();
            if contents.is_empty() {
                contents.push(("*/*", value));
            }
            return Self::choose(reader, schemas, value, contents);
        }
        let fields: Vec<_> = declared.iter().filter(|known| known.location == "formdata").collect();
        if !fields.is_empty() {
            return Some(Self::of_form_data(
                reader,
                schemas,
                &fields,
                consumed.take(MAX_MEDIA_TYPES).collect(),
            ));
        }
        let written = found.operation.get("requestBody")?;
        let body = reader.follow(written);
        let contents = entries(&body["content"]).map(|(name, content)| (name, reader.follow(content)));
        let mut contents: Vec<_> = contents.take(MAX_MEDIA_TYPES).collect();
        // Behind a reference that leads nowhere there is some body, so the caller gets to send one.
        if body.is_null() && !written.is_null() {
            contents.push((media::JSON, body));
        }
        Self::choose(reader, schemas, body, contents)
    }

    fn choose(
        reader: &Reader<'d>,
        schemas: &mut Schemas<'d>,
        body: &'d Value,
        contents: Vec<(&str, &'d Value)>,
    ) -> Option<Self> {
        let mut candidates = Vec::new();
        for (name, content) in contents {
            let media_type = media::parse(name).unwrap_or_else(|| {
                reader.warn(format!(
                    "\"{name}\" is not a media type, so the body's schema decides how it is sent."
                ));
                mime::STAR_STAR
            });
            let schema = schemas.add(&content["schema"]);
            let (rank, format, media_type) = judge(schemas, &media_type, schema);
            candidates.push((rank, format, media_type, schema, content));
        }
        let (_, format, media_type, mut schema, content) =
            candidates.into_iter().min_by_key(|candidate| candidate.0)?;
        let types = schemas.node(schema).types;
        let mut sketch = String::new();
        match format {
            Format::Binary => schema = schemas.add(&FILE),
            // Generators write this for a handler that reads the JSON from a stream.
            Format::Json if !types.has(Types::ARRAY) && schemas.is_file(schema) => {
                schema = schemas.add(&DOCUMENT)
            }
            Format::Text if types.has(Types::OBJECT) || types.has(Types::ARRAY) => {
                reader.warn(format!(
                    "Toolgate does not write {media_type}, so the caller gives the body as text."
                ));
                if media_type.contains("xml") {
                    let component =
                        content["schema"]["$ref"].as_str().and_then(|target| target.rsplit_once('/'));
                    sketch = schemas.sketch_xml(schema, component.map_or("root", |(_, name)| name));
                }
                schema = schemas.add(&STRING);
            }
            Format::Text if types == Types::ANY || schemas.is_file(schema) => schema = schemas.add(&STRING),
            Format::Multipart if !types.allows(Types::OBJECT) => schema = schemas.add(&OBJECT),
            _ => {}
        }
        let mut offer = Self::new(media_type, format, schema, flag(&body["required"]));
        offer.sketch = sketch;
        offer.description = text(&body["description"]);
        if !matches!(format, Format::Text | Format::Binary) {
            offer.read_object(reader, schemas, &content["encoding"]);
        }
        Some(offer)
    }

    fn new(media_type: String, format: Format, schema: Id, required: Option<bool>) -> Self {
        let (properties, others, encodings) = (None, Others::Unsaid, Vec::new());
        Self {
            media_type,
            format,
            schema,
            description: "",
            sketch: String::new(),
            required,
            properties,
            others,
            encodings,
        }
    }

    fn read_object(&mut self, reader: &Reader<'d>, schemas: &mut Schemas<'d>, encodings: &Value) {
        let members = schemas.members(self.schema);
        if members.properties.len() + members.required.len() > MAX_PROPERTIES {
            return;
        }
        let required: HashSet<&str> = members.required.iter().copied().collect();
        let mut names: HashSet<&str> = members.properties.iter().map(|(name, _)| *name).collect();
        let mut listed = members.properties.clone();
        let anything = schemas.add(&Value::Null);
        listed
            .extend(members.required.iter().filter(|name| names.insert(name)).map(|name| (*name, anything)));

        // Branches that only ask for some of the object's own properties need not keep it from being spread.
        let mut in_branches = schemas.properties_of_branches(self.schema);
        in_branches.retain(|(name, _)| names.insert(name));
        let is_object = (Types::OBJECT | Types::NULL).has(schemas.node(self.schema).types);
        let is_map =
            members.properties.is_empty() && members.others != Others::Refused && !members.lists_only_output;
        let spreads = is_object && !is_map && in_branches.is_empty();

        let mut field = |name: &str, schema| self.field(reader, schemas, name, schema, &encodings[name]);
        if spreads {
            let property = |(name, schema)| Property {
                field: field(name, schema),
                schema,
                required: required.contains(name),
            };
            self.properties = Some(listed.into_iter().map(property).collect());
            self.others = members.others;
        } else if self.format != Format::Json {
            self.encodings =
                listed.into_iter().chain(in_branches).map(|(name, schema)| field(name, schema)).collect();
        }
    }

    fn field(
        &self,
        reader: &Reader<'d>,
        schemas: &mut Schemas<'d>,
        name: &str,
        schema: Id,
        encoding: &Value,
    ) -> Field {
        let mut field = Field { argument: name.into(), name: name.into(), ..Field::default() };
        if self.format == Format::Json {
            return field;
        }
        let media_type = media::parse(text(&encoding["contentType"]).split(',').next().unwrap_or_default());
        let types = schemas.node(schema).types;
        // In OpenAPI 3.1, a file is a property of no type.
        let is_untyped_file =
            types == Types::ANY && media_type.as_ref().is_some_and(|name| !media::is_text(name));
        field.file = self.format == Format::Multipart && (is_untyped_file || schemas.is_file(schema));
        if !field.file && ["style", "explode", "allowReserved"].iter().any(|key| encoding.get(key).is_some())
        {
            field.notation = Some(notation(reader, encoding, Style::Form));
            return field;
        }
        if !field.file && !types.has(Types::STRING) && media_type.as_ref().is_some_and(media::is_json) {
            field.notation = Some(Notation::of(Style::Json));
        }
        field.media_type = media_type.filter(|name| !media::is_range(name)).map(|name| name.to_string());
        field
    }

    fn of_form_data(
        reader: &Reader<'d>,
        schemas: &mut Schemas<'d>,
        fields: &[&Declared<'d>],
        consumed: Vec<&str>,
    ) -> Self {
        let property = |&&Declared { name, value, .. }: &&Declared<'d>| {
            let schema = schemas.add(value);
            let file = schemas.is_file(schema);
            let notation = (!file && value["type"] == "array").then(|| notation(reader, value, Style::Form));
            let field =
                Field { argument: name.into(), name: name.into(), notation, file, ..Field::default() };
            Property { field, schema, required: is_set(&value["required"]) }
        };
        let properties: Vec<Property> = fields.iter().map(property).collect();
        let (form, multipart) = (mime::APPLICATION_WWW_FORM_URLENCODED, mime::MULTIPART_FORM_DATA);
        let takes = |media_type: &Mime| consumed.iter().any(|name| name.starts_with(media_type.as_ref()));
        let is_multipart =
            properties.iter().any(|property| property.field.file) || takes(&multipart) && !takes(&form);
        let (media_type, format) =
            if is_multipart { (multipart, Format::Multipart) } else { (form, Format::Form) };
        Self {
            properties: Some(properties),
            ..Self::new(media_type.to_string(), format, schemas.add(&OBJECT), None)
        }
    }
}

/// How a body of this type is made, what it is sent as, and how it ranks: the lowest is chosen.
fn judge(schemas: &mut Schemas<'_>, media_type: &Mime, schema: Id) -> (u8, Format, String) {
    let name = media_type.to_string();
    let is_file = schemas.is_file(schema);

    let is_anything = media_type.type_() == mime::STAR || media_type.essence_str() == "application/*";
    // The API wants the base64 itself, not the bytes.
    let bytes = if schemas.node(schema).is_encoded() { Format::Text } else { Format::Binary };
    match media_type.essence_str() {
        media::JSON => (0, Format::Json, name),
        // It is often listed beside a merge patch, with a schema that fits only that.
        "application/json-patch+json" => (2, Format::Json, name),
        _ if media::is_json(media_type) && !media::is_range(media_type) => (1, Format::Json, name),
        _ if media::is_json(media_type) || is_anything && !is_file => (3, Format::Json, media::JSON.into()),
        _ if media::is_form(media_type) => (5, Format::Form, name),
        essence if media_type.type_() == mime::MULTIPART => {
            let members = schemas.members(schema);
            let has_files = members.properties.iter().any(|(_, property)| schemas.is_file(*property));
            (if has_files { 4 } else { 6 }, Format::Multipart, essence.replace('*', "form-data"))
        }
        _ if media::is_text(media_type) => (7, Format::Text, name.replace('*', "plain")),
        _ if bytes == Format::Text && media::is_range(media_type) => (8, bytes, media::BYTES.into()),
        _ => (8, bytes, name),
    }
}
