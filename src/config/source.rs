//! The config file's tables, each of which remembers where in the file its keys are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use heck::ToSnakeCase;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use super::{Variables, variables, wording};
use crate::error::Error;

/// It never quotes the line, which may hold a key.
#[derive(Debug, thiserror::Error)]
#[error("{file}, line {line}: {message}")]
pub struct ConfigError {
    file: String,
    line: usize,
    message: String,
}

pub(super) struct Source<'a> {
    text: &'a str,
    path: &'a Path,
    folder: PathBuf,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, path: &'a Path) -> Result<Self, ConfigError> {
        let mut source = Self { text, path, folder: PathBuf::new() };
        source.folder = std::path::absolute(path).map_err(|error| source.error(0, error.to_string()))?;
        source.folder.pop();
        Ok(source)
    }

    pub fn parse(&'a self) -> Result<Table<'a>, ConfigError> {
        DeTable::parse(self.text)
            .map(|root| Table::new(self, root))
            .map_err(|error| self.toml_error(&error, 0))
    }

    pub(super) fn error(&self, offset: usize, message: String) -> ConfigError {
        let line = 1 + self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        ConfigError { file: self.path.display().to_string(), line, message }
    }

    fn toml_error(&self, error: &toml::de::Error, otherwise_at: usize) -> ConfigError {
        self.error(error.span().map_or(otherwise_at, |span| span.start), wording::reword(error.message()))
    }
}

pub(super) struct Table<'a> {
    source: &'a Source<'a>,
    table: Spanned<DeTable<'a>>,
    /// Also of the keys that have been taken out.
    key_offsets: HashMap<String, usize>,
}

impl<'a> Table<'a> {
    fn new(source: &'a Source<'a>, table: Spanned<DeTable<'a>>) -> Self {
        let key_offsets =
            table.get_ref().keys().map(|key| (key.get_ref().to_string(), key.span().start)).collect();
        Self { source, table, key_offsets }
    }

    /// The config file's folder.
    pub fn folder(&self) -> &Path {
        &self.source.folder
    }

    pub fn keep_only(&mut self, keys: &[&str]) {
        let table = self.table.get_mut();
        *table = keys.iter().filter_map(|key| table.remove_entry(*key)).collect();
    }

    pub fn expand(&mut self, variables: Variables<'_>) -> Result<(), ConfigError> {
        variables::expand_table(self.source, self.table.get_mut(), variables)
    }

    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, ConfigError> {
        let value =
            self.table.get_mut().remove(key).map(|value| T::deserialize(ValueDeserializer::from(value)));
        value.transpose().map_err(|error| self.source.toml_error(&error, self.offset(key)))
    }

    /// The entries written as `[[key]]`.
    pub fn take_list(&mut self, key: &str) -> Result<Vec<Self>, ConfigError> {
        let Some(list) = self.table.get_mut().remove(key) else { return Ok(Vec::new()) };
        let malformed =
            || self.error_at(key, format!("Start each entry with [[{key}]], in double brackets."));
        let DeValue::Array(items) = list.into_inner() else { return Err(malformed()) };
        let to_table = |item: Spanned<DeValue<'a>>| match (item.span(), item.into_inner()) {
            (span, DeValue::Table(table)) => Ok(Self::new(self.source, Spanned::new(span, table))),
            _ => Err(malformed()),
        };
        items.into_iter().map(to_table).collect()
    }

    /// Reads the keys that are left. `taken` are the ones that the caller reads itself, for suggestions.
    pub fn read<T: DeserializeOwned>(&self, taken: &[&str]) -> Result<T, ConfigError> {
        T::deserialize(Deserializer::from(self.table.clone())).map_err(|error| {
            let offset = error.span().unwrap_or(self.table.span()).start;
            let is_own_key = self.key_offsets.values().any(|key| *key == offset);
            self.source
                .error(offset, wording::reword_with(error.message(), if is_own_key { taken } else { &[] }))
        })
    }

    pub fn error_at(&self, key: &str, message: String) -> ConfigError {
        self.source.error(self.offset(key), message)
    }

    /// Puts an entry's own complaint at the line of the field that it names, such as `steps[1].forEach`.
    pub fn locate(&self, error: Error) -> ConfigError {
        let Error::Invalid { field: Some(field), .. } = &error else {
            return self.error_at("", error.to_string());
        };
        let mut keys = field.split(['.', '[', ']']).filter(|key| !key.is_empty());
        let mut name = keys.next().unwrap_or_default().to_snake_case();
        let (mut offset, mut value) = (self.offset(&name), self.table.get_ref().get(&*name));
        for key in keys {
            let inside = value.map(Spanned::get_ref);
            value = match key.parse::<usize>() {
                Ok(index) => inside.and_then(|list| list.get(index)),
                Err(_) => {
                    let as_written = inside.and_then(|table| table.get(key));
                    name = if as_written.is_some() { key.to_owned() } else { key.to_snake_case() };
                    inside.and_then(|table| table.get(&*name))
                }
            };
            offset = value.map_or(offset, |value| value.span().start);
        }
        self.source.error(offset, format!("`{name}`: {error}"))
    }

    fn offset(&self, key: &str) -> usize {
        self.key_offsets.get(key).copied().unwrap_or(self.table.span().start)
    }
}
