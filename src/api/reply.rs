//! What a handler answers with: JSON, server-sent events or a download. The same type describes it.

use std::marker::PhantomData;

use bytes::Bytes;
use futures_util::stream::LocalBoxStream;
use futures_util::{Stream, StreamExt};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::Result;
use crate::web::sse;

pub(super) enum Reply {
    Json(Value),
    Stream(Streamed),
}

pub(super) struct Streamed {
    pub form: Form,
    pub chunks: LocalBoxStream<'static, Result<Bytes>>,
}

pub(super) enum Form {
    Events,
    Download { file_name: String, media_type: &'static str },
}

pub(super) trait Answer: 'static {
    const IS_STREAM: bool;

    fn into_reply(self) -> Result<Reply>;

    /// The `content` of its OpenAPI response.
    fn content(generator: &mut SchemaGenerator) -> Value;
}

impl<T: Serialize + JsonSchema + 'static> Answer for T {
    const IS_STREAM: bool = false;

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Json(serde_json::to_value(self)?))
    }

    fn content(generator: &mut SchemaGenerator) -> Value {
        json!({ "application/json": { "schema": generator.subschema_for::<T>() } })
    }
}

/// Server-sent events, each an `E` as JSON. An error ends them, with a `problem` event.
pub(super) struct Events<E>(Streamed, PhantomData<E>);

impl<E: Serialize + 'static> Events<E> {
    pub fn new(events: impl Stream<Item = Result<E>> + 'static) -> Self {
        let chunks = events.map(|event| Ok(sse::event(serde_json::to_string(&event?)?))).boxed_local();
        Self(Streamed { form: Form::Events, chunks }, PhantomData)
    }
}

impl<E: JsonSchema + 'static> Answer for Events<E> {
    const IS_STREAM: bool = true;

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Stream(self.0))
    }

    fn content(generator: &mut SchemaGenerator) -> Value {
        json!({ sse::MEDIA_TYPE: { "schema": generator.subschema_for::<E>() } })
    }
}

/// A file that is made while it is sent. An error breaks the connection, so a part cannot pass for the whole.
pub(super) struct Download(Streamed);

impl Download {
    pub fn new(
        file_name: impl Into<String>,
        media_type: &'static str,
        chunks: impl Stream<Item = Result<Bytes>> + 'static,
    ) -> Self {
        let form = Form::Download { file_name: file_name.into(), media_type };
        Self(Streamed { form, chunks: chunks.boxed_local() })
    }
}

impl Answer for Download {
    const IS_STREAM: bool = true;

    fn into_reply(self) -> Result<Reply> {
        Ok(Reply::Stream(self.0))
    }

    fn content(_: &mut SchemaGenerator) -> Value {
        // A string in the format `binary` would not fit a download that is JSON.
        json!({ "*/*": { "schema": {} } })
    }
}
