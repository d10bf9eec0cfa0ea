//! Lists, a page at a time. A cursor is the sort key of the last item, so it survives changes to the list.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::form_urlencoded;

use super::input::{Input, InputSchemas, RawInput, from_query};
use crate::error::{Error, Result};

const MAX_LIMIT: usize = 1000;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "{T}List")]
pub(super) struct List<T> {
    pub items: Vec<T>,
    /// Present if there are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Page {
    /// The `nextCursor` of the page before.
    cursor: Option<String>,
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NoFilter {}

/// A query of filters and a page.
pub(super) struct Paged<F>(pub F, pub Page);

impl<F: DeserializeOwned + JsonSchema> Input for Paged<F> {
    fn read(raw: &RawInput) -> Result<Self> {
        let filters = form_urlencoded::parse(raw.query.as_bytes())
            .filter(|(name, _)| name != "cursor" && name != "limit");
        let page: Page = from_query(&raw.query)?;
        if page.limit.is_some_and(|limit| !(1..=MAX_LIMIT).contains(&limit)) {
            return Err(Error::field("limit", format!("A page has 1 to {MAX_LIMIT} items.")));
        }
        Ok(Self(
            from_query(&form_urlencoded::Serializer::new(String::new()).extend_pairs(filters).finish())?,
            page,
        ))
    }

    fn schemas(generator: &mut SchemaGenerator) -> InputSchemas {
        InputSchemas { query: vec![F::json_schema(generator), Page::json_schema(generator)], body: None }
    }
}

impl Page {
    pub fn limit_or(&self, default: usize) -> usize {
        self.limit.unwrap_or(default)
    }

    /// The key of the last item on the page before.
    pub fn after<K: DeserializeOwned>(&self) -> Result<Option<K>> {
        let decode =
            |cursor: &String| serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?).ok();
        let invalid = || Error::field("cursor", "Pass a cursor exactly as `nextCursor` gave it.");
        self.cursor.as_ref().map(|cursor| decode(cursor).ok_or_else(invalid)).transpose()
    }

    /// This page of items that are sorted by `key`: a name and an id.
    pub fn of<T>(&self, items: impl Iterator<Item = T>, key: impl Fn(&T) -> (&str, &str)) -> Result<List<T>> {
        let after: Option<(String, String)> = self.after()?;
        let rest = items.filter(|item| after.as_ref().is_none_or(|(name, id)| key(item) > (name, id)));
        let limit = self.limit_or(MAX_LIMIT);
        List::cut(rest.take(limit + 1).collect(), limit, |item| serde_json::to_vec(&key(item)))
    }
}

impl<T> List<T> {
    /// `items` holds one more than `limit` if there is another page.
    pub fn cut(
        mut items: Vec<T>,
        limit: usize,
        key: impl Fn(&T) -> serde_json::Result<Vec<u8>>,
    ) -> Result<Self> {
        let has_more = items.len() > limit;
        items.truncate(limit);
        let last_key = items.last().filter(|_| has_more).map(key).transpose()?;
        Ok(Self::continued(items, last_key))
    }

    /// `key` is the JSON of the sort key that the next page comes after, if there is one.
    pub fn continued(items: Vec<T>, key: Option<Vec<u8>>) -> Self {
        Self { items, next_cursor: key.map(|key| BASE64_URL_SAFE_NO_PAD.encode(key)) }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> List<U> {
        List { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}
