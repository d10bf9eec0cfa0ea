//! One level of a JSON object, borrowed from its text.

use std::borrow::Cow;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::Writer;

const MAX_MEMBERS: usize = 1000;

#[derive(Default)]
pub struct Members<'a>(Vec<(Text<'a>, &'a RawValue)>);

/// Borrows unless it holds an escape, which a bare `Cow` never does.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Members<'a> {
    pub fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &'a RawValue)> {
        self.0.iter().map(|(key, value)| (&*key.0, *value))
    }

    pub fn except<'s>(&'s self, keys: &'s [&str]) -> impl Iterator<Item = (&'s str, &'a RawValue)> {
        self.iter().filter(|(key, _)| !keys.contains(key))
    }

    /// A null counts as absent. Of a repeated key the last counts, as in a parsed tree.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0
            .iter()
            .rfind(|(name, _)| name.0 == key)
            .map(|(_, value)| *value)
            .filter(|value| value.get() != "null")
    }

    /// None if it is absent, or not a `T`.
    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get::<Text<'a>>(key).map(|text| text.0)
    }

    /// Empty if it is absent, or not an object.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).unwrap_or_default()
    }

    /// The length of the values' text.
    pub fn size(&self) -> usize {
        self.0.iter().map(|(_, value)| value.get().len()).sum()
    }

    pub fn to_json(&self) -> String {
        Writer::object(self.size()).members(self.iter()).finish()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Members<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(MembersVisitor)
    }
}

struct MembersVisitor;

impl<'de> Visitor<'de> for MembersVisitor {
    type Value = Members<'de>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    /// Some programs write `"params": null` for none.
    fn visit_none<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Members::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = map.next_entry()? {
            if members.len() == MAX_MEMBERS {
                return Err(Error::custom(format!("an object here has at most {MAX_MEMBERS} fields")));
            }
            members.push(member);
        }
        Ok(Members(members))
    }
}
