//! Steps through the members of JSON objects, and has `serde_json` read each key and value.
//!
//! Its `RawValue` would do as much, but reads every value twice.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::{Error, IgnoredAny};
use serde_json::{Deserializer, Result};

/// Borrows unless it holds an escape, which a bare `Cow` never does.
#[derive(Deserialize)]
pub(super) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

pub(super) struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Has `read` read all of `json`. If that is not JSON at all, the error says so, and where.
    pub fn whole<T>(json: &'a str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut reader = Self { rest: json };
        let value = read(&mut reader).and_then(|value| match reader.skip_space() {
            "" => Ok(value),
            _ => Err(Error::custom("expected the end")),
        });
        value.map_err(|error| serde_json::from_str::<IgnoredAny>(json).err().unwrap_or(error))
    }

    pub fn value<T: Deserialize<'a>>(&mut self) -> Result<T> {
        let mut values = Deserializer::from_str(self.rest).into_iter();
        let value = values.next().unwrap_or_else(|| Err(Error::custom("expected a value")))?;
        self.rest = &self.rest[values.byte_offset()..];
        Ok(value)
    }

    /// The text of the next value.
    pub fn json(&mut self) -> Result<&'a str> {
        let start = self.skip_space();
        self.value::<IgnoredAny>()?;
        Ok(&start[..start.len() - self.rest.len()])
    }

    /// `member` is given each key, and must read its value.
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, Cow<'a, str>) -> Result<()>) -> Result<()> {
        self.expect("{")?;
        if self.takes("}") {
            return Ok(());
        }
        loop {
            let Text(key) = self.value()?;
            self.expect(":")?;
            member(self, key)?;
            if !self.takes(",") {
                return self.expect("}");
            }
        }
    }

    /// Whether `token` came next.
    pub fn takes(&mut self, token: &str) -> bool {
        self.skip_space().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        self.takes(token).then_some(()).ok_or_else(|| Error::custom("expected an object"))
    }

    fn skip_space(&mut self) -> &'a str {
        self.rest = self.rest.trim_start_matches([' ', '\n', '\r', '\t']);
        self.rest
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::super::Members;

    #[test]
    fn damaged_objects_are_read_as_serde_json_reads_them() {
        const SAMPLE: &str = r#" {"a": 1, "\u0062" :[null, {"c":"\"}"}],"a":-1.5e3 , "d":{}, "e":true}"#;
        const PIECES: [&str; 12] = ["{", "}", "[", "]", ",", ":", "\"", "\\", " ", "\u{c}", "1", ""];
        let (mut random, mut read) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut json = SAMPLE.to_owned();
            for _ in 0..random.usize(..3) {
                let at = random.usize(..json.len());
                json.replace_range(at..at + random.usize(..2), PIECES[random.usize(..PIECES.len())]);
            }
            match (Members::parse(&json), serde_json::from_str::<Value>(&json)) {
                (Ok(members), Ok(tree)) => {
                    assert_eq!(serde_json::from_str::<Value>(&members.to_json()).unwrap(), tree, "{json}");
                    read += 1;
                }
                (Err(own), Err(_)) => assert!(!own.is_data(), "{json}"),
                (own, tree) => panic!("{json}: {:?}, but {tree:?}", own.map(|members| members.to_json())),
            }
        }
        assert!(read > 5000);
    }
}
