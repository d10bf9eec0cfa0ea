//! What a handler takes from a request. The same type reads the input and describes it.

use std::marker::PhantomData;

use bytes::Bytes;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::json::{self, Object};

#[derive(Default)]
pub(super) struct RawInput {
    pub query: String,
    pub body: Bytes,
}

impl RawInput {
    /// No body at all counts as an empty object.
    pub fn fields(&self) -> Result<Object> {
        let body =
            crate::text::decode(&self.body).ok_or_else(|| Error::invalid("The body is not UTF-8 text."))?;
        match serde_json::from_str(if body.trim().is_empty() { "{}" } else { &body }) {
            Ok(Value::Object(fields)) => Ok(fields),
            Ok(_) => Err(Error::invalid("The body must be a JSON object.")),
            Err(error) => Err(Error::invalid(format!("The body is not valid JSON: {error}."))),
        }
    }
}

#[derive(Default)]
pub(super) struct InputSchemas {
    /// Object schemas whose properties are the query's parameters.
    pub query: Vec<Schema>,
    pub body: Option<Schema>,
}

pub(super) trait Input: Sized {
    fn read(raw: &RawInput) -> Result<Self>;
    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas;
}

impl Input for () {
    fn read(_: &RawInput) -> Result<Self> {
        Ok(())
    }

    fn schemas(_: &mut SchemaGenerator) -> InputSchemas {
        InputSchemas::default()
    }
}

pub(super) fn from_query<T: DeserializeOwned>(query: &str) -> Result<T> {
    let pairs = serde_urlencoded::Deserializer::new(url::form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(pairs)
        .map_err(|error| Error::field(error.path().to_string(), error.to_string()))
}

pub(super) struct Query<T>(pub T);

impl<T: DeserializeOwned + JsonSchema> Input for Query<T> {
    fn read(raw: &RawInput) -> Result<Self> {
        from_query(&raw.query).map(Self)
    }

    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas {
        InputSchemas { query: vec![T::json_schema(generator)], body: None }
    }
}

pub(super) struct Body<T>(pub T);

impl<T: DeserializeOwned + JsonSchema> Input for Body<T> {
    fn read(raw: &RawInput) -> Result<Self> {
        json::from_input(Value::Object(raw.fields()?)).map(Self)
    }

    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas {
        InputSchemas { body: Some(T::json_schema(generator)), ..InputSchemas::default() }
    }
}

/// The body that makes an entry.
pub(super) struct New<T> {
    pub tenant: Option<String>,
    pub value: T,
}

impl<T: DeserializeOwned + JsonSchema> Input for New<T> {
    fn read(raw: &RawInput) -> Result<Self> {
        let mut fields = raw.fields()?;
        Ok(Self { tenant: take(&mut fields, "tenant")?, value: json::from_input(Value::Object(fields))? })
    }

    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas {
        let mut schema = T::json_schema(generator);
        let description = "For an instance admin: another tenant, or * to share it with all.";
        properties(&mut schema)
            .insert("tenant".into(), json!({ "type": "string", "description": description }));
        InputSchemas { body: Some(schema), ..InputSchemas::default() }
    }
}

/// Some of the fields of a `T`, to be set while the rest are kept.
pub(super) struct Patch<T> {
    pub fields: Object,
    of: PhantomData<T>,
}

impl<T> Patch<T> {
    pub fn new(fields: Object) -> Self {
        Self { fields, of: PhantomData }
    }
}

impl<T: JsonSchema> Input for Patch<T> {
    fn read(raw: &RawInput) -> Result<Self> {
        raw.fields().map(Self::new)
    }

    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas {
        let mut schema = T::json_schema(generator);
        schema.remove("required");
        schema.insert(
            "description".into(),
            "The fields to change. A null returns a field to its default.".into(),
        );
        for field in properties(&mut schema).values_mut().filter_map(Value::as_object_mut) {
            field.shift_remove("default");
            let about = ["description", "writeOnly"].map(|keyword| field.shift_remove_entry(keyword));
            let choices = json!([std::mem::take(field), { "type": "null" }]);
            field.extend(about.into_iter().flatten().chain([("anyOf".to_owned(), choices)]));
        }
        body_with_version(schema)
    }
}

/// A whole `T`, to replace the one that an entry has.
pub(super) struct Replacement<T> {
    /// Of the entry.
    pub version: Option<i64>,
    pub value: T,
}

impl<T: DeserializeOwned + JsonSchema> Input for Replacement<T> {
    fn read(raw: &RawInput) -> Result<Self> {
        let mut fields = raw.fields()?;
        Ok(Self { version: take(&mut fields, "version")?, value: json::from_input(Value::Object(fields))? })
    }

    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas {
        body_with_version(T::json_schema(generator))
    }
}

fn body_with_version(mut schema: Schema) -> InputSchemas {
    let description = "The version that you read. If someone has made a newer one, the change is refused.";
    properties(&mut schema)
        .insert("version".into(), json!({ "type": "integer", "description": description }));
    InputSchemas { body: Some(schema), ..InputSchemas::default() }
}

/// A [`Patch`] that names its target in the body, not in the path.
pub(super) struct PatchOf<T> {
    pub id: String,
    pub patch: Patch<T>,
}

pub(super) trait Target: JsonSchema {
    /// Such as `resourceId`.
    const ID_FIELD: &str;
}

impl<T: Target> Input for PatchOf<T> {
    fn read(raw: &RawInput) -> Result<Self> {
        let mut fields = raw.fields()?;
        let id = take(&mut fields, T::ID_FIELD)?.or(take(&mut fields, "id")?);
        let id = id.ok_or_else(|| {
            Error::field(T::ID_FIELD, format!("Say which one to change with `{}`.", T::ID_FIELD))
        })?;
        Ok(Self { id, patch: Patch::new(fields) })
    }

    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas {
        let mut schemas = Patch::<T>::schemas(generator);
        if let Some(schema) = &mut schemas.body {
            properties(schema).insert(T::ID_FIELD.into(), json!({ "type": "string" }));
            schema.insert("required".into(), json!([T::ID_FIELD]));
        }
        schemas
    }
}

/// Removes one field and reads it. A null counts as absent.
pub(super) fn take<T: DeserializeOwned>(fields: &mut Object, field: &str) -> Result<Option<T>> {
    let value = fields.shift_remove(field).unwrap_or_default();
    serde_json::from_value(value).map_err(|error| Error::field(field, format!("{field}: {error}")))
}

fn properties(schema: &mut Schema) -> &mut Object {
    let properties = schema.ensure_object().entry("properties").or_insert_with(|| json!({}));
    properties.as_object_mut().expect("a schema's properties are an object")
}
