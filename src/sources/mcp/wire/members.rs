//! One level of a JSON object, borrowed from its text.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::Error;
use serde_json::value::RawValue;

use super::Writer;
use super::reader::{Reader, Text};

const MAX_MEMBERS: usize = 1000;

/// Keys, each with the JSON text of its value.
#[derive(Default)]
pub struct Members<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Members<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        Reader::whole(json, Self::read).map(Option::unwrap_or_default)
    }

    /// None for a null, which some programs write for no parameters.
    pub(super) fn read(reader: &mut Reader<'a>) -> serde_json::Result<Option<Self>> {
        if reader.takes("null") {
            return Ok(None);
        }
        let mut members = Vec::new();
        reader.object(|reader, key| {
            if members.len() == MAX_MEMBERS {
                return Err(Error::custom(format!("an object here has at most {MAX_MEMBERS} fields")));
            }
            reader.json().map(|value| members.push((key, value)))
        })?;
        Ok(Some(Self(members)))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(key, value)| (&**key, *value))
    }

    pub fn except<'s>(&'s self, keys: &'s [&str]) -> impl Iterator<Item = (&'s str, &'a str)> {
        self.iter().filter(|(key, _)| !keys.contains(key))
    }

    /// A null counts as absent. Of a repeated key the last counts, as in a parsed tree.
    pub fn json(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, value)| *value).filter(|value| *value != "null")
    }

    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.get(key)
    }

    /// None if it is absent, or not a `T`.
    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.json(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get::<Text<'a>>(key).map(|text| text.0)
    }

    /// Empty if it is absent, or not an object.
    pub fn object(&self, key: &str) -> Self {
        self.json(key).and_then(|json| Self::parse(json).ok()).unwrap_or_default()
    }

    /// The length of the values' text.
    pub fn size(&self) -> usize {
        self.0.iter().map(|(_, value)| value.len()).sum()
    }

    pub fn to_json(&self) -> String {
        Writer::object(self.size()).members(self.iter()).finish()
    }
}
